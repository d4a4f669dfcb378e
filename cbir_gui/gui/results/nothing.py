"""Why a view of the results is empty, and what to do about it."""

from PySide6.QtGui import QAction

from cbir_gui.gui.controllers.live_search import LiveSearch
from cbir_gui.gui.widgets.controls import action
from cbir_gui.gui.widgets.empty import NO_PICTURES, NOT_INDEXED, EmptyState
from cbir_gui.values import Scope


class NoResults(EmptyState):
    """``ways_to_start`` are offered while there is no query."""

    def __init__(self, search: LiveSearch, *ways_to_start: QAction) -> None:
        session = search.session
        classes = action(session, "Choose classes…", session.labels_wanted.emit)
        super().__init__("search", "", "", classes, *ways_to_start)
        self.search = search
        for changed in (session.results_changed, session.gallery_changed, session.indexing_changed):
            changed.connect(self._show)
        session.interactive.changed.connect(self._show)

    def _show(self) -> None:
        session = self.search.session
        if session.results:
            return
        bare = session.gallery is not None and not session.gallery.names
        unlabeled = bool(session.preset.classifier and not session.classes.labels and session.query)
        self.explain(*self._reason(bare, unlabeled))
        self.buttons[0].setVisible(unlabeled)
        for each in self.buttons[1:]:
            each.setVisible(session.query is None and not bare)

    def _reason(self, bare: bool, unlabeled: bool) -> tuple[str, str]:
        search, session = self.search, self.search.session
        if bare:
            return NO_PICTURES
        if session.query is None:
            return (
                "Pick a picture",
                "Double-click one on the left, drop one here, or type what it shows above.",
            )
        if unlabeled:
            text = "It learns each class from labeled pictures, and this collection has none yet."
            return "This preset needs classes", text
        if search.refusal:
            return "No results", search.refusal
        if search.pending and session.indexing in ("idle", "paused"):
            return "Searching…", ""
        if session.indexing == "compiling":
            text = "The search is being compiled for this computer. This happens only once."
            return "Getting ready", f"{text} Meanwhile, you can browse."
        if session.indexing == "running":
            return "Getting ready", "Results appear here as soon as the first pictures are indexed."
        if session.results is None:
            return NOT_INDEXED
        if session.scope != Scope():
            return "No results", "No other picture is within the limit."
        return "No results", "The collection has no other pictures."
