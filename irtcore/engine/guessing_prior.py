"""The Beta prior of estimated guessing parameters. Its log density at g is added with no Jacobian."""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.parameters import Values


class GuessingPrior(NamedTuple):
    items: Ints
    alpha: float
    beta: float

    def log_density(self, values: Values, gradient: Values) -> float:
        """Return (α − 1) log g + (β − 1) log(1 − g), summed over the items, and add its gradient."""
        logits, size = values.intercepts[0, self.items, 0], self.alpha + self.beta - 2
        costs = np.logaddexp(0, logits)
        gradient.intercepts[0, self.items, 0] += self.alpha - 1 - size * np.exp(logits - costs)
        return float(((self.alpha - 1) * logits - size * costs).sum())

    def curvature(self, values: Values) -> Floats:
        """Return minus the second derivative by each item's logit of g."""
        logits = values.intercepts[0, self.items, 0]
        return (self.alpha + self.beta - 2) * np.exp(logits - 2 * np.logaddexp(0, logits))
