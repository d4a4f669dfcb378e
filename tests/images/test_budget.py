import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cbir_gui.images import budget
from cbir_gui.images.budget import Budget
from cbir_gui.images.decode import UnreadableImageError, decode
from tests.images.files import PHOTO, error, saved


class Watched(Budget):
    def __init__(self, total):
        super().__init__(total)
        self.asked = threading.Semaphore(0)
        self.peaks = []

    def take(self, size):
        self.asked.release()
        super().take(size)
        self.peaks.append(self._taken)


@pytest.fixture
def shared(monkeypatch):
    """Room for two of the test's pictures."""
    watched = Watched(2 * 4 * 120 * 80)
    monkeypatch.setattr(budget, "SHARED", watched)
    monkeypatch.setattr(budget, "FREE_OF_CHARGE", 1000)
    return watched


def test_many_threads_stay_within_the_budget(shared):
    with ThreadPoolExecutor(6) as pool:
        pictures = list(pool.map(decode, [saved(PHOTO, "PNG")] * 60))
    assert all(error(picture.rgb, PHOTO) == 0 for picture in pictures)
    assert len(shared.peaks) == 60
    assert max(shared.peaks) <= 2 * 4 * 120 * 80


def test_a_large_picture_waits_for_room_and_a_small_one_does_not(shared):
    shared.take(70_000)
    shared.asked.acquire()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(decode, saved(PHOTO, "PNG"))
        shared.asked.acquire()
        assert decode(saved(PHOTO[:8, :8], "PNG")).width == 8
        assert not waiting.done()
        shared.give_back(70_000)
        assert waiting.result().width == 120


def test_more_than_the_whole_budget_is_given_to_one_alone(shared):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(decode, [saved(PHOTO, "WEBP")] * 6))
    assert set(shared.peaks) == {16 * 120 * 80}


def test_a_failure_gives_its_share_back(shared):
    data = saved(PHOTO, "PNG")
    with pytest.raises(UnreadableImageError):
        decode(data[:500])
    decode(data)
    assert shared.peaks == [4 * 120 * 80] * 2
