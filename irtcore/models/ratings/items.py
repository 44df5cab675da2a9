"""What the builders of rating models take and give, and the traits' slopes, which they all need."""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import ONE, Parameters
from irtcore.engine.structure import Structure
from irtcore.models.anchors import Anchors
from irtcore.models.entries import RatingModel
from irtcore.models.options import Options
from irtcore.models.specification import Dimension


class RatingItems(NamedTuple):
    traits: list[str]
    trait: Ints
    keying: Floats
    """-1 for a reverse-keyed item, else 1."""
    counts: Floats
    """(item, category). A fixed item has every category at least once."""
    anchors: Anchors | None = None

    @property
    def fixed(self) -> Bools:
        return np.zeros(len(self.trait), bool) if self.anchors is None else self.anchors.fixed

    @property
    def given_slopes(self) -> Floats:
        """(item, category): the slopes on the trait before any reversal, or NaN where they are not given."""
        if self.anchors is None:
            return np.full(self.counts.shape, np.nan)
        return np.where(self.fixed[:, None], self.anchors.slopes.sum(axis=2), np.nan)

    @property
    def trait_weights(self) -> Floats:
        """(item, category), on the answers as given."""
        return self.keying[:, None] * np.arange(self.counts.shape[1])


class RatingParameters(NamedTuple):
    structure: Structure
    dimensions: tuple[Dimension, ...]
    n_parameters: int
    sources: Ints
    """The item behind each of the engine's. The first are the items in order, and measure the traits."""
    outcomes: Ints
    """(engine's item, category): what each answer is to the engine, or -1 if nothing."""
    levels: Floats | None = None
    notes: tuple[str, ...] = ()
    given: Bools | None = None
    """The free parameters that start at a bank's values, and are to be held there."""
    mean_basis: Floats | None = None
    """(direction, dimension): how the means of two groups can differ, if not in every way."""


def has_free_slopes(model: RatingModel, options: Options) -> bool:
    return options.slopes == "free" if model.slopes == "choice" else model.slopes != "equal"


def add_slopes(
    parameters: Parameters, rows: Ints, dimension: Ints, weights: Floats, given: Floats, *, free: bool
) -> Ints:
    """Load each of `rows` on its dimension by `weights` times a slope, and return the slopes: (row, 1).

    A slope that is `given`, and not NaN, starts there.
    """
    own, slopes = free | ~np.isnan(given), np.full(len(rows), ONE)
    slopes[own] = parameters.free(np.nan_to_num(given[own], nan=1.0), item=rows[own])
    parameters.add(parameters.slots.slopes[rows, :, dimension], weights, slopes[:, None])
    return slopes[:, None]
