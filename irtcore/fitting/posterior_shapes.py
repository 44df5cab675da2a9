"""Each person's posterior of one ability, as a smooth distribution with its first three moments.

The nodes of an integration give moments accurately, but are too far apart to give the mass above a cut. So a
posterior is taken as the shifted gamma distribution with its mean m, SD s and skewness γ, in the form of
Wilson and Hilferty (1931). With u = (t − m) / s,

    P(ability ≤ t) = Φ(6/γ · (∛(1 + γu/2) − 1) + γ/6)
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from irtcore.arrays import Floats
from irtcore.engine.threads import numerics
from irtcore.fitting.fit import Fit

_LEAST_SD = 1e-3
_SKEWNESS_LIMITS = (1e-5, 1.5)
_STEP = 0.01


class PosteriorShapes(NamedTuple):
    """Each is (person, 1)."""

    means: Floats
    sds: Floats
    skewness: Floats

    def below(self, points: Floats) -> Floats:
        """Return P(ability ≤ point): (point,) or (person, point) -> (person, point)."""
        skew = self.skewness
        return ndtr(6 / skew * (np.cbrt(1 + skew * (points - self.means) / self.sds / 2) - 1) + skew / 6)

    def densities(self, points: Floats) -> Floats:
        step = _STEP * self.sds
        return (self.below(points + step) - self.below(points - step)) / (2 * step)

    def mapped(self, origin: float, unit: float) -> "PosteriorShapes":
        """Return the posteriors of origin + unit · ability, for a positive unit."""
        return PosteriorShapes(origin + unit * self.means, unit * self.sds, self.skewness)


def posterior_shapes(fit: Fit, ability: str) -> PosteriorShapes:
    """Return them in the fit's own unit. A person whom the fit drops has a stand-in, and no weight."""
    scores = fit.scores()
    means, sds = (np.nan_to_num(scores[[name]].to_numpy()) for name in (ability, f"{ability}_se"))
    place = fit.dimensions.index(ability)
    skewness = _skewness(fit, place)[:, None] * np.sign(fit.sampling.solution.transform[place, place])
    limited = np.copysign(abs(skewness).clip(*_SKEWNESS_LIMITS), skewness)
    return PosteriorShapes(means, sds.clip(_LEAST_SD), limited)


@numerics
def _skewness(fit: Fit, place: int) -> Floats:
    """Return (person,), on one of the engine's dimensions."""
    likelihood, structure = fit.estimate.likelihood, fit.specification.structure
    powers = np.zeros((3, len(likelihood.plan.rungs)))
    for visit in likelihood.fork().visits(structure.parameters.values(fit.estimate.free)):
        for shares, posterior in zip(visit.class_probabilities, visit.posteriors, strict=True):
            margins = posterior.margins()
            support = margins[len(margins) > 1 and place >= structure.split]
            z, terms = support.points[place, support.point].astype(float), support.mass
            for power in powers:
                terms = terms * z
                power[visit.columns] += shares * np.add.reduceat(terms, support.starts[:-1])
    first, second, third = powers.take(likelihood.chunks.column, axis=1)
    variance = (second - first**2).clip(_LEAST_SD**2)
    return (third - 3 * first * second + 2 * first**3) / variance**1.5
