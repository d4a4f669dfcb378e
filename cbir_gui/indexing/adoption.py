"""Taking rows from other indexes, so that a moved or copied collection is not computed again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from cbir_gui.errors import CbirError
from cbir_gui.images import decode
from cbir_gui.images.walk import Listing
from cbir_gui.indexing.changes import is_online, spread
from cbir_gui.indexing.reading import Reading, identify
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.store.catalog import Catalog, read_catalog
from cbir_gui.store.digests import positions
from cbir_gui.store.index import Index
from cbir_gui.store.indexes import index_locations
from cbir_gui.store.store import Store
from cbir_gui.store.writer import Content, Writer

STAGE = "Recognizing pictures"
#: Other indexes are looked at when this many files are new, or half of the collection.
WORTHWHILE = 64
SAMPLES = 16
BATCH_FILES, BATCH_SECONDS = 2048, 2.0


def adopt(
    store: Store, writer: Writer, listing: Listing, new: Sequence[int], progress: OnProgress
) -> bool:
    """Add those ``new`` files that another index knows, with all their rows. Say if any were."""
    if not new or len(new) < min(WORTHWHILE, len(listing.names) / 2):
        return False
    left = {listing.names[i]: (int(listing.sizes[i]), int(listing.mtimes[i])) for i in new}
    for location in index_locations():
        progress(Progress(STAGE))
        if location == store.location:
            continue
        try:
            if not _sample(store.folder, left, read_catalog(location)):
                continue
            donor = Index.load(location)
        except (CbirError, OSError):
            continue
        batch, committed = [], time.monotonic()
        for seen in _recognize(store.folder, dict(left), donor.catalog, progress):
            batch.append(seen)
            if len(batch) == BATCH_FILES or time.monotonic() - committed > BATCH_SECONDS:
                _take(writer, donor, batch, left)
                batch, committed = [], time.monotonic()
        _take(writer, donor, batch, left)
    return len(left) < len(new)


def _candidates(stamps: dict[str, tuple[int, int]], catalog: Catalog) -> list[str]:
    """The files that are as large as one in the catalog."""
    sizes = np.array([size for size, _ in stamps.values()], np.uint64)
    possible = positions(sizes, catalog.files["size"].astype(np.uint64)) >= 0
    return [name for name, wanted in zip(stamps, possible, strict=True) if wanted]


def _sample(folder: Path, stamps: dict[str, tuple[int, int]], catalog: Catalog) -> list[Reading]:
    """Those of a few files that the catalog knows."""
    if catalog.header.decoder != decode.DECODER_VERSION:
        return []
    names, known = _candidates(stamps, catalog), []
    for position in spread(len(names), SAMPLES):
        with suppress(OSError):
            seen, _ = identify(str(folder), names[position])
            if (catalog.contents["digest"] == seen.digest).any():
                known.append(seen)
    return known


def _recognize(
    folder: Path, stamps: dict[str, tuple[int, int]], catalog: Catalog, progress: OnProgress
) -> Iterator[Reading]:
    """The digest of each file that the catalog may know.

    If its folder is gone, and a sample bears out that this is it, then name, size and time tell,
    as they do within one index. Otherwise the file is read.
    """
    digests = catalog.contents["digest"][catalog.files["slot"]]
    files = {name: file for file, name in enumerate(catalog.names)}
    moved = not is_online(Path(catalog.header.folder), catalog.names) and all(
        seen.name in files and digests[files[seen.name]] == seen.digest
        for seen in _sample(folder, stamps, catalog)
    )
    names = _candidates(stamps, catalog)
    for done, name in enumerate(names):
        progress(Progress(STAGE, done, len(names)))
        file = files.get(name) if moved else None
        if file is not None and catalog.files[file].item()[:2] == stamps[name]:
            yield Reading(name, *stamps[name], int(digests[file]))
        else:
            with suppress(OSError):
                yield identify(str(folder), name)[0]


def _take(
    writer: Writer, donor: Index, batch: list[Reading], left: dict[str, tuple[int, int]]
) -> None:
    contents = donor.catalog.contents
    slots = positions(np.array([seen.digest for seen in batch], np.uint64), contents["digest"])
    for seen, slot in zip(batch, slots, strict=True):
        if slot >= 0:
            digest, taken, width, height = contents[slot].item()
            writer.add_content(Content(digest, width, height, taken))
            writer.add_file(seen.name, seen.size, seen.mtime, digest)
            writer.set_failure(seen.name, None)
            del left[seen.name]
    slots = slots[slots >= 0]
    for key, rows in donor.rows.items():
        if writer.fits(key, rows):
            numbers = donor.row_numbers(key)[slots]
            digests = contents["digest"][slots[numbers >= 0]]
            writer.add_rows(key, digests.tolist(), rows[numbers[numbers >= 0]])
    writer.commit()
