"""The tray as a strip of small pictures. It takes no room while it is empty."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.actions.copying import copy_to_folder
from cbir_gui.gui.controllers.tray import Tray
from cbir_gui.gui.tray.contact_sheet import write_contact_sheet
from cbir_gui.gui.widgets.controls import action, button, column, menu_button, row
from cbir_gui.gui.widgets.painting import SHADE, paint_badge, paint_thumbnail
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.gui.widgets.short_grid import ShortGrid
from cbir_gui.gui.widgets.text import PlainLabel, counted
from cbir_gui.gui.widgets.tile_layout import TileStyle

LISTS = "A path on each line (*.txt);;Spreadsheets (*.csv)"


class TrayGrid(ShortGrid):
    """A tile's name is its absolute path, as it may be of any collection."""

    def __init__(self, tray: Tray) -> None:
        super().__init__(tray.session.thumbnails, TileStyle(64, gap=6, margin=6), "Tray")
        self.tray = tray
        self.activated.connect(lambda index: tray.session.search_from(self.name_of(index)))

    def name_of(self, index: int) -> str:
        return self.tray.paths[index]

    def all_names(self) -> Iterable[str]:
        return self.tray.paths

    def use_control(self, index: int, point: QPointF) -> bool:
        box = self.box(index)
        is_on_cross = point.x() > box.right() - 20 and point.y() < box.top() + 20
        if is_on_cross:
            self.tray.remove([self.name_of(index)])
        return is_on_cross

    def paint_tile(self, painter: QPainter, index: int, box: QRectF) -> None:
        name = self.tray.session.pick(self.name_of(index)).thumbnail_name
        paint_thumbnail(painter, box, self.thumbnails, name or "")
        if index == self.hovered:
            paint_badge(painter, box.right() - 10, box.top() + 10, "close", SHADE, 8)


class TrayStrip(QFrame):
    def __init__(self, tray: Tray) -> None:
        super().__init__()
        self.tray, self.session = tray, tray.session
        self.setProperty("role", "strip")
        self.setAcceptDrops(True)
        make = partial(action, self)
        self.shown = make("&Show the Tray", None, "Shift+F3", checkable=True)
        self.shown.setChecked(True)
        self.as_files = make("Copy to a &Folder…", self._copy, "Alt+Shift+F")
        self.as_list = make("Save as a &List…", self._write_list, "Alt+Shift+L")
        self.as_sheet = make("Save as a &Contact Sheet…", self._write_sheet, "Alt+Shift+C")
        self.empty = make("&Empty the Tray", self._empty, "Alt+Shift+E", short="Empty")
        self.exports = self.as_files, self.as_list, self.as_sheet
        (exports := Menu(self)).addActions(self.exports)

        self.grid = TrayGrid(tray)
        self.count = PlainLabel("", "caption")
        title = column(PlainLabel("Tray", "heading"), self.count, spacing=0)
        tools = menu_button(exports, "", "Export"), button(self.empty, "flat")
        self.setLayout(
            row(title, self.grid, *tools, spacing=4, margins=(16, 4, 8, 2), grow=self.grid)
        )
        tray.changed.connect(self._show)
        tray.added.connect(self._show_newest)
        self.shown.toggled.connect(self._show)
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.grid.selection.names:
            self._remove(self.grid.selection.in_order())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is not self.grid and event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        dropped = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        self.tray.add(
            [str(path) for path in dropped if path.suffix.lower() in Collection.EXTENSIONS]
        )

    def _show(self) -> None:
        paths = self.tray.paths
        self.grid.arrange([len(paths)])
        self.count.setText(counted(len(paths), "picture"))
        self.setVisible(bool(paths) and self.shown.isChecked())
        for each in (*self.exports, self.empty):
            each.setEnabled(bool(paths))

    def _show_newest(self) -> None:
        if not self.shown.isChecked():
            self.session.notify(f"The tray has {counted(len(self.tray.paths), 'picture')}.")
        elif self.grid.count:
            self.grid.reveal(self.grid.count - 1)

    def _empty(self) -> None:
        self._remove(self.tray.paths)

    def _remove(self, paths: list[str]) -> None:
        text = f"Took {counted(len(paths), 'picture')} out of the tray. No file is changed."
        self.session.notify(text, "", ("Undo", self.tray.remove(paths)))

    def _copy(self) -> None:
        copy_to_folder(self.window(), self.session, self.tray.paths)

    def _write_list(self) -> None:
        paths, session = self.tray.paths, self.session
        if file := files.ask_save_file(self, "Save the Tray as a List", "tray.txt", LISTS):
            session.errands.start(
                f"Saving {file}",
                lambda _: Collection.write_list([*map(Path, paths)], file),
                lambda _: session.notify(f"Saved {counted(len(paths), 'path')} to {file}."),
            )

    def _write_sheet(self) -> None:
        paths, session, title = self.tray.paths, self.session, "Save the Tray as a Contact Sheet"
        if file := files.ask_save_file(self, title, "contact sheet.pdf", "PDF (*.pdf)"):

            def tell(unreadable: int) -> None:
                rest = f" {unreadable:,} could not be read." if unreadable else ""
                session.notify(f"Saved {counted(len(paths), 'picture')} to {file}.{rest}")

            work = partial(write_contact_sheet, paths, file, session.opened.thumbnail)
            session.start_at_once("Making the contact sheet", work, tell)
