"""Windows deletes no file that is mapped, and none for as long as it is being read."""

import os
import threading
from pathlib import Path

import pytest

from cbir_gui.indexing.update import update
from cbir_gui.store.atomic_write import replacing
from cbir_gui.store.catalog import FILE_NAME
from cbir_gui.store.index_folders import list_indexes, remove_index
from cbir_gui.store.store import Store
from tests.store.probes import BOTH, Corner, fill, indexed, is_right, stored_rows


@pytest.fixture
def mapped_files_stay(monkeypatch):
    """The rule of Windows, on other systems. Call it to end the rule."""
    unlink, rule = Path.unlink, [os.name != "nt"]

    def refusing(path, **options):
        if rule[0] and path.suffix == ".rows":
            raise PermissionError
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", refusing)
    return lambda: rule.insert(0, False)


def test_an_index_is_removed_under_a_reader_and_its_space_is_freed_later(folder, mapped_files_stay):
    reader = indexed(folder)
    snapshot, location = reader.snapshot(), reader.location
    rows = stored_rows(snapshot)
    remove_index(*list_indexes())
    assert list_indexes() == []
    assert (len(reader.snapshot()), reader.notes) == (0, [])
    assert stored_rows(snapshot) == rows
    del snapshot
    mapped_files_stay()
    assert list_indexes() == []
    assert location.exists()
    (other := folder.with_name("other")).mkdir()
    indexed(fill(other, 1))
    assert not location.exists()


def test_a_removed_index_is_built_again_under_a_reader(folder, mapped_files_stay):
    snapshot = indexed(folder).snapshot()
    remove_index(*list_indexes())
    done = update(Store(folder), BOTH)
    assert (done.computed, done.notes) == (len(snapshot), ())
    assert [info.images for info in list_indexes()] == [len(snapshot)]
    assert is_right(folder)


def test_columns_are_compacted_and_computed_again_under_a_reader(
    folder, mapped_files_stay, monkeypatch
):
    snapshot = indexed(folder).snapshot()
    rows = stored_rows(snapshot)
    for file in sorted(folder.iterdir())[::2]:
        file.unlink()
    store = Store(folder)
    assert update(store, BOTH).notes == ()
    assert len(store.snapshot().column(Corner()).rows) == 6
    assert stored_rows(snapshot) == rows
    monkeypatch.setattr(Corner, "version", Corner.version + 1)
    assert update(store, BOTH).computed == 6
    assert is_right(folder)
    snapshot = store.snapshot()
    mapped_files_stay()
    update(store, BOTH)
    assert len([*store.location.glob("*.rows")]) == 2


def test_a_file_that_is_being_read_is_replaced_or_removed_after_the_reading(folder, tmp_path):
    def read_for_a_moment(file):
        threading.Timer(0.1, file.open("rb").close).start()

    file, catalog = tmp_path / "settings", indexed(folder).location / FILE_NAME
    file.write_bytes(b"old")
    read_for_a_moment(file)
    with replacing(file) as stream:
        stream.write(b"new")
    assert file.read_bytes() == b"new"
    [info] = list_indexes()
    read_for_a_moment(catalog)
    remove_index(info)
    assert not catalog.exists()
