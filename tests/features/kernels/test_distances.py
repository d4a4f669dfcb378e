import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from cbir_gui.features.kernels.distances import city_block, squared_euclidean

DTYPES = st.sampled_from([np.uint8, np.float32])
SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.integers(1, 900), DTYPES)
def test_city_block_equals_scipy(seed, width, dtype):
    random = np.random.default_rng(seed)
    left, right = random.integers(0, 256, (2, 7, width)).astype(dtype)
    i, j = random.integers(0, 7, (2, 20))
    expected = cdist(left, right, "cityblock")
    np.testing.assert_allclose(city_block(left, i, right, j), expected[i, j])
    np.testing.assert_allclose(city_block(left, i[:1], right, j), expected[i[0], j])


@given(SEEDS, st.integers(1, 400))
def test_squared_euclidean_equals_scipy(seed, width):
    rows = np.random.default_rng(seed).integers(0, 256, (6, width), dtype=np.uint8)
    found = squared_euclidean(rows, np.array([2]), rows, np.arange(6))
    np.testing.assert_allclose(found, cdist(rows, rows, "sqeuclidean")[2], 1e-6)


def test_the_widest_rows_do_not_overflow():
    rows = np.repeat(np.array([[0], [255]], np.uint8), 20_000, axis=1)
    assert city_block(rows, np.array([0]), rows, np.array([1, 0])).tolist() == [5_100_000, 0]


def test_rows_of_another_width_are_refused_before_a_kernel_reads_them():
    first = np.array([0])
    with pytest.raises(ValueError, match="agree in size"):
        city_block(np.zeros((1, 5), np.uint8), first, np.zeros((1, 500), np.uint8), first)
