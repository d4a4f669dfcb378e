"""How a picture is drawn wherever it is a tile: whole, centered and with rounded corners."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPixmap, QTransform

from cbir_gui.gui.look.icons import tinted
from cbir_gui.gui.look.theme import theme
from cbir_gui.gui.work.thumbnails import Thumbnails

RADIUS = 6.0
#: Badges lie on pictures, so they are the same in both themes.
RIGHT, WRONG, SHADE = "#1a9254", "#dc3d3d", "#c0101216"
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


def fitted(size: QSizeF, box: QRectF) -> QRectF:
    """The largest rectangle of this shape in the middle of ``box``, on whole pixels."""
    size = size.scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    corner = box.center() - QPointF(size.width(), size.height()) / 2
    return QRectF(corner.toPoint(), size.toSize().toSizeF().expandedTo(QSizeF(1, 1)))


def paint_picture(painter: QPainter, box: QRectF, pixmap: QPixmap | None) -> None:
    """None is a picture still to come, and a null pixmap one that cannot be read."""
    painter.setRenderHints(SMOOTH)
    painter.setPen(Qt.PenStyle.NoPen)
    target = QRectF() if pixmap is None or pixmap.isNull() else fitted(QSizeF(pixmap.size()), box)
    # A gap of a pixel or two would look like a flaw, and stretching it away cannot be seen.
    if box.width() - target.width() <= 2 and box.height() - target.height() <= 2:
        target = box
    else:
        painter.setBrush(QColor(theme().colors.well))
        painter.drawRoundedRect(box, RADIUS, RADIUS)
    if pixmap is None:
        return
    if pixmap.isNull():
        paint_icon(painter, box, "warning", theme().colors.muted, 20)
        return
    # Only a brush gives smooth corners; a clip path is not antialiased.
    brush = QBrush(pixmap)
    scale = target.width() / pixmap.width(), target.height() / pixmap.height()
    brush.setTransform(QTransform(scale[0], 0, 0, scale[1], target.x(), target.y()))
    painter.setBrush(brush)
    radius = RADIUS if target is box else 0
    painter.drawRoundedRect(target, radius, radius)


def paint_thumbnail(painter: QPainter, box: QRectF, thumbnails: Thumbnails, name: str) -> None:
    """A picture of the collection. The widget repaints on ``thumbnails.arrived``."""
    side = max(box.width(), box.height()) * painter.device().devicePixelRatioF()
    paint_picture(painter, box, thumbnails.get(name, side))


def paint_ring(painter: QPainter, box: QRectF, color: str, width: float = 2.0) -> None:
    """A frame that stands just clear of a tile."""
    gap = width / 2 + 1
    painter.setPen(QPen(QColor(color), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box.adjusted(-gap, -gap, gap, gap), RADIUS + gap, RADIUS + gap)


def paint_icon(painter: QPainter, box: QRectF, name: str, color: str, side: int) -> None:
    pixmap = tinted(name, color, side, painter.device().devicePixelRatioF())
    painter.drawPixmap((box.center() - QPointF(side, side) / 2).toPoint(), pixmap)


def paint_badge(painter: QPainter, box: QRectF, name: str, fill: QColor | str) -> None:
    """A white icon on a disk, which reads on any picture."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawEllipse(box)
    paint_icon(painter, box, name, "#ffffff", round(box.width() * 0.34) * 2)
