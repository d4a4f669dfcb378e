import numpy as np
from PIL import ImageOps

from cbir_gui import Collection
from tests import lookalikes
from tests.lookalikes import photo, saved


def tiles(folder, query, top=20):
    hits = Collection(folder).search(query, top, preset="color-moments", fold_copies=True)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    return sorted(sorted((hit.name, *hit.copies)) for hit in hits)


def test_copies_and_a_raw_with_its_jpeg_fold_and_near_misses_do_not(find, tmp_path):
    random = np.random.default_rng(0)
    files = {
        "shot.JPG": photo(0),
        "shot.nef": photo(3),
        "elsewhere/shot.jpg": photo(2),
        "small.jpg": lookalikes.scaled(photo(1), 0.5),
        "large.png": ImageOps.mirror(photo(1)),
        "one.png": lookalikes.captioned(photo(4, (640, 400)), random, 10),
        "other.png": lookalikes.captioned(photo(4, (640, 400)), random, 10),
    }
    find(files)
    assert tiles(tmp_path, photo(9)) == [
        ["elsewhere/shot.jpg"],
        ["large.png", "small.jpg"],
        ["one.png"],
        ["other.png"],
        ["shot.JPG", "shot.nef"],
    ]


def test_any_number_of_copies_leaves_room_for_the_other_hits(find, tmp_path):
    files = dict.fromkeys((f"copy {n}.jpg" for n in range(400)), saved(photo(0), "jpeg", 95))
    files |= {f"{quality}.jpg": saved(photo(0), "jpeg", quality) for quality in range(60, 70)}
    find(files | {f"other {n}.jpg": photo(n) for n in range(1, 5)})
    assert sorted(map(len, tiles(tmp_path, photo(0), 3))) == [1, 1, 410]


def test_what_is_marked_as_not_duplicates_is_not_folded(find, tmp_path):
    files = {"a.png": photo(0), "a.jpg": saved(photo(0)), "b.jpg": saved(photo(1))}
    find(files | {"b too.jpg": saved(photo(1))})
    Collection.mark_not_duplicates(groups := Collection(tmp_path).duplicates(versions=False))
    find({"a too.jpg": files["a.jpg"]})
    assert tiles(tmp_path, photo(9)) == [
        ["a too.jpg", "a.jpg"],
        ["a.png"],
        ["b too.jpg"],
        ["b.jpg"],
    ]
    Collection.unmark_not_duplicates(groups)
    assert tiles(tmp_path, photo(9)) == [["a too.jpg", "a.jpg", "a.png"], ["b too.jpg", "b.jpg"]]
