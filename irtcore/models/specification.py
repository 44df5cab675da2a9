"""What a catalogue entry makes of some responses: the engine's input, and how to read its output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.responses import Responses
from irtcore.engine.structure import Observations, Structure


class AnswerCoding(Protocol):
    def observe(self, data: Responses, score_not_reached: str | None = None) -> Observations:
        """Code any persons' responses as the fitted ones were coded, or with another rule for not reached."""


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Specification:
    """The origin and unit of most dimensions are left free while fitting, and set afterwards. The optimiser
    can then move the whole scale in one step, where it would otherwise have to move every item."""

    structure: Structure
    observations: Observations
    coding: AnswerCoding
    starts: Sequence[Floats]
    n_parameters: int
    """Without those that only move the scale."""
    dimensions: tuple[Dimension, ...]
    """The engine's dimensions and, last, one whose values are the `levels`."""
    groups: tuple[str, ...]
    n_strata: int = 1
    """Population p is stratum p % n_strata of group p // n_strata."""
    items: tuple[str, ...]
    """The test items that are fitted, in the order of the data."""
    item_rows: Ints
    """Where each of `items` is among the engine's items."""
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
    tree: tuple[Ints, Ints] | None = None
    """Where the engine's items are a tree's nodes: the one of `items` that each belongs to, and its outcome
    under each of that item's categories, (node, category), or -1 where the answer passes it by."""
    has_local_optima: bool = False
    notes: tuple[str, ...] = ()

    @property
    def abilities(self) -> list[int]:
        return [index for index, dimension in enumerate(self.dimensions) if dimension.is_ability]

    @property
    def is_pseudo_likelihood(self) -> bool:
        weights = self.observations.weights
        return self.observations.credit is not None or bool(np.ptp(weights[weights > 0]) > 1e-9)
