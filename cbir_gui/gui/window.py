"""The main window. It only puts the views together."""

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from cbir_gui.gui.controllers.assembly import Controllers
from cbir_gui.gui.dialogs.about import NAME
from cbir_gui.gui.dialogs.labels import LabelsDialog
from cbir_gui.gui.menus import fill_menu_bar
from cbir_gui.gui.navigation import Navigation
from cbir_gui.gui.notices import Notices
from cbir_gui.gui.session import Session
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.status import StatusBar
from cbir_gui.gui.style.icons import icon
from cbir_gui.gui.style.theme import SCHEMES, theme
from cbir_gui.gui.welcome import Welcome
from cbir_gui.gui.widgets.text import printable
from cbir_gui.gui.workspace import Workspace

#: About the height that the system adds, which would push the status bar off a small screen.
TITLE_BAR = 32


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        choice = self.settings.get("theme", "system")
        theme().choose(choice if choice in SCHEMES else "system")
        self.setWindowIcon(icon("cbir-gui"))
        self.setAcceptDrops(True)

        self.session = session = Session(self)
        self.controllers = Controllers(session)
        self.pages = QStackedWidget()
        self.setCentralWidget(self.pages)
        self.workspace = Workspace(self.pages, self.controllers)
        self.navigation = Navigation(self.workspace)
        self.welcome = Welcome(self.workspace.opening)
        self.status = StatusBar(self.controllers.indexer)
        self.setStatusBar(self.status)
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(self.workspace)
        self.notices = Notices(self.pages)
        self._needing_folder = fill_menu_bar(
            self, self.navigation, self.status, self.notices.dismiss
        )

        session.noticed.connect(self.notices.show)
        session.collection_changed.connect(self._show_collection)
        session.labels_wanted.connect(self._ask_for_labels)
        self._show_collection()
        self.resize(1280, min(720, self.screen().availableSize().height() - TITLE_BAR))
        self.restoreGeometry(QByteArray.fromHex(self.settings.get("geometry", "").encode()))
        self.workspace.recall(self.settings)

    def _show_collection(self) -> None:
        collection = self.session.collection
        self.pages.setCurrentWidget(self.workspace if collection else self.welcome)
        self.setWindowTitle(
            f"{printable(collection.folders.title)} – {NAME}" if collection else NAME
        )
        (self.workspace.picker.grid if collection else self.welcome).setFocus()
        self.notices.close_all()
        for each in self._needing_folder:
            each.setEnabled(collection is not None)

    def _ask_for_labels(self) -> None:
        LabelsDialog(self, self.session.classes.source, self.controllers.labeling.choose).open()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.controllers.indexer.refresh_if_due()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.notices.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        # Were a proposed move accepted, the other application would delete its file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.workspace.opening.take(event.mimeData(), "Dropped picture")

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.remember()
        self.workspace.remember(self.settings)
        self.settings.set("geometry", bytes(self.saveGeometry().data()).hex())
        self.settings.set("theme", theme().choice)
        self.settings.save()
        self.session.close(patience=0)
