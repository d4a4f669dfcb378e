"""Presets: which descriptors count, how much, and how their ranking is finished."""

import logging
import math
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from cbir_gui.errors import CbirError, UsageError
from cbir_gui.features import registry
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.locations import RESOURCES, data_home
from cbir_gui.retrieval.stages.registry import STAGES
from cbir_gui.store.atomic_write import replacing
from cbir_gui.store.vectors import imported_descriptors

_FIRST = ("default", "deep", "spectral", "classify")
BUILT_IN = (*_FIRST, *sorted({f.stem for f in RESOURCES.glob("presets/*.toml")} - {*_FIRST}))
CLASSIFIERS = ("svm", "knn", "forest", "logistic")
NORMALIZATIONS = ("deviation", "minmax")
FORMAT = 1
_A_MODEL = "It is a model. Add it with `cbir model add`, and give its name as the preset."
MAX_FILE_BYTES = 1 << 20

_SETTINGS = {
    "title": str,
    "description": str,
    "as_written_of": str,
    "normalization": str,
    "stages": list,
    "rerank": bool,
    "classifier": str,
}
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list in square brackets"}


@dataclass(frozen=True)
class Term:
    """A descriptor and its weight. Only the ratios of weights count."""

    descriptor: Descriptor
    weight: float

    def __post_init__(self) -> None:
        number = not isinstance(self.weight, bool | str) and hasattr(self.weight, "__float__")
        if not (number and 0 <= self.weight < math.inf):
            raise UsageError(
                f"The weight of {self.descriptor.name} must be a number of 0 or more, "
                f"not {self.weight!r}."
            )


@dataclass(frozen=True)
class Preset:
    name: str
    terms: tuple[Term, ...]
    normalization: str = "deviation"
    #: What follows fusion, in order.
    stages: tuple[str, ...] = ("feedback",)
    classifier: str | None = None
    title: str = ""
    description: str = ""
    #: If it follows a paper to the letter, the name of the preset that has our departures.
    as_written_of: str = ""

    def __post_init__(self) -> None:
        if self.normalization not in NORMALIZATIONS:
            choices = " or ".join(NORMALIZATIONS)
            raise UsageError(f"The normalization is {choices}, not {self.normalization!r}.")
        if self.classifier not in (None, *CLASSIFIERS):
            choices = ", ".join(CLASSIFIERS)
            raise UsageError(f"The classifier is one of {choices}, not {self.classifier!r}.")
        largest = max((term.weight for term in self.terms), default=0)
        if largest and not 1e-6 <= largest <= 1e6:  # Sums and products of such weights overflow.
            scaled = tuple(replace(term, weight=term.weight / largest) for term in self.terms)
            object.__setattr__(self, "terms", scaled)
        for stage in self.stages:
            if stage not in [*STAGES] or self.stages.count(stage) > 1:
                raise UsageError(f"The stages are {', '.join(STAGES)}, each once, not {stage!r}.")
        if ("classify" in self.stages) != bool(self.classifier):
            raise UsageError('The stage classify needs a classifier, such as classifier = "svm".')

    @property
    def rerank(self) -> bool:
        return "diffusion" in self.stages

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence on each parameter that is set and has no effect."""
        return tuple(
            f"The {key} of {descriptor.name} has no effect {reason}."
            for descriptor in self.descriptors
            for key, reason in descriptor.idle_parameters.items()
            if getattr(descriptor, key) != getattr(type(descriptor), key)
        )

    @property
    def weighted(self) -> tuple[Descriptor, ...]:
        """The descriptors that count."""
        return tuple(term.descriptor for term in self.terms if term.weight)

    @property
    def descriptors(self) -> tuple[Descriptor, ...]:
        return tuple(term.descriptor for term in self.terms)

    @property
    def weights(self) -> dict[str, float]:
        return {term.descriptor.name: term.weight for term in self.terms}

    def with_weights(self, weights: Mapping[str, float]) -> "Preset":
        """Other descriptors and weights. Those that stay keep their parameters."""
        kept = {descriptor.name: descriptor for descriptor in self.descriptors}
        terms = [Term(kept.get(name) or descriptor_named(name), w) for name, w in weights.items()]
        return replace(self, terms=tuple(terms))

    def without(self, descriptors: Collection[Descriptor]) -> "Preset":
        return replace(self, terms=tuple(t for t in self.terms if t.descriptor not in descriptors))

    def by_look(self) -> "Preset":
        """Without what a stage applies, unless nothing else counts.

        Points that match in place say nothing of how the other pictures look.
        """
        rest = self.without([descriptor for descriptor in self.descriptors if descriptor.stage])
        return rest if rest.weighted else self

    def with_rerank(self, rerank: bool) -> "Preset":
        return replace(self, stages=_switched(self.stages, "diffusion", rerank))

    def with_classifier(self, classifier: str | None) -> "Preset":
        stages = _switched(self.stages, "classify", classifier is not None)
        return replace(self, stages=stages, classifier=classifier)

    def only(self, name: str) -> "Preset":
        """What one descriptor finds by itself."""
        terms = self.with_weights({name: 1.0}).terms
        return Preset(name, terms, title=terms[0].descriptor.title)

    def require_weight(self) -> None:
        if not any(self.weights.values()):
            raise UsageError("At least one descriptor needs a weight above 0.")

    def to_toml(self) -> str:
        import tomli_w

        settings = {k: v for k, v in vars(self).items() if k in _SETTINGS and v not in (None, "")}
        descriptors = {
            term.descriptor.name: {"weight": float(term.weight)} | term.descriptor.parameters
            for term in self.terms
        }
        return tomli_w.dumps({"format": FORMAT, **settings, "descriptors": descriptors})


def _switched(stages: tuple[str, ...], stage: str, on: bool) -> tuple[str, ...]:
    """``stages`` without one, or with it in its usual place."""
    if on and stage not in stages:
        return tuple(sorted((*stages, stage), key=[*STAGES].index))
    return tuple(one for one in stages if on or one != stage)


def descriptor_named(name: str, parameters: Mapping[str, Any] | None = None) -> Descriptor:
    """A built-in descriptor, a plug-in, or vectors that the user imported."""
    if not registry.is_known(name) and name in (imported := imported_descriptors()):
        return registry.with_parameters(imported[name], parameters)
    return registry.make(name, parameters)


def load_preset(source: str | os.PathLike[str]) -> Preset:
    """A built-in or saved preset, a single descriptor by its name, or a preset file."""
    if isinstance(source, str):
        if source not in _FIRST and source in (saved := _saved()):
            return _read(saved[source])
        if source in BUILT_IN:
            return _built_in(source)
        if registry.is_known(source) or source in imported_descriptors():
            return Preset(source, ()).only(source)
    if not os.path.isfile(source):
        names = ", ".join((*BUILT_IN, *_saved()))
        raise UsageError(
            f"There is no preset, descriptor or file named {os.fspath(source)!r}. "
            f"The presets are: {names}."
        )
    return _read(Path(source))


def list_presets() -> list[Preset]:
    """The built-in presets, then those of the user's that can be used."""
    presets = []
    for name in dict.fromkeys((*BUILT_IN, *_saved())):
        try:
            presets.append(load_preset(name))
        except UsageError as error:
            logging.getLogger(__name__).warning("%s", error)
    return presets


def save_preset(preset: Preset, file: Path | None = None) -> Path:
    """Write a preset to ``file``, or under its name among the user's presets."""
    preset.require_weight()
    try:
        if file is None:
            _check_name(preset.name)
            file = _folder() / f"{preset.name}.toml"
        with replacing(file) as stream:
            stream.write(preset.to_toml().encode(errors="replace"))
    except OSError as error:
        raise CbirError(f"The preset could not be saved as {file}: {error.strerror}.") from error
    return file


def delete_preset(name: str) -> None:
    if name not in (saved := _saved()):
        raise UsageError(f"There is no saved preset named {name!r}.")
    saved[name].unlink()


@cache
def _built_in(name: str) -> Preset:
    return _read(RESOURCES / "presets" / f"{name}.toml")


def _folder() -> Path:
    return data_home() / "presets"


def _saved() -> dict[str, Path]:
    """A name that became a built-in one after the user took it stays the user's."""
    files = sorted(_folder().glob("*.toml"))
    return {file.stem: file for file in files if file.stem not in _FIRST}


def _check_name(name: str) -> None:
    if (name.casefold() in BUILT_IN or registry.is_known(name)) and name not in _saved():
        raise UsageError(
            f"{name!r} is the name of a built-in preset or descriptor. Choose another."
        )
    if (
        not name.strip()
        or name[0] == "."
        or not name.isprintable()
        or set(name) & set('\\/:*?"<>|')
    ):
        raise UsageError(
            'A preset needs a name with no leading dot and none of \\ / : * ? " < > |.'
        )


def _read(file: Path) -> Preset:
    try:
        if file.suffix.lower() == ".onnx":
            raise UsageError(_A_MODEL)
        if file.stat().st_size > MAX_FILE_BYTES:
            raise UsageError("It is larger than 1 MB, so it is no preset.")
        return parse_preset(file.read_text(encoding="utf-8-sig"), file.stem)
    except UnicodeDecodeError as error:
        raise UsageError(f"Preset {file}: It is not UTF-8 text. Save it as UTF-8.") from error
    except (UsageError, OSError) as error:
        raise UsageError(f"Preset {file}: {error}") from error


def parse_preset(text: str, name: str) -> Preset:
    """The inverse of ``Preset.to_toml``."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Quoting the line shows what the eye misses, such as a no-break space.
        at = re.search(r"at line (\d+)", str(error))
        line = ": " + repr(text.split("\n")[int(at[1]) - 1][:80]) if at else ""
        raise UsageError(f"It is not valid TOML. {error}{line}.") from error
    if (version := document.pop("format", FORMAT)) != FORMAT:
        raise UsageError(f"It has format = {version!r}, and this version reads format = {FORMAT}.")
    if "file" in document:
        raise UsageError(_A_MODEL)
    tables = document.pop("descriptors", None)
    for key, value in document.items():
        if key not in _SETTINGS:
            keys = ", ".join((*_SETTINGS, "descriptors"))
            raise UsageError(f"There is no setting {key!r}. The settings are: {keys}.")
        if not isinstance(value, _SETTINGS[key]):
            raise UsageError(f"{key} must be {_KINDS[_SETTINGS[key]]}, not {value!r}.")
    if not isinstance(tables, dict):
        raise UsageError("It needs at least one table such as [descriptors.regions].")
    terms = []
    for key, table in tables.items():
        parameters = dict(table) if isinstance(table, dict) else {"weight": table}
        weight = parameters.pop("weight", 1.0)
        terms.append(Term(descriptor_named(key, parameters), weight))
    rerank, classifier = document.pop("rerank", None), document.pop("classifier", None)
    stages = tuple(document.pop("stages", ["feedback"]))
    stages += ("classify",) * bool(classifier and "classify" not in stages)
    preset = Preset(
        name, tuple(terms), **{"title": name, **document}, stages=stages, classifier=classifier
    )
    preset = preset if rerank is None else preset.with_rerank(rerank)
    preset.require_weight()
    return preset
