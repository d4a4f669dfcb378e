"""City-block and squared distances between rows."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.features.kernels.instructions import call, prefetch
from cbir_gui.features.kernels.jit import kernel, scan_kernel

#: How far a scan asks for rows before it needs them.
AHEAD_BYTES = 4096


def city_block(left: Array, i: Indices, right: Array, j: Indices) -> Floats:
    """The sum of absolute differences between ``left[i]`` and ``right[j]``, pair by pair."""
    out = np.empty(len(j), np.float32)
    _scan(*operands(left, i, right, j), out)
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


def _differences_of(count: int) -> Callable[[Bytes, int, Bytes, int], int]:
    """The sum of absolute differences of ``count`` bytes, from flat offsets.

    It is stated as one portable vector operation, which LLVM turns into each processor's own
    instruction for it. Written as a loop, it is vectorized at a quarter of the width.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow, wide = (ir.VectorType(ir.IntType(bits), count) for bits in (8, 32))

        def load(at: int) -> Any:
            array = context.make_array(signature.args[at])(context, builder, arguments[at])
            start = builder.gep(array.data, [arguments[at + 1]])
            values = builder.load(builder.bitcast(start, narrow.as_pointer()), align=1)
            return builder.zext(values, wide)

        gaps = builder.sub(load(0), load(2))
        gaps = call(builder, f"llvm.abs.v{count}i32", wide, gaps, cgutils.true_bit)
        return call(builder, f"llvm.vector.reduce.add.v{count}i32", ir.IntType(32), gaps)

    def differences(typing: Any, left: Any, a: Any, right: Any, b: Any) -> Any:
        return types.int32(left, types.intp, right, types.intp), emit

    return cast(Callable[[Bytes, int, Bytes, int], int], intrinsic(differences))


_differences_64 = _differences_of(64)
_differences_16 = _differences_of(16)
_differences_8 = _differences_of(8)


def _differences(left: Array, a: int, right: Array, b: int, count: int) -> Any:
    """The sum of absolute differences of ``count`` floats, from flat offsets."""
    total = np.float32(0)
    for value in range(count):
        total += abs(left.flat[np.uintp(a + value)] - right.flat[np.uintp(b + value)])
    return total


def _byte_differences(left: Array, a: int, right: Array, b: int, count: int) -> Any:
    """The same for bytes, of which there are a multiple of eight."""
    total, done = 0, 0
    while done + 64 <= count:
        total += _differences_64(left, a + done, right, b + done)
        done += 64
    while done + 16 <= count:
        total += _differences_16(left, a + done, right, b + done)
        done += 16
    if done + 8 <= count:
        total += _differences_8(left, a + done, right, b + done)
    return total


# In kernels, the rows' type chooses between the two.
overload(_differences, {"fastmath": {"reassoc"}, "forceinline": True}, strict=False)(
    lambda left, *_: _byte_differences if left.dtype == types.uint8 else _differences
)


@scan_kernel
def _scan(left: Array, i: Indices, right: Array, j: Indices, out: Floats) -> None:
    width, step = right.shape[1], min(len(i) - 1, 1)
    ahead = 1 + AHEAD_BYTES // width if len(i) == 1 and right.itemsize == 1 else len(j)
    for k in range(len(j)):
        if k + ahead < len(j):
            for line in range(0, width, 64):
                prefetch(right, j[k + ahead] * width + line)
        a, b = i[k * step], j[k]
        out[k] = _differences(left, a * width, right, b * width, width - width % 8)
        for rest in range(width - width % 8, width):
            out[k] += abs(np.float32(left[a, rest]) - np.float32(right[b, rest]))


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
