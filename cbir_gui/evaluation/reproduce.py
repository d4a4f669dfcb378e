"""Repeat the experiments of either paper, as it writes them and with our departures."""

from pathlib import Path

from cbir_gui.errors import UsageError
from cbir_gui.evaluation import paper_2019, paper_2020
from cbir_gui.evaluation.reproduction import Reproduction
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.labels import Labels
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.store.snapshot import Snapshot

__all__ = ["Reproduction", "check_paper", "descriptors_for", "reproduce"]

_PAPERS = {
    "2020": (paper_2020.presets, paper_2020.reproduce),
    "2019": (paper_2019.presets, paper_2019.reproduce),
}


def descriptors_for(paper: str) -> tuple[Descriptor, ...]:
    """What must be indexed before ``reproduce``."""
    presets, _ = _PAPERS[check_paper(paper)]
    return tuple(dict.fromkeys(each for preset in presets() for each in preset.descriptors))


def reproduce(
    snapshot: Snapshot, paper: str, labels: Labels, folder: Path, progress: OnProgress = unwatched
) -> Reproduction:
    """Every results table and figure of the paper. ``folder`` holds the collection's pictures."""
    _, run = _PAPERS[check_paper(paper)]
    return run(snapshot, labels, folder, progress)


def check_paper(paper: str) -> str:
    if paper not in _PAPERS:
        raise UsageError(f"The paper is {' or '.join(_PAPERS)}, not {paper!r}.")
    return paper
