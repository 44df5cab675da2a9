"""A soft limit on how steep an item may become.

Some data have no finite maximum: where several items are always omitted together, say, the likelihood rises
for ever with their slopes. The limit ends such a climb at a definite point. Estimates within it are
untouched.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.parameters import Values
from irtcore.engine.structure import Structure

STEEPEST = 8.0
"""In logits per latent SD, from one category to the next."""
_STIFFNESS = 2.0
_LARGEST_INTERCEPT = 500.0
"""The thresholds of a small latent class can grow without end. A climb stops short of where exp overflows."""


def steps(structure: Structure, values: Values) -> Floats:
    """Return the slopes from each category's neighbour to it: (item, step, dimension)."""
    return (values.slopes[:, 1:] - values.slopes[structure.neighbours]) * structure.linear_steps


def steepness(structure: Structure, values: Values) -> Floats:
    """Return the SD of each step's logit: (population and class, item, step)."""
    along = steps(structure, values) @ values.roots.reshape(-1, 1, *values.roots.shape[2:])
    return np.sqrt(np.vecdot(along, along))


def penalty(structure: Structure, values: Values, gradient: Values) -> float:
    """Return what exceeding the limit adds to the objective, and add its gradient."""
    if abs(values.intercepts).max() > _LARGEST_INTERCEPT:
        return -np.inf
    slopes = steps(structure, values)
    if np.vecdot(slopes, slopes).max() * (values.roots**2).sum(axis=(2, 3)).max() < STEEPEST**2:
        return 0.0
    roots, sds = values.roots.reshape(-1, 1, *values.roots.shape[2:]), steepness(structure, values)
    excess = np.maximum(sds - STEEPEST, 0.0)
    pull = -2 * _STIFFNESS * (excess / np.maximum(sds, STEEPEST))[..., None] * (slopes @ roots)
    gradient.roots[:] += (slopes.mT @ pull).sum(axis=1).reshape(gradient.roots.shape)
    by_steps = (pull @ roots.mT).sum(axis=0) * structure.linear_steps
    gradient.slopes[:, 1:] += by_steps
    np.subtract.at(gradient.slopes, structure.neighbours, by_steps)
    return float(-_STIFFNESS * (excess**2).sum())
