"""The histogram of oriented gradients of Savoj and Shoushtarian 2019, section 3.1.4."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.errors import UsageError
from cbir_gui.features.histograms import Histogram, cell_borders
from cbir_gui.features.jit import kernel
from cbir_gui.features.picture import Picture
from cbir_gui.features.ycbcr import ycbcr

GRID = 4
#: A difference of two bytes takes this many values.
DIFFERENCES = 511


@dataclass(frozen=True)
class Hog(Histogram):
    """Gradient directions from 0° to 180°, weighted by magnitude, in each of 4 × 4 cells.

    The paper also speaks of 8 × 8 cells, without saying how the two grids combine; they are not
    used. It names no normalization: each cell's bins sum to 1, or to 0 if the cell is flat.
    """

    name = "hog"
    title = "Outlines"
    group = "shape"
    term = "Histogram of oriented gradients (HOG): the slant of outlines in each of 16 parts."

    bins: int = 90

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.bins) is not int or not 2 <= self.bins <= 180:
            raise UsageError(f"hog needs a whole number of bins from 2 to 180, not {self.bins!r}")

    def shares(self, picture: Picture) -> Floats:
        votes = gradient_votes(picture, self.bins, GRID)
        shares: Floats = votes / np.maximum(votes.sum(axis=2, keepdims=True), 1)
        return shares


def gradient_votes(picture: Picture, bins: int, grid: int) -> Floats:
    """The summed magnitude of central differences: ``grid`` × ``grid`` × ``bins``."""
    gray = ycbcr(picture)[0]
    height, width = gray.shape
    ys, xs = cell_borders(height, grid, margin=1), cell_borders(width, grid, margin=1)
    votes = np.zeros((grid, grid, bins), np.float32)
    keys, magnitudes = np.empty(width, np.uint32), np.empty(width, np.float32)
    _vote(gray, _direction_bins(bins), ys, xs, keys, magnitudes, votes)
    return votes


@cache
def _direction_bins(bins: int) -> Bytes:
    """The bin of every gradient that two bytes can make, which spares an arctangent a pixel."""
    dy, dx = np.ogrid[0:256, -255:256]
    # The nudge settles directions that lie exactly on the border of a bin.
    downward = ((np.arctan2(dy, dx) * (bins / np.pi) + 1e-9).astype(np.uint8) % bins).ravel()
    # Opposite gradients share a bin, and reversing the table negates both differences.
    return np.concatenate([downward[DIFFERENCES:][::-1], downward])


@kernel
def _vote(
    gray: Bytes,
    table: Bytes,
    ys: Indices,
    xs: Indices,
    keys: Array,
    magnitudes: Floats,
    votes: Floats,
) -> None:
    for row in range(len(ys) - 1):
        for y in range(ys[row], ys[row + 1]):
            above, line, below = gray[y - 1], gray[y], gray[y + 1]
            for x in range(len(line) - 2):
                dx = np.int32(np.int32(line[x + 2]) - np.int32(line[x]))
                dy = np.int32(np.int32(below[x + 1]) - np.int32(above[x + 1]))
                keys[x + 1] = (dy + 255) * DIFFERENCES + dx + 255
                magnitudes[x + 1] = np.sqrt(np.float32(np.int32(dx * dx + dy * dy)))
            for column in range(len(xs) - 1):
                cell = votes[row, column]
                for x in range(xs[column], xs[column + 1]):
                    cell[table[keys[np.uintp(x)]]] += magnitudes[np.uintp(x)]
