"""From a publisher's files, downloaded or in a folder, to an installed model, and back."""

import errno
import hashlib
import os
import shutil
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from pathlib import Path

from cbir_gui.absent import require
from cbir_gui.errors import CbirError
from cbir_gui.features.models.declaration import (
    Model,
    Publication,
    PublishedFile,
    bytes_text,
    models_home,
)
from cbir_gui.features.models.download import download
from cbir_gui.features.models.runtime import forget_networks, missing
from cbir_gui.lock import locked
from cbir_gui.progress import OnProgress, Progress


def install(model: Model, source: Path | None, progress: OnProgress) -> None:
    publication = model.publication
    if publication is None:
        raise missing(model)
    require("onnxruntime")
    given = None if source is None else _given(publication, Path(source), progress)
    was_installed, staging = model.installed, _staging(model)
    try:
        with _alone(model, progress):
            if model.installed and not was_installed:  # Another process was at it.
                return
            try:
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir()
                _require_space(publication.installed_size + (0 if given else _to_fetch(model)))
                published = given or _downloaded(model, publication, progress)
                network = import_module(f"{__package__}.{publication.network}")
                network.build(published, staging / model.file().name, progress)
                # The main file sorts first and goes last, since it is what makes a model installed.
                for file in sorted(staging.iterdir(), reverse=True):
                    with file.open("r+b") as stream:
                        os.fsync(stream.fileno())
                    file.replace(models_home() / file.name)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            shutil.rmtree(model.downloads(), ignore_errors=True)
    except OSError as error:
        raise CbirError(
            f"Cannot save the model in {models_home()}: {error.strerror or error}."
        ) from error


def uninstall(model: Model, progress: OnProgress) -> None:
    """Delete a built-in model, and what there is of its download."""
    forget_networks()
    with _alone(model, progress):
        for file in model.files():
            file.unlink()
        for folder in model.downloads(), _staging(model):
            shutil.rmtree(folder, ignore_errors=True)


def holds(source: Path, model: Model) -> bool:
    """Whether a folder, or a file, seems by its size to be the published weights of a model."""
    with suppress(OSError):
        if publication := model.publication:
            weights = publication.files[0]
            return _paths(publication, source)[weights.name].stat().st_size == weights.size
    return False


def _staging(model: Model) -> Path:
    return models_home() / f"{model.name}.installing"


def _alone(model: Model, progress: OnProgress) -> AbstractContextManager[bool]:
    waiting = Progress(f"Waiting for another installation of {model.title}")
    return locked(models_home() / model.name, lambda: progress(waiting))


def _to_fetch(model: Model) -> int:
    return model.size - sum(file.stat().st_size for file in model.downloads().glob("*"))


def _require_space(needed: int) -> None:
    if needed > (free := shutil.disk_usage(models_home()).free):
        told = f"it needs {bytes_text(needed)} of free space, and there is {bytes_text(free)}"
        raise OSError(errno.ENOSPC, told)


def _paths(publication: Publication, source: Path) -> dict[str, Path]:
    """``source`` is the folder of the files, or the first of them under any name."""
    if not source.is_file():
        return {file.name: source / file.name for file in publication.files}
    return _paths(publication, source.parent) | {publication.files[0].name: source}


def _given(publication: Publication, source: Path, progress: OnProgress) -> dict[str, Path]:
    paths = _paths(publication, source)
    for file in reversed(publication.files):  # The small ones first, to fail early.
        try:
            if not _is_published(paths[file.name], file, progress):
                raise CbirError(
                    f"{paths[file.name]} is incomplete, "
                    f"or is not the model {publication.repository}."
                )
        except OSError as error:
            raise CbirError(
                f"Cannot read {paths[file.name]}: {error.strerror}. Name a folder that holds "
                f"{' and '.join(paths)} from huggingface.co/{publication.repository}."
            ) from error
    return paths


def _downloaded(model: Model, publication: Publication, progress: OnProgress) -> dict[str, Path]:
    model.downloads().mkdir(exist_ok=True)
    paths, before = _paths(publication, model.downloads()), 0
    stage = f"Downloading {model.title} from Hugging Face ({model.size_text})"

    def arrived(length: int) -> None:
        progress(Progress(stage, before + length, model.size))

    for file in reversed(publication.files):
        download(publication, file, paths[file.name], arrived)
        if not _is_published(paths[file.name], file, progress):
            paths[file.name].unlink()
            raise CbirError(
                f"The download of {publication.repository} arrived damaged: {file.name} has "
                "the wrong checksum. Try again."
            )
        before += file.size
    return paths


def _is_published(path: Path, file: PublishedFile, progress: OnProgress) -> bool:
    if path.stat().st_size != file.size:
        return False
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 24):
            digest.update(block)
            progress(Progress("Checking the model", stream.tell(), file.size))
    return digest.hexdigest() == file.sha256
