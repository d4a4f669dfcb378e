"""One writer at a time, among all threads and processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class BusyError(Exception):
    """Another writer has the lock."""


@contextmanager
def locked(folder: Path, waiting: Callable[[], None] | None = None) -> Iterator[bool]:
    """Hold a folder's lock, and give whether it had to be waited for. A kill releases it.

    ``waiting`` is called ten times a second; without it, a lock that is taken is a ``BusyError``.
    The lock lies beside the folder, so that the folder can be removed under it.
    """
    import filelock

    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder.with_name(f"{folder.name}.lock"))
    waited = False
    try:
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1 if waited else 0)
            except filelock.Timeout:
                if waiting is None:
                    raise BusyError from None
                waited = True
                waiting()
        yield waited
    finally:
        lock.release()
