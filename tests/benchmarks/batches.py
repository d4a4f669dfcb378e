"""Many queries at once: search_many, evaluate and tune."""

import shutil
import time
from dataclasses import replace

import numpy as np

from cbir_gui import Collection
from cbir_gui.evaluation.protocol import Protocol
from tests.benchmarks.inputs import SIZES, variations
from tests.benchmarks.released import sides
from tests.benchmarks.timing import peak_memory, private_bytes


def _timed(work, *arguments, **options):
    """The seconds on the clock and of the processor."""
    started = np.array([time.perf_counter(), time.process_time()])
    work(*arguments, **options)
    return np.array([time.perf_counter(), time.process_time()]) - started


def _shown(times):
    return "{:.2f} s ({:.2f} s)".format(*times)


def search_many(bench, presets=("default", "quick"), rounds=3):
    """All of WANG as queries for the top 10, best of three; processor time in brackets."""
    wang = Collection(bench.data / "wang")
    paths = [wang.folder / f"{number}.jpg" for number in range(1000)]
    yield "Preset", "search_many", "evaluate"
    for preset in presets:
        wang.evaluate(preset, protocol=Protocol(sample=10))
        times = [
            (_timed(wang.search_many, paths, 10, preset=preset), _timed(wang.evaluate, preset))
            for _ in range(rounds)
        ]
        yield preset, *map(_shown, np.min(times, axis=0))


def search_many_memory(bench, sizes=SIZES[1:]):
    """quick; 1,000 members as queries for the top 10. Memory is what the peak adds."""
    yield "Images", "Time", "Memory"
    for size in sizes:
        with Collection(variations(bench, size)) as collection:
            collection.update("quick")
            paths = [collection.folder / name for name in sorted(collection.snapshot().names)]
            collection.search_many(paths[:2], preset="quick")
            before = private_bytes()
            with peak_memory() as peak:
                times = _timed(collection.search_many, paths[:: size // 1000], 10, preset="quick")
        peak.bytes -= before
        yield f"{size:,}", _shown(times), peak


def _measure(folder, preset, command, stands_out=True):
    """The seconds on the clock and of the processor, and the figures, after a warm-up."""
    import os
    import time

    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from cbir_gui import Collection
    from cbir_gui.evaluation.protocol import Protocol

    if not stands_out:
        from cbir_gui.retrieval.stages import diffusion

        diffusion.STANDING_OUT = 0
    collection = Collection(folder, jobs=1)
    collection.evaluate(preset, protocol=Protocol(sample=10))
    clock, processor = time.perf_counter(), time.process_time()
    result = getattr(collection, command)(preset)
    times = time.perf_counter() - clock, time.process_time() - processor
    if command == "tune":
        weights = " ".join(map(str, result.preset.weights.values()))
        return times, f"P@10 {result.before:.4f} before, {result.after:.4f} after; {weights}"
    return times, f"P@10 {result.runs[0].precision[10]:.5f}, mAP {result.runs[0].map:.5f}"


def tuning(bench):
    """quick on corel5k, one thread; processor time in brackets. The first release takes minutes.

    Two fixes move the figures: rows no longer depend on the processor, and a hit that stands out
    keeps its place. The last side undoes both, by the release's index and without that rule.
    """
    folder, (first, now) = bench.data / "corel5k", sides(bench)
    first.cbir("index", folder)
    [index] = (first.home / "indexes").glob("corel5k-*/")
    undone = replace(now, title="Now, without the two fixes", home=bench.scratch("tuning"))
    shutil.copytree(index, undone.home / "indexes" / index.name)
    yield "Command", "Version", "Time", "Times as fast", "Figures"
    for command in "tune", "evaluate":
        baseline = None
        for side in first, now, undone:
            times, figures = side.call(_measure, folder, side.preset, command, side is not undone)
            baseline = baseline or times
            ratios = "{:.1f} ({:.1f})".format(*np.divide(baseline, times))
            yield command, side.title, _shown(times), ratios, figures
