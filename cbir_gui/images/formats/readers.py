"""Which reader takes a file. Its first bytes decide, never its name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

from cbir_gui.images.budget import Reservation
from cbir_gui.images.formats.exif import Exif
from cbir_gui.images.formats.frame import Frame
from cbir_gui.images.formats.heif import heic_exif, read_avif, read_heic
from cbir_gui.images.formats.heif_preview import heic_preview
from cbir_gui.images.formats.jpeg import jpeg_exif, read_jpeg
from cbir_gui.images.formats.jxl import read_jxl
from cbir_gui.images.formats.pillow_formats import ordinary_exif, read_ordinary, read_pnm
from cbir_gui.images.formats.png import png_exif, read_png
from cbir_gui.images.formats.psd import read_psd
from cbir_gui.images.formats.raw import raw_exif, read_raw
from cbir_gui.images.formats.tiff import read_tiff, tiff_exif
from cbir_gui.images.formats.webp import read_webp
from cbir_gui.images.unreadable import UnreadableImageError

HEAD_BYTES = 64


@dataclass(frozen=True)
class Reader:
    kind: str
    signature: bytes
    read: Callable[[BinaryIO, int | None, Reservation], Frame]
    #: Reads the date without decoding pixels. None if the format has no such way.
    exif: Callable[[BinaryIO], Exif] | None = None
    #: Gives a small copy in the file that may stand for the picture, if there is one.
    preview: Callable[[BinaryIO, int, Reservation], Frame | None] | None = None


def _undated(file: BinaryIO) -> Exif:
    return Exif()


_RAW_SIGNATURES = (
    rb"II\*\0.{4}(CR\x02|IIII)",  # Canon CR2 and Phase One, which pose as TIFF
    rb"II.{4}HEAPCCDR|.{4}ftypcrx ",  # Canon CRW and CR3
    rb"IIR[OS]|MMOR",  # Olympus
    rb"IIU\0",  # Panasonic and Leica
    rb"FUJIFILM|\0MRM|FOVb",  # Fujifilm, Minolta, Sigma
)
READERS = (
    Reader("JPEG", rb"\xff\xd8\xff", read_jpeg, jpeg_exif),
    Reader("PNG", rb"\x89PNG", read_png, png_exif),
    Reader("WebP", rb"RIFF.{4}WEBP", read_webp, partial(ordinary_exif, "WebP")),
    Reader("GIF", rb"GIF8[79]a", partial(read_ordinary, "Gif"), _undated),
    Reader("BMP", rb"BM.{12}.\0\0\0", partial(read_ordinary, "Bmp"), _undated),
    Reader("PNM", rb"P[1-6f]\s", read_pnm, _undated),
    Reader(
        "JPEG 2000", rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ", partial(read_ordinary, "Jpeg2K"), _undated
    ),
    Reader("JPEG XL", rb"\xff\x0a|\0\0\0\x0cJXL ", read_jxl),
    Reader("Photoshop", rb"8BPS\0[\x01\x02]", read_psd),
    Reader("camera RAW", b"|".join(_RAW_SIGNATURES), read_raw, raw_exif),
    Reader("TIFF or camera RAW", rb"II[*+]\0|MM\0[*+]", read_tiff, tiff_exif),
    Reader("AVIF", rb".{4}ftyp(.{4})*avi[fs]", read_avif, partial(ordinary_exif, "Avif")),
    Reader("HEIC", rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)", read_heic, heic_exif, heic_preview),
)

# What files with a picture's name often turn out to be.
_IMPOSTORS = (
    (rb"\Z", "The file is empty"),
    (rb"\0+\Z", "The file starts with nothing but zeros, as after a failed copy"),
    (rb"(\xef\xbb\xbf)?\s*<", "The file is a web page or other text, not a picture"),
    (rb"version https://git-lfs", "The file is a Git LFS pointer; the picture was not fetched"),
    (rb".{4}ftyp|RIFF.{4}AVI ", "The file is a video, not a picture"),
    (rb"%PDF|%!PS", "The file is a PDF or PostScript document, not a picture"),
)


def reader_for(head: bytes) -> Reader:
    """The reader of a file that starts with ``head``."""
    for reader in READERS:
        if re.match(reader.signature, head, re.DOTALL):
            return reader
    for signature, reason in _IMPOSTORS:
        if re.match(signature, head, re.DOTALL):
            raise UnreadableImageError(reason)
    raise UnreadableImageError("The file is not a picture, or is in a format that cannot be read")
