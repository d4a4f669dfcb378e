import json
import os
import subprocess
import sys
import tomllib

import pytest

from cbir_gui.cli.main import run
from tests.evaluation.made_up import noisy_collection
from tests.pictures import write_classes


@pytest.fixture
def folder(tmp_path):
    return str(noisy_collection(tmp_path / "noisy", {"ash": 12, "[bold]birch": 12}).folder)


def test_json_alone_goes_to_standard_output(folder, capsys):
    arguments = ["--preset", "sharp", "--preset", "blurry", "--sample", "10", "--seed", "4"]

    assert run(["evaluate", folder, *arguments, "--sweep", "sharp, blurry", "--json"]) == 0

    result = json.loads(capsys.readouterr().out)
    assert [(each["name"], each["queries"]) for each in result["runs"]] == [
        ("sharp", 10),
        ("blurry", 10),
    ]
    assert list(result["runs"][0]["precision"]) == ["10", "20", "30", "40", "50"]
    assert result["sweep"][0]["map"] == result["runs"][0]["map"]
    assert [test["measure"] for test in result["paired_tests"]] == ["P@10", "mAP"]
    assert "seed 4" in result["protocol"]


def test_the_output_states_protocol_and_labels(folder, capsys):
    assert run(["evaluate", folder, "--weights", "sharp=1", "--count-query", "--details"]) == 0

    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("Query counted: 24 queries")
    assert lines[1] == "Labels: 2 classes from subfolders."
    assert any(line.startswith("[bold]birch") for line in lines)
    assert any(line.startswith("Worst queries") for line in lines)


def test_the_report_says_how_to_repeat_it(folder, tmp_path, capsys, monkeypatch):
    arguments = ["--weights", "sharp=1,blurry=2", "--rerank", "--sample", "7", "--seed", "2"]
    assert run(["evaluate", folder, *arguments, "--json", "--report", str(tmp_path / "out")]) == 0
    first = capsys.readouterr()
    assert str(tmp_path / "out" / "report.html") in first.err

    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    command = page.partition("cbir evaluate FOLDER")[2].partition(",")[0]
    monkeypatch.chdir(tmp_path / "out")
    assert run(["evaluate", folder, *command.split(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(first.out)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["evaluate", "--sweep", "sharp"], 2, "two descriptors"),
        (["evaluate", "--sample", "0"], 2, "--sample"),
        (["evaluate", "--preset", "nothing"], 2, "no preset"),
        (["evaluate", "--labels", "none"], 1, "labels"),
        (["evaluate", "--report", __file__], 2, "is a file"),
        (["reproduce", "--paper", "1999"], 2, "2020 or 2019"),
        (["reproduce", "--paper", "2020", "--labels", "none"], 1, "labels"),
    ],
)
def test_a_wrong_call_gets_one_line(folder, capsys, arguments, status, words):
    assert run([*arguments, folder]) == status

    printed = capsys.readouterr()
    assert printed.out == ""
    assert words in printed.err.splitlines()[-1]


def test_reproduce_prints_three_columns(tmp_path, capsys):
    folder = write_classes(tmp_path / "pictures", each=3, kinds=2)

    assert run(["reproduce", str(folder), "--paper", "2020"]) == 0

    lines = capsys.readouterr().out.splitlines()
    header = lines[lines.index("Table 4. Score-level fusion") + 1]
    assert " ".join(header.split()) == "Method Top Published As written With our departures"
    assert any("The published column is for WANG" in line for line in lines)


def test_a_printed_preset_is_utf_8_on_any_console(tmp_path):
    (file := tmp_path / "mine.toml").write_text('title = "Café"\ndescriptors.hog = 1', "utf-8")
    script = "from cbir_gui.cli.main import main; main()"

    printed = subprocess.check_output(
        [sys.executable, "-c", script, "presets", file],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )

    assert tomllib.loads(printed.decode("utf-8"))["title"] == "Café"
