import numpy as np
import pytest

from cbir_gui import Collection
from cbir_gui.evaluation import tuning
from cbir_gui.retrieval.presets import Preset
from tests.pictures import write_classes


@pytest.fixture
def photos(tmp_path):
    """Four classes of 15, with one imported descriptor that knows them and three that do not."""
    collection = Collection(write_classes(tmp_path / "photos", each=15, kinds=4))
    collection.update("hog")
    paths, classes = list(collection.snapshot().names), collection.labels().classes
    random = np.random.default_rng(0)
    for name, strength in {"signal": 4, "a": 0, "b": 0, "c": 0}.items():
        vectors = strength * np.eye(4)[classes] + random.normal(size=(60, 4))
        np.savez(tmp_path / f"{name}.npz", paths=paths, vectors=vectors)
        collection.import_vectors(tmp_path / f"{name}.npz")
    return collection


def even(*names):
    return Preset("even", ()).with_weights(dict.fromkeys(names, 1.0))


def test_the_weight_moves_to_the_descriptor_that_knows(photos):
    result = photos.tune(even("signal", "a", "b", "c"))
    weights = result.preset.weights
    assert weights.pop("signal") == 1
    assert max(weights.values()) < 0.5
    assert result.after > result.before + 0.15


def test_noise_learns_nothing(photos):
    assert photos.tune(even("a", "b", "c")).after == pytest.approx(14 / 59, abs=0.06)


def test_a_held_out_image_is_neither_query_nor_hit_while_learning(photos, monkeypatch):
    taught, learn = [], tuning._learn

    def spy(preset, lessons, seen):
        taught.append((set(lessons.images[seen]), seen.any(axis=1).sum()))
        return learn(preset, lessons, seen)

    monkeypatch.setattr(tuning, "_learn", spy)
    photos.tune(even("signal", "a"))
    held_out = [set(range(60)) - hits for hits, _ in taught[:5]]
    assert sorted(image for fold in held_out for image in fold) == list(range(60))
    assert [queries for _, queries in taught] == [48] * 5 + [60]
