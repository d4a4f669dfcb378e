"""The query picture, on which a box can be drawn."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from cbir_gui.gui.style.theme import theme
from cbir_gui.gui.widgets.controls import ARROWS
from cbir_gui.gui.widgets.painting import (
    RADIUS,
    SMOOTH,
    fitted,
    middle,
    paint_icon,
    paint_picture,
    paint_words,
)
from cbir_gui.gui.work.images import Pyramid
from cbir_gui.values import Region

#: A shorter drag is a click, which removes the box.
SMALLEST_DRAG = 8
KEY_STEP = 0.05
#: The picture gives way to the sliders down to this height, and then the sidebar scrolls.
LEAST_HEIGHT = 110


class QueryView(QWidget):
    region_drawn = Signal(object)
    words_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Query picture")
        self.setAccessibleDescription("Arrow keys move the box, and with Shift they resize it.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(LEAST_HEIGHT)
        self.picture: Pyramid | None = None
        self.region: Region | None = None
        #: Shown in place of a picture.
        self.words = ""
        self._aspect = 1.0
        self._pixmap: QPixmap | None = None
        self._drag: tuple[QPointF, QPointF] | None = None

    def set_aspect(self, aspect: float) -> None:
        self._aspect = aspect
        self.setMaximumHeight(max(LEAST_HEIGHT, round(self.width() / aspect)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_aspect(self._aspect)

    def show_preview(self, pixmap: QPixmap | None) -> None:
        """A thumbnail stands in until the picture is loaded, and while its drive is away."""
        self.picture, self._pixmap = None, pixmap
        self.unsetCursor()
        self.setToolTip("")
        self.update()

    def show_words(self, words: str) -> None:
        self.words = words
        if words:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.update()

    def show_picture(self, picture: Pyramid) -> None:
        self.picture, self._pixmap = picture, None
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setToolTip("Drag a box to search for that region")
        self.update()

    def show_region(self, region: Region | None) -> None:
        self.region = region
        self.update()

    def draw_middle(self) -> None:
        if self.picture:
            size = self.picture.size
            self._emit(QRectF(QPointF(size.width(), size.height()) / 4, size / 2))

    def _frame(self) -> tuple[QRectF, float]:
        """Where the picture is painted, and the screen's pixels for each of its own."""
        assert self.picture is not None
        frame = fitted(self.picture.size, QRectF(self.rect()))
        return frame, frame.width() / self.picture.size.width()

    def _emit(self, box: QRectF) -> None:
        assert self.picture is not None
        inside = box.intersected(QRectF(QPointF(), self.picture.size)).toRect()
        if not inside.isEmpty():
            self.region_drawn.emit((inside.x(), inside.y(), inside.width(), inside.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, colors = QRectF(self.rect()), theme().colors
        with QPainter(self) as painter:
            if self.words:
                paint_words(painter, frame, self.words)
            elif self.picture:
                frame = self._frame()[0]
                level = self.picture.level(frame.width() * self.devicePixelRatioF())
                if self._pixmap is None or self._pixmap.size() != level.size():
                    self._pixmap = QPixmap.fromImage(level)
                paint_picture(painter, frame, self._pixmap)
                self._paint_box(painter)
            else:
                if self._pixmap:
                    frame = fitted(QSizeF(self._pixmap.size()), frame)
                paint_picture(painter, frame, self._pixmap)
                if self._pixmap is None:
                    paint_icon(painter, *middle(frame), "picture", colors.muted, 32)
            if self.hasFocus():
                painter.setPen(QPen(QColor(colors.accent), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(frame.adjusted(1, 1, -1, -1), RADIUS, RADIUS)

    def _paint_box(self, painter: QPainter) -> None:
        frame, scale = self._frame()
        if self._drag:
            box = QRectF(*self._drag).normalized()
        elif self.region:
            box = QRectF(*(side * scale for side in self.region)).translated(frame.topLeft())
        else:
            return
        box = box.intersected(frame)
        outside = QPainterPath()
        outside.addRoundedRect(frame, RADIUS, RADIUS)
        outside.addRect(box)
        painter.setRenderHints(SMOOTH)
        painter.fillPath(outside, QColor(0, 0, 0, 140))
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.words:
            self.words_clicked.emit()
        elif self.picture:
            self._drag = event.position(), event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.update()
        if drag is None or self.picture is None:
            return
        frame, scale = self._frame()
        box = QRectF(drag[0], event.position()).normalized()
        if min(box.width(), box.height()) >= SMALLEST_DRAG:
            self._emit(QRectF((box.topLeft() - frame.topLeft()) / scale, box.size() / scale))
        elif self.region:
            self.region_drawn.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = ARROWS.get(event.key())
        if direction is None or self.picture is None:
            super().keyPressEvent(event)
        elif self.region is None:
            self.draw_middle()
        else:
            size, box = self.picture.size, QRectF(*self.region)
            step = QSizeF(direction.x() * size.width(), direction.y() * size.height()) * KEY_STEP
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                box.setSize((box.size() + step).expandedTo(size * KEY_STEP))
            else:
                box.moveLeft(min(max(box.left() + step.width(), 0), size.width() - box.width()))
                box.moveTop(min(max(box.top() + step.height(), 0), size.height() - box.height()))
            self._emit(box)
