"""The experiments of Al-Jubouri and Mahmmod 2020: Tables 1 to 5 and Figures 7 to 11."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from cbir_gui.evaluation.evaluate import Report, Run, evaluate
from cbir_gui.evaluation.papers import claims_2020
from cbir_gui.evaluation.papers import paper_2020_text as text
from cbir_gui.evaluation.papers.columns import AS_WRITTEN, COLUMNS, OURS, compared
from cbir_gui.evaluation.papers.reproduction import (
    NOT_WANG,
    Reproduction,
    is_wang,
    title_of,
)
from cbir_gui.evaluation.papers.verdict import verdict_table
from cbir_gui.evaluation.reports.figures import along_class_plot, hypothesis_plot
from cbir_gui.evaluation.reports.plots.picture_grids import HitRow, HitsPlot
from cbir_gui.evaluation.reports.plots.plot import Pen, Plot
from cbir_gui.evaluation.reports.query_ref import QueryRef
from cbir_gui.evaluation.reports.sections import Document, Page, Section, single
from cbir_gui.evaluation.reports.table import Cell, Number, Table, p_value
from cbir_gui.evaluation.scores import CUTOFFS
from cbir_gui.evaluation.significance import ClassTest, class_tests
from cbir_gui.features import registry
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.labels.classes import Labels
from cbir_gui.progress import OnProgress
from cbir_gui.retrieval.presets import Preset, Term, load_preset
from cbir_gui.store.snapshot import Snapshot

GRAY, WEIGHTED, LOCAL, FUSION = "lbp-gray", "lbp-weighted", "local-dctlbp", "spectral"
PICTURE_SIDE = 256


def presets() -> list[Preset]:
    """Each method as written, and then with our departures."""
    fusions = load_preset(f"{FUSION}-as-written"), load_preset(FUSION)
    return [
        fusion if method == FUSION else _alone(method, fusion)
        for method in text.PRECISION
        for fusion in fusions
    ]


def _alone(method: str, fusion: Preset) -> Preset:
    """One descriptor, with those parameters of the fusion's descriptors that it shares."""
    own = registry.make(method).parameters
    shared = {
        key: it for one in fusion.descriptors for key, it in one.parameters.items() if key in own
    }
    descriptor = registry.make(method, shared)
    return Preset(
        fusion.name.replace(FUSION, method), (Term(descriptor, 1.0),), title=descriptor.title
    )


def seconds(images: int, cores: int) -> float:
    """Dense clustering on all cores, and then each image against each on one."""
    return 0.12 * images / cores + 2e-5 * images**2


def reproduce(
    snapshot: Snapshot, labels: Labels, folder: Path, progress: OnProgress
) -> Reproduction:
    report = evaluate(snapshot, presets(), labels, progress=progress, folder=folder)
    results = _Results(report, labels, folder)
    pictured, unmade = [], []
    for number, label in ((9, "people"), (10, "buildings")):
        try:
            pictured.append(Page(f"Figure {number}", [results.hits(number, label)]))
        except UnreadableImageError as error:
            unmade.append(f"Figure {number} cannot be made. {error}")

    global_lbp = results.precision("1. Global LBP", GRAY, "lbp-color", WEIGHTED)
    local = results.precision("3. Local descriptors", "local-lbp", "local-dct", LOCAL)
    fusion = results.precision("4. Score-level fusion", LOCAL, WEIGHTED, FUSION)
    figure_8 = (
        results.hypotheses(8, GRAY, WEIGHTED, text.WEIGHTED_HELPS),
        results.p_values(GRAY, WEIGHTED, {}),
    )
    figure_11 = (
        results.hypotheses(11, WEIGHTED, FUSION, len(text.FUSION_P)),
        results.p_values(WEIGHTED, FUSION, text.FUSION_P),
        results.p_values(LOCAL, FUSION, text.FUSION_P),
    )
    figures = [
        Page("Figure 7", [results.along_class("elephants")]),
        Page("Figure 8", figure_8),
        *pictured,
        Page("Figure 11", figure_11),
    ]
    claims = claims_2020.claims(results.runs, results.wang)
    sections = [
        single("Verdict", verdict_table(claims, claims_2020.NOTE)),
        single("Table 1", global_lbp),
        single("Table 2", results.by_class()),
        single("Table 3", local),
        single("Table 4", fusion),
        single("Table 5", results.other_methods()),
        Section("Figures", figures),
        single("Departures", text.DEPARTURES, text.CHOICES),
        single("Record", report.provenance.table),
    ]
    notes = [*[NOT_WANG] * (not is_wang(labels)), *report.notes, text.NOT_MADE, *unmade]
    notes.append(text.ON_K)
    document = Document(
        title_of("2020", folder), text.CITATION, report.protocol, report.labels, notes, sections
    )
    used = [run.preset for run in report.runs]
    return Reproduction("2020", document, used, claims, report.provenance, report)


class _Results:
    """The runs of every method, as the paper's tables and figures."""

    def __init__(self, report: Report, labels: Labels, folder: Path) -> None:
        self.trial, self.folder = report.trial, folder
        self.wang = is_wang(labels)
        self.runs = {
            name: {AS_WRITTEN: written, OURS: ours}
            for name, written, ours in zip(
                text.PRECISION, report.runs[::2], report.runs[1::2], strict=True
            )
        }
        self.labels = list(text.CLASSES if self.wang else report.runs[0].classes)

    def precision(self, title: str, *methods: str) -> Table:
        rows = [
            (method, k, *compared(figure, self._means(method, k)))
            for method in methods
            for k, figure in zip(CUTOFFS, text.PRECISION[method], strict=True)
        ]
        note = self._noted("The mean of P@k over the classes, which the paper calls MAP.")
        return Table(f"Table {title}", ("Method", "Top", *COLUMNS), rows, note, grouped=True)

    def by_class(self) -> Table:
        rows: list[Sequence[Cell]] = []
        for method, figures in text.CLASS_PRECISION.items():
            theirs = dict(zip(text.CLASSES, figures, strict=True)) if self.wang else {}
            for label in self.labels:
                ours = [run.classes[label].precision[10] for run in self.runs[method].values()]
                rows.append((method, label, *compared(theirs.get(label), ours)))
            overall = compared(text.PRECISION[method][0], self._means(method, 10))
            rows.append((method, "Mean", *overall))
        header = ("Method", "Class", *COLUMNS)
        return Table("Table 2. P@10 by class", header, rows, self._noted(""), grouped=True)

    def other_methods(self) -> Table:
        rows: list[Sequence[Cell]] = [
            (FUSION, *compared(text.PRECISION[FUSION][0], self._means(FUSION, 10)))
        ]
        rows += [(name, *compared(p, ()), None, None) for name, p in text.OTHER_METHODS.items()]
        note = "The other methods are quoted, not run. The paper's 61.99 is read as a percentage."
        title = "Table 5. P@10 beside other methods"
        return Table(title, ("Method", *COLUMNS), rows, self._noted(note))

    def along_class(self, wanted: str) -> Plot:
        label = self._label(wanted, 0)
        pens = {
            run: Pen(run.name, number, registry.color_of(method))
            for number, method in enumerate((WEIGHTED, GRAY))
            for run in self.runs[method].values()
        }
        plot = along_class_plot(pens, label, self.trial.by_class()[label])
        paper = "On WANG's elephants, the paper's means are 0.60 (weighted) and 0.34 (gray)."
        return _numbered(plot, 7, paper)

    def hypotheses(self, number: int, baseline: str, other: str, rejected: int) -> Plot:
        runs = self.runs[baseline][OURS], self.runs[other][OURS]
        plot = hypothesis_plot(*runs, self._tests(baseline, other))
        paper = f"The paper has H = 1 in {rejected} of WANG's 10 classes."
        return _numbered(plot, number, paper)

    def p_values(self, baseline: str, other: str, theirs: dict[str, float]) -> Table:
        printed = {label: Number(p, np.format_float_positional(p)) for label, p in theirs.items()}
        tests = self._tests(baseline, other).values()
        rows = [
            (label, printed.get(label) if self.wang else None, *(p_value(t.p) for t in pair))
            for label, *pair in zip(self.labels, *tests, strict=True)
        ]
        title = f"p-values: {other} against {baseline}"
        note = "The paper prints only the significant ones, and does not say against which part."
        return Table(title, ("Class", *COLUMNS), rows, note if theirs else "The paper prints none.")

    def hits(self, number: int, wanted: str) -> Plot:
        label = self._label(wanted, number - 9)
        queries, fusion = self.trial.by_class()[label], self.runs[FUSION][OURS]
        order = np.argsort(fusion.scores.average_precision[queries], kind="stable")
        query = int(queries[order[len(order) // 2]])
        name = self.trial.name(query)
        titles = {LOCAL: "(a) Local", WEIGHTED: "(b) Global", FUSION: "(c) Fused"}
        return HitsPlot(
            f"Figure {number}. The first ten hits for a query of the class {label}",
            "With our departures. The paper does not name its query, so this is the class's "
            "median one. Row (c) is not in the paper.",
            QueryRef(query, fusion.name),
            name,
            decode(self.folder / name, PICTURE_SIDE).rgb,
            [self._row(title, self.runs[method][OURS], query) for method, title in titles.items()],
        )

    def _row(self, title: str, run: Run, query: int) -> HitRow:
        hits = [int(hit) for hit in run.scores.first_hits[query, :10] if hit >= 0]
        files = [self.folder / self.trial.snapshot.names[hit] for hit in hits]
        pictures = [decode(file, PICTURE_SIDE).rgb for file in files]
        return HitRow(f"{title}: {run.name}", pictures, self.trial.relevant(query)[hits].tolist())

    def _means(self, method: str, k: int) -> list[float]:
        return [claims_2020.class_mean(run, k) for run in self.runs[method].values()]

    def _tests(self, baseline: str, other: str) -> dict[str, Sequence[ClassTest]]:
        ordered: dict[str, Sequence[ClassTest]] = {}
        for variant, run in self.runs[baseline].items():
            tests = {t.label: t for t in class_tests(self.trial, run, self.runs[other][variant])}
            ordered[variant] = [tests[label] for label in self.labels]
        return ordered

    def _label(self, wanted: str, place: int) -> str:
        """The paper's class, or in another collection the one at this place."""
        return wanted if wanted in self.labels else self.labels[place % len(self.labels)]

    def _noted(self, note: str) -> str:
        return note if self.wang else f"{note} The published column is for WANG.".strip()


def _numbered(plot: Plot, number: int, paper: str) -> Plot:
    return replace(plot, title=f"Figure {number}. {plot.title}", note=f"{plot.note} {paper}")
