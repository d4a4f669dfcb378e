"""Where each tile of a grid lies. It is arithmetic, so a million cost no more than ten."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QRectF

#: The room above the first row, which a ring needs.
TOP = 4

#: The left, top, width and height of a tile's picture.
Place = tuple[int, int, int, int]


@dataclass(frozen=True)
class TileStyle:
    """Sizes in pixels. Tiles stretch or shrink from ``width`` so that they fill each row."""

    width: int
    gap: int = 12
    margin: int = 16
    #: The room under each picture, and above each section.
    caption: int = 0
    header: int = 0
    #: Show only the first row of each section.
    one_row: bool = False


class TileLayout:
    """Sections of ``counts`` tiles, numbered straight through, in a view ``width`` wide."""

    def __init__(self, style: TileStyle, counts: Sequence[int], width: int, aspect: float) -> None:
        self.style = style
        room = max(width - style.margin, 24) + style.gap
        self.columns = max(1, round(room / (style.width + style.gap)))
        self._size_tiles(room / self.columns, aspect)
        self.counts = [min(count, self.columns) if style.one_row else count for count in counts]
        heights = (style.header - (-n // self.columns) * self.row_height for n in self.counts)
        self._tops = list(accumulate(heights, initial=TOP))
        self._starts = list(accumulate(self.counts, initial=0))
        self.count = self._starts[-1]
        self.height = self._tops[-1]

    def _size_tiles(self, pitch: float, aspect: float) -> None:
        self._pitch = pitch
        self.tile_width = int(pitch) - self.style.gap
        self.tile_height = round(self.tile_width / aspect)
        self.row_height = self.tile_height + self.style.caption + self.style.gap

    def locate(self, index: int) -> tuple[int, int]:
        """A tile's section, and its place there."""
        section = bisect_right(self._starts, index) - 1
        return section, index - self._starts[section]

    def start(self, section: int) -> int:
        """A section's first tile."""
        return self._starts[section]

    def place(self, index: int) -> Place:
        section, place = self.locate(index)
        row, column = divmod(place, self.columns)
        left = self.style.margin + round(column * self._pitch)
        top = self._tops[section] + self.style.header + row * self.row_height
        return left, top, self.tile_width, self.tile_height

    def box(self, index: int) -> QRectF:
        return QRectF(*self.place(index))

    def header(self, section: int) -> QRectF:
        width = self.columns * self._pitch - self.style.gap
        return QRectF(self.style.margin, self._tops[section], width, self.style.header)

    def sections_between(self, top: float, bottom: float) -> range:
        first = max(0, bisect_right(self._tops, top) - 1)
        return range(first, min(bisect_right(self._tops, bottom), len(self.counts)))

    def tiles_between(self, top: float, bottom: float) -> Iterator[int]:
        for section in self.sections_between(top, bottom):
            origin = self._tops[section] + self.style.header
            first = max(0, int((top - origin) // self.row_height)) * self.columns
            end = (int((bottom - origin) // self.row_height) + 1) * self.columns
            start = self._starts[section]
            yield from range(start + first, start + min(end, self.counts[section]))

    def tile_at(self, x: float, y: float) -> int | None:
        """The tile whose picture or caption is at a point."""
        for index in self.tiles_between(y, y):
            left, top, width, height = self.place(index)
            if 0 <= x - left <= width and 0 <= y - top <= height + self.style.caption:
                return index
        return None

    def beyond(self, index: int, rows: int) -> int:
        """The tile some rows down, or up if negative, that is nearest to the same column."""
        column = self.locate(index)[1] % self.columns
        for _ in range(abs(rows)):
            section, place = self.locate(index)
            row_start = index - place % self.columns
            below = min(row_start + self.columns, self._starts[section + 1])
            index = below if rows > 0 else row_start - 1
            if not 0 <= index < self.count:
                index = row_start
                break
        section, place = self.locate(index)
        return min(index - place % self.columns + column, self._starts[section + 1] - 1)
