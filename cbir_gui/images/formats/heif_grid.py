"""The pieces of a HEIC picture that can be decoded without the rest.

Phones store a grid of tiles. Of a picture in one piece, a strip along the top can be had.
pillow-heif decodes all or nothing, so a piece is given to it as a file of its own.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from PIL.Image import Image, Transpose

from cbir_gui.images.formats.frame import Size
from cbir_gui.images.formats.heif_boxes import Items, Properties, file_of

_QUARTERS = {1: Transpose.ROTATE_90, 2: Transpose.ROTATE_180, 3: Transpose.ROTATE_270}
_OPPOSITES = {_QUARTERS[1]: _QUARTERS[3], _QUARTERS[3]: _QUARTERS[1]}
_MIRRORS = Transpose.FLIP_TOP_BOTTOM, Transpose.FLIP_LEFT_RIGHT
#: A strip is about this share of the height, in whole rows of the largest coding blocks.
_STRIP, _BLOCK = 1 / 24, 64
#: It gets this many times its share of the bytes, as the top may have more detail than the rest.
_STRIP_ROOM = 1.5


@dataclass(frozen=True)
class Piece:
    #: What it covers. A tile at an edge is not used in full.
    box: tuple[int, int, int, int]
    coded: bytes
    properties: Properties

    def decode(self) -> Image:
        from pillow_heif import open_heif

        left, top, right, bottom = self.box
        image: Image = open_heif(file_of(self.coded, self.properties))[0].to_pillow()
        return image.crop((0, 0, right - left, bottom - top))


@dataclass(frozen=True)
class Grid:
    """A picture as it is stored, with its ``pieces`` row by row. ``turns`` make it upright."""

    size: Size
    pieces: list[Piece]
    turns: list[Transpose]

    def as_stored(self, upright: Image) -> Image:
        back = [_OPPOSITES.get(turn, turn) for turn in reversed(self.turns)]
        return reduce(Image.transpose, back, upright)

    def upright(self, stored: Image) -> Image:
        return reduce(Image.transpose, self.turns, stored)


def grid_of(data: bytes) -> Grid:
    """It raises an error unless the picture is whole and uncropped."""
    items = Items.of(data)
    properties = items.properties[items.main]
    size, turns = _size(properties), [*_turns(properties)]
    if tiles := items.links.get((b"dimg", items.main)):
        return Grid(size, _tiles(items, tiles, size), turns)
    # A strip of sky would not show that the picture has been mirrored without its preview.
    previews = (item for kind, item in items.links if kind == b"thmb")
    if any([*_turns(items.properties[preview])] != turns for preview in previews):
        raise ValueError("a preview is turned in another way")
    return Grid(size, [_strip(items.coded(items.main), properties)], turns)


def _tiles(items: Items, tiles: list[int], size: Size) -> list[Piece]:
    (width, height), (across, down) = size, _size(items.properties[tiles[0]])
    boxes = (
        (x, y, min(x + across, width), min(y + down, height))
        for y in range(0, height, down)
        for x in range(0, width, across)
    )
    return [
        Piece(box, items.coded(tile), items.properties[tile])
        for box, tile in zip(boxes, tiles, strict=True)
    ]


def _strip(coded: bytes, properties: Properties) -> Piece:
    """The decoder stops where the bytes end, and a crop spares it the colors of the rest."""
    width, height = _size(properties)
    rows = min(_BLOCK * max(round(_STRIP * height / _BLOCK), 1), height)
    room, start = int(len(coded) * _STRIP_ROOM * rows / height), 0
    # Each unit of the stream follows its length. The one in which the room ends is cut there.
    while (end := start + 4 + int.from_bytes(coded[start : start + 4])) < min(room, len(coded)):
        start = end
    unit = coded[start + 4 : min(end, max(room, start + 8))]
    kept = [one for one in properties if one[0] not in (b"irot", b"imir", b"clap")]
    crop = b"clap", struct.pack(">4I2i2i", width, 1, rows, 1, 0, 1, rows - height, 2)
    return Piece((0, 0, width, rows), coded[:start] + len(unit).to_bytes(4) + unit, [*kept, crop])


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
