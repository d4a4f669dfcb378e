"""The tray's file. There is one tray for all collections, and for all windows."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cbir_gui.errors import CbirError
from cbir_gui.evaluation.reports.spreadsheet import write_csv
from cbir_gui.indexing.following import Trace
from cbir_gui.locations import data_home
from cbir_gui.lock import locked
from cbir_gui.store.atomic_write import replacing

FORMAT = 1
#: Absolute paths in the order of their picking. They are strings, as there can be very many.
Picked = dict[str, Trace | None]


class TrayFile:
    """Each change is made to the file as it is then, and gives all that it then holds."""

    def __init__(self) -> None:
        self._file = data_home() / "tray.json"

    def read(self) -> Picked:
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["format"] != FORMAT:
                raise CbirError(f"{self._file} is from a later version of this program.")
            return {
                os.fspath(path): Trace(*map(int, trace)) if trace else None
                for path, *trace in stored["picks"]
            }
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise CbirError(f"Cannot read the tray, {self._file}: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError) as error:
            self._file.replace(aside := self._file.with_suffix(".damaged"))
            raise CbirError(f"The tray was damaged, and is set aside as {aside}.") from error

    def add(self, picks: Picked) -> Picked:
        return self._change(lambda held: held | {at: picks[at] or held.get(at) for at in picks})

    def remove(self, paths: Iterable[str]) -> Picked:
        going = set(paths)
        return self._change(lambda held: {path: held[path] for path in held if path not in going})

    def follow(self, find_again: Callable[[Path, Trace], Path | None]) -> Picked:
        """Follow the files that were renamed. One that is not found stays: it may be offline."""
        held = self.read()
        moves = {
            path: str(there)
            for path, trace in held.items()
            if trace and not _is_there(path, trace) and (there := find_again(Path(path), trace))
        }
        if not moves:
            return held
        return self._change(lambda now: {moves.get(path, path): now[path] for path in now})

    def _change(self, change: Callable[[Picked], Picked]) -> Picked:
        try:
            with locked(self._file, lambda: None):
                held = change(self.read())
                picks = [(path, *_fields(trace)) for path, trace in held.items()]
                with replacing(self._file) as stream:
                    stream.write(json.dumps({"format": FORMAT, "picks": picks}).encode())
        except OSError as error:
            raise CbirError(f"Cannot save the tray, {self._file}: {error.strerror}.") from error
        return held


def write_list(paths: Sequence[Path], file: Path) -> None:
    """A spreadsheet if the name says so, or else a path on each line, as other programs take it."""
    if file.suffix.lower() == ".csv":
        write_csv(file, ("path", "name"), ((str(path), path.name) for path in paths))
        return
    lines = (str(path) if len(str(path).splitlines()) == 1 else path.as_uri() for path in paths)
    try:
        file.write_bytes(b"".join(os.fsencode(line + os.linesep) for line in lines))
    except OSError as error:
        raise CbirError(f"Cannot write {file}: {error.strerror}.") from error


def _fields(trace: Trace | None) -> tuple[int, ...]:
    return (trace.digest, trace.size, trace.inode) if trace else ()


def _is_there(path: str, trace: Trace) -> bool:
    """A renumbering gives the name to another file."""
    try:
        return trace.inode in (0, os.stat(path).st_ino)
    except OSError:
        return False
