"""Formats, orientation, sizes and the kinds of source."""

import calendar
import io
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from cbir_gui.errors import UsageError
from cbir_gui.images.decode import (
    UnreadableImageError,
    decode,
    load_image,
    reads_differently,
    taken_of,
)
from tests.images import profiles
from tests.images.files import GRAY, PHOTO, STORED, deep_png, error, exif, png, saved, tiff
from tests.systems import needs_pipes

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "JXL"]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("format", FORMATS)
def test_content_decides_the_format(tmp_path, format):
    file = tmp_path / "picture.NEF"
    file.write_bytes(saved(PHOTO, format))
    assert error(load_image(file), PHOTO) < 5
    small = decode(file, 30)
    assert (small.width, small.height) == (120, 80)
    assert error(small.rgb, Image.fromarray(PHOTO).resize((30, 20))) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "GIF", "BMP"])
def test_trailing_data_is_ignored(format):
    assert error(decode(saved(PHOTO, format) + bytes(range(256)) * 40).rgb, PHOTO) < 5


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "MPO", "AVIF"])
def test_the_first_frame_of_many(format):
    others = [Image.fromarray(255 - PHOTO)]
    data = saved(PHOTO, format, save_all=True, append_images=others, quality=95)
    assert error(decode(data).rgb, PHOTO) < 6


def turned(format, orientation):
    stored = np.ascontiguousarray(STORED[orientation](PHOTO))
    if format == "deep TIFF":
        return tiff(stored.astype(np.uint16) * 257, extratags=[(274, "H", 1, orientation)])
    if format == "LZW TIFF":
        return saved(stored, "TIFF", exif=exif(orientation), compression="tiff_lzw")
    return saved(stored, format, exif=exif(orientation))


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize(
    "format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "LZW TIFF", "deep TIFF"]
)
def test_a_picture_is_turned_upright_once(format, orientation):
    data = turned(format, orientation)
    assert error(decode(data).rgb, PHOTO) < 4
    small = decode(data, 60)
    assert (small.width, small.height, small.rgb.shape) == (120, 80, (40, 60, 3))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "JXL"])
def test_the_time_is_when_it_was_taken_not_when_it_was_edited(format):
    data = saved(PHOTO, format, exif=exif(taken="2019:03:21 11:04:22"))
    assert decode(data).taken == calendar.timegm((2019, 3, 21, 11, 4, 22))


@pytest.mark.parametrize("text", ["2015:06:01 24:00:00", "2015:06:01 00:00", "2015/06/01"])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "JXL"])
def test_an_odd_date_is_read_with_the_pixels_or_without(tmp_path, format, text):
    (file := tmp_path / "a").write_bytes(saved(PHOTO[:16, :16], format, exif=exif(taken=text)))
    assert decode(file).taken == taken_of(str(file)) == calendar.timegm((2015, 6, 1, 0, 0, 0))
    assert not reads_differently(str(file))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "JXL"])
@pytest.mark.parametrize(("original", "year"), [(None, 1999), ("x", 1999), ("2015:06:01", 2015)])
def test_xmp_comes_after_the_cameras_date_and_before_the_editors(tmp_path, format, original, year):
    xmp = b'<x:xmpmeta><rdf:Description photoshop:DateCreated="1999-06-01"/></x:xmpmeta>'
    options = {"xmp": xmp, "exif": exif(taken=original)} if original else {"xmp": xmp}
    if format == "PNG":
        options["pnginfo"] = PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", xmp.decode())
    if format == "TIFF":
        options["exif"] = tags = Image.Exif()
        tags.update({700: xmp, 306: "2030:01:01", 36867: original or ""})
    (file := tmp_path / "a").write_bytes(saved(PHOTO[:16, :16], format, **options))
    assert decode(file).taken == taken_of(str(file)) == calendar.timegm((year, 6, 1, 0, 0, 0))


def test_a_date_behind_a_pngs_pixels_is_found(tmp_path):
    data = saved(PHOTO, "PNG", exif=exif(taken="2015:06:01"))
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    (file := tmp_path / "a").write_bytes(
        data[:start] + data[end:-12] + data[start:end] + data[-12:]
    )
    assert decode(file).taken == taken_of(str(file)) == calendar.timegm((2015, 6, 1, 0, 0, 0))
    assert taken_of(str(tmp_path / "gone")) is None


def test_a_picture_may_have_no_time():
    assert decode(saved(PHOTO, "JPEG")).taken is None
    unset = exif(taken="x" * 19).replace(b"2030:01:01", b"0000:00:00")
    assert decode(saved(PHOTO, "JPEG", exif=unset)).taken is None


@given(st.integers(6, 100), st.binary(max_size=12), st.booleans())
def test_broken_exif_never_costs_the_picture(position, junk, cut):
    block = exif(1, "2019:03:21 11:04:22")
    block = block[:position] + junk + (b"" if cut else block[position + len(junk) :])
    assert decode(saved(PHOTO, "JPEG", exif=block)).rgb.size == PHOTO.size


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
def test_a_damaged_tag_costs_neither_the_others_nor_a_warning(format, recwarn):
    block = Image.Exif()
    block.update({274: 6, 306: "2019:03:21 11:04:22", 315: "An artist's name"})
    data = saved(np.ascontiguousarray(STORED[6](PHOTO)), format, exif=block)
    entry = b"\x01\x3b\0\x02\0\0\0\x11"
    assert entry in data
    decoded = decode(data.replace(entry, entry[:-2] + b"\xff\xff"))
    assert error(decoded.rgb, PHOTO) < 4
    assert decoded.taken == calendar.timegm((2019, 3, 21, 11, 4, 22))
    assert not recwarn


@pytest.mark.parametrize("order", "<>")
def test_bigtiff(order):
    data = tiff(PHOTO.astype(np.uint16) * 257, bigtiff=True, byteorder=order)
    assert error(decode(data).rgb, PHOTO) == 0


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    ("size", "shape"),
    [((1, 1), (1, 1)), ((900, 1), (1, 384)), ((1, 900), (384, 1)), ((384, 256), (256, 384))],
)
def test_odd_sizes_are_shrunk_but_never_enlarged(format, size, shape):
    decoded = decode(saved(Image.new("RGB", size, (200, 30, 90)), format), 384)
    assert (decoded.width, decoded.height) == size
    assert error(decoded.rgb, np.full((*shape, 3), (200, 30, 90))) < 1.5


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "L"), ("PNG", "P")])
def test_a_panorama(format, mode):
    image = Image.new("L", (30_000, 2_000), 40)
    image.paste(200, (15_000, 0, 30_000, 2_000))
    decoded = decode(saved(image.convert(mode), format, compress_level=1), 384)
    assert (decoded.width, decoded.height) == (30_000, 2_000)
    assert error(decoded.rgb, np.tile(np.repeat([40, 200], 192), (26, 1))) < 1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP"])
def test_pillows_pixel_limit_is_neither_applied_nor_changed(monkeypatch, format):
    data = saved(PHOTO, format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert error(decode(data).rgb, PHOTO) < 3
    assert Image.MAX_IMAGE_PIXELS == 100


def test_importing_and_decoding_leave_pillow_as_it_was(tmp_path):
    (tmp_path / "a.heic").write_bytes(saved(PHOTO, "HEIF"))
    program = """if True:
        import sys
        from PIL import Image, ImageFile
        before = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
        from cbir_gui.images.decode import decode
        print(sorted({"rawpy", "pillow_heif", "pillow_jxl", "tifffile"} & set(sys.modules)))
        decode(sys.argv[1])
        print(before == (Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES))
        print("HEIF" in Image.OPEN)
    """
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.heic"])
    assert output.split() == [b"[]", b"True", b"False"]


def vast(format):
    if format == "PNG":
        return png((25_000, 20_001), 8, 2, [b""])
    if format == "PNM":
        return b"P6 25000 20001 255\n"
    small, large = (80, 120), (20_001, 25_000)
    was, now = (b"".join(side.to_bytes(2) for side in size) for size in (small, large))
    return saved(PHOTO, "JPEG").replace(was, now, 1)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "PNM"])
def test_over_500_megapixels_is_refused_from_the_header(format):
    with pytest.raises(UnreadableImageError, match=r"25,000 × 20,001 .* 500 megapixels") as raised:
        decode(vast(format), 384)
    assert not raised.value.retry


def test_a_gif_past_the_limit_of_pillow_is_too_large_and_not_damaged():
    data = bytearray(saved(PHOTO, "GIF"))
    frame = data.index(b",\0\0\0\0" + data[6:10])
    data[frame + 5 : frame + 9] = (15_000).to_bytes(2, "little") * 2
    with pytest.raises(UnreadableImageError, match="too large: the limit for GIF is 179 mega"):
        decode(bytes(data), 384)


def test_a_large_file_is_read_from_disk_as_it_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr("cbir_gui.images.decode._READ_WHOLE", 0)
    kinds = [saved(PHOTO, format) for format in FORMATS]
    for data in (*kinds, turned("LZW TIFF", 6), turned("deep TIFF", 6)):
        (tmp_path / "large").write_bytes(data)
        assert np.array_equal(decode(tmp_path / "large").rgb, decode(data).rgb)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (bytes(5000), "zeros"),
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "PostScript"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (b"BMW service history, page one", "not a picture"),
    ],
)
def test_what_is_no_picture_is_named_for_what_it_is(tmp_path, data, reason):
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(UnreadableImageError, match=rf"a\.jpg: .*{reason}") as raised:
        decode(tmp_path / "a.jpg")
    assert "a.jpg" not in raised.value.reason
    assert not raised.value.retry


@pytest.mark.parametrize("format", FORMATS)
def test_half_a_file_is_reported_as_incomplete(format):
    data = saved(PHOTO, format)
    with pytest.raises(UnreadableImageError, match="incomplete") as raised:
        decode(data[: len(data) // 2])
    assert not raised.value.retry


def test_a_png_without_its_closing_chunk_is_read():
    assert error(decode(saved(PHOTO, "PNG")[:-12]).rgb, PHOTO) == 0


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", FORMATS)
def test_damage_gives_a_picture_or_one_line(format):
    random = np.random.default_rng(0)
    whole = np.frombuffer(saved(PHOTO[:32, :32], format), np.uint8)
    for _ in range(25):
        data = whole.copy()
        data[random.integers(0, len(data), 3)] = random.integers(0, 256, 3)
        try:
            outcome = str(decode(data.tobytes(), 16).rgb.dtype)
        except UnreadableImageError as raised:
            outcome = raised.reason
        assert outcome == "uint8" or (outcome.startswith("The") and "\n" not in outcome)


def test_trouble_outside_the_file_is_worth_a_retry(tmp_path, monkeypatch):
    with pytest.raises(UnreadableImageError, match="does not exist") as missing:
        decode(tmp_path / "gone.jpg")
    copy = pickle.loads(pickle.dumps(missing.value))
    assert (str(copy), copy.reason, copy.retry) == (str(missing.value), missing.value.reason, True)

    def exhausted(*arguments):
        raise MemoryError

    monkeypatch.setattr("cbir_gui.images.decode.shrunk", exhausted)
    with pytest.raises(UnreadableImageError, match="memory") as starved:
        decode(saved(PHOTO, "PNG"))
    assert starved.value.retry


@needs_pipes
def test_a_pipe_or_folder_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(UnreadableImageError, match="is a pipe"):
        decode(tmp_path / "pipe.jpg")
    with pytest.raises(UnreadableImageError, match="is a folder"):
        decode(tmp_path)


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (PHOTO, PHOTO),
        (PHOTO[::-1, ::2, ::-1], PHOTO[::-1, ::2, ::-1]),
        (np.asfortranarray(PHOTO) / 255, PHOTO),
        (PHOTO.astype(np.float32), PHOTO),
        (PHOTO.astype(np.int64), PHOTO),
        (PHOTO.astype(">u2") * 257, PHOTO),
        (GRAY, GRAY),
        (GRAY[..., None], GRAY),
        (GRAY > 100, 255 * (GRAY > 100)),
        (np.dstack([PHOTO, np.zeros_like(GRAY)]), np.full_like(PHOTO, 255)),
        (np.dstack([PHOTO / 255, np.ones(GRAY.shape)]), PHOTO),
    ],
)
def test_arrays(array, expected):
    rgb = decode(array).rgb
    assert error(rgb, expected) == 0
    assert not np.shares_memory(rgb, array)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((3, 80, 120)), "channels last"),
        (np.zeros((0, 4, 3)), "shape"),
        (np.zeros((2, 2, 2, 3)), "shape"),
        (np.zeros((4, 4), complex), "real numbers"),
        (np.array([["a"]]), "real numbers"),
        (Image.new("RGB", (0, 0)), "no pixels"),
        (None, "not NoneType"),
        (3, "not int"),
    ],
)
def test_nonsense_is_refused(source, message):
    with pytest.raises(UsageError, match=message):
        decode(source)


def test_only_load_image_gives_an_array_to_write_on(tmp_path):
    (tmp_path / "a.png").write_bytes(saved(PHOTO, "PNG"))
    assert load_image(str(tmp_path / "a.png")).flags.writeable
    assert not decode(tmp_path / "a.png").rgb.flags.writeable


@pytest.mark.parametrize(
    "data",
    [
        saved(PHOTO, "JPEG", exif=exif(6), icc_profile=profiles.blue_green_red()),
        saved(PHOTO, "JPEG")[:-2],
        saved(PHOTO, "WEBP", exif=exif(8)),
        turned("LZW TIFF", 6),
        deep_png(PHOTO.astype(np.uint16) * 16),
    ],
    ids=range(5),
)
def test_an_opened_pillow_image_decodes_like_its_file(data):
    with Image.open(io.BytesIO(data)) as image:
        before = image.size, image.mode
        assert np.array_equal(decode(image, 30).rgb, decode(data, 30).rgb)
        assert (image.size, image.mode) == before


def test_a_loaded_pillow_image_is_taken_as_it_now_is_and_left_so():
    image = Image.open(io.BytesIO(turned("PNG", 6)))
    assert error(decode(image).rgb, PHOTO) == 0
    assert error(decode(ImageOps.exif_transpose(image)).rgb, PHOTO) == 0
    image.paste((9, 9, 9), (0, 0, *image.size))
    assert error(decode(image, 30).rgb, np.full((20, 30), 9)) == 0
    assert image.size == (80, 120)
    assert image.getexif()[274] == 6


@pytest.mark.parametrize("mode", ["RGBA", "RGBX", "CMYK", "YCbCr", "HSV", "LAB"])
def test_pillow_images_of_any_mode(mode):
    assert error(decode(Image.fromarray(PHOTO).convert(mode)).rgb, PHOTO) < 2


def test_a_pillow_image_of_another_format_or_frame():
    assert error(decode(Image.open(io.BytesIO(saved(PHOTO, "TGA")))).rgb, PHOTO) == 0
    pages = saved(PHOTO, "TIFF", save_all=True, append_images=[Image.fromarray(GRAY)])
    with Image.open(io.BytesIO(pages)) as image:
        image.seek(1)
        assert error(decode(image).rgb, GRAY) == 0


def test_a_closed_pillow_image_says_so():
    with Image.open(io.BytesIO(saved(PHOTO, "PNG"))) as image:
        pass
    with pytest.raises(UnreadableImageError, match="closed"):
        decode(image)


@pytest.mark.parametrize("form", [{"subsampling": 0}, {"subsampling": 1}, {"subsampling": 2}, None])
@pytest.mark.parametrize("spacing", ["restart_marker_rows", "restart_marker_blocks"])
def test_half_a_jpeg_with_restarts_is_incomplete_whatever_follows_it(form, spacing):
    picture = np.tile(PHOTO, (3, 1, 1))[:-3, :-5] if form else np.tile(GRAY, (3, 1))
    data = saved(picture, "JPEG", **(form or {}), **{spacing: 1})
    noise = np.random.default_rng(0).bytes(len(data))
    whole = decode(data).rgb
    assert np.array_equal(decode(data + noise).rgb, whole)
    assert decode(data[:-40]).rgb.shape == whole.shape
    for junk in noise, noise + b"\xff\xd9", b"some text " * 5000 + b"\xff\xd9", data:
        with pytest.raises(UnreadableImageError, match="incomplete"):
            decode(data[: len(data) // 2] + junk, 60)
