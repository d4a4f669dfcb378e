"""The pictures that can be browsed, which are known long before they are indexed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cbir_gui.images.walk import Listing, natural_order


@dataclass(frozen=True, eq=False)
class Pictures:
    """Names in the order in which people expect them, each with its date."""

    names: Sequence[str]
    dates: NDArray[np.float64]
    #: Every folder that has pictures at or under it.
    subfolders: tuple[str, ...]

    @classmethod
    def sorted(cls, names: Sequence[str], dates: NDArray[np.float64]) -> "Pictures":
        names = list(names)
        order = natural_order(names)
        ordered = [names[image] for image in order.tolist()]
        subfolders: dict[str, None] = {}
        for folder in {name.rpartition("/")[0]: None for name in ordered}:
            steps = folder.split("/") if folder else []
            subfolders.update(("/".join(steps[: end + 1]), None) for end in range(len(steps)))
        return cls(ordered, dates[order], tuple(subfolders))

    @classmethod
    def listed(cls, listing: Listing) -> "Pictures":
        """Until a file has been read, its date is the local time at which it was modified."""
        return cls.sorted(listing.names, listing.mtimes / 1e9 + time.localtime().tm_gmtoff)
