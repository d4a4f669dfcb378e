"""The folder's name over the picker, the tabs over the views, the search box over the query."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QTabBar, QToolButton, QWidget

from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import STRETCH, button, column, framed, menu_button, row
from cbir_gui.gui.widgets.text import ElidedLabel


class _Title(ElidedLabel):
    """A click on the folder's name opens the menu of the button beside it."""

    def __init__(self, opener: QToolButton) -> None:
        super().__init__("", "heading")
        self._opener = opener
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._opener.menu().popup(self._opener.mapToGlobal(self._opener.rect().bottomLeft()))


class HeaderBar(QWidget):
    def __init__(self, session: Session, folders: QMenu, box: QWidget, *tools: QAction) -> None:
        super().__init__()
        opener = menu_button(folders, "folder", "Folders")
        self.title = _Title(opener)
        name = opener, self.title
        self._folder = framed(row(*name, spacing=2, margins=(6, 0, 4, 0), grow=self.title))
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Views")
        self._box = framed(row(box, margins=(12, 0, 12, 0)))
        buttons = (button(each, "icon") for each in tools)
        layout = row(self._folder, self.tabs, STRETCH, *buttons, self._box, spacing=0)
        layout.setContentsMargins(0, 2, 0, 0)
        for end, least in (self._folder, 14), (self._box, 24):
            end.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            end.setMinimumWidth(self.fontMetrics().averageCharWidth() * least)
            layout.setStretchFactor(end, 1000)
        rule = framed(row(), "rule")
        rule.setFixedHeight(1)
        self.setLayout(column(layout, rule, spacing=0))
        session.collection_changed.connect(lambda: self.title.setText(session.title))

    def align(self, left: int, right: int) -> None:
        """With panels of these widths below its ends."""
        self._folder.setMaximumWidth(max(left, self._folder.minimumWidth()))
        self._box.setMaximumWidth(max(right, self._box.minimumWidth()))
