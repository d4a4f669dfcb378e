"""Which pictures share the most points with a query: Hamming embedding (Jégou et al. 2008, 2009).

An index only lists the matches among its own rows. They are weighed here, over the whole
collection and in whole numbers, so that votes depend neither on the order of indexing nor on how
the pictures are spread over indexes.
"""

from functools import cached_property
from typing import Any

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.kernels.instructions import prefetch
from cbir_gui.features.kernels.jit import kernel, subroutine
from cbir_gui.features.keypoints.points import POINTS, Words, sought_words
from cbir_gui.features.keypoints.postings import MOST_BITS, Postings, find_matches, pack_postings
from cbir_gui.store.snapshot import Snapshot

#: About how many postings are read for a query, and to find one picture's neighbors. The former
#: are all that a query has in a collection of some 13,000 pictures.
QUERY_POSTINGS, NEIGHBOR_POSTINGS = 2_000_000, 150_000
#: So many words are sought whatever the budget, unless they have more postings than this.
FEWEST_WORDS, MOST_POSTINGS = 50, 8_000_000
#: How many pictures tell which words are common.
SAMPLE = 256
#: This many points are added to a picture's own, so that a few chance matches do not favor it.
SPARSE = 100

_ONE = 1 << 20
_WEIGHTS = np.rint(_ONE * np.exp(-((np.arange(MOST_BITS + 1) / 12) ** 2)))
_AHEAD = 24


class Voter:
    """Votes over one snapshot. One thread at a time may use it."""

    def __init__(self, snapshot: Snapshot, descriptor: Descriptor) -> None:
        self._column, self._digests = snapshot.column(descriptor), snapshot.digests
        # Exact copies are one picture, which the first of them stands for.
        present = np.flatnonzero(self._column.present)
        _, first, which = np.unique(self._digests[present], return_index=True, return_inverse=True)
        self._picture_of = np.full(len(snapshot), len(snapshot))
        self._pictures = present[first]
        self._picture_of[present] = self._pictures[which]
        self._copies = present[self._picture_of[present] != present]
        self._parts: list[tuple[Postings, Array]] = snapshot.postings(descriptor, self._pictures)
        self._sums = np.zeros(2 * len(snapshot))

    def votes(self, row: Bytes) -> Floats:
        """For each image, the weight of its matches with the query or with its mirror image."""
        pictures, values = self._voted(sought_words(row), QUERY_POSTINGS)
        votes = np.zeros(len(self._digests), np.float32)
        votes[pictures] = values
        votes[self._copies] = votes[self._picture_of[self._copies]]
        return votes

    def neighbors(self, image: int, count: int) -> Indices:
        """The other pictures that share most with an image, one for each set of exact copies.

        Only its rarest words are looked up, so to ask this of every image takes linear time.
        """
        column = self._column
        if not column.present[image]:
            return np.zeros(0, np.intp)
        sought = sought_words(column.rows[column.slots[image]], choices=1)
        found, votes = self._voted(sought, NEIGHBOR_POSTINGS)
        best = found[np.lexsort((self._digests[found], -votes))[: count + 1]]
        others: Indices = best[best != self._picture_of[image]][:count]
        return others

    def _voted(self, sought: Words, postings: int) -> tuple[Indices, Array]:
        """The pictures that have votes, in no order, and their votes."""
        matches = find_matches(self._rarest(sought, postings), self._parts)
        pictures, weights = np.empty(len(matches), np.intp), np.empty(len(matches))
        count = _tally(matches, _WEIGHTS, self._sums, weights, pictures)
        return pictures[:count], weights[:count] * self._scales[pictures[:count]]

    def _rarest(self, sought: Words, postings: int) -> Words:
        """As many words as have about that many postings, each with its mirror image.

        The most common words take most of the time, and say the least.
        """
        costs = self._lengths[sought.words >> 1]
        order = np.argsort(costs, kind="stable")
        totals = costs[order].cumsum()
        within, most = np.searchsorted(totals, (postings, MOST_POSTINGS))
        chosen = np.sort(order[: max(within, min(most, FEWEST_WORDS), 1)])
        return sought.take(chosen).with_mirror_images()

    @cached_property
    def _scales(self) -> Array:
        """One over the root of each picture's points."""
        points = np.zeros(len(self._digests) + 1)
        for postings, pictures in self._parts:
            points[pictures] = postings.counts[: len(pictures)]
        scales: Array = 1 / (_ONE * np.sqrt(points + SPARSE))
        return scales

    @cached_property
    def _lengths(self) -> Array:
        """About how many postings a word and its mirror image have.

        The true numbers include removed pictures, so the pictures of lowest hash are counted.
        """
        sample = self._column.rows[self._column.slots[self._pictures[:SAMPLE]]]
        found = np.diff(Postings.unpack(pack_postings(sample)).offsets[::2])
        return np.array((found + 0.5) * len(self._pictures) / max(len(sample), 1), np.float32)


@kernel
def _tally(matches: Array, table: Array, sums: Array, weights: Array, pictures: Indices) -> int:
    """Damp each match by the root of its share among the point's matches: first among those in
    its own picture, where a pattern repeats, and then among all. List the pictures that have
    votes, with those in ``weights``, and count them.

    A point's matches in one picture are listed together. ``sums`` is left as empty as it was.
    """
    # A point matches itself. That counts once, whether or not the query is in the collection.
    totals, itself = np.empty(POINTS), np.empty(POINTS)
    for point in range(POINTS):
        totals[point], itself[point] = 0, _ONE
    start = 0
    while start < len(matches):
        point, end = matches[start]["owner"] >> 1, start
        while end < len(matches) and matches[end]["owner"] >> 1 == point:
            prefetch(sums, _cell(matches[min(end + _AHEAD, len(matches) - 1)]))
            sums[_cell(matches[end])] += table[matches[end]["bits"]]
            end += 1
        for m in range(start, end):
            weight = table[matches[m]["bits"]]
            weights[m] = np.rint(weight * np.sqrt(weight / sums[_cell(matches[m])]))
            totals[point] += weights[m]
            if matches[m]["bits"] == 0:
                itself[point] = 0
        for m in range(start, end):
            sums[_cell(matches[m])] = 0
        start = end
    for m in range(len(matches)):
        point = matches[m]["owner"] >> 1
        share = weights[m] / (totals[point] + itself[point])
        sums[_cell(matches[m])] += np.rint(weights[m] * np.sqrt(share))
    count = 0
    for m in range(len(matches)):
        picture = np.uintp(matches[m]["picture"])
        plain, mirrored = picture + picture, picture + picture + np.uintp(1)
        pictures[count], weights[count] = picture, max(sums[plain], sums[mirrored])
        sums[plain] = sums[mirrored] = 0
        count += weights[count] > 0
    return count


@subroutine
def _cell(match: Any) -> int:
    """Each picture has one for the query as it is, and one for its mirror image."""
    return int(2 * match["picture"] + (match["owner"] & 1))
