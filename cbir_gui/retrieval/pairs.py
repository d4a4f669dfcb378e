"""Distances among a shortlist, kept across slider steps and across the queries of a batch."""

from collections.abc import Sequence

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.kernels.instructions import prefetch
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.retrieval.calibration import CalibratedDistance
from cbir_gui.retrieval.fusion import accumulate
from cbir_gui.threads import in_parts

#: The table has at most 2 to this power cells: for searches one by one, and for a batch.
BITS, BATCH_BITS = 20, 23
MOST_BYTES = 256 << 20
#: A thread is worth starting for this many pairs.
PAIRS_A_THREAD = 4_000
#: A search's pairs are kept if the next one has more than this share of its images.
OVERLAP = 0.1

Weighted = Sequence[tuple[CalibratedDistance, float]]


class PairCache:
    """A table of bounded size, in which a pair displaces whichever had its cell before.

    The pairs of a collection are numbered. A number's low bits are its cell, and the others are a
    tag that says which pair is there. After the tag, a cell has each descriptor's distance, which
    serves any weights. In a batch it has only their sum, for as long as the weights hold still.
    """

    def __init__(self, images: int, batch: bool = False, bits: int | None = None) -> None:
        self._pairs = images * (images - 1) // 2
        self._bits = bits or (BATCH_BITS if batch else BITS)
        self._batch, self._summed, self._was_reused = batch, batch, True
        #: The last images, and their new pairs, which are not in the table yet.
        self._last: tuple[Indices, Floats, Indices] | None = None
        #: What each column after the tag holds.
        self._columns: list[Weighted] = []
        self._table = np.zeros((0, 1), np.float32)

    def among(self, images: Indices, weighted: Weighted, jobs: int = 1) -> Floats:
        """The symmetric matrix of weighted distances among different images."""
        columns, factors = self._columns_for(weighted)
        # A slider step asks for nearly the same pairs again, and the next click for none of them.
        if self._last and (self._batch or np.isin(images, self._last[0]).mean() > OVERLAP):
            _keep(self._table, self._table.view(np.int32), *self._last[1:])
        self._last = None
        order = np.argsort(images)
        matrix = np.empty((len(images), len(images)), np.float32)
        unknown = np.empty((4, len(images) ** 2 // 2), np.intp)
        table, tags = self._table, self._table.view(np.int32)
        count = _gather(
            table, tags, self._bits, columns, factors, images[order], order, matrix, unknown
        )
        if count:
            values = np.zeros((len(self._columns), count), np.float32)

            def take(at: slice) -> None:
                first, second = unknown[0, at], unknown[1, at]
                for total, terms in zip(values, self._columns, strict=True):
                    for distance, factor in terms:
                        accumulate(total[at], distance.between(images, first, second), factor)

            in_parts(take, count, min(jobs, count // PAIRS_A_THREAD))
            _fill(columns, factors, values, matrix, unknown)
            self._last = images, values, unknown
        return matrix

    def _columns_for(self, weighted: Weighted) -> tuple[Indices, Floats]:
        """The columns to add up and their factors. The table starts anew if it lacks any."""
        if self._summed:
            is_same = self._columns == [weighted]
            self._summed, self._was_reused = is_same or self._was_reused, is_same
        each: list[Weighted] = [[(distance, 1.0)] for distance, _ in weighted]
        wanted = [weighted] if self._summed else each
        if any(column not in self._columns for column in wanted):
            width = 1 + len(wanted)
            self._bits = min(self._bits, (MOST_BYTES // (4 * width)).bit_length() - 1)
            self._columns, self._last = wanted, None
            self._table = np.zeros((min(self._pairs, 1 << self._bits), width), np.float32)
        factors = [1.0] if self._summed else [factor for _, factor in weighted]
        return np.array([*map(self._columns.index, wanted)], np.intp), np.array(factors, np.float32)


@kernel
def _gather(
    table: Floats,
    tags: Array,
    bits: int,
    columns: Indices,
    factors: Floats,
    images: Indices,
    order: Indices,
    out: Floats,
    unknown: Indices,
) -> int:
    """Copy the pairs of ascending ``images`` to the places that ``order`` gives.

    Each that is not there is listed in ``unknown``: its two places, its cell and its tag.
    """
    count, cells = 0, np.empty(len(images), np.uintp)
    found = np.empty(len(images), np.int32)
    for a in range(len(images)):
        i, start = order[a], images[a] * (images[a] - 1) // 2
        out[i, i] = 0
        # In so short a loop, the processor waits for many cells at once.
        for b in range(a):
            cells[b] = (start + images[b]) & ((1 << bits) - 1)
            found[b] = tags[cells[b], 0]
        for b in range(a):
            j, tag = np.uintp(order[b]), ((start + images[b]) >> bits) + 1
            if found[b] == tag:
                total = np.float32(0)
                for at in range(len(columns)):
                    total += factors[at] * table[cells[b], np.uintp(columns[at] + 1)]
                out[i, j] = out[j, i] = total
            else:
                unknown[0, count], unknown[1, count] = i, j
                unknown[2, count], unknown[3, count] = cells[b], tag
                count += 1
    return count


@kernel
def _fill(columns: Indices, factors: Floats, values: Floats, out: Floats, unknown: Indices) -> None:
    totals = np.zeros(values.shape[1], np.float32)
    for at in range(len(columns)):
        column = values[columns[at]]
        for pair in range(len(totals)):
            totals[pair] += factors[at] * column[pair]
    for pair in range(len(totals)):
        i, j = np.uintp(unknown[0, pair]), np.uintp(unknown[1, pair])
        out[i, j] = out[j, i] = totals[pair]


@kernel
def _keep(table: Floats, tags: Array, values: Floats, unknown: Indices) -> None:
    for pair in range(values.shape[1]):
        prefetch(table, unknown[2, min(pair + 16, values.shape[1] - 1)] * table.shape[1])
        cell = np.uintp(unknown[2, pair])
        tags[cell, 0] = unknown[3, pair]
        for column in range(len(values)):
            table[cell, column + 1] = values[column, pair]
