import threading

import pytest
from PySide6.QtWidgets import QComboBox

from cbir_gui.collection import Collection
from cbir_gui.errors import CbirError
from cbir_gui.features.models import installing
from cbir_gui.progress import Progress
from tests.gui.driver import wait_until
from tests.tiny_models import install_words_model, write_own_model


@pytest.fixture
def install(monkeypatch):
    """``install(work)`` puts ``work(progress)`` in the place of any download."""
    return lambda work: monkeypatch.setattr(installing, "install", lambda _, __, step: work(step))


def test_it_tells_size_and_license_and_a_download_shows_progress_and_is_cancelled(start, install):
    def endless(progress):
        while not threading.Event().wait(0.01):
            progress(Progress("Downloading", 22_000_000, 88_000_000))

    install(endless)
    app = start()
    app.menu("File", "Neural Models")
    dialog = app.dialog()
    card, texts = dialog.cards["dinov2"], dialog.findChildren(type(dialog.heading))
    assert "88 MB" in card.state.text()
    assert sum("Apache 2.0" in each.text() for each in texts) == 2
    card.get.click()
    wait_until(lambda: card.state.text() == "Downloading  25%")
    assert not dialog.cards["siglip2"].get.isEnabled()
    app.push("Cancel DINOv2")
    assert (card.get.text(), card.bar.isVisible()) == ("Download", False)


def test_a_failure_is_said_in_the_dialog_or_after_it_in_the_window(start, install):
    go = threading.Event()

    def offline(_):
        go.wait()
        raise CbirError("No network.")

    install(offline)
    app = start()
    app.menu("File", "Neural Models")
    app.dialog().cards["dinov2"].get.click()
    app.dialog().close()
    go.set()
    app.settle()
    assert app.messages() == "No network."
    app.menu("File", "Neural Models")
    app.push("Download DINOv2")
    assert app.dialog().remark.text() == "No network."


def test_removing_the_model_in_use_leaves_its_preset_and_fetches_nothing(app, install):
    install_words_model()
    install(lambda _: pytest.fail("it was downloaded again"))
    app.controllers.presets.choose(Collection.preset("words"))
    app.settle()
    app.menu("File", "Neural Models")
    card = app.dialog().cards["siglip2"]
    assert card.state.text().startswith("Installed")
    app.push("Remove SigLIP 2")
    app.push("Remove")
    assert card.state.text().startswith("Not installed")
    assert app.session.preset.name == "default"


def test_a_model_that_was_removed_elsewhere_is_offered_and_not_fetched(app, install):
    install_words_model()
    install(lambda _: pytest.fail("it was downloaded again"))
    app.controllers.presets.choose(Collection.preset("words"))
    app.settle()
    Collection.remove_model("siglip2")
    app.press("F5")
    assert "1.5 GB" in app.messages()


def test_an_own_model_is_added_and_the_wrong_folder_is_refused(app, tmp_path, answer):
    app.menu("File", "Neural Models")
    answer(tmp_path)
    app.push("Read from a folder…")
    assert "model.safetensors" in app.dialog().remark.text()
    answer(write_own_model(tmp_path / "own"))
    app.push("Add your own…")
    assert app.dialog().cards["mine"].state.text().startswith("Installed")
    assert app.dialog().remark.isHidden()


def test_an_onnx_file_is_added_through_a_form(app, tmp_path, answer):
    app.menu("File", "Neural Models")
    answer(write_own_model(tmp_path / "own").with_name("net.onnx"))
    app.push("Add your own…")
    app.dialog().findChild(QComboBox).setCurrentText("0..1")
    app.push("Add", app.dialog())
    summary = "Size 8 × 8, pixels 0..1, output planes, pooling mean"
    assert app.dialog().cards["net"].model.recipe.summary == summary
