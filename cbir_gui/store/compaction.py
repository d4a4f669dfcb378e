"""Giving back the space of removed images and of columns that are no longer used."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.errors import CbirError
from cbir_gui.lock import BusyError, locked
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.store.catalog import NUMBER, Catalog, Header, read_header, rewrite
from cbir_gui.store.columns import BLOCK_BYTES, SUFFIX, ColumnFile
from cbir_gui.store.index import Index
from cbir_gui.store.inverted_file import stray_files

#: The share of waste at which rewriting pays. Its cost for each removed image is then bounded.
WASTE = 0.1


def is_wasteful(catalog: Catalog) -> bool:
    return (
        _has_dead_rows(_used(catalog))
        or len(catalog.files) < (1 - WASTE) * catalog.entry_count
        or catalog.chunk_count > 200 + len(catalog.files) // 200
    )


def compact(index: Index, progress: OnProgress) -> None:
    """Rewrite the catalog, and the columns if they are worth it. Hold the writer's lock.

    Columns go into new files, so snapshots of the old ones stay as they are.
    """
    catalog = index.catalog
    used = _used(catalog)
    if not _has_dead_rows(used):
        used[:] = True
    renumbered = np.cumsum(used) - 1
    files = catalog.files.copy()
    files["slot"] = renumbered[files["slot"]]
    columns, row_slots = {}, {}
    for key, rows in index.rows.items():
        column, slots = catalog.header.columns[key], catalog.slots[key]
        if not used[slots].all():
            numbers = index.row_numbers(key)[used]
            numbers = numbers[numbers >= 0]
            column, slots = _copy(index.location, rows, numbers, progress), slots[numbers]
        if column.count:
            columns[key] = column
            row_slots[key] = renumbered[slots].astype(NUMBER)
    compacted = replace(catalog, files=files, contents=catalog.contents[used], slots=row_slots)
    rewrite(index.location, compacted, replace(catalog.header, columns=columns))


def sweep(location: Path) -> None:
    """Delete the column files that the catalog does not name. Hold the writer's lock.

    Windows refuses while one is mapped; a later sweep gets it.
    """
    with suppress(CbirError):
        for path in _strays(location, read_header(location)):
            with suppress(OSError):
                path.unlink()


def sweep_if_idle(index: Index) -> None:
    """Sweep if there is anything to sweep and no writer at work, who will do it."""
    if _strays(index.location, index.catalog.header):
        with suppress(BusyError, OSError), locked(index.location):
            sweep(index.location)


def _strays(location: Path, header: Header) -> list[Path]:
    named = {column.file for column in header.columns.values()}
    columns = [path for path in location.glob(f"*{SUFFIX}") if path.name not in named]
    return columns + stray_files(location, header.columns.values())


def _used(catalog: Catalog) -> Mask:
    used = np.zeros(len(catalog.contents), bool)
    used[catalog.files["slot"]] = True
    return used


def _has_dead_rows(used: Mask) -> bool:
    return bool(np.count_nonzero(~used) > WASTE * len(used))


def _copy(location: Path, rows: Array, numbers: Indices, progress: OnProgress) -> ColumnFile:
    column = ColumnFile.like(rows)
    step = max(1, BLOCK_BYTES // column.row_bytes)
    for first in range(0, len(numbers), step):
        progress(Progress("Reclaiming space", first, len(numbers)))
        column = column.append(location, rows[numbers[first : first + step]])
    return column
