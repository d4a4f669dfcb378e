"""The indexes of a collection's folders, one each, read as one."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cbir_gui.arrays import Bytes
from cbir_gui.images.decode import decode
from cbir_gui.images.folder_set import Folders
from cbir_gui.images.walk import Problem
from cbir_gui.indexing.offline import is_online
from cbir_gui.store.combined_snapshot import CombinedSnapshot, FolderPart
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnails import stand_in, thumbnail


class FolderStores:
    """In the order of ``folders.paths``. Any thread may call its methods."""

    def __init__(self, typed: Sequence[Path]) -> None:
        self.folders = Folders.of(*typed)
        # Each is opened as it was typed, also one that another includes: a slip is reported.
        opened = {store.folder: store for store in map(Store, typed)}
        self._stores = [opened[folder] for folder in self.folders.paths]
        self._guard = threading.Lock()
        self._offline: tuple[Path, ...] | None = None
        self._combined: tuple[list[FolderPart], Snapshot] | None = None

    def __iter__(self) -> Iterator[Store]:
        return iter(self._stores)

    def __getitem__(self, number: int) -> Store:
        return self._stores[number]

    def rooted(self) -> Iterator[tuple[str, Store]]:
        """Each store, with what turns a name in its folder into one in the collection."""
        return zip(self.folders.roots or [""], self._stores, strict=True)

    def holder(self, name: str) -> tuple[Store, str] | None:
        """The store of a picture's folder, and the name that it has there."""
        found = self.folders.split(name)
        return None if found is None else (self._stores[found[0]], found[1])

    def thumbnail(self, name: str, long_side: int) -> Bytes:
        held = self.holder(name)
        return thumbnail(*held, long_side) if held else decode(name, long_side, preview=True).rgb

    def stand_in(self, name: str, long_side: int) -> Bytes | None:
        held = self.holder(name)
        return stand_in(*held, long_side) if held else None

    def look_for_offline(self) -> tuple[Path, ...]:
        """The folders that are offline now."""
        self._offline = offline = tuple(store.folder for store in self if is_offline(store))
        return offline

    def snapshot(self) -> Snapshot:
        """The same object for as long as no index changes, and no folder is seen to go or return.

        It does not look again by itself: a drive that does not answer would hold up every search.
        """
        if not self.folders.several:
            return self._stores[0].snapshot()
        offline = self.look_for_offline() if self._offline is None else self._offline
        parts = [
            FolderPart(root, store.snapshot(), store.folder not in offline)
            for root, store in self.rooted()
        ]
        with self._guard:
            if self._combined is None or self._combined[0] != parts:
                self._combined = parts, CombinedSnapshot(self.folders, parts)
            return self._combined[1]

    def problems(self) -> tuple[Problem, ...]:
        return tuple(
            replace(problem, path=root + problem.path)
            for root, store in self.rooted()
            for problem in store.problems()
        )

    def close(self) -> None:
        self._combined = None
        for store in self._stores:
            store.close()


def is_offline(store: Store) -> bool:
    """Whether a folder shows none of the pictures that its index knows."""
    names = store.snapshot().names
    return len(names) > 0 and not is_online(store.folder, names)
