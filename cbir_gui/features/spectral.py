"""The embedding of normalized spectral clustering (Al-Jubouri and Mahmmod 2020, Figure 4).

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

# The median is taken over the distances to about this many points.
_SAMPLE = 32
# No affinity is under e^-30: every point has a degree, and no float is slow for being denormal.
_FARTHEST = np.float32(30)
# Landmarks can be identical, and their affinities must still have an inverse.
_JITTER = 1e-3
_NEGLIGIBLE = 1e-5
_SPARE_VECTORS = 16
_ITERATIONS = 50


def dense_embedding(points: Floats, k: int, scale: float | None = None) -> Floats:
    """Steps 1 to 4 as the paper writes them, on the affinity of every pair."""
    affinity = _affinities(points, np.vecdot(points, points), np.arange(len(points)), scale)
    np.fill_diagonal(affinity, 0)
    roots = np.sqrt(affinity.sum(axis=1))
    affinity /= roots
    affinity /= roots[:, None]
    return _unit_columns(_top_eigenvectors(affinity, k).T)


def nystrom_embedding(points: Floats, k: int, scale: float | None = None) -> Floats:
    """The same from the affinities to a few landmarks only. Rows beyond the k-th are zero.

    With C those affinities and W = R Rᵀ the landmarks' own, all affinities are about Cᵀ W⁻¹ C.
    Normalized by the degrees D they are Fᵀ F, for F = R⁻¹ C D^−½, whose eigenvectors follow from
    those of the small matrix F Fᵀ.
    """
    norms = np.vecdot(points, points)
    landmarks = _landmarks(points, norms, max(LANDMARKS, tiled(k)))
    size = len(landmarks)
    affinity = _affinities(points, norms, landmarks, scale)
    whiten = np.linalg.inv(np.linalg.cholesky(affinity[:, landmarks] + _JITTER * np.eye(size)))
    weights = whiten.T @ (whiten @ affinity.sum(axis=1))
    _normalize(affinity, weights.astype(np.float32), np.zeros_like(norms))

    gram = np.empty((size, size), np.float32)
    multiply_rows(affinity, affinity, gram)
    values, vectors = np.linalg.eigh(whiten @ gram @ whiten.T)
    used = min(k, int(np.count_nonzero(values > _NEGLIGIBLE * values[-1])))
    lift = np.zeros((tiled(k), size), np.float32)
    lift[:used] = (vectors[:, -used:] / np.sqrt(values[-used:])).T @ whiten
    embedding = np.empty((len(lift), len(points)), np.float32)
    multiply(lift, affinity, embedding)
    return _unit_columns(embedding)


def _top_eigenvectors(matrix: Floats, k: int) -> Floats:
    """By subspace iteration, or by a full decomposition when the eigenvalues lie too close.

    SciPy's partial decomposition holds the GIL throughout, and its ARPACK restarts at random.
    """
    shape = len(matrix), k + _SPARE_VECTORS
    image = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(matrix @ image).Q
        image = matrix @ basis
        values, turn = np.linalg.eigh(basis.T @ image)
        vectors: Floats = basis @ turn[:, -k:]
        residuals = image @ turn[:, -k:] - vectors * values[-k:]
        if np.linalg.norm(residuals, axis=0).max() < _NEGLIGIBLE:
            return vectors
    _, vectors = np.linalg.eigh(matrix)
    return vectors[:, -k:]


def _landmarks(points: Floats, norms: Floats, count: int) -> Indices:
    """Half drawn evenly and half by distance from the mean, so that a small object gets some."""
    sample = points[:: len(points) // _SAMPLE | 1]
    center = np.rint(sample.sum(axis=0) / len(sample))
    distances = np.sqrt(norms - points @ (2 * center) + center @ center)
    chances: Floats = (distances + (distances.sum() / len(points) + 1)).cumsum()
    draws: Array = DRAWS[:count] * chances[-1]
    return chances.searchsorted(draws)


def _affinities(points: Floats, norms: Floats, chosen: Indices, scale: float | None) -> Floats:
    """From each chosen point to every point.

    Whole numbers of this size multiply and add exactly in float32, so BLAS gives the same
    distances in whatever order it works.
    """
    products: Floats = points[chosen] @ points.T
    if scale is None:
        step = len(points) // _SAMPLE | 1
        squares = norms[chosen, None] + norms[::step] - 2 * products[:, ::step]
        # Zeros are left out, or a mostly flat picture would have no scale.
        apart = np.sort(squares[squares > 0])
        scale = float(apart[len(apart) // 2]) ** 0.5 if len(apart) else 1.0
    _exponents(products, norms, norms[chosen], np.float32(1 / scale))
    return np.exp(products, out=products)


def _unit_columns(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors)) + 1e-30
    return vectors


@kernel
def _exponents(products: Floats, norms: Floats, chosen_norms: Floats, rate: np.float32) -> None:
    for i in range(len(products)):
        norm = chosen_norms[i]
        for j in range(len(norms)):
            distance = np.sqrt(norm + norms[j] - products[i, j] - products[i, j])
            products[i, j] = -min(distance * rate, _FARTHEST)


@kernel
def _normalize(affinity: Floats, weights: Floats, degrees: Floats) -> None:
    """Divide each column by the root of its degree, which is its weighted sum."""
    for i in range(len(affinity)):
        for j in range(len(degrees)):
            degrees[j] += weights[i] * affinity[i, j]
    for j in range(len(degrees)):
        # A degree counts the point itself, however poorly the landmarks describe it.
        degrees[j] = 1 / np.sqrt(max(degrees[j], np.float32(1)))
    for i in range(len(affinity)):
        for j in range(len(degrees)):
            affinity[i, j] *= degrees[j]
