"""Small pictures: those that indexing has kept, or else made on first use."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from cbir_gui.arrays import Bytes
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.file_flags import IN_THE_CLOUD, is_in_the_cloud
from cbir_gui.images.stamps import Stamp
from cbir_gui.store import thumbnail_cache as cache
from cbir_gui.store.store import Store
from cbir_gui.store.trust import Trust

#: A file past this size is so slow to decode that its thumbnail should serve every usual view.
SLOW_BYTES, USUAL_SIDE = 500_000, 256
#: One under this size decodes as quickly as its thumbnail would, so only a small one is kept,
#: for when the folder is offline.
QUICK_BYTES, BROWSING_SIDE = 60_000, 128


def thumbnail(store: Store, name: str, long_side: int) -> Bytes:
    """A picture of at most ``long_side``. If its file is offline, the best one that is kept."""
    try:
        image = _full_sized(store, name, long_side)
    except UnreadableImageError as error:
        if not error.retry:
            raise
        kept = _made(store, name, cache.SIDES[::-1], None), _indexed(store, name, None, long_side)
        if not any(kept):
            raise
        image = max(filter(None, kept), key=lambda one: one.width)
    image.thumbnail((long_side, long_side), Image.Resampling.BICUBIC)
    return np.asarray(image)


def stand_in(store: Store, name: str, long_side: int) -> Bytes | None:
    """A smaller picture to show meanwhile, if ``thumbnail`` would have to decode the file."""
    stamp = _stamp(store.folder / name)
    if stamp is None or stamp.size < QUICK_BYTES:
        return None
    if any(cache.file_of_name(store.location, name, side).exists() for side in _sides(long_side)):
        return None
    image = _indexed(store, name, stamp, long_side)
    return np.asarray(image) if image and max(image.size) < long_side else None


def _full_sized(store: Store, name: str, long_side: int) -> Image.Image:
    source, sides = store.folder / name, _sides(long_side)
    if is_in_the_cloud(source):
        raise UnreadableImageError(IN_THE_CLOUD, retry=True)
    stamp = _stamp(source)
    is_quick = stamp is not None and stamp.size < QUICK_BYTES
    if not sides or (is_quick and long_side > BROWSING_SIDE):
        return Image.fromarray(decode(source, long_side, preview=True).rgb)
    if image := _made(store, name, sides, stamp):
        return image
    image = None if is_quick else _indexed(store, name, stamp, long_side)
    if image and max(image.size) >= long_side:
        return image
    side = max(sides[0], USUAL_SIDE) if stamp and stamp.size > SLOW_BYTES else sides[0]
    image = Image.fromarray(decode(source, side, preview=True).rgb)
    cache.write(cache.file_of_name(store.location, name, side), image, stamp or Stamp())
    return image


def _sides(long_side: int) -> list[int]:
    return [side for side in cache.SIDES if side >= long_side]


def _made(store: Store, name: str, sides: Iterable[int], stamp: Stamp | None) -> Image.Image | None:
    """The first that an earlier use has left. Without a stamp, of any version of the file."""
    files = (cache.file_of_name(store.location, name, side) for side in sides)
    images = filter(None, map(cache.read, files))
    return next((one for one in images if not stamp or _shows(one, stamp, store.trust)), None)


def _indexed(store: Store, name: str, stamp: Stamp | None, long_side: int) -> Image.Image | None:
    """The one that indexing has kept, unless the file has changed since."""
    snapshot = store.snapshot()
    image = snapshot.find(name)
    if image is None or (stamp and not store.trust.same(snapshot.stamp(image), stamp)):
        return None
    file = cache.file_of_content(store.location, int(snapshot.digests[image]))
    return cache.read(file, long_side)


def _stamp(source: Path) -> Stamp | None:
    """None for a file that is out of reach."""
    with suppress(OSError):
        if any(stamp := Stamp.of(source)):
            return stamp
    return None


def _shows(image: Image.Image, stamp: Stamp, trust: Trust) -> bool:
    """Whether a thumbnail was made from the version of its file that has this stamp."""
    try:
        return trust.same(Stamp(*map(int, image.info["comment"].split())), stamp)
    except (KeyError, ValueError, TypeError):
        return False
