"""The folder's name and the tabs, under the mouse."""

from PySide6.QtTest import QTest

from tests.gui.driver import LEFT, items


def click_tab(app, title):
    tabs = app.space.header.tabs
    QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect([*app.space.titled_tabs].index(title)).center())
    app.settle()


def test_the_name_of_the_folder_offers_to_add_another(app):
    QTest.mouseClick(app.space.header.title, LEFT)
    menu = app.space.opening.folders
    assert menu.isVisible()
    assert "Add Folder…" in items(menu)
    menu.close()


def test_the_keyboard_follows_a_click_on_a_tab_only_if_it_would_be_hidden(app):
    app.pick("sea/0.png")
    click_tab(app, "Side by side")
    assert app.strips.isVisible()
    assert app.picker.hasFocus()
    click_tab(app, "Browse")
    assert app.browsed.hasFocus()


def test_duplicates_take_the_room_of_the_query_and_the_sliders(app):
    click_tab(app, "Duplicates")
    assert not app.space.sidebar.isVisible()
    app.press("Alt+2")
    assert app.space.sidebar.preset.weights.first().hasFocus()


def test_the_hint_under_an_empty_query_is_whole(app):
    hint = app.space.sidebar.query.name
    assert hint.width() >= hint.fontMetrics().horizontalAdvance(hint.text())
