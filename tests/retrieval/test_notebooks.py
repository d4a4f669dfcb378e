import base64
import io
import re
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from cbir_gui import Collection, Text
from cbir_gui.errors import UsageError
from cbir_gui.retrieval.hits import Results
from tests.pictures import scene, write_classes

MARKUP = "a&b's $x$" if sys.platform == "win32" else '"><script>&$x$'


@pytest.fixture
def photos(tmp_path):
    return Collection(write_classes(tmp_path / "photos", each=5))


def pictures_in(html):
    found = re.findall(r"data:image/jpeg;base64,([^\"]+)", html)
    return [Image.open(io.BytesIO(base64.b64decode(one))) for one in found]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("jobs", [1, 2])
def test_many_queries_get_what_each_gets_alone(photos, several, jobs, monkeypatch):
    monkeypatch.setattr("cbir_gui.retrieval.search.AT_ONCE", 2)
    folder = photos.folder
    photos = Collection([folder / "sea", folder / "moss"] if several else folder, jobs=jobs)
    sea, moss = folder / "sea/0.png", folder / "moss/1.png"
    queries = [sea, str(moss), scene(9), [sea, moss], Image.fromarray(scene(9, 1)), sea]
    steps = []
    found = photos.search_many(iter(queries), 7, preset="quick", progress=steps.append)
    assert found == [photos.search(query, 7, preset="quick") for query in queries]
    assert (steps[-1].done, steps[-1].total) == (5, 6)
    records = found.to_records()
    assert [(one["query"], one["example"]) for one in records[7:15:7]] == [(1, str(moss)), (2, "")]
    assert records[8]["distance:hog"] == found[1][1].distances["hog"]
    assert len(pictures_in(found._repr_html_())) == 7 + 6 * 5


def test_many_queries_meet_pictures_that_lack_a_vector_as_one_does(photos, tmp_path):
    names, rows = photos.vectors("hog")
    np.savez(tmp_path / "some.npz", paths=names[::2], vectors=rows[::2])
    photos.import_vectors(tmp_path / "some.npz")
    weights = {"some": 1, "hsv-histogram": 1}
    found = photos.search_many(names[:3], weights=weights)
    assert found == [photos.search(name, weights=weights) for name in names[:3]]
    assert ["some" in hits[0].distances for hits in found] == [True, False, True]


def test_one_query_is_not_taken_for_a_list_of_them(photos):
    assert photos.search_many([]) == []
    for one in "sea/0.png", scene(0), Text("a bus"):
        with pytest.raises(UsageError, match="a list of queries"):
            photos.search_many(one)
    stacked = np.array([scene(0), scene(1)])
    assert len(photos.search_many(stacked, preset="hog")) == 2
    assert len(photos.search_many(np.array(["sea/0.png"]), preset="hog")) == 1


def test_names_labels_and_words_stay_text(photos):
    folder = photos.folder
    (folder / "sea").rename(folder / MARKUP)
    (folder / "moss/0.png").rename(folder / MARKUP / f"{MARKUP}.png")
    shutil.copy(folder / MARKUP / "1.png", folder / MARKUP / "twin.png")
    hits = photos.search(folder / MARKUP / "0.png", 3, preset="quick")
    words = Results(notes=(MARKUP,), examples=[Text(MARKUP)])
    for shown in hits, words, photos.duplicates(versions=False), photos.audit("quick"):
        assert "&amp;" in shown._repr_html_()
        assert MARKUP not in shown._repr_html_()
    hits[0].path.unlink()
    assert len(pictures_in(hits._repr_html_())) == 3


def test_duplicates_are_flat_records(photos):
    shutil.copy(photos.folder / "sea/1.png", photos.folder / "sea/1 again.png")
    records = photos.duplicates(versions=False).to_records()
    assert [(one["group"], one["name"], one["spare"]) for one in records] == [
        (1, "sea/1.png", False),
        (1, "sea/1 again.png", True),
    ]


def test_a_descriptors_rows_are_an_array_in_the_order_of_their_names(photos):
    names, vectors = photos.vectors("color-moments")
    assert (names[0], vectors.shape, vectors.dtype) == ("ember/0.png", (15, 6), np.float32)
    np.testing.assert_allclose(vectors[0, :3], scene(0).mean(axis=(0, 1)) / 255, atol=1e-5)
