"""How well duplicates are found: edited copies planted among the photographs of corel5k."""

import itertools
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from cbir_gui import Collection
from tests.lookalikes import EDITS, edited


@dataclass(frozen=True)
class Planted:
    copies: int
    #: The share of the planted copies that are in their source's group.
    recall: float
    pairs: int
    #: The share of the reported pairs that come from one source. Duplicates that the data set
    #: already holds count against it.
    precision: float
    missed_by_edit: dict[str, int]
    other_pairs: list[tuple[str, str]]


def measure(data, sources=500, copies_each=3, distractors=None, seed=0):
    """Plant copies of ``sources`` photographs among all the others, or ``distractors`` of them."""
    random = np.random.default_rng(seed)
    files = sorted(Path(data, "corel5k").glob("*/*"))
    files = [files[i] for i in random.permutation(len(files))]
    files = files if distractors is None else files[: sources + distractors]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source_of, edit_of = {}, {}
        for number, file in enumerate(files):
            source = f"{file.parent.name}-{file.name}"
            shutil.copyfile(file, folder / source)
            source_of[source] = source
            for edit in random.permutation(list(EDITS))[: copies_each * (number < sources)]:
                with Image.open(file) as image:
                    content, extension = edited(image.convert("RGB"), edit)
                name = f"{source} {edit}.{extension}"
                (folder / name).write_bytes(content)
                source_of[name], edit_of[name] = source, str(edit)
        groups = [[copy.name for copy in group] for group in Collection(folder).duplicates()]

    found = {name for group in groups for name in group if source_of[name] in group}
    missed = Counter(edit for name, edit in edit_of.items() if name not in found)
    pairs = [pair for group in groups for pair in itertools.combinations(group, 2)]
    others = [(first, second) for first, second in pairs if source_of[first] != source_of[second]]
    recall, precision = 1 - missed.total() / len(edit_of), 1 - len(others) / max(len(pairs), 1)
    return Planted(len(edit_of), recall, len(pairs), precision, dict(missed), others)
