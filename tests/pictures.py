"""Seeded pictures for tests that need no real photographs."""

import numpy as np
from PIL import Image

KINDS = {
    "ember": (200, 70, 40),
    "moss": (60, 160, 70),
    "sea": (40, 90, 200),
    "sand": (210, 190, 120),
}


def scene(seed, kind=0, size=(128, 96)):
    """An RGB array. Scenes of one kind share a tint and a stripe pattern, and differ in layout."""
    random = np.random.default_rng([seed, kind])
    width, height = size
    coarse = random.integers(0, 256, (5, 6, 3), dtype=np.uint8)
    blobs = np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC), float) - 128
    y, x = np.mgrid[:height, :width]
    angle = kind * np.pi / 4 + random.normal(0, 0.08)
    stripes = 25 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / (1.0 + kind % 4))
    tint = np.array(list(KINDS.values())[kind % len(KINDS)])
    pixels = tint + 0.4 * blobs + stripes[..., None] + random.normal(0, 4, (height, width, 3))
    return pixels.clip(0, 255).astype(np.uint8)


def write_classes(folder, each=6, kinds=3):
    """Fill ``folder`` with ``each`` files in a subfolder for each kind: ``ember/0.png`` and on."""
    for kind, name in enumerate(list(KINDS)[:kinds]):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for seed in range(each):
            Image.fromarray(scene(seed, kind)).save(folder / name / f"{seed}.png", compress_level=1)
    return folder
