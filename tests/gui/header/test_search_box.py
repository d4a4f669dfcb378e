"""Words and file names in the one search box."""

import shutil

import pytest
from PySide6.QtTest import QTest

from cbir_gui import Collection, Text
from cbir_gui.gui.browse.state import look_titles
from cbir_gui.gui.header.search_box import FILE_NAME
from tests.gui.driver import LEFT, wait_until
from tests.tiny_models import install_words_model


@pytest.fixture
def worded(app):
    install_words_model()
    return app


def type_in(app, text, *keys):
    app.press("Ctrl+F")
    app.space.search_box.setText(text)
    app.settle()
    for key in keys:
        app.press(key)


def offered(app):
    choices = app.space.search_box.choices
    assert choices.isVisible()
    return [choices.item(row).text() for row in range(choices.count())]


def kinds(names):
    return {name.split("/")[0] for name in names}


def test_without_the_model_names_are_filtered_and_words_offer_the_download(app):
    type_in(app, "moss")
    size = "1.5 GB"
    assert size in offered(app)[0]
    assert offered(app)[1] == "6 files named “moss”"
    assert kinds(app.listed()) == {"moss"}

    type_in(app, "a red bus")
    assert size in app.space.search_box.choices.currentItem().text()
    app.press("Return")
    assert size in app.messages()
    assert (app.session.query, app.session.preset.name, len(app.listed())) == (None, "default", 18)


def test_words_are_a_query_in_the_history_and_after_a_restart(start, worded, folder):
    worded.pick("ember/0.png")
    type_in(worded, "something blue")
    assert len(worded.listed()) == 18
    worded.press("Return")
    assert kinds(worded.shown(worded.results)[:6]) == {"sea"}
    assert worded.session.preset.name == "words"
    worded.menu("Search", "Back")
    worded.menu("Weights", "Preset", "Default")
    assert kinds(worded.hits()[:5]) == {"ember"}
    worded.menu("Search", "Forward")
    assert kinds(worded.hits()[:6]) == {"sea"}
    for keys in ("Ctrl+2", "Ctrl+3", "Alt+5", "Ctrl+1", "Space", "Right", "Esc"):
        worded.press(keys)
    assert worded.messages() == "" or "Indexing" in worded.messages()

    app = start()
    app.controllers.loader.reopen()
    app.settle()
    assert app.session.query.first.words == "something blue"
    assert kinds(app.shown(app.results)[:6]) == {"sea"}


def test_words_mix_with_pictures_and_moved_sliders_stay(worded, folder):
    worded.pick("sea/0.png")
    worded.controllers.presets.set_weight("hog", 0.9)
    type_in(worded, "green", "Down", "Return")
    type_in(worded, "fire")
    choices = worded.space.search_box.choices
    less = choices.visualItemRect(choices.item(2)).center()
    QTest.mouseClick(choices.viewport(), LEFT, pos=less)
    worded.settle()
    preset = worded.session.preset
    assert preset.weights["hog"] == 0.9
    like, unlike = ["sea/0.png", Text("green")], [Text("fire")]
    wanted = Collection(folder).search(like, unlike=unlike, preset=preset)
    assert worded.hits() == [hit.name for hit in wanted]

    worded.click_tile(worded.space.sidebar.query.marks, 0)
    worded.settle()
    assert [pick.words for pick in worded.session.query.like] == [""]


def test_names_are_a_choice_away_and_come_first_when_it_looks_like_one(worded):
    type_in(worded, "moss", "Up", "Return")
    assert kinds(worded.listed()) == {"moss"}
    assert worded.picker.hasFocus()
    type_in(worded, "3.png")
    assert len(worded.listed()) == 3
    worded.press("Esc")
    assert len(worded.listed()) == 18


@pytest.mark.parametrize("text", ["IMG_2041", "DSC01", "a.jpg", ".heic", "2019", "trips/"])
def test_what_looks_like_a_file_name(text):
    assert FILE_NAME.search(text)


@pytest.mark.parametrize("text", ["a red bus", "2 dogs.", "St. Paul's", "红色巴士", "route 66"])
def test_what_looks_like_words(text):
    assert not FILE_NAME.search(text)


def test_nothing_is_close_and_the_nearest_are_shown_only_when_asked_for(worded):
    type_in(worded, "<b>giraffe & co", "Return")
    view = worded.space.results
    assert not worded.results.isVisible()
    assert "Nothing is close to “<b>giraffe & co”" in view.far.text.text()
    worded.push("Show the nearest anyway")
    assert worded.shown(worded.results)
    assert view.headline.text() == "Nothing is close"
    type_in(worded, "zebra", "Return")
    assert not worded.results.isVisible()


def test_words_that_were_cut_off_are_said_to_be(worded):
    type_in(worded, "blue " * 2000 + "🙂")
    assert worded.space.search_box.choices.width() < 600
    worded.press("Return")
    assert "cut off" in worded.space.results.notes.text()
    assert worded.window.width() == 1280


def test_looks_have_names(worded):
    worded.press("Ctrl+G")
    looks = worded.session.collection.looks()
    assert worded.picker.shelf.titles == look_titles(looks)
    assert all(worded.picker.shelf.titles)


def test_a_click_on_the_words_brings_them_back_to_be_changed(worded):
    type_in(worded, "something blue", "Return")
    QTest.mouseClick(worded.space.sidebar.query.view, LEFT)
    box = worded.space.search_box
    assert (box.hasFocus(), box.selectedText()) == (True, "something blue")


def test_other_words_are_not_advised_while_the_rest_is_being_indexed(worded, folder, stalled):
    type_in(worded, "giraffe", "Return")
    far = worded.space.results.far
    shutil.copytree(folder / "sea", folder / "lake")
    stalled.stall()
    worded.controllers.indexer.refresh()
    wait_until(lambda: "3 of 18" in worded.window.status.stage.text())
    worded.session.index_changed.emit()
    worded.settle_search()
    assert far.title.text() == "Nothing is close so far"
    assert far.text.text().startswith("Searched 18 of 24")
    assert "Other words" not in far.text.text()
    stalled.set()
    worded.settle()
    assert far.title.text() == "Nothing is close"
    assert "Other words" in far.text.text()
