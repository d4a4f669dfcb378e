"""Keeps the index up to date with the folder and the preset, behind the user's back."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cbir_gui.collection import Collection
from cbir_gui.gui.session import IndexState, Session
from cbir_gui.gui.work.lanes import Call
from cbir_gui.gui.work.time_left import duration
from cbir_gui.progress import OnProgress, Progress, Stopped
from cbir_gui.values import Descriptor, Folders, Gallery, Preset, Problem, Update

TITLE = "Updating the index"
#: How often results are refreshed while the index grows.
GROWTH_SECONDS = 1.0
#: The least time between two looks that nobody asked for.
REST_SECONDS = 120.0

#: With the folders that are offline.
Outcome = tuple[Update, Gallery, tuple[Path, ...]]


class Indexer:
    """``problems`` and ``offline`` are new whenever the session says ``indexing_changed``.

    ``follow`` is given the new paths of folders that turn out to have been renamed.
    """

    def __init__(self, session: Session, follow: Callable[[Mapping[Path, Path]], object]) -> None:
        self.session, self._follow = session, follow
        self._descriptors: tuple[Descriptor, ...] = ()
        self._looked = 0.0
        session.collection_changed.connect(self._begin)
        session.preset_changed.connect(self._follow_preset)
        self._begin()

    def refresh(self) -> None:
        """Look for changes, and compute whatever the preset still lacks."""
        self._start()

    def _start(self, *, forget_offline: bool = False, download: bool = False) -> None:
        session, preset = self.session, self.session.preset
        if collection := session.collection:
            self._descriptors = preset.descriptors
            # Indexing would fetch a model that has been removed since the preset was chosen.
            if model := Collection.missing_model(preset):
                session.model_wanted.emit(model, self.refresh)
                self._rest("paused", changed=False)
                return
            update = partial(collection.update, forget_offline=forget_offline, download=download)
            work = partial(self._update, collection, preset, update)
            ended = partial(self._ended, collection)
            session.bulk.start(TITLE, work, self._updated, self._failed, ended)
            session.set_indexing(_under_way(preset))

    def refresh_if_due(self) -> None:
        """After a rest, or at once if a folder went or came back, or the query's file went."""
        session = self.session

        def look(is_due: bool) -> None:
            if is_due and session.indexing == "idle" and not session.bulk.busy:
                self.refresh()

        if time.monotonic() - self._looked > REST_SECONDS:
            look(is_due=True)
        elif session.collection:
            name = session.query and session.query.first.name
            work = partial(_has_changed, session.collection, name or "", self.offline)
            session.browsing.start("Checking", work, look)

    def step_aside(self) -> Call | None:
        """Indexing can take hours, so it stops for urgent work, and the call returned resumes."""
        interrupted = self.session.bulk.has(TITLE)
        self.session.bulk.stop(TITLE)
        return self.refresh if interrupted else None

    def _begin(self) -> None:
        session = self.session
        self.problems: tuple[Problem, ...] = ()
        self.offline: tuple[Path, ...] = ()
        self._notes: tuple[str, ...] = ()
        #: What the last look left behind.
        self._indexed: Gallery | None = None
        if collection := session.collection:
            # The first look waits its turn, or it would take the GIL from what is to be shown.
            work = partial(_stored, collection)
            session.browsing.start("Sorting", work, self._recall, self._failed)
        session.set_indexing(_under_way(session.preset) if collection else "idle")

    def _recall(self, stored: tuple[Gallery, tuple[Problem, ...]]) -> None:
        session, (gallery, self.problems) = self.session, stored
        if gallery.names:
            session.set_gallery(gallery)
        # Behind the work that puts the pictures on screen, which would else compete for the GIL.
        session.browsing.start("Showing", lambda _: None, lambda _: self._look_first())

    def _look_first(self) -> None:
        if self.session.gallery and self.session.indexing != "compiling":
            self.session.interactive.start("Loading kernels", lambda _: Collection.load_kernels())
        self.refresh()

    def _follow_preset(self) -> None:
        if self.session.preset.descriptors != self._descriptors:
            self.refresh()

    def _update(
        self,
        collection: Collection,
        preset: Preset,
        update: Callable[..., Update],
        progress: OnProgress,
    ) -> Outcome:
        """Runs in the bulk lane."""
        session, announced, is_empty = self.session, 0.0, False
        slow: tuple[Descriptor, ...] = ()

        def post(call: Call) -> None:
            session.bulk.post(lambda: session.collection is collection and call())

        def give_way(step: Progress) -> None:
            # A walk is all Python, and would make a search that loads its kernels take a second.
            progress(step)
            while known and session.interactive.busy:
                time.sleep(0.01)
                progress(step)

        def watch(step: Progress) -> None:
            nonlocal announced, is_empty
            # A second pass that was called the same would seem to start all over.
            stage = f"Indexing for {_titles(slow)}" if slow and step.total else step.stage
            progress(replace(step, stage=stage))
            is_due = len(collection) if is_empty else time.monotonic() - announced > GROWTH_SECONDS
            if step.done and is_due:
                announced, is_empty = time.monotonic(), False
                post(session.index_changed.emit)

        if moves := collection.follow_folders():
            post(partial(self._follow, moves))
            raise Stopped
        known = len(collection)
        is_empty = not known
        listing = collection.listing(give_way)
        if len(listing.names) > known + len(collection.problems()):
            post(partial(session.set_gallery, Gallery.listed(listing, collection.folders)))
        update = partial(update, listing=listing, progress=watch)
        quick = collection.quick_part(preset)
        Collection.compile_kernels(quick, progress)
        post(self._compiled)
        first = None
        if quick != preset:
            announced = time.monotonic()
            first = update(quick)
            slow = preset.without(quick.descriptors).descriptors
            post(partial(self._show_part, collection.gallery(), slow))
            Collection.compile_kernels(preset, progress)
        coverage = collection.coverage(preset)
        awaited = listing.names and (coverage.left_out or coverage.unfinished)
        # Slow descriptors that follow the quick ones by themselves need no word.
        if (
            awaited
            and (quick == preset or known)
            and (seconds := collection.estimate_seconds(preset))
        ):
            post(partial(session.notify, _wait(awaited, seconds)))
        announced = time.monotonic()
        last = update(preset)
        if first:
            notes = tuple(dict.fromkeys(first.notes + last.notes))
            last = replace(last, notes=notes, repeated=first.repeated)
        return last, collection.gallery(), collection.offline_folders() if last.offline else ()

    def _show_part(self, gallery: Gallery, slow: tuple[Descriptor, ...]) -> None:
        """The quick descriptors are done, and the slow ones are about to begin."""
        self.session.awaited = slow
        if gallery is not self.session.gallery:
            self.session.set_gallery(gallery)
        self.session.index_changed.emit()

    def _compiled(self) -> None:
        if self.session.indexing == "compiling":
            self.session.set_indexing("running")
            self.session.index_changed.emit()

    def _updated(self, outcome: Outcome) -> None:
        session, (update, gallery, offline) = self.session, outcome
        if offline != self.offline:
            session.notify(_away(offline), "offline")
        notes = _notes_of_online(update, session.opened.folders, offline)
        if notes and notes != self._notes:
            forget = "Forget Offline Pictures", partial(self._start, forget_offline=True)
            download = "Download and Index Them", partial(self._start, download=True)
            offers = [forget] * bool(update.unreachable) + [download] * bool(update.in_the_cloud)
            if news := [note for note in notes if note not in update.repeated]:
                session.notify(" ".join(news), "", *offers)
        if gallery is not session.gallery or offline != self.offline:
            session.thumbnails.refresh()
            session.set_gallery(gallery)
        self.problems, self.offline, self._notes = update.problems, offline, notes
        before, self._indexed = self._indexed, gallery
        self._rest("idle", changed=gallery is not before)

    def _failed(self, error: Exception) -> None:
        self.session.report(error)
        self._rest("idle")

    def _ended(self, collection: Collection) -> None:
        unfinished = self.session.collection is collection and self.session.indexing != "idle"
        if unfinished and not self.session.bulk.has(TITLE):
            self._rest("paused")

    def _rest(self, state: IndexState, *, changed: bool = True) -> None:
        self._looked = time.monotonic()
        self.session.set_indexing(state)
        if changed:
            self.session.index_changed.emit()


def _under_way(preset: Preset) -> IndexState:
    """Searching need not wait for the kernels of a slow descriptor, since it is indexed last."""
    quick = preset.without([one for one in preset.descriptors if one.slow])
    return "running" if Collection.is_compiled(quick if quick.weighted else preset) else "compiling"


def _stored(collection: Collection, _: OnProgress) -> tuple[Gallery, tuple[Problem, ...]]:
    return collection.gallery(), collection.problems()


def _has_changed(collection: Collection, name: str, offline: Sequence[Path], _: OnProgress) -> bool:
    paths = collection.folder / name, *collection.folders
    expected = (path for path in paths if not any(map(path.is_relative_to, offline)))
    return collection.offline_folders() != offline or not all(map(os.path.exists, expected))


def _notes_of_online(update: Update, folders: Folders, offline: Sequence[Path]) -> tuple[str, ...]:
    """With several folders, each note starts with the one that it is about."""
    away = tuple(f"{folder}: " if folders.several else "" for folder in offline)
    return tuple(note for note in update.notes if not note.startswith(away))


def _away(folders: Sequence[Path]) -> str:
    verb, indexes = ("is", "its index") if len(folders) == 1 else ("are", "their indexes")
    text = f"offline or empty. Nothing was dropped, and {indexes} can still be searched."
    return f"{' and '.join(map(str, folders))} {verb} {text}" if folders else ""


def _titles(descriptors: Sequence[Descriptor]) -> str:
    return ", ".join(f"“{descriptor.title}”" for descriptor in descriptors)


def _wait(awaited: Sequence[Descriptor], seconds: float) -> str:
    return (
        f"Indexing for {_titles(awaited)} will take about {duration(seconds)}. "
        "Until then, searches use what is ready."
    )
