"""Bringing an index up to date with its folder."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.imported import Imported
from cbir_gui.images.walk import Listing, Problem, walk
from cbir_gui.indexing.adoption import adopt
from cbir_gui.indexing.changes import find_changes, is_online, spread
from cbir_gui.indexing.cluster import cluster_workers
from cbir_gui.indexing.reading import Job, read_file
from cbir_gui.indexing.run import OfflineError, Run
from cbir_gui.indexing.workers import threads, usable_cores
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.compaction import compact, is_wasteful
from cbir_gui.store.store import Store
from cbir_gui.store.writer import writing

OFFLINE = "The folder is missing, empty or unreadable. Its index is kept and can be searched."
UNPLUGGED = "The folder went away while it was being indexed. What was done so far is kept."


@dataclass(frozen=True)
class Update:
    """``images`` can now be searched with these descriptors; ``computed`` files were decoded."""

    images: int
    computed: int
    removed: int
    problems: tuple[Problem, ...]
    offline: bool
    notes: tuple[str, ...]


def update(
    store: Store,
    descriptors: Sequence[Descriptor],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    listing: Listing | None = None,
    progress: OnProgress = unwatched,
) -> Update:
    """Compute what is new, changed or missing, and drop what is gone.

    It works on ``jobs`` threads, by default one for each core, or on the Dask scheduler at
    ``cluster``. If nothing has changed, it takes no lock and writes nothing.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"The number of jobs must be 1 or more, not {jobs}.")
    wanted = _computable(descriptors)
    if listing is None:
        listing = walk(store.folder, progress)
    index = store.index()
    if not is_online(store.folder, listing.names):
        for problem in listing.unreadable:
            if not problem.path and not index.catalog.header.revision:
                raise CbirError(f"{store.folder} cannot be read: {problem.reason}.")
        offline = len(index.catalog.files) > 0 or not store.folder.is_dir()
        if offline or listing.names:
            return _outcome(store, wanted, OFFLINE, offline=True)
    changes = find_changes(index, listing, wanted)
    if not (changes or index.needs_repair or is_wasteful(index.catalog)):
        return _outcome(store, wanted, *_unreadable_note(listing))

    with writing(store, progress) as writer:
        if store.index().catalog.header.revision != index.catalog.header.revision:
            if writer.waited:
                listing = walk(store.folder, progress)
                if not is_online(store.folder, listing.names):
                    return _outcome(store, wanted, OFFLINE, offline=True)
            changes = find_changes(store.index(), listing, wanted)
        for name in changes.gone:
            writer.drop_file(name)
        for name, failure in changes.failures.items():
            writer.set_failure(name, failure)
        for key in changes.outdated:
            writer.drop_column(key)
        writer.commit()
        removed = len(changes.gone)
        if adopt(store, writer, listing, changes.new.tolist(), progress):
            changes = find_changes(store.index(), listing, wanted)

        run = Run(writer, store.folder, listing.names, wanted, progress)
        names = [listing.names[position] for position in changes.to_read.tolist()]
        try:
            if cluster is None:
                run.read(names, partial(threads, count=jobs or usable_cores()))
            else:
                run.read(names, partial(cluster_workers, address=cluster))
        except OfflineError:
            return _outcome(
                store, wanted, UNPLUGGED, computed=run.computed, removed=removed, offline=True
            )
        if is_wasteful(store.index().catalog):
            compact(store.index(), progress)
    notes = _unreadable_note(listing)
    return _outcome(store, wanted, *notes, computed=run.computed, removed=removed)


def estimate_seconds(store: Store, descriptors: Sequence[Descriptor]) -> float:
    """About how long ``update`` would take for the known files that lack some of these rows."""
    index, wanted = store.index(), _computable(descriptors)
    lacking = {key: wanted[key] for key in wanted if not index.complete([key]).all()}
    files = np.flatnonzero(~index.complete(lacking))
    job = Job(str(store.folder), lacking)
    samples = [index.catalog.names[files[position]] for position in spread(len(files), 12)]
    if not samples:
        return 0.0
    read_file(job, samples[0])  # The first call loads kernels or a model.
    seconds = []
    for name in samples:
        started = time.perf_counter()
        read_file(job, name)
        seconds.append(time.perf_counter() - started)
        if sum(seconds) > 0.3:
            break
    contents = len(np.unique(index.catalog.files["slot"][files]))
    return float(np.mean(seconds)) * contents / min(usable_cores(), contents)


def _computable(descriptors: Sequence[Descriptor]) -> dict[ColumnKey, Descriptor]:
    return {ColumnKey.of(each): each for each in descriptors if not isinstance(each, Imported)}


def _unreadable_note(listing: Listing) -> list[str]:
    if not listing.unreadable:
        return []
    count = len(listing.unreadable)
    return [f"Folders or links that cannot be read: {count:,}. What was indexed of them is kept."]


def _outcome(
    store: Store,
    wanted: dict[ColumnKey, Descriptor],
    *notes: str,
    computed: int = 0,
    removed: int = 0,
    offline: bool = False,
) -> Update:
    images = int(store.index().complete(wanted).sum())
    told, store.notes = store.notes, []
    return Update(images, computed, removed, store.problems(), offline, (*told, *notes))
