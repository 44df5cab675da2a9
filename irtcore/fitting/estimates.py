"""Estimates that carry their sampling errors through any further calculation."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from irtcore.arrays import Floats
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError

_STEP = 1e-3


@lists_fields
@dataclass(frozen=True, eq=False)
class Estimates:
    """Estimates with their sampling errors, in a form that `derive` can carry through any smooth function."""

    values: Floats
    """The estimates."""
    deviations: Floats
    """(unit, *shape of the values): how far each sampling unit moves the values. Their sums of products are
    the sampling covariance.
    """
    units: Hashable
    """What the deviations belong to. Estimates can be combined only if they have the same."""

    @property
    def errors(self) -> Floats:
        """The standard errors, and NaN for a value that is not finite."""
        variances = np.einsum("u...,u...->...", self.deviations, self.deviations)
        return np.where(np.isfinite(self.values), np.sqrt(variances), np.nan)

    @property
    def covariance(self) -> Floats:
        """The sampling covariance of the flattened values."""
        deviations = self.deviations.reshape(len(self.deviations), -1)
        return deviations.T @ deviations

    def widened(self, factors: Floats) -> "Estimates":
        """Return the same values, with errors multiplied by `factors`, which broadcast to them."""
        return replace(self, deviations=self.deviations * factors)

    def __sub__(self, other: "Estimates") -> "Estimates":
        return derive(np.subtract, self, other)


def derive(function: Callable[..., Floats], *estimates: Estimates) -> Estimates:
    """Return a smooth function of some `estimates` with its sampling errors, by the delta method.

    `function` gets the values of each with a new first axis, and must keep that axis. Estimates from
    different fits of the same persons must have been asked for with `paired=True`.

    >>> groups = [comparison[label].group_estimates(paired=True) for label in ("incorrect", "ignore")]
    >>> ratio = irtcore.derive(lambda first, second: second[..., 1] / first[..., 1], *groups)
    >>> ratio.values, ratio.errors  # The ratio of each group's SDs under the two models.
    """
    if len({each.units for each in estimates}) > 1:
        raise ModelError("Estimates can be combined only if they are paired, and from the same sample.")
    with np.errstate(invalid="ignore", divide="ignore"):
        values = function(*(each.values[None] for each in estimates))
        moved = function(*(each.values + _STEP * each.deviations for each in estimates))
        return Estimates(values[0], (moved - values) / _STEP, estimates[0].units)
