"""Clearing the ticked copies of some folders, and undoing that."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from cbir_gui.clearing.checks import Refusal, check_going, check_kept, is_as_seen
from cbir_gui.clearing.journal import Belonging, Journal, Move, journal_home
from cbir_gui.clearing.outcome import Outcome
from cbir_gui.clearing.putting_back import is_emptied, put_back
from cbir_gui.clearing.sidecar_claims import SidecarClaims
from cbir_gui.errors import CbirError
from cbir_gui.images.links import link_targets
from cbir_gui.locations import real_path
from cbir_gui.lock import BusyError, locked
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.duplicates.found import Copy

#: Moves a file to the Trash and gives its path there, or leaves it and raises an ``OSError``.
ToTrash = Callable[[Path], Path]


class Clearer:
    """One clearing or undoing runs at a time, among all windows.

    Each fills in the ``outcome`` that it is given, which so holds even if it is stopped.
    """

    def __init__(self, folders: Sequence[Path], to_trash: ToTrash) -> None:
        self._folders = [Path(real_path(folder)) for folder in folders]
        self._to_trash = to_trash

    def clear(
        self,
        groups: Sequence[Sequence[Copy]],
        ticked: Container[Path],
        outcome: Outcome,
        progress: OnProgress = unwatched,
    ) -> None:
        going = [pair for group in groups for pair in _with_kept(group, ticked)]
        with self._turn(progress):
            self._repair()
            targets = {each for folder in self._folders for each in link_targets(folder, progress)}
            journal, claims = Journal.new(), SidecarClaims()
            oldest: dict[Path, Path] = {}
            for done, (copy, kept) in enumerate(going):
                progress(Progress("Moving to the Trash", done, len(going)))
                try:
                    files, staying = _checked(copy, kept, targets, claims)
                    place = self._move(journal, copy, files, staying, outcome)
                except Refusal as refusal:
                    outcome.leave(copy.path, str(refusal))
                    continue
                # A Recycle Bin that is full makes room by deleting what has been there longest.
                if not os.path.lexists(oldest.setdefault(place.parent, place)):
                    raise CbirError("Stopped, as the Trash has dropped a file. Is it full?")
            journal.remove_if_done()

    def undo(self, outcome: Outcome, progress: OnProgress = unwatched) -> None:
        """The latest clearing that has files in the Trash."""
        with self._turn(progress):
            # A move that needs repair is undone with its own clearing, and no earlier one is.
            if journal := self._latest():
                moves, claimed = journal.open_moves[::-1], _claimed()
                for done, move in enumerate(moves):
                    progress(Progress("Putting back", done, len(moves)))
                    with suppress(OSError):  # A full disk is no reason to keep it in the Trash.
                        journal.announce_return(move)
                    put_back(journal, move, outcome, claimed)
                journal.announce_return(None)
                journal.remove_if_done()

    def undoable(self) -> int:
        """How many pictures ``undo`` would put back. A move that was cut off is undone now."""
        if not journal_home().is_dir():
            return 0
        with suppress(BusyError, OSError), locked(journal_home()):
            self._repair()
            for each in filter(self._concerns_us, Journal.stored()):
                if not all(map(is_emptied, each.open_moves)):
                    break
                each.file.unlink()
        with suppress(OSError):
            if journal := self._latest():
                return len(journal.open_moves)
        return 0

    def give_up(self, progress: OnProgress = unwatched) -> None:
        """Leave the rest of the latest clearing in the Trash, so that Undo gets past it."""
        with self._turn(progress):
            if journal := self._latest():
                journal.file.unlink()

    @contextmanager
    def _turn(self, progress: OnProgress) -> Iterator[None]:
        try:
            with locked(journal_home(), lambda: progress(Progress("Waiting for another window"))):
                yield
        except OSError as error:
            raise CbirError(
                f"Stopped, as the record for Undo cannot be kept in {journal_home()}: "
                f"{error.strerror}."
            ) from error

    def _latest(self) -> Journal | None:
        return next(filter(self._concerns_us, Journal.stored()), None)

    def _concerns_us(self, journal: Journal) -> bool:
        return any(
            move.root == folder or Path(move.files[0].path).is_relative_to(folder)
            for move in journal.open_moves
            for folder in self._folders
        )

    def _repair(self) -> None:
        """A kill may have parted a picture from its sidecars, or come before the last check."""
        for journal in filter(self._concerns_us, Journal.stored()):
            for move in journal.open_moves:
                if move.settled or not move.places or move.number == journal.returning:
                    put_back(journal, move, Outcome(), () if move.places else _claimed())
            journal.remove_if_done()

    def _move(
        self,
        journal: Journal,
        copy: Copy,
        files: list[Belonging],
        kept: list[Belonging],
        outcome: Outcome,
    ) -> Path:
        """All of the files, or none. Gives the picture's place in the Trash."""
        roots = (folder for folder in self._folders if Path(files[0].path).is_relative_to(folder))
        move = journal.begin(next(roots, self._root_by_name(copy)), files)
        places: list[Path] = []
        try:
            for file in files:
                self._trash(file, kept, places)
            journal.commit(move, places)
        except Refusal as refusal:
            raise Refusal(" ".join([str(refusal), *_take_back(journal, move, places)])) from None
        except OSError:
            _take_back(journal, move, places)
            raise
        outcome.gone.add(copy.path)
        for position, file in enumerate(files):
            outcome.count(file, is_sidecar=position > 0)
        return places[0]

    def _root_by_name(self, copy: Copy) -> Path:
        """For a file that is in the collection by way of a link to its folder."""
        above = {Path(real_path(each)) for each in copy.path.parents}
        return next((folder for folder in self._folders if folder in above), self._folders[0])

    def _trash(self, file: Belonging, kept: Sequence[Belonging], places: list[Path]) -> None:
        subject = f"Its sidecar {Path(file.path).name}" if places else "It"
        if not all(map(is_as_seen, (file, *kept))):
            raise Refusal("It, or the copy that stays, changed a moment ago.")
        try:
            places.append(self._to_trash(Path(file.path)))
        except OSError as error:
            raise Refusal(f"{subject} cannot go to the Trash: {error.strerror}.") from error
        # Qt reports success once the Trash has a link to the file, even if the old name stays.
        if os.path.lexists(file.path):
            raise Refusal(f"{subject} cannot be taken out of its folder.")
        if not (is_as_seen(file, places[-1]) and all(map(is_as_seen, kept))):
            raise Refusal("It, or the copy that stays, changed a moment ago.")


def _with_kept(group: Sequence[Copy], ticked: Container[Path]) -> Iterator[tuple[Copy, set[Copy]]]:
    """Each ticked file, with those for whose sake it goes.

    They are the best that stays, its own twin, and those that have the twins of its sidecars.
    """
    staying = [copy for copy in group if copy.path not in ticked]
    holders = {
        digest: copy for copy in reversed(staying) for digest in (copy.digest, *copy.ties.sidecars)
    }
    for copy in group:
        if copy.path in ticked:
            wanted = holders.keys() & {copy.digest, *copy.ties.sidecars}
            yield copy, {*staying[:1], *map(holders.__getitem__, wanted)}


def _checked(
    copy: Copy, kept: set[Copy], targets: Container[str], claims: SidecarClaims
) -> tuple[list[Belonging], list[Belonging]]:
    """The files that go, and those that stay, as they are now."""
    if not kept:
        raise Refusal("Every picture of its group is ticked, and one must stay.")
    path = Path(real_path(copy.path.parent), copy.path.name)
    picture = check_going(path, targets)
    if (picture.digest, picture.size) != (copy.digest, copy.size):
        raise Refusal("It has changed since it was compared.")
    try:
        sidecars = [
            check_going(each, targets, f"Its sidecar {each.name}") for each in claims.own(path)
        ]
        digests = frozenset(each.digest for each in sidecars)
        if digests - copy.ties.sidecars:
            raise Refusal("A sidecar of it is new, or has changed, since it was compared.")
        return [picture, *sidecars], [check_kept(each, path, digests) for each in kept]
    except OSError as error:
        raise Refusal(f"Its folder cannot be read: {error.strerror}.") from error


def _take_back(journal: Journal, move: Move, places: Sequence[Path]) -> list[str]:
    """Gives a sentence on each file that is not simply back."""
    # The files that were not reached need no search of the Trash.
    for position in range(len(places), len(move.files)):
        if os.path.lexists(move.files[position].path):
            with suppress(OSError):
                journal.settle(move, position, Path(move.files[position].path).name)
    put_back(journal, move, outcome := Outcome(), _claimed() if move.is_open else (), places)
    if move.settled.get(0) == "":
        raise CbirError(f"Stopped, as {move.files[0].path} is gone but is not found in the Trash.")
    waiting = ["If it is in the Trash, Undo puts it back."] * move.is_open
    return [*outcome.remarks.values(), *waiting]


def _claimed() -> set[Path]:
    return {place for each in Journal.stored() for move in each.open_moves for place in move.places}
