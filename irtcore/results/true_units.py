"""A fit's tables in the units of the generator, in which they can be held against the truth."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.results.recovery import item_units
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit


def items_in_true_units(sample: Sample, fit: "Fit", units: Floats) -> pd.DataFrame:
    """Return `fit.items` with places and slopes in the truth's units. `units` are `PersonEstimates.units`."""
    table = fit.items.copy()
    unit = pd.Series(item_units(sample, units), sample.items.index)[table.index]
    of_ability = {f"discrimination_{name}": one for name, one in zip(fit.abilities, units, strict=True)}
    for name in table:
        stem = name.rstrip("_0123456789")
        if name in of_ability:
            table[name] *= of_ability[name]
        elif stem in ("difficulty", "threshold"):
            table[name] /= unit
        elif stem in ("discrimination", "omission_slope"):
            table[name] *= unit
    return table


def scores_in_true_units(scores: pd.DataFrame, fit: "Fit", units: Floats) -> pd.DataFrame:
    """Return a table of `fit.scores` with the abilities and their errors in the truth's units."""
    return scores.assign(
        **{
            column: scores[column] / unit
            for name, unit in zip(fit.abilities, units, strict=True)
            for column in (name, f"{name}_se")
        }
    )


def difficulty_error(sample: Sample, fit: "Fit", units: Floats) -> Floats:
    """Return each of the sample's items' estimated minus true difficulty, or NaN if it was set aside."""
    rows = fit.items.index.get_indexer(sample.items.index)
    estimates = np.append(fit.items["difficulty"].to_numpy(), np.nan)[rows]
    return estimates / item_units(sample, units) - sample.items["difficulty"].to_numpy()


def group_means(sample: Sample, fit: "Fit", units: Floats) -> Floats:
    """Return the estimated mean of each of the sample's groups, or NaN for one that the fit lacks."""
    return fit.groups["mean"].reindex(sample.groups.index).to_numpy() / units[0]
