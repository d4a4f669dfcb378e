"""Every section by name, and the folders that it works in."""

import inspect
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks import (
    auditing,
    batches,
    browsing,
    clicks,
    ground_truth,
    indexing,
    keypoints,
    planted_copies,
    planted_versions,
    previews,
    quality,
    searching,
    several_folders,
    textures,
    window,
    words,
)

_GROUPED = {
    "speed": [
        indexing.indexing,
        indexing.camera,
        previews.heic_indexing,
        previews.wang_indexing,
        previews.first_thumbnail,
        indexing.growth,
        indexing.start,
        clicks.click,
        clicks.window_click,
        clicks.warm_command,
        searching.queries,
        searching.against_faiss,
        searching.shortlist,
        searching.evaluating,
        batches.search_many,
        batches.search_many_memory,
        batches.tuning,
        ground_truth.evaluating_at_scale,
        searching.commands,
        several_folders.split_click,
        keypoints.keypoint_indexing,
        keypoints.keypoint_clicks,
        window.window,
        window.window_features,
        window.first_start,
        browsing.map_speed,
        browsing.frames,
        window.stalls,
        window.selecting,
        window.endurance,
        window.switching,
        words.siglip,
        words.words_at_scale,
        words.model_memory,
    ],
    "quality": [
        quality.paper,
        quality.presets,
        quality.neural_presets,
        quality.ablation,
        quality.outsiders,
        quality.odd_collections,
        quality.bursts,
        quality.classification,
        ground_truth.truth,
        ground_truth.caption_truth,
        auditing.wrong_labels,
        auditing.leaks,
        quality.feedback,
        browsing.map_faithfulness,
        quality.regions,
        planted_copies.duplicates,
        planted_versions.versions,
        planted_versions.versions_growth,
        several_folders.split_ranking,
        keypoints.covers,
        keypoints.holidays,
        keypoints.crops,
        textures.textures,
        previews.preview_precision,
        previews.preview_vectors,
        words.words,
        words.nothing_close,
    ],
}
SECTIONS = {one.__name__.replace("_", "-"): one for group in _GROUPED.values() for one in group}
GROUPS = {
    title: [name for name, one in SECTIONS.items() if one in group]
    for title, group in _GROUPED.items()
}


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path

    def scratch(self, name):
        """An empty folder."""
        folder = self.work / "scratch" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder


def print_section(name, bench):
    print(f"\n## {name}\n\n{inspect.getdoc(SECTIONS[name])}\n", flush=True)
    for number, row in enumerate(SECTIONS[name](bench)):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
        if number == 0:
            print("| --- " + "| ---: " * (len(row) - 1) + "|")
