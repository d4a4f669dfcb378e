"""A neural model: where its file is, how a picture is fed to it, and where it is published."""

import glob
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cbir_gui.locations import data_home
from cbir_gui.progress import OnProgress, unwatched

POOLINGS = ("mean", "max", "gem", "first")
#: The usual ways to scale pixels, each as its ``mean`` and ``std``.
PIXEL_SCALES = {
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "clip": ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
    "-1..1": ((0.5,) * 3, (0.5,) * 3),
    "0..1": ((0.0,) * 3, (1.0,) * 3),
    "0..255": ((0.0,) * 3, (1 / 255,) * 3),
}


@dataclass(frozen=True)
class PublishedFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Publication:
    """Weights on Hugging Face, and the module of this package that assembles them."""

    repository: str
    revision: str
    network: str
    installed_size: int
    files: tuple[PublishedFile, ...]


@dataclass(frozen=True)
class Recipe:
    """From a picture to the network's input, and from its output to a vector."""

    #: Height and width. Without it, the network's own.
    size: tuple[int, int] | None = None
    fit: str = "squash"
    crop: float = 1.0
    interpolation: str = "bicubic"
    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    std: tuple[float, ...] = (1.0, 1.0, 1.0)
    output: str = ""
    pooling: str = "mean"

    @property
    def summary(self) -> str:
        """What a file does not tell of itself, and a user may have to correct."""
        named = (name for name, values in PIXEL_SCALES.items() if values == (self.mean, self.std))
        scale = next(named, f"by mean {list(self.mean)} and std {list(self.std)}")
        size = "{} × {}".format(*self.size) if self.size else "its own"
        output = self.output or "the first"
        return f"Size {size}, pixels {scale}, output {output}, pooling {self.pooling}"


@dataclass(frozen=True)
class Model:
    """``name`` is that of its descriptor. A model without a ``publication`` is the user's own."""

    name: str
    title: str
    description: str
    license: str
    #: Absolute, or relative to ``models_home``.
    path: Path
    recipe: Recipe = Recipe()
    distance: str = "cosine"
    publication: Publication | None = None

    def file(self) -> Path:
        return models_home() / self.path

    def files(self) -> list[Path]:
        """Its file, and those whose names go on from that one's, such as ``net.onnx.data``."""
        file = self.file()
        return sorted(filter(Path.is_file, file.parent.glob(f"{glob.escape(file.name)}*")))

    @property
    def installed(self) -> bool:
        return self.file().is_file()

    @property
    def state(self) -> str:
        if self.installed:
            return "installed"
        if self.publication is None:
            return "file missing"
        return "partly downloaded" if self.disk_size else "not installed"

    @property
    def source(self) -> str:
        """Its repository on Hugging Face, if it has one."""
        return self.publication.repository if self.publication else ""

    @property
    def size(self) -> int:
        """That of the download, in bytes."""
        return sum(file.size for file in self.publication.files) if self.publication else 0

    @property
    def size_text(self) -> str:
        return bytes_text(self.size)

    @property
    def disk_size(self) -> int:
        """What it takes up now, with the part of a download that waits to be resumed."""
        return sum(file.stat().st_size for file in (*self.files(), *self.downloads().glob("*")))

    @property
    def disk_size_text(self) -> str:
        return bytes_text(self.disk_size)

    def downloads(self) -> Path:
        return models_home() / f"{self.name}.download"

    def install(self, source: Path | None = None, progress: OnProgress = unwatched) -> None:
        """Make it from the publisher's files: those in the folder ``source``, or else downloaded.

        If this fails or is stopped, whatever was installed before stays as it was.
        """
        from cbir_gui.features.models.installing import install

        install(self, source, progress)

    def to_json(self) -> dict[str, Any]:
        told = "name title description license source installed state size disk_size"
        return {key: getattr(self, key) for key in told.split()} | {"file": str(self.file())}


def models_home() -> Path:
    return data_home() / "models"


def beside(file: Path, ending: str) -> Path:
    """Another of a model's ``files``."""
    return file.with_name(f"{file.name}.{ending}")


def bytes_text(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{max(count / 1e6, count > 0):.0f} MB"
