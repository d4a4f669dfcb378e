"""City-block distances between rows, and between sets of centroids."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cbir_gui.arrays import Array, Bytes, Floats, Indices
from cbir_gui.features.jit import kernel, subroutine

#: Centroids are padded with zeros to a multiple of this many values.
LANES = 32


def city_block(queries: Array, rows: Array, which: Indices) -> Floats:
    """The sum of absolute differences from each query to each of ``rows[which]``."""
    out = np.empty((len(queries), len(which)), np.float32)
    scan = _scan_bytes if rows.dtype == np.uint8 else _scan_floats
    scan(_read_only(queries, rows.dtype), _read_only(rows), _read_only(which, np.intp), out)
    return out


def pack_centroids(centroids: Array, capacity: int) -> Array:
    """One row of fixed width: ``capacity`` padded centroids, then a trailer with their count."""
    count, size = centroids.shape
    stride = _padded(size)
    row = np.zeros(capacity * stride + LANES, centroids.dtype)
    row[: count * stride].reshape(count, stride)[:, :size] = centroids
    row[-1] = count
    return row


def unpack_centroids(row: Array, size: int) -> Array:
    """The centroids, of ``size`` values each, that ``pack_centroids`` was given."""
    count, stride = int(row[-1]), _padded(size)
    return row[: count * stride].reshape(count, stride)[:, :size]


def centroid_sets(
    queries: Array, rows: Array, which: Indices, size: int, one_way: bool = False
) -> Floats:
    """The mean city-block distance from each centroid to the nearest of the other set.

    It is averaged over both directions, or taken from the query's centroids only.
    """
    out = np.empty((len(queries), len(which)), np.float32)
    match = _match_bytes if rows.dtype == np.uint8 else _match_floats
    arrays = _read_only(queries, rows.dtype), _read_only(rows), _read_only(which, np.intp)
    match(*arrays, _padded(size), 1.0 if one_way else 0.5, out)
    return out


def _padded(size: int) -> int:
    return -(-size // LANES) * LANES


def _read_only(array: Array, dtype: Any = None) -> Array:
    """One kind of array for mapped and computed rows alike, so that a kernel compiles once."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _scan_bytes(queries: Bytes, rows: Bytes, which: Indices, out: Floats) -> None:
    for j in range(len(which)):
        row = rows[which[j]]
        for i in range(len(queries)):
            query = queries[i]
            total = np.int32(0)
            for k in range(len(row)):
                total = np.int32(total + abs(np.int32(np.int32(query[k]) - np.int32(row[k]))))
            out[i, j] = total


@kernel
def _scan_floats(queries: Floats, rows: Floats, which: Indices, out: Floats) -> None:
    for j in range(len(which)):
        row = rows[which[j]]
        for i in range(len(queries)):
            query = queries[i]
            total = np.float32(0)
            for k in range(len(row)):
                total += abs(query[k] - row[k])
            out[i, j] = total


@kernel
def _match_bytes(
    queries: Bytes, rows: Bytes, which: Indices, stride: int, forward: float, out: Floats
) -> None:
    backward = np.empty(256, np.int32)
    for j in range(len(which)):
        row = rows[which[j]]
        theirs = np.int64(row[-1])
        for i in range(len(queries)):
            query = queries[i]
            ours = np.int64(query[-1])
            for b in range(theirs):
                backward[b] = 1 << 30
            there = 0
            for a in range(ours):
                x = query[a * stride : (a + 1) * stride]
                nearest = 1 << 30
                for b in range(theirs):
                    y = row[b * stride : (b + 1) * stride]
                    d = np.int32(0)
                    for k in range(stride):
                        d = np.int32(d + abs(np.int32(np.int32(x[k]) - np.int32(y[k]))))
                    nearest = min(nearest, d)
                    backward[b] = min(backward[b], d)
                there += nearest
            back = 0
            for b in range(theirs):
                back += backward[b]
            out[i, j] = forward * there / max(ours, 1) + (1 - forward) * back / max(theirs, 1)


@kernel
def _match_floats(
    queries: Floats, rows: Floats, which: Indices, stride: int, forward: float, out: Floats
) -> None:
    for j in range(len(which)):
        theirs = int(rows[which[j], -1])
        for i in range(len(queries)):
            ours = int(queries[i, -1])
            backward = np.full(theirs, np.inf)
            there = 0.0
            for a in range(ours):
                x = queries[i, a * stride : (a + 1) * stride]
                nearest = np.inf
                for b in range(theirs):
                    y = rows[which[j], b * stride : (b + 1) * stride]
                    d = np.float32(0)
                    for k in range(stride):
                        d += abs(x[k] - y[k])
                    nearest = min(nearest, d)
                    backward[b] = min(backward[b], d)
                there += nearest
            out[i, j] = forward * there / max(ours, 1) + (1 - forward) * backward.sum() / max(
                theirs, 1
            )
