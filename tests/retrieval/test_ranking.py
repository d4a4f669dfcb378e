"""The ranker on made-up rows, against plain NumPy."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from cbir_gui.features.descriptor import Descriptor
from cbir_gui.retrieval import fusion
from cbir_gui.retrieval.presets import Preset, Term
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.store.snapshot import Column

SEEDS = st.integers(0, 10_000)


@dataclass(frozen=True)
class Cheap(Descriptor):
    name = title = group = "cheap"

    def describe(self, picture):
        raise AssertionError("its rows are made up")


class Costly(Cheap):
    name, costly = "costly", True


class Rows:
    """As much of a snapshot as the ranker uses."""

    def __init__(self, cheap, costly, digests=None):
        self.rows = {"cheap": np.float32(cheap), "costly": np.float32(costly)}
        shuffled = np.random.default_rng(0).permutation(len(cheap))
        self.digests = np.uint64(shuffled if digests is None else digests)

    def __len__(self):
        return len(self.digests)

    def column(self, descriptor):
        return Column(self.rows[descriptor.name], np.arange(len(self)), np.ones(len(self), bool))


def preset(cheap=1.0, costly=1.0, rerank=False, **settings):
    return Preset("test", (Term(Cheap(), cheap), Term(Costly(), costly)), **settings).with_rerank(
        rerank
    )


def rank(rows, preset, top=None, image=0, ranker=None):
    query = Query((Example.stored(rows, image),), left_out=(image,))
    return (ranker or Ranker(rows)).rank(query, preset, top)


def clustered(seed, size, width=6):
    random = np.random.default_rng(seed)
    classes = np.arange(size) % 5
    columns = [
        random.normal(size=(5, width))[classes] + random.normal(size=(size, width)) for _ in "ab"
    ]
    return Rows(columns[0], 100 * columns[1])


@given(SEEDS, st.floats(0.05, 1), st.sampled_from(["deviation", "minmax"]))
def test_fusion_equals_its_definition(seed, weight, normalization):
    rows = clustered(seed, 60)
    fused = 0
    for its_weight, column in zip((1, weight), rows.rows.values(), strict=True):
        [distances] = cdist(column[:1], column[1:], "cityblock")
        if normalization == "minmax":
            fused += its_weight * (distances - distances.min()) / np.ptp(distances)
        else:
            fused += its_weight * distances / pdist(column, "cityblock").std()
    images = rank(rows, preset(1, weight, normalization=normalization)).images
    assert sorted(images) == list(range(1, 60))
    assert np.diff(fused[images - 1]).min() > -1e-5


@given(SEEDS, st.sampled_from([1, 2, 3, 10, 50, 400]), st.sampled_from(["deviation", "minmax"]))
def test_any_size_gives_every_image_once_with_scores_that_never_rise(seed, size, normalization):
    rows, plain = clustered(seed, size), preset(normalization=normalization)
    ranking = rank(rows, plain.with_rerank(True))
    assert sorted(ranking.images) == list(range(1, size))
    assert ((ranking.scores >= 0) & (ranking.scores <= 1)).all()
    assert (np.diff(ranking.scores) <= 0).all()
    assert list(ranking.images[:1]) == list(rank(rows, plain).images[:1])
    assert list(ranking.images[:7]) == list(rank(rows, plain.with_rerank(True), 7).images)


@given(SEEDS)
def test_the_order_of_rows_and_what_was_asked_before_change_nothing(seed):
    rows, reranked = clustered(seed, 350), preset(rerank=True)
    order = np.r_[0, 1 + np.random.default_rng(seed).permutation(349)]
    shuffled = Rows(*(column[order] for column in rows.rows.values()), rows.digests[order])
    used = Ranker(shuffled)
    rank(shuffled, preset(0.3, rerank=True), image=5, ranker=used)
    rank(shuffled, reranked, image=9, ranker=used)
    found = rank(shuffled, reranked, ranker=used).images
    np.testing.assert_array_equal(order[found], rank(rows, reranked).images)


@pytest.mark.parametrize("rerank", [False, True])
def test_a_descriptor_that_does_not_vary_has_no_weight(rerank):
    rows = clustered(1, 80)
    rows.rows["costly"][:] = 7
    both, alone = (rank(rows, preset(1, weight, rerank=rerank)) for weight in (5, 0))
    np.testing.assert_array_equal(both.images, alone.images)
    np.testing.assert_array_equal(both.scores, alone.scores)
    rows.rows["cheap"][:] = 0
    same = rank(rows, preset(rerank=rerank))
    assert list(rows.digests[same.images]) == sorted(rows.digests[1:])
    assert set(same.scores) == {1}


@pytest.mark.parametrize("weight", [0.1, 1, 30])
def test_a_shortlist_finds_what_a_full_scan_does(weight, monkeypatch):
    random = np.random.default_rng(0)
    cheap = random.normal(size=(60_000, 4))
    rows = Rows(cheap, cheap + 0.2 * random.normal(size=cheap.shape))
    taken, measure = [], Costly.pair_distances
    monkeypatch.setattr(
        Costly, "pair_distances", lambda *a: taken.append(len(a[-1])) or measure(*a)
    )
    found = rank(rows, preset(1, weight), 20).images
    assert sum(taken) < 40_000
    monkeypatch.setattr(fusion, "FIRST_ROUND", len(rows))
    np.testing.assert_array_equal(found, rank(rows, preset(1, weight), 20).images)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr("cbir_gui.retrieval.calibration.BYTES_A_THREAD", 100)
    monkeypatch.setattr(fusion, "IMAGES_A_THREAD", 10)
    monkeypatch.setattr("cbir_gui.retrieval.pairs.PAIRS_A_THREAD", 10)
    rows, reranked = clustered(0, 500), preset(rerank=True)
    alone, shared = (rank(rows, reranked, ranker=Ranker(rows, jobs)) for jobs in (1, 7))
    np.testing.assert_array_equal(alone.images, shared.images)
    np.testing.assert_array_equal(alone.scores, shared.scores)


def test_a_costly_distance_that_dominates_is_scanned_in_full():
    rows = Rows(*np.random.default_rng(0).normal(size=(2, 30_000, 4)))
    [distances] = cdist(rows.rows["costly"][:1], rows.rows["costly"], "cityblock")
    assert set(rank(rows, preset(1e-4, 1), 20).images) == set(np.argsort(distances)[1:21])


@given(SEEDS, st.integers(0, 3), st.booleans())
def test_no_hit_scores_higher_than_its_own_distance_earns(seed, unliked, rerank):
    rows = clustered(seed, 200)
    alone = rank(rows, preset())
    own = dict(zip(alone.images.tolist(), alone.scores, strict=True))
    marks = alone.images[:unliked].tolist()
    like, *unlike = (Example.stored(rows, image) for image in (0, *marks))
    found = Ranker(rows).rank(Query((like,), tuple(unlike), (0, *marks)), preset(rerank=rerank))
    expected = [own[image] for image in found.images.tolist()]
    np.testing.assert_allclose(found.own_scores, expected, atol=1e-6)
    assert (found.scores <= found.own_scores).all()
    assert (np.diff(found.scores) <= 0).all()
