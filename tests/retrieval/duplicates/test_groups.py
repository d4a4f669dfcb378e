import os
import shutil

import numpy as np
import pytest
from PIL import Image

from cbir_gui import Collection
from cbir_gui.features.descriptors.fingerprint import Fingerprint
from cbir_gui.features.picture import Picture
from cbir_gui.progress import Stopped, unwatched
from cbir_gui.retrieval.duplicates import examiner
from cbir_gui.retrieval.duplicates.candidates import NEAREST, WINDOW, WORDS, find_candidates
from cbir_gui.retrieval.scope import Scope
from tests import lookalikes
from tests.benchmarks.planted_copies import NEAR_MISSES, measure
from tests.lookalikes import EDITS, RESAVES, photo, saved
from tests.pictures import scene


def save(folder, images):
    for name, image in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(folder / name, format="png" if name.endswith(".nef") else None, compress_level=1)


def groups_in(folder):
    return [
        [copy.name for copy in group] for group in Collection(folder).duplicates(versions=False)
    ]


def test_every_edit_is_grouped_with_its_source(tmp_path):
    expected = []
    for seed, edit in enumerate(lookalikes.EDITS):
        content, extension = lookalikes.edited(photo(seed), edit)
        (tmp_path / f"{edit}.{extension}").write_bytes(content)
        save(tmp_path, {f"{seed}.png": photo(seed), f"other{seed}.png": photo(100 + seed)})
        expected.append([f"{seed}.png", f"{edit}.{extension}"])
    assert sorted(map(sorted, groups_in(tmp_path))) == sorted(expected)


def test_the_best_copy_and_the_largest_saving_come_first(tmp_path):
    large, small = photo(0, (480, 320)), photo(1)
    half = lookalikes.scaled(large, 0.5)
    save(tmp_path, {"a.png": half, "b.jpg": large, "c.png": large, "x.jpg": small})
    save(tmp_path, {"backup/c.png": large, "c (1).png": large, "y.png": small})
    expected = [["c.png", "c (1).png", "backup/c.png", "b.jpg", "a.png"], ["y.png", "x.jpg"]]
    assert groups_in(tmp_path) == expected


@pytest.mark.parametrize(
    "make",
    [
        lookalikes.page,
        lookalikes.screenshot,
        lambda seed: lookalikes.screenshot(seed, lines=1),
        lookalikes.night,
        lookalikes.sky,
        lookalikes.slide,
        lambda seed: Image.new("RGB", (90, 60 + seed), (200, 30, 30)),
        lambda seed: Image.new("RGB", (1, 1), (seed, seed, seed)),
        lambda seed: lookalikes.shirt([(200, 40, 40), (30, 130, 30), (50, 80, 230)][seed]),
    ],
)
def test_look_alikes_are_grouped_only_with_their_exact_copies(tmp_path, make):
    save(tmp_path, {f"{seed}.png": make(seed) for seed in range(3)})
    shutil.copy(tmp_path / "1.png", tmp_path / "1 again.png")
    assert groups_in(tmp_path) == [["1.png", "1 again.png"]]


@pytest.mark.parametrize("make", [lookalikes.page, lookalikes.screenshot])
def test_text_is_still_grouped_with_its_smaller_jpeg(tmp_path, make):
    save(tmp_path, {"0.png": make(0), "1.png": make(1), "0.jpg": lookalikes.scaled(make(0), 0.5)})
    assert groups_in(tmp_path) == [["0.png", "0.jpg"]]


def test_a_copy_is_found_in_a_crowd_of_screenshots_of_one_window(tmp_path):
    random, window = np.random.default_rng(0), lookalikes.screenshot(0, lines=0).reduce(4)
    expected = []
    for number in range(120):
        window.paste(
            Image.fromarray(random.integers(140, 256, (5, 30), np.uint8)).resize((150, 25), 0),
            (70, 25),
        )
        save(tmp_path, {f"{number}.png": window})
        if number % 12 == 0:
            save(tmp_path, {f"{number}.jpg": window.rotate(90, expand=True)})
            expected.append([f"{number}.jpg", f"{number}.png"])
    assert sorted(map(sorted, groups_in(tmp_path))) == sorted(expected)


def test_the_frames_of_a_slow_pan_are_not_copies(tmp_path):
    wide = photo(0, (240, 160))
    save(tmp_path, {f"{x}.bmp": wide.crop((x, 0, x + 200, 160)) for x in range(8)})
    assert groups_in(tmp_path) == []


@pytest.fixture
def decoded(monkeypatch):
    """The sources that were decoded to be compared."""
    sources, decode = [], examiner.decode
    monkeypatch.setattr(
        examiner, "decode", lambda *given, **how: sources.append(given[0]) or decode(*given, **how)
    )
    return sources


def test_each_file_is_decoded_once_and_identical_ones_never(find, decoded):
    files = {f"{quality}.jpg": saved(photo(0), "jpeg", quality) for quality in (95, 70, 40)}
    files |= dict.fromkeys(["a.jpg", "b.jpg"], saved(photo(1)))
    expected = [["95.jpg", "70.jpg", "40.jpg"], ["a.jpg", "b.jpg"]], ["40.jpg", "70.jpg", "b.jpg"]
    assert find(files) == expected
    assert sorted(decoded) == sorted(files[f"{quality}.jpg"] for quality in (95, 70, 40))
    assert find() == expected
    assert len(decoded) == 3


def test_copies_are_found_among_many_pages_of_one_form_without_trying_every_pair(find, monkeypatch):
    compared, compare = [], examiner.compare
    monkeypatch.setattr(examiner, "compare", lambda *pair: compared.append(1) or compare(*pair))
    files, expected = {}, []
    for number in range(40):
        files[f"{number}.png"] = page = lookalikes.invoice(0, 1000 + 37 * number, (420, 400), 14)
        if number % 8 == 3:
            files[f"{number}.jpg"] = saved(lookalikes.scaled(page, 1 - number % 16 // 8 / 4))
            expected.append([f"{number}.png", f"{number}.jpg"])
    assert sorted(find(files)[0]) == sorted(expected)
    assert len(compared) < 5 * len(files)


@pytest.mark.parametrize("befall", ["replaced", "deleted"])
@pytest.mark.parametrize("name", ["a.bmp", "copy.bmp"])
def test_a_file_that_is_not_as_indexed_is_left_out_and_makes_none_spare(tmp_path, name, befall):
    save(tmp_path, {"a.bmp": photo(0), "copy.bmp": photo(0)})
    assert len(Collection(tmp_path).duplicates().spare) == 1
    status = (tmp_path / name).stat()
    save(tmp_path, {name: photo(1)})
    os.utime(tmp_path / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    if befall == "deleted":
        (tmp_path / name).unlink()
    found = Collection(tmp_path, compute=False).duplicates()
    assert found == []
    assert found.notes[-1].endswith("1 file.")


def test_within_a_limit_nothing_is_spare_for_a_file_outside_it(find):
    large, small = saved(photo(0), "jpeg", 95), saved(photo(0), "jpeg", 60)
    files = {"keep/a.jpg": large, "mail/a.jpg": small, "old/a.jpg": small, "old/b.jpg": small}
    assert find(files)[1] == ["mail/a.jpg", "old/a.jpg", "old/b.jpg"]
    assert find(scope=Scope("mail")) == ([], [])
    assert find(scope=Scope("old")) == ([["old/a.jpg", "old/b.jpg"]], ["old/b.jpg"])
    assert find(scope=Scope("nowhere")) == ([], [])


def test_scores_of_near_copies_make_one_group_from_few_links(tmp_path):
    random, pixels = np.random.default_rng(0), np.asarray(photo(0, (96, 80)))
    noisy = [(pixels + random.integers(0, 3, pixels.shape)).astype(np.uint8) for _ in range(80)]
    save(tmp_path, {f"{number}.bmp": Image.fromarray(one) for number, one in enumerate(noisy)})
    assert [len(group) for group in groups_in(tmp_path)] == [80]
    rows = np.array([Fingerprint().row(Picture(one)) for one in noisy]).repeat(40, axis=0)
    links = find_candidates(rows, np.arange(3200), unwatched).targets
    assert len(links) <= 3200 * (4 * WORDS * WINDOW + 2 * NEAREST)


def test_one_picture_has_no_copies_and_a_search_can_be_stopped(tmp_path):
    def stop(progress):
        raise Stopped

    save(tmp_path, {"only.png": Image.fromarray(scene(0))})
    assert groups_in(tmp_path) == []
    with pytest.raises(Stopped):
        Collection(tmp_path).duplicates(stop)


def test_copies_planted_among_real_photographs_are_found(data):
    tally = measure(data, sources=20, distractors=60)
    assert tally.share(tally.grouped, EDITS) >= 0.98
    assert tally.leading == 20
    assert tally.share(tally.spare, RESAVES) >= 0.95
    assert tally.share(tally.spare, {*EDITS, *NEAR_MISSES} - {*RESAVES, "enlarged"}) == 0
    assert tally.other_pairs == []


def test_the_dinosaurs_of_wang_are_all_different(data, tmp_path):
    for number in range(400, 500):
        shutil.copyfile(data / "wang" / f"{number}.jpg", tmp_path / f"{number}.jpg")
    assert groups_in(tmp_path) == []


def test_an_edit_of_tone_is_grouped_though_its_highlights_are_too_few_to_be_sampled(find):
    dull = photo(0, (1200, 800)).point(lambda level: level * 2 // 3)
    dull.paste((200, 200, 200), (608, 408, 613, 413))
    edit = dull.point(lambda level: min(255, round(255 * (level / 215) ** 1.1)))
    assert find({"a.bmp": dull, "b.bmp": edit}) == ([["a.bmp", "b.bmp"]], [])
