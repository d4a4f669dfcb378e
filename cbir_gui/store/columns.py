"""One descriptor's rows on disk: a file that only grows, and is mapped read-only.

Committed rows are never written again, so a mapping stays right whatever a writer does. Rows
are written with file I/O, where a full disk is an error and not a signal.
"""

import json
import mmap
import os
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cbir_gui.arrays import Array
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.parameters import row_parameters
from cbir_gui.images import decode
from cbir_gui.images.stamps import Stamp
from cbir_gui.progress import OnProgress, Progress, unwatched

SUFFIX = ".rows"
BLOCK_BYTES = 16 << 20
#: A file this small is checked in full each time it is mapped.
SMALL_BYTES = 256 << 10


class ColumnKey(NamedTuple):
    """Everything but the image that a row depends on. A tuple, since it is hashed for each row."""

    name: str
    version: int
    parameters: str
    decoder: int

    @classmethod
    def of(cls, descriptor: Descriptor) -> "ColumnKey":
        parameters = json.dumps(row_parameters(descriptor), sort_keys=True, default=repr)
        return cls(descriptor.name, descriptor.version, parameters, decode.DECODER_VERSION)


@dataclass(frozen=True)
class ColumnFile:
    """A column's file as it was at a commit. Whatever lies past ``count`` rows is ignored."""

    file: str
    dtype: str
    width: int
    count: int = 0
    checksum: int = 0
    last_row_checksum: int = 0
    stamp: Stamp = field(default_factory=Stamp)

    @classmethod
    def like(cls, rows: Array) -> "ColumnFile":
        """An empty column, under a new name: Windows cannot replace a file that is mapped."""
        return cls(os.urandom(8).hex() + SUFFIX, rows.dtype.str, rows.shape[1])

    @property
    def row_bytes(self) -> int:
        return self.width * np.dtype(self.dtype).itemsize

    @property
    def size(self) -> int:
        return self.count * self.row_bytes

    def append(self, location: Path, rows: Array) -> "ColumnFile":
        """Write rows through to the disk. They count once the catalog has the value returned."""
        rows = np.ascontiguousarray(rows, self.dtype)
        with open(location / self.file, "r+b" if self.count else "wb") as file:
            file.seek(self.size)
            file.write(rows.data)
            file.flush()
            os.fsync(file.fileno())
        return replace(
            self,
            count=self.count + len(rows),
            checksum=zlib.crc32(rows.data, self.checksum),
            last_row_checksum=zlib.crc32(rows[-1].data),
            stamp=self.current_stamp(location),
        )

    def current_stamp(self, location: Path) -> Stamp:
        """Without the inode, which a data folder on a memory stick does not keep."""
        return Stamp(*Stamp.of(os.path.join(location, self.file))[:3])

    def settled_stamp(self, location: Path) -> Stamp:
        """The file's stamp, overlooking rows that a writer has added but not yet committed."""
        stamp = self.current_stamp(location)
        return self.stamp if stamp.size > self.stamp.size else stamp

    def map(self, location: Path) -> Array | None:
        """The committed rows, or None if the file is gone or damaged."""
        try:
            with open(location / self.file, "rb") as file:
                if os.fstat(file.fileno()).st_size < self.size:
                    return None
                mapping = mmap.mmap(file.fileno(), self.size, access=mmap.ACCESS_READ)
        except FileNotFoundError:
            return None
        rows = np.frombuffer(mapping, self.dtype).reshape(self.count, self.width)
        if self.size <= SMALL_BYTES or self.settled_stamp(location) != self.stamp:
            return rows if self.matches(rows) else None
        return rows if zlib.crc32(rows[-1].data) == self.last_row_checksum else None

    def matches(self, rows: Array, progress: OnProgress = unwatched) -> bool:
        """Whether every row is as it was written."""
        checksum, step = 0, max(1, BLOCK_BYTES // self.row_bytes)
        for first in range(0, self.count, step):
            progress(Progress("Checking the index", first, self.count))
            checksum = zlib.crc32(rows[first : first + step].data, checksum)
        return checksum == self.checksum
