"""The record of one clearing. Each move is on the disk before it is made."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from cbir_gui.locations import data_home
from cbir_gui.lock import locked

FORMAT = 1


@dataclass(frozen=True)
class Belonging:
    """A picture or a sidecar, as it was right before it was moved."""

    path: str
    digest: int
    size: int
    modified: int
    inode: int
    #: How many names it has, with its hard links.
    links: int


@dataclass
class Move:
    """A picture, and after it the sidecars that go with it."""

    number: int
    #: The folder of the collection that it is in.
    root: Path
    files: list[Belonging]
    #: Where each is in the Trash. It is empty until all are there and have been checked.
    places: list[Path] = field(default_factory=list)
    #: The files that need no undoing any more, by their position, and the name that each has now.
    settled: dict[int, str] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return len(self.settled) < len(self.files)

    def follow(self, former: Path, folder: Path) -> None:
        def now(path: Path) -> Path:
            return folder / path.relative_to(former) if path.is_relative_to(former) else path

        self.root, self.places = now(self.root), [*map(now, self.places)]
        self.files = [replace(file, path=str(now(Path(file.path)))) for file in self.files]


def journal_home() -> Path:
    return data_home() / "clearings"


class Journal:
    """A file with a line of JSON for each step. A line that was cut short is a step not taken."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.moves: dict[int, Move] = {}
        #: The move that was being undone, if that was cut off.
        self.returning: int | None = None

    @classmethod
    def new(cls) -> "Journal":
        """Numbered, since a clock may be set back. The caller holds the lock."""
        number = max((int(file.stem) for file in _files()), default=0) + 1
        return cls(journal_home() / f"{number:08}.jsonl")

    @classmethod
    def stored(cls) -> Iterator["Journal"]:
        """The newest first."""
        for file in _files():
            journal = cls(file)
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, LookupError, TypeError):
                    journal._apply(json.loads(line))
            yield journal

    @property
    def open_moves(self) -> list[Move]:
        return [move for move in self.moves.values() if move.is_open]

    def begin(self, root: Path, files: Sequence[Belonging]) -> Move:
        number = len(self.moves)
        entry = {"root": str(root), "files": [*map(asdict, files)], "time": int(time.time())}
        self._write({"move": number, "format": FORMAT, **entry})
        return self.moves[number]

    def commit(self, move: Move, places: Sequence[Path]) -> None:
        self._write({"move": move.number, "places": [*map(str, places)]})

    def settle(self, move: Move, position: int, name: str) -> None:
        self._write({"move": move.number, "settled": position, "name": name})

    def announce_return(self, move: Move | None) -> None:
        self._write({"returning": move.number if move else None})

    def follow(self, former: Path, folder: Path) -> None:
        self._write({"former": str(former), "folder": str(folder)})

    def remove_if_done(self) -> None:
        """One with no move that can be read may be of a later format, and stays."""
        if self.moves and not self.open_moves:
            self.file.unlink(missing_ok=True)

    def _write(self, entry: dict[str, Any]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        is_new = not self.file.exists()
        with open(self.file, "ab") as stream:
            # The break comes first, to end a line that a kill or a full disk has cut short.
            stream.write(b"\n" + json.dumps(entry).encode())
            stream.flush()
            # Losing any other step in a power cut only means that it is found out again.
            if "files" in entry:
                os.fsync(stream.fileno())
        if is_new:
            _sync_folder(self.file.parent)
        self._apply(entry)

    def _apply(self, entry: dict[str, Any]) -> None:
        number = entry.get("move", -1)
        if "returning" in entry:
            self.returning = entry["returning"]
        elif "former" in entry:
            for move in self.moves.values():
                move.follow(Path(entry["former"]), Path(entry["folder"]))
        elif "places" in entry:
            self.moves[number].places = [*map(Path, entry["places"])]
        elif "settled" in entry:
            self.moves[number].settled[entry["settled"]] = entry["name"]
        elif entry["format"] == FORMAT:
            files = [Belonging(**each) for each in entry["files"]]
            self.moves[number] = Move(number, Path(entry["root"]), files)


def follow_folder(former: Path, folder: Path) -> None:
    """Undo puts files back into a folder that was renamed, or whose drive has another letter."""
    if _files():
        with suppress(OSError), locked(journal_home(), lambda: None):
            for journal in Journal.stored():
                if any(move.root.is_relative_to(former) for move in journal.open_moves):
                    journal.follow(former, folder)


def _files() -> list[Path]:
    return sorted(journal_home().glob(f"{'[0-9]' * 8}.jsonl"), reverse=True)


def _sync_folder(folder: Path) -> None:
    """Windows cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
