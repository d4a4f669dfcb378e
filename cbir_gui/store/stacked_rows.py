"""The rows of several indexes, numbered as one column, while each stays in its own mapped file."""

import mmap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from cbir_gui.arrays import Array, Indices


class StackedRows:
    """Gives rows by their numbers, as an array does. A kernel takes ``scan`` or ``gathered``."""

    def __init__(self, parts: Sequence[Array]) -> None:
        self._parts = parts
        self._starts: list[int] = np.cumsum([0, *map(len, parts)]).tolist()
        self.dtype, self.strides = parts[0].dtype, parts[0].strides
        self.shape = self._starts[-1], parts[0].shape[1]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, slots: int | np.integer | Indices) -> Array:
        if not isinstance(slots, np.ndarray):
            part = int(np.searchsorted(self._starts, slots, "right")) - 1
            row: Array = self._parts[part][slots - self._starts[part]]
            return row
        taken = np.empty((len(slots), self.shape[1]), self.dtype)
        for rows, own, places in self.by_part(slots):
            if isinstance(places, slice):  # In its default mode, take would copy them twice.
                rows.take(own, axis=0, out=taken[places], mode="clip")
            else:
                taken[places] = rows[own]
        return taken

    def by_part(self, slots: Indices) -> Iterator[tuple[Array, Indices, Indices | slice]]:
        """Each part that has any of the slots, with their numbers there and their places here."""
        # A scan takes the parts in turn, and then a few searches find where each begins.
        cuts = [0, *np.searchsorted(slots, self._starts[1:-1]).tolist(), len(slots)]
        spans = list(pairwise(self._starts))
        places: list[Indices | slice] = [slice(*cut) for cut in pairwise(cuts)]
        if cuts != sorted(cuts) or any(
            slots[at].min(initial=start) < start or slots[at].max(initial=start) >= end
            for at, (start, end) in zip(places, spans, strict=True)
        ):
            places = [np.flatnonzero((slots >= start) & (slots < end)) for start, end in spans]
        for rows, (start, _), at in zip(self._parts, spans, places, strict=True):
            if len(own := slots[at] - start):
                yield rows, own, at


Rows = Array | StackedRows


def scan(rows: Rows, slots: Indices, take: Callable[[Array, Indices], Array]) -> Array:
    """``take(rows, slots)`` without copying a row. Its last axis must run over the slots."""
    if not isinstance(rows, StackedRows):
        return take(rows, slots)
    if not len(slots):
        return take(rows[slots], slots)
    pieces = [(take(part, own), places) for part, own, places in rows.by_part(slots)]
    joined = np.empty((*pieces[0][0].shape[:-1], len(slots)), pieces[0][0].dtype)
    for piece, places in pieces:
        joined[..., places] = piece
    return joined


def gathered(rows: Rows, slots: Indices) -> tuple[Array, Indices]:
    """One array with the rows of a shortlist, and the numbers that these slots have in it."""
    if not isinstance(rows, StackedRows):
        return rows, slots
    distinct, numbers = np.unique(slots, return_inverse=True)
    taken = rows[distinct]
    taken.flags.writeable = False  # As mapped rows are, or each kernel would be compiled again.
    return taken, numbers


def read_ahead(rows: Rows, slots: Indices) -> None:
    """Have the disk fetch a few rows of a large column at once, and nothing around them."""
    if not hasattr(mmap, "MADV_WILLNEED"):
        return
    parts = rows.by_part(slots) if isinstance(rows, StackedRows) else [(rows, slots, slots)]
    for part, own, _ in parts:
        if mapping := mapping_of(part):
            width = part.strides[0]
            with suppress(OSError):  # It is only advice.
                for start in (own * width).tolist():
                    lead = start % mmap.PAGESIZE
                    mapping.madvise(mmap.MADV_WILLNEED, start - lead, lead + width)


def mapping_of(rows: Array) -> mmap.mmap | None:
    """A stored column is a reshaped view of the whole of its mapping."""
    mapping = getattr(getattr(rows.base, "base", None), "obj", None)
    return mapping if isinstance(mapping, mmap.mmap) else None
