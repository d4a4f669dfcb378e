"""Write a result as a folder: an HTML report, tables, plots, TREC files and presets."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from cbir_gui.errors import CbirError, UsageError
from cbir_gui.evaluation.evaluate import Entrant, Report
from cbir_gui.evaluation.papers.reproduction import Reproduction
from cbir_gui.evaluation.reports import trec
from cbir_gui.evaluation.reports.contents import report_document
from cbir_gui.evaluation.reports.file_names import run_stems, title_stems
from cbir_gui.evaluation.reports.latex import latex_table
from cbir_gui.evaluation.reports.plots.plot import Plot
from cbir_gui.evaluation.reports.plots.render import plot_files
from cbir_gui.evaluation.reports.report_folder import publish
from cbir_gui.evaluation.reports.sections import Document
from cbir_gui.evaluation.reports.spreadsheet import write_csv
from cbir_gui.evaluation.reports.table import Table, exact
from cbir_gui.evaluation.reports.web_page import web_page
from cbir_gui.evaluation.scores import FIRST_HITS
from cbir_gui.images.walk import printable
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.presets import Preset
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.threads import thread_limit

PAGE = "report.html"


def write_report(
    result: Report | Reproduction, folder: Path | str, progress: OnProgress = unwatched
) -> Path:
    """Write the report and return its HTML file. No file of the user's is overwritten."""
    return publish(Path(folder), lambda staging: _write(result, staging, progress)) / PAGE


def write_plot(plot: Plot, file: Path) -> Path:
    """Write one plot as PDF, SVG or PNG, by the file's extension."""
    kind = file.suffix.lower().lstrip(".")
    if kind not in ("pdf", "svg", "png"):
        raise UsageError("The name of a plot's file must end in .pdf, .svg or .png.")
    _save(file, plot_files(plot, kind)[0])
    return file


def write_table(table: Table, document: Document, file: Path) -> Path:
    """Write one table of a document as LaTeX or CSV, by the file's extension."""
    match file.suffix.lower():
        case ".tex":
            conditions = f"{document.protocol}. Labels: {document.labels}"
            latex = latex_table(table, conditions, *title_stems([file.stem]))
            _save(file, latex.encode())
        case ".csv":
            write_csv(file, table.header, (list(map(exact, row)) for row in table.rows))
        case _:
            raise UsageError("The name of a table's file must end in .tex or .csv.")
    return file


def _save(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise CbirError(f"Cannot write {printable(str(file))}: {error.strerror}.") from error


def _write(result: Report | Reproduction, folder: Path, progress: OnProgress) -> None:
    """Each part returns the files that it wrote, with what the page is to say of them."""
    if isinstance(result, Report):
        document = report_document(result)
        # Whole rankings for each value would take longer to write than the study took.
        depth = FIRST_HITS if result.study else trec.run_depth(result.trial)
        files = _write_runs(result, folder, depth, progress)
        files |= _write_presets([run.preset for run in result.runs], folder)
        files["To repeat"] = _command(result)
    else:
        document = result.document
        # The paper's tables stop at 50 hits, and whole rankings of all its runs would be 400 MB.
        files = _write_runs(result.report, folder, FIRST_HITS, progress) if result.report else {}
        files |= _write_presets(result.presets, folder)
    _write_tables(document, folder / "tables")
    drawings = _write_plots(document.plots, folder / "plots", progress)
    (folder / "results.json").write_text(json.dumps(result.to_json(), indent=1), encoding="utf-8")
    files = {
        "tables/": "Each table as CSV, with exact values, and as LaTeX.",
        "plots/": "Each plot as PDF.",
        "results.json": "The figures as --json prints them.",
    } | files
    (folder / PAGE).write_text(web_page(document, drawings, files), encoding="utf-8")


def _write_tables(document: Document, folder: Path) -> None:
    folder.mkdir()
    tables = document.tables
    for table, stem in zip(tables, title_stems([t.title for t in tables]), strict=True):
        for suffix in ".csv", ".tex":
            write_table(table, document, folder / f"{stem}{suffix}")


def _write_plots(plots: Sequence[Plot], folder: Path, progress: OnProgress) -> dict[Plot, bytes]:
    """Write each plot as PDF, and return each as SVG for the page."""
    folder.mkdir()
    drawings: dict[Plot, bytes] = {}
    for plot, stem in zip(plots, title_stems([plot.title for plot in plots]), strict=True):
        progress(Progress("Drawing plots", len(drawings), len(plots)))
        pdf, drawings[plot] = plot_files(plot, "pdf", "svg")
        (folder / f"{stem}.pdf").write_bytes(pdf)
    return drawings


def _write_runs(report: Report, folder: Path, depth: int, progress: OnProgress) -> dict[str, str]:
    trial = report.trial
    _write_query_scores(report, folder / "queries.csv")
    trec.write_qrels(folder / "labels.qrels", trial, progress)
    # Whole rankings are not kept, as they grow with the square of the collection.
    ranker = Ranker(trial.snapshot, thread_limit(), batch=True)
    for run, stem in zip(report.runs, run_stems([run.name for run in report.runs]), strict=True):
        entrant = Entrant(trial, run.preset, ranker)
        rankings = (
            (hits[hits >= 0] for hits in run.scores.first_hits)
            if depth <= FIRST_HITS
            else (entrant.rank(n)[0] for n in range(len(trial)))
        )
        trec.write_run(folder / f"{stem}.run", trial, rankings, depth, progress)
    whole = depth >= len(trial.snapshot)
    extent = "whole" if whole else f"cut at {depth:,} hits"
    extent += " and have no junk" * any(topic.junk for topic in trial.topics)
    if trial.truth.trapezoid:
        extent += ", so trec_eval gives the same P@k. Its AP is not the trapezoid's"
    elif whole:
        extent += ", so trec_eval gives the P@k, mAP, MRR and nDCG above"
    else:
        extent += ", so trec_eval gives the same P@k up to there, and a lower mAP"
    return {
        "queries.csv": "The scores of every query in every run.",
        "NAME.run, labels.qrels": f"TREC files. Rankings are {extent}. "
        "An id is the image's path, percent-encoded.",
    }


def _write_query_scores(report: Report, file: Path) -> None:
    header = [key.title() if key.islower() else key for key in report.runs[0].to_records()[0]]
    rows = (list(record.values()) for run in report.runs for record in run.to_records())
    write_csv(file, header, rows)


def _write_presets(presets: Sequence[Preset], folder: Path) -> dict[str, str]:
    for preset, stem in zip(presets, run_stems([p.name for p in presets]), strict=True):
        (folder / f"{stem}.toml").write_text(printable(preset.to_toml()), encoding="utf-8")
    return {"NAME.toml": "The preset of each run, which --preset accepts."}


def _command(report: Report) -> str:
    trial = report.trial
    words = ["cbir evaluate FOLDER"]
    for stem in run_stems([run.name for run in report.runs]):
        words += ["--preset", shlex.quote(f"{stem}.toml")]
    if trial.separate:
        words.append("--queries QUERY_FOLDER")
    if trial.protocol.count_query:
        words.append("--count-query")
    if trial.protocol.sample:
        words.append(f"--sample {trial.protocol.sample} --seed {trial.protocol.seed}")
    if trial.protocol.at:
        words.append(f"--at {','.join(map(str, trial.protocol.at))}")
    return f"{' '.join(words)}, with the same {'--labels' if trial.truth.labels else '--truth'}."
