"""City-block and squared distances between rows."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.features.kernels.instructions import LANES, broadcast, byte_gaps, call, prefetch
from cbir_gui.features.kernels.jit import kernel, scan_kernel

#: How far a scan asks for rows before it needs them.
AHEAD_BYTES = 4096
_STEP = 8 * LANES


def city_block(left: Array, i: Indices, right: Array, j: Indices) -> Floats:
    """The sum of absolute differences between ``left[i]`` and ``right[j]``, pair by pair."""
    out = np.empty(len(j), np.float32)
    is_wide = right.dtype == np.uint8 and right.shape[1] >= _STEP
    (_scan_bytes if is_wide else _scan)(*operands(left, i, right, j), out)
    return out


def squared_euclidean(left: Bytes, i: Indices, right: Bytes, j: Indices) -> Floats:
    """The sum of squared differences between ``left[i]`` and ``right[j]``, pair by pair."""
    out = np.empty(len(j), np.float32)
    _scan_squares(*operands(left, i, right, j), out)
    return out


def read_only(array: Array, dtype: Any = None) -> Array:
    """One kind of array for mapped and computed rows alike, so that a kernel compiles once."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def operands(
    left: Array, i: Indices, right: Array, j: Indices
) -> tuple[Array, Indices, Array, Indices]:
    """Two sets of rows and the pairs to take of them, checked and as kernels take them."""
    if left.shape[1] != right.shape[1] or len(i) not in (1, len(j)):
        raise ValueError("rows and indices must agree in size")
    rows = read_only(left, right.dtype), read_only(right)
    return rows[0], read_only(i, np.intp), rows[1], read_only(j, np.intp)


def _emit_byte_differences(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    left, right = (
        context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2)
    )
    starts = builder.gep(left.data, [arguments[1]]), builder.gep(right.data, [arguments[3]])
    count, words = arguments[4], ir.VectorType(ir.IntType(64), LANES)
    octets, step = ir.VectorType(ir.IntType(8), _STEP), count.type(_STEP)

    def load(offset: Any) -> list[Any]:
        places = (builder.bitcast(builder.gep(it, [offset]), words.as_pointer()) for it in starts)
        return [builder.load(place, align=1) for place in places]

    # The last step ends with the row, and leaves out the bytes that the others take.
    whole = builder.udiv(builder.sub(count, count.type(1)), step)
    last = builder.sub(count, step)
    taken = builder.trunc(builder.sub(builder.mul(whole, step), last), octets.element)
    is_new = builder.icmp_signed(">=", octets([*range(_STEP)]), broadcast(builder, taken, _STEP))
    mask = builder.bitcast(builder.sext(is_new, octets), words)
    ends = (builder.and_(end, mask) for end in load(last))
    total = cgutils.alloca_once_value(builder, byte_gaps(context, builder, *ends))
    with cgutils.for_range(builder, whole) as loop:
        gaps = byte_gaps(context, builder, *load(builder.mul(loop.index, step)))
        builder.store(builder.add(builder.load(total), gaps), total)
    return call(builder, "llvm.vector.reduce.add.v8i64", words.element, builder.load(total))


def _type_byte_differences(typing: Any, left: Any, a: Any, right: Any, b: Any, count: Any) -> Any:
    """The sum of absolute differences of at least ``_STEP`` bytes, from flat offsets.

    Written as a loop, it is vectorized at a quarter of the width.
    """
    return types.int64(left, types.intp, right, types.intp, types.intp), _emit_byte_differences


_byte_differences = cast(
    Callable[[Array, int, Array, int, int], int], intrinsic(_type_byte_differences)
)


@scan_kernel
def _scan_bytes(left: Bytes, i: Indices, right: Bytes, j: Indices, out: Floats) -> None:
    width, step = right.shape[1], min(len(i) - 1, 1)
    ahead = len(j) if step else 1 + AHEAD_BYTES // width
    for k in range(len(j)):
        if k + ahead < len(j):
            for line in range(0, width, 64):
                prefetch(right, j[k + ahead] * width + line)
        out[k] = _byte_differences(left, i[k * step] * width, right, j[k] * width, width)


@scan_kernel
def _scan(left: Array, i: Indices, right: Array, j: Indices, out: Floats) -> None:
    step = min(len(i) - 1, 1)
    for k in range(len(j)):
        a, b, total = np.uintp(i[k * step]), np.uintp(j[k]), np.float32(0)
        for value in range(right.shape[1]):
            total += abs(np.float32(left[a, value]) - np.float32(right[b, value]))
        out[k] = total


@kernel
def _scan_squares(left: Bytes, i: Indices, right: Bytes, j: Indices, out: Floats) -> None:
    step = min(len(i) - 1, 1)
    for k in range(len(j)):
        x, y = left[i[k * step]], right[j[k]]
        total = np.int32(0)
        for value in range(len(y)):
            gap = np.int16(np.int16(x[value]) - np.int16(y[value]))
            total = np.int32(total + np.int32(gap * gap))
        out[k] = total
