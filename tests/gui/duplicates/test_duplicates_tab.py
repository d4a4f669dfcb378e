import csv
import shutil

import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import Qt

from cbir_gui.gui import files
from cbir_gui.gui.duplicates.tab import DuplicatesTab
from cbir_gui.progress import Stopped
from cbir_gui.values import Copy, Scope
from tests.lookalikes import photo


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


def test_groups_are_shown_best_first_and_work_from_the_keyboard(qtbot, found):
    assert shown(found) == ["moss/2.png", "moss/2 again.png", "sea/1.png", "=mirrored.jpg"]
    assert found.summary.text().startswith("2 groups  ·  1 spare file, ")
    assert not found.compare.isEnabled()
    for _ in range(2):
        qtbot.keyClick(found.grid, Qt.Key.Key_Right)
    assert found.grid.accessibleDescription().startswith("sea/1.png, 128×96")


def test_the_list_is_exported(qtbot, found, session, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ask_save_file", lambda *_: tmp_path / "list.csv")
    with qtbot.waitSignal(session.noticed):
        found.export.trigger()
    rows = list(csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines()))
    assert [row["group"] + row["best"] for row in rows] == ["1yes", "1no", "2yes", "2no"]
    assert [row["spare"] for row in rows] == ["no", "yes", "no", "no"]
    assert rows[3]["reason"] == "turned or mirrored"
    assert not rows[3]["path"].startswith("=")


def test_the_list_follows_the_folder(qtbot, found, session, folder):
    (folder / "moss/2 again.png").unlink()
    session.collection.update()
    session.index_changed.emit()
    qtbot.waitUntil(lambda: shown(found) == ["sea/1.png", "=mirrored.jpg"])
    session.set_collection(None)
    assert found.empty.isVisible()
    assert not found.find_copies.isEnabled()


def test_a_stopped_search_for_versions_goes_on_only_when_asked(qtbot, tab, session, monkeypatch):
    asked, duplicates = [], session.collection.duplicates

    def stopping(progress, scope, versions):
        asked.append(versions)
        if asked == [False, True]:
            raise Stopped
        return duplicates(progress, scope=scope, versions=versions)

    monkeypatch.setattr(session.collection, "duplicates", stopping)
    for act in tab.find_copies.trigger, lambda: session.set_scope(Scope("sea")):
        act()
        qtbot.waitUntil(lambda: not session.busy, timeout=20_000)
        assert "versions was stopped" in tab.empty.text.text()
    assert asked == [False, True, False]
    tab.find_copies.trigger()
    qtbot.waitUntil(lambda: not session.busy, timeout=20_000)
    assert (asked[3:], "stopped" in tab.empty.text.text()) == ([True], False)


def test_the_list_follows_the_limit(qtbot, found, session):
    session.set_scope(Scope("sea"))
    session.set_scope(Scope("moss"))
    qtbot.waitUntil(lambda: shown(found) == ["moss/2.png", "moss/2 again.png"])
    assert "within the limit" in found.notes.text()
    session.set_scope(Scope("sea"))
    qtbot.waitUntil(found.empty.isVisible)


def test_the_large_view_steps_through_a_group_beside_its_first(app, folder):
    for name in "a.png", "b.png":
        shutil.copy(folder / "moss/2.png", folder / f"moss/2{name}")
    app.press("F5")
    app.menu("Tools", "Duplicates", "Find Duplicates")
    grid, large = app.space.workbench["Duplicates"].content.grid, app.space.large
    grid.setFocus()
    app.press("Right")
    app.press("Space")
    assert (large.query.pick.name, large.name) == ("moss/2.png", "moss/2a.png")
    assert large.hit.facts.text().startswith("Spare: identical")
    app.press("Right")
    assert (large.name, large.place.text(), large.next.isEnabled()) == (
        "moss/2b.png",
        "3 of 3",
        False,
    )


def test_versions_are_stacked_apart_from_the_copies_and_fold_in_results(
    app, folder, answer, tmp_path
):
    source = photo(0, (320, 240))
    source.save(folder / "source.png")
    source.save(folder / "source again.png")
    source.crop((40, 30, 280, 200)).save(folder / "crop.png")
    app.press("F5")
    app.menu("Tools", "Duplicates", "Find Duplicates")
    tab = app.space.workbench["Duplicates"].content
    assert shown(tab) == ["source.png", "source again.png"]
    app.menu("Tools", "Duplicates", "Show Versions")
    assert sorted(shown(tab)) == ["crop.png", "source.png"]
    assert tab.summary.text() == "1 stack  ·  none spare"
    answer(tmp_path / "versions.csv")
    app.menu("Tools", "Duplicates", "Export Duplicates as CSV…")
    assert (tmp_path / "versions.csv").read_text("utf-8-sig").startswith('"stack","path",')

    app.pick("sea/0.png")
    app.menu("Search", "Fold Versions Too")
    assert app.space.results.fold.isChecked()
    assert [len(hit.copies) for hit in app.session.results if hit.copies] == [2]


def test_a_folded_hit_opens_into_its_files(app, folder):
    shutil.copy(folder / "sea/1.png", folder / "sea/copy.png")
    app.press("F5")
    app.pick("sea/0.png")
    app.menu("Search", "Fold Copies")
    grid = app.space.results.grid
    app.press("Ctrl+1")
    grid.move_to(at := next(at for at, hit in enumerate(grid.hits) if hit.copies))
    count = grid.tiles.count
    app.press("E")
    assert [grid.name_of(at), grid.name_of(at + 1)] == ["sea/1.png", "sea/copy.png"]
    app.press("Right")
    app.press("Space")
    assert (app.space.large.query.pick.name, app.space.large.name) == ("sea/1.png", "sea/copy.png")
    app.press("Esc")
    app.press("E")
    assert (grid.tiles.count, grid.current) == (count, at)
    app.menu("Tools", "Duplicates", "Find Duplicates")
    app.press("Right")
    app.press("N")
    app.settle()
    app.press("Ctrl+1")
    assert {"sea/1.png", "sea/copy.png"} <= set(app.hits())


def test_only_the_visible_groups_of_thousands_are_painted(qtbot, found, folder, monkeypatch):
    copy = Copy(folder / "sea/1.png", "sea/1.png", 1000, 128, 96)
    found.grid.show_groups([(copy, copy)] * 20_000)
    qtbot.keyClick(found.grid, Qt.Key.Key_End)
    painted = []
    monkeypatch.setattr(found.grid, "paint_tile", lambda _, index, box: painted.append(index))
    found.grid.grab()
    assert 39_999 in painted
    assert len(painted) < 30
