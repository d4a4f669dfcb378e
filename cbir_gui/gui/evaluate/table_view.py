"""A table of a report, as tall as its rows. A row about a query can be clicked to run it."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from cbir_gui.gui.style.theme import scaled_font
from cbir_gui.gui.widgets.keys import ENTER_NAME
from cbir_gui.gui.widgets.painting import paint_thumbnail
from cbir_gui.gui.widgets.text import printable, tooltip
from cbir_gui.gui.work.thumbnails import Thumbnails
from cbir_gui.values import Number, QueryRef, Table

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

#: A longer table scrolls by itself.
MOST_ROWS = 60
THUMBNAIL = QSize(54, 36)
PADDING = 8
INTERVAL = re.compile(r"[0-9.]*–[0-9.]*")


class TableModel(QAbstractTableModel):
    def __init__(self, table: Table, parent: QTableView) -> None:
        super().__init__(parent)
        self.header = [printable(heading) for heading in table.header]
        self.rows = [row for group in table.groups for row in group]
        self.texts = replace(table, rows=self.rows).texts
        # An interval is text in the table, and figures to the eye.
        self.figures = [
            numeric or all(INTERVAL.fullmatch(cells[column]) for cells in self.texts)
            for column, numeric in enumerate(table.numeric)
        ]
        self.alignments = [
            Qt.AlignmentFlag.AlignVCenter
            | (Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft)
            for numeric in self.figures
        ]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.rows[index.row()][index.column()]
        if role == Role.DisplayRole:
            return self.texts[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            return self.alignments[index.column()]
        if role == Role.FontRole and isinstance(cell, Number) and cell.best:
            return scaled_font(bold=True)
        if role == Role.ToolTipRole and isinstance(cell, str):
            return tooltip(cell)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.DisplayRole:
            return self.header[section]
        return self.alignments[section] if role == Role.TextAlignmentRole else None


class PictureBeforeName(QStyledItemDelegate):
    def __init__(
        self, thumbnails: Thumbnails, name_of_row: Callable[[int], str], parent: QTableView
    ) -> None:
        super().__init__(parent)
        self.thumbnails, self.name_of_row = thumbnails, name_of_row

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
        option.decorationSize = THUMBNAIL + QSize(4, 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        box = QRectF(0, 0, THUMBNAIL.width(), THUMBNAIL.height())
        box.moveTo(option.rect.left() + PADDING, option.rect.center().y() + 1 - box.height() / 2)
        painter.save()
        paint_thumbnail(painter, box, self.thumbnails, self.name_of_row(index.row()))
        painter.restore()


class TableView(QTableView):
    chosen = Signal(QueryRef)

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
        self._model = TableModel(table, self)
        self.setModel(self._model)
        self.setAccessibleName(printable(table.title))
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setStyleSheet("QTableView::item { padding: 0 5px; }")
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self._row_height = self.fontMetrics().height() + PADDING
        self._indent = 0
        if table.links:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.setAccessibleDescription(f"{ENTER_NAME} runs the query of the current row.")
            self.clicked.connect(self._choose)

    def show_pictures(self, thumbnails: Thumbnails, name_of: Callable[[QueryRef], str]) -> None:
        """Put the picture of each row's query before its name."""
        links = self.table.links
        delegate = PictureBeforeName(thumbnails, lambda row: name_of(links[row]), self)
        self.setItemDelegateForColumn(0, delegate)
        thumbnails.arrived.connect(self.viewport().update)
        self._row_height = max(self._row_height, THUMBNAIL.height() + 6)
        self._indent = THUMBNAIL.width() + 2 * PADDING

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.table.links and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.table.links[index.row()])

    def _wrapped(self, text: str, width: int) -> int:
        """A cell's height. Qt's own hint leaves out the padding, and so loses last words."""
        box = QRect(0, 0, width - 2 * PADDING - 2, 0)
        filled = self.fontMetrics().boundingRect(box, Qt.TextFlag.TextWordWrap, text)
        return filled.height() + PADDING

    def _fit(self) -> None:
        """Share the width among the columns, wrap what is too long, and take the height."""
        room, header = self.viewport().width(), self.horizontalHeader()
        shown = self._model.texts[:MOST_ROWS]
        advance = self.fontMetrics().horizontalAdvance
        wanted = [
            max(map(advance, column)) + 2 * PADDING + 6
            for column in zip(self._model.header, *shown, strict=True)
        ]
        wanted[0] += self._indent
        widths = _shared(wanted, self._model.figures, room)
        for column, width in enumerate(widths):
            header.resizeSection(column, width)
        self.verticalHeader().setDefaultSectionSize(self._row_height)
        wraps = any(width < want for width, want in zip(widths, wanted, strict=True))
        for row, cells in enumerate(shown):
            wrapped = max(map(self._wrapped, cells, widths)) if wraps else 0
            self.setRowHeight(row, max(self._row_height, wrapped))
        bar = self.horizontalScrollBar().sizeHint().height() if sum(widths) > room else 0
        rows = sum(map(self.rowHeight, range(len(shown))))
        self.setFixedHeight(header.sizeHint().height() + rows + bar + 2 * self.frameWidth())


def _shared(wanted: list[int], numeric: list[bool], room: int) -> list[int]:
    """Widths that fill ``room``. The widest text gives way first, and figures never do."""
    for limit in range(min(max(wanted), room), 80, -10):
        widths = [w if fixed else min(w, limit) for w, fixed in zip(wanted, numeric, strict=True)]
        if sum(widths) <= room:
            break
    else:
        widths = wanted
    spare = max(0, room - sum(widths)) // len(widths)
    widths = [width + spare for width in widths]
    widths[0] += max(0, room - sum(widths))
    return widths
