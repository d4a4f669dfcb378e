"""Opening folders, indexing behind the user's back, and reopening as it was left."""

import gc
import threading
import weakref

import psutil
import pytest
from matplotlib.figure import Figure
from PIL import Image

from cbir_gui.collection import Collection
from cbir_gui.gui.controllers import indexer
from cbir_gui.gui.status import TimeLeft
from cbir_gui.gui.style.theme import DARK, theme
from cbir_gui.images.demo import exhibits
from cbir_gui.locations import data_home
from cbir_gui.progress import Progress
from cbir_gui.retrieval.scope import Scope
from cbir_gui.store.index_folders import list_indexes
from tests.gui.driver import wait_until
from tests.pictures import scene, write_classes


def test_the_empty_window_offers_a_folder_and_the_demo(start, folder, answer):
    app = start()
    app.press("Ctrl+T")
    app.press("M")
    assert app.window.welcome.isVisible()
    answer(folder)
    app.push("Open a folder…")
    assert len(app.listed()) == 18

    app.menu("File", "Close Folder")
    app.push(f"Open {folder}")
    assert app.window.windowTitle().startswith("pictures")


def test_the_demo_opens_labeled_and_with_results(start, monkeypatch):
    few = dict(list(exhibits.demo_pictures().items())[::6])
    few |= {name: draw for name, draw in exhibits.demo_pictures().items() if "side" in name}
    monkeypatch.setattr(exhibits, "demo_pictures", lambda: few)
    app = start()
    app.push("Try the demo")
    assert app.session.classes.of(app.session.query.first.name) == "blue"
    assert app.shown(app.results)[0] == "blue/flowered vase from the side.jpg"
    assert app.results.hits[0].match
    assert app.space.results.headline.text().startswith("Precision")


def test_a_missing_folder_is_reported(start, tmp_path):
    app = start()
    app.open(tmp_path / "nowhere")
    assert "nowhere" in app.messages()
    assert app.window.welcome.isVisible()


def test_a_folder_with_no_pictures_says_so(start, tmp_path):
    app = start()
    app.open(tmp_path)
    assert app.space.results.nothing.title.text() == "No pictures here"


def test_pictures_can_be_browsed_while_indexing_which_can_be_stopped(start, folder, stalled):
    stalled.stall()
    app = start()
    status = app.window.status
    app.controllers.loader.open(folder)
    wait_until(lambda: status.bar.isVisible() and "3 of 18" in status.stage.text())
    wait_until(lambda: app.session.gallery and app.session.gallery.names)
    app.leave_browse()
    wait_until(lambda: app.picker.count == 18)
    app.click_tile(app.picker, 0)
    app.settle_search()
    assert len(app.shown(app.picker)) == 18
    assert app.space.results.nothing.title.text() == "Getting ready"

    app.push("Stop")
    assert len(app.session.collection) == 0
    stalled.set()
    app.push("Resume")
    assert app.shown(app.results)[0].startswith("ember")


def test_what_is_indexed_so_far_is_searched_and_results_follow_it(app, folder, monkeypatch):
    finish, update = threading.Event(), Collection.update

    def unfinished(self, *arguments, progress, **options):
        outcome = update(self, *arguments, **options)
        while not finish.wait(0.01):
            progress(Progress("Indexing", 1, 2))
        return outcome

    app.pick("sea/0.png")
    monkeypatch.setattr(Collection, "update", unfinished)
    monkeypatch.setattr(indexer, "GROWTH_SECONDS", 0.05)
    (folder / "twin.png").write_bytes((folder / "sea/0.png").read_bytes())
    app.controllers.indexer.refresh()
    wait_until(lambda: app.hits()[0] == "twin.png")
    assert app.session.indexing == "running"
    finish.set()


def test_closing_in_the_middle_of_indexing_ends_every_thread(start, folder, stalled):
    stalled.stall()
    app = start()
    app.controllers.loader.open(folder)
    wait_until(lambda: "3 of 18" in app.window.status.stage.text())
    app.window.close()
    assert app.session.close()


def test_f5_finds_new_changed_and_removed_files(app, folder):
    Image.fromarray(scene(9, 3)).save(folder / "a-new.png")
    Image.fromarray(scene(8, 2)).save(folder / "ember/0.png")
    (folder / "ember/1.png").unlink()
    app.press("F5")
    assert app.shown(app.picker)[:3] == ["a-new.png", "ember/0.png", "ember/2.png"]


def test_regaining_the_focus_looks_for_changes_only_now_and_then(app, folder, monkeypatch):
    Image.fromarray(scene(9, 3)).save(folder / "new.png")
    app.controllers.indexer.refresh_if_due()
    app.settle()
    assert "new.png" not in app.listed()

    monkeypatch.setattr(indexer, "REST_SECONDS", 0)
    app.menu("Help", "About")
    wait_until(lambda: not app.window.isActiveWindow())
    app.dialog().close()
    app.activate()
    app.settle()
    assert "new.png" in app.listed()


def test_problems_are_listed_and_still_there_on_the_next_run(start, folder):
    (folder / "broken.jpg").write_text("not a picture")
    start().open(folder)
    app = start()
    app.open(folder)
    assert "broken.jpg" not in app.listed()
    app.push("1 problem")
    row = app.dialog().table.topLevelItem(0)
    assert (row.text(0), row.text(1)) == ("broken.jpg", Collection(folder).problems()[0].reason)


def test_an_offline_folder_can_still_be_searched(start, folder):
    start().open(folder)
    away = folder.rename(folder.with_name(".away"))
    app = start()
    app.open(folder)
    assert "offline" in app.messages()
    app.pick("moss/0.png")
    assert app.hits()[0].startswith("moss")

    away.rename(folder)
    app.press("F5")
    assert app.messages() == ""
    assert app.shown(app.results)[0].startswith("moss")
    assert app.space.sidebar.query.region.isEnabled()


def test_an_index_can_be_removed_and_the_pictures_stay(app, folder):
    app.menu("File", "Indexes")
    assert app.dialog().table.topLevelItem(0).text(1) == "18"
    app.push("Remove…")
    app.push("Remove")
    assert list_indexes() == []
    assert app.window.welcome.isVisible()
    assert len(list(folder.rglob("*.png"))) == 18


def test_the_window_reopens_as_it_was_left(labeled, start):
    labeled.pick("moss/3.png")
    labeled.slider("regions").setValue(17)
    labeled.space.results.top.setValue(4)
    labeled.session.set_scope(Scope("moss"))
    labeled.menu("View", "Theme", "Dark")
    labeled.menu("View", "Show the Picker")
    hits = labeled.hits()

    app = start()
    app.controllers.loader.reopen()
    app.settle()
    assert app.shown(app.results) == hits
    assert app.slider("regions").value() == 17
    assert app.session.classes.source == "subfolders"
    assert theme().colors is DARK
    assert not app.picker.isVisible()


def figures():
    return sum(type(one) is Figure for one in gc.get_objects())


def test_a_closed_folder_gives_back_its_files_and_memory(start, tmp_path, request):
    """The collector is off, as in the application."""
    folders = [write_classes(tmp_path / name, each=3) for name in "ab"]
    app, opened, files = start(), [], []
    gc.collect()
    drawn_before = figures()
    gc.disable()
    request.addfinalizer(gc.enable)
    for folder in folders * 2:
        app.open(folder)
        app.controllers.labeling.choose("subfolders")
        app.tour()
        opened.append(weakref.ref(app.session.collection.snapshot()))
        files.append(len(psutil.Process().open_files()))
        assert [snapshot() for snapshot in opened[:-1]] == [None] * (len(opened) - 1)
    assert files[3] <= files[1]
    app.menu("File", "Close Folder")
    assert opened[-1]() is None
    assert figures() <= drawn_before
    assert not [one for one in psutil.Process().open_files() if str(data_home()) in one.path]


def test_damaged_settings_are_ignored(start, folder):
    (data_home() / "settings.ini").write_text('[window]\ntop=many\ntheme=3\nrecent={\ntab="[1]"\n')
    app = start()
    app.open(folder)
    app.pick("sea/0.png")
    assert len(app.hits()) == 17


def test_time_left_follows_the_pace_of_the_stage():
    estimate = TimeLeft()
    assert estimate.after(Progress("Indexing", 0, 1000), 0.0) is None
    assert estimate.after(Progress("Indexing", 100, 1000), 9.0) is None
    assert estimate.after(Progress("Indexing", 300, 1000), 11.0) == pytest.approx(7.0)
    assert estimate.after(Progress("Compacting", 400, 1000), 12.0) is None


def test_videos_that_are_left_out_are_mentioned_once(start, folder):
    (folder / "clip.mov").write_bytes(b"video")
    for is_told in True, False:
        app = start()
        app.open(folder)
        assert ("1 .mov" in app.messages()) == is_told
