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


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call of one of LLVM's own functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _request(typing: Any, rows: Any, offset: Any) -> Any:
    """Ask for the cache line at a flat offset. Processors do not look ahead across pages."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        read, keep, data = map(ir.IntType(32), (0, 3, 1))
        address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, data)

    return types.void(rows, types.intp), emit


prefetch = cast(Callable[[Array, int], None], intrinsic(_request))
