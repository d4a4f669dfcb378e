"""What a picture shows, as the self-supervised network DINOv2 (Oquab et al. 2023) sees it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array, Bytes, Floats
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.dinov2_model import SIDE, run_model
from cbir_gui.features.picture import Picture, once_per_picture

#: A value is stored as ``ZERO + SCALE * value``.
ZERO, SCALE = 128, 600


@dataclass(frozen=True)
class Dinov2(Descriptor):
    """The class token and the mean patch token, each of unit length, joined."""

    name = "dinov2"
    title = "Subject"
    group = "content"
    term = "DINOv2: a neural network's view of what the picture shows."

    def describe(self, picture: Picture) -> Bytes:
        tokens = picture_tokens(picture)
        halves = np.stack([tokens[0], tokens[1:].mean(axis=0)])
        halves /= np.linalg.norm(halves, axis=1, keepdims=True)
        row: Bytes = np.rint(ZERO + SCALE * halves).clip(0, 255).astype(np.uint8)
        return row

    def vectors(self, rows: Array) -> Floats:
        return (rows.astype(np.float32) - ZERO) / SCALE


@once_per_picture
def picture_tokens(picture: Picture) -> Floats:
    """The class token, then the patch tokens, of the whole picture squeezed into a square."""
    square = Image.fromarray(picture.rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    return run_model(np.asarray(square))
