"""The state that all views share. They read it, change it through its methods, and listen."""

import gc
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, filterfalse
from pathlib import Path
from typing import Literal, TypeVar

from PySide6.QtCore import QObject, Signal

from cbir_gui.absent import why_absent
from cbir_gui.collection import Collection
from cbir_gui.errors import CbirError
from cbir_gui.gui.picks import Pick, PickedQuery
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.work.lanes import Call, Lane
from cbir_gui.gui.work.thumbnails import Thumbnails
from cbir_gui.progress import OnProgress
from cbir_gui.values import Classes, Descriptor, Gallery, Hit, Judge, Preset, Results, Scope

T = TypeVar("T")
#: "paused" is after the user has stopped it, until they ask for it again.
IndexState = Literal["idle", "compiling", "running", "paused"]


@dataclass(frozen=True)
class Notice:
    """A message. It replaces the one before it on the same ``topic``; no text withdraws that.

    One with a topic stays until it is closed, and one without fades.
    """

    text: str
    topic: str
    error: bool
    buttons: tuple[tuple[str, Call], ...]


class Session(QObject):
    #: A collection is about to open, or to close. Each carries that collection's ``Settings``.
    entering = Signal(object)
    leaving = Signal(object)
    collection_changed = Signal()
    gallery_changed = Signal()
    indexing_changed = Signal()
    #: The index has grown, or has been brought up to date.
    index_changed = Signal()
    preset_changed = Signal()
    classes_changed = Signal()
    scope_changed = Signal()
    query_changed = Signal()
    results_changed = Signal()
    hit_changed = Signal()
    #: A view wants the results to be seen.
    results_wanted = Signal()
    #: A view wants the picture of this name to be seen large.
    enlargement_wanted = Signal(object)
    #: A view wants the user to say where labels come from.
    labels_wanted = Signal()
    #: Something needs a model that is not installed: the model, and what to do once it is.
    model_wanted = Signal(object, object)
    #: How many pictures are selected.
    selection_changed = Signal(int)
    #: Pictures have gone to the Trash, or have come back.
    files_moved = Signal()
    #: Groups were marked as not duplicates, or brought back.
    not_duplicates_changed = Signal()
    noticed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.collection: Collection | None = None
        #: None until the folder has been looked at.
        self.gallery: Gallery | None = None
        self.indexing: IndexState = "idle"
        #: The chosen preset with the sliders' weights and the re-ranking switch.
        self.preset = Collection.preset("default")
        self.classes = Classes()
        self.scope = Scope()
        self.query: PickedQuery | None = None
        self.results: Results | None = None
        self.hit: Hit | None = None
        self._hit_was_chosen = False
        #: The slow descriptors, while only they are left to index.
        self.awaited: tuple[Descriptor, ...] = ()
        #: Whether tiles glide to their new places.
        self.glides = True
        #: Stops the indexing, if there is any, and gives the call that resumes it.
        self.interrupt_indexing: Callable[[], Call | None] = lambda: None

        #: Long work, which takes its turn, with progress and Stop in the status bar.
        self.bulk = Lane("bulk", low_priority=True)
        self.interactive = Lane("interactive")
        #: Filtering, large pictures and plots, which a search should not have to wait for.
        self.browsing = Lane("browsing")
        #: Short work that goes on when the collection is closed, such as saving a file.
        self.errands = Lane("errands")
        #: The map, which must wait neither for indexing nor make anything else wait.
        self.mapping = Lane("mapping", low_priority=True)
        self.lanes = self.bulk, self.interactive, self.browsing, self.mapping, self.errands
        self.thumbnails = Thumbnails()
        for worker in (*self.lanes, self.thumbnails):
            worker.setParent(self)
            worker.failed.connect(self.report)

    @property
    def opened(self) -> Collection:
        """The collection, for what is offered only while one is open."""
        assert self.collection is not None
        return self.collection

    @property
    def title(self) -> str:
        """The name of the open folder, or those of several."""
        return self.collection.folders.title if self.collection else ""

    @property
    def settings(self) -> Settings:
        return Settings.of(*self.opened.folders)

    def notify(
        self, text: str, topic: str = "", *buttons: tuple[str, Call], error: bool = False
    ) -> None:
        self.noticed.emit(Notice(text, topic, error, buttons))

    def report(self, error: BaseException) -> None:
        """Show an error. One that the user cannot have caused is logged too."""
        text = str(error)
        if reason := why_absent(error):
            text = reason
        elif not isinstance(error, CbirError):
            logging.getLogger(__name__).error("Unexpected error", exc_info=error)
            text = (
                f"Something went wrong ({type(error).__name__}: {error}). "
                "Help > Show Log has the details."
            )
        self.notify(text, "error", error=True)

    def start_at_once(
        self,
        title: str,
        work: Callable[[OnProgress], T],
        done: Callable[[T], object] | None = None,
        ended: Call | None = None,
    ) -> None:
        """Long work on files, which neither waits for the index nor replaces other such work."""
        resume = self.interrupt_indexing()

        def end() -> None:
            for call in filter(None, (resume, ended)):
                call()

        titles = (f"{title} ({number})" if number > 1 else title for number in count(1))
        self.bulk.start(next(filterfalse(self.bulk.has, titles)), work, done, ended=end)

    def pick(self, image: str | Path) -> Pick:
        """A picture of the collection by its name, or any file by its absolute path."""
        path = self.opened.folder / image
        name = self.opened.folders.name_of(path)
        return Pick(path, self.short(name) if name else path.name, name)

    def short(self, name: str) -> str:
        """The name of a picture or a subfolder, as it is shown."""
        return self.collection.folders.short(name) if self.collection else name

    def search_from(self, image: str | Path, *, show: bool = True) -> None:
        """Make a picture the query, and with ``show`` bring the results to the front."""
        self.set_query(PickedQuery(self.pick(image)))
        if show:
            self.results_wanted.emit()

    def mark(self, name: str, *, like: bool) -> None:
        """Ask for more, or less, like a picture."""
        if self.query:
            self.set_query(self.query.marked(self.pick(name), like=like))
        elif like:
            self.search_from(name)

    def judge(self, query: PickedQuery | None) -> Judge:
        examples = [query.first.name, *query.names] if query else []
        return self.classes.judge(examples, self.gallery, self.scope)

    def remember(self) -> None:
        if self.collection:
            self.leaving.emit(self.settings)

    def set_collection(self, collection: Collection | None) -> None:
        """Whoever holds anything of the collection before lets go on ``collection_changed``."""
        self.remember()
        for lane in (self.bulk, self.interactive, self.browsing, self.mapping):
            lane.stop()
        if before := self.collection:
            self.errands.start(f"Closing {before.folders}", lambda _: before.close())
        self.collection = None
        self.set_query(None)
        self.set_results(None)
        if collection:
            # The preset is recalled first, so that indexing starts with the right descriptors.
            self.entering.emit(Settings.of(*collection.folders))
        self.collection = collection
        self.thumbnails.use(
            collection.thumbnail if collection else None,
            collection.stand_in if collection else None,
        )
        self.set_gallery(None)
        self.set_scope(Scope())
        self.set_classes(Classes())
        self.collection_changed.emit()
        if before:
            gc.collect()  # The plots that were drawn are cycles, too old for the short sweeps.

    def set_gallery(self, gallery: Gallery | None) -> None:
        self.gallery = gallery
        self.gallery_changed.emit()

    def set_indexing(self, state: IndexState) -> None:
        self.indexing, self.awaited = state, ()
        self.indexing_changed.emit()

    def set_preset(self, preset: Preset) -> None:
        self.preset = preset
        self.preset_changed.emit()

    def set_classes(self, classes: Classes) -> None:
        self.classes = classes
        self.classes_changed.emit()

    def set_scope(self, scope: Scope) -> None:
        if scope != self.scope:
            self.scope = scope
            self.scope_changed.emit()

    def set_query(self, query: PickedQuery | None) -> None:
        self.query = query
        self.query_changed.emit()

    def set_results(self, results: Results | None, *, keep_hit: bool = False) -> None:
        """``hit`` becomes the best one, unless one that the user chose is to be kept."""
        self.results = results
        hits = results or Results()
        kept = self.hit.name if keep_hit and self._hit_was_chosen and self.hit else None
        before, self.hit = self.hit, next((hit for hit in hits if hit.name == kept), None)
        self._hit_was_chosen = self.hit is not None
        if self.hit is None and hits:
            self.hit = hits[0]
        self.results_changed.emit()
        if not (keep_hit and before and self.hit and before.name == self.hit.name):
            self.hit_changed.emit()

    def choose_hit(self, hit: Hit) -> None:
        self._hit_was_chosen = True
        if hit is not self.hit:
            self.hit = hit
            self.hit_changed.emit()

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self.lanes) or self.thumbnails.busy

    def close(self, patience: float = 10.0) -> bool:
        """Stop all work, and say whether every thread ended within ``patience`` seconds."""
        for worker in (*self.lanes, self.thumbnails):
            worker.close()
        threads = [lane.worker for lane in self.lanes] + self.thumbnails.threads
        deadline = time.monotonic() + patience
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)
