import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from cbir_gui import CbirError, Collection, Picture
from cbir_gui.features import registry
from cbir_gui.features.models.description import read_description
from cbir_gui.features.models.embedding import embed
from cbir_gui.features.models.graph import Graph
from tests.pictures import scene, write_classes
from tests.tiny_models import write_own_model

EXAMPLE = "resources/examples/resnet50.toml"
RGB = scene(0, size=(64, 64))
ROWS = RGB.reshape(-1, 3) / 255


def vector(folder, settings, shape=(1, 3, 64, 64), dtype=np.float32, rgb=RGB):
    return embed(read_description(write_own_model(folder, settings, shape, dtype)), Picture(rgb))


@pytest.mark.parametrize("shape", [(4, 3, 64, 64), (None, 64, 64, 3), (3, 64, 64), (None,) * 4])
@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ("mean", ROWS.mean(0)),
        ("max", ROWS.max(0)),
        ("first", ROWS[0]),
        ("gem", np.cbrt((ROWS**3).mean(0))),
    ],
)
def test_any_layout_is_pooled_as_described(tmp_path, shape, pooling, expected):
    assert_allclose(vector(tmp_path, f'pooling = "{pooling}"\nsize = 64', shape), expected, 1e-4)


def test_floats_are_normalized_and_bytes_are_not(tmp_path):
    settings = "mean = [0.1, 0.2, 0.3]\nstd = 2"
    expected = (ROWS.mean(0) - [0.1, 0.2, 0.3]) / 2
    assert_allclose(vector(tmp_path / "a", settings, dtype=np.float16), expected, atol=1e-3)
    assert_allclose(vector(tmp_path / "b", settings, dtype=np.uint8), 255 * ROWS.mean(0), 1e-4)


def test_a_crop_keeps_the_middle(tmp_path):
    wide = np.pad(np.full((64, 80, 3), 255, np.uint8), [(0, 0), (40, 40), (0, 0)])
    shares = [
        vector(tmp_path / str(n), settings, rgb=wide)[0]
        for n, settings in enumerate(["", 'fit = "crop"', "crop = 0.625"])
    ]
    assert_allclose(shares, [0.5, 1, 0.8], atol=0.01)


@pytest.mark.parametrize(("width", "size"), [(500, 224), (1100, 550)])
def test_a_model_sees_the_file_resized_once_in_the_index_and_in_a_query(tmp_path, width, size):
    """The brightest pixel of a sparse grid of dots fades with each resizing."""
    dots = np.zeros((width, width, 3), np.uint8)
    dots[::16, ::16] = 255
    (tmp_path / "photos").mkdir()
    Image.fromarray(dots).save(tmp_path / "photos" / "dots.png")
    settings = 'pooling = "max"\ndistance = "city-block"'
    Collection.add_model(write_own_model(tmp_path, settings, (1, 3, size, size)))
    photos = Collection(tmp_path / "photos")
    assert photos.search(dots, preset="mine")[0].distances["mine"] == 0
    once = Image.fromarray(dots).resize((size, size), Image.Resampling.BICUBIC)
    stored = photos.snapshot().column(registry.make("mine")).rows[0]
    assert_allclose(stored, np.max(once) / 255, 1e-6)


def test_rows_follow_the_model_s_content_and_its_recipe(tmp_path):
    photos, file = Collection(write_classes(tmp_path / "photos")), write_own_model(tmp_path)
    Collection.add_model(file)
    hits = photos.search("sea/0.png", 5, preset="mine")
    assert {hit.name[:4] for hit in hits} == {"sea/"}
    assert hits[0].distances["mine"] < 0.01
    os.utime(tmp_path / "net.onnx", (1, 1))
    assert photos.update("mine").computed == 0
    write_own_model(tmp_path, gain=[[[1.0]], [[0.0]], [[0.0]]])
    assert photos.search("sea/0.png", preset="mine")[-1].distances["mine"] == 0
    Collection.add_model(write_own_model(tmp_path, 'pooling = "max"\ndistance = "city-block"'))
    assert photos.update("mine").computed == 18
    Collection.add_model(write_own_model(tmp_path, 'pooling = "max"\ntitle = "Mine"'))
    assert photos.update("mine").computed == 0


def test_weights_in_a_second_file_are_read_and_watched(tmp_path):
    def export(gain):
        file = write_own_model(tmp_path, gain=np.full((3, 8, 8), gain))
        (tmp_path / "net.onnx.data").unlink(missing_ok=True)
        outside = {"save_as_external_data": True, "location": "net.onnx.data", "size_threshold": 0}
        onnx.save(onnx.load(tmp_path / "net.onnx"), tmp_path / "net.onnx", **outside)
        Collection.add_model(file)
        return registry.make("mine").version, registry.make("mine").row(Picture(RGB))

    (version, row), (next_version, next_row) = export(1.0), export(2.0)
    assert version != next_version
    assert_allclose(next_row, 2 * row)


def test_a_missing_file_is_named_and_costs_no_rows(tmp_path):
    photos = Collection(write_classes(tmp_path / "photos"))
    Collection.add_model(write_own_model(tmp_path / "drive"))
    photos.update("mine")
    shutil.move(tmp_path / "drive", tmp_path / "away")
    assert Collection.list_models()[-1].state == "file missing"
    with pytest.raises(CbirError, match=r"is missing: .*net\.onnx"):
        photos.update("mine")
    Collection.add_model(tmp_path / "away" / "mine.toml")
    assert photos.update("mine").computed == 0
    Collection.remove_model("mine")
    assert not registry.is_known("mine")
    assert (tmp_path / "away" / "net.onnx").exists()


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ("size = ", {}, "not valid TOML"),
        ("format = 2", {}, "format must be 1"),
        ("input_size = 8", {}, "no setting 'input_size'"),
        ("size = 8.0", {}, "size must be a whole number"),
        ("size = 100000", {}, "from 1 to 2048"),
        ("size = 224", {}, r"takes only size = \[8, 8\]"),
        ("std = [1, 0, 1]", {}, "std must be a number above 0"),
        ("mean = nan", {}, "mean must be a number"),
        ("mean = [0, 1]", {}, "or three"),
        ("mean = [123.7, 116.3, 103.5]", {}, "divide values for bytes by 255"),
        ('pooling = "cls"', {}, "one of 'mean', 'max', 'gem', 'first'"),
        ('output = "logits"', {}, "no output 'logits'. It has: planes"),
        ('name = "HOG"', {}, "already a descriptor named"),
        ('name = "deep"', {}, "already a descriptor named"),
        ('name = "../up"', {}, "cannot name a model"),
        ("", {"shape": (1, 3, None, None)}, "such as size = 224"),
        ("", {"shape": (1, 1, 8, 8)}, r"RGB picture, but .* \[1, 1, 8, 8\]"),
        ("", {"shape": (1, 64), "dtype": np.int64}, "must take an RGB picture"),
        ('pixels = "clip"\nstd = 2', {}, "either it or them"),
        ("size = 9", {"shape": (1, 3, None, None), "gain": np.ones(8)}, "fails on an input"),
        ("", {"gain": np.nan}, "not numbers"),
    ],
)
def test_a_fault_is_named_in_one_line_and_nothing_is_added(tmp_path, settings, options, message):
    with pytest.raises(CbirError, match=f"^.*{message}.*$"):
        Collection.add_model(write_own_model(tmp_path, settings, **options))
    assert len(Collection.list_models()) == 2


@pytest.mark.parametrize("path", [r"C:\models\net.onnx", r"trained\net.onnx"])
def test_a_windows_path_in_double_quotes_is_explained(tmp_path, path):
    (tmp_path / "mine.toml").write_text(f'file = "{path}"')
    with pytest.raises(CbirError, match=r"^.*single ones if it has a backslash.*$"):
        Collection.add_model(tmp_path / "mine.toml")


def unknown_operator():
    graph = Graph()
    return graph.serialize(out=graph.add("Magic", graph.input("x", np.float32, [1, 3, 8, 8])))


def two_inputs():
    graph = Graph()
    inputs = [graph.input(name, np.float32, [1, 3, 8, 8]) for name in ("x", "mask")]
    return graph.serialize(out=graph.add("Add", *inputs))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "graph"),
        (b"PK\x03\x04 a PyTorch file", "Protobuf parsing failed"),
        (unknown_operator(), "Magic"),
        (two_inputs(), "one input, the picture. It has: x, mask"),
    ],
    ids=["empty", "other", "operator", "inputs"],
)
def test_a_bad_network_is_named_with_the_cause(tmp_path, content, message, capfd):
    file = write_own_model(tmp_path)
    (tmp_path / "net.onnx").write_bytes(content)
    with pytest.raises(CbirError, match=rf"^.*net\.onnx .*{message}.*$"):
        Collection.add_model(file)
    assert capfd.readouterr() == ("", "")


def test_a_broken_description_leaves_the_rest_working(tmp_path, home):
    Collection.add_model(write_own_model(tmp_path))
    (home / "models" / "mine.toml").write_text("file = 3")
    assert {"hog", "mine"} & registry.available().keys() == {"hog"}
    with pytest.raises(CbirError, match="file must be text"):
        Collection.preset("mine")


def test_the_example_description(tmp_path):
    write_own_model(tmp_path, shape=(None, 3, None, None))
    (tmp_path / "net.onnx").rename(tmp_path / "resnet50.onnx")
    Collection.add_model(shutil.copy(Path(__file__).parents[3] / EXAMPLE, tmp_path))
    assert registry.make("resnet50").row(Picture(RGB)).shape == (3,)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (ROWS.mean(0) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]),
        ({"pixels": "-1..1", "pooling": "max"}, 2 * ROWS.max(0) - 1),
        ({"pixels": "0..255"}, 255 * ROWS.mean(0)),
        ({"mean": (0, 0, 1)}, ROWS.mean(0) - [0, 0, 1]),
    ],
)
def test_an_onnx_file_needs_no_description(tmp_path, settings, expected):
    write_own_model(tmp_path, shape=(1, 3, 64, 64))
    file = (tmp_path / "net.onnx").rename(tmp_path / "My Net (2).onnx")
    Collection.add_model(file, **settings)
    assert_allclose(registry.make("My-Net-2").describe(Picture(RGB)), expected, 1e-4)


def test_what_is_assumed_of_an_onnx_file_is_said(tmp_path):
    write_own_model(tmp_path, shape=(None,) * 4)
    added = Collection.add_model(tmp_path / "net.onnx")
    assert added == Collection.list_models()[-1]
    assert added.recipe.summary == "Size 224 × 224, pixels imagenet, output planes, pooling mean"


@pytest.mark.parametrize("name", ["net.onnx", "mine.toml"])
def test_a_model_given_as_a_preset_is_sent_to_be_added(tmp_path, name):
    write_own_model(tmp_path)
    with pytest.raises(CbirError, match="cbir model add"):
        Collection.preset(tmp_path / name)
