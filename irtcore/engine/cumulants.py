"""The derivatives of persons' log-likelihoods along one dimension, for the structured kernel's items.

An item's log normaliser generates the cumulants of the slope of the category chosen. Summed over a person's
items, the first three are the expected statistic, the information, and the information's slope.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.kernel import category_probabilities
from irtcore.engine.persons import Persons

_SAFE_LOGIT = 600.0
_POINTS = np.linspace(0, 1, 48)
_REACH = 1.5


def cumulants(answers: Persons, features: Floats, dimension: int) -> Floats:
    """Return the three sums over the answers seen: (dimension, person) -> (3, person)."""
    kernel, mask = answers.kernel, answers.mask[: answers.kernel.structure.n_items]
    items = np.flatnonzero(kernel.structure.loads[:, dimension] & mask.any(axis=1))
    coefficients, possible = kernel.coefficients[items], kernel.structure.possible[items]
    with_constant, shape = np.vstack([features, np.ones(len(answers))]), possible[:, 1:].shape
    if (abs(coefficients) @ abs(with_constant).max(axis=1)).max(initial=0) < _SAFE_LOGIT:
        # Category 0 has the logit 0, which for a binary item saves half the work.
        chances = (coefficients[:, 1:].reshape(-1, len(with_constant)) @ with_constant).reshape(
            *shape, len(answers)
        )
        np.exp(chances, out=chances)
        chances[~possible[:, 1:]] = 0
        chances *= (mask[items] / (chances.sum(axis=1) + possible[:, :1]))[:, None]
    else:
        chances = category_probabilities(coefficients[..., :-1], coefficients[..., -1], possible, features)
        chances = chances[:, 1:] * mask[items, None]
    powers = coefficients[:, 1:, dimension] ** np.arange(1, 4)[:, None, None]
    first, second, third = powers.reshape(3, -1) @ chances.reshape(-1, len(answers))
    means, squares = np.einsum("jik,ikn->jin", powers[:2], chances)
    third -= 3 * np.einsum("in,in->n", means, squares)
    np.square(means, out=squares)
    return np.array([first, second - squares.sum(axis=0), third + 2 * np.einsum("in,in->n", means, squares)])


def rough_roots(answers: Persons, z: Floats, dimension: int, offset: Floats, precision: float) -> Floats:
    """Return about where the log-likelihood's slope is `precision · z − offset`, which is near z.

    On a dimension that stands alone, one table of the items' expected statistics serves everyone.
    """
    kernel, structure = answers.kernel, answers.kernel.structure
    low, high = z[dimension].min() - _REACH, z[dimension].max() + _REACH
    features = np.zeros((len(z), len(_POINTS)))
    points = features[dimension] = low + (high - low) * _POINTS
    chances = category_probabilities(kernel.slopes, kernel.intercepts, structure.possible, features)
    rising = np.vecmat(kernel.slopes[..., dimension], chances).T @ answers.mask
    if precision:
        rising += precision * points[:, None]
    level, persons = answers.statistics[dimension] + offset, np.arange(len(answers))
    upper = (rising[1:-1] < level).sum(axis=0, dtype=np.uint8) + np.intp(1)
    below, above = rising[upper - 1, persons], rising[upper, persons]
    share = ((level - below) / (above - below + 1e-300)).clip(0, 1)
    return points[upper] - (1 - share) * (points[1] - points[0])
