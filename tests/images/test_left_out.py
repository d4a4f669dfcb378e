import pytest

from cbir_gui.images.left_out import left_out_note
from cbir_gui.images.walk import walk
from cbir_gui.indexing.update import update
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnails import thumbnail
from tests.store.probes import BOTH, fill, indexed

ORIGINALS = [
    "Photos Library.photoslibrary/originals/A/A1.jpeg",
    "Old.photoslibrary/Masters/2015/1.jpg",
    "Aperture Library.aplibrary/Masters/1.jpg",
    "iPhoto Library/Originals/2006/1.jpg",
    "Lightroom Library.lrlibrary/0a1b/originals/2020/1.jpg",
    "Capture One Catalog.cocatalog/Originals/1.jpg",
    "Session/Capture/1.jpg",
    "Previews/1.jpg",
    "library/resources/derivatives/1.jpg",
    "geocache/thumbnails/1.jpg",
]
PREVIEWS = [
    "Photos Library.photoslibrary/resources/derivatives/masters/A/A1_4_5005_c.jpeg",
    "Photos Library.photoslibrary/private/analysis/1.png",
    "Old.photoslibrary/Thumbnails/2015/1.jpg",
    "Aperture Library.aplibrary/Previews/1.jpg",
    "iPhoto Library/Data/2006/1.jpg",
    "iPhoto Library.migratedphotolibrary/Previews/1.jpg",
    "iPhoto Library.photolibrary/Thumbnails/1.jpg",
    "Lightroom/Catalog Previews.lrdata/0/1.jpg",
    "Lightroom/Catalog Smart Previews.lrdata/0/1.dng",
    "Lightroom Library.lrlibrary/0a1b/previews/1.jpg",
    "Capture One Catalog.cocatalog/Cache/Thumbnails/1.jpg",
    "Session/Capture/CaptureOne/Cache/Proxies/1.jpg",
    "Luminar Neo Catalog/PreviewCache/1.jpg",
    "data/appdata_oc1x2y/preview/1/256-256.jpg",
]


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_a_library_gives_its_originals_and_none_of_its_previews(tmp_path):
    touch(tmp_path, ORIGINALS + PREVIEWS)
    assert sorted(walk(tmp_path).names) == sorted(ORIGINALS)
    assert walk(tmp_path / "Photos Library.photoslibrary").names == ["originals/A/A1.jpeg"]
    assert walk(tmp_path / "Old.photoslibrary/Thumbnails").names == ["2015/1.jpg"]


@pytest.mark.parametrize("data_folder", ["AppData/cbir-gui", "."])
def test_our_own_thumbnails_are_no_pictures(tmp_path, monkeypatch, data_folder):
    monkeypatch.setenv("CBIR_HOME", str(tmp_path / data_folder))
    store = indexed(fill(tmp_path / "Pictures", 3).parent)
    thumbnail(store, "Pictures/000.bmp", 32)
    assert list(store.location.rglob("*.jpg"))
    assert update(store, BOTH).images == 3


def test_the_demo_opens_but_is_no_part_of_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CBIR_HOME", str(tmp_path / "data"))
    touch(tmp_path, ["data/Demo/cat/1.jpg", "mine.jpg"])
    (tmp_path / "link").symlink_to(tmp_path / "data", target_is_directory=True)
    assert walk(tmp_path).names == ["mine.jpg"]
    assert walk(tmp_path / "data/Demo").names == ["cat/1.jpg"]


def test_previews_that_were_indexed_before_are_dropped(tmp_path, monkeypatch):
    fill(tmp_path / "Catalog Previews.lrdata", 4)
    with monkeypatch.context() as patch:
        patch.setattr("cbir_gui.images.walk.holds_previews", lambda _: False)
        store = indexed(tmp_path)
    done = update(store, BOTH)
    assert (done.images, done.removed, done.unreachable, done.offline) == (0, 4, 0, False)
    assert "Catalog Previews.lrdata" in done.notes[0]


def test_other_kinds_of_picture_and_video_are_counted(tmp_path):
    touch(
        fill(tmp_path, 2), ["a.MP4", "b/c.mp4", "d.svg", "e.mov", "notes.txt", ".f.mov", "g.avi/h"]
    )
    done = update(Store(tmp_path), BOTH)
    assert done.left_out == {".mp4": 2, ".mov": 1, ".svg": 1}
    assert done.notes == ("Left out 4 files of kinds that are not read: 2 .mp4, 1 .mov, 1 .svg.",)


def test_a_note_counts_as_repeated_until_it_changes(tmp_path):
    touch(fill(tmp_path, 2), ["a.mp4"])
    first, second = update(Store(tmp_path), BOTH), update(Store(tmp_path), BOTH)
    assert (first.repeated, second.repeated) == ((), first.notes) != ((), ())
    assert second.notes == first.notes
    touch(tmp_path, ["b.mp4"])
    assert update(Store(tmp_path), BOTH).repeated == ()


def test_the_note_stays_short():
    note = left_out_note({f".x{number}": 1000 for number in range(20)})
    assert note.endswith("1,000 .x5, 14,000 others.")
