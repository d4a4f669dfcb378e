"""A slider with its name and its share of the weight, for a group or for one descriptor."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QToolButton, QWidget

from cbir_gui.collection import Collection
from cbir_gui.gui.style.icons import icon
from cbir_gui.gui.style.theme import scaled_font
from cbir_gui.gui.widgets.controls import action, button, column, row
from cbir_gui.gui.widgets.text import ElidedLabel, PlainLabel, caption, printable, tooltip
from cbir_gui.values import Descriptor

STEPS = 100
#: For a slider that has no say. It reads on light and on dark.
IDLE = "#8b92a0"
CHEVRON, INDENT = 14, 20


class SliderRow(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, STEPS)
        self.slider.setMinimumWidth(48)
        self.slider.setAccessibleName(printable(f"Weight of {title}"))
        self.share = PlainLabel("", "caption")
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        widths = map(self.share.fontMetrics().horizontalAdvance, ("100%", "aside"))
        self.share.setFixedWidth(max(widths) + 2)

    def show_weight(
        self, position: float, share: float | None, parts: Sequence[tuple[str, float]]
    ) -> None:
        """``parts`` are descriptors' names and weights. No ``share`` is one that stands aside."""
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(position * STEPS))
        self.share.setText("aside" if share is None else f"{share:.0%}")
        if (look := _look([] if share is None else parts)) != self.slider.styleSheet():
            self.slider.setStyleSheet(look)


class DescriptorRow(SliderRow):
    def __init__(self, descriptor: Descriptor) -> None:
        super().__init__(descriptor.title)
        self.descriptor = descriptor
        self.title = ElidedLabel(descriptor.title)
        for each in (self.title, self.slider):
            each.setToolTip(tooltip(f"{descriptor.title} ({descriptor.name})", descriptor.term))
        self.edit = action(self, caption(f"Parameters of {descriptor.title}…"), None, "", "gear")
        self.remove = action(self, caption(f"Remove {descriptor.title}"), None, "", "close")
        self.buttons = _small_button(self.edit), _small_button(self.remove)
        tools = row(*self.buttons, spacing=0)
        items = self.title, self.slider, self.share, tools
        self.meaning = PlainLabel(descriptor.term, "caption", wrap=True)
        self.meaning.setContentsMargins(0, 0, 0, 10)
        self.meaning.hide()
        line = row(*items, spacing=3, grow=self.slider)
        self.setLayout(column(line, self.meaning, spacing=1, margins=(INDENT, 0, 0, 0)))
        # Shown before it has a parent, it would be a window, and take the keyboard.
        self.buttons[0].setVisible(bool(descriptor.parameters))


class GroupRow(QWidget):
    """A group's own slider, which opens to those of its descriptors."""

    def __init__(self, group: str) -> None:
        super().__init__()
        title = group.capitalize()
        self.head = SliderRow(title)
        self.toggle = QToolButton()
        self.toggle.setCheckable(True)
        self.toggle.setIconSize(QSize(CHEVRON, CHEVRON))
        self.toggle.setText(caption(title))
        self.toggle.setFont(scaled_font(bold=True))
        self.toggle.setProperty("role", "disclosure")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggle.setAccessibleName(printable(f"Descriptors of {title}"))
        items = self.toggle, self.head.slider, self.head.share
        self.head.setLayout(row(*items, spacing=4, margins=(0, 0, 5, 0), grow=self.head.slider))
        self.members: list[DescriptorRow] = []
        self._none = PlainLabel("None in use. Move the slider to add some.", "caption", wrap=True)
        self._none.setContentsMargins(INDENT, 0, 0, 0)
        self._body = QWidget()
        self._rows = column(self._none, spacing=2, margins=(0, 0, 0, 5))
        self._body.setLayout(self._rows)
        self.setLayout(column(self.head, self._body, spacing=1))
        self.toggle.toggled.connect(self._show_members)
        self._show_members(False)

    def set_members(self, members: list[DescriptorRow]) -> None:
        for each in self.members:
            each.setParent(None)
            each.deleteLater()
        self.members = members
        for each in members:
            self._rows.addWidget(each)
        self._none.setVisible(not members)
        # The first step of an empty group's slider may ask for a download, so a drag is one step.
        self.head.slider.setTracking(bool(members))

    def controls(self) -> list[QWidget]:
        """In the order in which Tab visits them."""
        theirs = (control for each in self.members for control in (each.slider, *each.buttons))
        return [self.toggle, self.head.slider, *theirs]

    def _show_members(self, shown: bool) -> None:
        self._body.setVisible(shown)
        self.toggle.setIcon(icon("down" if shown else "right"))


def _small_button(source: QAction) -> QToolButton:
    made = button(source, "icon")
    made.setProperty("role", "small")
    made.setIconSize(QSize(13, 13))
    policy = made.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    made.setSizePolicy(policy)
    return made


def _look(parts: Sequence[tuple[str, float]]) -> str:
    """The track is striped in the descriptors' colors, as the bar under each hit is."""
    colors = [
        (Collection.color_of(name), weight) for name, weight in parts if weight or len(parts) == 1
    ]
    colors = colors if len(colors) > 1 else [(colors[0][0] if colors else IDLE, 1.0)]
    total = sum(weight for _, weight in colors)
    edges = pairwise(accumulate((weight / total for _, weight in colors), initial=0.0))
    stops = ", ".join(
        f"stop: {min(start + 0.001, 1):.3f} {color}, stop: {end:.3f} {color}"
        for (color, _), (start, end) in zip(colors, edges, strict=True)
    )
    handle = colors[0][0] if len(colors) == 1 else IDLE
    return (
        f"QSlider::sub-page:horizontal {{ background: qlineargradient(x1: 0, x2: 1, {stops}); }}"
        f"QSlider::handle:horizontal {{ border-color: {handle}; }}"
        f"QSlider::handle:horizontal:focus {{ background: {handle}; }}"
    )
