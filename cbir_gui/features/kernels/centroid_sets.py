"""Sets of centroids: how a row holds one, and the distance between two.

The distance needs every centroid of one set against every centroid of the other. Summing across
a vector register takes longer than the differences themselves, so each lane of a register holds a
centroid of its own. A lane takes one word at a time: eight bytes, or one float.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cbir_gui.arrays import Array, Floats, Indices, aligned
from cbir_gui.features.kernels.distances import operands
from cbir_gui.features.kernels.instructions import LANES, broadcast, byte_gaps, call, prefetch
from cbir_gui.features.kernels.jit import scan_kernel
from cbir_gui.features.kernels.matmul import tiled

#: Centroids are padded with zeros to a multiple of this many values, and so is the trailer.
PADDING = 32
#: A tile of distances is ``LANES`` centroids of the left set by so many of the right.
ABREAST = 4
_LINE = 64


def pack_centroids(centroids: Array, capacity: int) -> Array:
    """One row of fixed width: ``capacity`` padded centroids, then a trailer with their count."""
    count, size = centroids.shape
    stride = tiled(size, PADDING)
    row = np.zeros(capacity * stride + PADDING, centroids.dtype)
    row[: count * stride].reshape(count, stride)[:, :size] = centroids
    row[-1] = count
    return row


def unpack_centroids(row: Array, size: int) -> Array:
    """The centroids, of ``size`` values each, that ``pack_centroids`` was given."""
    count, stride = int(row[-1]), tiled(size, PADDING)
    return row[: count * stride].reshape(count, stride)[:, :size]


def centroid_sets(
    left: Array, i: Indices, right: Array, j: Indices, size: int, one_way: bool = False
) -> Floats:
    """The mean city-block distance from each centroid to the nearest of the other set.

    It is averaged over both directions, or taken from the left set's centroids only. Pairs that
    share their left set should stand together.
    """
    left, i, right, j = operands(left, i, right, j)
    words = left.view(np.uint64 if left.dtype == np.uint8 else np.float32)
    stride = tiled(size, PADDING)
    tiles = -(-((right.shape[1] - PADDING) // stride) // LANES)
    length = -(-size * left.itemsize // words.itemsize)
    lanes = aligned(tiles * length * LANES, words.dtype).reshape(tiles, length, LANES)
    ours, theirs = np.empty((2, tiles * LANES), np.float32)
    out = np.empty(len(j), np.float32)
    _match(left, words, i, right, j, stride, 1.0 if one_way else 0.5, lanes, ours, theirs, out)
    return out


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes, right, least = (
        context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2, 4)
    )
    tile, starts = arguments[1], cgutils.unpack_tuple(builder, arguments[3])
    word, length = lanes.data.type.pointee, builder.extract_value(lanes.shape, 1)
    vector, floats = ir.VectorType(word, LANES), ir.VectorType(ir.FloatType(), LANES)

    def address(array: Any, kind: Any, index: Any) -> Any:
        return builder.gep(builder.bitcast(array, kind.as_pointer()), [index])

    def add_gaps(ours: Any, theirs: Any, total: Any) -> Any:
        if word == floats.element:
            gaps = call(builder, "llvm.fabs.v8f32", floats, builder.fsub(ours, theirs))
            return builder.fadd(total, gaps)
        return builder.add(total, byte_gaps(context, builder, ours, theirs))

    def as_floats(total: Any) -> Any:
        if word == floats.element:
            return total
        return builder.sitofp(builder.trunc(total, ir.VectorType(ir.IntType(32), LANES)), floats)

    totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in starts]
    with cgutils.for_range(builder, length) as loop:
        place = builder.add(builder.mul(tile, length), loop.index)
        ours = builder.load(address(lanes.data, vector, place), align=1)
        for start, total in zip(starts, totals, strict=True):
            one = builder.load(address(builder.gep(right.data, [start]), word, loop.index), align=1)
            theirs = broadcast(builder, one, LANES)
            builder.store(add_gaps(ours, theirs, builder.load(total)), total)

    # Floats that are not negative are ordered as their bits are, and integers have no NaN to mind.
    bits = ir.VectorType(ir.IntType(32), LANES)
    sums = [builder.bitcast(as_floats(builder.load(total)), bits) for total in totals]
    kept, lesser = address(least.data, bits, tile), partial(call, builder, "llvm.smin.v8i32", bits)
    builder.store(reduce(lesser, sums, builder.load(kept, align=4)), kept, align=4)
    nearest = (call(builder, "llvm.vector.reduce.smin.v8i32", bits.element, it) for it in sums)
    values = [builder.bitcast(one, floats.element) for one in nearest]
    return context.make_tuple(builder, signature.return_type, values)


def _type_tile(typing: Any, lanes: Any, tile: Any, right: Any, starts: Any, least: Any) -> Any:
    """Meet one tile of ``lanes`` with the centroids at four flat offsets of ``right``.

    It lowers ``least`` for each lane, and gives each of the four its least distance to a lane.
    """
    nearest = types.UniTuple(types.float32, ABREAST)
    return nearest(lanes, types.intp, right, starts, least), _emit_tile


_meet = cast(
    Callable[[Array, int, Array, tuple[int, ...], Floats], tuple[float, ...]], intrinsic(_type_tile)
)


@scan_kernel
def _match(
    left: Array,
    words: Array,
    i: Indices,
    right: Array,
    j: Indices,
    stride: int,
    forward: float,
    lanes: Array,
    least_ours: Floats,
    least_theirs: Floats,
    out: Floats,
) -> None:
    width, step = right.shape[1], min(len(i) - 1, 1)
    capacity, words_apart = (width - PADDING) // stride, stride * words.shape[1] // width
    held, ours, tiles = -1, 0, 0
    for k in range(len(j)):
        x, y = i[k * step], j[k]
        if x != held:
            # The bounds keep a damaged count from reading outside its row.
            held, ours = x, max(1, min(int(left[x, width - 1]), capacity))
            tiles = (ours + LANES - 1) // LANES
            # Spare places, here and on the right, repeat the last centroid.
            for a in range(tiles * LANES):
                start = min(a, ours - 1) * words_apart
                for word in range(lanes.shape[1]):
                    lanes[a >> 3, word, a & 7] = words[np.uintp(x), np.uintp(start + word)]
        theirs = max(1, min(int(right[y, width - 1]), capacity))
        first, last = y * width, y * width + (theirs - 1) * stride
        coming = j[min(k + 2, len(j) - 1)] * width
        prefetch(right, coming + width - 1)
        for a in range(len(least_ours)):
            least_ours[a] = least_theirs[a] = np.inf
        for b in range(0, theirs, ABREAST):
            for line in range(b * stride, (b + ABREAST) * stride, _LINE):
                prefetch(right, coming + line)
            at = first + b * stride
            starts = (
                at,
                min(at + stride, last),
                min(at + 2 * stride, last),
                min(at + 3 * stride, last),
            )
            for tile in range(tiles):
                nearest = _meet(lanes, tile, right, starts, least_ours)
                for n in range(ABREAST):
                    place = np.uintp(b + n)
                    least_theirs[place] = min(least_theirs[place], nearest[n])
        there, back = 0.0, 0.0
        for a in range(ours):
            there += least_ours[a]
        for b in range(theirs):
            back += least_theirs[b]
        out[k] = forward * (there / ours) + (1 - forward) * (back / theirs)
