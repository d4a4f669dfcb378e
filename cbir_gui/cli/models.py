"""``cbir model``: list, download, add and remove neural models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from cbir_gui.cli import options, output
from cbir_gui.errors import UsageError

if TYPE_CHECKING:
    from cbir_gui.values import Model

model = Typer(rich_markup_mode=None)

Name = Annotated[str, Argument(metavar="NAME", help="As `cbir model list` shows it.")]
_SOURCE = "Your ONNX file, a TOML file that describes it, or a built-in model's folder."
NewName = Annotated[str | None, Option("--name", metavar="NAME", help="Default: that of the file.")]
Size = Annotated[
    int | None,
    Option("--size", metavar="N", help="The input's side. Default: the model's own, or 224."),
]
Pixels = Annotated[
    str | None,
    Option(
        "--pixels",
        metavar="imagenet|clip|-1..1|0..1|0..255",
        help="How its pixels were scaled in training. Default: imagenet.",
    ),
]
Output = Annotated[
    str | None, Option("--output", metavar="NAME", help="The output to use. Default: the first.")
]
Pooling = Annotated[
    str | None,
    Option("--pooling", metavar="mean|max|gem|first", help="For tokens or planes. Default: mean."),
]


@model.callback(invoke_without_command=True)
def main(
    context: Context,
    source: Annotated[Path | None, Option("--from", metavar="DIR", help="The same as add.")] = None,
) -> None:
    """List, download, add and remove neural models. Alone, it downloads that of the preset deep."""
    if context.invoked_subcommand:
        if source is not None:
            raise UsageError("--from takes no further command: cbir model --from DIR")
    elif source is not None:
        add(source)
    else:
        for descriptor in options.chosen_preset("deep").descriptors:
            if descriptor.model:
                download(descriptor.model.name)


@model.command("list")
def list_models(json: options.Json = False) -> None:
    """Show each model with its size and its license."""
    from cbir_gui.collection import Collection

    models = Collection.list_models()
    if json:
        output.print_json({"models": [one.to_json() for one in models]})
        return
    header = "Name", "State", "Download", "On disk", "License", "Description"
    rows = [
        (
            one.name,
            one.state,
            one.size_text if one.source else "",
            one.disk_size_text,
            one.license,
            one.description or one.recipe.summary,
        )
        for one in models
    ]
    output.print_rows(header, rows, left=(0, 1, 4, 5))


@model.command()
def download(name: Name) -> None:
    """Fetch a built-in model from Hugging Face, or go on with a download that broke off."""
    from cbir_gui.collection import Collection

    with output.progress() as progress:
        installed = Collection.download_model(name, progress)
    _confirm(installed)


@model.command()
def add(
    source: Annotated[Path, Argument(metavar="FILE|DIR", help=_SOURCE)],
    name: NewName = None,
    size: Size = None,
    pixels: Pixels = None,
    use: Output = None,
    pooling: Pooling = None,
) -> None:
    """Take a model from this machine, with no download."""
    from cbir_gui.collection import Collection

    given = {"name": name, "size": size, "pixels": pixels, "output": use, "pooling": pooling}
    settings = {key: value for key, value in given.items() if value is not None}
    with output.progress() as progress:
        installed = Collection.add_model(source, progress, **settings)
    _confirm(installed)


@model.command()
def remove(name: Name) -> None:
    """Delete a built-in model, or forget one of your own. Indexes keep their rows."""
    from cbir_gui.collection import Collection

    with output.progress() as progress:
        Collection.remove_model(name, progress)
    output.print_line(f"The model {name} is removed.")


def _confirm(installed: "Model") -> None:
    if installed.source:
        output.print_line(f"The model is installed as {installed.file()}.")
    else:
        output.print_line(f"The model is now the descriptor {installed.name}.")
        output.say(
            f"{installed.recipe.summary}. If it was trained otherwise, add it again with options.",
            f"To compare it: cbir evaluate FOLDER --preset default --preset {installed.name}",
        )
