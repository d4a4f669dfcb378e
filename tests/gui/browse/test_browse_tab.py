"""The Browse tab and the tabs around it."""

import os
from datetime import datetime

import pytest
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from cbir_gui.gui.browse.state import look_titles
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.widgets.tile_tools import tool_boxes
from cbir_gui.values import Look, Shelf
from tests.gui.driver import LEFT, PLAIN
from tests.pictures import scene


def tabs(app):
    bar = app.space.header.tabs
    return [bar.tabText(at) for at in range(bar.count()) if bar.isTabVisible(at)]


def test_a_new_folder_opens_on_its_pictures_and_the_keyboard_goes_on_to_the_results(start, folder):
    app = start()
    app.controllers.loader.open(folder)
    app.settle()
    assert app.browsed.shelf.titles == ["ember", "moss", "sea"]
    assert app.shown(app.browsed)[:7] == app.listed()[:7]
    assert not app.picker.isVisible()
    where = app.space.header.tabs.pos()

    for keys in ("Right", "Return"):
        app.press(keys)
    assert app.session.query.first.name == "ember/1.png"
    assert app.picker.isVisible()
    assert app.space.header.tabs.pos() == where
    hits = app.hits()
    for keys in ("Right", "Return"):
        app.press(keys)
    assert app.session.query.first.name == hits[1]


def test_by_date_in_both_grids_and_after_a_restart(start, app, folder):
    for name, year in ("sea/4.png", 2011), ("moss/1.png", 2031):
        os.utime(folder / name, (datetime(year, 6, 15).timestamp(),) * 2)
    for keys in ("F5", "Ctrl+Shift+B", "Alt+4"):
        app.press(keys)
    titles = app.browsed.shelf.titles
    assert (titles[0], titles[-1]) == ("June 2031", "June 2011")
    assert app.shown(app.browsed)[0] == "moss/1.png"

    app = start()
    app.open(folder)
    assert app.shown(app.picker)[0] == "moss/1.png"
    assert app.space.picker.arrangement.currentText() == "By date"


def test_a_look_shows_its_typical_pictures_until_it_is_opened(app):
    app.press("Ctrl+G")
    grid, names, state = app.picker, app.listed(), app.space.browsed
    assert grid.shelf.groups == app.session.collection.looks()
    gallery, looks = app.session.gallery, [names[:13], names[13:]]
    state.shelf = Shelf.by_look(gallery, gallery.aspects > 0, looks, ["One", "Two"])
    state.shelved.emit(True)
    preview = [*names[: 2 * grid.tiles.columns], *names[13:]]
    app.settle()
    assert app.shown(grid) == preview
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.tiles.header(0).center().toPoint())
    app.settle()
    assert app.shown(grid) == names
    app.press("Ctrl+Shift+G")
    assert app.shown(grid) == preview
    app.press("Ctrl+G")
    assert grid.shelf.titles == ["ember", "moss", "sea"]


def test_a_heading_stays_in_view_and_so_do_the_pictures_when_files_come(app, folder):
    app.press("Ctrl+Shift+B")
    app.space.browse.tile_width.slider.setValue(420)
    grid = app.browsed
    grid.scroll_to(8, 20)
    assert grid.tile_at(QPointF(grid.box(8).center().x(), 5)) is None
    before = grid.box(8)
    Image.fromarray(scene(9, size=(64, 96))).save(folder / "upright.png")
    app.press("F5")
    assert grid.box(grid.index_of("moss/2.png")) == before
    assert grid.box(0).width() / grid.box(0).height() == pytest.approx(2 / 3, abs=0.01)


def test_the_buttons_on_a_tile(app):
    app.press("Ctrl+Shift+B")
    for tool, tile in ("plus", 0), ("minus", 1), ("expand", 2):
        at = tool_boxes(app.browsed.box(tile))[tool].center().toPoint()
        QTest.mouseClick(app.browsed.viewport(), LEFT, PLAIN, at)
        app.settle()
        if tool == "plus":
            app.press("Ctrl+Shift+B")
    assert app.session.query.names == ["ember/0.png", "ember/1.png"]
    assert app.space.large.name == "ember/2.png"


def test_evaluate_steps_forward_with_classes_and_is_always_in_reach(app):
    assert tabs(app) == ["Browse", "Results", "Side by side", "Inspect", "Duplicates"]
    app.press("Ctrl+4")
    assert app.space.workbench["Evaluate"].isVisible()
    assert "Evaluate" in tabs(app)
    app.press("Ctrl+1")
    assert "Evaluate" not in tabs(app)
    app.controllers.labeling.choose("subfolders")
    app.settle()
    assert "Evaluate" in tabs(app)


@pytest.mark.parametrize(("top", "number"), [(20, 0), (50, 50)])
def test_settings_of_the_first_release(start, folder, top, number):
    for key, value in ("tab", 1), ("top", top):
        Settings().set(key, value)
    for key, value in ("by-look", True), ("query", "sea/0.png"):
        Settings.of(folder).set(key, value)
    app = start()
    app.open(folder)
    assert app.space.side_by_side.isVisible()
    assert (app.controllers.search.number, app.space.browsed.shelved_by) == (number, "look")


def test_no_two_looks_have_one_title():
    looks = [Look((), name) for name in ("Roses", "Roses", "", "Buses", "Roses", "")]
    assert look_titles(looks) == ["Roses 1", "Roses 2", "Look 1", "Buses", "Roses 3", "Look 2"]
