"""Who skips which rating: P(answered) = σ(propensity − γ_i), whatever the rating would have been."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import brentq

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError
from irtcore.simulation.draws import evenly_spread, is_correlation_matrix, lower_root
from irtcore.simulation.kernel import logistic

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(61)
_THRESHOLD_SPREAD = 0.8


class Skipping:
    """The propensity to answer is linear in the standardised traits and styles, plus a normal part."""

    def __init__(self, design: "StyleDesign") -> None:
        dimensions, self.sd = design.dimensions, design.propensity_sd
        with_styles = dimensions.per_style("propensity_style_correlation", dimensions.toward_extremes)
        own = np.concatenate([np.broadcast_to(design.propensity_correlation, design.n_traits), with_styles])
        # A mixture's classes are one more variable, which is unrelated to the traits.
        self.correlations = np.eye(len(own) + 1)
        self.correlations[: len(dimensions.correlations), : len(dimensions.correlations)] = (
            dimensions.correlations
        )
        self.correlations[-1, :-1] = self.correlations[:-1, -1] = own
        if not is_correlation_matrix(self.correlations):
            raise DataError(
                "The propensity cannot have these correlations with the traits and styles at once. "
                "Move some of them toward 0."
            )
        self.weights = np.append(
            own @ np.linalg.pinv(self.correlations[:-1, :-1], hermitian=True),
            lower_root(self.correlations)[-1, -1],
        )
        self.means = np.linspace(0, design.propensity_gap, design.group_count) + np.asarray(
            design.group_propensities or 0.0
        )
        self.thresholds = self._thresholds(design)
        """(item,): γ, shifted so that the expected share skipped is the design's."""

    def _thresholds(self, design: "StyleDesign") -> Floats:
        pattern = np.array(
            design.skip_thresholds or _THRESHOLD_SPREAD * evenly_spread(design.n_items, 5**0.5)
        )
        points = self.means[:, None] + self.sd * _NODES

        def excess(shift: float) -> float:
            skipped = logistic(pattern[:, None, None] + shift - points).mean(axis=0)
            return float(design.shares @ skipped @ _NODE_WEIGHTS / _NODE_WEIGHTS.sum()) - design.skipped

        return pattern + brentq(
            excess, -800 - pattern.max() + min(points.min(), 0), 40 - pattern.min() + points.max()
        )

    def propensities(self, standard: Floats, noise: Floats, members: Ints) -> Floats:
        """(trait or style, person), (1, person) -> (person,)"""
        return self.means[members] + self.sd * self.weights @ np.concatenate([standard, noise])

    def covariance(self, others: Floats) -> Floats:
        """Return the covariance of the traits and styles, with the propensity's row and column added."""
        kept = [*range(len(others)), -1]
        sds = np.append(np.sqrt(others.diagonal()), self.sd)
        return self.correlations[kept][:, kept] * np.outer(sds, sds)
