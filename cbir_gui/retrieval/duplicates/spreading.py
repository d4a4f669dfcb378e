"""Work on a pool of threads, with progress reported, and a stop heeded, on the caller's."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

from cbir_gui.progress import OnProgress, Progress, Stopped

T = TypeVar("T")
R = TypeVar("R")

_TICK_SECONDS = 0.1
_AHEAD = 16
_CHUNK = 32


class Spread:
    def __init__(self, threads: int, progress: OnProgress) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="duplicates")
        self._ahead, self._progress = _AHEAD * threads, progress
        self._stage, self._done, self._total = "", 0, 0
        self._lock = threading.Lock()
        self._is_over = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over = True
        self._pool.shutdown(cancel_futures=True)

    def expect(self, stage: str, total: int) -> None:
        self._stage, self._done, self._total = stage, 0, total

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            self._done += steps

    def report(self) -> None:
        """Only on the caller's thread."""
        self._progress(Progress(self._stage, self._done, self._total))

    def check(self) -> None:
        """Called between the steps of a long task, to end it when nobody waits for it."""
        if self._is_over:
            raise Stopped

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        started: deque[Future[R]] = deque()
        results = []
        for item in items:
            started.append(self._pool.submit(work, item))
            if len(started) > self._ahead:
                results.append(self._result(started.popleft()))
        return results + [self._result(future) for future in started]

    def map_quick(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """For work that mostly takes less time than handing it to a thread. Each item is a step."""

        def some(start: int) -> list[R]:
            results = []
            for item in items[start : start + _CHUNK]:
                self.check()
                results.append(work(item))
                self.advance()
            return results

        return [one for part in self.map(some, range(0, len(items), _CHUNK)) for one in part]

    def _result(self, future: Future[R]) -> R:
        while True:
            self.report()
            if future.done() or wait([future], _TICK_SECONDS).done:
                return future.result()
