"""How good the rankings are. Each function yields rows of (what, figure, ...)."""

import shutil
from dataclasses import replace

import numpy as np
from PIL import Image

from cbir_gui import Collection
from cbir_gui.evaluation.classification import PAPER_CLASSIFIERS
from cbir_gui.evaluation.evaluate import Protocol, QuerySet, evaluate
from cbir_gui.evaluation.papers import paper_2019, paper_2020
from cbir_gui.evaluation.papers.columns import COLUMNS, compared, measured
from cbir_gui.evaluation.papers.paper_2019_text import DATASETS
from cbir_gui.evaluation.papers.paper_2020_text import PRECISION
from cbir_gui.evaluation.scores import CUTOFFS
from cbir_gui.retrieval.presets import load_preset
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.retrieval.ranking import Ranker
from tests.benchmarks.edits import burst_shot

SETS = ("wang", "corel5k", "flowers")


def _pair(run):
    # With a fourth digit, P@10 of 1,000 queries is exact, and cannot be rounded up to a target.
    return f"{run.precision[10]:.4f} / {run.map:.4f}"


def _indexed(folder, preset="default"):
    collection = Collection(folder)
    collection.update(preset)
    return collection


def paper(bench):
    """The 2020 paper's table on WANG: P@10, 20, 30, 40 and 50."""
    yield "", *COLUMNS
    *runs, regions = (
        Collection(bench.data / "wang").evaluate([*paper_2020.presets(), "regions"]).runs
    )
    for (name, targets), *pair in zip(PRECISION.items(), runs[::2], runs[1::2], strict=True):
        rows = [
            compared(target, [run.precision[k] for run in pair])
            for k, target in zip(CUTOFFS, targets, strict=True)
        ]
        yield name, *(" ".join(cell.text for cell in cells) for cells in zip(*rows, strict=True))
    yield "regions", "", "", " ".join(f"{regions.precision[k]:.3f}" for k in CUTOFFS)


def presets(bench):
    """P@10 / mAP of the presets that need no model, leave-one-out."""
    yield from _on_each_set(bench, map(load_preset, ("spectral", "quick", "default")))


def neural_presets(bench):
    """P@10 / mAP of the presets with a model, leave-one-out. A picture is the query."""
    deep = load_preset("deep")
    plain = replace(deep.by_look(), name="deep without keypoints")
    yield from _on_each_set(bench, [plain, deep, load_preset("words")])


def _on_each_set(bench, presets):
    yield "", *SETS
    for one in presets:
        yield one.name, *(_pair(Collection(bench.data / s).evaluate(one).runs[0]) for s in SETS)


def ablation(bench):
    """P@10 / mAP as the terms of default are added. corel5k: 1,000 sampled queries."""
    quick = load_preset("quick")
    steps = [
        replace(quick, name=f"+ {term.descriptor.name}", terms=quick.terms[:n], stages=())
        for n, term in enumerate(quick.terms, 1)
    ]
    steps.append(replace(quick, name="+ re-ranking, which is quick"))
    steps.append(replace(load_preset("default"), name="+ keypoints, which is default"))
    sample = Protocol(sample=1000)
    reports = [Collection(bench.data / s).evaluate(steps, protocol=sample) for s in SETS]
    yield "", *SETS
    for runs in zip(*(report.runs for report in reports), strict=True):
        yield runs[0].name, *map(_pair, runs)


def outsiders(bench):
    """P@10 / mAP in five folds: queries from outside, and members of the same four fifths."""
    yield "", "Outside", "Members"
    for name in SETS[:2]:
        collection = _indexed(bench.data / name)
        snapshot, default = collection.snapshot(), [load_preset("default")]
        order = np.random.default_rng(0).permutation(np.argsort(snapshot.digests))
        order = order[np.argsort(collection.labels().classes[order], kind="stable")]
        figures = []
        for fold in range(5):
            held = np.arange(len(order)) % 5 == fold
            inside, outside = (snapshot.subset(np.sort(order[mask])) for mask in (~held, held))
            labels = collection.labels()
            ours = replace(labels, classes=labels.classes[np.sort(order[~held])])
            theirs = QuerySet(
                outside, replace(labels, classes=labels.classes[np.sort(order[held])])
            )
            sample = Protocol(sample=1000)
            runs = [evaluate(inside, default, ours, sample, q).runs[0] for q in (theirs, None)]
            figures.append([(run.precision[10], run.map) for run in runs])
        yield name, *(f"{p:.3f} / {m:.3f}" for p, m in np.mean(figures, axis=0))


def odd_collections(bench):
    """P@10 / mAP of default on gray, textured and tiny collections."""
    from skimage import data

    gray, textures = bench.scratch("gray"), bench.scratch("textures")
    for file in (bench.data / "wang").glob("*.jpg"):
        Image.open(file).convert("L").save(gray / file.name, quality=90)
    random = np.random.default_rng(0)
    for name in ("brick", "grass", "gravel", "moon", "page", "text", "coins"):
        (textures / name).mkdir()
        source = Image.fromarray(getattr(data, name)())
        for number in range(20):
            x, y = random.integers(0, np.array(source.size) - 96).tolist()
            tile = source.crop((x, y, x + 96, y + 96)).rotate(90 * (number % 2))
            tile.save(textures / name / f"{number}.png")
    default = load_preset("default")
    both = [default.with_rerank(False), default]
    yield "", "Fused", "Re-ranked"
    for title, folder in ("WANG in gray", gray), ("140 tiles of 7 textures", textures):
        yield title, *map(_pair, Collection(folder).evaluate(both).runs)
    wang = _indexed(bench.data / "wang")
    labels = wang.labels()
    for classes, each in (1, 2), (2, 5), (5, 2), (2, 25), (10, 5):
        figures = []
        for _ in range(20):
            members = [
                np.flatnonzero(labels.classes == c) for c in random.permutation(10)[:classes]
            ]
            images = np.sort(np.concatenate([random.choice(m, each, False) for m in members]))
            few = replace(labels, classes=labels.classes[images])
            runs = evaluate(wang.snapshot().subset(images), both, few).runs
            figures.append([(run.precision[10], run.map) for run in runs])
        means = (f"{p:.3f} / {m:.3f}" for p, m in np.mean(figures, axis=0))
        yield f"{classes} × {each} of WANG, 20 draws", *means


def bursts(bench):
    """How often a relevant hit of the top five stays in the top ten once it has copies."""
    default, counts = load_preset("default"), (3, 15, 40)
    yield "", *(f"{count} copies" for count in counts)
    for name in SETS[:2]:
        random, original = np.random.default_rng(0), _indexed(bench.data / name)
        names, classes = original.snapshot().names, original.labels().classes
        ranker, cases = Ranker(original.snapshot()), []
        for query in random.permutation(np.argsort(original.snapshot().digests)).tolist():
            hits = ranker.rank(_member(ranker, query), default, 5).images
            if len(good := hits[classes[hits] == classes[query]]):
                cases.append((names[query], names[int(random.choice(good))]))
            if len(cases) == 100:
                break
        folder = bench.scratch(f"bursts-{name}")
        shutil.copytree(bench.data / name, folder / "all", copy_function=shutil.copyfile)
        for case, (_, hit) in enumerate(cases):
            picture = Image.open(bench.data / name / hit).convert("RGB")
            for shot in range(max(counts)):
                shutil.copyfile(bench.data / name / hit, folder / f"exact-{case}-{shot}.jpg")
                (folder / f"near-{case}-{shot}.jpg").write_bytes(burst_shot(picture, random))
        planted = _indexed(folder).snapshot()
        base = [planted.find(f"all/{one}") for one in names]
        for kind in ("exact", "near"):
            kept = np.zeros((len(counts), len(cases)))
            for case, (query, hit) in enumerate(cases):
                for at, count in enumerate(counts):
                    copies = [planted.find(f"{kind}-{case}-{shot}.jpg") for shot in range(count)]
                    ranker = Ranker(planted.subset(np.sort(base + copies)))
                    shown = ranker.snapshot.names
                    asked = _member(ranker, ranker.snapshot.find(f"all/{query}"))
                    top = [shown[i] for i in ranker.rank(asked, default, 10).images.tolist()]
                    kept[at, case] = any(one == f"all/{hit}" or one.startswith(kind) for one in top)
            yield f"{name}, {kind}", *(f"{share:.0%}" for share in kept.mean(axis=1))


def feedback(bench):
    """Residual P@20 before and after marking the top 20. corel5k: 1,000 sampled queries."""
    default = load_preset("default")
    yield "", "Before", "After"
    for name in SETS[:2]:
        collection = _indexed(bench.data / name)
        snapshot, classes = collection.snapshot(), collection.labels().classes
        ranker, figures = Ranker(snapshot), []
        queries = np.argsort(snapshot.digests)[:1000]
        for query in queries[np.argsort(classes[queries], kind="stable")].tolist():
            hits = ranker.rank(_member(ranker, query), default, 40).images
            seen, right = hits[:20], classes == classes[query]
            like, unlike = (
                tuple(Example.stored(snapshot, image) for image in images)
                for images in ([query, *seen[right[seen]]], seen[~right[seen]])
            )
            after = ranker.rank(Query(like, unlike, (query, *seen)), default, 20).images
            figures.append((right[hits[20:]].mean(), right[after].mean()))
        yield name, *(f"{figure:.3f}" for figure in np.mean(figures, axis=0))


def regions(bench):
    """How often a random region, 35% of each side, finds its source. Up to 1,000 of each set."""
    yield "", "First", "In the top ten"
    for name in SETS:
        collection, random, ranks = _indexed(bench.data / name), np.random.default_rng(0), []
        for source in random.permutation(sorted(collection.snapshot().names))[:1000]:
            picture = Image.open(collection.folder / source)
            size = np.rint(np.array(picture.size) * 0.35).astype(int)
            region = (*random.integers(0, picture.size - size + 1).tolist(), *size.tolist())
            hits = [hit.name for hit in collection.search(picture, 10, region=region)]
            ranks.append((hits[0] == source, source in hits))
        yield name, *(f"{share:.1%}" for share in np.mean(ranks, axis=0))


def classification(bench):
    """Five-fold accuracy on WANG / the precision of the returned clusters."""
    wang = Collection(bench.data / "wang")

    def figures(preset, classifier, target=None, labels="auto"):
        result = wang.classify(preset, classifier=classifier, labels=labels)
        return f"{measured(result.accuracy, target).text} / {result.precision:.3f}"

    yield "", *COLUMNS
    for classifier, percent in zip(PAPER_CLASSIFIERS, DATASETS[0].together, strict=True):
        both = (figures(preset, classifier, percent / 100) for preset in paper_2019.presets())
        yield f"classify, {classifier}", f"{percent / 100:.2f}", *both
    yield "default, logistic", "", "", figures("default", "logistic")
    names = sorted(wang.snapshot().names)
    shuffled = np.random.default_rng(0).permutation(wang.labels(names=names).classes)
    file = bench.scratch("shuffled") / "labels.csv"
    file.write_text("".join(f"{n},class {c}\n" for n, c in zip(names, shuffled, strict=True)))
    for preset, classifier in ("classify", "svm"), ("default", "logistic"):
        title = f"{preset}, {classifier}, shuffled labels"
        yield title, "", "", figures(preset, classifier, labels=file)


def _member(ranker, image):
    return Query((Example.stored(ranker.snapshot, image),), left_out=(image,))
