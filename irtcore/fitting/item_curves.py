"""A solution's items as functions of the abilities, with every other dimension at 0."""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.kernel import category_probabilities
from irtcore.fitting.solution import Solution


def _engine_curves(solution: Solution, ability: Floats) -> tuple[Floats, Floats]:
    """Return the probabilities (engine's item, category, point), and the slopes on the rows of `ability`.

    `ability` is (ability, point), or (point,) for all abilities moving together.
    """
    specification, points = solution.specification, np.atleast_2d(np.asarray(ability, float))
    slopes = solution.slopes[..., specification.abilities]
    if len(points) == 1:
        slopes = slopes.sum(axis=2, keepdims=True)
    return category_probabilities(
        slopes, solution.intercepts, specification.structure.possible, points
    ), slopes


def probabilities(solution: Solution, ability: Floats) -> Floats:
    """Return (item, category, point)."""
    specification, by_row = solution.specification, _engine_curves(solution, ability)[0]
    if specification.tree is None:
        return by_row[specification.item_rows]
    items, outcomes = specification.tree
    nodes = np.where(
        outcomes[..., None] >= 0,
        by_row[np.arange(len(items))[:, None], outcomes.clip(0, by_row.shape[1] - 1)],
        1.0,
    )
    paths = np.ones((len(specification.items), *nodes.shape[1:]))
    np.multiply.at(paths, items, nodes)
    return paths


def information(solution: Solution, ability: Floats) -> Floats:
    """Return (item, point): the variance of the chosen category's slope."""
    specification = solution.specification
    chances, slopes = (part[specification.item_rows] for part in _engine_curves(solution, ability))
    variance = (chances * (slopes - (chances * slopes).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    if specification.tree is None:
        return variance
    # The direction is seen only off the midpoint.
    return variance * probabilities(solution, ability)[:, specification.tree[1][0] >= 0].sum(axis=1)
