"""What the keypoints of one example say about a collection: votes, and matches for the best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices, Mask
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.keypoints.matching import VERIFIED, Alignments, align
from cbir_gui.features.keypoints.outlines import fitted_outline
from cbir_gui.features.keypoints.points import records, size
from cbir_gui.retrieval.fusion import smallest
from cbir_gui.retrieval.hits import Match
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.stacked_rows import gathered, read_ahead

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
    """Keeps one example's votes, and its evidence for as long as the candidates stay the same."""

    def __init__(
        self, snapshot: Snapshot, descriptor: Descriptor, row: Bytes, votes: Floats
    ) -> None:
        self._snapshot, self._column = snapshot, snapshot.column(descriptor)
        self._row, self._votes = row, votes
        self._last: tuple[Mask, Evidence] | None = None

    def evidence(self, candidates: Mask) -> Evidence:
        if self._last is None or not np.array_equal(self._last[0], candidates):
            self._last = candidates, self._weigh(candidates)
        return self._last[1]

    def _weigh(self, candidates: Mask) -> Evidence:
        voted = np.flatnonzero((self._votes > 0) & candidates)
        votes = self._votes[voted]
        best = voted[smallest(-votes, MOST_CHECKED + 1)]
        # Equal votes count once, or enough copies would make their own votes the usual ones.
        leaders = np.unique(self._votes[best])[::-1]
        usual = leaders[min(USUAL_RANK, len(leaders) // 2)] if len(leaders) else 0
        scale, strengths = np.float32(usual + LEAST_USUAL), np.zeros(len(candidates), np.float32)
        strengths[voted] = VOTE_WORTH * np.log1p(votes / scale)
        floor = VOTE_WORTH * float(np.log1p(usual / scale))
        matches: dict[int, VerifiedPair] = {}
        done, count = 0, CHECKED
        while True:
            checked = self._most_voted(best, count)
            new = checked[done:]
            strengths[new] = floor + self._check(new, strengths[new] - floor, matches)
            verified = len(matches.keys() & checked[count // 2 :].tolist())
            if verified < count // 4 or count >= min(len(best), MOST_CHECKED):
                return Evidence(strengths, floor, checked[strengths[checked] > floor], matches)
            done, count = count, 2 * count

    def _most_voted(self, images: Indices, count: int) -> Indices:
        best = images[smallest(-self._votes[images], count)]
        return best[np.lexsort((self._snapshot.digests[best], -self._votes[best]))[:count]]

    def _check(self, images: Indices, leads: Array, matches: dict[int, VerifiedPair]) -> Array:
        """Match some images, and note those that are verified. Each leads the usual votes by some
        strength, and the result is its lead once the matches count too."""
        read_ahead(self._column.rows, self._column.slots[images])
        rows, slots = gathered(self._column.rows, self._column.slots[images])
        found = align(self._row, rows, slots)
        verified = np.flatnonzero(found.verified)
        snapshot, shown = self._snapshot, images[verified]
        sizes = zip(snapshot.widths[shown].tolist(), snapshot.heights[shown].tolist(), strict=True)
        for k, image, full in zip(verified.tolist(), shown.tolist(), sizes, strict=True):
            matches[image] = VerifiedPair(self._row, rows[slots[k]], full, found, k)
        width, height = size(self._row)
        centers = found.transforms[verified] @ (width / 2, height / 2, 1)
        outside = (centers < 0) | (centers > records(rows)["size"][slots[verified]])
        worth = np.full(len(images), float(INLIER_WORTH))
        worth[verified[outside.any(axis=1)]] *= OFF_CENTER
        # A pattern that both pictures repeat wins votes as it wins inliers, wherever it lies.
        inliers = found.inliers - found.by_pattern
        ahead: Array = np.minimum(leads, leads / (1 + found.by_pattern) ** 2)
        by_inliers = (inliers - DOUBTFUL_INLIERS) / (VERIFIED - DOUBTFUL_INLIERS)
        trust = np.maximum(by_inliers, ahead / CLEAR_LEAD).clip(0, 1)
        ahead += worth * trust * np.log1p(np.maximum(inliers - CHANCE_INLIERS, 0))
        for k in np.flatnonzero((found.inliers > 0) & (found.errors < 1e-3)).tolist():
            if np.array_equal(rows[slots[k]], self._row):
                ahead[k] = CERTAIN
        return ahead
