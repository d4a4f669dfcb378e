"""A small labeled collection, cut from the photographs that scikit-image installs."""

import importlib.util
import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cbir_gui.errors import CbirError
from cbir_gui.locations import data_home
from cbir_gui.progress import OnProgress, Progress, unwatched

STAGE = "Making the demo"
VIEWS = 12
_LANDSCAPE, _PORTRAIT = (480, 360), (360, 480)
_QUALITY = 90


@dataclass(frozen=True)
class _Subject:
    """A class: views of one photograph that cover ``zoom`` of it, around the point ``focus``.

    A texture has no focus, and is viewed anywhere. A gray photograph may be given a ``tint``:
    the colors of its shadows, middle tones and highlights.
    """

    label: str
    file: str
    focus: tuple[float, float] | None = None
    zoom: tuple[float, float] = (0.45, 0.95)
    tint: tuple[str, str, str] | None = None


_SUBJECTS = (
    _Subject("astronaut", "astronaut.png", focus=(0.44, 0.2), zoom=(0.55, 1.0)),
    _Subject("cat", "chelsea.png", focus=(0.52, 0.5), zoom=(0.55, 1.0)),
    _Subject("coffee", "coffee.png", focus=(0.48, 0.38), zoom=(0.5, 1.0)),
    _Subject("coins", "coins.png", zoom=(0.5, 0.9), tint=("#14100c", "#a87e3c", "#fff4d2")),
    _Subject("galaxies", "hubble_deep_field.jpg", zoom=(0.25, 0.55)),
    _Subject("grass", "grass.png", zoom=(0.4, 0.8), tint=("#06140a", "#4f8c34", "#e4f4b4")),
    _Subject("motorcycle", "motorcycle_left.png", focus=(0.54, 0.52)),
    _Subject("photographer", "camera.png", focus=(0.48, 0.33), zoom=(0.55, 1.0)),
    _Subject("rocket", "rocket.jpg", focus=(0.5, 0.6), zoom=(0.5, 1.0)),
    _Subject("tissue", "ihc.png", zoom=(0.4, 0.85)),
)


def demo_location() -> Path:
    """Where the demo is, or will be."""
    return data_home() / "Demo"


def demo_folder(progress: OnProgress = unwatched) -> Path:
    """The demo's folder, made on first use. Its subfolders are its classes."""
    folder = demo_location()
    if folder.is_dir() and any(folder.iterdir()):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Made aside and then renamed, so that nobody ever sees half of it.
        with tempfile.TemporaryDirectory(prefix=".demo-", dir=folder.parent) as scratch:
            made = Path(scratch, folder.name)
            _write_views(made, progress)
            _plant_copies(made)
            _move_in(made, folder)
    except OSError as error:
        raise CbirError(f"The demo could not be made in {folder}: {error}") from error
    return folder


def _move_in(made: Path, folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
    try:
        made.rename(folder)
    except OSError:
        # Another process may have been first, with the same pictures.
        if not folder.is_dir():
            raise


def _photographs() -> Path:
    # The files are read directly: skimage.data is slow to import, and downloads what it lacks.
    package = importlib.util.find_spec("skimage")
    if package is None or package.origin is None:
        raise CbirError("The demo needs the photographs of scikit-image, which is not installed")
    return Path(package.origin).with_name("data")


def _write_views(folder: Path, progress: OnProgress) -> None:
    for number, subject in enumerate(_SUBJECTS):
        (folder / subject.label).mkdir(parents=True)
        with Image.open(_photographs() / subject.file) as opened:
            photograph = opened.convert("RGB")
        if subject.tint:
            black, middle, white = subject.tint
            photograph = ImageOps.colorize(photograph.convert("L"), black, white, middle)
        random = np.random.default_rng(number)
        for view, framing in enumerate(_framings(photograph.size, subject, random)):
            progress(Progress(STAGE, number * VIEWS + view, len(_SUBJECTS) * VIEWS))
            picture = _relit(_cut(photograph, framing), random)
            picture.save(_file(folder, subject.label, view + 1), quality=_QUALITY)


@dataclass(frozen=True)
class _Framing:
    """A view of ``size`` pixels, each ``scale`` pixels of the photograph wide."""

    size: tuple[int, int]
    x: float
    y: float
    scale: float
    tilt: float
    mirrored: bool


def _framings(
    photograph: tuple[int, int], subject: _Subject, random: np.random.Generator
) -> Iterator[_Framing]:
    for view, zoom in enumerate(np.geomspace(*subject.zoom[::-1], VIEWS)):
        size = _PORTRAIT if view % 6 == 4 else _LANDSCAPE
        # Views of a like zoom differ in tilt or are mirrored, so that none passes for a copy.
        tilt = math.radians((0, 7, -7)[view % 3] * random.uniform(0.7, 1.3))
        cos, sin = math.cos(tilt), abs(math.sin(tilt))
        extent = np.array([size[0] * cos + size[1] * sin, size[0] * sin + size[1] * cos])
        scale = zoom * (photograph / extent).min()
        margin = scale * extent / 2
        if subject.focus:
            aim = np.multiply(subject.focus, photograph) + random.uniform(-0.3, 0.3, 2) * margin
        else:
            aim = random.uniform(0, 1, 2) * photograph
        x, y = np.clip(aim, margin, photograph - margin)
        yield _Framing(size, x, y, scale, tilt, mirrored=view % 2 == 1)


def _cut(photograph: Image.Image, framing: _Framing) -> Image.Image:
    cos, sin = framing.scale * math.cos(framing.tilt), framing.scale * math.sin(framing.tilt)
    across = -1 if framing.mirrored else 1
    turn = np.array([[across * cos, -sin], [across * sin, cos]])
    corner = (framing.x, framing.y) - turn @ framing.size / 2
    matrix = np.column_stack([turn, corner]).ravel().tolist()
    return photograph.transform(
        framing.size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )


def _relit(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    """A little lighter or darker, and warmer or cooler."""
    gammas = np.exp(random.uniform(-0.25, 0.1) + random.uniform(-0.06, 0.06) * np.array([1, 0, -1]))
    curves = 255 * np.linspace(0, 1, 256) ** gammas[:, None]
    return picture.point(np.rint(curves).astype(int).ravel().tolist())


def _plant_copies(folder: Path) -> None:
    """An exact, a smaller and a more compressed copy, for the duplicate finder to find."""
    shutil.copyfile(_file(folder, "cat", 1), _file(folder, "cat", 1, " copy"))
    with Image.open(_file(folder, "coffee", 1)) as picture:
        picture.reduce(2).save(_file(folder, "coffee", 1, " small"), quality=_QUALITY)
    with Image.open(_file(folder, "motorcycle", 1)) as picture:
        picture.save(_file(folder, "motorcycle", 1, " mailed"), quality=60)


def _file(folder: Path, label: str, number: int, remark: str = "") -> Path:
    return folder / label / f"{label}-{number:02}{remark}.jpg"
