"""The experiments of Savoj and Shoushtarian 2019: Tables 1 to 4 and Figures 2 to 4."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cbir_gui.evaluation.classification import (
    HOLDOUT_SPLITS,
    PAPER_CLASSIFIERS,
    TOGETHER,
    ClassifierTable,
    classifier_table,
)
from cbir_gui.evaluation.papers import claims_2019
from cbir_gui.evaluation.papers import paper_2019_text as text
from cbir_gui.evaluation.papers.columns import AS_WRITTEN, COLUMNS, OURS, measured
from cbir_gui.evaluation.papers.reproduction import (
    NOT_WANG,
    Reproduction,
    is_wang,
    title_of,
)
from cbir_gui.evaluation.papers.verdict import verdict_table
from cbir_gui.evaluation.provenance import label_provenance
from cbir_gui.evaluation.reports.plots.picture_grids import PanelsPlot
from cbir_gui.evaluation.reports.sections import Document, Page, Section, single
from cbir_gui.evaluation.reports.table import Cell, Number, Table
from cbir_gui.features.panels.kinds import ImagePanel
from cbir_gui.images.decode import UnreadableImageError
from cbir_gui.images.labels.classes import Labels
from cbir_gui.images.walk import natural_order
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.retrieval.learning.classifiers import TITLES
from cbir_gui.retrieval.learning.training import FOLDS, MOST_IMAGES
from cbir_gui.retrieval.presets import Preset, load_preset
from cbir_gui.store.snapshot import Snapshot

#: As written, and with our departures.
Measured = Sequence[ClassifierTable]


def presets() -> list[Preset]:
    """The pipeline as written, and then with our departures."""
    return [load_preset("classify-as-written"), load_preset("classify")]


def seconds(images: int, cores: int) -> float:
    """Principal components on one core, and training on all, with classes of about 100."""
    thousands = min(images, MOST_IMAGES) / 1000
    return 0.01 * images / cores + 30 * thousands + 100 * math.pow(thousands, 1.7) / cores


def reproduce(
    snapshot: Snapshot, labels: Labels, folder: Path, progress: OnProgress
) -> Reproduction:
    dataset, caveats = _closest_dataset(labels)
    notes = [*caveats, *labels.notes, text.NOT_MADE]
    try:
        figures = [Section("Figures", _figures(snapshot, folder))]
    except UnreadableImageError as error:
        figures = []
        notes.append(f"Figures 2 to 4 cannot be made. {error}")

    folds, splits = [], []
    for variant, preset in zip((AS_WRITTEN, OURS), presets(), strict=True):
        staged = _staged(progress, f"Five folds, {variant.lower()}")
        folds.append(classifier_table(snapshot, preset, labels, progress=staged))
        # The paper's own split trains twenty times, so only all five together are tested.
        staged = _staged(progress, f"Repeated splits, {variant.lower()}")
        splits.append(
            classifier_table(snapshot, preset, labels, holdout=True, alone=False, progress=staged)
        )
    claims = claims_2019.claims(folds, dataset, NOT_WANG not in caveats)
    provenance = label_provenance(snapshot, labels, presets(), folds=FOLDS, splits=HOLDOUT_SPLITS)
    sections = [single("Verdict", verdict_table(claims, claims_2019.NOTE))]
    sections += [
        single(f"Table {number}", _alone_table(number, each, folds if each is dataset else ()))
        for number, each in enumerate(text.DATASETS, 1)
    ]
    together = _together_table("folds", dataset, folds), _together_table("splits", dataset, splits)
    sections += [
        single("Table 4", *together),
        *figures,
        single("Departures", text.DEPARTURES, text.CHOICES),
        single("Record", provenance.table),
    ]
    protocol = "Every image is tested once, by a model that was not trained on it"
    document = Document(
        title_of("2019", folder), text.CITATION, protocol, labels.description, notes, sections
    )
    return Reproduction("2019", document, presets(), claims, provenance)


def _closest_dataset(labels: Labels) -> tuple[text.Dataset, list[str]]:
    """The paper's collection with this many classes of about 100 images, or else WANG."""
    wang, *others = text.DATASETS
    for each in others:
        if len(labels.names) == each.classes and 95 <= len(labels.classes) / each.classes <= 105:
            return each, [
                f"This collection is not WANG. It has the shape of the paper's {each.name}, and is "
                "set beside that, but it may hold other images: compare with care."
            ]
    return wang, [] if is_wang(labels) else [NOT_WANG]


def _staged(progress: OnProgress, stage: str) -> OnProgress:
    return lambda step: progress(Progress(stage, step.done, step.total))


def _alone_table(number: int, dataset: text.Dataset, tables: Measured) -> Table:
    rows = [
        (name, *row)
        for name, figures in dataset.alone.items()
        for row in _rows(figures, tables, name)
    ]
    if tables:
        note = f"{_note(dataset, tables)} cbir classify --table --holdout gives it by splits."
    else:
        note = (
            f"This table cannot be made here: it needs the paper's {dataset.name}, "
            f"{dataset.classes} classes of 100 images. Reproduce on that collection to fill it."
        )
    title = f"Table {number}. Accuracy of each descriptor, %, beside the paper's {dataset.name}"
    return Table(title, ("Descriptor", "Classifier", *COLUMNS), rows, note, grouped=True)


def _together_table(way: str, dataset: text.Dataset, tables: Measured) -> Table:
    rows = [
        (each.name, *row)
        for each in text.DATASETS
        for row in _rows(each.together, tables if each is dataset else (), TOGETHER)
    ]
    return Table(
        f"Table 4. Accuracy of all five descriptors, %, by {way}",
        ("Published on", "Classifier", *COLUMNS),
        rows,
        f"{_note(dataset, tables)} The other rows need their own collections.",
        grouped=True,
    )


def _rows(figures: text.Row, tables: Measured, descriptor: str) -> list[Sequence[Cell]]:
    """A row for each classifier: its title, the paper's figure, and ours if there are any."""
    rows: list[Sequence[Cell]] = []
    for classifier, figure in zip(PAPER_CLASSIFIERS, figures, strict=True):
        target = figure if isinstance(figure, float | int) else None
        theirs = figure if target is None else Number(target, f"{target:g}")
        percents = [100 * table.results[descriptor][classifier].accuracy for table in tables]
        ours: Sequence[Cell] = [measured(p, target, 1) for p in percents] or [None, None]
        rows.append((TITLES[classifier], theirs, *ours))
    return rows


def _note(dataset: text.Dataset, tables: Measured) -> str:
    # A protocol ends with the form of the method, and the table has both.
    protocol = tables[0].protocol.rpartition("; ")[0]
    return f"Published for {dataset.name}. Measured here by {protocol}."


def _figures(snapshot: Snapshot, folder: Path) -> list[Page]:
    order = natural_order(snapshot.names)
    name = snapshot.names[int(order[np.argmax(snapshot.widths[order] > snapshot.heights[order])])]
    picture = load_picture(folder / name)
    descriptors = {descriptor.name: descriptor for descriptor in presets()[0].descriptors}
    pages = []
    for key, title in text.FIGURES.items():
        panels = ImagePanel("Picture", picture.rgb), *descriptors[key].panels(picture)
        pages.append(Page(title, [PanelsPlot(title, f"What {key} sees in {name}.", panels)]))
    return pages
