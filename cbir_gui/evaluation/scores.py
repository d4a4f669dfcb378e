"""Per-query scores: the primary result, from which every table, test and plot derives.

The definitions are trec_eval's. P@k divides by k even where fewer than k images exist, and
average precision divides by the number of relevant images, found or not.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask

CUTOFFS = (10, 20, 30, 40, 50)
RECALL_LEVELS = np.arange(11) / 10


@dataclass(frozen=True, eq=False)
class Means:
    """Scores averaged over some queries. ``precision`` and ``recall`` are keyed by cutoff."""

    queries: int
    precision: dict[int, float]
    recall: dict[int, float]
    map: float

    def to_json(self) -> dict[str, Any]:
        return {
            "queries": self.queries,
            "precision": {str(k): value for k, value in self.precision.items()},
            "recall": {str(k): value for k, value in self.recall.items()},
            "map": self.map,
        }


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each query, of a width that does not depend on the collection."""

    #: At each of ``CUTOFFS``.
    precision: Array
    recall: Array
    average_precision: Array
    #: Interpolated precision at each of ``RECALL_LEVELS``.
    curve: Array
    #: The start of the ranking, padded with -1.
    first_hits: Array

    @classmethod
    def blank(cls, queries: int) -> "Scores":
        return cls(
            np.zeros((queries, len(CUTOFFS))),
            np.zeros((queries, len(CUTOFFS))),
            np.zeros(queries),
            np.zeros((queries, len(RECALL_LEVELS))),
            np.full((queries, CUTOFFS[-1]), -1, dtype=np.int32),
        )

    def record(self, query: int, ranking: Indices, relevant: Mask) -> None:
        """Fill a query's row from its whole ranking and the images that are relevant to it."""
        total = np.count_nonzero(relevant)
        ranks = np.flatnonzero(relevant[ranking]) + 1
        found = np.searchsorted(ranks, CUTOFFS, "right")
        self.precision[query] = found / CUTOFFS
        self.recall[query] = found / total

        at_hits = np.arange(1, len(ranks) + 1) / ranks
        self.average_precision[query] = at_hits.sum() / total
        best_from_here = np.append(np.maximum.accumulate(at_hits[::-1])[::-1], 0.0)
        # The 0.9 is how trec_eval rounds a level of recall up to a number of hits.
        needed = (RECALL_LEVELS * total + 0.9).astype(np.intp)
        self.curve[query] = best_from_here.take(needed - 1, mode="clip")

        first = ranking[: CUTOFFS[-1]]
        self.first_hits[query, : len(first)] = first

    @property
    def precision_at_10(self) -> Array:
        return self.precision[:, 0]

    def means(self, queries: slice = slice(None)) -> Means:
        return Means(
            len(self.average_precision[queries]),
            dict(zip(CUTOFFS, self.precision[queries].mean(axis=0).tolist(), strict=True)),
            dict(zip(CUTOFFS, self.recall[queries].mean(axis=0).tolist(), strict=True)),
            float(self.average_precision[queries].mean()),
        )
