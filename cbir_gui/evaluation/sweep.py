"""Move the weight from one descriptor to another, and score each step."""

from dataclasses import replace

from cbir_gui.errors import UsageError
from cbir_gui.evaluation.evaluate import Report, score_presets
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import Preset

STEPS = 10


def sweep_pair(preset: Preset, first: str, second: str) -> Preset:
    """The two descriptors, with the parameters, normalization and re-ranking of ``preset``."""
    if first == second:
        raise UsageError("A sweep needs two different descriptors.")
    return replace(preset.with_weights({first: 0.5, second: 0.5}), classifier=None)


def add_sweep(report: Report, pair: Preset, progress: OnProgress = unwatched) -> Report:
    """The report with a sweep on its queries. Its collection must be indexed for ``pair``."""
    first, second = pair.parts
    steps = [
        replace(
            pair,
            parts=(
                replace(first, weight=(STEPS - step) / STEPS),
                replace(second, weight=step / STEPS),
            ),
        )
        for step in range(STEPS + 1)
    ]
    return replace(report, sweep=score_presets(report.trial, steps, progress, "Sweeping"))
