"""Measure the product beside its baselines: python -m tests.benchmarks [SECTION]...

Each section prints one Markdown table. Run it on a machine that is doing nothing else.
"""

import argparse
import inspect
import os
import platform
import shutil
import tempfile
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

GROUPS = {
    "quality": [
        quality.paper,
        quality.presets,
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
        keypoints.keypoint_cost,
        textures.textures,
        previews.preview_precision,
        words.words,
        words.nothing_close,
        words.neural_presets,
    ],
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
}
SECTIONS = {one.__name__.replace("_", "-"): one for group in GROUPS.values() for one in group}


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join([*GROUPS, *SECTIONS])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{names}. Default: all.")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "cbir-benchmarks"),
        help="Where generated pictures and indexes are kept for the next run (about 10 GB).",
    )
    arguments = parser.parse_args()
    data = Path(os.environ.get("CBIR_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
    if not data.is_dir():
        parser.error("set CBIR_TEST_DATA to the folder of real images")
    if unknown := set(arguments.sections) - {*GROUPS, *SECTIONS}:
        parser.error(f"no section {unknown.pop()}; choose from {names}")
    bench = Bench(data.resolve(), arguments.work.resolve())
    bench.work.mkdir(parents=True, exist_ok=True)
    os.environ["CBIR_HOME"] = str(bench.work / "home")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in arguments.sections or GROUPS:
        for section in GROUPS.get(name) or [SECTIONS[name]]:
            print(f"\n## {section.__name__}\n\n{inspect.getdoc(section)}\n")
            for number, row in enumerate(section(bench)):
                print("| " + " | ".join(map(str, row)) + " |", flush=True)
                if number == 0:
                    print("| --- " + "| ---: " * (len(row) - 1) + "|")


if __name__ == "__main__":
    main()
