"""Which sidecars go with a picture: those that describe no other file."""

import os
from collections import defaultdict
from itertools import filterfalse
from pathlib import Path

from cbir_gui.images.path_matching import folded
from cbir_gui.images.sidecars import belonging_to, is_sidecar, numbered_sidecars, sidecars_beside


class SidecarClaims:
    """It remembers what each name of a folder claims, so that a large one is worked out once.

    Claims ignore letter case, as the drives of Windows and macOS do.
    """

    def __init__(self) -> None:
        self._names: defaultdict[Path, set[str]] = defaultdict(set)
        #: For each folder and folded name of a sidecar, the files that it describes.
        self._claimants: dict[Path, dict[str, set[str]]] = {}
        self._numbered: dict[Path, dict[str, list[str]]] = {}

    def own(self, picture: Path) -> list[Path]:
        """As the folder is now. Any file can share one, such as the video of a live photo."""
        folder = picture.parent
        if folder in self._numbered and not self._beside(picture):
            return []
        names, beside = self._look_at(folder), self._beside(picture)
        claimants = self._claimants[folder]
        # A drive that ignores case answers to every spelling, but lists only one.
        spellings = {folded(name) for name in beside if name not in names}
        listed = {name for name in names if name in beside or _is_among(name, spellings)}
        return [
            picture.with_name(sidecar)
            for sidecar in sorted(listed)
            if claimants.get(folded(sidecar), set()) & names == {picture.name}
        ]

    def _beside(self, picture: Path) -> list[str]:
        numbered = self._numbered[picture.parent].get(picture.name, ())
        return [*map(os.path.basename, sidecars_beside(picture, numbered))]

    def _look_at(self, folder: Path) -> set[str]:
        names = set(os.listdir(folder))
        new, self._names[folder] = names - self._names[folder], names
        if folder not in self._claimants or new:
            self._numbered[folder] = numbered_sidecars(names)
        if folder not in self._claimants or any(map(is_sidecar, new)):
            self._claimants[folder] = {folded(name): set() for name in filter(is_sidecar, names)}
            new = names
        claimants, numbered = self._claimants[folder], self._numbered[folder]
        for name in filterfalse(is_sidecar, new if claimants else ()):
            for sidecar in (*belonging_to(name), *numbered.get(name, ())):
                claimants.get(folded(sidecar), set()).add(name)
        return names


def _is_among(name: str, spellings: set[str]) -> bool:
    return bool(spellings) and is_sidecar(name) and folded(name) in spellings
