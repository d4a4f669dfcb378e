"""Listing and updating the folders of a collection one by one, and telling of them as of one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, starmap

import numpy as np

from cbir_gui.errors import CbirError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.folder_set import listed_twice
from cbir_gui.images.walk import Listing, walk
from cbir_gui.indexing.coverage import searchable
from cbir_gui.indexing.folder_stores import FolderStores
from cbir_gui.indexing.run import STAGE as INDEXING
from cbir_gui.indexing.update import Update
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.store.store import Store
from cbir_gui.store.writer import writing

UpdateOne = Callable[[Store, Listing | None, OnProgress], Update]


@dataclass(frozen=True)
class CombinedListing(Listing):
    """The names and stamps of all ``parts``. An offline folder has those that its index knows."""

    parts: Sequence[Listing] = ()


def list_all(stores: FolderStores, progress: OnProgress) -> Listing:
    if not stores.folders.several:
        return walk(stores[0].folder, progress)
    offline, parts = stores.look_for_offline(), _walk(stores, progress)
    names, stamps = list[str](), []
    for (root, store), part in zip(stores.rooted(), parts, strict=True):
        if not part.names and store.folder in offline:
            part = Listing(store.snapshot().names, store.snapshot().stamps())
        names += (root + name for name in part.names)
        stamps.append(part.stamps)
    joined, owners = np.concatenate(stamps), np.arange(len(parts)).repeat([*map(len, stamps)])
    once = ~listed_twice(names, joined, owners)
    return CombinedListing([*compress(names, once.tolist())], joined[once], parts=parts)


def update_all(
    stores: FolderStores,
    descriptors: Sequence[Descriptor],
    update: UpdateOne,
    listing: Listing | None,
    progress: OnProgress,
) -> Update:
    """A folder that fails does not keep the others from their turn."""
    if not stores.folders.several:
        return update(stores[0], listing, progress)
    listings = listing.parts if isinstance(listing, CombinedListing) else _walk(stores, progress)
    computed = [descriptor for descriptor in descriptors if descriptor.computed]
    turns = [*zip(stores, listings, strict=True)]
    for store, own in turns[1:]:
        _announce(store, own, progress)
    updates, notes, repeated, errors = [], list[str](), list[str](), []
    count = _Count(computed, progress)
    for number, ((store, own), title) in enumerate(zip(turns, stores.folders.titles, strict=True)):
        try:
            one = update(store, own, count.turn(title, turns[number + 1 :]))
        except CbirError as error:
            errors.append(error)
        else:
            updates.append(one)
            notes += about(store, one.notes)
            repeated += about(store, one.repeated)
    stores.look_for_offline()
    if errors:
        raise errors[0]
    return Update(
        images=int(searchable(stores.snapshot(), computed).sum()),
        computed=sum(one.computed for one in updates),
        removed=sum(one.removed for one in updates),
        problems=stores.problems(),
        offline=any(one.offline for one in updates),
        notes=tuple(notes),
        unreachable=sum(one.unreachable for one in updates),
        left_out=dict(sum((Counter(one.left_out) for one in updates), Counter()).most_common()),
        in_the_cloud=sum(one.in_the_cloud for one in updates),
        repeated=tuple(repeated),
    )


def about(store: Store, notes: Iterable[str]) -> list[str]:
    """Notes that say which of several folders they are about."""
    return [f"{store.folder}: {note}" for note in notes]


def _walk(stores: FolderStores, progress: OnProgress) -> list[Listing]:
    titled = zip(stores, stores.folders.titles, strict=True)
    return [walk(store.folder, _in(title, progress)) for store, title in titled]


def _announce(store: Store, listing: Listing, progress: OnProgress) -> None:
    """A new folder's pictures count as not indexed yet while it waits for its turn."""
    with suppress(CbirError):  # It is raised again in its turn.
        if listing.names and not len(store.snapshot()) and not store.problems():
            with writing(store, progress) as writer:
                if not writer.waited:
                    writer.unread = set(listing.names)
                    writer.commit()


class _Count:
    """Counts the pictures of all folders as one run, so that the time left is all that is left."""

    def __init__(self, descriptors: Sequence[Descriptor], progress: OnProgress) -> None:
        self._descriptors, self._progress = descriptors, progress
        self._done = 0

    def turn(self, title: str, later: Sequence[tuple[Store, Listing]]) -> OnProgress:
        before = self._done
        after = cache(lambda: sum(starmap(self._lacking, later)))

        def report(step: Progress) -> None:
            if step.stage == INDEXING:
                self._done = before + step.done
                self._progress(Progress(INDEXING, self._done, before + step.total + after()))
            else:
                _in(title, self._progress)(step)

        return report

    def _lacking(self, store: Store, listing: Listing) -> int:
        """A guess, in which no file was edited, and no other index knows any."""
        with suppress(CbirError):
            done = searchable(store.snapshot(), self._descriptors).sum() + len(store.problems())
            return max(0, len(listing.names) - int(done))
        return 0


def _in(title: str, progress: OnProgress) -> OnProgress:
    return lambda step: progress(replace(step, stage=f"{step.stage} ({title})"))
