import os
import shutil
import subprocess
import sys
import threading

import pytest

from cbir_gui.clearing.journal import Journal, follow_folder, journal_home
from cbir_gui.errors import CbirError
from cbir_gui.gui.trash import move_to_trash
from cbir_gui.progress import Stopped
from cbir_gui.values import Clearer, Outcome
from tests.clearing.own_trash import group_of, no_trash, to_trash, trash_files
from tests.plain_files import held, write


@pytest.fixture
def pair(photos):
    write(photos, a_jpg=b"picture", b_jpg=b"picture")
    return compared(photos)


def compared(photos):
    return group_of(photos / "a.jpg", photos / "b.jpg")


def clear(photos, group, *names, trash=move_to_trash):
    ticked = {copy.path for copy in group if copy.name in names}
    Clearer([photos], trash).clear([group], ticked, outcome := Outcome())
    return outcome


def undo(photos):
    Clearer([photos], no_trash).undo(outcome := Outcome())
    return outcome


def undoable(photos):
    return Clearer([photos], no_trash).undoable()


def said(outcome):
    return " ".join(outcome.remarks.values())


def test_a_copy_goes_to_the_trash_and_comes_back_as_it_was(photos, pair):
    before, status = held(photos), (photos / "b.jpg").stat()
    assert clear(photos, pair, "b.jpg") == Outcome(pictures=1, size=7)
    assert [*held(photos)] == ["a.jpg"]
    assert [*held(trash_files().parent)] == ["files/b.jpg", "info/b.jpg.trashinfo"]
    assert (undoable(photos), undoable(photos.with_name("other"))) == (1, 0)
    assert undo(photos) == Outcome(pictures=1, size=7)
    assert (held(photos), held(trash_files().parent), held(journal_home())) == (before, {}, {})
    assert (photos / "b.jpg").stat().st_mtime_ns == status.st_mtime_ns


def test_the_keeper_can_go_but_never_the_whole_group(photos, pair):
    assert clear(photos, pair, "a.jpg", "b.jpg").left == 2
    assert clear(photos, pair, "a.jpg").pictures == 1
    assert "a.jpg, is gone" in said(clear(photos, pair, "b.jpg"))
    assert [*held(photos)] == ["b.jpg"]


@pytest.mark.parametrize("name", ["a.jpg", "b.jpg"])
def test_an_edit_that_keeps_size_and_time_is_noticed(photos, pair, name):
    status = (photos / name).stat()
    (photos / name).write_bytes(b"Picture")
    os.utime(photos / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "has changed" in said(clear(photos, pair, "b.jpg"))
    assert len(held(photos)) == 2


def test_a_twin_that_was_to_stay_is_checked_too(photos):
    write(photos, a_jpg=b"picture", b_jpg=b"an edit", c_jpg=b"an edit")
    group = group_of(*sorted(photos.iterdir()))
    (photos / "b.jpg").unlink()
    assert "b.jpg, is gone" in said(clear(photos, group, "c.jpg"))


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("names", [("a.jpg", "b.jpg"), ("b.jpg", "a.jpg")])
def test_one_file_under_two_names_stays(photos, pair, link, names):
    (photos / names[1]).unlink()
    link(photos / names[0], photos / names[1])
    assert clear(photos, pair, "b.jpg").left == 1
    assert len(held(photos)) == 2


def test_a_folder_that_became_a_link_to_the_other_makes_them_one_file(photos):
    for name in "one", "two":
        write(photos / name, a_jpg=b"picture")
    group = group_of(photos / "one/a.jpg", photos / "two/a.jpg")
    shutil.rmtree(photos / "one")
    (photos / "one").symlink_to("two")
    Clearer([photos], to_trash).clear([group], {group[1].path}, outcome := Outcome())
    assert "one file" in said(outcome)


def test_a_links_target_stays_and_so_does_a_copy_of_what_is_in_the_trash(photos, pair):
    (photos / "link.jpg").symlink_to("b.jpg")
    assert "a link in the collection" in said(clear(photos, pair, "b.jpg"))
    (photos / "link.jpg").unlink()
    (photos / "a.jpg").symlink_to(to_trash(photos / "a.jpg"))
    assert "itself in the Trash" in said(clear(photos, pair, "b.jpg"))


def test_with_no_trash_the_file_stays(photos, pair):
    trash_files().parents[1].mkdir()
    trash_files().parent.write_text("not a folder")
    assert "cannot go to the Trash" in said(clear(photos, pair, "b.jpg"))
    assert (len(held(photos)), undoable(photos)) == (2, 0)


def test_a_name_that_qt_would_misread_takes_no_other_file(photos, pair):
    odd = photos / os.fsdecode(b"b\xff.jpg")
    for path in odd, photos / "b\ufffd.jpg":
        path.write_bytes(b"picture")
    assert "UTF-8" in said(clear(photos, group_of(photos / "a.jpg", odd), odd.name))
    assert len(held(photos)) == 4


def test_a_file_that_the_trash_only_linked_is_not_left_there(photos, pair):
    def half(path):
        os.link(place := to_trash(path), path)
        return place

    assert "cannot be taken out" in said(clear(photos, pair, "b.jpg", trash=half))
    assert (len(held(photos)), held(trash_files().parent), undoable(photos)) == (2, {}, 0)


def test_a_keeper_that_goes_during_the_move_brings_the_copy_back(photos, pair):
    def racing(path):
        (photos / "a.jpg").unlink()
        return to_trash(path)

    assert clear(photos, pair, "b.jpg", trash=racing).left == 1
    assert held(photos) == {"b.jpg": b"picture"}


def test_two_windows_that_keep_different_files_leave_one(photos, pair):
    windows = [threading.Thread(target=clear, args=(photos, pair, one.name)) for one in pair]
    for step in threading.Thread.start, threading.Thread.join:
        for window in windows:
            step(window)
    assert len(held(photos)) == 1


def test_a_sidecar_goes_with_the_last_file_that_it_describes(photos, pair):
    write(photos, b_jpg_xmp=b"own", b_AAE=b"edits", b_xmp=b"shared", b_mov=b"video", a_xmp=b"a's")
    before, pair = held(photos), compared(photos)
    assert clear(photos, pair, "b.jpg").sidecars == 1
    assert before.keys() - held(photos).keys() == {"b.jpg", "b.jpg.xmp"}
    undo(photos)
    (photos / "b.mov").unlink()
    assert clear(photos, pair, "b.jpg").sidecars == 3
    assert [*held(photos)] == ["a.jpg", "a.xmp"]


def test_darktable_s_further_edits_go_and_come_back_with_their_picture(photos, pair):
    for name in "b_03.jpg.xmp", "b_04.jpg.xmp", "b_04.jpg":
        (photos / name).write_text(name)
    assert "is new, or has changed" in said(clear(photos, pair, "b.jpg"))
    before, pair = held(photos), compared(photos)
    assert pair[1].ties.why_it_stays(pair[0].ties, is_identical=True) == "own sidecar"
    clear(photos, pair, "b.jpg")
    assert before.keys() - held(photos).keys() == {"b.jpg", "b_03.jpg.xmp"}
    undo(photos)
    assert held(photos) == before


def test_a_picture_stays_if_its_sidecar_must(photos, pair):
    def picky(path):
        return no_trash(path) if path.suffix == ".xmp" else to_trash(path)

    write(photos, b_xmp=b"own")
    before, pair = held(photos), compared(photos)
    assert "Its sidecar b.xmp" in said(clear(photos, pair, "b.jpg", trash=picky))
    assert held(photos) == before
    (photos / "a.xmp").symlink_to("b.xmp")
    assert "Its sidecar b.xmp is what a link" in said(clear(photos, pair, "b.jpg"))


def test_a_name_that_is_taken_stays_taken_and_the_sidecar_follows(photos, pair):
    write(photos, b_jpg_xmp=b"own")
    clear(photos, compared(photos), "b.jpg")
    write(photos, b_jpg=b"new")
    assert "back as b (2).jpg" in said(undo(photos))
    restored = {"b (2).jpg": b"picture", "b (2).jpg.xmp": b"own"}
    assert held(photos) == {"a.jpg": b"picture", "b.jpg": b"new", **restored}


def test_an_emptied_trash_gives_back_no_stranger(photos, pair):
    clear(photos, pair, "b.jpg")
    shutil.rmtree(trash_files().parent)
    write(photos.parent, b_jpg=b"another")
    move_to_trash(photos.parent / "b.jpg")
    assert said(undo(photos)) == "It is no longer in the Trash."
    assert ([*held(photos)], len(held(trash_files().parent)), undoable(photos)) == (["a.jpg"], 2, 0)


def test_a_file_restored_by_hand_counts_as_back(photos, pair):
    clear(photos, pair, "b.jpg")
    (trash_files() / "b.jpg").rename(photos / "b.jpg")
    assert undo(photos) == Outcome(pictures=1, size=7)
    assert len(held(photos)) == 2


def test_undo_waits_for_a_drive_and_makes_a_removed_subfolder(photos):
    write(photos, a_jpg=b"picture")
    write(photos / "sub", b_jpg=b"picture")
    before = held(photos)
    clear(photos, group_of(photos / "a.jpg", photos / "sub/b.jpg"), "b.jpg")
    (photos / "sub").rmdir()
    drive = {each: each.with_name(f"{each.name} away") for each in (photos, trash_files().parent)}
    for here, away in drive.items():
        here.rename(away)
    photos.mkdir()  # Its mount point.
    assert undo(photos).left == 1
    for here, away in drive.items():
        away.rename(here)
    assert undo(photos).pictures == 1
    assert held(photos) == before


def test_nothing_moves_without_a_record_and_a_stop_keeps_the_record(photos, pair):
    journal_home().write_text("not a folder")
    with pytest.raises(CbirError, match="record for Undo"):
        clear(photos, pair, "b.jpg")
    journal_home().unlink()

    def stop(step):
        if step.total and step.done:
            raise Stopped

    write(photos, c_jpg=b"picture")
    group, outcome = group_of(*sorted(photos.iterdir())), Outcome()
    with pytest.raises(Stopped):
        Clearer([photos], to_trash).clear([group], {one.path for one in group[1:]}, outcome, stop)
    assert (outcome.pictures, undoable(photos), [*held(photos)]) == (1, 1, ["a.jpg", "c.jpg"])


def test_a_sidecar_that_changed_on_either_side_keeps_the_copy(photos, pair):
    write(photos, a_xmp=b"4 stars", b_xmp=b"4 stars")
    assert "is new, or has changed" in said(clear(photos, pair, "b.jpg"))
    pair = compared(photos)
    (photos / "a.xmp").unlink()
    assert "A sidecar of a.jpg has changed or gone" in said(clear(photos, pair, "b.jpg"))


def test_a_sidecar_stays_with_a_file_whose_name_differs_only_in_case(photos, pair):
    write(photos, b_xmp=b"shared", B_CR2=b"raw")
    assert clear(photos, compared(photos), "b.jpg") == Outcome(pictures=1, size=7)


def test_no_sidecar_comes_back_without_its_picture(photos, pair):
    write(photos, b_xmp=b"own")
    clear(photos, compared(photos), "b.jpg")
    (trash_files() / "b.jpg").unlink()
    assert "not put back without its picture" in said(undo(photos))
    assert ([*held(photos)], [*held(trash_files())]) == (["a.jpg"], ["b.xmp"])


def test_a_trash_that_drops_files_stops_the_clearing(photos):
    def full(path):
        for older in trash_files().glob("*"):
            older.unlink()
        return to_trash(path)

    def deleting(path):
        path.unlink()
        no_trash(path)

    write(photos, **dict.fromkeys(["a_jpg", "b_jpg", "c_jpg", "d_jpg", "e_jpg"], b"picture"))
    group = group_of(*sorted(photos.iterdir()))
    with pytest.raises(CbirError, match="Is it full"):
        clear(photos, group, "b.jpg", "c.jpg", "d.jpg", "e.jpg", trash=full)
    with pytest.raises(CbirError, match="not found in the Trash"):
        clear(photos, group, "d.jpg", "e.jpg", trash=deleting)
    assert [*held(photos)] == ["a.jpg", "e.jpg"]


def test_there_is_nothing_to_undo_once_the_trash_is_emptied(photos, pair):
    clear(photos, pair, "b.jpg")
    (trash_files() / "b.jpg").unlink()
    assert (undoable(photos), held(journal_home())) == (0, {})


def test_undo_follows_a_folder_that_was_renamed(photos, pair):
    before = held(photos)
    clear(photos, pair, "b.jpg")
    follow_folder(photos, renamed := photos.rename(photos.with_name("renamed")))
    assert undo(renamed).pictures == 1
    assert (held(renamed), photos.exists()) == (before, False)


def test_undo_finds_a_trash_that_is_mounted_elsewhere(photos, pair, monkeypatch):
    before, data = held(photos), trash_files().parents[1]
    clear(photos, pair, "b.jpg")
    monkeypatch.setenv("XDG_DATA_HOME", str(data.rename(photos.with_name("elsewhere"))))
    assert undo(photos).pictures == 1
    assert (held(photos), held(trash_files().parent)) == (before, {})


def test_an_undo_that_is_cut_off_leaves_no_picture_without_its_sidecar(photos, pair, monkeypatch):
    write(photos, b_xmp=b"own")
    before = held(photos)
    clear(photos, compared(photos), "b.jpg")
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "settle", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            undo(photos)
    assert [*held(photos)] == ["a.jpg", "b.jpg"]
    assert (undoable(photos), held(photos)) == (0, before)


KILLED = """
import os, sys
from pathlib import Path
from cbir_gui.gui.trash import move_to_trash
from cbir_gui.values import Clearer, Outcome
from tests.clearing.own_trash import group_of

def fatal(path):
    place = move_to_trash(path)
    return os._exit(9) if path.name == "c.jpg" else place

photos = Path(sys.argv[1])
group = group_of(*sorted(photos.glob("*.jpg")))
Clearer([photos], fatal).clear([group], {one.path for one in group[1:]}, Outcome())
"""


def test_after_a_kill_the_file_is_found_in_the_real_trash(photos, pair, pytestconfig):
    write(photos, c_jpg=b"picture", c_xmp=b"own")
    before = held(photos)
    ended = subprocess.run([sys.executable, "-c", KILLED, photos], cwd=pytestconfig.rootpath)
    assert (ended.returncode, [*held(photos)]) == (9, ["a.jpg", "c.xmp"])
    assert (undoable(photos), [*held(photos)]) == (1, ["a.jpg", "c.jpg", "c.xmp"])
    undo(photos)
    assert (held(photos), held(trash_files().parent)) == (before, {})
