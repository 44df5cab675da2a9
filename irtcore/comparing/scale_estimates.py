"""One fit's means, SDs, percentiles and shares above cuts on a reporting scale, with their deviations.

The share F(t) below a point is the weighted mean of the persons' posterior probabilities. It varies from
sample to sample because the group's mean μ and SD σ do, and because the shape of its distribution does.
With f the density and u = (t − μ) / σ,

    δF = δshape − f · (δμ + u · δσ)

δμ and δσ are the fit's own, and include the errors of the items and of the scale. A person with posterior
mean m and SD s adds to δshape what they add to F, less what they add to it through the mean and the SD:

    P(ability ≤ t) + f · (m + u · ((m − μ)² + s²) / 2σ)

This leaves out how the items' errors change the shape. A percentile's deviation is −δF / f (Woodruff 1952).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.cancelling import checkpoint
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.fitting.estimates import Estimates, derive
from irtcore.fitting.fit import Fit
from irtcore.fitting.posterior_shapes import PosteriorShapes

_MOST_STEPS = 60
_TOLERANCE = 1e-6


def pooled_moments(groups: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the SD of all groups: (…, group, 2), (…, group) -> (…, 1) twice."""
    means, sds = groups[..., 0], groups[..., 1]
    centre = np.einsum("...g,...g->...", shares, means)[..., None]
    return centre, np.sqrt(np.einsum("...g,...g->...", shares, sds**2 + (means - centre) ** 2)[..., None])


def scale_map(setter: Floats, shares: Floats, scale: ReportingScale) -> Floats:
    """Return the a and b with which a + b · score gives everyone in `setter` the scale's mean and SD."""
    centre, spread = pooled_moments(setter, shares)
    return np.concatenate([scale.mean - scale.sd * centre / spread, scale.sd / spread], axis=-1)


def scaled_moments(groups: Floats, to_scale: Floats, shares: Floats) -> Floats:
    """Return (…, 1 + group, [mean, sd]) under a `scale_map`, with everyone first."""
    (centre, spread), a, b = pooled_moments(groups, shares), to_scale[..., :1], to_scale[..., 1:]
    means = a + b * np.concatenate([centre, groups[..., 0]], axis=-1)
    sds = b * np.concatenate([spread, groups[..., 1]], axis=-1)
    return np.moveaxis(np.array([means, sds]), 0, -1)  # A last axis of 2 would be slow in memory.


@dataclass(frozen=True, eq=False)
class ScaledDistribution:
    """The first row of each result is of everyone, and the others are of the groups."""

    fit: Fit
    posteriors: PosteriorShapes
    """On the reporting scale."""
    moments: Estimates
    """(1 + group, [mean, sd])"""
    shares: Estimates
    """(group,)"""

    @cached_property
    def _averaging(self) -> sparse.csr_array:
        """(group, person)"""
        weights, members = self.fit.specification.observations.weights, self.fit.members
        totals = np.bincount(members, weights, len(self.shares.values)).clip(1e-300)
        places = members, np.arange(len(members))
        return sparse.csr_array((weights / totals[members], places), (len(totals), len(members)))

    def _mean(self, of_persons: Callable[[Floats], Floats], points: Floats) -> Floats:
        """Average a function of each person and their group's points: (group, point) -> (group, point)."""
        return self._averaging @ of_persons(points[self.fit.members])

    def _of_rows(self, of_persons: Callable[[Floats], Floats], points: Floats) -> Floats:
        """The same with everyone first: (1 + group, point) -> (1 + group, point)."""
        everyone = self.shares.values @ (self._averaging @ of_persons(points[0]))
        return np.vstack([everyone, self._mean(of_persons, points[1:])])

    def _groups_below(self, points: Floats) -> Estimates:
        """(group, point) -> (group, point)"""
        members, (means, sds, _) = self.fit.members, self.posteriors
        centre, spread = self.moments.values[1:].T[..., None]
        density, u = self._mean(self.posteriors.densities, points), (points - centre) / spread
        below = self.posteriors.below(points[members])
        squares = ((means - centre[members]) ** 2 + sds**2) / (2 * spread[members])
        shape = self.fit.sampling.means(below + density[members] * (means + u[members] * squares))
        by_mean, by_sd = np.moveaxis(self.moments.deviations[:, 1:, None], -1, 0)
        deviations = shape.deviations - density * (by_mean + u * by_sd)
        return Estimates(self._averaging @ below, deviations, shape.units)

    def below(self, points: Floats) -> Estimates:
        """Return the shares at or below each row's points: (1 + group, point) -> (1 + group, point)."""
        both = self._groups_below(np.hstack([np.broadcast_to(points[0], points[1:].shape), points[1:]]))
        return derive(partial(_everyone_first, n_points=points.shape[1]), both, self.shares)

    def above(self, cuts: Sequence[float]) -> Estimates:
        below = self.below(np.tile(cuts, (len(self.moments.values), 1)))
        return derive(lambda shares: 1 - shares, below)

    def percentiles(self, percents: Sequence[float]) -> Estimates:
        """Newton's method, with a limit on the step that halves whenever the step turns back."""
        wanted, (centre, spread) = np.divide(percents, 100), self.moments.values.T[..., None]
        points = centre + spread * ndtri(wanted)
        limit, step = np.ones_like(points) * spread / 2, np.zeros_like(points)
        for _ in range(_MOST_STEPS):
            checkpoint()
            density = self._of_rows(self.posteriors.densities, points).clip(1e-300)
            newton = (wanted - self._of_rows(self.posteriors.below, points)) / density
            limit[newton * np.sign(step) < 0] /= 2
            step = newton.clip(-limit, limit)
            points = points + step
            if not (abs(step) > _TOLERANCE * spread).any():
                break
        below = self.below(points)
        return Estimates(points, -below.deviations / density, below.units)


def _everyone_first(both: Floats, shares: Floats, n_points: int) -> Floats:
    everyone = np.vecmat(shares, both[..., :n_points])
    return np.concatenate([everyone[..., None, :], both[..., n_points:]], axis=-2)
