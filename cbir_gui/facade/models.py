"""The one place where models are listed, fetched, added and removed."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from cbir_gui.errors import CbirError, UsageError
from cbir_gui.facade.base import Location
from cbir_gui.features import registry
from cbir_gui.features.descriptors.neural import OwnModel
from cbir_gui.features.models import installing
from cbir_gui.features.models.declaration import Model, models_home
from cbir_gui.features.models.description import (
    BUILT_IN_MODELS,
    built_in_model,
    description_text,
    own_descriptions,
    read_description,
    usual_description,
)
from cbir_gui.features.models.embedding import completed
from cbir_gui.features.models.weights import FILE
from cbir_gui.features.picture import LONG_SIDE, Picture
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import BUILT_IN
from cbir_gui.store.atomic_write import replacing
from cbir_gui.store.vectors import check_descriptor_name, imported_descriptors


class Models:
    @staticmethod
    def list_models() -> list[Model]:
        """The built-in models, installed or not, and then the user's own."""
        own = (one for one in registry.available().values() if isinstance(one, OwnModel))
        return [*map(built_in_model, BUILT_IN_MODELS), *(one.model for one in own)]

    @staticmethod
    def download_model(name: str, progress: OnProgress = unwatched) -> Model:
        """Install a built-in model unless it is there. A download that broke off goes on."""
        if name not in BUILT_IN_MODELS:
            names = ", ".join(BUILT_IN_MODELS)
            raise UsageError(f"There is no model to download named {name!r}. There are: {names}.")
        model = built_in_model(name)
        if not model.installed:
            model.install(None, progress)
        return model

    @staticmethod
    def add_model(source: Location, progress: OnProgress = unwatched, **settings: Any) -> Model:
        """A model from this machine: an ONNX file, a TOML file that describes one, or a folder
        with a built-in model's published files.

        ``settings`` are those of a description, such as ``size=224``. The user's own model takes
        the place of an earlier one of its name.
        """
        path = Path(source).expanduser()
        if path.suffix.lower() == ".toml":
            return _add_own(read_description(path, settings))
        if path.suffix.lower() == ".onnx":
            return _add_own(completed(usual_description(path, settings)))
        if settings:
            raise UsageError(f"{', '.join(settings)} can only be set for an ONNX or a TOML file.")
        for model in map(built_in_model, BUILT_IN_MODELS):
            if installing.holds(path, model):
                model.install(path, progress)
                return model
        published = " or ".join(
            f"huggingface.co/{built_in_model(n).source}" for n in BUILT_IN_MODELS
        )
        found = os.path.isfile(path) or os.path.isfile(path / FILE)
        problem = "is incomplete, or is not a built-in model" if found else f"holds no {FILE}"
        raise CbirError(
            f"{path} {problem}. Name a folder that holds {FILE} from {published}, "
            "or for a model of your own its ONNX file, or a TOML file that describes it."
        )

    @staticmethod
    def remove_model(name: str, progress: OnProgress = unwatched) -> None:
        """Indexes keep their rows, and the ONNX file of the user's own model stays where it is."""
        if name in BUILT_IN_MODELS:
            installing.uninstall(built_in_model(name), progress)
        elif description := own_descriptions().get(name):
            description.unlink()
        else:
            names = ", ".join((*BUILT_IN_MODELS, *own_descriptions()))
            raise UsageError(f"There is no model named {name!r}. There are: {names}.")


def _add_own(model: Model) -> Model:
    taken = {*BUILT_IN, *registry.names(), *imported_descriptors()}
    check_descriptor_name(model.name, "a model", taken - ({model.name} & {*own_descriptions()}))
    _try_out(OwnModel.of(model))
    try:
        with replacing(models_home() / f"{model.name}.toml") as stream:
            stream.write(description_text(model).encode())
    except OSError as error:
        raise CbirError(f"Cannot save the model in {models_home()}: {error.strerror}.") from error
    except UnicodeEncodeError as error:
        raise CbirError(f"The path {model.file()} is not valid text. Rename it.") from error
    return model


def _try_out(descriptor: OwnModel) -> None:
    """A fault must come to light now, and not once for each picture of a collection."""
    noise = np.random.default_rng(0).integers(0, 256, (LONG_SIDE, LONG_SIDE, 3), np.uint8)
    if not np.isfinite(descriptor.describe(Picture(noise))).all():
        raise CbirError(f"{descriptor.model.file()} gives values that are not numbers.")
