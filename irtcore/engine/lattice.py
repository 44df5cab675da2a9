"""Where a shared grid's nodes lie, and what the grid would cost.

The nodes are z = mean + axes · v, with v on an evenly spaced lattice. The axes diagonalise both the prior
and the test's information. On a normal posterior with SD s, a spacing h errs by 2·exp(−2π²s²/h²), so each
axis is spaced by the narrowest posterior along it. A direction with no variance needs only nine nodes.
"""

from dataclasses import dataclass
from math import ceil, floor, inf, prod

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.integration import Normal, product_nodes

_RIDGE = 1e-12
_PER_SLOPE = 0.9
_MOST_TILT = 10.0
_LARGEST_TABLE = 20_000_000
_SPACING = 1.3
"""In posterior SDs."""
_REACH = (4.9, 5.5, 6.1, 6.5)
"""In prior SDs, by the grid's fineness. Persons who lie farther out get nodes of their own."""
_SHRINKAGE = 0.8
"""Of the spacing, for each step of fineness."""


@dataclass(frozen=True, eq=False)
class GridAxes:
    """The coordinates v of a grid of one block of dimensions, or of two that share no item."""

    blocks: tuple[slice, ...]
    axes: Floats
    inverse: Floats
    precision: Floats
    """Of v. Within a block, v is standard normal."""


def make_frame(prior: Normal, information: Floats, blocks: tuple[slice, ...]) -> GridAxes:
    """`information` is the test's at a few points: (point, dimension, dimension)."""
    covariance = prior.root @ prior.root.T
    covariance.flat[:: len(covariance) + 1] += _RIDGE * (1 + covariance.trace())
    if len(covariance) == 1:
        sd = np.sqrt(covariance)
        return GridAxes(blocks, sd, 1 / sd, np.ones((1, 1)))
    axes = np.zeros_like(covariance)
    for block in blocks:
        if block.stop - block.start == 1:
            axes[block, block] = np.sqrt(covariance[block, block])
        else:
            root = np.linalg.cholesky(covariance[block, block])
            axes[block, block] = root @ np.linalg.eigh(root.T @ information[0, block, block] @ root)[1]
    inverse = np.diag(1 / axes.diagonal()) if len(blocks) == len(axes) else np.linalg.inv(axes)
    precision = np.linalg.inv(inverse @ covariance @ inverse.T) if len(blocks) > 1 else np.eye(len(axes))
    return GridAxes(blocks, axes, inverse, precision)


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

    def cost(self, n_persons: int, n_counted: float, n_logits: int, n_unseen: int) -> float:
        """Return the rough nanoseconds of one evaluation, with `n_counted` rows of masks for each person.

        `n_unseen` items may have unseen answers.
        """
        sizes = self.sizes
        pairs = prod(sizes) if len(sizes) > 1 else 0
        if max(pairs * (1 + n_unseen), sum(sizes) * n_logits) > _LARGEST_TABLE:
            return inf
        per_person = sum(sizes) * (4 + 0.12 * n_counted / len(sizes)) + 0.18 * pairs
        if n_unseen:
            per_person += pairs * (3 + 0.02 * n_counted)
        return n_persons * per_person + 8 * sum(sizes) * n_logits + 10 * pairs * (1 + 2 * n_unseen)


def make_lattice(
    frame: GridAxes, prior: Normal, information: Floats, steps: Floats, covariates: Floats, fineness: int
) -> Lattice | None:
    """Space the nodes by the information and the items' steps, and reach past every person's prior mean.

    Two blocks get no lattice where a person's prior mean would tilt their factors beyond a float's range.
    """
    sharpest = ((information @ frame.axes) * frame.axes).sum(axis=1).max(axis=0) + frame.precision.diagonal()
    # The probe can miss the narrow peak of a steep item's information, so its slope counts directly.
    steepest = abs(steps @ frame.axes).max(axis=0)
    width, reach = _SPACING * _SHRINKAGE**fineness, _REACH[min(fineness, len(_REACH) - 1)]
    spacing = (width / np.maximum(np.sqrt(sharpest), _PER_SLOPE * steepest)).tolist()
    low = high = [0.0] * len(spacing)
    if covariates.size:
        shifts = frame.inverse @ prior.regression @ covariates
        if len(frame.blocks) > 1 and abs(frame.precision @ shifts).max() > _MOST_TILT:
            return None
        low, high = shifts.min(axis=1).tolist(), shifts.max(axis=1).tolist()
    ranges = [
        range(floor((least - reach) / h + 0.3), ceil((most + reach) / h - 0.3) + 1)
        for h, least, most in zip(spacing, low, high, strict=True)
    ]
    return Lattice(frame.blocks, spacing, ranges)
