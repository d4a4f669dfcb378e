"""The lanes, the thumbnail cache and the grid's arithmetic."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbir_gui.errors import CbirError
from cbir_gui.gui.widgets.tile_layout import TileLayout, TileStyle
from cbir_gui.gui.widgets.tiles import TileGrid
from cbir_gui.gui.work.lanes import Lane
from cbir_gui.gui.work.thumbnails import MOST_WAITING, Thumbnails
from tests.gui.driver import wait_until

GRAY = np.full((64, 96, 3), 128, np.uint8)


@pytest.fixture
def lane(qapp):
    lane = Lane("test")
    yield lane
    lane.close()


@pytest.fixture
def thumbnails(qapp):
    thumbnails = Thumbnails(cache_bytes=1 << 20)
    yield thumbnails
    thumbnails.close()


@pytest.mark.parametrize(("interrupt", "delivered"), [(True, [3]), (False, [0, 3])])
def test_the_newest_job_replaces_those_with_its_title(lane, interrupt, delivered):
    begun, gate, done, ended = threading.Event(), threading.Event(), [], []
    for number in range(4):

        def work(progress, number=number):
            begun.set()
            gate.wait()
            return number

        lane.start("same", work, done.append, ended=lambda: ended.append(1), interrupt=interrupt)
        begun.wait()
    lane.start("other", lambda _: "other", done.append)
    gate.set()
    wait_until(lambda: not lane.busy)
    assert done == [*delivered, "other"]
    assert len(ended) == 4


def test_a_lane_reports_a_failure_and_goes_on(lane):
    outcomes = []
    lane.failed.connect(lambda error: outcomes.append(type(error)))
    lane.start("bad", lambda _: 1 / 0)
    lane.start("good", lambda _: threading.current_thread().name, outcomes.append)
    wait_until(lambda: not lane.busy)
    assert outcomes == [ZeroDivisionError, "cbir-test"]


def test_the_thumbnail_cache_is_bounded_and_keeps_what_was_painted_last(thumbnails):
    thumbnails.use(lambda name, side: GRAY)
    for number in range(100):
        thumbnails.get("kept", 96)
        thumbnails.get(str(number), 96)
        wait_until(lambda: not thumbnails.busy)
    assert thumbnails.size <= 1 << 20
    assert thumbnails.get("kept", 96).width() == 96
    assert thumbnails.get("0", 96) is None


def test_thumbnails_that_scrolled_away_are_never_loaded(thumbnails):
    gate, loaded = threading.Event(), []

    def source(name, side):
        loaded.append(int(name))
        gate.wait()
        return GRAY

    thumbnails.use(source)
    for number in range(5000):
        thumbnails.get(str(number), 96)
    gate.set()
    wait_until(lambda: not thumbnails.busy)
    threads = len(thumbnails.threads)
    assert len(loaded) <= MOST_WAITING + threads
    assert 4999 in loaded[: 3 * threads]


def test_every_tile_gets_its_stand_in_before_any_is_made_sharp(thumbnails):
    gate, names = threading.Event(), "abcdefgh"

    def source(name, side):
        gate.wait()
        return np.zeros((side // 8, side), np.uint8)

    def stand_in(name, side):
        asked.wait()
        return GRAY

    asked = threading.Event()
    thumbnails.use(source, stand_in)
    assert [thumbnails.get(name, 128) for name in names] == [None] * len(names)
    asked.set()
    try:
        wait_until(lambda: all(thumbnails.get(name, 128) for name in names))
        assert {thumbnails.get(name, 128).width() for name in names} == {96}
    finally:
        gate.set()
    wait_until(lambda: not thumbnails.busy)
    assert {thumbnails.get(name, 128).width() for name in names} == {128}


def test_an_unreadable_picture_is_tried_once(thumbnails):
    tries = []

    def source(name, side):
        tries.append(name)
        raise CbirError("damaged")

    thumbnails.use(source)
    for _ in range(3):
        pixmap = thumbnails.get("bad", 96)
        wait_until(lambda: not thumbnails.busy)
    assert pixmap.isNull()
    assert tries == ["bad"]


def test_a_million_tiles_cost_only_those_in_view(thumbnails, qtbot):
    asked = []

    class Numbers(TileGrid):
        def name_of(self, index):
            asked.append(index)
            return str(index)

    grid = Numbers(thumbnails, TileStyle(84), "Numbers")
    qtbot.addWidget(grid)
    grid.resize(300, 600)
    grid.show()
    grid.arrange([1_000_000])
    grid.verticalScrollBar().setValue(grid.verticalScrollBar().maximum())
    grid.grab()
    assert 999_999 in asked
    assert len(asked) < 50


@given(
    counts=st.lists(st.integers(0, 30), min_size=1, max_size=5).filter(any),
    width=st.integers(0, 900),
    top=st.integers(0, 1500),
)
def test_tiles_never_overlap_and_every_one_in_view_is_found(counts, width, top):
    tiles = TileLayout(TileStyle(90, caption=20, header=25), counts, width, 1.5)
    boxes = [tiles.box(index) for index in range(sum(counts))]
    in_view = {at for at, box in enumerate(boxes) if box.bottom() > top and box.top() < top + 300}
    assert in_view <= set(tiles.tiles_between(top, top + 300))
    rows = sorted({box.top() for box in boxes})
    for index, box in enumerate(boxes):
        assert tiles.tile_at(*box.center().toTuple()) == index
        assert box.bottom() <= tiles.height
        for step in (-1, 1):
            row = min(max(rows.index(box.top()) + step, 0), len(rows) - 1)
            assert boxes[tiles.beyond(index, step)].top() == rows[row]
