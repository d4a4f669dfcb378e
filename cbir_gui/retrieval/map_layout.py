"""Lays a collection out in two dimensions, with pictures that a preset finds alike as neighbors.

Anchors, which are a sample or all of a small collection, are placed by t-SNE on the fused
distance. Any other picture goes among the anchors that are nearest to it. Labels play no part.
"""

from collections.abc import Iterator

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.features.kernels.tsne import affinities, tsne
from cbir_gui.indexing.coverage import searchable
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.calibration import CalibratedDistance
from cbir_gui.retrieval.embedding import embed
from cbir_gui.retrieval.picture_map import PictureMap
from cbir_gui.retrieval.presets import Preset
from cbir_gui.store.snapshot import Snapshot

STAGE = "Drawing the map"
#: The anchors of the first map, and of the sharper one that follows in a larger collection.
FIRST_ANCHORS, MOST_ANCHORS = 1_200, 6_000
#: The fused distance is taken from each anchor to so many that lie near it in the embedding.
CANDIDATES = 60
PERPLEXITY = 20
GATHERING, SETTLING = 100, 250
#: A picture that is no anchor is placed by so many anchors.
GUIDES = 6

_CHUNK = 512


def lay_out_map(
    snapshot: Snapshot,
    preset: Preset,
    before: PictureMap | None = None,
    progress: OnProgress = unwatched,
) -> Iterator[PictureMap]:
    """A map of the searchable pictures, and then perhaps a sharper one.

    It starts from the map ``before``, so that what the weights leave alone stays where it was.
    """
    preset = preset.by_look()
    images = np.flatnonzero(searchable(snapshot, preset.weighted))
    if not len(images):
        return
    # Hashes give a fixed shuffle. Copies count once, or a burst would claim an island.
    images = images[np.argsort(snapshot.digests[images], kind="stable")]
    _, firsts, copies = np.unique(snapshot.digests[images], return_index=True, return_inverse=True)
    distinct, names = images[firsts], list(snapshot.names)
    names = [names[image] for image in images.tolist()]
    # Past the anchors, rows are read in their own order, which is far quicker.
    order = np.r_[
        : min(len(distinct), MOST_ANCHORS), MOST_ANCHORS + distinct[MOST_ANCHORS:].argsort()
    ]
    points = embed(snapshot, preset, distinct[order], progress)[order.argsort()]
    # Of the pictures that share a tile, the first is shown, so those that fill it come first.
    shapes = snapshot.widths[images].clip(1) / snapshot.heights[images].clip(1)
    filling = np.argsort(np.abs(np.log(shapes / PictureMap.CELL_ASPECT)) // 0.2, kind="stable")
    shown = [names[at] for at in filling.tolist()]
    count = min(len(points), FIRST_ANCHORS)
    start = _start(points[:count], [names[first] for first in firsts[:count]], before)
    places, gathering = start / (start.std() * 10 + 1e-12), GATHERING
    for anchors in sorted({count, min(len(points), MOST_ANCHORS)}):
        if anchors > 2:
            neighbors = _nearest(points[:anchors], points[:anchors], CANDIDATES, others=True)
            # The first map of a large collection must be quick, and is only a sketch.
            sketch = anchors < min(len(points), MOST_ANCHORS)
            distances = (
                ((points[:anchors, None] - points[neighbors]) ** 2).sum(axis=2)
                if sketch
                else _fused(snapshot, preset, distinct[:anchors], neighbors, progress)
            )
            weights = affinities(distances, min(PERPLEXITY, anchors / 3))
            places = tsne(
                places[:anchors],
                neighbors,
                weights,
                gathering,
                SETTLING,
                lambda _: progress(Progress(STAGE)),
            )
        places, gathering = _with_the_rest(points, places, progress), 0
        yield PictureMap.of(shown, places[copies[filling]])


def _start(points: Floats, names: list[str], before: PictureMap | None) -> Array:
    """Where the pictures were, or else their two principal components."""
    known = [at for at, name in enumerate(names) if before and name in before.numbers]
    if before and 2 * len(known) > len(names):
        cells = before.cells[[before.numbers[names[at]] for at in known]]
        start = cells[_nearest(points, points[known], 1)[:, 0]].astype(float)
        start[known] = cells
    else:
        # The embedding's axes are principal ones, the largest last.
        start = np.pad(points, ((0, 0), (2, 0)))[:, :-3:-1].astype(float)
    # Points that start on one spot, or on one line, would never leave it.
    start += np.random.default_rng(0).normal(0, 1e-3 * start.std() + 1e-9, start.shape)
    centered: Array = start - start.mean(axis=0)
    return centered


def _fused(
    snapshot: Snapshot, preset: Preset, images: Indices, neighbors: Indices, progress: OnProgress
) -> Array:
    """The distance, as a search fuses it, from each image to each of its neighbors."""
    first, second = np.arange(len(images)).repeat(neighbors.shape[1]), neighbors.ravel()
    total = np.zeros(len(first), np.float32)
    for term in preset.terms:
        progress(Progress(STAGE))
        if term.weight:
            distance = CalibratedDistance(snapshot, term.descriptor, 1)
            if deviation := distance.calibration.deviation:
                factor = term.weight * distance.weight_share / deviation
                total += factor * distance.between(images, first, second)
    return total.reshape(neighbors.shape)


def _with_the_rest(points: Floats, places: Array, progress: OnProgress) -> Array:
    """The anchors' places, and then those of all other points."""
    count = len(places)
    if count == len(points):
        return places
    rest = points[count:]
    guides = _nearest(rest, points[:count], GUIDES, progress)
    x, y = places[:, 0][guides], places[:, 1][guides]
    # Guides on another island than the nearest count for little, or it would land in the sea.
    weights = 1 / (1 + ((x - x[:, :1]) ** 2 + (y - y[:, :1]) ** 2) / (0.01 * places.var()))
    weights /= 1 + np.arange(guides.shape[1])
    weights /= weights.sum(axis=1, keepdims=True)
    return np.vstack([places, np.c_[(x * weights).sum(axis=1), (y * weights).sum(axis=1)]])


def _nearest(
    points: Floats,
    among: Floats,
    count: int,
    progress: OnProgress = unwatched,
    *,
    others: bool = False,
) -> Indices:
    """Each point's nearest in ``among``, nearest first. With ``others`` it is not its own."""
    found = np.empty((len(points), min(count, len(among) - others)), np.intp)
    halves = (among**2).sum(axis=1) / 2
    for start in range(0, len(points), _CHUNK):
        progress(Progress(STAGE))
        products = points[start : start + _CHUNK] @ among.T
        if others:
            np.fill_diagonal(products[:, start:], -np.inf)
        _keep_least(halves, products, found[start : start + _CHUNK])
    return found


@kernel
def _keep_least(halves: Floats, products: Floats, found: Indices) -> None:
    least, last = np.empty(found.shape[1], np.float32), found.shape[1] - 1
    for row in range(len(found)):
        least[:] = np.inf
        found[row] = 0
        for column in range(len(halves)):
            value = halves[column] - products[row, column]
            if value < least[last]:
                at = last
                while at > 0 and least[at - 1] > value:
                    least[at], found[row, at] = least[at - 1], found[row, at - 1]
                    at -= 1
                least[at], found[row, at] = value, column
