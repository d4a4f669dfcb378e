"""An index as it was at one commit: its catalog, with every sound column mapped."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.images.stamps import Stamp
from cbir_gui.images.walk import Problem
from cbir_gui.store.catalog import (
    FILE_NAME,
    REMOVED,
    Catalog,
    DamagedError,
    read_catalog,
    read_revision,
)
from cbir_gui.store.columns import SUFFIX, ColumnKey
from cbir_gui.store.inverted_file import InvertedFile


@dataclass(frozen=True, eq=False)
class Index:
    """Columns are mapped at once, because a writer may delete their files at any later time."""

    location: Path
    catalog: Catalog
    rows: Mapping[ColumnKey, Array]
    stamps: Mapping[ColumnKey, Stamp]
    catalog_damaged: bool = False

    @classmethod
    def load(cls, location: Path) -> "Index":
        """A damaged catalog reads as an empty one, and a damaged column as one never computed."""
        while (location / FILE_NAME).exists():
            try:
                catalog = read_catalog(location)
            except DamagedError:
                return cls(location, Catalog.empty(), {}, {}, catalog_damaged=True)
            columns = catalog.header.columns
            stamps = {key: column.settled_stamp(location) for key, column in columns.items()}
            mapped = {key: column.map(location) for key, column in columns.items()}
            sound = {key: rows for key, rows in mapped.items() if rows is not None}
            index = cls(location, catalog, sound, stamps)
            # A file that is gone is no damage if a writer has compacted the index meanwhile.
            if not index.damaged or index.is_current():
                return index
        lost = any(location.glob(f"*{SUFFIX}")) and not any(
            (location / name).exists() for name in (REMOVED, FILE_NAME)
        )
        return cls(location, Catalog.empty(), {}, {}, catalog_damaged=lost)

    @property
    def damaged(self) -> bool:
        return self.catalog_damaged or len(self.rows) < len(self.catalog.header.columns)

    @property
    def needs_repair(self) -> bool:
        """Also true of a sound file with a new stamp, which would be checked at every load."""
        columns = self.catalog.header.columns
        return self.damaged or any(self.stamps[key] != columns[key].stamp for key in columns)

    @property
    def problems(self) -> tuple[Problem, ...]:
        failures = self.catalog.failures
        return tuple(Problem(name, failures[name].reason) for name in sorted(failures))

    def is_current(self) -> bool:
        """Whether loading it again would give the same."""
        header = self.catalog.header
        if not (self.location / FILE_NAME).exists():
            return not header.revision
        try:
            revision = read_revision(self.location)
        except DamagedError:
            return self.catalog_damaged
        return revision == header.revision and all(
            column.settled_stamp(self.location) == self.stamps[key]
            for key, column in header.columns.items()
        )

    def row_numbers(self, key: ColumnKey) -> Indices:
        """For each slot, the number of its row in a column, or -1."""
        numbers = np.full(len(self.catalog.contents), -1, np.intp)
        if key in self.rows:
            numbers[self.catalog.slots[key]] = np.arange(len(self.rows[key]))
        return numbers

    def inverted_file(self, key: ColumnKey) -> InvertedFile:
        return InvertedFile(self.location, self.catalog.header.columns[key], self.rows[key])

    def complete(self, keys: Iterable[ColumnKey]) -> Mask:
        """For each file, whether it has a row in every one of these columns."""
        slots = np.ones(len(self.catalog.contents), bool)
        for key in keys:
            slots &= self.row_numbers(key) >= 0
        return np.asarray(slots[self.catalog.files["slot"]])
