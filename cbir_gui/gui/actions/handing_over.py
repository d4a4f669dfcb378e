"""Pictures as files for another application, by the clipboard or by a drag."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QDrag, QDropEvent, QGuiApplication, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from cbir_gui.gui.files import addresses, path_text
from cbir_gui.gui.style.theme import scaled_font, theme
from cbir_gui.gui.widgets.painting import paint_tag, paint_thumbnail
from cbir_gui.gui.widgets.tiles import TileGrid

DRAGGED_SIZE = 96, 72


def copy_as_files(paths: Sequence[str]) -> None:
    """A file manager or a mail program pastes the files, and a text field their paths."""
    data = _as_files(listed := addresses(paths))
    data.setData("x-special/gnome-copied-files", b"copy\n" + listed)
    data.setText(path_text(paths))
    QGuiApplication.clipboard().setMimeData(data)


def drag_away(grid: TileGrid, paths: Sequence[str]) -> None:
    """Only a copy is offered: after a move, the other application would delete the files."""
    drag = QDrag(grid)
    drag.setMimeData(_as_files(addresses(paths)))
    drag.setPixmap(_dragged_picture(grid, len(paths)))
    drag.setHotSpot(QPoint(-8, -8))
    drag.exec(Qt.DropAction.CopyAction)


class OwnDrops(QObject):
    """Pictures from a grid become the query only if dropped on it, not by a slip of the hand."""

    def __init__(self, window: QWidget, query: QWidget) -> None:
        super().__init__(window)
        self._window, self._query = window, query
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QDropEvent) and isinstance(event.source(), TileGrid)):
            return False
        point = self._query.mapFrom(self._window, event.position().toPoint())
        is_wanted = self._query.isVisible() and self._query.rect().contains(point)
        if event.type() == QEvent.Type.Drop and is_wanted:
            return False
        event.setAccepted(is_wanted or event.type() == QEvent.Type.DragEnter)
        return True


def _as_files(listed: bytes) -> QMimeData:
    data = QMimeData()
    data.setData("text/uri-list", listed.replace(b"\n", b"\r\n") + b"\r\n")
    return data


def _dragged_picture(grid: TileGrid, count: int) -> QPixmap:
    ratio, box = grid.devicePixelRatioF(), QRectF(0, 0, *DRAGGED_SIZE)
    picture = QPixmap((box.size() * ratio).toSize())
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        paint_thumbnail(painter, box, grid.thumbnails, grid.current_name() or "")
        if count > 1:
            painter.setFont(scaled_font(0.9, bold=True))
            paint_tag(painter, box, f"{count:,}", theme().colors.accent_fill)
    return picture
