"""``jobs`` bounds every pool."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from threadpoolctl import threadpool_info

from cbir_gui import Collection
from cbir_gui.threads import beside, in_parts, limit_threads, thread_limit
from tests.pictures import write_classes

CALLS = {
    "classify": lambda one, watch: one.classify("hog", classifier="svm", folds=2, progress=watch),
    "forest": lambda one, watch: one.classify("hog", classifier="forest", folds=2, progress=watch),
    "evaluate": lambda one, watch: one.evaluate("hog", progress=watch),
    "looks": lambda one, watch: one.looks("hog", watch),
    "duplicates": lambda one, watch: one.duplicates(progress=watch),
}


def test_limits_nest_and_end():
    cores = thread_limit()
    with limit_threads(7), limit_threads(None):
        assert thread_limit() == 7
    assert thread_limit() == cores


@pytest.mark.parametrize("call", CALLS)
def test_one_job_is_one_thread(call, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.delattr("cbir_gui.threads._spare_threads")
    photos = Collection(write_classes(tmp_path), jobs=1)
    CALLS[call](photos, lambda _: None)
    before, ours, libraries = threading.active_count(), [], []

    def watch(_):
        ours.append(threading.active_count() - before)
        if len(ours) == 1:
            libraries.extend(library["num_threads"] for library in threadpool_info())

    CALLS[call](photos, watch)
    assert max(ours) <= 1
    assert set(libraries) == {1}


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_parts_cover_everything_once_and_are_not_shared_again(threads):
    def work(at):
        return [*range(11)][at], len(in_parts(lambda _: None, 11, 2))

    parts, inner = zip(*in_parts(work, 11, threads), strict=True)
    assert [thing for part in parts for thing in part] == [*range(11)]
    assert (len(parts), set(inner)) == (threads, {1 if threads > 1 else 2})


def test_work_that_no_thread_has_begun_is_done_by_whoever_asks(monkeypatch):
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr("cbir_gui.threads._spare_threads", lambda: pool)
        pool.submit((free := threading.Event()).wait, 10)
        with beside(threading.current_thread) as result:
            assert result() is threading.current_thread()
        free.set()


def test_work_that_has_begun_ends_before_an_error_goes_on():
    begun, ended = threading.Event(), []

    def work():
        begun.set()
        time.sleep(0.05)
        ended.append(True)

    with suppress(KeyError), beside(work):
        begun.wait(10)
        raise KeyError
    assert ended
