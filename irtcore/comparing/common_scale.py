"""Whether several fits are on one scale, which decides what a change between them can mean.

Fixed items give their fits one scale, on which the mean of all persons can move. Otherwise each fit sets
its own origin and unit, and only differences between persons or groups can.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from irtcore.fitting.fit import Fit

_SAME_PARAMETER = 1e-3


def fixed_items_of(fit: Fit, dimension: str | None = None) -> pd.Index:
    """Return the fixed items that set the origin of a dimension, which is by default the first ability."""
    specification = fit.specification
    if dimension not in (None, *fit.abilities):
        return fit.items.index[:0]
    place, rows = fit.dimensions.index(dimension) if dimension else 0, specification.item_rows
    if specification.dimensions[place].centred:
        return fit.items.index[:0]
    return fit.items.index[specification.structure.loads[rows, place] & fit.items.index.isin(fit.fixed_items)]


def share_scale(fits: Iterable[Fit], dimension: str | None = None) -> bool:
    """Return whether, in every two of the fits, one has fixed items to which the other gives the same values.

    That holds if they take their items from one bank, or if the others keep the items of one of them.
    """
    fixed = [(fit, fixed_items_of(fit, dimension)) for fit in fits]
    return any(len(items) for _, items in fixed) and all(
        _agree(first, second, own) or _agree(first, second, other)
        for (first, own), (second, other) in combinations(fixed, 2)
    )


def _agree(first: Fit, second: Fit, items: pd.Index) -> bool:
    items = items.intersection(first.items.index).intersection(second.items.index)
    one, other = (fit.items.loc[items, ["difficulty", "discrimination"]] for fit in (first, second))
    return len(items) > 0 and np.allclose(one, other, atol=_SAME_PARAMETER, equal_nan=True)
