"""The map as a mosaic of thumbnails, to pan, zoom and draw a lasso on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from cbir_gui.arrays import Indices
from cbir_gui.gui.browse.camera import Camera
from cbir_gui.gui.browse.lasso import Lasso
from cbir_gui.gui.browse.map_marks import paint_class, paint_standing
from cbir_gui.gui.browse.mapper import Mapper
from cbir_gui.gui.controllers.live_search import LiveSearch
from cbir_gui.gui.style.theme import theme
from cbir_gui.gui.widgets.controls import ARROWS
from cbir_gui.gui.widgets.painting import SHADE, paint_ring, paint_tag
from cbir_gui.gui.widgets.selection import SHIFT
from cbir_gui.gui.widgets.text import counted
from cbir_gui.gui.widgets.tile_layout import Place, TileStyle
from cbir_gui.gui.widgets.tiles import ENTER, TileGrid
from cbir_gui.values import PictureMap

GAP = 4
#: Tiles grow with the font, so that one is at least as wide as this many digits.
LEAST_DIGITS = 8
#: The opacity of a picture that the filters or the limit leave out.
LEFT_OUT = 0.2
#: The wheel's turn for one step of zoom, in eighths of a degree.
NOTCH = 120
LASSO_HINT = "Drag a loop around some pictures, or use the arrow keys and Enter"


class MapGrid(TileGrid):
    """A tile's index is its picture's number on the map, whether or not this zoom shows it."""

    lasso_ended = Signal()
    check_corner = "right"

    def __init__(self, mapper: Mapper, search: LiveSearch) -> None:
        self.map = PictureMap((), np.zeros((0, 2), np.intp), 1, 1)
        self.camera = Camera(1, 1, 100, 100)
        #: The picture that each square of the map shows, or -1.
        self.mosaic: Indices = np.full((1, 1), -1)
        super().__init__(mapper.session.thumbnails, TileStyle(80), "Map of the collection")
        self.mapper, self.search, self.session = mapper, search, mapper.session
        self.lasso: Lasso | None = None
        self._colored = False
        self._kept = mapper.kept
        #: The query's pictures, at rank 0, and its hits.
        self._ranks: dict[int, int] = {}
        self._class_numbers: dict[str, int] = {}
        self._held: QPointF | None = None
        self._dragged = False
        self._turn = 0
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.activated.connect(lambda at: self.session.search_from(self.name_of(at), show=False))
        mapper.changed.connect(self._show_map)
        self.session.results_changed.connect(self._follow_results)
        self.session.classes_changed.connect(lambda: self.color_classes(self._colored))

    @property
    def count(self) -> int:
        return len(self.map.names)

    def name_of(self, index: int) -> str:
        return self.map.names[index]

    def all_names(self) -> Iterable[str]:
        return self.map.names

    def names_between(self, one: int, other: int) -> Iterable[str]:
        """The tiles of the box that these two span."""
        (left, right), (top, bottom) = map(
            sorted, zip(self._square(one), self._square(other), strict=True)
        )
        squares = self.mosaic[top : bottom + 1, left : right + 1]
        return map(self.name_of, squares[squares >= 0].tolist())

    def index_of(self, name: str) -> int | None:
        return self.map.numbers.get(name)

    def order(self) -> Sequence[int]:
        shown: list[int] = self.mosaic[self.mosaic >= 0].tolist()
        return shown

    def describe(self, index: int) -> list[str]:
        name, rank = self.name_of(index), self._ranks.get(index)
        standing = "" if rank is None else f"Rank {rank}" if rank else "The query"
        others = int((self._squares() == self._square(index)).all(axis=1).sum()) - 1
        hidden = f"Zoom in for {counted(others, 'more picture')} here" if others else ""
        return [name, self.session.classes.of(name), standing, hidden]

    def color_classes(self, colored: bool) -> None:
        labels, self._colored = self.session.classes.labels, colored
        names = labels.names if labels and colored else ()
        self._class_numbers = {name: number for number, name in enumerate(names)}
        self.redraw()

    def set_lasso(self, wanted: bool) -> None:
        self.lasso = Lasso() if wanted else None
        if wanted:
            self.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.redraw()

    def zoom(self, steps: int, around: QPointF | None = None) -> None:
        """By default around the current picture, or else the middle."""
        if around is None:
            is_seen = self.current is not None and self.current in self.visible()
            box = self.box(self.current or 0) if is_seen else QRectF(self.viewport().rect())
            around = box.center()
        with self.gliding(self.session.glides):
            self.camera.zoom(steps, around.x(), around.y())
            self._compose()

    def pan(self, dx: float, dy: float) -> None:
        self.camera.pan(dx, dy)
        self.redraw()

    def refit(self, style: TileStyle | None = None) -> None:
        view, before = self.viewport(), self.camera
        text = self.fontMetrics().horizontalAdvance("0") * LEAST_DIGITS
        self.camera = Camera(self.map.columns, self.map.rows, view.width(), view.height(), text)
        self.camera.follow(before)
        self._compose()

    def place(self, index: int) -> Place:
        camera, (column, row) = self.camera, self._square(index)
        across, down = camera.level.pitch, camera.level.row_pitch
        left, top = camera.left + column * across, camera.top + row * down
        return left + GAP // 2, top + GAP // 2, across - GAP, down - GAP

    def tiles_between(self, top: int, bottom: int) -> list[int]:
        (left, top), (right, bottom) = (
            self._square_at(0, top),
            self._square_at(self.width(), bottom),
        )
        squares = self.mosaic[max(top, 0) : max(bottom + 1, 0), max(left, 0) : max(right + 1, 0)]
        shown: list[int] = squares[squares >= 0].tolist()
        return shown

    def tile_at(self, point: QPointF) -> int | None:
        (column, row), (rows, columns) = self._square_at(point.x(), point.y()), self.mosaic.shape
        index = self.mosaic.item(row, column) if 0 <= row < rows and 0 <= column < columns else -1
        return None if index < 0 else index

    def reveal(self, index: int) -> None:
        left, top, width, height = self.place(index)
        right, bottom = self.width() - width - 2 * GAP, self.height() - height - 2 * GAP
        self.pan(min(max(left, 2 * GAP), right) - left, min(max(top, 2 * GAP), bottom) - top)

    def goal(self, key: int) -> int | None:
        """The nearest picture in an arrow's direction, be it across the sea."""
        order, keys = self.order(), Qt.Key
        if key not in ARROWS:
            return order[0] if key == keys.Key_Home else order[-1] if key == keys.Key_End else None
        if self.current is None:
            return next(iter(self.visible()), order[0])
        dx, dy = ARROWS[key].x(), ARROWS[key].y()
        steps = np.argwhere(self.mosaic >= 0)[:, ::-1] - self._square(self.current)
        ahead, aside = steps @ (dx, dy), np.abs(steps @ (dy, dx))
        costs = np.where(ahead > 0, ahead + 2.5 * aside, np.inf)
        return order[int(costs.argmin())] if costs.min() < np.inf else self.current

    def paint_under(self, painter: QPainter) -> None:
        """There are no headings."""

    def paint_tile(self, painter: QPainter, index: int, box: QRectF) -> None:
        opacity = painter.opacity()
        if not self._kept.item(index) and index not in self._ranks:
            painter.setOpacity(opacity * LEFT_OUT)
        super().paint_tile(painter, index, box)
        if self._class_numbers and (label := self.session.classes.of(self.name_of(index))):
            paint_class(painter, box, label, self._class_numbers[label])
        painter.setOpacity(opacity)
        if index in self._ranks:
            paint_standing(painter, box, self._ranks[index])
        elif index == self.hovered and not self.lasso:
            paint_ring(painter, box, theme().colors.muted, 1)

    def paint_over(self, painter: QPainter) -> None:
        if self.lasso:
            self.lasso.paint(painter, self.camera)
            painter.setFont(self.font())
            paint_tag(painter, QRectF(0, 0, self.width() - 10, 0), LASSO_HINT, SHADE)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_map()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a touchpad pan, and zoom with Ctrl."""
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(event.pixelDelta().x(), event.pixelDelta().y())
            return
        self._turn += event.angleDelta().y()
        if steps := int(self._turn / NOTCH):
            self._turn -= steps * NOTCH
            self.zoom(steps, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A drag moves the map, unless it starts on a selected picture or with Shift."""
        super().mousePressEvent(event)
        index = self.tile_at(event.position())
        is_selected = index is not None and self.name_of(index) in self.selection.names
        self._dragged = False
        if not self.lasso and (is_selected or event.modifiers() & SHIFT):
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self._held = event.position()
            if self.lasso:
                self.lasso = Lasso(self.camera.cell_at(self._held.x(), self._held.y()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, shapes = event.position(), Qt.CursorShape
        shift = QPointF() if self._held is None else point - self._held
        self._dragged |= shift.manhattanLength() >= QApplication.startDragDistance()
        if self._dragged or self.lasso:
            self.selection.cancel()
        super().mouseMoveEvent(event)
        self.viewport().setCursor(shapes.CrossCursor if self.lasso else shapes.ArrowCursor)
        if self._held is None:
            return
        if self.lasso:
            self.lasso.corners.append(self.camera.cell_at(point.x(), point.y()))
            self.redraw()
        elif self._dragged:
            self._held = point
            self.viewport().setCursor(shapes.ClosedHandCursor)
            self.pan(shift.x(), shift.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if self.lasso and held is not None:
            self._close_lasso()
        elif not self._dragged:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With the lasso, the arrows stretch a box from the current picture, and Enter takes it."""
        if self.lasso and event.key() in ENTER:
            self._close_lasso()
        elif self.lasso and event.key() == Qt.Key.Key_Escape:
            self.lasso_ended.emit()
        else:
            start = self.current
            super().keyPressEvent(event)
            if self.lasso and self.current is not None and event.key() in ARROWS:
                self.lasso.stretch(self._cells_of(self.current if start is None else start))
                self.lasso.stretch(self._cells_of(self.current))

    def _close_lasso(self) -> None:
        """It takes all the pictures of each square whose middle is inside."""
        assert self.lasso is not None
        rows, columns = self.mosaic.shape
        middles = (np.indices((columns, rows)).reshape(2, -1).T + 0.5) * self.camera.level.block
        inside = self.lasso.holds(middles).reshape(columns, rows)[tuple(self._squares().T)]
        if inside.any():
            names = frozenset(map(self.name_of, np.flatnonzero(inside).tolist()))
            self.session.set_scope(replace(self.session.scope, names=names))
            self.lasso_ended.emit()
        else:
            self.set_lasso(True)

    def _cells_of(self, index: int) -> list[tuple[float, float]]:
        """The corners of a picture's square."""
        block, (column, row) = self.camera.level.block, self._square(index)
        return [(x * block, y * block) for x, y in product((column, column + 1), (row, row + 1))]

    def _square(self, index: int) -> tuple[int, int]:
        block, cells = self.camera.level.block, self.map.cells
        return cells.item(index, 0) // block, cells.item(index, 1) // block

    def _squares(self) -> Indices:
        return self.map.cells // self.camera.level.block

    def _square_at(self, x: float, y: float) -> tuple[int, int]:
        camera, level = self.camera, self.camera.level
        return int((x - camera.left) // level.pitch), int((y - camera.top) // level.row_pitch)

    def _follow_results(self) -> None:
        """Out of sight it waits, or each search would also compose the whole collection."""
        if self.isVisible():
            self._show_map()

    def _show_map(self) -> None:
        drawn, answer, current = self.mapper.map, self.search.answer, self.current_name()
        with self.gliding(self.session.glides):
            if drawn is None:
                self.camera.depth = 0
            self.map = drawn or PictureMap((), self.map.cells[:0], 1, 1)
            self._kept = self.mapper.kept[: self.count]
            self.selection.prune()
            self.current, self.hovered = self.index_of(current or ""), None
            ranks = {}
            if answer:
                ranks = {pick.name or "": 0 for pick in answer.query.like}
                count = 0 if answer.results.nothing_close else self.search.cutoff
                ranks |= {hit.name: hit.rank for hit in answer.results[:count]}
            numbers = self.map.numbers
            self._ranks = {numbers[name]: rank for name, rank in ranks.items() if name in numbers}
            self.refit()

    def _compose(self) -> None:
        """A square shows the query or its best hit, or else a picture that passes the filters."""
        first = [*self._ranks, *([] if self.current is None else [self.current])]
        kept = self._kept if self.count else np.zeros(0, bool)
        order = np.r_[np.array(first, np.intp), np.flatnonzero(kept), np.flatnonzero(~kept)]
        self.mosaic = self.map.mosaic(self.camera.level.block, order)
        if self.current is not None:
            self.current = self.mosaic.item(self._square(self.current)[::-1])
        self.redraw()
