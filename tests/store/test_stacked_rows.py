import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cbir_gui import Collection
from cbir_gui.store.stacked_rows import StackedRows, gathered, mapping_of, read_ahead, scan
from tests.pictures import write_classes


@given(st.lists(st.integers(1, 6), min_size=2, max_size=5), st.data(), st.booleans())
def test_stacked_rows_are_as_their_concatenation(sizes, data, in_order):
    whole = np.arange(3 * sum(sizes), dtype=np.uint8).reshape(-1, 3)
    parts = np.split(whole, np.cumsum(sizes)[:-1])
    rows, drawn = StackedRows(parts), data.draw(st.lists(st.integers(0, len(whole) - 1)))
    slots = np.array(sorted(drawn) if in_order else drawn, np.intp)

    def transposed(part, own):
        assert not len(own) or any(part is one for one in parts)
        return part[own].T

    assert np.array_equal(rows[slots], whole[slots])
    assert np.array_equal([rows[slot] for slot in range(len(rows))], whole)
    assert np.array_equal(scan(rows, slots, transposed), whole[slots].T)
    taken, numbers = gathered(rows, slots)
    assert np.array_equal(taken[numbers], whole[slots])


def test_a_stored_column_can_be_read_ahead_up_to_its_last_row(tmp_path):
    (photos := Collection(write_classes(tmp_path / "photos"))).update("hog")
    rows = photos.snapshot().column(photos.descriptor("hog")).rows
    assert mapping_of(rows)[:] == rows.tobytes()
    assert mapping_of(rows.copy()) is None
    for whole in rows, StackedRows([rows.copy(), rows]):
        read_ahead(whole, np.arange(len(whole)))
