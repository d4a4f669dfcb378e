"""Numba's cache of compiled kernels, made safe against damage.

Numba trusts its files: a truncated one raises from every call of the kernel, and one with a
zeroed page is run as machine code. Here a file that is not as it was written counts as absent,
so the kernel is compiled and saved again.
"""

import pickle
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

#: Every file of the cache that this process has read or written.
used_files: set[Path] = set()


class CheckedCache(FunctionCache):  # type: ignore[misc]
    """Takes the place of the cache that ``numba.njit(cache=True)`` gives a function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp)

    def load_overload(self, signature: object, context: object) -> object:
        """Numba would first load its whole compiler, and SciPy: two fifths of a short command.

        Compiled code needs only the runtime, unless it hashes, as with a set or a dictionary.
        """
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        # A full disk costs the next process some time, and this one nothing.
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Code is stored with its checksum, and with its key, since a rebuilt index reuses names."""

    def save(self, key: Hashable, code: object) -> None:
        payload = self._dump((key, self._source_stamp, code))
        super().save(key, (zlib.crc32(payload), payload))

    def load(self, key: Hashable) -> object:
        with suppress(Exception):  # Unpickling meets damage with errors of every type.
            checksum, payload = super().load(key)
            if zlib.crc32(payload) == checksum:
                saved_key, source_stamp, code = pickle.loads(payload)
                if (saved_key, source_stamp) == (key, self._source_stamp):
                    return code
        return None

    def _load_index(self) -> dict[Hashable, str]:
        used_files.add(Path(self._index_path))
        with suppress(Exception):
            index: dict[Hashable, str] = super()._load_index()
            if set(index.values()) == {self._data_name(n + 1) for n in range(len(index))}:
                return index
        return {}

    def _data_path(self, name: str) -> str:
        path: str = super()._data_path(name)
        used_files.add(Path(path))
        return path
