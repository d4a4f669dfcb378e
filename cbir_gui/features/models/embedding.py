"""A picture through any image model, by its recipe: resize, normalize, run and pool."""

from dataclasses import replace

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array, Bytes, Floats
from cbir_gui.errors import CbirError
from cbir_gui.features.models.declaration import Model, Recipe
from cbir_gui.features.models.runtime import Network, network_of
from cbir_gui.features.picture import Picture

#: The power of generalized-mean pooling (Radenović et al. 2018).
GEM_POWER = 3
USUAL_SIZE = (224, 224)

_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(uint8)": np.uint8,
}


def embed(model: Model, picture: Picture, size: tuple[int, int] | None = None) -> Floats:
    """The model's vector for a picture, or for its working pixels at a given height and width."""
    network, recipe = network_of(model), model.recipe
    planar = _is_planar(network)
    wanted = size or _size(network, recipe, planar)
    pixels = resized(picture.rgb if size else picture.sharp_enough_for(max(wanted)), recipe, wanted)
    output = recipe.output or network.outputs[0]
    if output not in network.outputs:
        raise CbirError(
            f"{network.file} has no output {output!r}. It has: {', '.join(network.outputs)}."
        )
    [values] = network.run(_tensor(network, recipe, pixels, planar), [output])
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "biuf" or not values.size:
        raise CbirError(f"The output {output!r} of {network.file} is not an array of numbers.")
    if values.ndim > 1 and len(values) == _batch(network):
        values = values[0]
    return _pool(values.astype(np.float32), recipe.pooling, planar)


def completed(model: Model) -> Model:
    """With its size and output named: those of its file, or the usual size if that takes any."""
    network, recipe = network_of(model), model.recipe
    size = recipe.size or _fixed_size(network, _is_planar(network)) or USUAL_SIZE
    output = recipe.output or network.outputs[0]
    return replace(model, recipe=replace(recipe, size=size, output=output))


def resized(rgb: Bytes, recipe: Recipe, size: tuple[int, int]) -> Bytes:
    """The middle of the picture, at a height and a width."""
    whole = np.array(rgb.shape[:2], float)
    kept = np.array(size) * (whole / size).min() if recipe.fit == "crop" else whole
    top, left = (whole - kept * recipe.crop).clip(0) / 2
    box = left, top, whole[1] - left, whole[0] - top
    how = Image.Resampling[recipe.interpolation.upper()]
    return np.asarray(Image.fromarray(rgb).resize(size[::-1], how, box))


def _is_planar(network: Network) -> bool:
    """Whether the channels come before the height and the width, as they do in PyTorch."""
    if len(network.inputs) != 1:
        names = ", ".join(each.name for each in network.inputs) or "none"
        raise CbirError(f"{network.file} must have one input, the picture. It has: {names}.")
    shape, kind = network.inputs[0].shape, network.inputs[0].type
    if len(shape) in (3, 4) and kind in _TYPES:
        if 3 in (shape[-3], shape[-1]):
            return bool(shape[-3] == 3)
        if not isinstance(shape[-3], int):
            return True
    raise CbirError(
        f"{network.file} must take an RGB picture, but takes a {kind} of shape {shape}."
    )


def _fixed_size(network: Network, planar: bool) -> tuple[int, int] | None:
    shape = network.inputs[0].shape
    height, width = shape[-2:] if planar else shape[-3:-1]
    return (height, width) if isinstance(height, int) and isinstance(width, int) else None


def _size(network: Network, recipe: Recipe, planar: bool) -> tuple[int, int]:
    if not (size := _fixed_size(network, planar) or recipe.size):
        raise CbirError(f"{network.file} takes any size, so it needs one, such as size = 224.")
    if recipe.size not in (None, size):
        raise CbirError(f"{network.file} takes only size = {list(size)}.")
    return size


def _batch(network: Network) -> int:
    """How many pictures it takes at once, or 0 if it has no axis for them.

    Exporters fix that at the number in their example, unless they are told not to.
    """
    shape = network.inputs[0].shape
    return 0 if len(shape) < 4 else shape[0] if isinstance(shape[0], int) else 1


def _tensor(network: Network, recipe: Recipe, pixels: Bytes, planar: bool) -> Array:
    """A network that takes bytes does its own normalization."""
    dtype = _TYPES[network.inputs[0].type]
    values = pixels if dtype is np.uint8 else (pixels / 255 - recipe.mean) / recipe.std
    values = values.transpose(2, 0, 1) if planar else values
    batch = _batch(network)
    return np.ascontiguousarray([values] * batch if batch else values, dtype)


def _pool(values: Floats, pooling: str, planar: bool) -> Floats:
    """One vector from a row for each token, or from planes that are laid out as the input is."""
    if values.ndim == 3 and planar:
        values = values.transpose(1, 2, 0)
    rows = values.reshape(-1, *values.shape[-1:] or (1,))
    if values.ndim < 2:
        pooled = rows[0]
    elif pooling == "gem":
        pooled = (rows.clip(1e-6) ** GEM_POWER).mean(axis=0) ** (1 / GEM_POWER)
    else:
        pooled = rows[0] if pooling == "first" else getattr(rows, pooling)(axis=0)
    return np.asarray(pooled, np.float32)
