"""The presets that give one parameter or weight each of several values."""

import json
import math
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from cbir_gui.errors import UsageError
from cbir_gui.features.parameters import Parameter, declared_parameters
from cbir_gui.retrieval.presets import Preset, Term, descriptor_named

WEIGHT = "weight"
MOST_RUNS = 200
_FORM = "What to vary is written DESCRIPTOR.PARAMETER=V,V,..., such as local-dctlbp.k=4,8,16"
_VALUE = re.compile(r"\s*(\[[^\]]*\]|[^,]+)")

#: ``"regions.k=4,8"``, several such, or ``{"regions.k": [4, 8]}``.
Varied = str | Sequence[str] | Mapping[str, Iterable[Any]]


@dataclass(frozen=True)
class Variation:
    """A descriptor's parameter, or its ``weight``, and the values to give it."""

    descriptor: str
    parameter: str
    values: tuple[Any, ...]

    def __post_init__(self) -> None:
        if not self.values:
            raise UsageError(f"{_FORM}. {self.key} has no values.")
        if twice := [one for at, one in enumerate(self.values) if one in self.values[:at]]:
            raise UsageError(f"{self.key} has the value {shown(twice[0])} twice.")
        if self.parameter != WEIGHT and not descriptor_named(self.descriptor).computed:
            raise UsageError(f"{self.descriptor} is imported, so only its weight can be varied.")

    @property
    def key(self) -> str:
        return f"{self.descriptor}.{self.parameter}"

    @property
    def numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    @cached_property
    def declared(self) -> Parameter:
        if self.parameter == WEIGHT:
            return Parameter(WEIGHT, "Weight")
        declared = declared_parameters(descriptor_named(self.descriptor))
        return next(one for one in declared if one.name == self.parameter)

    def meaning(self, value: Any) -> str:
        """What a value stands for if it is no amount, as a k of 0 stands for MDL."""
        return self.declared.least_means if value == self.declared.least else ""

    def apply(self, preset: Preset, value: Any) -> Preset:
        if self.parameter == WEIGHT:
            return preset.with_weights(preset.weights | {self.descriptor: value})
        if not preset.weights.get(self.descriptor):
            raise UsageError(
                f"The preset {preset.name} does not use {self.descriptor}, so its "
                f"{self.parameter} would change nothing. Take {self.descriptor} as the preset."
            )

        def changed(term: Term) -> Term:
            parameters = term.descriptor.parameters | {self.parameter: value}
            return Term(descriptor_named(self.descriptor, parameters), term.weight)

        terms = (changed(t) if t.descriptor.name == self.descriptor else t for t in preset.terms)
        return replace(preset, terms=tuple(terms))


@dataclass(frozen=True)
class Study:
    """Each of ``bases`` with every combination of values. The first variation changes fastest."""

    bases: tuple[Preset, ...]
    variations: tuple[Variation, ...]

    def __post_init__(self) -> None:
        if (
            count := len(self.bases) * math.prod(len(v.values) for v in self.variations)
        ) > MOST_RUNS:
            raise UsageError(f"That would be {count:,} runs, and at most {MOST_RUNS} are made.")
        if len({variation.key for variation in self.variations}) < len(self.variations):
            raise UsageError(
                "Each parameter can be varied only once. Give all its values together."
            )

    @property
    def settings(self) -> list[tuple[Preset, dict[str, Any]]]:
        """For each run, its base and the value of each variation."""
        keys = [variation.key for variation in self.variations]
        grid = product(self.bases, *(variation.values for variation in self.variations[::-1]))
        return [(base, dict(zip(keys, values[::-1], strict=True))) for base, *values in grid]

    def presets(self) -> list[Preset]:
        presets = []
        for base, values in self.settings:
            preset = base
            for variation in self.variations:
                preset = variation.apply(preset, values[variation.key])
            preset.require_weight()
            presets.append(replace(preset, name=self.name(base, values), title="", description=""))
        return presets

    def name(self, base: Preset, values: Mapping[str, Any]) -> str:
        """Such as ``regions k=4``, or ``default regions.k=4``."""
        keys = (key.removeprefix(f"{base.name}.") for key in values)
        return " ".join([base.name, *map("{}={}".format, keys, map(shown, values.values()))])


def variations(varied: Varied) -> tuple[Variation, ...]:
    if isinstance(varied, Mapping):
        return tuple(_variation(key, values) for key, values in varied.items())
    texts = [varied] if isinstance(varied, str) else varied
    return tuple(_variation(*text.partition("=")[::2]) for text in texts)


def base_for(varied: Sequence[Variation], usual: Preset) -> Preset:
    """Where no preset is named: the usual one, or a descriptor alone that it does not use."""
    first = varied[0]
    alone = first.parameter != WEIGHT and not usual.weights.get(first.descriptor)
    return usual.only(first.descriptor) if alone else usual


def values_to_try(term: Term, parameter: str) -> str:
    """Values around the present one, as they would be typed."""
    value = float(term.weight) if parameter == WEIGHT else term.descriptor.parameters[parameter]
    declared = {one.name: one for one in declared_parameters(term.descriptor)}
    limits = declared.get(parameter, Parameter())
    values = list(limits.choices) or [value]
    if type(value) is bool:
        values = [False, True]
    elif type(value) in (int, float) and not limits.choices:
        middle = value or (8 if type(value) is int else 1)
        around = (type(value)(round(middle * factor, 4)) for factor in (0.25, 0.5, 1, 2))
        special = [value] if limits.least_means and value == limits.least else []
        values = list(filter(limits.allows, dict.fromkeys([*special, *around])))
    return ", ".join(map(shown, values))


def shown(value: Any) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )


def _variation(key: str, values: str | Iterable[Any]) -> Variation:
    descriptor, _, parameter = key.strip().rpartition(".")
    if not (descriptor and parameter):
        raise UsageError(f"{_FORM}, not {key!r}.")
    if isinstance(values, str):
        values = [_value(text) for text in map(str.strip, _VALUE.findall(values)) if text]
    if not isinstance(values, Iterable):
        raise UsageError(f"{key} needs a list of values, not {values!r}.")
    return Variation(descriptor, parameter, tuple(np.asarray(one).tolist() for one in values))


def _value(text: str) -> Any:
    """As in a preset file, except that a word needs no quotes and .5 no zero."""
    completed = re.sub(r"(?<![\w.])\.(?=[0-9])", "0.", text)
    try:
        return tomllib.loads(f"value = {completed}")["value"]
    except tomllib.TOMLDecodeError:
        return text
