"""The controls that say what to evaluate, and by which protocol."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.dialogs.base import form
from cbir_gui.gui.session import Session
from cbir_gui.gui.style.theme import scaled_font
from cbir_gui.gui.widgets.controls import action, column
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.gui.widgets.text import dotted, printable, tooltip
from cbir_gui.values import WORDS_PRESET, Descriptor, ExampleKind, Preset, Protocol

KEY = Qt.ItemDataRole.UserRole
SLIDERS = ("sliders", "sliders")
NAMINGS = {"holidays": "Holidays", "ukbench": "UKBench"}


def titled(name: str, title: str) -> str:
    """A name as commands and tables have it, and its title if that says more."""
    return printable(dotted(name, title * (title.lower() != name.lower().replace("_", " "))))


def _is_own(descriptor: Descriptor) -> bool:
    return not descriptor.computed or bool(descriptor.model and not descriptor.model.source)


class SummaryBox(QComboBox):
    """Looks like a combo box, sums up a choice in one line, and opens a chooser of its own."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.addItem("")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(56)

    def sum_up(self, choices: Sequence[str]) -> None:
        more = f" + {len(choices) - 1}" if len(choices) > 1 else ""
        self.setItemText(0, Collection.shortened(choices[0], 18) + more)
        self.setToolTip(tooltip(*choices))
        self.setAccessibleDescription(printable(", ".join(choices)))

    @property
    def below(self) -> QPoint:
        return self.mapToGlobal(self.rect().bottomLeft() + QPoint(0, 3))


class CheckList(QListWidget):
    """A list in which a click anywhere on a row, or Space, ticks it."""

    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Presets and descriptors to compare")
        self.itemClicked.connect(self._toggle)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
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
        self.choices = CheckList()
        self._popup = QWidget(self, Qt.WindowType.Popup)
        self._popup.setLayout(column(self.choices))
        self.choices.finished.connect(self._popup.hide)
        self.choices.itemChanged.connect(self._tick)
        self._sum_up()

    def presets(self) -> list[Preset]:
        """What is ticked, less whatever has been deleted since."""
        saved = {preset.name: preset for preset in Collection.list_presets()}
        sliders, descriptors = self._session.preset, self._session.opened.descriptors()
        chosen = []
        for kind, name in self._ticked:
            if kind == "sliders":
                chosen.append(sliders if sliders in saved.values() else replace(sliders, name=name))
            elif kind == "preset" and name in saved:
                chosen.append(saved[name])
            elif kind == "descriptor" and name in descriptors:
                chosen.append(sliders.only(name))
        return chosen

    def read_words(self) -> None:
        """Take the preset for words, unless something that is ticked can read them."""
        used = (descriptor for preset in self.presets() for descriptor in preset.weighted)
        if not any(ExampleKind.WORDS in descriptor.examples for descriptor in used):
            self._ticked = [("preset", WORDS_PRESET)]
            self._sum_up()

    def showPopup(self) -> None:
        self.choices.clear()
        self._add(SLIDERS, "Current sliders", "The weights and switches beside the query")
        self._add_heading("Presets")
        for preset in Collection.list_presets():
            text = titled(preset.name, preset.title)
            self._add(("preset", preset.name), text, preset.description)
        self._add_heading("One descriptor alone")
        # What the user has brought is what they came to compare.
        descriptors = self._session.opened.descriptors()
        for name, descriptor in sorted(descriptors.items(), key=lambda it: not _is_own(it[1])):
            self._add(("descriptor", name), titled(name, descriptor.title), descriptor.term)
        self.choices.setCurrentRow(0)
        width = max(self.width(), self.choices.sizeHintForColumn(0) + 24)
        self._popup.resize(width, 17 * self.choices.sizeHintForRow(0))
        self._popup.move(self.below)
        self._popup.show()
        self.choices.setFocus()

    def _add(self, key: tuple[str, str], text: str, tip: str) -> None:
        item = QListWidgetItem(text)
        # The list does the ticking, so the box must not do it a second time.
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
        # Sliders that were moved are what is being tried out, so anything else is the baseline.
        if self._session.preset not in Collection.list_presets():
            self._ticked.sort(key=lambda key: key == SLIDERS)
        self._sum_up()

    def _sum_up(self) -> None:
        names = ["Current sliders" if key == SLIDERS else key[1] for key in self._ticked]
        self.sum_up(names or ["Nothing chosen"])


class ProtocolChooser(SummaryBox):
    """Leave-one-out, against the classes, unless its switches say otherwise."""

    truth_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Protocol")
        self.truth: str | Path | None = None
        self.protocol = Protocol()
        self.queries: Path | None = None
        switch = partial(action, self, checkable=True)
        self.count_query = switch("&Count the Query as a Hit", self._count, "Shift+F7")
        self.separate = switch("Separate &Query Folder…", self._separate, "Ctrl+F7")
        self.sample = switch("&Sample the Queries…", self._sample, "Ctrl+Shift+F7")
        self.cutoffs = switch("Other Cut&offs…", self._cutoffs, "Alt+Shift+K")
        self.truth_menu = Menu("&Ground Truth", self)
        switch = partial(action, self.truth_menu, checkable=True)
        self.truths = {
            "classes": switch("The C&lasses", partial(self.set_truth, None)),
            "file": switch("&File of Qrels, Captions or Labels…", self.ask_truth_file),
            "folder": switch("Folder as O&xford's and Paris's…", self._ask_truth_folder),
            **{
                name: switch(f"&{text} File Names", partial(self.set_truth, name))
                for name, text in NAMINGS.items()
            },
        }
        self.truth_menu.addActions(list(self.truths.values()))
        self.switches = [self.truth_menu.menuAction(), self.count_query, self.separate]
        self.switches += self.sample, self.cutoffs
        self._menu = Menu(self)
        self._menu.addActions(self.switches)
        self._sum_up()

    def showPopup(self) -> None:
        self._menu.popup(self.below)

    def forget_queries(self) -> None:
        self.queries = None
        self.set_truth(None)

    def set_truth(self, truth: str | Path | None) -> None:
        self.truth = truth
        self._sum_up()
        self.truth_changed.emit()

    def ask_truth_file(self) -> None:
        kinds = "Qrels, captions or labels (*qrel* *.txt *.tsv *.csv *.token)"
        self.set_truth(files.ask_file(self, "Choose the Ground Truth", kinds) or self.truth)

    def _ask_truth_folder(self) -> None:
        self.set_truth(files.ask_folder(self, "Choose the Ground Truth") or self.truth)

    def _cutoffs(self) -> None:
        self._sum_up()
        typed = QLineEdit(", ".join(map(str, self.protocol.at)), placeholderText="1, 5, 10")

        def use() -> None:
            self.protocol = self.protocol.cut_at(typed.text().strip() or ())
            self._sum_up()

        text = "After how many hits to take precision, recall and nDCG. Empty gives the usual ones."
        dialog = form(self, "Cutoffs", text, {"Hits": typed})
        dialog.add_button("Use", use, primary=True)
        dialog.open()

    def _count(self) -> None:
        self.protocol = replace(self.protocol, count_query=self.count_query.isChecked())
        self._sum_up()

    def _separate(self) -> None:
        self.queries = None if self.queries else files.ask_folder(self, "Choose the Queries")
        self.set_truth(self.truth)

    def _sample(self) -> None:
        if self.protocol.sample:
            self._set_sample(None, self.protocol.seed)
            return
        self.sample.setChecked(False)
        size = QSpinBox(minimum=1, maximum=10**7, value=500)
        seed = QSpinBox(maximum=10**9, value=self.protocol.seed)
        text = "Score only some of the queries. The same seed draws the same ones."
        dialog = form(self, "Sample the Queries", text, {"Queries": size, "Seed": seed})
        dialog.add_button(
            "Sample", lambda: self._set_sample(size.value(), seed.value()), primary=True
        )
        dialog.open()

    def _set_sample(self, size: int | None, seed: int) -> None:
        self.protocol = replace(self.protocol, sample=size, seed=seed)
        self._sum_up()

    def _sum_up(self) -> None:
        self.separate.setChecked(self.queries is not None)
        self.sample.setChecked(self.protocol.sample is not None)
        self.cutoffs.setChecked(bool(self.protocol.at))
        kind, choices = "classes", []
        if isinstance(self.truth, Path):
            kind, choices = "folder" if self.truth.is_dir() else "file", [self.truth.name]
        elif self.truth:
            kind, choices = self.truth, [NAMINGS[self.truth]]
        for name, choice in self.truths.items():
            choice.setChecked(name == kind)
        choices += [f"From {self.queries.name}"] if self.queries else []
        if self.protocol.count_query:
            choices.append("Query counted")
        if self.protocol.sample:
            choices.append(f"Sample of {self.protocol.sample:,}")
        at = [f"At {', '.join(map(str, self.protocol.at))}"] if self.protocol.at else []
        self.sum_up([*(choices or ["Leave-one-out"]), *at])
