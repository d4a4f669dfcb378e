"""What a JPEG's quantization steps tell about a picture that is aligned with it.

Saving rounds each DCT coefficient to a multiple of its step. So the picture that a JPEG was made
from lies anywhere within half a step of it. One that keeps near the multiples was made from
the JPEG, and one that lies farther is not its source.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from cbir_gui.arrays import Array, Floats

_MOST_BLOCKS = 1200
_U, _V = np.indices((8, 8))
_COSINES = np.cos(np.pi / 8 * np.outer(np.arange(8), np.arange(8) + 0.5), dtype=np.float32) / 2
_COSINES[0] /= np.sqrt(2)
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LEAST_COEFFICIENTS = 16
#: Shares of a block that are clipped. An edit is never spare, so more is risked to tell its source.
_LITTLE, _ALL_BLUE = 0.04, 0.13
_MARGIN = 2
_INSIDE = np.s_[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
_FROM_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def noise_of(steps: Array, shrunk_by: float) -> float:
    """The error of saving, in gray levels, that is left after shrinking and a 3×3 blur."""
    gains = np.cos(np.minimum(np.arange(8) * shrunk_by, 8) * np.pi / 16) ** 2
    return float(np.sqrt(np.mean((steps * np.outer(gains, gains)) ** 2) / 12))


@dataclass(frozen=True, eq=False)
class Blocks:
    """The luma of a sample of a JPEG's blocks, and of another picture's with a margin around."""

    steps: Array
    stored: Floats
    other: Floats
    #: The share of each block's samples that are clipped, in the JPEG or in the unedited other.
    clipped: Array

    @classmethod
    def of(
        cls, jpeg: Image.Image, other: Image.Image, unedited: Image.Image, steps: Array, turn: int
    ) -> "Blocks":
        stored, theirs = _sampled(jpeg, turn), _sampled(other, turn)
        before = theirs if unedited is other else _sampled(unedited, turn)
        clipped = [
            ((one == 0) | (one == 255)).mean(axis=(1, 2)) @ _LUMA for one in (stored, before)
        ]
        return cls(steps, stored[_INSIDE] @ _LUMA, theirs @ _LUMA, np.maximum(*clipped))

    def nearness(self, *, is_edited: bool = False) -> float:
        """From 0 for a picture that lies anywhere between the steps to 1 for one right on them.

        What chance could explain is taken off. Any sharpening or blur is undone first.
        """
        stored = self._in_steps(self.stored)
        # Small coefficients crowd toward zero, and so lie near it by themselves.
        used = (np.abs(stored) > 1.5) & (_U + _V > 0) & (self.steps > 1)
        # Clipping takes back some of the error, and a block that repeats is no further evidence.
        distinct = np.unique((stored * _COSINES).sum(axis=(1, 2)), return_index=True)[1]
        most_clipped = _ALL_BLUE if is_edited else _LITTLE
        used[~np.isin(np.arange(len(used)), distinct) | (self.clipped > most_clipped)] = False
        # The blocks along a straight line are all but the same.
        used[~used[:, 1:, 1:].any(axis=(1, 2))] = False
        if (count := used.sum()) < _LEAST_COEFFICIENTS:
            return 0.0
        nearness = [
            np.cos(2 * np.pi * (self._in_steps(other) - stored)[used]).mean()
            for other in (self.other[_INSIDE], self._filtered(np.unique(used.nonzero()[0])))
        ]
        return float(max(nearness) - 4 * np.sqrt(0.5 / count) - (2 * _MARGIN + 1) ** 2 / count)

    def overshoot(self, own_steps: Array | None = None) -> float:
        """The mean of how many gray levels the other's low frequencies lie beyond half a step.

        What the other would gain from having been saved with ``own_steps`` is taken off.
        """
        gaps = np.abs(self._in_steps(self.other[_INSIDE] - self.stored))[self.clipped < _LITTLE]
        # Pixels are rounded too, which alone would pass half of a small step.
        beyond: Array = (gaps * self.steps - np.maximum(self.steps / 2, 1)).clip(0)
        if own_steps is not None:
            beyond -= own_steps**2 / (24 * self.steps)
        return float(beyond[:, _U + _V < 4].mean()) if len(beyond) else 0.0

    def _in_steps(self, blocks: Floats) -> Floats:
        coefficients: Array = _COSINES @ blocks @ _COSINES.T / self.steps
        return coefficients

    def _filtered(self, fitted: Array) -> Floats:
        """The other under the small filter that brings it nearest to the JPEG."""
        side, middle = 2 * _MARGIN + 1, self.other[_INSIDE]
        around = sliding_window_view(self.other, (side, side), (1, 2)) - middle[..., None, None]
        around = around.reshape(*middle.shape, side * side)
        terms, wanted = around[fitted].reshape(-1, side * side), (self.stored - middle)[fitted]
        taps = np.linalg.solve(terms.T @ terms + np.eye(side * side), terms.T @ wanted.ravel())
        filtered: Array = middle + around @ taps.astype(np.float32)
        return filtered


def _sampled(image: Image.Image, turn: int) -> Array:
    """count × 12 × 12 × 3, around blocks of the grid that the file was saved on."""
    pixels = np.asarray(image.transpose(_FROM_UPRIGHT[turn]) if turn in _FROM_UPRIGHT else image)
    down, across = pixels.shape[0] // 8, pixels.shape[1] // 8
    chosen = np.linspace(0, down * across - 1, min(down * across, _MOST_BLOCKS)).astype(int)
    rows, columns = (
        (8 * block[:, None] + np.arange(-_MARGIN, 8 + _MARGIN)).clip(0, side - 1)
        for block, side in zip(np.divmod(chosen, max(across, 1)), pixels.shape, strict=False)
    )
    sample: Array = pixels[rows[:, :, None], columns[:, None]]
    return sample
