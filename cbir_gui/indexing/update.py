"""Bringing an index up to date with its folder."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter, time

import numpy as np

from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.file_flags import is_in_the_cloud
from cbir_gui.images.left_out import left_out_note, skipped_note
from cbir_gui.images.walk import Listing, Problem, walk
from cbir_gui.indexing.changes import Changes, find_changes
from cbir_gui.indexing.cloud import placeholder_note, with_placeholders
from cbir_gui.indexing.cluster import cluster_workers
from cbir_gui.indexing.inverting import inverted_columns, update_inverted_files
from cbir_gui.indexing.offline import (
    Absences,
    is_online,
    shows_its_subfolders,
    sort_out_absent,
    unreachable_note,
)
from cbir_gui.indexing.pairing import Pairing, spread
from cbir_gui.indexing.reading import ReadingPlan, read_file
from cbir_gui.indexing.reuse_rows import adopt
from cbir_gui.indexing.run import IndexingRun, OfflineError, Tally
from cbir_gui.indexing.sidecar_dates import read_dates
from cbir_gui.indexing.workers import StartWorkers, threads
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.compaction import compact, is_wasteful, sweep_if_idle
from cbir_gui.store.index_folders import clear_removed_indexes
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnail_cache import forget_lost_contents, forget_names
from cbir_gui.store.writer import WRITE_ERRORS, Writer, writing
from cbir_gui.threads import limit_threads, thread_limit

OFFLINE = "The folder is offline (missing, empty or unreadable). Its index can still be searched."
UNREADABLE = "Some folders or links cannot be read ({:,}). What was indexed there is kept."
NO_ROOM = "The space of removed pictures could not be reclaimed. Is the disk full?"


@dataclass(frozen=True)
class Update:
    """``images`` can now be searched with these descriptors; ``computed`` files were decoded."""

    images: int
    computed: int
    removed: int
    problems: tuple[Problem, ...]
    offline: bool
    notes: tuple[str, ...]
    #: How many indexed pictures are in subfolders that are offline, and so are not searched.
    unreachable: int = 0
    #: How many pictures and videos there are of each extension that is not read.
    left_out: Mapping[str, int] = field(default_factory=dict, hash=False)
    #: How many pictures were left out because they are only in the cloud.
    in_the_cloud: int = 0
    #: Those of the notes on what is left out that the update before gave too.
    repeated: tuple[str, ...] = field(default=(), compare=False)


def update(
    store: Store,
    descriptors: Sequence[Descriptor],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    listing: Listing | None = None,
    forget_offline: bool = False,
    download: bool = False,
    progress: OnProgress = unwatched,
) -> Update:
    """Compute what is new, changed or missing, and drop what is gone.

    It works on ``jobs`` threads, or on the Dask scheduler at ``cluster``. If nothing has
    changed, it takes no lock and writes nothing. With ``forget_offline``, it drops the rows that
    are kept for subfolders that are offline. With ``download``, it reads cloud placeholders too.
    """
    if cluster is not None and not cluster.strip():
        raise UsageError("Give the address of a Dask scheduler, such as tcp://HOST:8786.")
    with limit_threads(jobs):
        start: StartWorkers = partial(threads, count=thread_limit())
    if cluster is not None:
        start = partial(cluster_workers, address=cluster)
    wanted, tally = _computable(descriptors), Tally()

    def look(known: Listing | None = None) -> Listing:
        found = known or walk(store.folder, progress)
        return with_placeholders(found, store.index().catalog, download)

    listing = look(listing)
    inverted = inverted_columns(store.index(), wanted)
    try:
        _update(store, wanted, listing, look, forget_offline, start, tally, progress)
        offline = False
    except OfflineError as error:
        tally.notes.append(str(error))
        offline = True
    update_inverted_files(store, inverted, progress)
    index = store.index()
    # Only now has the update itself let go of the columns that it replaced.
    sweep_if_idle(index)
    reachable = index.catalog.reachable
    if unreachable := int((~reachable).sum()):
        tally.notes.append(unreachable_note(index.catalog))
    passed_over = [left_out_note(listing.left_out)] if listing.left_out else []
    passed_over += [skipped_note(listing.skipped)] if listing.skipped else []
    tally.notes += passed_over
    if listing.placeholders:
        tally.notes.append(placeholder_note(len(listing.placeholders)))
    notes, store.notes = (*store.notes, *tally.notes), []
    return Update(
        images=int((index.complete(wanted) & reachable).sum()),
        computed=tally.computed,
        removed=tally.removed,
        problems=index.problems,
        offline=offline,
        notes=notes,
        unreachable=unreachable,
        left_out=dict(listing.left_out),
        in_the_cloud=len(listing.placeholders),
        repeated=() if offline else _told_before(store, passed_over),
    )


def drop_files(store: Store, names: Sequence[str], progress: OnProgress) -> None:
    """They are known to be gone, so a folder that they leave empty is not taken for offline."""
    with writing(store, progress) as writer:
        for name in names:
            writer.drop_file(name)
        writer.commit()
        forget_names(store.location, set(names))
        forget_lost_contents(store.location, store.index().catalog)
        if not len(store.index().catalog.names):
            with suppress(*WRITE_ERRORS):
                compact(store.index(), progress)


def estimate_seconds(store: Store, descriptors: Sequence[Descriptor]) -> float:
    """About how long ``update`` would take for the known files that lack some of these rows."""
    index, wanted = store.index(), _computable(descriptors)
    lacking = {key: wanted[key] for key in wanted if not index.complete([key]).all()}
    files = np.flatnonzero(~index.complete(lacking) & index.catalog.reachable)
    job = ReadingPlan(str(store.folder), lacking)
    samples = [index.catalog.names[files[position]] for position in spread(len(files), 12)]
    samples = [name for name in samples if not is_in_the_cloud(store.folder / name)]
    if not samples:
        return 0.0
    read_file(job, samples[0])  # The first call loads kernels or a model.
    seconds = []
    for name in samples:
        started = perf_counter()
        read_file(job, name)
        seconds.append(perf_counter() - started)
        if sum(seconds) > 0.3:
            break
    contents = len(np.unique(index.catalog.files["slot"][files]))
    return float(np.mean(seconds)) * contents / min(thread_limit(), contents)


def _told_before(store: Store, notes: list[str]) -> tuple[str, ...]:
    """Those of some notes that were given the last time. All are remembered for the next."""
    file, before = store.location / "notes.json", []
    with suppress(OSError, ValueError, TypeError):
        before = list(json.loads(file.read_bytes()))
    if notes != before:
        with suppress(OSError):
            file.write_text(json.dumps(notes))
    return tuple(note for note in notes if note in before)


def _computable(descriptors: Sequence[Descriptor]) -> dict[ColumnKey, Descriptor]:
    return {ColumnKey.of(each): each for each in descriptors if each.computed}


def _update(
    store: Store,
    wanted: dict[ColumnKey, Descriptor],
    listing: Listing,
    look_again: Callable[[], Listing],
    forget: bool,
    start: StartWorkers,
    tally: Tally,
    progress: OnProgress,
) -> None:
    folder, index = store.folder, store.index()
    _check_online(store, listing)
    if listing.unreadable:
        tally.notes.append(UNREADABLE.format(len(listing.unreadable)))
    changes = find_changes(folder, index, listing, wanted, forget)
    untidy = index.needs_repair or index.catalog.header.unread or is_wasteful(index.catalog)
    if not (changes or untidy):
        return

    clear_removed_indexes()
    with writing(store, progress) as writer:
        if writer.waited:
            listing = look_again()
            _check_online(store, listing)
        if writer.waited or store.index().catalog.header != index.catalog.header:
            changes = find_changes(folder, store.index(), listing, wanted, forget)
        writer.unread = {listing.names[at] for at in changes.new.tolist()} - set(writer.failures)
        _record(store, writer, changes)
        absences = changes.absences
        tally.removed = len(absences.gone if forget else absences.deleted)
        if adopt(store, writer, listing, changes.new.tolist(), progress):
            changes = find_changes(folder, store.index(), listing, wanted)
        names = [listing.names[position] for position in changes.to_read.tolist()]
        try:
            IndexingRun(writer, folder, listing.names, wanted, tally, progress).read(names, start)
        finally:
            forget_names(store.location, writer.edited)
        _record_trust(writer, listing, changes)

        # Only now is it known which absent files have moved, and which have no date of their own.
        if absences.places or listing.sidecars or changes.undated:
            pairing = Pairing.of(store.index().catalog, listing)
            moved = sort_out_absent(folder, pairing, forget=False)
            _record_absences(store, writer, moved)
            tally.removed += len(set(moved.gone).intersection(absences.emptied))
            read_dates(folder, pairing, writer, progress)
        forget_lost_contents(store.location, store.index().catalog)
        if is_wasteful(store.index().catalog):
            try:
                compact(store.index(), progress)
            except WRITE_ERRORS:
                tally.notes.append(NO_ROOM)


def _record(store: Store, writer: Writer, changes: Changes) -> None:
    """Commit the changes for which no file has to be read."""
    writer.revise_files(store.index().catalog, changes.returned, offline=0)
    for name, failure in changes.failures.items():
        writer.set_failure(name, failure)
    for key in changes.outdated:
        writer.drop_column(key)
    _record_absences(store, writer, changes.absences)


def _record_absences(store: Store, writer: Writer, absences: Absences) -> None:
    leaving = np.array(absences.leaving, np.intp)
    writer.revise_files(store.index().catalog, leaving, offline=int(time()))
    for name in absences.gone:
        writer.drop_file(name)
    writer.offline = absences.places
    writer.commit()
    forget_names(store.location, {*absences.gone, *absences.deleted, *absences.emptied})


def _record_trust(writer: Writer, listing: Listing, changes: Changes) -> None:
    """An alarm was not false if one of the files in doubt had indeed been edited."""
    doubts, edited = changes.doubts, set(writer.edited)
    was_right = any(listing.names[position] in edited for position in doubts.to_hash.tolist())
    writer.trust = replace(doubts.trust, false_alarms=0) if was_right else doubts.trust
    writer.commit()


def _check_online(store: Store, listing: Listing) -> None:
    """An empty folder is an unplugged drive if it has ever held a picture."""
    folder, catalog = store.folder, store.index().catalog
    if is_online(folder, listing.names) or shows_its_subfolders(folder, catalog, listing):
        return
    indexed = len(catalog.contents) > 0
    for problem in listing.unreadable:
        if not problem.path and not indexed:
            raise CbirError(f"{store.folder} cannot be read. {problem.reason}.")
    if indexed or listing.names:
        raise OfflineError(OFFLINE)
