"""Median filters of bytes that vectorize."""

from functools import lru_cache

import numpy as np

from cbir_gui.arrays import Array, Bytes, aligned
from cbir_gui.features.kernels.jit import kernel

#: Pixels settled together: few enough to stay in the first-level cache.
CHUNK = 4096
#: Passed in as bytes: computed in the kernel, they would widen its loops to 64 bits.
BITS = np.array([-128, 64, 32, 16, 8, 4, 2, 1, 0], np.int8)


def median_filter(gray: Bytes, side: int) -> Bytes:
    """The median of each ``side`` × ``side`` window, for an odd side up to 11.

    Values within ``side // 2`` of the border have no meaning.
    """
    # Signed bytes compare in one instruction on x86, and unsigned ones in two.
    signed = (gray.ravel() ^ 128).view(np.int8)
    out = np.zeros(gray.shape, np.uint8)
    scratch = aligned(2 * CHUNK, np.int8).reshape(2, CHUNK)
    _settle_bits(signed, _window(gray.shape[1], side), BITS, scratch, out.ravel())
    return out


@lru_cache(maxsize=64)
def _window(width: int, side: int) -> Array:
    """Where a window's pixels lie in the flattened image, counted from its first."""
    return np.add.outer(np.arange(side) * width, np.arange(side)).ravel().astype(np.uintp)


@kernel
def _settle_bits(pixels: Array, window: Array, bits: Array, scratch: Array, out: Bytes) -> None:
    """Find the medians one bit a pass: a bit stays if at most half the window is below it."""
    trial, below = scratch[0], scratch[1]
    half = np.int8(len(window) // 2)
    center, last = window[len(window) // 2], window[-1]
    total = len(pixels) - int(np.intp(last))
    for first in range(0, total, CHUNK):
        start, count = np.uintp(first), np.uintp(min(CHUNK, total - first))
        for i in range(count):
            trial[i] = 0
            below[i] = pixels[start + last + i] < 0
        for step in range(len(bits) - 1):
            # An odd square is one more than a multiple of eight. That one is counted already.
            for k in range(0, len(window) - 1, 8):
                a, b = start + window[k], start + window[k + 1]
                c, d = start + window[k + 2], start + window[k + 3]
                e, f = start + window[k + 4], start + window[k + 5]
                g, h = start + window[k + 6], start + window[k + 7]
                for i in range(count):
                    t = trial[i]
                    below[i] += (
                        (pixels[a + i] < t)
                        + (pixels[b + i] < t)
                        + (pixels[c + i] < t)
                        + (pixels[d + i] < t)
                        + (pixels[e + i] < t)
                        + (pixels[f + i] < t)
                        + (pixels[g + i] < t)
                        + (pixels[h + i] < t)
                    )
            this, following = bits[step], bits[step + 1]
            for i in range(count):
                too_high = np.int8(np.int8(half - below[i]) >> 7)  # All ones, or none.
                t = np.int8(trial[i] ^ np.int8(too_high & this) ^ following)
                trial[i] = t
                below[i] = pixels[start + last + i] < t
        for i in range(count):
            out[start + center + i] = trial[i] + 128
