"""Learn a preset's weights from labels, and score them on images that they have not seen."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.evaluation.protocol import Protocol, Trial, plan_trial
from cbir_gui.evaluation.provenance import Provenance, label_provenance
from cbir_gui.images.labels.classes import Labels
from cbir_gui.indexing.coverage import coverage_of
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.presets import Preset
from cbir_gui.retrieval.query import Query
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import thread_limit

QUERIES = 1_000
#: Each query teaches through this many of its nearest images.
NEAREST = 200
#: How many queries the starting weights are worth, which steadies a small collection.
PRIOR = 5.0
TOP = 10


@dataclass(frozen=True)
class Tuning:
    """Weights learned from all images, and the held-out P@10 before and after learning."""

    preset: Preset
    before: float
    after: float
    description: str
    provenance: Provenance


@dataclass(frozen=True)
class TrainingPairs:
    """For each query: its nearest images, their calibrated distances, and which are relevant."""

    images: Indices
    distances: Array
    relevant: Mask


def tune(
    snapshot: Snapshot,
    preset: Preset,
    labels: Labels,
    folds: int = 5,
    progress: OnProgress = unwatched,
) -> Tuning:
    """A held-out image is neither a query nor a hit while its fold's weights are learned."""
    if len(preset.terms) < 2:
        raise UsageError("Tuning weighs descriptors against each other, so it needs two or more.")
    if folds < 2:
        raise UsageError(f"Tuning needs 2 folds or more, not {folds}.")
    trial = plan_trial(snapshot, labels, Protocol(sample=QUERIES))
    if len(trial) < 2 * folds or len(trial.by_class()) < 2:
        raise CbirError(
            f"Tuning in {folds} folds needs at least two classes and {2 * folds} labeled images."
        )
    ranker = Ranker(snapshot, thread_limit(), batch=True)
    start = preset.with_classifier(None)
    if not _fused(start).weighted:
        raise UsageError("Tuning needs a weight on a descriptor that compares whole pictures.")
    queries = [*map(trial.query, range(len(trial)))]
    pairs = _training_pairs(ranker, trial, queries, _fused(start), progress)
    left_out = coverage_of(snapshot, start.weighted).left_out
    fold_of = _folds(snapshot, labels, folds)
    query_folds = fold_of[trial.images]
    learned = {}
    for fold in np.unique(query_folds).tolist():
        progress(Progress("Learning weights"))
        seen = (fold_of[pairs.images] != fold) & (query_folds != fold)[:, None]
        learned[fold] = _learn(start, pairs, seen)
    # Class by class, with both weights in turn, most distances are at hand from the last ranking.
    found = np.zeros((2, len(trial)))
    for number, fold in enumerate(query_folds.tolist()):
        progress(Progress("Scoring held-out images", number, len(trial)))
        query, relevant = queries[number], trial.relevant(number)
        for side, scored in enumerate((start, learned[fold])):
            hits = ranker.rank(query, scored.without(left_out), TOP).images
            found[side, number] = relevant[hits].sum()
    before, after = (found.mean(axis=1) / TOP).tolist()
    tuned = replace(
        _learn(start, pairs, np.ones_like(pairs.relevant)),
        name=f"{preset.name}-tuned",
        title="",
        description=f"Weights learned from {labels.description}.",
    )
    description = (
        f"P@{TOP} of {len(trial):,} held-out queries in {folds} folds; {labels.description}"
    )
    description += "".join(f"; without {one.name}, which is not indexed yet" for one in left_out)
    provenance = label_provenance(snapshot, labels, [preset], folds=folds, sample=QUERIES)
    return Tuning(tuned, before, after, description, provenance)


def _fused(preset: Preset) -> Preset:
    """Without the descriptors that a stage applies, whose weights are not learned."""
    return preset.without([descriptor for descriptor in preset.descriptors if descriptor.stage])


def _folds(snapshot: Snapshot, labels: Labels, folds: int) -> Indices:
    """Each class is dealt out in the order of its hashes. Exact copies share a fold."""
    _, first, content = np.unique(snapshot.digests, return_index=True, return_inverse=True)
    dealt = np.argsort(np.argsort(labels.classes[first], kind="stable")) % folds
    return dealt[content]


def _training_pairs(
    ranker: Ranker, trial: Trial, queries: list[Query], preset: Preset, progress: OnProgress
) -> TrainingPairs:
    # Equal weights choose the images, so that a descriptor whose slider is at 0 gets its chance.
    even = replace(preset.with_weights(dict.fromkeys(preset.weights, 1.0)), stages=())
    images, distances, relevant = [], [], []
    for number, query in enumerate(queries):
        progress(Progress("Learning weights", number, len(trial)))
        near = ranker.rank(query, even, NEAREST).images
        columns = np.zeros((len(preset.terms), len(near)), np.float32)
        for column, descriptor in zip(columns, preset.descriptors, strict=True):
            if query.like[0].row(descriptor) is not None:
                measured = ranker.distances(query.like[0], descriptor)
                column[:] = measured.to(near) / (measured.calibration.deviation or np.inf)
                column *= measured.calibrated.weight_share
        ranker.hold()
        images.append(near)
        distances.append(columns.T)
        relevant.append(trial.relevant(number)[near])
    width = min(map(len, images))

    def table(rows: list[Array]) -> Array:
        return np.array([row[:width] for row in rows])

    return TrainingPairs(table(images), table(distances), table(relevant))


def _learn(preset: Preset, pairs: TrainingPairs, seen: Mask) -> Preset:
    """Make it likely that a neighbor, drawn by a softmax of the fused distance, is relevant."""
    useful = (pairs.relevant & seen).any(axis=1) & (~pairs.relevant & seen).any(axis=1)
    if not useful.any():
        return preset
    distances, seen = pairs.distances[useful].astype(float), seen[useful]
    right = pairs.relevant[useful] & seen
    fused = _fused(preset).weights
    given = np.array(list(fused.values()), float)
    prior = 5 * given / given.sum()

    def loss(weights: Array) -> tuple[float, Array]:
        closeness = -(distances @ weights)
        every, good = np.where(seen, closeness, -np.inf), np.where(right, closeness, -np.inf)
        pull = softmax(good, axis=1) - softmax(every, axis=1)
        value = (logsumexp(every, axis=1) - logsumexp(good, axis=1)).sum()
        gradient = np.einsum("qn,qnd->d", pull, distances)
        gap = weights - prior
        return value + PRIOR / 2 * gap @ gap, gradient + PRIOR * gap

    weights = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(prior)).x
    if not weights.max() > 0:
        return preset
    # The others keep their proportion to all of these together.
    kept = {name: weight * weights.sum() / given.sum() for name, weight in preset.weights.items()}
    every = np.array([*(kept | dict(zip(fused, weights, strict=True))).values()])
    rounded = np.round(every / every.max(), 2).tolist()
    learned = preset.with_weights(dict(zip(preset.weights, rounded, strict=True)))
    return replace(learned, normalization="deviation")
