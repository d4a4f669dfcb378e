"""The labeled images that classifiers learn from, their folds, and their feature vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices, Mask
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.labels.classes import Labels
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.retrieval.learning.projection import Projection, Space
from cbir_gui.retrieval.presets import Preset
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import limit_threads

FOLDS = 5
#: Larger collections are sampled evenly from their classes, which bounds time and memory.
MOST_IMAGES = 10_000
MOST_CLASSES = 1000
COMPONENTS = 128
#: What the paper keeps of MRELBP.
COMPONENTS_AS_WRITTEN = 898


def is_as_written(preset: Preset) -> bool:
    """Whether all descriptors are raw, which asks for the paper's pipeline with no departure."""
    return all(descriptor.parameters.get("scaling") == "raw" for descriptor in preset.descriptors)


class TrainingSet:
    """The labeled images that have every descriptor, with exact copies counted once.

    They are in the order of their content hashes, which is a fixed shuffle.
    """

    def __init__(
        self, snapshot: Snapshot, descriptors: tuple[Descriptor, ...], labels: Labels
    ) -> None:
        self._snapshot = snapshot
        self.usable: Mask = labels.classes >= 0
        for descriptor in descriptors:
            self.usable &= snapshot.column(descriptor).present
        images = np.flatnonzero(self.usable)
        images = images[np.lexsort((labels.classes[images], snapshot.digests[images]))]
        images = images[np.unique(snapshot.digests[images], return_index=True)[1]]
        _require_classes(labels, images)
        #: How many different labeled pictures there are, before any sampling.
        self.available = len(images)
        turns = turns_of(labels.classes[images])
        self.images: Indices = images[np.sort(np.argsort(turns, kind="stable")[:MOST_IMAGES])]
        self.classes: Indices = labels.classes[self.images].astype(np.intp)
        self._spaces: dict[Descriptor, Space] = {}

    def folds(self, count: int) -> Indices:
        """Each image's fold. Every class is dealt out evenly."""
        if count < 2:
            raise UsageError(f"Cross-validation needs at least 2 folds, not {count}.")
        folds = np.empty(len(self.images), np.intp)
        folds[np.argsort(self.classes, kind="stable")] = np.arange(len(folds)) % count
        return folds

    def project(self, preset: Preset, training: Mask, progress: OnProgress) -> list[Projection]:
        """A PCA of each of the preset's descriptors, fitted on the ``training`` images alone."""
        components = COMPONENTS_AS_WRITTEN if is_as_written(preset) else COMPONENTS
        projections = []
        for descriptor in preset.descriptors:
            progress(Progress("Finding principal components"))
            if descriptor not in self._spaces:
                column = self._snapshot.column(descriptor)
                self._spaces[descriptor] = Space(descriptor, column, self.images, progress)
            with limit_threads(1, libraries=True):  # More only get in each other's way here.
                projections.append(self._spaces[descriptor].project(training, components))
        return projections


@dataclass(frozen=True, eq=False)
class Features:
    """Projections side by side, each times its factor: the paper's cascaded feature vector."""

    projections: tuple[Projection, ...]
    factors: Floats

    @property
    def points(self) -> Floats:
        """The feature vectors of the training set."""
        return self._joined([each.points for each in self.projections])

    def place(self, rows: Sequence[Array | None]) -> Floats:
        """Feature vectors from each descriptor's rows. A query's missing row stands at the mean."""
        blocks = [
            np.zeros_like(each.points[:1]) if block is None else each.place(block)
            for each, block in zip(self.projections, rows, strict=True)
        ]
        return self._joined(blocks)

    def _joined(self, blocks: list[Floats]) -> Floats:
        points = np.hstack([b * factor for b, factor in zip(blocks, self.factors, strict=True)])
        # The column of zeros leaves classifiers something to work on if nothing varies.
        return points if points.size else np.zeros((len(points), 1), np.float32)


def concatenate(projections: list[Projection], preset: Preset) -> Features:
    """Make each descriptor's weight its share of a total variance of 1.

    As written, each keeps its own share. One that does not vary, such as color in a gray
    collection, gets none.
    """
    weights = np.array([preset.weights[each.descriptor.name] for each in projections], float)
    variances = np.array([each.variance for each in projections])
    weights *= variances if is_as_written(preset) else variances > 0
    shares = np.divide(weights, weights.sum() * variances, 0 * weights, where=weights > 0)
    return Features(tuple(projections), np.sqrt(shares, dtype=np.float32))


def turns_of(classes: Array) -> Indices:
    """For each image, how many of its class come before it."""
    order = np.argsort(classes, kind="stable")
    turns = np.empty(len(classes), np.intp)
    turns[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    return turns


def _require_classes(labels: Labels, images: Indices) -> None:
    labels.require("Classifying")
    sizes = np.bincount(labels.classes[images])
    if (enough := int((sizes >= 2).sum())) < 2:
        raise CbirError(
            "Classifying needs at least 2 classes with at least 2 different indexed images each; "
            f"there {'is 1' if enough else 'are none'}."
        )
    if (count := np.count_nonzero(sizes)) > MOST_CLASSES:
        raise CbirError(f"Classifying takes at most {MOST_CLASSES:,} classes; there are {count:,}.")
