"""One slider for each group of descriptors, which opens to one for each descriptor."""

from collections.abc import Collection as Names
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSlider, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.sidebar.slider_rows import STEPS, DescriptorRow, GroupRow
from cbir_gui.gui.widgets.controls import column
from cbir_gui.values import Descriptor, Preset

#: In average characters. A very long title must not widen the window.
WIDEST_TITLE = 17
ROOMY_LINES, EXPLAINED_LINES = 56, 76


class WeightSliders(QWidget):
    """A group's slider is its share of all the weight, so the other groups give way to it."""

    share_changed = Signal(str, float)
    weight_changed = Signal(str, float)
    parameters_wanted = Signal(object)
    removal_wanted = Signal(str)
    #: A group was opened or closed. It carries whether all are open.
    opened = Signal(bool)
    rebuilt = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.groups: dict[str, GroupRow] = {}
        self.rows: dict[str, DescriptorRow] = {}
        self._preset = Preset("", ())
        self._aside: Names[str] = ()
        #: The groups that the user has opened or closed. The others open where there is room.
        self._wishes = Settings().get("open-groups", dict[str, bool]())
        self._roomy = self._explained = False
        #: The weight at the right end of a descriptor's slider. A preset may have weights over 1.
        self._full = 1.0
        self._sliding = False
        self._layout = column(spacing=3, margins=(0, 4, 0, 0))
        self.setLayout(self._layout)

    @property
    def sliders(self) -> dict[str, QSlider]:
        return {name: each.slider for name, each in self.rows.items()}

    def first(self) -> QSlider:
        rows = (one for each in self.groups.values() for one in (each.head, *each.members))
        return next(one.slider for one in rows if one.slider.isEnabled())

    def controls(self) -> list[QWidget]:
        return [control for each in self.groups.values() for control in each.controls()]

    def show_preset(self, preset: Preset) -> None:
        before, self._preset = self._preset, preset
        if preset.descriptors != before.descriptors:
            self._build(preset.descriptors)
        if not self._sliding:
            self._full = max(1.0, *preset.weights.values())
        self._show_weights()

    def show_aside(self, names: Names[str]) -> None:
        """These descriptors have no say on the present query."""
        if names != self._aside:
            self._aside = names
            self._show_weights()

    def set_room(self, lines: float) -> None:
        """In a tall sidebar the groups open, and in a taller one each descriptor is explained."""
        roomy, explained = lines > ROOMY_LINES, lines > EXPLAINED_LINES
        if (roomy, explained) != (self._roomy, self._explained):
            self._roomy, self._explained = roomy, explained
            self._layout.setSpacing(16 if roomy else 3)
            self._open_groups()

    def open_all(self, opened: bool) -> None:
        groups = (group for group, each in self.groups.items() if each.members or not opened)
        self._wish(*groups, opened=opened)

    def _wish(self, *groups: str, opened: bool) -> None:
        self._wishes |= dict.fromkeys(groups, opened)
        Settings().set("open-groups", self._wishes)
        self._open_groups()

    def _open_groups(self) -> None:
        """A preset's only group has nothing to give way to, so it opens, with its slider off."""
        used = [group for group, each in self.groups.items() if each.members]
        for group, each in self.groups.items():
            alone = used == [group]
            each.head.slider.setEnabled(not alone)
            each.toggle.setChecked(
                self._wishes.get(group, alone or (self._roomy and group in used))
            )
        for one in self.rows.values():
            one.meaning.setVisible(self._explained)
        self.opened.emit(all(self.groups[group].toggle.isChecked() for group in used))

    def _show_weights(self) -> None:
        weights, aside = self._preset.weights, self._aside
        counted = sum(weight for name, weight in weights.items() if name not in aside) or 1.0

        def share(names: list[str]) -> float | None:
            speaking = sum(weights[name] for name in names if name not in aside)
            return None if not speaking and set(names) & set(aside) else speaking / counted

        for group, position in Collection.group_shares(self._preset).items():
            names = [each.descriptor.name for each in self.groups[group].members]
            parts = [(name, weights[name]) for name in names if name not in aside]
            self.groups[group].head.show_weight(position, share(names), parts)
        for name, each in self.rows.items():
            each.show_weight(weights[name] / self._full, share([name]), [(name, 1.0)])

    def _slide(self, name: str, value: int) -> None:
        self._sliding = True
        self.weight_changed.emit(name, value / STEPS * self._full)
        self._sliding = False

    def _build(self, descriptors: tuple[Descriptor, ...]) -> None:
        """Rows that stay are kept, since one of them may have the focus."""
        grouped = Collection.grouped(descriptors)
        for group in self.groups.keys() - grouped:
            (gone := self.groups.pop(group)).setParent(None)
            gone.deleteLater()
        for group, members in grouped.items():
            if group not in self.groups:
                self._add_group(group)
            if members != [each.descriptor for each in self.groups[group].members]:
                self.groups[group].set_members([self._row(member) for member in members])
            elif not members:
                self.groups[group].set_members([])
        self.rows = {
            one.descriptor.name: one for each in self.groups.values() for one in each.members
        }
        for each in self.rows.values():
            each.remove.setEnabled(len(descriptors) > 1)
        self._align([each.toggle for each in self.groups.values()])
        self._align([each.title for each in self.rows.values()])
        self._open_groups()
        self.rebuilt.emit()

    def _align(self, titles: list[QWidget]) -> None:
        widest = max(each.sizeHint().width() for each in titles) + 3
        for each in titles:
            each.setFixedWidth(min(widest, self.fontMetrics().averageCharWidth() * WIDEST_TITLE))

    def _add_group(self, group: str) -> None:
        made = self.groups[group] = GroupRow(group)
        made.head.slider.valueChanged.connect(lambda at: self.share_changed.emit(group, at / STEPS))
        made.toggle.clicked.connect(lambda opened: self._wish(group, opened=opened))
        self._layout.addWidget(made)

    def _row(self, descriptor: Descriptor) -> DescriptorRow:
        made = DescriptorRow(descriptor)
        made.slider.valueChanged.connect(partial(self._slide, descriptor.name))
        made.edit.triggered.connect(lambda: self.parameters_wanted.emit(descriptor))
        made.remove.triggered.connect(lambda: self.removal_wanted.emit(descriptor.name))
        return made
