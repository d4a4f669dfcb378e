"""The median robust extended local binary pattern of Liu et al. 2016.

Savoj and Shoushtarian 2019 use it with its authors' parameters, in section 3.1.5.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, aligned
from cbir_gui.features.descriptors.histogram import Codes, Histogram, cell_borders, code_shares
from cbir_gui.features.kernels.jit import kernel, subroutine
from cbir_gui.features.kernels.medians import median_filter
from cbir_gui.features.kernels.ycbcr import ycbcr
from cbir_gui.features.panels.kinds import BarsPanel, ImagePanel, Panel
from cbir_gui.features.picture import Picture, once_per_picture

#: Each ring is read from the picture median-filtered with a window one wider than its radius.
RADII = (2, 4, 6, 8)
NEIGHBORS = 8
#: A uniform pattern is known by its count of ones, 0 to 8. All the others share one more bin.
PATTERNS = NEIGHBORS + 2
BINS = 2 * PATTERNS * PATTERNS
#: Nearer to the border than this, the widest ring's medians would leave the picture.
MARGIN = RADII[-1] + RADII[-1] // 2
#: Bilinear weights are whole 32nds: ties are exact, and the sum of a ring fits in 16 bits.
UNIT = 32
CHUNK = 1024

#: The Inspect view's color for each NI pattern: from a bright spot, through edges, to a dark one.
PATTERN_COLORS = np.array(
    [
        *((253, 231, 150), (250, 190, 100), (240, 140, 80), (215, 95, 95), (165, 70, 125)),
        *((110, 70, 160), (60, 95, 180), (50, 145, 195), (120, 205, 215), (70, 70, 78)),
    ]
)


@dataclass(frozen=True)
class Mrelbp(Histogram):
    """For each radius, the joint histogram of the CI, NI and RD patterns of the whole picture."""

    name = "mrelbp"
    title = "Coarse texture"
    group = "texture"
    costly = True
    term = "Median robust extended LBP (MRELBP): patterns of light and dark at four scales."

    grid: ClassVar[int] = 1

    def shares(self, picture: Picture) -> Floats:
        planes = mrelbp_codes(picture)
        return np.stack([code_shares(codes, BINS, self.grid, MARGIN) for codes in planes], axis=2)

    def panels(self, picture: Picture) -> tuple[Panel, ...]:
        middle = self.grid // 2
        roots = np.sqrt(self.shares(picture)[middle, middle]).ravel()
        title = "Histogram of the middle block" if middle else "Joint histograms"
        return (
            *map(self._code_image, RADII, mrelbp_codes(picture)),
            BarsPanel(title, roots, "Radius", "√share", labels=tuple(map(str, RADII))),
        )

    def _code_image(self, radius: int, codes: Codes) -> Panel:
        """NI gives a pixel its hue, and CI its brightness."""
        ci, ni = np.divmod(codes[MARGIN:-MARGIN, MARGIN:-MARGIN] // PATTERNS, PATTERNS)
        pixels = (PATTERN_COLORS[ni] * (0.6 + 0.4 * ci[..., None])).astype(np.uint8)
        ys, xs = (cell_borders(side, self.grid)[1:-1] for side in ci.shape)
        pixels[ys] = pixels[:, xs] = 255
        return ImagePanel(f"Patterns at radius {radius}", pixels)


@dataclass(frozen=True)
class MrelbpBlocks(Mrelbp):
    """The same histograms for each of 5 × 5 blocks: the 20,000 values of the 2019 paper."""

    name = "mrelbp-blocks"
    title = "Texture layout"
    term = "MRELBP in 5 × 5 blocks: patterns of light and dark at four scales, and where they lie."

    grid = 5


@once_per_picture
def mrelbp_codes(picture: Picture) -> Codes:
    """A plane for each radius, of ``100·CI + 10·NI + RD``. Within ``MARGIN`` it has no meaning.

    CI compares the center with the mean center, NI each neighbor with the mean of its ring, and
    RD each neighbor with the one on the ring inside it, or with the center. A tie counts as 1.
    """
    gray = ycbcr(picture)[0]
    height, width = gray.shape
    medians = np.stack([median_filter(gray, radius + 1) for radius in RADII])
    centers = medians[0, MARGIN:-MARGIN, MARGIN:-MARGIN]
    bright = math.ceil(int(centers.sum(dtype=np.uint32)) / centers.size)
    codes = np.zeros((len(RADII), height, width), np.uint16)
    _encode(
        medians.reshape(len(RADII), -1),
        bright,
        width,
        *_taps(width),
        aligned((NEIGHBORS + 2) * CHUNK, np.uint16).reshape(-1, CHUNK),
        codes.reshape(len(RADII), -1),
    )
    return codes


@lru_cache(maxsize=16)
def _taps(width: int) -> tuple[Array, Array]:
    """For each radius and neighbor, the offsets and weights of the four pixels around it."""
    offsets = np.empty((len(RADII), NEIGHBORS, 4), np.intp)
    weights = np.empty((len(RADII), NEIGHBORS, 4), np.uint16)
    directions = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
    for ring, radius in enumerate(RADII):
        for neighbor, (down, right) in enumerate(directions):
            beyond, whole = math.modf(radius / math.hypot(down, right))
            near, dy = int(whole) * (down * width + right), down * width
            first, beside = round(UNIT * (1 - beyond) ** 2), round(UNIT * beyond * (1 - beyond))
            offsets[ring, neighbor] = near, near + right, near + dy, near + dy + right
            weights[ring, neighbor] = first, beside, beside, UNIT - first - 2 * beside
    return offsets, weights


@subroutine
def _riu2(pattern: np.uint16) -> np.uint16:
    """A pattern's bin, by arithmetic, since looking it up would not vectorize."""
    u = np.uint16
    pairs = u(pattern - (pattern >> 1 & 0x55))
    nibbles = u((pairs & 0x33) + (pairs >> 2 & 0x33))
    ones = u((nibbles + (nibbles >> 4)) & 0x0F)
    # Uniform means that at most one run of ones starts anywhere around the circle.
    starts = u(pattern & ~(pattern << 1 | pattern >> 7))
    return ones if u(starts & (starts - 1)) == 0 else u(PATTERNS - 1)


@kernel
def _encode(
    medians: Bytes,
    bright: int,
    width: int,
    offsets: Array,
    weights: Array,
    scratch: Array,
    codes: Codes,
) -> None:
    u = np.uint16
    centers, ni, rd = medians[0], scratch[-2], scratch[-1]
    threshold = np.uint8(bright)
    neighbors = offsets.shape[1]  # The constant would unroll the loops, and slow compilation.
    skipped = MARGIN * (width + 1)
    end = len(centers) - skipped
    for first in range(skipped, end, CHUNK):
        start, count = np.uintp(first), np.uintp(min(CHUNK, end - first))
        for k in range(neighbors):
            inner = scratch[k]
            for i in range(count):
                inner[i] = centers[start + i] * UNIT
        for ring in range(len(medians)):
            plane, out = medians[ring], codes[ring]
            for i in range(count):
                rd[i] = 0
            for k in range(neighbors):
                inner = scratch[k]
                a, wa = np.uintp(first + offsets[ring, k, 0]), weights[ring, k, 0]
                b, wb = np.uintp(first + offsets[ring, k, 1]), weights[ring, k, 1]
                c = np.uintp(first + offsets[ring, k, 2])
                d, wd = np.uintp(first + offsets[ring, k, 3]), weights[ring, k, 3]
                if wa == UNIT:  # Along an axis, a neighbor is one pixel.
                    for i in range(count):
                        value = u(plane[a + i] * UNIT)
                        rd[i] = u(rd[i] << 1) | u(value >= inner[i])
                        inner[i] = value
                    continue
                for i in range(count):
                    value = u(
                        wa * plane[a + i] + wb * (plane[b + i] + plane[c + i]) + wd * plane[d + i]
                    )
                    rd[i] = u(rd[i] << 1) | u(value >= inner[i])
                    inner[i] = value
            for i in range(count):
                total = pattern = u(0)
                for k in range(NEIGHBORS):
                    total = u(total + scratch[k, i])
                for k in range(NEIGHBORS):
                    pattern = u(u(pattern << 1) | u(u(scratch[k, i] * NEIGHBORS) >= total))
                ni[i] = pattern
            for i in range(count):
                ci = u(centers[start + i] >= threshold)
                out[start + i] = (ci * PATTERNS + _riu2(ni[i])) * PATTERNS + _riu2(rd[i])
