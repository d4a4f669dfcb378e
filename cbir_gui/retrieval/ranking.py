"""The one path from a query to a ranking, for search, evaluation and tuning alike.

Candidates and fusion come first. Then each stage of the preset takes a ranking and gives one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import compress
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices, Mask
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features.descriptor import Descriptor, ExampleKind
from cbir_gui.images.labels.classes import Labels
from cbir_gui.indexing.coverage import searchable
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.calibration import CalibratedDistance
from cbir_gui.retrieval.fusion import Distances, FusedTerm, Fusion, score
from cbir_gui.retrieval.hits import Match
from cbir_gui.retrieval.presets import Preset, Term
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.stages.registry import AHEAD, STAGES
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import beside

if TYPE_CHECKING:
    from cbir_gui.retrieval.stages.classify import Prediction

#: Stages get at least this many images, so that their order does not depend on how many are shown.
SHORTLIST = 300
#: The same for a query with marks, which can favor images that are far from its first example.
POOL = 1_000
#: Distances from a query's examples are kept up to this many values, the first example's always.
KEPT_VALUES = 32_000_000
#: Queries to come are scanned together if that makes at most this many distances of a descriptor.
PREPARED_VALUES = 256_000

Scanned = dict[tuple[Example, Descriptor], Distances]


@dataclass(frozen=True)
class Ranking:
    """Indices into the snapshot, best first.

    ``distances`` are what the next stage goes by. ``own_scores`` say how near each image itself is
    to the query, wherever a stage puts it.
    """

    images: Indices
    distances: Floats
    own_scores: Floats
    notes: tuple[str, ...] = ()
    prediction: "Prediction | None" = None
    #: For each image a ``VerifiedPair`` or None, once a stage has tried to verify them.
    matches: Array | None = None
    #: The distances by the descriptor that a stage applied. Unrelated images are at about 1.
    staged_distances: Floats | None = None

    @property
    def scores(self) -> Floats:
        """Each image's own score, or that of a worse one above it: scores never rise."""
        return np.minimum.accumulate(self.own_scores)

    def match(self, place: int) -> Match | None:
        pair = None if self.matches is None else self.matches[place]
        return pair and pair.match

    def take(self, places: Indices | Mask | slice) -> "Ranking":
        """Some of the images in another order, each with what is known of it."""
        arrays = {key: it[places] for key, it in vars(self).items() if isinstance(it, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]


@dataclass(frozen=True)
class RankingTask:
    """What a stage may use. Only a search has ``labels``, and only a classifier asks for them."""

    ranker: "Ranker"
    snapshot: Snapshot
    query: Query
    preset: Preset
    #: The terms that are fused, and the fused distance from the query's first example.
    fused: tuple[Term, ...]
    fusion: Fusion
    #: The images that may be hits.
    candidates: Mask
    labels: Callable[[], Labels] | None
    progress: OnProgress

    def fusion_of(self, example: Example) -> Fusion:
        """The fused distance from any of the query's examples."""
        if example is self.query.like[0]:
            return self.fusion
        distances, terms = self.ranker.distances, self.fusion.terms
        return Fusion([FusedTerm(distances(example, t.descriptor), t.weight) for t in terms])


@dataclass(frozen=True)
class Contribution:
    """One descriptor's distance to each of some hits, and its share of each match."""

    name: str
    distances: Floats
    shares: Floats


class Ranker:
    """Ranks the images of one snapshot. One thread at a time may use it.

    It keeps the distances of the last query, so that other weights redo only the last steps.
    """

    def __init__(self, snapshot: Snapshot, jobs: int = 1, *, batch: bool = False) -> None:
        """Long scans use up to ``jobs`` threads. For a ``batch`` of queries, stages keep more."""
        self.jobs, self.batch = jobs, batch
        self.snapshot = snapshot
        #: What stages keep from one query to the next, each under a key of its own.
        self.caches: dict[object, Any] = {}
        self._calibrated: dict[Descriptor, CalibratedDistance] = {}
        self._kept: Scanned = {}
        self._held: Scanned = {}

    def rank(
        self,
        query: Query,
        preset: Preset,
        top: int | None = None,
        allowed: Mask | None = None,
        labels: Callable[[], Labels] | None = None,
        progress: OnProgress = unwatched,
    ) -> Ranking:
        """The ``top`` best of the allowed images, or all. The order does not depend on ``top``."""
        preset.require_weight()
        if query.has_marks and "feedback" not in preset.stages:
            raise UsageError(f"The preset {preset.name} takes one query picture and no marks.")
        standing = {*query.like, *query.unlike}
        self._kept = {key: value for key, value in self._kept.items() if key[0] in standing}
        candidates = searchable(self.snapshot, preset.weighted)
        if allowed is not None:
            candidates &= allowed
        candidates[list(query.left_out)] = False
        if not candidates.any():
            return Ranking(np.zeros(0, np.intp), np.zeros(0, np.float32), np.zeros(0, np.float32))

        terms, notes = self._usable(query, preset)
        fusion = Fusion(
            [
                FusedTerm(self.distances(query.like[0], t.descriptor), self.weight(t, preset))
                for t in terms
            ],
            candidates if preset.normalization == "minmax" else None,
        )
        task = RankingTask(
            self, self.snapshot, query, preset, (*terms,), fusion, candidates, labels, progress
        )
        stages = _stages(preset)
        with ExitStack() as stack:
            early = AHEAD.keys() & stages if self.jobs > 1 and not self.batch else ()
            ahead = {
                it: stack.enter_context(beside(partial(_function(AHEAD[it]), task))) for it in early
            }
            count = max(top or len(candidates), POOL if query.has_marks else SHORTLIST)
            images = fusion.nearest(candidates, count, self.snapshot.digests)
            distances = fusion.to(images)
            ranking = Ranking(images, distances, score(distances / fusion.typical), notes)
            for stage in stages:
                if stage in ahead:
                    ahead[stage]()
                ranking = _function(STAGES[stage])(ranking, task)
        return ranking.take(slice(top))

    def explain(self, query: Query, preset: Preset, ranking: Ranking) -> tuple[Contribution, ...]:
        """Each descriptor's distances to the ranking's images, and its share of their match."""
        if not len(images := ranking.images):
            return ()
        names, distances, scales = [], [], []
        counted = {term.descriptor.name for term in self._usable(query, preset)[0]}
        for term in preset.terms:
            if term.descriptor.stage:
                if term.weight and ranking.staged_distances is not None:
                    names.append(term.descriptor.name)
                    distances.append(ranking.staged_distances)
                    scales.append((term.weight, 1.0))
            elif self._has_rows(query, term.descriptor):
                columns = [self.distances(example, term.descriptor) for example in query.like]
                names.append(term.descriptor.name)
                distances.append(reduce(np.minimum, [column.to(images) for column in columns]))
                mean = columns[0].calibration.mean
                weight = self.weight(term, preset) * (names[-1] in counted) * (1 if mean else 1e-9)
                scales.append((weight, mean or 1.0))
        weights, means = np.array(scales).T[..., None]
        support = weights * (score(distances / means.astype(np.float32)).astype(float) + 1e-6)
        return tuple(map(Contribution, names, distances, support / np.sum(support, axis=0)))

    def distances(self, example: Example, descriptor: Descriptor) -> Distances:
        """One descriptor's distances from an example that has a row for it."""
        key = example, descriptor
        if known := self._kept.get(key) or self._held.get(key):
            return known
        row = example.row(descriptor)
        assert row is not None
        distances = Distances(self.calibrated(descriptor), row, example.kind)
        first = next(iter(self._kept), key)[0]
        if example is first or len(self._kept) * len(self.snapshot) < KEPT_VALUES:
            self._kept[key] = distances
        return distances

    def prepare(self, asked: Iterable[tuple[Query, Preset]]) -> Scanned:
        """Work out the rows of queries to come, and in a small collection their distances.

        Another thread may do this while queries are ranked. ``expect`` takes the result.
        """
        pictures: defaultdict[Descriptor, list[Example]] = defaultdict(list)
        for query, preset in asked:
            for descriptor in preset.descriptors:
                if self._has_rows(query, descriptor) and not descriptor.stage:
                    pictures[descriptor] += [e for e in query.like if e.kind is ExampleKind.PICTURE]
        scanned = {}
        for descriptor, examples in pictures.items():
            if 0 < len(examples) * len(self.snapshot) <= PREPARED_VALUES:
                calibrated = self.calibrated(descriptor)
                rows = np.array([example.row(descriptor) for example in examples])
                for example, row, values in zip(
                    examples, rows, calibrated.from_rows(rows), strict=True
                ):
                    scanned[example, descriptor] = Distances(calibrated, row, example.kind, values)
        return scanned

    def expect(self, scanned: Scanned) -> None:
        self._held = scanned

    def hold(self) -> None:
        """The last query will come again: keep its dearest distances, if there is room."""
        if len(self._held) * len(self.snapshot) < KEPT_VALUES:
            self._held |= {key: it for key, it in self._kept.items() if not key[1].plain_vectors}

    def calibrated(self, descriptor: Descriptor) -> CalibratedDistance:
        if descriptor not in self._calibrated:
            self._calibrated[descriptor] = CalibratedDistance(self.snapshot, descriptor, self.jobs)
        return self._calibrated[descriptor]

    def weight(self, term: Term, preset: Preset) -> float:
        """A term's weight in this collection. The 2020 paper's min-max is left as it is."""
        adapted = preset.normalization != "minmax"
        return term.weight * (self.calibrated(term.descriptor).weight_share if adapted else 1)

    def _has_rows(self, query: Query, descriptor: Descriptor) -> bool:
        return not self.snapshot.column(descriptor).is_empty and all(
            example.row(descriptor) is not None for example in (*query.like, *query.unlike)
        )

    def _usable(self, query: Query, preset: Preset) -> tuple[list[Term], tuple[str, ...]]:
        """The terms to fuse for this query, and a note on each that cannot speak on it."""
        weighted = [term for term in preset.terms if term.weight]
        has = [self._has_rows(query, term.descriptor) for term in weighted]
        terms = list(compress(weighted, has))
        lacking = [t.descriptor.name for t, found in zip(weighted, has, strict=True) if not found]
        if not terms:
            raise CbirError(f"The query has no vector for {', '.join(lacking)}.")
        terms = [term for term in terms if not term.descriptor.stage]
        if query.like[0].kind is ExampleKind.REGION:
            # With no descriptor that can find a region, it is searched as an ordinary picture.
            terms = [t for t in terms if ExampleKind.REGION in t.descriptor.examples] or terms
        return terms, tuple(
            f"{name} is left out: the query has no vector for it." for name in lacking
        )


@cache
def _function(name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = resolve_name(f"{__package__}.stages.{name}")
    return function


def _stages(preset: Preset) -> Sequence[str]:
    """The preset's own, and in its usual place any that one of its descriptors needs."""
    needed = {descriptor.stage for descriptor in preset.weighted} - {None, *preset.stages}
    return [it for it in STAGES if it in needed or it in preset.stages] if needed else preset.stages
