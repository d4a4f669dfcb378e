"""The files of an index's thumbnails, and the limit on their size.

Those made at indexing are named by content, so copies share one and it outlives a renaming.
Those made on first use are named by file and size, and are the first to go when room is short.
"""

import io
import os
import random
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from cbir_gui.arrays import Bytes
from cbir_gui.images.formats.frame import fitted
from cbir_gui.images.stamps import Stamp
from cbir_gui.store.catalog import Catalog
from cbir_gui.store.digests import digest_of
from cbir_gui.store.names import encode

#: The long sides that are made on first use. A larger one also serves for a smaller.
SIDES = (96, 128, 192, 256, 384, 512)
#: For each collection. Every shard keeps to its share, so no writer needs to know the whole.
CACHE_BYTES = 512 << 20
SHARDS = 256
#: How much of it indexing may fill.
INDEXING_SHARE = 0.75

_FOLDER = "thumbnails"
_OF_CONTENT = "-indexed.jpg"
#: The working size serves the usual grid at double scale, and 192 at single scale.
_INDEXING_SIDES = (384, 256, 192, 128)
#: What a photograph takes for each pixel of the square on its long side.
_USUAL_BYTES = 0.2


def file_of_name(location: Path, name: str, side: int) -> Path:
    return _file(location, digest_of([encode(name)]), f"-{side}.jpg")


def file_of_content(location: Path, digest: int) -> Path:
    return _file(location, digest, _OF_CONTENT)


def read(file: Path, long_side: int | None = None) -> Image.Image | None:
    """No smaller than ``long_side`` if it can be. None if it is missing or half written."""
    with suppress(OSError, Image.DecompressionBombError):
        data = file.read_bytes()
        image = Image.open(io.BytesIO(data), formats=["JPEG"])
        if data.endswith(b"\xff\xd9"):
            image.draft(None, fitted(image.size, long_side))
            image.load()
            return image
    return None


def write(file: Path, image: Image.Image, stamp: Stamp) -> None:
    """Keep one that was made on first use, from the version of its file that has this stamp."""
    data = io.BytesIO()
    image.save(data, "JPEG", quality=88, subsampling=0, comment=b"%d %d %d %d" % stamp)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data.getvalue())
        # Listing a full shard costs more than a thumbnail does, so wait until it has grown a bit.
        if random.random() < 16 * data.tell() / (CACHE_BYTES / SHARDS):
            _trim(file.parent)


def side_for(pictures: int) -> int:
    """The largest at which indexing has room for so many."""
    room = INDEXING_SHARE * CACHE_BYTES / _USUAL_BYTES
    fitting = (side for side in _INDEXING_SIDES if pictures * side**2 <= room)
    return next(fitting, _INDEXING_SIDES[-1])


def compressed(rgb: Bytes, side: int) -> bytes:
    """What a ``Keeper`` takes. It can be made on any thread or machine."""
    image, data = Image.fromarray(rgb), io.BytesIO()
    image.resize(fitted(image.size, side), Image.Resampling.BICUBIC).save(data, "JPEG", quality=85)
    return data.getvalue()


class Keeper:
    """Keeps the thumbnails of one run of indexing. Hold the writer's lock.

    It stops when its share is full, so a large folder does not push out what it has just put in.
    """

    def __init__(self, location: Path) -> None:
        self._location = location
        self._room: dict[Path, float] = {}

    def keep(self, digest: int, data: bytes) -> None:
        file = file_of_content(self._location, digest)
        with suppress(OSError):
            if (shard := file.parent) not in self._room:
                shard.mkdir(parents=True, exist_ok=True)
                taken = sum(one.stat().st_size for one in shard.glob(f"*{_OF_CONTENT}"))
                self._room[shard] = INDEXING_SHARE * CACHE_BYTES / SHARDS - taken
            if len(data) <= self._room[shard] and not file.exists():
                self._room[shard] -= len(data)
                file.write_bytes(data)

    def copy(self, source: Path, digests: Iterable[int]) -> None:
        """Keep those that the index at ``source`` has of these contents."""
        for digest in digests if (source / _FOLDER).exists() else ():
            with suppress(OSError):
                self.keep(digest, file_of_content(source, digest).read_bytes())
        self.make_room()

    def make_room(self) -> None:
        """Bring the shards that it has added to back within the limit."""
        for shard in self._room:
            with suppress(OSError):
                _trim(shard)


def forget_names(location: Path, names: Iterable[str]) -> None:
    """Nothing of a picture that was deleted or replaced should stay to be seen."""
    if (location / _FOLDER).exists():
        for name in names:
            for side in SIDES:
                with suppress(OSError):
                    file_of_name(location, name, side).unlink()


def forget_lost_contents(location: Path, catalog: Catalog) -> None:
    """Delete those that no file within reach holds any more. Hold the writer's lock."""
    files = [
        os.path.join(shard, name)
        for shard, _, names in os.walk(location / _FOLDER)
        for name in names
        if name.endswith(_OF_CONTENT)
    ]
    if files:
        digests = catalog.contents["digest"][catalog.files["slot"][catalog.reachable]]
        held = {f"{digest:016x}{_OF_CONTENT}" for digest in digests.tolist()}
        for file in files:
            if os.path.basename(file) not in held:
                with suppress(OSError):
                    os.unlink(file)


def _file(location: Path, digest: int, ending: str) -> Path:
    return location / f"{_FOLDER}/{digest % SHARDS:02x}/{digest:016x}{ending}"


def _trim(shard: Path) -> None:
    """Keep those of indexing, and the newest others that fit."""
    with os.scandir(shard) as entries:
        files = [(one.name.endswith(_OF_CONTENT), one.stat(), one.path) for one in entries]
    room = CACHE_BYTES // SHARDS
    for _, status, path in sorted(files, key=lambda one: (-one[0], -one[1].st_mtime_ns)):
        room -= status.st_size
        if room < 0:
            os.unlink(path)
