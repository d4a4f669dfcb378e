"""Edits that leave a picture the same, and seeded pictures that are alike but not the same."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

from tests.pictures import scene


def scaled(image, factor):
    size = round(image.width * factor), round(image.height * factor)
    return image.resize(size, Image.Resampling.LANCZOS)


def _tinted(image, gains):
    return Image.fromarray((np.asarray(image) * gains).clip(0, 255).astype(np.uint8))


def _everything(image):
    image = ImageEnhance.Color(ImageEnhance.Brightness(image).enhance(1.08)).enhance(0.85)
    return scaled(image, 0.7).transpose(Image.Transpose.TRANSVERSE)


# For each name: the edit, the format that it is saved in, and the quality.
EDITS = {
    "half size": (lambda image: scaled(image, 0.5), "jpeg", 85),
    "enlarged": (lambda image: scaled(image, 1.5), "jpeg", 85),
    "quality 30": (lambda image: image, "jpeg", 30),
    "png": (lambda image: image, "png", None),
    "webp": (lambda image: image, "webp", 60),
    "brighter": (lambda image: ImageEnhance.Brightness(image).enhance(1.15), "jpeg", 85),
    "gamma": (lambda image: image.point(lambda v: round(255 * (v / 255) ** 1.25)), "jpeg", 85),
    "contrast": (lambda image: ImageEnhance.Contrast(image).enhance(1.2), "jpeg", 85),
    "saturation": (lambda image: ImageEnhance.Color(image).enhance(1.3), "jpeg", 85),
    "warmer": (lambda image: _tinted(image, (1.08, 1.0, 0.9)), "jpeg", 85),
    "turned left": (lambda image: image.transpose(Image.Transpose.ROTATE_90), "jpeg", 85),
    "turned right": (lambda image: image.transpose(Image.Transpose.ROTATE_270), "jpeg", 85),
    "upside down": (lambda image: image.transpose(Image.Transpose.ROTATE_180), "jpeg", 85),
    "mirrored": (lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT), "jpeg", 85),
    "everything": (_everything, "jpeg", 60),
}


def edited(image, name):
    """The bytes of an edited copy, and the extension that suits them."""
    edit, form, quality = EDITS[name]
    file = io.BytesIO()
    edit(image).save(file, form, **({"quality": quality} if quality else {"compress_level": 1}))
    return file.getvalue(), form


def _words(random, letters):
    return "".join(random.choice(list("etaoinshrdlucmfw    "), letters))


def page(seed):
    """A page of running text. All pages have the same margins and lines."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (850, 1100), "white")
    column = Image.new("RGB", (690, 940), "white")
    draw, font = ImageDraw.Draw(column), ImageFont.load_default(16)
    for y in range(0, 920, 24):
        draw.text((0, y), _words(random, 110), "black", font)
    image.paste(column, (80, 80))
    return image


def screenshot(seed, lines=3):
    """A window whose frame is always the same, around a few lines of text that are not."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (1280, 720), (245, 245, 247))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    draw.rectangle((0, 0, 240, 720), (40, 44, 60))
    draw.rectangle((0, 0, 1280, 48), (30, 100, 200))
    image.paste(Image.fromarray(scene(0, 2, (300, 200))), (940, 480))
    for line in range(12):
        draw.text((24, 80 + 36 * line), f"Conversation {line}", "white", font)
    for line in range(lines):
        draw.text((280, 90 + 26 * line), _words(random, 70), "black", font)
    return image


def night(seed):
    """Sensor noise under a faint glow that is always the same."""
    y, x = np.mgrid[:240, :320]
    glow = 22 * np.exp(-((x - 160) ** 2 + (y - 200) ** 2) / 30_000)
    noise = np.random.default_rng(seed).normal(0, 4, (240, 320, 3))
    return Image.fromarray((glow[..., None] + 4 + noise).clip(0, 255).astype(np.uint8))


def sky(seed):
    """A cloudless gradient."""
    top, bottom = np.random.default_rng(seed).integers(-15, 15, (2, 3)) + np.array(
        [(60, 110, 200), (180, 205, 235)]
    )
    return Image.fromarray(np.linspace(top, bottom, 240)[:, None].repeat(320, 1).astype(np.uint8))


def shirt(color):
    """One product on white, in a color of choice."""
    image = Image.new("RGB", (320, 240), "white")
    outline = [(110, 30), (210, 30), (270, 80), (240, 110), (215, 90), (215, 215), (105, 215)]
    outline += [(105, 90), (80, 110), (50, 80)]
    ImageDraw.Draw(image).polygon(outline, color)
    return image


def slide(seed):
    """A few faint birds in a sky of its own brightness, inside a black frame."""
    image = Image.new("RGB", (192, 128))
    draw, level = ImageDraw.Draw(image), 110 + 15 * seed
    draw.rectangle((4, 3, 187, 124), (level - 30, level, level + 50))
    for x, y in np.random.default_rng(seed).integers((30, 25), (160, 100), (12, 2)).tolist():
        draw.ellipse((x, y, x + 7, y + 3), (level + 10, level + 25, level + 60))
    return image
