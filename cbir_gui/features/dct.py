"""Twelve DCT values for each 8×8 block (Al-Jubouri and Mahmmod 2020, section 3.1)."""

import numpy as np

from cbir_gui.arrays import Bytes, Floats
from cbir_gui.features.jit import kernel
from cbir_gui.features.picture import Picture, once_per_picture
from cbir_gui.features.ycbcr import ycbcr

BLOCK = 8
VALUES = 12

_STEPS = np.arange(BLOCK)
_BASIS = (np.cos(np.outer(_STEPS, 2 * _STEPS + 1) * np.pi / 16) / 2).astype(np.float32)
_BASIS[0] = 8**-0.5

# The value that each coefficient of Y goes into, laid out as the sub-bands of a wavelet transform.
_BAND = np.array(
    [
        [0, 3, 6, 6, 9, 9, 9, 9],
        [4, 5, 6, 6, 9, 9, 9, 9],
        [7, 7, 8, 8, 9, 9, 9, 9],
        [7, 7, 8, 8, 9, 9, 9, 9],
        *[[10, 10, 10, 10, 11, 11, 11, 11]] * 4,
    ],
    np.uint8,
)


@once_per_picture
def dct_values(picture: Picture) -> Floats:
    """12 × blocks, in reading order. Pixels beyond the last whole block are left out.

    The rows are DC / 8 (the mean) of Y, Cb and Cr; Y(0,1), Y(1,0) and Y(1,1); and the standard
    deviations of Y's three 2×2 and three 4×4 sub-bands, over n − 1 as in MATLAB.
    """
    planes = ycbcr(picture)
    rows, columns = planes.shape[1] // BLOCK, planes.shape[2] // BLOCK
    sums = np.zeros((VALUES, rows * columns), np.float32)
    squares = np.zeros_like(sums)
    strip, halfway = np.empty((2, BLOCK, BLOCK * columns), np.float32)
    _transform(planes, _BASIS, _BAND, strip, halfway, sums, squares)
    return sums


@kernel
def _transform(
    planes: Bytes,
    basis: Floats,
    band: Bytes,
    strip: Floats,
    halfway: Floats,
    sums: Floats,
    squares: Floats,
) -> None:
    """One strip of blocks at a time, with the blocks along the inner loop so that it vectorizes."""
    width = strip.shape[1]
    columns = width // BLOCK
    for row in range(planes.shape[1] // BLOCK):
        first, last = row * columns, (row + 1) * columns
        for y in range(BLOCK):
            luma, line = planes[0, row * BLOCK + y], strip[y]
            for x in range(width):
                line[x] = luma[x]
        for u in range(BLOCK):
            weights, line = basis[u], halfway[u]
            for x in range(width):
                total = np.float32(0)
                for y in range(BLOCK):
                    total += weights[y] * strip[y, x]
                line[x] = total
        for u in range(BLOCK):
            line = halfway[u]
            for column in range(columns):
                for x in range(BLOCK):
                    strip[x, column] = line[column * BLOCK + x]
            for v in range(BLOCK):
                weights = basis[v]
                summed, squared = sums[band[u, v], first:last], squares[band[u, v], first:last]
                for column in range(columns):
                    total = np.float32(0)
                    for x in range(BLOCK):
                        total += weights[x] * strip[x, column]
                    summed[column] += total
                    squared[column] += total * total
        for channel in range(1, 3):
            for column in range(columns):
                level = 0
                for y in range(BLOCK):
                    chroma = planes[channel, row * BLOCK + y]
                    for x in range(BLOCK):
                        level += chroma[column * BLOCK + x]
                sums[channel, first + column] = level / BLOCK**2
    for i in range(sums.shape[1]):
        sums[0, i] /= BLOCK
    for value in range(6, VALUES):
        size = np.float32(4 if value < 9 else 16)
        for i in range(sums.shape[1]):
            spread = max(squares[value, i] - sums[value, i] * sums[value, i] / size, np.float32(0))
            sums[value, i] = np.sqrt(spread / (size - np.float32(1)))
