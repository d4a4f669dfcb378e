"""Re-rank a shortlist by how its images resemble each other. No labels are involved.

1. Bursts fold into one node each. Otherwise a burst's shots would be each other's only
   neighbors, and nothing would ever reach them.
2. Each node's distances lose half its mean distance to its nearest, so that a bland picture,
   which is near everything, stops being everyone's neighbor.
3. Two nodes come nearer the more neighbors they share.
4. The query's neighbors are seeded, and the seeds diffuse over the neighbor graph.
5. A hit that stands out keeps its place. Where a query has only one or two right answers, they have
   no crowd around them, and the diffusion would favor whichever wrong ones do.

The constants were fitted on corel5k, flowers and Holidays.
"""

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.features.descriptor import ExampleKind
from cbir_gui.features.kernels.jit import kernel
from cbir_gui.retrieval.pairs import PairCache
from cbir_gui.retrieval.ranking import SHORTLIST, Ranking, RankingTask
from cbir_gui.retrieval.stages.feedback import likeness

#: Images fold if they are within this share of their distance from the query...
BURST_RATIO = 0.7
#: ...kept between these shares of the distance between unrelated images.
LEAST_BURST, WIDEST_BURST = 0.25, 0.5
#: A hit within this share of that distance is all but the query, and keeps its place.
SAME = 0.35
#: A hit stands out within this share of the distance from it and the query to their tenth.
STANDING_OUT, CROWD = 0.9, 10

HUB_NEIGHBORS = 20
CONTEXT_NEIGHBORS = 30
EDGES = 12
#: What a tenfold difference in shared neighbors is worth, in units of the local spread.
CONTEXT_WEIGHT = 2.0
SEED_TEMPERATURE = 1.15
EDGE_TEMPERATURE = 0.85
DAMPING = 0.95
STEPS = 24
#: How far a node's mass is divided by its degree on arrival rather than on departure.
ARRIVAL = 0.8
#: With a prior, every node has this share of the greatest mass, even if nothing reaches it.
UNREACHED = 0.3


def diffuse(ranking: Ranking, task: RankingTask) -> Ranking:
    """Reorder the shortlist. What resembles a hit need not hold a region, so those are left."""
    fusion, caches = task.fusion, task.ranker.caches
    if task.query.like[0].kind is ExampleKind.REGION or not fusion.terms:
        return ranking
    if PairCache not in caches:
        caches[PairCache] = PairCache(len(task.snapshot), task.ranker.batch)
    weighted = [(term.distances.calibrated, term.factor) for term in fusion.terms]
    pairs = caches[PairCache].among(ranking.images[:SHORTLIST], weighted, task.ranker.jobs)
    distances = ranking.distances[:SHORTLIST]
    # Diffusion alone could keep to one example's neighbors, and forget the other marks.
    prior = likeness(distances - distances[0], fusion.typical) if task.query.has_marks else None
    order = np.arange(len(ranking.images))
    order[:SHORTLIST] = rerank(distances, pairs, fusion.typical, prior)
    return ranking.take(order)


def rerank(distances: Floats, pairs: Floats, typical: float, prior: Array | None = None) -> Indices:
    """The new order of a shortlist, from its ascending distances to the query and its pairs.

    The nearest image stays first, and so do all that are nearly the query itself or stand out.
    A ``prior``,
    from 0 to 1 for each image, multiplies what the diffusion brings it.
    """
    reach = np.clip(BURST_RATIO * distances, LEAST_BURST * typical, WIDEST_BURST * typical)
    leaders = np.empty(len(distances), np.intp)
    _fold(pairs, reach.astype(np.float32), leaders)
    nodes, node_of = np.unique(leaders, return_inverse=True)
    if len(nodes) < 8:
        return np.arange(len(distances))
    mass = _diffusion(distances, pairs, nodes)[node_of]
    if prior is not None:
        mass = (mass / mass.max() + UNREACHED) * prior[leaders]
    mass[: max(1, np.count_nonzero(distances < SAME * typical))] = np.inf
    if prior is None and len(distances) > CROWD:
        around = np.partition(pairs[:CROWD], CROWD, axis=1)[:, CROWD]
        mass[:CROWD][distances[:CROWD] < STANDING_OUT * np.sqrt(distances[CROWD] * around)] = np.inf
    return np.argsort(-mass, kind="stable")


def _diffusion(distances: Floats, pairs: Floats, nodes: Indices) -> Array:
    """The mass that reaches each node. The query is node 0 until the seeds are chosen."""
    size = len(nodes) + 1
    edges = min(max(size // 10, 2), EDGES)
    known = edges * CONTEXT_NEIGHBORS // EDGES
    table = np.zeros((size, size), np.float32)
    table[0, 1:] = table[1:, 0] = distances[nodes]
    _take(pairs, nodes, table)
    np.fill_diagonal(table, np.inf)

    near = np.sort(np.partition(table, known, axis=1)[:, :known], axis=1)
    hubness = near[:, : edges * HUB_NEIGHBORS // EDGES].mean(axis=1) / 2
    # Temperatures follow the local spread, which is narrower the larger a collection is.
    spread = max(float((near[:, -1] - near[:, known // 12]).mean()), 0.01)
    table += hubness.max() - hubness
    neighbors = _neighbors(table, known)
    near = np.take_along_axis(table, neighbors, axis=1)
    near = (near - hubness[:, None]) / np.float32(spread)

    affinity = np.exp(near[:, :1] - near)
    own = 1 / np.sqrt(1 + (affinity**2).sum(axis=1))
    shared = np.empty_like(near)
    _overlap(neighbors, affinity * own[:, None], own, np.zeros(size, np.float32), shared)
    near -= CONTEXT_WEIGHT * np.log10(shared + 1e-6)

    seeds = np.zeros(size)
    seeds[neighbors[0]] = np.exp((near[0].min() - near[0]) / SEED_TEMPERATURE)
    near[neighbors == 0] = np.inf
    # Halfway between one scale for all and each node's own, so that outliers keep some edges.
    weights = np.exp(((near.min(axis=1, keepdims=True) + near.min()) / 2 - near) / EDGE_TEMPERATURE)
    weights[0] = 0
    last = np.partition(near, edges - 1, axis=1)[:, edges - 1 : edges]
    source, rank = np.nonzero((near <= last) & (weights > 0))
    target, weight = neighbors[source, rank], weights[source, rank].astype(float)
    degree = np.bincount(source, weight, size) + np.bincount(target, weight, size) + 1e-30
    mass = seeds.copy()
    leaving, arriving = degree ** (ARRIVAL - 1), DAMPING * degree**-ARRIVAL
    _spread(source.copy(), target, weight, leaving, arriving, (1 - DAMPING) * seeds, mass)
    return mass[1:]


def _neighbors(table: Floats, count: int) -> Indices:
    """The columns of each row's least values, least first. No value is negative."""
    # Such floats sort as their bits do. With the column in place of the last bits, a plain
    # partition finds the columns too, several times faster than argpartition.
    column_bits = (1 << len(table).bit_length()) - 1
    keys = table.view(np.int32) & ~column_bits
    keys |= np.arange(len(table), dtype=np.int32)
    keys.partition(count, axis=1)
    return (np.sort(keys[:, :count], axis=1) & column_bits).astype(np.intp)


@kernel
def _fold(pairs: Floats, reach: Floats, leaders: Indices) -> None:
    """Each image joins the burst of the nearest earlier one within its reach."""
    for i in range(len(leaders)):
        leaders[i], least = i, reach[i]
        for j in range(i):
            if pairs[i, j] < least:
                leaders[i], least = leaders[j], pairs[i, j]


@kernel
def _take(pairs: Floats, nodes: Indices, table: Floats) -> None:
    for i in range(len(nodes)):
        source, target = pairs[nodes[i]], table[i + 1]
        for j in range(len(nodes)):
            target[j + 1] = source[np.uintp(nodes[j])]


@kernel
def _overlap(neighbors: Indices, affinity: Floats, own: Floats, row: Floats, out: Floats) -> None:
    """The cosine between each node's neighborhood and each of its neighbors'."""
    size, count = neighbors.shape
    for i in range(size):
        for k in range(count):
            row[neighbors[i, k]] = affinity[i, k]
        row[i] = own[i]
        for k in range(count):
            j = neighbors[i, k]
            total = row[j] * own[j]
            for m in range(count):
                total += row[np.uintp(neighbors[j, m])] * affinity[j, m]
            out[i, k] = total
        for k in range(count):
            row[neighbors[i, k]] = 0
        row[i] = 0


@kernel
def _spread(
    source: Indices,
    target: Indices,
    weight: Array,
    leaving: Array,
    arriving: Array,
    seeds: Array,
    mass: Array,
) -> None:
    inflow = np.empty(len(mass))
    for _ in range(STEPS):
        for i in range(len(mass)):
            mass[i], inflow[i] = mass[i] * leaving[i], 0.0
        for edge in range(len(weight)):
            a, b = np.uintp(source[edge]), np.uintp(target[edge])
            inflow[a] += weight[edge] * mass[b]
            inflow[b] += weight[edge] * mass[a]
        for i in range(len(mass)):
            mass[i] = inflow[i] * arriving[i] + seeds[i]
