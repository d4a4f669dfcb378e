"""The one way that kernels are compiled."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

from cbir_gui.features.kernels.disk_cache import CheckedCache
from cbir_gui.locations import cache_home, is_writable

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_UNORDERED = {"reassoc", "contract", "nsz"}


def kernel_home() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or cache_home() / "kernels")


def kernel(
    function: Callable[P, R], fastmath: set[str] | bool = False, **options: bool
) -> Callable[P, R]:
    """Compile on first call, without the GIL, and keep the result in the user's cache folder.

    Arithmetic is done as written, so every processor rounds alike. A loop vectorizes across its
    outputs, but not along a sum of floats.

    Numba compiles again for each combination of dtype, layout and read-only flag, so callers
    pass the same kind of array every time. Its cache does not notice a change in another
    module, so a kernel and its subroutines stay in one file.
    """
    compiled = numba.njit(fastmath=fastmath, **_OPTIONS, **options)(function)
    home, host_choice = kernel_home(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(home)
    try:
        if is_writable(home) and not numba.config.DISABLE_JIT:
            compiled._cache = CheckedCache(function)
    finally:
        numba.config.CACHE_DIR = host_choice
    return cast(Callable[P, R], compiled)


def unordered_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel whose sums may be reordered, so that they vectorize.

    Its last digits depend on the processor: it is for distances, and for sums that are exact.
    """
    return kernel(function, _UNORDERED)


def scan_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """An unordered kernel that makes no array, and so need not count references to any.

    Counting them around each call of a subroutine takes longer than comparing two short rows.
    """
    return kernel(function, _UNORDERED, _nrt=False)


def exact_scan_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A ``scan_kernel`` that computes as written, for rows."""
    return kernel(function, _nrt=False)


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels of the same file call."""
    return cast(Callable[P, R], numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))
