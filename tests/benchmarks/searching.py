"""How fast a stored index answers, in Python and on the command line."""

from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from cbir_gui import Collection
from cbir_gui.retrieval import fusion
from cbir_gui.retrieval.presets import load_preset
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.ranking import Ranker
from tests.benchmarks.indexing import fresh_index
from tests.benchmarks.inputs import SIZES, indexed, million
from tests.benchmarks.timing import CBIR, command, seconds, spread

DEFAULT, QUICK = load_preset("default"), load_preset("quick")


def _members(collection, count):
    snapshot = collection.snapshot()
    return [snapshot.names[image] for image in np.argsort(snapshot.digests)[:count].tolist()]


def queries(bench):
    """Collection.search for default's top 20: median / 95th percentile of 30 queries. The
    million have no keypoints."""
    strangers = sorted((bench.data / "flowers").rglob("*.jpg"))[:31]
    nudged = DEFAULT.with_weights(DEFAULT.weights | {"hsv-histogram": 0.4})
    yield (
        "Images",
        "Member",
        "Slider step",
        "Outside file",
        "Region",
        "One more mark",
        "regions alone",
    )
    for collection in *(indexed(bench, size) for size in SIZES), million(bench):
        times, search = [], collection.search
        for name, stranger in zip(_members(collection, 31), strangers, strict=True):
            row = [seconds(search, name), seconds(search, name, preset=nudged)]
            best = search(name)[0].path
            mark = seconds(search, [name, best])
            row += [seconds(search, stranger), seconds(search, stranger, region=(40, 40, 90, 90))]
            times.append([*row, mark, seconds(search, name, preset=DEFAULT.only("regions"))])
        yield f"{len(collection):,}", *map(spread, np.transpose(times[1:]))


def against_faiss(bench):
    """A million rows, one thread each: a whole query with quick's descriptors, and a flat FAISS
    city-block scan of the global descriptors alone. Medians of 15."""
    import faiss

    collection = Collection(million(bench).folder, jobs=1)
    whole_picture = [one for one in QUICK.descriptors if one.name != "regions"]
    columns = [collection.snapshot().column(one) for one in whole_picture]
    flat = faiss.IndexFlat(sum(column.rows.shape[1] for column in columns), faiss.METRIC_L1)
    flat.codes.resize(len(collection) * flat.code_size)
    flat.ntotal = len(collection)
    vectors = faiss.rev_swig_ptr(flat.get_xb(), flat.ntotal * flat.d).reshape(-1, flat.d)
    for start in range(0, flat.ntotal, 50_000):
        vectors[start : start + 50_000] = np.hstack(
            [c.rows[start : start + 50_000] for c in columns]
        )
    # FAISS has its vectors in memory, so ours are read in too.
    for descriptor in QUICK.descriptors:
        collection.snapshot().column(descriptor).rows[:, 0].sum()
    faiss.omp_set_num_threads(1)
    with threadpool_limits(1):
        times = [
            (seconds(collection.search, name), seconds(flat.search, vectors[n : n + 1].copy(), 20))
            for n, name in enumerate(_members(collection, 16))
        ]
    ours, theirs = np.median(times[1:], axis=0)
    yield "Ours", "FAISS", "Ratio"
    yield f"{ours * 1000:.0f} ms", f"{theirs * 1000:.0f} ms", f"{ours / theirs:.2f}"


def shortlist(bench):
    """At 100,000 images: how much of an exhaustive search's top 20 is found, over 40 queries."""
    snapshot, random = indexed(bench, 100_000).snapshot(), np.random.default_rng(0)
    names = list(DEFAULT.weights)
    settings = {
        "default": lambda: DEFAULT.weights,
        "Random sliders": lambda: dict(zip(names, random.random(len(names)), strict=True)),
        "regions and one other": lambda: {
            "regions": random.random(),
            random.choice(names[1:]): 0.5,
        },
        "regions 1, the rest 0.02": lambda: dict.fromkeys(names, 0.02) | {"regions": 1},
        "regions 1, hog 0.05": lambda: {"regions": 1, "hog": 0.05},
    }
    yield "Sliders", "Found"
    for title, weights in settings.items():
        ranker, figures = Ranker(snapshot), []
        for image in random.choice(len(snapshot), 40).tolist():
            preset, found = DEFAULT.with_weights(weights()), []
            for first_round in fusion.FIRST_ROUND, len(snapshot):
                query = Query((Example.stored(snapshot, image),), left_out=(image,))
                with patch.object(fusion, "FIRST_ROUND", first_round):
                    found.append(ranker.rank(query, preset, 20).images)
            figures.append(np.isin(*found).mean())
        yield title, f"{np.mean(figures):.1%}"


def commands(bench):
    """Whole commands, start included: seconds and peak private memory. Labels are name prefixes."""
    collections = [indexed(bench, size) for size in SIZES]
    labeled = "--labels", "prefix"
    calls = {
        "search": lambda one: ["search", one.folder, _members(one, 1)[0]],
        "search --no-update": lambda one: [
            "search",
            one.folder,
            _members(one, 1)[0],
            "--no-update",
        ],
        "evaluate, 200 queries": lambda one: ["evaluate", one.folder, *labeled, "--sample", 200],
        "tune": lambda one: ["tune", one.folder, *labeled],
        "classify, logistic": lambda one: (
            ["classify", one.folder, *labeled, "--preset", "default", "--classifier", "logistic"]
        ),
        "looks": lambda one: ["looks", one.folder],
        "duplicates, fingerprints stored": lambda one: ["duplicates", one.folder, "--no-versions"],
    }
    for collection in collections:
        collection.duplicates(versions=False)
    yield "", *(f"{size:,}" for size in SIZES)
    for title, call in calls.items():
        runs = [command(*CBIR, *call(collection)) for collection in collections]
        yield title, *(f"{elapsed:.1f} s, {peak}" for elapsed, peak in runs)


def evaluating(bench):
    """default on WANG, one thread, best of three; and the peak memory of whole evaluations."""
    wang, corel = (Collection(bench.data / name) for name in ("wang", "corel5k"))
    wang.update()
    corel.update()
    times = [(seconds(wang.evaluate), fresh_index(bench, wang.folder, DEFAULT)) for _ in range(3)]
    peaks = [command(*CBIR, "evaluate", one.folder)[1] for one in (wang, corel)]
    yield "Evaluating", "Indexing", "Memory, 1,000 images", "Memory, 4,999 images"
    yield *(f"{best:.1f} s" for best in np.min(times, axis=0)), *peaks
