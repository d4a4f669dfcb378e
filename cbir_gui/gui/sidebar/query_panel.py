"""The query: its picture, its box and its marks, with back and forward."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from cbir_gui.gui.actions.opening import OpeningActions
from cbir_gui.gui.controllers.history import History
from cbir_gui.gui.picks import Pick
from cbir_gui.gui.sidebar.marks import Marks
from cbir_gui.gui.sidebar.query_view import QueryView
from cbir_gui.gui.widgets.controls import STRETCH, action, button, column, row
from cbir_gui.gui.widgets.text import ElidedLabel, PlainLabel
from cbir_gui.gui.work.images import Pyramid

TITLE = "Loading the query"
LONG_SIDE = 768
PREVIEW_SIDE = 96
NO_QUERY = "Double-click a picture to search."
WORDS = "Click your words to change them."


class QueryPanel(QWidget):
    def __init__(self, history: History, opening: OpeningActions) -> None:
        super().__init__()
        self.history = history
        self.session = session = history.session
        self._pick: Pick | None = None
        make, keys = partial(action, self), QKeySequence.StandardKey
        self.back = make("&Back", partial(history.go, -1), keys.Back, "back")
        self.forward = make("&Forward", partial(history.go, 1), keys.Forward, "forward")
        self.undo = make("&Undo Mark", history.undo, keys.Undo, "undo")
        tip = "Or drag a box on the query. Arrow keys move it, and with Shift they resize it."
        self.region = make(
            "Search for a Re&gion", self._toggle_region, "Ctrl+B", "crop", tip=tip, checkable=True
        )
        self.clear = make("&Clear Marks", lambda: self._change(more=(), less=()), "Ctrl+Shift+Z")
        self.view = QueryView()
        self.name = ElidedLabel()
        self.label = ElidedLabel("", "muted")
        self.label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.marks = Marks(session)
        self._undo = button(self.undo, "icon")
        tools = self.back, self.forward, self.region, opening.paste, opening.file
        buttons = (button(each, "icon") for each in tools)
        heading = row(PlainLabel("Query", "heading"), STRETCH, self._undo, *buttons, spacing=1)
        heading.setContentsMargins(14, 5, 9, 0)
        caption = row(self.name, self.label, grow=self.name)
        picture = column(self.view, caption, spacing=6, margins=(14, 5, 14, 0))
        # A long name gives way before the class does.
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.label.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.label.setMaximumWidth(8 * self.fontMetrics().height())
        layout = column(heading, picture, self.marks, spacing=0)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetMinAndMaxSize)
        self.setLayout(layout)

        self.view.region_drawn.connect(lambda region: self._change(region=region))
        session.query_changed.connect(self._show)
        session.classes_changed.connect(self._show)
        session.thumbnails.arrived.connect(self._show_preview)
        session.thumbnails.outdated.connect(self._follow_files)
        self._show()

    def _show(self) -> None:
        query = self.session.query
        pick = query.first if query else None
        self.name.setText((WORDS if pick.words else pick.title) if pick else NO_QUERY)
        self.label.setText(self.session.classes.of(pick.name) if pick else "")
        self.view.show_region(query.region if query else None)
        self.region.setChecked(bool(query and query.region))
        self.clear.setEnabled(bool(query and (query.more or query.less)))
        self.back.setEnabled(self.history.can_go(-1))
        self.forward.setEnabled(self.history.can_go(1))
        self.undo.setEnabled(len(self.history.entry) > 1)
        self._undo.setVisible(bool(query and query.is_refined))
        if pick is not self._pick:
            self._pick = pick
            self._load(pick)

    def _follow_files(self) -> None:
        """A query that could not be loaded gets another try, since its drive may be back."""
        self.view.set_aspect(self.session.thumbnails.aspect)
        if self.view.picture is None and not self.session.browsing.has(TITLE):
            self._load(self._pick)

    def _load(self, pick: Pick | None) -> None:
        self.session.browsing.stop(TITLE)
        self.region.setEnabled(False)
        self.view.show_preview(None)
        self._show_preview()
        self.view.show_words(pick.words if pick else "")
        if pick and pick.picture is not None:
            load = partial(Pyramid.load, pick.picture, LONG_SIDE)
            # The search reports a query that cannot be read, so it need not be said twice.
            self.session.browsing.start(TITLE, lambda _: load(), self._loaded, lambda _: None)

    def _show_preview(self) -> None:
        if self._pick and self.view.picture is None and (name := self._pick.thumbnail_name):
            self.view.show_preview(self.session.thumbnails.get(name, PREVIEW_SIDE))

    def _loaded(self, picture: Pyramid) -> None:
        self.view.show_picture(picture)
        self.region.setEnabled(True)

    def _change(self, **changes: Any) -> None:
        assert self.session.query is not None
        self.session.set_query(replace(self.session.query, **changes))

    def _toggle_region(self) -> None:
        if self.region.isChecked():
            self.view.draw_middle()
            self.view.setFocus(Qt.FocusReason.ShortcutFocusReason)
        else:
            self._change(region=None)
