"""Whether a fit ran to the edge of its parameter space or fell short of its accuracy, said in words."""

import numpy as np

from irtcore.arrays import Bools, Floats
from irtcore.engine.estimation import Maximum
from irtcore.engine.kernel import item_information
from irtcore.engine.steepness import STEEPEST, steepness
from irtcore.fitting.item_tables import FLAT_SLOPE, loadings
from irtcore.fitting.latent_tables import class_thresholds
from irtcore.fitting.solution import Solution
from irtcore.wording import listing

_NO_VARIANCE = 0.004
_FAR_OFF = 8.0
_LITTLE_INFORMATION = 1.0
_ENDLESS_THRESHOLD = 10.0
_EMPTY_CLASS = 0.002


def search_notes(estimate: Maximum) -> list[str]:
    notes = []
    if not estimate.converged:
        notes.append("The fit did not converge, so its estimates are not to be trusted.")
    elif doubts := estimate.doubts:
        amounts = zip(("the log-likelihood", "an estimate", "a person's score"), doubts, strict=True)
        notes.append(
            "Integrating more exactly would take too long for these data. Judged by a finer rule, the error "
            f"may be up to {listing(f'{size:.2f} in {what}' for what, size in amounts if size >= 0.005)}."
        )
    if estimate.n_starts > 1 and estimate.n_starts_at_best:
        advice = " A better one may exist, so try more starts." if estimate.n_starts_at_best == 1 else ""
        notes.append(
            f"{estimate.n_starts_at_best} of {estimate.n_starts} starts reached the best likelihood.{advice}"
        )
    if estimate.has_rival:
        notes.append(
            "The likelihood has several maxima, each with high slopes for other items, and the highest is "
            "reported. That happens with few persons, or where the items of a scale measure different things."
        )
    return notes


def boundary_notes(solution: Solution) -> list[str]:
    specification, notes = solution.specification, []
    names = np.array([dimension.name for dimension in specification.dimensions])
    for group, mean, covariance in zip(specification.groups, *solution.marginals, strict=True):
        where = f" in {group}" if len(specification.groups) > 1 else ""
        variances = covariance.diagonal()
        if (none := variances < _NO_VARIANCE).any():
            notes.append(f"The variance of {listing(names[none])}{where} is about 0, at its boundary.")
        if (far := _beyond_the_items(solution, mean) | (variances > _FAR_OFF**2)).any():
            notes.append(f"The distribution of {listing(names[far])}{where} runs off the scale.")
        if (~none).sum() > 1:
            sds = np.sqrt(variances[~none])
            if np.linalg.eigvalsh(covariance[~none][:, ~none] / sds / sds[:, None])[0] < _NO_VARIANCE:
                notes.append(
                    f"The correlations of {listing(names[~none])}{where} are at their boundary: "
                    "fewer dimensions explain these data as well."
                )
    if specification.structure.fixed_slopes is None:
        items = np.array(specification.items)
        slopes = abs(loadings(solution)[: len(items), specification.abilities]).max(axis=1)
        if (flat := slopes < FLAT_SLOPE).any():
            notes.append(f"The slope of {listing(items[flat])} is about 0, so the difficulty is undefined.")
    steep = (
        steepness(specification.structure, specification.structure.parameters.values(solution.free))
        > STEEPEST
    )
    if steep.any():
        names_by_row = dict(zip(specification.item_rows.tolist(), specification.items, strict=True))
        names_by_row |= {row: f"omitting {item}" for item, row in specification.indicators.items()}
        which = [name for row, name in names_by_row.items() if steep[:, row].any()] or ["some responses"]
        notes.append(
            f"The slope of {listing(which)} ran to its limit of about {STEEPEST:.0f} logits per SD. "
            "That happens with few persons, or where items are answered or omitted together."
        )
    if (solution.raw.class_shares < _EMPTY_CLASS).any():
        notes.append("A latent class is empty, so fewer classes explain these data as well.")
    return notes + _class_notes(solution)


def _beyond_the_items(solution: Solution, mean: Floats) -> Bools:
    """(dimension,): where a group's mean is far from 0, and the items say almost nothing there."""
    if not (far := abs(mean) > _FAR_OFF).any():
        return far
    items = solution.specification.structure, solution.slopes, solution.intercepts
    information = [item_information(*items, mean[:, None], d)[0].sum() for d in range(len(mean))]
    return far & (np.array(information) < _LITTLE_INFORMATION)


def _class_notes(solution: Solution) -> list[str]:
    specification = solution.specification
    if specification.structure.n_classes == 1:
        return []
    by_item = class_thresholds(solution).abs().max(axis=1)
    items = by_item.index[by_item > _ENDLESS_THRESHOLD].get_level_values("item").unique()
    if items.empty:
        return []
    return [
        f"In a latent class, thresholds of {listing(items)} run off the scale, since nobody in it chose some "
        "category. The class may be too small to be trusted."
    ]
