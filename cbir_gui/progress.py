"""How long work reports its progress, and how it is stopped."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """``done`` of ``total`` steps of a stage such as "Indexing". A total of 0 is unknown."""

    stage: str
    done: int = 0
    total: int = 0


class Stopped(Exception):
    """Raised by a progress callback to stop the work that called it. Finished work is kept."""


OnProgress = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    """The callback for work that nobody watches."""
