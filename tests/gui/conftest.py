import sys
import threading

import matplotlib
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.log import report_errors
from cbir_gui.gui.session import Session
from cbir_gui.gui.style.theme import theme
from cbir_gui.indexing.run import IndexingRun
from cbir_gui.progress import Progress
from cbir_gui.threads import SPARE
from tests.gui.driver import Driver
from tests.pictures import write_classes


@pytest.fixture(autouse=True, scope="session")
def fonts(qapp):
    """Without a screen, Qt finds no fonts on Windows. Matplotlib has the one that Linux uses."""
    if not QFontDatabase.families():
        for name in "DejaVuSans.ttf", "DejaVuSans-Bold.ttf":
            QFontDatabase.addApplicationFont(f"{matplotlib.get_data_path()}/fonts/ttf/{name}")


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    started = {it for it in set(threading.enumerate()) - before if not it.name.startswith(SPARE)}
    for thread in started:
        thread.join(2)
    assert [thread.name for thread in started if thread.is_alive()] == []


@pytest.fixture
def folder(tmp_path):
    """Six pictures in each of the subfolders ember, moss and sea."""
    return write_classes(tmp_path / "pictures")


@pytest.fixture
def session(qapp, folder):
    """A session on the indexed ``folder``, with no window and no labels."""
    theme()
    collection = Collection(folder)
    collection.update()
    opened = Session()
    opened.set_collection(collection)
    yield opened
    assert opened.close()


@pytest.fixture
def start(qapp, caplog, monkeypatch):
    """Starts a window, after closing the one before. An unexpected error in it fails the test."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    running, strays = [], []

    def note_stray(window):
        """A widget that is shown before it has a parent flashes up, and takes the keyboard."""
        if window and not isinstance(
            widget := QWidget.find(window.winId()), QMainWindow | QDialog | QMenu
        ):
            strays.append(repr(widget))

    qapp.focusWindowChanged.connect(note_stray)

    def close():
        while running:
            assert running.pop().close()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def start():
        close()
        running.append(Driver())
        report_errors(running[0].session)
        return running[0]

    yield start
    close()
    qapp.focusWindowChanged.disconnect(note_stray)
    assert strays == []
    errors = [record for record in caplog.get_records("call") if record.exc_info]
    assert not errors, errors[0].exc_text


@pytest.fixture
def app(start, folder):
    """The window, with ``folder`` open and indexed."""
    driver = start()
    driver.open(folder)
    return driver


@pytest.fixture
def labeled(app):
    app.controllers.labeling.choose("subfolders")
    app.settle()
    app.window.notices.close_all()
    return app


@pytest.fixture
def answer(monkeypatch):
    """``answer(path)`` is what the user chooses in the file dialogs from then on."""

    def answer(path):
        for name in ("ask_file", "ask_folder", "ask_save_file"):
            monkeypatch.setattr(files, name, lambda *_: path)

    return answer


@pytest.fixture
def stalled(monkeypatch):
    """Once ``stall`` is called, indexing reports progress but reads no file until ``set``."""
    go, read = threading.Event(), IndexingRun.read

    def slow(self, *arguments):
        while not go.wait(0.01):
            self._progress(Progress("Indexing", 3, 18))
        return read(self, *arguments)

    go.stall = lambda: monkeypatch.setattr(IndexingRun, "read", slow)
    return go
