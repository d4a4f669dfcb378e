"""One writer at a time for each index, among all threads and processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(location: Path, waiting: Callable[[], None]) -> Iterator[bool]:
    """Call ``waiting`` ten times a second until the lock is free, and give whether it was taken.

    A kill releases the lock. It lies beside the folder that it guards, so that the folder can be
    removed under it.
    """
    import filelock

    location.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(location.with_name(location.name + ".lock"))
    waited = False
    while not lock.is_locked:
        with suppress(filelock.Timeout):
            lock.acquire(timeout=0.1)
        if not lock.is_locked:
            waited = True
            waiting()
    try:
        yield waited
    finally:
        lock.release()
