import threading
from concurrent.futures import Future
from dataclasses import dataclass

import pytest
from threadpoolctl import threadpool_info

from cbir_gui.indexing import run, workers
from cbir_gui.indexing.reading import Reading, Readings
from cbir_gui.indexing.update import update
from cbir_gui.indexing.workers import Workers, read_all
from cbir_gui.progress import Stopped
from cbir_gui.store.store import Store
from tests.store.probes import Corner, Mean, fill, is_right, seed_of

NAMES = [str(number) for number in range(3000)]


def finished(names):
    future = Future()
    future.set_result(Readings([Reading(name) for name in names], 0.0))
    return future


def test_files_that_a_task_had_no_time_for_come_once_and_in_order():
    hurried = Workers(lambda names, seconds: finished(names[:3]), lambda: 2, 0.1)
    assert [seen.name for ready in read_all(hurried, NAMES) for seen in ready] == NAMES


def test_work_goes_on_behind_a_slow_file_but_not_without_end(monkeypatch):
    monkeypatch.setattr(workers, "TICK_SECONDS", 0)
    tasks = []

    def submit(names, seconds):
        tasks.append(finished(names) if tasks else Future())
        return tasks[-1]

    ticks = read_all(Workers(submit, lambda: 2, 0.1), NAMES)
    assert not any(next(ticks) for _ in range(100))
    assert len(tasks) == 2 * workers.AHEAD


def test_jobs_run_at_once_with_one_blas_thread_each(tmp_path):
    meeting, blas_threads = threading.Barrier(3, timeout=30), set()

    @dataclass(frozen=True)
    class Meeting(Mean):
        def describe(self, picture):
            meeting.wait()
            pools = threadpool_info()
            blas_threads.update(pool["num_threads"] for pool in pools if pool["user_api"] == "blas")
            return super().describe(picture)

    assert update(Store(fill(tmp_path, 3)), [Meeting()], jobs=3).images == 3
    assert blas_threads <= {1}


def test_snapshots_grow_while_the_run_goes_on(folder, monkeypatch):
    monkeypatch.setattr(run, "FIRST_BATCH_SECONDS", 0)
    store, sizes, reports = Store(folder), set(), []

    def watch(progress):
        if progress.stage == "Indexing":
            reports.append((progress.done, progress.total))
            sizes.add(len(store.snapshot()))

    update(store, [Corner(pause=0.03)], jobs=1, progress=watch)
    assert sizes - {0, 12}
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == ((0, 12), (12, 12))


@pytest.mark.parametrize("stop", [Stopped, KeyboardInterrupt])
def test_a_stop_does_not_wait_for_a_slow_file_and_keeps_finished_work(folder, stop):
    release, done = threading.Event(), []

    @dataclass(frozen=True)
    class Stuck(Mean):
        def describe(self, picture):
            if seed_of(picture) == 2:
                release.wait(60)
            return super().describe(picture)

    def watch(progress):
        if progress.stage == "Indexing" and progress.done == 2:
            done.append(progress)
            if len(done) == 3:
                raise stop

    with pytest.raises(stop):
        update(Store(folder), [Stuck()], jobs=1, progress=watch)
    assert Store(folder).snapshot().names == ["000.bmp", "001.bmp"]
    release.set()
    assert update(Store(folder), [Stuck()]).computed == 10
    assert is_right(folder, [Stuck()])
