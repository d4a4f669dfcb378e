"""How fast pictures become stored rows."""

import os
import shutil
import sys

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from cbir_gui import Collection
from cbir_gui.progress import unwatched
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.retrieval.presets import Preset, load_preset
from cbir_gui.store.index_folders import list_indexes
from tests.benchmarks.inputs import SIZES, camera_files, home, variations
from tests.benchmarks.timing import CBIR, command, seconds
from tests.features import references_2020

BASELINE_KERNEL = """import numba, numpy, PIL.Image
@numba.njit(cache=True)
def total(values):
    return values.sum()
total(numpy.ones(3))
"""


def _decode_all(files, size=None):
    for file in files:
        with Image.open(file) as image:
            image.load()
            if size:
                image.resize(size)


def fresh_index(bench, folder, preset, jobs=1):
    """The seconds to index a folder from nothing, with kernels and model already loaded."""
    models, fresh = bench.work / "home" / "models", bench.scratch("home")
    if models.exists():
        (fresh / "models").symlink_to(models)
    with home(fresh):
        for descriptor in preset.descriptors:
            descriptor.row(load_picture(next(folder.rglob("*.jpg"))))
        return seconds(Collection(folder).update, preset, jobs=jobs)


def indexing(bench):
    """WANG, from file to stored row: the best of three runs, each beside Pillow's decoding.
    The neural ones index every fifth file."""
    wang, fifth = bench.data / "wang", bench.scratch("fifth")
    for file in sorted(wang.glob("*.jpg"))[::5]:
        shutil.copyfile(file, fifth / file.name)
    two = Preset("lbp-weighted + regions", ()).with_weights({"lbp-weighted": 1, "regions": 1})
    plain = {two.name: references_2020.regions_descriptors}
    plain["spectral"] = references_2020.spectral_descriptors
    if not (model := load_preset("dinov2").descriptors[0].model).installed:
        model.install(None, unwatched)
    yield "", "Decoding, ms", "One thread, ms", "× decoding", "Two jobs", "Plainly written, ms"
    for preset in two, *map(load_preset, ("spectral", "default", "dinov2", "deep")):
        folder = fifth if "dinov2" in preset.weights else wang
        files = sorted(folder.glob("*.jpg"))
        runs = [
            [seconds(_decode_all, files), *(fresh_index(bench, folder, preset, n) for n in (1, 2))]
            for _ in range(3)
        ]
        decoding, one, both = np.min(runs, axis=0) * 1000 / len(files)
        slow = ""
        if preset.name in plain:
            with threadpool_limits(1):
                rgbs = [np.asarray(Image.open(file)) for file in files[::200]]
                slow = f"{1000 * np.mean([seconds(plain[preset.name], rgb) for rgb in rgbs]):,.0f}"
        ratios = f"{one / decoding:.1f}", f"{one / both:.2f}× as fast"
        yield preset.name, f"{decoding:.2f}", f"{one:.2f}", *ratios, slow


def camera(bench):
    """40 JPEGs of 12 megapixels, for default. The command runs on all cores."""
    folder = camera_files(bench)
    plain = seconds(_decode_all, sorted(folder.iterdir()), (384, 288)) / 40
    ours = fresh_index(bench, folder, load_preset("default")) / 40
    with home(bench.scratch("home")):
        _, peak = command(*CBIR, "index", folder)
    yield "Plain decode and resize", "Indexing, one thread", "Ratio", "Peak memory"
    yield f"{plain * 1000:.0f} ms", f"{ours * 1000:.0f} ms", f"{ours / plain:.2f}", peak


def growth(bench):
    """`cbir index` from nothing on all cores, start included; then a check that finds no change."""
    yield "Images", "ms an image", "Peak memory", "Bytes an image", "Check", "× walk and stat"
    for size in SIZES:
        folder = variations(bench, size)
        with home(bench.scratch("home")):
            elapsed, peak = command(*CBIR, "index", folder)
            [index] = list_indexes()
            times = [(seconds(_check, folder), seconds(_walk_and_stat, folder)) for _ in range(5)]
        # The later sections need this index too.
        if not (kept := bench.work / "home" / "indexes" / index.location.name).exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            index.location.rename(kept)
        check, bare = np.min(times, axis=0)
        cost = f"{elapsed / size * 1000:.2f}", peak, f"{index.size / size:,.0f}"
        yield f"{size:,}", *cost, f"{check * 1000:,.0f} ms", f"{check / bare:.2f}"


def _check(folder):
    assert Collection(folder).update().computed == 0


def _walk_and_stat(folder):
    for entry in os.scandir(folder):
        if entry.is_dir():
            _walk_and_stat(entry.path)
        else:
            entry.stat()


def start(bench):
    """Whole commands on WANG, medians of nine. The baseline imports NumPy, Numba and Pillow and
    calls one cached kernel."""
    wang, script = bench.data / "wang", bench.scratch("baseline") / "baseline.py"
    script.write_text(BASELINE_KERNEL)
    commands = {
        "Baseline": (sys.executable, script),
        "`cbir search`, a member": (*CBIR, "search", wang, wang / "400.jpg"),
        "`cbir search`, an outside file": (
            *CBIR,
            "search",
            wang,
            next((bench.data / "flowers").rglob("*.jpg")),
        ),
        "`cbir --help`": (*CBIR, "--help"),
    }
    times = np.median(
        [[command(*one)[0] for one in commands.values()] for _ in range(10)][1:], axis=0
    )
    yield "", "Seconds", "× baseline"
    for title, elapsed in zip(commands, times, strict=True):
        yield title, f"{elapsed:.2f}", f"{elapsed / times[0]:.2f}"
    cold = os.environ | {
        name: str(bench.scratch(name)) for name in ("NUMBA_CACHE_DIR", "CBIR_HOME")
    }
    rehearsal = sys.executable, "-m", "cbir_gui.retrieval.warmup", load_preset("default").to_toml()
    yield "First-ever compilation of default", f"{command(*rehearsal, env=cold)[0]:.1f}", ""
