"""What a catalogue entry makes of some responses: the engine's input, and how to read its output."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.responses import Responses
from irtcore.engine.structure import Observations, Structure
from irtcore.models.layout import ItemLayout


class AnswerCoding(Protocol):
    def observe(self, data: Responses, score_not_reached: str | None = None) -> Observations:
        """Code responses with the fit's items and categories, by its rule for not reached or by another."""


Unit = Literal["slopes", "sd", "fixed items"]
Rotation = Callable[[Floats, int], Floats]
"""From the covariance and the number of abilities: what is added to each propensity for each ability."""


@dataclass(frozen=True, eq=False)
class Dimension:
    name: str
    is_ability: bool = False
    centred: bool = True
    """Whether its origin is reported as the first group's mean."""
    standardised: bool = False
    """Whether its unit is reported as the first group's SD."""
    direction: Floats | None = None
    """Broadcasts to (item, category). Where the sign is arbitrary, Σ direction · slopes is made positive."""
    is_propensity: bool = False
    given_unit: bool = False
    """Whether the slopes of fixed items set its unit and its sign. Slopes of 1 on an ability do not count."""

    @property
    def unit(self) -> Unit:
        return "fixed items" if self.given_unit else "sd" if self.standardised else "slopes"


@dataclass(frozen=True, eq=False, kw_only=True)
class Specification:
    """The origin and unit of most dimensions are left free while fitting, and set afterwards. The optimiser
    can then move the whole scale in one step, where it would otherwise have to move every item."""

    structure: Structure
    observations: Observations
    coding: AnswerCoding
    n_parameters: int
    """Without those that only move the scale."""
    dimensions: tuple[Dimension, ...]
    """The engine's dimensions and, last, one whose values are the `levels`."""
    groups: tuple[str, ...]
    n_strata: int = 1
    """Population p is stratum p % n_strata of group p // n_strata."""
    items: tuple[str, ...]
    """The test items that are fitted, in the order of the data."""
    layout: ItemLayout
    keying: Floats
    """For each of `items`, -1 if it is reverse-keyed, else 1."""
    n_scores: int
    """How many of the engine's categories are scores; an omission category comes after them."""
    indicators: Mapping[str, int] = field(default_factory=dict)
    """The engine's item that is each test item's response indicator."""
    dependence: tuple[int, int] | None = None
    """Two of the engine's items whose intercepts differ by λ."""
    predictors: tuple[str, ...] = ()
    to_predictors: Floats | None = None
    """(population, covariate, predictor): turns the engine's regression into one on the predictors."""
    levels: Floats | None = None
    """For classes that are the levels of a style, its value in each."""
    has_local_optima: bool = False
    fixed_items: tuple[str, ...] = ()
    reports_guessing: bool = False
    """Whether guessing was asked for or given, even if it is 0 on every item."""
    missing_as: tuple[str, str]
    """What the likelihood makes of a cell that is omitted, and of one not reached. Likelihoods that differ
    in this are of different data."""
    rotation: Rotation | None = None
    notes: tuple[str, ...] = ()

    @property
    def item_rows(self) -> Ints:
        """Where each of `items` is among the engine's items."""
        return self.layout.rows

    @property
    def abilities(self) -> list[int]:
        return [index for index, dimension in enumerate(self.dimensions) if dimension.is_ability]

    @property
    def styles(self) -> list[int]:
        return [d for d, each in enumerate(self.dimensions) if not (each.is_ability or each.is_propensity)]

    @property
    def is_pseudo_likelihood(self) -> bool:
        weights = self.observations.weights
        return self.observations.credit is not None or bool(np.ptp(weights[weights > 0]) > 1e-9)
