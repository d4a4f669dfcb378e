"""Reading and comparing files, unless an earlier search has done so."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array, Bytes
from cbir_gui.features.picture import LONG_SIDE
from cbir_gui.images.budget import MEGABYTE, Budget
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.file_flags import require_local
from cbir_gui.images.inventory import Inventory, Source, opacity, pages, take_inventory
from cbir_gui.images.stamps import Stamp
from cbir_gui.indexing.reading import identify
from cbir_gui.retrieval.duplicates import topics
from cbir_gui.retrieval.duplicates.checks import may_be_copies, turn_between
from cbir_gui.retrieval.duplicates.findings import Findings
from cbir_gui.retrieval.duplicates.found import Change
from cbir_gui.retrieval.duplicates.likeness import APART_SECONDS, BURST_SECONDS, are_versions
from cbir_gui.retrieval.duplicates.pixels import Appearance, Verdict, compare
from cbir_gui.store.digests import digest_of, digest_of_file
from cbir_gui.store.snapshot import Snapshot

#: A larger picture is compared at a half, a third and so on of its sides.
MOST_PIXELS = 26_000_000
#: A camera's picture has no small print, so one past this size may be compared at half.
_MOST_PHOTO_PIXELS = 6_000_000
_WORKING_BYTES_A_PIXEL = 28
_WORKING = Budget(768 * MEGABYTE)
_MOST_KEPT, _MOST_KEPT_BYTES = 256, 384 * MEGABYTE
#: A file system's clock may be this coarse, so a second edit within it could go unseen.
_CLOCK_NANOSECONDS = 2_000_000_000
_MOST_OPACITY_CHANGE = 24


@dataclass(frozen=True)
class _View:
    """A way to decode a file."""

    long_side: int | None
    preview: bool = False
    srgb: bool = True


#: Versions are never spare, so a preview will do. Copies are told by the picture itself.
_FOR_VERSIONS = _View(LONG_SIDE, preview=True)


@dataclass(frozen=True, eq=False)
class FileContent:
    """What one or more identical files hold, as the index knows it, with one of those files."""

    path: Path
    digest: int
    size: int
    width: int
    height: int
    modified: int
    fingerprint: Bytes

    @classmethod
    def of(cls, folder: Path, snapshot: Snapshot, image: int, fingerprint: Bytes) -> "FileContent":
        facts = snapshot.digests, snapshot.sizes, snapshot.widths, snapshot.heights, snapshot.mtimes
        digest, size, width, height, modified = (int(column[image]) for column in facts)
        path = folder / snapshot.names[image]
        return cls(path, digest, size, width, height, modified, fingerprint)

    @property
    def pixels(self) -> int:
        return self.width * self.height


@dataclass(frozen=True, eq=False)
class Proposal:
    """Two that may be versions. ``transform`` leads from ``part`` to ``whole``."""

    part: FileContent
    whole: FileContent
    transform: Array
    #: Whether it only supposes that nothing has moved. Matched points may then do better.
    is_in_place: bool

    @property
    def key(self) -> tuple[int, int, bool]:
        digests = self.part.digest, self.whole.digest
        return min(digests), max(digests), self.is_in_place


class OutOfReach(Exception):
    """The file cannot be read now, or is no longer what was indexed."""

    def __init__(self, content: FileContent) -> None:
        self.content = content


class Examiner:
    """For one search, on any of its threads."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self._appearances: OrderedDict[tuple[int, _View], Appearance] = OrderedDict()
        self._kept_bytes = 0
        self._decoding: dict[tuple[int, _View], threading.Lock] = {}
        self._lock = threading.Lock()

    def status(self, path: Path, digest: int) -> os.stat_result | None:
        """Of the file, if it can be read and still holds what has that digest."""
        try:
            require_local(path)
            with open(path, "rb", buffering=0, opener=_without_waiting) as file:
                status, stamp = os.fstat(file.fileno()), Stamp.of(file.fileno())
            key = digest, digest_of([os.fsencode(path), str(stamp).encode()])
            if not self.findings.get(topics.IS_AS_INDEXED, key):
                is_settled = time.time_ns() - stamp.changed > _CLOCK_NANOSECONDS
                if not path.is_file() or digest_of_file(path) != digest:
                    return None
                if is_settled:
                    self.findings.put(topics.IS_AS_INDEXED, key, True)
        except OSError:
            return None
        return status

    def inventory(self, content: FileContent) -> Inventory:
        def read() -> Inventory:
            with _reading(content) as source:
                return topics.anonymous(take_inventory(source))

        return self.findings.recall(topics.INVENTORY, (content.digest,), read)

    def verdict(self, first: FileContent, second: FileContent) -> Verdict:
        """How ``second`` differs from ``first``."""

        def judge() -> Verdict:
            needed = _WORKING_BYTES_A_PIXEL * min(max(first.pixels, second.pixels), MOST_PIXELS)
            _WORKING.take(needed)
            try:
                return self._judged(first, second)
            except MemoryError:
                raise OutOfReach(second) from None
            finally:
                _WORKING.give_back(needed)

        # Fingerprints have a say, and those for folding may have come from thumbnails.
        seen_as = digest_of([first.fingerprint.tobytes(), second.fingerprint.tobytes()])
        return self.findings.recall(topics.VERDICT, (first.digest, second.digest, seen_as), judge)

    def are_versions(self, pair: Proposal, seconds: float) -> bool:
        """``seconds`` lie between their dates, which count only if both are those of a shot."""

        def judge() -> bool:
            inventories = [self.inventory(one) for one in (pair.part, pair.whole)]
            is_timed = all(one.annotations.moment for one in inventories)
            are_stills = all((one.frames or 1) == 1 for one in inventories)
            if not are_stills or (is_timed and seconds > APART_SECONDS):
                return False
            part, whole = (self._appearance(one, _FOR_VERSIONS) for one in (pair.part, pair.whole))
            in_burst = is_timed and seconds <= BURST_SECONDS
            return are_versions(part.image, whole.image, pair.transform, in_burst)

        return self.findings.recall(topics.ARE_VERSIONS, pair.key, judge)

    def has_own_transparency(self, first: FileContent, second: FileContent) -> bool:
        """Pictures are compared on white, which hides it."""

        def judge() -> bool:
            if (theirs := self._opacity(second)) is None or (ours := self._opacity(first)) is None:
                return theirs is not None
            side = min(len(ours), len(theirs)) // 4 or 1
            a, b = (Image.fromarray(one).resize((side, side)) for one in (ours, theirs))
            return bool(np.abs(np.asarray(a, int) - b).max() > _MOST_OPACITY_CHANGE)

        key = first.digest, second.digest
        return self.findings.recall(topics.HAS_OWN_TRANSPARENCY, key, judge)

    def _opacity(self, content: FileContent) -> Bytes | None:
        if not self.inventory(content).has_alpha:
            return None
        with _reading(content) as source:
            return opacity(source)

    def _judged(self, first: FileContent, second: FileContent) -> Verdict:
        frames = [self.inventory(one).frames or 1 for one in (first, second)]
        if frames[0] != frames[1]:
            return Verdict(None)
        if frames[0] > 1:
            verdict = self._page_by_page(first, second)
        elif second.pixels > first.pixels:
            verdict = self._larger(first, second)
        else:
            verdict = self._compared(first, second)
        moments = {self.inventory(one).annotations.moment for one in (first, second)}
        if len(moments - {""}) > 1 and verdict.change in (Change.NOISY, Change.TONED):
            return Verdict(None)  # Two shots from a tripod.
        # The fitted change of color would also explain one product in two colors.
        shortest = np.array([min(first.width, first.height, second.width, second.height)])
        if verdict.change and not may_be_copies(
            first.fingerprint, second.fingerprint[None], shortest
        ):
            return Verdict(None)
        return verdict

    def _compared(self, first: FileContent, second: FileContent) -> Verdict:
        # On the way to sRGB, a slight error in a vivid color would grow to look like an edit.
        srgb = not self.inventory(first).shares_profile(self.inventory(second))
        pair = [self._appearance(one, _View(_long_side(one), srgb=srgb)) for one in (first, second)]
        ours, theirs = (one.inventory.annotations for one in pair)
        # Which was made from which shows only at full size, but then their metadata has told.
        is_told = (ours.from_camera or theirs.from_camera) and ours.moment != theirs.moment
        if is_told and first.pixels == second.pixels > _MOST_PHOTO_PIXELS:
            pair = [*map(_halved, pair)]
        return compare(pair[0], pair[1], turn_between(first.fingerprint, second.fingerprint))

    def _larger(self, first: FileContent, second: FileContent) -> Verdict:
        """It holds nothing more only if it was made from the smaller, and then left alone."""
        down = self._compared(second, first)
        if down.change is None:
            return Verdict(None, signature=None if down.signature is None else -down.signature)
        if down.change not in (Change.RESAVED, Change.NOISY, Change.FILTERED):
            return Verdict(down.change)
        is_plain = down.first_is_derived and self._compared(first, second).change is Change.RESAVED
        return Verdict(Change.RESAVED if is_plain else Change.LARGER)

    def _page_by_page(self, first: FileContent, second: FileContent) -> Verdict:
        change = Change.RESAVED
        for ours, theirs in zip(self._pages(first), self._pages(second), strict=False):
            pair = ours[0], theirs[0]
            is_larger = np.prod(pair[1].image.size) > np.prod(pair[0].image.size)
            verdict = compare(*(pair[::-1] if is_larger else pair), 0)
            if verdict.change is None:
                return verdict
            if change is Change.RESAVED:
                is_retimed = abs(ours[1] - theirs[1]) > 10
                change = (
                    Change.LARGER if is_larger else Change.RETIMED if is_retimed else verdict.change
                )
        return Verdict(change)

    def _pages(self, content: FileContent) -> Iterator[tuple[Appearance, float]]:
        inventory = self.inventory(content)
        with _reading(content) as source:
            for page in pages(source, _long_side(content)):
                yield Appearance(Image.fromarray(page.rgb), 1, inventory), page.duration

    def _appearance(self, content: FileContent, view: _View) -> Appearance:
        if view.long_side and view.long_side >= max(content.width, content.height):
            view = _View(None)
        key = content.digest, view
        with self._lock:
            decoding = self._decoding.setdefault(key, threading.Lock())
        with decoding:
            with self._lock:
                if key in self._appearances:
                    self._appearances.move_to_end(key)
                    return self._appearances[key]
            with _reading(content) as source:
                decoded = decode(source, view.long_side, preview=view.preview, srgb=view.srgb)
            image = Image.fromarray(decoded.rgb)
            shrunk_by = max(max(content.width, content.height) / max(image.size), 1)
            appearance = Appearance(image, shrunk_by, self.inventory(content))
            with self._lock:
                self._appearances[key] = appearance
                self._kept_bytes += _bytes_of(appearance)
                while self._kept_bytes > _MOST_KEPT_BYTES or len(self._appearances) > _MOST_KEPT:
                    self._kept_bytes -= _bytes_of(self._appearances.popitem(last=False)[1])
        return appearance


@contextmanager
def _reading(content: FileContent) -> Iterator[Source]:
    try:
        require_local(content.path)
        seen, source = identify(str(content.path.parent), content.path.name)
        if seen.digest != content.digest:
            raise OutOfReach(content)
        yield source
    except (OSError, MemoryError, UnreadableImageError):
        raise OutOfReach(content) from None


def _without_waiting(path: str, flags: int) -> int:
    """A pipe that has taken a file's place would wait for a writer."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _long_side(content: FileContent) -> int | None:
    factor = int(np.ceil(np.sqrt(content.pixels / MOST_PIXELS)))
    return None if factor <= 1 else max(content.width, content.height) // factor


def _bytes_of(appearance: Appearance) -> int:
    return 4 * appearance.image.width * appearance.image.height


def _halved(appearance: Appearance) -> Appearance:
    return replace(appearance, image=appearance.image.reduce(2), shrunk_by=2 * appearance.shrunk_by)
