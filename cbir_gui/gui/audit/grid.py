"""A row for each finding: a suspect or an outlier beside its neighbors, or the copies of a leak."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter

from cbir_gui.gui.session import Session
from cbir_gui.gui.style.theme import scaled_font, theme
from cbir_gui.gui.widgets.painting import (
    RIGHT,
    TICK_REACH,
    paint_heading,
    paint_line,
    paint_ring,
    paint_tick_box,
)
from cbir_gui.gui.widgets.text import dotted
from cbir_gui.gui.widgets.tile_layout import TileStyle
from cbir_gui.gui.widgets.tiles import TileGrid

if TYPE_CHECKING:
    from cbir_gui.values import Audited


@dataclass(frozen=True)
class AuditRow:
    """Unless it is a leak, it is about its first picture."""

    title: str
    remark: str
    pictures: Sequence["Audited"]
    suggested: str = ""


class FindingGrid(TileGrid):
    """A suspect has a box, which is ticked if it gets another label."""

    tick_clicked = Signal(int)
    check_corner = None

    def __init__(self, session: Session) -> None:
        self._line = line = QFontMetrics(scaled_font()).height()
        style = TileStyle(width=7 * line, gap=10, caption=2 * line + 2, header=2 * line)
        super().__init__(session.thumbnails, style, "Findings of the audit")
        self._session = session
        self.findings: Sequence[AuditRow] = ()
        self.are_leaks = False
        #: The new label of each picture that gets one, by its name.
        self.corrections: dict[str, str] = {}

    def show_findings(self, findings: Sequence[AuditRow], *, are_leaks: bool = False) -> None:
        self.findings, self.are_leaks, self.current = findings, are_leaks, None
        style = replace(self.tiles.style, one_row=not are_leaks)
        self.arrange([len(finding.pictures) for finding in findings], style)
        self.verticalScrollBar().setValue(0)

    def finding_at(self, index: int) -> AuditRow:
        return self.findings[self.tiles.locate(index)[0]]

    def picture_at(self, index: int) -> "Audited":
        return self.finding_at(index).pictures[self.tiles.locate(index)[1]]

    def name_of(self, index: int) -> str:
        return self.picture_at(index).name

    def describe(self, index: int) -> list[str]:
        picture, finding = self.picture_at(index), self.finding_at(index)
        own = finding.remark if self._leads(index) else ""
        return [picture.name, dotted(self._label(picture), picture.split), own]

    def use_control(self, index: int, point: QPointF) -> bool:
        corner = point - self.box(index).topLeft()
        is_on_box = self._has_box(index) and max(corner.x(), corner.y()) < TICK_REACH
        if is_on_box:
            self.tick_clicked.emit(index)
        return is_on_box

    def paint_header(self, painter: QPainter, section: int, box: QRectF) -> None:
        finding = self.findings[section]
        # A sentence can lose its end, and a path its middle.
        elide = Qt.TextElideMode.ElideRight if finding.suggested else Qt.TextElideMode.ElideMiddle
        paint_heading(painter, box, scaled_font(), finding.title, finding.remark, elide)

    def paint_tile(self, painter: QPainter, index: int, box: QRectF) -> None:
        super().paint_tile(painter, index, box)
        picture, colors, leads = self.picture_at(index), theme().colors, self._leads(index)
        if leads:
            is_current = (
                self.current is not None and self.finding_at(self.current).pictures[0] is picture
            )
            paint_ring(painter, box, colors.accent if is_current else colors.muted)
        if self._has_box(index):
            paint_tick_box(painter, box, picture.name in self.corrections, RIGHT, "check")
        label, name = self._label(picture), self._session.short(picture.name)
        line = QRectF(box.left() + 1, box.bottom() + 5, box.width() - 2, self._line)
        first = dotted(picture.split, label) if self.are_leaks else label or "No label"
        paint_line(painter, line, first, scaled_font(bold=leads), colors.text)
        line.translate(0, self._line - 2)
        paint_line(painter, line, name, scaled_font(0.85), colors.muted)

    def _leads(self, index: int) -> bool:
        return not self.are_leaks and self.tiles.locate(index)[1] == 0

    def _has_box(self, index: int) -> bool:
        return self._leads(index) and bool(self.finding_at(index).suggested)

    def _label(self, picture: "Audited") -> str:
        new = self.corrections.get(picture.name)
        return f"→ {new}" if new else picture.label
