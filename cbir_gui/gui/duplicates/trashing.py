"""Moving the ticked files to the Trash, undoing that, and saying how it went."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from cbir_gui.gui.dialogs.base import confirm
from cbir_gui.gui.dialogs.remarks import RemarksDialog
from cbir_gui.gui.duplicates.grid import CopyGrid
from cbir_gui.gui.duplicates.ticking import ONE_STAYS
from cbir_gui.gui.session import Session
from cbir_gui.gui.trash import move_to_trash
from cbir_gui.gui.widgets.controls import action
from cbir_gui.gui.widgets.text import counted, file_size
from cbir_gui.progress import OnProgress
from cbir_gui.values import Clearer, Outcome, Ticks

TOPIC = "clearing"
SIDECARS = (
    "A sidecar, the small file with a picture's edits or tags, goes along unless a file that "
    "stays shares it."
)


class Trashing(QObject):
    changed = Signal()
    #: Files are about to be moved, so other long work should make way.
    starting = Signal()
    #: Each carries the ``Outcome``.
    cleared = Signal(object)
    undone = Signal(object)

    def __init__(self, session: Session, tab: QWidget, grid: CopyGrid) -> None:
        super().__init__(tab)
        self._session, self._tab, self._grid = session, tab, grid
        self.busy = False
        #: How many pictures Undo would put back, and whether the user has just seen them go.
        self._undoable, self._is_recent = 0, False
        make, ask = partial(action, tab), partial(self._ask, grid.ticks)
        self.clear = make("&Move the Ticked Files to the Trash…", ask, "Ctrl+Del")
        self.clear.setIconText("Move to Trash…")
        self.clear_selected = make("Move the Se&lected Files to the Trash…", self._ask_selected)
        self.clear_selected.setShortcuts([QKeySequence("Del"), QKeySequence("Ctrl+Backspace")])
        self.clear_selected.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.undo = make(
            "&Undo the Last Clearing", self._ask_to_undo, "Alt+Z", "undo", short="Undo clearing"
        )
        self.actions = self.clear, self.clear_selected, self.undo

    def begin(self) -> None:
        """Another collection is open, or none."""
        self._undoable, self._is_recent = 0, False
        self._look_for_undo()

    def show_state(self) -> None:
        grid, is_free = self._grid, not self.busy
        self.clear.setEnabled(is_free and grid.has_copies and bool(grid.ticks.ticked))
        self.clear_selected.setEnabled(is_free and grid.has_copies and bool(grid.selection.names))
        self.undo.setEnabled(is_free and self._undoable > 0)

    @property
    def _clearer(self) -> Clearer:
        return self._session.opened.clearer(move_to_trash)

    def _look_for_undo(self) -> None:
        if collection := self._session.collection:
            clearer = self._clearer

            def show(count: int) -> None:
                if self._session.collection is collection:
                    self._undoable = count
                    self.changed.emit()

            work = lambda _: clearer.undoable()  # noqa: E731
            self._session.errands.start("Reading what was cleared", work, show)

    def _ask_selected(self) -> None:
        """Delete takes what is selected, as in a file manager, whatever is ticked."""
        chosen, ticks = self._grid.chosen(), Ticks(spare=False)
        ticks.follow([*chosen])
        taken = [ticks.tick(group, copies, True) for group, copies in chosen.items()]
        self._ask(ticks, "" if all(taken) else ONE_STAYS)

    def _ask(self, ticks: Ticks, caveat: str = "") -> None:
        """What is moved is what the dialog shows, whatever is found meanwhile."""
        losses = ticks.losses()
        remarks = {path: f"Not spare: {loss}" for path, loss in losses.items()}
        remarks |= {path: "Spare" for path in ticks.ticked if path not in losses}
        text = f"Emptying the Trash will free {self._freed(ticks)}. "
        text += "Until then, Undo puts everything back."
        if any(copy.ties.sidecars for copy in ticks.ticked.values()):
            text += f" {SIDECARS}"
        title = f"Move {counted(len(remarks), 'File')} to the Trash?"
        dialog = RemarksDialog(self._tab, title, text, remarks, close="Cancel")
        warning = f"Not spare: {len(losses):,} of these. Each may hold what no file that stays has."
        warnings = warning if losses else "", caveat, dialog.remark.text()
        dialog.explain(" ".join(filter(None, warnings)))
        collection, clearer, groups = self._session.opened, self._clearer, [*ticks.groups]

        def work(outcome: Outcome, progress: OnProgress) -> None:
            clearer.clear(groups, remarks, outcome, progress)
            collection.drop_pictures(outcome.gone, progress)

        run = partial(self._run, "Moving to the Trash", self._tell_cleared, work)
        dialog.add_button("Move to Trash", run, primary=True)
        if losses:
            dialog.default_to_closing()
        dialog.open()

    def _freed(self, ticks: Ticks) -> str:
        """With several folders it says where, since one of them may be the backup."""
        folders = self._session.opened.folders
        if not folders.several:
            return file_size(ticks.size)
        sizes = ((ticks.size_in(folder), folder) for folder in folders.paths)
        parts = [f"{file_size(size)} in {folder}" for size, folder in sizes if size]
        return " and ".join(parts) or file_size(0)

    def _ask_to_undo(self) -> None:
        if self._is_recent:
            self._undo()
        else:
            text = "They were moved to the Trash in an earlier clearing. Nothing is overwritten."
            title = f"Put Back {counted(self._undoable, 'Picture')}?"
            confirm(self._tab, title, text, "Put Back", self._undo)

    def _undo(self) -> None:
        self._session.notify("", TOPIC)
        self._is_recent = False
        self._run("Putting back", self._tell_undone, self._clearer.undo)

    def _run(
        self,
        title: str,
        tell: Callable[[Outcome], None],
        work: Callable[[Outcome, OnProgress], None],
    ) -> None:
        session, outcome, collection = self._session, Outcome(), self._session.collection

        def ended() -> None:
            self.busy = False
            self._look_for_undo()
            if session.collection is collection:
                tell(outcome)
                session.files_moved.emit()
            self.changed.emit()

        self.busy, self._undoable = True, 0
        self.starting.emit()
        session.start_at_once(title, partial(work, outcome), ended=ended)
        self.changed.emit()

    def _tell_cleared(self, outcome: Outcome) -> None:
        if outcome.pictures:
            self._undoable, self._is_recent = outcome.pictures, True
            size = file_size(outcome.size).replace(" ", "\N{NO-BREAK SPACE}")
            text = f"Moved {_files(outcome)} to the Trash. Emptying it frees {size}."
            self._session.notify(text, TOPIC, ("Undo", self.undo.trigger))
        else:
            self._session.notify("Nothing was moved.")
        self.cleared.emit(outcome)
        if outcome.remarks:
            title = f"{counted(outcome.left, 'File')} Stayed"
            RemarksDialog(self._tab, title, "Moving these was not safe.", outcome.remarks).open()

    def _tell_undone(self, outcome: Outcome) -> None:
        self._session.notify(text := f"Put back {_files(outcome)}.")
        self.undone.emit(outcome)
        if outcome.remarks:
            dialog = RemarksDialog(self._tab, "Not All Is as It Was", text, outcome.remarks)
            if outcome.left:
                dialog.explain("Undo can try again for those that are still in the Trash.")
                dialog.add_button("Leave Them There", self._give_up).clicked.connect(dialog.close)
            dialog.open()

    def _give_up(self) -> None:
        give_up, ended = self._clearer.give_up, self._look_for_undo
        self._session.errands.start("Leaving files in the Trash", give_up, ended=ended)


def _files(outcome: Outcome) -> str:
    sidecars = f" and {counted(outcome.sidecars, 'sidecar')}" if outcome.sidecars else ""
    return counted(outcome.pictures, "picture") + sidecars
