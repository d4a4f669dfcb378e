"""What a few of a collection's pictures tell about all."""

import statistics
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from cbir_gui.arrays import Bytes
from cbir_gui.errors import CbirError
from cbir_gui.facade.base import OpenFolder
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.threads import limit_threads, thread_limit

TIMED_PICTURES = 5


@dataclass(frozen=True, eq=False)
class Preview:
    """A few of a collection's ``count`` pictures."""

    count: int
    pictures: tuple[Bytes, ...]
    #: How many of its folders are away.
    offline: int


class Sampling(OpenFolder):
    def preview(self, count: int, long_side: int) -> Preview:
        """Pictures from all over the index. Those of a folder that is away may be lacking."""
        names, pictures = self.snapshot().names, []
        for name in _spaced(names, count):
            with suppress(CbirError):
                pictures.append(self.stores.thumbnail(name, long_side))
        return Preview(len(names), tuple(pictures), len(self.offline_folders()))

    def seconds_to_compute(self, descriptor: Descriptor) -> float:
        """About how long one descriptor takes for all the pictures, whatever is stored."""
        names, seconds = self.snapshot().names, []
        for name in _spaced(names, TIMED_PICTURES):
            with suppress(CbirError):
                started = time.perf_counter()
                descriptor.row(load_picture(self.folder / name))
                seconds.append(time.perf_counter() - started)
        with limit_threads(self._jobs):
            # The median leaves out the first call, which loads kernels or a model.
            return statistics.median(seconds or [0.0]) * len(names) / thread_limit()


def _spaced(names: Sequence[str], count: int) -> list[str]:
    return sorted(names)[:: -(-len(names) // count) or 1]
