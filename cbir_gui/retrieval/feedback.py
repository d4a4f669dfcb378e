"""Learn from pictures marked "more like this" and "less like this"."""

import numpy as np

from cbir_gui.arrays import Array, Floats

#: The marks are weighed against this many of the images nearest to each liked one.
POOL = 1_000
RIDGE = 0.1
#: The rank at which a learned distance equals the plain one.
ANCHOR = 30


def learned_distances(to_marks: Floats, among_marks: Floats, liked: int, typical: float) -> Floats:
    """Each image's distance from what the marks describe. The first ``liked`` marks are wanted.

    Kernel ridge regression, with targets 1 and 0, estimates how relevant each image is. The
    kernel's inverse turns that back into a distance, so that re-ranking can go on from it.
    """
    width = typical / 2

    def kernel(distances: Floats) -> Array:
        likeness: Array = np.exp(-distances / width, dtype=float)
        return likeness

    targets = np.arange(len(among_marks)) < liked
    weights = np.linalg.solve(kernel(among_marks) + RIDGE * np.eye(len(targets)), targets)
    relevance = (weights[:, None] * kernel(to_marks)).sum(axis=0)
    # Relevance can fall below 0. This is its logarithm where it is clearly above.
    distances = -width * np.arcsinh(relevance / 1e-3)
    anchor = min(ANCHOR, len(distances) - 1)
    plain = to_marks[:liked].min(axis=0)
    shift = np.partition(plain, anchor)[anchor] - np.partition(distances, anchor)[anchor]
    learned: Floats = (distances + shift).astype(np.float32)
    return learned
