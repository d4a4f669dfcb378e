"""Short sections side by side, so that groups of two or three fill a wide pane."""

from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QRectF

from cbir_gui.gui.widgets.tile_layout import TOP, Place, TileLayout, TileStyle


class PackedLayout(TileLayout):
    """A section that does not fit beside the one before starts a new band."""

    def __init__(self, style: TileStyle, counts: Sequence[int], width: int, aspect: float) -> None:
        super().__init__(style, counts, width, aspect)
        # Tiles give up a little, which leaves room for a gutter after every second one.
        gutter, room = 2 * style.gap, self.columns * self._pitch
        self._size_tiles((room - gutter * max(0, self.columns // 2 - 1)) / self.columns, aspect)
        self._tops, self._lefts = [], list[int]()
        top, bottom, left = TOP, TOP, 0.0
        for count in self.counts:
            if left and left + count * self._pitch > room + 0.5:
                top, left = bottom, 0.0
            self._tops.append(top)
            self._lefts.append(round(left))
            bottom = top + style.header - (-count // self.columns) * self.row_height
            left += count * self._pitch + gutter
        self._tops.append(bottom)
        self.height = bottom

    def place(self, index: int) -> Place:
        left, top, width, height = super().place(index)
        return left + self._lefts[self.locate(index)[0]], top, width, height

    def header(self, section: int) -> QRectF:
        box = super().header(section).translated(self._lefts[section], 0)
        box.setWidth(min(self.counts[section], self.columns) * self._pitch - self.style.gap)
        return box

    def sections_between(self, top: float, bottom: float) -> range:
        sections = super().sections_between(top, bottom)
        return range(bisect_left(self._tops, self._tops[sections.start]), sections.stop)

    def beyond(self, index: int, rows: int) -> int:
        left, sign = self.place(index)[0], 1 if rows > 0 else -1
        for _ in range(abs(rows)):
            top = self.place(index)[1]
            reach = top + sign * (self.row_height + self.style.header)
            places = {at: self.place(at) for at in self.tiles_between(*sorted((top, reach)))}
            ahead = [
                (abs(y - top), abs(x - left), at)
                for at, (x, y, _, _) in places.items()
                if sign * (y - top) > 0
            ]
            index = min(ahead)[2] if ahead else index
        return index
