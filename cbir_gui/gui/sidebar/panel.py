"""The right sidebar, which scrolls when the window is too short for it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from cbir_gui.gui.actions.opening import OpeningActions
from cbir_gui.gui.controllers.assembly import Controllers
from cbir_gui.gui.sidebar.preset_panel import PresetPanel
from cbir_gui.gui.sidebar.query_panel import QueryPanel
from cbir_gui.gui.widgets.controls import column, framed

#: In pixels. A smaller font saves no room, since sliders and buttons keep their height.
LEAST_LINE = 15


class Sidebar(QScrollArea):
    def __init__(self, controllers: Controllers, opening: OpeningActions) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.query = QueryPanel(controllers.history, opening)
        self.preset = PresetPanel(controllers)
        layout = column(self.query, self.preset, spacing=12)
        layout.setStretch(0, 1000)  # The picture takes all it may before the sliders get any slack.
        layout.setStretch(1, 1)
        self.setWidget(content := framed(layout))
        needed = content.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(needed, self.fontMetrics().averageCharWidth() * 42))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.preset.weights.set_room(self.height() / max(self.fontMetrics().height(), LEAST_LINE))
