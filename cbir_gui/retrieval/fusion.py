"""Fuse the descriptors' distances from one example into one distance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices, Mask
from cbir_gui.features.descriptor import Descriptor, ExampleKind
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.retrieval.calibration import CalibratedDistance, Calibration
from cbir_gui.threads import in_parts

#: How many images a costly distance is taken to at first.
FIRST_ROUND = 4_000
#: The shortlist stops growing when its newer half holds less than this share of the best.
SETTLED = 0.02
#: With this share there, the cheap distances are a poor guide, and it grows in longer strides.
HOPELESS = 0.25
#: A thread is worth starting for the costly distances to this many images.
IMAGES_A_THREAD = 1_500


class Distances:
    """One descriptor's distances from one example, kept while the query stands.

    A cheap one is taken to every image at once, a costly one only to the images asked for.
    """

    def __init__(
        self,
        calibrated: CalibratedDistance,
        row: Array,
        kind: ExampleKind,
        whole: Floats | None = None,
    ) -> None:
        self.calibrated = calibrated
        self._row, self._region = row, kind is ExampleKind.REGION
        self._values, self._whole = whole, whole is not None
        self.calibration = calibrated.calibration
        if kind is not ExampleKind.PICTURE or len(calibrated.sample) < 2:
            # Pairs of whole images say nothing about other examples, and one image has no pairs.
            sample = calibrated.from_row(row, calibrated.sample, self._region)
            self.calibration = Calibration.of(sample)

    def whole(self) -> Floats:
        if self._values is None:
            self._values = self.calibrated.from_row(self._row, None, self._region)
        elif not self._whole:
            self.to(np.arange(len(self._values)))
        self._whole = True
        return self._values

    def known(self) -> Floats:
        """Those to all images, with NaN where none has been taken yet."""
        if self._values is None:
            self._values = np.full(len(self.calibrated.column.slots), np.nan, np.float32)
        return self._values

    def to(self, images: Indices) -> Floats:
        """Once ``known`` has been called, threads may ask for different images at once."""
        values = self.known()
        if not self._whole and len(new := np.sort(images[np.isnan(values[images])])):
            values[new] = self.calibrated.from_row(self._row, new, self._region)
        return values[images]


@dataclass(frozen=True)
class FusedTerm:
    """A descriptor's distances and its weight in the sum."""

    distances: Distances
    weight: float

    @property
    def descriptor(self) -> Descriptor:
        return self.distances.calibrated.descriptor

    @property
    def factor(self) -> float:
        return self.weight / self.distances.calibration.deviation


class Fusion:
    """The weighted mean of distances, each divided by its standard deviation in the collection.

    Min-max normalization differs only by a constant and by each descriptor's scale, so it is
    expressed as this query's own weights. A descriptor that does not vary has no weight.
    """

    def __init__(self, terms: Sequence[FusedTerm], minmax_over: Mask | None = None) -> None:
        terms = [term for term in terms if term.weight and term.distances.calibration.deviation]
        if minmax_over is not None and minmax_over.sum() > 1:
            spans = [float(np.ptp(term.distances.whole()[minmax_over])) for term in terms]
            terms = [
                replace(term, weight=term.weight * term.distances.calibration.deviation / span)
                for term, span in zip(terms, spans, strict=True)
                if span
            ] or terms
        total = sum(term.weight for term in terms)
        self.terms = tuple(replace(term, weight=term.weight / total) for term in terms)
        #: The fused distance between two unrelated images.
        self.typical = sum(t.factor * t.distances.calibration.mean for t in self.terms) or 1.0

    def to(self, images: Indices) -> Floats:
        total = np.zeros(len(images), np.float32)

        def add_up(at: slice) -> None:
            for term in self.terms:
                accumulate(total[at], term.distances.to(images[at]), term.factor)

        for term in self.terms:
            term.distances.known()
        jobs = min((term.distances.calibrated.jobs for term in self.terms), default=1)
        in_parts(add_up, len(images), min(jobs, len(images) // IMAGES_A_THREAD))
        return total

    def nearest(self, candidates: Mask, count: int, digests: Array) -> Indices:
        """The ``count`` nearest candidates, nearest first. Ties go by hash, then by path.

        In a large collection, costly distances are taken in the order of the cheap ones, in
        rounds that grow, until a round brings next to nothing. So the more weight they have,
        the farther they are taken, up to a full scan.
        """
        cheap = [term for term in self.terms if not term.descriptor.costly]
        rough = np.zeros(len(candidates), np.float32)
        for term in cheap:
            accumulate(rough, term.distances.whole(), term.factor)
        np.putmask(rough, ~candidates, np.inf)
        total = int(np.count_nonzero(candidates))
        count = min(count, total)
        size = count if len(cheap) == len(self.terms) else max(FIRST_ROUND, 8 * count)
        while True:
            full = 2 * size >= total or not cheap
            pool = np.flatnonzero(candidates) if full else smallest(rough, size)
            fused = self.to(pool)
            best = smallest(fused, count)
            hits = pool[best]
            if full or size == count:
                break
            late = np.mean(rough[hits] > np.median(rough[pool]))
            if late <= SETTLED:
                break
            size *= 2 if late < HOPELESS else 8
        return hits[np.lexsort((digests[hits], fused[best]))][:count]


def smallest(values: Floats, count: int) -> Indices:
    """Where the ``count`` smallest values are, in ascending position. Ties are all included."""
    if not 0 < count < len(values):
        return np.arange(len(values) if count else 0)
    return np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])


@kernel
def accumulate(total: Floats, values: Floats, factor: float) -> None:
    narrow = np.float32(factor)
    for i in range(len(total)):
        total[i] += narrow * values[i]


def score(relative: Array) -> Floats:
    """From a distance, as a share of that between unrelated images, to a score.

    The scale is fixed, not stretched to each list, so a poor best hit has a poor score: a near
    copy has about 0.9, a clear match 0.7, and an unrelated picture about 0.15.
    """
    scores: Floats = np.exp(-((np.maximum(relative, 0) / 0.8) ** 3)).astype(np.float32)
    return scores
