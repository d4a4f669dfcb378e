"""The window before any folder is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton

from cbir_gui.collection import Collection
from cbir_gui.gui.actions.opening import OpeningActions
from cbir_gui.gui.settings import Settings
from cbir_gui.gui.style.theme import theme
from cbir_gui.gui.widgets.controls import STRETCH, IconLabel, button, column, row
from cbir_gui.gui.widgets.painting import middle, paint_icon, paint_picture
from cbir_gui.gui.widgets.text import (
    ElidedLabel,
    PlainLabel,
    counted,
    offline_words,
    printable,
    tooltip,
)
from cbir_gui.gui.work.images import to_qimage
from cbir_gui.values import Folders, Preview

WANG = "The papers' WANG collection of 1,000 photographs is published at wang.ist.psu.edu."
MOST_SHOWN = 4
#: A window that is about to reopen its folder shows this page for less than this.
PREVIEW_DELAY_MS = 200
PADDING, GAP = 10, 4


class FolderCard(QPushButton):
    """A recent collection: four of its pictures, its name and how many it has."""

    def __init__(self, paths: tuple[Path, ...]) -> None:
        super().__init__()
        self.folders = folders = Folders.shown(*paths)
        self.pictures: list[QPixmap] = []
        self.setAccessibleName(printable(f"Open {folders}"))
        self.setToolTip(tooltip(*map(str, paths)))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.facts = ElidedLabel("", "caption")
        name = ElidedLabel(folders.title, "heading")
        place = counted(len(paths), "folder") if folders.several else str(paths[0].parent)
        self._labels = name, ElidedLabel(place, "caption"), self.facts
        for each in self._labels:
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(
            column(STRETCH, *self._labels, spacing=0, margins=(PADDING + 2, 0, PADDING, 8))
        )

    def set_width(self, width: int) -> None:
        text = sum(each.sizeHint().height() for each in self._labels)
        self.setFixedSize(QSize(width, round(self._mosaic(width).bottom()) + text + 16))

    def show_preview(self, preview: Preview) -> None:
        self.pictures = [QPixmap.fromImage(to_qimage(pixels)) for pixels in preview.pictures]
        facts = counted(preview.count, "picture"), offline_words(preview.offline, len(self.folders))
        self.facts.setText(", ".join(filter(None, facts)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        mosaic = self._mosaic(self.width())
        width, height = (mosaic.width() - GAP) // 2, (mosaic.height() - GAP) // 2
        with QPainter(self) as painter:
            if not self.pictures:
                paint_picture(painter, mosaic, None)
                paint_icon(painter, *middle(mosaic), "folder", theme().colors.muted, 32)
            for place in range(4) if self.pictures else ():
                x, y = place % 2 * (width + GAP), place // 2 * (height + GAP)
                picture = self.pictures[place] if place < len(self.pictures) else None
                paint_picture(painter, QRectF(PADDING + x, PADDING + y, width, height), picture)

    @staticmethod
    def _mosaic(width: int) -> QRectF:
        return QRectF(PADDING, PADDING, width - 2 * PADDING, (width - 2 * PADDING) * 0.72)


class Welcome(QFrame):
    def __init__(self, opening: OpeningActions) -> None:
        super().__init__()
        self.loader, self._lane = opening.loader, opening.session.errands
        self.setProperty("role", "canvas")
        logo = IconLabel("cbir-gui", 72)
        title = PlainLabel("Find pictures by how they look", "display")
        text = PlainLabel(
            "Open a folder or drop one here, then double-click a picture, or describe one in words."
        )
        promise = PlainLabel("Your pictures stay on this computer.", "caption")
        wang = PlainLabel(WANG, "caption")
        wang.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for label in (logo, title, text, promise, wang):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = button(opening.folder, "primary"), button(opening.demo)
        for each in self.buttons:
            each.setStyleSheet("QToolButton { padding: 8px 18px; }")
        starts = row(STRETCH, *self.buttons, STRETCH, spacing=10, margins=(0, 8, 0, 14))
        self.cards: list[FolderCard] = []
        self._heading = PlainLabel("Recent folders", "muted")
        self._shelf = QGridLayout()
        self._shelf.setHorizontalSpacing(14)
        self._shelf.addWidget(self._heading, 0, 0)
        notes = column(promise, wang, spacing=2)
        items = (
            STRETCH,
            logo,
            title,
            text,
            starts,
            row(STRETCH, self._shelf, STRETCH),
            STRETCH,
            notes,
        )
        self.setLayout(column(*items, spacing=10, margins=(20, 12, 20, 14)))
        self._soon = QTimer(self, singleShot=True, interval=PREVIEW_DELAY_MS)
        self._soon.timeout.connect(self._load_previews)

    def showEvent(self, event: QShowEvent) -> None:
        for card in self.cards:
            card.setParent(None)
            card.deleteLater()
        self.cards = [FolderCard(paths) for paths in Settings().recent[:MOST_SHOWN]]
        for place, card in enumerate(self.cards):
            card.clicked.connect(partial(self.loader.open, *card.folders))
            self._shelf.addWidget(card, 1, place)
            card.show()
        self._heading.setVisible(bool(self.cards))
        self._fit_cards()
        self._soon.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._soon.stop()
        for card in self.cards:
            self._lane.stop(_job(card))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_cards()

    def minimumSizeHint(self) -> QSize:
        """The cards follow the window's size, so they must not hold it up."""
        return QSize(0, 0)

    def _fit_cards(self) -> None:
        for card in self.cards:
            card.set_width(max(120, min(self.width() // 5, round(self.height() * 0.36))))

    def _load_previews(self) -> None:
        for card in self.cards:
            load = partial(_preview, card.folders)
            self._lane.start(_job(card), load, card.show_preview, partial(_missing, card))


def _job(card: FolderCard) -> str:
    return f"Previewing {card.folders}"


def _preview(folders: Folders, _: object) -> Preview:
    with Collection(folders) as collection:
        return collection.preview(4, 256)


def _missing(card: FolderCard, _: Exception) -> None:
    card.facts.setText("Not found")
