import io
import random

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from cbir_gui import Collection
from cbir_gui.images.budget import Reservation
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.formats.heif_preview import heic_preview
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.retrieval.presets import load_preset
from tests.images.files import error, exif
from tests.images.heic import phone_heic
from tests.pictures import scene

PICTURE, SMALL = Image.fromarray(scene(0, 3, size=(360, 240))), (120, 80)
PREVIEW = PICTURE.resize(SMALL)
TILE, SIDE = 128, 140


def is_used(data, side=SIDE):
    return heic_preview(io.BytesIO(data), side, Reservation()) is not None


def with_info(image, **info):
    image = image.copy()
    image.info = info
    return image


def painted(image, box, color):
    image = image.copy()
    image.paste(color, box)
    return image


@pytest.fixture(scope="module")
def honest():
    return phone_heic(with_info(PICTURE, exif=exif(taken="2020:01:02")), PREVIEW, TILE)


def test_a_true_preview_stands_in_only_when_asked_and_large_enough(honest):
    ours, real = decode(honest, SIDE, preview=True), decode(honest, SIDE)
    assert (ours.width, ours.height, ours.taken) == (360, 240, real.taken) != (360, 240, None)
    assert 0 < error(ours.rgb, real.rgb) < 6
    assert [is_used(honest, side) for side in (50, 144, 145, 400)] == [True, True, False, False]


def test_a_slight_tint_is_taken_out():
    tinted = np.clip(np.asarray(PREVIEW) + np.array([2, -2, 3]), 0, 255).astype(np.uint8)
    data = phone_heic(PICTURE, Image.fromarray(tinted), TILE)
    off = decode(data, 120, preview=True).rgb - decode(data, 120).rgb.astype(float)
    assert np.abs(off).mean() > 0
    assert np.abs(off.mean(axis=(0, 1))).max() < 1


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_preview_that_lies_half_a_pixel_aside_is_moved_back(orientation):
    smooth = PICTURE.filter(ImageFilter.GaussianBlur(1))
    aside = smooth.copy()
    aside.paste(smooth, (2, 1))
    tags = exif(orientation)
    pair = with_info(smooth, exif=tags), with_info(aside.resize(SMALL), exif=tags)
    data = phone_heic(*pair, TILE)
    unmoved = error(np.asarray(aside.resize(SMALL)), smooth.resize(SMALL))
    assert 0 < error(decode(data, 120, preview=True).rgb, decode(data, 120).rgb) < 0.7 * unmoved


@pytest.mark.parametrize("orientation", [2, 3, 4, 5, 6, 8])
def test_a_turned_picture_keeps_its_preview(orientation):
    tags = exif(orientation)
    turned = with_info(PICTURE, exif=tags)
    data = phone_heic(turned, with_info(PREVIEW, exif=tags), TILE)
    assert 0 < error(decode(data, SIDE, preview=True).rgb, decode(data, SIDE).rgb) < 6


WIDE_GAMUT = {
    "color_primaries": 9,
    "transfer_characteristics": 13,
    "matrix_coefficients": 6,
    "full_range_flag": 1,
}
UNTRUE = {
    "another picture": (PICTURE, Image.fromarray(scene(1, 3, size=(360, 240))).resize(SMALL)),
    "blank": (PICTURE, Image.new("RGB", SMALL, "gray")),
    "mirrored": (PICTURE, ImageOps.mirror(PREVIEW)),
    "upside down": (PICTURE, PREVIEW.rotate(180)),
    "cropped": (PICTURE, PICTURE.resize(SMALL, box=(9, 6, 351, 234))),
    "letterboxed": (PICTURE, ImageOps.pad(PICTURE, (120, 90))),
    "framed": (PICTURE, ImageOps.expand(PICTURE.resize((114, 76)), (3, 2))),
    "blurred": (PICTURE, PREVIEW.filter(ImageFilter.GaussianBlur(3))),
    "before brightening": (ImageEnhance.Brightness(PICTURE).enhance(1.1), PREVIEW),
    "before a corner was blanked": (painted(PICTURE, (256, 128, 360, 240), "black"), PREVIEW),
    "in other colors": (
        with_info(PICTURE, nclx_profile=WIDE_GAMUT),
        with_info(PREVIEW, nclx_profile=WIDE_GAMUT | {"color_primaries": 1}),
    ),
    "without its alpha": (painted(PICTURE.convert("RGBA"), (0, 0, 9, 9), (0,) * 4), PREVIEW),
}


@pytest.mark.parametrize("fault", UNTRUE)
def test_an_untrue_preview_is_passed_over(fault):
    data = phone_heic(*UNTRUE[fault], TILE)
    assert np.array_equal(decode(data, 100, preview=True).rgb, decode(data, 100).rgb)


def test_a_preview_keeps_its_pictures_color_space():
    wide = [with_info(one, nclx_profile=WIDE_GAMUT) for one in (PICTURE, PREVIEW)]
    data = phone_heic(*wide, TILE)
    assert 0 < error(decode(data, SIDE, preview=True).rgb, decode(data, SIDE).rgb) < 7


@pytest.mark.parametrize("orientation", [1, 2, 6])
def test_a_picture_without_tiles_is_checked_by_a_strip(orientation):
    tags = exif(orientation)
    data = phone_heic(with_info(PICTURE, exif=tags), with_info(PREVIEW, exif=tags), 0)
    assert 0 < error(decode(data, SIDE, preview=True).rgb, decode(data, SIDE).rgb) < 6


@pytest.mark.parametrize("fault", [it for it in UNTRUE if "corner" not in it])
def test_a_strip_shows_an_untrue_preview(fault):
    assert not is_used(phone_heic(*UNTRUE[fault], 0), 100)


def test_a_strip_of_sky_does_not_hide_that_only_the_picture_was_mirrored():
    sky = painted(PICTURE, (0, 0, 360, 100), "skyblue")
    assert is_used(phone_heic(sky, sky.resize(SMALL), 0))
    assert not is_used(phone_heic(with_info(sky, exif=exif(2)), sky.resize(SMALL), 0))


def test_a_preview_that_names_no_color_space_has_its_pictures():
    smooth, stream = PICTURE.filter(ImageFilter.GaussianBlur(6)), io.BytesIO()
    pillow_heif.from_pillow(with_info(smooth, nclx_profile=WIDE_GAMUT)).save(
        stream, quality=90, thumbnails=[180]
    )
    data = stream.getvalue()
    assert 0 < error(decode(data, SIDE, preview=True).rgb, decode(data, SIDE).rgb) < 6


@pytest.mark.parametrize("filler", [b"", b"\0"])
def test_a_preview_does_not_hide_that_a_tile_is_missing(data, filler):
    whole = (data / "formats/devices/IMG_2682.heic").read_bytes()
    assert not is_used(whole[:-5000] + filler * 5000, 384)


def test_a_damaged_header_gives_a_picture_or_a_reason(honest):
    chance, shapes = random.Random(0), set()
    for _ in range(40):
        data = bytearray(honest)
        data[chance.randrange(24, honest.index(b"mdat"))] = chance.randrange(256)
        try:
            shapes.add(decode(bytes(data), SIDE, preview=True).rgb.shape)
        except UnreadableImageError:
            continue
    assert (93, SIDE, 3) in shapes


def test_a_query_sees_what_the_index_saw_and_a_saved_copy_is_still_found(tmp_path):
    picture = PICTURE.resize((768, 512))
    file = tmp_path / "a.heic"
    file.write_bytes(phone_heic(picture, picture.resize((320, 213)), 384))
    assert is_used(file.read_bytes(), 384)
    Image.fromarray(decode(file).rgb).save(tmp_path / "a.bmp")
    (collection := Collection(tmp_path)).update("quick")
    snapshot = collection.snapshot()
    for descriptor in load_preset("quick").descriptors:
        column = snapshot.column(descriptor)
        stored = column.rows[column.slots[snapshot.find("a.heic")]]
        assert np.array_equal(descriptor.row(load_picture(file)), stored)
    assert [len(group) for group in collection.duplicates(versions=False)] == [2]
