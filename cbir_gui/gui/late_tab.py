"""The workbench's tabs, which are built after the window is up, so as not to delay it."""

from collections.abc import Callable
from pkgutil import resolve_name

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import column
from cbir_gui.gui.widgets.popup_menu import Menu

WORKBENCH = {
    "Inspect": "cbir_gui.gui.inspect.tab:InspectTab",
    "Evaluate": "cbir_gui.gui.evaluate.tab:EvaluateTab",
    "Duplicates": "cbir_gui.gui.duplicates.tab:DuplicatesTab",
    "Audit": "cbir_gui.gui.audit.tab:AuditTab",
}


class LateTab(QWidget):
    """``menu`` lists the actions of the tab, and using one of them brings the tab forward."""

    wanted = Signal()
    built = Signal(QWidget)

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.menu = Menu(f"&{title}", self)
        session.gallery_changed.connect(self._load)

    def _load(self) -> None:
        if self.content is None and self.session.gallery:
            name = WORKBENCH[self.title]
            self.session.browsing.start(name, lambda _: resolve_name(name), self._build)

    def _build(self, make: Callable[[Session], QWidget]) -> None:
        self.content = make(self.session)
        self._layout.addWidget(self.content)
        for each in self.content.actions():
            self.menu.addAction(each)
            (QMenu.menuInAction(each) or each).triggered.connect(self.wanted)
        self.built.emit(self.content)
