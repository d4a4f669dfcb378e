"""Bring forward the pictures that show the very thing that the query shows.

The query's keypoints vote, and the pictures with the most votes are matched geometrically. Votes
and inliers are evidence, which shrinks a picture's distance by a factor. So a copy of the query
stays ahead of a crop, and where nothing matches, the order stays as it was.

The constants were fitted on holidays, covers, corel5k and flowers.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.retrieval.evidence import Evidence, Matcher
from cbir_gui.retrieval.fusion import score, smallest
from cbir_gui.retrieval.presets import Term
from cbir_gui.retrieval.query import Example
from cbir_gui.retrieval.ranking import SHORTLIST, Ranking, RankingTask
from cbir_gui.retrieval.voting import Voter

#: A unit of evidence is worth its weight over that of the other descriptors, up to this.
MOST_WORTH = 4.0
#: Its worth where it ranks by itself, and for the distance that a hit shows.
WORTH_ALONE = 0.15
#: With this much evidence, an image does not suffer if re-ranking has moved it back.
SHELTERED = 0.5
#: For its score, evidence shrinks a distance no further than this: another view is not a copy.
BEST_FACTOR = 0.4
NO_POINTS = "The query has no keypoints in common with any picture."


def verify(ranking: Ranking, task: RankingTask) -> Ranking:
    """Evidence for any liked example counts, less that for an unliked one."""
    terms, term = [term for term in task.preset.terms if term.weight], _term(task)
    if term is None or not (liked := _evidence(task.query.like, term.descriptor, task)):
        return ranking
    unliked = _evidence(task.query.unlike, term.descriptor, task)
    if task.fused:
        worth = term.weight / sum(other.weight for other in terms if other is not term)
        ranking = _with_others(ranking, liked, unliked, min(worth, MOST_WORTH), task)
    else:
        ranking = _alone(ranking, liked, unliked, task)
    ranking = replace(
        ranking,
        matches=_matches(liked, ranking.images),
        staged_distances=np.exp(-WORTH_ALONE * _strongest(liked, ranking.images)),
    )
    return ranking.take(np.argsort(ranking.distances, kind="stable"))


def gather_evidence(task: RankingTask) -> None:
    """Vote and match now. ``verify`` finds it kept."""
    if term := _term(task):
        _evidence((*task.query.like, *task.query.unlike), term.descriptor, task)


def _term(task: RankingTask) -> Term | None:
    ours = (term for term in task.preset.terms if term.descriptor.stage == "verification")
    return next((term for term in ours if term.weight), None)


def _evidence(
    examples: Sequence[Example], descriptor: Descriptor, task: RankingTask
) -> list[Evidence]:
    """That of each example that has points to give, which words have not."""
    caches, snapshot = task.ranker.caches, task.snapshot
    if (Voter, descriptor) not in caches:
        caches[Voter, descriptor] = Voter(snapshot, descriptor), {}
    voter, matchers = caches[Voter, descriptor]
    for gone in matchers.keys() - {*task.query.like, *task.query.unlike}:
        del matchers[gone]
    for example in examples:
        if example not in matchers and (row := example.row(descriptor)) is not None:
            matchers[example] = Matcher(snapshot, descriptor, row, voter.votes(row))
    return [matchers[one].evidence(task.candidates) for one in examples if one in matchers]


def _with_others(
    ranking: Ranking,
    liked: Sequence[Evidence],
    unliked: Sequence[Evidence],
    worth: float,
    task: RankingTask,
) -> Ranking:
    """The ranking's images, and then any others that have evidence, at their new distances."""
    backed = np.zeros(len(task.snapshot), bool)
    for evidence in liked:
        backed[evidence.backed] = True
    listed = np.flatnonzero(backed[ranking.images])
    backed[ranking.images] = False
    images = np.concatenate([ranking.images, np.flatnonzero(backed)])
    at = np.concatenate([listed, np.arange(len(ranking.images), len(images))])
    plain = np.min([task.fusion_of(example).to(images[at]) for example in task.query.like], axis=0)
    # The k-th image takes the k-th distance, which keeps the order that earlier stages gave.
    known, ordered = len(ranking.images), np.sort(ranking.distances)
    distances = np.concatenate([ordered, np.maximum(plain[at >= known], ordered[:SHORTLIST][-1])])
    scores = np.concatenate([ranking.own_scores, np.zeros(len(images) - known, np.float32)])

    strengths = _strongest(liked, images[at], True) - _strongest(unliked, images[at], True)
    strengths = np.maximum(strengths, 0)
    factors, typical = np.exp(-worth * strengths), task.fusion.typical
    # Another view can be in any colors, so how far beyond unrelated it seems soon ceases to count.
    verified = np.not_equal(_matches(liked, images[at]), np.array(None))
    beyond = np.where(verified, factors**2, 1)

    def shrunk(values: Floats, by: Array) -> Array:
        excess = np.maximum(values - typical, 0)
        # A learned distance can be negative, and must not grow.
        smaller: Array = np.minimum(values, (values - excess + beyond * excess) * by)
        return smaller

    start = np.where(strengths > SHELTERED, np.minimum(distances[at], plain), distances[at])
    distances[at] = shrunk(start, factors)
    scores[at] = score(shrunk(plain, BEST_FACTOR + (1 - BEST_FACTOR) * factors) / typical)
    return Ranking(images, distances, scores, ranking.notes)


def _alone(
    ranking: Ranking, liked: Sequence[Evidence], unliked: Sequence[Evidence], task: RankingTask
) -> Ranking:
    """As many images as the ranking has, chosen by evidence alone. Ties go by hash."""
    images = np.flatnonzero(task.candidates)
    strengths = _strongest(liked, images) - _strongest(unliked, images)
    best = smallest(-strengths, len(ranking.images))
    best = best[np.argsort(task.snapshot.digests[images[best]], kind="stable")]
    distances = np.exp(-WORTH_ALONE * strengths[best])
    notes = ranking.notes if strengths.any() else (*ranking.notes, NO_POINTS)
    return Ranking(images[best], distances, score(distances), notes)


def _strongest(evidence: Sequence[Evidence], images: Indices, above_floor: bool = False) -> Floats:
    strongest = np.zeros(len(images), np.float32)
    for one in evidence:
        np.maximum(strongest, one.strengths[images] - above_floor * one.floor, out=strongest)
    return strongest


def _matches(liked: Sequence[Evidence], images: Indices) -> Array:
    """For each image its match with the first example that has one, or None."""
    found = np.full(len(images), None, object)
    for evidence in reversed(liked):
        for at in np.flatnonzero(evidence.strengths[images] > evidence.floor).tolist():
            found[at] = evidence.matches.get(int(images[at]), found[at])
    return found
