"""One run of workers over some files, whose readings go to the writer in batches."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cbir_gui.features.descriptor import Descriptor
from cbir_gui.indexing.offline import is_online
from cbir_gui.indexing.reading import Reading, ReadingPlan, descriptor_failure
from cbir_gui.indexing.workers import StartWorkers, read_all
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.thumbnail_cache import Keeper, side_for
from cbir_gui.store.writer import Layout, Writer

STAGE = "Indexing"
UNPLUGGED = "The folder went offline while it was being indexed. What was done so far is kept."
#: Batches start short, so that there is soon something to search, and grow with the run.
FIRST_BATCH_SECONDS, LONGEST_BATCH_SECONDS = 0.5, 5.0
MOST_FILES_A_BATCH = 4096


class OfflineError(Exception):
    """The folder is not there. The message is for the user."""


@dataclass
class Tally:
    """What an update has done so far."""

    computed: int = 0
    removed: int = 0
    notes: list[str] = field(default_factory=list)


class IndexingRun:
    """``listed`` are all files of the folder, by which to tell whether it is still there."""

    def __init__(
        self,
        writer: Writer,
        folder: Path,
        listed: Sequence[str],
        descriptors: Mapping[ColumnKey, Descriptor],
        tally: Tally,
        progress: OnProgress,
    ) -> None:
        self._writer, self._folder, self._listed = writer, folder, listed
        self._descriptors, self._tally, self._progress = descriptors, tally, progress
        self._thumbnails = Keeper(writer.location)
        self._done = 0
        self._batch: list[Reading] = []
        self._started = self._saved = time.monotonic()

    def read(self, names: Sequence[str], start: StartWorkers) -> None:
        """Copies wait for a second pass, by when their rows are there. A stop keeps all so far."""
        total = len(names)
        claims: dict[int, str] | None = {}
        while names:
            self._progress(Progress(STAGE, self._done, total))
            postponed: list[str] = []
            try:
                with start(self._job(claims)) as workers:
                    for readings in read_all(workers, names):
                        postponed += [seen.name for seen in readings if seen.postponed]
                        self._collect([seen for seen in readings if not seen.postponed])
                        self._progress(Progress(STAGE, self._done, total))
            finally:
                self._save()
                self._thumbnails.make_room()
            names, claims = postponed, None

    def _job(self, claims: dict[int, str] | None) -> ReadingPlan:
        filled = {key: bytes(self._writer.filled.get(key, b"")) for key in self._descriptors}
        slots, unreviewed = dict(self._writer.slots), dict(self._writer.unreviewed)
        folder, side = str(self._folder), side_for(len(self._listed))
        return ReadingPlan(folder, self._descriptors, slots, filled, claims, unreviewed, side)

    def _collect(self, readings: list[Reading]) -> None:
        unread = any(seen.digest is None for seen in readings)
        if unread and not is_online(self._folder, self._listed):
            self._batch += [seen for seen in readings if not seen.failure]
            raise OfflineError(UNPLUGGED)
        self._batch += readings
        self._done += len(readings)
        now = time.monotonic()
        due = min(max(FIRST_BATCH_SECONDS, (now - self._started) / 20), LONGEST_BATCH_SECONDS)
        if now - self._saved > due or len(self._batch) >= MOST_FILES_A_BATCH:
            self._save()

    def _save(self) -> None:
        # Taken first: if this is cut short, the next call must not commit half of it.
        batch, self._batch = self._batch, []
        if not batch:
            return
        writer = self._writer
        names = {key.name for key in self._descriptors}
        for seen in batch:
            earlier = writer.failures.get(seen.name)
            if seen.failure or (earlier and earlier.descriptor in {"", *names}):
                writer.set_failure(seen.name, seen.failure)
            if seen.digest is not None:
                self._save_file(seen, seen.digest)
        for key in self._descriptors:
            self._save_rows(key, batch)
        writer.commit()
        for key, descriptor in self._descriptors.items():
            if descriptor.stage:
                writer.invert(key)
        self._tally.computed += sum(seen.content is not None for seen in batch)
        self._saved = time.monotonic()

    def _save_file(self, seen: Reading, digest: int) -> None:
        """A file that could not be decoded keeps its rows only if they are still its own."""
        writer = self._writer
        if seen.differs:
            writer.retire_content(digest)
        elif seen.differs is not None:
            writer.keep_content(digest, seen.taken)
        if seen.content:
            writer.add_content(seen.content)
        if seen.thumbnail:
            self._thumbnails.keep(digest, seen.thumbnail)
        is_damaged = seen.failure is not None and not seen.failure.retry
        if digest in writer.slots and not is_damaged:
            writer.add_file(seen.name, seen.stamp, digest)
        else:
            writer.drop_file(seen.name)
            writer.edited.append(seen.name)

    def _save_rows(self, key: ColumnKey, batch: list[Reading]) -> None:
        """A new column gets the width of most of its first rows, so one odd file cannot set it."""
        by_layout: dict[Layout, list[Reading]] = defaultdict(list)
        for seen in batch:
            if (row := seen.rows.get(key)) is not None:
                by_layout[row.dtype, len(row)].append(seen)
        if not by_layout:
            return
        usual = self._writer.layout(key) or max(by_layout, key=lambda one: len(by_layout[one]))
        for layout, readings in by_layout.items():
            if layout == usual:
                digests = [seen.content.digest for seen in readings if seen.content]
                self._writer.add_rows(key, digests, np.array([seen.rows[key] for seen in readings]))
            else:
                what = f"gave {_in_words(layout)} instead of {_in_words(usual)}"
                for seen in readings:
                    self._writer.set_failure(seen.name, descriptor_failure(key, what))


def _in_words(layout: Layout) -> str:
    dtype, width = layout
    return f"{width} {dtype} values"
