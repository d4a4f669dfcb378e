"""Audit the collection, look through what was found, and export corrected labels."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QStackedWidget

from cbir_gui.gui import files
from cbir_gui.gui.audit.grid import AuditRow, FindingGrid
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import (
    STRETCH,
    action,
    add_choice,
    button,
    column,
    framed,
    live_menu,
    menu_button,
    row,
)
from cbir_gui.gui.widgets.empty import EmptyState
from cbir_gui.gui.widgets.text import OptionalLabel, PlainLabel, counted

if TYPE_CHECKING:
    from cbir_gui.values import Audit, Audited

INVITATION = (
    "Check this data set",
    "Find labels that are probably wrong, pictures that are unlike all others, and copies that "
    "lie in more than one split. No picture and no label file is changed.",
)
AUDITING = "Auditing"
KINDS = (("&Labels", "Alt+Shift+1"), ("&Outliers", "Alt+Shift+2"), ("Lea&ks", "Alt+Shift+3"))


class AuditTab(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.audit: Audit | None = None
        #: The source of the labels that the audit is about.
        self._source = ""
        self._findings: list[list[AuditRow]] = [[] for _ in KINDS]
        self.grid = grid = FindingGrid(session)
        self.notes = PlainLabel("", "muted", wrap=True)
        self.changes = OptionalLabel("", "muted")
        self._make_actions()
        self._lay_out()

        grid.activated.connect(lambda at: session.enlargement_wanted.emit(grid.name_of(at)))
        grid.moved.connect(self._show_state)
        grid.tick_clicked.connect(self._toggle)
        session.collection_changed.connect(self._forget)
        session.classes_changed.connect(self._follow_classes)
        self._forget()

    def _make_actions(self) -> None:
        make = partial(action, self)
        self.run = make("&Audit the Collection", self._run, "Ctrl+U", short="Audit")
        self.kinds = QActionGroup(self)
        for title, keys in KINDS:
            self.kinds.addAction(make(f"Show {title}", self._list, keys, checkable=True))
        tip = "Or keep the label again. Only the exported file has the change."
        self.accept = make(
            "&Use the Suggested Label",
            self._toggle,
            "Alt+U",
            short="Use suggestion",
            tip=tip,
            checkable=True,
        )
        self.relabel = live_menu("Label A&s", self, self._list_labels)
        self.export = make(
            "E&xport Corrected Labels…", self._export, "Ctrl+Shift+U", short="Export labels…"
        )
        self.addActions([self.run, *self.kinds.actions(), self.accept, self.export])
        self.grid.own_actions = self.accept, self.relabel.menuAction()

    def _lay_out(self) -> None:
        self.empty = EmptyState("tag", *INVITATION, self.run)
        kinds = [button(each, "flat") for each in self.kinds.actions()]
        top = column(
            row(*kinds, STRETCH, button(self.run)), self.notes, spacing=4, margins=(16, 10, 16, 4)
        )
        self._relabel = menu_button(self.relabel, "", "Label as")
        self._relabel.setProperty("role", "plain")
        self.changes.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        tools = button(self.accept), self._relabel, self.changes, button(self.export, "primary")
        bottom = row(*tools, margins=(16, 8, 16, 10), grow=self.changes)
        self._listing = framed(column(top, self.grid, bottom, spacing=0))
        self.addWidget(self.empty)
        self.addWidget(self._listing)

    def _forget(self) -> None:
        self.audit, self.grid.corrections = None, {}
        self._findings = [[] for _ in KINDS]
        self._list()

    def _follow_classes(self) -> None:
        if self._session.classes.source != self._source:
            self._session.bulk.stop(AUDITING)
            self._forget()

    def _run(self) -> None:
        session = self._session
        self._source = session.classes.source
        work = partial(session.opened.audit, session.preset, labels=self._source)
        session.bulk.start(
            AUDITING, lambda step: work(progress=step), self._show, ended=self._show_state
        )
        self._show_state()

    def _show(self, audit: "Audit") -> None:
        """What the user has chosen for a picture outlasts a second audit."""
        before, chosen = self.audit, self.grid.corrections
        declined = before.corrections.keys() - chosen.keys() if before else set()
        offered = {name: new for name, new in audit.corrections.items() if name not in declined}
        kept = {n: new for n, new in chosen.items() if before and before.corrections.get(n) != new}
        self.audit, self.grid.corrections = audit, offered | kept
        self._findings = _findings(audit, self._session.short)
        self.notes.setText(" ".join(audit.notes))
        for each, (title, _), found in zip(
            self.kinds.actions(), KINDS, self._findings, strict=True
        ):
            each.setIconText(f"{title.replace('&', '')} ({len(found):,})")
        self.kinds.actions()[
            [*map(bool, self._findings), True].index(True) % len(KINDS)
        ].setChecked(True)
        self._list()

    def _list(self) -> None:
        kind = next((at for at, one in enumerate(self.kinds.actions()) if one.isChecked()), 0)
        self.grid.show_findings(self._findings[kind], are_leaks=kind == len(KINDS) - 1)
        self._show_state()

    @property
    def _finding(self) -> AuditRow | None:
        return None if self.grid.current is None else self.grid.finding_at(self.grid.current)

    def _show_state(self) -> None:
        working, finding, audit = self._session.bulk.has(AUDITING), self._finding, self.audit
        self.run.setEnabled(self._session.collection is not None and not working)
        for each, found in zip(self.kinds.actions(), self._findings, strict=True):
            each.setEnabled(bool(found))
        suggested = finding.suggested if finding else ""
        new = self.grid.corrections.get(finding.pictures[0].name) if finding else None
        self.accept.setEnabled(bool(suggested))
        self.accept.setChecked(bool(suggested) and new == suggested)
        self.export.setEnabled(bool(audit and audit.labels))
        self._relabel.setEnabled(self.export.isEnabled() and finding is not None)
        self.relabel.menuAction().setEnabled(self._relabel.isEnabled())
        self.changes.setText(f"{counted(len(self.grid.corrections), 'label')} to change")
        self.setCurrentWidget(self._listing if any(self._findings) else self.empty)
        if working:
            self.empty.explain("Auditing…", "The status bar shows how far it has come.")
        elif audit:
            self.empty.explain("Nothing suspect", self.notes.text())
        else:
            self.empty.explain(*INVITATION)
        self.empty.buttons[0].setVisible(not working)
        self.grid.redraw()

    def _toggle(self, index: int | None = None) -> None:
        if finding := self._finding if index is None else self.grid.finding_at(index):
            suspect = finding.pictures[0]
            new = self.grid.corrections.get(suspect.name)
            is_on = new == finding.suggested if index is None else new is not None
            self._label(suspect, suspect.label if is_on else finding.suggested)

    def _label(self, picture: "Audited", label: str) -> None:
        self.grid.corrections[picture.name] = label
        if label == picture.label:
            del self.grid.corrections[picture.name]
        self._show_state()

    def _list_labels(self, menu: QMenu) -> None:
        """For the picture that the keyboard is on, which may be a neighbor."""
        labels = self._session.classes.labels
        if labels and self.grid.current is not None:
            picture = self.grid.picture_at(self.grid.current)
            now = self.grid.corrections.get(picture.name, picture.label)
            for label in labels.names:
                add_choice(menu, label, partial(self._label, picture, label), label == now)

    def _export(self) -> None:
        session, audit, corrections = self._session, self.audit, dict(self.grid.corrections)
        title, name = "Export the Labels as a New File", "corrected-labels.csv"
        if audit and (file := files.ask_new_file(self, title, name, files.CSV)):
            changed = counted(len(corrections), "label")
            session.errands.start(
                f"Saving {file}",
                lambda _: audit.write_labels(file, corrections),
                lambda _: session.notify(f"Saved to {file}, with {changed} changed."),
            )


def _findings(audit: "Audit", short: Callable[[str], str]) -> list[list[AuditRow]]:
    suspects = [
        AuditRow(
            f"Looks like “{one.suggested}”, not “{one.label}”",
            f"{min(one.score, 0.99):.0%} likely wrong",
            (one, *one.neighbors),
            one.suggested,
        )
        for one in audit.mislabeled
    ]
    outliers = [
        AuditRow(
            short(one.name), f"{one.score:.1f} times as remote as usual", (one, *one.neighbors)
        )
        for one in audit.outliers
    ]
    leaks = [
        AuditRow(
            f"In {' and '.join(sorted({c.split for c in leak} - {''}))}",
            f"{len(leak):,} copies",
            leak,
        )
        for leak in audit.leaks
    ]
    return [suspects, outliers, leaks]
