import csv
import json
import re
from dataclasses import replace

import pytest

from cbir_gui.errors import CbirError
from cbir_gui.evaluation.export import write_report, write_table
from cbir_gui.evaluation.reports.contents import report_document
from cbir_gui.evaluation.reports.file_names import run_stems, title_stems
from cbir_gui.evaluation.reports.latex import latex_table
from cbir_gui.evaluation.reports.report_folder import publish
from cbir_gui.evaluation.reports.sections import Document
from cbir_gui.evaluation.reports.spreadsheet import write_csv
from cbir_gui.evaluation.reports.table import Table, mark_best
from cbir_gui.progress import Stopped
from cbir_gui.retrieval.presets import load_preset
from tests.evaluation.made_up import AWKWARD, noisy_collection
from tests.systems import needs_markup_names


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def contents(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def writing(files):
    def write(folder):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    return write


@needs_markup_names
def test_a_whole_report_keeps_text_as_text_and_repeats(tmp_path):
    collection = noisy_collection(tmp_path / "<i>", dict.fromkeys(AWKWARD[:3], 6), 2)
    mixed = load_preset("sharp").with_weights({"sharp": 0.3, "blurry": 0.7})
    report = collection.evaluate(["sharp", replace(mixed.with_rerank(True), name="../<b>$x$")])

    page = write_report(report, tmp_path / "out")

    folder, html = page.parent, page.read_text(encoding="utf-8")
    assert not re.search("<[bi]>", html)
    assert "&lt;b&gt;" in html
    assert report.protocol in html
    assert not re.search(r'(src|href)="(?!data:|#)', html)
    document = report_document(report)
    assert html.count("<img") == len(document.plots) == len(list(folder.glob("plots/*.pdf")))
    assert html.count("<table") == len(document.tables) == len(list(folder.glob("tables/*.tex")))
    assert all(file.read_bytes().startswith(b"%PDF") for file in folder.glob("plots/*"))

    by_class = read_csv(folder / "tables" / "p-10-by-class.csv")
    assert {row[0] for row in by_class[1:]} == {"'=1+1", "<b>", "a_b%"}
    assert float(read_csv(folder / "tables" / "precision.csv")[1][-1]) == report.runs[0].map
    assert len(read_csv(folder / "queries.csv")) == 1 + 2 * 18
    assert json.loads((folder / "results.json").read_text()) == report.to_json()

    assert {file.name for file in folder.glob("*.run")} == {"sharp.run", "b-$x$.run"}
    again = collection.evaluate(folder / "b-$x$.toml").runs[0]
    assert (again.precision, again.map) == (report.runs[1].precision, report.runs[1].map)


def test_file_names_are_safe_and_distinct():
    names = ["default", "Default", "a/b", "a:b", "..", "NUL", "x" * 300, "日本"]

    assert run_stems(names) == [
        "default", "Default-2", "a-b", "a-b-2", "unnamed", "_NUL", "x" * 100, "日本",
    ]  # fmt: skip
    assert run_stems(["my mix (2)", "a+b.1"]) == ["my mix (2)", "a+b.1"]
    assert title_stems(["Table 4. P@10 of a_b, %"]) == ["table-4-p-10-of-a-b"]


def test_csv_disarms_formulas_and_leaves_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", ["@a"], [["=1+1", " +x", "-", "a;=b", "\udcff", -0.5, None]])

    assert read_csv(tmp_path / "t.csv") == [
        ["'@a"],
        ["'=1+1", "' +x", "'-", "a;=b", "\ufffd", "-0.5", ""],
    ]
    with pytest.raises(CbirError, match="Cannot write"):
        write_csv(tmp_path / "missing" / "t.csv", [], [])


def test_latex_escapes_text_and_marks_the_best():
    rows = list(zip(AWKWARD, mark_best([0.1, 0.2, 0.3, 0.4, 0.5, 0.6]), strict=True))

    lines = latex_table(Table("50% & up", ("Class", "P@10"), rows), "Protocol", "up").splitlines()

    assert r"\caption[50\% \& up]{50\% \& up. Protocol.}\label{tab:up}" in lines
    assert lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule")] == [
        r"=1+1 & 0.100 \\",
        r"\textless{}b\textgreater{} & 0.200 \\",
        r"a\_b\% & 0.300 \\",
        r"\$x\$ & 0.400 \\",
        r"\_two words & 0.500 \\",
        r"{[}\textbackslash{}bad\{ & \textbf{0.600} \\",
    ]


def test_a_report_replaces_the_last_and_nothing_else(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    publish(tmp_path, writing({"report.html": "1", "old.run": "1", "tables/a.csv": "1"}))

    assert publish(tmp_path, writing({"report.html": "2"})) == tmp_path
    assert contents(tmp_path) == {"thesis.tex": "mine", "report.html": "2"}


@pytest.mark.parametrize("mine", ["report.html", "default.toml", "plots"])
def test_a_users_file_or_edit_is_never_overwritten(tmp_path, mine):
    publish(tmp_path, writing({"report.html": "1"}))
    (tmp_path / mine).write_text("mine")
    before = contents(tmp_path)
    files = {"report.html": "2", "default.toml": "2", "plots/a.pdf": "2"}

    assert publish(tmp_path, writing(files)) == tmp_path / "report-2"
    assert contents(tmp_path) == before | {f"report-2/{name}": "2" for name in files}


def test_a_stopped_report_changes_nothing(tmp_path):
    publish(tmp_path, writing({"report.html": "1"}))
    before = set(tmp_path.iterdir())

    def stopped(folder):
        (folder / "report.html").write_text("half")
        raise Stopped

    with pytest.raises(Stopped):
        publish(tmp_path, stopped)
    assert set(tmp_path.iterdir()) == before
    assert contents(tmp_path) == {"report.html": "1"}


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").write_text("mine")

    with pytest.raises(CbirError, match="it is a file"):
        publish(tmp_path / "file", writing({}))


def test_a_table_that_cannot_be_saved_says_why(tmp_path):
    table = Table("Scores", ["Run"], [["a"]])
    document = Document("", "", "", "", (), ())
    with pytest.raises(CbirError, match=r"Cannot write .*gone"):
        write_table(table, document, tmp_path / "gone" / "scores.tex")
