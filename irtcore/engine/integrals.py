"""What one way of integrating gives for each person, and how far two ways differ."""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.parameters import Values

_PER_RELATIVE_SD = 0.4
"""An error of 5% in a posterior SD counts as much as one of 0.02 in a posterior mean."""
_LEAST_SD = 0.02


class Moments(NamedTuple):
    class_probabilities: Floats
    """(person, class)"""
    means: Floats
    """(person, class, dimension)"""
    covariances: Floats
    """(person, class, dimension, dimension)"""


class Integrals(NamedTuple):
    """The last axis is the likelihood's columns."""

    loglik: Floats
    class_probabilities: Floats
    means: Floats
    covariances: Floats

    def moments(self, column: Ints) -> Moments:
        """Return the moments of the persons who are in these columns."""
        return Moments(*(np.moveaxis(part.take(column, axis=-1), -1, 0) for part in self[1:]))

    @property
    def sds(self) -> Floats:
        return np.sqrt(np.einsum("cddn->cdn", self.covariances).clip(0))


def integrate(
    likelihood: Likelihood, values: Values, earlier: Integrals | None = None, only: Bools | None = None
) -> Integrals:
    """Integrate every column, or those marked in `only` and take the others from `earlier`."""
    n, c, d = len(likelihood.plan.rungs), likelihood.structure.n_classes, likelihood.structure.n_dimensions
    if earlier is None:
        found = Integrals(np.empty(n), np.empty((c, n)), np.empty((c, d, n)), np.empty((c, d, d, n)))
    else:
        found = Integrals(*(part.copy() for part in earlier))
    for visit in likelihood.visits(values, only=only):
        columns = visit.columns
        found.loglik[columns], found.class_probabilities[:, columns] = visit.loglik, visit.class_probabilities
        for means, covariances, posterior in zip(
            found.means, found.covariances, visit.posteriors, strict=True
        ):
            means[:, columns], covariances[..., columns] = posterior.moments()
    return found


def differences(coarse: Integrals, fine: Integrals) -> Floats:
    """Return (quantity, column): first the log-likelihood's, then the moments', all on about one scale."""
    shares, sds = fine.class_probabilities[:, None], fine.sds
    parts = [
        coarse.loglik - fine.loglik,
        coarse.class_probabilities - fine.class_probabilities,
        *(shares * (coarse.means - fine.means)),
        *(shares * _PER_RELATIVE_SD * (coarse.sds - sds) / np.maximum(sds, _LEAST_SD)),
    ]
    return np.vstack(parts)
