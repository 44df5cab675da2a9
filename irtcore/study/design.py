"""A factorial design: conditions × replications, with every model fitted to every sample."""

import hashlib
import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from irtcore.caching import cached_property
from irtcore.comparing.comparison import options_for
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError, ModelError
from irtcore.models.catalogue import CATALOGUE, RATING_MODELS, TREATMENTS, find_model
from irtcore.models.entries import Model
from irtcore.models.entry_tables import entry_table
from irtcore.results.verdicts import check_mark
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.presets import MECHANISMS, MISSING_PRESETS, STYLE_PRESETS
from irtcore.simulation.style import StyleDesign
from irtcore.study.analysis import Analysis, check_name, with_bank_inside
from irtcore.study.columns import RESERVED, factor_column

MAX_CONDITIONS = 20_000
MAX_FACTORS = 30
MAX_MODELS = 100
MAX_REPLICATIONS = 10_000_000


@dataclass(frozen=True)
class Generator:
    design: Any
    """The class of its designs."""
    presets: Mapping[str, Any]
    models: Mapping[str, Any]


GENERATORS: Mapping[str, Generator] = {
    "missing": Generator(MissingDesign, {**MECHANISMS, **MISSING_PRESETS}, TREATMENTS),
    "style": Generator(StyleDesign, STYLE_PRESETS, RATING_MODELS),
}


@lists_fields
@dataclass(frozen=True, kw_only=True)
class Study:
    """What to simulate and fit in a Monte Carlo study. A wrong name or value is refused before anything runs.

    Every combination of the factors' levels is a condition. Sample s is condition s % n_conditions of
    replication s // n_conditions. So all conditions fill in at the same pace, and more replications only add
    samples at the end.

    >>> irtcore.Study(models=["ignore", "between"], factors={"missing": [0.1, 0.5]}, replications=50)
    """

    design: str | Callable[..., Any] = "missing"
    """The generator: "missing" (`MissingDesign`), "style" (`StyleDesign`), or your own `generator(seed=seed,
    **inputs)`.
    """
    models: Sequence[str | Model | Callable[[Any], Any] | Analysis]
    """What is fitted to each sample: names, entries, `Analysis` objects, or your own `estimator(sample)`."""
    factors: Mapping[str, Any] = field(default_factory=dict)
    """The generator's inputs that vary: {input: levels}, or {name: {level: {input: value}}} for inputs that
    change together. There may be up to 20,000 conditions.
    """
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The generator's inputs that are the same in every condition."""
    preset: str | None = None
    """The name of a preset, whose design and options are the starting point of `settings` and `options`."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Options of `fit`, for each model that takes them. `anchor` labels the model whose items the others
    keep.
    """
    replications: int = 50
    """The number of samples in each condition."""
    seed: int = 1
    """The seed from which every sample's seed is derived."""
    intervals: bool = False
    """Whether to compute the standard errors of items and groups too, for the coverage of their intervals."""
    pass_points: float | None = None
    """The pass mark in points at which a test's verdicts are judged; by default half of the maximum."""
    pass_best: float | None = None
    """The share of persons who pass in the measure `wrong_selection`; by default a quarter."""
    measure: Callable[[Any, Any], Mapping[str, Any]] | None = None
    """Your own `measure(sample, fit)`, returning more measures of each fit by name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", with_bank_inside(self.options))
        for name in ("factors", "settings", "options", "replications", "seed", "pass_points", "pass_best"):
            object.__setattr__(self, name, plain(getattr(self, name), name))
        _check_whole("replications", self.replications, 1, MAX_REPLICATIONS)
        _check_whole("seed", self.seed, 0, 2**63 - 1)
        check_mark(self.pass_points, None)
        check_mark(None, self.pass_best)
        self._check_factors()
        self._check_generator()
        self._check_models()

    @cached_property
    def analyses(self) -> tuple[Analysis, ...]:
        """The `models`, each as an `Analysis`."""
        return tuple(model if isinstance(model, Analysis) else Analysis(model) for model in self.models)

    @property
    def labels(self) -> list[str]:
        """The models' names in the results."""
        return [analysis.label for analysis in self.analyses]

    @property
    def anchor(self) -> Analysis | None:
        """The analysis whose items the others keep."""
        return next((each for each in self.analyses if each.label == self.options.get("anchor")), None)

    @property
    def functions(self) -> list[Callable[..., Any]]:
        """The user's own code in it."""
        parts = (self.design, self.measure, *(analysis.model for analysis in self.analyses))
        return [part for part in parts if callable(part)]

    @property
    def n_conditions(self) -> int:
        """The number of conditions."""
        return math.prod(len(levels) for levels in self.factors.values())

    @property
    def n_samples(self) -> int:
        """The number of conditions times the number of replications."""
        return self.n_conditions * self.replications

    def condition(self, number: int) -> dict[str, Any]:
        """Return each factor's level in the condition with this `number`. The last factor varies fastest."""
        positions = np.unravel_index(number, [len(levels) for levels in self.factors.values()])
        return {name: list(self.factors[name])[at] for name, at in zip(self.factors, positions, strict=True)}

    def each_condition(self) -> Iterator[dict[str, Any]]:
        """Return the levels of each condition in turn."""
        return map(self.condition, range(self.n_conditions))

    @property
    def conditions(self) -> pd.DataFrame:
        """The levels by condition, with vectors as text."""
        rows = list(itertools.product(*(map(_cell, levels) for levels in self.factors.values())))
        return pd.DataFrame(rows, columns=list(map(factor_column, self.factors))).rename_axis("condition")

    def inputs(self, condition: Mapping[str, Any]) -> dict[str, Any]:
        """Return the generator's inputs that a `condition` sets."""
        inputs: dict[str, Any] = {}
        for name, level in condition.items():
            levels = self.factors[name]
            inputs.update(levels[level] if isinstance(levels, dict) else {name: level})
        return inputs

    def seed_of(self, condition: Mapping[str, Any], replication: int) -> int:
        """Return a sample's seed, from the study's seed, the levels of its `condition` and its `replication`.

        It has 48 bits, which a spreadsheet and JavaScript both hold exactly.
        """
        return int.from_bytes(
            hashlib.sha256(_text([self.seed, condition, replication]).encode()).digest()[:6]
        )

    def generator_at(self, condition: Mapping[str, Any]) -> Any:
        """Return the `MissingDesign` or `StyleDesign` of a `condition`."""
        return self._base.replace(**self.inputs(condition))

    def simulate(self, condition: Mapping[str, Any], seed: int) -> Any:
        """Draw the sample of a `condition` with this `seed`."""
        if callable(self.design):
            return self.design(seed=seed, **{**self.settings, **self.inputs(condition)})
        return self.generator_at(condition).simulate(seed)

    def options_of(self, analysis: Analysis) -> dict[str, Any]:
        """Return the options with which an `analysis` is fitted."""
        if callable(analysis.model):
            return dict(analysis.options)
        of_test = not find_model(analysis.model).of_ratings
        return {**options_for(analysis.model, self._shared_options, of_test=of_test), **analysis.options}

    @cached_property
    def _shared_options(self) -> dict[str, Any]:
        return {**(self._preset.options if self.preset else {}), **self.options}

    @property
    def _preset(self) -> Any:
        return GENERATORS[str(self.design)].presets[str(self.preset)]

    @cached_property
    def _base(self) -> Any:
        start = self._preset.design if self.preset else GENERATORS[str(self.design)].design()
        return start.replace(**self.settings)

    def _check_factors(self) -> None:
        if len(self.factors) > MAX_FACTORS:
            raise DataError(f"A study takes at most {MAX_FACTORS} factors. Put fixed inputs under settings.")
        setters: dict[str, str] = {}
        for name, levels in self.factors.items():
            check_name(name, "a factor")
            if factor_column(name) in RESERVED:
                raise DataError(
                    f"A factor cannot be called {name!r}: the results have a column of that name."
                )
            if not (isinstance(levels, list | dict) and levels):
                raise DataError(f"The factor {name} needs a list of levels, such as {name} = [0.1, 0.5].")
            if len(levels) > MAX_CONDITIONS or len({_text(level) for level in levels}) < len(levels):
                raise DataError(
                    f"The factor {name} has a level twice, or more than {MAX_CONDITIONS:,} levels."
                )
            for level in levels:
                if isinstance(level, str):
                    check_name(level, f"a level of {name}")
                inputs = levels[level] if isinstance(levels, dict) else {name: level}
                if not isinstance(inputs, dict):
                    raise DataError(
                        f"The level {name}.{level} needs a table of inputs, such as {{missing = 0.2}}."
                    )
                for key in inputs:
                    if setters.setdefault(key, name) != name:
                        raise DataError(f"The factors {setters[key]} and {name} both set {key}. Keep one.")
        if self.n_conditions > MAX_CONDITIONS:
            raise DataError(
                f"The factors make {self.n_conditions:,} conditions, and a study holds at most "
                f"{MAX_CONDITIONS:,}. Use fewer levels."
            )

    def _check_generator(self) -> None:
        if callable(self.design):
            if self.preset:
                raise DataError("A preset belongs to a built-in generator. Leave it out with your own.")
            return
        if not isinstance(self.design, str) or self.design not in GENERATORS:
            raise DataError(f"There is no design {self.design!r}. Choose from {', '.join(GENERATORS)}.")
        presets = GENERATORS[self.design].presets
        if self.preset is not None and self.preset not in presets:
            raise DataError(f"There is no preset {self.preset!r}. Choose from {', '.join(presets)}.")
        base = self._base
        for condition in self.each_condition():
            try:
                base.replace(**self.inputs(condition))
            except DataError as error:
                raise DataError(f"In the condition {describe(condition)}: {error}") from None

    def _check_models(self) -> None:
        if isinstance(self.models, str | Mapping) or not self.models:
            raise DataError('A study needs a list of models, such as models = ["ignore", "between"].')
        if len(self.models) > MAX_MODELS:
            raise DataError(f"A study takes at most {MAX_MODELS} models, not {len(self.models):,}.")
        suited = GENERATORS[self.design].models if isinstance(self.design, str) else CATALOGUE
        known = dict.fromkeys(option for model in suited.values() for option in model.all_options)
        _check_options("these models", self.options, (*known, "anchor"))
        if self.options.get("anchor") not in (None, *self.labels):
            raise ModelError(f"The anchor {self.options['anchor']!r} is not among the study's models.")
        for analysis in self.analyses:
            if self.labels.count(analysis.label) > 1:
                raise DataError(f"Two models are called {analysis.label!r}. Give each its own label.")
            for name, level in analysis.where.items():
                if level not in list(self.factors.get(name, ())):
                    raise DataError(
                        f"{analysis.label} is limited to {name} = {level!r}, which is no factor's level."
                    )
            if callable(analysis.model):
                continue
            entry = analysis.model if isinstance(analysis.model, Model) else suited.get(analysis.model)
            if entry is None or not any(entry.of_ratings == each.of_ratings for each in suited.values()):
                asked = entry.name if entry else analysis.model
                raise ModelError(
                    f"There is no model {asked!r} for this design. Choose from {', '.join(suited)}."
                )
            taken_back = [name for name in self._shared_options if analysis.options.get(name, 0) is None]
            _check_options(entry.name, analysis.options, (*entry.all_options, *taken_back))


def describe(condition: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {_cell(level)}" for name, level in condition.items())


def plain(value: Any, place: str) -> Any:
    """Return a value as numbers, text, lists and dictionaries, which can be stored and compared."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return plain(value.tolist(), place)
    if isinstance(value, Model):
        return entry_table(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item, f"{place}.{key}") for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, place) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise DataError(f"{place} cannot hold {str(value)[:40]!r}. Use finite numbers, text, lists and tables.")


def _text(value: Any) -> str:
    """Return the same text for equal values: 1 and 1.0 are one level, and the order of keys is immaterial."""

    def number(written: str) -> float:
        return int(float(written)) if float(written).is_integer() else float(written)

    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


def _cell(level: Any) -> Any:
    """Return a level as it stands in a table. A long vector is cut short, and told apart by its hash."""
    if not isinstance(level, list | dict):
        return level
    text = json.dumps(level)
    return text if len(text) <= 80 else f"{text[:60]}… {hashlib.sha256(text.encode()).hexdigest()[:8]}"


def _check_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise DataError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


def _check_options(whose: str, options: Mapping[str, Any], known: Sequence[str]) -> None:
    for name in options:
        if name not in known:
            raise ModelError(f"{name!r} is not an option of {whose}. Choose from {', '.join(known)}.")
