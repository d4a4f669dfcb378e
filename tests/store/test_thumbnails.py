import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.store import thumbnails
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnails import thumbnail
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
    monkeypatch.setattr(thumbnails, "SHARDS", 2)
    monkeypatch.setattr(thumbnails, "CACHE_BYTES", 40_000)
    store, names = Store(folder), os.listdir(folder)
    with ThreadPoolExecutor(4) as pool:
        shapes = set(pool.map(lambda name: thumbnail(store, name, 64).shape, names * 4))
    assert shapes == {(64, 64, 3)}
    for name in names:
        thumbnail(store, name, 200)
    assert 0 < sum(file.stat().st_size for file in cached(store)) <= 40_000
