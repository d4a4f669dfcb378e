"""An open collection: the picker, the tabs and the sidebar, or the large view in their place."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from cbir_gui.gui.actions.exchange import ExchangeActions
from cbir_gui.gui.actions.handing_over import OwnDrops
from cbir_gui.gui.actions.opening import OpeningActions
from cbir_gui.gui.actions.picture_menu import PictureActions
from cbir_gui.gui.browse.grid import ShelfGrid
from cbir_gui.gui.browse.state import BrowseState
from cbir_gui.gui.browse.tab import BrowseTab
from cbir_gui.gui.controllers.assembly import Controllers
from cbir_gui.gui.header.bar import HeaderBar
from cbir_gui.gui.header.limit import LimitLine
from cbir_gui.gui.header.search_box import SearchBox
from cbir_gui.gui.header.words import WordQueries
from cbir_gui.gui.large.view import LargeView
from cbir_gui.gui.late_tab import WORKBENCH, LateTab
from cbir_gui.gui.panes import Panes
from cbir_gui.gui.picker.panel import Picker
from cbir_gui.gui.results.view import ResultsView
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.side_by_side.view import SideBySide
from cbir_gui.gui.sidebar.panel import Sidebar
from cbir_gui.gui.tray.strip import TrayStrip
from cbir_gui.gui.widgets.controls import action, column, framed

#: The tabs that are of use only with classes. They are in the menu all the same.
NEEDING_CLASSES = ("Evaluate", "Audit")


class Workspace(QStackedWidget):
    def __init__(self, parent: QWidget, controllers: Controllers) -> None:
        super().__init__(parent)
        window = parent.window()
        self.session = session = controllers.session
        self.picture = PictureActions(window, controllers.tray, session.enlargement_wanted.emit)
        self.opening = opening = OpeningActions(window, controllers.loader)
        self.exchange = ExchangeActions(window, controllers.presets)
        self._make_actions()

        self.browsed = BrowseState(session)
        self.search_box = SearchBox(self.browsed, WordQueries(controllers.presets), self)
        self.limits = LimitLine(session)
        tools = self.choose_classes, self.limits.limit
        self.header = HeaderBar(session, opening.folders, self.search_box, *tools)
        self.picker = Picker(self.browsed)
        self.browse = BrowseTab(self.browsed, controllers.search)
        self.results = ResultsView(controllers.search, opening.file, opening.paste)
        self.side_by_side = SideBySide(controllers, opening.file, opening.paste)
        self.workbench = {title: LateTab(session, title) for title in WORKBENCH}
        self.sidebar = Sidebar(controllers, opening)
        self.tray = TrayStrip(controllers.tray)
        OwnDrops(window, self.sidebar)
        self.large = LargeView(session, self.picture, self.zoom_out, self.zoom_in)
        self._lay_out()
        self._connect()
        self._follow_tab()

    def _make_actions(self) -> None:
        make, keys = partial(action, self), QKeySequence.StandardKey
        self.zoom_in = make("&Zoom In", None, keys.ZoomIn, "zoom-in")
        self.zoom_in.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.zoom_out = make("Zoom &Out", None, keys.ZoomOut, "zoom-out")
        ask = self.session.labels_wanted.emit
        self.choose_classes = make("Choose C&lasses…", ask, "Ctrl+Shift+C", "tag")
        self.glide = make("Animate t&he Tiles", None, "Shift+F4", checkable=True)
        self.glide.setChecked(True)
        toggle = lambda: self.shelf_grid.toggle_look()  # noqa: E731
        self.whole_look = make("Show or Hide the R&est of a Look", toggle, "Ctrl+Shift+G")

    @property
    def shelf_grid(self) -> ShelfGrid:
        """The one that the current tab has."""
        return self.browse.grid if self.tabs.currentWidget() is self.browse else self.picker.grid

    def show_tab(self, tab: QWidget) -> None:
        self.setCurrentWidget(self.views)
        self.tabs.setCurrentWidget(tab)

    def remember(self, settings: Settings) -> None:
        self.panes.remember(settings)
        for key, switch in self._switches.items():
            settings.set(key, switch.isChecked())
        settings.set("tab", self.tabs.currentIndex() - 1)
        settings.set("hits", self.results.top.value())
        settings.set("tile-width", self.results.tile_width.value())
        settings.set("browse-width", self.browse.tile_width.slider.value())

    def recall(self, settings: Settings) -> None:
        self.panes.recall(settings)
        for key, switch in self._switches.items():
            switch.setChecked(settings.get(key, switch.isChecked()))
        # Tabs are counted from Results. A "top" of 20 was saved without the user having set it.
        self.tabs.setCurrentIndex(settings.get("tab", 0) + 1)
        top = settings.get("top", 20)
        self.results.top.setValue(settings.get("hits", 0 if top == 20 else top))
        for key, width in (
            ("tile-width", self.results.tile_width),
            ("browse-width", self.browse.tile_width.slider),
        ):
            width.setValue(settings.get(key, width.value()))

    @property
    def _switches(self) -> dict[str, QAction]:
        return {
            "picker": self.panes.show_picker,
            "sidebar": self.panes.show_sidebar,
            "glide": self.glide,
            "fold-copies": self.results.fold,
            "fold-versions": self.results.fold_versions,
            "class-colors": self.browse.colors,
        }

    def _lay_out(self) -> None:
        self.tabs = QStackedWidget()
        views = {"Browse": self.browse, "Results": self.results, "Side by side": self.side_by_side}
        self.titled_tabs = {**views, **self.workbench}
        #: They take the picker's room, so their widths must not count while it shows.
        self.wide_tabs = self.browse, self.workbench["Duplicates"]
        for tab in self.wide_tabs:
            tab.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # From the outside in, since Qt styles all of a widget's children anew each time it moves.
        outer, inner = column(spacing=0), column(spacing=0)
        self.views, middle = framed(outer), framed(inner, "canvas")
        self.addWidget(self.views)
        self.addWidget(self.large)
        outer.addWidget(self.header)
        for part in (self.limits, self.tabs, self.tray):
            inner.addWidget(part, part is self.tabs)
        for title, view in self.titled_tabs.items():
            self.tabs.addWidget(view)
            self.header.tabs.addTab(title)
        # Last, as Tab visits widgets in the order in which they join the window.
        self.panes = Panes(self.views, self.header, self.picker, middle, self.sidebar)
        outer.addWidget(self.panes, 1)

    def _connect(self) -> None:
        session = self.session
        views = self.results, self.picker, self.browse, self.side_by_side, self.sidebar, self.tray
        for view in views:
            self.picture.serve_grids(view)
        self.header.tabs.currentChanged.connect(self.tabs.setCurrentIndex)
        for changed in (self.tabs.currentChanged, session.classes_changed):
            changed.connect(self._follow_tab)
        self.glide.toggled.connect(partial(setattr, session, "glides"))
        self.browsed.shelved.connect(lambda: self.whole_look.setEnabled(self.shelf_grid.has_looks))
        self.results.tile_width.valueChanged.connect(self.side_by_side.grid.set_tile_width)
        self.side_by_side.grid.set_tile_width(self.results.tile_width.value())
        for tab in self.workbench.values():
            tab.wanted.connect(partial(self.show_tab, tab))
            tab.built.connect(self.picture.serve_grids)

    def _follow_tab(self) -> None:
        bar, current = self.header.tabs, self.tabs.currentWidget()
        bar.blockSignals(True)
        for tab in map(self.workbench.__getitem__, NEEDING_CLASSES):
            is_useful = self.session.classes.labels is not None or tab is current
            bar.setTabVisible(self.tabs.indexOf(tab), is_useful)
        bar.setCurrentIndex(self.tabs.currentIndex())
        bar.blockSignals(False)
        bar.updateGeometry()
        self.panes.set_needs(
            picker=current not in self.wide_tabs,
            sidebar=current is not self.workbench["Duplicates"],
        )
