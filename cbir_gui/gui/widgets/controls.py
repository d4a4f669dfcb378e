"""Actions, the buttons that stand for them, and layouts with no margins of their own."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, QPointF, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QProgressBar,
    QToolButton,
    QWidget,
)

from cbir_gui.gui.style.icons import LARGE, action_icon, icon
from cbir_gui.gui.widgets.keys import native
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.gui.widgets.text import caption, plain, tooltip
from cbir_gui.progress import Progress

#: In ``row`` and ``column``, the place that takes up the slack.
STRETCH = None
ICON_SIZE = QSize(LARGE, LARGE)
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}

Item = QWidget | QLayout | None


class IconLabel(QLabel):
    def __init__(self, icon_name: str, side: int) -> None:
        super().__init__()
        self.setPixmap(icon(icon_name).pixmap(QSize(side, side), self.devicePixelRatioF()))


class ProgressBar(QProgressBar):
    def __init__(self, accessible_name: str) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName(accessible_name)

    def show_step(self, step: Progress) -> None:
        """In thousandths, since a download has more bytes than Qt can count."""
        self.setRange(0, 1000 if step.total else 0)
        self.setValue(1000 * step.done // step.total if step.total else 0)


def action(
    parent: QObject,
    text: str,
    run: Callable[[], object] | None,
    shortcut: str | QKeySequence.StandardKey = "",
    icon_name: str = "",
    *,
    short: str = "",
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """``text`` goes in the menu, ``short`` on a button, and the shortcut in the tooltip too."""
    made = QAction(text, parent, checkable=checkable)
    made.setShortcut(QKeySequence(native(shortcut) if isinstance(shortcut, str) else shortcut))
    keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(tooltip(f"{made.iconText()}  ({keys})" if keys else made.iconText(), tip))
    if short:
        made.setIconText(short)
    if icon_name:
        made.setIcon(action_icon(icon_name))
        made.setIconVisibleInMenu(False)
    if run:
        made.triggered.connect(lambda: run())
    return made


def button(
    source: QAction, look: Literal["icon", "flat", "plain", "primary"] = "plain"
) -> QToolButton:
    """A button that follows its action, and that Tab reaches."""
    made = QToolButton()
    made.setDefaultAction(source)
    made.setAccessibleName(plain(source.text()).rstrip("…"))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("role", "flat" if look == "icon" else look)
    if look == "icon":
        made.setIconSize(ICON_SIZE)
    elif look != "flat" or source.icon().isNull():
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    else:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def menu_button(menu: QMenu, icon_name: str, name: str) -> QToolButton:
    """With no icon, it shows its name."""
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu)
    # If an item opens a dialog, Qt never tells the button that the pointer has left it.
    menu.aboutToHide.connect(partial(made.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False))
    if icon_name:
        made.setIcon(icon(icon_name))
        made.setIconSize(ICON_SIZE)
    made.setText(name)
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("role", "flat")
    return made


def drop_down(accessible_name: str) -> QComboBox:
    """A list whose longest item does not widen the panel that it is in."""
    made = QComboBox(maxVisibleItems=18, minimumContentsLength=6)
    made.setAccessibleName(accessible_name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return made


def live_menu(title: str, parent: QWidget, fill: Callable[[QMenu], object]) -> QMenu:
    """A menu that is filled afresh each time it opens."""
    menu = Menu(title, parent, toolTipsVisible=True)

    def refill() -> None:
        menu.clear()
        fill(menu)
        if menu.isEmpty():
            menu.addAction("None").setEnabled(False)

    menu.aboutToShow.connect(refill)
    return menu


def add_choice(
    menu: QMenu, text: str, run: Callable[[], object], checked: bool | None = None, tip: str = ""
) -> None:
    """Add an item whose text may be a user's."""
    item = action(menu, caption(text), run, checkable=checked is not None)
    item.setChecked(bool(checked))
    item.setToolTip(tooltip(tip))
    menu.addAction(item)


def _box(
    direction: QBoxLayout.Direction,
    *items: Item,
    spacing: int = 8,
    margins: tuple[int, ...] = (0, 0, 0, 0),
    grow: Item = None,
) -> QBoxLayout:
    """``grow`` is the item that takes up the slack."""
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box


row = partial(_box, QBoxLayout.Direction.LeftToRight)
column = partial(_box, QBoxLayout.Direction.TopToBottom)


def framed(layout: QLayout, role: str = "") -> QFrame:
    """A layout as a widget, with the look that the style sheet gives to ``role``."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made
