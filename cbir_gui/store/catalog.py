"""The SQLite catalog: which files there are, what they hold, and which rows each column has.

Its long lists are stored as checksummed chunks of packed records, one chunk a commit. With a
SQL row for each file, loading a million would take seconds, all of them under the GIL.
"""

import json
import os
import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.errors import CbirError
from cbir_gui.images.stamps import STAMP, Stamp
from cbir_gui.store import format_1
from cbir_gui.store.atomic_write import patiently
from cbir_gui.store.columns import ColumnFile, ColumnKey
from cbir_gui.store.names import Names, decode, encode
from cbir_gui.store.trust import Trust

FORMAT_VERSION = 2
FILE_NAME = "catalog.sqlite"
#: Marks an index that was removed while a reader had it mapped. Windows keeps such files for now.
REMOVED = "removed"

#: One for each distinct content. Its position in the list is its slot.
CONTENT = np.dtype(
    [
        ("digest", "<u8"),
        ("taken", "<f8"),
        ("width", "<u4"),
        ("height", "<u4"),
        ("revision", "<u2"),  # The decoder's, for which its rows and its date are right
    ]
)
#: What a later revision of the decoder says of a content whose rows it leaves as they are.
REVIEW = np.dtype([("slot", "<u4"), ("taken", "<f8"), ("revision", "<u2")])
#: One for each file. Its position in the list is its entry.
FILE = np.dtype(
    [
        *STAMP.descr,
        ("date", "<f8"),  # From a sidecar, or else ``modified``, on the wall clock
        ("slot", "<u4"),
        ("key", "<u4"),  # The CRC-32 of the name
        ("sidecars", "<u4"),  # The checksum of its folder's sidecars when it was dated
        ("offline", "<u4"),  # Since when it is out of reach, in seconds; or 0
    ]
)
#: A slot, or the entry of a file that was dropped.
NUMBER = np.dtype("<u4")

_CHUNK_BYTES = 1 << 20
# SQLite also reports a failed allocation as a bad schema, or as a page that it could not check.
_NO_MEMORY = re.compile(
    rf"out of memory|error code=({sqlite3.SQLITE_NOMEM}|{sqlite3.SQLITE_IOERR_NOMEM})\b"
)
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE header (json BLOB NOT NULL, checksum INTEGER NOT NULL);
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, list TEXT NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL
    );
    CREATE TABLE failures (name BLOB PRIMARY KEY, json BLOB NOT NULL) WITHOUT ROWID;
    COMMIT;
"""


class DamagedError(CbirError):
    """The catalog is not what was written."""


@dataclass(frozen=True)
class Failure:
    """Why a file is a problem. Unless ``retry``, it stands while the file is unchanged."""

    reason: str
    retry: bool = True
    stamp: Stamp = field(default_factory=Stamp)
    #: The descriptor that failed, if the picture itself could be read.
    descriptor: str = ""
    #: The decoder's. A later one may be able to read the file.
    revision: int = 0


@dataclass(frozen=True)
class Header:
    """What each commit replaces. ``revision`` tells a reader whether to load the rest again."""

    folder: str = ""
    decoder: int = 0
    images: int = 0
    columns: Mapping[ColumnKey, ColumnFile] = field(default_factory=dict)
    revision: str = ""
    #: Files that an update has found, and not yet read.
    unread: int = 0
    trust: Trust = field(default_factory=Trust)
    #: The subfolders and links under which files are out of reach.
    offline: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalog:
    """All of a catalog at one commit. ``names``, ``files`` and ``entries`` omit dropped files."""

    header: Header
    names: Names
    files: Array
    entries: Indices
    entry_count: int
    contents: Array
    #: For each column, the slot of each of its rows.
    slots: Mapping[ColumnKey, Array]
    failures: Mapping[str, Failure]
    chunk_count: int
    #: The format in which it is stored.
    version: int

    @classmethod
    def empty(cls) -> "Catalog":
        return _assemble(Header(), {}, {}, FORMAT_VERSION)

    @property
    def reachable(self) -> Mask:
        """For each file, whether the last update found it."""
        return np.asarray(self.files["offline"] == 0)

    def stamp(self, file: int) -> Stamp:
        return Stamp(*self.files[file].item()[: len(Stamp._fields)])

    def digest(self, file: int) -> int:
        return int(self.contents["digest"][self.files["slot"][file]])


def read_header(location: Path) -> Header:
    with _reading(location) as connection:
        return _header(connection)


def read_revision(location: Path) -> str:
    """That of the header, which every search asks for. It is read without building the rest."""
    with _reading(location) as connection:
        return str(_header_fields(connection)["revision"])


def read_catalog(location: Path) -> Catalog:
    with _reading(location) as connection:
        header, version = _header(connection), _version(connection)
        chunks = defaultdict(list)
        query = "SELECT list, checksum, data FROM chunks ORDER BY id"
        for name, checksum, data in connection.execute(query):
            chunks[name].append(_checked(data, checksum))
        failures = {
            decode(name): _failure(text, version)
            for name, text in connection.execute("SELECT name, json FROM failures")
        }
        return _assemble(header, chunks, failures, version)


def check_catalog(location: Path) -> None:
    """Raise ``DamagedError`` also for damage to the pages that only a writer uses."""
    with _reading(location) as connection:
        [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise MemoryError if _NO_MEMORY.search(verdict) else ValueError("SQLite's check failed")


def create_catalog(location: Path, header: Header) -> None:
    """Put an empty catalog in place, in one step, so that any other state of the file is damage."""
    draft = location / "draft"
    for stale in (draft.name, f"{draft.name}-journal", f"{FILE_NAME}-journal"):
        (location / stale).unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(_SCHEMA)
        with connection:
            _put_header(connection, header)
    patiently(draft.replace, location / FILE_NAME)
    (location / REMOVED).unlink(missing_ok=True)


def rewrite(location: Path, catalog: Catalog, header: Header) -> None:
    """Store a catalog in today's format, without its dropped files."""
    lists = {
        "names": b"".join(catalog.names.packed_blocks()),
        "files": catalog.files.tobytes(),
        "contents": catalog.contents.tobytes(),
        **{column.file: catalog.slots[key].tobytes() for key, column in header.columns.items()},
    }
    commit(location, header, lists, catalog.failures, afresh=True)


def commit(
    location: Path,
    header: Header,
    additions: Mapping[str, bytes],
    failures: Mapping[str, Failure | None],
    *,
    afresh: bool = False,
) -> None:
    """Add to lists, or replace them all if ``afresh``; set or clear failures; all or nothing."""
    with closing(_connect(location)) as connection, connection:
        connection.execute("BEGIN IMMEDIATE")
        if afresh:
            connection.execute("DELETE FROM chunks")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for name, data in additions.items():
            for start in range(0, len(data), _CHUNK_BYTES):
                chunk = data[start : start + _CHUNK_BYTES]
                record = name, zlib.crc32(chunk), chunk
                connection.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?)", record)
        for name, failure in failures.items():
            if failure is None:
                connection.execute("DELETE FROM failures WHERE name = ?", [encode(name)])
            else:
                text = json.dumps(asdict(failure)).encode()
                connection.execute("REPLACE INTO failures VALUES (?, ?)", [encode(name), text])
        _put_header(connection, header)


def _connect(location: Path) -> sqlite3.Connection:
    """A connection lasts for one transaction. The journal is the default: WAL fails on NFS."""
    # With its slashes quoted, a server's name is part of the path. As a host, SQLite refuses it.
    address = f"file:{quote(os.fsencode(location / FILE_NAME), safe='')}?mode=rw"
    return sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)


@contextmanager
def _reading(location: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(location)) as connection:
            connection.execute("BEGIN")
            if _version(connection) > FORMAT_VERSION:
                raise CbirError(
                    f"The index in {location} was made by a newer version. "
                    "Upgrade, or remove that index."
                )
            yield connection
    except (sqlite3.Error, ValueError, TypeError, LookupError) as error:
        if isinstance(error, sqlite3.Error) and _NO_MEMORY.search(str(error)):
            raise MemoryError from error
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise DamagedError(f"The index in {location} is damaged: {error}.") from error
        raise CbirError(f"The index in {location} cannot be read: {error}.") from error


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _failure(text: bytes, version: int) -> Failure:
    fields = json.loads(text)
    if version == 1:
        fields = format_1.failure_fields(fields)
    return Failure(**{**fields, "stamp": Stamp(*fields["stamp"])})


def _checked(data: bytes, checksum: int) -> bytes:
    if zlib.crc32(data) != checksum:
        raise ValueError("a checksum is wrong")
    return data


def _header_fields(connection: sqlite3.Connection) -> Any:
    text, checksum = connection.execute("SELECT json, checksum FROM header").fetchone()
    return json.loads(_checked(text, checksum))


def _header(connection: sqlite3.Connection) -> Header:
    fields = _header_fields(connection)
    if _version(connection) == 1:
        fields["columns"] = format_1.columns(fields["columns"])
    fields["columns"] = {
        ColumnKey(*key): ColumnFile(**{**column, "stamp": Stamp(**column["stamp"])})
        for key, column in fields["columns"]
    }
    fields["trust"] = Trust(**fields.get("trust", {}))
    fields["offline"] = tuple(fields.get("offline", ()))
    return Header(**fields)


def _put_header(connection: sqlite3.Connection, header: Header) -> None:
    columns = [
        (key, {**vars(column), "stamp": column.stamp._asdict()})
        for key, column in header.columns.items()
    ]
    revision = os.urandom(8).hex()
    fields = {**vars(header), "columns": columns, "trust": vars(header.trust), "revision": revision}
    text = json.dumps(fields).encode()
    connection.execute("DELETE FROM header")
    connection.execute("INSERT INTO header VALUES (?, ?)", [text, zlib.crc32(text)])


def _assemble(
    header: Header, chunks: Mapping[str, list[bytes]], failures: Mapping[str, Failure], version: int
) -> Catalog:
    def joined(name: str) -> bytes:
        return b"".join(chunks.get(name, []))

    names = Names.unpack(joined("names"))
    if version == 1:
        files = format_1.widened(joined("files"), format_1.FILE, FILE)
        contents = format_1.widened(joined("contents"), format_1.CONTENT, CONTENT)
    else:
        files = np.frombuffer(joined("files"), FILE)
        contents = np.frombuffer(joined("contents"), CONTENT)
    if len(reviews := np.frombuffer(joined("reviews"), REVIEW)):
        contents = contents.copy()
        for fact in "taken", "revision":
            contents[fact][reviews["slot"]] = reviews[fact]
    slots = {key: np.frombuffer(joined(c.file), NUMBER) for key, c in header.columns.items()}
    kept = np.ones(len(files), bool)
    kept[np.frombuffer(joined("dropped"), NUMBER)] = False
    entries = np.flatnonzero(kept)
    if (
        len(names) != len(files)
        or len(entries) != header.images
        or any(len(slots[key]) != column.count for key, column in header.columns.items())
        or any((used >= len(contents)).any() for used in [files["slot"], *slots.values()])
    ):
        raise ValueError("a part of it is missing")
    return Catalog(
        header=header,
        names=names.take(entries),
        files=files.take(entries),
        entries=entries,
        entry_count=len(files),
        contents=contents,
        slots=slots,
        failures=failures,
        chunk_count=sum(map(len, chunks.values())),
        version=version,
    )
