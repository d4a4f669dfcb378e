"""The embedding of normalized spectral clustering (Ng, Jordan and Weiss 2001; the paper's Figure 4).

Both forms take points as rows of whole numbers, and give a column of unit length for each, ready
for k-means. The affinity is exp(−d / scale) on the Euclidean distance d. The paper's scale is
2σ², for a σ that it does not give; a scale of None stands for the picture's median distance.
"""

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.jit import kernel
from cbir_gui.features.kmeans import DRAWS
from cbir_gui.features.products import multiply, multiply_rows, tiled

LANDMARKS = 32

# The median is taken over about this many distances.
_SAMPLE = 500
# No affinity is under e^-30: every point has a degree, and no float is slow for being denormal.
_FARTHEST = 30.0
# Landmarks can be identical, and their affinities must still have an inverse.
_JITTER = 1e-3
_NEGLIGIBLE = 1e-5


def dense_embedding(points: Floats, k: int, scale: float | None = None) -> Floats:
    """Steps 1 to 4 as the paper writes them, on the affinity of every pair."""
    from scipy.linalg import eigh

    count = len(points)
    affinity = _affinities(points, np.vecdot(points, points), np.arange(count), scale)
    np.fill_diagonal(affinity, 0)
    roots = np.sqrt(affinity.sum(axis=1))
    affinity /= roots
    affinity /= roots[:, None]
    top = (count - k, count - 1)
    _, vectors = eigh(affinity.T, subset_by_index=top, overwrite_a=True, check_finite=False)
    return _unit_columns(vectors.T)


def nystrom_embedding(points: Floats, k: int, scale: float | None = None) -> Floats:
    """The same from the affinities to a few landmarks only. Rows beyond the k-th are zero.

    With C those affinities and W = R Rᵀ the landmarks' own, all affinities are about Fᵀ F for
    F = R⁻¹ C. Once F is divided by the roots of the degrees, the eigenvectors of Fᵀ F follow
    from those of the small matrix F Fᵀ.
    """
    norms = np.vecdot(points, points)
    landmarks = _landmarks(points, norms, max(LANDMARKS, tiled(k)))
    size = len(landmarks)
    affinity = _affinities(points, norms, landmarks, scale)
    root = np.linalg.cholesky(affinity[:, landmarks] + _JITTER * np.eye(size))

    factor = np.empty_like(affinity)
    multiply(np.linalg.inv(root).astype(np.float32), affinity, factor)
    degrees = np.einsum("i,ij->j", factor.sum(axis=1), factor)
    # A degree counts the point itself, however poorly the landmarks describe it.
    factor /= np.sqrt(np.maximum(degrees, 1))

    small = np.empty((size, size), np.float32)
    multiply_rows(factor, factor, small)
    values, vectors = np.linalg.eigh(small.astype(np.float64))
    used = min(k, np.count_nonzero(values > _NEGLIGIBLE * values[-1]))
    lift = np.zeros((tiled(k), size), np.float32)
    lift[:used] = (vectors[:, -used:] / np.sqrt(values[-used:])).T
    embedding = np.empty((len(lift), len(points)), np.float32)
    multiply(lift, factor, embedding)
    return _unit_columns(embedding)


def _landmarks(points: Floats, norms: Floats, count: int) -> Indices:
    """Half drawn evenly and half by distance from the mean, so that a small object gets some."""
    center = np.rint(points[::15].mean(axis=0))
    distances = np.sqrt(norms - 2 * (points @ center) + center @ center)
    chances = np.cumsum(distances + distances.mean() + 1, dtype=np.float64)
    return chances.searchsorted(DRAWS[:count] * chances[-1])


def _affinities(points: Floats, norms: Floats, chosen: Indices, scale: float | None) -> Floats:
    """From each chosen point to every point.

    Whole numbers of this size multiply and add exactly in float32, so BLAS gives the same
    distances in whatever order it works.
    """
    distances = points[chosen] @ points.T
    _finish_distances(distances, norms, chosen)
    if scale is None:
        sample = np.sort(distances.ravel()[:: distances.size // _SAMPLE | 1])
        # Zeros are left out, or a mostly flat picture would have no scale.
        apart = sample[np.count_nonzero(sample == 0) :]
        scale = float(apart[len(apart) // 2]) if len(apart) else 1.0
    np.minimum(distances, _FARTHEST * scale, out=distances)
    distances *= -1 / scale
    return np.exp(distances, out=distances)


def _unit_columns(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors)) + 1e-30
    return vectors


@kernel
def _finish_distances(products: Floats, norms: Floats, chosen: Array) -> None:
    for i in range(len(chosen)):
        norm = norms[chosen[i]]
        for j in range(len(norms)):
            products[i, j] = np.sqrt(norm + norms[j] - products[i, j] - products[i, j])
