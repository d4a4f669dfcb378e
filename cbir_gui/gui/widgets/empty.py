"""What a view shows when it has nothing to show: why, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from cbir_gui.gui.widgets.controls import STRETCH, IconLabel, button, column, row
from cbir_gui.gui.widgets.text import PlainLabel

#: Titles and sentences that several views have.
NO_PICTURES = "No pictures here", "Neither this folder nor its subfolders have a readable one."
NOT_INDEXED = "Nothing is indexed yet", "Press F5 to go on indexing."


class EmptyState(QWidget):
    """An icon, a title, a sentence, and a button for each action; the first stands out."""

    def __init__(self, icon_name: str, title: str = "", text: str = "", *actions: QAction) -> None:
        super().__init__()
        picture = IconLabel(icon_name, 44)
        self.title = PlainLabel(title, "title", wrap=True)
        self.text = PlainLabel(text, "muted", wrap=True)
        for label in (picture, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = [
            button(each, "plain" if place else "primary") for place, each in enumerate(actions)
        ]
        buttons = row(STRETCH, *self.buttons, STRETCH, margins=(0, 8, 0, 0))
        middle = column(STRETCH, picture, self.title, self.text, buttons, STRETCH)
        layout = row(STRETCH, STRETCH, margins=(12, 12, 12, 36))
        layout.insertLayout(1, middle, 4)
        self.setLayout(layout)

    def explain(self, title: str, text: str = "") -> None:
        self.title.setText(title)
        self.text.setText(text)
