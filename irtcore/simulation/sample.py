"""Simulated data, with the truth behind them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.docstrings import lists_fields
from irtcore.simulation.draws import Seed


@lists_fields
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sample:
    """One draw from a design. The tables of true values are laid out like those of a fit."""

    responses: Responses
    """The answers, as `fit` and `compare` take them."""
    persons: pd.DataFrame
    """Each person's true latent values."""
    items: pd.DataFrame
    """The true item parameters."""
    groups: pd.DataFrame
    """The population's mean and SD of the first ability or trait."""
    covariance: pd.DataFrame
    """Of the latent dimensions, in the first group."""
    design: Any
    """The design from which it was drawn."""
    seed: Seed
    """The seed with which it was drawn."""
    abilities: tuple[str, ...]
    """The columns of `persons` that hold abilities or traits."""
    propensities: tuple[str, ...] = ()
    """The columns of `persons` that hold propensities to answer."""
    styles: tuple[str, ...] = ()
    """The columns of `persons` that hold styles."""
    scoring_weights: pd.DataFrame | None = None
    """The true scoring weights of the styles, if the model has any."""
    classes: pd.DataFrame | None = None
    """The true latent classes, if the model has any."""
    item_form: str = "adjacent"
    """The form of the generating model's items: "adjacent", "cumulative" or "tree"."""

    @cached_property
    def points(self) -> Floats:
        """Each person's true expected score on the whole test, with reversed items keyed and no style."""
        abilities = np.array([self.persons[name].to_numpy() for name in self.abilities])
        return self.design.expected_score(abilities, self.seed)

    def to_frame(self, truth: bool = True) -> pd.DataFrame:
        """Return one row for each person, to be saved as a file.

        An omitted answer is 99, one not reached 98, and an item not administered is blank. With `truth`, the
        true values are added in columns that begin with "true_".

        >>> sample.to_frame(truth=False).head()
        """
        data = self.responses
        values = data.values + np.array([codes[0] for codes in data.categories], np.int8)
        values[data.values == OMITTED] = 99
        values[data.values == NOT_REACHED] = 98
        answers = pd.DataFrame(values, columns=list(data.items)).astype("Int8")
        known = [column for column in ("group", "booklet", "covariate") if column in self.persons]
        parts = [self.persons[known], answers.mask(data.values == NOT_ADMINISTERED)]
        if truth:
            parts.append(self.persons.drop(columns=known).add_prefix("true_"))
        frame = pd.concat(parts, axis=1)
        frame.insert(0, "id", np.arange(1, len(frame) + 1))
        return frame

    def __repr__(self) -> str:
        data = self.responses
        omitted = (data.values == OMITTED).sum() / (data.values != NOT_ADMINISTERED).sum()
        return (
            f"Sample of {data.n_persons:,} persons and {data.n_items} items, {omitted:.1%} omitted, "
            f"from {self.design!r} with seed {self.seed!r}"
        )
