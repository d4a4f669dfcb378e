"""The window's log, where unexpected errors leave their tracebacks."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from cbir_gui.locations import data_home


def log_file() -> Path:
    return data_home() / "window.log"


def start_log() -> logging.Handler:
    data_home().mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log_file(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    return handler
