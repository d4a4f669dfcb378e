"""The icons: line drawings in a gray that reads on light and on dark."""

from functools import cache, lru_cache

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from cbir_gui.locations import RESOURCES

ICONS = RESOURCES / "icons"


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(ICONS / f"{name}.svg"))


@lru_cache(maxsize=128)
def tinted(name: str, color: str, side: int, pixel_ratio: float) -> QPixmap:
    """An icon in another color, for painting."""
    pixmap = icon(name).pixmap(QSize(side, side), pixel_ratio)
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(color))
    return pixmap
