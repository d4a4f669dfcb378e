"""The TOML file that describes a model, built in or the user's own."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from cbir_gui.errors import UsageError
from cbir_gui.features.kernels.vector_distances import DISTANCES
from cbir_gui.features.models.declaration import (
    PIXEL_SCALES,
    POOLINGS,
    Model,
    Publication,
    PublishedFile,
    Recipe,
    models_home,
)
from cbir_gui.locations import RESOURCES

BUILT_IN_MODELS = ("dinov2", "siglip2")
FORMAT = 1
MAX_FILE_BYTES = 1 << 16
LARGEST_SIDE = 2048

_Rule = tuple[str, Callable[[Any], bool]]


def _one_of(*choices: str) -> _Rule:
    return f"one of {', '.join(map(repr, choices))}", lambda value: value in choices


def _each(value: Any, count: int) -> tuple[Any, ...]:
    """One value stands for all."""
    return tuple(value) if isinstance(value, list | tuple) else (value,) * count


def _numbers(count: int, fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def check(value: Any) -> bool:
        each = _each(value, count)
        return len(each) == count and all(type(one) in (int, float) and fits(one) for one in each)

    return check


_TEXT: _Rule = "text in quotes", lambda value: isinstance(value, str) and "\0" not in value
_RULES: dict[str, _Rule] = {
    "format": (f"{FORMAT} in this version", lambda value: value == FORMAT),
    "file": (
        "text in quotes, single ones if it has a backslash",
        lambda value: isinstance(value, str) and min(value, default=" ") >= " ",
    ),
    **dict.fromkeys(("name", "title", "description", "license", "output"), _TEXT),
    "size": (
        f"a whole number from 1 to {LARGEST_SIDE}, or two as [height, width]",
        _numbers(2, lambda side: type(side) is int and 1 <= side <= LARGEST_SIDE),
    ),
    "fit": _one_of("squash", "crop"),
    "crop": (
        "a number from 0.1 to 1",
        lambda value: type(value) in (int, float) and 0.1 <= value <= 1,
    ),
    "interpolation": _one_of("bicubic", "bilinear", "lanczos", "nearest"),
    "pixels": _one_of(*PIXEL_SCALES),
    "mean": (
        "a number from -1 to 1, or three (divide values for bytes by 255, and std too)",
        _numbers(3, lambda one: abs(one) <= 1),
    ),
    "std": ("a number above 0, or three", _numbers(3, lambda one: 0 < one < math.inf)),
    "pooling": _one_of(*POOLINGS),
    "distance": _one_of(*DISTANCES),
}


@cache
def built_in_model(name: str) -> Model:
    file = RESOURCES / "models" / f"{name}.toml"
    settings = _settings(file)
    download = settings.pop("download")
    files = tuple(PublishedFile(key, **facts) for key, facts in download.pop("files").items())
    return _model(name, settings, Path(settings["file"]), Publication(**download, files=files))


def own_descriptions() -> dict[str, Path]:
    """The user's own models by name."""
    return {file.stem: file for file in sorted(models_home().glob("*.toml"))}


def read_description(file: Path, changes: Mapping[str, Any] | None = None) -> Model:
    """The user's own model. Its ONNX file is found from the folder of the description."""
    try:
        settings = _checked(_settings(file))
        if not Path(settings.get("file", "")).name:
            raise UsageError('It needs a line such as file = "model.onnx".')
    except UsageError as error:
        raise UsageError(f"Model description {file}: {error}") from error
    return _own_model(file, settings | _checked(changes or {}))


def usual_description(network: Path, changes: Mapping[str, Any]) -> Model:
    """For an ONNX file by itself. Most image models were trained on ImageNet's scaling."""
    usual = {} if changes.keys() & {"mean", "std"} else {"pixels": "imagenet"}
    return _own_model(network, _checked({"file": network.name, **usual, **changes}))


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With ``pixels`` as the ``mean`` and the ``std`` that it stands for."""
    for key, value in settings.items():
        if key not in _RULES:
            raise UsageError(f"There is no setting {key!r}. There are: {', '.join(_RULES)}.")
        if not _RULES[key][1](value):
            raise UsageError(f"{key} must be {_RULES[key][0]}, not {value!r}.")
    if "pixels" not in settings:
        return dict(settings)
    if settings.keys() & {"mean", "std"}:
        raise UsageError("pixels stands for a mean and a std. Give either it or them.")
    mean, std = PIXEL_SCALES[settings["pixels"]]
    return {**settings, "mean": mean, "std": std}


def _own_model(source: Path, settings: dict[str, Any]) -> Model:
    name = settings.get("name", re.sub(r"[^\w.-]+", "-", source.stem).strip("-"))
    return _model(name, settings, source.absolute().parent / settings["file"])


def description_text(model: Model) -> str:
    """The inverse of ``read_description``, for a file that bears the model's name."""
    import tomli_w

    told = {key: getattr(model, key) for key in ("title", "description", "license", "distance")}
    recipe = {key: value for key, value in vars(model.recipe).items() if value is not None}
    return tomli_w.dumps({"format": FORMAT, "file": str(model.file()), **told, **recipe})


def _settings(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise UsageError("It is too large. Name the small TOML file that describes the model.")
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"It cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError("It is not UTF-8 text. Name a TOML file, saved as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        advice = "Text goes in quotes, single ones if it has a backslash."
        raise UsageError(f"It is not valid TOML. {error}. {advice}") from error


def _model(
    name: str, settings: dict[str, Any], path: Path, publication: Publication | None = None
) -> Model:
    recipe = {each.name: settings[each.name] for each in fields(Recipe) if each.name in settings}
    for key, count, kind in ("size", 2, int), ("mean", 3, float), ("std", 3, float):
        if key in recipe:
            recipe[key] = tuple(map(kind, _each(recipe[key], count)))
    return Model(
        name,
        settings.get("title") or name,
        settings.get("description", ""),
        settings.get("license", ""),
        path,
        Recipe(**recipe),
        settings.get("distance", "cosine"),
        publication,
    )
