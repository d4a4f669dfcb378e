"""Which pictures are worth comparing, found by sorting rather than by trying every pair."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.features.fingerprint import SIDE, luma
from cbir_gui.progress import OnProgress, Progress

FREQUENCIES = 8
WORDS = 8
#: Each picture meets this many neighbors on each side, in each of 2 × ``WORDS`` orders.
WINDOW = 4
#: The signatures of copies differ in fewer of their 512 bits than this.
MOST_BITS = 80

STAGE = "Finding duplicates"
_CHUNK = 2048


@dataclass(frozen=True)
class Candidates:
    """A symmetric graph: the neighbors of picture i are ``targets[starts[i] : starts[i + 1]]``."""

    starts: Indices
    targets: Array

    def of(self, pictures: Indices) -> Indices:
        """The neighbors of any of ``pictures``, each once."""
        lists = [self.targets[self.starts[i] : self.starts[i + 1]] for i in pictures]
        return np.unique(np.concatenate(lists))


def signatures(fingerprints: Bytes) -> Array:
    """``WORDS`` 64-bit words for each picture, unchanged by turns, mirroring and contrast.

    A mirror changes only the signs of DCT coefficients, and a quarter turn also swaps (u, v)
    with (v, u). So the sum and the gap of their magnitudes describe all eight orientations.
    Each bit is the side of a fixed random plane on which that description lies.
    """
    cosines, planes = _transforms()
    spectrum = np.abs(cosines @ luma(fingerprints).astype(np.float32) @ cosines.T)
    u, v = np.indices((FREQUENCIES, FREQUENCIES))
    # Photographs lose amplitude with frequency; this evens it out, and drops the mean.
    spectrum *= np.hypot(u, v).astype(np.float32)
    swapped = spectrum.transpose(0, 2, 1)
    sums, gaps = (spectrum + swapped)[:, (u <= v) & (v > 0)], np.abs(spectrum - swapped)[:, u < v]
    centered = np.hstack([part - part.mean(axis=1, keepdims=True) for part in (sums, gaps)])
    return np.packbits(centered @ planes > 0, axis=1).view("<u8")


def differing_bits(left: Array, right: Array) -> Array:
    bits: Array = np.bitwise_count(left ^ right).sum(axis=-1, dtype=np.int16)
    return bits


def find_candidates(rows: Bytes, slots: Indices, progress: OnProgress) -> Candidates:
    """Link the pictures ``rows[slots]`` whose signatures are close and sort near each other."""
    count = len(slots)
    words = np.empty((count, WORDS), np.uint64)
    in_file_order = np.argsort(slots)
    for start in range(0, count, _CHUNK):
        progress(Progress(STAGE, start, 3 * count))
        chunk = in_file_order[start : start + _CHUNK]
        words[chunk] = signatures(rows[slots[chunk]])

    links = [np.empty(0, np.int64)]
    for table in range(2 * WORDS):
        word = words[:, table // 2]
        order = np.argsort(word << 32 | word >> 32 if table % 2 else word)
        for start in range(0, count, 32 * _CHUNK):
            progress(Progress(STAGE, count + (table * count + start) // (2 * WORDS), 3 * count))
            near = order[start : start + 32 * _CHUNK + WINDOW]
            block = words[near]
            for step in range(1, WINDOW + 1):
                close = np.flatnonzero(differing_bits(block[:-step], block[step:]) < MOST_BITS)
                first, second = near[close], near[close + step]
                links += [first * count + second, second * count + first]
        links = [np.unique(np.concatenate(links))]
    starts = np.searchsorted(links[0], np.arange(count + 1) * count)
    return Candidates(starts, links[0] % max(count, 1))


@cache
def _transforms() -> tuple[Floats, Floats]:
    cosines = np.cos(np.pi / SIDE * np.outer(np.arange(FREQUENCIES), np.arange(SIDE) + 0.5))
    planes = np.random.default_rng(0).standard_normal((FREQUENCIES**2 - 1, 64 * WORDS))
    return cosines.astype(np.float32), planes.astype(np.float32)
