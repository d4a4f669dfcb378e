"""Edits of tone and color between two aligned pictures: whether there is one, and undoing it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array

#: A JPEG stores the mean color of each such cell, so compression hardly changes it.
CELL = 16
_SAMPLES = 10_000
_TO_YCBCR = np.array(
    [(0.299, 0.587, 0.114), (-0.1687, -0.3313, 0.5), (0.5, -0.4187, -0.0813)], np.float32
)
_KNOTS = np.linspace(0, 255, 18)
#: The share that each knot has in each level.
_HATS = (1 - np.abs(np.arange(256)[:, None] - _KNOTS) / _KNOTS[1]).clip(0)
#: Where the sample has no pixels, as in a few highlights, a curve goes straight on.
_BENDS = np.diff(np.eye(len(_KNOTS)), 2)
_STIFFNESS = 0.1 * _BENDS @ _BENDS.T + 1e-5 * np.eye(len(_KNOTS))


@dataclass(frozen=True)
class ToneChange:
    """In gray levels. ``overall`` depends on color alone, and ``local`` is the worst cell's."""

    overall: float
    local: float
    #: The factor on saturation, less what chance explains. 1 if there is no color to tell by.
    saturation: float
    #: The share of the target that is black or white, where clipped ringing shifts the mean.
    clipped: float


def tone_change(source: Image.Image, target: Image.Image) -> ToneChange:
    cell = max(1, min(CELL, min(source.size) // 8))
    whole = (0, 0, source.width - source.width % cell, source.height - source.height % cell)
    ours, theirs = (_colors(one.reduce(cell, whole)) @ _TO_YCBCR.T for one in (source, target))
    change = theirs - ours
    terms = np.column_stack([np.ones(len(ours)), ours, ours[:, 0] ** 2 / 255])
    explained = terms @ _solved(terms, change)
    chance = (change - explained).var(axis=0) * terms.shape[1] / len(terms)
    overall = np.sqrt(((explained**2).mean(axis=0) - 2 * chance).clip(0).max())

    color, extra = (part[:, 1:] - part[:, 1:].mean(axis=0) for part in (ours, change))
    # Rounding follows the color of flat areas, so many cells are no more certain than a few.
    gain, doubt = (color * extra).sum() / ((color**2).sum() + 1), 0.15 / (color.std() + 1e-3)
    saturation = 1 + np.sign(gain) * max(abs(gain) - doubt, 0)
    counts = np.reshape(target.histogram(), (3, 256))
    clipped = (counts[:, :2].sum() + counts[:, -2:].sum()) / counts.sum()
    return ToneChange(*map(float, (overall, np.abs(change).max(), saturation, clipped)))


def toned_like(source: Image.Image, target: Image.Image) -> Image.Image:
    """``source`` under the mix of channels, and the curve for each, that best give ``target``."""
    step = max(1, round((source.width * source.height / _SAMPLES) ** 0.5))
    size = max(1, source.width // step), max(1, source.height // step)
    ours, theirs = (_colors(one.resize(size, Image.Resampling.NEAREST)) for one in (source, target))
    terms = np.column_stack([ours, np.ones(len(ours))])
    mixes, curves = [], []
    for plain, wanted in zip(np.eye(3, 4), theirs.T, strict=True):
        unclipped = (wanted > 4) & (wanted < 251)
        mixed = plain + _solved(terms[unclipped], (wanted - terms @ plain)[unclipped])
        # A mix would also take up part of a curve, and spoil the fit for rare colors.
        fits = [(*_curve(terms @ mix, wanted), mix) for mix in (plain, mixed)]
        _, curve, mix = min(fits, key=lambda fit: fit[0])
        mixes += mix.tolist()
        curves += np.rint(curve).clip(0, 255).astype(int).tolist()
    return source.convert("RGB", tuple(mixes)).point(curves)


def _curve(given: Array, wanted: Array) -> tuple[float, Array]:
    """The squared error of the best piecewise linear curve, and its value at each level."""
    levels = np.rint(given).clip(0, 255).astype(int)
    counts, sums = np.bincount(levels, None, 256), np.bincount(levels, wanted - levels, 256)
    bends = np.linalg.solve(_HATS.T * counts @ _HATS + _STIFFNESS, _HATS.T @ sums)
    curve = np.arange(256) + _HATS @ bends
    return float(np.square(curve[levels] - wanted).sum()), curve


def _colors(image: Image.Image) -> Array:
    return np.asarray(image, np.float32).reshape(-1, 3)


def _solved(terms: Array, wanted: Array) -> Array:
    """Least squares, with a ridge for pictures of one hue or of two tones."""
    terms = terms.astype(np.float64)
    return np.linalg.solve(terms.T @ terms + 0.01 * np.eye(terms.shape[1]), terms.T @ wanted)
