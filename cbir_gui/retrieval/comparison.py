"""Rankings of one query, to be set side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cbir_gui.errors import CbirError
from cbir_gui.retrieval.hits import Hit, Results
from cbir_gui.retrieval.presets import Preset

#: Each ranking goes at least this far, so that one row can tell where another's hits are in it.
DEPTH = 200


@dataclass(frozen=True, eq=False)
class ComparedRow:
    title: str
    #: That of its descriptor, if it has just one.
    color: str | None
    hits: Sequence[Hit]
    #: Why it has no hits, or has not searched every picture.
    note: str = ""
    #: How many hits were asked for. If it has fewer, there are no more.
    depth: int = 0

    @classmethod
    def found(
        cls, search: Callable[..., Results], preset: Preset, color: str | None, count: int
    ) -> "ComparedRow":
        """``search`` lacks only its ``preset`` and ``top``."""
        depth = max(DEPTH, 2 * count)
        try:
            hits = search(preset=preset, top=depth)
        except CbirError as error:  # Such as a classifier without classes.
            return cls(preset.title, color, (), str(error), depth)
        return cls(preset.title, color, hits, hits.coverage.note, depth)

    def reaches(self, count: int) -> bool:
        return count <= self.depth

    def rank_of(self, name: str) -> int | None:
        return self._ranks.get(name)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {name: hit.rank for hit in self.hits for name in (hit.name, *hit.copies)}
