"""The window's log, where unexpected errors leave their tracebacks."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from cbir_gui.gui.session import Session
from cbir_gui.locations import data_home


def log_file() -> Path:
    return data_home() / "window.log"


def report_errors(session: Session) -> None:
    """An exception that escapes a slot becomes a message in the window, which goes on."""
    sys.excepthook = lambda _kind, error, _traceback: session.report(error)


def start_log() -> logging.Handler:
    data_home().mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log_file(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    return handler
