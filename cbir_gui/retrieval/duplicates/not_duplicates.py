"""Groups that the user has marked as not duplicates. A mark goes by content, not by name."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cbir_gui.errors import CbirError
from cbir_gui.locations import data_home
from cbir_gui.retrieval.duplicates.found import Group
from cbir_gui.store.atomic_write import replacing
from cbir_gui.store.digests import digest_of

FORMAT = 1
REASON = "marked as not a duplicate"


def mark(groups: Iterable[Group]) -> None:
    """A file for each, so that two windows need no lock."""
    try:
        for group in groups:
            digests = sorted(copy.digest for copy in group)
            data = json.dumps({"format": FORMAT, "digests": digests}).encode()
            with replacing(_home() / f"{digest_of([data]):016x}.json") as stream:
                stream.write(data)
    except OSError as error:
        raise CbirError(f"Cannot keep the mark in {_home()}: {error.strerror}.") from error


def unmark(groups: Iterable[Group]) -> None:
    """Take back the marks that hide these groups."""
    marks = _marks()
    for group in groups:
        for file, digests in marks[group[0].digest].items():
            if _contents(group) <= digests:
                file.unlink(missing_ok=True)


def part(groups: Iterable[Group]) -> tuple[list[Group], list[Group]]:
    """Those to show, and those that are marked.

    A marked group that has gained a file is shown again, and what was marked in it is not spare.
    """
    marks = _marks()
    shown: list[Group] = []
    hidden: list[Group] = []
    for group in groups:
        contents, first = _contents(group), group[0].digest
        if any(contents <= digests for digests in marks[first].values()):
            hidden.append(group)
            continue
        distinct = {
            digest
            for digest in contents
            for digests in marks[digest].values()
            if (digests[first] > 1 if digest == first else (digests & contents).total() > 1)
        }
        rest = (
            replace(copy, spare=False, reason=REASON) if copy.digest in distinct else copy
            for copy in group[1:]
        )
        shown.append((group[0], *rest))
    return shown, hidden


def kept_apart(digests: Sequence[int], leaders: Sequence[int]) -> list[int]:
    """For each hit, the position of the one that it folds into. No two of one mark share one."""
    marks, parted = _marks(), [*leaders]
    taken: defaultdict[int, set[Path]] = defaultdict(set)
    firsts: dict[int, int] = {}
    for at, digest in enumerate(digests):
        own, first = marks[digest], firsts.setdefault(digest, at)
        if first != at and all(counts[digest] == 1 for counts in own.values()):
            parted[at] = parted[first]
        elif not taken[leaders[at]].isdisjoint(own):
            parted[at] = at
        taken[leaders[at]].update(own)
    return parted


def _home() -> Path:
    return data_home() / "not-duplicates"


def _contents(group: Group) -> Counter[int]:
    return Counter(copy.digest for copy in group)


def _marks() -> defaultdict[int, dict[Path, Counter[int]]]:
    """For each content, the marks that it is in."""
    marks: defaultdict[int, dict[Path, Counter[int]]] = defaultdict(dict)
    for file in _home().glob("*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            digests = Counter(json.loads(file.read_bytes())["digests"])
            for digest in digests:
                marks[digest][file] = digests
    return marks
