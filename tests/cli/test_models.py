import json
import re

import pytest

from cbir_gui.cli.main import run
from cbir_gui.features.models.declaration import Model
from cbir_gui.features.models.description import built_in_model
from tests.tiny_models import install_words_model, write_own_model


@pytest.fixture
def installs(monkeypatch):
    calls = []
    monkeypatch.setattr(
        Model, "install", lambda model, source, _: calls.append((model.name, source))
    )
    return calls


def test_models_are_listed_added_and_removed(tmp_path, capsys):
    install_words_model()
    assert run(["model", "add", str(write_own_model(tmp_path, 'license = "MIT"'))]) == 0
    assert run(["model", "list"]) == 0
    printed = capsys.readouterr().out
    for row in (
        "dinov2 +not installed +88 MB",
        r"siglip2 +installed +1\.5 GB .* Apache",
        "mine .*MIT",
    ):
        assert re.search(f"^{row}", printed, re.MULTILINE)
    assert [run(["model", "remove", name]) for name in ("siglip2", "mine", "mine")] == [0, 0, 2]
    capsys.readouterr()
    assert run(["model", "list", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["models"]
    assert [(one["installed"], one["disk_size"]) for one in listed] == [(False, 0)] * 2


def test_only_the_model_that_is_asked_for_is_downloaded(installs):
    assert [run(["model", *more]) for more in ([], ["download", "siglip2"])] == [0, 0]
    assert run(["model", "download", "clip"]) == 2
    install_words_model()
    assert run(["model", "download", "siglip2"]) == 0
    assert installs == [("dinov2", None), ("siglip2", None)]


def test_a_folder_s_model_is_told_by_its_weights(installs, tmp_path, capsys):
    command = ["model", "--from", str(tmp_path)]
    assert run(command) == 1
    assert "holds no model.safetensors" in capsys.readouterr().err
    (tmp_path / "model.safetensors").write_bytes(b"half")
    assert run(command) == 1
    assert "is incomplete" in capsys.readouterr().err
    with (tmp_path / "model.safetensors").open("wb") as file:
        file.truncate(built_in_model("dinov2").size)
    assert run(command) == 0
    assert installs == [("dinov2", tmp_path)]


def test_options_describe_an_onnx_file(tmp_path, capsys):
    write_own_model(tmp_path, shape=(None,) * 4)
    options = "--name", "small", "--size", "32", "--pixels", "-1..1", "--pooling", "gem"
    assert run(["model", "add", str(tmp_path / "net.onnx"), *options]) == 0
    told = capsys.readouterr()
    assert "descriptor small" in told.out
    assert "Size 32 × 32, pixels -1..1, output planes, pooling gem" in told.err
