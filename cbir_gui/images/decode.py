"""The one decoder. The index, queries, thumbnails and the large view all see what it gives.

A reader (``readers.py``) turns a file into a frame, skipping what work its format allows. The
frame is then shrunk, converted to sRGB and turned upright, in that order, because the last two
cost by the pixel.
"""

import io
import os
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile

from cbir_gui.arrays import Array, Bytes
from cbir_gui.errors import UsageError
from cbir_gui.images.budget import FREE_OF_CHARGE, MEGABYTE, Reservation, has_room_for
from cbir_gui.images.formats.color import to_srgb
from cbir_gui.images.formats.depth import to_image
from cbir_gui.images.formats.exif import silence_damaged_tags
from cbir_gui.images.formats.frame import Frame, fitted
from cbir_gui.images.formats.pillow_formats import frame_of, starts_blank
from cbir_gui.images.formats.readers import HEAD_BYTES, Reader, reader_for
from cbir_gui.images.formats.tiff import film_scan
from cbir_gui.images.shrink import shrunk
from cbir_gui.images.unreadable import UnreadableImageError, explain
from cbir_gui.images.walk import printable

__all__ = [
    "DECODER_REVISION",
    "DECODER_VERSION",
    "Decoded",
    "ImageSource",
    "UnreadableImageError",
    "decode",
    "load_image",
    "reads_differently",
    "taken_of",
]

# Stored rows are keyed by this. Raise it when most files come to decode to other pixels.
DECODER_VERSION = 1
# Raise this instead when only some do, and let ``reads_differently`` find them.
DECODER_REVISION = 2

ImageSource = str | os.PathLike[str] | Image.Image | Array

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A larger file is not read into memory first, so its header alone can have it refused.
_READ_WHOLE = 64 * MEGABYTE
_ANIMATION_PLUGINS = {"GIF": "Gif", "PNG": "Png", "WebP": "WebP", "AVIF": "Avif"}


@dataclass(frozen=True)
class Decoded:
    """Read-only upright sRGB pixels, with the picture's upright size before shrinking.

    ``taken`` is the EXIF or XMP time: the camera's wall clock, in seconds as if it were UTC.
    """

    rgb: Bytes
    width: int
    height: int
    taken: float | None


def decode(
    source: ImageSource | bytes,
    long_side: int | None = None,
    *,
    preview: bool = False,
    srgb: bool = True,
) -> Decoded:
    """Decode a file, a file's bytes, a Pillow image or an array, on any thread.

    The picture is shrunk to ``long_side``, and never enlarged. A huge one waits until others
    have left room for it in the memory budget. With ``preview``, a small copy that the file holds
    may stand in, if it proves true. Without ``srgb``, a file's color profile is not applied.
    """
    _check(source, long_side)
    silence_damaged_tags()
    kind, memory = "picture", Reservation()
    try:
        if isinstance(source, np.ndarray):
            memory.claim((source.shape[1], source.shape[0]), 0)
            image = to_image(source)
            return _finish(Frame(image, image.size), long_side)
        if isinstance(source, Image.Image):
            if (data := _unread_file(source)) is None:
                memory.claim(source.size, 0)
                return _finish(frame_of(source), long_side)
            source = data
        with (
            io.BytesIO(source) if isinstance(source, bytes) else _open(source, _READ_WHOLE) as file
        ):
            reader = reader_for(file.read(HEAD_BYTES))
            kind = reader.kind
            frame = None
            if preview and long_side and reader.preview:
                file.seek(0)
                frame = reader.preview(file, long_side, memory)
            frame = frame or _read(reader, file, long_side, memory)
            return _finish(frame if srgb else replace(frame, profile=None), long_side)
    except Exception as error:  # Codecs meet damage with errors of every type.
        name = printable(os.fsdecode(source)) if isinstance(source, str | os.PathLike) else ""
        raise explain(error, kind, name) from error
    finally:
        memory.release()


def load_image(path: str | os.PathLike[str]) -> Bytes:
    """The picture in a file as upright sRGB at full size: uint8, height × width × 3."""
    return decode(path).rgb.copy()


def taken_of(path: str) -> float | None:
    """The ``taken`` that decoding would give, from the header. None if that cannot be read."""
    silence_damaged_tags()
    with suppress(Exception), _open(path, 0) as file:
        reader = reader_for(file.read(HEAD_BYTES))
        file.seek(0)
        return reader.exif(file).taken if reader.exif else decode(path, 1).taken
    return None


def reads_differently(path: str) -> bool:
    """Whether a file that the first revision could read may now give other pixels.

    Those are animations that start blank, and film scans. When in doubt, it says yes.
    """
    silence_damaged_tags()
    memory = Reservation()
    try:
        with _open(path, 0) as file:
            reader = reader_for(file.read(HEAD_BYTES))
            if plugin := _ANIMATION_PLUGINS.get(reader.kind):
                return starts_blank(plugin, file, memory)
            return reader.kind.startswith("TIFF") and film_scan(file) is not None
    except Exception:  # Decoding it will put the trouble into words.
        return True
    finally:
        memory.release()


def _read(reader: Reader, file: BinaryIO, long_side: int | None, memory: Reservation) -> Frame:
    """Several codecs report a lack of memory as damage, so the system is asked for its view."""
    second_try = False
    while True:
        file.seek(0)
        try:
            return reader.read(file, long_side, memory)
        except Exception as error:
            if explain(error, "", "").retry or isinstance(error, UnreadableImageError):
                raise
            if not has_room_for(2 * memory.needed + FREE_OF_CHARGE):
                raise MemoryError from error
            if second_try or memory.needed <= FREE_OF_CHARGE:
                raise
        # Another thread may have held the memory a moment ago.
        second_try = True


def _finish(frame: Frame, long_side: int | None) -> Decoded:
    image = to_srgb(shrunk(frame, fitted(frame.size, long_side)), frame.profile)
    orientation = frame.exif.orientation
    if orientation in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
    width, height = frame.size[::-1] if orientation >= 5 else frame.size
    return Decoded(np.asarray(image), width, height, frame.exif.taken)


def _open(path: str | os.PathLike[str], most_to_hold: int) -> BinaryIO:
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise UnreadableImageError("This is a folder, not a picture")
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableImageError("This is a pipe or a device, not a picture")
    if status.st_size > most_to_hold:
        return open(path, "rb")
    with open(path, "rb", buffering=0) as file:
        return io.BytesIO(file.readall())


def _unread_file(image: Image.Image) -> bytes | None:
    """The file behind an image that was opened and not touched since, if we read its format."""
    if not isinstance(image, ImageFile) or not image.tile or image.tell() or image.decoderconfig:
        return None
    if image.fp is None or image.fp.closed:
        raise UnreadableImageError("The Pillow image was closed before its pixels were loaded")
    position = image.fp.tell()
    image.fp.seek(0)
    data = image.fp.read()
    image.fp.seek(position)
    try:
        reader_for(data[:HEAD_BYTES])
    except UnreadableImageError:
        return None
    return data


def _check(source: object, long_side: int | None) -> None:
    if long_side is not None and long_side < 1:
        raise UsageError(f"A picture's long side must be at least 1 pixel, not {long_side}")
    if isinstance(source, np.ndarray):
        if source.dtype.kind not in "buif":
            raise UsageError(f"A picture's array must hold real numbers, not {source.dtype}")
        if not source.size or source.ndim not in (2, 3) or np.atleast_3d(source).shape[2] > 4:
            raise UsageError(
                "A picture's array must be height × width, with up to 4 channels last, "
                f"not of shape {source.shape}"
            )
    elif isinstance(source, Image.Image):
        if 0 in source.size:
            raise UsageError("The Pillow image has no pixels")
    elif not isinstance(source, str | bytes | os.PathLike):
        raise UsageError(
            f"A picture must be a path, a Pillow image or an array, not {type(source).__name__}"
        )
