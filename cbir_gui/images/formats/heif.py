"""HEIC and AVIF, which share a container and a way of naming their color space."""

import re
import struct
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from cbir_gui.images.budget import Reservation
from cbir_gui.images.formats.cicp import Cicp
from cbir_gui.images.formats.exif import Exif, read_exif
from cbir_gui.images.formats.frame import Frame
from cbir_gui.images.formats.pillow_formats import frame_of, read_ordinary

HEIC_BYTES_PER_PIXEL = 12
_HEADER_BYTES = 1 << 16
_CODE_POINTS = re.compile(rb"colrnclx(.{4})", re.DOTALL)


def read_heic(file: BinaryIO, long_side: int | None, memory: Reservation) -> Frame:
    from pillow_heif import HeifImageFile

    image = HeifImageFile(file)  # type: ignore[no-untyped-call]
    memory.claim(image.size, HEIC_BYTES_PER_PIXEL)
    frame = frame_of(image)
    # The container holds the rotation and libheif has applied it. EXIF only repeats it.
    return replace(frame, exif=replace(frame.exif, orientation=1), profile=color_space(image.info))


def color_space(info: Mapping[Any, Any]) -> bytes | Cicp | None:
    """That of a picture of which pillow-heif gave this ``info``."""
    codes = info.get("nclx_profile")
    named = Cicp(codes["color_primaries"], codes["transfer_characteristics"]) if codes else None
    return info.get("icc_profile") or named


def heic_exif(file: BinaryIO) -> Exif:
    from pillow_heif import HeifImageFile

    return read_exif(HeifImageFile(file).info)  # type: ignore[no-untyped-call]


def read_avif(file: BinaryIO, long_side: int | None, memory: Reservation) -> Frame:
    # Pillow does not pass the code points on. The main picture's come first in the header.
    codes = _CODE_POINTS.search(file.read(_HEADER_BYTES))
    frame = read_ordinary("Avif", file, long_side, memory)
    if frame.profile is None and codes:
        return replace(frame, profile=Cicp(*struct.unpack(">HH", codes[1])))
    return frame
