"""What ML and WML need where the general kernel has items.

There the information is not the log-likelihood's curvature, Warm's term is not the information's slope, and
with guessing the likelihood itself can have several peaks, or none.
"""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import numbers_per_point
from irtcore.engine.kernel import item_information
from irtcore.engine.persons import Persons

_REACH = 5.0
_TAIL = 2.0 ** np.arange(-1, 7)
_MOST_POINTS = 600
_NUMBERS_AT_ONCE = 1_000_000
_LEAST_RISE = 1e-7


def warm_terms(answers: Persons, features: Floats, dimension: int) -> tuple[Floats, Floats]:
    """Return I = Σ P′²/P and J = Σ P′P″/P over each person's items: (node, person) each.

    `features` is (dimension, node, person), where one person may stand for all.
    """
    kernel, points = answers.kernel, features.reshape(len(features), -1)
    tables = item_information(kernel.structure, kernel.slopes, kernel.intercepts, points, dimension)
    first, second = (_summed(table, answers.mask, features.shape[2]) for table in tables)
    return first, second


def _summed(table: Floats, mask: Floats, n_persons: int) -> Floats:
    mask = mask[: len(table)]
    if n_persons == 1:
        return table.T @ mask
    return np.einsum("iqn,in->qn", table.reshape(len(table), -1, n_persons), mask)


class Peaks(NamedTuple):
    place: Floats
    within: Floats
    """How far the peak may be from `place`."""
    endless: Ints
    """-1 or +1 where no peak is higher than the limit in that direction, else 0."""


def highest_peaks(
    everyone: Persons, z: Floats, offset: Floats, dimension: int, steepest: float, weighted: bool
) -> Peaks:
    """Scan the integral of each person's estimating equation along a dimension. z is (dimension, person)."""
    low, high = z[dimension].min() - _REACH, z[dimension].max() + _REACH
    middle = np.linspace(low, high, min(int(3 * steepest * (high - low)) + 9, _MOST_POINTS))
    points = np.concatenate([low - _TAIL[::-1], middle, high + _TAIL])
    structure, steps = everyone.kernel.structure, np.diff(points)
    shared = structure.stands_alone(dimension)
    size = len(everyone) if shared else _NUMBERS_AT_ONCE // (len(points) * numbers_per_point(structure)) + 1
    heights = points[:, None] * offset
    for first in range(0, len(everyone), size):
        checkpoint()
        persons = np.arange(first, min(first + size, len(everyone)))
        answers, at = everyone[persons], z[:, :1] if shared else z[:, persons]
        features = np.repeat(structure.features(at)[:, None], len(points), axis=1)
        features[dimension] = points[:, None]
        heights[:, persons] += points[:, None] * answers.statistics[dimension]
        heights[:, persons] -= _summed(answers.costs(features).table, answers.mask, at.shape[1])
        if weighted:
            information, third = warm_terms(answers, features, dimension)
            slopes = third / (2 * information + 1e-12)
            heights[1:, persons] += ((slopes[1:] + slopes[:-1]) * steps[:, None] / 2).cumsum(axis=0)
    best = heights[1:-1].argmax(axis=0) + 1
    at_ends = heights[[0, -1]] > heights[best, np.arange(len(everyone))] - _LEAST_RISE
    endless = np.where(at_ends.any(axis=0), np.sign(heights[-1] - heights[0]), 0).astype(np.intp)
    return Peaks(points[best], 2 * np.maximum(steps[best - 1], steps[best]), endless)
