"""The engine's estimates in the coordinates that are reported.

Each dimension gets its origin, unit and sign, a treatment may rotate the propensities, classes are put in
order, and the levels of a discrete style become one more dimension.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.parameters import Values
from irtcore.models.ratings.thresholds import locations_and_bends
from irtcore.models.specification import Specification


class Marginals(NamedTuple):
    """Each group's distribution over its strata, classes and covariates."""

    means: Floats
    """(group, dimension)"""
    covariances: Floats
    """(group, dimension, dimension)"""


def _with_levels(values: Values, levels: Floats) -> Values:
    """Add a dimension that has no variance within a class, and has the class's level as its mean."""
    weights = (values.intercepts[-1] - values.intercepts[0]) / (levels[-1] - levels[0])
    return Values(
        slopes=np.concatenate([values.slopes, weights[..., None]], axis=2),
        intercepts=values.intercepts - levels[:, None, None] * weights,
        means=np.concatenate([values.means, np.tile(levels[:, None], (len(values.means), 1, 1))], axis=2),
        roots=np.pad(values.roots, [(0, 0), (0, 0), (0, 1), (0, 1)]),
        regression=np.pad(values.regression, [(0, 0), (0, 1), (0, 0)]),
        class_logits=values.class_logits,
    )


@dataclass(frozen=True, eq=False)
class Solution:
    """Reported z = `transform` · (the engine's z − `origin`)."""

    specification: Specification
    free: Floats
    population_weights: Floats
    nudge: Marginals | None = None
    """Added to the engine's marginals, to find how what is reported depends on them."""

    @cached_property
    def raw(self) -> Values:
        values, levels = self.specification.structure.parameters.values(self.free), self.specification.levels
        return values if levels is None else _with_levels(values, levels)

    @cached_property
    def stratum_shares(self) -> Floats:
        """(group, stratum)"""
        weights = self.population_weights.reshape(-1, self.specification.n_strata)
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def raw_marginals(self) -> Marginals:
        raw, (n_groups, _), d = self.raw, self.stratum_shares.shape, self.raw.means.shape[2]
        shares = (self.stratum_shares.reshape(-1, 1) * raw.class_shares).reshape(n_groups, 1, -1)
        centres = raw.means.reshape(n_groups, -1, d)
        means = shares @ centres
        within = raw.covariances + (raw.regression @ raw.regression.mT)[:, None]
        covariances = (shares @ within.reshape(n_groups, -1, d * d)).reshape(-1, d, d)
        covariances += ((centres - means).mT * shares) @ (centres - means)
        if self.nudge is None:
            return Marginals(means[:, 0], covariances)
        return Marginals(means[:, 0] + self.nudge.means, covariances + self.nudge.covariances)

    @cached_property
    def origin(self) -> Floats:
        return self.raw_marginals.means[0] * [
            dimension.centred for dimension in self.specification.dimensions
        ]

    @cached_property
    def transform(self) -> Floats:
        covariance, scale = self.raw_marginals.covariances[0], np.ones(len(self.origin))
        for d, dimension in enumerate(self.specification.dimensions):
            if dimension.standardised:
                scale[d] = max(covariance[d, d], 1e-12) ** -0.5
            if dimension.given_unit:
                continue
            if dimension.direction is not None and (dimension.direction * self.raw.slopes[..., d]).sum() < 0:
                scale[d] *= -1
        rotation, n = np.eye(len(scale)), len(self.specification.abilities)
        if self.specification.rotation is not None:
            rotation[n:, :n] = self.specification.rotation(covariance * scale * scale[:, None], n)
        return rotation * scale

    @cached_property
    def marginals(self) -> Marginals:
        means, covariances = self.raw_marginals
        return Marginals(self.points(means), self.spreads(covariances))

    def points(self, z: Floats) -> Floats:
        """(..., dimension) -> (..., dimension)"""
        return (z - self.origin) @ self.transform.T

    def spreads(self, covariances: Floats) -> Floats:
        """(..., dimension, dimension) -> (..., dimension, dimension)"""
        d = len(self.origin)
        flat = covariances.reshape(-1, d * d) @ np.kron(self.transform, self.transform).T
        return flat.reshape(covariances.shape)

    @cached_property
    def _items(self) -> tuple[Floats, Floats]:
        slopes, offset = self.raw.slopes.copy(), self.origin.copy()
        for d in self.specification.structure.exponentiated:
            slopes[..., d] *= np.exp(offset[d])
            offset[d] = 0
        return slopes @ np.linalg.inv(self.transform), self.raw.intercepts + slopes @ offset

    @property
    def slopes(self) -> Floats:
        """(engine's item, category, dimension)"""
        return self._items[0]

    @property
    def class_intercepts(self) -> Floats:
        """(class, engine's item, category), in the engine's order of classes."""
        return self._items[1]

    @cached_property
    def intercepts(self) -> Floats:
        """(engine's item, category): the logits at z = 0, averaged over the first group's classes."""
        at_zero = self.slopes[..., self.specification.structure.exponentiated].sum(axis=2)
        return (self.class_intercepts.T @ self.raw.class_shares[0]).T + at_zero

    @cached_property
    def class_order(self) -> Ints:
        """The engine's classes by level, or from the narrowest thresholds to the widest."""
        if self.specification.levels is not None:
            return np.argsort(self.specification.levels * self.transform[-1, -1])
        possible = self.specification.structure.possible
        return np.argsort([locations_and_bends(each, possible)[1].sum() for each in self.class_intercepts])
