"""A grid that is only as tall as its tiles, up to two rows of them."""

from collections.abc import Sequence

from cbir_gui.gui.widgets.tile_layout import TOP, TileStyle
from cbir_gui.gui.widgets.tiles import TileGrid

MOST_ROWS = 2


class ShortGrid(TileGrid):
    def arrange(self, counts: Sequence[int] | None = None, style: TileStyle | None = None) -> None:
        super().arrange(counts, style)
        self.setFixedHeight(min(self.tiles.height, MOST_ROWS * self.tiles.row_height + TOP))
        super().arrange()
