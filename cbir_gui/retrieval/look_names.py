"""Names for groups of pictures: the everyday words that a model finds nearest to each."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.models.concepts import load_concepts
from cbir_gui.images.decode import UnreadableImageError
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.retrieval.query import Example
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import on_threads

#: A group is named from this many stored rows, or else from this many that are computed for it.
STORED, COMPUTED = 32, 3
#: A concept names a group alone if this share of its pictures are nearest to it.
MAJORITY = 0.5
#: A picture is as near to all concepts whose cosines are within about this of the best.
TEMPERATURE = 0.005


class Look(list[str]):
    """The names of pictures that look alike, the most typical first. ``name`` may be empty."""

    def __init__(self, pictures: Iterable[str] = (), name: str = "") -> None:
        super().__init__(pictures)
        self.name = name


def name_groups(
    snapshot: Snapshot,
    groups: Sequence[Indices],
    reader: Descriptor,
    member: Callable[[int], Example],
    progress: OnProgress,
) -> list[str]:
    """One concept for each group, or the two commonest for a mixed one."""
    assert reader.model is not None
    concepts, present = load_concepts(reader.model), snapshot.column(reader).present

    def row(image: int) -> Array | None:
        try:
            return member(image).row(reader)
        except UnreadableImageError:
            return None

    def name(group: Indices) -> str:
        stored = group[present[group]]
        enough = len(stored) >= min(COMPUTED, len(group))
        sample = (
            _spaced(stored, STORED) if enough else _spaced(group[: len(group) // 2 + 1], COMPUTED)
        )
        rows = [found for found in map(row, sample.tolist()) if found is not None]
        return (
            _name(reader.vectors(np.array(rows)) @ concepts.vectors.T, concepts.words)
            if rows
            else ""
        )

    return on_threads(
        name, groups, lambda done: progress(Progress("Naming the groups", done, len(groups)))
    )


def _spaced(images: Indices, count: int) -> Indices:
    return images[np.unique(np.arange(count) * len(images) // count)] if len(images) else images


def _name(cosines: Floats, words: list[str]) -> str:
    votes = np.exp((cosines - cosines.max(axis=1, keepdims=True)) / TEMPERATURE)
    shares = (votes / votes.sum(axis=1, keepdims=True)).mean(axis=0)
    commonest = np.argsort(-shares)[: 1 if shares.max() >= MAJORITY else 2]
    name = ", ".join(words[concept] for concept in commonest)
    return name[0].upper() + name[1:]
