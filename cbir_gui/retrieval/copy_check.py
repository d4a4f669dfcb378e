"""Whether two fingerprints show the same picture."""

import numpy as np

from cbir_gui.arrays import Array, Bytes, Mask
from cbir_gui.features.fingerprint import luma


def are_copies(original: Bytes, others: Bytes) -> Mask:
    """Which of the fingerprints ``others`` are the fingerprint ``original``, lightly edited."""
    ours, theirs = _unit(_turns(luma(original[None])[0])), _unit(luma(others))
    same: Mask = (theirs @ ours.T).max(axis=1) > 0.98
    return same


def _turns(plane: Array) -> Array:
    return np.array([np.rot90(side, k) for side in (plane, plane.T) for k in range(4)])


def _unit(planes: Array) -> Array:
    flat = planes.reshape(len(planes), -1).astype(np.float32)
    flat -= flat.mean(axis=1, keepdims=True)
    flat /= np.linalg.norm(flat, axis=1, keepdims=True) + 1
    return flat
