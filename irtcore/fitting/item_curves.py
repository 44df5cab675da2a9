"""A solution's items as functions of the abilities, with every other dimension at 0."""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.kernel import item_information, item_probabilities
from irtcore.fitting.solution import Solution


def _engine_curves(solution: Solution, ability: Floats) -> tuple[Floats, Floats]:
    """Return the probabilities (engine's item, category, point), and the slopes on the rows of `ability`.

    `ability` is (ability, point), or (point,) for all abilities moving together.
    """
    specification, points = solution.specification, np.atleast_2d(np.asarray(ability, float))
    slopes = solution.slopes[..., specification.abilities]
    if len(points) == 1:
        slopes = slopes.sum(axis=2, keepdims=True)
    return item_probabilities(specification.structure, slopes, solution.intercepts, points), slopes


def probabilities(solution: Solution, ability: Floats) -> Floats:
    """Return (item, category, point)."""
    return solution.specification.layout.probabilities(_engine_curves(solution, ability)[0])


def information(solution: Solution, ability: Floats) -> Floats:
    """Return (item, point). For a structured item it is the variance of the chosen category's slope."""
    layout, (by_row, slopes) = solution.specification.layout, _engine_curves(solution, ability)
    if (structure := solution.specification.structure).forms:
        points = np.atleast_2d(np.asarray(ability, float))
        return item_information(structure, slopes, solution.intercepts, points, 0)[0][layout.rows]
    chances, slopes = by_row[layout.rows], slopes[layout.rows]
    variance = (chances * (slopes - (chances * slopes).sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
    return variance * layout.reached(by_row)
