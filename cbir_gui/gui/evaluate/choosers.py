"""The controls that say what to evaluate, and by which protocol."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSpinBox,
    QWidget,
)

from cbir_gui.evaluation.protocol import Protocol
from cbir_gui.gui.files import ask_folder
from cbir_gui.gui.look.theme import scaled_font
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import action
from cbir_gui.gui.widgets.text import tooltip
from cbir_gui.images.walk import printable
from cbir_gui.retrieval.presets import Preset, list_presets

KEY = Qt.ItemDataRole.UserRole
SLIDERS = ("sliders", "sliders")


class SummaryBox(QComboBox):
    """Looks like a combo box, sums up a choice in one line, and opens a chooser of its own."""

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self.addItem("")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(56)

    def sum_up(self, text: str) -> None:
        self.setItemText(0, printable(text))
        self.setToolTip(tooltip(self.accessibleName(), text))

    @property
    def below(self) -> QPoint:
        return self.mapToGlobal(self.rect().bottomLeft() + QPoint(0, 3))


class CheckList(QListWidget):
    """A pop-up list that stays open while items are ticked."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setAccessibleName("Presets and descriptors to compare")
        self.itemClicked.connect(self._toggle)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.hide()
        elif event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _toggle(self, item: QListWidgetItem) -> None:
        if item.data(KEY):
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)


class RunChooser(SummaryBox):
    """Any set of the sliders, presets and descriptors. The first one ticked is the baseline."""

    def __init__(self, session: Session) -> None:
        super().__init__("What to compare")
        self._session = session
        self._ticked = [SLIDERS]
        self.choices = CheckList(self)
        self.choices.itemChanged.connect(self._tick)
        self._sum_up()

    def presets(self) -> list[Preset]:
        """What is ticked, less whatever has been deleted since."""
        assert self._session.collection is not None
        sliders, saved = self._session.preset, {preset.name: preset for preset in list_presets()}
        descriptors = self._session.collection.descriptors()
        chosen = []
        for kind, name in self._ticked:
            if kind == "sliders":
                chosen.append(sliders if sliders in saved.values() else replace(sliders, name=name))
            elif kind == "preset" and name in saved:
                chosen.append(saved[name])
            elif kind == "descriptor" and name in descriptors:
                chosen.append(replace(sliders.only(name), name=name))
        return chosen

    def showPopup(self) -> None:
        assert self._session.collection is not None
        self.choices.clear()
        self._add(SLIDERS, "Current sliders", "The weights and switches beside the query")
        self._add_heading("Presets")
        for preset in list_presets():
            self._add(("preset", preset.name), preset.name, preset.description)
        self._add_heading("One descriptor alone")
        for name, descriptor in self._session.collection.descriptors().items():
            self._add(("descriptor", name), f"{name}  ·  {descriptor.title}", descriptor.term)
        self.choices.setCurrentRow(0)
        width = max(self.width(), self.choices.sizeHintForColumn(0) + 24)
        self.choices.resize(width, 17 * self.choices.sizeHintForRow(0))
        self.choices.move(self.below)
        self.choices.show()
        self.choices.setFocus()

    def _add(self, key: tuple[str, str], text: str, tip: str) -> None:
        item = QListWidgetItem(printable(text))
        # A click anywhere on the row ticks it, so the box must not do so a second time.
        item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        item.setData(KEY, key)
        item.setToolTip(tooltip(tip))
        item.setCheckState(
            Qt.CheckState.Checked if key in self._ticked else Qt.CheckState.Unchecked
        )
        self.choices.addItem(item)

    def _add_heading(self, text: str) -> None:
        item = QListWidgetItem(text)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(scaled_font(0.9, bold=True))
        self.choices.addItem(item)

    def _tick(self, item: QListWidgetItem) -> None:
        kind, name = item.data(KEY)
        self._ticked = [key for key in self._ticked if key != (kind, name)]
        if item.checkState() == Qt.CheckState.Checked:
            self._ticked.append((kind, name))
        self._sum_up()

    def _sum_up(self) -> None:
        names = ["Current sliders" if key == SLIDERS else key[1] for key in self._ticked]
        self.sum_up(", ".join(names) or "Choose what to compare")


class ProtocolChooser(SummaryBox):
    """Leave-one-out, unless one of its three switches says otherwise."""

    def __init__(self) -> None:
        super().__init__("Protocol")
        self.protocol = Protocol()
        self.queries: Path | None = None
        self.count_query = action(
            self, "&Count the Query as a Hit", self._count, "Shift+F7", checkable=True
        )
        self.separate = action(
            self, "Separate &Query Folder…", self._separate, "Ctrl+F7", checkable=True
        )
        self.sample = action(
            self, "&Sample the Queries…", self._sample, "Ctrl+Shift+F7", checkable=True
        )
        self.switches = [self.count_query, self.separate, self.sample]
        self._menu = QMenu(self)
        self._menu.addActions(self.switches)
        self._sum_up()

    def showPopup(self) -> None:
        self._menu.popup(self.below)

    def forget_queries(self) -> None:
        self.queries = None
        self._sum_up()

    def _count(self) -> None:
        self.protocol = replace(self.protocol, count_query=self.count_query.isChecked())
        self._sum_up()

    def _separate(self) -> None:
        self.queries = None if self.queries else ask_folder(self, "Choose the Folder of Queries")
        self._sum_up()

    def _sample(self) -> None:
        size = QSpinBox(minimum=1, maximum=10**7, value=500)
        seed = QSpinBox(maximum=10**9, value=self.protocol.seed)
        fields = {"Queries": size, "Seed": seed}
        wanted = self.sample.isChecked() and ask(self, "Sample the Queries", fields)
        self.protocol = replace(
            self.protocol, sample=size.value() if wanted else None, seed=seed.value()
        )
        self._sum_up()

    def _sum_up(self) -> None:
        self.separate.setChecked(self.queries is not None)
        self.sample.setChecked(self.protocol.sample is not None)
        parts = [f"Queries from {self.queries.name}"] if self.queries else []
        if self.protocol.count_query:
            parts.append("Query counted")
        parts = parts or ["Leave-one-out"]
        if self.protocol.sample:
            parts.append(f"sample of {self.protocol.sample:,}")
        self.sum_up(", ".join(parts))


def ask_sweep(parent: QWidget, names: Sequence[str]) -> list[str]:
    """The two descriptors to sweep between, or nothing."""
    boxes = {"From": QComboBox(), "To": QComboBox()}
    for place, box in enumerate(boxes.values()):
        box.addItems([printable(name) for name in names])
        box.setCurrentIndex(place)
    if not ask(parent, "Sweep the Weight Between Two Descriptors", dict(boxes)):
        return []
    return [names[box.currentIndex()] for box in boxes.values()]


def ask(parent: QWidget, title: str, fields: dict[str, QWidget]) -> bool:
    """Show the fields in a dialog, and say whether it was accepted."""
    dialog = QDialog(parent, windowTitle=title)
    form = QFormLayout(dialog)
    for name, field in fields.items():
        field.setAccessibleName(name)
        field.setMinimumWidth(220)
        form.addRow(name, field)
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted
