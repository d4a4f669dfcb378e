"""What differs between a folder's listing and its index."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Indices
from cbir_gui.images import decode
from cbir_gui.images.walk import Listing
from cbir_gui.store.catalog import Catalog, Failure
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.index import Index


@dataclass(frozen=True)
class Changes:
    """``to_read`` and ``new``, which is part of it, are positions in the listing."""

    to_read: Indices
    new: Indices
    gone: list[str]
    #: Problems to record, or to clear.
    failures: dict[str, Failure | None]
    outdated: list[ColumnKey]

    def __bool__(self) -> bool:
        return bool(len(self.to_read) or self.gone or self.failures or self.outdated)


def find_changes(index: Index, listing: Listing, keys: Collection[ColumnKey]) -> Changes:
    """Size and modification time decide whether a file has changed."""
    catalog = index.catalog
    if catalog.header.decoder != decode.DECODER_VERSION:
        catalog = Catalog.empty()
    unlisted = {name: file for file, name in enumerate(catalog.names)}
    files = np.array([unlisted.pop(name, -1) for name in listing.names], np.intp)
    known = files >= 0
    done = known.copy()
    if known.any():
        stored = catalog.files.take(files)
        done &= (stored["size"] == listing.sizes) & (stored["mtime"] == listing.mtimes)
        done &= index.complete(keys)[files]

    unreadable = {problem.path: Failure(problem.reason) for problem in listing.unreadable}
    versions = {key.name: key.version for key in keys}
    stale = dict(catalog.failures)
    for position, name in enumerate(listing.names if stale else ()):
        if failure := stale.pop(name, None):
            stamp = listing.sizes[position], listing.mtimes[position]
            if not failure.retry and stamp == (failure.size, failure.mtime):
                done[position] = True
            elif done[position] and failure.descriptor in {"", *versions}:
                stale[name] = failure
    failures: dict[str, Failure | None] = {
        name: None for name in stale if not _lies_in(name, unreadable)
    }
    failures |= {name: now for name, now in unreadable.items() if catalog.failures.get(name) != now}
    return Changes(
        to_read=np.flatnonzero(~done),
        new=np.flatnonzero(~done & ~known),
        gone=[name for name in unlisted if not _lies_in(name, unreadable)],
        failures=failures,
        outdated=[
            k for k in catalog.header.columns if versions.get(k.name, k.version) != k.version
        ],
    )


def is_online(folder: Path, names: Sequence[str]) -> bool:
    """Whether any of some listed files is there. The mount point of an unplugged drive is empty."""
    return any(os.path.exists(folder / names[position]) for position in spread(len(names), 32))


def spread(count: int, most: int) -> Iterator[int]:
    """At most ``most`` of the numbers below ``count``, evenly spaced."""
    taken = min(count, most)
    return (step * count // taken for step in range(taken))


def _lies_in(name: str, folders: Collection[str]) -> bool:
    while folders and name:
        if name in folders:
            return True
        name = name.rpartition("/")[0]
    return "" in folders
