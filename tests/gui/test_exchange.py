"""What comes from outside the window, and what goes out of it."""

import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent, QImage

from cbir_gui.gui.work.images import to_pixels, to_qimage
from cbir_gui.store.vectors import imported_descriptors
from tests.gui.driver import LEFT
from tests.pictures import scene


@pytest.fixture
def outside(tmp_path):
    """A picture like those in ``sea``, in no collection."""
    Image.fromarray(scene(40, 2)).save(tmp_path / "outside.png")
    return tmp_path / "outside.png"


def drop(app, *urls, image=None):
    data = QMimeData()
    data.setUrls([QUrl(url) if isinstance(url, str) else QUrl.fromLocalFile(url) for url in urls])
    if image is not None:
        data.setImageData(image)
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    event = QDropEvent(QPointF(9, 9), actions, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
    app.window.dropEvent(event)
    app.settle()
    return event.dropAction()


def test_an_outside_file_is_a_query_and_a_bad_one_is_explained(app, outside, answer):
    answer(outside)
    app.push("Choose a file…")
    assert app.shown(app.results)[0].startswith("sea")
    assert np.array_equal(
        to_pixels(app.space.sidebar.query.view.picture.levels[0]), np.asarray(Image.open(outside))
    )

    outside.write_text("no picture")
    app.menu("Search", "Search from a File")
    assert "outside.png" in app.space.results.nothing.text.text()
    assert app.hits() == []


def test_paste(app, qapp):
    qapp.clipboard().setText("words")
    app.press("Ctrl+V")
    assert app.messages() == "There is no picture to paste."
    qapp.clipboard().setImage(to_qimage(scene(41, 1, size=(131, 97))))
    app.press("Ctrl+V")
    qapp.clipboard().clear()
    assert np.array_equal(app.session.query.first.source, scene(41, 1, size=(131, 97)))
    assert app.shown(app.results)[0].startswith("moss")


def test_dropped_folders_open_and_dropped_files_are_never_moved(start, folder, outside):
    app = start()
    drop(app, folder)
    assert drop(app, outside, folder / "sea/1.png") == Qt.DropAction.CopyAction
    assert [pick.title for pick in app.session.query.like] == ["outside.png", "sea/1.png"]
    assert "sea/1.png" not in app.hits()
    assert app.hits()[0].startswith("sea")


def test_a_drop_from_a_browser_uses_its_pixels_and_never_its_address(app):
    link = "https://pictures.invalid/ember.png"
    drop(app, link)
    assert "only a link" in app.messages()
    drop(app, link, image=to_qimage(scene(42, 0)))
    assert app.hits()[0].startswith("ember")


def test_transparency_is_pasted_on_white():
    image = QImage(3, 2, QImage.Format.Format_ARGB32)
    image.fill(0)
    assert to_pixels(image).tolist() == [[[255] * 3] * 3] * 2


def test_results_go_out_as_csv_and_as_copies(app, tmp_path, answer):
    app.pick("sea/0.png")
    answer(tmp_path / "hits.csv")
    app.menu("File", "Export Results")
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))[1:]
    assert all(name in " ".join(row) for name, row in zip(app.hits(), rows, strict=True))

    answer(tmp_path / "copies")
    app.menu("File", "Copy Results")
    copies = {file.read_bytes() for file in (tmp_path / "copies").iterdir()}
    assert copies == {hit.path.read_bytes() for hit in app.results.hits}


def test_vectors_go_out_come_back_with_a_slider_and_are_removed(app, tmp_path, answer):
    app.pick("sea/0.png")
    answer(tmp_path / "mine.npz")
    app.menu("File", "Export Vectors", "Palette")
    app.menu("File", "Import Vectors")
    assert app.slider("mine").value() > 0
    assert "mine" in app.results.hits[0].shares

    app.menu("File", "Remove Vectors", "mine")
    app.push("Remove")
    assert imported_descriptors() == {}
    assert "mine" not in app.results.hits[0].shares


def test_open_and_show_in_folder_go_to_the_desktop(app, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    app.pick("sea/0.png")
    app.press("Ctrl+1")
    app.menu("Picture", "Open")
    app.menu("Picture", "Show in Folder")
    path = app.results.hits[0].path
    assert opened == [QUrl.fromLocalFile(path), QUrl.fromLocalFile(path.parent)]
