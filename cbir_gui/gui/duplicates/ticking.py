"""The user's say on what goes: ticks, a preferred folder, and groups that are not duplicates."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from cbir_gui.collection import Collection
from cbir_gui.gui import files
from cbir_gui.gui.duplicates.grid import CopyGrid, Group, Groups
from cbir_gui.gui.session import Session
from cbir_gui.gui.widgets.controls import action
from cbir_gui.gui.widgets.popup_menu import Menu
from cbir_gui.gui.widgets.text import counted
from cbir_gui.values import Copy, Duplicates

ONE_STAYS = "One picture of each group must stay."
PREFERRED = "keep-what-is-in"


class Ticking(QObject):
    changed = Signal()
    #: Groups were marked as not duplicates, or brought back: those groups, and which of the two.
    marked = Signal(object, bool)

    def __init__(self, session: Session, grid: CopyGrid) -> None:
        super().__init__(grid)
        self._session, self._grid, self.ticks = session, grid, grid.ticks
        self._found = Duplicates()
        self._saves = 0
        make = partial(action, grid)
        self.toggle = make("&Tick or Untick", lambda: self._toggle(grid.chosen()), "X")
        hide = lambda: self._mark([*grid.chosen()], True)  # noqa: E731
        tip = "Hide this group for good."
        self.mark = make("&Not Duplicates", hide, "N", short="Not duplicates", tip=tip)
        for each in self.toggle, self.mark:
            each.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.prefer = make("&Keep What Is in a Folder…", self._prefer, "Alt+K")
        self.reset = make("Tick the &Spare Files", partial(self._reset, True), "Alt+Shift+X")
        self.none = make("Untick &All", partial(self._reset, False), "Alt+X")
        unmark = lambda: self._mark(self._found.marked, False)  # noqa: E731
        self.unmark = make("&Bring Back the Hidden Groups", unmark, "Alt+Shift+N")
        self.menu = Menu(grid)
        self.menu.addActions([self.prefer, self.reset, self.none, self.unmark])
        self.actions = self.toggle, self.mark, *self.menu.actions()
        grid.tick_clicked.connect(lambda at: self._toggle({grid.group_at(at): [grid.copy_at(at)]}))

    def begin(self) -> None:
        """Another collection is open, or none."""
        self.follow(Duplicates())
        self.ticks.reset()
        if self._session.collection and (folder := self._session.settings.get(PREFERRED, "")):
            self.ticks.prefer(Path(folder))

    def follow(self, found: Duplicates) -> None:
        self._found = found
        self.ticks.follow(found)

    @property
    def notes(self) -> list[str]:
        folder, hidden = self.ticks.preferred, len(self._found.marked)
        return [
            f"What is in {_title(folder)} is kept." if folder and self._found else "",
            f"Hidden as not duplicates: {counted(hidden, 'group')}." if hidden else "",
        ]

    def show_state(self) -> None:
        grid = self._grid
        for each in self.prefer, self.reset, self.none:
            each.setEnabled(grid.has_copies)
        for each in self.toggle, self.mark:
            each.setEnabled(grid.has_copies and grid.has_choice)
        self.unmark.setEnabled(bool(self._found.marked))

    def _toggle(self, chosen: dict[Group, list[Copy]]) -> None:
        """All are unticked if any is ticked, since that is the safe way."""
        ticks = self.ticks
        ticked = not any(one.path in ticks.ticked for copies in chosen.values() for one in copies)
        taken = [ticks.tick(group, copies, ticked) for group, copies in chosen.items()]
        self._session.notify("" if all(taken) else f"{ONE_STAYS} Untick another first.")
        self.changed.emit()

    def _reset(self, spare: bool) -> None:
        self.ticks.reset(spare=spare)
        self._session.settings.set(PREFERRED, "")
        self.changed.emit()

    def _prefer(self) -> None:
        if folder := files.ask_folder(self._grid, "Keep What Is in This Folder"):
            if not self.ticks.prefer(folder):
                self._session.notify(f"No copy is in {_title(folder)}.")
            self._session.settings.set(PREFERRED, str(folder))
            self.changed.emit()

    def _mark(self, groups: Groups, hidden: bool) -> None:
        save = Collection.mark_not_duplicates if hidden else Collection.unmark_not_duplicates
        self._saves += 1  # A job would replace another of its title.
        title = f"Marking groups, change {self._saves}"
        saved = self._session.not_duplicates_changed.emit
        self._session.errands.start(title, lambda _: save(groups), ended=saved)
        self.marked.emit(groups, hidden)
        text = f"{counted(len(groups), 'group')} will not be listed again." if hidden else ""
        self._session.notify(text, "", ("Undo", partial(self._mark, groups, False)))


def _title(folder: Path) -> str:
    return f"“{folder.name or folder}”"
