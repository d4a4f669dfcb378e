"""Large inputs made from the real photographs. They are seeded, and kept for the next run."""

import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
from PIL import Image

from cbir_gui import Collection
from cbir_gui.images.stamps import Stamp
from cbir_gui.retrieval.presets import load_preset
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.writer import Content, writing
from tests.benchmarks.edits import burst_shot, variation

SIZES = (1_000, 10_000, 100_000)


@contextmanager
def home(folder):
    """Indexes of their own, so that a timed run cannot borrow another's rows."""
    before, os.environ["CBIR_HOME"] = os.environ["CBIR_HOME"], str(folder)
    try:
        yield
    finally:
        os.environ["CBIR_HOME"] = before


def variations(bench, size):
    """A folder of 1,000, 10,000 or 100,000 edited photographs. Each holds the next smaller."""
    root = bench.work / "variations"
    sources = sorted(
        file
        for name in ("wang", "corel5k", "flowers")
        for file in (bench.data / name).rglob("*.jpg")
    )
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write_thousand, root, sources), range(size // 1000)))
    return {1_000: root / "0" / "0", 10_000: root / "0", 100_000: root}[size]


def _write_thousand(root, sources, thousand):
    folder = root / str(thousand // 10) / str(thousand % 10)
    if (folder / ".complete").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(thousand)
    for number, source in enumerate(random.choice(len(sources), 1000, replace=False)):
        with Image.open(sources[source]) as image:
            content = variation(image.convert("RGB"), random)
        (folder / f"{sources[source].parent.name}_{number}.jpg").write_bytes(content)
    (folder / ".complete").touch()


def crowded(bench):
    """100,000 files: 80,000 of the variations, and 20,000 near copies in crowds of 200 to 4,000."""
    root, plain = bench.work / "crowded", variations(bench, 100_000)
    sources = sorted((bench.data / "wang").glob("*.jpg"))[::26]
    crowds = [4_000] * 2 + [1_000] * 6 + [200] * 30
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_write_crowd, root), range(len(crowds)), sources, crowds))
    for name in "01234567":
        if not (root / name).exists():
            (root / name).symlink_to(plain / name)
    return root


def _write_crowd(root, number, source, count):
    folder = root / "crowds" / str(number)
    if (folder / ".complete").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(number)
    with Image.open(source) as image:
        for shot in range(count):
            (folder / f"{shot}.jpg").write_bytes(burst_shot(image, random))
    (folder / ".complete").touch()


def indexed(bench, size):
    collection = Collection(variations(bench, size))
    collection.update()
    return collection


def camera_files(bench, count=40):
    """12-megapixel JPEGs. A few bytes after the end of each make it a file of its own."""
    folder, originals = bench.scratch("camera"), sorted((bench.data / "camera").glob("*.[jJ]*"))
    for number in range(count):
        content = originals[number % len(originals)].read_bytes()
        (folder / f"{number}.jpg").write_bytes(content + str(number).encode())
    return folder


def million(bench):
    """An offline collection of a million rows: the 100,000 real ones, ten times, with noise."""
    folder = bench.work / "million"
    folder.mkdir(exist_ok=True)
    collection, real = Collection(folder), indexed(bench, 100_000).snapshot()
    if len(collection) == 10 * len(real):
        return collection
    random = np.random.default_rng(0)
    with writing(collection.store) as writer:
        for start in range(0, 10 * len(real), 10_000):
            digests = random.integers(0, 2**63, 10_000).tolist()
            for number, digest in enumerate(digests, start):
                writer.add_content(Content(digest, 384, 256))
                writer.add_file(f"{number // 1000}/{number}.jpg", Stamp(30_000), digest)
            for descriptor in load_preset("quick").descriptors:
                column = real.column(descriptor)
                rows = column.rows[column.slots[start % len(real) :][:10_000]]
                # The last byte of a set of centroids is their count.
                rows[:, :-1] ^= random.integers(0, 4, rows[:, :-1].shape, np.uint8) * (
                    rows[:, :-1] > 3
                )
                writer.add_rows(ColumnKey.of(descriptor), digests, rows)
            writer.commit()
    return collection
