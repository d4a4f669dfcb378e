"""The one writer of an index: write rows, flush them, then commit the catalog."""

import math
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cbir_gui.arrays import Array, Indices
from cbir_gui.errors import CbirError
from cbir_gui.images import decode
from cbir_gui.images.stamps import Stamp
from cbir_gui.lock import locked
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.store import catalog
from cbir_gui.store.catalog import (
    CONTENT,
    FILE,
    NUMBER,
    REVIEW,
    Catalog,
    DamagedError,
    Failure,
    Header,
)
from cbir_gui.store.columns import ColumnFile, ColumnKey
from cbir_gui.store.compaction import sweep
from cbir_gui.store.index import Index
from cbir_gui.store.inverted_file import InvertedFile
from cbir_gui.store.names import encode, pack
from cbir_gui.store.store import Store
from cbir_gui.store.trust import Trust

WAITING = "Waiting for other indexing to end"
WRITE_ERRORS = (OSError, sqlite3.Error)

#: The type and the width of a column's rows.
Layout = tuple[np.dtype[Any], int]


@dataclass(frozen=True)
class Content:
    """What a file holds: the hash of its bytes, its upright size, and when it was taken."""

    digest: int
    width: int
    height: int
    taken: float | None = None
    #: That of the decoder which read it.
    revision: int = decode.DECODER_REVISION


class Writer:
    """Collects changes, of which ``commit`` keeps all or none. Get one from ``writing``.

    After an exception from any of its methods, it must not be used again.
    """

    def __init__(self, index: Index, waited: bool) -> None:
        stored = index.catalog
        #: Whether another writer had the index first, so that time has passed.
        self.waited = waited
        self.location = index.location
        self._header = stored.header
        self._columns = dict(stored.header.columns)
        #: As the header has them. They may be set.
        self.trust: Trust = stored.header.trust
        self.offline = stored.header.offline
        self._slot_count = len(stored.contents)
        self._entry_count = stored.entry_count
        self._stored_files = stored.files
        self._stored_entries = stored.entries
        # Generators and not zip, so that other threads get the GIL while these are filled.
        self._entries = {name: int(stored.entries[i]) for i, name in enumerate(stored.names)}
        #: The slot of each known digest, and for each column whether a slot has its row.
        self.slots = {int(digest): slot for slot, digest in enumerate(stored.contents["digest"])}
        self.filled = {key: bytearray((index.row_numbers(key) >= 0).data) for key in self._columns}
        self.failures = dict(stored.failures)
        #: The new files that are still to be read. Each commit records how many.
        self.unread: set[str] = set()
        earlier = stored.contents[stored.contents["revision"] != decode.DECODER_REVISION]
        #: The digests that another revision of the decoder read, with the date that it found.
        self.unreviewed: dict[int, float] = {
            int(digest): float(taken)
            for digest, taken in zip(earlier["digest"], earlier["taken"], strict=True)
            if stored.contents["revision"][self.slots[int(digest)]] != decode.DECODER_REVISION
        }
        #: The names of the files that have come to hold another content.
        self.edited: list[str] = []
        self._begin()

    def add_content(self, content: Content) -> None:
        if content.digest not in self.slots:
            self.slots[content.digest] = self._slot_count
            self._slot_count += 1
            taken = math.nan if content.taken is None else content.taken
            size = content.width, content.height
            self._contents.append((content.digest, taken, *size, content.revision))
            if content.revision != decode.DECODER_REVISION:
                self.unreviewed[content.digest] = taken

    def keep_content(self, digest: int, taken: float | None) -> None:
        """Say that today's decoder gives an unreviewed content the same pixels, or a date too."""
        if (known := self.unreviewed.pop(digest, None)) is not None:
            date = known if taken is None else taken
            self._reviews.append((self.slots[digest], date, decode.DECODER_REVISION))

    def retire_content(self, digest: int) -> None:
        """Say that it gives other pixels. Committed rows never change, so it needs a new slot."""
        if self.unreviewed.pop(digest, None) is not None:
            del self.slots[digest]

    def add_file(self, name: str, stamp: Stamp, digest: int) -> None:
        """Say that a file holds a content that is known."""
        slot = self.slots[digest]
        self.unread.discard(name)
        if (stored := self._stored(name)) is not None:
            if stored["slot"] != slot:
                self.edited.append(name)
            elif stored.item()[: len(stamp)] == stamp and not stored["offline"]:
                return
        key = zlib.crc32(encode(name))
        self._put(name, (*stamp, wall_clock(stamp.modified), slot, key, 0, 0))

    def revise_files(self, stored: Catalog, files: Indices, **fields: Array | int) -> None:
        """Set some fields of the records of these files, which are as ``stored`` has them."""
        records = stored.files[files]
        for field, values in fields.items():
            records[field] = values
        for name, record in zip(stored.names.take(files), records, strict=True):
            self._put(name, record.item())

    def drop_file(self, name: str) -> None:
        """Its rows stay until the index is compacted, in case it turns up under another name."""
        if name in self._entries:
            self._dropped.append(self._entries.pop(name))

    def layout(self, key: ColumnKey) -> Layout | None:
        """What a column's rows must be like, once it has any."""
        column = self._columns.get(key)
        return (np.dtype(column.dtype), column.width) if column else None

    def fits(self, key: ColumnKey, rows: Array) -> bool:
        return self.layout(key) in (None, (rows.dtype, rows.shape[1]))

    def add_rows(self, key: ColumnKey, digests: Sequence[int], rows: Array) -> None:
        """Write one row for each of some known contents, but for those that have theirs."""
        if not self.fits(key, rows):
            raise ValueError(f"these rows do not fit the column of {key.name}")
        filled = self.filled.setdefault(key, bytearray())
        filled.extend(bytes(self._slot_count - len(filled)))
        fresh = {}
        for row, digest in enumerate(digests):
            if not filled[slot := self.slots[digest]]:
                filled[slot] = True
                fresh[slot] = row
        if fresh:
            column = self._columns.get(key) or ColumnFile.like(rows)
            if len(fresh) < len(rows):
                rows = rows[list(fresh.values())]
            self._columns[key] = column.append(self.location, rows)
            self._row_slots[column.file] += fresh

    def set_failure(self, name: str, failure: Failure | None) -> None:
        if failure:
            self.unread.discard(name)
        if self.failures.get(name) != failure:
            self._failures[name] = failure
            if failure is None:
                del self.failures[name]
            else:
                self.failures[name] = failure

    def drop_column(self, key: ColumnKey) -> None:
        del self._columns[key], self.filled[key]

    def commit(self) -> None:
        """Write nothing if nothing has changed."""
        header = replace(
            self._header,
            images=len(self._entries),
            unread=len(self.unread),
            columns=dict(self._columns),
            trust=self.trust,
            offline=self.offline,
        )
        additions = {
            "names": pack(self._names),
            "files": np.array(self._files, FILE).tobytes(),
            "contents": np.array(self._contents, CONTENT).tobytes(),
            "reviews": np.array(self._reviews, REVIEW).tobytes(),
            "dropped": np.array(self._dropped, NUMBER).tobytes(),
            **{file: np.array(slots, NUMBER).tobytes() for file, slots in self._row_slots.items()},
        }
        if header != self._header or self._failures or any(additions.values()):
            catalog.commit(self.location, header, additions, self._failures)
            self._header = header
        self._begin()

    def invert(self, key: ColumnKey, progress: OnProgress = unwatched) -> None:
        """Bring a column's inverted file up to the last commit."""
        column = self._header.columns.get(key)
        if column and (rows := column.map(self.location)) is not None:
            InvertedFile(self.location, column, rows).update(progress)

    def _begin(self) -> None:
        self._names: list[bytes] = []
        self._files: list[tuple[float, ...]] = []
        self._contents: list[tuple[int, float, int, int, int]] = []
        self._reviews: list[tuple[int, float, int]] = []
        self._dropped: list[int] = []
        self._row_slots: dict[str, list[int]] = defaultdict(list)
        self._failures: dict[str, Failure | None] = {}

    def _put(self, name: str, record: tuple[float, ...]) -> None:
        self.drop_file(name)
        self._entries[name] = self._entry_count
        self._entry_count += 1
        self._names.append(encode(name))
        self._files.append(record)

    def _stored(self, name: str) -> np.void | None:
        """A file's record, if it is one that this writer began with."""
        if name not in self._entries:
            return None
        position = self._stored_entries.searchsorted(self._entries[name])
        return self._stored_files[position] if position < len(self._stored_files) else None


@contextmanager
def writing(store: Store, progress: OnProgress = unwatched) -> Iterator[Writer]:
    """Wait for other writers, repair the index, and give its writer. The caller commits."""
    try:
        with locked(store.location, lambda: progress(Progress(WAITING))) as waited:
            _repair(store, progress)
            try:
                yield Writer(store.index(), waited)
            finally:
                sweep(store.location)
    except WRITE_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise CbirError(
            f"The index in {store.location} cannot be written: {reason}. Finished work is kept."
        ) from error


def _repair(store: Store, progress: OnProgress) -> None:
    """Leave a sound catalog of this format and decoder, which names only columns that are sound."""
    location, index = store.location, store.reload()
    header = index.catalog.header
    usable = header.decoder == decode.DECODER_VERSION
    if usable:
        try:
            catalog.check_catalog(location)
        except DamagedError:
            store.note_damage()
            usable = False
    if not usable:
        location.mkdir(exist_ok=True)
        catalog.create_catalog(location, Header(str(store.folder), decode.DECODER_VERSION))
    else:
        columns = {}
        for key, rows in index.rows.items():
            column = header.columns[key]
            stamp = column.current_stamp(location)
            if stamp == column.stamp or column.matches(rows, progress):
                columns[key] = replace(column, stamp=stamp)
            else:
                store.note_damage()
        repaired = replace(header, folder=str(store.folder), columns=columns)
        if index.catalog.version != catalog.FORMAT_VERSION:
            catalog.rewrite(location, index.catalog, repaired)
        elif repaired != header:
            catalog.commit(location, repaired, {}, {})
    sweep(location)


def wall_clock(mtime: int) -> float:
    """A time in nanoseconds as this computer's clock showed it, in seconds as if in UTC."""
    seconds = mtime / 1e9
    # Windows has no local time before 1970.
    return seconds + time.localtime(max(seconds, 86400)).tm_gmtoff
