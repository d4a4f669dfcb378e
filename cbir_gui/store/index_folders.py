"""Where indexes are, how large they are, and their removal."""

import os
import re
import shutil
import sqlite3
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cbir_gui.errors import CbirError
from cbir_gui.locations import data_home
from cbir_gui.lock import BusyError, locked
from cbir_gui.store.atomic_write import patiently
from cbir_gui.store.catalog import FILE_NAME, REMOVED, Header, commit, read_header
from cbir_gui.store.digests import digest_of
from cbir_gui.store.names import encode


@dataclass(frozen=True)
class IndexInfo:
    """``size`` is in bytes, with thumbnails. Of an unreadable index, only a name is known."""

    folder: Path
    location: Path
    images: int
    size: int
    online: bool


def locate(folder: Path) -> Path:
    """Where the index of a resolved path is, or will be."""
    label = re.sub(r"[^a-z0-9]+", "-", folder.name.lower())[:32].strip("-") or "folder"
    digest = digest_of([encode(os.path.normcase(folder))])
    location = data_home() / "indexes" / f"{label}-{digest:016x}"
    if not location.exists():
        # Resolving leaves letter case and accents as typed, though macOS ignores both.
        for other in index_locations():
            known = header_of(other).folder
            with suppress(OSError):
                if _folded(known) == _folded(str(folder)) and folder.samefile(known):
                    return other
    return location


def index_locations() -> list[Path]:
    return [location for location in _locations() if not _is_removed(location)]


def clear_removed_indexes() -> None:
    """Delete what had to stay of them while a reader had it mapped."""
    for location in filter(_is_removed, _locations()):
        with suppress(BusyError, OSError), locked(location):
            _clear(location)


def header_of(location: Path) -> Header:
    """An index's header, or an empty one if it cannot be read."""
    try:
        return read_header(location)
    except CbirError:
        return Header()


def list_indexes() -> list[IndexInfo]:
    """Every index, also those that are damaged or of a newer version, so that they can go."""
    infos = []
    for location in index_locations():
        header = header_of(location)
        folder = Path(header.folder or location.name)
        online = bool(header.folder) and has_entries(folder)
        infos.append(IndexInfo(folder, location, header.images, _size(location), online))
    return sorted(infos, key=lambda info: info.folder)


def remove_index(info: IndexInfo) -> None:
    """Delete an index and its thumbnails. Pictures, presets and imported vectors stay."""
    clear_removed_indexes()
    try:
        with locked(info.location):
            if info.location.exists():
                # The catalog goes first: without it, whatever is left is never used.
                with suppress(OSError):  # On a full disk, there is no room even for this.
                    (info.location / REMOVED).touch()
                patiently(partial(Path.unlink, missing_ok=True), info.location / FILE_NAME)
                _clear(info.location)
    except BusyError as error:
        raise CbirError(f"The index of {info.folder} is being updated. Stop that first.") from error
    except OSError as error:
        raise CbirError(f"{info.location} could not be removed: {error.strerror}.") from error


def move_index(former: Path, folder: Path) -> None:
    """Let the index of a folder that was renamed follow it, with its thumbnails.

    If the new path has an index, or the old one is in use, both stay, and updates reuse the rows.
    """
    source, target = locate(former), locate(folder)
    failures = BusyError, CbirError, OSError, sqlite3.Error
    with suppress(*failures), locked(source), locked(target):
        if not target.exists():
            source.rename(target)
            commit(target, replace(read_header(target), folder=str(folder)), {}, {})


def _locations() -> list[Path]:
    return sorted(path for path in (data_home() / "indexes").glob("*") if path.is_dir())


def _is_removed(location: Path) -> bool:
    return (location / REMOVED).exists() and not (location / FILE_NAME).exists()


def _clear(location: Path) -> None:
    """Delete what can be of an index without a catalog. The mark goes last. Hold its lock."""
    if (location / FILE_NAME).exists():
        return
    for path in location.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != REMOVED:
            with suppress(PermissionError):
                path.unlink()
    if {path.name for path in location.iterdir()} <= {REMOVED}:
        shutil.rmtree(location)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def has_entries(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def _size(location: Path) -> int:
    total = 0
    for folder, _, names in os.walk(location):
        for name in names:
            with suppress(OSError):
                total += os.path.getsize(os.path.join(folder, name))
    return total
