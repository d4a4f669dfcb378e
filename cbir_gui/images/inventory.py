"""What a file holds besides the picture that the decoder gives, and how that one is stored."""

import io
import re
import struct
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import xxhash
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from cbir_gui.arrays import Array, Bytes
from cbir_gui.images.annotations import Annotations, Fact, read_annotations
from cbir_gui.images.budget import Reservation
from cbir_gui.images.decode import decode
from cbir_gui.images.formats.color import to_srgb
from cbir_gui.images.formats.frame import fitted, icc_profile
from cbir_gui.images.formats.pillow_formats import open_as
from cbir_gui.images.formats.readers import HEAD_BYTES, reader_for
from cbir_gui.images.unreadable import explain

#: A file's bytes, or its path if it is too large to be held.
Source = bytes | Path

APPENDED, LAYERS, GAMUT = "video or attached data", "layers", "color space"
DEPTH, UNKNOWN = "high bit depth", "contents"

_PLUGINS = {
    "JPEG": "Jpeg",
    "PNG": "Png",
    "WebP": "WebP",
    "GIF": "Gif",
    "BMP": "Bmp",
    "PNM": "Ppm",
    "JPEG 2000": "Jpeg2K",
    "TIFF or camera RAW": "Tiff",
    "AVIF": "Avif",
}
_PHOTOSHOP_LAYERS = 37724
_JPEG_IN_TIFF = (6, 7)
# Chunks that hold pixels or say how to show them. The annotations take care of text and EXIF.
_PLAIN_CHUNKS = re.compile(
    rb"IHDR|PLTE|IDAT|tRNS|gAMA|cHRM|sRGB|iCCP|sBIT|bKGD|hIST|pHYs|tIME|acTL|fcTL|fdAT|iDOT|orNT"
)
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
# Comments, JFIF, EXIF, XMP, ICC, Photoshop's resources, and Adobe's and Ducky's settings.
_PLAIN_SEGMENTS = re.compile(
    rb"JF(IF|XX)|Exif|http://ns.adobe.com/xap/|ICC_PROFILE|Photoshop 3|Adobe|Ducky|AVI1|\0*$"
)
_PLAIN_BOXES = (b"ftyp", b"meta", b"mdat", b"free", b"skip", b"moov")
_OPACITY_SIDE = 256


@dataclass(frozen=True, eq=False)
class Inventory:
    format: str = ""
    #: Frames of an animation, or pages. None if they cannot be counted.
    frames: int | None = None
    #: A palette counts as a loss, since its colors were chosen to come near.
    lossless: bool = False
    palette: bool = False
    #: A JPEG's 8×8 quantization steps for luma, and the EXIF orientation of its blocks.
    steps: Array | None = None
    orientation: int = 1
    #: Whether it has an alpha channel or a transparent color, which it may not use.
    has_alpha: bool = False
    annotations: Annotations = field(default_factory=Annotations)
    #: All that is neither annotation nor the decoder's picture.
    extras: frozenset[Fact] = frozenset()

    @property
    def facts(self) -> frozenset[Fact]:
        return self.annotations.facts | self.extras

    def shares_profile(self, other: "Inventory") -> bool:
        """Whether both are in one RGB color space that is not sRGB."""
        return any((fact.kind, fact.key) == (GAMUT, "RGB") for fact in self.extras & other.extras)


@dataclass(frozen=True, eq=False)
class FrameOrPage:
    """One frame or page as upright sRGB, and how many milliseconds it is shown for."""

    rgb: Bytes
    duration: float = 0


def take_inventory(source: Source) -> Inventory:
    """Read from the headers. A file that is not understood is taken to hold something unique."""
    with _opened(source) as file:
        try:
            return _inventory(file)
        except (MemoryError, PermissionError):
            raise
        except Exception:  # Damaged metadata is met with errors of every type.
            return Inventory(extras=frozenset({_unique(UNKNOWN)}))


def pages(source: Source, long_side: int | None) -> Iterator[FrameOrPage]:
    """Every frame or page of a file whose inventory counts several."""
    memory = Reservation()
    try:
        with _opened(source) as file:
            image = _header(file)
            for number in range(getattr(image, "n_frames", 1)):
                image.seek(number)
                # Only to refuse what is too large: the decoder must not wait for this thread.
                memory.claim(image.size, 0)
                image.load()
                page = image.copy()
                yield FrameOrPage(decode(page, long_side).rgb, page.info.get("duration") or 0)
    except Exception as error:
        raise explain(error, "picture", "") from error


def opacity(source: Source) -> Bytes | None:
    """A small square of the first frame's alpha, or None if all of it is opaque."""
    memory = Reservation()
    try:
        with _opened(source) as file:
            image = _header(file)
            memory.claim(image.size, 9)
            alpha = image.convert("RGBA").getchannel("A")
            if alpha.getextrema() == (255, 255):
                return None
            size = fitted((_OPACITY_SIDE, _OPACITY_SIDE), min(alpha.size))
            return np.asarray(alpha.resize(size, Image.Resampling.BOX))
    except Exception as error:
        raise explain(error, "picture", "") from error
    finally:
        memory.release()


@contextmanager
def _opened(source: Source) -> Iterator[BinaryIO]:
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
        yield file


def _header(file: BinaryIO) -> ImageFile:
    kind = reader_for(file.read(HEAD_BYTES)).kind
    if kind != "HEIC":
        return open_as(_PLUGINS[kind], file)
    from pillow_heif import HeifImageFile

    file.seek(0)
    return HeifImageFile(file)  # type: ignore[no-untyped-call]


def _inventory(file: BinaryIO) -> Inventory:
    image = _header(file)
    form, frames = image.format or "", getattr(image, "n_frames", 1)
    file.seek(0)
    head = file.read(1 << 16)
    extras = {*_attachments(image, file), *_gamut(image, head)}
    if _bits(image, head) > 8:
        # The decoder gives 8 bits, and scales some kinds of data by what it finds in them.
        extras.add(_unique(DEPTH))
    tables, palette = getattr(image, "quantization", None), image.mode in ("P", "PA")
    turn = image.getexif().get(Tag.Orientation, 1) if tables else 1
    return Inventory(
        form,
        frames,
        not palette and _is_lossless(image, head),
        palette,
        np.reshape(tables[min(tables)], (8, 8)).astype(np.float32) if tables else None,
        int(turn) if turn in range(1, 9) else 1,
        image.has_transparency_data,
        read_annotations(image),
        frozenset(extras),
    )


def _is_lossless(image: ImageFile, head: bytes) -> bool:
    if image.format == "TIFF":
        return image.getexif().get(Tag.Compression) not in _JPEG_IN_TIFF
    return image.format in ("PNG", "BMP", "PPM") or (image.format == "WEBP" and b"VP8L" in head)


def _bits(image: ImageFile, head: bytes) -> int:
    if image.format == "PNG":
        return head[24]
    if image.format == "TIFF":
        return int(np.max(image.getexif().get(Tag.BitsPerSample, 1)))
    if image.format == "AVIF" and (depth := re.search(rb"pixi\0{4}.(.)", head, re.DOTALL)):
        return depth[1][0]
    if image.format == "JPEG2000" and (size := re.search(rb"\xff\x4f\xff\x51.{38}(.)", head, re.S)):
        return size[1][0] % 128 + 1
    arguments = image.tile[0].args if image.format == "PPM" else None
    if isinstance(arguments, tuple) and isinstance(arguments[-1], int) and arguments[-1] > 255:
        return 16
    return 16 if image.mode[0] in "IF" else int(image.info.get("bit_depth", 8))


def _gamut(image: ImageFile, head: bytes) -> Iterator[Fact]:
    """Pictures are compared in sRGB, which hides whatever lies outside it."""
    if image.mode in ("CMYK", "LAB"):
        yield Fact(GAMUT, image.mode)
    elif (profile := icc_profile(image)) and image.mode.startswith(("RGB", "P")):
        probe = Image.fromarray(np.array([[(200, 60, 60), (60, 200, 60), (60, 60, 200)]], np.uint8))
        change = np.asarray(to_srgb(probe, profile), int) - np.asarray(probe)
        if np.abs(change).max() > 4:
            yield Fact(GAMUT, "RGB", str(np.rint(change / 8).astype(int).tolist()))
    elif image.format in ("HEIF", "AVIF") and re.search(rb"colrnclx\0[\x09-\x0c]", head):
        yield Fact(GAMUT, "code points")


def _attachments(image: ImageFile, file: BinaryIO) -> Iterator[Fact]:
    """Motion photos' videos, gain and depth maps, layers, and whatever else is tucked in."""
    file.seek(0)
    if image.format == "JPEG":
        for marker, data in getattr(image, "applist", ()):
            if marker != "COM" and not _PLAIN_SEGMENTS.match(data):
                yield Fact(APPENDED, marker, xxhash.xxh3_64_hexdigest(data))
        yield from _trailer(_after_jpeg(file.read()))
    elif image.format == "PNG":
        yield from _png_attachments(file)
    elif image.format in ("HEIF", "AVIF"):
        if image.info.get("aux") or image.info.get("depth_images") or _has_other_boxes(file):
            yield _unique(APPENDED)
    elif image.format == "TIFF":
        tags = image.getexif()
        unread = tags.get(Tag.SamplesPerPixel, 1) > len(image.getbands())
        if unread or _PHOTOSHOP_LAYERS in tags or Tag.SubIFDs in tags:
            yield _unique(LAYERS)


def _after_jpeg(data: bytes) -> bytes:
    """What follows the picture. If that has no end marker, it may be anywhere."""
    position = 2
    while data[position + 1] != 0xDA:
        is_padding = data[position] != 0xFF or data[position + 1] == 0xFF
        position += 1 if is_padding else 2 + int.from_bytes(data[position + 2 : position + 4])
    end = data.find(b"\xff\xd9", position)
    return data if end < 0 else data[end + 2 :]


def _png_attachments(file: BinaryIO) -> Iterator[Fact]:
    file.seek(8)
    behind_pixels = False
    while len(header := file.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        start, behind_pixels = file.tell(), behind_pixels or kind == b"IDAT"
        if not (kind == b"IEND" or _PLAIN_CHUNKS.match(kind)):
            data = file.read(length)
            if kind not in _TEXT_CHUNKS or (behind_pixels and not data.startswith(b"date:")):
                yield Fact(APPENDED, kind.decode("latin-1"), xxhash.xxh3_64_hexdigest(data))
        file.seek(start + length + 4)
        if kind == b"IEND":
            yield from _trailer(file.read())


def _has_other_boxes(file: BinaryIO) -> bool:
    while len(header := file.read(16)) >= 8:
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if header[4:8] not in _PLAIN_BOXES or (header[4:8] == b"ftyp" and file.tell() > 16):
            return True
        if length < 8:
            break
        file.seek(length - len(header), io.SEEK_CUR)
    return False


def _trailer(data: bytes) -> Iterator[Fact]:
    if data.strip(b"\0\xff \r\n"):
        yield Fact(APPENDED, "trailer", xxhash.xxh3_64_hexdigest(data))


def _unique(kind: str) -> Fact:
    """A fact that no other file has."""
    return Fact(kind, "unique", uuid.uuid4().hex)
