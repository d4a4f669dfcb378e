"""A result, one page at a time, always under its protocol and the source of its labels."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QTabBar, QWidget

from cbir_gui.gui.evaluate.plot_view import PlotView
from cbir_gui.gui.evaluate.table_view import TableView
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import action, button, column, drop_down, framed, row
from cbir_gui.gui.widgets.text import PlainLabel, caption, printable
from cbir_gui.values import Document, Page, Plot, QueryRef, Table

if TYPE_CHECKING:
    from cbir_gui.values import Report

#: Plots take the height that is left over, as far as they can use it.
PLOT_STRETCH = 1000


class DocumentView(QWidget):
    chosen = Signal(QueryRef)
    save_wanted = Signal(object)

    def __init__(self, session: Session, corner: QWidget) -> None:
        """``corner`` stands beside the protocol."""
        super().__init__()
        self._session = session
        self._document: Document | None = None
        self._report: Report | None = None
        self.views: list[PlotView | TableView] = []

        self.sections = QTabBar(expanding=False)
        self.sections.setProperty("role", "pills")
        self.sections.setAccessibleName("Section of the results")
        self.sections.setElideMode(Qt.TextElideMode.ElideNone)
        self.pages = drop_down("Run, class or figure to show")
        self.protocol = PlainLabel(role="caption", wrap=True)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName("Results")
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width, and every plot would be drawn again.
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        rule = framed(row(), "rule")
        rule.setFixedHeight(1)
        top = column(self.sections, self.pages, margins=(12, 0, 12, 0))
        bottom = row(self.protocol, corner, margins=(12, 0, 12, 8), grow=self.protocol)
        self.setLayout(column(top, column(self._scroll, rule, spacing=0), bottom, spacing=6))

        self.sections.currentChanged.connect(self._show_section)
        self.pages.currentIndexChanged.connect(self._show_page)

    def show_document(self, document: Document, report: "Report | None", section: str = "") -> None:
        """``report`` has the queries that links refer to. The same section stays, if it can."""
        titles = [each.title for each in document.sections]
        wanted = section or self.sections.tabText(self.sections.currentIndex())
        self._document, self._report = document, report
        with QSignalBlocker(self.sections):
            while self.sections.count():
                self.sections.removeTab(0)
            for title in titles:
                self.sections.addTab(caption(title))
            self.sections.setCurrentIndex(titles.index(wanted) if wanted in titles else 0)
        self.protocol.setText(f"{document.protocol}. Labels: {document.labels}.")
        self._show_section()

    def clear(self) -> None:
        """Let go of the result, which holds its collection's index open."""
        self._document = self._report = None
        self.views = []
        self._scroll.setWidget(QWidget())

    def save_first(self, kind: type[Plot | Table]) -> None:
        items = self._pages()[self.pages.currentIndex()].items
        if found := [item for item in items if isinstance(item, kind)]:
            self.save_wanted.emit(found[0])
        else:
            self._session.notify(f"This page has no {kind.__name__.lower()} to save.")

    def _name_of(self, link: QueryRef) -> str:
        assert self._report is not None
        return self._report.trial.name(link.query)

    def _picture_of(self, link: QueryRef) -> str:
        return (self._report and self._report.trial.picture(link.query)) or ""

    def _pages(self) -> list[Page]:
        assert self._document is not None
        return list(self._document.sections[self.sections.currentIndex()].pages)

    def _show_section(self) -> None:
        with QSignalBlocker(self.pages):
            self.pages.clear()
            self.pages.addItems([printable(page.name) for page in self._pages()])
        self.pages.setVisible(self.pages.count() > 1)
        self._show_page()

    def _show_page(self) -> None:
        assert self._document is not None
        items = self._pages()[self.pages.currentIndex()].items
        self.views = [self._view(item) for item in items]
        layout = column(spacing=6, margins=(12, 4, 4, 8))
        for item, view in zip(items, self.views, strict=True):
            view.chosen.connect(self.chosen)
            title = PlainLabel(item.title, "heading", wrap=True)
            layout.addLayout(row(title, self._save_button(item)))
            layout.addWidget(view, PLOT_STRETCH * isinstance(item, Plot))
            if item.note:  # As in print. A long table would push its finding out of sight.
                place = layout.count() - isinstance(item, Table)
                layout.insertWidget(place, PlainLabel(item.note, "caption", wrap=True))
            layout.addSpacing(8)
        if self.sections.currentIndex() == 0:
            for note in self._document.notes:
                layout.addWidget(PlainLabel(note, "muted", wrap=True))
        layout.addStretch(1)
        self._scroll.setWidget(framed(layout, "clear"))

    def _view(self, item: Table | Plot) -> PlotView | TableView:
        if isinstance(item, Plot):
            return PlotView(item, self._session.browsing, self._name_of, grows=True)
        view = TableView(item)
        # Only the collection's own pictures have thumbnails.
        if item.links and all(map(self._picture_of, item.links)):
            view.show_pictures(self._session.thumbnails, self._picture_of)
        return view

    def _save_button(self, item: Table | Plot) -> QWidget:
        text = "Save Plot…" if isinstance(item, Plot) else "Save Table…"
        save = action(self, text, lambda: self.save_wanted.emit(item), icon_name="export")
        made = button(save, "icon")
        save.setParent(made)
        return made
