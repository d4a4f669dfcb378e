from dataclasses import replace

import pytest

from cbir_gui.errors import UsageError
from cbir_gui.retrieval import presets
from cbir_gui.retrieval.presets import load_preset, parse_preset, save_preset

# As format 1 was released. Every later version must read it.
FORMAT_1 = """format = 1
title = "Café"
normalization = "minmax"
rerank = true

[descriptors.regions]
weight = 0.5
k = 8
clusterer = "kmeans"

[descriptors.lbp-weighted]
weight = 1
channel_weights = [1, 0.5, 0]
"""


@pytest.mark.parametrize("name", presets.BUILT_IN)
def test_a_preset_survives_its_own_file(name):
    preset = load_preset(name)
    assert parse_preset(preset.to_toml(), name) == preset


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_format_1_is_read_however_an_editor_saved_it(tmp_path, start, newline):
    file = tmp_path / "mine.toml"
    file.write_text(start + FORMAT_1, encoding="utf-8", newline=newline)
    preset = load_preset(file)
    assert (preset.title, preset.normalization, preset.rerank) == ("Café", "minmax", True)
    assert preset.weights == {"regions": 0.5, "lbp-weighted": 1}
    assert (preset.descriptors[0].k, preset.descriptors[0].clusterer) == (8, "kmeans")
    assert preset.descriptors[1].channel_weights == (1, 0.5, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FORMAT_1.encode("utf-16"), "Save it as UTF-8"),
        (b"format = 2", "has format = 2"),
        (b"", "at least one table"),
        (b"[descriptors]\nhog = 0,5", "not valid TOML.*line 2.*hog = 0,5"),
        (b"[descriptors]\nhog = -1", "0 or more"),
        (b"[descriptors]\nhog = nan", "0 or more"),
        (b"[descriptors]\nhog = '1'", "must be a number"),
        (b"[descriptors]\nhog = 0", "above 0"),
        (b"rerank = 'yes'\n[descriptors]\nhog = 1", "true or false"),
        (b"rerrank = true\n[descriptors]\nhog = 1", "no setting 'rerrank'"),
        (b"classifier = 'tree'\n[descriptors]\nhog = 1", "one of svm"),
        pytest.param(b" " * (2 << 20), "larger than 1 MB", id="huge"),
    ],
)
def test_a_wrong_file_gets_one_line_that_names_it(tmp_path, content, message):
    file = tmp_path / "wrong.toml"
    file.write_bytes(content)
    with pytest.raises(UsageError, match=f"wrong.toml.*{message}") as raised:
        load_preset(file)
    assert "\n" not in str(raised.value)


def test_other_weights_keep_parameters_and_settings():
    preset = load_preset("default").with_weights({"hog": 1, "lbp-gray": 2})
    assert preset.weights == {"hog": 1, "lbp-gray": 2}
    assert preset.descriptors[0].bins == 9
    assert preset.rerank


def test_saved_presets_are_listed_loaded_and_deleted(home):
    mine = replace(load_preset("spectral"), name="Höhle & co")
    save_preset(mine)
    (home / "presets" / "broken.toml").write_text("?")
    assert [preset.name for preset in presets.list_presets()] == [*presets.BUILT_IN, mine.name]
    assert load_preset(mine.name) == mine
    presets.delete_preset(mine.name)
    with pytest.raises(UsageError, match="no preset"):
        load_preset(mine.name)


@pytest.mark.parametrize("name", ["Default", "hog", "../up", "", ".hidden", "a\nb"])
def test_a_name_cannot_shadow_a_built_in_or_leave_the_folder(name):
    with pytest.raises(UsageError):
        save_preset(replace(load_preset("default"), name=name))
