"""JPEG: decoded at the smallest sufficient scale, and read even if its very end is missing."""

import io
import math
import re
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from cbir_gui.arrays import Bytes
from cbir_gui.images.budget import Reservation
from cbir_gui.images.formats.exif import Exif, read_exif
from cbir_gui.images.formats.frame import Frame, Size, fitted, icc_profile
from cbir_gui.images.unreadable import INCOMPLETE, UnreadableImageError

MOST_MISSING = 0.1
_END = b"\xff\xd9"
_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e]([\x01-\x04])")
# Within a scan, 0xFF is only followed by a zero or by a restart's number.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7]")
_INTERVAL = b"\xff\xdd\0\4"
# What the decoder paints where it has no data. CMYK is stored inverted.
_FILLERS = (128, (128, 128, 128), (127, 127, 127, 127))
_GRID = (64, 64)
_READ_AHEAD = 16


def read_jpeg(file: BinaryIO, long_side: int | None, memory: Reservation) -> Frame:
    # An interrupted download leaves zeros, which would decode as a pattern.
    data = file.read().rstrip(b"\0")
    try:
        return _read_checked(data, long_side, memory)
    except OSError:
        # Without an end marker, the decoder runs on into a video or whatever else follows.
        if (end := _end_of_scans(data)) is None:
            raise
    return _read_checked(data[:end], long_side, memory)


def jpeg_exif(file: BinaryIO) -> Exif:
    return read_exif(_Jpeg(file).info)


def _end_of_scans(data: bytes) -> int | None:
    """Where the last scan meets a marker, unless that is the end marker or there is none."""
    stream = io.BytesIO(data)
    layers = _Jpeg(stream).layers
    last = _last_scan(data, stream.tell(), layers)
    marker = None if last is None else _MARKER.search(data, last)
    return marker.start() if marker and marker[0] != _END else None


def _read_checked(data: bytes, long_side: int | None, memory: Reservation) -> Frame:
    frame = _read(data, long_side, memory)
    image = frame.image
    if data.endswith(_END) and image.getpixel((image.width - 1, image.height - 1)) in _FILLERS:
        # A recovery tool may have closed half a picture with an end marker. Without it, we see.
        del frame, image
        return _read(data.removesuffix(_END), long_side, memory)
    return frame


def _read(data: bytes, long_side: int | None, memory: Reservation) -> Frame:
    stream = io.BytesIO(data)
    try:
        image = _Jpeg(stream)
    except SyntaxError:
        if stream.tell() >= len(data):
            raise UnreadableImageError(INCOMPLETE) from None
        raise
    header_end = stream.tell()
    size = image.size
    target = fitted(size, long_side)
    # Only a lossless JPEG has no quantization tables, and it cannot be decoded at a smaller scale.
    drafted = image.draft(None, target) if target != size and image.quantization else None
    is_progressive = "progressive" in image.info
    if not is_progressive and _lacks_restarts(data, header_end, image, size):
        raise UnreadableImageError(INCOMPLETE)
    coefficients = 2 * image.layers if is_progressive else 0
    memory.claim(size, coefficients + 4 * image.width / size[0] * image.height / size[1])
    # In one piece, the GIL is given up once, and not once for every 64 KB.
    image.decodermaxblock = len(data)
    image.load()
    if image.when_data_ended is not None and (
        _last_scan(data, header_end, image.layers) is None
        if is_progressive
        else _missing_fraction(image.when_data_ended, _sample(image)) > MOST_MISSING
    ):
        raise UnreadableImageError(INCOMPLETE)
    box = drafted[1] if drafted else None
    return Frame(image, size, read_exif(image.info), icc_profile(image), box)


def _lacks_restarts(data: bytes, header_end: int, image: JpegImageFile, size: Size) -> bool:
    """A decoder that seeks the next restart takes junk for pixels, and does not complain."""
    interval = _restart_interval(data, header_end)
    scan_bytes = 8 + 2 * image.layers
    is_one_scan = data.startswith(b"\xff\xda", header_end - scan_bytes)
    if not (interval and is_one_scan and image.quantization):
        return False
    across, down = (
        math.ceil(side / 8 / (max(layer[at] for layer in image.layer) if image.layers > 1 else 1))
        for at, side in enumerate(size, 1)
    )
    return (_restarts(data, header_end) + 1) * interval < (1 - MOST_MISSING) * across * down


def _restarts(data: bytes, header_end: int) -> int:
    """How many come before the first marker that the decoder would not skip."""
    scan = np.frombuffer(data, np.uint8, offset=header_end)
    codes = scan[np.flatnonzero(scan[:-1] == 0xFF) + 1]
    is_restart = (codes >= 0xD0) & (codes <= 0xD7)
    has_ended = np.logical_or.accumulate((codes >= 0xC0) & (codes < 0xFF) & ~is_restart)
    return int(np.count_nonzero(is_restart & ~has_ended))


def _restart_interval(data: bytes, header_end: int) -> int:
    """The segments are stepped through, since a thumbnail in one has an interval of its own."""
    at, interval = 2, 0
    while at < header_end and data[at] == 0xFF:
        if data.startswith(_INTERVAL, at):
            interval = int.from_bytes(data[at + 4 : at + 6])
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return interval if at == header_end else 0


class _Jpeg(JpegImageFile):
    """Supplies a missing end marker. Pillow's own switch for that holds for the whole process."""

    when_data_ended: Bytes | None = None
    _is_padded = False

    def load_read(self, read_bytes: int) -> bytes:
        assert self.fp is not None
        data = self.fp.read(read_bytes)
        if data or self.when_data_ended is not None:
            return data
        if not self._is_padded:
            # The decoder reads ahead, and would hold back rows for which it has all the data.
            self._is_padded = True
            return bytes(_READ_AHEAD)
        self.when_data_ended = _sample(self._new(self.im))
        return _END

    def _read_dpi_from_exif(self) -> None:
        """Nothing needs the resolution, and Pillow would parse all of the EXIF block for it."""


def _sample(image: Image.Image) -> Bytes:
    return np.atleast_3d(np.asarray(image.resize(_GRID, Image.Resampling.NEAREST)))


def _missing_fraction(before: Bytes, after: Bytes) -> float:
    """How much was still blank when the data ended, and was then painted with filler."""
    return float(((before == 0) & ((after == 127) | (after == 128))).all(axis=2).mean())


def _last_scan(data: bytes, header_end: int, components: int) -> int | None:
    """Where the scan that completes every coefficient begins. None if the file ends before."""
    finished = 0
    for scan in _SCAN.finditer(data, data.rfind(b"\xff\xda", 0, header_end)):
        count = scan[1][0]
        start = scan.end() + 2 * count
        parameters = data[start : start + 3]
        if len(parameters) == 3 and parameters[2] & 0x0F == 0:
            finished += count * (parameters[1] - parameters[0] + 1)
        if finished >= 64 * components:
            return start + 3
    return None
