import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cbir_gui.features.keypoints.points import POINTS, ROW, counts, sought_words
from cbir_gui.features.keypoints.postings import MOST_BITS, Postings, find_matches, pack_postings
from tests.objects import random_rows


@given(st.integers(0, 99), st.integers(1, 12), st.integers(0, 12))
def test_matches_are_those_of_a_scan_however_the_rows_are_split(seed, count, split):
    rows = random_rows(seed, count)
    pictures = np.where(np.arange(count) % 4 == 3, -1, np.arange(count)[::-1]).astype(np.int32)
    sought = sought_words(rows[0]).with_mirror_images()
    expected = []
    for row, picture in zip(rows[pictures >= 0], pictures[pictures >= 0], strict=True):
        filed = sought_words(row, choices=1)
        bits = np.bitwise_count(sought.signatures[:, None] ^ filed.signatures)
        i, j = np.nonzero((sought.words[:, None] == filed.words) & (bits <= MOST_BITS))
        expected += [(picture, *pair) for pair in zip(sought.owners[i], bits[i, j], strict=True)]
    ranges = slice(split), slice(split, None)
    parts = [(Postings.unpack(pack_postings(rows[at])), pictures[at]) for at in ranges]
    assert sorted(find_matches(sought, parts).tolist()) == sorted(expected)
    np.testing.assert_array_equal(np.concatenate([part.counts for part, _ in parts]), counts(rows))


def test_there_is_room_for_any_number_of_matches():
    rows = np.zeros(3, ROW)
    rows["count"] = POINTS
    rows = rows.view(np.uint8).reshape(3, -1)
    parts = [(Postings.unpack(pack_postings(rows)), np.int32(it)) for it in ([0, -1, 1], [2, 3, 4])]
    found = find_matches(sought_words(rows[0], 1).take(np.arange(50)), parts)
    assert np.bincount(found["picture"]).tolist() == [50 * POINTS] * 5
