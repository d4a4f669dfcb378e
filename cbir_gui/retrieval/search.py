"""From what a user gives (paths, images, words, a box, a scope) to hits."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from cbir_gui.arrays import Indices, Mask
from cbir_gui.errors import UsageError
from cbir_gui.features.descriptor import Descriptor, ExampleKind, Text
from cbir_gui.images.labels.classes import Labels
from cbir_gui.indexing.coverage import Coverage, coverage_of
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.retrieval.examples import Examples, Region, Source
from cbir_gui.retrieval.hits import Hit, ManyResults, Results
from cbir_gui.retrieval.presets import Preset
from cbir_gui.retrieval.query import Query
from cbir_gui.retrieval.ranking import Ranker, Ranking
from cbir_gui.retrieval.scope import Scope
from cbir_gui.retrieval.words import WordSearch, readers
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import beside, thread_limit

if TYPE_CHECKING:
    from cbir_gui.retrieval.duplicates.folding import CopyFolder

#: How many of a batch's queries are prepared together. Each may hold a decoded picture.
AT_ONCE = 32


@dataclass(frozen=True)
class SearchRequest:
    like: Sequence[Source]
    unlike: Sequence[Source]
    region: Region | None
    preset: Preset
    top: int
    scope: Scope | None
    fold_copies: bool
    fold_versions: bool = False

    def __post_init__(self) -> None:
        if not self.like:
            raise UsageError("A search needs at least one picture, or words, to look for.")
        if self.region and not self.likes_pictures:
            raise UsageError("A region is a part of a picture, and this search has only words.")
        if self.has_words:
            readers(self.preset)
        if self.top < 1:
            raise UsageError(f"The number of hits must be 1 or more, not {self.top}.")

    @property
    def has_words(self) -> bool:
        return any(isinstance(source, Text) for source in (*self.like, *self.unlike))

    @property
    def likes_pictures(self) -> bool:
        return not all(isinstance(source, Text) for source in self.like)

    @property
    def aside(self) -> tuple[Descriptor, ...]:
        """The descriptors with a weight that cannot read this kind of query."""
        weighted = self.preset.weighted
        if self.likes_pictures and not self.region:
            return ()
        kind = ExampleKind.REGION if self.region else ExampleKind.WORDS
        unable = tuple(descriptor for descriptor in weighted if kind not in descriptor.examples)
        return unable if len(unable) < len(weighted) else ()


class SnapshotSearcher:
    """Searches one snapshot, and keeps what the next request is likely to need again."""

    def __init__(
        self,
        folder: Path,
        snapshot: Snapshot,
        folding: Callable[[Snapshot], "CopyFolder"],
        *,
        batch: bool = False,
    ) -> None:
        self.snapshot = snapshot
        self._folder, self._copy_folder = folder, cache(partial(folding, snapshot))
        self._examples = Examples(folder, snapshot)
        self._ranker = Ranker(snapshot, thread_limit(), batch=batch)
        self._lock = threading.Lock()
        self._scoped: dict[Scope, Mask] = {}
        self._serving: tuple[object, tuple[Preset, Coverage]] | None = None

    def search_many(
        self, requests: Sequence[SearchRequest], labels: Callable[[], Labels], progress: OnProgress
    ) -> ManyResults:
        """While some requests are ranked, a spare thread prepares the next few."""

        def asked(start: int) -> list[tuple[Query, Preset]]:
            some = requests[start : start + AT_ONCE]
            return [(self._examples.query(it.like, it.unlike, it.region), it.preset) for it in some]

        found, ranker, present = ManyResults(), self._ranker, asked(0)
        ranker.expect(ranker.prepare(present))
        while present:
            coming = asked(len(found) + len(present))
            with beside(partial(ranker.prepare, coming), ranker.jobs) as prepared:
                for query, _ in present:
                    progress(Progress("Searching", len(found), len(requests)))
                    found.append(self.search(requests[len(found)], labels, progress, query))
                ranker.expect(prepared())
            present = coming
        return found

    def search(
        self,
        request: SearchRequest,
        labels: Callable[[], Labels],
        progress: OnProgress,
        prepared: Query | None = None,
    ) -> Results:
        with self._lock:
            kind = request.preset, request.has_words, request.likes_pictures
            if self._serving is None or self._serving[0] != kind:
                self._serving = kind, self._served(request)
            preset, coverage = self._serving[1]
            query = prepared or self._examples.query(request.like, request.unlike, request.region)
            allowed = self._allowed(request.scope)
            words = WordSearch(self._ranker, query, preset, allowed) if request.has_words else None

            def by_pictures(pictures: Query, count: int, among: Mask | None) -> Ranking:
                return self._ranker.rank(pictures, preset, count, among, labels, progress)

            def best(count: int) -> Ranking:
                return (
                    words.rank(count, by_pictures) if words else by_pictures(query, count, allowed)
                )

            copies: dict[int, Indices] = {}
            if request.fold_copies or request.fold_versions:
                ranking, copies = self._copy_folder().fold(
                    best, request.top, request.fold_versions, progress
                )
            else:
                ranking = best(request.top)
            explain = words.explain if words else partial(self._ranker.explain, query, preset)
            reasons = explain(ranking)
        names, scores = self.snapshot.names, ranking.scores.tolist()
        shown = [names[image] for image in ranking.images.tolist()]
        distances = [(reason.name, reason.distances.tolist()) for reason in reasons]
        shares = [(reason.name, reason.shares.tolist()) for reason in reasons]
        hits = [
            Hit(
                rank=at + 1,
                path=self._folder / shown[at],
                name=shown[at],
                score=scores[at],
                distances={name: values[at] for name, values in distances},
                shares={name: values[at] for name, values in shares},
                copies=tuple(names[copy] for copy in copies.get(image, ())),
                match=ranking.match(at),
            )
            for at, image in enumerate(ranking.images.tolist())
        ]
        on_words = words.notes if words else ()
        notes = *filter(None, [coverage.note]), *preset.notes, *on_words, *ranking.notes
        return Results(
            hits,
            notes,
            ranking.prediction,
            coverage,
            nothing_close=bool(words and words.nothing_close),
            aside=tuple(descriptor.name for descriptor in request.aside),
            examples=request.like,
        )

    def _served(self, request: SearchRequest) -> tuple[Preset, Coverage]:
        """The part of the preset that has rows enough. Words cannot do without their readers."""
        preset = request.preset
        coverage = coverage_of(self.snapshot, preset.weighted)
        if request.has_words:
            reading = readers(preset)
            if not request.likes_pictures or {*reading.weighted} <= {*coverage.left_out}:
                preset, coverage = reading, coverage_of(self.snapshot, reading.weighted)
        return preset.without(coverage.left_out), coverage

    def _allowed(self, scope: Scope | None) -> Mask | None:
        if scope is None or scope == Scope():
            return None
        if scope not in self._scoped:
            self._scoped = {scope: scope.mask(self.snapshot.names, self.snapshot.dates)}
        return self._scoped[scope]
