"""The MPEG-7 edge histogram, as in Savoj and Shoushtarian 2019, section 3.1.3."""

import math
from dataclasses import dataclass

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats
from cbir_gui.features.histograms import Codes, Histogram, code_shares
from cbir_gui.features.jit import kernel
from cbir_gui.features.picture import Picture
from cbir_gui.features.ycbcr import ycbcr

KINDS = ("Vertical", "Horizontal", "45°", "135°", "No direction")
NO_EDGE = len(KINDS)
GRID = 4
BLOCKS = 1100
THRESHOLD = 11


@dataclass(frozen=True)
class EdgeHistogram(Histogram):
    """The share of blocks with each of five kinds of edge, in each of 4 × 4 sub-images.

    The paper names only the five kinds. The rest is MPEG-7's, without its 3-bit quantization.
    """

    name = "edge-histogram"
    title = "Edges"
    group = "shape"
    term = "MPEG-7 edge histogram: which way edges run in each of 16 parts of the picture."

    def shares(self, picture: Picture) -> Floats:
        return code_shares(edge_kinds(picture), NO_EDGE + 1, GRID)[..., :NO_EDGE]


def block_side(height: int, width: int) -> int:
    """The even side that cuts a picture into about ``BLOCKS`` blocks."""
    return 2 * max(1, math.isqrt(height * width // BLOCKS) // 2)


def edge_kinds(picture: Picture) -> Codes:
    """The strongest kind of edge in each block, or ``NO_EDGE``."""
    gray = ycbcr(picture)[0]
    height, width = gray.shape
    side = block_side(height, width)
    kinds = np.empty((height // side, width // side), np.uint16)
    _classify(gray, side // 2, np.zeros((2 * len(kinds), width), np.int32), kinds)
    return kinds


@kernel
def _classify(gray: Bytes, half: int, strips: Array, kinds: Codes) -> None:
    for y in range(len(strips) * half):
        line, strip = gray[y], strips[y // half]
        for x in range(len(line)):
            strip[x] += line[x]
    for row in range(kinds.shape[0]):
        for column in range(kinds.shape[1]):
            a = b = c = d = 0  # The block's quarters, in reading order.
            for x in range(2 * column * half, (2 * column + 1) * half):
                a += strips[2 * row, x]
                b += strips[2 * row, x + half]
                c += strips[2 * row + 1, x]
                d += strips[2 * row + 1, x + half]
            # Squared, so that the diagonal filters' √2 is exact.
            vertical, horizontal, mixed = a - b + c - d, a + b - c - d, a - b - c + d
            strengths = (
                vertical * vertical,
                horizontal * horizontal,
                2 * (a - d) * (a - d),
                2 * (b - c) * (b - c),
                4 * mixed * mixed,
            )
            least = THRESHOLD * half * half
            kind, strongest = NO_EDGE, least * least - 1
            for candidate in range(NO_EDGE):
                if strengths[candidate] > strongest:
                    kind, strongest = candidate, strengths[candidate]
            kinds[row, column] = kind
