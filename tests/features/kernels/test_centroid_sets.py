import platform

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy._core._multiarray_umath import __cpu_features__
from scipy.spatial.distance import cdist

from cbir_gui.features.kernels import centroid_sets as kernels
from cbir_gui.features.kernels import distances, instructions
from cbir_gui.features.kernels.centroid_sets import centroid_sets, pack_centroids, unpack_centroids

#: The one for Arm, and those of x86 that this processor has.
INSTRUCTIONS = [None]
INSTRUCTIONS += [("sse2.psad.bw", 2)] * (platform.machine() in ("x86_64", "AMD64"))
INSTRUCTIONS += [("avx2.psad.bw", 4)] * __cpu_features__["AVX2"]


def check(random, size, capacity, dtype):
    counts = [*random.integers(1, capacity + 1, 3), capacity]
    sets = [random.integers(0, 256, (count, size)).astype(dtype) for count in counts]
    rows = np.array([pack_centroids(centroids, capacity) for centroids in sets])
    i, j = np.indices((4, 4)).reshape(2, -1)
    tables = [cdist(sets[a], sets[b], "cityblock") for a, b in zip(i, j, strict=True)]
    there, back = (np.array([table.min(axis).mean() for table in tables]) for axis in (1, 0))
    np.testing.assert_allclose(centroid_sets(rows, i, rows, j, size), (there + back) / 2, 1e-6)
    np.testing.assert_allclose(centroid_sets(rows, j, rows, i, size), (there + back) / 2, 1e-6)
    np.testing.assert_allclose(centroid_sets(rows, i, rows, j, size, one_way=True), there, 1e-6)
    np.testing.assert_array_equal(unpack_centroids(rows[2], size), sets[2])


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([1, 12, 177, 189, 200]),
    st.sampled_from([1, 3, 8, 9, 16, 64]),
    st.sampled_from([np.uint8, np.float32]),
)
def test_centroid_sets_equal_their_definition(seed, size, capacity, dtype):
    check(np.random.default_rng(seed), size, capacity, dtype)


@pytest.mark.parametrize("instruction", INSTRUCTIONS, ids=str)
def test_other_processors_give_the_same(instruction, monkeypatch):
    monkeypatch.setattr(instructions, "_lane_sum_instruction", lambda _: instruction)
    monkeypatch.setattr(kernels, "_match", numba.njit(kernels._match.py_func))
    check(np.random.default_rng(0), 189, 16, np.uint8)
    monkeypatch.setattr(distances, "_scan_bytes", numba.njit(distances._scan_bytes.py_func))
    rows, pairs = np.random.default_rng(0).integers(0, 256, (3, 177), np.uint8), np.arange(3)
    found = distances.city_block(rows, pairs[:1], rows, pairs)
    assert found.tolist() == cdist(rows, rows, "cityblock")[0].tolist()


@pytest.mark.parametrize(("damaged", "read_as"), [(0, 1), (255, 3)])
def test_a_damaged_count_stays_within_its_row(damaged, read_as):
    sets = np.random.default_rng(0).integers(0, 256, (2, 3, 12), np.uint8)
    rows = np.array([pack_centroids(one, 3) for one in sets])
    found, i, j = [], np.array([0]), np.array([1])
    for rows[:, -1] in damaged, read_as:
        found.append(centroid_sets(rows, i, rows, j, 12))
    assert found[0] == found[1]
