"""The desktop's own ways with files: choosing, opening and showing them."""

import os
import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from string import ascii_letters, digits

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from cbir_gui.errors import CbirError
from cbir_gui.gui.widgets.text import printable

CSV = "Spreadsheets (*.csv)"
_SAFE = f"{ascii_letters}{digits}/:_.~\0-".encode()
_UNSAFE = re.compile(b"[^%s]" % _SAFE)
_ESCAPES = {bytes([byte]): b"%%%02X" % byte for byte in range(256)}


def open_file(path: Path) -> None:
    """Open a file or folder in the application that the desktop has for it."""
    if not path.exists():
        raise CbirError(f"{path} is not there. Is its drive connected?")
    if not QDesktopServices.openUrl(QUrl.fromEncoded(path.as_uri().encode())):
        raise CbirError(f"This desktop has no application that opens {path}.")


def show_in_folder(path: Path) -> None:
    open_file(path.parent)


def addresses(paths: Sequence[str]) -> bytes:
    """A ``file:`` address on each line, made in one pass: ``Path.as_uri`` takes 10 µs for each."""
    joined = os.fsencode("\0".join(["", *paths]).replace(os.sep, "/"))
    if joined.translate(None, _SAFE):
        joined = _UNSAFE.sub(lambda found: _ESCAPES[found[0]], joined)
    # A path begins with two slashes and a server, with one slash, or with a drive.
    for start, scheme in (b"\0//", b"\nfile://"), (b"\0/", b"\nfile:///"), (b"\0", b"\nfile:///"):
        joined = joined.replace(start, scheme)
    return joined[1:]


def path_text(paths: Sequence[str]) -> str:
    """Qt drops bytes that are not UTF-8, which names another file. An address can hold them."""
    text = "\n".join(paths)
    return text if text.isascii() or printable(text) == text else addresses(paths).decode()


def copy_path(*paths: str | Path) -> None:
    QGuiApplication.clipboard().setText(path_text([*map(str, paths)]))


def ask_folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title))


def ask_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    """``kinds`` is a filter such as "Presets (*.toml)"."""
    return _chosen(QFileDialog.getOpenFileName(parent, title, "", f"{kinds};;All files (*)")[0])


def ask_save_file(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """The dialog suggests ``name`` in the home folder, and asks before it replaces a file."""
    return _chosen(QFileDialog.getSaveFileName(parent, title, str(Path.home() / name), kinds)[0])


def ask_new_file(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """For what never replaces a file. The name that is suggested is free."""
    first = Path.home() / name
    names = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    free = next(file for file in chain([first], names) if not os.path.lexists(file))
    unasked = QFileDialog.Option.DontConfirmOverwrite
    return _chosen(QFileDialog.getSaveFileName(parent, title, str(free), kinds, "", unasked)[0])


def _chosen(path: str) -> Path | None:
    return Path(path) if path else None
