import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cbir_gui import Collection
from cbir_gui.errors import CbirError
from cbir_gui.features.descriptors.keypoints import Keypoints
from cbir_gui.features.keypoints.matching import Alignments
from cbir_gui.retrieval import evidence
from cbir_gui.retrieval.presets import list_presets, load_preset, save_preset
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.retrieval.voting import Voter
from tests.objects import collage, dotted, view, write_collages

DEFAULT, QUICK = load_preset("default"), load_preset("quick")


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    return write_collages(tmp_path_factory.mktemp("collages"), range(12))


@pytest.fixture
def folder(pictures, tmp_path):
    return shutil.copytree(pictures, tmp_path / "pictures")


def photograph(seed, mirrored=False):
    """A turned crop in other colors, so that only its points can find it."""
    crop, corners = view(collage(seed), (130, 85), (130, 100), 25, 1.2, mirrored)
    return crop.convert("L").point(lambda level: 20 + level * 0.6), corners


def verified(hits):
    return [hit.name for hit in hits if hit.match]


@pytest.mark.parametrize("preset", ["default", "keypoints"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_another_view_finds_its_source_first_and_outlines_itself(pictures, preset, mirrored):
    query, corners = photograph(4, mirrored)
    hits = Collection(pictures).search(np.asarray(query), preset=preset)
    assert verified(hits) == [hits[0].name] == ["4.png"]
    np.testing.assert_allclose(hits[0].match.outline, corners, atol=2)
    assert hits[0].score > 0.7 > hits[1].score
    assert max(hits[0].shares, key=hits[0].shares.get) == "keypoints"
    assert hits[0].distances["keypoints"] < 0.5 < hits[1].distances["keypoints"]
    assert sum(hits[1].shares.values()) == pytest.approx(1)


def test_a_box_is_described_at_its_own_resolution_and_outlined_at_full_size(folder):
    collage(4).resize((960, 720)).save(folder / "4.png", compress_level=1)
    wall = Image.new("RGB", (3000, 2000), "white")
    wall.paste(collage(4), (1500, 600))
    (hit,) = Collection(folder).search(wall, 1, region=(1520, 610, 200, 150))
    assert hit.name == "4.png"
    corners = 4 * np.array([(20, 10), (220, 10), (220, 160), (20, 160)])
    np.testing.assert_allclose(hit.match.outline, corners, atol=8)


@pytest.mark.parametrize("preset", ["default", "keypoints"])
def test_each_liked_example_finds_its_own_and_an_unliked_one_takes_it_back(pictures, preset):
    search, views = Collection(pictures).search, [photograph(seed)[0] for seed in (2, 9)]
    hits = search(views, preset=preset)
    assert {hit.name for hit in hits[:2]} == set(verified(hits)) == {"2.png", "9.png"}
    hits = search(views, unlike=collage(2), preset=preset)
    assert hits[0].name == "9.png"
    assert hits[1].name != "2.png"


@pytest.mark.parametrize("seeds", [(3, 7), (7, 3)])
def test_of_two_objects_in_a_query_the_one_in_its_middle_comes_first(pictures, seeds):
    middle, aside = (collage(seed).resize((160, 120)) for seed in seeds)
    desk = Image.new("RGB", (384, 288), "gray")
    desk.paste(middle, (60, 120))
    desk.paste(aside, (224, 10))
    assert verified(Collection(pictures).search(desk)) == [f"{seed}.png" for seed in seeds]


def test_a_copy_stays_ahead_of_a_crop_and_the_query_is_not_its_own_hit(folder):
    collage(4).save(folder / "copy.bmp")
    collage(4).crop((0, 0, 200, 150)).save(folder / "crop.png")
    hits = Collection(folder).search("4.png")
    assert verified(hits) == [hit.name for hit in hits[:2]] == ["copy.bmp", "crop.png"]


def test_a_match_comes_from_beyond_the_shortlist_but_not_from_outside_the_scope(
    folder, monkeypatch
):
    monkeypatch.setattr("cbir_gui.retrieval.ranking.SHORTLIST", 1)
    write_collages(folder / "more", range(20, 23))
    collection, query = Collection(folder), photograph(4)[0]
    assert collection.search(query, 1, preset="quick")[0].name != "4.png"
    assert verified(collection.search(query, 1)) == ["4.png"]
    assert not verified(collection.search(query, scope=collection.scope("more")))


def test_more_are_checked_while_most_are_verified(folder, monkeypatch):
    monkeypatch.setattr(evidence, "CHECKED", 4)
    for quality in range(50, 60):
        collage(4).save(folder / f"{quality}.jpg", quality=quality)
    assert len(verified(Collection(folder).search("4.png"))) == 10


def test_a_few_inliers_count_only_where_the_votes_lead_too(pictures, monkeypatch):
    collection = Collection(pictures)
    collection.update("keypoints")
    votes = np.float32([1, 1, *[0.9] * 4, *[0.8] * 4, 1.2, 3])
    snapshot, counts = collection.snapshot(), np.zeros((2, 12), int)
    column = snapshot.column(Keypoints())
    counts[:, column.slots[[0, 1, 10, 11]]] = [5, 9, 9, 5], [20, 20, 400, 20]
    monkeypatch.setattr(
        evidence,
        "align",
        lambda _, __, slots: Alignments(*counts[:, slots], np.zeros((12, 2, 3)), np.ones(12)),
    )
    matcher = evidence.Matcher(snapshot, Keypoints(), column.rows[0], votes)
    found = matcher.evidence(np.ones(12, bool))
    chance, proven, *_, patterned, led = found.strengths - found.floor
    assert chance == pytest.approx(0, abs=1e-6)
    assert proven > led > 2 * np.log(2) > 0.01 > patterned > 0
    assert list(found.matches) == [1]


def test_a_repeated_pattern_verifies_only_where_it_is_laid_out_alike(tmp_path):
    for seed in range(8):
        dotted(seed).save(tmp_path / f"{seed}.png")
    view(dotted(0), (160, 120), (240, 180), 20, 1.1)[0].save(tmp_path / "view.png")
    search = Collection(tmp_path).search
    found = [verified(search(f"{seed}.png")) for seed in range(8)]
    assert found == [["view.png"], *[[]] * 7]


def test_weight_0_turns_it_off_and_any_preset_can_turn_it_on(pictures):
    search, query = Collection(pictures).search, photograph(4)[0]
    off = search(query, weights=DEFAULT.weights | {"keypoints": 0})
    assert list(off) == list(search(query, preset="quick"))
    on = search(query, preset="quick", weights=QUICK.weights | {"keypoints": 1})
    assert verified(on) == ["4.png"]


def test_only_the_standing_query_keeps_its_votes(pictures):
    (collection := Collection(pictures)).update()
    ranker = Ranker(collection.snapshot(), batch=True)
    queries = [Query((Example.stored(ranker.snapshot, image),)) for image in range(3)]
    for query in queries:
        ranker.rank(query, load_preset("default"))
    assert [*ranker.caches[Voter, Keypoints()][1]] == [*queries[-1].like]


def test_a_slider_step_neither_votes_nor_matches_again(pictures, monkeypatch):
    search = Collection(pictures).search
    search("3.png")
    monkeypatch.delattr(Voter, "votes")
    monkeypatch.delattr(evidence, "align")
    for change in {"keypoints": 0.3}, {"hog": 1}, dict.fromkeys(QUICK.weights, 0):
        assert len(search("3.png", weights=DEFAULT.weights | change)) == 11


@pytest.mark.parametrize("size", [(1, 1), (12, 12), (900, 1), (1, 900), (300, 200)])
def test_a_picture_without_points_ranks_by_the_other_descriptors(folder, size):
    noise = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    pixels = noise if min(size) < 100 else 0 * noise + 90
    for name in "plain.png", "twin.bmp":
        Image.fromarray(pixels).save(folder / name)
    search = Collection(folder).search
    hits, quick = search("plain.png"), search("plain.png", preset="quick")
    assert [(hit.name, hit.score) for hit in hits] == [(hit.name, hit.score) for hit in quick]
    assert (hits[0].name, verified(hits), hits.notes) == ("twin.bmp", [], ())
    assert "no keypoints" in search("plain.png", preset="keypoints").notes[0]
    assert "plain.png" in [hit.name for hit in search("1.png")]


def test_several_folders_verify_and_take_a_query_without_points(pictures, tmp_path):
    search = Collection([pictures, write_collages(tmp_path / "more", [20])]).search
    (name,) = verified(search(photograph(20)[0]))
    assert name.endswith("20.png")
    assert len(search(Image.new("RGB", (90, 90)))) == 13


def test_an_index_without_keypoints_answers_and_says_what_it_lacks(pictures):
    Collection(pictures).update("quick")
    search = Collection(pictures, compute=False).search
    hits = search("1.png")
    assert list(hits) == list(search("1.png", preset="quick"))
    assert "keypoints" in hits.notes[0]


def test_neighbors_are_the_pictures_that_share_points(folder):
    photograph(4, mirrored=True)[0].save(folder / "view.png")
    shutil.copy(folder / "view.png", folder / "view copy.png")
    collection = Collection(folder)
    collection.update("keypoints")
    snapshot = collection.snapshot()
    voter = Voter(snapshot, Keypoints())
    for name in "view.png", "view copy.png":
        assert voter.neighbors(snapshot.find(name), 1).tolist() == [snapshot.find("4.png")]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    root = tmp_path_factory.mktemp("classes")
    for seed in range(3):
        (folder := root / str(seed)).mkdir()
        for turn in range(4):
            view(collage(seed), (120, 90), (120, 100), 40 * turn)[0].save(folder / f"{turn}.png")
    return root


def test_an_index_without_keypoints_is_tuned_and_classified_as_with_quick(classes):
    Collection(classes).update("quick")
    stored = Collection(classes, compute=False)
    ours, quick = stored.tune(folds=2), stored.tune("quick", folds=2)
    assert (ours.before, ours.after) == (quick.before, quick.after)
    assert ours.preset.weights["keypoints"] > 0
    assert "without keypoints" in ours.description
    ours, quick = (stored.classify(one, classifier="knn", folds=2) for one in (DEFAULT, QUICK))
    assert ours.accuracy == quick.accuracy
    with pytest.raises(CbirError, match="not indexed for keypoints"):
        stored.classify("keypoints")


def test_everything_else_works_with_keypoints(classes):
    collection = Collection(classes)
    assert [run.map for run in collection.evaluate(["default", "keypoints"]).runs] == [1, 1]
    weights = collection.tune(folds=2).preset.weights
    assert weights.pop("keypoints") / sum(weights.values()) == pytest.approx(1 / 3, abs=0.02)
    assert collection.looks() == collection.looks("quick")
    groups = [{name[0] for name in group} for group in collection.looks("keypoints")]
    assert sorted(map(sorted, groups)) == [["0"], ["1"], ["2"]]
    assert collection.classify("keypoints", classifier="knn", folds=2).accuracy == 1
    hits = collection.search("0/0.png", preset=DEFAULT.with_classifier("knn"))
    assert hits.prediction.label == "0"


def test_a_users_own_preset_named_quick_stays_theirs(home):
    file = save_preset(replace(QUICK.only("hog"), name="mine"))
    file.rename(file.with_stem("quick"))
    assert load_preset("quick").weights == {"hog": 1}
    assert [preset.name for preset in list_presets()].count("quick") == 1
