"""Blocks clustered within a picture (Al-Jubouri and Mahmmod 2020, section 5.4.2).

Each block gives a vector, the vectors are clustered, and the descriptor is each cluster's
mean. The paper does not say how two sets of means are compared: here, each is matched with the
nearest of the other picture, by city block.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.errors import UsageError
from cbir_gui.features.clustering.centroids import cluster_means
from cbir_gui.features.clustering.kmeans import LARGEST_K, kmeans
from cbir_gui.features.clustering.mdl import MOST_CLUSTERS, description_lengths
from cbir_gui.features.clustering.spectral import dense_embedding, nystrom_embedding
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.descriptors.lbp import BINS, patterns
from cbir_gui.features.kernels.centroid_sets import centroid_sets, pack_centroids, unpack_centroids
from cbir_gui.features.kernels.dct import BLOCK, VALUES, dct_values
from cbir_gui.features.panels import painted_blocks
from cbir_gui.features.panels.kinds import Panel, PanelPair
from cbir_gui.features.parameters import parameter
from cbir_gui.features.picture import Picture

COUNTS = 3 * BINS

_EMBEDDINGS = {"nystrom": nystrom_embedding, "dense": dense_embedding}


@dataclass(frozen=True)
class Clusters:
    """A picture's clusters, none of them empty."""

    #: The cluster of each block, in reading order.
    labels: Indices
    #: A row for each cluster, as it is stored.
    centroids: Array


@dataclass(frozen=True)
class ClusteredBlocks(Descriptor):
    """What the four descriptors share. They differ in the vector that they give a block."""

    costly, plain_vectors = True, False
    #: The number of values in a centroid.
    size: ClassVar[int]

    k: int = parameter(
        0,
        "Clusters",
        "K, the number of groups that a picture's blocks fall into. With 0, MDL chooses it.",
        least=0,
        most=LARGEST_K,
        least_means="MDL",
    )
    clusterer: str = parameter(
        "nystrom",
        "Clustering",
        "Spectral, by the Nyström method or in full (dense, which is slow), or plain k-means.",
        choices=(*_EMBEDDINGS, "kmeans"),
    )
    centroids: str = parameter(
        "uint8",
        "Centroids",
        "How they are stored. float is exact, and takes four times the space.",
        choices=("uint8", "float"),
    )
    affinity: str = parameter(
        "median",
        "Affinity",
        "For spectral clustering: exp(−d / median d), or the paper's fixed exp(−d / 2σ²).",
        choices=("median", "fixed"),
    )
    #: By default, 2σ² is about the median distance between the DCT blocks of a photograph.
    sigma: float = parameter(10.0, "Sigma", "The σ of the fixed affinity.", least=0.01, most=1000)
    block: int = parameter(
        BLOCK,
        "Block size",
        "The side of a block in pixels, of a picture that is at most 384 long. The paper's is 8.",
        choices=(4, 8, 16, 32),
        formerly=BLOCK,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clusterer == "dense" and self.block < BLOCK:
            raise UsageError(
                f'With clusterer = "dense", the block of {self.name} must be {BLOCK} or more: '
                "smaller ones take gigabytes."
            )

    @property
    def idle_parameters(self) -> dict[str, str]:
        if self.clusterer == "kmeans":
            return dict.fromkeys(("affinity", "sigma"), 'with clusterer = "kmeans"')
        return {} if self.affinity == "fixed" else {"sigma": 'unless affinity = "fixed"'}

    @abstractmethod
    def _points(self, picture: Picture) -> Floats:
        """The row by which each block is clustered, in whole numbers."""

    def _means(self, picture: Picture, labels: Indices) -> Floats:
        """Each cluster's centroid, placed so that it mostly lies in 0..255."""
        means = self._means_with_counts(dct_values(picture, self.block), picture, labels)
        means[:, 3:6] += 128  # Y(0,1), Y(1,0) and Y(1,1) are signed.
        return means[:, : self.size]

    def _means_with_counts(self, values: Floats, picture: Picture, labels: Indices) -> Floats:
        means = cluster_means(values, patterns(picture, self.block).blocks, labels)
        means[:, len(values) :] *= self._count_scale
        return means

    def _counts(self, picture: Picture) -> Array:
        """Each block's LBP counts, to cluster by."""
        counts = patterns(picture, self.block).blocks
        return counts if self.block == BLOCK else np.rint(counts * np.float32(self._count_scale))

    @property
    def _count_scale(self) -> float:
        """Counts are per 64 pixels, so that they weigh the same against DCT values in any block."""
        return (BLOCK / self.block) ** 2

    def clusters(self, picture: Picture) -> Clusters:
        """At most K clusters: a picture with few different blocks has fewer."""
        k = self.k or description_lengths(picture, self.block).k
        points = self._points(picture)
        if self.clusterer == "kmeans":
            labels = kmeans(points.T, k)
        else:
            scale = 2 * self.sigma**2 if self.affinity == "fixed" else None
            labels = kmeans(_EMBEDDINGS[self.clusterer](points, k, scale), k)
        means = self._means(picture, labels)
        if self.centroids == "uint8":
            return Clusters(labels, np.rint(means).clip(0, 255).astype(np.uint8))
        return Clusters(labels, means)

    def describe(self, picture: Picture) -> Array:
        return pack_centroids(self.clusters(picture).centroids, self.k or MOST_CLUSTERS)

    def pair_distances(self, left: Array, i: Indices, right: Array, j: Indices) -> Floats:
        return centroid_sets(left, i, right, j, self.size)

    def part_distances(self, part: Array, rows: Array, which: Indices) -> Floats:
        first = np.zeros(1, np.intp)
        return centroid_sets(np.atleast_2d(part), first, rows, which, self.size, one_way=True)

    def vectors(self, rows: Array) -> Floats:
        """The mean and the standard deviation of each picture's centroids."""
        vectors = np.empty((len(rows), 2, self.size), np.float32)
        for vector, row in zip(vectors, rows, strict=True):
            centroids = unpack_centroids(row, self.size)
            vector[:] = centroids.mean(axis=0), centroids.std(axis=0)
        return vectors.reshape(len(rows), 2 * self.size)

    def panels(self, picture: Picture) -> tuple[Panel, ...]:
        labels = self.clusters(picture).labels
        images = (
            painted_blocks.clusters_panel(picture, labels, self.block),
            painted_blocks.mean_colors_panel(picture, labels, self.block),
        )
        if self.k:
            return images
        return (*images, painted_blocks.lengths_panel(description_lengths(picture, self.block)))

    def inspect(self, query: Picture, hit: Picture) -> tuple[PanelPair, ...]:
        ours, theirs = self.clusters(query), self.clusters(hit)
        gaps = ours.centroids[:, None].astype(np.float32) - theirs.centroids
        distances = np.abs(gaps).sum(axis=2)
        matches = painted_blocks.matches_panels(
            query, ours.labels, hit, theirs.labels, distances, self.block
        )
        return (matches, *super().inspect(query, hit))


@dataclass(frozen=True)
class LocalDct(ClusteredBlocks):
    """A block is its 12 DCT values."""

    name: ClassVar[str] = "local-dct"
    title: ClassVar[str] = "Areas by color"
    group: ClassVar[str] = "color"
    term: ClassVar[str] = "Local DCT: small blocks, clustered by their color and contrast."
    size: ClassVar[int] = VALUES

    def _points(self, picture: Picture) -> Floats:
        return np.rint(dct_values(picture, self.block)).T


@dataclass(frozen=True)
class LocalLbp(ClusteredBlocks):
    """A block is its 177 LBP counts."""

    name: ClassVar[str] = "local-lbp"
    title: ClassVar[str] = "Areas by pattern"
    group: ClassVar[str] = "texture"
    term: ClassVar[str] = "Local LBP: small blocks, clustered by their 3×3 patterns."
    size: ClassVar[int] = COUNTS

    def _points(self, picture: Picture) -> Floats:
        return self._counts(picture).astype(np.float32)

    def _means(self, picture: Picture, labels: Indices) -> Floats:
        return self._means_with_counts(dct_values(picture, self.block), picture, labels)[:, VALUES:]


@dataclass(frozen=True)
class LocalDctLbp(ClusteredBlocks):
    """A block is its 12 DCT values and then its 177 LBP counts."""

    name: ClassVar[str] = "local-dctlbp"
    title: ClassVar[str] = "Areas"
    group: ClassVar[str] = "texture"
    term: ClassVar[str] = "Local DCTLBP: small blocks, clustered by color, contrast and patterns."
    size: ClassVar[int] = VALUES + COUNTS

    def _points(self, picture: Picture) -> Floats:
        parts = np.rint(dct_values(picture, self.block)).T, self._counts(picture)
        return np.hstack(parts)
