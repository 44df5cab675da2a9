"""Response indicators, which treatments and rating models share."""

from collections.abc import Mapping

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.wording import counted


def indicator_counts(responded: Ints, weights: Floats) -> Floats:
    """Return (item, omitted or answered). An item has an indicator only if neither weight is 0."""
    return np.stack([np.einsum("n,ni->i", weights, responded == outcome) for outcome in (0, 1)], axis=1)


def indicator_notes(n_indicators: int, by_propensity: Mapping[str, int]) -> list[str]:
    if not n_indicators:
        return [
            "No item has both answers and omissions, so there are no response indicators and no propensity."
        ]
    return [
        f"Only {counted(count, 'item')} with omissions measure{'s' * (count == 1)} {name}, so its variance "
        "and correlations are poorly determined, and its slopes are held equal."
        for name, count in by_propensity.items()
        if count < 3
    ]
