"""Correlations of items over the persons who have both."""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats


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
        weighted = (present * weights).T
        return cls(present @ weighted, values @ weighted, squares @ weighted, values @ (values * weights).T)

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
