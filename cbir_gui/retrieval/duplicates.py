"""Groups of copies: in a whole collection, and in a list of results."""

import numpy as np

from cbir_gui.arrays import Array, Indices
from cbir_gui.features.fingerprint import Fingerprint
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.copy_candidates import STAGE, find_candidates
from cbir_gui.retrieval.copy_check import are_copies
from cbir_gui.store.snapshot import Snapshot

_CHUNK = 256


def find_duplicates(snapshot: Snapshot, progress: OnProgress = unwatched) -> list[Indices]:
    """Each group of copies, best copy first. The groups that hold the most spare bytes lead."""
    column = snapshot.column(Fingerprint())
    pixels = snapshot.widths.astype(np.int64) * snapshot.heights
    images = np.lexsort((snapshot.digests, -snapshot.sizes, -pixels))
    images = images[column.present[images]]
    leaders = _leaders(snapshot.digests[images], column.rows, column.slots[images], progress)
    copied = np.bincount(leaders)[leaders] > 1
    groups = [
        _plainest_name_first(snapshot, group) for group in _split(images[copied], leaders[copied])
    ]
    return sorted(groups, key=lambda group: -int(snapshot.sizes[group[1:]].sum()))


def fold_copies(snapshot: Snapshot, images: Indices, fingerprints: Array) -> list[Indices]:
    """Fold a ranked list: each copy, and each RAW or its JPEG, joins the best-ranked one."""
    leaders = _leaders(snapshot.digests[images], fingerprints, np.arange(len(images)), unwatched)
    return _split(images, leaders)


def _leaders(digests: Array, rows: Array, slots: Indices, progress: OnProgress) -> Indices:
    """For each picture, the position of the first that it is a copy of, or its own.

    A picture must match the leader itself, not merely another member. Otherwise the frames of
    a slow pan would chain into one group.
    """
    _, firsts, kinds = np.unique(digests, return_index=True, return_inverse=True)
    distinct = np.sort(firsts)
    slots, count = slots[distinct], len(distinct)
    candidates = find_candidates(rows, slots, progress)
    leaders = np.arange(count)
    tried_by = np.full(count, -1)
    for leader in np.flatnonzero(np.diff(candidates.starts)):
        joined = np.array([leader] if leaders[leader] == leader else [], np.intp)
        while len(joined):
            near = candidates.of(joined)
            near = near[(near > leader) & (leaders[near] == near) & (tried_by[near] != leader)]
            tried_by[near] = leader
            for start in range(0, len(near), _CHUNK):
                progress(Progress(STAGE, 2 * count + int(leader), 3 * count))
                chunk = near[start : start + _CHUNK]
                leaders[chunk[are_copies(rows[slots[leader]], rows[slots[chunk]])]] = leader
            joined = near[leaders[near] == leader]
    return distinct[leaders[np.searchsorted(distinct, firsts[kinds])]]


def _split(images: Indices, leaders: Indices) -> list[Indices]:
    """The images of each leader, with groups and members in the order given."""
    order = np.argsort(leaders, kind="stable")
    ends = np.flatnonzero(np.diff(leaders[order])) + 1
    return np.split(images[order], ends) if len(images) else []


def _plainest_name_first(snapshot: Snapshot, group: Indices) -> Indices:
    """Among equally good files, ``a.jpg`` goes before ``a (1).jpg`` and ``backup/a.jpg``."""

    def rank(image: int) -> tuple[int, int, int, str]:
        name = snapshot.names[image]
        pixels = int(snapshot.widths[image]) * int(snapshot.heights[image])
        return -pixels, -int(snapshot.sizes[image]), len(name), name

    return np.array(sorted(group.tolist(), key=rank))
