"""The groups' sliders, and the switch between a paper and our departures."""

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cbir_gui.collection import Collection
from tests.gui.driver import LEFT, PLAIN


def group(app, name):
    return app.space.sidebar.preset.weights.groups[name]


def visible(app):
    sliders = app.space.sidebar.preset.weights.sliders
    return {name for name, slider in sliders.items() if slider.isVisible()}


def members(preset, name):
    return {
        each.name: preset.weights[each.name] for each in preset.descriptors if each.group == name
    }


def test_four_sliders_open_to_their_descriptors_and_stay_open(app, start, folder):
    assert list(app.space.sidebar.preset.weights.groups) == ["color", "texture", "shape", "content"]
    assert visible(app) == set()
    group(app, "texture").toggle.setFocus()
    app.press("Space")
    app = start()
    app.open(folder)
    assert visible(app) == set(members(app.session.preset, "texture"))
    app.press("Ctrl+Shift+W")
    assert visible(app) == set(app.session.preset.weights)
    app.press("Ctrl+Shift+W")
    assert visible(app) == set()


def test_one_drag_searches_by_one_group_and_another_comes_back(app, folder):
    app.pick("sea/0.png")
    before, slider = app.session.preset, group(app, "texture").head.slider
    usual = slider.value()
    app.drag(slider, (7 + (slider.width() - 14) * usual // 100, 10), (slider.width() + 20, 10))
    wanted = Collection(folder).search("sea/0.png", weights=members(before, "texture"))
    assert app.hits() == [hit.name for hit in wanted]
    assert [group(app, each).head.share.text() for each in ("color", "texture")] == ["0%", "100%"]
    slider.setValue(usual)
    assert app.session.preset.weights == pytest.approx(before.weights, abs=0.02)


def test_a_descriptor_moves_its_groups_slider(app):
    for name in members(app.session.preset, "color"):
        app.slider(name).setValue(0)
    assert group(app, "color").head.slider.value() == 0


def test_an_empty_group_gets_its_usual_descriptors(app):
    app.menu("Weights", "Preset", Collection.preset("spectral").title)
    assert visible(app) == {"lbp-weighted", "local-dctlbp"}
    QTest.keyClick(group(app, "color").head.slider, Qt.Key.Key_PageUp)
    app.settle()
    preset = app.session.preset
    assert members(preset, "color").keys() == members(Collection.preset("default"), "color").keys()
    assert Collection.group_shares(preset)["color"] == pytest.approx(0.1, abs=1e-4)


def test_the_content_slider_finds_the_same_object_and_needs_no_download(start, folder):
    with Image.open(folder / "sea/0.png") as picture:
        picture.resize((384, 288)).crop((20, 10, 350, 270)).convert("L").save(folder / "part.png")
    app = start()
    app.open(folder, "quick")
    app.pick("sea/0.png")
    QTest.keyClick(group(app, "content").head.slider, Qt.Key.Key_End)
    app.settle()
    assert [each.name for each in app.session.preset.weighted] == ["keypoints"]
    assert app.hits()[0] == "part.png"


def test_one_switch_goes_between_a_paper_as_written_and_our_departures(app, stalled):
    stalled.stall()
    switch, presets = app.space.sidebar.preset.variant, app.controllers.presets
    assert not switch.isVisible()
    presets.choose(Collection.preset("classify"))
    QTest.qWait(1)
    QTest.mouseClick(switch, LEFT, PLAIN, switch.tabRect(0).center())
    assert app.session.preset == Collection.preset("classify-as-written")
    assert app.space.sidebar.preset.chooser.currentText() == "2019 paper"

    app.slider("hog").setValue(40)
    QTest.keyClick(switch, Qt.Key.Key_Right)
    ours = Collection.preset("classify")
    assert app.session.preset == ours.with_weights(ours.weights | {"hog": 0.4})
    assert (presets.chosen, switch.currentIndex()) == (ours, 1)


def test_a_tall_window_says_what_each_descriptor_measures(app):
    row = app.space.sidebar.preset.weights.rows["hog"]
    for height, is_explained in (2400, True), (720, False):
        app.window.resize(1280, height)
        app.settle()
        assert row.meaning.isVisible() == is_explained
    assert row.meaning.text() == row.descriptor.term


def test_a_small_font_does_not_open_the_groups_of_a_short_window(app):
    sidebar = app.space.sidebar
    sidebar.setStyleSheet("font-size: 7px")
    app.window.resize(1280, 700)
    app.settle()
    assert sidebar.fontMetrics().height() < 11
    assert not any(each.toggle.isChecked() for each in sidebar.preset.weights.groups.values())


def test_the_sliders_fill_the_sidebar_of_a_window_that_is_widened(app):
    app.window.resize(2560, 720)
    app.settle()
    assert app.space.sidebar.widget().width() == app.space.sidebar.width() > 450
