"""Taking rows from other indexes, so that a moved or copied collection is not computed again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from cbir_gui.errors import CbirError
from cbir_gui.images import decode
from cbir_gui.images.stamps import Stamp
from cbir_gui.images.walk import Listing
from cbir_gui.indexing.offline import is_online
from cbir_gui.indexing.pairing import spread
from cbir_gui.indexing.reading import Reading, identify
from cbir_gui.indexing.workers import TICK_SECONDS
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.store.catalog import Catalog, read_catalog
from cbir_gui.store.digests import positions
from cbir_gui.store.index import Index
from cbir_gui.store.index_folders import index_locations
from cbir_gui.store.store import Store
from cbir_gui.store.thumbnail_cache import Keeper
from cbir_gui.store.writer import Content, Writer

STAGE = "Recognizing pictures"
#: Other indexes are looked at when this many files are new, or half of the collection.
WORTHWHILE = 64
SAMPLES = 16
BATCH_FILES = 2048

Stamps = dict[str, Stamp]


def adopt(
    store: Store, writer: Writer, listing: Listing, new: Sequence[int], progress: OnProgress
) -> bool:
    """Add those ``new`` files that another index knows, with rows and thumbnails. Say if any."""
    others = [location for location in index_locations() if location != store.location]
    if not others or not new or len(new) < min(WORTHWHILE, len(listing.names) / 2):
        return False
    left = {listing.names[i]: Stamp.at(listing.stamps, i) for i in new}
    for location in others:
        progress(Progress(STAGE))
        try:
            catalog = read_catalog(location)
            alike = _of_known_size(left, catalog)
            sample = _sample(store.folder, list(alike))
            if not any(seen.digest in catalog.contents["digest"] for seen in sample):
                continue
            donor = _Donor(Index.load(location))
        except (CbirError, OSError):
            continue
        batch, ticked = [], time.monotonic()
        for done, seen in enumerate(donor.identify(store.folder, alike, sample)):
            batch.append(seen)
            if len(batch) == BATCH_FILES:
                donor.give(writer, batch, left)
                batch = []
            if time.monotonic() - ticked > TICK_SECONDS:
                progress(Progress(STAGE, done, len(alike)))
                ticked = time.monotonic()
        donor.give(writer, batch, left)
    return len(left) < len(new)


class _Donor:
    """Another index, which knows some of the same pictures."""

    def __init__(self, index: Index) -> None:
        self._index, self._catalog = index, index.catalog
        self._files = {name: file for file, name in enumerate(index.catalog.names)}
        digests = index.catalog.contents["digest"]
        self._slots = {int(digest): slot for slot, digest in enumerate(digests)}
        self._row_numbers = {key: index.row_numbers(key) for key in index.rows}

    def identify(self, folder: Path, stamps: Stamps, sample: list[Reading]) -> Iterator[Reading]:
        """Each file with its digest.

        If the donor's folder is gone, and the sample bears out that this is it, then name and
        stamp tell what a file holds, as they do within one index. Otherwise it is read.
        """
        moved = not is_online(Path(self._catalog.header.folder), self._catalog.names) and all(
            self._recall(seen.name, seen.stamp) in (None, seen) for seen in sample
        )
        for name, stamp in stamps.items():
            with suppress(OSError):
                recalled = self._recall(name, stamp) if moved else None
                yield recalled or identify(str(folder), name)[0]

    def give(self, writer: Writer, batch: list[Reading], left: Stamps) -> None:
        """Commit the files that it knows, and strike them off ``left``."""
        contents, slots = self._catalog.contents, []
        for seen in batch:
            if seen.digest in self._slots:
                slot = self._slots[seen.digest]
                digest, taken, width, height, revision = contents[slot].item()
                # Rows of an earlier decoder are reviewed with their content, or not at all.
                if digest not in writer.slots or revision == decode.DECODER_REVISION:
                    slots.append(slot)
                writer.add_content(Content(digest, width, height, taken, revision))
                writer.add_file(seen.name, seen.stamp, digest)
                writer.set_failure(seen.name, None)
                del left[seen.name]
        for key, rows in self._index.rows.items():
            if writer.fits(key, rows):
                numbers = self._row_numbers[key][slots]
                digests = contents["digest"][slots][numbers >= 0]
                writer.add_rows(key, digests.tolist(), rows[numbers[numbers >= 0]])
        writer.commit()
        Keeper(writer.location).copy(self._index.location, contents["digest"][slots].tolist())

    def _recall(self, name: str, stamp: Stamp) -> Reading | None:
        file = self._files.get(name)
        if file is None or self._catalog.stamp(file) != stamp:
            return None
        return Reading(name, stamp, self._catalog.digest(file))


def _of_known_size(stamps: Stamps, catalog: Catalog) -> Stamps:
    """The only files that need to be hashed to see whether a catalog knows them."""
    if catalog.header.decoder != decode.DECODER_VERSION:
        return {}
    sizes = np.array([stamp.size for stamp in stamps.values()], np.uint64)
    known = positions(sizes, catalog.files["size"].astype(np.uint64)) >= 0
    return {name: stamps[name] for name, wanted in zip(stamps, known, strict=True) if wanted}


def _sample(folder: Path, names: list[str]) -> list[Reading]:
    sample = []
    for position in spread(len(names), SAMPLES):
        with suppress(OSError):
            sample.append(identify(str(folder), names[position])[0])
    return sample
