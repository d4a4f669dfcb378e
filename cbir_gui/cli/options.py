"""The arguments and options that several commands share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cbir_gui.cli import output
from cbir_gui.errors import UsageError

if TYPE_CHECKING:
    from cbir_gui.collection import Collection
    from cbir_gui.values import Preset, Update


def _limit_libraries(jobs: int | None) -> int | None:
    """BLAS and OpenMP start their threads as they load, which is yet to come."""
    if jobs and "numpy" not in sys.modules:
        os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), str(jobs)))
    return jobs


Folder = Annotated[Path, Argument(metavar="FOLDER", help="The folder of pictures.", readable=False)]
Also = Annotated[
    list[Path] | None,
    Option(
        "--also",
        metavar="FOLDER",
        help="Another folder of the collection. May be repeated.",
        readable=False,
    ),
]
PresetName = Annotated[
    str,
    Option(
        "--preset",
        metavar="NAME|FILE",
        help="A preset or a descriptor, as `cbir presets` lists them, or a preset file.",
    ),
]
Weights = Annotated[
    str | None,
    Option("--weights", metavar="NAME=W,...", help="Replace the preset's descriptors and weights."),
]
Rerank = Annotated[
    bool | None,
    Option("--rerank/--no-rerank", help="Override the preset's re-ranking.", show_default=False),
]
LabelSource = Annotated[
    str,
    Option(
        "--labels",
        metavar="SOURCE",
        help="auto, subfolders, numbered, numbered:SIZE, prefix, none, or a CSV file.",
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        min=1,
        metavar="N",
        help="Threads to use. Default: all cores.",
        callback=_limit_libraries,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
NoUpdate = Annotated[bool, Option("--no-update", help="Use the index as it is.")]
Folds = Annotated[int, Option("--folds", min=2, metavar="N", help="Folds of cross-validation.")]
ReportFolder = Annotated[
    Path | None, Option("--report", metavar="DIR", help="Write the report and its files here.")
]


def chosen_preset(name: str, weights: str | None = None, rerank: bool | None = None) -> "Preset":
    """The preset that ``--preset``, ``--weights`` and ``--rerank`` ask for."""
    from cbir_gui.collection import Collection

    return Collection.preset(name, None if weights is None else parse_weights(weights), rerank)


def parse_weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for item in text.rstrip(", ").split(","):
        name, _, value = (piece.strip() for piece in item.partition("="))
        if name in weights:
            raise UsageError(f"--weights names {name} twice.")
        try:
            weights[name] = float(value)
        except ValueError:
            raise UsageError(
                f"--weights takes NAME=WEIGHT pairs such as regions=1,hog=0.5, not {item!r}."
            ) from None
    return weights


def open_collection(folder: Path, also: Also, jobs: int | None, no_update: bool) -> "Collection":
    """A collection that looks for changes before its first answer, unless ``--no-update``."""
    from cbir_gui.collection import Collection

    folders = [folder, *(also or ())]
    collection = Collection(folders, jobs=jobs, compute=not no_update, on_update=_say_how_it_went)
    if no_update:
        output.say(*collection.notes)
    return collection


def _say_how_it_went(summary: "Update") -> None:
    output.say(*(note for note in summary.notes if note not in summary.repeated))
    if count := len(summary.problems):
        output.say(f"{count:,} could not be read; `cbir index` lists the files and the reasons.")
