"""Seeded pictures with many corners, and other views of them whose geometry is known."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from cbir_gui.features.keypoints.points import ROW


def collage(seed, size=(240, 180)):
    """A Pillow image of overlapping shapes, which has little in common with another seed's."""
    random = np.random.default_rng([seed, 7])
    image = Image.new("RGB", (2 * size[0], 2 * size[1]), "gray")
    draw, unit = ImageDraw.Draw(image), max(size) / 240
    for reach in np.sort(random.uniform(6, 50, 350))[::-1]:
        corners = random.uniform(0, image.size) + random.uniform(-reach, reach, (4, 2)) * unit
        draw.polygon(corners.ravel().tolist(), tuple(random.integers(0, 256, 3).tolist()))
    return image.filter(ImageFilter.GaussianBlur(0.8)).reduce(2)


def dotted(seed, size=(320, 240)):
    """The same small mark all over, in places that depend on the seed."""
    random, image = np.random.default_rng(seed), Image.new("L", (2 * size[0], 2 * size[1]), 60)
    draw = ImageDraw.Draw(image)
    for place in 30 * np.indices((22, 17)).reshape(2, -1).T:
        corners = place + random.uniform(-6, 6, 2) + [(0, 0), (14, 2), (4, 10)]
        draw.polygon(corners.ravel().tolist(), 230)
    return image.reduce(2).convert("RGB")


def view(image, center, size, degrees=0.0, zoom=1.0, mirrored=False):
    """A turned and zoomed crop, and where its four corners lie in ``image``."""
    cosine, sine = (f(math.radians(degrees)) / zoom for f in (math.cos, math.sin))
    linear = np.array([[cosine, -sine], [sine, cosine]]) * [-1 if mirrored else 1, 1]
    shift = center - linear @ size / 2
    matrix = np.column_stack([linear, shift]).ravel()
    crop = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)
    return crop, np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size @ linear.T + shift


def write_collages(folder, seeds, size=(240, 180)):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        collage(seed, size).save(folder / f"{seed}.png", compress_level=1)
    return folder


def random_rows(seed, count, most=80):
    """Rows of keypoints that often match: they use few words, the first and the last among them."""
    random = np.random.default_rng(seed)
    rows = np.zeros(count, ROW)
    rows["count"], rows["size"] = random.integers(0, most + 1, count), 384
    shape = count, most, 2, 2
    rows["codes"][:, :most] = random.choice([0, 1, 254, 255], shape)
    rows["signs"][:, :most] = random.integers(0, 2**18, shape) ^ random.choice(
        [0, 2**32 - 1], shape
    )
    return rows.view(np.uint8).reshape(count, ROW.itemsize)
