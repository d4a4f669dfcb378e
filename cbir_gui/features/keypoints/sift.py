"""The strongest SIFT points of a picture, each with its RootSIFT vector.

After Lowe (2004, sections 5 and 6) and Arandjelović and Zisserman (2012), with two departures
that save most of the time. Gradients are read on a fixed grid that is scaled and turned with
each point, not at every pixel. And a gradient is split between its two nearest directions by the
parallelogram rule, which takes no arctangent. Loops run across the points, so that they vectorize.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices, aligned
from cbir_gui.features.kernels.jit import exact_scan_kernel
from cbir_gui.features.keypoints.scale_space import (
    LAYERS,
    SIGMA,
    Extrema,
    ScaleSpace,
    build_pyramid,
    find_extrema,
)

#: Angles are whole 256ths of a turn, clockwise on the screen.
TURN = 256
#: Scales are whole steps, of which this many make a doubling. Step 0 is a blur of ``SIGMA / 2``.
SCALE_STEPS = 24
#: The length of a RootSIFT vector. Its values are whole numbers.
LENGTH = 512

_BINS = 36
_ORIENTATION_SIDE, _ORIENTATION_SPACING = 10, 0.85
_DESCRIPTOR_SIDE, _DESCRIPTOR_SPACING = 14, 1.1
_FIXED = 1 << 16
_LANES = 16


def _rounded(values: Array) -> Floats:
    """A table without its last bits, which depend on the processor and its math library."""
    return np.array(np.rint(values * 4096) / 4096, np.float32)


def _centered(side: int, spacing: float) -> Array:
    """Where the gradients between a grid's samples lie, in units of the point's scale."""
    return (np.arange(side - 1) - (side - 2) / 2) * spacing


_COSINES = _rounded(np.cos(np.arange(TURN) * 2 * np.pi / TURN)).astype(float)
_SIGMAS = _rounded(SIGMA * 2 ** (np.arange(2 * SCALE_STEPS) / SCALE_STEPS)).astype(float)
_WINDOW = _rounded(np.exp(-0.5 * (_centered(_ORIENTATION_SIDE, _ORIENTATION_SPACING) / 1.5) ** 2))
_PLACES = _centered(_DESCRIPTOR_SIDE, _DESCRIPTOR_SPACING) / 3
#: The part that each of the four cells has in each row or column of gradients.
_CELLS = _rounded(
    np.maximum(1 - abs(_PLACES[:, None] - np.arange(-1.5, 2)), 0)
    * np.exp(-0.5 * (_PLACES[:, None] / 2) ** 2)
)
#: A gradient's part in each direction, counterclockwise, is the lesser of two linear forms.
_ROOT = 1.4140625
_DIRECTIONS = np.array(
    [
        (1, -1, 1, 1),
        (_ROOT, 0, 0, -_ROOT),
        (1, -1, -1, -1),
        (-_ROOT, 0, 0, -_ROOT),
        (-1, -1, -1, 1),
        (-_ROOT, 0, 0, _ROOT),
        (1, 1, -1, 1),
        (_ROOT, 0, 0, _ROOT),
    ],
    np.float32,
)


@dataclass(frozen=True)
class SiftPoints:
    """Points, coarsest first. The picture's top left corner is at 0, 0.

    A row of ``vectors`` is 4 rows of 4 cells of 8 directions, as in OpenCV.
    """

    x: Array
    y: Array
    scale: Indices
    angle: Indices
    vectors: Floats


def extract(rgb: Bytes, limit: int) -> SiftPoints:
    """At most ``limit`` points. One with several main directions counts once for each."""
    pyramid = build_pyramid(rgb)
    extrema = find_extrema(pyramid)
    # Two candidates can settle on one peak.
    strongest = np.unique(-extrema.contrast, return_index=True)[1]
    # Patches are read in the order in which they were found, which is that of their pixels.
    extrema = extrema.take(np.sort(strongest[:limit]))
    which, angles = _orientations(pyramid, extrema)
    if len(which) > limit:
        kept = np.sort(np.argsort(-extrema.contrast[which], kind="stable")[:limit])
        which, angles = which[kept], angles[kept]
    extrema = extrema.take(which)
    patches = _patches(pyramid, extrema, angles, _DESCRIPTOR_SIDE, _DESCRIPTOR_SPACING)
    size = (1 << extrema.octave) / 2
    return SiftPoints(
        extrema.x * size + 0.25,
        extrema.y * size + 0.25,
        extrema.octave * SCALE_STEPS + _steps(extrema),
        angles,
        _root_sift(patches, len(angles)),
    )


def _table(rows: int, points: int) -> Floats:
    """Zeros, with a column for each point and some to spare.

    A row is an odd number of cache lines: loops along it end on a whole vector, and the values of
    a column stay out of each other's cache sets.
    """
    columns = (-(-points // _LANES) | 1) * _LANES
    table = aligned(rows * columns, np.float32)
    table.fill(0)
    return table.reshape(rows, columns)


def _steps(extrema: Extrema) -> Indices:
    steps: Indices = np.rint(extrema.level * (SCALE_STEPS // LAYERS)).astype(np.intp)
    return steps


def _patches(
    pyramid: ScaleSpace, extrema: Extrema, angles: Indices, side: int, spacing: float
) -> Floats:
    """side × side × points: the level nearest to each point's scale, on the point's own grid."""
    grids = np.empty((len(angles), 8), np.intp)
    points = extrema.octave, extrema.x, extrema.y, extrema.level
    _lay_grids(pyramid.octaves, *points, angles, side, spacing, grids)
    # Each pixel with the one to its right, so that one read fetches both.
    pairs = np.ndarray(len(pyramid.pixels) - 1, np.int32, pyramid.pixels, strides=(2,))
    patches = _table(side * side, len(angles))
    _sample(pairs, grids, _grid_places(side), np.empty((5, side * side), np.int32), patches)
    return patches.reshape(side, side, patches.shape[1])


@cache
def _grid_places(side: int) -> Array:
    return np.indices((side, side), np.int32).reshape(2, -1)


def _orientations(pyramid: ScaleSpace, extrema: Extrema) -> tuple[Indices, Indices]:
    """The point and the angle of every direction that is nearly as strong as a point's best."""
    count = len(extrema.x)
    upright = np.zeros(count, np.intp)
    patches = _patches(pyramid, extrema, upright, _ORIENTATION_SIDE, _ORIENTATION_SPACING)
    votes = _table(_BINS + 1, count)
    _vote(patches, _WINDOW, _table(2, count), votes)
    peaks = np.empty((2, count * _BINS // 2), np.intp)
    found = _peaks(votes, _table(_BINS + 2, count), peaks)
    return peaks[0, :found], peaks[1, :found]


def _root_sift(patches: Floats, count: int) -> Floats:
    values, (limits, sums) = _table(128, count), _table(2, count)
    _pool(patches, _DIRECTIONS, _CELLS, _table(5, count), values.reshape(4, 4, 8, -1))
    _normalize(values, limits, sums)
    return values.T[:count]


@exact_scan_kernel
def _lay_grids(
    octaves: Indices,
    octave: Indices,
    xs: Array,
    ys: Array,
    levels: Array,
    angles: Indices,
    side: int,
    spacing: float,
    grids: Indices,
) -> None:
    """For each point its level's start and shape, its grid's corner, and the step along a row."""
    for point in range(len(grids)):
        shape, grid, angle = octaves[octave[point]], grids[point], angles[point]
        step = _SIGMAS[int(np.rint(levels[point] * (SCALE_STEPS // LAYERS)))] * spacing * _FIXED
        dx, dy = step * _COSINES[angle], step * _COSINES[angle - TURN // 4]
        grid[0] = shape[0] + int(np.rint(levels[point])) * shape[4]
        grid[1], grid[2], grid[3] = shape[1], shape[2], shape[3]
        grid[4] = int(xs[point] * _FIXED - (dx - dy) * (side - 1) / 2)
        grid[5] = int(ys[point] * _FIXED - (dy + dx) * (side - 1) / 2)
        grid[6], grid[7] = int(dx), int(dy)


@exact_scan_kernel
def _sample(pairs: Array, grids: Indices, places: Array, scratch: Array, patches: Floats) -> None:
    """Bilinear, in fixed point. Beyond the picture, its border repeats.

    Reading and writing have loops of their own, so that the arithmetic vectorizes.
    """
    rows, columns, zero = places[0], places[1], np.int32(0)
    at, us, vs, upper, lower = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for point in range(len(grids)):
        start, width, height, stride, left, top, dx, dy = grids[point]
        right, bottom = np.int32((width - 1) * _FIXED - 1), np.int32((height - 1) * _FIXED - 1)
        for k in range(len(at)):
            x = min(max(np.int32(left + columns[k] * dx - rows[k] * dy), zero), right)
            y = min(max(np.int32(top + columns[k] * dy + rows[k] * dx), zero), bottom)
            at[k] = start + (y >> 16) * stride + (x >> 16)
            us[k], vs[k] = (x >> 4) & 4095, (y >> 4) & 4095
        for k in range(len(at)):
            upper[k], lower[k] = pairs[np.uint32(at[k])], pairs[np.uint32(at[k] + stride)]
        for k in range(len(at)):
            a, b, c, d = upper[k] & 65535, upper[k] >> 16, lower[k] & 65535, lower[k] >> 16
            above = a + (np.int32((b - a) * us[k]) >> 12)
            below = c + (np.int32((d - c) * us[k]) >> 12)
            at[k] = above + (np.int32((below - above) * vs[k]) >> 12)
        for k in range(len(at)):
            patches[k, point] = at[k]


@exact_scan_kernel
def _vote(patches: Floats, window: Floats, scratch: Floats, votes: Floats) -> None:
    """Add each gradient's length to the two bins nearest to its direction."""
    places, lengths = scratch[0], scratch[1]
    eighth, zero, one = np.float32(_BINS / 8), np.float32(0), np.float32(1)
    for row in range(len(window)):
        for column in range(len(window)):
            weight = window[row] * window[column]
            if weight < 0.03:
                continue
            a, b = patches[row, column], patches[row, column + 1]
            c, d = patches[row + 1, column], patches[row + 1, column + 1]
            for point in range(len(places)):
                falling, rising = d[point] - a[point], b[point] - c[point]
                gx, gy = falling + rising, falling - rising
                t = min(abs(gx), abs(gy)) / max(max(abs(gx), abs(gy)), one)
                # The arctangent, to a quarter of a degree.
                place = eighth * t * (one + np.float32(0.3476) * (one - t))
                place = np.float32(_BINS / 4) - place if abs(gy) > abs(gx) else place
                place = np.float32(_BINS / 2) - place if gx < zero else place
                places[point] = np.float32(_BINS) - place if gy < zero else place
                lengths[point] = weight * np.sqrt(gx * gx + gy * gy)
            for point in range(len(places)):
                below = min(np.uintp(places[point]), np.uintp(_BINS - 1))
                share = (places[point] - np.float32(below)) * lengths[point]
                votes[below, point] += lengths[point] - share
                votes[below + np.uintp(1), point] += share


@exact_scan_kernel
def _peaks(votes: Floats, ring: Floats, peaks: Indices) -> int:
    """Smooth each point's votes around the circle, and list its high peaks with their angles."""
    count, found, least = votes.shape[1], 0, votes[_BINS]
    for point in range(count):
        votes[0, point] += least[point]
        least[point] = 0
    for row in range(_BINS + 2):
        a, b, c = votes[(row - 3) % _BINS], votes[(row - 2) % _BINS], votes[(row - 1) % _BINS]
        d, e, smooth = votes[row % _BINS], votes[(row + 1) % _BINS], ring[row]
        for point in range(count):
            near = np.float32(4) * (b[point] + d[point])
            smooth[point] = a[point] + e[point] + near + np.float32(6) * c[point]
        for point in range(count):
            least[point] = max(least[point], np.float32(0.8) * smooth[point])
    for point in range(count):
        for at in range(_BINS):
            before, here, after = ring[at, point], ring[at + 1, point], ring[at + 2, point]
            if (here >= least[point]) & (here > before) & (here >= after):
                shift = (before - after) / (np.float32(2) * ((before - here) + (after - here)))
                peaks[0, found] = point
                peaks[1, found] = int(np.rint((at + shift) / _BINS * TURN)) % TURN
                found += 1
    return found


@exact_scan_kernel
def _pool(
    patches: Floats, directions: Floats, shares: Floats, scratch: Floats, cells: Floats
) -> None:
    """Sum the gradients' parts in each direction along a row, and then down the cells."""
    count, parts = patches.shape[2], scratch[4]
    for row in range(len(shares)):
        for direction in range(8):
            p, q, r, s = directions[direction]
            for cell in range(4):
                for point in range(count):
                    scratch[cell, point] = 0
            for column in range(len(shares)):
                a, b = patches[row, column], patches[row, column + 1]
                c, d = patches[row + 1, column], patches[row + 1, column + 1]
                for point in range(count):
                    falling, rising = d[point] - a[point], b[point] - c[point]
                    gx, gy = falling + rising, falling - rising
                    parts[point] = max(min(p * gx + q * gy, r * gx + s * gy), np.float32(0))
                for cell in range(4):
                    share, sums = shares[column, cell], scratch[cell]
                    if share > 0:
                        for point in range(count):
                            sums[point] += share * parts[point]
            for down in range(4):
                share = shares[row, down]
                if share > 0:
                    for cell in range(4):
                        total, sums = cells[down, cell, direction], scratch[cell]
                        for point in range(count):
                            total[point] += share * sums[point]


@exact_scan_kernel
def _normalize(values: Floats, limits: Floats, sums: Floats) -> None:
    """Clip each column at a fifth of its length, and take the roots of its shares."""
    for at in range(len(values)):
        row = values[at]
        for point in range(len(row)):
            limits[point] += row[point] * row[point]
    for point in range(len(limits)):
        limits[point] = np.float32(0.2) * np.sqrt(limits[point])
    for at in range(len(values)):
        row = values[at]
        for point in range(len(row)):
            row[point] = min(row[point], limits[point])
            sums[point] += row[point]
    for point in range(len(sums)):
        sums[point] = np.float32(LENGTH**2) / max(sums[point], np.float32(1e-6))
    for at in range(len(values)):
        row = values[at]
        for point in range(len(row)):
            row[point] = np.rint(np.sqrt(row[point] * sums[point]))
