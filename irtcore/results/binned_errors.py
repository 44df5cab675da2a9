"""Persons' errors, averaged over tenths of the persons."""

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.results.recovery import PersonEstimates
from irtcore.results.verdicts import Verdicts


def _means_by_tenth(along: Floats, **values: Floats) -> pd.DataFrame:
    known = np.isfinite([along, *values.values()]).all(axis=0)
    along = along[known]
    # Equal sum scores differ by rounding error only, and stay in one tenth.
    cuts = np.quantile(along, np.arange(1, 10) / 10).round(7) if len(along) else np.empty(0)
    _, tenth = np.unique(np.searchsorted(cuts, along.round(7)), return_inverse=True)
    sizes = np.bincount(tenth)
    means = {name: np.bincount(tenth, one[known]) / sizes for name, one in values.items()}
    return pd.DataFrame({"value": np.bincount(tenth, along) / sizes, **means, "n_persons": sizes})


def error_by_estimate(persons: PersonEstimates) -> pd.DataFrame:
    """Return the first ability's `real` and `claimed` errors, as root mean squares, by tenths of estimate.

    A posterior SD is a claim about the persons who have that estimate. Binned by the truth, it would seem
    wrong at both ends even for the right model.
    """
    squares = (persons.estimate[0] - persons.truth[0]) ** 2
    table = _means_by_tenth(persons.estimate[0], real=squares, claimed=persons.error[0] ** 2)
    return table.assign(real=np.sqrt(table["real"]), claimed=np.sqrt(table["claimed"]))


def real_over_claimed(persons: PersonEstimates) -> float:
    """Return the first ability's real error over the one that is claimed. It is 1 if the claim is honest."""
    table = error_by_estimate(persons)
    real, claimed = (table["n_persons"] @ table[name] ** 2 for name in ("real", "claimed"))
    return float(np.sqrt(real / claimed)) if claimed else np.nan


def points_error(verdicts: Verdicts) -> pd.DataFrame:
    """Return the mean `error` of the points, by tenths of the true points."""
    assert verdicts.true_points is not None
    return _means_by_tenth(verdicts.true_points, error=verdicts.points - verdicts.true_points)
