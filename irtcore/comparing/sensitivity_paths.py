"""A sensitivity curve's results from the lowest dependence to scoring omissions wrong."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.comparing.sensitivity import Sensitivity
from irtcore.results.recovery import unit
from irtcore.simulation.sample import Sample


@dataclass(frozen=True, eq=False)
class Paths:
    """The tables have a row for each λ, and a last one at ∞ for omissions scored wrong."""

    means: pd.DataFrame
    sizes: pd.Series
    """The number of persons in each group."""
    difficulties: pd.DataFrame
    """Less the true ones if they are known, or else less those at the lowest λ. Of the items in every fit."""
    loglik: pd.Series
    """Less the highest. It has no row at ∞, since that fit is of other data."""

    @property
    def mean_difficulty(self) -> pd.Series:
        return self.difficulties.mean(axis=1)


def paths_of(curve: Sensitivity, truth: Sample | None = None) -> Paths:
    """Return the paths in logits, or with a simulated sample in the units of its truth."""
    wrong, units = curve.incorrect, 1.0
    if truth is not None:
        units = unit(truth.items, truth.groups["sd"].iloc[0], wrong, truth.abilities[0])

    def extended(table: pd.DataFrame, last: pd.Series) -> pd.DataFrame:
        return pd.concat([table, last.to_frame(np.inf).T]) / units

    difficulties = extended(curve.difficulties, wrong.items["difficulty"])
    changes = difficulties - (difficulties.iloc[0] if truth is None else truth.items["difficulty"])
    return Paths(
        extended(curve.means, wrong.groups["mean"]),
        wrong.group_sizes,
        changes.loc[:, np.isfinite(changes).all()],
        curve.loglik - curve.loglik.max(),
    )
