"""The groups of copies in a collection, with their spare files, and the stacks of versions."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Indices
from cbir_gui.features.descriptors.fingerprint import Fingerprint
from cbir_gui.images.links import link_targets
from cbir_gui.progress import OnProgress
from cbir_gui.retrieval.duplicates import not_duplicates
from cbir_gui.retrieval.duplicates.candidates import Candidates, find_candidates
from cbir_gui.retrieval.duplicates.confirming import Confirmation, Confirmed, look_alikes
from cbir_gui.retrieval.duplicates.examiner import Examiner, FileContent, OutOfReach
from cbir_gui.retrieval.duplicates.findings import Findings
from cbir_gui.retrieval.duplicates.found import Change, Copy, Duplicates, Group, spare_bytes
from cbir_gui.retrieval.duplicates.shots import is_raw, raw_pairs
from cbir_gui.retrieval.duplicates.spare import what_it_adds
from cbir_gui.retrieval.duplicates.spreading import Spread
from cbir_gui.retrieval.duplicates.ties import TieFinder, Ties
from cbir_gui.retrieval.duplicates.versions import POINTS, Partition, VersionSearch
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import thread_limit


def find_duplicates(
    folder: Path,
    snapshot: Snapshot,
    images: Indices,
    versions: bool,
    findings: Findings,
    progress: OnProgress,
) -> Duplicates:
    """The groups among ``images``. Those whose spare files take the most space come first."""
    with findings, Spread(thread_limit(), progress) as spread:
        return _Search(folder, snapshot, Examiner(findings), spread).run(images, versions, progress)


class _Search:
    def __init__(
        self, folder: Path, snapshot: Snapshot, examiner: Examiner, spread: Spread
    ) -> None:
        self._folder, self._snapshot = folder, snapshot
        self._examiner, self._spread = examiner, spread
        self._column = snapshot.column(Fingerprint())
        #: The files that still hold each content, the one to keep first.
        self._files: dict[FileContent, list[int]] = {}
        self._ties: dict[int, Ties] = {}
        self._left_out: set[int] = set()

    def run(self, images: Indices, versions: bool, progress: OnProgress) -> Duplicates:
        snapshot, column = self._snapshot, self._column
        lacking = int((~column.present[images]).sum())
        images = images[column.present[images]]
        _, firsts, kinds = np.unique(snapshot.digests[images], True, True)
        distinct = images[firsts]
        sides = np.minimum(snapshot.widths, snapshot.heights)[distinct]
        candidates = find_candidates(column.rows, column.slots[distinct], progress)
        sets = look_alikes(column.rows, column.slots[distinct], sides, candidates, progress)

        involved = np.bincount(kinds, minlength=len(distinct)) > 1
        involved[np.concatenate([np.empty(0, np.intp), *sets])] = True
        by_digest = self._contents(images[involved[kinds]], progress)
        # What a RAW file holds cannot be seen in one rendering of it.
        comparable = {
            digest: content
            for digest, content in by_digest.items()
            if not any(is_raw(snapshot.names[image]) for image in self._files[content])
        }
        digests = [snapshot.digests[distinct[one]].tolist() for one in sets]
        confirmation = Confirmation(self._examiner, self._spread)
        confirmed = confirmation.groups(
            [[comparable[digest] for digest in one if digest in comparable] for one in digests]
        )
        self._left_out.update(*(self._files[one] for one in confirmation.out_of_reach))
        placed = {one for group in confirmed for one in (group.first, *group.copies)}
        placed |= confirmation.out_of_reach
        confirmed += [Confirmed(one, {}) for one in by_digest.values() if one not in placed]

        self._spread.expect("Sorting duplicates", len(confirmed))
        groups = [one for one in self._spread.map_quick(self._listed, confirmed) if len(one) > 1]
        groups.sort(key=lambda group: (-spare_bytes(group), group[0].name))
        stacks = self._stacks(images, distinct, candidates, groups) if versions else []
        pointless = int((~snapshot.column(POINTS).present[images]).sum()) if versions else 0
        shown, marked = not_duplicates.part(groups)
        return Duplicates(shown, stacks, _notes(len(self._left_out), lacking, pointless), marked)

    def _stacks(
        self, images: Indices, distinct: Indices, candidates: Candidates, groups: list[Group]
    ) -> list[Group]:
        """The largest first. Each has its RAW files first, and then goes by date."""
        snapshot, partition = self._snapshot, Partition()
        names, digests = snapshot.names, snapshot.digests
        standing_for = dict(zip(digests[distinct].tolist(), distinct.tolist(), strict=True))
        found = {names[image]: image for same in self._files.values() for image in same}
        keepers = {copy.digest: found[group[0].name] for group in groups for copy in group}
        for group in groups:
            partition.join(standing_for[copy.digest] for copy in group)
        spare = {found[copy.name] for group in groups for copy in group if copy.spare}
        pairs = [images[shot].tolist() for shot in raw_pairs(names[image] for image in images)]
        for shot in pairs:
            partition.join(standing_for[int(digests[image])] for image in shot)
        reachable = {content.digest: content for content in self._files}

        def content(image: int) -> FileContent:
            return reachable.get(int(digests[image])) or self._content(image)

        search = VersionSearch(snapshot, distinct, content, self._examiner, self._spread)
        search.join(partition, candidates, vote=True)
        members = {
            partition.root(one[0]): {keepers.get(int(digests[image]), image) for image in one}
            for one in partition.sets()
        }
        for image in {image for shot in pairs for image in shot} - spare:
            members[partition.root(standing_for[int(digests[image])])].add(image)
        stacked = [image for stack in members.values() if len(stack) > 1 for image in stack]
        self._spread.expect("Checking files", len(stacked))
        looked_at = zip(stacked, self._spread.map_quick(self._status, stacked), strict=True)
        self._left_out |= {image for image, status in looked_at if status is None}

        def place(image: int) -> tuple[bool, float, str]:
            return not is_raw(names[image]), snapshot.dates[image], names[image]

        stacks = [sorted(stack - self._left_out, key=place) for stack in members.values()]
        listed = [tuple(map(self._copy, stack)) for stack in stacks if len(stack) > 1]
        return sorted(listed, key=lambda stack: (-len(stack), stack[0].name))

    def _content(self, image: int) -> FileContent:
        row = self._column.rows[self._column.slots[image]]
        return FileContent.of(self._folder, self._snapshot, image, row)

    def _status(self, image: int) -> os.stat_result | None:
        path = self._folder / self._snapshot.names[image]
        return self._examiner.status(path, int(self._snapshot.digests[image]))

    def _copy(self, image: int, spare: bool = False, reason: str = "") -> Copy:
        one, name = self._content(image), self._snapshot.names[image]
        facts = one.size, one.width, one.height, spare, reason, one.digest
        return Copy(one.path, name, *facts, self._ties.get(image) or Ties())

    def _contents(self, images: Indices, progress: OnProgress) -> dict[int, FileContent]:
        """Look at each file. Those that cannot be read, or have changed, are left out."""
        snapshot = self._snapshot
        if not len(images):
            return {}
        folders = [*map(Path, snapshot.roots)] or [self._folder]
        targets = {target for folder in folders for target in link_targets(folder, progress)}
        finder = TieFinder(targets)
        paired = {image for shot in raw_pairs(snapshot.names) for image in shot}

        def ties(image: int) -> Ties | None:
            path, status = self._folder / snapshot.names[image], self._status(image)
            return status and finder.ties(path, status, image in paired)

        self._spread.expect("Checking files", len(images))
        looked_at = zip(images.tolist(), self._spread.map_quick(ties, images.tolist()), strict=True)
        self._ties = {image: one for image, one in looked_at if one}
        self._left_out |= set(images.tolist()) - set(self._ties)
        files = defaultdict(list)
        for image in sorted(self._ties, key=self._precedence):
            files[int(snapshot.digests[image])].append(image)
        self._files = {self._content(same[0]): same for same in files.values()}
        return {content.digest: content for content in self._files}

    def _precedence(self, image: int) -> tuple[tuple[int, ...], list[bool], int, str]:
        """``a.jpg`` goes before ``a (1).jpg`` and ``backup/a.jpg``, and so do earlier folders."""
        name = self._snapshot.names[image]
        elsewhere = [not name.startswith(root) for root in self._snapshot.roots]
        return self._ties[image].precedence, elsewhere, len(name), name

    def _listed(self, group: Confirmed) -> Group:
        first = group.first
        keeper, copies = self._files[first][0], []
        for content, change in ({first: Change.IDENTICAL} | group.copies).items():
            try:
                added = what_it_adds(first, content, change, self._examiner)
            except OutOfReach:
                added = "could not be read again"
            for image in self._files[content]:
                ties, is_identical = self._ties[image], change is Change.IDENTICAL
                reason = added or ties.why_it_stays(self._ties[keeper], is_identical=is_identical)
                words = "" if image == keeper else reason or change.value
                copies.append(self._copy(image, image != keeper and not reason, words))
        return tuple(copies)


def _notes(left_out: int, lacking: int, pointless: int) -> tuple[str, ...]:
    notes = {
        "Left out, as unreadable now or changed since they were indexed": left_out,
        "Not compared, as they have no fingerprint yet": lacking,
        "Not searched for crops and borders, as they have no keypoints yet": pointless,
    }
    return tuple(
        f"{text}: {count:,} {'file' if count == 1 else 'files'}."
        for text, count in notes.items()
        if count
    )
