"""The tables of a report."""

from collections import Counter
from collections.abc import Sequence

from cbir_gui.evaluation.evaluate import Report, Run
from cbir_gui.evaluation.mistakes import class_name, confusions, found_classes, worst_queries
from cbir_gui.evaluation.reports.query_ref import QueryRef
from cbir_gui.evaluation.reports.table import Cell, Table, best_marked, mark_best, p_value, signed
from cbir_gui.evaluation.scores import NS_SCORE, Interval
from cbir_gui.evaluation.significance import ALPHA, ClassTest, paired_tests
from cbir_gui.evaluation.sweep import sweep_settings


def _at_cutoffs(letter: str, run: Run) -> list[str]:
    return [f"{letter}@{k}" for k in run.precision]


def summary_table(report: Report) -> Table:
    measures = report.trial.measures
    names = [*_at_cutoffs("P", report.runs[0]), "mAP", *measures.headline[: measures.graded]]
    rows = best_marked([(run.name, *(run.figures[name] for name in names)) for run in report.runs])
    note = (
        "P@k is the relevant share of the first k hits. "
        "mAP is the mean of average precision over the whole ranking."
    )
    note += " Only nDCG heeds the grades." * measures.graded
    return Table("Precision", ("Run", *names), rows, note)


def ranking_table(report: Report) -> Table:
    """The measures that have no cutoff, each beside its interval."""
    names = [name for name in (NS_SCORE, "mAP", "MRR", "nDCG") if name in report.runs[0].figures]
    header = ["Run"]
    columns: list[Sequence[Cell]] = [[run.name for run in report.runs]]
    for name in names:
        header += name, f"{name} 95% CI"
        columns.append(mark_best([run.figures[name] for run in report.runs]))
        columns.append([span(run.intervals.get(name)) for run in report.runs])
    note = (
        "The N-S score is the number of right answers among the first four hits. "
        * (NS_SCORE in names)
        + "MRR is the mean of 1 / the rank of the first right hit. nDCG weighs hits by grade and "
        "rank. CI is the confidence interval of a mean."
    )
    rows = [[column[at] for column in columns] for at in range(len(report.runs))]
    return Table("Whole ranking", header, rows, note)


def span(interval: Interval | None) -> str:
    return "–" if interval is None else "{:.3f}–{:.3f}".format(*interval)


def interval_table(runs: Sequence[Run]) -> Table:
    rows: list[Sequence[Cell]] = [
        [run.name, name, mean, *(run.intervals.get(name) or (None, None))]
        for run in runs
        for name, mean in run.figures.items()
    ]
    note = "Student's intervals over the queries, cut to the values that a score can have."
    header = "Run", "Measure", "Mean", "From", "To"
    return Table("Means and their 95% intervals", header, rows, note, grouped=True)


def settings_table(report: Report) -> Table:
    """What each run was, which its name does not tell once weights are changed."""
    rows = [
        (
            run.name,
            ", ".join(f"{name} {weight:g}" for name, weight in run.preset.weights.items()),
            run.preset.normalization,
            "yes" if run.preset.rerank else "no",
        )
        for run in report.runs
    ]
    return Table("Settings", ("Run", "Descriptors and weights", "Normalized by", "Re-ranked"), rows)


def recall_table(report: Report) -> Table:
    rows = best_marked([(run.name, *run.recall.values()) for run in report.runs])
    note = "R@k is the share of the relevant images that are among the first k hits."
    return Table("Recall", ("Run", *_at_cutoffs("R", report.runs[0])), rows, note)


def class_comparisons(report: Report) -> tuple[Table, Table]:
    """Classes against runs, for precision and for mAP."""
    lead = report.trial.measures.lead_name
    header = "Class", *(run.name for run in report.runs)
    first: list[Sequence[Cell]] = []
    whole: list[Sequence[Cell]] = []
    for label in report.runs[0].classes:
        first.append((label, *mark_best([run.classes[label].figures[lead] for run in report.runs])))
        whole.append((label, *mark_best([run.classes[label].map for run in report.runs])))
    return Table(f"{lead} by class", header, first), Table("mAP by class", header, whole)


def class_table(run: Run) -> Table:
    return Table(
        f"Precision by class: {run.name}",
        ("Class", "Queries", *_at_cutoffs("P", run), "mAP"),
        [
            (label, means.queries, *means.precision.values(), means.map)
            for label, means in run.classes.items()
        ],
    )


def class_recall_table(run: Run) -> Table:
    return Table(
        f"Recall by class: {run.name}",
        ("Class", *_at_cutoffs("R", run)),
        [(label, *means.recall.values()) for label, means in run.classes.items()],
    )


def paired_table(report: Report) -> Table:
    return Table(
        "Paired tests",
        ("Run", "Against", "Measure", "Difference", "p", "Holm p", "Significant"),
        [
            (
                test.other,
                test.baseline,
                test.measure,
                signed(test.difference),
                p_value(test.p),
                p_value(test.corrected),
                "yes" if test.significant else "no",
            )
            for test in paired_tests(report.runs)
        ],
        "Two-sided paired t-tests over the queries. Holm's correction covers every row; "
        f"significant means a corrected p under {ALPHA}.",
    )


def class_test_table(baseline: Run, other: Run, tests: Sequence[ClassTest]) -> Table:
    return Table(
        f"t-test by class: {other.name} against {baseline.name}",
        ("Class", baseline.name, other.name, "Difference", "p", "H"),
        [
            (
                test.label,
                test.baseline,
                test.other,
                signed(test.other - test.baseline),
                p_value(test.p),
                None if test.p is None else int(test.significant),
            )
            for test in tests
        ],
        f"Pooled two-sample t-tests on the {baseline.scores.measures.lead_name} of each query, "
        f"uncorrected, as in the 2020 paper. H is 1 where the runs differ at {ALPHA}.",
    )


def confusion_table(report: Report, run: Run, count: int = 10) -> Table:
    trial = report.trial
    wrong = [pair for pair in confusions(trial, run) if pair.asked != pair.found]
    return Table(
        f"Most confused classes: {run.name}",
        ("Query's class", "Hit's class", "Share"),
        [
            (class_name(trial, pair.asked), class_name(trial, pair.found), pair.share)
            for pair in wrong[:count]
        ],
        "The share is of the first ten hits of all the queries of that class.",
    )


def worst_table(report: Report, run: Run, count: int = 20) -> Table:
    trial = report.trial
    queries = [int(query) for query in worst_queries(run, count)]
    columns: dict[str, Sequence[Cell]] = {"Query": [trial.name(query) for query in queries]}
    if trial.by_words:
        columns["Words"] = [trial.topics[query].words for query in queries]
    if run.classes:
        columns["Class"] = [", ".join(trial.topics[query].groups) for query in queries]
    if trial.one_class_each:
        columns["Mistaken for"] = [_mistaken_for(report, run, query) for query in queries]
    columns[trial.measures.lead_name] = run.scores.lead_precision[queries].tolist()
    columns["AP"] = run.scores.average_precision[queries].tolist()
    header, rows = tuple(columns), list(zip(*columns.values(), strict=True))
    links = [QueryRef(query, run.name) for query in queries]
    return Table(f"Worst queries: {run.name}", header, rows, links=links)


def _mistaken_for(report: Report, run: Run, query: int) -> str:
    trial = report.trial
    wrong = Counter(one for one in found_classes(trial, run, query) if one != trial.classes[query])
    return class_name(trial, wrong.most_common(1)[0][0]) if wrong else ""


def sweep_table(report: Report) -> Table:
    lead = report.trial.measures.lead_name
    rows = [(*run.preset.weights.values(), run.figures[lead], run.map) for run in report.sweep]
    return Table(
        "Weight sweep",
        (*report.sweep[0].preset.weights, lead, "mAP"),
        best_marked(rows, start=2),
        f"{sweep_settings(report.sweep[0].preset)} "
        "The best weights were picked on these very queries, so their scores are optimistic. "
        "Tuning gives a held-out figure.",
    )
