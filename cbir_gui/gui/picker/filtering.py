"""Which pictures the picker shows, and in what order. It runs off the GUI thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from cbir_gui.gui.pictures import Pictures
from cbir_gui.retrieval.scope import Scope

Groups = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Filter:
    """Every word of ``text`` must be in a picture's name, in any letter case."""

    text: str = ""
    label: str | None = None
    scope: Scope = field(default_factory=Scope)

    def apply(self, pictures: Pictures, classes: Mapping[str, str], looks: Groups | None) -> Groups:
        """One group of names, or with ``looks`` each of those groups that has any left."""
        names = pictures.names
        if self.scope != Scope():
            names = list(compress(names, self.scope.mask(names, pictures.dates)))
        if self.label is not None:
            names = [name for name in names if classes.get(name) == self.label]
        for word in self.text.casefold().split():
            names = [name for name in names if word in name.casefold()]
        if looks is None:
            return [names]
        wanted = set(names)
        groups = [[name for name in group if name in wanted] for group in looks]
        for group in groups:
            wanted.difference_update(group)
        groups.append([name for name in names if name in wanted])
        return [group for group in groups if group]


def describe_scope(scope: Scope) -> str:
    parts = (
        f"in {scope.subfolder}/" if scope.subfolder else "",
        f"from {scope.since}" if scope.since else "",
        f"until {scope.until}" if scope.until else "",
    )
    return "Only " + " ".join(part for part in parts if part)
