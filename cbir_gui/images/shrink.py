"""Shrinking a frame, and laying it on white."""

from PIL import Image

from cbir_gui.images.frame import Frame, Size

_OPAQUE_MODES = ("L", "RGB", "CMYK")
# Pixels are first averaged in whole blocks, down to at least this multiple of the final size.
_REDUCING_GAP = 3
_BAND_PIXELS = 1 << 21


def shrunk(frame: Frame, size: Size) -> Image.Image:
    """The frame at ``size``, as an opaque L, RGB or CMYK image. The frame is left as it is."""
    image = frame.image
    box = frame.box or (0, 0, *image.size)
    if image.mode not in _OPAQUE_MODES or image.has_transparency_data:
        across = max(1, image.width // (size[0] * _REDUCING_GAP))
        down = max(1, image.height // (size[1] * _REDUCING_GAP))
        image = _opaque_in_bands(image, across, down)
        box = (0, 0, box[2] / across, box[3] / down)
    if image.size == size:
        return image
    return image.resize(size, Image.Resampling.BICUBIC, box, _REDUCING_GAP)


def _opaque_in_bands(image: Image.Image, across: int, down: int) -> Image.Image:
    """Convert and reduce a band at a time, so that a huge picture is never held twice."""
    rows = down * max(1, _BAND_PIXELS // (image.width * down))
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    reduced = Image.new(mode, (-(-image.width // across), -(-image.height // down)))
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        reduced.paste(_on_white(band, mode).reduce((across, down)), (0, top // down))
    return reduced


def _on_white(image: Image.Image, mode: str) -> Image.Image:
    if not image.has_transparency_data:
        return image.convert(mode)
    translucent = image.convert(mode + "A")
    paper = Image.new(mode, image.size, "white")
    paper.paste(translucent.convert(mode), mask=translucent.getchannel("A"))
    return paper
