"""Collections whose rankings a test decides, through imported vectors."""

import numpy as np
from PIL import Image

from cbir_gui.collection import Collection

AWKWARD = ("=1+1", "<b>", "a_b%", "$x$", "_two words", r"[\bad{")


def write_files(folder, names, first=0):
    """A different tiny picture under each name."""
    for number, name in enumerate(names, first):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), (number % 256, number // 256, 7)).save(folder / name, "PNG")


def collection_with(folder, names, **vectors):
    """A collection of these files, with one imported descriptor for each keyword."""
    write_files(folder, names)
    collection = Collection(folder)
    for name, rows in vectors.items():
        file = folder.parent / f"{name}.npz"
        rows = np.array(rows, np.float32)
        np.savez(file, paths=np.array(names[: len(rows)]), vectors=rows.reshape(len(rows), -1))
        collection.import_vectors(file)
    return collection


def noisy_collection(folder, sizes, distractors=0):
    """Classes of these sizes, which ``sharp`` tells apart better than ``blurry``.

    The vectors are whole numbers, so that many distances tie.
    """
    names = [f"{label}/{n} of {label}.png" for label, size in sizes.items() for n in range(size)]
    names += [f"loose{n}.png" for n in range(distractors)]
    classes = np.repeat(np.arange(len(sizes) + 1), [*sizes.values(), distractors])
    random = np.random.default_rng(0)
    centers = random.normal(0, 2, (len(sizes) + 1, 4))[classes]
    sharp, blurry = (random.normal(centers, spread).round() for spread in (1.5, 4))
    return collection_with(folder, names, sharp=sharp, blurry=blurry)
