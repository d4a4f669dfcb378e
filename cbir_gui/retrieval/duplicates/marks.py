"""What a difference between two aligned pictures is: paint, a movement, or other writing.

Paint of one color turns each pixel ``p`` under it into ``showing * p + color``, where ``showing``
is 0 if it is opaque. Another object on the same backdrop obeys no such rule.
"""

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array, Mask
from cbir_gui.retrieval.duplicates.overlay import CELL, Overlay, cells, smooth

#: In gray levels: two pixels that differ, and two that are the same but for compression.
GAP, _SAME = 12, 7
_SHOWINGS = np.linspace(0, 0.75, 6, dtype=np.float32)
#: The rest of a bar or a logo is its lettering.
_LEAST_PAINTED = 0.55
_MOST_BARRED = 0.5
_LEAST_MOVED = 0.25
_LEAST_PAPER = 0.4
_MOST_REWRITTEN = 0.3


def gaps_between(ours: Array, theirs: Array) -> Array:
    """For each pixel, that of the channel that differs most."""
    gaps = np.abs(ours - theirs)
    largest: Array = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
    return largest


def bars(ours: Array, theirs: Array, inside: Mask, differing: Mask) -> Mask:
    """The rows and columns of cells that are painted from end to end, as for a caption."""
    found, differing = np.zeros_like(inside), differing & inside
    if differing.sum() > _MOST_BARRED * inside.sum():
        return found
    for axis in 0, 1:
        a, b, within, off, barred = (
            one.swapaxes(0, axis) for one in (ours, theirs, inside, differing, found)
        )
        for line in np.flatnonzero(off.sum(axis=1) > within.sum(axis=1) / 2):
            shares = _painted(a[line][within[line]], b[line][within[line]]).mean(axis=1)
            barred[line] |= shares.mean() > _LEAST_PAINTED and np.mean(shares > 0.15) > 0.9
    found &= inside
    is_bar = (
        0 < found.sum() <= _MOST_BARRED * inside.sum()
        # A clear sky is as flat as paint, but then the rest of the picture differs as well.
        and (differing & ~found).sum() < 0.25 * (inside & ~found).sum()
        and _painted(ours[found], theirs[found]).mean() > _LEAST_PAINTED
    )
    return found if is_bar else np.zeros_like(found)


def is_painted(ours: Array, theirs: Array) -> bool:
    """Whether one has a logo, of one or two paints, over these cells."""
    rest = ~_painted(ours, theirs)
    if rest.mean() < 1 - _LEAST_PAINTED:
        return True
    return bool(
        (~_painted(ours[rest][None], theirs[rest][None])).sum() < (1 - _LEAST_PAINTED) * rest.size
    )


def has_moved(overlay: Overlay, changed: Mask) -> bool:
    """Whether the detail of these cells is in both pictures, only in other places."""
    within = changed.repeat(CELL, 0).repeat(CELL, 1)
    height, width = within.shape
    lumas = np.array([smooth(one[:height, :width, 0]) for one in (overlay.ours, overlay.theirs)])
    details = np.tanh((lumas - [smooth(smooth(one)) for one in lumas]) / 2) * within
    ours, theirs = np.fft.rfft2(details)
    shared = np.fft.irfft2(ours * theirs.conj(), within.shape)
    # What has stayed in place lies around the origin.
    shared[np.ix_(*[np.arange(-2, 3)] * 2)] = 0
    return bool(shared.max() > _LEAST_MOVED * np.sqrt((details**2).sum(axis=(1, 2)).prod()))


def is_lettered_over(overlay: Overlay) -> bool:
    """A watermark all over only lightens, or only darkens, and leaves the picture between."""
    a, b = (cells(one[..., 0])[overlay.inside] for one in (overlay.ours, overlay.theirs))
    lighter, darker, same = np.sum(b - a > GAP), np.sum(a - b > GAP), np.abs(b - a) < _SAME
    return bool(
        len(a) >= 100
        and min(lighter, darker) < 0.05 * max(lighter, darker)
        and np.mean(same.mean(axis=1) > 0.15) > 0.85
        and np.subtract(*np.quantile(a[same], (0.8, 0.2))) > GAP
    )


def may_be_paper(image: Image.Image, share: float) -> bool:
    """Whether that share of it can have as much of one tone as ``is_rewritten`` asks for."""
    commonest = np.convolve(image.convert("L").histogram(), np.ones(2 * GAP + 1)).max()
    return bool(commonest > 0.9 * _LEAST_PAPER * share * image.width * image.height)


def is_rewritten(overlay: Overlay) -> bool:
    """Whether they are two pages, forms or windows, each with writing that the other lacks."""
    pair = [one[..., 0] for one in (overlay.ours, overlay.theirs)]
    if not overlay.inside.any():
        return False
    on_paper = overlay.inside.copy()
    for luma in map(cells, pair):
        counts = np.bincount(luma[overlay.inside].astype(np.intp).ravel(), minlength=256)
        paper = np.abs(luma - np.convolve(counts, np.hanning(2 * GAP + 1), "same").argmax()) < GAP
        if paper[overlay.inside].mean() < _LEAST_PAPER:
            return False
        on_paper &= paper.mean(axis=-1) > 0.1
    # Lines of text lie alike on every page, so only the detail along them counts.
    a, b = (cells(_detail(one))[on_paper] for one in pair)
    ours, theirs = (np.sqrt((one * one).mean(axis=1)) for one in (a, b))
    written = np.maximum(ours, theirs) > 1.5
    differing = written & ((a * b).mean(axis=1) <= 0.5 * ours * theirs)
    one_sided = [np.sum(differing & (x > 3 * y)) for x, y in ((ours, theirs), (theirs, ours))]
    # What only one of them has, beyond what only the other has, may be a caption.
    rewritten = differing.sum() - abs(one_sided[0] - one_sided[1])
    return bool(rewritten > _MOST_REWRITTEN * written.sum() + 2)


def _detail(luma: Array) -> Array:
    """What varies both across and down, so that neither a rule nor a line's edge does."""
    plane = smooth(luma)
    slopes = np.roll(plane, -1, axis=1) - np.roll(plane, 1, axis=1)
    detail: Array = slopes - (np.roll(slopes, -2, axis=0) + np.roll(slopes, 2, axis=0)) / 2
    return detail


def _painted(ours: Array, theirs: Array) -> Mask:
    """The pixels of cells × pixels × channels that the best choice of one paint explains."""
    showings = _SHOWINGS[:, None, None, None]
    colors = np.concatenate([theirs - showings * ours, ours - showings * theirs])
    usual = np.median(colors[:, :, ::5], axis=(1, 2), keepdims=True)
    explained = gaps_between(colors, usual) < _SAME
    best: Mask = explained[explained.sum(axis=(1, 2)).argmax()]
    return best
