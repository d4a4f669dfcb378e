"""Listing and updating the folders of a collection one by one, and telling of them as of one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from cbir_gui.errors import CbirError
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.folder_set import listed_twice
from cbir_gui.images.walk import Listing, walk
from cbir_gui.indexing.coverage import searchable
from cbir_gui.indexing.folder_stores import FolderStores
from cbir_gui.indexing.update import Update
from cbir_gui.progress import OnProgress
from cbir_gui.store.store import Store

UpdateOne = Callable[[Store, Listing | None, OnProgress], Update]


@dataclass(frozen=True)
class CombinedListing(Listing):
    """The names and stamps of all ``parts``. An offline folder has those that its index knows."""

    parts: Sequence[Listing] = ()


def list_all(stores: FolderStores, progress: OnProgress) -> Listing:
    if not stores.folders.several:
        return walk(stores[0].folder, progress)
    parts, names, stamps, offline = [], list[str](), [], stores.look_for_offline()
    for (root, store), title in zip(stores.rooted(), stores.folders.titles, strict=True):
        parts.append(part := walk(store.folder, _in(title, progress)))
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
    listings = listing.parts if isinstance(listing, CombinedListing) else ()
    updates, notes, repeated, errors = [], list[str](), list[str](), []
    for number, (store, title) in enumerate(zip(stores, stores.folders.titles, strict=True)):
        try:
            one = update(store, listings[number] if listings else None, _in(title, progress))
        except CbirError as error:
            errors.append(error)
        else:
            updates.append(one)
            notes += about(store, one.notes)
            repeated += about(store, one.repeated)
    stores.look_for_offline()
    if errors:
        raise errors[0]
    computed = [descriptor for descriptor in descriptors if descriptor.computed]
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


def _in(title: str, progress: OnProgress) -> OnProgress:
    return lambda step: progress(replace(step, stage=f"{step.stage} ({title})"))
