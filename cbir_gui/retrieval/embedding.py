"""Pictures as points, placed so that near points are pictures that a preset finds alike.

Only distances are used, so a descriptor counts as in a search, whatever its rows hold. A sample
is laid out by landmark MDS (de Silva and Tenenbaum 2004). A linear regression on the distances to
a few of the landmarks then places every picture.
"""

from functools import partial

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.calibration import Calibration
from cbir_gui.retrieval.presets import Preset, Term
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.stacked_rows import scan
from cbir_gui.threads import on_threads

DIMENSIONS = 32
SAMPLE = 400
LANDMARKS = 48
#: How many distances place a picture of a large collection. The terms share them by weight.
DISTANCES = 48
#: A small collection can afford more for each picture, up to this many in all.
BUDGET = 500_000
#: What a distance between rows that are not plain vectors costs, in distances that are.
DEAR = 5
#: Every term gets at least this many, however small its weight.
FEWEST = 3

_CHUNK = 4096


def embed(
    snapshot: Snapshot, preset: Preset, images: Indices, progress: OnProgress = unwatched
) -> Floats:
    """A point for each of ``images``, which must have a row for each term that has weight."""
    terms = [term for term in preset.by_look().terms if term.weight > 0]
    shares = np.array([term.weight for term in terms]) / max(term.weight for term in terms)
    shares /= shares.sum()
    # Hashes give a fixed shuffle, in which copies count once.
    sample = images[np.unique(snapshot.digests[images], return_index=True)[1][:SAMPLE]]

    def distances(term: Term, some: Indices, landmarks: int) -> Floats:
        column = snapshot.column(term.descriptor)
        rows = column.rows[column.slots[sample[:landmarks]]]
        return scan(column.rows, column.slots[some], partial(term.descriptor.distances, rows))

    budget = max(DISTANCES, BUDGET / len(images))
    fused, known, scales = np.zeros((min(LANDMARKS, len(sample)), len(sample))), [], []
    for term, share in zip(terms, shares, strict=True):
        progress(Progress("Arranging"))
        table = distances(term, sample, LANDMARKS)
        found = Calibration.of(table)
        spread = found.deviation / term.descriptor.variety.share(found.mean, found.deviation)
        if preset.normalization == "minmax":
            spread = float(np.ptp(table))
        scale = share / spread if spread else 0.0
        fused += scale * table
        count = round(budget * share / (1 if term.descriptor.plain_vectors else DEAR))
        known.append(table[: max(FEWEST, count)])
        scales += [scale] * len(known[-1])
    inputs = np.vstack(known)
    mean = inputs.mean(axis=1)
    scaled = (inputs.T - mean) * scales
    # A slight ridge, since the distances to different landmarks are much alike.
    scatter = scaled.T @ scaled
    scatter += np.eye(len(scatter)) * (1e-7 * np.trace(scatter) + 1e-12)
    slopes = (np.linalg.solve(scatter, scaled.T @ _laid_out(fused)).T * scales).T.astype(np.float32)

    points = np.empty((len(images), slopes.shape[1]), np.float32)

    def place(start: int) -> None:
        chunk = images[start : start + _CHUNK]
        inputs = np.vstack([distances(t, chunk, len(k)) for t, k in zip(terms, known, strict=True)])
        points[start : start + _CHUNK] = (inputs.T - mean) @ slopes

    starts = range(0, len(images), _CHUNK)
    on_threads(place, starts, lambda done: progress(Progress("Arranging", done, len(starts))))
    return points


def _laid_out(distances: Array) -> Array:
    """A point for each column. The rows are the landmarks, which are also the first columns.

    City-block distances are the squares of Euclidean ones, so they are not squared again.
    """
    centered = distances - distances[:, : len(distances)].mean(axis=1, keepdims=True)
    products = (centered.mean(axis=0) - centered) / 2
    values, axes = np.linalg.eigh(products[:, : len(products)])
    kept = np.flatnonzero(values > 1e-6 * values[-1])[-DIMENSIONS:]
    if not len(kept):
        return np.zeros((distances.shape[1], 1))
    points: Array = products.T @ (axes[:, kept] / np.sqrt(values[kept]))
    return points
