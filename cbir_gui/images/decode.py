"""The one decoder: any picture to upright sRGB."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cbir_gui.arrays import Array, Bytes
from cbir_gui.errors import CbirError
from cbir_gui.images.formats import PILLOW_FORMATS

DECODER_VERSION = 1

ImageSource = str | os.PathLike[str] | Image.Image | Array


class UnreadableImageError(CbirError):
    """``retry`` is set when the cause lies outside the file: I/O, permissions or memory."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retry = retry


@dataclass(frozen=True)
class Decoded:
    """Upright sRGB pixels, the upright full size, and the time at which it was taken."""

    rgb: Bytes
    width: int
    height: int
    taken: float | None


def decode(source: ImageSource | bytes, long_side: int | None = None) -> Decoded:
    """Decode ``source``, shrunk to ``long_side`` at most."""
    if isinstance(source, str | os.PathLike):
        try:
            source = Path(source).read_bytes()
        except OSError as error:
            raise UnreadableImageError(str(error.strerror), retry=True) from error
    try:
        if isinstance(source, bytes):
            source = Image.open(io.BytesIO(source), formats=PILLOW_FORMATS)
        elif isinstance(source, np.ndarray):
            source = Image.fromarray(source)
        image = ImageOps.exif_transpose(source).convert("RGB")
    except Exception as error:
        raise UnreadableImageError("The file is damaged or is not a picture") from error
    width, height = image.size
    if long_side:
        image.thumbnail((long_side, long_side))
    return Decoded(np.asarray(image), width, height, None)


def load_image(path: str | os.PathLike[str]) -> Bytes:
    """The picture in a file as upright sRGB at full size: uint8, height × width × 3."""
    return decode(path).rgb
