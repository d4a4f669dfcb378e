import io
import os

import pillow_heif
import pytest
from PIL import ImageEnhance

from cbir_gui import Collection
from tests import lookalikes
from tests.lookalikes import from_camera, photo, reopened, saved, scaled

ORIGINAL = saved(photo(0, (320, 240)), "jpeg", 75)
PICTURE = reopened(ORIGINAL)
CONTRAST = ImageEnhance.Contrast(PICTURE).enhance(1.2)


@pytest.mark.parametrize(
    ("later", "is_spare"),
    [
        (saved(PICTURE, "png"), True),
        (saved(PICTURE, "jpeg", 98), True),
        (saved(PICTURE, "webp", 98), True),
        (saved(scaled(PICTURE, 2), "jpeg", 90), True),
        (saved(CONTRAST, "jpeg", 95), False),
        (saved(CONTRAST, "png"), False),
        (saved(PICTURE.rotate(90, expand=True), "jpeg", 95), False),
        (saved(ImageEnhance.Sharpness(PICTURE).enhance(1.5), "jpeg", 95), False),
    ],
    ids=["png", "finer", "webp", "enlarged", "edit", "edit as png", "turned", "sharpened"],
)
def test_a_jpeg_leads_larger_files_that_were_made_from_it(find, later, is_spare):
    assert len(later) > len(ORIGINAL)
    found = find({"a.jpg": later, "original.jpg": ORIGINAL})
    assert found == ([["original.jpg", "a.jpg"]], ["a.jpg"] * is_spare)


def test_a_lossless_picture_leads_its_enlargement_and_its_larger_jpeg(find):
    page = lookalikes.desktop(0, 1, (600, 400))
    files = {"a.png": scaled(page, 1.5), "b.jpg": saved(page, "jpeg", 100), "original.png": page}
    assert find(files)[0][0][0] == "original.png"


def test_a_soft_picture_is_not_taken_for_an_enlargement_of_its_smaller_copies(find):
    soft = scaled(PICTURE, 3)
    files = {"a.png": scaled(soft, 0.5), "b.jpg": scaled(soft, 0.4), "original.png": soft}
    assert find(files)[1] == ["a.png", "b.jpg"]


def test_camera_metadata_counts_first_and_an_editor_against_it(find):
    files = {
        "bare.png": photo(0, (320, 240)),
        "edit.jpg": saved(CONTRAST, "jpeg", 98, exif=from_camera(software="Adobe Photoshop 25")),
        "shot.jpg": saved(PICTURE, "jpeg", 60, exif=from_camera(software="Ver.1.00")),
    }
    assert find(files) == ([["shot.jpg", "edit.jpg", "bare.png"]], [])


def test_a_heic_leads_its_larger_export(find):
    exif = from_camera().tobytes()
    pillow_heif.from_pillow(PICTURE).save(file := io.BytesIO(), quality=40, exif=exif)
    export = saved(pillow_heif.open_heif(file).to_pillow(), "jpeg", 97, exif=exif)
    assert len(export) > len(file.getvalue())
    assert find({"a.jpg": export, "b.heic": file.getvalue()}) == ([["b.heic", "a.jpg"]], ["a.jpg"])


def test_a_resave_in_a_wide_color_space_is_spare_for_all_its_vivid_colors(find, data):
    display_p3 = pillow_heif.open_heif(data / "formats/devices/IMG_2682.heic").info["icc_profile"]
    vivid = ImageEnhance.Color(photo(0, (480, 320))).enhance(2.5)
    files = {f"{it}.jpg": saved(vivid, "jpeg", it, icc_profile=display_p3) for it in (98, 85)}
    assert find(files) == ([["98.jpg", "85.jpg"]], ["85.jpg"])


def test_of_two_that_the_pixels_cannot_tell_apart_the_older_leads(find, tmp_path):
    for name, image, time in ("a.bmp", CONTRAST, 2e9), ("b.bmp", PICTURE, 1e9):
        image.save(tmp_path / name, dpi=(72, 72))
        os.utime(tmp_path / name, (time, time))
    with (tmp_path / "a.bmp").open("ab") as file:
        file.write(bytes(8))
    assert [copy.name for copy in Collection(tmp_path).duplicates()[0]] == ["b.bmp", "a.bmp"]
