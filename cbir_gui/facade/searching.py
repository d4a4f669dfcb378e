"""Searching, and looking into why a hit matched."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING

from cbir_gui.arrays import Bytes
from cbir_gui.errors import UsageError
from cbir_gui.facade.base import Location, PresetChoice, Weights
from cbir_gui.facade.indexing import Indexing
from cbir_gui.features.descriptor import Descriptor, Text
from cbir_gui.features.panels.kinds import PanelPair
from cbir_gui.images.decode import ImageSource, decode
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.examples import Region, Source, load_picture
from cbir_gui.retrieval.hits import ManyResults, Results
from cbir_gui.retrieval.presets import descriptor_named
from cbir_gui.retrieval.scope import Scope
from cbir_gui.retrieval.search import SearchRequest, SnapshotSearcher
from cbir_gui.retrieval.words import WORDS_PRESET
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import limit_threads

if TYPE_CHECKING:
    from cbir_gui.retrieval.duplicates.folding import CopyFolder

Sources = Source | Sequence[Source]


class Searching(Indexing):
    def search(
        self,
        query: Sources,
        top: int = 20,
        *,
        preset: PresetChoice | None = None,
        weights: Weights = None,
        rerank: bool | None = None,
        unlike: Sources = (),
        region: Region | None = None,
        scope: Scope | None = None,
        fold_copies: bool = False,
        fold_versions: bool = False,
        labels: Location = "auto",
        compute: bool = True,
        progress: OnProgress = unwatched,
    ) -> Results:
        """The images most like the query: a path, a Pillow image, an array, ``Text``, or several.

        The preset is ``default`` unless one is named, or ``words`` if there is any ``Text``.
        With ``compute=False`` whatever is indexed so far is searched, even if that is nothing.
        """
        liked, unliked = ([*map(self._locate, _several(some))] for some in (query, unlike))
        chosen = self.preset(
            _usual([*liked, *unliked]) if preset is None else preset, weights, rerank
        )
        request = SearchRequest(
            liked, unliked, region, chosen, top, self._scoped(scope), fold_copies, fold_versions
        )
        if compute:
            self._try_out(request.like)
        snapshot = self._ready(chosen.descriptors, progress) if compute else self.snapshot()
        with limit_threads(self._jobs):
            searcher = self._searcher
            if searcher is None or searcher.snapshot is not snapshot:
                searcher = self._searcher = SnapshotSearcher(self.folder, snapshot, self._folding)
            return searcher.search(request, lambda: self.labels(labels, snapshot.names), progress)

    def search_many(
        self,
        queries: Iterable[Sources],
        top: int = 20,
        *,
        preset: PresetChoice | None = None,
        weights: Weights = None,
        rerank: bool | None = None,
        scope: Scope | None = None,
        fold_copies: bool = False,
        fold_versions: bool = False,
        labels: Location = "auto",
        progress: OnProgress = unwatched,
    ) -> ManyResults:
        """What ``search`` gives for each query, and quicker, as they share their work."""
        is_one = isinstance(queries, str | bytes) or getattr(queries, "ndim", 1) in (2, 3)
        if is_one or not isinstance(queries, Iterable):
            raise UsageError("search_many takes a list of queries. For one, use search.")
        each = [[*map(self._locate, _several(query))] for query in queries]
        choices = [_usual(liked) if preset is None else preset for liked in each]
        chosen = {choice: self.preset(choice, weights, rerank) for choice in {*choices}}
        settings = top, self._scoped(scope), fold_copies, fold_versions
        requests = [
            SearchRequest(liked, (), None, chosen[choice], *settings)
            for liked, choice in zip(each, choices, strict=True)
        ]
        if not requests:
            return ManyResults()
        self._try_out(each[0])
        snapshot = self._ready([d for one in chosen.values() for d in one.descriptors], progress)
        classes = cache(partial(self.labels, labels, snapshot.names))
        with limit_threads(self._jobs):
            searcher = SnapshotSearcher(self.folder, snapshot, self._folding, batch=True)
            return searcher.search_many(requests, classes, progress)

    def scope(
        self, subfolder: Location = "", since: date | None = None, until: date | None = None
    ) -> Scope:
        """A limit to a subfolder, however it was typed, and to a range of days."""
        return Scope(self._subfolder(subfolder), since, until)

    def inspect(
        self,
        query: ImageSource,
        hit: ImageSource,
        descriptor: Descriptor | str,
        region: Region | None = None,
    ) -> tuple[PanelPair, ...]:
        """What one descriptor sees in a query and in a hit."""
        descriptor = descriptor_named(descriptor) if isinstance(descriptor, str) else descriptor
        return descriptor.inspect(
            load_picture(self._locate(query), region), load_picture(self._locate(hit))
        )

    @property
    def _folding(self) -> Callable[[Snapshot], "CopyFolder"]:
        """It does not refer to the collection, which would then be freed late with its files."""
        folder, location = self.folder, self._findings_location

        def decoded(name: str, long_side: int) -> Bytes:
            return decode(folder / name, long_side, preview=True).rgb

        thumbnail = self.stores.thumbnail if self._compute else decoded

        def folding(snapshot: Snapshot) -> "CopyFolder":
            from cbir_gui.retrieval.duplicates.folding import CopyFolder

            return CopyFolder(folder, snapshot, thumbnail, location)

        return folding

    def _try_out(self, sources: Sequence[Source]) -> None:
        """A mistyped query must not come to light only after a long indexing."""
        if self._compute and self._searcher is None and not len(self):
            for source in sources:
                if not isinstance(source, Text):
                    load_picture(source)


def _usual(sources: Sequence[Source]) -> str:
    return WORDS_PRESET if any(isinstance(source, Text) for source in sources) else "default"


def _several(sources: Sources) -> Sequence[Source]:
    several = isinstance(sources, Sequence) and not isinstance(sources, str | bytes)
    return sources if several else [sources]  # type: ignore[return-value, list-item]
