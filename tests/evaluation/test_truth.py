"""Scores against ground truth, beside those that other code works out from plain searches."""

import json
import shutil

import numpy as np
import pytest

from cbir_gui import Text
from cbir_gui.collection import Collection
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.evaluation import export
from cbir_gui.evaluation.protocol import Protocol
from cbir_gui.retrieval.scope import Scope
from tests.evaluation.made_up import collection_with, noisy_collection, write_files
from tests.evaluation.references import area_under_curve, searched, trec_means, write_qrels
from tests.pictures import write_classes
from tests.tiny_models import install_words_model


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(export, "plot_files", lambda plot, *kinds: [b""] * len(kinds))


def scattered(folder, names):
    return collection_with(folder, names, place=np.random.default_rng(0).random((len(names), 3)))


def test_graded_qrels_score_as_trec_eval_scores_plain_searches(tmp_path):
    names = [f"{n}.png" for n in range(60)]
    collection, random = scattered(tmp_path / "set", names), np.random.default_rng(1)
    qrels = {
        query: {str(n): int(random.integers(0, 4)) for n in random.choice(names[12:], 15)}
        for query in names[:12]
    }

    report = collection.evaluate("place", truth=write_qrels(tmp_path / "q", qrels), at="70,1, 7")

    expected = trec_means(qrels, {q: searched(collection, q) for q in qrels}, [1, 7, 70])
    assert report.runs[0].figures == pytest.approx(expected, abs=1e-12)
    [run] = json.loads(json.dumps(report.to_json(), allow_nan=False))["runs"]
    assert list(run["precision"]) == list(run["intervals"]["recall"]) == ["1", "7", "70"]
    assert (run["mrr"], run["ndcg"]) == pytest.approx((expected["MRR"], expected["nDCG"]))
    folder = export.write_report(report, tmp_path / "report").parent
    again = collection.evaluate("place", truth=folder / "labels.qrels", at=[1, 7, 70])
    assert again.runs[0].figures == report.runs[0].figures
    assert again.provenance.truth == report.provenance.truth


@pytest.mark.parametrize("written", [False, True])
@pytest.mark.parametrize("read", [False, True])
def test_exported_qrels_score_as_their_labels_whether_or_not_the_query_counts(
    tmp_path, written, read
):
    collection = noisy_collection(tmp_path / "set", {"a b": 6, "100%": 5}, 2)
    first = collection.evaluate("sharp", protocol=Protocol(written))
    qrels = export.write_report(first, tmp_path / "report").parent / "labels.qrels"

    report = collection.evaluate("sharp", truth=qrels, protocol=Protocol(read))

    by_labels = collection.evaluate("sharp", protocol=Protocol(read))
    assert report.runs[0].figures == pytest.approx(by_labels.runs[0].figures)
    assert any("their own answer" in note for note in report.notes) == (written and not read)


def test_queries_may_lie_outside(tmp_path):
    collection = Collection(write_classes(tmp_path / "set", each=4, kinds=3))
    (tmp_path / "asked").mkdir()
    for label in "ember", "moss":
        shutil.move(collection.folder / label / "0.png", tmp_path / "asked" / f"{label}.png")
    qrels = {"ember.png": {"ember/1.png": 2, "sea/1.png": 1}, "moss.png": {"ember/2.png": 1}}
    by_path = write_qrels(tmp_path / "paths", {f"asked/{q}": qrels[q] for q in qrels})

    reports = [
        collection.evaluate("hog", truth=by_path),
        collection.evaluate(
            "hog", truth=write_qrels(tmp_path / "names", qrels), queries=tmp_path / "asked"
        ),
    ]

    rankings = {q: searched(collection, tmp_path / "asked" / q, "hog") for q in qrels}
    for report in reports:
        assert report.runs[0].figures == pytest.approx(
            trec_means(qrels, rankings, range(10, 60, 10))
        )
        assert report.trial.file(0) == tmp_path / "asked" / "ember.png"
        assert report.provenance.inputs


def test_distractors_may_lie_in_a_further_folder(tmp_path):
    folders = [
        write_classes(tmp_path / "here" / "set", each=3, kinds=2),
        tmp_path / "here" / "more",
    ]
    write_files(folders[1], ["x.png", "y.png"])
    qrels = write_qrels(tmp_path / "q", {"ember/0.png": {"ember/1.png": 1, "y.png": 2}})
    shutil.copytree(tmp_path / "here", tmp_path / "there")

    here, there = (
        Collection([tmp_path / place / one.name for one in folders]).evaluate("hog", truth=qrels)
        for place in ("here", "there")
    )

    [own] = here.trial.left_out[0]
    assert here.trial.snapshot.names[own].endswith("set/ember/0.png")
    assert here.to_json() == there.to_json()


def test_holidays(tmp_path):
    scenes = {f"1{s:03}00.png": [f"1{s:03}{n:02}.png" for n in range(1, s + 2)] for s in range(5)}
    names = [*scenes, *sum(scenes.values(), []), "109901.png", "other.png"]  # noqa: RUF017
    collection = scattered(tmp_path / "set", names)

    report = collection.evaluate("place", truth="holidays")

    areas = [area_under_curve(searched(collection, q), right) for q, right in scenes.items()]
    assert report.runs[0].scores.average_precision == pytest.approx(areas)
    assert "Scenes with no query, such as that of 109901.png: 1." in report.notes


def test_ukbench(tmp_path):
    names = [f"ukbench{n:05}.png" for n in range(16)]
    collection = scattered(tmp_path / "set", names)

    [run] = collection.evaluate("place", truth="ukbench").runs

    first_four = [[query, *searched(collection, query)[:3]] for query in names]
    counts = [sum(names.index(n) // 4 == q // 4 for n in hits) for q, hits in enumerate(first_four)]
    assert run.ns_score == run.to_json()["ns_score"] == pytest.approx(np.mean(counts))
    assert 1 < run.ns_score < run.intervals["N-S score"][1]


def test_oxford_searches_the_box_skips_junk_and_judges_the_query_too(tmp_path):
    pictures = write_classes(tmp_path / "classes", each=4, kinds=3)
    (tmp_path / "set").mkdir()
    for file in pictures.glob("*/*"):
        shutil.copy(file, tmp_path / "set" / f"{file.parent.name}_{file.name}")
    lists = {"good": "sea_0 moss_1", "ok": "ember_2 sea_3", "junk": "sea_1 sea_2 moss_0"}
    for kind, listed in lists.items():
        (tmp_path / f"sea_1_{kind}.txt").write_text(listed.replace(" ", "\n"))
    (tmp_path / "sea_1_query.txt").write_text("oxc1_sea_0 9.6 4.2 50.0 40.9\n")
    collection = Collection(tmp_path / "set")

    report = collection.evaluate("regions", truth=tmp_path)

    ranking = searched(collection, pictures / "sea/0.png", "regions", region=(10, 4, 40, 37))
    ranking = [name.removesuffix(".png") for name in ranking]
    right, junk = f"{lists['good']} {lists['ok']}".split(), lists["junk"].split()
    assert report.runs[0].map == pytest.approx(area_under_curve(ranking, right, junk))
    assert list(report.runs[0].classes) == ["sea"]
    folder = export.write_report(report, tmp_path / "report").parent
    exported = [line.split()[2] for line in (folder / "regions.run").read_text().splitlines()]
    assert exported == [f"{name}.png" for name in ranking if name not in junk]


def test_captions_are_queries_by_words(tmp_path):
    install_words_model()
    collection = Collection(write_classes(tmp_path / "set", each=3, kinds=3), jobs=1)
    captions = [("sea/0.png", "a blue one"), ("sea/0.png", "not green"), ("moss/2.png", "so green")]
    file = tmp_path / "captions.tsv"
    file.write_text("".join(f"{name}\t{words}\n" for name, words in captions))

    report = collection.evaluate(truth=file)

    [run] = report.runs
    assert (run.name, list(run.preset.weights)) == ("words", ["siglip2"])
    rankings = {words: searched(collection, Text(words), "siglip2") for _, words in captions}
    qrels = {words: {name: 1} for name, words in captions}
    assert run.figures == pytest.approx(trec_means(qrels, rankings, [1, 5, 10]))
    assert export.write_report(report, tmp_path / "report").exists()
    with pytest.raises(UsageError, match="Choose the preset words in place of hog"):
        collection.evaluate("hog", truth=file)


def test_with_several_labels_any_shared_one_is_right(tmp_path):
    tags = ["sea", "sea|sky", "sky", "sky|tree", "tree", "sea", "sea|sky|tree", "tree"]
    labels = {f"{n}.png": set(listed.split("|")) for n, listed in enumerate(tags)}
    collection = scattered(tmp_path / "set", list(labels))
    file = tmp_path / "labels.csv"
    file.write_text("".join(f"{n}.png,{listed}\n" for n, listed in enumerate(tags)))

    report = collection.evaluate("place", truth=file, at=3)

    qrels = {q: {n: 1 for n in labels if n != q and labels[n] & labels[q]} for q in labels}
    expected = trec_means(qrels, {q: searched(collection, q) for q in qrels}, [3])
    assert report.runs[0].figures == pytest.approx(expected)
    assert collection.evaluate("place", labels=file, at=3).to_json() == report.to_json()
    assert [means.queries for means in report.runs[0].classes.values()] == [4, 4, 4]
    assert "Confusion" not in [one.title for one in Collection.document(report).sections]
    classes = collection.classes(str(file), list(labels))
    judge = classes.judge(["1.png"], None, Scope())
    hits = collection.search("1.png", preset="place")
    assert {hit.name for hit in hits if judge.is_right(hit)} == judge.findable == {*qrels["1.png"]}
    assert classes.of("1.png") == "sea, sky"
    with pytest.raises(CbirError, match="needs one label for each picture"):
        collection.classify("place", labels=file)


def test_a_fault_in_the_truth_is_found_before_indexing(tmp_path):
    collection = Collection(write_classes(tmp_path / "set", each=2, kinds=2))

    with pytest.raises(CbirError, match="line 1"):
        collection.evaluate(truth=write_qrels(tmp_path / "q", {"ember/0.png": {"no.png": 1}}))
    with pytest.raises(UsageError, match="only one of them"):
        collection.evaluate(truth="holidays", labels="prefix")
    assert not len(collection)


@pytest.mark.parametrize("at", ["", "0", "ten", "1,-2", "1.5", "9" * 30, [2.5]])
def test_cutoffs_are_whole_numbers(at):
    with pytest.raises(UsageError, match="A cutoff is a whole number"):
        Protocol().cut_at(at)


@pytest.mark.parametrize(("best", "measure"), [(1, "P@10"), (2, "nDCG@10")])
def test_runs_are_compared_by_a_measure_that_heeds_the_grades(tmp_path, best, measure):
    collection = scattered(tmp_path / "set", [f"{n}.png" for n in range(9)])
    qrels = {f"{n}.png": {"7.png": best, "8.png": 1} for n in range(4)}

    report = collection.evaluate(["place"] * 2, truth=write_qrels(tmp_path / "q", qrels))

    summary, *_, tests = collection.tables(report)
    assert summary.to_records()[0][measure] == report.runs[0].figures[measure]
    assert [record["Measure"] for record in tests.to_records()] == [measure, "mAP"]
