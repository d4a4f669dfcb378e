"""The arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cbir_gui.cli import output
from cbir_gui.errors import UsageError

if TYPE_CHECKING:
    from cbir_gui.collection import Collection
    from cbir_gui.features.descriptor import Descriptor
    from cbir_gui.retrieval.presets import Preset

Folder = Annotated[Path, Argument(metavar="FOLDER", help="The folder of pictures.", readable=False)]
PresetName = Annotated[
    str,
    Option(
        "--preset",
        metavar="NAME|FILE",
        help="default, deep, spectral, classify, a saved preset, a descriptor, or a preset file.",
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
    Option("--jobs", min=1, metavar="N", help="Threads to use. Default: all cores."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
NoUpdate = Annotated[bool, Option("--no-update", help="Use the index as it is.")]
Folds = Annotated[int, Option("--folds", min=2, metavar="N", help="Folds of cross-validation.")]
ReportFolder = Annotated[
    Path | None, Option("--report", metavar="DIR", help="Write the report and its files here.")
]


def chosen_preset(name: str, weights: str | None = None, rerank: bool | None = None) -> "Preset":
    """The preset that ``--preset``, ``--weights`` and ``--rerank`` ask for."""
    from cbir_gui.collection import choose_preset

    return choose_preset(name, None if weights is None else parse_weights(weights), rerank)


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


def open_collection(
    folder: Path,
    descriptors: "Sequence[Descriptor]",
    jobs: int | None,
    no_update: bool,
    *,
    queries: Sequence[Path] = (),
    labels: str | None = None,
) -> "Collection":
    """The collection, with its index up to date for these descriptors unless ``--no-update``.

    The ``queries`` and ``labels`` that the command will need are checked first, so that a mistake
    in them does not come to light only after a long indexing.
    """
    from cbir_gui.collection import Collection
    from cbir_gui.retrieval.examples import load_picture, locate

    collection = Collection(folder, jobs=jobs, compute=not no_update)
    if no_update:
        output.say(*collection.store.notes)
        return collection
    if not len(collection):
        for query in queries:
            load_picture(locate(collection.folder, query))
    with output.progress() as progress:
        listing = collection.listing(progress)
        if labels is not None and listing.names:
            collection.labels(labels, listing.names).require("This command")
        summary = collection.index(descriptors, listing=listing, progress=progress)
    output.say(*summary.notes)
    if summary.problems:
        count = len(summary.problems)
        output.say(f"{count:,} could not be read; `cbir index` lists the files and the reasons.")
    return collection
