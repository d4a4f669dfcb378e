import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from cbir_gui.gui import files
from tests.gui.driver import LEFT, items
from tests.pictures import write_classes

STRAY = "ember/stray.png"


@pytest.fixture
def folder(tmp_path):
    folder = write_classes(tmp_path / "pictures", each=10)
    (folder / "sea/0.png").rename(folder / STRAY)
    return folder


def is_offered(app):
    return app.space.header.tabs.isTabVisible(app.space.tabs.indexOf(app.space.workbench["Audit"]))


def test_a_suspect_is_shown_decided_and_exported(app, tmp_path, monkeypatch):
    assert not is_offered(app)
    app.controllers.labeling.choose("subfolders")
    app.settle()
    assert is_offered(app)
    app.press("Ctrl+U")
    app.settle()
    tab = app.space.workbench["Audit"].content
    grid = tab.grid
    assert grid.isVisible()
    assert grid.findings[0].title == "Looks like “sea”, not “ember”"
    assert [grid.name_of(at)[:4] for at in range(3)] == ["embe", "sea/", "sea/"]
    assert grid.corrections == {STRAY: "sea"}

    box = grid.box(0).topLeft().toPoint() + QPoint(12, 12)
    QTest.mouseClick(grid.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, box)
    tab.run.trigger()
    app.settle()
    assert (grid.corrections, tab.changes.text()) == ({}, "0 labels to change")
    app.select_tile(grid, 0)
    app.press("Alt+U")
    assert grid.corrections == {STRAY: "sea"}
    items(tab.relabel)["moss"].trigger()

    file = tmp_path / "new.csv"
    monkeypatch.setattr(files, "ask_new_file", lambda *_: file)
    tab.export.trigger()
    app.settle()
    assert f'"{STRAY}","moss","ember"' in file.read_text("utf-8-sig")

    app.controllers.labeling.choose(str(file))
    app.settle()
    assert tab.currentWidget() is tab.empty
    assert not tab.export.isEnabled()
