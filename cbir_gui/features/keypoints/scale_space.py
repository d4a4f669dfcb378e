"""SIFT's Gaussian pyramid and the extrema of its differences (Lowe 2004, sections 3 and 4).

The levels are those of OpenCV, which doubles the picture first. Pixels are 16-bit integers here,
so that a vector holds twice as many and every processor gives the same.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from cbir_gui.arrays import Array, Bytes, Indices, aligned
from cbir_gui.features.kernels.distances import read_only
from cbir_gui.features.kernels.instructions import broadcast
from cbir_gui.features.kernels.jit import exact_scan_kernel, kernel, subroutine

#: The blur of an octave's first level, in its own pixels. It doubles every ``LAYERS`` levels.
SIGMA = 1.6
LAYERS = 3
LEVELS = LAYERS + 3
#: One gray level. Two pixels still add up within 16 bits.
GRAY = 128
#: The least contrast of a point, as OpenCV states it.
CONTRAST = 0.015
#: The greatest ratio of a point's two curvatures. Beyond it, the point lies on an edge.
EDGE_RATIO = 10

_THRESHOLD = CONTRAST / LAYERS * 255 * GRAY
_BORDER = 5
_LANES = 64
_RADIUS = 9
_SMALLEST_OCTAVE = 16
_ALONG = np.arange(-_RADIUS, _RADIUS + 1)


@dataclass(frozen=True)
class ScaleSpace:
    """Every level in one flat array.

    A row of ``octaves`` is its start, width and height, and the steps from row to row and from
    level to level. The first octave is twice the picture's size.
    """

    pixels: Array
    octaves: Indices


@dataclass(frozen=True)
class Extrema:
    """Places in the pixels of each point's octave, and its level there, all to a fraction."""

    octave: Indices
    x: Array
    y: Array
    level: Array
    contrast: Array

    def take(self, which: Indices) -> "Extrema":
        return Extrema(*(values[which] for values in vars(self).values()))


def build_pyramid(rgb: Bytes) -> ScaleSpace:
    """Both sides must be at least 8 pixels."""
    height, width = 2 * rgb.shape[0], 2 * rgb.shape[1]
    octaves, start = [], 0
    while min(height, width) >= _SMALLEST_OCTAVE:
        # Vectors run past a row's end. The odd steps keep levels out of each other's cache sets.
        stride = -(-width // _LANES) * _LANES + 32
        plane = stride * height + 352
        octaves.append((start, width, height, stride, plane))
        start, width, height = start + LEVELS * plane, width // 2, height // 2
    pyramid = ScaleSpace(aligned(start, np.uint16), np.array(octaves, np.intp))
    lines = aligned(2 * (octaves[0][3] + _LANES), np.uint16)
    starts = np.empty(2 * _RADIUS + octaves[0][2], np.intp)
    _double(read_only(rgb), pyramid.pixels[octaves[0][4] :], octaves[0][3], lines)
    _fill(pyramid.pixels, pyramid.octaves, *_filters(), lines, starts, _ALONG)
    return pyramid


def find_extrema(pyramid: ScaleSpace) -> Extrema:
    """Every stable extremum of enough contrast."""
    found = np.empty((pyramid.octaves[0, 4] // 16, 5))
    octave, *rest = found[: _find(pyramid.pixels, pyramid.octaves, found)].T
    return Extrema(octave.astype(np.intp), *rest)


@cache
def _filters() -> tuple[Array, Indices]:
    """Half of the filter that makes each level from the one before, and its radius."""
    # A photograph is taken to have a blur of half a pixel, which is 1 when doubled.
    blurs = np.array([1, *SIGMA * 2 ** (np.arange(LEVELS) / LAYERS)])
    sigmas = np.sqrt(np.diff(blurs**2))[:, None]
    radii, taps = np.rint(3 * sigmas).astype(np.intp), np.arange(_RADIUS + 1)
    # A filter that is cut short blurs too little, and peaks would fall between two octaves.
    widths = sigmas
    for _ in range(4):
        weights = np.exp(-0.5 * (taps / widths) ** 2) * (taps <= radii)
        weights /= 2 * weights.sum(axis=1, keepdims=True) - 1
        widths = widths * sigmas / np.sqrt(2 * (weights * taps**2).sum(axis=1, keepdims=True))
    weights = np.rint(65536 * weights)
    weights[:, 0] = 65536 - 2 * weights[:, 1:].sum(axis=1)
    return weights.astype(np.uint16), radii.ravel()


def _lanes_at(builder: Any, data: Any, offset: Any, count: int) -> Any:
    kind = ir.VectorType(ir.IntType(16), count).as_pointer()
    return builder.bitcast(builder.gep(data, [offset]), kind)


def _weigh(typing: Any, *kinds: Any) -> Any:
    """``(source, starts, y, weights, radius, x, target, to)``: a symmetric filter on 64 pixels.

    Tap ``k`` reads at ``starts[_RADIUS + y ± k] + x``, so rows and columns are filtered alike. It
    is stated in portable vector operations, since a loop would keep its sums in memory.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = cgutils.unpack_tuple(builder, values[0])
        source, starts, weights, target = (
            context.make_array(kinds[at])(context, builder, arguments[at]).data
            for at in (0, 1, 3, 6)
        )
        radius, x, to = arguments[4], arguments[5], arguments[7]
        narrow, wide = (ir.VectorType(ir.IntType(bits), _LANES) for bits in (16, 32))
        middle = builder.add(arguments[2], radius.type(_RADIUS))

        def pixels(tap: Any) -> Any:
            offset = builder.add(builder.load(builder.gep(starts, [tap])), x)
            return builder.load(_lanes_at(builder, source, offset, _LANES), align=2)

        def weighted(lanes: Any, tap: Any) -> Any:
            weight = broadcast(builder, builder.load(builder.gep(weights, [tap])), _LANES)
            product = builder.mul(builder.zext(lanes, wide), builder.zext(weight, wide))
            return builder.trunc(builder.lshr(product, wide([16] * _LANES)), narrow)

        # Each product is rounded down, by a half on average.
        lost = builder.lshr(builder.add(radius, radius.type(1)), radius.type(1))
        first = weighted(pixels(middle), radius.type(0))
        total = cgutils.alloca_once_value(
            builder,
            builder.add(first, broadcast(builder, builder.trunc(lost, ir.IntType(16)), _LANES)),
        )
        with cgutils.for_range(builder, radius) as loop:
            tap = builder.add(loop.index, radius.type(1))
            pair = builder.add(pixels(builder.sub(middle, tap)), pixels(builder.add(middle, tap)))
            builder.store(builder.add(builder.load(total), weighted(pair, tap)), total)
        builder.store(builder.load(total), _lanes_at(builder, target, to, _LANES), align=2)

    return types.void(types.StarArgTuple.from_types(kinds)), emit


def _compare(typing: Any, pixels: Any, at: Any, stride: Any, plane: Any) -> Any:
    """Twice, for 16 pixels in each of three layers, a bit: if it outdoes its 26 neighbors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(pixels)(context, builder, arguments[0]).data
        start, stride, plane = arguments[1:]
        number, lanes = start.type, ir.VectorType(ir.IntType(16), 32)

        def load(level: int, dy: int, dx: int) -> Any:
            steps = builder.mul(plane, number(level)), builder.mul(stride, number(dy)), number(dx)
            offset = reduce(builder.add, steps, start)
            return builder.load(_lanes_at(builder, data, offset, 32), align=2)

        def extreme(sign: str, values: Any) -> Any:
            return reduce(
                lambda a, b: builder.select(builder.icmp_signed(sign, a, b), a, b), values
            )

        around = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
        centers, extremes = [], []
        for level in range(LEVELS - 1):
            gaps = [builder.sub(load(level + 1, *to), load(level, *to)) for to in around]
            centers.append(gaps[4])
            extremes.append({sign: extreme(sign, gaps) for sign in "><"})
        halves = [number(0), number(0)]
        for layer in range(1, LAYERS + 1):
            for sign, least in ((">", int(_THRESHOLD / 2)), ("<", -int(_THRESHOLD / 2))):
                rivals = [level[sign] for level in extremes[layer - 1 : layer + 2]]
                best = extreme(sign, [*rivals, lanes([least] * 32)])
                wins = builder.icmp_signed("==", centers[layer], best)
                mask = builder.zext(builder.bitcast(wins, ir.IntType(32)), number)
                for half, bits in enumerate(halves):
                    own = builder.and_(builder.lshr(mask, number(16 * half)), number(0xFFFF))
                    halves[half] = builder.or_(bits, builder.shl(own, number(16 * (layer - 1))))
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.intp, 2)(pixels, types.intp, types.intp, types.intp), emit


_filter_lanes = cast(Callable[..., None], intrinsic(_weigh))
_extreme_lanes = cast(Callable[[Array, int, int, int], tuple[int, int]], intrinsic(_compare))


@kernel
def _double(rgb: Bytes, doubled: Array, stride: int, line: Array) -> None:
    """BT.601 gray, enlarged bilinearly."""
    height, width = rgb.shape[:2]
    for y in range(height + 1):
        colors = rgb[min(y, height - 1)].ravel()
        for x in range(width):
            total = 4899 * colors[3 * x] + 9617 * colors[3 * x + 1] + 1868 * colors[3 * x + 2]
            line[x + 1] = np.uint32(total + 1024) >> 11
        line[0], line[width + 1] = line[1], line[width]
        # The row that is widened here waits in the place of the last one that depends on it.
        fresh = doubled[min(2 * y + 1, 2 * height) * stride :]
        for x in range(width):
            fresh[2 * x] = line[x] + 3 * line[x + 1]
            fresh[2 * x + 1] = 3 * line[x + 1] + line[x + 2]
        upper, lower = doubled[abs(2 * y - 1) * stride :], doubled[2 * y * stride :]
        if y == 0:
            for x in range(2 * width):
                lower[x] = 4 * fresh[x]
        elif y == height:
            for x in range(2 * width):
                upper[x] *= 4
        else:
            for x in range(2 * width):
                above, below = upper[x], fresh[x]
                upper[x], lower[x] = 3 * above + below, above + 3 * below


@exact_scan_kernel
def _fill(
    pixels: Array,
    octaves: Indices,
    filters: Array,
    radii: Indices,
    lines: Array,
    down: Indices,
    along: Indices,
) -> None:
    """The doubled picture lies where the first octave's second level will be.

    A row is filtered down into one of two ``lines``, and along it only after the next row: a
    processor stalls if it reads across what it has just written.
    """
    for octave in range(len(octaves)):
        start, width, height, stride, plane = octaves[octave]
        for y in range(height + 2 * _RADIUS):
            down[y] = (height - 1 - abs(height - 1 - abs(y - _RADIUS))) * stride
        if octave:
            above, _, _, wide, large = octaves[octave - 1]
            for y in range(height):
                row = pixels[above + LAYERS * large + 2 * y * wide :]
                half = pixels[start + y * stride :]
                for x in range(width):
                    half[x] = row[2 * x]
        for level in range(min(octave, 1), LEVELS):
            source, target = start + abs(level - 1) * plane, start + level * plane
            weights, radius = filters[level], radii[level]
            for y in range(height + 1):
                line = 32 + (y & 1) * (len(lines) // 2)
                for x in range(0, width if y < height else 0, _LANES):
                    _filter_lanes(pixels, down, y, weights, radius, source + x, lines, line + x)
                before, row_at = 64 + len(lines) // 2 - line, target + (y - 1) * stride
                for x in range(0, width if y else 0, _LANES):
                    _filter_lanes(lines, along, 0, weights, radius, before + x, pixels, row_at + x)
                for k in range(1, radius + 1):
                    last = line + width - 1
                    lines[np.uintp(line - k)] = lines[np.uintp(line + k)]
                    lines[np.uintp(last + k)] = lines[np.uintp(last - k)]


@subroutine
def _gap(pixels: Array, at: int, plane: int) -> float:
    return float(np.int64(pixels[np.uintp(at + plane)]) - np.int64(pixels[np.uintp(at)]))


@subroutine
def _refine(pixels: Array, octave: Indices, x: int, y: int, layer: int, out: Array) -> bool:
    """Move to the peak of a quadratic through the differences. False if it is not stable."""
    start, width, height, down, up = octave[0], octave[1], octave[2], octave[3], octave[4]
    for _ in range(5):
        at = start + layer * up + y * down + x
        here = _gap(pixels, at, up)
        left, right = _gap(pixels, at - 1, up), _gap(pixels, at + 1, up)
        top, bottom = _gap(pixels, at - down, up), _gap(pixels, at + down, up)
        finer, coarser = _gap(pixels, at - up, up), _gap(pixels, at + up, up)
        dx, dy, ds = (right - left) / 2, (bottom - top) / 2, (coarser - finer) / 2
        xx, yy, ss = left + right - 2 * here, top + bottom - 2 * here, finer + coarser - 2 * here
        xy = _twist(pixels, at, 1, down, up)
        xs, ys = _twist(pixels, at, 1, up, up), _twist(pixels, at, down, up, up)
        # The Hessian's cofactors.
        a, b, c = yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy
        d, e, f = xx * ss - xs * xs, xy * xs - xx * ys, xx * yy - xy * xy
        determinant = xx * a + xy * b + xs * c
        if determinant == 0:
            return False
        u = -(a * dx + b * dy + c * ds) / determinant
        v = -(b * dx + d * dy + e * ds) / determinant
        w = -(c * dx + e * dy + f * ds) / determinant
        # OpenCV stops at 0.5, and loses the peaks that lie midway by stepping to and fro.
        if abs(u) < 0.6 and abs(v) < 0.6 and abs(w) < 0.6:
            contrast = abs(here + (dx * u + dy * v + ds * w) / 2)
            out[1], out[2], out[3], out[4] = x + u, y + v, layer + w, contrast
            round_enough = (xx + yy) * (xx + yy) * EDGE_RATIO < (EDGE_RATIO + 1) ** 2 * f
            return bool(round_enough and contrast >= _THRESHOLD)
        if abs(u) > width or abs(v) > height or abs(w) > LAYERS:
            return False
        x, y, layer = x + round(u), y + round(v), layer + round(w)
        inside = _BORDER <= x < width - _BORDER and _BORDER <= y < height - _BORDER
        if not (inside and 1 <= layer <= LAYERS):
            return False
    return False


@subroutine
def _twist(pixels: Array, at: int, one: int, other: int, plane: int) -> float:
    """The mixed second derivative along two steps."""
    along = _gap(pixels, at + one + other, plane) + _gap(pixels, at - one - other, plane)
    across = _gap(pixels, at + one - other, plane) + _gap(pixels, at - one + other, plane)
    return (along - across) / 4


@exact_scan_kernel
def _find(pixels: Array, octaves: Indices, found: Array) -> int:
    count = 0
    # Coarse octaves come first, in case a fine pattern has more extrema than there is room for.
    for number in range(len(octaves) - 1, -1, -1):
        octave = octaves[number]
        start, width, height, stride, plane = octave
        for y in range(_BORDER, height - _BORDER):
            for left in range(_BORDER, width - _BORDER, 32):
                halves = _extreme_lanes(pixels, start + y * stride + left, stride, plane)
                for half in range(2):
                    bits = halves[half]
                    while bits:
                        bit = trailing_zeros(bits)
                        bits &= bits - 1
                        x, layer = left + 16 * half + (bit & 15), 1 + (bit >> 4)
                        if x < width - _BORDER and count < len(found):
                            found[count, 0] = number
                            count += _refine(pixels, octave, x, y, layer, found[count])
    return count
