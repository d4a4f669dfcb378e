"""The pictures marked as more or less like the query. A click takes a mark back."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from cbir_gui.gui.picks import Pick
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.painting import RIGHT, SHADE, WRONG, paint_badge, paint_words
from cbir_gui.gui.widgets.short_grid import ShortGrid
from cbir_gui.gui.widgets.tile_layout import TileStyle


class Marks(ShortGrid):
    def __init__(self, session: Session) -> None:
        super().__init__(session.thumbnails, TileStyle(52, gap=5, margin=14), "Marked pictures")
        self.session = session
        self._picks: tuple[Pick, ...] = ()
        self._liked = 0
        self.activated.connect(self._unmark)
        session.query_changed.connect(self._show)
        self.hide()

    def name_of(self, index: int) -> str:
        return self._picks[index].thumbnail_name or ""

    def describe(self, index: int) -> list[str]:
        mark = "More" if index < self._liked else "Less"
        return [f"{mark} like {self._picks[index].title}", "Click to take the mark back"]

    def use_control(self, index: int, point: QPointF) -> bool:
        self._unmark(index)
        return True

    def paint_tile(self, painter: QPainter, index: int, box: QRectF) -> None:
        if words := self._picks[index].words:
            paint_words(painter, box, words)
        else:
            super().paint_tile(painter, index, box)
        badge = ("plus", RIGHT) if index < self._liked else ("minus", WRONG)
        badge = ("close", SHADE) if index == self.hovered else badge
        paint_badge(painter, box.right() - 9, box.bottom() - 9, *badge, 7)

    def _show(self) -> None:
        query = self.session.query
        self._picks = (*query.more, *query.less) if query else ()
        self._liked = len(query.more) if query else 0
        self.arrange([len(self._picks)])
        self.setVisible(bool(self._picks))

    def _unmark(self, index: int) -> None:
        assert self.session.query is not None
        self.session.set_query(self.session.query.without(self._picks[index]))
