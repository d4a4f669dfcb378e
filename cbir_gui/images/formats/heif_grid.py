"""The tiles in which phones store a HEIC picture (ISO/IEC 23008-12).

pillow-heif decodes all of them or none. So one tile is made the main picture of a copy of the file.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from PIL.Image import Image, Transpose

from cbir_gui.images.formats.frame import Size

_QUARTERS = {1: Transpose.ROTATE_90, 2: Transpose.ROTATE_180, 3: Transpose.ROTATE_270}
_OPPOSITES = {_QUARTERS[1]: _QUARTERS[3], _QUARTERS[3]: _QUARTERS[1]}
_MIRRORS = Transpose.FLIP_TOP_BOTTOM, Transpose.FLIP_LEFT_RIGHT

#: The kind and the content of each, in the order in which they apply.
Properties = list[tuple[bytes, bytes]]


class _Fields:
    """Reads a part of a file from left to right, and raises ``ValueError`` at its end."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self._data, self.at, self._end = data, start, end

    def take(self, length: int) -> bytes:
        self.at += length
        if self.at > self._end:
            raise ValueError("a box is cut short")
        return self._data[self.at - length : self.at]

    def number(self, length: int) -> int:
        return int.from_bytes(self.take(length))

    def rest(self) -> bytes:
        return self.take(self._end - self.at)

    def version(self) -> int:
        return self.take(4)[0]

    def boxes(self) -> Iterator[tuple[bytes, "_Fields"]]:
        while self.at < self._end:
            start, length, kind = self.at, self.number(4), self.take(4)
            length = self.number(8) if length == 1 else length or self._end - start
            yield kind, _Fields(self._data, self.at, min(start + length, self._end))
            self.at = max(start + length, self.at)


@dataclass(frozen=True)
class CodedTile:
    item: int
    #: The size of its compressed pixels.
    length: int
    #: Where the flag is that hides it.
    flag_at: int


@dataclass(frozen=True)
class Grid:
    """As it is stored, with ``tiles`` row by row. ``turns`` make it upright."""

    data: bytes
    size: Size
    tiles: list[CodedTile]
    tile_size: Size
    turns: list[Transpose]
    #: Where the file names its main picture.
    main: slice

    def boxes(self) -> list[tuple[int, int, int, int]]:
        """What each tile covers. Those at the edges are not used in full."""
        (width, height), (across, down) = self.size, self.tile_size
        return [
            (x, y, min(x + across, width), min(y + down, height))
            for y in range(0, height, down)
            for x in range(0, width, across)
        ]

    def as_stored(self, upright: Image) -> Image:
        back = [_OPPOSITES.get(turn, turn) for turn in reversed(self.turns)]
        return reduce(Image.transpose, back, upright)

    def upright(self, stored: Image) -> Image:
        return reduce(Image.transpose, self.turns, stored)

    def file_of(self, tile: CodedTile) -> io.BytesIO:
        file = io.BytesIO(self.data)
        with file.getbuffer() as copy:
            copy[self.main] = tile.item.to_bytes(self.main.stop - self.main.start)
            copy[tile.flag_at] = 0
        return file


def grid_of(data: bytes) -> Grid:
    """It raises an error unless the picture is a whole, uncropped grid."""
    meta = next(box for kind, box in _Fields(data, 0, len(data)).boxes() if kind == b"meta")
    meta.version()
    boxes = dict(meta.boxes())
    width = 4 if boxes[b"pitm"].version() else 2
    main = slice(boxes[b"pitm"].at, boxes[b"pitm"].at + width)
    item = int.from_bytes(data[main])
    flags, places = dict(_flags(boxes[b"iinf"])), dict(_places(boxes[b"iloc"]))
    tiles = [
        CodedTile(tile, _whole_length(data, places[tile]), flags[tile])
        for tile in dict(_derivations(boxes[b"iref"]))[item]
    ]
    properties = _properties(boxes[b"iprp"])
    size, tile_size = _size(properties[item]), _size(properties[tiles[0].item])
    if -(size[0] // -tile_size[0]) * -(size[1] // -tile_size[1]) != len(tiles):
        raise ValueError("the tiles are not those of a grid")
    return Grid(data, size, tiles, tile_size, [*_turns(properties[item])], main)


def _whole_length(data: bytes, place: slice) -> int:
    """A copy that was cut short, or left with zeros, often still has its preview."""
    if place.stop > len(data) or not any(data[place][:4]) or not data[place.stop - 1]:
        raise ValueError("a tile is missing")
    return len(data[place])


def _flags(iinf: _Fields) -> Iterator[tuple[int, int]]:
    iinf.take(4 if iinf.version() else 2)
    for _, entry in iinf.boxes():
        flag_at = entry.at + 3
        yield entry.number(4 if entry.version() > 2 else 2), flag_at


def _places(iloc: _Fields) -> Iterator[tuple[int, slice]]:
    """Of the items that lie in one piece in the file."""
    version = iloc.version()
    offset, length, base, index = (int(digit, 16) for digit in iloc.take(2).hex())
    width = 4 if version > 1 else 2
    for _ in range(iloc.number(width)):
        item = iloc.number(width)
        is_elsewhere = iloc.number(4 if version else 2)
        start, pieces = iloc.number(base), iloc.number(2)
        if pieces == 1 and not is_elsewhere:
            iloc.take(index if version else 0)
            start += iloc.number(offset)
            yield item, slice(start, start + iloc.number(length))
        else:
            iloc.take(pieces * (offset + length + (index if version else 0)))


def _derivations(iref: _Fields) -> Iterator[tuple[int, list[int]]]:
    width = 4 if iref.version() else 2
    for kind, link in iref.boxes():
        if kind == b"dimg":
            yield link.number(width), [link.number(width) for _ in range(link.number(2))]


def _properties(iprp: _Fields) -> dict[int, Properties]:
    boxes = dict(iprp.boxes())
    shared = [(kind, box.rest()) for kind, box in boxes[b"ipco"].boxes()]
    return {
        item: [shared[number - 1] for number in numbers if number]
        for item, numbers in _associations(boxes[b"ipma"])
    }


def _size(properties: Properties) -> Size:
    extents = dict(properties)[b"ispe"]
    return int.from_bytes(extents[4:8]), int.from_bytes(extents[8:12])


def _turns(properties: Properties) -> Iterator[Transpose]:
    for kind, value in properties:
        if kind == b"clap":
            raise ValueError("the picture is cropped")
        if kind == b"imir":
            yield _MIRRORS[value[0] & 1]
        if kind == b"irot" and value[0] & 3:
            yield _QUARTERS[value[0] & 3]


def _associations(ipma: _Fields) -> Iterator[tuple[int, list[int]]]:
    item_width, is_wide = 4 if ipma.number(1) else 2, ipma.number(3) & 1
    width, mask = (2, 0x7FFF) if is_wide else (1, 0x7F)
    for _ in range(ipma.number(4)):
        yield ipma.number(item_width), [ipma.number(width) & mask for _ in range(ipma.number(1))]
