"""Fill the kernel cache from another process.

Compiling is mostly Python and holds the GIL, so in the window's own process it would make
every click stutter.
"""

import gc
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core.codegen import get_host_cpu_features
from PIL import Image

from cbir_gui.features import registry
from cbir_gui.features.descriptor import Descriptor, ExampleKind
from cbir_gui.features.kernels.disk_cache import used_files
from cbir_gui.features.kernels.jit import kernel_home
from cbir_gui.images.stamps import Stamp
from cbir_gui.indexing.update import update
from cbir_gui.locations import BUNDLE_FLAG
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.fusion import accumulate
from cbir_gui.retrieval.presets import Preset, Term, parse_preset
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.retrieval.stages.registry import STAGES
from cbir_gui.store.store import Store

STAGE = "Compiling (once only)"

UNSUPERVISED = tuple(stage for stage in STAGES if stage != "classify")
_PACKAGE = Path(__file__).parents[1]


def is_compiled(preset: Preset) -> bool:
    return not _uncompiled(preset)


def compile_elsewhere(preset: Preset, progress: OnProgress = unwatched) -> None:
    """Compile what the preset needs, unless that has been done.

    If the other process fails, the kernels compile here when they are first called, and
    whatever is wrong is reported then.
    """
    if not (terms := _uncompiled(preset)):
        return
    start = [BUNDLE_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", __name__]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        worker = subprocess.Popen(
            [sys.executable, *start, Preset("", terms).to_toml()],
            env={**os.environ, "CBIR_HOME": scratch, "NUMBA_CACHE_DIR": str(kernel_home())},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            while worker.poll() is None:
                progress(Progress(STAGE))
                time.sleep(0.05)
        finally:
            worker.kill()
            worker.wait()


def load_kernels() -> None:
    """Have Numba load its own machinery, so that the first search does not wait for that."""
    accumulate(np.zeros(1, np.float32), np.zeros(1, np.float32), 1.0)


def compile_kernels(preset_text: str) -> None:
    """Index and search a few made-up pictures, which calls every kernel of these descriptors."""
    preset = replace(parse_preset(preset_text, ""), stages=UNSUPERVISED)
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for number in range(24):
            pixels = random.integers(0, 256, (2 + number, 3, 3), dtype=np.uint8)
            Image.fromarray(pixels).resize((192, 128)).save(Path(folder, f"{number}.bmp"))
        # Points are matched only where two pictures show the same thing.
        scene = Image.fromarray(random.integers(0, 256, (20, 28, 3), np.uint8)).resize((224, 160))
        for shift in 0, 16:
            scene.crop((shift, shift, shift + 192, shift + 128)).save(
                Path(folder, f"at{shift}.bmp")
            )
        store = Store(Path(folder))
        update(store, preset.descriptors)
        ranker = Ranker(store.snapshot())
        images = (ranker.snapshot.find(name) or 0 for name in ("at0.bmp", "0.bmp"))
        one, other = (Example.stored(ranker.snapshot, image) for image in images)
        region = Example(None, ranker.snapshot, 0, ExampleKind.REGION)
        for query in Query((one,)), Query((one,), (other,)), Query((region,)):
            ranker.rank(query, preset)
    _leave_receipts(preset)


def _leave_receipts(preset: Preset) -> None:
    receipt = json.dumps(_sizes_and_times(map(str, used_files)))
    for descriptor in preset.descriptors:
        _receipt(descriptor).write_text(receipt)


def _uncompiled(preset: Preset) -> tuple[Term, ...]:
    compiled = filter(_has_kernels, preset.descriptors)
    return tuple(Term(descriptor, 1) for descriptor in compiled if not _is_cached(descriptor))


def _is_cached(descriptor: Descriptor) -> bool:
    """Whether the files that its last compilation left are all still as they were."""
    try:
        receipt = json.loads(_receipt(descriptor).read_bytes())
        return bool(receipt == _sizes_and_times(receipt))
    except (OSError, ValueError, TypeError):
        return False


def _sizes_and_times(files: Iterable[str]) -> dict[str, list[int]]:
    return {file: list(Stamp.of(file)[:2]) for file in files}


def _has_kernels(descriptor: Descriptor) -> bool:
    """A plug-in's code is its own affair, and compiling must not fetch a model."""
    return descriptor.model is None and registry.is_built_in(descriptor.name)


def _receipt(descriptor: Descriptor) -> Path:
    """A file that lists what was compiled, under a name that changes when Numba's cache would."""
    key = os.fsencode(f"{descriptor!r} {_build()}")
    return kernel_home() / f"{hashlib.sha256(key).hexdigest()[:20]}.done"


@cache
def _build() -> str:
    sources = [*_PACKAGE.glob("features/**/*.py"), *_PACKAGE.glob("retrieval/**/*.py")]
    changed = max(file.stat().st_mtime for file in sources)
    # Machines may share a home folder, and code is compiled for one kind of processor.
    processor = numba.config.CPU_NAME or llvm.get_host_cpu_name() + get_host_cpu_features()
    return f"{_PACKAGE} {changed} {sys.version} {numba.__version__} {processor}"


if __name__ == "__main__":
    # A user is waiting, and this process is too short-lived to need tidying, now or as it ends.
    gc.disable()
    compile_kernels(sys.argv[1])
    os._exit(0)
