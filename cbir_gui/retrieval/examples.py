"""Turn paths, Pillow images, arrays and words into the examples of a query."""

import math
import zlib
from collections.abc import Hashable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Bytes
from cbir_gui.errors import UsageError
from cbir_gui.features.descriptor import ExampleKind, Text
from cbir_gui.features.picture import LONG_SIDE, Picture
from cbir_gui.images.decode import Decoded, ImageSource, decode
from cbir_gui.images.path_matching import name_in
from cbir_gui.images.stamps import Stamp
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.store.snapshot import Snapshot

#: x, y, width and height, in the upright picture's full-size pixels.
Region = tuple[int, int, int, int]
Source = ImageSource | Text


def load_picture(source: ImageSource, region: Region | None = None) -> Picture:
    """A region is cut from the picture at working size, so its texture matches stored rows."""
    decoded = decode(source, LONG_SIDE, preview=True)
    if region is None:
        return Picture.of(source, decoded)
    x, y, width, height = region
    if min(width, height) < 1 or not (-width < x < decoded.width and -height < y < decoded.height):
        raise UsageError(
            f"The region {x},{y},{width},{height} is empty or outside the picture, "
            f"which is {decoded.width}×{decoded.height} pixels."
        )
    return Picture(_cut(decoded, region), cache(partial(_detail, source, decoded, region)))


def _detail(source: ImageSource, small: Decoded, region: Region) -> Bytes:
    """A region as if it were a picture of its own. No more is decoded than that takes."""
    side = math.ceil(LONG_SIDE * max(small.rgb.shape[:2]) / max(_cut(small, region).shape[:2]))
    is_whole = small.rgb.shape[:2] == (small.height, small.width)
    return decode(_cut(small if is_whole else decode(source, side), region), LONG_SIDE).rgb


def _cut(decoded: Decoded, region: Region) -> Bytes:
    x, y, width, height = region
    rows = _scaled(y, height, decoded.rgb.shape[0] / decoded.height)
    columns = _scaled(x, width, decoded.rgb.shape[1] / decoded.width)
    return decoded.rgb[rows, columns]


def _scaled(start: int, length: int, scale: float) -> slice:
    return slice(int(max(start, 0) * scale), int(np.ceil((start + length) * scale)))


class Examples:
    """The examples of the standing query. The same source gives the same ``Example`` again."""

    def __init__(self, folder: Path, snapshot: Snapshot) -> None:
        self._folder = folder
        self._snapshot = snapshot
        self._standing: dict[Hashable, Example] = {}

    def query(
        self, like: Sequence[Source], unlike: Sequence[Source], region: Region | None
    ) -> Query:
        """A file is given by its absolute path."""
        standing: dict[Hashable, Example] = {}
        examples, left_out = [], []
        boxed = next((at for at, given in enumerate(like) if not isinstance(given, Text)), None)
        for at, source in enumerate((*like, *unlike)):
            box = region if at == boxed else None
            member = self._member_at(source) if isinstance(source, Path) else None
            key = _identity(source), box
            standing[key] = self._standing.get(key) or self._example(source, member, box)
            examples.append(standing[key])
            left_out += [] if member is None else [member]
        self._standing = standing
        liked, unliked = examples[: len(like)], examples[len(like) :]
        return Query(tuple(liked), tuple(unliked), tuple(left_out))

    def member(self, image: int) -> Example:
        """An image of the collection. Rows that are not stored yet are computed from its file."""
        path = self._folder / self._snapshot.names[image]
        return Example(partial(load_picture, path), self._snapshot, image)

    def _example(self, source: Source, member: int | None, region: Region | None) -> Example:
        if isinstance(source, Text):
            return Example.of(source)
        if (
            member is not None
            and region is None
            and isinstance(source, Path)
            and not self._snapshot.is_stale(member, source)
        ):
            return self.member(member)
        kind = ExampleKind.REGION if region else ExampleKind.PICTURE
        return Example.of(load_picture(source, region), kind)

    def _member_at(self, path: Path) -> int | None:
        name = name_in(self._folder, path, lambda name: self._snapshot.find(name) is not None)
        return None if name is None else self._snapshot.find(name)


def _version(path: Path) -> Stamp | None:
    try:
        return Stamp.of(path)
    except (OSError, ValueError):
        return None


def _identity(source: Source) -> Hashable:
    """Changes when the source does: a caller may edit a file or an array between searches."""
    if isinstance(source, Path):
        return source, _version(source)
    if isinstance(source, np.ndarray) and not source.dtype.hasobject:
        return source.shape, source.dtype.str, zlib.crc32(np.ascontiguousarray(source).data)
    return source if isinstance(source, Text) else object()
