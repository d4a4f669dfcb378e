"""From files to rows. This runs on any thread or machine, and never touches the index."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from cbir_gui.arrays import Array
from cbir_gui.errors import CbirError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.picture import LONG_SIDE, Picture
from cbir_gui.images import decode as decoder
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.stamps import Stamp
from cbir_gui.images.unreadable import explain, is_memory_shortage
from cbir_gui.store.catalog import Failure
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.digests import digest_of
from cbir_gui.store.thumbnail_cache import compressed
from cbir_gui.store.writer import Content

#: A larger file is hashed in blocks, and left to the decoder to read within its memory budget.
IN_MEMORY_BYTES = 32 << 20


@dataclass(frozen=True)
class ReadingPlan:
    """What to compute, and what need not be: a copy of the writer's fields of these names.

    ``claims``, if given, lets only the first of several copies be described. It is the one thing
    that tasks share, and it saves time only: nothing goes wrong if each has its own.
    """

    folder: str
    descriptors: Mapping[ColumnKey, Descriptor]
    slots: Mapping[int, int] = field(default_factory=dict)
    filled: Mapping[ColumnKey, bytes] = field(default_factory=dict)
    claims: dict[int, str] | None = None
    unreviewed: Mapping[int, float] = field(default_factory=dict)
    #: The long side of the thumbnails to make, if any are wanted.
    thumbnail_side: int | None = None
    #: The decoder's, on the machine that made the plan.
    revision: int = field(default_factory=lambda: decoder.DECODER_REVISION)

    def missing(self, digest: int) -> list[ColumnKey]:
        if (slot := self.slots.get(digest)) is None:
            return list(self.descriptors)
        return [key for key in self.descriptors if not any(self.filled[key][slot : slot + 1])]


@dataclass(frozen=True)
class Reading:
    """What became of one file. Stamp, digest and rows all come from one look at it.

    ``digest`` is None if the file could not be read, and ``content`` if it was not decoded.
    A ``postponed`` file is a copy of one that another task is describing.
    """

    name: str
    stamp: Stamp = field(default_factory=Stamp)
    digest: int | None = None
    content: Content | None = None
    rows: Mapping[ColumnKey, Array] = field(default_factory=dict)
    failure: Failure | None = None
    postponed: bool = False
    #: For a content that another revision of the decoder read: whether this one gives other
    #: pixels, and if not, a date that was overlooked.
    differs: bool | None = None
    taken: float | None = None
    thumbnail: bytes | None = None


@dataclass(frozen=True)
class Readings:
    """The first files of a task, and how long they took."""

    files: list[Reading]
    seconds: float


def read_files(job: ReadingPlan, names: Sequence[str], seconds: float) -> Readings:
    """Read files until ``seconds`` are over, so that no task holds up progress or a stop."""
    started, files = time.perf_counter(), []
    for name in names:
        files.append(read_file(job, name))
        if time.perf_counter() - started > seconds:
            break
    return Readings(files, time.perf_counter() - started)


def read_file(job: ReadingPlan, name: str) -> Reading:
    """Only a ``CbirError`` of a descriptor escapes: it would be the same for every file."""
    try:
        seen, source = identify(job.folder, name)
        assert seen.digest is not None
        digest = seen.digest
        if digest in job.unreviewed:
            seen = _reviewed(seen, os.path.join(job.folder, name))
    except (OSError, MemoryError, UnreadableImageError) as error:
        return Reading(name, failure=Failure(explain(error, "picture", name).reason))
    missing = list(job.descriptors) if seen.differs else job.missing(digest)
    if digest in job.slots and not missing and not seen.differs:
        return seen
    if job.claims is not None and job.claims.setdefault(digest, name) != name:
        return replace(seen, postponed=True)
    revision = job.revision
    try:
        decoded = decode(source, LONG_SIDE, preview=True)
    except UnreadableImageError as error:
        return replace(seen, failure=Failure(error.reason, error.retry, seen.stamp, "", revision))
    if isinstance(source, Path) and not _is_unchanged(source, seen):
        return Reading(name, failure=Failure("The file changed while it was being read"))

    picture, rows, failure = Picture.of(source, decoded), {}, None
    for key in missing:
        try:
            row = job.descriptors[key].row(picture)
            if not len(row):
                raise ValueError("the row is empty")
            rows[key] = row
        except Exception as error:
            if isinstance(error, CbirError) and not isinstance(error, UnreadableImageError):
                raise
            what = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")
            how = "ran out of memory" if is_memory_shortage(error) else f"failed ({what})"
            failure = descriptor_failure(key, how)
    content = Content(digest, decoded.width, decoded.height, decoded.taken, revision)
    # A picture within the working size decodes as quickly as its thumbnail would.
    is_large = max(decoded.width, decoded.height) > LONG_SIDE
    small = compressed(decoded.rgb, job.thumbnail_side) if job.thumbnail_side and is_large else None
    return replace(seen, content=content, rows=rows, failure=failure, thumbnail=small)


def identify(folder: str, name: str) -> tuple[Reading, bytes | Path]:
    """A file's stamp and digest, with what to give the decoder.

    The stamp is taken first, so an edit at any later moment shows at the next update.
    """
    path = os.path.join(folder, name)
    with open(path, "rb", buffering=0) as file:
        stamp = Stamp.of(file.fileno())
        source: bytes | Path
        if stamp.size <= IN_MEMORY_BYTES:
            source = file.readall()
            digest = digest_of([source])
        else:
            source = Path(path)
            digest = digest_of(iter(partial(file.read, 1 << 20), b""))
    return Reading(name, stamp, digest), source


def descriptor_failure(key: ColumnKey, what: str) -> Failure:
    """It is retried, since the fault is the descriptor's and may be mended."""
    return Failure(f"The descriptor {key.name} {what}", descriptor=key.name)


def _reviewed(seen: Reading, path: str) -> Reading:
    if decoder.reads_differently(path):
        return replace(seen, differs=True)
    return replace(seen, differs=False, taken=decoder.taken_of(path))


def _is_unchanged(path: Path, seen: Reading) -> bool:
    """By size and time, which every file system keeps. The next update looks at the rest."""
    try:
        stamp = Stamp.of(path)
    except OSError:
        return False
    return (stamp.size, stamp.modified) == (seen.stamp.size, seen.stamp.modified)
