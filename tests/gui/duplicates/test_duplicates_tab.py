import csv
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices

from cbir_gui.gui import files
from cbir_gui.gui.duplicates.tab import DuplicatesTab
from cbir_gui.retrieval.hits import Copy


@pytest.fixture
def tab(qtbot, session):
    made = DuplicatesTab(session)
    qtbot.addWidget(made)
    made.resize(680, 600)
    made.show()
    return made


@pytest.fixture
def found(qtbot, tab, session, folder):
    with Image.open(folder / "sea/1.png") as image:
        ImageOps.mirror(image).save(folder / "=mirrored.jpg", quality=90)
    shutil.copy(folder / "moss/2.png", folder / "moss/2 again.png")
    session.collection.update()
    tab.find_copies.trigger()
    qtbot.waitUntil(lambda: not session.busy, timeout=20_000)
    return tab


def shown(tab):
    return [tab.grid.name_of(index) for index in tab.grid.visible()]


def test_a_folder_without_copies_says_so(qtbot, tab):
    tab.find_copies.trigger()
    assert not tab.find_copies.isEnabled()
    qtbot.waitUntil(tab.find_copies.isEnabled, timeout=20_000)
    assert tab.empty.text.text() == "No copies were found among 18 pictures."
    assert not tab.export.isEnabled()


def test_groups_are_shown_best_first_and_work_from_the_keyboard(qtbot, found, session, monkeypatch):
    assert shown(found) == ["moss/2.png", "moss/2 again.png", "sea/1.png", "=mirrored.jpg"]
    assert found.summary.text().startswith("2 groups  ·  2 spare files")
    assert not found.open.isEnabled()
    qtbot.keyClick(found.grid, Qt.Key.Key_Down)
    assert found.grid.accessibleDescription().startswith("sea/1.png, 128×96")

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url))
    for each in (found.open, found.show_in_folder, found.search):
        each.trigger()
    assert [Path(url.toLocalFile()).name for url in opened] == ["1.png", "sea"]
    assert session.query.first.name == "sea/1.png"


def test_the_list_is_exported(qtbot, found, session, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ask_save_file", lambda *_: tmp_path / "list.csv")
    with qtbot.waitSignal(session.noticed):
        found.export.trigger()
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines()))
    assert [row["group"] + row["best"] for row in rows] == ["1yes", "1no", "2yes", "2no"]
    assert not rows[3]["path"].startswith("=")


def test_the_list_follows_the_folder(qtbot, found, session, folder):
    (folder / "moss/2 again.png").unlink()
    session.collection.update()
    session.index_changed.emit()
    qtbot.waitUntil(lambda: shown(found) == ["sea/1.png", "=mirrored.jpg"])
    session.set_collection(None)
    assert found.empty.isVisible()
    assert not found.find_copies.isEnabled()


def test_only_the_visible_groups_of_thousands_are_painted(qtbot, found, folder, monkeypatch):
    copy = Copy(folder / "sea/1.png", "sea/1.png", 1000, 128, 96)
    found.grid.show_groups([(copy, copy)] * 20_000)
    qtbot.keyClick(found.grid, Qt.Key.Key_End)
    painted = []
    monkeypatch.setattr(found.grid, "paint_tile", lambda _, index, box: painted.append(index))
    found.grid.grab()
    assert 39_999 in painted
    assert len(painted) < 12
