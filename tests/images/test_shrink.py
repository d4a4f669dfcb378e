import numpy as np
import pytest
from PIL import Image

from cbir_gui.images.decode import decode
from tests.images.files import GRAY, PHOTO, deep_png, error, png, saved, tiff

ALPHA = np.tile(np.linspace(-60, 300, 120).clip(0, 255).astype(np.uint8), (80, 1))


def on_white(picture, alpha=ALPHA):
    opacity = alpha[..., None] / 255
    return np.atleast_3d(picture) * opacity + 255 * (1 - opacity)


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "AVIF", "HEIF", "JPEG2000"])
def test_transparency_is_laid_on_white(format):
    assert error(decode(saved(np.dstack([PHOTO, ALPHA]), format)).rgb, on_white(PHOTO)) < 2.5


def test_gray_deep_and_premultiplied_alpha():
    assert error(decode(saved(np.dstack([GRAY, ALPHA]), "PNG")).rgb, on_white(GRAY)) < 0.5
    for picture in GRAY, PHOTO:
        deep = np.dstack([picture, ALPHA]).astype(np.uint16) * 257
        assert error(decode(deep_png(deep)).rgb, on_white(picture)) < 0.5
    multiplied = np.dstack([PHOTO / 255 * ALPHA[..., None], ALPHA])
    for samples in multiplied.round().astype(np.uint8), (multiplied / 255).astype(np.float32):
        assert error(decode(tiff(samples, extrasamples=["assocalpha"])).rgb, on_white(PHOTO)) < 1


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_transparent_palette_entry(format):
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    image.putpalette([10, 20, 30, 200, 0, 0])
    rgb = decode(saved(image, format, transparency=0)).rgb
    assert rgb.tolist() == [[[255, 255, 255], [200, 0, 0]]]


@pytest.mark.parametrize(
    ("data", "levels"),
    [
        (png((2, 1), 4, 0, [b"\x35"], tRNS=b"\0\x03"), [255, 85]),
        (png((2, 1), 8, 0, [b"\x03\x05"], tRNS=b"\0\x03"), [255, 5]),
        (png((2, 1), 8, 2, [b"\3\3\3\3\3\4"], tRNS=b"\0\x03" * 3), [255, 3]),
        (deep_png(np.array([[0x8080, 0x8081]]), tRNS=b"\x80\x80"), [255, 128]),
        (deep_png(np.array([[[0x8080] * 3, [0x8081] * 3]]), tRNS=b"\x80" * 6), [255, 128]),
    ],
    ids=["gray-4", "gray-8", "rgb-8", "gray-16", "rgb-16"],
)
def test_one_transparent_color(data, levels):
    assert decode(data).rgb[0, :, 0].tolist() == levels


def test_what_hides_under_transparency_does_not_bleed_into_a_thumbnail():
    pixels = np.zeros((64, 64, 4), np.uint8)
    pixels[:, ::2] = 255
    assert decode(pixels, 8).rgb.min() == 255


@pytest.mark.parametrize("mode", ["1", "P", "RGBA"])
def test_shrinking_in_bands_averages_like_a_plain_resize(monkeypatch, mode):
    monkeypatch.setattr("cbir_gui.images.shrink._BAND_PIXELS", 5000)
    image = Image.fromarray(PHOTO).resize((601, 403)).convert(mode)
    assert error(decode(image, 48).rgb, image.convert("RGB").resize((48, 32))) < 1
