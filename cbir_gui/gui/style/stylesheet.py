"""The style sheet. ``$name`` is a field of ``Colors``; a widget picks a look by its ``role``."""

from string import Template

STYLESHEET = Template("""
*[role="canvas"] { background: $canvas; }
*[role="strip"] { background: $panel; border-top: 1px solid $border; }
*[role="card"] { background: $panel; border: 1px solid $border; border-radius: 10px; }
*[role="notice"] { background: $accent_soft; border-radius: 8px; }
*[role="toast"] { background: $accent_soft; border: 1px solid $accent; border-radius: 9px; }
*[role="error"] { background: $bad_soft; border: 1px solid $bad; border-radius: 9px; }
QLabel[role="muted"], QLabel[role="caption"] { color: $muted; }
QScrollArea, QScrollArea > QWidget > QWidget[role="clear"] { background: transparent; border: 0; }
QSplitter::handle, *[role="rule"] { background: $border; }
QStatusBar { border-top: 1px solid $border; }
QStatusBar::item { border: 0; }
QToolTip { background: $control; color: $text; border: 1px solid $border; padding: 5px 7px; }

QMenuBar { background: $panel; border-bottom: 1px solid $border; padding: 2px 6px; }
QMenuBar::item { padding: 4px 9px; border-radius: 5px; background: transparent; }
QMenuBar::item:selected { background: $well; }
QMenu { background: $control; border: 1px solid $border; padding: 5px; }
QMenu::item { padding: 5px 20px 5px 12px; border-radius: 5px; }
QMenu::item:selected { background: $accent_soft; color: $text; }
QMenu::separator { height: 1px; background: $border; margin: 5px 8px; }
QMenu::icon, QMenu::indicator { left: 7px; }
QMenu::indicator { width: 14px; height: 14px; }
QMenu::indicator:checked { image: url("$icons/check.svg"); }
QMenu::right-arrow { image: url("$icons/right.svg"); width: 14px; height: 14px; right: 4px; }

QPushButton, QToolButton {
    background: $control; border: 1px solid $border; border-radius: 7px; padding: 5px 12px;
    outline: 0;
}
QToolButton { padding: 4px 8px; }
QToolButton[role="flat"] { background: transparent; border-color: transparent; padding: 3px; }
QPushButton:hover, QToolButton:hover, QToolButton[role="flat"]:hover { background: $well; }
QPushButton:pressed, QToolButton:pressed { background: $border; }
QPushButton:checked, QToolButton:checked, QToolButton[role="flat"]:checked {
    background: $accent_soft;
}
QPushButton:focus, QToolButton:focus, QToolButton[role="flat"]:focus { border-color: $accent; }
QPushButton[role="primary"], QToolButton[role="primary"] {
    background: $accent_fill; border-color: $accent_fill; color: white;
}
QPushButton[role="primary"]:hover, QToolButton[role="primary"]:hover { background: $accent_deep; }
QPushButton[role="primary"]:focus, QToolButton[role="primary"]:focus { border-color: $text; }
QPushButton[role="primary"]:disabled, QToolButton[role="primary"]:disabled {
    background: $well; border-color: $well; color: $muted;
}
QToolButton[role="disclosure"], QToolButton[role="disclosure"]:checked {
    background: transparent; border-color: transparent; padding: 2px 0;
}
QToolButton[role="disclosure"]:hover { background: $well; }
QToolButton[role="disclosure"]:focus { border-color: $accent; }
QToolButton[role="small"] { background: transparent; border-color: transparent; padding: 1px; }
QToolButton[role="small"]:hover { background: $well; }
QToolButton[role="small"]:focus { border-color: $accent; }
QToolButton::menu-indicator, QPushButton::menu-indicator { image: none; width: 0; }

QLineEdit, QComboBox, QAbstractSpinBox {
    background: $control; border: 1px solid $border; border-radius: 7px; padding: 4px 8px;
    selection-background-color: $accent_fill; selection-color: white;
}
QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus { border-color: $accent; }
QAbstractSpinBox { padding: 2px 0 3px 6px; }
QComboBox { combobox-popup: 0; }
QComboBox::drop-down { border: 0; width: 22px; }
QComboBox::down-arrow { image: url("$icons/down.svg"); width: 13px; height: 13px; }
QComboBox QAbstractItemView { background: $control; border: 1px solid $border; outline: 0; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: 0; width: 18px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 10px; height: 10px; top: 2px; }
QAbstractSpinBox::down-arrow {
    image: url("$icons/down.svg"); width: 10px; height: 10px; bottom: 2px;
}

QCheckBox, QRadioButton { spacing: 7px; outline: 0; }
QCheckBox:focus, QRadioButton:focus { color: $accent; }
QCheckBox::indicator, QRadioButton::indicator, QAbstractItemView::indicator {
    width: 13px; height: 13px; background: $control; border: 1px solid $muted; border-radius: 4px;
}
QRadioButton::indicator { border-radius: 7px; }
QCheckBox::indicator:checked, QRadioButton::indicator:checked,
QAbstractItemView::indicator:checked {
    background: $accent_fill; border-color: $accent_fill; image: url("$icons/checked.svg");
}
QCheckBox::indicator:disabled { background: $well; border-color: $border; }

QSlider { min-height: 20px; }
QSlider::groove:horizontal { height: 4px; background: $border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: $muted; border-radius: 2px; }
QSlider::handle:horizontal {
    width: 10px; margin: -5px 0; border-radius: 7px; background: white; border: 2px solid $muted;
}
QSlider::handle:horizontal:focus { background: $accent; }
QProgressBar { background: $border; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent_fill; border-radius: 3px; }

QTabBar { qproperty-drawBase: 0; outline: 0; }
QTabBar::tab {
    color: $muted; padding: 10px 2px 8px; margin: 0 8px; border-bottom: 2px solid transparent;
}
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-color: $accent; }
QTabBar::tab:selected:focus { color: $accent; }
QTabBar[role="pills"]::tab {
    padding: 4px 8px; margin: 0 1px 0 0; border: 1px solid transparent; border-radius: 7px;
}
QTabBar[role="pills"]::tab:selected { background: $accent_soft; border-color: transparent; }
QTabBar[role="pills"]::tab:selected:focus { border-color: $accent; color: $text; }
QTabBar[role="switch"] { background: $well; border-radius: 8px; }
QTabBar[role="switch"]::tab {
    padding: 3px 6px; margin: 2px; border: 1px solid transparent; border-radius: 6px;
}
QTabBar[role="switch"]::tab:selected { background: $control; border-color: $border; }
QTabBar[role="switch"]::tab:selected:focus { border-color: $accent; color: $text; }
QTabBar QToolButton { padding: 0; border-radius: 0; }

QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: $border; border-radius: 3px; }
QScrollBar::handle:vertical { min-height: 36px; margin: 2px 3px 2px 2px; }
QScrollBar::handle:horizontal { min-width: 36px; margin: 2px 2px 3px 2px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::handle:disabled { background: transparent; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QAbstractScrollArea::corner { background: transparent; }

QTableView, QTreeView, QListView {
    background: $canvas; border: 1px solid $border; gridline-color: $well; outline: 0;
    selection-background-color: $accent_soft; selection-color: $text;
}
QTableView:focus, QTreeView:focus, QListView:focus { border-color: $accent; }
QListView[role="choices"] { background: $control; border-radius: 8px; padding: 4px; }
QListView[role="choices"]::item { border-radius: 5px; padding: 6px; }
QTreeView::item, QListView::item { padding: 4px 6px; }
QTreeView::item:selected, QListView::item:selected { background: $accent_soft; color: $text; }
QHeaderView { background: $canvas; }
QHeaderView::section, QTableCornerButton::section {
    background: $canvas; color: $muted; border: 0; border-bottom: 1px solid $border;
    padding: 5px 8px;
}
""")
