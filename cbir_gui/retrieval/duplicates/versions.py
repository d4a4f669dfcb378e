"""Stacks of versions: crops, borders, captions, watermarks, and the shots of one burst.

Keypoints, fingerprints and the clock propose pairs, a few for each picture, and the aligned pixels
decide. A stack is all that is joined by such pairs.
"""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np

from cbir_gui.arrays import Array, Indices
from cbir_gui.features.descriptors.fingerprint import luma
from cbir_gui.features.descriptors.keypoints import Keypoints
from cbir_gui.features.keypoints.matching import align
from cbir_gui.features.keypoints.points import size
from cbir_gui.retrieval.duplicates.candidates import Candidates
from cbir_gui.retrieval.duplicates.examiner import Examiner, FileContent, OutOfReach, Proposal
from cbir_gui.retrieval.duplicates.likeness import BURST_SECONDS, LEAST_COVERED
from cbir_gui.retrieval.duplicates.overlay import covered, rough_correlation
from cbir_gui.retrieval.duplicates.spreading import Spread
from cbir_gui.retrieval.duplicates.topics import ARE_ROUGHLY_ALIKE, MATCHES
from cbir_gui.retrieval.voting import Voter
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.stacked_rows import gathered

POINTS = Keypoints()
#: How many pictures each is matched with: of those that share its points, or its fingerprint.
NEIGHBORS, LOOK_ALIKES = 8, 3
#: In a short list there is no need to vote, and each meets this many that follow it.
FOLLOWERS = 64
#: Fewer than verify a hit, since the pixels have the last word.
LEAST_INLIERS = 5
#: With this many the fingerprints are not asked, since a dark bar would outweigh the rest.
_MANY_INLIERS = 30
IN_PLACE = np.eye(3)
#: The least share of a picture that a crop may show.
_LEAST_AREA = 0.04
#: Correlations. Time alone says little: files that were copied together are as close as a burst.
_ROUGHLY_ALIKE, _MUCH_ALIKE = 0.4, 0.85
#: So many pictures' pairs are compared together, which keeps their pixels at hand.
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Partner:
    """Another image, and the transform that leads to it."""

    image: int
    transform: Array
    #: How well the fingerprints must correlate for the pixels to be looked at.
    least: float


class Partition:
    """Sets of images, each named by one of them. An image that was never joined is alone."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}

    def root(self, image: int) -> int:
        parents = self._parents
        while (parent := parents.get(image, image)) != image:
            parents[image], image = parents.get(parent, parent), parent
        return image

    def join(self, images: Iterable[int]) -> None:
        first, *others = map(self.root, images)
        self._parents |= dict.fromkeys((first, *others), first)

    def sets(self) -> list[list[int]]:
        found: dict[int, list[int]] = {}
        for image in list(self._parents):
            found.setdefault(self.root(image), []).append(image)
        return list(found.values())


class VersionSearch:
    """Among ``images``, which are all different files and all have a ``content``."""

    def __init__(
        self,
        snapshot: Snapshot,
        images: Indices,
        content: Callable[[int], FileContent],
        examiner: Examiner,
        spread: Spread,
    ) -> None:
        self._snapshot, self._images, self._content = snapshot, images, content
        self._examiner, self._spread = examiner, spread
        self._points = snapshot.column(POINTS)
        self._by_digest = dict(zip(snapshot.digests[images].tolist(), images.tolist(), strict=True))
        self._voters = threading.local()

    def join(self, partition: Partition, candidates: Candidates, *, vote: bool) -> None:
        """Join the versions. ``candidates`` link positions in ``images``, by their fingerprints."""
        images, dates = self._images, self._snapshot.dates
        by_date = np.argsort(dates[images], kind="stable")
        soon = np.flatnonzero(np.diff(dates[images[by_date]]) <= BURST_SECONDS)
        next_shot = dict(zip(by_date[soon].tolist(), by_date[soon + 1].tolist(), strict=True))
        roots = {image: partition.root(image) for image in images.tolist()}

        def partners(at: int) -> list[Partner]:
            image = int(images[at])

            def apart(others: Iterable[Partner], most: int) -> list[Partner]:
                return [*islice((one for one in others if roots[one.image] != roots[image]), most)]

            matches = self._voted(image) if vote else self._followers(at)
            alike = images[candidates.of(at)].tolist()
            next_in_time = [int(images[next_shot[at]])] if at in next_shot else []
            return [
                *apart(matches, NEIGHBORS),
                *apart((Partner(one, IN_PLACE, _ROUGHLY_ALIKE) for one in alike), LOOK_ALIKES),
                *apart((Partner(one, IN_PLACE, _MUCH_ALIKE) for one in next_in_time), 1),
            ]

        self._spread.expect("Finding versions", len(images))
        found = self._spread.map_quick(partners, range(len(images)))
        self._spread.expect("Comparing versions", len(images))
        for start in range(0, len(images), _BATCH):
            batch = images[start : start + _BATCH].tolist()
            # Every picture's best goes first, so that most of the others need not be tried.
            for wave in zip_longest(*found[start : start + _BATCH]):
                self._confirm(zip(batch, wave, strict=True), partition)
            self._spread.advance(len(batch))
            self._spread.report()

    def _confirm(self, pairs: Iterable[tuple[int, Partner | None]], partition: Partition) -> None:
        def ends(one: Proposal) -> list[int]:
            return [self._by_digest[content.digest] for content in (one.part, one.whole)]

        def holds(one: Proposal) -> bool:
            with suppress(OutOfReach):
                return self._examiner.are_versions(one, np.ptp(self._snapshot.dates[ends(one)]))
            return False

        proposed = (
            self._proposed(self._content(image), partner)
            for image, partner in pairs
            if partner and partition.root(image) != partition.root(partner.image)
        )
        distinct = [*{one.key: one for one in proposed if one}.values()]
        for one, is_version in zip(distinct, self._spread.map(holds, distinct), strict=True):
            if is_version:
                partition.join(ends(one))

    def _proposed(self, first: FileContent, partner: Partner) -> Proposal | None:
        """The pair, if their fingerprints correlate well enough when one is laid over the other."""
        second, transform = self._content(partner.image), partner.transform
        is_in_place, area = transform is IN_PLACE, abs(np.linalg.det(transform))
        if not _LEAST_AREA < area < 1 / _LEAST_AREA:
            return None
        key = first.digest, second.digest, is_in_place, partner.least == _MUCH_ALIKE
        if area > 1:
            first, second, transform = second, first, np.linalg.inv(transform)

        def are_alike() -> bool:
            ours, theirs = (luma(one.fingerprint[None])[0] for one in (first, second))
            is_within = covered(transform) >= LEAST_COVERED
            return is_within and rough_correlation(ours, theirs, transform) >= partner.least

        if self._examiner.findings.recall(ARE_ROUGHLY_ALIKE, key, are_alike):
            return Proposal(first, second, transform, is_in_place)
        return None

    @cached_property
    def _all_digests(self) -> set[int]:
        return set(self._snapshot.digests.tolist())

    def _voted(self, image: int) -> list[Partner]:
        """A picture votes again only if a partner has gone, and so has made room for another.

        One that is added later finds the earlier from its own side.
        """
        if not self._points.present[image]:
            return []
        digests, findings = self._snapshot.digests, self._examiner.findings
        known = findings.get(MATCHES, key := (int(digests[image]),))
        if known is None or any(digest not in self._all_digests for digest, _, _ in known):
            if not hasattr(self._voters, "own"):
                self._voters.own = Voter(self._snapshot, POINTS)
            matches = self._matches(image, self._voters.own.neighbors(image, NEIGHBORS))
            known = [(int(digests[one.image]), one.transform, one.least) for one in matches]
            findings.put(MATCHES, key, known)
        images = self._by_digest
        return [Partner(images[one], how, least) for one, how, least in known if one in images]

    def _followers(self, at: int) -> list[Partner]:
        present, others = self._points.present, self._images[at + 1 : at + 1 + FOLLOWERS]
        image = int(self._images[at])
        return self._matches(image, others[present[others]]) if present[image] else []

    def _matches(self, image: int, others: Indices) -> list[Partner]:
        """Those whose points match, best first, each with the transform that leads to it."""
        rows, slots = self._points.rows, self._points.slots
        taken, numbers = gathered(rows, slots[others])
        found, matches = align(rows[slots[image]], taken, numbers), []
        for at in np.argsort(-found.inliers, kind="stable").tolist():
            if found.inliers[at] >= LEAST_INLIERS:
                ours, theirs = (
                    np.diag([*size(rows[slots[one]]), 1]) for one in (image, others[at])
                )
                in_pixels = np.vstack([found.transforms[at], (0, 0, 1)])
                least = _ROUGHLY_ALIKE if found.inliers[at] < _MANY_INLIERS else -1
                transform = np.linalg.solve(theirs, in_pixels @ ours)
                matches.append(Partner(int(others[at]), transform, least))
        return matches
