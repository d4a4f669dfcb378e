"""The folders and their open indexes, which every job needs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from cbir_gui.images.labels.across_folders import labels_across
from cbir_gui.images.labels.classes import Labels
from cbir_gui.images.walk import Listing, Problem
from cbir_gui.indexing.each_folder import about, list_all
from cbir_gui.indexing.folder_stores import FolderStores, is_offline
from cbir_gui.indexing.offline import unreachable_note
from cbir_gui.indexing.update import Update
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import Preset, load_preset
from cbir_gui.retrieval.scope import Scope
from cbir_gui.retrieval.search import SnapshotSearcher
from cbir_gui.store.snapshot import Snapshot

T = TypeVar("T")
Location = str | os.PathLike[str]
PresetChoice = Preset | Location
Weights = Mapping[str, float] | None


class OpenFolder:
    def __init__(
        self,
        folder: Location | Iterable[Location],
        *,
        jobs: int | None = None,
        compute: bool = True,
        on_update: Callable[[Update], None] | None = None,
    ) -> None:
        typed = [folder] if isinstance(folder, str | os.PathLike) else folder
        self.stores = FolderStores([Path(one) for one in typed])
        self.folders = self.stores.folders
        #: The first of them. ``folder / name`` is a picture's file, whichever folder has it.
        self.folder, self.store = self.stores[0].folder, self.stores[0]
        self._jobs, self._compute, self._on_update = jobs, compute, on_update
        # Beside indexed folders, one that is new would otherwise never be missed.
        any_new = self.folders.several and not all(len(it.snapshot()) for it in self.stores)
        self._must_look = compute and (on_update is not None or any_new)
        self._searcher: SnapshotSearcher | None = None

    def __len__(self) -> int:
        return len(self.snapshot())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        paths = [str(folder) for folder in self.folders]
        return f"Collection({paths if self.folders.several else paths[0]!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give back the index's files and memory. A later call opens it again."""
        self._searcher = None
        self.stores.close()

    @staticmethod
    def preset(choice: PresetChoice, weights: Weights = None, rerank: bool | None = None) -> Preset:
        """A preset, with its descriptors and weights or its re-ranking replaced where given."""
        chosen = choice if isinstance(choice, Preset) else load_preset(choice)
        if weights is not None:
            chosen = chosen.with_weights(weights)
        chosen.require_weight()
        return chosen if rerank is None else chosen.with_rerank(rerank)

    @property
    def notes(self) -> tuple[str, ...]:
        """What there is to say about the stored index, such as that it is damaged."""
        notes: list[str] = []
        for store in self.stores:
            own = [*store.notes, *filter(None, [unreachable_note(store.index().catalog)])]
            if self.folders.several:
                own = about(store, own + ["No picture is indexed yet."] * (not store.snapshot()))
            notes += own
        return tuple(notes)

    def offline_folders(self) -> tuple[Path, ...]:
        """Those that are missing or empty now. Their indexes can still be searched."""
        return self.stores.look_for_offline()

    def listing(self, progress: OnProgress = unwatched) -> Listing:
        return list_all(self.stores, progress)

    def snapshot(self) -> Snapshot:
        return self.stores.snapshot()

    def problems(self) -> tuple[Problem, ...]:
        return self.stores.problems()

    def labels(self, source: Location = "auto", names: Sequence[str] | None = None) -> Labels:
        names = self.snapshot().names if names is None else names
        return labels_across(self.folders, names, os.fspath(source))

    @property
    def _findings_location(self) -> Path | None:
        """Where comparisons of files are kept for the next search, if anything may be written."""
        return self.store.location if self._compute else None

    def _locate(self, source: T) -> T | Path:
        return self.folders.locate(source, lambda name: self.snapshot().find(name) is not None)

    def _subfolder(self, typed: Location) -> str:
        def is_known(subfolder: str) -> bool:
            found = self.stores.holder(subfolder)
            if found is None or not is_offline(found[0]):
                return False
            return not found[1] or any(
                it.startswith(f"{found[1]}/") for it in found[0].snapshot().names
            )

        return self.folders.subfolder(typed, is_known)

    def _scoped(self, scope: Scope | None) -> Scope | None:
        """With several folders, a relative subfolder is looked for in each."""
        scope = scope and replace(scope, subfolder=scope.subfolder.replace(os.sep, "/"))
        if scope and self.folders.several and not os.path.isabs(scope.subfolder):
            return replace(scope, subfolder=self._subfolder(scope.subfolder))
        return scope
