import json
import shutil

import numpy as np
import pytest
from PIL import Image

from cbir_gui import CbirError, Collection, Text
from cbir_gui.cli.main import run
from cbir_gui.retrieval.scope import Scope
from tests.pictures import scene, write_classes
from tests.tiny_models import install_words_model

WEIGHTS = {"siglip2": 1, "hog": 1}


@pytest.fixture
def photos(tmp_path):
    install_words_model()
    return Collection(write_classes(tmp_path / "photos", kinds=4), jobs=1)


def search(photos, query, top=6, **options):
    return photos.search(query, top, **{"weights": WEIGHTS} | options)


def kinds(hits):
    return {hit.name.partition("/")[0] for hit in hits}


def test_words_choose_their_preset_and_the_other_descriptors_stand_aside(photos):
    hits = photos.search(Text("A BLUE thing"), 24)
    assert kinds(hits[:6]) == {"sea"}
    assert hits[5].score > 0.5 > 0.2 > hits[6].score
    assert (hits.nothing_close, hits.notes, hits[0].shares) == (False, (), {"siglip2": 1})
    assert {"siglip2", *hits.aside} == set(photos.preset("words").weights)
    assert [hit.name for hit in hits[:3]] == [hit.name for hit in photos.search(Text("blue"), 3)]


def test_a_plain_string_is_a_path(photos):
    assert search(photos, "sea/0.png").aside == ()
    with pytest.raises(CbirError):
        search(photos, "blue")


def test_nothing_is_close_to_what_is_not_there_or_not_within_the_limits(photos):
    for hits in search(photos, Text("giraffe")), search(photos, Text("blue"), scope=Scope("moss")):
        assert hits.nothing_close
        assert hits.notes[0].startswith("Nothing is close to “")
        assert hits[0].score < 0.4
    assert kinds(hits) == {"moss"}
    assert search(photos, ["sea/0.png", Text("blue")], scope=Scope("nowhere")) == []


def test_a_hit_must_fit_both_the_picture_and_the_words(photos):
    for seed in range(3):  # The sea's stripes, in the tint of the moss.
        (photos.folder / "both").mkdir(exist_ok=True)
        both = scene(seed, 2)[..., [0, 2, 1]]
        Image.fromarray(both).save(photos.folder / "both" / f"{seed}.png")
    for query in ["sea/0.png", Text("green")], [Text("green"), "sea/0.png"]:
        hits = search(photos, query, 3, weights={"siglip2": 0.1, "hog": 1})
        assert kinds(hits) == {"both"}
        assert sum(hits[0].shares.values()) == pytest.approx(1)
        assert hits[0].shares["hog"] > 0.3
        assert hits.aside == ()


def test_less_like_some_words_or_a_picture(photos):
    warm = Text("sand")
    assert "ember" in kinds(search(photos, warm, 12)[:9])
    for unliked in Text("red"), "ember/0.png":
        plain = {hit.name: hit.score for hit in search(photos, warm, 24)}
        less = {hit.name: hit.score for hit in search(photos, warm, 24, unlike=unliked)}
        kept = {name: less[name] / plain[name] for name in less}
        assert kept["ember/1.png"] < 0.9 * kept["sand/1.png"]
    assert "ember" in kinds(search(photos, "sand/0.png", 11, weights={"siglip2": 1}))
    hits = search(photos, "sand/0.png", 11, weights={"siglip2": 1}, unlike=Text("red"))
    assert "ember" not in kinds(hits)


def test_marks_refine_a_search_by_words_and_are_no_hits(photos):
    hits = search(photos, [Text("red"), "ember/0.png", "ember/1.png"], 4, unlike="sand/0.png")
    assert {hit.name for hit in hits} == {f"ember/{n}.png" for n in range(2, 6)}


def test_copies_fold(photos):
    shutil.copy(photos.folder / "sea/0.png", photos.folder / "sea/copy.png")
    hits = search(photos, Text("sea"), fold_copies=True)
    assert (kinds(hits), sum(len(hit.copies) for hit in hits)) == ({"sea"}, 1)


def test_a_box_uses_the_network_and_belongs_to_the_first_picture(photos):
    halves = np.hstack([scene(9, 0), scene(9, 2), scene(8, 0)])
    hits = search(photos, [Text("sea"), halves], region=(128, 0, 128, 96))
    assert (kinds(hits), hits.aside) == ({"sea"}, ("hog",))
    assert kinds(search(photos, halves, region=(128, 0, 128, 96))) == {"sea"}


@pytest.mark.parametrize(
    "words", ["🐘🐘", "<b>&amp;</b> [red]", "\0\x1b[2J", "\udc80", "x" * 10_000]
)
def test_odd_words_do_no_harm(photos, words):
    hits = search(photos, Text(words))
    assert len(hits) == 6
    assert all(len(note) < 200 for note in hits.notes)


def test_words_that_were_cut_off_are_said_to_be(photos):
    assert search(photos, Text("red " * 63)).notes == ()
    hits = search(photos, Text("red " * 63 + "blue " * 2000))
    assert kinds(hits) <= {"ember", "sand"}
    assert "cut off after “…" in hits.notes[0]


def test_a_wrong_request_is_refused_before_any_download_or_indexing(tmp_path, home, capsys):
    folder = str(write_classes(tmp_path, each=1))
    for arguments, message in {
        ("--text", " "): "at least one word",
        ("--text", "red", "--preset", "default"): "Choose the preset words",
        ("--text", "red", "--region", "0,0,9,9"): "only words",
        ("--unlike-text", "red"): "at least one picture, or words",
        (): "at least one picture, or words",
    }.items():
        assert run(["search", folder, *arguments]) == 2
        assert message in capsys.readouterr().err
    assert not (home / "models").exists()


def test_words_search_what_is_indexed_for_them_so_far(photos):
    photos.update("hog")
    hits = search(photos, ["sea/0.png", Text("red")], compute=False)
    assert (hits, hits.nothing_close, hits.coverage.pending) == ([], False, 24)
    photos.update("siglip2")
    assert photos.search(Text("red"), compute=False).notes == ()


def test_the_command(photos, capsys):
    command = ["search", str(photos.folder), "--weights", "siglip2=1,hog=1", "--text"]
    assert run([*command, "blue", "--unlike-text", "red", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["results"][0]["path"][:4], found["aside"]) == ("sea/", ["hog"])
    assert run([*command, "giraffe", "--json"]) == 0
    printed = capsys.readouterr()
    assert (found["nothing_close"], json.loads(printed.out)["nothing_close"]) == (False, True)
    assert "Nothing is close to “giraffe”" in printed.err


@pytest.mark.parametrize("preset", ["hsv-histogram", "siglip2"])
def test_looks_have_names_with_or_without_stored_rows(photos, preset, capsys):
    shutil.rmtree(photos.folder / "sand")
    looks = photos.looks(preset)
    names = {"ember": "Fire", "moss": "Grass", "sea": "The sea"}
    assert [look.name for look in looks] == [names[look[0].partition("/")[0]] for look in looks]
    assert run(["looks", str(photos.folder), "--preset", preset, "--json"]) == 0
    document = {"groups": looks, "names": [look.name for look in looks]}
    assert json.loads(capsys.readouterr().out) == document
    assert photos.name_looks([["sea/0.png", "moss/0.png", "moss/1.png"], []])[1].name == ""
    Collection.remove_model("siglip2")
    assert [(look, look.name) for look in photos.looks(preset)] == [(one, "") for one in looks]
