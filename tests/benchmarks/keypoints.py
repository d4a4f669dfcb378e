"""Finding the same object from another viewpoint: how well, and at what cost."""

import shutil
import time

import numpy as np
from PIL import Image, ImageOps

from cbir_gui import Collection
from cbir_gui.features.descriptors.keypoints import Keypoints
from cbir_gui.features.picture import LONG_SIDE
from cbir_gui.images.decode import decode
from cbir_gui.indexing.update import update
from cbir_gui.retrieval.presets import load_preset
from cbir_gui.store.store import Store
from tests.benchmarks.inputs import SIZES, home, indexed
from tests.benchmarks.timing import peak_memory, seconds
from tests.objects import view

KEYPOINTS = Keypoints()


def _mixed(bench, *sets):
    """One folder with copies of several sets."""
    folder = bench.work / "mixed" / "+".join(name.split("/")[0] for name in sets)
    for name in sets:
        for file in (bench.data / name).rglob("*.jp*g"):
            if not (copy := folder / file.relative_to(bench.data)).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
    return Collection(folder)


def covers(bench):
    """200 phone photographs of DVD covers: the share that find their cover first, that verify it,
    and that verify any picture that is no cover."""
    yield "Among", "Preset", "First", "Verified", "Another verified"
    photos = sorted((bench.data / "covers" / "photos").glob("*.jpg"))
    for others in ("wang",), ("wang", "corel5k", "flowers"):
        collection = _mixed(bench, "covers/references", *others)
        for preset in "quick", "default":
            figures = []
            for photo in photos:
                hits = collection.search(photo, 200, preset=preset)
                cover = f"covers/references/{photo.name[:3]}.jpg"
                verified = [hit.name for hit in hits if hit.match]
                false = any(not name.startswith("covers") for name in verified)
                figures.append((hits[0].name == cover, cover in verified, false))
            yield f"{len(collection):,}", preset, *(f"{x:.3f}" for x in np.mean(figures, axis=0))


def holidays(bench):
    """mAP on Holidays, every picture a query."""
    yield "", "With keypoints", "Without re-ranking", "Without keypoints"
    collection = Collection(bench.data / "holidays")
    for preset in map(load_preset, ("default", "deep", "words")):
        forms = [preset, preset.with_rerank(False), preset.without([KEYPOINTS])]
        runs = collection.evaluate(forms, labels=_scenes(bench)).runs
        yield preset.name, *(f"{run.map:.3f}" for run in runs)


def _scenes(bench):
    names = sorted(file.name for file in (bench.data / "holidays").glob("*.jpg"))
    file = bench.scratch("scenes") / "labels.csv"
    file.write_text("path,label\n" + "".join(f"{name},{name[:4]}\n" for name in names))
    return file


def crops(bench):
    """Crops of 16% of the area of 250 WANG pictures, turned by up to 30°: the share that find
    their source first."""
    collection, random, found = Collection(bench.data / "wang"), np.random.default_rng(0), []
    for number in range(0, 1000, 4):
        with Image.open(collection.folder / f"{number}.jpg") as image:
            size, degrees = tuple(round(0.4 * side) for side in image.size), random.uniform(-30, 30)
            reach = view(image, np.zeros(2), size, degrees)[1].max(axis=0)
            crop = view(image, random.uniform(reach, image.size - reach), size, degrees)[0]
        found.append(
            [
                collection.search(query, 1, preset=preset)[0].name == f"{number}.jpg"
                for preset in ("quick", "default")
                for query in (crop, ImageOps.mirror(crop))
            ]
        )
    yield "", "As it is", "Mirrored"
    for preset, shares in zip(("quick", "default"), np.mean(found, 0).reshape(2, 2), strict=True):
        yield preset, *(f"{share:.3f}" for share in shares)


def keypoint_indexing(bench, count=300):
    """Processor time for a picture on one thread: a whole update with `keypoints`, beside decoding
    and OpenCV's SIFT with 600 points at its default threshold. And the bytes that are stored."""
    import cv2

    cv2.setNumThreads(1)
    sift = cv2.SIFT_create(600)
    yield "", "Ours", "OpenCV", "Ratio", "Stored"
    for name in "wang", "holidays", "corel5k":
        folder, every = bench.scratch("points"), sorted((bench.data / name).rglob("*.jp*g"))
        files, times = every[:: len(every) // count][:count], np.zeros(2)
        with home(bench.scratch("points-home")):
            # The first round only loads the kernels.
            for some in files[:2], *np.array_split(files[2:], 3):
                copies = [shutil.copy(file, folder) for file in some]
                moments = [time.process_time()]
                update(store := Store(folder), [KEYPOINTS], jobs=1)
                moments.append(time.process_time())
                for file in copies:
                    gray = cv2.cvtColor(decode(file, LONG_SIDE).rgb, cv2.COLOR_RGB2GRAY)
                    sift.detectAndCompute(gray, None)
                times += np.diff([*moments, time.process_time()]) * (len(some) > 2)
        ours, theirs = 1000 * times / (count - 2)
        stored = sum(file.stat().st_size for file in store.location.iterdir()) / count
        yield name, f"{ours:.1f} ms", f"{theirs:.1f} ms", f"{ours / theirs:.2f}", f"{stored:,.0f} B"


def keypoint_clicks(bench, sizes=SIZES, timer=seconds):
    """A click on a member and a slider step, with `quick` and with `default`: medians of 40."""
    yield "Images", "quick", "default", "Ratio", "Step, quick", "Step, default", "Private memory"
    presets = [load_preset("quick"), load_preset("default")]
    for size in sizes:
        folder = indexed(bench, size).folder
        # Each has its own collection, or the second would find the first's distances.
        searches, times = [Collection(folder, compute=False).search for _ in presets], []
        snapshot = Store(folder).snapshot()
        with peak_memory() as peak:
            for image in np.argsort(snapshot.digests)[:60].tolist():
                for search, preset in zip(searches, presets, strict=True):
                    for weights in None, preset.weights | {"hsv-histogram": 0.4}:
                        name = snapshot.names[image]
                        times.append(timer(search, name, preset=preset, weights=weights))
        quick, quick_step, default, step = 1000 * np.median(np.reshape(times, (-1, 4))[20:], axis=0)
        cells = [f"{value:.1f} ms" for value in (quick, default, quick_step, step)]
        yield f"{size:,}", *cells[:2], f"{default / quick:.2f}", *cells[2:], peak
