"""What there is to see in a collection, and how it is shown."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from cbir_gui.arrays import Bytes
from cbir_gui.errors import CbirError
from cbir_gui.evaluation.judging import Classes
from cbir_gui.facade.base import PresetChoice
from cbir_gui.facade.indexing import Indexing
from cbir_gui.features import registry
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.decode import decode
from cbir_gui.images.labels.across_folders import is_numbered_as_wang
from cbir_gui.images.labels.layouts import WANG_CLASS_SIZE
from cbir_gui.images.walk import EXTENSIONS, printable
from cbir_gui.indexing.coverage import STRAGGLERS
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.retrieval.gallery import Gallery
from cbir_gui.retrieval.picture_map import PictureMap
from cbir_gui.retrieval.presets import Preset
from cbir_gui.retrieval.serving import Serving
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.vectors import imported_descriptors
from cbir_gui.threads import limit_threads

SHAPE_SAMPLES = 9

_galleries: WeakKeyDictionary[Snapshot, Gallery] = WeakKeyDictionary()


class Browsing(Indexing):
    EXTENSIONS = EXTENSIONS
    WANG_CLASS_SIZE = WANG_CLASS_SIZE
    decode = staticmethod(decode)
    load_picture = staticmethod(load_picture)
    printable = staticmethod(printable)
    color_of = staticmethod(registry.color_of)

    def descriptors(self) -> dict[str, Descriptor]:
        """All that can have a slider here, with the imported vectors that cover any image."""
        snapshot = self.snapshot()
        imported = imported_descriptors().items()
        here = {name: one for name, one in imported if not snapshot.column(one).is_empty}
        return registry.available() | here

    def gallery(self) -> Gallery:
        """The indexed pictures. It is the same object for as long as the index does not change."""
        if (snapshot := self.snapshot()) not in _galleries:
            aspects = snapshot.widths / snapshot.heights.clip(1)
            gallery = Gallery.sorted(snapshot.names, snapshot.dates, aspects, self.folders)
            _galleries.setdefault(snapshot, gallery)
        return _galleries[snapshot]

    def aspects(self, names: Iterable[str]) -> dict[str, float]:
        """The width over the height of those that are indexed."""
        snapshot = self.snapshot()
        return {
            name: float(snapshot.widths[image] / max(snapshot.heights[image], 1))
            for name in names
            if (image := snapshot.find(name)) is not None
        }

    def maps(
        self,
        preset: PresetChoice = "default",
        before: PictureMap | None = None,
        progress: OnProgress = unwatched,
    ) -> Iterator[PictureMap]:
        """A map of what is indexed, and for a large collection then a sharper one.

        What the preset leaves alone stays about where it was on the map ``before``.
        """
        from cbir_gui.retrieval.map_layout import lay_out_map

        chosen = self.preset(preset)
        chosen = chosen.without(self.coverage(chosen).left_out)
        with limit_threads(self._jobs, libraries=True):
            yield from lay_out_map(self.snapshot(), chosen, before, progress)

    def classes(self, source: str, names: Sequence[str]) -> Classes:
        """With no ``source``, only the WANG layout counts: most subfolders are years or trips."""
        source = source or ("numbered" if is_numbered_as_wang(self.folders, names) else "none")
        if source == "none":
            return Classes()
        labels = self.labels(source, names)
        numbered = zip(names, labels.classes.tolist(), strict=True)
        return Classes(source, labels, {name: labels.names[at] for name, at in numbered if at >= 0})

    def thumbnail(self, name: str, long_side: int) -> Bytes:
        """In place of a name, it takes the absolute path of a picture from outside."""
        return self.stores.thumbnail(name, long_side)

    def stand_in(self, name: str, long_side: int) -> Bytes | None:
        """A smaller picture to show meanwhile, if ``thumbnail`` would be slow and one is kept."""
        return self.stores.stand_in(name, long_side)

    def typical_aspect(self, gallery: Gallery) -> float | None:
        """The median width over height. Until they are indexed, a few pictures stand for all."""
        if gallery.names and gallery.is_read:
            return float(np.median(gallery.aspects))
        aspects: list[float] = []
        for name in gallery.names[:: len(gallery.names) // SHAPE_SAMPLES + 1]:
            with suppress(CbirError):
                height, width = self.thumbnail(name, 128).shape[:2]
                aspects.append(width / height)
        return sorted(aspects)[len(aspects) // 2] if aspects else None

    def serving(self, wanted: Preset, before: Serving | None) -> Serving:
        """``wanted``, or while much of it is still to be computed, the ranking before it."""
        if before is None or not (new := self.coverage(wanted)).unfinished:
            return Serving(wanted)
        old, switched = self.coverage(before.preset), before.preset.name != wanted.name
        if old.searched - new.searched <= max(1, STRAGGLERS * old.searched) and not (
            switched and new.left_out
        ):
            return Serving(wanted)
        awaited = wanted.title if switched else ", ".join(one.title for one in new.unfinished)
        note = f"This is the ranking of “{before.preset.title}”, until “{awaited}” is indexed."
        return Serving(before.preset.without(old.left_out), note)
