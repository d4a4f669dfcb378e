import errno
import os
from pathlib import Path

import pytest

from cbir_gui.indexing import reading
from cbir_gui.store import digests
from tests.store.conftest import folder

__all__ = ["folder"]


@pytest.fixture
def decodes(monkeypatch):
    """A list that grows by one for each file that indexing decodes."""
    calls, decode = [], reading.decode

    def counted(source, long_side, **options):
        calls.append(source)
        return decode(source, long_side, **options)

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


@pytest.fixture
def reads(monkeypatch):
    """A list that grows by the name of each file that indexing opens."""
    names = []

    def counted(path, *arguments, **options):
        names.append(Path(path).name)
        return open(path, *arguments, **options)

    for module in (reading, digests):
        monkeypatch.setattr(module, "open", counted, raising=False)
    return names
