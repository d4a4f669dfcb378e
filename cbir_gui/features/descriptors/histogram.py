"""What descriptors that count have in common: the grid of cells, and how bins are stored."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.features.parameters import parameter
from cbir_gui.features.picture import Picture
from cbir_gui.features.vector_descriptor import VectorDescriptor

#: A plane that holds the number of each pixel's bin.
Codes = NDArray[np.uint16]

#: What a bin that holds everything is stored as, so that not even a flat picture overflows.
FULL_BIN = 255

#: Neighbors often have one code. With tallies of their own, none waits for another's sum.
_TALLIES = 4


@dataclass(frozen=True)
class Histogram(VectorDescriptor):
    """A descriptor whose values are shares, from 0 to 1.

    With ``scaling="sqrt"`` their square roots are compared, which keeps a few large bins from
    drowning the rest, and lets a byte hold each. ``"raw"`` compares the shares themselves.
    """

    scaling: str = parameter(
        "sqrt",
        "Scaling",
        "sqrt keeps a few large bins from drowning the rest; raw compares plain shares.",
        choices=("sqrt", "raw"),
    )

    @abstractmethod
    def shares(self, picture: Picture) -> Floats:
        """The normalized bins, in any shape."""

    def describe(self, picture: Picture) -> Array:
        shares = self.shares(picture).ravel()
        if self.scaling == "raw":
            return shares
        roots: Array = np.sqrt(shares) * FULL_BIN + 0.5
        return roots.astype(np.uint8)

    def vectors(self, rows: Array) -> Floats:
        """The bins as they are compared: the shares or their square roots, from 0 to 1."""
        return super().vectors(rows / np.float32(FULL_BIN) if self.scaling == "sqrt" else rows)


def cell_borders(length: int, cells: int, margin: int = 0) -> Indices:
    """Where to cut a side, less a margin at each end, into cells of nearly equal size."""
    inner = length - 2 * margin
    return np.array([margin + cell * inner // cells for cell in range(cells + 1)], np.intp)


def code_shares(codes: Codes, bins: int, grid: int = 1, margin: int = 0) -> Floats:
    """The share of each code in each cell: ``grid`` × ``grid`` × ``bins``. Codes are < ``bins``."""
    height, width = codes.shape
    shares = np.empty((grid, grid, bins), np.float32)
    ys, xs = cell_borders(height, grid, margin), cell_borders(width, grid, margin)
    _count(codes, ys, xs, np.zeros((grid, grid, _TALLIES, bins), np.int32), shares)
    return shares


@kernel
def _count(codes: Codes, ys: Indices, xs: Indices, tallies: Array, shares: Floats) -> None:
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            tally = tallies[row, column]
            left, width = xs[column], xs[column + 1] - xs[column]
            for y in range(ys[row], ys[row + 1]):
                line = codes[y]
                for group in range(width // _TALLIES):
                    for k in range(_TALLIES):
                        tally[k, line[np.uintp(left + _TALLIES * group + k)]] += 1
                for x in range(width - width % _TALLIES, width):
                    tally[0, line[left + x]] += 1
            area = width * (ys[row + 1] - ys[row])
            for code in range(tally.shape[1]):
                total = 0
                for k in range(_TALLIES):
                    total += tally[k, code]
                shares[row, column, code] = total / area if area else 0.0
