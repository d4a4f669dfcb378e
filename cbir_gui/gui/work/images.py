"""Between NumPy's pixels and Qt's. Safe on any thread."""

import numpy as np
from PySide6.QtGui import QImage, QPainter

from cbir_gui.arrays import Bytes


def to_qimage(pixels: Bytes) -> QImage:
    """A copy of gray or RGB pixels, in the format that Qt paints fastest."""
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape[:2]
    form = QImage.Format.Format_RGB888 if pixels.ndim == 3 else QImage.Format.Format_Grayscale8
    view = QImage(pixels.data, width, height, pixels.strides[0], form)
    return view.convertToFormat(QImage.Format.Format_RGB32)


def to_pixels(image: QImage) -> Bytes:
    """RGB pixels, with transparency on white as the decoder has it."""
    flat = QImage(image.size(), QImage.Format.Format_RGBX8888)
    flat.fill("white")
    with QPainter(flat) as painter:
        painter.drawImage(flat.rect(), image)
    pixels = np.frombuffer(flat.constBits(), np.uint8)
    return pixels.reshape(flat.height(), flat.width(), 4)[..., :3].copy()
