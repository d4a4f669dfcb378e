"""Where the application keeps its own files. Nothing is ever written into an image folder."""

import os
from pathlib import Path

import platformdirs

APPLICATION = "cbir-gui"
RESOURCES = Path(__file__).with_name("resources")


def data_home() -> Path:
    """The folder of indexes, presets and settings: ``CBIR_HOME``, or the user's data folder."""
    if chosen := os.environ.get("CBIR_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path(APPLICATION, appauthor=False)


def cache_home() -> Path:
    """The folder of compiled kernels, which is safe to delete."""
    return platformdirs.user_cache_path(APPLICATION, appauthor=False)
