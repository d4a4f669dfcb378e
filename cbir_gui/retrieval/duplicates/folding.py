"""A list of results with one hit for each group of copies, or for each stack of versions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Bytes, Indices
from cbir_gui.features.descriptors.fingerprint import Fingerprint
from cbir_gui.features.picture import LONG_SIDE, Picture
from cbir_gui.images.decode import UnreadableImageError
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.duplicates.candidates import find_candidates
from cbir_gui.retrieval.duplicates.confirming import Confirmation, look_alikes, split
from cbir_gui.retrieval.duplicates.examiner import Examiner, FileContent, OutOfReach
from cbir_gui.retrieval.duplicates.findings import Findings
from cbir_gui.retrieval.duplicates.not_duplicates import kept_apart
from cbir_gui.retrieval.duplicates.shots import is_raw, raw_pairs
from cbir_gui.retrieval.duplicates.spreading import Spread
from cbir_gui.retrieval.duplicates.versions import Partition, VersionSearch
from cbir_gui.retrieval.ranking import Ranking
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.thumbnails import SLOW_BYTES, USUAL_SIDE
from cbir_gui.threads import thread_limit

_MOST_KEPT = 10_000
#: So many hits past the last tile are looked at for copies, to begin with.
_FURTHER = 20


class CopyFolder:
    """Folds the rankings of one snapshot.

    ``thumbnail`` takes a name and a long side. Findings are kept at ``location``, if there is one.
    """

    def __init__(
        self,
        folder: Path,
        snapshot: Snapshot,
        thumbnail: Callable[[str, int], Bytes],
        location: Path | None,
    ) -> None:
        self._folder, self._snapshot, self._thumbnail = folder, snapshot, thumbnail
        self._location = location
        self._contents: dict[int, FileContent] = {}

    def fold(
        self, best: Callable[[int], Ranking], top: int, versions: bool, progress: OnProgress
    ) -> tuple[Ranking, dict[int, Indices]]:
        """The ``top`` hits, and the copies of each. ``best`` ranks as many as it is asked for."""
        if len(self._contents) > _MOST_KEPT:
            self._contents.clear()
        count = top + min(top, _FURTHER)
        with Findings(self._location) as findings, Spread(thread_limit(), progress) as spread:
            examiner = Examiner(findings)
            while True:
                ranking = best(count)
                images = ranking.images
                leaders = self._leaders(images, versions, examiner, spread)
                groups = split(np.arange(len(images)), leaders)[:top]
                # Copies rank together, so the last tile's may go on past the end of the list.
                is_whole = len(groups) == top and max(one[-1] for one in groups) < count - 1
                if is_whole or len(images) < count:
                    shown = ranking.take(np.array([group[0] for group in groups], np.intp))
                    return shown, {int(images[one[0]]): images[one[1:]] for one in groups}
                count *= 2

    def _leaders(
        self, images: Indices, versions: bool, examiner: Examiner, spread: Spread
    ) -> Indices:
        """For each of ``images``, the position of the first that it is folded with."""
        snapshot, partition = self._snapshot, Partition()
        _, firsts, kinds = np.unique(snapshot.digests[images], True, True)
        standing_for = images[firsts[kinds]]
        for shot in raw_pairs(snapshot.names[image] for image in images.tolist()):
            partition.join(standing_for[shot].tolist())
        distinct = images[np.sort(firsts)].tolist()
        spread.expect("Folding copies", len(distinct))
        found = zip(distinct, spread.map(self._content, distinct), strict=True)
        if contents := {image: content for image, content in found if content}:
            self._join(contents, partition, versions, examiner, spread)
        _, firsts, kinds = np.unique(list(map(partition.root, standing_for.tolist())), True, True)
        digests = snapshot.digests[images].tolist()
        return np.array(kept_apart(digests, firsts[kinds].tolist()), np.intp)

    def _join(
        self,
        contents: dict[int, FileContent],
        partition: Partition,
        versions: bool,
        examiner: Examiner,
        spread: Spread,
    ) -> None:
        listed, places = list(contents.values()), np.arange(len(contents))
        image_of = {content: image for image, content in contents.items()}
        rows = np.array([one.fingerprint for one in listed])
        sides = np.array([min(one.width, one.height) for one in listed])
        candidates = find_candidates(rows, places, unwatched)
        sets = [
            part
            for alike in look_alikes(rows, places, sides, candidates, unwatched)
            for part in _by_moment(
                (listed[at] for at in alike if not is_raw(listed[at].path.name)), examiner
            )
        ]
        for group in Confirmation(examiner, spread).groups(sets):
            partition.join(image_of[one] for one in (group.first, *group.copies))
        if versions:
            images = np.array(list(contents))
            search = VersionSearch(self._snapshot, images, contents.__getitem__, examiner, spread)
            search.join(partition, candidates, vote=False)

    def _content(self, image: int) -> FileContent | None:
        digest = int(self._snapshot.digests[image])
        if digest not in self._contents:
            try:
                row = self._fingerprint(image)
            except UnreadableImageError:
                return None
            self._contents[digest] = FileContent.of(self._folder, self._snapshot, image, row)
        return self._contents[digest]

    def _fingerprint(self, image: int) -> Bytes:
        """Only a search for duplicates stores it. A thumbnail saves reading a large file."""
        column = self._snapshot.column(Fingerprint())
        if column.present[image]:
            return np.array(column.rows[column.slots[image]])
        side = USUAL_SIDE if self._snapshot.sizes[image] > SLOW_BYTES else LONG_SIDE
        return Fingerprint().row(Picture(self._thumbnail(self._snapshot.names[image], side)))


def _by_moment(contents: Iterable[FileContent], examiner: Examiner) -> Iterator[list[FileContent]]:
    """The frames of a burst are told apart by their times, which saves decoding them."""
    shots = defaultdict(list)
    for content in contents:
        with suppress(OutOfReach):
            shots[examiner.inventory(content).annotations.moment].append(content)
    if undated := shots.pop("", None):
        yield undated + [content for shot in shots.values() for content in shot]
    else:
        yield from shots.values()
