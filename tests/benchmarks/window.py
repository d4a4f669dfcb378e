"""How the real window feels. Each measurement runs in a process of its own."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np

from cbir_gui.retrieval.presets import load_preset
from cbir_gui.retrieval.warmup import compile_elsewhere
from tests.benchmarks.inputs import SIZES, home, indexed
from tests.benchmarks.released import sides
from tests.benchmarks.timing import spread


def window(bench):
    """The start, and from opening an indexed folder to its first hits; then median / 95th
    percentile from a click or a slider step to painted hits with their thumbnails."""
    yield "Images", "Window up", "Open and search", "Click", "Slider step", "Scroll, a page"
    for size in SIZES:
        figures = _elsewhere("use", indexed(bench, size).folder)
        opening = (f"{figures[key]:.2f} s" for key in ("up", "searched"))
        yield f"{size:,}", *opening, *(spread(figures[key]) for key in ("click", "slide", "scroll"))


def window_features(bench):
    """From the action until all is painted: median / 95th percentile of ten, or one run."""
    runs = [_elsewhere("explore", indexed(bench, size).folder) for size in SIZES]
    yield "", *(f"{size:,}" for size in SIZES)
    for title in runs[0]:
        times = [run[title] for run in runs]
        yield title, *(spread(one) if len(one) > 1 else f"{one[0]:.1f} s" for one in times)


def first_start(bench):
    """With no compiled kernel and no index: from opening WANG, and at once picking a picture,
    until the first hits are there. Each version uses its own ``default``."""
    yield "", "First hits"
    for side in sides(bench):
        fresh = side.at(bench.scratch("home"))
        seconds = fresh.call(_first_hits, bench.data / "wang", bench.scratch("kernels"))
        yield side.title, f"{seconds:.1f} s"


def _first_hits(folder, kernels):
    import os
    import time
    from pathlib import Path

    os.environ.update(NUMBA_CACHE_DIR=kernels, QT_QPA_PLATFORM="offscreen")
    from PySide6.QtWidgets import QApplication

    from cbir_gui.gui.window import MainWindow

    application = QApplication([])
    window = MainWindow()
    window.show()
    session, started = window.session, time.perf_counter()

    def seconds_until(condition):
        while not condition():
            assert time.perf_counter() - started < 240, "the window never got there"
            application.processEvents()
            time.sleep(0.01)
        return time.perf_counter() - started

    (getattr(window, "controllers", None) or window.flows).loader.open(Path(folder))
    seconds_until(lambda: session.collection is not None)
    session.search_from("400.jpg")
    found = seconds_until(lambda: session.results)
    session.close()
    return found


def endurance(bench):
    """Private memory of the window at 100,000 images, over 1,000 queries and then a scroll from
    end to end."""
    figures = _elsewhere("endure", indexed(bench, 100_000).folder)
    yield tuple(figures)
    yield tuple(f"{size / 1e6:.0f} MB" for size in figures.values())


def switching(bench):
    """Open files and private memory of the window as it goes round five folders of 40 pictures,
    with a search, every tab and the large view in each."""
    folders = bench.scratch("switching")
    for number in range(0, 1000, 5):
        target = folders / str(number // 200) / str(number // 100)
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(bench.data / "wang" / f"{number}.jpg", target)
    with home(bench.scratch("home")):
        figures = _elsewhere("switch", folders)
    yield "Switches", *figures
    yield "Open files", *(str(files) for files, _ in figures.values())
    yield "Memory", *(f"{size / 1e6:.0f} MB" for _, size in figures.values())


def stalls(bench):
    """The longest that the window's thread is held up while a folder is indexed and searched."""
    yield "", "Longest", "99th percentile", "Closing halfway"
    for title, folder in ("WANG", bench.data / "wang"), ("10,000", indexed(bench, 10_000).folder):
        with home(bench.scratch("home")):
            gaps = np.array(_elsewhere("watch", folder)) * 1000
        with home(bench.scratch("home")):
            closed = _elsewhere("abandon", folder)
        late = time.time() - closed
        yield title, f"{gaps.max():.0f} ms", f"{np.percentile(gaps, 99):.0f} ms", f"{late:.2f} s"


def selecting(bench):
    """With all of 100,000 pictures selected: the longest that each step holds up the window's
    thread, and the time until its work is done. The first row is the baseline."""
    figures = _elsewhere("act", indexed(bench, 100_000).folder)
    yield "", "Longest hold", "Done after"
    for title, (hold, spent) in figures.items():
        yield title, f"{hold * 1000:.0f} ms", f"{spent:.2f} s"


def _elsewhere(action, folder):
    compile_elsewhere(load_preset("default"))
    arguments = [
        sys.executable,
        "-m",
        "tests.benchmarks.window_steps",
        action,
        str(folder),
        str(time.time()),
    ]
    return json.loads(subprocess.check_output(arguments))
