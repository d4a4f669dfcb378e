"""How Numba finds a kernel's place in the cache, inside the stand-alone bundle."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import UserProvidedCacheLocator

_CONTENTS = Path(__file__).parent


class BundleLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Goes by the source files that the bundle carries, as Numba does outside a bundle."""

    @classmethod
    def from_function(cls, function: Callable[..., object], file: str) -> Any:
        # Bundled code has relative file names, which would make the working folder matter.
        return super().from_function(function, str(_CONTENTS / file))

    def get_source_stamp(self) -> bytes:
        # Numba would go by the executable, and each of the two would discard the other's work.
        return hashlib.sha256(Path(self._py_file).read_bytes()).digest()
