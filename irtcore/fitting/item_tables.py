"""A solution's items in the field's terms: difficulties, discriminations, thresholds and loadings."""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.fitting.solution import Solution
from irtcore.models.entries import Model

FLAT_SLOPE = 0.02
"""Below this discrimination, an item has no place on the scale."""


def _ends(possible: Bools) -> tuple[Ints, Ints]:
    return possible.argmax(axis=1), possible.shape[1] - 1 - possible[:, ::-1].argmax(axis=1)


def _mean_step(values: Floats, possible: Bools) -> Floats:
    """Return the mean rise from one category to the next, between the lowest and highest possible one."""
    (low, high), rows = _ends(possible), np.arange(len(possible))
    return ((values[rows, high] - values[rows, low]).T / np.maximum(high - low, 1)).T


def _over(intercepts: Floats, slopes: Floats) -> Floats:
    return intercepts / np.where(abs(slopes) < FLAT_SLOPE, np.nan, slopes)


def _thresholds(intercepts: Floats, step_slopes: Floats, possible: Bools) -> Floats:
    """A category of probability 0 has the threshold +∞ below it and −∞ above it."""
    below, above = possible[:, :-1], possible[:, 1:]
    unbounded = np.where(below, np.inf, np.where(above, -np.inf, np.nan))
    return np.where(below & above, _over(-np.diff(intercepts), step_slopes), unbounded)


def _graded_thresholds(intercepts: Floats, slopes: Floats, possible: Bools) -> Floats:
    """A category of probability 0 lies between two equal thresholds, or beyond an infinite one."""
    categories, (low, high) = np.arange(possible.shape[1]), _ends(possible)
    filled = [
        np.interp(categories, categories[own], row[own])
        for row, own in zip(intercepts, possible, strict=True)
    ]
    thresholds, sign = _over(-np.diff(filled), slopes), np.copysign(np.inf, slopes)
    return np.select(
        [categories[1:] <= low[:, None], categories[1:] > high[:, None]], [-sign, sign], thresholds
    )


def _guessing(solution: Solution) -> Floats:
    structure = solution.specification.structure
    chances = np.where(
        np.isin(np.arange(structure.n_items), structure.guessed), solution.intercepts[:, 0], -np.inf
    )
    return np.exp(-np.logaddexp(0, -chances[solution.specification.item_rows]))


def item_columns(solution: Solution, model: Model, n_steps: Ints) -> dict[str, Floats]:
    """Return the columns of a fit's `items`. `n_steps` is each item's number of thresholds.

    An item on one ability has the logit a(ξ − b_k) for step k, with −ξ if it is reverse-keyed. One on several
    has a·ξ − b_k. Where slopes are by category, each step has its own a.
    """
    specification = solution.specification
    rows, n_scores, abilities = specification.item_rows, specification.n_scores, specification.abilities
    all_slopes, all_intercepts = solution.slopes[rows], solution.intercepts[rows]
    if specification.structure.guessed:
        all_intercepts[np.isin(rows, specification.structure.guessed), 0] = 0
    possible = specification.structure.possible[rows, :n_scores]
    slopes, intercepts = all_slopes[:, :n_scores], all_intercepts[:, :n_scores]
    on_abilities = slopes[..., abilities] * specification.keying[:, None, None]
    by_ability, intercept = _mean_step(on_abilities, possible), -_mean_step(intercepts, possible)
    simple = specification.structure.loads[rows][:, abilities].sum(axis=1) <= 1
    discrimination = np.where(simple, by_ability.sum(axis=1), np.linalg.norm(by_ability, axis=1))
    unit = np.where(simple, discrimination, 1.0)
    columns = {"difficulty": _over(intercept, unit), "discrimination": discrimination}
    if specification.reports_guessing:
        columns["guessing"] = _guessing(solution)

    if n_scores > 2 and model.has_thresholds:
        step_slopes = np.diff(on_abilities.sum(axis=2)) if model.slopes_by_category else unit[:, None]
        step_slopes = np.where(simple[:, None], step_slopes, 1.0)
        thresholds = (_graded_thresholds if model.is_cumulative else _thresholds)(
            intercepts, step_slopes, possible
        )
        thresholds[np.arange(n_scores - 1) >= n_steps[:, None]] = np.nan
        columns |= {f"threshold_{k}": column for k, column in enumerate(thresholds.T, start=1)}
        if model.slopes_by_category:
            step_slopes = np.where(possible[:, :-1] & possible[:, 1:], step_slopes, np.nan)
            columns |= {f"discrimination_{k}": column for k, column in enumerate(step_slopes.T, start=1)}
    names = [dimension.name for dimension in specification.dimensions]
    if len(abilities) > 1 and not simple.all():
        columns |= {f"discrimination_{names[d]}": by_ability[:, d] for d in abilities} | {
            "intercept": intercept
        }
    for d, dimension in enumerate(specification.dimensions):
        if model.slopes_by_style and d in specification.styles and dimension.direction is not None:
            weights = dimension.direction - dimension.direction[0]
            columns[f"discrimination_{dimension.name}"] = slopes[..., d] @ weights / (weights @ weights)
    if all_intercepts.shape[1] > n_scores:
        omitted = np.where(specification.structure.possible[rows, -1], 1.0, np.nan)
        columns["omission_slope"] = omitted * all_slopes[:, -1, abilities].sum(axis=1)
        columns["omission_intercept"] = omitted * all_intercepts[:, -1]
    return columns | _style_nodes(solution)


def _style_nodes(solution: Solution) -> dict[str, Floats]:
    """Return the columns of any decisions that measure a style, whose step k has the logit a(η − b_k)."""
    specification, columns = solution.specification, {}
    for d, rows, n_outcomes in specification.layout.style_nodes:
        name, outcomes = specification.dimensions[d].name, slice(n_outcomes)
        possible = specification.structure.possible[rows, outcomes]
        slope = _mean_step(solution.slopes[rows, outcomes, d], possible)
        steps = _thresholds(solution.intercepts[rows, outcomes], slope[:, None], possible)
        columns[f"{name}_slope"] = slope
        columns |= {f"{name}_step_{k}": column for k, column in enumerate(steps.T, start=1)}
    return columns


def indicator_columns(solution: Solution) -> dict[str, Floats]:
    """Return the indicators' thresholds γ and slopes, on the propensities or, with none, on the abilities."""
    specification = solution.specification
    rows = list(specification.indicators.values())
    slopes = solution.slopes[rows, 1]
    slopes = (
        slopes[:, len(specification.abilities) :]
        if slopes.shape[1] > len(specification.abilities)
        else slopes
    )
    simple = np.count_nonzero(slopes, axis=1) <= 1
    discrimination = np.where(simple, slopes.sum(axis=1), np.linalg.norm(slopes, axis=1))
    difficulty = _over(-solution.intercepts[rows, 1], np.where(simple, discrimination, 1.0))
    return {"difficulty": difficulty, "discrimination": discrimination}


def loadings(solution: Solution) -> Floats:
    """Return the slope of the items, and then of their indicators, on each dimension."""
    specification = solution.specification
    rows, scores = (
        [*specification.item_rows, *specification.indicators.values()],
        slice(specification.n_scores),
    )
    return _mean_step(solution.slopes[rows, scores], specification.structure.possible[rows, scores])
