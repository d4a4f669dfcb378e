"""What reading and comparing files has shown, kept beside the index for the next search.

Each finding is keyed by the contents that it is about, so none goes out of date. All of them can
be worked out again, so trouble with their file only costs time.
"""

import json
import sqlite3
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from cbir_gui.images.decode import DECODER_REVISION, DECODER_VERSION
from cbir_gui.store.digests import digest_of

T = TypeVar("T")
Key = tuple[int, ...]

FILE_NAME = "comparisons.sqlite"
#: Past this size, which pictures that are long gone add to, it starts afresh.
MOST_BYTES = 512 << 20
_UNSAVED = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS findings (key BLOB PRIMARY KEY, json TEXT)"


@dataclass(frozen=True)
class FindingTopic(Generic[T]):
    """A kind of finding, with the ways to and from JSON's types."""

    name: str
    pack: Callable[[T], Any]
    unpack: Callable[[Any], T]


class Findings:
    """Open for one search, and for all its threads. What a stopped search has found is kept."""

    def __init__(self, location: Path | None) -> None:
        """Without the ``location`` of an index, they last for this search alone."""
        self._file = location and location / FILE_NAME
        self._known: dict[tuple[str, Key], Any] = {}
        self._unsaved: list[tuple[bytes, str]] = []
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        if self._file is None:
            return self
        with self._guarded():
            if self._file.exists() and self._file.stat().st_size > MOST_BYTES:
                self._file.unlink()
            self._connection = sqlite3.connect(self._file, 1, check_same_thread=False)
            self._connection.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        return self

    def __exit__(self, *_: object) -> None:
        self._save()
        self._close()

    def recall(self, topic: FindingTopic[T], key: Key, find: Callable[[], T]) -> T:
        if (known := self.get(topic, key)) is None:
            self.put(topic, key, known := find())
        return known

    def get(self, topic: FindingTopic[T], key: Key) -> T | None:
        known: T | None = self._known.get((topic.name, key))
        if known is not None:
            return known
        with self._guarded():
            if self._connection:
                query = "SELECT json FROM findings WHERE key = ?"
                for (text,) in self._connection.execute(query, [_stored_key(topic, key)]):
                    known = self._known[topic.name, key] = topic.unpack(json.loads(text))
        return known

    def put(self, topic: FindingTopic[T], key: Key, value: T) -> None:
        self._known[topic.name, key] = value
        row = _stored_key(topic, key), json.dumps(topic.pack(value))
        with self._lock:
            self._unsaved.append(row)
        if len(self._unsaved) >= _UNSAVED:
            self._save()

    def _save(self) -> None:
        with self._guarded():
            rows, self._unsaved = self._unsaved, []
            if rows and self._connection:
                with self._connection:
                    self._connection.executemany("REPLACE INTO findings VALUES (?, ?)", rows)

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.OperationalError, OSError):  # It is busy, full or read-only.
                self._close()
            except (sqlite3.Error, ValueError, LookupError, TypeError):  # It is damaged.
                self._close()
                if self._file:
                    with suppress(OSError):
                        self._file.unlink()


def _stored_key(topic: FindingTopic[T], key: Key) -> bytes:
    parts = _checks(), *key
    return topic.name.encode() + struct.pack(f">{len(parts)}Q", *parts)


@cache
def _checks() -> int:
    """A verdict must not outlive the code that gave it."""
    here = Path(__file__).parent
    images = here.parents[1] / "images"
    sources = *here.glob("*.py"), *images.glob("inventory.py"), *images.glob("annotations.py")
    versions = f"{DECODER_VERSION} {DECODER_REVISION}"
    return digest_of([versions.encode(), *map(Path.read_bytes, sorted(sources))])
