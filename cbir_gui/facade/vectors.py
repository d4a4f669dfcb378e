"""Vectors that come from other programs, and go to them."""

from pathlib import Path

from cbir_gui.facade.base import Location
from cbir_gui.facade.indexing import Indexing
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import descriptor_named
from cbir_gui.store import vectors
from cbir_gui.store.vectors import NamedVectors, VectorImport


class Vectors(Indexing):
    remove_vectors = staticmethod(vectors.remove_vectors)

    def import_vectors(
        self, file: Location, name: str | None = None, distance: str | None = None
    ) -> VectorImport:
        snapshot = self._ready([], unwatched)
        return vectors.import_vectors(snapshot, Path(file), name or Path(file).stem, distance)

    def export_vectors(
        self, descriptor: Descriptor | str, file: Location, progress: OnProgress = unwatched
    ) -> int:
        descriptor = descriptor_named(descriptor) if isinstance(descriptor, str) else descriptor
        return vectors.export_vectors(self._ready([descriptor], progress), descriptor, Path(file))

    def vectors(
        self, descriptor: Descriptor | str, progress: OnProgress = unwatched
    ) -> NamedVectors:
        """The pictures' names, and a descriptor's rows as an array of float32."""
        descriptor = descriptor_named(descriptor) if isinstance(descriptor, str) else descriptor
        return vectors.vectors_of(self._ready([descriptor], progress), descriptor)
