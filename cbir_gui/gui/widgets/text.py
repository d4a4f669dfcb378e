"""Text that stays text. Qt reads ``<b>`` as markup and ``&`` as a mnemonic unless told not to."""

import html
import re
from typing import Literal

from PySide6.QtCore import QDateTime, QLocale, QSize, Qt, QTimeZone
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from cbir_gui.collection import Collection
from cbir_gui.gui.style.theme import scaled_font

printable = Collection.printable
Role = Literal["body", "muted", "caption", "heading", "lead", "title", "display"]
_FONTS = {
    "caption": (0.9, False),
    "heading": (1.0, True),
    "lead": (1.15, False),
    "title": (1.25, True),
    "display": (2.0, True),
}


class PlainLabel(QLabel):
    """A label that never renders markup."""

    def __init__(self, text: str = "", role: Role = "body", *, wrap: bool = False) -> None:
        super().__init__(wordWrap=wrap)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        if role in _FONTS:
            factor, bold = _FONTS[role]
            self.setFont(scaled_font(factor, bold=bold))
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(printable(text))


class ElidedLabel(PlainLabel):
    """One line for a name of any length. Its middle gives way, and the tooltip has it all."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.contentsRect().width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(
                self.contentsRect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown
            )


class OptionalLabel(ElidedLabel):
    """A remark that is left out where it does not fit whole."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.fontMetrics().horizontalAdvance(self.text()) <= self.contentsRect().width():
            super().paintEvent(event)


def tooltip(*lines: str) -> str:
    """A tooltip that shows these lines as they are."""
    text = "<br>".join(html.escape(printable(line)) for line in lines if line)
    wrap = "pre-wrap" if any(len(line) > 60 for line in lines) else "pre"
    return text and f"<p style='white-space: {wrap}'>{text}</p>"


def caption(text: str) -> str:
    """The text of a menu item, button, check box or tab that shows ``text`` as it is."""
    return printable(text).replace("&", "&&").replace("\t", " ")


def plain(caption: str) -> str:
    """What a menu item or a button with this text shows."""
    return re.sub("&(.)", r"\1", caption)


def dotted(*facts: str) -> str:
    """One line of the facts that there are."""
    return "  ·  ".join(fact for fact in facts if fact)


def file_size(size: int) -> str:
    decimals = 1 if len(str(size)) % 3 else 0
    return QLocale().formattedDataSize(size, decimals, QLocale.DataSizeFormat.DataSizeSIFormat)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(wall_clock: float) -> QDateTime:
    """A picture's date, which is counted in seconds as if its clock were in UTC."""
    return QDateTime.fromSecsSinceEpoch(int(wall_clock), QTimeZone.utc())


def offline_words(away: int, folders: int) -> str:
    if not away:
        return ""
    return "offline" if away == folders else f"{counted(away, 'folder')} offline"
