import shutil
from dataclasses import dataclass

import pytest

from cbir_gui.errors import CbirError
from cbir_gui.images.walk import walk
from cbir_gui.indexing.update import update
from cbir_gui.progress import Stopped
from cbir_gui.store.store import Store
from tests.store.probes import (
    BOTH,
    Mean,
    files_under,
    fill,
    indexed,
    is_right,
    seed_of,
    stored_rows,
    true_rows,
)


def unplug(folder, leave_mount_point=True):
    """Returns the function that plugs it in again."""
    away = folder.rename(folder.with_name("away"))
    if leave_mount_point:
        folder.mkdir()

    def plug_in():
        shutil.rmtree(folder, ignore_errors=True)
        away.rename(folder)

    return plug_in


@pytest.mark.parametrize("leave_mount_point", [False, True])
def test_a_missing_or_empty_folder_is_offline(folder, home, decodes, leave_mount_point):
    truth = true_rows(folder)
    indexed(folder)
    before = files_under(home)
    decodes.clear()
    plug_in = unplug(folder, leave_mount_point)
    store = Store(folder)
    done = update(store, BOTH)
    assert (done.offline, done.images, done.removed) == (True, 12, 0)
    assert "offline" in done.notes[0]
    assert stored_rows(store.snapshot()) == truth
    plug_in()
    assert not update(store, BOTH).offline
    assert not decodes
    assert files_under(home) == before


def test_an_unreadable_folder_is_offline_or_else_an_error(folder, locked_out):
    locked_out.add(folder)
    with pytest.raises(CbirError, match=r"cannot be read.*Permission denied"):
        update(Store(folder), BOTH)
    locked_out.clear()
    store = indexed(folder)
    locked_out.add(folder)
    done = update(store, BOTH)
    assert (done.offline, done.images) == (True, 12)


def test_an_unreadable_subfolder_keeps_its_pictures_and_problems(folder, locked_out, decodes):
    fill(folder / "trip" / "day", 20, first=100)
    fill(folder / "trip-2", 1, first=200)
    (folder / "trip" / "bad.jpg").write_text("not a picture")
    store = indexed(folder)
    decodes.clear()
    locked_out.add(folder / "trip")
    shutil.rmtree(folder / "trip-2")
    done = update(store, BOTH)
    assert (done.offline, done.images, done.removed) == (False, 32, 1)
    assert [problem.path for problem in done.problems] == ["trip", "trip/bad.jpg"]
    assert "is kept" in done.notes[0]
    locked_out.clear()
    done = update(store, BOTH)
    assert [problem.path for problem in done.problems] == ["trip/bad.jpg"]
    assert (done.images, done.notes, decodes) == (32, (), [])


def test_a_link_to_an_unplugged_drive_keeps_its_pictures(folder, tmp_path):
    drive = fill(tmp_path / "drive", 20, first=100)
    (folder / "linked").symlink_to(drive, target_is_directory=True)
    store = indexed(folder)
    unplug(drive, leave_mount_point=False)
    assert update(store, BOTH).images == 32


def test_a_drive_unplugged_in_the_middle_of_the_walk_loses_nothing(folder):
    store = indexed(folder)
    half = walk(folder)
    half = type(half)(half.names[:6], half.sizes[:6], half.mtimes[:6])
    unplug(folder)
    done = update(store, BOTH, listing=half)
    assert (done.offline, done.images) == (True, 12)


def test_a_drive_unplugged_in_the_middle_of_a_run_loses_nothing(folder):
    plugs = []

    @dataclass(frozen=True)
    class Unplugging(Mean):
        name = "unplugging"

        def describe(self, picture):
            if seed_of(picture) == 5 and not plugs:
                plugs.append(unplug(folder))
            return super().describe(picture)

    store = indexed(folder)
    done = update(store, [Unplugging()], jobs=1)
    assert (done.offline, done.computed, done.removed, done.problems) == (True, 6, 0, ())
    assert "went offline" in done.notes[0]
    plugs[0]()
    assert update(store, [*BOTH, Unplugging()]).computed == 6
    assert is_right(folder, [*BOTH, Unplugging()])


def test_rows_outlast_a_renaming_that_is_stopped_and_then_unplugged(folder):
    store = indexed(folder)
    for file in list(folder.iterdir()):
        file.rename(folder / f"new-{file.name}")

    def stop(progress):
        if progress.stage == "Indexing":
            raise Stopped

    with pytest.raises(Stopped):
        update(store, BOTH, progress=stop)
    plug_in = unplug(folder)
    assert update(store, BOTH).offline
    plug_in()
    done = update(store, BOTH)
    assert (done.images, done.computed) == (12, 0)
