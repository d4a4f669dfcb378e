"""The three panes under the header, whose ends follow the widths of the outer two."""

from PySide6.QtCore import QByteArray, QEvent, QObject
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from cbir_gui.gui.header.bar import HeaderBar
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.widgets.controls import action

#: The sidebar's least share of the width, so that a large window has a larger query.
SIDEBAR_SHARE = 0.19


class Panes(QSplitter):
    def __init__(
        self, parent: QWidget, header: HeaderBar, picker: QWidget, middle: QWidget, sidebar: QWidget
    ) -> None:
        super().__init__(parent, childrenCollapsible=False, handleWidth=1)
        self._header, self._picker, self._sidebar = header, picker, sidebar
        #: As it was last seen, so that the tabs stay put while the picker comes and goes.
        self._picker_width = max(272, picker.minimumWidth())
        self._least_sidebar = sidebar.minimumWidth()
        self._needs_picker = self._needs_sidebar = True
        self.show_picker = action(self, "Show the Pic&ker", None, "F3", checkable=True)
        self.show_sidebar = action(self, "Show the &Query and Weights", None, "F4", checkable=True)
        for pane in (picker, middle, sidebar):
            self.addWidget(pane)
            pane.installEventFilter(self)
        self.setStretchFactor(1, 1)
        self.setSizes([self._picker_width, 700, 320])
        for switch in (self.show_picker, self.show_sidebar):
            switch.setChecked(True)
            switch.toggled.connect(self._show)

    def set_needs(self, *, picker: bool, sidebar: bool) -> None:
        """What the current tab has any use for."""
        self._needs_picker, self._needs_sidebar = picker, sidebar
        self._show()

    def remember(self, settings: Settings) -> None:
        settings.set("picker-width", self._picker_width)
        settings.set("panels", bytes(self.saveState().data()).hex())

    def recall(self, settings: Settings) -> None:
        self._picker_width = settings.get("picker-width", self._picker_width)
        self.restoreState(QByteArray.fromHex(settings.get("panels", "").encode()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._sidebar.setMinimumWidth(max(self._least_sidebar, round(self.width() * SIDEBAR_SHARE)))
        super().resizeEvent(event)

    def eventFilter(self, pane: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            if self._picker.isVisible():
                self._picker_width = self._picker.width()
            self._header.align(self._picker_width, self._sidebar.width())
        return False

    def _show(self) -> None:
        self._picker.setVisible(self.show_picker.isChecked() and self._needs_picker)
        self._sidebar.setVisible(self.show_sidebar.isChecked() and self._needs_sidebar)
