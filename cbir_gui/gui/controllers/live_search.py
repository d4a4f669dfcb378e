"""Searches again whenever anything that the results depend on has changed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cbir_gui.errors import CbirError
from cbir_gui.gui.picks import PickedQuery
from cbir_gui.gui.session import Session
from cbir_gui.progress import OnProgress
from cbir_gui.values import Results, Serving

TITLE = "Searching"
#: Unless a number is set, precision is given for so many hits, and at least as many are found.
USUAL_TOP = 20


@dataclass(frozen=True, eq=False)
class Answer:
    query: PickedQuery
    serving: Serving
    results: Results
    #: The same search, for another ``preset`` or ``top``.
    repeat: Callable[..., Results]
    #: It differs between two answers if a descriptor alone could find other hits for them.
    edition: int
    #: The width over the height of each picture in the results.
    aspects: dict[str, float]

    @property
    def remarks(self) -> str:
        """Where the results are not what the preset and its sliders would lead one to expect."""
        region = self.serving.region_note if self.query.region else ""
        return " ".join(filter(None, (*self.results.notes, self.serving.note, region)))


class LiveSearch:
    """``answer`` is what lies behind the results, and ``refusal`` says why there are none."""

    def __init__(self, session: Session) -> None:
        self.session = session
        #: How many hits the user has asked for. At 0, they fill the pane and go on as it scrolls.
        self.number = 0
        self.fold_copies = self.fold_versions = False
        self._page = self._reach = self._asked = 0
        self.answer: Answer | None = None
        self.refusal = ""
        self._edition = 0
        self._serving: Serving | None = None
        session.collection_changed.connect(self._forget)
        session.query_changed.connect(self._search_anew)
        session.scope_changed.connect(self._search_anew)
        session.preset_changed.connect(self._search_again)
        session.index_changed.connect(self._follow_index)
        session.classes_changed.connect(self._follow_classes)
        session.not_duplicates_changed.connect(self._fold_anew)

    @property
    def pending(self) -> bool:
        return self.session.interactive.has(TITLE)

    @property
    def top(self) -> int:
        """How many hits the results show, if there are so many."""
        return self.number or max(USUAL_TOP, self._page, self._reach)

    @property
    def cutoff(self) -> int:
        """How many of them count as the answer, whatever the size of the window."""
        return self.number or USUAL_TOP

    def set_top(self, number: int) -> None:
        self.number = number
        self._search_again()

    def reach(self, count: int, page: int | None = None) -> None:
        """A view needs ``count`` hits of this query, and a ``page`` of them for any other."""
        self._page = self._page if page is None else page
        if count > self._asked and not self.number:
            self._reach = count * 3 // 2
            if self.answer and (self.pending or len(self.answer.results) >= self._asked):
                self._search_again()

    def set_fold_copies(self, fold_copies: bool) -> None:
        self.fold_copies = fold_copies
        self._search_anew()

    def set_fold_versions(self, fold_versions: bool) -> None:
        self.fold_versions = fold_versions
        self._search_anew()

    def _forget(self) -> None:
        self._serving = None

    def _fold_anew(self) -> None:
        if self.fold_copies:
            self._search_again()

    def _follow_classes(self) -> None:
        if self.session.preset.classifier:
            self._search_anew()

    def _search_anew(self) -> None:
        """What is under way answers another question now, so it is dropped."""
        query = self.session.query
        if not (query and self.answer and query.first is self.answer.query.first):
            self._reach = 0
        self.session.interactive.stop(TITLE)
        self._follow_index()

    def _follow_index(self) -> None:
        self._edition += 1
        self._search_again()

    def _search_again(self) -> None:
        """All that the search needs is taken here, on the GUI thread, so that it cannot change."""
        session, before, edition = self.session, self._serving, self._edition
        collection, query, preset = session.collection, session.query, session.preset
        # A first search now would compile in this process, and hold the GIL for seconds.
        if collection is None or query is None or (session.indexing == "compiling" and not before):
            self._show(None)
            return
        self._asked = self.top
        search = partial(
            collection.search,
            [pick.source for pick in query.like],
            top=self.top,
            unlike=[pick.source for pick in query.less],
            region=query.region,
            scope=session.scope,
            fold_copies=self.fold_copies,
            fold_versions=self.fold_versions,
            labels=session.classes.source,
            compute=False,
        )

        def work(progress: OnProgress) -> Answer | None:
            if not len(collection):
                return None
            serving = collection.serving(preset, None if query.has_words else before)
            results = search(preset=serving.preset, progress=progress)
            names = (name for hit in results for name in (hit.name, *hit.copies))
            return Answer(query, serving, results, search, edition, collection.aspects(names))

        session.interactive.start(TITLE, work, self._show, self._fail, interrupt=False)

    def _show(self, answer: Answer | None, refusal: str = "") -> None:
        same = bool(answer and self.answer and answer.query is self.answer.query)
        self.answer, self.refusal = answer, refusal
        self._serving = answer.serving if answer else self._serving
        self.session.set_results(answer.results if answer else None, keep_hit=same)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, CbirError):
            self._show(None, str(error))
        else:
            self._show(None, "The search failed.")
            self.session.report(error)
