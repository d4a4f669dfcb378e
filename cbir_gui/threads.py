"""How many threads the work in hand may use, and the ways to share it out among them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from cbir_gui.errors import UsageError

S = TypeVar("S")
T = TypeVar("T")
#: How the names of the threads of ``beside`` begin.
SPARE = "spare"

_limit: ContextVar[int | None] = ContextVar("thread limit", default=None)
_is_part = ContextVar("is a part", default=False)


def thread_limit() -> int:
    """The limit that the calling thread is under, or else the cores that it may run on."""
    return _limit.get() or _cores()


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


@contextmanager
def limit_threads(jobs: int | None, *, libraries: bool = False) -> Iterator[None]:
    """Bound our own pools, and with ``libraries`` those of BLAS and OpenMP. None sets no limit."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"The number of jobs must be 1 or more, not {jobs}.")
    before = _limit.set(jobs or _limit.get())
    try:
        if libraries and (limit := _limit.get()):
            import scipy.linalg  # noqa: F401  Its BLAS can be limited only once it is loaded.
            from threadpoolctl import threadpool_limits

            with threadpool_limits(limit):
                yield
        else:
            yield
    finally:
        _limit.reset(before)


def on_threads(
    work: Callable[[S], T], items: Iterable[S], on_done: Callable[[int], None], most: int = 64
) -> list[T]:
    """The results in order. ``on_done`` gets their count so far, and stops the rest by raising."""
    pool, results = ThreadPoolExecutor(min(thread_limit(), most)), []
    try:
        for result in pool.map(work, items):
            results.append(result)
            on_done(len(results))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


@contextmanager
def beside(work: Callable[[], T], jobs: int = 2) -> Iterator[Callable[[], T]]:
    """Offer short work to a spare thread, and give the way to ask for its result.

    Whoever asks before a thread has begun does the work, so a busy core holds up nobody.
    """
    if jobs < 2:
        yield work
        return
    offered = _spare_threads().submit(_alone, work)
    try:
        yield lambda: _alone(work) if offered.cancel() else offered.result()
    finally:
        if not offered.cancel():
            wait([offered])


def in_parts(work: Callable[[slice], T], count: int, threads: int) -> list[T]:
    """Share ``count`` things out among threads, this one included. A part is not shared again."""
    if threads < 2 or _is_part.get():
        return [work(slice(0, count))]
    ends = (count * number // threads for number in range(threads + 1))
    first, *others = (partial(work, slice(*span)) for span in pairwise(ends))
    with ExitStack() as stack:
        results = [stack.enter_context(beside(other)) for other in others]
        return [_alone(first), *(result() for result in results)]


def _alone(work: Callable[[], T]) -> T:
    before = _is_part.set(True)
    try:
        return work()
    finally:
        _is_part.reset(before)


@cache
def _spare_threads() -> ThreadPoolExecutor:
    """They stay, since starting one can take longer than its work."""
    return ThreadPoolExecutor(max(_cores() - 1, 1), SPARE)


if hasattr(os, "register_at_fork"):  # A forked process has none of its parent's threads.
    os.register_at_fork(after_in_child=_spare_threads.cache_clear)
