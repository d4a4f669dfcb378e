"""The examples in the README and the docs are run as they stand."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from typer.main import get_command

from cbir_gui import Collection
from cbir_gui.cli.main import app, run
from cbir_gui.retrieval.presets import parse_preset
from tests.pictures import scene, write_classes
from tests.systems import needs_shell
from tests.tiny_models import install_words_model, write_own_model

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HIT = r"^ +1 +0\.\d+ +sea/\d\.png$"


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_in_shell(script, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | environment | {"PATH": path}
    done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_commands(page, capsys):
    """What the page's blocks of ``cbir`` commands print. A process for each would be slow."""
    script = "".join(block for block in blocks(page, "sh") if block.startswith("cbir "))
    for line in script.splitlines():
        assert run(shlex.split(line)[1:]) == 0, (line, capsys.readouterr().err)
    return capsys.readouterr().out


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_classes(tmp_path / "photos")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, capsys):
    install_words_model()
    exec("\n".join(blocks(page, "python")), {})
    assert re.search(r"^1 .*sea.\d\.png 0\.\d+$", capsys.readouterr().out, re.MULTILINE)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("README.md", HIT),
        ("docs/cli.md", HIT),
        ("docs/index.md", "photos"),
        ("docs/papers.md", "Accuracy"),
        ("docs/evaluation.md", "P@10"),
    ],
)
def test_command_examples(page, expected, photos, capsys):
    install_words_model()
    shutil.copytree(photos, "wang")
    assert re.search(expected, run_commands(page, capsys), re.MULTILINE)


def test_the_examples_of_labels(capsys):
    Path("classes.csv").write_text(*blocks("docs/labels.md", "csv"))
    Path("flowers17").mkdir()
    for number in range(160):
        Image.fromarray(scene(number, number // 80)).save(f"flowers17/image_{number + 1:04}.jpg")
    printed = run_commands("docs/labels.md", capsys)
    assert all(source in printed for source in ("1-80", "classes.csv", "corrected.csv"))


def test_the_guide_to_the_papers(photos, capsys):
    page = "docs/guide-papers.md"
    photos.rename("wang")
    assert "Accuracy" in run_commands(page, capsys)
    table, plot = re.findall(r"\{(paper/.*)\}", *blocks(page, "latex"))
    assert Path(f"{table}.tex").is_file()
    # A plot's name ends in its class, and WANG's classes are not here.
    assert list(Path().glob(plot.replace("elephants", "*.pdf")))


def test_the_guide_for_researchers(tmp_path, capsys):
    page = "docs/guide-research.md"
    write_own_model(tmp_path, shape=(1, 3, 224, 224))
    Path("net.onnx").rename("resnet50.onnx")
    Path("truth.qrels").write_text(*blocks(page, "text"))
    assert re.search(HIT, run_commands(page, capsys), re.MULTILINE)
    assert Path("out/resnet50.run").is_file()
    exec(*blocks(page, "python"), names := {})
    assert (len(names["scores"]), names["vectors"].shape) == (4, (18, 3))


def test_the_example_description(tmp_path):
    write_own_model(tmp_path, shape=(1, 3, 224, 224))
    Path("net.onnx").rename("resnet50.onnx")
    Path("resnet50.toml").write_text(blocks("docs/extending.md", "toml")[0])
    assert Collection.add_model("resnet50.toml").recipe.fit == "crop"


def test_the_example_preset():
    [text] = blocks("docs/ranking.md", "toml")
    assert parse_preset(text, "example").descriptors[1].k == 8


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = list(get_command(app).commands.values())
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        assert re.search(rf"(`|cbir )(\w+ )?{command.name}\b", manual), command.name
        for option in command.params:
            names = [name for name in option.opts + option.secondary_opts if name.startswith("--")]
            assert not names or any(re.search(rf"{name}(?![\w-])", manual) for name in names), names


@needs_shell
def test_the_plug_in_is_installed_and_evaluated(tmp_path):
    page, package, site = "docs/extending.md", tmp_path / "package", tmp_path / "site"
    package.mkdir()
    (package / "color_grid.py").write_text(*blocks(page, "python"))
    (package / "pyproject.toml").write_text(blocks(page, "toml")[-1])
    pip = sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"
    subprocess.run([*pip, "--quiet", "--target", site, package], check=True)
    printed = run_in_shell("".join(blocks(page, "sh")), PYTHONPATH=str(site))
    assert re.search(r"^color-grid +0\.500 ", printed, re.MULTILINE)
    assert re.search(r"^with-grid +0\.500 ", printed, re.MULTILINE)
    assert "Imported as mine" in printed


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
