"""Which view is in front and where the keyboard is, as the user goes from job to job."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from cbir_gui.gui.large.zoom import STEP
from cbir_gui.gui.widgets.controls import action
from cbir_gui.gui.widgets.tiles import TileGrid
from cbir_gui.gui.workspace import Workspace

BY_KEY = Qt.FocusReason.ShortcutFocusReason


class Navigation(QObject):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self.space, self.session = space, space.session
        #: Only the first folder opens on the tab that the window was left on.
        self._has_begun = False
        make = partial(action, space)
        self.to_tabs = [
            make(f"&{title}", partial(self._go_to_tab, tab), f"Ctrl+{at}" if at else "Ctrl+Shift+B")
            for at, (title, tab) in enumerate(space.titled_tabs.items())
        ]
        self.to_pictures = make("&Go to the Pictures", self._go_to_pictures, "Alt+1")
        self.to_weights = make("Go to the &Weights", self._go_to_weights, "Alt+2")
        go = partial(self._go, self._selected_box)
        self.to_search = make("Search by Words or &Name", go, QKeySequence.StandardKey.Find)
        self._connect()

    def _connect(self) -> None:
        space, session = self.space, self.session
        space.zoom_in.triggered.connect(lambda: self._zoom(1))
        space.zoom_out.triggered.connect(lambda: self._zoom(-1))
        space.search_box.filtered.connect(self._go_to_pictures)
        space.sidebar.query.view.words_clicked.connect(self.to_search.trigger)
        space.header.tabs.tabBarClicked.connect(self._follow_click)
        space.browse.wanted.connect(partial(self._go_to_tab, space.browse))
        space.browse.grid.activated.connect(self._bring_picker_along)
        space.picker.grid.activated.connect(self._show_search)
        space.large.finished.connect(self._leave_large)
        session.enlargement_wanted.connect(self._enlarge)
        session.results_wanted.connect(self._show_results)
        session.collection_changed.connect(self._begin)

    def _enlarge(self, name: str) -> None:
        """From the grid in which the picture was pointed at or chosen, or else from the results."""
        space = self.space
        grids = [grid for grid in space.views.findChildren(TileGrid) if grid.isVisible()]
        pointed = [(grid, grid.hovered) for grid in grids if grid.underMouse()]
        chosen = [(grid, grid.current) for grid in grids if grid.hasFocus()]
        by_key = any(grid.has_keyboard for grid in grids)
        places = chosen if by_key else [*pointed, *chosen]
        places += [(grid, grid.current) for grid in grids if space.tabs.isAncestorOf(grid)]
        grid, index = next(
            ((grid, at) for grid, at in places if at is not None and grid.name_of(at) == name),
            (space.results.grid, space.results.grid.index_of(name)),
        )
        space.large.open(name, grid, index, alone=space.browse.isAncestorOf(grid))
        space.setCurrentWidget(space.large)
        space.large.setFocus()

    def _begin(self) -> None:
        """With no query to go back to, there is nothing to see but the pictures."""
        space = self.space
        space.setCurrentWidget(space.views)
        if self.session.collection and not (
            self.session.query or self.session.settings.get("query", "")
        ):
            space.tabs.setCurrentWidget(space.browse)
            self.session.browsing.post(self._focus_browse)
        elif self.session.collection and self._has_begun:
            space.tabs.setCurrentWidget(space.results)
        self._has_begun = True

    def _focus_browse(self) -> None:
        if (page := self.space.browse.pages.currentWidget()) and page.isVisible():
            page.setFocus()

    def _show_results(self) -> None:
        """The keyboard comes along from a tab that is left."""
        space = self.space
        focus = space.window().focusWidget()
        by_key = isinstance(focus, TileGrid) and focus.has_keyboard
        comes_along = focus is not None and (
            focus is space.search_box or space.browse.isAncestorOf(focus)
        )
        space.show_tab(space.results)
        if comes_along:
            space.results.setFocus(BY_KEY if by_key else Qt.FocusReason.OtherFocusReason)

    def _bring_picker_along(self, index: int) -> None:
        grid = self.space.picker.grid
        grid.refit()
        if (there := grid.index_of(self.space.browse.grid.name_of(index))) is not None:
            grid.current = there
            grid.scroll_to(there, -grid.height() / 3)

    def _show_search(self) -> None:
        """A pick must be seen to do something, so it leaves a tab that has no use for it."""
        space = self.space
        if space.tabs.currentWidget() in (space.workbench["Evaluate"], space.workbench["Audit"]):
            space.show_tab(space.results)

    def _leave_large(self) -> None:
        space = self.space
        grid = space.large.grid
        space.setCurrentWidget(space.views)
        if grid and grid.isVisible():
            grid.setFocus(Qt.FocusReason.OtherFocusReason)
            if grid.current is not None:
                grid.reveal(grid.current)
                if len(grid.selection.names) == 1:
                    grid.selection.choose(grid.current)

    def _zoom(self, step: int) -> None:
        space = self.space
        if space.currentWidget() is space.large:
            space.large.zoom_by(STEP**step)
        elif space.tabs.currentWidget() is space.browse:
            space.browse.zoom(step)
        else:
            space.results.tile_size.step(step)

    def _follow_click(self, index: int) -> None:
        """Or a keyboard that goes out of sight would land on whichever button is next."""
        space = self.space
        tab, focus = space.tabs.widget(index), space.window().focusWidget()
        if tab and focus and tab is not space.tabs.currentWidget():
            space.show_tab(tab)
            if not focus.isVisible():
                self._go_to_tab(tab, Qt.FocusReason.MouseFocusReason)

    def _go_to_tab(self, tab: QWidget, reason: Qt.FocusReason = BY_KEY) -> None:
        space = self.space
        space.show_tab(tab)
        grids = (grid for grid in tab.findChildren(TileGrid) if grid.isVisible())
        # A page that stands in for a grid hands the keyboard on when the grid comes.
        waiting = space.browse.nothing if tab is space.browse else space.header.tabs
        target: QWidget = next(grids, waiting)
        target.setFocus(reason)

    def _go_to_pictures(self) -> None:
        space = self.space
        if space.tabs.currentWidget() in space.wide_tabs:
            self._go_to_tab(space.browse)
        else:
            self._go(lambda: space.picker.grid, space.panes.show_picker)

    def _go_to_weights(self) -> None:
        space = self.space
        if space.tabs.currentWidget() is space.workbench["Duplicates"]:
            space.show_tab(space.results)
        self._go(space.sidebar.preset.weights.first, space.panes.show_sidebar)

    def _selected_box(self) -> QWidget:
        """It gets the query's words back, to be changed or typed over."""
        box, query = self.space.search_box, self.session.query
        if query and not box.text():
            box.setText(query.first.words)
        box.selectAll()
        return box

    def _go(self, target: Callable[[], QWidget], show_panel: QAction | None = None) -> None:
        self.space.setCurrentWidget(self.space.views)
        if show_panel:
            show_panel.setChecked(True)
        target().setFocus(BY_KEY)
