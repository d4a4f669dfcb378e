"""One preset's result on one set of queries."""

from dataclasses import dataclass
from typing import Any

from cbir_gui.evaluation.scores import Means, Scores
from cbir_gui.retrieval.presets import Preset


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
