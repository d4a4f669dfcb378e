import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from scipy.sparse.csgraph import connected_components

from cbir_gui import Collection
from cbir_gui.cli.main import run
from cbir_gui.retrieval.duplicates import examiner
from cbir_gui.retrieval.duplicates.overlay import refined
from cbir_gui.retrieval.duplicates.versions import Partition
from cbir_gui.retrieval.scope import Scope
from tests import lookalikes
from tests.benchmarks.planted_versions import KINDS, measure
from tests.lookalikes import from_camera, photo, saved

SOURCE = photo(0, (360, 240))
CROP = SOURCE.crop((100, 40, 320, 200))


@pytest.fixture
def stacks(find, tmp_path):
    def found(files=(), **options):
        spare = find(files)[1]
        versions = Collection(tmp_path).duplicates(**options).versions
        names = sorted(sorted(copy.name for copy in stack) for stack in versions)
        assert not set(spare) & {name for stack in names for name in stack}
        return names

    return found


def test_each_kind_of_version_is_stacked_with_its_source(stacks):
    random, files, expected = np.random.default_rng(0), {}, []
    for seed, kind in enumerate(3 * list(KINDS)):
        files[f"{seed}.png"] = source = photo(seed, (360, 240))
        files[f"{seed} {kind}.jpg"] = KINDS[kind](source, random)
        expected.append([f"{seed} {kind}.jpg", f"{seed}.png"])
    assert stacks(files) == sorted(expected)


@pytest.mark.parametrize(
    "version",
    [
        ImageOps.mirror(CROP),
        CROP.resize((400, 240)),
        CROP.convert("L"),
        SOURCE.rotate(4, Image.Resampling.BICUBIC).crop((20, 20, 340, 220)),
    ],
    ids=["mirrored", "stretched", "gray", "straightened"],
)
def test_a_crop_may_be_edited_too(stacks, version):
    assert stacks({"a.png": SOURCE, "b.jpg": version}) == [["a.png", "b.jpg"]]


def with_logo(opacity):
    draw = ImageDraw.Draw(image := SOURCE.copy(), "RGBA")
    draw.ellipse((130, 70, 230, 170), (220, 30, 30, opacity))
    return image


@pytest.mark.parametrize(
    "version",
    [
        lookalikes.barred(SOURCE, "One more thing", 0.4, 0.6),
        lookalikes.barred(SOURCE, "One more thing", 0.4, 0.6, 150),
        lookalikes.barred(SOURCE, "One more thing", 0.7, 1),
        ImageOps.expand(ImageOps.crop(SOURCE, 30), 30),
        with_logo(255),
    ],
    ids=["bar", "translucent bar", "lower third", "frame", "logo"],
)
def test_paint_over_a_picture_makes_a_version(stacks, version):
    assert stacks({"a.png": SOURCE, "b.jpg": version}) == [["a.png", "b.jpg"]]


def test_a_subject_that_moves_makes_a_version_and_another_subject_does_not(stacks):
    def shot(subject, left):
        frame = SOURCE.copy()
        frame.paste(subject.crop((0, 0, 72, 72)), (left, 70))
        return frame

    files = {
        "a.jpg": shot(photo(9), 90),
        "b.jpg": shot(photo(9), 170),
        "c.jpg": shot(photo(8), 130),
    }
    assert stacks(files) == [["a.jpg", "b.jpg"]]


@pytest.mark.parametrize(
    "make",
    [
        lookalikes.page,
        lookalikes.screenshot,
        lambda seed: lookalikes.invoice(seed, 1, (850, 1100), 14),
    ],
    ids=["pages", "screenshots", "forms"],
)
def test_other_writing_in_one_layout_is_no_version_and_a_crop_is(stacks, make):
    files = {f"{seed}.png": make(seed) for seed in range(3)}
    files["crop.png"] = files["0.png"].crop((60, 40, 800, 650))
    assert stacks(files) == [["0.png", "crop.png"]]


def test_a_group_of_copies_is_stacked_by_its_first(stacks):
    files = {f"{quality}.jpg": saved(SOURCE, "jpeg", quality) for quality in range(40, 96, 5)}
    assert stacks(files | {"crop.png": CROP, "crop again.png": CROP}) == [["95.jpg", "crop.png"]]


def test_a_shared_backdrop_or_watermark_makes_no_version(stacks):
    files = {f"desk {n}.jpg": lookalikes.on_backdrop(SOURCE, photo(n), 0.4) for n in range(1, 4)}
    for n in range(4, 7):
        files[f"stock {n}.jpg"] = lookalikes.watermarked(photo(n), np.random.default_rng(1))
    for hue in "orange", "navy":
        files[f"{hue}.jpg"] = lookalikes.barred(Image.new("RGB", (360, 240), hue), "Monday", 0.7, 1)
    assert stacks(files) == []


def test_animations_that_start_alike_are_no_versions(stacks):
    films = {
        f"{n}.gif": saved(photo(0), "gif", save_all=True, append_images=[photo(n)]) for n in (1, 2)
    }
    assert stacks(films) == []


def test_the_clock_joins_a_burst_and_parts_another_day(stacks):
    def shot(left, taken):
        frame = SOURCE.copy()
        frame.paste(photo(9).crop((0, 0, 100, 100)), (left, 70))
        return saved(frame, exif=from_camera(taken))

    files = {f"{n}.jpg": shot(60 + 70 * n, f"2020:01:01 10:00:0{n}") for n in range(3)}
    files["next day.jpg"] = shot(63, "2020:01:02 10:00:00")
    assert stacks(files) == [["0.jpg", "1.jpg", "2.jpg"]]


def test_a_raw_file_leads_its_jpeg_however_they_look(find, tmp_path):
    find({"a/shot.jpg": photo(1), "a/shot.nef": photo(2), "b/shot.jpg": photo(3)})
    [stack] = Collection(tmp_path).duplicates().versions
    assert [copy.name for copy in stack] == ["a/shot.nef", "a/shot.jpg"]


def test_versions_follow_the_limit_and_the_folder_and_are_decoded_once(
    stacks, tmp_path, monkeypatch
):
    files = {
        "a/source.png": SOURCE,
        "a/crop.png": CROP,
        "b/framed.png": ImageOps.expand(SOURCE, 20),
    }
    assert stacks(files) == [sorted(files)]
    with monkeypatch.context() as patch:
        patch.delattr(examiner, "decode")
        assert stacks() == [sorted(files)]
    assert stacks(scope=Scope("a")) == [["a/crop.png", "a/source.png"]]
    (tmp_path / "b/framed.png").unlink()
    assert stacks() == [["a/crop.png", "a/source.png"]]


def test_an_index_without_keypoints_finds_captions_and_says_what_it_lacks(find, tmp_path, capsys):
    caption = lookalikes.captioned(SOURCE, np.random.default_rng(0))
    find({"a.png": SOURCE, "caption.png": caption, "crop.png": CROP})
    assert run(["duplicates", str(tmp_path), "--no-update", "--json"]) == 0
    printed = capsys.readouterr()
    assert list(map(sorted, json.loads(printed.out)["versions"])) == [["a.png", "caption.png"]]
    assert "no keypoints yet: 3 files" in printed.err
    assert run(["duplicates", str(tmp_path)]) == 0
    lines = capsys.readouterr().out.splitlines()[1:]
    assert [(line.split()[0], line.split()[-2]) for line in lines] == [("v1", "version")] * 3


def test_results_fold_versions_only_when_asked(find, tmp_path):
    find({"a.png": SOURCE, "a again.png": SOURCE, "crop.png": CROP, "other.png": photo(1)})
    search = Collection(tmp_path).search
    assert len(search(photo(2), fold_copies=True)) == 3
    assert sorted(len(hit.copies) for hit in search(photo(2), fold_versions=True)) == [0, 2]


@pytest.mark.parametrize("size", [(900, 1), (1, 1), (20, 300)])
def test_pictures_of_odd_shapes_do_no_harm(stacks, size):
    assert stacks({f"{n}.png": photo(n).resize(size) for n in range(3)}) == []


def test_the_pixels_refine_a_rough_transform():
    exact = np.array([(220 / 360, 0, 100 / 360), (0, 160 / 240, 40 / 240), (0, 0, 1)])
    rough = exact + np.array([(0.01, 0, 0.005), (0, -0.01, 0.008), (0, 0, 0)])
    np.testing.assert_allclose(refined(CROP, SOURCE, rough), exact, atol=0.002)


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=14))
def test_a_partition_gives_the_connected_components(pairs):
    partition, links = Partition(), np.eye(12)
    for pair in pairs:
        partition.join(pair)
        links[pair] = 1
    roots, labels = (
        np.array(list(map(partition.root, range(12)))),
        connected_components(links, False)[1],
    )
    np.testing.assert_array_equal(roots[:, None] == roots, labels[:, None] == labels)


def test_versions_planted_among_real_photographs_are_found(data):
    stacked = measure(data, sources=60, distractors=60)
    assert sum(stacked.listed[kind] for kind in KINDS) >= 0.95 * 60
    assert (stacked.spare.total(), stacked.mixed) == (0, [])


def test_dinosaurs_and_different_covers_on_one_desk_are_no_versions(data, tmp_path):
    files = [data / "wang" / f"{number}.jpg" for number in range(400, 450)]
    for file in files + sorted(data.glob("covers/photos/0[01]*_canon.jpg")):
        shutil.copyfile(file, tmp_path / file.name)
    assert Collection(tmp_path).duplicates().versions == []


def test_smooth_scenes_that_share_only_the_frame_of_their_slides_are_no_versions(stacks, data):
    names = "10000/10096", "34000/34046", "296000/296097", "171000/171034", "34000/34012"
    files = {f"{name}.jpeg": (data / f"corel5k/{name}.jpeg").read_bytes() for name in names}
    assert stacks(files) == []
