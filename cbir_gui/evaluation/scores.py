"""Per-query scores: the primary result, from which every table, test and plot derives.

The definitions are trec_eval's. P@k divides by k even where fewer than k images exist, and
average precision divides by the number of relevant images, found or not. In nDCG a hit's gain is
its grade, divided by log2(rank + 1).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cbir_gui.arrays import Array, Indices

CUTOFFS = (10, 20, 30, 40, 50)
RECALL_LEVELS = np.arange(11) / 10
#: This many hits of each query are kept.
FIRST_HITS = 50
CONFIDENCE = 0.95
#: The N-S score of UKBench counts the right answers among this many hits.
NS_HITS = 4
NS_SCORE = "N-S score"

Interval = tuple[float, float]


@dataclass(frozen=True)
class Measures:
    """What is measured of each ranking."""

    cutoffs: tuple[int, ...] = CUTOFFS
    #: Average precision as Oxford and Holidays have it.
    trapezoid: bool = False
    ns_score: bool = False
    #: The cutoff to lead with, if it is among them.
    usual: int = CUTOFFS[0]
    #: Some answers are better than others, which only nDCG sees.
    graded: bool = False

    @property
    def lead(self) -> int:
        """The cutoff that is shown where there is room for only one."""
        return self.usual if self.usual in self.cutoffs else self.cutoffs[0]

    @property
    def lead_name(self) -> str:
        return f"P@{self.lead}"

    @property
    def headline(self) -> tuple[str, ...]:
        """The two measures that runs are compared by."""
        first = f"nDCG@{self.lead}" if self.graded else self.lead_name
        return NS_SCORE if self.ns_score else first, "mAP"

    @property
    def foremost(self) -> str:
        """The one of those that picks the best run. Oxford and Holidays are reported by mAP."""
        return self.headline[self.trapezoid]


@dataclass(frozen=True, eq=False)
class Means:
    """Scores averaged over some queries. The first two and ``ndcg_at`` are keyed by cutoff."""

    queries: int
    precision: dict[int, float]
    recall: dict[int, float]
    map: float
    mrr: float
    ndcg: float
    ndcg_at: dict[int, float]
    ns_score: float | None
    #: All of those by the name that tables give them, such as P@10, and their 95% intervals.
    #: One query has none.
    figures: dict[str, float]
    intervals: dict[str, Interval]

    def to_json(self) -> dict[str, Any]:
        intervals = {name: list(interval) for name, interval in self.intervals.items()}
        return {
            "queries": self.queries,
            **self._keyed(self.figures),
            "intervals": self._keyed(intervals),
        }

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"queries": self.queries}
        for name, mean in self.figures.items():
            low, high = self.intervals.get(name, (None, None))
            record |= {name: mean, f"{name} low": low, f"{name} high": high}
        return record

    def _keyed(self, values: dict[str, Any]) -> dict[str, Any]:
        def at_cutoffs(letter: str) -> dict[str, Any]:
            return {str(k): values.get(f"{letter}@{k}") for k in self.precision}

        return {
            "precision": at_cutoffs("P"),
            "recall": at_cutoffs("R"),
            "map": values.get("mAP"),
            "mrr": values.get("MRR"),
            "ndcg": values.get("nDCG"),
            "ndcg_at": at_cutoffs("nDCG"),
        } | ({} if self.ns_score is None else {"ns_score": values.get(NS_SCORE)})


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each query, of a width that does not depend on the collection."""

    measures: Measures
    #: These three have a column for each cutoff.
    precision: Array
    recall: Array
    ndcg_at: Array
    average_precision: Array
    reciprocal_rank: Array
    ndcg: Array
    ns_score: Array
    #: Interpolated precision at each of ``RECALL_LEVELS``.
    curve: Array
    #: The start of the ranking, padded with -1.
    first_hits: Array

    @classmethod
    def blank(cls, queries: int, measures: Measures | None = None) -> "Scores":
        measures = measures or Measures()
        precision, recall, ndcg_at = np.zeros((3, queries, len(measures.cutoffs)))
        return cls(
            measures,
            precision,
            recall,
            ndcg_at,
            average_precision=np.zeros(queries),
            reciprocal_rank=np.zeros(queries),
            ndcg=np.zeros(queries),
            ns_score=np.zeros(queries),
            curve=np.zeros((queries, len(RECALL_LEVELS))),
            first_hits=np.full((queries, FIRST_HITS), -1, dtype=np.int32),
        )

    def record(self, query: int, ranking: Indices, grades: Array) -> None:
        """Fill a query's row from its whole ranking and each image's grade. 0 is wrong."""
        cutoffs = np.array(self.measures.cutoffs)
        ideal = np.sort(grades[grades > 0])[::-1]
        total = len(ideal)
        ranks = np.flatnonzero(grades[ranking]) + 1
        found = np.searchsorted(ranks, cutoffs, "right")
        self.precision[query] = found / cutoffs
        self.recall[query] = found / total
        self.reciprocal_rank[query] = 1 / ranks[0] if len(ranks) else 0
        self.ns_score[query] = np.searchsorted(ranks, NS_HITS, "right")

        gained = _discounted(grades[ranking[ranks - 1]], ranks)
        possible = _discounted(ideal, np.arange(1, total + 1))
        self.ndcg[query] = gained[-1] / possible[-1]
        self.ndcg_at[query] = gained[found] / possible[np.minimum(cutoffs, total)]

        at_hits = np.arange(1, len(ranks) + 1) / ranks
        area = at_hits.sum()
        if self.measures.trapezoid:
            just_before = np.where(ranks > 1, np.arange(len(ranks)) / np.maximum(ranks - 1, 1), 1)
            area = (area + just_before.sum()) / 2
        self.average_precision[query] = area / total
        best_from_here = np.append(np.maximum.accumulate(at_hits[::-1])[::-1], 0.0)
        # The 0.9 is how trec_eval rounds a level of recall up to a number of hits.
        needed = (RECALL_LEVELS * total + 0.9).astype(np.intp)
        self.curve[query] = best_from_here.take(needed - 1, mode="clip")

        first = ranking[:FIRST_HITS]
        self.first_hits[query, : len(first)] = first

    @property
    def lead_precision(self) -> Array:
        return self.precision[:, self.measures.cutoffs.index(self.measures.lead)]

    @property
    def columns(self) -> dict[str, Array]:
        """Each measure's score for every query, under the name of its mean."""

        def at_cutoffs(letter: str, table: Array) -> dict[str, Array]:
            return {f"{letter}@{k}": table[:, at] for at, k in enumerate(self.measures.cutoffs)}

        return {
            **at_cutoffs("P", self.precision),
            **at_cutoffs("R", self.recall),
            "mAP": self.average_precision,
            "MRR": self.reciprocal_rank,
            "nDCG": self.ndcg,
            **at_cutoffs("nDCG", self.ndcg_at),
        } | ({NS_SCORE: self.ns_score} if self.measures.ns_score else {})

    def means(self, queries: Indices | slice = slice(None)) -> Means:
        columns, cutoffs = self.columns, self.measures.cutoffs
        table = np.array([column[queries] for column in columns.values()])
        figures = dict(zip(columns, table.mean(axis=1).tolist(), strict=True))
        highest = np.array([NS_HITS if name == NS_SCORE else 1 for name in columns])
        return Means(
            table.shape[1],
            precision={k: figures[f"P@{k}"] for k in cutoffs},
            recall={k: figures[f"R@{k}"] for k in cutoffs},
            map=figures["mAP"],
            mrr=figures["MRR"],
            ndcg=figures["nDCG"],
            ndcg_at={k: figures[f"nDCG@{k}"] for k in cutoffs},
            ns_score=figures.get(NS_SCORE),
            figures=figures,
            intervals=dict(zip(columns, intervals(table, highest), strict=False)),
        )


def intervals(samples: Array, highest: Array | float = 1.0) -> list[Interval]:
    """Student's interval for the mean of each row, cut to the values that a score can have."""
    from scipy.special import stdtrit

    if (size := samples.shape[1]) < 2:
        return []
    reach = stdtrit(size - 1, (1 + CONFIDENCE) / 2) * samples.std(axis=1, ddof=1) / np.sqrt(size)
    low, high = (np.clip(samples.mean(axis=1) + step, 0, highest) for step in (-reach, reach))
    return list(zip(low.tolist(), high.tolist(), strict=True))


def _discounted(grades: Array, ranks: Indices) -> Array:
    """The discounted gain of none of these hits, of the first, of the first two, and so on."""
    return np.concatenate([[0.0], np.cumsum(grades / np.log2(ranks + 1.0))])
