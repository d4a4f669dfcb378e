"""The Python API, as the documentation describes it."""

import os
import shutil
from datetime import date, datetime

import numpy as np
import pytest
from PIL import Image

from cbir_gui import CbirError, Collection
from cbir_gui.errors import UsageError
from cbir_gui.retrieval.scope import Scope
from tests.pictures import scene, write_classes


@pytest.fixture
def photos(tmp_path):
    collection = Collection(write_classes(tmp_path / "photos"))
    collection.update()
    return collection


def names(hits):
    return [hit.name for hit in hits]


def kinds(hits):
    return {hit.path.parent.name for hit in hits}


@pytest.mark.parametrize("preset", ["default", "spectral", "regions"])
def test_a_member_finds_its_class_and_never_itself(photos, preset):
    hits = photos.search(photos.folder / "moss/2.png", top=100, preset=preset)
    assert [hit.rank for hit in hits] == list(range(1, 18))
    assert kinds(hits[:5]) == {"moss"}
    assert "moss/2.png" not in names(hits)
    assert all(hit.path.is_absolute() and hit.path.exists() for hit in hits)
    scores = [hit.score for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert sum(hits[0].shares.values()) == pytest.approx(1)


def test_a_member_is_recognized_however_its_path_is_spelled(photos, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(photos.folder)
    monkeypatch.chdir(tmp_path)
    expected = photos.search(photos.folder / "sea/1.png")
    for path in ("photos/sea/1.png", "link/sea/1.png", "sea/1.png", "photos/moss/../sea/1.png"):
        assert photos.search(path) == expected


def test_a_copy_is_the_first_hit_whether_path_image_or_array(photos, tmp_path):
    copy = shutil.copy(photos.folder / "sea/1.png", tmp_path / "copy.png")
    expected = photos.search(copy)
    assert (expected[0].name, expected[0].score) == ("sea/1.png", 1)
    assert set(expected[0].distances.values()) == {0}
    with Image.open(copy) as image:
        assert photos.search(image) == photos.search(np.asarray(image)) == expected


def test_an_unrelated_best_hit_does_not_look_like_a_match(photos):
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), dtype=np.uint8)
    assert photos.search(noise)[0].score < 0.3 < 0.6 < photos.search(scene(50, 1))[0].score


def test_a_query_that_was_edited_is_read_again(photos):
    array, file = scene(60, 0), photos.folder / "ember/0.png"
    assert kinds(photos.search(array, 3)) == kinds(photos.search(file, 3)) == {"ember"}
    array[:] = scene(60, 2)
    Image.fromarray(array).save(file)
    assert kinds(photos.search(file, 3)) == kinds(photos.search(array, 3)) == {"sea"}


def test_several_examples_make_one_query(photos):
    hits = photos.search(["ember/0.png", "sea/0.png"], top=10, unlike=["moss/0.png"])
    assert kinds(hits) == {"ember", "sea"}
    assert not {"ember/0.png", "sea/0.png"} & set(names(hits))


def test_less_like_this_pushes_its_kind_down(photos):
    second = photos.search("ember/0.png")[5].path.parent.name
    hits = photos.search("ember/0.png", unlike=f"{second}/0.png")
    assert kinds(hits[-5:]) == {second}


def test_a_region_finds_its_part(photos):
    both = np.hstack([scene(70, 0), scene(70, 2)])
    assert kinds(photos.search(both, 3, region=(0, 0, 100, 96))) == {"ember"}
    assert kinds(photos.search(both, 3, region=(150, 10, 500, 500))) == {"sea"}
    with pytest.raises(UsageError, match="256×96"):
        photos.search(both, region=(256, 0, 10, 10))


def test_hits_can_be_limited_to_a_subfolder_or_to_dates(photos):
    moment = datetime(2011, 3, 4, 23, 30).timestamp()
    os.utime(photos.folder / "sea/3.png", (moment, moment))
    photos.update()
    assert kinds(photos.search("ember/0.png", scope=Scope("moss"))) == {"moss"}
    day = date(2011, 3, 4)
    assert names(photos.search("ember/0.png", scope=Scope(since=day, until=day))) == ["sea/3.png"]
    assert photos.search("ember/0.png", scope=Scope("mos")) == []


def test_copies_fold_into_one_hit(photos):
    best = photos.search("moss/0.png")[0]
    for quality in (80, 90):
        Image.open(best.path).save(photos.folder / f"{quality}.jpg", quality=quality)
    photos.update()
    hits = photos.search("moss/0.png", 8, fold_copies=True)
    [folded] = [hit for hit in hits if hit.copies]
    assert {folded.name, *folded.copies} == {best.name, "80.jpg", "90.jpg"}
    assert len(hits) == 8
    assert not set(folded.copies) & set(names(hits))


def test_an_offline_folder_is_still_searched(photos, tmp_path):
    expected = photos.search("sea/1.png")
    photos.folder.rename(tmp_path / "elsewhere")
    again = Collection(photos.folder)
    assert again.update().offline
    assert again.search(photos.folder / "sea/1.png") == expected


def test_a_missing_descriptor_waits_until_its_folder_is_back(photos, tmp_path, monkeypatch):
    weights = {"hog": 1, "rgb-histogram": 1}
    photos.folder.rename(tmp_path / "away")
    with monkeypatch.context() as patched:
        patched.setattr(photos, "update", None)
        assert [*photos.search("sea/0.png", weights=weights)[0].distances] == ["hog"]
    (tmp_path / "away").rename(photos.folder)
    assert [*photos.search("sea/0.png", weights=weights)[0].distances] == [*weights]


def test_imported_vectors_rank_and_are_left_out_for_a_stranger(photos, tmp_path):
    paths = sorted(photos.snapshot().names)[:-1]
    numbers = [[float(path[-5])] for path in paths]
    np.savez(tmp_path / "number.npz", paths=paths, vectors=numbers)
    photos.import_vectors(tmp_path / "number.npz")
    assert set(names(photos.search("sea/3.png", 2, preset="number"))) == {
        "ember/3.png",
        "moss/3.png",
    }
    weights = {"number": 1, "hsv-histogram": 1}
    assert len(photos.search("sea/3.png", weights=weights)) == 17
    hits = photos.search(scene(80, 1), 5, weights=weights)
    assert kinds(hits) == {"moss"}
    assert hits.notes == ("number is left out: the query has no vector for it.",)
    with pytest.raises(CbirError, match="no vector for number"):
        photos.search(scene(80, 1), preset="number")


def test_results_do_not_depend_on_the_order_of_indexing(photos, tmp_path, monkeypatch):
    shutil.copy(photos.folder / "sea/1.png", photos.folder / "a-copy.png")
    photos.update()
    expected = photos.search("sea/0.png")
    monkeypatch.setenv("CBIR_HOME", str(tmp_path / "other home"))
    assert Collection(photos.folder).search("sea/0.png") == expected


def test_what_cannot_be_done_says_why(photos, tmp_path):
    with pytest.raises(CbirError, match=r"nothing\.jpg"):
        photos.search("nothing.jpg")
    with pytest.raises(CbirError, match="not indexed for lbp-gray"):
        Collection(photos.folder, compute=False).search("sea/0.png", preset="lbp-gray")
    with pytest.raises(CbirError, match="needs labels"):
        photos.evaluate(labels="none")
    (tmp_path / "empty").mkdir()
    with pytest.raises(CbirError, match="no readable pictures"):
        Collection(tmp_path / "empty").search(scene(0))


def test_closing_gives_the_files_back_and_a_later_call_opens_them_again(photos):
    psutil = pytest.importorskip("psutil")

    def mapped():
        return [it for it in psutil.Process().open_files() if str(photos.store.location) in it.path]

    with photos:
        hits = photos.search("sea/0.png")
        assert mapped()
    assert not mapped()
    assert photos.search("sea/0.png") == hits


@pytest.mark.parametrize("scale", [1e308, 1e-320, 10**400], ids=["huge", "tiny", "whole"])
def test_only_the_ratios_of_weights_count(photos, scale):
    weights = {"hsv-histogram": scale, "mrelbp": scale}
    expected = photos.search("sea/0.png", weights=dict.fromkeys(weights, 1))
    assert photos.search("sea/0.png", weights=weights) == expected


def test_a_parameter_without_effect_computes_nothing_and_is_named(photos, tmp_path):
    photos.update("regions")
    (file := tmp_path / "mine.toml").write_text("[descriptors.regions]\nsigma = 3")
    assert photos.update(file).computed == 0
    hits = photos.search("sea/0.png", preset=file)
    assert hits.notes == ('The sigma of regions has no effect unless affinity = "fixed".',)
    file.write_text("[descriptors.regions]\nsigma = 3\naffinity = 'fixed'")
    assert photos.update(file).computed == 18
