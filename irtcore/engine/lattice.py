"""Where the nodes of a grid lie.

The nodes are z = origin + axes · v, with v on an evenly spaced lattice. The axes diagonalise both the prior
and the test's information. On a normal posterior with SD s, a spacing h errs by 2·exp(−2π²s²/h²), so each
axis is spaced by the narrowest posterior along it. A direction with no variance needs only nine nodes.

A grid may serve several populations. Its axes then follow their mean prior, and its lattice is as fine and as
wide as any of them needs.
"""

from dataclasses import dataclass
from math import ceil, floor, prod
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.integration import Normal, product_nodes

_RIDGE = 1e-12
_PER_SLOPE = 0.9
_MOST_TILT = 10.0
_SPACING = 1.3
"""In posterior SDs."""
_REACH = np.array([4.9, 5.5, 6.1, 6.5])
"""In prior SDs, by the grid's fineness. Persons who lie farther out get nodes of their own."""
_SHRINKAGE = 0.8
"""Of the spacing, for each step of fineness."""


@dataclass(frozen=True, eq=False)
class GridAxes:
    """The coordinates v of a grid of one block of dimensions, or of two that share no item."""

    populations: Ints
    priors: Normal
    """With a first axis for the populations, as all that follows `inverse`."""
    blocks: tuple[slice, ...]
    origin: Floats
    axes: Floats
    inverse: Floats
    centres: Floats
    """The priors' means of v."""
    sds: Floats
    precisions: Floats

    def points(self, v: Floats) -> Floats:
        """Return z: (dimension, point) -> (dimension, point)."""
        return self.origin[:, None] + self.axes @ v


def make_frame(populations: Ints, priors: Normal, information: Floats, blocks: tuple[slice, ...]) -> GridAxes:
    """`information` is the test's at a few points: (population, point, dimension, dimension)."""
    n, d = priors.mean.shape
    covariances = priors.root @ priors.root.mT
    covariance, origin = covariances.sum(axis=0) / n, priors.mean.sum(axis=0) / n
    ridge = _RIDGE * (1 + covariance.trace())
    covariance.flat[:: d + 1] += ridge
    axes: Floats = np.zeros((d, d))
    if len(blocks) == d:
        inverse, sds = axes.copy(), np.sqrt(covariance.diagonal())
        axes.flat[:: d + 1], inverse.flat[:: d + 1] = sds, 1 / sds
    else:
        for block in blocks:
            root = np.linalg.cholesky(covariance[block, block])
            axes[block, block] = root @ np.linalg.eigh(root.T @ information[0, 0, block, block] @ root)[1]
        inverse = np.linalg.inv(axes)
    roots = inverse @ priors.root
    within = roots @ roots.mT + ridge * (inverse @ inverse.T)
    centres, sds = (priors.mean - origin) @ inverse.T, np.sqrt(within.diagonal(0, 1, 2))
    precisions = 1 / within if d == 1 else np.linalg.inv(within)
    return GridAxes(populations, priors, blocks, origin, axes, inverse, centres, sds, precisions)


@dataclass(frozen=True, eq=False)
class Lattice:
    blocks: tuple[slice, ...]
    spacing: list[float]
    steps: list[range]

    @property
    def sizes(self) -> list[int]:
        return [prod(map(len, self.steps[block])) for block in self.blocks]

    def nodes(self) -> list[Floats]:
        """Return each block's nodes: (dimension of the block, node)."""
        axes = [
            np.arange(steps.start, steps.stop) * h for h, steps in zip(self.spacing, self.steps, strict=True)
        ]
        return [product_nodes(axes[block]) for block in self.blocks]


class Needs(NamedTuple):
    """The spacing and the range of v that each population needs: (population, axis)."""

    spacing: Floats
    low: Floats
    high: Floats

    def lattice(self, blocks: tuple[slice, ...]) -> Lattice:
        """Return the one that serves all the populations."""
        spacing, low, high = (each.T.tolist() for each in self)
        finest = list(map(min, spacing))
        ranges = [
            range(floor(min(least) / h + 0.3), ceil(max(most) / h - 0.3) + 1)
            for h, least, most in zip(finest, low, high, strict=True)
        ]
        return Lattice(blocks, finest, ranges)

    def sizes(self, blocks: tuple[slice, ...]) -> list[Floats]:
        """Return the nodes in each block, if each population had a lattice of its own."""
        lengths = (self.high - self.low) / self.spacing + 1.4
        return [lengths[:, block].prod(axis=1) for block in blocks]

    def halves(self) -> tuple[Ints, Ints]:
        """Divide the populations by the need in which they differ most, or by their order if in none."""
        extent = np.median(self.high - self.low, axis=0)
        order = 1e-9 * np.arange(len(self.spacing))[:, None]
        needs = np.nan_to_num(np.hstack([np.log(self.spacing), self.low / extent, self.high / extent, order]))
        need = needs[:, np.ptp(needs, axis=0).argmax()]
        lower = need < need.min() / 2 + need.max() / 2
        return np.flatnonzero(lower), np.flatnonzero(~lower)


def find_needs(
    frame: GridAxes, information: Floats, steps: Floats, covariates: list[Floats], fineness: Ints
) -> Needs | None:
    """Space the nodes by the information and the items' steps, and reach past every person's prior mean.

    `covariates` holds those of all populations. Two blocks get no lattice where a person's prior mean would
    tilt their factors beyond a float's range.
    """
    sharpest = np.vecdot((information @ frame.axes).mT, frame.axes.T).max(axis=1)
    sharpest += frame.precisions.diagonal(0, 1, 2)
    # The probe can miss the narrow peak of a steep item's information, so its slope counts directly.
    steepest = abs(steps @ frame.axes).max(axis=0)
    fineness = fineness[:, None]
    spacing = _SPACING * _SHRINKAGE**fineness / np.maximum(np.sqrt(sharpest), _PER_SLOPE * steepest)
    reach = _REACH.take(fineness, mode="clip") * frame.sds
    low, high = frame.centres - reach, frame.centres + reach
    if frame.priors.regression.size:
        for place, population in enumerate(frame.populations.tolist()):
            shifts = frame.inverse @ frame.priors.regression[place] @ covariates[population]
            tilts = frame.precisions[place] @ shifts * frame.sds[place, :, None]
            if len(frame.blocks) > 1 and abs(tilts).max() > _MOST_TILT:
                return None
            low[place] += shifts.min(axis=1)
            high[place] += shifts.max(axis=1)
    return Needs(spacing, low, high)
