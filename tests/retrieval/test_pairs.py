import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cbir_gui.retrieval import pairs


class Table:
    """A measure that looks its distances up, and counts them."""

    def __init__(self, random, size):
        values = random.random((size, size), np.float32)
        self.values = (values + values.T) * ~np.eye(size, dtype=bool)
        self.taken = 0

    def between(self, images, first, second):
        self.taken += len(first)
        return self.values[images[first], images[second]]


@given(st.integers(0, 1000), st.booleans())
def test_the_cache_is_right_through_evictions_and_other_weights(seed, batch):
    random = np.random.default_rng(seed)
    tables = [Table(random, 30) for _ in range(3)]
    cache = pairs.PairCache(30, batch, bits=6)
    for step in range(25):
        images = random.permutation(30)[: random.integers(1, 13)]
        if step % 4 == 0 or step > 15:
            weighted = [(one, float(random.integers(1, 3))) for one in tables[random.integers(2) :]]
        expected = sum(factor * table.values[np.ix_(images, images)] for table, factor in weighted)
        np.testing.assert_allclose(cache.among(images, weighted), expected, rtol=1e-6)


def test_a_slider_step_takes_only_the_new_pairs():
    table = Table(np.random.default_rng(0), 30)
    cache = pairs.PairCache(30)
    cache.among(np.arange(10), [(table, 1.0)])
    cache.among(np.arange(1, 11)[::-1], [(table, 2.0)])
    assert table.taken == 45 + 9


def test_a_search_that_shares_no_images_leaves_the_table_alone():
    table = Table(np.random.default_rng(0), 30)
    cache = pairs.PairCache(30)
    for start in 0, 10, 20:
        cache.among(np.arange(start, start + 10), [(table, 1.0)])
    assert not cache._table.any()


def test_a_batch_whose_weights_keep_changing_stops_taking_pairs_again():
    table = Table(np.random.default_rng(0), 30)
    cache = pairs.PairCache(30, batch=True)
    for factor in range(2, 9):
        cache.among(np.arange(10), [(table, float(factor))])
    assert table.taken == 2 * 45


def test_the_table_is_bounded_in_any_collection():
    table = Table(np.random.default_rng(0), 30)
    cache = pairs.PairCache(10**6, batch=True)
    for factor in 1.0, 2.0:
        cache.among(np.arange(2), [(table, factor)] * 20)
        assert cache._table.nbytes <= pairs.MOST_BYTES
