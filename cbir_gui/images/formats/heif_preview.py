"""The small copy that phones put in a HEIC file, if the picture's own pixels bear it out.

An editor may leave a preview that is stale, or cropped or turned in another way. Two tiles are
decoded and compared with it, and the compressed sizes of all the others help to choose the two.
A picture without tiles, as libheif writes it, is checked by a strip along its top.
"""

from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array
from cbir_gui.images.budget import Reservation
from cbir_gui.images.formats.color import to_srgb
from cbir_gui.images.formats.exif import read_exif
from cbir_gui.images.formats.frame import Box, Frame, Size, fitted
from cbir_gui.images.formats.heif import HEIC_BYTES_PER_PIXEL, color_space
from cbir_gui.images.formats.heif_grid import Grid, grid_of
from cbir_gui.images.unreadable import is_memory_shortage

#: An iPhone's preview of 320 pixels has to serve for the working size of 384.
MOST_ENLARGED = 1.2
#: With a larger share of the picture in a piece, checking takes about as long as decoding it all.
_LARGEST_PIECE = 0.3
#: A tile and its place in the preview are compared in cells of this many pixels of the preview.
_CELL = 3
#: Cells may differ on average by so many levels of 255, and by this share of their contrast.
_LEVELS, _CONTRAST = 3, 0.06
#: In pixels of the preview.
_MOST_SHIFT = 0.75
_LUMA = 0.299, 0.587, 0.114


@dataclass(frozen=True)
class _Sample:
    """For each cell and color of a tile, what the preview is off by, and what a shift changes."""

    errors: Array
    slopes: Array
    allowed: float


def heic_preview(file: BinaryIO, long_side: int, memory: Reservation) -> Frame | None:
    """None if there is none that is large enough and proves true."""
    try:
        return _checked(file.read(), long_side, memory)
    except Exception as error:  # If the picture itself is damaged, decoding it will tell.
        if is_memory_shortage(error):
            raise
        return None


def _checked(data: bytes, long_side: int, memory: Reservation) -> Frame | None:
    from pillow_heif import open_heif

    grid, file = grid_of(data), open_heif(data)
    main: Any = file[file.primary_index]
    previews = [main.get_thumbnail(number) for number in range(len(main.info["thumbnails"]))]
    fitting = [one for one in previews if _fits(one, main, long_side)]
    is_strip = len(grid.pieces) == 1
    share = grid.pieces[0].box[3] / grid.size[1] if is_strip else 1 / len(grid.pieces)
    if not fitting or share > _LARGEST_PIECE:
        return None
    preview = min(fitting, key=lambda one: one.size)
    # Refuses a picture that is too large, whatever its preview.
    memory.claim(main.size, HEIC_BYTES_PER_PIXEL * (0.5 if is_strip else 2 * share))
    image, profile = preview.to_pillow(), color_space(main.info)
    # libheif names no color space for a preview, and leaves it in the picture's.
    if (own := color_space(preview.info) or profile) != profile:
        sample = image.reduce(8)
        if np.abs(_levels(to_srgb(sample, own)) - _levels(to_srgb(sample, profile))).max() > 1:
            return None
    image = grid.as_stored(image)
    samples = _samples(image, grid)
    # A strip is too little to measure a shift or a tint by, so none is assumed.
    shift, tint = (np.zeros(2), np.zeros(3)) if is_strip else (_shift(samples), _tint(samples))
    if any(np.abs(one.errors - one.slopes @ shift).mean() > one.allowed for one in samples):
        return None
    image = grid.upright(_mended(image, shift, tint, fitted(grid.size, long_side)))
    return Frame(image, main.size, replace(read_exif(main.info), orientation=1), profile)


def _fits(preview: Any, main: Any, long_side: int) -> bool:
    """A grid's tiles say nothing of its transparency, so that cannot be checked."""
    side = max(preview.size)
    return bool(
        preview.mode == main.mode == "RGB"
        and long_side < max(main.size)
        and long_side / MOST_ENLARGED <= side < max(main.size)
        and np.abs(np.subtract(preview.size, fitted(main.size, side))).max() <= 2
    )


def _samples(preview: Image.Image, grid: Grid) -> list[_Sample]:
    across, down = preview.width / grid.size[0], preview.height / grid.size[1]
    boxes = (piece.box for piece in grid.pieces)
    places = [(x * across, y * down, u * across, v * down) for x, y, u, v in boxes]
    chosen = _telling(preview, places, grid) if len(places) > 1 else [0]
    return [_sample(preview, places[n], grid.pieces[n].decode()) for n in chosen]


def _shift(samples: list[_Sample]) -> Array:
    """By least squares (Lucas and Kanade 1981), rounded so as to be alike on all processors.

    Apple's lie half a pixel aside, which would part one in six from the fingerprints of its copies.
    """
    slopes = np.vstack([sample.slopes for sample in samples])
    errors = np.concatenate([sample.errors for sample in samples])
    # Where little shows which way it lies, it is left in its place.
    shift = np.linalg.solve(slopes.T @ slopes + 0.1 * len(errors) * np.eye(2), slopes.T @ errors)
    return np.asarray(np.rint(8 * shift.clip(-_MOST_SHIFT, _MOST_SHIFT)) / 8)


def _tint(samples: list[_Sample]) -> Array:
    """What to add to each color. Apple's are off by a level or two, which gives grays a hue."""
    lack = np.concatenate([sample.errors for sample in samples]).reshape(-1, 3).mean(axis=0)
    return np.asarray(np.rint(lack - (lack * _LUMA).sum()))


def _telling(preview: Image.Image, places: list[Box], grid: Grid) -> list[int]:
    """The tile that would best show a shift, and the one whose size suits the preview least.

    A tile that was blanked or blurred is too small for the preview's detail there, and one
    with something new in it too large.
    """
    gray = _levels(preview.convert("L"))
    slopes = np.hypot(*np.gradient(gray))
    parts = [slopes[int(y) : int(v) + 1, int(x) : int(u) + 1] for x, y, u, v in places]
    detail = np.array([part.sum() for part in parts]) + np.array([part.size for part in parts]) / 2
    surprise = np.log([len(tile.coded) for tile in grid.pieces] / detail)
    surprise = np.abs(surprise - np.median(surprise))
    is_sliver = np.array([min(u - x, v - y) < 2 + _CELL for x, y, u, v in places])
    detail[is_sliver] = surprise[is_sliver] = -1
    surprise[richest := int(detail.argmax())] = -1
    return [richest, int(surprise.argmax())]


def _sample(preview: Image.Image, place: Box, tile: Image.Image) -> _Sample:
    """Less a rim of one pixel of the preview, into which the neighbors bleed."""
    left, top, right, bottom = place
    width, height = right - left, bottom - top
    cells = int((width - 2) / _CELL), int((height - 2) / _CELL)
    rim_x, rim_y = tile.width / width, tile.height / height
    real = _cells(tile, (rim_x, rim_y, tile.width - rim_x, tile.height - rim_y), cells)

    def seen(x: float, y: float) -> Array:
        box = left + 1 + x, top + 1 + y, right - 1 + x, bottom - 1 + y
        return _cells(preview, box, cells).ravel()

    slopes = np.column_stack([seen(0.5, 0) - seen(-0.5, 0), seen(0, 0.5) - seen(0, -0.5)])
    allowed = _LEVELS + _CONTRAST * real.std(axis=(0, 1)).mean()
    return _Sample(real.ravel() - seen(0, 0), slopes, allowed)


def _mended(preview: Image.Image, shift: Array, tint: Array, size: Size) -> Image.Image:
    """Enlarged by Lanczos, since the sharper it stays, the more its texture is the picture's."""
    tinted = preview.point((np.arange(256) + tint[:, None]).clip(0, 255).ravel().tolist())
    padded = Image.fromarray(np.pad(np.asarray(tinted), ((1, 1), (1, 1), (0, 0)), "edge"))
    left, top = 1 + shift
    box = left, top, left + preview.width, top + preview.height
    return padded.resize(size, Image.Resampling.LANCZOS, box)


def _cells(image: Image.Image, box: Box, cells: Size) -> Array:
    return _levels(image.resize(cells, Image.Resampling.BILINEAR, box, reducing_gap=4))


def _levels(image: Image.Image) -> Array:
    return np.asarray(image, np.float64)
