"""The Browse tab."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from cbir_gui.gui.browse.class_filter import class_filter
from cbir_gui.gui.browse.grid import ShelfGrid
from cbir_gui.gui.browse.map_grid import MapGrid
from cbir_gui.gui.browse.mapper import Mapper
from cbir_gui.gui.browse.state import ARRANGEMENTS, BrowseState
from cbir_gui.gui.controllers.live_search import LiveSearch
from cbir_gui.gui.widgets.controls import action, button, column, row
from cbir_gui.gui.widgets.empty import NO_PICTURES, NOT_INDEXED, EmptyState
from cbir_gui.gui.widgets.text import OptionalLabel, counted
from cbir_gui.gui.widgets.tile_size import TileSize
from cbir_gui.gui.widgets.tiles import TileGrid

MAP = "map"
MODES = {**ARRANGEMENTS, MAP: "Map"}


class BrowseTab(QWidget):
    #: One of its actions needs it to be seen.
    wanted = Signal()

    def __init__(self, state: BrowseState, search: LiveSearch) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self.on_map = False
        self.mapper = Mapper(state)
        self.modes = QTabBar(expanding=False, usesScrollButtons=False)
        self.modes.setProperty("role", "pills")
        self.modes.setAccessibleName("Arrangement")
        for title in MODES.values():
            self.modes.addTab(title)
        self.remark = OptionalLabel("", "muted")
        self.label = class_filter(state)
        self.tile_width = TileSize()
        self._make_actions()
        self._map_tools = [button(self.lasso, "flat"), button(self.colors, "flat")]
        self._map_tools += [button(each, "icon") for each in (self._farther, self._nearer)]
        self.grid = ShelfGrid(state, small=False)
        self.map = MapGrid(self.mapper, search)
        self.nothing = EmptyState("picture")
        self.pages = QStackedWidget()
        for page in (self.grid, self.map, self.nothing):
            self.pages.addWidget(page)
        self.label.setMinimumContentsLength(10)
        tools = self.label, *self._map_tools, self.tile_width
        bar = row(self.modes, self.remark, *tools, margins=(12, 7, 15, 0), grow=self.remark)
        self.setLayout(column(bar, self.pages, spacing=4))

        self.modes.currentChanged.connect(lambda at: self.show_mode([*MODES][at]))
        self.tile_width.slider.valueChanged.connect(self._size_tiles)
        self.lasso.toggled.connect(self.map.set_lasso)
        self.colors.toggled.connect(self.map.color_classes)
        self.map.lasso_ended.connect(partial(self.lasso.setChecked, False))
        session = self.session
        for changed in (
            *(state.chosen, state.shelved, self.mapper.changed),
            *(session.mapping.changed, session.indexing_changed),
        ):
            changed.connect(self._show)
        session.entering.connect(lambda settings: self._use_map(settings.get("on-map", False)))
        session.leaving.connect(lambda settings: settings.set("on-map", self.on_map))
        self._show()

    def _make_actions(self) -> None:
        choice = partial(action, self, checkable=True)
        self.by_folder = choice("Arrange by &Folder", partial(self.show_mode, "folder"), "Alt+3")
        self.by_date = choice("Arrange by &Date", partial(self.show_mode, "date"), "Alt+4")
        tip = "Put pictures that look alike together."
        self.by_look = choice("Arrange by Loo&k", self._toggle_looks, "Ctrl+G", tip=tip)
        self.as_map = choice("&Map", self._toggle_map, "Alt+5")
        tip = "Search only among the pictures that you draw around."
        self.lasso = choice(
            "Limit with a La&sso", self._open_map, "Alt+6", "lasso", short="Lasso", tip=tip
        )
        self.colors = choice(
            "&Color the Classes", self._open_map, "Alt+7", "looks", short="Classes"
        )
        self._nearer = action(self, "Zoom In", partial(self.zoom, 1), "", "zoom-in")
        self._farther = action(self, "Zoom Out", partial(self.zoom, -1), "", "zoom-out")

    @property
    def shown_grid(self) -> TileGrid:
        return self.map if self.on_map else self.grid

    def show_mode(self, mode: str) -> None:
        if mode != MAP and mode != self.state.arrangement:
            self.state.arrange(mode)
        self._use_map(mode == MAP)

    def zoom(self, step: int) -> None:
        if self.on_map:
            self.map.zoom(step)
        else:
            self.tile_width.step(step)

    def showEvent(self, event: QShowEvent) -> None:
        self.mapper.watch(self.on_map)

    def hideEvent(self, event: QHideEvent) -> None:
        self.mapper.watch(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_tiles()

    def _size_tiles(self) -> None:
        if self.tile_width.pixels != self.grid.tiles.style.width:
            self.grid.set_tile_width(self.tile_width.pixels)

    def _toggle_looks(self) -> None:
        self.show_mode("look" if self.by_look.isChecked() else "folder")

    def _toggle_map(self) -> None:
        self.show_mode(self.state.arrangement if self.on_map and self.isVisible() else MAP)
        self.wanted.emit()

    def _open_map(self) -> None:
        self.show_mode(MAP)
        self.wanted.emit()

    def _use_map(self, on_map: bool) -> None:
        self.on_map = on_map
        self.lasso.setChecked(on_map and self.lasso.isChecked())
        self.mapper.watch(on_map and self.isVisible())
        self._show()

    def _show(self) -> None:
        mode, has_classes = MAP if self.on_map else self.state.arrangement, self.label.count() > 1
        self.modes.blockSignals(True)
        self.modes.setCurrentIndex([*MODES].index(mode))
        self.modes.blockSignals(False)
        choices = self.by_folder, self.by_date, self.by_look, self.as_map
        for each, its_mode in zip(choices, MODES, strict=True):
            each.setChecked(its_mode == mode)
        self.colors.setEnabled(has_classes)
        for tool in self._map_tools:
            tool.setVisible(self.on_map and tool.defaultAction().isEnabled())
        self.tile_width.setVisible(not self.on_map)
        reason = self._why_empty()
        self.nothing.explain(*reason or ("", ""))
        self.pages.setCurrentWidget(self.nothing if reason else self.shown_grid)
        self.remark.setText("" if reason else self._remark())

    def _remark(self) -> str:
        if self.on_map and self.mapper.busy:
            return "Redrawing…"
        count = self.map.count if self.on_map else self.state.shelf.count
        return self.state.remark or counted(count, "picture")

    def _why_empty(self) -> tuple[str, str] | None:
        session, state = self.session, self.state
        if session.gallery is not None and not session.gallery.names:
            return NO_PICTURES
        if self.on_map and not self.mapper.map:
            if session.indexing == "paused" and not self.mapper.busy:
                return NOT_INDEXED
            return "Drawing the map…", "Pictures that look alike by the sliders will lie together."
        if not self.on_map and not state.shelf.count and state.remark:
            return state.why_none
        return None
