import errno
import io
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.store import thumbnail_cache, thumbnails
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnails import stand_in, thumbnail
from tests.pictures import scene
from tests.store.probes import files_under, indexed


@pytest.fixture
def store(tmp_path):
    Image.fromarray(scene(0, size=(800, 400))).save(tmp_path / "a.jpg", quality=98)
    return Store(tmp_path)


def error(rgb, file):
    return np.abs(rgb - decode(file, rgb.shape[1]).rgb.astype(float)).mean()


def cached(store):
    return list(store.location.rglob("*.jpg"))


@pytest.mark.parametrize(("side", "width"), [(50, 50), (256, 256), (600, 600), (2000, 800)])
def test_a_thumbnail_is_the_picture_at_that_size_before_it_is_indexed(store, side, width):
    before = files_under(store.folder)
    for _ in range(2):
        rgb = thumbnail(store, "a.jpg", side)
        assert rgb.shape == (width // 2, width, 3)
        assert error(rgb, store.folder / "a.jpg") < 5
    assert files_under(store.folder) == before


def test_a_small_file_keeps_only_a_small_thumbnail(store):
    Image.fromarray(scene(0, size=(300, 200))).save(store.folder / "a.jpg")
    assert [thumbnail(store, "a.jpg", side).shape[1] for side in (256, 96)] == [256, 96]
    assert len(cached(store)) == 1
    (store.folder / "a.jpg").unlink()
    assert thumbnail(store, "a.jpg", 256).shape[1] == 96


def test_nearby_sizes_come_from_one_decoding(store, monkeypatch):
    thumbnail(store, "a.jpg", 200)
    monkeypatch.delattr(thumbnails, "decode")
    assert [thumbnail(store, "a.jpg", side).shape[1] for side in (140, 256)] == [140, 256]


def test_an_edited_file_gets_a_new_thumbnail_and_a_spoiled_one_none(store):
    file = store.folder / "a.jpg"
    thumbnail(store, "a.jpg", 100)
    Image.fromarray(scene(1, kind=2, size=(800, 400))).save(file)
    assert error(thumbnail(store, "a.jpg", 100), file) < 5
    file.write_text("not a picture")
    with pytest.raises(UnreadableImageError):
        thumbnail(store, "a.jpg", 100)


def test_offline_the_best_kept_size_serves(store):
    thumbnail(store, "a.jpg", 256)
    shutil.rmtree(store.folder)
    assert [thumbnail(store, "a.jpg", side).shape[1] for side in (64, 200, 900)] == [64, 200, 256]
    with pytest.raises(UnreadableImageError):
        thumbnail(store, "never-seen.jpg", 100)


@pytest.mark.parametrize("kept", [0, 10, 2000])
def test_a_half_written_thumbnail_is_made_again(store, kept):
    first = thumbnail(store, "a.jpg", 256)
    os.truncate(*cached(store), kept)
    assert np.array_equal(thumbnail(store, "a.jpg", 256), first)


def test_thumbnails_go_with_their_pictures(folder):
    store = indexed(folder)
    for name in ("000.bmp", "001.bmp"):
        thumbnail(store, name, 64)
    (folder / "000.bmp").unlink()
    indexed(folder)
    assert len(cached(store)) == 1
    with pytest.raises(UnreadableImageError):
        thumbnail(store, "000.bmp", 64)


def test_a_full_disk_does_not_stop_thumbnails(store, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert error(thumbnail(store, "a.jpg", 128), store.folder / "a.jpg") < 5


def test_the_cache_keeps_to_its_bound_under_many_threads(folder, monkeypatch):
    monkeypatch.setattr(thumbnail_cache, "SHARDS", 2)
    monkeypatch.setattr(thumbnail_cache, "CACHE_BYTES", 40_000)
    store, names = Store(folder), os.listdir(folder)
    with ThreadPoolExecutor(4) as pool:
        shapes = set(pool.map(lambda name: thumbnail(store, name, 64).shape, names * 4))
    assert shapes == {(64, 64, 3)}
    for name in names:
        thumbnail(store, name, 200)
    assert 0 < sum(file.stat().st_size for file in cached(store)) <= 40_000


def photograph(file, seed):
    file.parent.mkdir(exist_ok=True)
    Image.fromarray(scene(seed, seed % 3, size=(800, 400))).save(file, quality=98)
    return file


def test_indexing_keeps_a_thumbnail_for_both_scales_and_for_copies(store, monkeypatch):
    shutil.copy(store.folder / "a.jpg", store.folder / "copy.jpg")
    indexed(store.folder)
    monkeypatch.delattr(thumbnails, "decode")
    for name, side in ("a.jpg", 192), ("a.jpg", 256), ("copy.jpg", 384):
        assert (rgb := thumbnail(store, name, side)).shape == (side // 2, side, 3)
        assert error(rgb, store.folder / name) < 8
        assert stand_in(store, name, side) is None
    assert len(cached(store)) == 1


def test_it_stands_in_for_a_larger_one_until_that_is_made(store):
    assert stand_in(store, "a.jpg", 512) is None
    indexed(store.folder)
    assert stand_in(store, "a.jpg", 512).shape[1] == 384
    assert thumbnail(store, "a.jpg", 512).shape[1] == 512
    assert stand_in(store, "a.jpg", 512) is None


def test_an_offline_folder_has_pictures_that_were_never_looked_at(store):
    indexed(store.folder)
    shutil.rmtree(store.folder)
    assert indexed(store.folder).snapshot().names == ["a.jpg"]
    assert [thumbnail(store, "a.jpg", side).shape[1] for side in (96, 192, 900)] == [96, 192, 384]


def test_it_outlives_a_renaming_but_no_edit_or_deletion(store):
    other = photograph(store.folder / "other.jpg", 2)
    indexed(store.folder)
    before = set(cached(store))
    file = (store.folder / "a.jpg").rename(store.folder / "b.jpg")
    indexed(store.folder)
    assert set(cached(store)) == before
    photograph(file, 1)
    assert stand_in(store, "b.jpg", 512) is None
    assert error(thumbnail(store, "b.jpg", 384), file) < 8
    other.unlink()
    indexed(store.folder)
    [left] = cached(store)
    assert left not in before


def test_a_backup_gets_its_thumbnails_with_its_rows(tmp_path, monkeypatch):
    indexed(photograph(tmp_path / "first" / "a.jpg", 0).parent)
    monkeypatch.delattr("cbir_gui.indexing.reading.decode")
    backup = indexed(shutil.copytree(tmp_path / "first", tmp_path / "backup"))
    shutil.rmtree(backup.folder)
    assert thumbnail(backup, "a.jpg", 384).shape == (192, 384, 3)


def test_small_pictures_cost_indexing_no_thumbnail(folder):
    assert not cached(indexed(folder))


def test_a_large_folder_fills_its_share_once_and_browsing_leaves_that_alone(store, monkeypatch):
    monkeypatch.setattr(thumbnail_cache, "SHARDS", 1)
    monkeypatch.setattr(thumbnail_cache, "CACHE_BYTES", 12_000)
    for seed in range(1, 8):
        photograph(store.folder / f"{seed}.jpg", seed)
    indexed(store.folder)
    kept = set(cached(store))
    assert {Image.open(io.BytesIO(file.read_bytes())).width for file in kept} == {128}
    assert 0 < sum(file.stat().st_size for file in kept) <= 9_000
    photograph(store.folder / "more.jpg", 9)
    indexed(store.folder)
    for seed in range(1, 8):
        thumbnail(store, f"{seed}.jpg", 192)
    assert kept <= set(cached(store))
    assert sum(file.stat().st_size for file in cached(store)) <= 12_000


def test_indexing_does_without_thumbnails_that_cannot_be_written(store):
    store.location.mkdir(parents=True)
    (store.location / "thumbnails").touch()
    assert len(indexed(store.folder).snapshot()) == 1
