"""The application's icon as a bitmap, from which PyInstaller makes each system's own format."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from cbir_gui.locations import APPLICATION, RESOURCES

DRAWING = RESOURCES / "icons" / f"{APPLICATION}.svg"
SIDE = 1024


def write_icon(folder: Path) -> Path:
    image = QImage(SIDE, SIDE, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    file = folder / f"{APPLICATION}.png"
    image.save(str(file))
    return file
