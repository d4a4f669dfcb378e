"""Search by words, with the real model. It is downloaded once."""

import csv
import os
import subprocess
import time

import numpy as np

from cbir_gui import Collection, Text
from cbir_gui.features.descriptors.siglip2 import Siglip2
from cbir_gui.features.models.reading_words import reader_of
from cbir_gui.features.models.runtime import network_of
from cbir_gui.features.picture import Picture
from cbir_gui.store.columns import ColumnKey
from cbir_gui.store.writer import writing
from tests.benchmarks.inputs import SIZES, home, indexed
from tests.benchmarks.timing import CBIR, command, seconds, spread
from tests.benchmarks.word_queries import ABSENT, CLASS_NAMES, NOT_IN_WANG, PRESENT
from tests.features.models import published

_TORCH = """
import sys, time, torch, transformers
torch.set_num_threads(1)
model = transformers.AutoModel.from_pretrained(sys.argv[1]).vision_model.eval()
pixels = torch.rand(1, 3, 224, 224) * 2 - 1
with torch.inference_mode():
    while sys.stdin.readline():
        started = time.process_time()
        model(pixels)
        print(time.process_time() - started, flush=True)
"""


def _finder(folder):
    collection = Collection(folder)
    return lambda words, top=1: collection.search(Text(words), top, preset="siglip2")


def words(bench):
    """Recall of each picture's first caption, and mean P@50 of WANG's class names."""
    with (bench.data / "captions" / "captions.tsv").open(encoding="utf-8", newline="") as file:
        first = dict(reversed(list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))))
    find = _finder(bench.data / "captions")
    found = [[hit.path.name == name for hit in find(text, 10)] for name, text in first.items()]
    yield "", "Figure"
    yield "Captions: R@1 / R@10", f"{np.mean(found, 0)[0]:.3f} / {np.sum(found, 1).mean():.3f}"
    find = _finder(bench.data / "wang")
    for language, names in CLASS_NAMES.items():
        right = [
            int(hit.path.stem) // 100 == n for n, name in enumerate(names) for hit in find(name, 50)
        ]
        yield f"WANG in {language}: P@50", f"{np.mean(right):.3f}"


def nothing_close(bench):
    """How often a search says that nothing is close. The threshold was not fixed on WANG."""
    yield "", "For what is there", "For what is not"
    sets = {name: (present, ABSENT) for name, present in PRESENT.items()}
    sets["wang"] = [name for names in CLASS_NAMES.values() for name in names], NOT_IN_WANG
    for name, lists in sets.items():
        find = _finder(bench.data / name)
        yield (
            name,
            *(f"{sum(find(w).nothing_close for w in each)} of {len(each)}" for each in lists),
        )


def siglip(bench):
    """SigLIP 2 beside the publisher's code: the least cosine, and one thread's time for a picture.
    PyTorch is timed if TORCH_PYTHON names a Python that has torch and transformers.
    """
    model = Collection.download_model("siglip2")
    network, reader = network_of(model), reader_of(model)
    pictures = [published.reference_picture(224, 224, variant) for variant in range(3)]
    ours = {
        "pictures": [network.run(pixels, ["embedding"])[0] for pixels in pictures],
        "texts": [reader.vector(text) for text in published.TEXTS],
    }
    yield "", "Figure"
    with np.load(published.REFERENCES) as references:
        for kind, vectors in ours.items():
            yield f"Cosine, {kind}", f"{published.cosines(vectors, references[kind]).min():.4f}"
    if not (python := os.environ.get("TORCH_PYTHON")):
        return
    pipes, times = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}, []
    with subprocess.Popen([python, "-c", _TORCH, model.source], **pipes) as torch:
        for _ in range(12):
            print(file=torch.stdin, flush=True)
            theirs, started = float(torch.stdout.readline()), time.process_time()
            Siglip2().row(Picture(published.reference_picture(256, 384)))
            times.append((time.process_time() - started, theirs))
    yield "A picture: ours / PyTorch", "{:.0f} / {:.0f} ms".format(*1000 * np.median(times[2:], 0))


def words_at_scale(bench, size=SIZES[-1]):
    """The preset words: median / 95th percentile of 30 queries, and peak private memory. The rows
    of siglip2 are blends of WANG's real ones, since computing 100,000 takes hours.
    """
    collection = indexed(bench, size)
    if not collection.snapshot().column(Siglip2()).present.all():
        _add_blends(bench, collection)
    snapshot, times = collection.snapshot(), []
    for image, text in zip(np.argsort(snapshot.digests)[:31], PRESENT["holidays"], strict=False):
        name = snapshot.names[image]
        queries = name, Text(text), [name, Text(f"{text} at night")]
        row = [seconds(collection.search, query, preset="words") for query in queries]
        times.append([seconds(collection.search, snapshot.names[image - 1]), *row])
    yield f"{len(collection):,} pictures", "Figure"
    kinds = "A click with default", "A click", "Words", "Both"
    yield from zip(kinds, map(spread, np.transpose(times[1:])), strict=True)
    both = name, "--text", "a red bus", "--no-update"
    yield "Memory, searching", command(*CBIR, "search", collection.folder, *both)[1]


def _add_blends(bench, collection):
    wang, descriptor, random = Collection(bench.data / "wang"), Siglip2(), np.random.default_rng(0)
    wang.update([descriptor])
    real = descriptor.vectors(wang.snapshot().column(descriptor).rows)
    with writing(collection.store) as writer:
        for digests in np.array_split(np.unique(collection.snapshot().digests), 20):
            chosen = real[random.choice(len(real), (len(digests), 3))]
            shares = random.dirichlet([3, 1, 1], len(digests)).astype(np.float32)
            rows = descriptor.stored(np.einsum("ij,ijk->ik", shares, chosen))
            writer.add_rows(ColumnKey.of(descriptor), digests.tolist(), rows)
        writer.commit()


def model_memory(bench):
    """Seconds and peak private memory of whole commands, in a data folder of their own."""
    calls = {
        "model download siglip2": ["model", "download", "siglip2"],
        "index --preset words, 4 photographs": [
            "index",
            bench.data / "camera",
            "--preset",
            "words",
        ],
    }
    yield "", "Seconds", "Memory"
    with home(bench.scratch("models")):
        for what, arguments in calls.items():
            elapsed, peak = command(*CBIR, *arguments)
            yield what, f"{elapsed:.0f}", peak
