"""Learn from pictures marked "more like this" and "less like this"."""

import numpy as np

from cbir_gui.arrays import Floats

POOL = 1_000


def relevance(to_marks: Floats, among_marks: Floats, liked: int, typical: float) -> Floats:
    kernel = np.exp(-2 * among_marks.astype(float) / typical)
    targets = np.arange(len(kernel)) < liked
    weights = np.linalg.solve(kernel + 0.1 * np.eye(len(kernel)), targets.astype(float))
    values: Floats = weights @ np.exp(-2 * to_marks / typical)
    return values
