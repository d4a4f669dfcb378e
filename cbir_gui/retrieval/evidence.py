"""What the keypoints of one example say about a collection: votes, and matches for the best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices, Mask
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.keypoints.matching import VERIFIED, Alignments, align, outline
from cbir_gui.features.keypoints.outlines import fitted_outline
from cbir_gui.features.keypoints.points import records, size
from cbir_gui.retrieval.fusion import smallest
from cbir_gui.retrieval.hits import Match
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.stacked_rows import gathered

#: How many of the pictures with the most votes are matched. It doubles while most are verified.
CHECKED, MOST_CHECKED = 100, 1_600
#: Votes count by their ratio to those of this rank, or of the median in a small collection.
USUAL_RANK = 20
#: About one close match.
LEAST_USUAL = 0.02
#: Unrelated pictures seldom have more inliers than this.
CHANCE_INLIERS = 4
#: Among thousands a few have this many, which count only with votes that lead by so much.
DOUBTFUL_INLIERS, CLEAR_LEAD = 5, 0.2
#: What the logarithms of the votes, and of the inliers beyond chance, are worth.
VOTE_WORTH, INLIER_WORTH = 0.7, 2
#: People aim at what they mean, so a match that misses the query's center keeps only this share.
OFF_CENTER = 0.8
#: The strength of the very same points, which leaves no distance at all.
CERTAIN = 1_000


@dataclass(frozen=True, eq=False)
class VerifiedPair:
    """The ``k``-th of some alignments. Its outline is worked out only if the hit is shown."""

    query: Bytes
    row: Bytes
    full_size: tuple[int, int]
    alignments: Alignments
    k: int

    @cached_property
    def match(self) -> Match:
        corners = fitted_outline(self.query, self.row, self.alignments, self.k)
        corners = np.round(corners * self.full_size / size(self.row), 1)
        return Match(int(self.alignments.inliers[self.k]), tuple(map(tuple, corners.tolist())))


@dataclass(frozen=True)
class Evidence:
    """A strength of 0 or more for every image, and the matches of those that were verified.

    ``floor`` is the strength that is usual among the best, and ``backed`` are those above it.
    """

    strengths: Floats
    floor: float
    backed: Indices
    matches: dict[int, VerifiedPair]


class Matcher:
    """Keeps one example's votes and matches, for other weights and other candidates."""

    def __init__(
        self, snapshot: Snapshot, descriptor: Descriptor, row: Bytes, votes: Floats
    ) -> None:
        self._snapshot, self._column = snapshot, snapshot.column(descriptor)
        self._row, self._votes = row, votes
        self._inliers = np.full(len(snapshot), -1, np.int16)
        self._same, self._off_center = np.zeros((2, len(snapshot)), bool)
        self._matches: dict[int, VerifiedPair] = {}
        self._last: tuple[Mask, Evidence] | None = None

    def evidence(self, candidates: Mask) -> Evidence:
        if self._last is None or not np.array_equal(self._last[0], candidates):
            self._last = candidates, self._weigh(candidates)
        return self._last[1]

    def _weigh(self, candidates: Mask) -> Evidence:
        voted = np.flatnonzero((self._votes > 0) & candidates)
        votes, count = self._votes[voted], CHECKED
        while True:
            best = smallest(-votes, count)
            checked = voted[best[np.lexsort((self._snapshot.digests[voted[best]], -votes[best]))]]
            inliers = self._align(checked := checked[:count])
            verified = np.count_nonzero(inliers[count // 2 :] >= VERIFIED)
            if verified < count // 4 or count == MOST_CHECKED:
                break
            count *= 2
        # Equal votes count once, or enough copies would make their own votes the usual ones.
        leaders = np.unique(votes[smallest(-votes, MOST_CHECKED + 1)])[::-1]
        usual = leaders[min(USUAL_RANK, len(leaders) // 2)] if len(leaders) else 0
        scale, strengths = np.float32(usual + LEAST_USUAL), np.zeros(len(candidates), np.float32)
        strengths[voted] = VOTE_WORTH * np.log1p(votes / scale)
        floor = VOTE_WORTH * float(np.log1p(usual / scale))
        by_inliers = (inliers - DOUBTFUL_INLIERS) / (VERIFIED - DOUBTFUL_INLIERS)
        trust = np.maximum(by_inliers, (strengths[checked] - floor) / CLEAR_LEAD).clip(0, 1)
        worth = INLIER_WORTH * trust * np.where(self._off_center[checked], OFF_CENTER, 1)
        strengths[checked] += worth * np.log1p(np.maximum(inliers - CHANCE_INLIERS, 0))
        strengths[checked[self._same[checked]]] = CERTAIN
        matches = {image: self._matches[image] for image in self._matches.keys() & checked.tolist()}
        return Evidence(strengths, floor, checked[strengths[checked] > floor], matches)

    def _align(self, images: Indices) -> Array:
        """The inliers of each image. Exact copies are matched once."""
        if len(new := images[self._inliers[images] < 0]):
            slots, which = np.unique(self._column.slots[new], return_inverse=True)
            rows, (slots,) = gathered(self._column.rows, slots)
            found = align(self._row, rows, slots)
            self._inliers[new] = found.inliers[which]
            centers = outline(self._row, found.transforms).mean(axis=1)
            outside = (centers < 0) | (centers > records(rows)["size"][slots])
            self._off_center[new] = (outside.any(axis=1) & (found.inliers >= VERIFIED))[which]
            exact = np.flatnonzero((found.inliers > 0) & (found.errors < 1e-3))
            same = np.zeros(len(slots), bool)
            same[exact] = (rows[slots[exact]] == self._row).all(axis=1)
            self._same[new] = same[which]
            for at in np.flatnonzero(self._inliers[new] >= VERIFIED).tolist():
                image, k = int(new[at]), int(which[at])
                full = self._snapshot.widths[image], self._snapshot.heights[image]
                self._matches[image] = VerifiedPair(self._row, rows[slots[k]], full, found, k)
        return self._inliers[images]
