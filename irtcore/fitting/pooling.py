"""Rubin's (1987) rules for results from plausible values or imputed data."""

from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.errors import DataError


def pool(estimates: Any, variances: Any, *, level: float = 0.95) -> pd.DataFrame:
    """Combine one analysis of each of M imputations. Return a row for each quantity.

    `estimates` has an entry for each imputation: a number, or several in a list or a Series. `variances` has
    their squared standard errors, laid out alike. With Ū their mean and B the variance of the estimates,

        se² = Ū + (1 + 1/M)·B        df = (M − 1)(1 + M·Ū / ((M + 1)·B))²

    The columns are `estimate`, `se`, `df`, the t interval at `level` as `low` and `high`, the two-sided `p`
    against 0, and `missing_information`, the fraction of it that is lost to what was not observed.

    >>> pool([0.9, 1.0, 1.1], [0.04, 0.04, 0.04])[["estimate", "se", "df"]].round(3)
       estimate     se    df
    0       1.0  0.231  32.0
    """
    from scipy.special import stdtr, stdtrit  # SciPy is slow to import.

    names, points = _by_imputation(estimates, "estimates")
    squares = _by_imputation(variances, "variances", names)[1]
    if points.shape != squares.shape:
        raise DataError("Give one variance for each estimate, laid out as the estimates are.")
    if (m := len(points)) < 2:
        raise DataError("Pooling needs the results of at least 2 imputations.")
    if (squares < 0).any():
        raise DataError("A variance is negative. Give the squares of the standard errors.")
    if not 0 < level < 1:
        raise DataError(f"level is a share between 0 and 1, such as 0.95, not {level!r}.")
    estimate, between = points.mean(axis=0), (1 + 1 / m) * points.var(axis=0, ddof=1)
    se = np.sqrt(squares.mean(axis=0) + between)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(between == 0, 0.0, between / se**2)
        df, t = (m - 1) / share**2, estimate / se
    reach = stdtrit(df, (1 + level) / 2) * se
    columns = {
        "estimate": estimate,
        "se": se,
        "df": df,
        "low": estimate - reach,
        "high": estimate + reach,
        "p": 2 * stdtr(df, -abs(t)),
        "missing_information": share + (1 - share) * 2 / (df + 3),
    }
    return pd.DataFrame(columns, names)


def _by_imputation(given: Any, what: str, names: pd.Index | None = None) -> tuple[pd.Index, Floats]:
    """Return the quantities' names, and (imputation, quantity) in the order of `names` if it has these."""
    try:
        table = pd.DataFrame(given)
        if names is not None and set(names) == set(table.columns):
            table = table[names]
        return table.columns, table.to_numpy(float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The {what} must be numbers, with an entry for each imputation.") from error
