"""The demo's folder, which is made on first use."""

import shutil
from contextlib import suppress
from pathlib import Path

from PIL import Image

from cbir_gui.errors import CbirError
from cbir_gui.locations import data_home, scratch_folder
from cbir_gui.progress import OnProgress, Progress, unwatched
from cbir_gui.threads import on_threads

STAGE = "Making the demo"
#: A demo with other pictures gets another name, since a user may have added to the one before.
NAME = "Demo studio"
_QUALITY = 90


def demo_location() -> Path:
    """Where the demo is, or will be."""
    return data_home() / NAME


def demo_folder(progress: OnProgress = unwatched) -> Path:
    """The demo's folder, made on first use. Its subfolders are its classes."""
    folder = demo_location()
    if folder.is_dir() and any(folder.iterdir()):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Made aside and then renamed, so that nobody ever sees half of it.
        with scratch_folder(folder.parent, ".demo-") as scratch:
            made = Path(scratch, folder.name)
            _plant_copies(_write_pictures(made, progress))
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


def _write_pictures(folder: Path, progress: OnProgress) -> list[Path]:
    from cbir_gui.images.demo.exhibits import demo_pictures

    pictures = demo_pictures()

    def write(name: str) -> Path:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pictures[name]().save(folder / name, quality=_QUALITY)
        return folder / name

    return on_threads(write, pictures, lambda done: progress(Progress(STAGE, done, len(pictures))))


def _plant_copies(files: list[Path]) -> None:
    """An exact, a smaller and a more compressed copy, for the duplicate finder to find."""
    firsts = {file.parent: file for file in reversed(files)}
    exact, smaller, compressed, *_ = firsts.values()
    shutil.copyfile(exact, exact.with_stem(f"{exact.stem} copy"))
    with Image.open(smaller) as picture:
        picture.reduce(2).save(smaller.with_stem(f"{smaller.stem} small"), quality=_QUALITY)
    with Image.open(compressed) as picture:
        picture.save(compressed.with_stem(f"{compressed.stem} mailed"), quality=60)
