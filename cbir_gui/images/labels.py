"""Class labels of a collection: from subfolders, numbered files, name prefixes or a CSV file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cbir_gui.errors import CbirError

WANG_CLASSES = (
    "people",
    "beach",
    "buildings",
    "buses",
    "dinosaurs",
    "elephants",
    "flowers",
    "horses",
    "mountains",
    "food",
)
WANG_CLASS_SIZE = 100
_WANG_NAME = re.compile(r"(0|[1-9][0-9]{0,2})\.[a-zA-Z]+")


@dataclass(frozen=True)
class Labels:
    """``classes`` holds, for each image, an index into ``names``, or -1 if it has no label."""

    kind: str
    description: str
    names: tuple[str, ...]
    classes: NDArray[np.int32]
    notes: tuple[str, ...] = ()


def read_labels(folder: Path, names: Sequence[str], source: str = "auto") -> Labels:
    """The labels of the images ``names`` in ``folder``."""
    flat = all(_WANG_NAME.fullmatch(name) for name in names)
    if source in ("auto", "numbered") and flat and len(names) >= 990:
        classes = np.array([int(name.split(".")[0]) // 100 for name in names], dtype=np.int32)
        return Labels("numbered", "10 classes from the numbered WANG layout", WANG_CLASSES, classes)
    tops = [name.partition("/")[0] if "/" in name else None for name in names]
    found = sorted({top for top in tops if top})
    if source in ("auto", "subfolders") and len(found) > 1:
        index = {name: number for number, name in enumerate(found)}
        classes = np.array([index[top] if top else -1 for top in tops], dtype=np.int32)
        return Labels("subfolders", f"{len(found)} classes from subfolders", tuple(found), classes)
    if source in ("auto", "none"):
        return Labels("none", "no labels", (), np.full(len(names), -1, dtype=np.int32))
    raise CbirError(f"No labels can be read from {source}")
