"""Thumbnails that load when they are painted, newest request first, into a bounded cache."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QPixmapCache

from cbir_gui.arrays import Bytes
from cbir_gui.errors import CbirError
from cbir_gui.gui.work.images import to_qimage

#: No step is over 1.5 times the one before, so that scaling while painting stays sharp.
SIDES = (96, 128, 192, 256, 384, 512, 768)
CACHE_BYTES = 128 << 20
#: Older requests are for tiles that have scrolled away; one that is still visible asks again.
MOST_WAITING = 256
USUAL_ASPECT = 3 / 2
#: While more are coming, arrivals are announced together, since each costs a repaint.
BATCH_MS = 25

Source = Callable[[str, int], Bytes]
#: Gives a smaller picture at once, if it has one and the source would be slow.
StandIn = Callable[[str, int], Bytes | None]
#: A name and a long side.
Key = tuple[str, int]


class Thumbnails(QObject):
    """Ask with ``get`` while painting, and repaint on ``arrived``."""

    arrived = Signal()
    #: Files have changed, or ``aspect`` has, so what was painted may be wrong.
    outdated = Signal()
    failed = Signal(object)
    _loaded = Signal(object, int, object, int)

    def __init__(self, cache_bytes: int = CACHE_BYTES) -> None:
        super().__init__()
        self.size = 0
        #: How often ``get`` has had to make do. A view that adds to it waits for an arrival.
        self.misses = 0
        #: The width of a tile over its height.
        self.aspect = USUAL_ASPECT
        self._limit = cache_bytes
        self._source: Source | None = None
        self._stand_in: StandIn | None = None
        self._epoch = 0
        self._cache: OrderedDict[Key, QPixmap] = OrderedDict()
        self._stale: set[Key] = set()
        #: Tiles that show nothing yet come before those that could be sharper.
        self._empty: OrderedDict[Key, None] = OrderedDict()
        self._blurred: OrderedDict[Key, None] = OrderedDict()
        self._loading: set[Key] = set()
        self._wake = threading.Condition()
        self._closed = False
        self._batch = QTimer(self, singleShot=True, interval=BATCH_MS)
        self._batch.timeout.connect(self.arrived)
        self._loaded.connect(self._keep, Qt.ConnectionType.QueuedConnection)
        self.threads = [
            threading.Thread(target=self._serve, name="cbir-thumbnails", daemon=True)
            for _ in range(min(4, os.cpu_count() or 1))
        ]
        for thread in self.threads:
            thread.start()

    @property
    def busy(self) -> bool:
        with self._wake:
            return bool(self._empty or self._blurred or self._loading)

    def use(self, source: Source | None, stand_in: StandIn | None = None) -> None:
        """Forget everything, and load from another collection."""
        with self._wake:
            self._source, self._stand_in = source, stand_in
            self._epoch += 1
            self._empty.clear()
            self._blurred.clear()
            self._loading.clear()
        self._cache.clear()
        self._stale.clear()
        QPixmapCache.clear()
        self.size = 0

    def set_aspect(self, aspect: float) -> None:
        self.aspect = aspect
        self.outdated.emit()

    def refresh(self) -> None:
        """Files have changed: load each again when it is next painted."""
        self._stale = set(self._cache)
        self.outdated.emit()

    def get(self, name: str, long_side: float) -> QPixmap | None:
        """The best that there is so far, for a side in device pixels. Null if it is unreadable."""
        key = name, next((side for side in SIDES if side >= long_side), SIDES[-1])
        others = ((name, side) for side in reversed(SIDES))
        best = key if key in self._cache else next(filter(self._cache.__contains__, others), None)
        if best != key or key in self._stale:
            self.misses += 1
            self._request(key, self._blurred if best else self._empty)
        if best is None:
            return None
        self._cache.move_to_end(best)
        return self._cache[best]

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify_all()

    def _request(self, key: Key, queue: OrderedDict[Key, None]) -> None:
        with self._wake:
            if self._source is None or key in self._loading:
                return
            for earlier in self._empty, self._blurred:
                earlier.pop(key, None)
            queue[key] = None
            if len(queue) > MOST_WAITING:
                queue.popitem(last=False)
            self._wake.notify()

    def _serve(self) -> None:
        while self._load_next():
            pass

    def _load_next(self) -> bool:
        """A call of its own for each, so that an idle thread keeps no collection alive."""
        with self._wake:
            self._wake.wait_for(lambda: self._empty or self._blurred or self._closed)
            if self._closed or self._source is None:
                return not self._closed
            stand_in = self._stand_in if self._empty else None
            key, _ = (self._empty or self._blurred).popitem()
            self._loading.add(key)
            source, epoch = self._source, self._epoch
        outcome: QImage | Exception
        smaller = None
        try:
            smaller = stand_in(*key) if stand_in else None
            outcome = to_qimage(source(*key) if smaller is None else smaller)
        except Exception as error:
            outcome = error
        if not self._closed:
            side = key[1] if smaller is None else max(smaller.shape)
            self._loaded.emit(key, side, outcome, epoch)
        return True

    def _keep(self, asked: Key, side: int, outcome: QImage | Exception, epoch: int) -> None:
        if epoch != self._epoch:
            return
        key = asked[0], side
        pixmap = QPixmap.fromImage(outcome) if isinstance(outcome, QImage) else QPixmap()
        if key in self._cache:
            self.size -= _cost(self._cache.pop(key))
        self._cache[key] = pixmap
        self.size += _cost(pixmap)
        while self.size > self._limit:
            self.size -= _cost(self._cache.popitem(last=False)[1])
        self._stale.discard(key)
        with self._wake:
            self._loading.discard(asked)
        if key != asked:
            self._request(asked, self._blurred)
        # An unreadable file is in the Problems list; anything else is a fault of ours.
        if not isinstance(outcome, QImage | CbirError):
            self.failed.emit(outcome)
        if not self.busy:
            self._batch.stop()
            self.arrived.emit()
        elif not self._batch.isActive():
            self._batch.start()


def _cost(pixmap: QPixmap) -> int:
    return 1024 + 4 * pixmap.width() * pixmap.height()
