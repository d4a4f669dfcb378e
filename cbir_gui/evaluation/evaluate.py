"""Score presets on a labelled collection, ranking with the same code as a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cbir_gui.errors import UsageError
from cbir_gui.evaluation.protocol import LEAVE_ONE_OUT, Protocol, QuerySet, Trial, plan_trial
from cbir_gui.evaluation.scores import CUTOFFS, Means, Scores
from cbir_gui.images.labels import Labels
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.retrieval.presets import Preset
from cbir_gui.retrieval.ranking import Ranker
from cbir_gui.store.snapshot import Snapshot

__all__ = ["LEAVE_ONE_OUT", "Protocol", "QuerySet", "Report", "Run", "evaluate", "score_presets"]


@dataclass(frozen=True, eq=False)
class Run(Means):
    """How one preset did: its means over all queries and over each class, and their source."""

    name: str
    preset: Preset
    classes: dict[str, Means]
    scores: Scores
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        classes = {label: means.to_json() for label, means in self.classes.items()}
        return {"name": self.name, **super().to_json(), "classes": classes}


@dataclass(frozen=True, eq=False)
class Report:
    """Runs that were scored on the same queries."""

    trial: Trial
    runs: tuple[Run, ...]
    #: Runs of two descriptors, as the weight moves from all on one to all on the other.
    sweep: tuple[Run, ...] = ()

    @property
    def protocol(self) -> str:
        return self.trial.description

    @property
    def labels(self) -> str:
        return self.trial.labels.description

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to take the figures rightly."""
        notes = list(self.trial.notes)
        fewest = int(self.trial.relevant_counts.min())
        if capped := [k for k in CUTOFFS if k > fewest]:
            notes.append(
                f"P@k divides by k, so from P@{capped[0]} on it cannot reach 1: "
                f"a query here has as few as {fewest} to find."
            )
        notes += [f"{run.name}: {note}" for run in self.runs for note in run.notes]
        return tuple(notes)

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "protocol": self.protocol,
            "labels": self.labels,
            "notes": list(self.notes),
            "runs": [run.to_json() for run in self.runs],
        }
        if self.sweep:
            result["sweep"] = [
                {"weights": run.preset.weights, **Means.to_json(run)} for run in self.sweep
            ]
        return result


def evaluate(
    snapshot: Snapshot,
    presets: Sequence[Preset],
    labels: Labels,
    protocol: Protocol = LEAVE_ONE_OUT,
    queries: QuerySet | None = None,
    progress: OnProgress = unwatched,
) -> Report:
    """Score each preset. The labels judge the rankings and never reach them."""
    if not presets:
        raise UsageError("Choose at least one preset or descriptor to evaluate.")
    trial = plan_trial(snapshot, labels, protocol, queries)
    return Report(trial, score_presets(trial, presets, progress))


def score_presets(
    trial: Trial, presets: Sequence[Preset], progress: OnProgress, stage: str = "Evaluating"
) -> tuple[Run, ...]:
    """One run for each preset. Each ranking is scored and dropped, so memory stays linear."""
    ranker = Ranker(trial.snapshot)
    scores = [Scores.blank(len(trial)) for _ in presets]
    notes: list[dict[str, None]] = [{} for _ in presets]
    # Queries are the outer loop, so that presets share the distances that the ranker keeps.
    for number in range(len(trial)):
        query, relevant = trial.query(number), trial.relevant(number)
        for preset, its_scores, its_notes in zip(presets, scores, notes, strict=True):
            progress(Progress(stage, number, len(trial)))
            ranking = ranker.rank(query, preset)
            its_scores.record(number, ranking.images, relevant)
            its_notes.update(dict.fromkeys(ranking.notes))
    progress(Progress(stage, len(trial), len(trial)))

    names = distinct([preset.name for preset in presets])
    return tuple(
        _run(trial, name, preset, its_scores, tuple(its_notes))
        for name, preset, its_scores, its_notes in zip(names, presets, scores, notes, strict=True)
    )


def _run(trial: Trial, name: str, preset: Preset, scores: Scores, notes: tuple[str, ...]) -> Run:
    if preset.classifier:
        notes += ("scored as a plain ranking; its classifier is scored by `cbir classify`.",)
    classes = {label: scores.means(queries) for label, queries in trial.by_class().items()}
    return Run(
        **vars(scores.means()),
        name=name,
        preset=preset,
        classes=classes,
        scores=scores,
        notes=notes,
    )


def distinct(names: Sequence[str]) -> list[str]:
    """The names, numbered where they repeat in any letter case: ``a``, ``a-2``, ``A-3``."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{name}-{number}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())
