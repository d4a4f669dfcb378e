"""A plot, drawn on another thread. Its points can be reached by mouse and by keyboard."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui.style.theme import theme
from cbir_gui.gui.widgets.keys import ENTER_NAME
from cbir_gui.gui.widgets.painting import SMOOTH
from cbir_gui.gui.widgets.text import printable, tooltip
from cbir_gui.gui.work.images import to_qimage
from cbir_gui.gui.work.lanes import Lane
from cbir_gui.values import Plot, PlotColors, QueryRef, Rendering

#: How far from a point a click still counts, in pixels.
REACH = 14
SETTLE_MILLISECONDS = 80
#: The most height for each pixel of width, unless the plot needs more.
TALLEST = 0.5
STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class PlotView(QWidget):
    chosen = Signal(QueryRef)

    def __init__(
        self, plot: Plot, lane: Lane, name_of: Callable[[QueryRef], str], *, grows: bool = False
    ) -> None:
        """One that ``grows`` may be taller than it needs to be."""
        super().__init__()
        self._tallest = TALLEST if grows else 0
        self.plot, self._lane, self._name_of = plot, lane, name_of
        self.image = QImage()
        self.links: tuple[QueryRef, ...] = ()
        #: Where each link is, as shares of the width and the height.
        self._places = np.empty((0, 2))
        self._current: int | None = None
        self._job_title = title = f"Drawing {id(self)}"
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._draw)
        self.setMouseTracking(True)
        self.setAccessibleName(printable(plot.title))
        theme().changed.connect(self._draw)
        self.destroyed.connect(lambda: lane.stop(title))

    def set_plot(self, plot: Plot) -> None:
        """Show another plot of the same height. The old one stays until the new one is drawn."""
        self.plot = plot
        self.setAccessibleName(printable(plot.title))
        self._draw()

    def point(self, number: int) -> QPointF:
        x, y = self._places[number]
        return QPointF(x * self.width(), y * self.height())

    @property
    def _zoom(self) -> float:
        """Plots grow with the system's font, from which they take their size of text."""
        return max(1.0, self.fontInfo().pixelSize() / 13)

    def resizeEvent(self, event: QResizeEvent) -> None:
        inch = Collection.SCREEN_DPI * self._zoom
        needed = round(self.plot.height(self.width() / inch) * inch)
        self.setMaximumHeight(max(needed, round(self._tallest * self.width())))
        self.setMinimumHeight(needed)
        self._settle.start(0 if self.image.isNull() else SETTLE_MILLISECONDS)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            painter.drawImage(QRectF(self.rect()), self.image)
            if self._current is not None:
                painter.setPen(QPen(QColor(theme().colors.accent), 2))
                painter.drawEllipse(self.point(self._current), 7, 7)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._nearest(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        number = self._nearest(event.position())
        if number is not None and event.button() == Qt.MouseButton.LeftButton:
            self._current = number
            self.chosen.emit(self.links[number])

    def leaveEvent(self, event: QEvent) -> None:
        if not self.hasFocus():
            self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.links and self._current is None:
            self._point_at(0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.links and event.key() in STEPS:
            self._point_at(((self._current or 0) + STEPS[event.key()]) % len(self.links))
        elif self._current is not None and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(self.links[self._current])
        else:
            super().keyPressEvent(event)

    def _nearest(self, position: QPointF) -> int | None:
        offsets = self._places * (self.width(), self.height()) - (position.x(), position.y())
        distances = np.hypot(*offsets.T)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= REACH else None

    def _point_at(self, number: int | None) -> None:
        if number == self._current:
            return
        self._current = number
        self.update()
        if number is None:
            self.unsetCursor()
            QToolTip.hideText()
            return
        name = self._name_of(self.links[number])
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleDescription(f"{printable(name)}. {ENTER_NAME} runs this query.")
        place = self.mapToGlobal(self.point(number)).toPoint()
        QToolTip.showText(
            place, tooltip(name, f"Click or press {ENTER_NAME} to run this query"), self
        )

    def _draw(self) -> None:
        colors, ratio, plot = theme().colors, self.devicePixelRatioF(), self.plot
        look = PlotColors(colors.canvas, colors.text, colors.muted, colors.well, colors.accent)
        size = round(self.width() * ratio), round(self.height() * ratio)
        draw = partial(Collection.plot_pixels, plot, look, *size, ratio * self._zoom)
        self._lane.start(self._job_title, lambda _: draw(), self._show)

    def _show(self, rendering: Rendering) -> None:
        self.image, self.links = to_qimage(rendering.pixels), rendering.links
        self._places = rendering.points / (self.image.width(), self.image.height())
        if self.links:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.update()
