"""Processor instructions that Numba has no word for.

Numba's cache does not notice a change here, so empty it after one.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cbir_gui.arrays import Array

LANES = 8


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call of one of LLVM's own functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def pick(builder: Any, first: Any, second: Any, places: list[int] | range) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))
    return builder.shuffle_vector(first, second, mask)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with the value in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return pick(builder, first, first, [0] * lanes)


def _add_neighbors(builder: Any, values: Any) -> Any:
    """Half as many integers, twice as wide."""
    count = values.type.count
    wide = ir.VectorType(ir.IntType(2 * values.type.element.width), count // 2)
    halves = (pick(builder, values, values, range(start, count, 2)) for start in (0, 1))
    return builder.add(*(builder.zext(half, wide) for half in halves))


def _lane_sum_instruction(context: Any) -> tuple[str, int] | None:
    """x86's widest for ``byte_gaps``, with its lanes. LLVM finds it only in a sum across all."""
    triple, _, features = context.codegen().magic_tuple()
    if not triple.startswith("x86_64"):
        return None
    if "+avx512bw" in features:
        return "avx512.psad.bw.512", 8
    return ("avx2.psad.bw", 4) if "+avx2" in features else ("sse2.psad.bw", 2)


def byte_gaps(context: Any, builder: Any, ours: Any, theirs: Any) -> Any:
    """Of two vectors of ``LANES`` words of eight bytes: each lane's sum of absolute differences."""
    if (instruction := _lane_sum_instruction(context)) is None:
        octets = ir.VectorType(ir.IntType(8), 8 * LANES)
        pair = [builder.bitcast(words, octets) for words in (ours, theirs)]
        bounds = (call(builder, f"llvm.{end}.v64i8", octets, *pair) for end in ("umax", "umin"))
        gaps = builder.sub(*bounds)
        while gaps.type.count > LANES:
            gaps = _add_neighbors(builder, gaps)
        return gaps
    name, count = instruction
    sums, octets = [], ir.VectorType(ir.IntType(8), 8 * count)
    for start in range(0, LANES, count):
        parts = [pick(builder, it, it, range(start, start + count)) for it in (ours, theirs)]
        pair = [builder.bitcast(part, octets) for part in parts]
        sums.append(call(builder, f"llvm.x86.{name}", parts[0].type, *pair))
    while len(sums) > 1:
        first, second, *others = sums
        sums = [*others, pick(builder, first, second, range(2 * first.type.count))]
    return sums[0]


def _request(typing: Any, rows: Any, offset: Any) -> Any:
    """Ask for the cache line at a flat offset. Processors do not look ahead across pages."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        read, keep, data = map(ir.IntType(32), (0, 3, 1))
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, data)

    return types.void(rows, types.intp), emit


prefetch = cast(Callable[[Array, int], None], intrinsic(_request))
