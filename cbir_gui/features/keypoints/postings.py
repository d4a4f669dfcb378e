"""The points of many pictures, sorted by word, and the search for a query's points among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from cbir_gui.arrays import Array, Bytes
from cbir_gui.features.kernels.distances import read_only
from cbir_gui.features.kernels.instructions import broadcast, call, prefetch
from cbir_gui.features.kernels.jit import kernel, scan_kernel
from cbir_gui.features.keypoints.points import POINTS, Words, counts, records

WORDS = 1 << 16
#: Packed postings are a whole number of these bytes.
PAGE = 4096
#: A signature that differs from a sought one in at most this many bits is a match.
MOST_BITS = 18
#: A row of a table of matches: the owner of the sought word, the picture, and the differing bits.
MATCH = np.dtype([("picture", "i4"), ("owner", "u2"), ("bits", "u2")])

#: The numbers of postings and of rows, and the offsets with one to spare.
_HEAD = 4 * (2 + WORDS + 2)
#: How many lists ahead the scan asks for memory, and for how many postings of each.
_AHEAD, _MOST_AHEAD = 8, 512
_LANES = 32


@dataclass(frozen=True)
class Postings:
    """Those of word ``w`` lie from ``offsets[w]`` to ``offsets[w + 1]``. Rows count from 0.

    ``counts`` are the points of each row.
    """

    offsets: Array
    counts: Array
    signatures: Array
    rows: Array

    @classmethod
    def unpack(cls, packed: Bytes) -> "Postings":
        flat = packed.reshape(-1)
        head = flat[:_HEAD].view("<u4")
        postings, rows = int(head[0]), int(head[1])
        ends = np.cumsum([_HEAD, 8 * postings, 2 * postings, 2 * rows])
        _, signatures, owners, lengths, _ = np.split(flat, ends)
        return cls(head[2:], lengths.view("<u2"), signatures.view("<u8"), owners.view("<u2"))


def pack_postings(rows: Bytes) -> Bytes:
    """The nearest word of every point of at most 65,536 rows, as read-only pages."""
    lengths = counts(rows)
    count = int(lengths.sum())
    packed = np.zeros((-(-(_HEAD + 10 * count + 2 * len(rows)) // PAGE), PAGE), np.uint8)
    packed[0].view("<u4")[:2] = count, len(rows)
    postings = Postings.unpack(packed)
    postings.counts[:] = lengths
    _sort(records(rows), postings.offsets, postings.signatures, postings.rows)
    return read_only(packed)


def find_matches(sought: Words, parts: Sequence[tuple[Postings, Array]]) -> Array:
    """Every ``MATCH`` of some words. With each part comes the picture of each row, or -1."""
    found, count = np.empty(1 << 16, MATCH), 0
    for postings, pictures in parts:
        lists = postings.offsets, postings.signatures, postings.rows, pictures
        words = sought.words, sought.signatures, sought.owners
        while (end := _scan(*lists, *words, found, count)) > len(found):
            found = np.concatenate([found[:count], np.empty(2 * end - count, MATCH)])
        count = end
    return found[:count]


def _count_bits(typing: Any, value: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


def _compare(typing: Any, signatures: Any, at: Any, sought: Any) -> Any:
    """For ``_LANES`` signatures from ``at`` on, a bit: whether it matches the sought one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signatures)(context, builder, arguments[0]).data
        lanes = ir.VectorType(ir.IntType(64), _LANES)(None)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), lanes.type.as_pointer())
        unlike = builder.xor(
            builder.load(address, align=8), broadcast(builder, arguments[2], _LANES)
        )
        count = call(builder, f"llvm.ctpop.v{_LANES}i64", lanes.type, unlike)
        most = lanes.type([MOST_BITS] * _LANES)
        close = builder.icmp_signed("<=", count, most)
        return builder.zext(builder.bitcast(close, ir.IntType(_LANES)), ir.IntType(64))

    return types.int64(signatures, types.int64, types.uint64), emit


count_bits = cast(Callable[[Any], int], intrinsic(_count_bits))
_close_lanes = cast(Callable[[Array, int, Any], int], intrinsic(_compare))


@kernel
def _sort(table: Array, offsets: Array, signatures: Array, rows: Array) -> None:
    """A counting sort. ``offsets[w + 1]`` moves from the start of a word's list to its end."""
    for placing in (False, True):
        for number in range(len(table)):
            codes, signs = table[number]["codes"], table[number]["signs"]
            for point in range(min(table[number]["count"], POINTS)):
                word = np.int64(codes[point, 0, 0]) << 8 | np.int64(codes[point, 1, 0])
                if placing:
                    at = offsets[word + 1]
                    upper = np.uint64(signs[point, 1, 0]) << np.uint64(32)
                    signatures[at], rows[at] = upper | np.uint64(signs[point, 0, 0]), number
                offsets[word + 2 - placing] += 1
        for before in range(0 if placing else WORDS + 1):
            offsets[before + 1] += offsets[before]


@scan_kernel
def _scan(
    offsets: Array,
    signatures: Array,
    rows: Array,
    pictures: Array,
    words: Array,
    sought: Array,
    owners: Array,
    found: Array,
    count: int,
) -> int:
    """Add matches to the first ``count``. If there is no room, return how much it takes."""
    listed = count
    for entry in range(len(words)):
        # Lists are short and far apart, so waiting for memory would take most of the time.
        if entry + 2 * _AHEAD < len(words):
            prefetch(offsets, int(words[entry + 2 * _AHEAD]))
            soon = words[entry + _AHEAD]
            start, end = offsets[soon], offsets[soon + 1]
            for line in range(start, min(end, start + _MOST_AHEAD), 8):
                prefetch(signatures, line)
        word, signature = words[entry], sought[entry]
        end = min(int(np.intp(offsets[word + 1])), len(rows))
        for block in range(np.intp(offsets[word]), end, _LANES):
            close = (1 << min(end - block, _LANES)) - 1
            if block + _LANES <= len(signatures):
                close &= _close_lanes(signatures, block, signature)
            while close:
                at = block + trailing_zeros(close)
                close &= close - 1
                bits = count_bits(signatures[at] ^ signature)
                if bits <= MOST_BITS:
                    if listed < len(found):
                        match = found[listed]
                        match["picture"], match["owner"], match["bits"] = at, owners[entry], bits
                        prefetch(rows, at)
                    listed += 1
    if listed > len(found):
        return listed
    # So far a match has the number of its posting in place of its picture.
    for m in range(count, listed):
        row = rows[found[m]["picture"]]
        if row < len(pictures) and pictures[row] >= 0:
            found[count] = found[m]
            found[count]["picture"] = pictures[row]
            count += 1
    return count
