"""Vectors computed elsewhere come in from an .npz file, and ours go out the same way."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cbir_gui.arrays import Floats, Indices
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features import registry
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.features.descriptors.imported import Imported
from cbir_gui.features.kernels.vector_distances import DISTANCES
from cbir_gui.images.path_matching import NameFinder
from cbir_gui.lock import locked
from cbir_gui.store.digests import Digests, positions
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.store.vector_sets import (
    VectorSet,
    load_vector_set,
    open_archive,
    save_vector_set,
    vector_set_distance,
    vector_set_file,
    vector_set_stamps,
    vectors_home,
    write_archive,
)


@dataclass(frozen=True)
class VectorImport:
    """``matched`` images of the collection got a vector from the file."""

    descriptor: Imported
    matched: int
    notes: tuple[str, ...]


class NamedVectors(NamedTuple):
    names: list[str]
    #: A row for each name.
    vectors: Floats


def imported_descriptors() -> dict[str, Descriptor]:
    """Vectors whose name a built-in descriptor has since taken get ``-imported`` added to it."""
    for name in filter(registry.is_built_in, vector_set_stamps()):
        if not (free := vector_set_file(f"{name}-imported")).exists():
            with suppress(OSError):
                vector_set_file(name).rename(free)
    return {
        name: Imported(name, distance=vector_set_distance(name)) for name in vector_set_stamps()
    }


def import_vectors(
    snapshot: Snapshot, file: Path, name: str, distance: str | None = None
) -> VectorImport:
    """Keep a file's ``vectors``, one for each of its ``paths``, as the descriptor ``name``.

    Vectors that other pictures already have under that name stay, and so does their distance
    unless another is given.
    """
    check_descriptor_name(
        name, "vectors", {*registry.names(), *vector_set_stamps().keys() - {name}}
    )
    if distance not in (None, *DISTANCES):
        raise UsageError(f"The distance is one of {', '.join(DISTANCES)}, not {distance!r}.")
    distance = distance or vector_set_distance(name)
    paths, vectors = _read(file)
    finder = NameFinder(snapshot.names, snapshot.roots)
    images = finder.find_all(paths)
    for row in np.flatnonzero(images < 0).tolist() if snapshot.roots else ():
        if (match := finder.find(paths[row])) and len(match.images) > 1 and not match.rerooted:
            both = " or ".join(snapshot.names[image] for image in match.images[:2])
            raise CbirError(f"{paths[row]!r} in {file} could be {both}. Give its full path.")
    found = np.flatnonzero(images >= 0)
    if not len(found):
        raise CbirError(f"No path in {file} is an indexed picture. The first is {paths[0]!r}.")
    _check_repeats(file, paths, images, vectors)
    digests, first = np.unique(snapshot.digests[images[found]], return_index=True)
    kept = _merge(name, digests, vectors[found[first]], distance)

    given = positions(snapshot.digests, digests) >= 0
    earlier = positions(snapshot.digests, kept) >= 0
    notes = []
    if unknown := len(paths) - len(found):
        example = paths[int(np.argmin(images))]
        notes.append(f"Paths that match no indexed picture: {unknown:,}, such as {example!r}.")
    if earlier.any():
        notes.append(f"Pictures that keep the vector of an earlier import: {earlier.sum():,}.")
    if without := np.count_nonzero(~given & ~earlier):
        notes.append(f"Pictures that have no vector: {without:,}.")
    return VectorImport(Imported(name, distance=distance), int(given.sum()), tuple(notes))


def export_vectors(snapshot: Snapshot, descriptor: Descriptor, file: Path) -> int:
    """Write ``paths`` and ``vectors`` in the order of the paths, and say how many."""
    if file.suffix.lower() != ".npz":
        raise UsageError(f"The name of a vectors file must end in .npz, which {file} does not.")
    names, vectors = vectors_of(snapshot, descriptor)
    write_archive(file, {"paths": np.array(names, str), "vectors": vectors})
    return len(names)


def vectors_of(snapshot: Snapshot, descriptor: Descriptor) -> NamedVectors:
    """Those of the pictures that have one, in the order of their names."""
    column = snapshot.column(descriptor)
    images = np.flatnonzero(column.present)
    if not len(images):
        raise CbirError(f"No picture has a vector of {descriptor.name} yet.")
    paths = np.array(list(snapshot.names.take(images)), str)
    order = np.argsort(paths)
    vectors = descriptor.vectors(column.rows[column.slots[images[order]]])
    return NamedVectors(paths[order].tolist(), vectors)


def remove_vectors(name: str) -> None:
    if name not in vector_set_stamps():
        raise UsageError(f"There are no imported vectors named {name!r}.")
    vector_set_file(name).unlink()


def check_descriptor_name(name: str, what: str, taken: Iterable[str]) -> None:
    """It also names a file, and some systems ignore the case of those."""
    if not re.fullmatch(r"[^\W_][\w.-]{0,47}", name):
        raise UsageError(
            f"{name!r} cannot name {what}. Use up to 48 letters, digits, dots, dashes and "
            "underscores, and start with a letter or a digit."
        )
    if name.casefold() in map(str.casefold, taken):
        raise UsageError(f"There is already a descriptor named {name}. Choose another name.")


def _read(file: Path) -> tuple[list[str], Floats]:
    with open_archive(file) as archive:
        if not {"paths", "vectors"} <= set(archive):
            held = ", ".join(map(repr, archive)) or "none"
            raise CbirError(f"{file} must hold the arrays 'paths' and 'vectors'. It has {held}.")
        paths, vectors = np.asarray(archive["paths"]), np.asarray(archive["vectors"])
    if paths.ndim != 1 or paths.dtype.kind not in "US" or not len(paths):
        raise CbirError(f"'paths' in {file} must be a list of one or more file names.")
    if vectors.dtype.kind not in "biuf":
        raise CbirError(f"'vectors' in {file} must be real numbers, not {vectors.dtype}.")
    if vectors.ndim != 2 or len(vectors) != len(paths) or not vectors.size:
        raise CbirError(
            f"'vectors' in {file} must have one row for each of its {len(paths):,} paths, "
            f"but its shape is {vectors.shape}."
        )
    names = [os.fsdecode(path) for path in paths.tolist()]
    with np.errstate(over="ignore"):
        vectors = np.ascontiguousarray(vectors, np.float32)
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        name = names[int(np.argmin(finite))]
        raise CbirError(f"The vector of {name!r} in {file} holds a NaN or an infinite value.")
    return names, vectors


def _check_repeats(file: Path, paths: list[str], images: Indices, vectors: Floats) -> None:
    first_rows: dict[int, int] = {}
    for row, image in enumerate(images.tolist()):
        first = first_rows.setdefault(image, row)
        if image >= 0 and first != row and not np.array_equal(vectors[first], vectors[row]):
            raise CbirError(f"{file} gives different vectors for {paths[row]!r}.")


def _merge(name: str, digests: Digests, vectors: Floats, distance: str) -> Digests:
    """Save new vectors with the earlier ones that they do not replace, and return the latter."""
    with locked(vectors_home(), lambda: None):
        earlier = load_vector_set(name)
        kept = positions(earlier.digests, digests) < 0
        if kept.any():
            if earlier.vectors.shape[1] != vectors.shape[1]:
                raise CbirError(
                    f"Other pictures have vectors named {name} of {earlier.vectors.shape[1]:,} "
                    f"values, not {vectors.shape[1]:,}. Choose another name, or remove those."
                )
            digests = np.concatenate([digests, earlier.digests[kept]])
            vectors = np.concatenate([vectors, earlier.vectors[kept]])
        save_vector_set(name, VectorSet(digests, vectors), distance)
    return earlier.digests[kept]
