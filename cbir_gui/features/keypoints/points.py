"""The stored row of a picture's points, and the words under which they are filed and sought."""

from dataclasses import dataclass

import numpy as np

from cbir_gui.arrays import Array, Bytes, Indices
from cbir_gui.features.kernels.distances import read_only
from cbir_gui.features.keypoints.sift import extract
from cbir_gui.features.keypoints.vocabulary import load_vocabulary

POINTS = 600
#: Places are stored in these parts of a pixel.
SUBPIXELS = 64
#: A picture with a side this short, or with fewer points than this, could never be verified.
TINY_SIDE = 32
FEWEST = 4
#: A mirror flips these bits of a signature, and the last bit of a word.
MIRRORED_BITS = np.uint64(0xFFFFFFFF << 32)

#: ``codes`` and ``signs`` are point × codebook × (nearest, second nearest). The second nearest
#: centroids let a stored row serve as a query.
ROW = np.dtype(
    [
        ("count", "<u4"),
        ("size", "<u2", (2,)),
        ("codes", "u1", (POINTS, 2, 2)),
        ("places", "<u2", (POINTS, 2)),
        ("scales", "u1", (POINTS,)),
        ("angles", "u1", (POINTS,)),
        ("signs", "<u4", (POINTS, 2, 2)),
    ]
)


@dataclass(frozen=True)
class Words:
    """Words with their signatures, and the number of the point that each is from."""

    words: Array
    signatures: Array
    owners: Array

    def take(self, which: Indices) -> "Words":
        return Words(self.words[which], self.signatures[which], self.owners[which])

    def with_mirror_images(self) -> "Words":
        """Each followed by its mirror image. Point ``p`` becomes ``2p`` and ``2p + 1``."""
        both = Words(*(np.repeat(it, 2) for it in (self.words, self.signatures, 2 * self.owners)))
        both.words[1::2] ^= 1
        both.signatures[1::2] ^= MIRRORED_BITS
        both.owners[1::2] += 1
        return both


def describe_points(rgb: Bytes) -> Bytes:
    row = np.zeros((), ROW)
    row["size"] = rgb.shape[1::-1]
    if min(rgb.shape[:2]) > TINY_SIDE:
        features = extract(rgb, POINTS)
        if (count := len(features.x)) >= FEWEST:
            row["count"] = count
            row["codes"][:count], row["signs"][:count] = load_vocabulary().quantize(
                features.vectors
            )
            row["places"][:count] = np.rint(np.stack([features.x, features.y], axis=1) * SUBPIXELS)
            row["scales"][:count], row["angles"][:count] = features.scale, features.angle
    return row[None].view(np.uint8)


def records(rows: Bytes) -> Array:
    """One row or several, as a list of ``ROW``. A mapped column is not copied."""
    return read_only(rows).reshape(-1).view(ROW)


def counts(rows: Bytes) -> Array:
    """How many points each row has. The bound keeps a damaged count from reading outside it."""
    bounded: Array = np.minimum(records(rows)["count"], POINTS)
    return bounded


def places(row: Bytes) -> Array:
    """x and y of each point, in the pixels of the picture that was described."""
    found: Array = records(row)["places"][0, : counts(row)[0]] / SUBPIXELS
    return found


def size(row: Bytes) -> tuple[int, int]:
    """The width and height of the picture that was described."""
    width, height = records(row)["size"][0].tolist()
    return width, height


def sought_words(row: Bytes, choices: int = 3) -> Words:
    """For each point its nearest word, and then the one beside that in either codebook."""
    count, record = counts(row)[0], records(row)[0]
    ranks = ((0, 0), (0, 1), (1, 0))[:choices]
    codes, signs = record["codes"][:count], record["signs"][:count]
    words, halves = np.empty((count, choices), np.uint16), np.empty((count, choices, 2), "<u4")
    for choice, (even, odd) in enumerate(ranks):
        words[:, choice] = codes[:, 0, even].astype(np.uint16) << 8 | codes[:, 1, odd]
        halves[:, choice, 0], halves[:, choice, 1] = signs[:, 0, even], signs[:, 1, odd]
    owners = np.repeat(np.arange(count, dtype=np.uint16), choices)
    return Words(words.ravel(), halves.view("<u8").ravel(), owners)
