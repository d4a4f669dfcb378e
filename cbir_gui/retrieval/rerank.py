"""Re-rank a shortlist by how its images resemble each other."""

import numpy as np

from cbir_gui.arrays import Floats, Indices

SHORTLIST = 300


def rerank(distances: Floats, pairs: Floats, typical: float, images: int) -> Indices:
    n = len(distances)
    if n < 3:
        return np.arange(n)
    k = min(int(np.clip(images // 10, 1, 10)), n - 1)
    pairs = pairs + np.diag(np.full(n, np.inf, np.float32))
    near = min(20, n - 2)
    hub = np.partition(pairs, near, axis=1)[:, :near].mean(axis=1) / 2
    pairs = pairs - hub[:, None] - hub
    distances = distances - hub
    neighbors = np.argpartition(pairs, k - 1, axis=1)[:, :k]
    graph = np.zeros((n, n))
    rows = np.arange(n)[:, None]
    graph[rows, neighbors] = np.exp(-pairs[rows, neighbors].astype(float) / 0.3)
    graph = np.maximum(graph, graph.T)
    degree = np.sqrt(graph.sum(axis=1)) + 1e-30
    graph = graph / degree / degree[:, None]
    seeds = np.zeros(n)
    first = np.argsort(distances)[:k]
    seeds[first] = np.exp(-(distances[first] - distances.min()) / 0.3)
    mass = seeds
    for _ in range(30):
        mass = 0.9 * graph @ mass + 0.1 * seeds
    mass[0] = np.inf
    return np.argsort(-mass, kind="stable")
