import os
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QDrag
from PySide6.QtTest import QTest

from cbir_gui.gui import files
from cbir_gui.gui.widgets.selection import CONTROL, SHIFT
from tests.gui.driver import LEFT, wait_until


def names(grid, *tiles):
    return [grid.name_of(tile) for tile in tiles]


def middle(grid, tile):
    return grid.box(tile).center().toPoint().toTuple()


@pytest.mark.parametrize(
    ("keys", "view"),
    [
        ("Ctrl+1", "picker"),
        ("Ctrl+1", "results"),
        ("Ctrl+2", "strips"),
        ("Ctrl+Shift+B", "browsed"),
    ],
)
def test_every_grid_selects_as_a_file_manager_does(app, keys, view):
    app.pick("sea/0.png")
    app.press(keys)
    grid, query = getattr(app, view), app.session.query
    chosen = grid.selection.in_order
    app.select_tile(grid, 1)
    app.select_tile(grid, 3, SHIFT)
    assert chosen() == names(grid, 1, 2, 3)
    app.select_tile(grid, 0, SHIFT)
    app.select_tile(grid, 4, CONTROL)
    app.select_tile(grid, 0, CONTROL)
    assert chosen() == names(grid, 1, 4)
    assert app.window.status.selected.text().endswith("2 selected")

    app.drag(grid.viewport(), (2, middle(grid, 0)[1] - 20), middle(grid, 1))
    assert chosen() == names(grid, 0, 1)
    app.press("Ctrl+A")
    assert chosen() == [*dict.fromkeys(names(grid, *range(grid.count)))]
    for keys in "Esc", "Home", "Shift+Right", "Ctrl+Right", "Ctrl+Right", "Ctrl+Space":
        app.press(keys)
    assert chosen() == names(grid, 0, 1, 3)
    QTest.mouseClick(grid.viewport(), LEFT, pos=QPoint(2, middle(grid, 0)[1]))
    assert (chosen(), app.window.status.selected.text(), app.session.query) == ([], "", query)


def test_a_selection_keeps_its_pictures_and_only_one_grid_has_one(app):
    app.pick("sea/0.png")
    app.select_tile(app.results, 6)
    app.select_tile(app.results, 8, SHIFT)
    chosen = set(app.results.selection.names)
    assert not app.picker.selection.names
    for keys, count in ("Ctrl+2", ""), ("Ctrl+1", "·  3 selected"):
        app.press(keys)
        assert app.window.status.selected.text() == count
    app.menu("Weights", "Re-rank")
    assert app.results.selection.names == chosen
    app.press("L")
    assert {pick.name for pick in app.session.query.less} == chosen
    assert not app.results.selection.names
    app.select_tile(app.picker, 0)
    app.select_tile(app.picker, 1, SHIFT)
    app.press("S")
    assert app.session.query.names == ["ember/0.png", "ember/1.png"]


def test_selected_pictures_are_copied_dragged_and_opened(app, folder, qapp, answer, monkeypatch):
    app.select_tile(app.picker, 0)
    app.select_tile(app.picker, 6, CONTROL)
    paths = [folder / "ember/0.png", folder / "moss/0.png"]
    app.press("Ctrl+C")
    pasted = qapp.clipboard().mimeData()
    assert [Path(url.toLocalFile()) for url in pasted.urls()] == paths
    assert pasted.text().splitlines() == [*map(str, paths)]
    qapp.clipboard().clear()

    drags = []
    monkeypatch.setattr(
        QDrag, "exec", lambda drag, how: drags.append((drag.mimeData().urls(), how))
    )
    app.drag(app.picker.viewport(), middle(app.picker, 6), middle(app.picker, 8))
    ((urls, how),) = drags
    assert ([Path(url.toLocalFile()) for url in urls], how) == (paths, Qt.DropAction.CopyAction)

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url))
    app.press("Ctrl+Return")
    assert opened == urls

    answer(out := folder.with_name("out"))
    app.menu("Picture", "Copy to a Folder")
    copies = [out / "0.png", out / "0 (2).png"]
    assert [*map(Path.read_bytes, copies)] == [*map(Path.read_bytes, paths)]
    assert f"Copied 2 pictures to {out}." in app.messages()


def test_a_copy_does_not_wait_for_the_index(app, folder, answer, stalled):
    stalled.stall()
    (folder / "new.png").write_bytes((folder / "sea/0.png").read_bytes() + b"0")
    app.select_tile(app.picker, 0)
    answer(out := folder.with_name("out"))
    app.controllers.indexer.refresh()
    app.space.picture.copy_to.trigger()
    wait_until(lambda: "Copied" in app.messages())
    stalled.set()
    app.settle()
    assert (len(os.listdir(out)), len(app.session.collection)) == (1, 19)


def test_addresses_are_those_of_pathlib(tmp_path):
    paths = [tmp_path / name for name in ("a b#1?.jpg", "100%.png", "é\r\n日本.jpg")]
    assert files.addresses([*map(str, paths)]).split() == [path.as_uri().encode() for path in paths]
