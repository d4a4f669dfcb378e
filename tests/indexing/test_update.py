import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cbir_gui.errors import UsageError
from cbir_gui.features.descriptors.imported import Imported
from cbir_gui.images import decode
from cbir_gui.images.walk import walk
from cbir_gui.indexing import reading
from cbir_gui.indexing.update import Update, estimate_seconds, update
from cbir_gui.store.store import Store
from tests.store.probes import (
    BOTH,
    Corner,
    Mean,
    files_under,
    fill,
    indexed,
    is_right,
    paint,
    start_python,
    stored_rows,
    true_rows,
)


@pytest.mark.parametrize("jobs", [1, 3])
def test_every_picture_gets_its_rows_and_the_folder_is_untouched(tmp_path, jobs):
    folder = fill(tmp_path / "pictures", 150)
    paint(folder / "a" / "b" / "deep.bmp", 500)
    before = files_under(folder)
    store = Store(folder)
    assert update(store, BOTH, jobs=jobs) == Update(151, 151, 0, (), False, ())
    assert is_right(folder)
    assert store.snapshot().names == walk(folder).names
    assert files_under(folder) == before


def test_an_update_that_finds_no_change_writes_nothing(folder, home):
    (folder / "bad.jpg").write_text("not a picture")
    snapshot = (store := indexed(folder)).snapshot()
    before = files_under(home)
    done = update(store, BOTH)
    assert (done.images, done.computed, done.removed) == (12, 0, 0)
    assert files_under(home) == before
    assert store.snapshot() is snapshot


def test_an_update_that_finds_no_change_imports_nothing_slow(folder):
    indexed(folder)
    script = (
        "import sys; from tests.store.probes import indexed; indexed(sys.argv[1]);"
        "print({'filelock', 'threadpoolctl', 'distributed'} & set(sys.modules))"
    )
    assert start_python("-c", script, folder).communicate()[0].strip() == "set()"


def test_only_new_and_changed_files_are_computed(folder, decodes):
    store = indexed(folder)
    decodes.clear()
    paint(folder / "new.bmp", 100)
    paint(folder / "003.bmp", 101)
    os.utime(folder / "004.bmp", (1e9, 1e9))
    (folder / "005.bmp").unlink()
    done = update(store, BOTH)
    assert (done.images, done.computed, done.removed, len(decodes)) == (12, 2, 1, 2)
    assert is_right(folder)


def test_renames_moves_and_copies_compute_nothing(folder, decodes):
    store = indexed(folder)
    decodes.clear()
    (folder / "trip").mkdir()
    for file in sorted(folder.glob("*.bmp")):
        file.rename(folder / "trip" / f"day-{file.name}")
    shutil.copy(folder / "trip" / "day-000.bmp", folder / "copy.bmp")
    assert update(store, BOTH).images == 13
    assert not decodes
    assert is_right(folder)


def test_copies_that_arrive_together_are_decoded_once(tmp_path, decodes):
    for number in range(40):
        paint(tmp_path / f"{number}.bmp", number % 3)
    done = update(Store(tmp_path), BOTH, jobs=3)
    assert (done.images, done.computed, len(decodes)) == (40, 3, 3)
    assert is_right(tmp_path)


def test_turning_on_a_descriptor_computes_only_that_one(folder, monkeypatch):
    store = indexed(folder, [Corner()])
    truth = true_rows(folder)
    monkeypatch.delattr(Corner, "describe")
    assert update(store, BOTH).computed == 12
    assert stored_rows(store.snapshot()) == truth


def test_other_parameters_get_a_column_of_their_own(folder):
    indexed(folder, [Corner(6)])
    indexed(folder, [Corner(9)])
    assert is_right(folder, [Corner(6), Corner(9)])


def test_a_new_descriptor_version_replaces_the_old_column(folder, monkeypatch):
    store = indexed(folder)
    monkeypatch.setattr(Corner, "version", 2)
    assert not store.snapshot().column(Corner()).present.any()
    assert update(store, [Corner()]).computed == 12
    update(store, [Corner()])
    assert len(list(store.location.glob("*.rows"))) == 2
    assert is_right(folder)


def test_a_new_decoder_version_computes_everything_again(folder, monkeypatch):
    store = indexed(folder)
    monkeypatch.setattr(decode, "DECODER_VERSION", decode.DECODER_VERSION + 1)
    assert not store.snapshot().column(Mean()).present.any()
    done = update(store, [Mean()])
    assert (done.computed, done.notes) == (12, ())
    update(store, [Mean()])
    assert len(list(store.location.glob("*.rows"))) == 1


def test_a_file_edited_after_the_listing_gets_the_row_of_what_was_read(folder):
    listing = walk(folder)
    original = shutil.copy2(folder / "002.bmp", folder.parent)
    paint(folder / "002.bmp", 200)
    store = Store(folder)
    update(store, BOTH, listing=listing)
    assert is_right(folder)
    shutil.copy2(original, folder)
    update(store, BOTH)
    assert is_right(folder)


def test_a_file_edited_between_two_descriptors_never_has_rows_of_both_versions(folder):
    shutil.copy(folder / "002.bmp", folder / "twin.bmp")
    store = indexed(folder, [Corner()])
    listing = walk(folder)
    paint(folder / "002.bmp", 200)
    update(store, [Mean()], listing=listing)
    stored, truth = stored_rows(store.snapshot()), true_rows(folder)
    assert stored["002.bmp"] == [None, truth["002.bmp"][1]]
    assert stored["twin.bmp"] == truth["twin.bmp"]
    assert update(store, BOTH).computed == 1
    assert is_right(folder)


def test_a_large_file_that_changes_while_it_is_read_is_tried_again(folder, monkeypatch):
    monkeypatch.setattr(reading, "IN_MEMORY_BYTES", 0)

    def edit_first(path, long_side, **_):
        if path.name == "002.bmp":
            paint(path, 200)
        return decode.decode(path, long_side)

    with monkeypatch.context() as patch:
        patch.setattr(reading, "decode", edit_first)
        done = update(Store(folder), BOTH)
    assert [problem.path for problem in done.problems] == ["002.bmp"]
    assert done.images == 11
    assert not update(Store(folder), BOTH).problems
    assert is_right(folder)


def test_names_stay_as_they_are(tmp_path):
    names = ["写真/猫.bmp", "a b%20'; DROP TABLE chunks.bmp", "=1+1.bmp"]
    if sys.platform == "linux":
        names += [os.fsdecode(b"caf\xe9/\xff.bmp"), "line\nbreak.bmp", "back\\slash.bmp"]
    folder = tmp_path / names[-3].partition("/")[0]
    for seed, name in enumerate(names):
        paint(folder / name, seed)
    snapshot = indexed(folder).snapshot()
    assert [snapshot.names[snapshot.find(name)] for name in names] == names
    assert update(Store(folder), BOTH).computed == 0


def test_a_folder_without_pictures_leaves_no_index(tmp_path, home):
    assert update(Store(tmp_path), BOTH) == Update(0, 0, 0, (), False, ())
    assert not list(home.iterdir())


def test_imported_vectors_are_not_computed(folder):
    assert update(Store(folder), [Corner(), Imported("clip")]).images == 12


def test_no_jobs_is_a_wrong_call(folder):
    with pytest.raises(UsageError, match="1 or more"):
        update(Store(folder), BOTH, jobs=0)


def test_the_estimate_counts_only_what_is_missing(folder, monkeypatch):
    clock = [0.0]

    @dataclass(frozen=True)
    class Slow(Mean):
        name = "slow"

        def describe(self, picture):
            clock[0] += 2
            return super().describe(picture)

    store = indexed(folder)
    monkeypatch.setattr("cbir_gui.indexing.update.perf_counter", lambda: clock[0])
    monkeypatch.setattr("cbir_gui.indexing.update.thread_limit", lambda: 4)
    assert estimate_seconds(store, BOTH) == 0
    assert estimate_seconds(store, [*BOTH, Slow()]) == 12 * 2 / 4


NAMES = st.sampled_from(["a.bmp", "b.bmp", "c.bmp", "sub/a.bmp", "sub/d.bmp", "é/e.bmp"])
STEPS = st.one_of(
    st.tuples(st.just("paint"), NAMES, st.integers(0, 5)),
    st.tuples(st.sampled_from(["rename", "copy"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["delete", "spoil"]), NAMES, st.none()),
    st.tuples(st.just("update"), st.none(), st.sampled_from([BOTH, BOTH[:1], BOTH[1:]])),
)


def everything(store):
    snapshot = store.snapshot()
    facts = snapshot.digests, snapshot.sizes, snapshot.mtimes, snapshot.dates, snapshot.widths
    files = {name: [fact[i] for fact in facts] for i, name in enumerate(snapshot.names)}
    return files, stored_rows(snapshot), store.problems()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=8, max_size=30))
def test_any_history_gives_what_a_fresh_index_does(monkeypatch, steps):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        monkeypatch.setenv("CBIR_HOME", f"{root}/home")
        folder = Path(root, "pictures")
        for seed, name in enumerate(["kept.bmp", "a.bmp", "sub/a.bmp", "é/e.bmp"]):
            paint(folder / name, seed)
        store = indexed(folder)
        for action, name, other in steps:
            if action == "update":
                update(store, other)
            elif action == "paint":
                paint(folder / name, other)
            elif action == "spoil":
                (folder / name).write_text("not a picture")
            elif action == "delete":
                (folder / name).unlink(missing_ok=True)
            elif (folder / name).exists() and name != other:
                (os.replace if action == "rename" else shutil.copy2)(folder / name, folder / other)
        update(store, BOTH)
        monkeypatch.setenv("CBIR_HOME", f"{root}/another-home")
        assert everything(store) == everything(indexed(folder))
