"""Which copies the user wants to go."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from cbir_gui.locations import real_path
from cbir_gui.retrieval.duplicates.found import Copy, Group


class Ticks:
    """The spare files at first. No change ticks the last file of a group.

    The user's own ticks outlast a new search for as long as their group is the same, and a file
    that they have unticked is never ticked for them.
    """

    def __init__(self, *, spare: bool = True) -> None:
        self.groups: Sequence[Group] = ()
        self.ticked: dict[Path, Copy] = {}
        #: All that is in this folder is kept, and its identical copies elsewhere are ticked.
        self.preferred: Path | None = None
        self._spellings: tuple[str, ...] = ()
        self._ticks_spare = spare
        self._chosen: dict[Group, list[Copy]] = {}
        self._unticked: set[Path] = set()

    def follow(self, groups: Sequence[Group]) -> None:
        self.groups, chosen = groups, self._chosen
        ticked = (chosen[one] if chosen and one in chosen else self._usual(one) for one in groups)
        self.ticked = {copy.path: copy for copies in ticked for copy in copies}

    def reset(self, *, spare: bool = True) -> None:
        """Forget all choices, and tick the spare files or none."""
        self._chosen.clear()
        self._unticked.clear()
        self._ticks_spare = spare
        self.prefer(None)

    def prefer(self, folder: Path | None) -> int:
        """Gives the number of groups that have a file there."""
        spellings = (folder, real_path(folder)) if folder else ()
        self.preferred = folder
        self._spellings = tuple(os.path.normcase(os.path.join(each, "")) for each in spellings)
        self._chosen = {one: them for one, them in self._chosen.items() if not self._inside(one)}
        self.follow(self.groups)
        return sum(bool(self._inside(group)) for group in self.groups)

    def tick(self, group: Group, copies: Iterable[Copy], ticked: bool) -> bool:
        """Whether all took it. Of a group that would be ticked whole, the best of them stays."""
        paths = {copy.path for copy in copies}
        staying = self._staying(group)
        is_whole = ticked and all(copy.path in paths for copy in staying)
        if is_whole:
            paths.remove(staying[0].path)
        self._unticked -= paths
        for copy in group:
            if copy.path in paths and ticked:
                self.ticked[copy.path] = copy
            elif copy.path in paths:
                self._unticked.add(copy.path)
                self.ticked.pop(copy.path, None)
        self._chosen[group] = [copy for copy in group if copy.path in self.ticked]
        return not is_whole

    @property
    def size(self) -> int:
        """The bytes that would be freed."""
        return _freed(self.ticked.values())

    def size_in(self, folder: Path) -> int:
        return _freed(copy for path, copy in self.ticked.items() if path.is_relative_to(folder))

    def losses(self) -> dict[Path, str]:
        """The ticked files that hold something which those that stay lack, and a word on what."""
        losses = {}
        for group in self.groups:
            staying = self._staying(group)
            for copy in group:
                if copy.path in self.ticked and not _is_covered(copy, group, staying):
                    reason = "the best copy goes too" if copy.spare else copy.reason
                    losses[copy.path] = reason or "the best copy"
        return losses

    def _staying(self, group: Group) -> list[Copy]:
        return [copy for copy in group if copy.path not in self.ticked]

    def _inside(self, group: Group) -> list[Copy]:
        starts = self._spellings
        return [copy for copy in group if starts and os.path.normcase(copy.path).startswith(starts)]

    def _usual(self, group: Group) -> list[Copy]:
        inside = self._inside(group)
        if not (inside or self._ticks_spare):
            return []
        kept = {copy.path for copy in inside}
        return [
            copy
            for copy in group
            if (copy.spare or _has_twin(copy, inside))
            and not (copy.path in kept or copy.path in self._unticked)
        ]


def _freed(copies: Iterable[Copy]) -> int:
    """A file with another name frees nothing."""
    return sum(one.size for one in copies if not (one.ties.has_other_names or one.ties.is_link))


def _is_covered(copy: Copy, group: Group, staying: Sequence[Copy]) -> bool:
    """A spare file is spare for the sake of the first, so that or its twin must stay."""
    first = group[0]
    has_first = staying[0] is first or _has_twin(first, staying)
    return (copy.spare and has_first) or _has_twin(copy, staying)


def _has_twin(copy: Copy, among: Sequence[Copy]) -> bool:
    return any(
        other.digest == copy.digest
        and not other.ties.is_link
        and not copy.ties.why_it_stays(other.ties, is_identical=True)
        for other in among
    )
