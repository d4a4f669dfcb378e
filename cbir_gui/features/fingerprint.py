"""A miniature of a picture, by which its copies are recognized."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from cbir_gui.arrays import Bytes
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.picture import Picture

SIDE = 48
CHROMA_SIDE = 8


@dataclass(frozen=True)
class Fingerprint(Descriptor):
    """Luma and two coarser planes of chroma, squeezed to squares so that they turn exactly.

    It is stored like any other descriptor, but has no slider.
    """

    name = "fingerprint"
    title = "Fingerprint"
    group = "duplicates"

    def describe(self, picture: Picture) -> Bytes:
        small = Image.fromarray(picture.rgb).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        chroma = np.asarray(small.reduce(SIDE // CHROMA_SIDE).convert("YCbCr"))[..., 1:]
        return np.concatenate([np.ravel(small.convert("L")), chroma.transpose(2, 0, 1).ravel()])


def luma(rows: Bytes) -> Bytes:
    """count × ``SIDE`` × ``SIDE``."""
    return rows[:, : SIDE * SIDE].reshape(-1, SIDE, SIDE)


def chroma(rows: Bytes) -> Bytes:
    """count × 2 × ``CHROMA_SIDE`` × ``CHROMA_SIDE``, with 128 for gray."""
    return rows[:, SIDE * SIDE :].reshape(-1, 2, CHROMA_SIDE, CHROMA_SIDE)
