"""How much of two pictures agrees, where one is laid over the other."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cbir_gui.arrays import Array, Mask
from cbir_gui.retrieval.duplicates.marks import GAP, bars, gaps_between, has_moved, is_painted
from cbir_gui.retrieval.duplicates.overlay import CELL, Overlay, cells, smooth

#: In gray levels: the deviation within a cell that counts as texture, and as noise.
_TEXTURE, _NOISE = 4.0, 1.5
_MOST_COLOR_CHANGE = 36
#: The share of what varies in a cell that a level or upright edge explains.
_STRAIGHT = 0.8
#: Correlations within a cell.
_ALIKE, _SHOWING = 0.6, 0.85
#: The share of the middle that a logo, or a subject that has moved, may hide.
_MOST_EXCUSED = 0.25
#: The share of a picture that anything may hide, away from the middle.
_CORNER = 0.03


@dataclass(frozen=True)
class Agreement:
    """Shares of the part that two pictures have in common, less any bars across it."""

    #: Of the texture of one of them, whichever has kept more, what the other has too.
    kept: float = 0
    #: What differs, and what of that is a solid patch, as an object would be.
    changed: float = 1
    replaced: float = 1
    #: The typical correlation of the cells that have texture in both.
    closeness: float = 0


def agreement(overlay: Overlay) -> Agreement:
    inside, pair = overlay.inside, (overlay.ours, overlay.theirs)
    if inside.sum() < 9:
        return Agreement()
    a, b = (cells(smooth(one[..., 0])) for one in pair)
    a, b = a - a.mean(axis=-1, keepdims=True), b - b.mean(axis=-1, keepdims=True)
    spreads = np.array([a.std(axis=-1), b.std(axis=-1)])
    correlations = ((a * b).mean(axis=-1) + _NOISE**2) / np.sqrt((spreads**2 + _NOISE**2).prod(0))
    alike = (correlations > _ALIKE) & inside
    ours, theirs = map(cells, pair)
    ours = _toned_like(ours, theirs, alike)
    gaps = gaps_between(ours, theirs)
    inside = inside & ~bars(ours, theirs, inside, gaps.mean(axis=-1) > GAP)

    textured = (spreads > _TEXTURE) & inside
    telling = textured & ~(_frame(a, spreads[0]) & _frame(b, spreads[1]))
    # Under a translucent mark, the picture still shows.
    shows = textured.all(axis=0) & (correlations > _SHOWING)
    changed = inside & ~shows & (~alike | (gaps.mean(axis=-1) > _MOST_COLOR_CHANGE))
    # Between the strokes of letters, it is as it was.
    hidden = changed & ((gaps < GAP).mean(axis=-1) < 0.25)
    kept = max((one & ~changed).sum() / (one.sum() + 2) for one in telling)
    both = correlations[textured.all(axis=0)]
    closeness = float(np.median(both)) if len(both) else 0.0
    replaced, patch = _solid(hidden, inside)
    if 0 < replaced <= _MOST_EXCUSED and (
        is_painted(ours[patch], theirs[patch]) or has_moved(overlay, changed)
    ):
        replaced = 0
    return Agreement(kept, changed.sum() / inside.sum(), replaced, closeness)


def _frame(centered: Array, spreads: Array) -> Mask:
    """The outer lines of cells that one straight edge runs along. All scanned slides share them."""
    frame, lines_of = np.zeros(spreads.shape, bool), np.indices((CELL, CELL)).reshape(2, -1, 1)
    for axis in 0, 1:
        means = centered @ ((lines_of[axis] == np.arange(CELL)) / np.float32(CELL))
        edges = np.vecdot(means, means) / CELL
        straight = (edges > _STRAIGHT * spreads**2) & (edges > _TEXTURE**2)
        lines = straight.mean(axis=1 - axis) > 0.6
        lines[len(lines) // 5 : len(lines) - len(lines) // 5] = False
        frame.swapaxes(0, axis)[lines] = True
    return frame


def _toned_like(ours: Array, theirs: Array, alike: Mask) -> Array:
    """Under the overall change of tone that most of the cells that are alike have undergone."""
    mean = np.full(ours.shape[2], 1 / ours.shape[2], np.float32)
    before, after = (mean @ ours)[alike], (mean @ theirs)[alike]
    known, change = np.column_stack([before, np.ones(len(before))]), after - before
    tone = np.zeros((4, 3), np.float32)
    for _ in range(3 if len(known) else 0):
        left = gaps_between(change, known @ tone)
        weighed = known.T * (left < 3 * np.median(left) + 4)
        tone[:] = np.linalg.solve(weighed @ known + np.diag([500, 500, 500, 0.1]), weighed @ change)
    # No edit of tone turns a color into its opposite.
    kinship = sum((ours[..., at] - 128) * (theirs[..., at] - 128) for at in (1, 2))
    return np.where(np.less(kinship, -(GAP**2))[..., None], ours, ours + ours @ tone[:3] + tone[3])


def _solid(hidden: Mask, inside: Mask) -> tuple[float, Mask]:
    """The share that lies in 5×5 cells of which most are hidden, and the cells of such patches."""
    rows, columns = hidden.shape
    solid = sliding_window_view(np.pad(hidden, 2), (5, 5)).mean(axis=(2, 3)) > 0.6
    middle = np.s_[rows // 5 : rows - rows // 5, columns // 6 : columns - columns // 6]
    patch = hidden & sliding_window_view(np.pad(solid, 1), (3, 3)).any(axis=(2, 3))
    shares = (
        solid[middle].sum() / max(inside[middle].sum(), 1),
        solid.sum() / inside.sum() - _CORNER,
    )
    return float(max(shares)), patch
