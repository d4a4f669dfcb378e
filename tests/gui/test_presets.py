"""Presets, descriptors, the classifier, tuning and the neural model."""

import threading

import pytest
from PySide6.QtTest import QTest

from cbir_gui.collection import Collection
from cbir_gui.errors import CbirError
from cbir_gui.features.models.declaration import Model
from cbir_gui.gui.settings import Settings
from cbir_gui.progress import Progress
from cbir_gui.retrieval.presets import BUILT_IN, list_presets, load_preset
from tests.gui.driver import wait_until


def test_the_2020_paper_has_just_its_two_sliders(app, folder):
    app.pick("sea/0.png")
    app.menu("Weights", "Preset", load_preset("spectral").title)
    sliders = app.space.sidebar.preset.weights.sliders
    assert {name: slider.value() for name, slider in sliders.items()} == {
        "lbp-weighted": 70,
        "local-dctlbp": 30,
    }
    wanted = Collection(folder).search(folder / "sea/0.png", preset="spectral")
    assert app.hits() == [hit.name for hit in wanted]


def test_descriptors_are_added_and_removed(app):
    app.pick("sea/0.png")
    app.menu("Weights", "Descriptors", "RGB colors")
    app.menu("Weights", "Show All Sliders")
    app.push("Remove Regions")
    wanted = {*load_preset("default").weights, "rgb-histogram"} - {"regions"}
    assert set(app.space.sidebar.preset.weights.sliders) == wanted
    assert set(app.results.hits[0].shares) == wanted


@pytest.mark.parametrize("reopen", [False, True])
def test_a_slider_that_is_removed_and_added_again_keeps_its_parameters(
    app, start, folder, tmp_path, answer, reopen
):
    file = tmp_path / "mine.toml"
    file.write_text("[descriptors]\nhog = 1\nregions = { k = 5 }\n")
    answer(file)
    app.menu("Weights", "Load")
    before = app.session.preset.descriptors
    assert before[1] != load_preset("regions").descriptors[0]
    app.menu("Weights", "Show All Sliders")
    app.push("Remove Regions")
    if reopen:
        app = start()
        app.open(folder)
    app.menu("Weights", "Descriptors", "Regions")
    assert app.session.preset.descriptors == before

    app.menu("Weights", "Preset", load_preset("spectral").title)
    app.menu("Weights", "Descriptors", "Regions")
    assert app.session.preset.descriptors[-1] == load_preset("regions").descriptors[0]


def test_the_re_ranking_switch(app, folder):
    app.pick("sea/0.png")
    app.push("Re-rank")
    plain = Collection(folder).search(folder / "sea/0.png", rerank=False)
    assert app.results.hits == plain
    app.press("Ctrl+K")
    assert app.space.sidebar.preset.rerank.isChecked()
    assert app.controllers.search.answer.serving.preset.rerank


def test_a_preset_is_saved_and_deleted(app):
    app.slider("regions").setValue(12)
    app.menu("Weights", "Save Preset")
    QTest.keyClicks(app.dialog().name, "default")
    app.push("Save")
    assert "built-in" in app.dialog().remark.text()
    app.dialog().name.setText("sun & sea")
    app.push("Save")
    assert load_preset("sun & sea").weights["regions"] == 0.12
    assert app.space.sidebar.preset.chooser.currentText() == "sun & sea"

    app.menu("Weights", "Preset", "Default")
    app.menu("Weights", "Preset", "sun & sea")
    app.menu("Weights", "Delete")
    app.push("Delete")
    assert [preset.name for preset in list_presets()] == list(BUILT_IN)
    assert app.session.preset == load_preset("default")


def test_a_preset_file_with_large_weights_and_a_broken_one(app, tmp_path, answer):
    file = tmp_path / "mine.toml"
    file.write_text("[descriptors]\nhsv-histogram = 4\nregions = 1\n")
    answer(file)
    app.menu("Weights", "Load")
    assert (app.slider("hsv-histogram").value(), app.slider("regions").value()) == (100, 25)
    app.slider("hsv-histogram").setValue(50)
    assert app.session.preset.weights == {"hsv-histogram": 2, "regions": 1}
    assert app.slider("hsv-histogram").value() == 50
    app.menu("Weights", "Export")
    assert load_preset(file).weights == app.session.preset.weights

    file.write_text("[descriptors")
    app.menu("Weights", "Load")
    assert "TOML" in app.messages()


def test_the_classifier_needs_classes_and_then_shows_its_prediction(app):
    app.pick("moss/1.png")
    app.menu("Weights", "Preset", load_preset("classify").title)
    assert app.space.results.nothing.title.text() == "This preset needs classes"

    app.push("Choose classes")
    app.push("Use these classes")
    card = app.space.results.prediction
    assert card.predicted.text().startswith("moss")
    assert "ember" in card.runners_up.text()
    assert {name.split("/")[0] for name in app.shown(app.results)} == {"moss"}

    QTest.keySequence(app.space.sidebar.preset.classifier, "Down")
    app.settle()
    assert app.controllers.search.answer.serving.preset == load_preset("classify").with_classifier(
        "knn"
    )


def test_tuning_shows_held_out_precision_and_saves_a_preset(labeled, folder):
    labeled.push("Tune")
    dialog = labeled.dialog()
    wanted = Collection(folder).tune(labels="subfolders")
    figures = [label.text() for label in dialog.findChildren(type(dialog.heading))]
    assert {f"{wanted.before:.3f}", f"{wanted.after:.3f}"} <= set(figures)
    labeled.push("Save as a preset")
    assert load_preset("tuned").weights == wanted.preset.weights == labeled.session.preset.weights


def test_tuning_without_classes_says_what_it_needs(app):
    tune = app.space.sidebar.preset.commands.tune
    assert not any(each.isVisible() for each in tune.associatedObjects() if each.isWidgetType())
    app.menu("Weights", "Tune")
    assert "classes" in app.messages()


def test_nothing_is_downloaded_until_the_user_agrees_and_offline_is_said(app, monkeypatch):
    attempts = []

    def offline(model, source, progress):
        attempts.append(progress)
        raise CbirError("Cannot download the model.")

    monkeypatch.setattr(Model, "install", offline)
    assert "88 MB" in app.space.sidebar.preset.offer.text.text()
    app.menu("Weights", "Preset", load_preset("deep").title)
    assert "88 MB" in app.messages()
    assert not attempts

    app.push("Download")
    assert app.messages() == "Cannot download the model."
    assert app.space.sidebar.preset.chooser.currentText() == "Default"
    app.pick("sea/0.png")
    assert app.hits()[0].startswith("sea")


def test_the_shortcut_states_the_download_before_it_starts(app, monkeypatch):
    attempts = []
    monkeypatch.setattr(Model, "install", lambda *call: attempts.append(call))
    app.press("Ctrl+N")
    assert "88 MB" in app.messages()
    assert not attempts


def test_one_click_starts_the_download_which_can_be_cancelled(app, monkeypatch):
    def endless(model, source, progress):
        while not threading.Event().wait(0.01):
            progress(Progress("Downloading", 22_000_000, 88_000_000))

    monkeypatch.setattr(Model, "install", endless)
    app.space.sidebar.preset.offer.turn_on.click()
    status = app.window.status
    wait_until(lambda: status.bar.isVisible() and status.stage.text() == "Downloading  25%")
    app.push("Stop")
    assert app.session.preset.name == "default"
    assert app.messages() == ""


def test_a_folder_that_lacks_the_model_is_reported(app, tmp_path, answer):
    answer(tmp_path)
    app.press("Ctrl+N")
    app.push("From a folder…")
    assert "model.safetensors" in app.messages()


def test_a_remembered_preset_never_starts_a_download(app, start, folder, monkeypatch):
    attempts = []
    monkeypatch.setattr(Model, "install", lambda *call: attempts.append(call))
    app.menu("File", "Close Folder")
    Settings.of(folder).set("preset", "deep")

    app = start()
    app.open(folder)
    assert app.session.preset == load_preset("default")
    assert not attempts
