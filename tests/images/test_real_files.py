import numpy as np
import pytest
from PIL import Image

from cbir_gui.images.budget import Reservation
from cbir_gui.images.decode import UnreadableImageError, decode
from cbir_gui.images.formats.heif_preview import heic_preview
from cbir_gui.images.walk import walk
from tests.images.files import error

pytestmark = pytest.mark.parametrize("long_side", [None, 384])


def pictures(folder):
    files = [folder / name for name in walk(folder).names]
    assert {file.name for file in files} == {file.name for file in folder.iterdir()} - {"LICENSE"}
    return files


@pytest.mark.parametrize("form", ["color", "gray", "on-white"])
def test_every_form_loads_as_its_reference(data, long_side, form):
    with Image.open(data / "formats/forms" / f"{form}.png") as reference:
        for file in pictures(data / "formats/forms" / form):
            assert error(decode(file, long_side).rgb, reference.convert("RGB")) <= 6, file


def test_damaged_files_are_reported(data, long_side):
    for file in pictures(data / "formats/forms/damaged"):
        with pytest.raises(UnreadableImageError, match=r"empty|incomplete|web page"):
            decode(file, long_side)


def test_all_orientations_show_one_scene(data, long_side):
    first, *others = (decode(f, long_side).rgb for f in pictures(data / "formats/orientation"))
    assert max(error(other, first) for other in others) < 6


def test_pngsuite(data, long_side):
    for file in pictures(data / "formats/pngsuite"):
        with Image.open(file) as image:
            if image.mode == "I;16":
                samples = np.asarray(image)
                expected = np.where(samples == image.info.get("transparency"), 255, samples / 257)
            else:
                paper = Image.new("RGBA", image.size, "white")
                expected = Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
        assert error(decode(file, long_side).rgb, expected) < 1, file


def test_each_word_lies_on_the_color_that_it_names(data, long_side):
    rgb = decode(data / "formats/gamut/rgb-to-gbr-test.jpg", long_side).rgb
    spots = [(0.03, 0.5), (0.8, 0.03), (0.8, 0.97)]
    assert [rgb[int(y * len(rgb)), int(x * len(rgb))].argmax() for y, x in spots] == [0, 1, 2]


def test_files_from_devices(data, long_side):
    for file in pictures(data / "formats/devices"):
        decoded = decode(file, long_side)
        height, width, _ = decoded.rgb.shape
        assert max(width, height) == (long_side or max(decoded.width, decoded.height)), file
        assert width / height == pytest.approx(decoded.width / decoded.height, rel=0.01), file
        assert decoded.rgb[::8, ::8].std() > 30, file


def test_an_iphones_preview_stands_in_only_where_it_is_large_enough(data, long_side):
    file = data / "formats/devices/IMG_2682.heic"
    with file.open("rb") as stream:
        frame = heic_preview(stream, long_side or 512, Reservation())
    assert (frame and frame.image.size) == (long_side and (384, 288))
    if frame:
        ours, real = decode(file, long_side, preview=True), decode(file, long_side)
        assert (ours.width, ours.height, ours.taken) == (real.width, real.height, real.taken)
        assert 0 < error(ours.rgb, real.rgb) < 6
