import threading

import pytest

from cbir_gui.collection import Collection
from cbir_gui.gui.look.theme import theme
from cbir_gui.gui.session import Session
from tests.pictures import write_classes


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    started = set(threading.enumerate()) - before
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
