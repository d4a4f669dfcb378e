"""Keeping the index up to date, and knowing how far it is."""

import os
from collections.abc import Sequence

from cbir_gui.errors import CbirError
from cbir_gui.facade.base import OpenFolder, PresetChoice, Weights
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.walk import Listing
from cbir_gui.indexing.coverage import Coverage, coverage_of
from cbir_gui.indexing.each_folder import update_all
from cbir_gui.indexing.folder_stores import is_offline
from cbir_gui.indexing.update import Update, estimate_seconds, update
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import Preset
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.store import Store
from cbir_gui.threads import limit_threads


class Indexing(OpenFolder):
    def update(
        self,
        preset: PresetChoice | Sequence[Descriptor] = "default",
        *,
        weights: Weights = None,
        jobs: int | None = None,
        cluster: str | None = None,
        listing: Listing | None = None,
        forget_offline: bool = False,
        download: bool = False,
        progress: OnProgress = unwatched,
    ) -> Update:
        """Bring each index up to date with its folder, for a preset's descriptors or for any.

        With ``forget_offline``, the rows that are kept for offline subfolders are dropped. With
        ``download``, pictures that are only in the cloud are read too, which downloads them.
        """
        if isinstance(preset, Preset | str | os.PathLike):
            descriptors: Sequence[Descriptor] = self.preset(preset, weights).descriptors
        else:
            descriptors = preset
        for descriptor in descriptors:
            if descriptor.model and not descriptor.model.installed:
                descriptor.model.install(None, progress)
        jobs = self._jobs if jobs is None else jobs

        def update_one(store: Store, listing: Listing | None, progress: OnProgress) -> Update:
            return update(
                store,
                descriptors,
                jobs=jobs,
                cluster=cluster,
                listing=listing,
                forget_offline=forget_offline,
                download=download,
                progress=progress,
            )

        summary = update_all(self.stores, descriptors, update_one, listing, progress)
        self._must_look = False
        if self._on_update:
            self._on_update(summary)
        return summary

    def coverage(self, preset: PresetChoice = "default") -> Coverage:
        """How much of the collection a search with this preset would reach now."""
        return coverage_of(self.snapshot(), self.preset(preset).weighted)

    def quick_part(self, preset: Preset) -> Preset:
        """What to index first: the preset, less any slow descriptor that has yet to catch up."""
        behind = self.coverage(preset).left_out if len(self) else preset.descriptors
        quick = preset.without([descriptor for descriptor in behind if descriptor.slow])
        return quick if any(one.computed for one in quick.weighted) else preset

    def estimate_seconds(self, preset: PresetChoice) -> float:
        descriptors = self.preset(preset).descriptors
        online = (store for store in self.stores if not is_offline(store))
        with limit_threads(self._jobs):
            return sum((estimate_seconds(store, descriptors) for store in online), 0.0)

    def _ready(
        self,
        descriptors: Sequence[Descriptor],
        progress: OnProgress,
        listing: Listing | None = None,
    ) -> Snapshot:
        """A snapshot that has images, and rows of at least one of these descriptors."""
        snapshot = self.snapshot()
        lacks = self._compute and (
            not len(snapshot) or coverage_of(snapshot, descriptors).unfinished
        )
        # While the folder is away, each search would otherwise begin with an update in vain.
        if self._must_look or (lacks and not all(map(is_offline, self.stores))):
            self.update(descriptors, listing=listing, progress=progress)
            snapshot = self.snapshot()
        if not len(snapshot):
            problem = "holds no readable pictures" if self._compute else "is not indexed yet"
            raise CbirError(f"{self.folders} {problem}.")
        self._require_rows(snapshot, descriptors, every=False)
        return snapshot

    def _require_rows(
        self, snapshot: Snapshot, descriptors: Sequence[Descriptor], *, every: bool
    ) -> None:
        """``every`` spares what a stage applies, since a ranking can do without that."""
        absent = [d for d in descriptors if d.computed and snapshot.column(d).is_empty]
        if any(every and not d.stage for d in absent) or 0 < len(absent) == len(descriptors):
            names = ", ".join(descriptor.name for descriptor in absent)
            raise CbirError(f"{self.folders} is not indexed for {names}.")
