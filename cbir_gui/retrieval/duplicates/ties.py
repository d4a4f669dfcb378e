"""What binds a file to others, whatever it holds: links, sidecars and the rest of its shot."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cbir_gui.images.sidecars import is_sidecar, numbered_sidecars, sidecars_beside
from cbir_gui.locations import real_path
from cbir_gui.store.digests import digest_of, digest_of_file

_VIDEO_EXTENSIONS = (".mov", ".mp4")


@dataclass(frozen=True)
class Ties:
    inode: tuple[int, int] = (0, 0)
    is_link: bool = False
    is_linked_to: bool = False
    has_other_names: bool = False
    #: A RAW file with its JPEG beside it, or that JPEG.
    is_paired: bool = False
    #: A live photo is a still and a video of the same name.
    has_video: bool = False
    #: The hashes of its sidecars.
    sidecars: frozenset[int] = frozenset()

    @property
    def precedence(self) -> tuple[int, ...]:
        """Of identical files, one that has to stay anyway is the one to keep."""
        is_bound = self.is_linked_to or self.has_other_names
        merits = self.is_paired, self.has_video, is_bound, len(self.sidecars)
        return self.is_link, *(-merit for merit in merits)

    def why_it_stays(self, kept: "Ties", *, is_identical: bool) -> str:
        """Why removing the file would free nothing, or break or lose something, or ""."""
        if self.is_link:
            return "a link"
        if self.is_linked_to:
            return "a link's target"
        # Some network drives give every file the inode 0.
        if self.has_other_names or (self.inode[1] and self.inode == kept.inode):
            return "a hard link"
        if self.is_paired and not (kept.is_paired and is_identical):
            return "paired as RAW and JPEG"
        if self.has_video and not (kept.has_video and is_identical):
            return "paired with a video"
        return "own sidecar" if self.sidecars - kept.sidecars else ""


class TieFinder:
    """For one search, in which it lists each folder once. ``targets`` are those of all links."""

    def __init__(self, targets: set[str]) -> None:
        self._targets = targets
        self._beside = cache(_Beside.of)

    def ties(self, path: Path, status: os.stat_result, is_paired: bool) -> Ties:
        beside = self._beside(path.parent)
        return Ties(
            (status.st_dev, status.st_ino),
            path.is_symlink(),
            bool(self._targets) and real_path(path) in self._targets,
            status.st_nlink > 1,
            is_paired,
            path.stem.casefold() in beside.videos,
            beside.sidecar_digests(path),
        )


def sidecar_digests(picture: Path) -> frozenset[int]:
    return _Beside.of(picture.parent).sidecar_digests(picture)


def _digest(sidecar: str) -> int:
    """One that cannot be read is like no other."""
    with suppress(OSError):
        return digest_of_file(sidecar)
    return digest_of([os.fsencode(sidecar)])


@dataclass(frozen=True)
class _Beside:
    """What a folder holds beside its pictures. Of videos, it has the stems."""

    may_have_sidecars: bool
    numbered: dict[str, list[str]]
    videos: set[str]

    @classmethod
    def of(cls, folder: Path) -> "_Beside":
        try:
            names = set(os.listdir(folder))
        except OSError:
            return cls(True, {}, set())
        parts = (os.path.splitext(name.casefold()) for name in names)
        videos = {stem for stem, extension in parts if extension in _VIDEO_EXTENSIONS}
        return cls(any(map(is_sidecar, names)), numbered_sidecars(names), videos)

    def sidecar_digests(self, picture: Path) -> frozenset[int]:
        if not self.may_have_sidecars:
            return frozenset()
        numbered = self.numbered.get(picture.name, ())
        return frozenset(map(_digest, sidecars_beside(picture, numbered)))
