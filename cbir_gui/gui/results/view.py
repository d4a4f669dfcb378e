"""The Results tab."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QFocusEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSpinBox, QStackedWidget

from cbir_gui.gui.controllers.live_search import LiveSearch
from cbir_gui.gui.picks import PickedQuery
from cbir_gui.gui.results.grid import ResultsGrid
from cbir_gui.gui.results.nothing import NoResults
from cbir_gui.gui.results.prediction import PredictionCard
from cbir_gui.gui.widgets.controls import action, button, column, framed, row
from cbir_gui.gui.widgets.empty import EmptyState
from cbir_gui.gui.widgets.text import PlainLabel, counted
from cbir_gui.gui.widgets.tile_size import TileSize
from cbir_gui.values import Results

MOST_HITS = 1000
#: A search that ends sooner needs no word about it.
PATIENCE_MS = 400
#: In a narrower pane, the headline's detail goes under it.
ONE_LINE_DIGITS = 72
OTHER_WORDS = "Other words may find more."


class ResultsView(QStackedWidget):
    def __init__(self, search: LiveSearch, *ways_to_start: QAction) -> None:
        super().__init__()
        self.search, self.session = search, search.session
        tip = "Show copies of one picture, and a RAW file with its JPEG, as one tile."
        self.fold = action(self, "F&old Copies", None, "Ctrl+J", "copies", tip=tip, checkable=True)
        self.fold.toggled.connect(search.set_fold_copies)
        self.fold_versions = action(
            self, "Fold &Versions Too", None, "Ctrl+Shift+J", checkable=True
        )
        self.fold_versions.toggled.connect(search.set_fold_versions)
        # Versions fold only along with copies, so the one button always tells whether any do.
        self.fold_versions.toggled.connect(lambda on: self.fold.setChecked(True) if on else None)
        self.fold.toggled.connect(lambda on: None if on else self.fold_versions.setChecked(False))
        self.unfold = action(self, "Show or &Hide Folded Files", self._unfold, "E")
        self.unfold.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.more = action(
            self, "&More Results", lambda: self._step(10), "Ctrl+]", short="Show the nearest anyway"
        )
        self.fewer = action(self, "Fe&wer Results", lambda: self._step(-10), "Ctrl+[")

        self.headline = PlainLabel("", "heading")
        self.detail = PlainLabel("", "muted", wrap=True)
        self.detail.setMinimumWidth(1)  # A long class name must not widen the window.
        self.top = QSpinBox(maximum=MOST_HITS, singleStep=5, prefix="Top ")
        self.top.setSpecialValueText("All")
        self.top.setToolTip("Type a number, or 0 for results that go on as you scroll.")
        self.top.setKeyboardTracking(False)
        self.top.setAccessibleName("Number of results")
        self.tile_size = TileSize()
        self.tile_width = self.tile_size.slider
        self.prediction = PredictionCard()
        self.notes = PlainLabel("", "muted", wrap=True)
        self.grid = ResultsGrid(self.session)
        self.nothing = NoResults(search, *ways_to_start)
        self.grid.addAction(self.unfold)
        self.far = EmptyState("search", "", "", self.more)
        #: The query whose hits the user wants to see, though none is close.
        self._shown_anyway: PickedQuery | None = None
        self._lay_out()

        self._slow = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._slow.timeout.connect(lambda: self.detail.setText("Searching…"))
        self.top.valueChanged.connect(search.set_top)
        self.tile_width.valueChanged.connect(self._size_tiles)
        self.grid.set_tile_width(self.tile_size.pixels)
        bar = self.grid.verticalScrollBar()
        for moved in (bar.valueChanged, bar.rangeChanged):
            moved.connect(self._fill)
        self.grid.moved.connect(lambda index: self.session.choose_hit(self.grid.hits[index]))
        self.grid.activated.connect(lambda at: self.session.search_from(self.grid.name_of(at)))
        self.session.interactive.changed.connect(self._watch)
        self.session.results_changed.connect(self._show)
        self.session.classes_changed.connect(self._show)
        self.session.hit_changed.connect(self._follow_hit)
        self._query = self.session.query
        self._focus_reason = Qt.FocusReason.OtherFocusReason

    def _lay_out(self) -> None:
        size, fold = self.tile_size, button(self.fold, "icon")
        self._summary = row(self.headline, self.detail, grow=self.detail)
        bar = row(self._summary, size, self.top, fold, spacing=10, grow=self._summary)
        header = column(bar, self.prediction, self.notes, margins=(16, 8, 13, 0))
        self._found = framed(column(header, self.grid, spacing=5, grow=self.grid))
        self.addWidget(self.nothing)
        self.addWidget(self._found)
        self.addWidget(self.far)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_roomy = self.width() >= self.fontMetrics().horizontalAdvance("0") * ONE_LINE_DIGITS
        directions = QBoxLayout.Direction
        self._summary.setDirection(directions.LeftToRight if is_roomy else directions.TopToBottom)
        self._summary.setSpacing(10 if is_roomy else 0)
        self._size_tiles()

    def _size_tiles(self) -> None:
        self.grid.set_tile_width(self.tile_size.pixels)
        self._fill()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """It holds the keyboard for a grid that has no hits yet."""
        self._focus_reason = event.reason()
        self._hand_over_focus()

    def _hand_over_focus(self) -> None:
        if self.hasFocus() and self.grid.isVisible():
            self.grid.setFocus(self._focus_reason)

    def _step(self, change: int) -> None:
        if change > 0 and self.currentWidget() is self.far:
            self._shown_anyway = self._query
            self._show()
        else:
            self.top.setValue(max(1, self.search.cutoff + change))

    def _fill(self) -> None:
        """Ask for the hits of what is in view, and of a page beyond it."""
        columns = self.width() / (self.tile_size.pixels + self.grid.tiles.style.gap)
        page = round((columns + 1) * (self.height() / self.grid.tiles.row_height + 1))
        last = max(self.grid.visible(), default=0)
        is_scrolled = self.grid.verticalScrollBar().value() > 0
        self.search.reach(last + page if is_scrolled else page, page * 3 // 2)

    def _unfold(self) -> None:
        grid = self.grid
        pointed = grid.hovered if grid.underMouse() and not grid.has_keyboard else None
        index = (grid.current or 0) if pointed is None else pointed
        if grid.hits and grid.hits[index].copies:
            grid.toggle_folding(index)
        else:
            self.session.notify("Choose a hit that has files folded into it first.")

    def _watch(self) -> None:
        if not self.search.pending:
            self._slow.stop()
        elif not self._slow.isActive():
            self._slow.start()

    def _show(self) -> None:
        results, answer = self.session.results, self.search.answer
        query = answer.query if answer else None
        judge = self.session.judge(query)
        before, self._query = self._query, query
        is_same = bool(query and before and query.first is before.first)
        with self.grid.gliding(self.session.glides and is_same):
            self.grid.show_hits(results or Results(), judge, answer.aspects if answer else {})
        if not is_same:
            self.grid.verticalScrollBar().setValue(0)
            self.grid.current = None
            self.grid.selection.select()
        elif query is not before and self.grid.current is not None:
            # The hit that was marked has left the list, and the next one takes its turn.
            self.session.choose_hit(self.grid.hits[self.grid.current])
        is_far = results and results.nothing_close and query is not self._shown_anyway
        self.setCurrentWidget(self.far if is_far else self._found if results else self.nothing)
        self._slow.stop()
        self._hand_over_focus()
        if not (results and answer):
            return
        goes_on = not self.search.number and len(results) >= self.search.top
        headline, detail = "Best first" if goes_on else counted(len(results), "result"), ""
        if precision := judge.precision(results[: self.search.cutoff]):
            headline, detail = precision.headline, precision.detail
        if results.nothing_close:
            headline, detail = "Nothing is close", "These are only the least far."
            is_growing = results.coverage.pending and self.session.indexing == "running"
            advice = "The search goes on as more are indexed." if is_growing else OTHER_WORDS
            remarks = results.coverage.note if is_growing else answer.remarks
            self.far.explain(headline + " so far" * bool(is_growing), f"{remarks} {advice}")
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.prediction.show_prediction(results.prediction)
        self.notes.setText(answer.remarks)
        self.notes.setVisible(bool(self.notes.text()))
        self._follow_hit()

    def _follow_hit(self) -> None:
        """The best hit is chosen by default, and gets no ring until the user chooses it."""
        hit, grid = self.session.hit, self.grid
        if grid.current is not None and grid.hits[grid.current] is hit:
            return
        if hit in grid.hits and (grid.current is not None or hit.rank > 1 or grid.has_keyboard):
            grid.current = grid.hits.index(hit)
        else:
            grid.current = None
        grid.redraw()
