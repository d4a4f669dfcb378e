"""The frame that all dialogs share."""

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QLayout,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from cbir_gui.errors import CbirError
from cbir_gui.gui.widgets.controls import Item, column
from cbir_gui.gui.widgets.text import PlainLabel, printable, tooltip
from cbir_gui.gui.work.lanes import Call


class Dialog(QDialog):
    """A heading, a sentence, what ``fill`` adds, and a row of buttons."""

    def __init__(self, parent: QWidget, title: str, text: str, *, close: str = "Cancel") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.heading = PlainLabel(title, "title")
        self.text = PlainLabel(text, "muted", wrap=True)
        self.text.setMinimumWidth(self.fontMetrics().averageCharWidth() * 58)
        self._body = column(spacing=10, margins=(0, 6, 0, 8))
        self.remark = PlainLabel("", "muted", wrap=True)
        self.remark.hide()
        self._buttons = QDialogButtonBox()
        self._buttons.addButton(close, QDialogButtonBox.ButtonRole.RejectRole)
        self._buttons.rejected.connect(self.reject)
        items = self.heading, self.text, self._body, self.remark, self._buttons
        layout = column(*items, margins=(20, 18, 20, 16))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
        self.setLayout(layout)

    def fill(self, *items: Item) -> None:
        self._body.addLayout(column(*items, spacing=10))

    def explain(self, remark: str) -> None:
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))
        if self.isVisible():
            self._make_room()

    def showEvent(self, event: QShowEvent) -> None:
        self._make_room()
        super().showEvent(event)

    def _make_room(self) -> None:
        """Qt's least size leaves out the lines that wrap, which would squeeze the controls."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def add_button(self, text: str, run: Call, *, primary: bool = False) -> QPushButton:
        """A primary button closes the dialog once ``run`` has succeeded."""
        roles = QDialogButtonBox.ButtonRole
        made = QPushButton(text)
        made.setProperty("role", "primary" if primary else "plain")
        self._buttons.addButton(made, roles.AcceptRole if primary else roles.ActionRole)
        made.setDefault(primary)

        def click() -> None:
            try:
                run()
            except CbirError as error:
                self.explain(str(error))
            else:
                if primary:
                    self.accept()

        made.clicked.connect(click)
        return made


def form(parent: QWidget, title: str, text: str, fields: Mapping[str, QWidget]) -> Dialog:
    rows = QFormLayout()
    for name, field in fields.items():
        field.setAccessibleName(name)
        rows.addRow(name, field)
    dialog = Dialog(parent.window(), title, text)
    dialog.fill(rows)
    return dialog


def confirm(parent: QWidget, title: str, text: str, verb: str, run: Call) -> None:
    dialog = Dialog(parent, title, text)
    dialog.add_button(verb, run, primary=True)
    dialog.open()


class PlainTable(QTreeWidget):
    """Rows of plain text. The first column takes the room that the others leave."""

    def __init__(self, accessible_name: str, header: Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.setHeaderLabels(header)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setMinimumSize(self.fontMetrics().averageCharWidth() * 96, 240)
        self.header().setStretchLastSection(False)
        self.header().setMaximumSectionSize(self.minimumWidth() * 2 // 3)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def set_rows(self, rows: Iterable[Sequence[str]]) -> None:
        self.clear()
        for cells in rows:
            item = QTreeWidgetItem(self, [printable(cell) for cell in cells])
            item.setToolTip(0, tooltip(*cells))
        self.setCurrentIndex(self.model().index(0, 0))

    @property
    def current_row(self) -> int:
        return self.currentIndex().row()
