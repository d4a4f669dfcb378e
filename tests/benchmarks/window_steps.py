"""What the window benchmarks do, in a process that starts as the application does."""

import gc
import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from cbir_gui.gui import files
from cbir_gui.gui.application import choose_font
from cbir_gui.gui.gc_control import control_gc
from cbir_gui.gui.settings import Settings
from tests.benchmarks.timing import private_bytes, seconds
from tests.gui.driver import Driver, wait_until


def use(app, folder, started):
    figures = {"up": time.time() - started, "click": [], "slide": [], "scroll": []}
    opened = time.time()
    app.controllers.loader.open(folder)
    wait_until(lambda: app.picker.count)
    _click(app, 0)
    assert app.hits()
    figures["searched"] = time.time() - opened
    app.settle()
    random, count = np.random.default_rng(0), len(app.listed())
    for tile in random.integers(count, size=40).tolist():
        app.picker.reveal(tile)
        app.settle()
        figures["click"].append(seconds(_click, app, tile))
        slider = app.slider(random.choice(list(app.session.preset.weights)))
        for step in np.array([3, 3, -3, -3]) * (-1 if slider.value() > 50 else 1):
            figures["slide"].append(seconds(_slide, app, slider, int(step)))
    figures["scroll"] = [seconds(_turn_page, app) for _ in range(50)]
    return figures


def use_quick(app, folder, started):
    Settings.of(folder).set("preset", "quick")
    figures = use(app, folder, started)
    Settings.of(folder).set("preset", "default")
    return figures


def explore(app, folder, _):
    app.open(folder)
    figures = defaultdict(list)
    for tile in np.random.default_rng(1).integers(len(app.listed()), size=10).tolist():
        app.click_tile(app.picker, tile)
        app.settle()
        for title, keys in ("Side by side", "Ctrl+2"), ("Inspect", "Ctrl+3"):
            figures[title].append(seconds(app.press, keys))
        app.press("Ctrl+1")
        app.results.setFocus()
        figures["More like this"].append(seconds(app.press, "M"))
        assert len(app.session.query.like) == 2
    for menu, title in ("Browse", "Arrange by Look"), ("Search", "Fold Copies"):
        figures[title].append(seconds(app.menu, menu, title))
        app.menu(menu, title)
    return figures


def endure(app, folder, _):
    app.open(folder)
    figures, count = {}, len(app.listed())
    for done, tile in enumerate(np.random.default_rng(0).integers(count, size=1000).tolist(), 1):
        _click(app, tile)
        if done in (100, 500, 1000):
            figures[f"{done:,} queries"] = private_bytes()
    for step, tile in enumerate(np.linspace(0, count - 1, 400).astype(int).tolist(), 1):
        app.picker.reveal(tile)
        app.settle()
        if step % 200 == 0:
            figures["Halfway down" if step == 200 else "At the end"] = private_bytes()
    return figures


def switch(app, folder, _):
    """Round the collections in ``folder``."""
    figures, folders = {}, sorted(folder.iterdir())
    for done in range(1, 51):
        app.open(folders[done % len(folders)])
        app.controllers.labeling.choose("subfolders")
        app.tour()
        if done in (5, 10, 20, 30, 40, 50):
            figures[done] = len(psutil.Process().open_files()), private_bytes()
    return figures


def watch(app, folder, _):
    ticks = []
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    app.controllers.loader.open(folder)
    wait_until(lambda: app.picker.count)
    app.click_tile(app.picker, 3)
    app.settle()
    assert app.hits()
    return np.diff(ticks).tolist()


def abandon(app, folder, _):
    app.controllers.loader.open(folder)
    wait_until(lambda: app.session.collection is not None and len(app.session.collection))
    assert app.session.indexing == "running"
    return time.time()


def draw_map(app, folder, _):
    app.open(folder)
    app.space.show_tab(app.space.browse)
    app.settle()
    figures, browse = {}, app.space.browse
    for _ in range(2):  # The first round loads the kernels, and reads the index from the disk.
        figures["looks"] = seconds(app.menu, "Browse", "Arrange by Look")
        app.menu("Browse", "Arrange by Folder")
        browse.mapper.forget()
        started = time.perf_counter()
        browse.as_map.trigger()
        wait_until(lambda: app.map.count)
        wait_until(lambda: not app.session.thumbnails.busy)
        figures["map"] = time.perf_counter() - started
        app.settle()
        figures["sharp"] = time.perf_counter() - started
    return figures


def animate(app, folder, _):
    """The time to paint each frame, while thumbnails go on loading."""
    app.open(folder)
    figures = {}
    for size in (1280, 720), (2560, 1440):
        app.window.resize(*size)
        app.pick(app.listed()[0])
        frames = figures["{}×{}".format(*size)] = {"Gliding": []}
        slider = app.slider(next(iter(app.session.preset.weights)))
        for value in (20, 100) * 4:
            _slide(app, slider, value - slider.value())
            glide = app.results.glide
            glide.begin(glide.offsets)
            frames["Gliding"] += [_frame(glide.setCurrentTime, at) for at in range(0, 260, 16)]
        app.menu("Browse", "Arrange by Folder")
        app.space.show_tab(app.space.browse)
        app.settle()
        bar = app.browsed.verticalScrollBar()
        frames["Scrolling"] = [_frame(bar.setValue, bar.value() + 40) for _ in range(200)]
        app.menu("Browse", "Map")
        app.map.zoom(3)
        app.settle()
        turns = np.linspace(0, 2 * np.pi, 200)
        frames["Panning"] = [_frame(app.map.pan, 20 * np.cos(t), 20 * np.sin(t)) for t in turns]
        app.map.zoom(-3)
    return figures


def act(app, folder, _):
    app.controllers.loader.open(folder)
    wait_until(lambda: app.browsed.count and app.session.bulk.busy)
    app.session.bulk.stop()
    app.space.show_tab(app.space.browse)
    app.settle()
    grid, figures, ticks, steps = app.browsed, {}, [], []
    grid.setFocus()
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()

    def measure(title, run, *arguments):
        ticks[:] = [time.perf_counter()]
        run(*arguments)
        ticks.append(time.perf_counter())
        figures[title] = np.diff(ticks).max(), ticks[-1] - ticks[0]

    def start_copying():
        app.space.picture.copy_to.trigger()
        wait_until(lambda: steps and steps[-1].done >= 2000 and app.window.status.bar.isVisible())

    measure("Scroll a page, none selected", app.press, "PgDown")
    app.press("Home")
    measure("Shift+End", app.press, "Shift+End")
    app.press("Esc")
    measure("Ctrl+A", app.press, "Ctrl+A")
    assert len(grid.selection.names) == len(app.session.gallery.names)
    bar = grid.verticalScrollBar()
    measure("Scroll a page", lambda: (bar.setValue(bar.value() - bar.pageStep()), app.settle()))
    measure("Copy as files", app.press, "Ctrl+C")
    QApplication.clipboard().clear()
    measure("Add to the tray", app.press, "T")
    assert len(app.controllers.tray.paths) == len(grid.selection.names)
    measure("Empty the tray", app.menu, "Tray", "Empty")
    app.session.bulk.progressed.connect(steps.append)
    with TemporaryDirectory() as out, patch.object(files, "ask_folder", lambda *_: Path(out)):
        measure("Copy to a folder, the first 2,000", start_copying)
        measure("Stop", app.menu, "File", "Stop")
        assert f"Copied {len(os.listdir(out)):,} of 100,000" in app.messages()
    return figures


def _frame(change, *arguments):
    """Seconds by the clock, and of the window's thread. Then it waits for the next frame."""
    started, own = time.perf_counter(), time.thread_time()
    change(*arguments)
    QApplication.processEvents()
    spent = time.perf_counter() - started, time.thread_time() - own
    time.sleep(max(0, 1 / 60 - spent[0]))
    return spent


def _click(app, tile):
    app.click_tile(app.picker, tile)
    app.settle_search()


def _slide(app, slider, step):
    slider.setValue(slider.value() + step)
    app.settle_search()


def _turn_page(app):
    bar = app.picker.verticalScrollBar()
    bar.setValue((bar.value() + bar.pageStep()) % bar.maximum())
    app.picker.viewport().repaint()


if __name__ == "__main__":
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        # That platform would remark on each dialog, in the middle of a table.
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    application = QApplication([])
    choose_font()
    control_gc(application)
    driver = Driver()
    print(json.dumps(globals()[sys.argv[1]](driver, Path(sys.argv[2]), float(sys.argv[3]))))
    # The next run must not reopen with this one's query and sliders.
    driver.session.leaving.disconnect()
    assert driver.close()
    gc.freeze()
