"""Previews in HEIC files and thumbnails kept at indexing, beside the first release."""

import io
import os

import numpy as np
import pillow_heif
from PIL import Image
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import normalize

from cbir_gui import Collection, Picture
from cbir_gui.images.budget import Reservation
from cbir_gui.images.decode import decode
from cbir_gui.images.formats.frame import fitted
from cbir_gui.images.formats.heif_preview import heic_preview
from cbir_gui.progress import unwatched
from cbir_gui.retrieval.presets import load_preset
from tests.benchmarks.inputs import camera_files
from tests.benchmarks.released import sides
from tests.images.heic import phone_heic

#: About as many bits a pixel as an iPhone spends on its preview.
QUALITY = 50
_KINDS = "none", "all", "half"


def _index(folder, warm_up, preset, jobs):
    import time

    from cbir_gui import Collection

    Collection(warm_up).update(preset, jobs=1)
    started, busy = time.perf_counter(), time.process_time()
    count = Collection(folder).update(preset, jobs=jobs).computed
    return (time.perf_counter() - started) / count, (time.process_time() - busy) / count


def _first_thumbnails(folder, preset, side):
    import os
    import time

    from cbir_gui import Collection

    Collection(folder).update(preset)
    collection, times = Collection(folder), []
    for name in sorted(os.listdir(folder)):
        started = time.perf_counter()
        assert max(collection.thumbnail(name, side).shape) == side
        times.append(time.perf_counter() - started)
    return sum(times) / len(times)


def _distinct(folder, contents, count):
    """A box of padding at the end makes each a file of its own."""
    for number in range(count):
        padding = b"\0\0\0\x0cfree" + number.to_bytes(4)
        (folder / f"{number}.heic").write_bytes(contents[number % len(contents)] + padding)
    return folder


def _iphone(bench, count):
    content = (bench.data / "formats" / "devices" / "IMG_2682.heic").read_bytes()
    return _distinct(bench.scratch("iphone"), [content], count)


def _from_camera(bench, count, tile):
    """The camera's JPEGs with previews, in tiles of this size as a phone stores them, or whole."""
    kept, contents = bench.work / "heic" / f"tiles-{tile}", []
    kept.mkdir(parents=True, exist_ok=True)
    for source in sorted((bench.data / "camera").glob("*.[jJ]*")):
        if not (file := kept / f"{source.stem}.heic").exists():
            picture = Image.fromarray(decode(source).rgb)
            file.write_bytes(phone_heic(picture, _preview(picture), tile, QUALITY))
        contents.append(file.read_bytes())
    return _distinct(bench.scratch(f"tiles-{tile}"), contents, count)


def _preview(picture, side=320):
    return picture.resize(fitted(picture.size, side), Image.Resampling.BILINEAR)


def _compared(bench, folder, jobs, rounds=1):
    """For each side, the least wall-clock and processor milliseconds a picture."""
    warm_up = _distinct(bench.scratch("warm-up"), [_small_heic(bench)], 1)
    times = [
        [
            side.at(bench.scratch("home")).call(_index, folder, warm_up, side.preset, jobs)
            for side in sides(bench)
        ]
        for _ in range(rounds)
    ]
    (old, old_busy), (new, new_busy) = 1000 * np.min(times, axis=0)
    cells = (f"{old:.2f} ms", f"{new:.2f} ms", f"{old / new:.2f}")
    return *cells, f"{old_busy / new_busy:.2f}"


def _small_heic(bench):
    stream = io.BytesIO()
    pillow_heif.from_pillow(Image.open(bench.data / "wang" / "0.jpg")).save(stream, quality=20)
    return stream.getvalue()


_HEADING = "First release", "Now", "× as fast", "× in processor time"


def heic_indexing(bench):
    """24 HEIC files of 12 megapixels, with the first release's seven descriptors and loaded
    kernels. With one job, libheif still spreads a picture's tiles over all cores."""
    yield "Files", "Jobs", *_HEADING
    iphone = _iphone(bench, 24)
    for jobs in 1, os.cpu_count():
        yield "An iPhone's", jobs, *_compared(bench, iphone, jobs)
    for title, tile in ("The camera's, in tiles", 512), ("The camera's, in one piece", 0):
        yield title, 1, *_compared(bench, _from_camera(bench, 24, tile), 1)


def wang_indexing(bench):
    """WANG on one thread, with the first release's seven descriptors: the best of five runs."""
    yield _HEADING
    yield _compared(bench, bench.data / "wang", 1, rounds=5)


def first_thumbnail(bench):
    """The mean of 16 pictures of 12 megapixels, each asked for once after indexing. The usual grid
    asks for 192 pixels, for 256 in a large window, and for 384 at double scale."""
    yield "Files", "Pixels", "First release", "Now", "× as fast"
    jpeg, heic = camera_files(bench, 16), _iphone(bench, 16)
    for title, folder, pixels in (
        ("JPEG", jpeg, 192),
        ("JPEG", jpeg, 256),
        ("JPEG", jpeg, 384),
        ("HEIC", heic, 384),
    ):
        old, new = (
            side.at(bench.scratch("home")).call(_first_thumbnails, folder, side.preset, pixels)
            for side in sides(bench)
        )
        yield title, pixels, f"{1000 * old:.1f} ms", f"{1000 * new:.2f} ms", f"{old / new:.0f}"


def preview_precision(bench):
    """mAP of pictures stored as HEIC, with previews of 320 pixels in none, in all, or in every
    other one. Of flowers, those larger than the working size."""
    yield "Set", "Preset", "No previews", "All", "Every other", "Previews used"
    for name in "holidays", "flowers":
        folders, used = _as_heic(bench, name)
        runs = [Collection(folder).evaluate(["quick", "default"]).runs for folder in folders]
        for preset, *row in zip(("quick", "default"), *runs, strict=True):
            yield name, preset, *(f"{run.map:.3f}" for run in row), used


def _as_heic(bench, name):
    """Three folders with the same coded pixels. Renaming its link takes a file's preview away."""
    root, used = bench.work / "heic" / name, []
    files = sorted((bench.data / name).rglob("*.jpg"))
    for number, source in enumerate(one for one in files if max(Image.open(one).size) > 384):
        label = source.name[:4] if name == "holidays" else source.parent.name
        none, every, half = (root / kind / label / f"{source.stem}.heic" for kind in _KINDS)
        if not half.exists():
            picture = Image.fromarray(decode(source).rgb)
            tile = 2 * (min(picture.size) // 4 + 16)
            data = phone_heic(picture, _preview(picture), tile, QUALITY)
            bare = data.replace(b"thmb", b"none", 1)
            for file, content in (none, bare), (every, data), (half, (bare, data)[number % 2]):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        used.append(heic_preview(io.BytesIO(every.read_bytes()), 384, Reservation()) is not None)
    return [root / kind for kind in _KINDS], f"{sum(used)} of {len(used)}"


def preview_vectors(bench):
    """mAP of the neural descriptors by cosine, on the first 160 of those HEIC files of Holidays.
    They see the working size, as they do for a camera's picture."""
    yield "", "No previews", "All", "Every other", "Cosine of a preview's vector"
    files = sorted(_as_heic(bench, "holidays")[0][1].rglob("*.heic"))[:160]
    scenes = np.array([file.parent.name for file in files])
    pictures = [
        [Picture(decode(file, 384, preview=preview).rgb) for file in files]
        for preview in (False, True)
    ]
    for name in "dinov2", "words":
        [descriptor] = [one for one in load_preset(name).descriptors if one.model]
        if not descriptor.model.installed:
            descriptor.model.install(None, unwatched)
        real, small = (
            normalize(descriptor.vectors(np.array([*map(descriptor.row, some)])))
            for some in pictures
        )
        half = np.where(np.arange(len(files))[:, None] % 2, small, real)
        figures = *(_map(one, scenes) for one in (real, small, half)), np.vecdot(real, small).mean()
        yield descriptor.name, *(f"{figure:.3f}" for figure in figures)


def _map(vectors, scenes):
    others = ~np.eye(len(scenes), dtype=bool)
    rows = zip((scenes[:, None] == scenes), vectors @ vectors.T, others, strict=True)
    return np.mean([average_precision_score(a[m], b[m]) for a, b, m in rows if a[m].any()])
