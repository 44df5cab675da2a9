"""Correlations of items over the persons who have both."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from irtcore.arrays import Floats

_SPARSE = 0.05
"""Below this share of cells, as in a large bank, sparse products are the faster."""


def products(weights: Floats, other: Floats, *several: Floats) -> list[Floats]:
    """Return Σ_case weight · one · other for each of `several`: (item, case) -> (item, item)."""
    weighted = (other * weights).T
    if np.count_nonzero(weighted) > _SPARSE * weighted.size:
        return [one @ weighted for one in several]
    right = sparse.csr_array(weighted)
    return [(sparse.csr_array(one) @ right).toarray() for one in several]


class PairSums(NamedTuple):
    """Each is (item, other): a weighted sum over the cases in which both have a value."""

    weight: Floats
    values: Floats
    """Of the first item."""
    squares: Floats
    products: Floats

    @classmethod
    def of(cls, present: Floats, values: Floats, squares: Floats, weights: Floats) -> "PairSums":
        """The first three are (item, case), with 0 where an item has no value."""
        return cls(*products(weights, present, present, values, squares), *products(weights, values, values))

    @property
    def correlations(self) -> Floats:
        """They are NaN where an item does not vary."""
        means = self.values / self.weight
        variances = self.squares / self.weight - means**2
        variances[variances < 1e-12] = np.nan
        return (self.products / self.weight - means * means.T) / np.sqrt(variances * variances.T)


def effective_size(weights: Floats, squared_weights: Floats) -> Floats:
    """Return Kish's effective number of persons, from the sums of their weights and of their squares."""
    return weights**2 / np.maximum(squared_weights, 1e-300)
