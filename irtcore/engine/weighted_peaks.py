"""The other peaks of Warm's weighted likelihood, L(z) · √information(z).

The log-likelihood has one peak, but a steep item puts a narrow hill in the information, and so can add one.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import numbers_per_point
from irtcore.engine.persons import Persons

_REACH = 6.0
_MOST_POINTS = 600
_NUMBERS_AT_ONCE = 2_000_000
_SCAN_ERROR = 0.15


def log_weighted_likelihood(answers: Persons, z: Floats, information: Floats) -> Floats:
    """`z` is (dimension, person), and `information` is that at z."""
    features = answers.kernel.structure.features(z)[:, None]
    return answers.loglik(features, answers.costs(features))[0] + np.log(information) / 2


def rival_peaks(answers: Persons, z: Floats, dimension: int, steepest: float) -> tuple[Floats, float]:
    """Return roughly where each person's best peak other than z lies, and by how much that may be off.

    It is NaN where no other peak comes near the highest.
    """
    low, high = z[dimension].min() - _REACH, z[dimension].max() + _REACH
    points, step = np.linspace(
        low, high, min(int(2 * steepest * (high - low)) + 9, _MOST_POINTS), retstep=True
    )
    structure = answers.kernel.structure
    shared = structure.stands_alone(dimension)  # Then one table serves everyone.
    size = len(answers) if shared else _NUMBERS_AT_ONCE // (len(points) * numbers_per_point(structure)) + 1
    rivals = np.empty(len(answers))
    for first in range(0, len(answers), size):
        checkpoint()
        persons = np.arange(first, min(first + size, len(answers)))
        heights = _scan(answers[persons], z[:, :1] if shared else z[:, persons], dimension, points)
        middle, at = heights[1:-1], points[2:-2]
        is_rival = (
            (middle >= heights[:-2]) & (middle > heights[2:]) & (middle > heights.max(axis=0) - _SCAN_ERROR)
        )
        is_rival &= abs(at[:, None] - z[dimension, persons]) > step
        best = np.where(is_rival, middle, -np.inf).argmax(axis=0)
        rivals[persons] = np.where(is_rival.any(axis=0), at[best], np.nan)
    return rivals, 2 * float(step)


def _scan(answers: Persons, z: Floats, dimension: int, points: Floats) -> Floats:
    """Return the log weighted likelihood, up to a constant, at all points but the ends: (point, person)."""
    structure = answers.kernel.structure
    features = np.repeat(structure.features(z)[:, None], len(points), axis=1)
    features[dimension] = points[:, None]
    table = answers.costs(features).table.reshape(-1, *features.shape[1:])
    seen, unseen = (
        table[rows, :, 0].T @ answers.mask[rows]
        if z.shape[1] == 1
        else np.einsum("iqn,in->qn", table[rows], answers.mask[rows])
        for rows in (slice(structure.n_items), slice(structure.n_items, None))
    )
    information = np.diff(seen, 2, axis=0) / (points[1] - points[0]) ** 2
    loglik = points[:, None] * answers.statistics[dimension] - seen - unseen
    return loglik[1:-1] + np.log(np.maximum(information, 1e-9)) / 2
