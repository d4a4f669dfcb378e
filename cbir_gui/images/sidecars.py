"""Files beside a picture that describe it: XMP from photo editors, JSON from Google Takeout."""

import json
import os
import re
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from cbir_gui.images.formats.dates import xmp_date

#: A folder without such a name, in any letter case, has no sidecars.
SIDECAR_EXTENSIONS = (".xmp", ".json")

#: These have no date, but hold the edits of Apple Photos, RawTherapee, ART, DxO, ON1 and Adobe.
_EDIT_EXTENSIONS = (".aae", ".AAE", ".pp3", ".out.pp3", ".arp", ".dop", ".on1", ".acr")
_NUMBERED = re.compile(r"(.+)_\d{2,}(\.[^.]+)\.xmp", re.IGNORECASE | re.DOTALL)

_SUPPLEMENT = ".supplemental-metadata"
# Takeout cuts a name to this length before it adds a copy's number and ".json".
_LONGEST_NAME = 46
# An edited picture has no file of its own. The word is in the language of the account.
_EDITED = """edited effects smile mix bearbeitet bewerkt editado editat edytowane modificato
    modifié modifie\u0301 muokattu redigerad redigeret redigert upraveno изменено 編集済み
    已修改 수정됨"""
_TAKEOUT_STEM = re.compile(
    rf"(.*?)(?:-(?:{'|'.join(_EDITED.split())}))?(\(\d+\))?", re.IGNORECASE | re.DOTALL
)
# Dates come early in a sidecar. A data set's annotations of the same name can be huge.
_MOST_BYTES = 1 << 20


def sidecars_of(name: str, siblings: Container[str]) -> list[str]:
    """The names among ``siblings`` that describe the picture ``name``, the most specific first.

    Pictures can share one: a RAW and its JPEG, or an original and its edit from Takeout.
    """
    return [each for each in dict.fromkeys(_possible_names(name)) if each in siblings]


def belonging_to(name: str) -> list[str]:
    """Every name under which a file would belong to the picture ``name``, whatever it holds."""
    stems = name, os.path.splitext(name)[0]
    edits = (stem + extension for stem in stems for extension in _EDIT_EXTENSIONS)
    return [*dict.fromkeys((*_possible_names(name), *edits))]


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SIDECAR_EXTENSIONS + _EDIT_EXTENSIONS)


def numbered_sidecars(names: Collection[str]) -> dict[str, list[str]]:
    """Those of each picture in a folder: darktable keeps a second edit of ``a.jpg`` in
    ``a_01.jpg.xmp``. Beside a picture ``a_01.jpg``, that file is its own.
    """
    found: dict[str, list[str]] = {}
    for parts in filter(None, map(_NUMBERED.fullmatch, filter(is_sidecar, names))):
        if os.path.splitext(parts[0])[0] not in names:
            found.setdefault(parts[1] + parts[2], []).append(parts[0])
    return found


def sidecars_beside(picture: os.PathLike[str], numbered: Iterable[str]) -> list[str]:
    """The paths of those that are there now. Only a listing shows the ``numbered`` ones."""
    folder, name = os.path.split(picture)
    paths = (os.path.join(folder, each) for each in (*belonging_to(name), *numbered))
    return [path for path in paths if os.path.isfile(path)]


def sidecar_date(path: str) -> float | None:
    """When a sidecar says that the picture was taken, on the wall clock as if it were UTC."""
    folder, name = os.path.split(path)
    for each in _possible_names(name):
        sidecar = os.path.join(folder, each)
        if os.path.isfile(sidecar) and (date := _date_in(sidecar)) is not None:
            return date
    return None


def _possible_names(name: str) -> Iterator[str]:
    stem, extension = os.path.splitext(name)
    yield from (f"{name}.xmp", f"{name}.XMP", f"{stem}.xmp", f"{stem}.XMP")
    yield from _takeout_names(stem, extension, "")
    parts = _TAKEOUT_STEM.fullmatch(stem)
    if parts and parts[1] != stem:
        yield from _takeout_names(parts[1], extension, parts[2] or "")
        # The number may be part of the name under which the original was uploaded.
        if parts[2] and parts[1] + parts[2] != stem:
            yield from _takeout_names(parts[1] + parts[2], extension, "")


def _takeout_names(stem: str, extension: str, number: str) -> Iterator[str]:
    """The second ``a.jpg`` of an album is ``a(1).jpg``, and its sidecar ``a.jpg(1).json``."""
    whole = stem + extension + _SUPPLEMENT
    for length in (*range(len(whole), len(stem + extension) - 1, -1), len(stem), _LONGEST_NAME):
        yield f"{whole[:length]}{number}.json"


def _date_in(sidecar: str) -> float | None:
    # A sidecar that cannot be read costs the picture no more than its date.
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        with open(sidecar, "rb") as file:
            data = file.read(_MOST_BYTES)
        if not sidecar.endswith(".json"):
            return xmp_date(data)
        if instant := int(json.loads(data)["photoTakenTime"]["timestamp"]):
            # Takeout keeps no time zone, so this computer's stands in, as for a file's own time.
            return datetime.fromtimestamp(instant).replace(tzinfo=UTC).timestamp()
    return None
