"""From RootSIFT vectors to visual words and Hamming signatures (Jégou, Douze and Schmid 2008).

A word is a pair of centroids, one from each of two codebooks. The first describes the part of a
patch that a mirror leaves alone, and the second the part that a mirror negates. So the mirror
image of a point is known from its word and signature, with no second detection.

Every number is whole and every sum stays under 2**24, so float32 products are exact in whatever
order BLAS takes them.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from cbir_gui.arrays import Array, Bytes, Floats
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.locations import RESOURCES

FILE = RESOURCES / "vocabulary.npz"
#: The size of each codebook, and the components and signature bits of each.
CENTROIDS = 256
COMPONENTS = 32
#: The projection is scaled up by this, to be whole.
PRECISION = 512

_CELLS = np.arange(128).reshape(4, 4, 8)
#: ``vector[MIRROR]`` describes the same point in the mirrored picture.
MIRROR = _CELLS[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True)
class Vocabulary:
    """``projection`` is 2 × 128 × components, and ``centroids`` 2 × centroids × components.

    In the second codebook, centroid ``k ^ 1`` is the negative of centroid ``k``. Centroids are
    odd and projected vectors even, so that no residual is zero.
    """

    mean: Floats
    projection: Floats
    centroids: Floats

    def project(self, vectors: Floats) -> Floats:
        """2 × vectors × components."""
        projected: Floats = self._halved.reshape(-1, 128) @ (vectors - self.mean).T
        np.rint(projected, out=projected)
        projected *= 2
        return projected.reshape(2, COMPONENTS, len(vectors)).mT

    def quantize(self, vectors: Floats) -> tuple[Bytes, Array]:
        """The two nearest centroids of each codebook, and the signs of the residual from each.

        Both results are vectors × codebook × (nearest, second nearest).
        """
        projected = self.project(vectors)
        shape = len(vectors), 2, 2
        codes, signs = np.empty(shape, np.uint8), np.empty(shape, "<u4")
        best = np.empty((2, len(vectors)), np.int64)
        for book, (centroids, ours) in enumerate(zip(self.centroids, projected, strict=True)):
            _two_nearest(centroids @ ours.T, self._squares[book], best)
            _sign(ours, centroids, best, book, codes, signs)
        return codes, signs

    @cached_property
    def _halved(self) -> Floats:
        """Transposed, and scaled by a power of two, which is exact."""
        return np.ascontiguousarray(self.projection.mT / (2 * PRECISION))

    @cached_property
    def _squares(self) -> Array:
        return np.array(np.vecdot(self.centroids, self.centroids), np.int32)


@cache
def load_vocabulary() -> Vocabulary:
    """The constants that ``resources/fit_vocabulary.py`` fitted."""
    with np.load(FILE) as arrays:
        return Vocabulary(**{name: arrays[name].astype(np.float32) for name in arrays})


@kernel
def _two_nearest(products: Floats, squares: Array, best: Array) -> None:
    """For each column, the two least of squared distance × ``CENTROIDS`` + centroid.

    The vector's own squared length is left out, since it is the same for every centroid.
    """
    first, second = best[0], best[1]
    for vector in range(len(first)):
        first[vector] = second[vector] = 1 << 62
    for k in range(len(products)):
        row, square = products[k], squares[k]
        for vector in range(len(first)):
            key = (square - 2 * np.int32(row[vector])) * CENTROIDS + k
            second[vector] = min(second[vector], max(first[vector], key))
            first[vector] = min(first[vector], key)


@kernel
def _sign(
    projected: Floats, centroids: Floats, best: Array, book: int, codes: Bytes, signs: Array
) -> None:
    """The bits of a signature lie as ``np.packbits`` puts them."""
    for vector in range(len(projected)):
        for rank in range(2):
            code, bits = best[rank, vector] & (CENTROIDS - 1), np.uint32(0)
            ours, theirs = projected[vector], centroids[code]
            for at in range(COMPONENTS):
                bits |= np.uint32(ours[at] > theirs[at]) << np.uint32(at ^ 7)
            codes[vector, book, rank], signs[vector, book, rank] = code, bits
