"""Find the copies and versions in a collection, look through them, and clear or export them."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QActionGroup, QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.duplicates.grid import CopyGrid, Groups, spare_words
from cbir_gui.gui.duplicates.ticking import Ticking
from cbir_gui.gui.duplicates.trashing import Trashing
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import action, button, column, framed, menu_button, row
from cbir_gui.gui.widgets.empty import EmptyState
from cbir_gui.gui.widgets.text import ElidedLabel, PlainLabel, counted, dotted, file_size
from cbir_gui.progress import OnProgress
from cbir_gui.values import Duplicates, Gallery, Outcome, Scope

INVITATION = (
    "Find copies of the same picture",
    "Resized, recompressed, turned, mirrored or lightly edited, and also crops, captions and "
    "bursts. The first search reads every picture once. You then choose which go to the Trash.",
)
FINDING = "Finding duplicates"
STOPPED = "The search for versions was stopped. Find duplicates goes on with it."


@dataclass(frozen=True, eq=False)
class _Compared:
    gallery: Gallery
    scope: Scope
    found: Duplicates
    has_versions: bool
    #: The files may have changed in ways that the gallery does not show.
    is_stale: bool = False


class DuplicatesTab(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._compared: _Compared | None = None
        #: What has gone to the Trash since that comparison.
        self._gone: set[Path] = set()
        #: The search that is awaited, and whether the user has stopped one for versions.
        self._search: object = None
        self._is_stopped = False
        self.grid = grid = CopyGrid(session)
        self.ticking, self.trashing = Ticking(session, grid), Trashing(session, self, grid)
        self.summary = ElidedLabel("", "heading")
        self.notes = PlainLabel("", "muted", wrap=True)
        self.ticked = ElidedLabel("", "muted")
        self._make_actions()
        self._lay_out()

        grid.activated.connect(lambda at: session.enlargement_wanted.emit(grid.name_of(at)))
        grid.moved.connect(self._show_choice)
        grid.selection.changed.connect(self._show_choice)
        self.ticking.changed.connect(self._show_state)
        self.ticking.marked.connect(self._regroup)
        session.not_duplicates_changed.connect(self._refresh)
        self.trashing.changed.connect(self._show_state)
        self.trashing.starting.connect(self._interrupt)
        self.trashing.cleared.connect(self._drop)
        self.trashing.undone.connect(self._bring_back)
        session.collection_changed.connect(self._forget)
        session.index_changed.connect(self._refresh)
        session.scope_changed.connect(self._refresh)
        self._forget()

    def _make_actions(self) -> None:
        make, ticking, trashing = partial(action, self), self.ticking, self.trashing
        find = partial(self._find, anew=True)
        self.find_copies = make("Find &Duplicates", find, "Ctrl+D", short="Find duplicates")
        self.export = make(
            "E&xport Duplicates as CSV…", self._export, "Ctrl+Shift+D", "export", short="Export…"
        )
        self.show_copies = make("Show &Copies", self._list, "Alt+C", short="Copies", checkable=True)
        tip = "Crops, borders, captions, watermarks, bursts, and RAW with JPEG. None is spare."
        self.show_versions = make(
            "Show &Versions", self._list, "Alt+R", short="Versions", tip=tip, checkable=True
        )
        self._kinds = QActionGroup(self)
        for each in self.show_copies, self.show_versions:
            self._kinds.addAction(each)
        tip = "Two selected files side by side, or one beside the best of its group."
        self.compare = make("Com&pare", self._compare, "C", tip=tip)
        self.compare.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addActions([self.find_copies, *self._kinds.actions(), self.compare])
        self.addActions([*ticking.actions, *trashing.actions, self.export])
        self.grid.own_actions = self.compare, ticking.toggle, ticking.mark, trashing.clear_selected

    def _lay_out(self) -> None:
        ticking, trashing = self.ticking, self.trashing
        self.empty = EmptyState(
            "copies", *INVITATION, self.find_copies, trashing.undo, ticking.unmark
        )
        self._undo = button(trashing.undo, "flat")
        kinds = [button(each, "flat") for each in self._kinds.actions()]
        self._go_on = button(self.find_copies, "flat")
        buttons = self._undo, self._go_on, *kinds, button(self.export)
        heading = row(self.summary, *buttons, grow=self.summary)
        top = column(heading, self.notes, spacing=2, margins=(16, 10, 16, 4))
        self._clear = button(trashing.clear, "primary")
        self._ticks = menu_button(ticking.menu, "", "Ticks")
        self._ticks.setProperty("role", "plain")
        self._mark = button(ticking.mark)
        tools = button(self.compare), self._mark, self._ticks, self.ticked, self._clear
        self.ticked.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bottom = row(*tools, margins=(16, 8, 16, 10), grow=self.ticked)
        self._listing = framed(column(top, self.grid, bottom, spacing=0))
        self.addWidget(self.empty)
        self.addWidget(self._listing)

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.window().removeEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        """While this tab shows, the keys for Undo take back a clearing, and not a mark."""
        is_undo = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)
        if not (is_undo and self.trashing.undo.isEnabled()):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.trashing.undo.trigger()
        event.accept()
        return True

    def _compare(self) -> None:
        grid = self.grid
        selected = grid.selection.in_order()
        name = grid.current_name()
        if selected and (len(selected) == 2 or name not in selected):
            grid.move_to(grid.index_of(name := selected[-1]) or 0)
        # Later, since an action of this tab ends by bringing the tab forward.
        QTimer.singleShot(0, self, partial(self._session.enlargement_wanted.emit, name))

    def _forget(self) -> None:
        self._compared, self._gone, self._search, self._is_stopped = None, set(), None, False
        self.show_copies.setChecked(True)
        self.ticking.begin()
        self.trashing.begin()
        self._list()

    def _refresh(self) -> None:
        """Follow the folder and the limit, so that a removed copy leaves the list."""
        session = self._session
        is_busy = session.bulk.has(FINDING) or self.trashing.busy
        if self._compared and session.collection and self.isVisible() and not is_busy:
            self._find()

    def _find(self, *, anew: bool = False) -> None:
        collection, scope, before = self._session.opened, self._session.scope, self._compared

        self._is_stopped = is_stopped = self._is_stopped and not anew

        def work(progress: OnProgress) -> _Compared:
            versions = False
            if before:
                is_same = before.gallery is collection.gallery() and before.scope == scope
                is_current = is_same and not before.is_stale
                if is_current and (before.has_versions or is_stopped) and not anew:
                    return before
                # The copies come first, since a first search for versions can take far longer.
                versions = before.has_versions or is_current
            found = collection.duplicates(progress, scope=scope, versions=versions)
            return _Compared(collection.gallery(), scope, found, versions)

        def show(compared: _Compared) -> None:
            self._search = None
            if compared is not before:
                self._compared, self._gone = compared, set()
                self._list()
            if scope != self._session.scope or not (compared.has_versions or is_stopped):
                self._find()

        def ended() -> None:
            self._is_stopped |= self._search is work and bool(before and not before.has_versions)
            self._show_state()

        if anew and not self.grid.groups:  # Or the keys would stay with some other pane.
            self.setFocus()
        self._search = work
        self._session.bulk.start(FINDING, work, show, ended=ended)
        self._show_state()

    def _interrupt(self) -> None:
        """Unlike a search that the user has stopped, this one is taken up again."""
        self._search = None
        self._session.bulk.stop(FINDING)

    def _regroup(self, groups: Groups, hidden: bool) -> None:
        """Some are marked as not duplicates now, or no longer. A search under way cannot know."""
        if compared := self._compared:
            self._interrupt()
            found, names = compared.found, {group[0].name for group in groups}
            source, target = (found, found.marked) if hidden else (found.marked, found)
            rest = [group for group in source if group[0].name not in names]
            grown = [*(group for group in source if group[0].name in names), *target]
            found = found.regrouped(rest, grown) if hidden else found.regrouped(grown, rest)
            self._compared = replace(compared, found=found)
            self._list()

    def _drop(self, outcome: Outcome) -> None:
        self._gone |= outcome.gone
        self._follow_files()

    def _bring_back(self) -> None:
        self._gone = set()
        self._follow_files()

    def _follow_files(self) -> None:
        """The list changes at once, and is made anew once the index has caught up."""
        if self._compared:
            self._compared = replace(self._compared, is_stale=True)
            self._list()
        self._session.bulk.post(self._refresh)  # By then, the indexing is ahead of it in line.

    def _list(self) -> None:
        found = self._compared.found if self._compared else Duplicates()
        if gone := self._gone:
            # The others of a group are spare only for the sake of its first.
            led = (group for group in found if group[0].path not in gone)
            left = (tuple(copy for copy in group if copy.path not in gone) for group in led)
            found = found.regrouped((group for group in left if len(group) > 1), found.marked)
        if not (found and found.versions):
            (self.show_versions if found.versions else self.show_copies).setChecked(True)
        self.ticking.follow(found)
        are_versions = self.show_versions.isChecked()
        groups = found.versions if are_versions else found
        if list(groups) != list(self.grid.groups):
            self.grid.show_groups(groups, are_versions=are_versions)
        count = counted(len(groups), "stack" if are_versions else "group")
        self.summary.setText(dotted(count, spare_words(groups)))
        self._show_state()

    def _show_state(self) -> None:
        compared, grid = self._compared, self.grid
        working, had_focus = self._session.bulk.has(FINDING), grid.hasFocus()
        is_free = self._session.collection is not None and not (working or self.trashing.busy)
        self.find_copies.setEnabled(is_free)
        self.show_copies.setEnabled(bool(grid.ticks.groups))
        self.show_versions.setEnabled(bool(compared and compared.found.versions))
        self.export.setEnabled(bool(grid.groups))
        self.setCurrentWidget(self._listing if grid.groups else self.empty)
        if had_focus and not grid.groups:  # Or it would go on to a field that has its own Undo.
            self.setFocus()
        elif grid.groups and self.hasFocus():
            grid.setFocus()
        is_limited = compared is not None and compared.scope != Scope()
        limit = "Only pictures within the limit were compared." if is_limited else ""
        stopped = STOPPED if self._is_stopped else ""
        notes = limit, stopped, *self.ticking.notes, *(compared.found.notes if compared else ())
        self.notes.setText(" ".join(filter(None, notes)))
        self.notes.setVisible(bool(self.notes.text()))
        if compared:
            pictures = counted(len(compared.gallery.names), "picture")
            among = "" if is_limited else f" among {pictures}"
            text = "No copies are left." if self._gone else f"No copies were found{among}."
            more = "Looking for versions…" if working and not compared.has_versions else ""
            title = "No duplicates" if compared.has_versions else "No copies"
            self.empty.explain(title, " ".join(filter(None, (text, more, self.notes.text()))))
        elif working:
            text = "The status bar shows how far it has come. You can go on searching meanwhile."
            self.empty.explain("Looking for duplicates…", text)
        else:
            self.empty.explain(*INVITATION)
        ticked = len(grid.ticks.ticked)
        words = f"{ticked:,} ticked, {file_size(grid.ticks.size)}" if ticked else "None ticked"
        self.ticked.setText(words if grid.has_copies else "")
        self._show_choice()
        find, *others = self.empty.buttons
        find.setVisible(not working and (self._is_stopped or not compared))
        self._go_on.setVisible(self._is_stopped)
        for each in *others, self._undo:
            each.setVisible(each.isEnabled())
        for each in self._mark, self._ticks, self._clear:
            each.setVisible(grid.has_copies)
        grid.redraw()

    def _show_choice(self) -> None:
        self.compare.setEnabled(self.grid.has_choice)
        self.ticking.show_state()
        self.trashing.show_state()

    def _export(self) -> None:
        session, groups = self._session, self.grid.groups
        name, write = "duplicates.csv", Collection.write_duplicates_csv
        if self.grid.are_versions:
            name, write = "versions.csv", Collection.write_versions_csv
        if file := files.ask_save_file(self, "Export the Duplicates", name, files.CSV):
            session.errands.start(
                f"Saving {file}",
                lambda _: write(groups, file),
                lambda _: session.notify(f"Saved {counted(len(groups), 'group')} to {file}."),
            )
