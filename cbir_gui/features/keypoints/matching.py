"""Whether the points of two pictures match under one affine transform (Philbin et al. 2007).

Each of the best matches proposes a similarity transform, from its two points' scales and angles.
The proposal that most matches agree with is refitted to them, at narrowing tolerances.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats, Indices, Mask
from cbir_gui.features.kernels.distances import read_only
from cbir_gui.features.kernels.instructions import prefetch
from cbir_gui.features.kernels.jit import scan_kernel, subroutine
from cbir_gui.features.keypoints.points import (
    MIRRORED_BITS,
    POINTS,
    ROW,
    SUBPIXELS,
    records,
    size,
    sought_words,
)
from cbir_gui.features.keypoints.postings import count_bits
from cbir_gui.features.keypoints.sift import SCALE_STEPS, TURN

#: With this many inliers, beyond those of a repeated pattern, two pictures show the same thing.
VERIFIED = 9
#: Unrelated photographs have up to so many matches that fit no transform. Dots, stripes or tiles
#: give far more, and then one more match fits by chance for each so many of them.
USUAL_OUTLIERS, OUTLIERS_PER_CHANCE = 80, 50
#: Points match if they share a word, and their signatures differ in at most this many bits.
MOST_BITS = 26

_PROPOSALS = 40
#: In pixels, midway between the scales of the two pictures.
_TOLERANCES = (12.0, 8.0, 6.0, 5.0)
#: How far the turn and the zoom of an inlier may be from those of the transform.
_TURN_SLACK = TURN // 10
_SCALE_SLACK = SCALE_STEPS * 2 // 3
#: Inliers count once in each square of this side, in both pictures.
_CELL = 6
_CELLS = 128
#: The pull toward a similarity, in square pixels, which decides where inliers lie on a line.
_STIFFNESS = 300.0
_MOST_STRETCH = 3.0
#: The rows of a table with a column for each match. Turn and zoom are in the steps of ``sift``.
_X, _Y, _U, _V, _TURN, _ZOOM, _OURS, _THEIRS = range(8)
#: Loops over matches run to a multiple of this, through matches that agree with nothing.
_LANES = 16
#: A match is ranked by its differing bits × this + the number of its point.
_RANK = 1024
_UNMATCHED = (MOST_BITS + 1) * _RANK
_CHOICES = 3
_ROW_BYTES = ROW.itemsize
_COSINES = np.cos(np.arange(TURN) * 2 * np.pi / TURN)
_ZOOMS = np.exp2(np.arange(-255, 256) / SCALE_STEPS)

#: All that the kernel writes as it works, since it makes no array.
_SCRATCH = np.dtype(
    [
        # Chains of the query's entries, by their word less its mirror bit. Entries count from 1.
        ("heads", "u2", (1 << 15,)),
        ("links", "u2", (_CHOICES * POINTS + 1,)),
        # The entry that each of the other picture's has come to, and the number of the latter.
        ("entries", "u2", (_CHOICES * POINTS + 1,)),
        ("seekers", "u2", (_CHOICES * POINTS + 1,)),
        ("best", "u2", (2, POINTS)),
        ("matched", "u2", (POINTS + 1,)),
        ("tally", "u2", (MOST_BITS + 2,)),
        ("matches", "f4", (8, POINTS + _LANES)),
        ("agree", "u1", (POINTS + _LANES,)),
        ("cells", "u1", (2, _CELLS * _CELLS)),
        ("transform", "f8", (2, 3)),
    ],
    align=True,
)


@dataclass(frozen=True)
class Alignments:
    """How a query lies in each of some rows.

    ``transforms`` are 2 × 3, from the pixels of the query as it was described to those of the
    other picture. That of a mirror image has a negative determinant. With no inliers it is zero.
    ``errors`` are the root mean square of how far each misses its inliers, in the latter pixels.
    """

    inliers: Indices
    outliers: Indices
    transforms: Array
    errors: Array

    @property
    def by_pattern(self) -> Array:
        """How many of the inliers a repeated pattern would give by chance."""
        return np.maximum(self.outliers - USUAL_OUTLIERS, 0) / OUTLIERS_PER_CHANCE

    @property
    def verified(self) -> Mask:
        enough: Mask = self.inliers - self.by_pattern >= VERIFIED
        return enough


def align(query: Bytes, rows: Bytes, which: Indices) -> Alignments:
    """Match one row against each of ``rows[which]``, as it is and mirrored."""
    return _aligned(query, rows, which)[0]


def inlier_pairs(query: Bytes, row: Bytes) -> tuple[Alignments, Indices]:
    """The alignment of two rows, and for each inlier the number of its point in both."""
    alignments, pairs = _aligned(query, row, np.zeros(1, np.intp))
    return alignments, pairs[: alignments.inliers[0]]


def outline(query: Bytes, transforms: Array) -> Array:
    """Where the query's corners fall: its top left, top right, bottom right and bottom left."""
    width, height = size(query)
    corners = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)])
    mapped: Array = corners @ transforms.mT
    return mapped


def _aligned(query: Bytes, rows: Bytes, which: Indices) -> tuple[Alignments, Indices]:
    sought = sought_words(query, _CHOICES)
    count = len(which)
    inliers, outliers = np.zeros((2, count), np.intp)
    found = Alignments(inliers, outliers, np.zeros((count, 2, 3)), np.zeros(count))
    pairs = np.zeros((POINTS, 2), np.intp)
    _align(
        records(query),
        sought.words,
        sought.signatures,
        records(rows),
        read_only(rows),
        read_only(which, np.intp),
        found.inliers,
        found.outliers,
        found.transforms,
        found.errors,
        pairs,
        np.zeros(1, _SCRATCH),
    )
    return found, pairs


@scan_kernel
def _align(
    query: Array,
    words: Array,
    signatures: Array,
    rows: Array,
    row_bytes: Bytes,
    which: Indices,
    inliers: Indices,
    outliers: Indices,
    transforms: Array,
    errors: Array,
    pairs: Indices,
    scratches: Array,
) -> None:
    scratch = scratches[0]
    heads, links = scratch["heads"], scratch["links"]
    matches, agree, transform = scratch["matches"], scratch["agree"], scratch["transform"]
    for entry in range(len(words)):
        links[entry + 1], heads[words[entry] >> 1] = heads[words[entry] >> 1], entry + 1
    for k in range(len(which)):
        row, following = rows[which[k]], which[min(k + 1, len(which) - 1)]
        _match(words, signatures, row, scratch)
        for line in range(0, _ROW_BYTES, 64):
            prefetch(row_bytes, following * _ROW_BYTES + line)
        for mirrored in range(2):
            count = _tabulate(query[0], row, mirrored, inliers[k], scratch)
            if not inliers[k]:
                outliers[k] = max(outliers[k], count)
            if not count or not _estimate(matches, count, agree, transform):
                continue
            distinct = _thin(matches, count, agree, scratch["cells"])
            if distinct > inliers[k]:
                inliers[k], outliers[k], done, squares = distinct, count - distinct, 0, 0.0
                for axis in range(2):
                    for column in range(3):
                        flip = -1 if mirrored and column == 0 else 1
                        transforms[k, axis, column] = flip * transform[axis, column]
                for m in range(count):
                    if agree[m]:
                        pairs[done, 0], pairs[done, 1] = matches[_OURS, m], matches[_THEIRS, m]
                        done, squares = done + 1, squares + _miss(matches, m, _narrow(transform))
                errors[k] = np.sqrt(squares / done)


@subroutine
def _match(words: Array, signatures: Array, row: Any, scratch: Any) -> None:
    """Rank the best match of each point of the query, plain and mirrored.

    All chains are walked a step at a time, since no processor can guess where each one ends.
    """
    heads, links, best = scratch["heads"], scratch["links"], scratch["best"]
    entries, seekers = scratch["entries"], scratch["seekers"]
    for point in range(POINTS):
        best[0, point] = best[1, point] = _UNMATCHED
    codes, signs, count, one = row["codes"], row["signs"], np.uintp(0), np.uintp(1)
    for point in range(min(row["count"], POINTS)):
        for choice in range(_CHOICES):
            word = codes[point, 0, choice >> 1] << 8 | codes[point, 1, choice & 1]
            entry = heads[np.uintp(word >> 1)]
            entries[count], seekers[count] = entry, 4 * point + choice
            count += np.uintp(entry > 0)
    while count:
        walking, count = count, np.uintp(0)
        for at in range(walking):
            entry, seeker = np.uintp(entries[at]), np.uintp(seekers[at])
            other, even, odd = np.uintp(seeker >> 2), np.uintp(seeker >> 1 & 1), seeker & one
            mirrored = np.uintp((words[entry - one] ^ codes[other, 1, odd]) & 1)
            theirs = np.uint64(signs[other, 1, odd]) << np.uint64(32) | signs[other, 0, even]
            bits = count_bits(signatures[entry - one] ^ theirs ^ mirrored * MIRRORED_BITS)
            ours = np.uint32(entry - one) // np.uint32(_CHOICES)
            best[mirrored, ours] = min(best[mirrored, ours], bits * _RANK + np.intp(other))
            entries[count], seekers[count] = links[entry], seeker
            count += np.uintp(links[entry] > 0)


@subroutine
def _tabulate(query: Any, row: Any, mirrored: int, beaten: int, scratch: Any) -> int:
    """The table of matches, closest first, if they are more than ``beaten``.

    A mirrored query has its x negated.
    """
    best, matched, tally = scratch["best"][mirrored], scratch["matched"], scratch["tally"]
    matches, count = scratch["matches"], 0
    for ours in range(POINTS):
        matched[np.uintp(count)] = ours
        count += best[ours] < _UNMATCHED
    if count <= beaten:
        return 0
    for bits in range(len(tally)):
        tally[bits] = 0
    for at in range(count):
        tally[best[matched[at]] // _RANK + 1] += 1
    for bits in range(1, len(tally)):
        tally[bits] += tally[bits - 1]
    for at in range(count):
        ours = matched[at]
        bits, theirs = best[ours] // _RANK, best[ours] % _RANK
        m = tally[bits]
        tally[bits] += 1
        x, angle = query["places"][ours, 0] / SUBPIXELS, np.int64(query["angles"][ours])
        matches[_X, m] = -x if mirrored else x
        matches[_Y, m] = query["places"][ours, 1] / SUBPIXELS
        matches[_U, m] = row["places"][theirs, 0] / SUBPIXELS
        matches[_V, m] = row["places"][theirs, 1] / SUBPIXELS
        angle = TURN // 2 - angle if mirrored else angle
        matches[_TURN, m] = np.int64(row["angles"][theirs]) - angle
        matches[_ZOOM, m] = np.int64(row["scales"][theirs]) - np.int64(query["scales"][ours])
        matches[_OURS, m], matches[_THEIRS, m] = ours, theirs
    for m in range(count, count + _LANES):
        matches[_ZOOM, m] = 1e6
    return count


@subroutine
def _estimate(matches: Floats, count: int, agree: Bytes, transform: Array) -> bool:
    """Leave the best transform and its inliers. False if there is none that makes sense."""
    most, chosen, padded = 0, 0, -(-count // _LANES) * _LANES
    for m in range(min(count, _PROPOSALS)):
        support = _propose(matches, padded, m, agree, transform)
        if support > most:
            most, chosen = support, m
        if 2 * most > count:
            break
    if most < 3:
        return False
    _propose(matches, padded, chosen, agree, transform)
    for tolerance in _TOLERANCES:
        _fit(matches, padded, agree, transform)
        a, b, c, d = transform[0, 0], transform[0, 1], transform[1, 0], transform[1, 1]
        area, squares = a * d - b * c, a * a + b * b + c * c + d * d
        if not squares < area * (_MOST_STRETCH + 1 / _MOST_STRETCH):
            return False
        turn = np.arctan2(c - b, a + d) * TURN / (2 * np.pi)
        zoom, limit = np.log2(area) * SCALE_STEPS / 2, tolerance * tolerance * np.sqrt(area)
        if _select(matches, padded, transform, turn, zoom, limit, 0.0, 0, agree) < 3:
            return False
    return True


@subroutine
def _propose(matches: Floats, count: int, m: int, agree: Bytes, transform: Array) -> int:
    turn, zoom = int(matches[_TURN, m]), int(matches[_ZOOM, m])
    scale = _ZOOMS[zoom + len(_ZOOMS) // 2]
    cosine, sine = scale * _COSINES[turn % TURN], scale * _COSINES[(turn - TURN // 4) % TURN]
    transform[0, 0], transform[0, 1], transform[1, 0], transform[1, 1] = cosine, -sine, sine, cosine
    transform[0, 2] = matches[_U, m] - cosine * matches[_X, m] + sine * matches[_Y, m]
    transform[1, 2] = matches[_V, m] - sine * matches[_X, m] - cosine * matches[_Y, m]
    # One point's scale and angle are rough, which shows more the farther away a match is.
    limit = _TOLERANCES[1] ** 2 * scale
    return _select(matches, count, transform, float(turn), float(zoom), limit, 0.15, m, agree)


@subroutine
def _select(
    matches: Floats,
    count: int,
    transform: Array,
    turn: float,
    zoom: float,
    limit: float,
    growth: float,
    anchor: int,
    agree: Bytes,
) -> int:
    """A match may miss by the root of ``limit``, and by ``growth`` × its way to ``anchor``."""
    narrow, total = np.float32, np.int32(0)
    moves, u, v = _narrow(transform), matches[_U, anchor], matches[_V, anchor]
    ahead, grown = narrow(_TURN_SLACK + 4 * TURN - turn), narrow(growth * growth)
    for m in range(count):
        du, dv = matches[_U, m] - u, matches[_V, m] - v
        twist = np.int32(matches[_TURN, m] + ahead) & (TURN - 1)
        agree[m] = fits = (
            (_miss(matches, m, moves) <= narrow(limit) + grown * (du * du + dv * dv))
            & (twist <= 2 * _TURN_SLACK)
            & (abs(matches[_ZOOM, m] - narrow(zoom)) <= narrow(_SCALE_SLACK))
        )
        total = np.int32(total + fits)
    return int(total)


@subroutine
def _narrow(transform: Array) -> Any:
    a, b, c = np.float32(transform[0, 0]), np.float32(transform[0, 1]), np.float32(transform[0, 2])
    d, e, f = np.float32(transform[1, 0]), np.float32(transform[1, 1]), np.float32(transform[1, 2])
    return a, b, c, d, e, f


@subroutine
def _miss(matches: Floats, m: int, moves: Any) -> Any:
    """The squared distance from where a match's point is sent to where its partner lies."""
    x, y = matches[_X, m], matches[_Y, m]
    du = moves[0] * x + moves[1] * y + moves[2] - matches[_U, m]
    dv = moves[3] * x + moves[4] * y + moves[5] - matches[_V, m]
    return du * du + dv * dv


@subroutine
def _fit(matches: Floats, count: int, agree: Bytes, transform: Array) -> None:
    """Least squares, drawn toward the best similarity."""
    n = sx = sy = su = sv = xx = xy = yy = ux = uy = vx = vy = 0.0
    for m in range(count):
        taken = np.float64(agree[m])
        x, y = taken * matches[_X, m], taken * matches[_Y, m]
        u, v = taken * matches[_U, m], taken * matches[_V, m]
        n, sx, sy, su, sv = n + taken, sx + x, sy + y, su + u, sv + v
        xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        ux, uy, vx, vy = ux + u * x, uy + u * y, vx + v * x, vy + v * y
    xx, xy, yy = xx - sx * sx / n, xy - sx * sy / n, yy - sy * sy / n
    ux, uy, vx, vy = ux - su * sx / n, uy - su * sy / n, vx - sv * sx / n, vy - sv * sy / n
    cosine, sine = _STIFFNESS * (ux + vy) / (xx + yy), _STIFFNESS * (vx - uy) / (xx + yy)
    xx, yy = xx + _STIFFNESS, yy + _STIFFNESS
    ux, uy, vx, vy = ux + cosine, uy - sine, vx + sine, vy + cosine
    determinant = xx * yy - xy * xy
    for axis, by_x, by_y, total in ((0, ux, uy, su), (1, vx, vy, sv)):
        a, b = (by_x * yy - by_y * xy) / determinant, (by_y * xx - by_x * xy) / determinant
        transform[axis, 0], transform[axis, 1] = a, b
        transform[axis, 2] = (total - a * sx - b * sy) / n


@subroutine
def _thin(matches: Floats, count: int, agree: Bytes, cells: Bytes) -> int:
    """Keep one inlier in a cell of either picture, and leave ``cells`` as empty as it was."""
    distinct = 0
    for marking in (True, False):
        for m in range(count):
            if agree[m]:
                ours = _cell(abs(matches[_X, m]), matches[_Y, m])
                theirs = _cell(matches[_U, m], matches[_V, m])
                if marking and (cells[0, ours] or cells[1, theirs]):
                    agree[m] = False
                else:
                    cells[0, ours] = cells[1, theirs] = marking
                    distinct += marking
    return distinct


@subroutine
def _cell(x: float, y: float) -> int:
    return int(y) // _CELL % _CELLS * _CELLS + int(x) // _CELL % _CELLS
