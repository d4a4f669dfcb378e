"""The picker's thumbnails."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from cbir_gui.gui.look.theme import scaled_font, theme
from cbir_gui.gui.picker.filtering import Groups
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.painting import paint_ring
from cbir_gui.gui.widgets.text import counted
from cbir_gui.gui.widgets.tile_layout import TileStyle
from cbir_gui.gui.widgets.tiles import TileGrid

STYLE = TileStyle(width=84, gap=5, margin=12)


class PickerGrid(TileGrid):
    #: A picture was clicked with Ctrl held, to join the query.
    example_added = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session.thumbnails, STYLE, "Pictures of the collection")
        self.session = session
        self.groups: Groups = ()
        session.query_changed.connect(self.redraw)

    def show_groups(self, groups: Groups, *, headers: bool) -> None:
        self.groups = groups
        header = self.fontMetrics().height() + 10 if headers else 0
        self.arrange([len(group) for group in groups], replace(STYLE, header=header))

    def name_of(self, index: int) -> str:
        section, place = self.tiles.locate(index)
        return self.groups[section][place]

    def describe(self, index: int) -> list[str]:
        name = self.name_of(index)
        return [name, self.session.classes.get(name, "")]

    def click(self, index: int, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        adding = modifiers & Qt.KeyboardModifier.ControlModifier
        (self.example_added if adding else self.activated).emit(index)

    def paint_tile(self, painter: QPainter, index: int, box: QRectF) -> None:
        super().paint_tile(painter, index, box)
        name, query = self.name_of(index), self.session.query
        if query and any(pick.name == name for pick in query.like):
            paint_ring(painter, box, theme().colors.accent)
        elif index == self.hovered:
            paint_ring(painter, box, theme().colors.muted, 1)

    def paint_header(self, painter: QPainter, section: int, box: QRectF) -> None:
        box = box.adjusted(0, 0, 0, -4)
        painter.setFont(scaled_font(0.9))
        painter.setPen(QColor(theme().colors.muted))
        align = Qt.AlignmentFlag
        painter.drawText(box, align.AlignBottom, f"Look {section + 1}")
        size = counted(len(self.groups[section]), "picture")
        painter.drawText(box, align.AlignBottom | align.AlignRight, size)
