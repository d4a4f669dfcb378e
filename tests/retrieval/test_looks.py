import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from cbir_gui import Collection
from cbir_gui.retrieval.looks import group_by_look
from cbir_gui.retrieval.presets import load_preset
from cbir_gui.store.snapshot import Column
from tests.pictures import scene, write_classes

PRESET = load_preset("default").with_weights({"hsv-histogram": 1, "edge-histogram": 1})


def test_groups_hold_one_kind_each_and_those_of_a_kind_are_adjacent(tmp_path):
    groups = Collection(write_classes(tmp_path, each=12)).looks(PRESET)
    kinds = [{name.split("/")[0] for name in group} for group in groups]
    assert len({name for group in groups for name in group}) == sum(map(len, groups)) == 36
    assert [len(kind) for kind in kinds] == [1] * 6
    assert sum(kinds[i] != kinds[i + 1] for i in range(5)) == 2


def test_the_order_of_indexing_does_not_matter(tmp_path, monkeypatch):
    folder = write_classes(tmp_path / "pictures")
    at_once = Collection(folder).looks(PRESET)
    monkeypatch.setenv("CBIR_HOME", str(tmp_path / "another home"))
    shutil.move(folder / "ember", tmp_path)
    stepwise = Collection(folder)
    stepwise.update(PRESET)
    shutil.move(tmp_path / "ember", folder)
    stepwise.update(PRESET)
    assert stepwise.looks(PRESET) == at_once


def test_the_most_typical_picture_leads(tmp_path):
    for name, level in {"dark": 20, "middle": 30, "light": 40, "a": 240, "b": 250}.items():
        Image.new("L", (64, 64), level).save(tmp_path / f"{name}.png")
    groups = Collection(tmp_path).looks("color-moments")
    assert max(groups, key=len)[0] == "middle.png"


@pytest.mark.parametrize("count", [1, 2, 9])
def test_copies_of_one_picture_make_one_group(tmp_path, count):
    for number in range(count):
        Image.fromarray(scene(0)).save(tmp_path / f"{number}.png")
    assert Collection(tmp_path).looks(PRESET) == [[f"{number}.png" for number in range(count)]]


def test_pictures_not_yet_described_come_last(tmp_path):
    collection = Collection(write_classes(tmp_path))
    collection.update(PRESET)
    Image.fromarray(scene(0, 3)).save(tmp_path / "new.png")
    collection.update("color-moments")
    snapshot = collection.snapshot()
    assert [snapshot.names[image] for image in group_by_look(snapshot, PRESET)[-1]] == ["new.png"]


def test_a_large_collection_gets_more_groups_than_one_run_of_k_means_makes():
    random, count = np.random.default_rng(0), 10_000
    column = Column(random.random((count, 6), np.float32), np.arange(count), np.ones(count, bool))
    snapshot = SimpleNamespace(column=lambda _: column, digests=random.permutation(count))
    groups = group_by_look(snapshot, load_preset("color-moments"))
    assert len(groups) == pytest.approx(100, abs=3)
    assert np.sort(np.concatenate(groups)).tolist() == list(range(count))
