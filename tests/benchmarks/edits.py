"""Seeded edits of a photograph."""

import io

from PIL import Image, ImageEnhance


def burst_shot(image, random):
    """The next frame of a burst, as JPEG bytes: shifted, exposed a little differently, resaved."""
    width, height = image.size
    kept = random.uniform(0.92, 1)
    left, top = random.uniform(0, 1 - kept, 2) * image.size
    box = left, top, left + kept * width, top + kept * height
    shot = image.resize(image.size, Image.Resampling.LANCZOS, box)
    return jpeg(ImageEnhance.Brightness(shot).enhance(random.uniform(0.94, 1.06)), random)


def variation(image, random):
    """Another picture of the same subject, as JPEG bytes: cropped, mirrored, lit and tinted."""
    kept = random.uniform(0.55, 0.95, 2)
    corner = random.uniform(0, 1 - kept) * image.size
    scale = 384 / max(image.size)
    size = round(image.width * scale), round(image.height * scale)
    picture = image.resize(size, Image.Resampling.BILINEAR, (*corner, *corner + kept * image.size))
    if random.random() < 0.5:
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    gains = random.uniform(0.8, 1.2) * random.uniform(0.92, 1.08, 3)
    table = [min(255, int(level * gain)) for gain in gains for level in range(256)]
    return jpeg(picture.point(table), random)


def jpeg(image, random):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=int(random.integers(70, 96)))
    return buffer.getvalue()
