import errno
import os
from pathlib import Path

import pytest

from cbir_gui.indexing import reading
from tests.store.conftest import folder

__all__ = ["folder"]


@pytest.fixture
def decodes(monkeypatch):
    """A list that grows by one for each file that indexing decodes."""
    calls, decode = [], reading.decode

    def counted(source, long_side):
        calls.append(source)
        return decode(source, long_side)

    monkeypatch.setattr(reading, "decode", counted)
    return calls


@pytest.fixture
def locked_out(monkeypatch):
    """A set of paths that cannot be opened or listed, even by root, whom no permission stops."""
    paths = set()

    def guarded(function):
        def call(path, *arguments, **options):
            if isinstance(path, str | os.PathLike) and Path(path) in paths:
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return function(path, *arguments, **options)

        return call

    monkeypatch.setattr(reading, "open", guarded(open), raising=False)
    monkeypatch.setattr(os, "scandir", guarded(os.scandir))
    return paths
