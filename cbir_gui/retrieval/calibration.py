"""One descriptor's distances within a collection, and the scale that they are put on."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.stacked_rows import gathered, scan
from cbir_gui.threads import in_parts

SAMPLE = 96
#: A thread is worth starting for this many bytes of rows, which is about 0.3 ms.
BYTES_A_THREAD = 4 << 20
#: The few pairs of a tiny collection can agree by chance, which must not give one descriptor
#: all the weight. So a deviation is at least this share of the mean.
LEAST_DEVIATION = 0.1

_FIRST = np.zeros(1, np.intp)


@dataclass(frozen=True)
class Calibration:
    """The mean and standard deviation of the distance between two unrelated images."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, distances: Floats) -> "Calibration":
        if not len(distances):
            return cls(0.0, 0.0)
        mean = float(distances.mean(dtype=np.float64))
        return cls(mean, max(float(distances.std(dtype=np.float64)), LEAST_DEVIATION * mean))


class CalibratedDistance:
    """A descriptor applied to a snapshot.

    An image without a row, such as one with no imported vector, is at the mean distance from
    everything, so that the descriptor speaks neither for it nor against it.
    """

    def __init__(self, snapshot: Snapshot, descriptor: Descriptor, jobs: int) -> None:
        self.descriptor = descriptor
        self.jobs = jobs
        self.column = snapshot.column(descriptor)
        self._complete = bool(self.column.present.all())
        self.sample = _sample(snapshot.digests, np.flatnonzero(self.column.present))
        i, j = np.triu_indices(len(self.sample), 1)
        self.calibration = Calibration(0.0, 0.0)
        self.calibration = Calibration.of(self.between(self.sample, i, j))
        #: The share of its weight that the descriptor keeps in this collection.
        self.weight_share = descriptor.variety.share(*astuple(self.calibration))

    def between(self, images: Indices, first: Indices, second: Indices) -> Floats:
        """The distances between ``images[first]`` and ``images[second]``, pair by pair."""
        if not len(first):
            return np.zeros(0, np.float32)
        rows, slots = gathered(self.column.rows, self.column.slots[images])
        i, j, pairs = slots.take(first), slots.take(second), self.descriptor.pair_distances
        found = self._shared(lambda at: pairs(rows, i[at], rows, j[at]), len(j))
        if self._complete:
            return found
        present = self.column.present[images]
        return np.where(present[first] & present[second], found, np.float32(self.calibration.mean))

    def from_row(self, row: Array, images: Indices | None = None, region: bool = False) -> Floats:
        """The distances from a query's row to some images, or to all."""
        chosen = slice(None) if images is None else images
        slots = self.column.slots[chosen]
        if self._complete:
            return self._from_row(row, slots, region)
        known = self.column.present[chosen]
        out = np.full(len(slots), self.calibration.mean, np.float32)
        out[known] = self._from_row(row, slots[known], region)
        return out

    def from_rows(self, rows: Array) -> Floats:
        """The distances from each of several rows to all images, in one call of the kernel."""

        def take(stored: Array, slots: Indices) -> Floats:
            i, j = np.arange(len(rows)).repeat(len(slots)), np.tile(slots, len(rows))
            return self.descriptor.pair_distances(rows, i, stored, j).reshape(len(rows), -1)

        column = self.column
        unknown = np.float32(self.calibration.mean)
        return np.where(column.present, scan(column.rows, column.slots, take), unknown)

    def _from_row(self, row: Array, slots: Indices, region: bool) -> Floats:
        descriptor = self.descriptor

        def take(rows: Array, some: Indices) -> Floats:
            if region and (fit := descriptor.part_distances(row, rows, some)) is not None:
                return fit
            return descriptor.pair_distances(row[None], _FIRST, rows, some)

        if not len(slots):
            return np.zeros(0, np.float32)
        return self._shared(lambda at: scan(self.column.rows, slots[at], take), len(slots))

    def _shared(self, take: Callable[[slice], Floats], count: int) -> Floats:
        """``count`` distances, shared out among threads if they are many."""
        threads = min(self.jobs, count, count * self.column.rows.strides[0] // BYTES_A_THREAD)
        first, *others = in_parts(take, count, threads)
        return np.concatenate([first, *others]) if others else first


def _sample(digests: Array, images: Indices) -> Indices:
    """The distinct images of lowest hash: the same ones, in whatever order files were added."""
    ordered = np.sort(digests[images])
    distinct = ordered[np.diff(ordered, prepend=~ordered[:1]) != 0][:SAMPLE]
    low: Indices = images[digests[images] <= distinct.max(initial=0)]
    return low[np.unique(digests[low], return_index=True)[1]]
