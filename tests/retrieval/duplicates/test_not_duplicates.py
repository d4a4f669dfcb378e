import json
import shutil

from cbir_gui import Collection
from tests.lookalikes import photo


def found(folder):
    collection = Collection(folder, jobs=1)
    collection.update("quick")
    return collection.duplicates(versions=False)


def test_a_mark_outlasts_renames_and_a_new_copy_makes_none_of_it_spare(tmp_path, home):
    photo(0).save(tmp_path / "a.png")
    photo(0).save(tmp_path / "b.jpg", quality=80)
    groups = found(tmp_path)
    assert [copy.name for copy in groups.spare] == ["b.jpg"]
    Collection.mark_not_duplicates(groups)
    assert json.loads(next(home.glob("not-duplicates/*")).read_text())["format"] == 1

    (tmp_path / "b.jpg").rename(tmp_path / "c.jpg")
    hidden = found(tmp_path)
    assert (hidden, len(hidden.marked)) == ([], 1)
    shutil.copy(tmp_path / "a.png", tmp_path / "again.png")
    assert [copy.name for copy in found(tmp_path).spare] == ["again.png"]

    Collection.unmark_not_duplicates(hidden.marked)
    assert [copy.name for copy in found(tmp_path).spare] == ["again.png", "c.jpg"]
