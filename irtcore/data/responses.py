"""The one form in which answers reach a model, whether read from a file or simulated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints

OMITTED = -1
NOT_REACHED = -2
NOT_ADMINISTERED = -3


@dataclass(frozen=True, eq=False)
class Responses:
    """Persons' answers to items, with what is known about the persons and the items."""

    values: Ints
    """(person, item), int8: the category counted from 0, as given and never reversed, or one of
    OMITTED, NOT_REACHED and NOT_ADMINISTERED."""
    items: tuple[str, ...]
    categories: tuple[tuple[int, ...], ...]
    """For each item, the user's code of each of its categories."""
    kind: Literal["test", "rating"] = "test"
    scales: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The items of each ability or trait; empty if there is one. Abilities may share items."""
    reverse: frozenset[str] = frozenset()
    ids: pd.Index | None = None
    groups: pd.Categorical | None = None
    """Its categories are in sorted order, none is empty, and the first fixes the scale."""
    weights: Floats | None = None
    """Sampling weights as given; a fit rescales them."""
    covariates: pd.DataFrame | None = None
    """Numeric columns with no blanks."""
    complete: Ints | None = None
    """The answers before any were deleted; known only for simulated data."""
    notes: tuple[str, ...] = ()

    @property
    def n_persons(self) -> int:
        return int(self.values.shape[0])

    @property
    def n_items(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_categories(self) -> Ints:
        return np.array([len(codes) for codes in self.categories])
