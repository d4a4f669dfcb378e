"""What a search sees of a collection."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.keypoints.postings import Postings
from cbir_gui.images.stamps import STAMP, Stamp
from cbir_gui.store.catalog import Catalog
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.digests import Digests, digest_of_file, positions
from cbir_gui.store.index import Index
from cbir_gui.store.names import encode
from cbir_gui.store.stacked_rows import Rows
from cbir_gui.store.vector_sets import load_vector_set


@dataclass(frozen=True)
class Column:
    """Image ``i`` has the row ``rows[slots[i]]`` if ``present[i]``; its slot is 0 otherwise."""

    rows: Rows
    slots: Indices
    present: Mask

    @cached_property
    def is_empty(self) -> bool:
        return not self.present.any()


class Snapshot:
    """The readable images of a collection at one moment.

    It never changes, may be shared between threads, and stays valid whatever writers do.
    Images are in the order of their rows, so that a scan is sequential. Exact copies are
    adjacent, in the order of their names. ``dates`` are wall-clock times, counted as if in UTC:
    when the photograph was taken, by itself or by a sidecar, or else when its file was modified.
    ``sizes`` and ``mtimes``, in nanoseconds, are those of the files when they were read.

    It leaves out ``unreachable`` pictures, which lie under the ``offline`` subfolders and links.
    """

    #: Of several folders: what the names in each start with, and those that are offline.
    roots: tuple[str, ...] = ()
    offline_folders: tuple[str, ...] = ()

    def __init__(self, index: Index, files: Indices | None = None) -> None:
        catalog = index.catalog
        self._index = index
        self._files = _scan_order(catalog) if files is None else files
        self._slots = catalog.files["slot"][self._files]
        self._columns: dict[Descriptor, Column] = {}
        self._postings: dict[ColumnKey, list[tuple[slice, Postings]]] = {}
        #: How many more pictures the last update found, and has not read.
        self.unread = catalog.header.unread

        contents = catalog.contents.take(self._slots)
        modified = catalog.files["date"][self._files]
        self.unreachable = int((~catalog.reachable).sum())
        self.offline = catalog.header.offline
        self.names = catalog.names.take(self._files)
        self.digests: Digests = frozen(contents["digest"].astype(np.uint64))
        self.sizes = frozen(catalog.files["size"][self._files])
        self.mtimes = frozen(catalog.files["modified"][self._files])
        self.widths = frozen(contents["width"].astype(np.int64))
        self.heights = frozen(contents["height"].astype(np.int64))
        self.dates = frozen(np.where(np.isnan(contents["taken"]), modified, contents["taken"]))

    def __len__(self) -> int:
        return len(self._files)

    @cached_property
    def failed(self) -> Mask:
        """The images whose file could not be read or described at the last try."""
        mask = np.zeros(len(self), bool)
        mask[[it for it in map(self.find, self._index.catalog.failures) if it is not None]] = True
        return mask

    @cached_property
    def _by_key(self) -> tuple[Array, Indices]:
        keys = self._index.catalog.files["key"][self._files]
        order = np.argsort(keys)
        return keys[order], order

    def find(self, name: str) -> int | None:
        """The image of that name."""
        keys, order = self._by_key
        key = np.uint32(zlib.crc32(encode(name)))
        candidates = order[keys.searchsorted(key) : keys.searchsorted(key, "right")]
        return next((image for image in candidates.tolist() if self.names[image] == name), None)

    def stamp(self, image: int) -> Stamp:
        """That of the image's file when it was read."""
        return self._index.catalog.stamp(self._files[image])

    def stamps(self) -> Array:
        """Those of all images."""
        files, stamps = self._index.catalog.files, np.empty(len(self), STAMP)
        for field in Stamp._fields:
            stamps[field] = files[field][self._files]
        return stamps

    def is_stale(self, image: int, path: Path) -> bool:
        """Whether the image's file has come to hold something else. One out of reach has not."""
        try:
            stamp, stored = Stamp.of(path), self.stamp(image)
            return stamp != stored and digest_of_file(path) != self.digests[image]
        except OSError:
            return False

    def column(self, descriptor: Descriptor) -> Column:
        """A descriptor's rows. None is present if it was never computed."""
        if descriptor not in self._columns:
            if not descriptor.computed:
                imported = load_vector_set(descriptor.name)
                rows, numbers = imported.vectors, positions(self.digests, imported.digests)
            else:
                key = ColumnKey.of(descriptor)
                rows = self._index.rows.get(key, frozen(np.empty((0, 0), np.uint8)))
                numbers = self._index.row_numbers(key)[self._slots]
            column = Column(rows, frozen(numbers.clip(min=0)), frozen(numbers >= 0))
            self._columns.setdefault(descriptor, column)
        return self._columns[descriptor]

    def postings(self, descriptor: Descriptor, images: Indices) -> list[tuple[Postings, Array]]:
        """A column's inverted file in parts, each with the image of each of its rows.

        No two of ``images`` may share a row. The row of any other has -1, and is ignored.
        """
        column = self.column(descriptor)
        image_of = np.full(len(column.rows), -1, np.int32)
        image_of[column.slots[images]] = images
        return [(postings, image_of[rows]) for rows, postings in self.segments(descriptor)]

    def segments(self, descriptor: Descriptor) -> list[tuple[slice, Postings]]:
        """Ranges that cover a column's rows, with their postings."""
        if (key := ColumnKey.of(descriptor)) not in self._postings:
            stored = key in self._index.rows
            self._postings[key] = [*self._index.inverted_file(key).read()] if stored else []
        return self._postings[key]

    def subset(self, images: Indices) -> "Snapshot":
        """Those images, in the order given."""
        return Snapshot(self._index, self._files[images])


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def _scan_order(catalog: Catalog) -> Indices:
    slots, reachable = catalog.files["slot"], np.flatnonzero(catalog.reachable)
    order = reachable[np.argsort(slots[reachable], kind="stable")]
    shared = np.flatnonzero(np.bincount(slots)[slots[order]] > 1)
    copies = order[shared]
    names = np.array([encode(name) for name in catalog.names.take(copies)], np.bytes_)
    by_name = np.argsort(names, kind="stable")
    order[shared] = copies[by_name][np.argsort(slots[copies[by_name]], kind="stable")]
    return order
