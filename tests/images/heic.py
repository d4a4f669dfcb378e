"""HEIC files as phones write them: a grid of tiles, and a preview."""

import io

import pillow_heif


def phone_heic(picture, preview, tile, quality=80):
    """libheif makes previews by dropping pixels, so a second picture takes the place of its own."""
    file, stream = pillow_heif.from_pillow(picture), io.BytesIO()
    file[0].info["thumbnails"] = [16]
    file.add_from_pillow(preview)
    file.save(stream, quality=quality, tile_size=tile, enc_params={"preset": "ultrafast"})
    data = bytearray(stream.getvalue())
    at = data.index(b"thmb") + 4
    hidden_flag = data.index(b"infe\2\0\0\0" + data[at : at + 2]) + 7
    data[hidden_flag] = 1
    data[at : at + 2] = pillow_heif.open_heif(stream)[1]._c_image.item_id.to_bytes(2)
    return bytes(data)
