"""A click and a command beside the first release's, with the seven descriptors that both have."""

import time

import numpy as np

from tests.benchmarks.inputs import crowded, variations
from tests.benchmarks.released import sides

ROUNDS = 3


def _searches(folder, preset, names, exhaustive):
    """The seconds and the hits of each search but the first, which opens the index."""
    import time

    from cbir_gui import Collection
    from cbir_gui.retrieval import fusion

    collection, found = Collection(folder), []
    if exhaustive:
        fusion.FIRST_ROUND = len(collection)
    for name in names:
        started = time.perf_counter()
        hits = collection.search(name, preset=preset)
        found.append((time.perf_counter() - started, [hit.name for hit in hits]))
    return found[1:]


def _compile():
    from cbir_gui.retrieval.presets import load_preset
    from cbir_gui.retrieval.warmup import compile_elsewhere

    compile_elsewhere(load_preset("default"))


def _drawn(folder, within=""):
    files = sorted((folder / within).rglob("*.jpg"))
    chosen = np.random.default_rng(0).choice(len(files), 61, replace=False)
    return [files[at].relative_to(folder).as_posix() for at in chosen]


def _row(title, before, now, *more):
    times = (
        f"{1000 * np.median(it):.1f} / {1000 * np.percentile(it, 95):.0f}" for it in (before, now)
    )
    return title, *times, f"{np.median(before) / np.median(now):.2f}", *more


def click(bench):
    """100,000 pictures: milliseconds of 60 searches for the top 20 in each of three rounds, median
    / 95th percentile. A first round is not counted. Found is the share of an exhaustive search's
    top 20."""
    both, plain, crowds = sides(bench), variations(bench, 100_000), crowded(bench)
    yield "", *(side.title for side in both), "× as fast", "Found"
    for title, folder, names in (
        ("Python", plain, _drawn(plain)),
        ("Python, among near copies", crowds, _drawn(crowds, "crowds")),
    ):
        for side in both:
            side.cbir("index", folder, "--preset", side.preset)
        runs = [
            [side.call(_searches, folder, side.preset, names, False) for side in both]
            for _ in range(1 + ROUNDS)
        ][1:]
        times = [[spent for run in each for spent, _ in run] for each in zip(*runs, strict=True)]
        exhaustive = both[1].call(_searches, folder, both[1].preset, names, True)
        pairs = zip(runs[0][1], exhaustive, strict=True)
        found = np.mean([np.isin(wanted, hits).mean() for (_, hits), (_, wanted) in pairs])
        yield _row(title, *times, f"{found:.1%}")


def window_click(bench):
    """100,000 pictures: milliseconds until the hits are painted with their thumbnails, median /
    95th percentile of 40 in each of three rounds. A first round is not counted."""
    both, folder = sides(bench), variations(bench, 100_000)
    for side in both:
        side.call(_compile)
        side.cbir("index", folder, "--preset", side.preset)
    runs = [
        [
            side.python("-m", "tests.benchmarks.window_steps", action, folder, time.time())
            for side, action in zip(both, ("use", "use_quick"), strict=True)
        ]
        for _ in range(1 + ROUNDS)
    ][1:]
    yield "", *(side.title for side in both), "× as fast"
    steps = {"Window up": "up", "Open and search": "searched", "Click": "click", "Slider": "slide"}
    for title, key in steps.items():
        yield _row(title, *(np.ravel([run[key] for run in it]) for it in zip(*runs, strict=True)))


def warm_command(bench):
    """`cbir search` with a stored index: milliseconds of 15 runs, median / 95th percentile."""
    both, wang, large = sides(bench), bench.data / "wang", variations(bench, 100_000)
    outsider = next((bench.data / "flowers").rglob("*.jpg"))
    yield "", *(side.title for side in both), "× as fast"
    for title, folder, query in (
        ("WANG", wang, "400.jpg"),
        ("WANG, an outside file", wang, outsider),
        ("100,000 pictures", large, _drawn(large, "0/0")[0]),
    ):
        runs = [
            [side.cbir("search", folder, query, "--preset", side.preset)[0] for side in both]
            for _ in range(16)
        ]
        yield _row(title, *np.transpose(runs[1:]))
