"""The curves of one rating item under a person's threshold shifts, and a gallery of such persons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.models.catalogue import find_model
from irtcore.models.entries import RatingModel
from irtcore.models.styles import style_weights, threshold_shifts
from irtcore.simulation.draws import Seed
from irtcore.simulation.kernel import category_probabilities, graded_probabilities, logistic, score_moments
from irtcore.simulation.style import StyleDesign
from irtcore.simulation.style_items import pattern_moments
from irtcore.wording import numbered

__all__ = ["gallery", "rating_curves", "style_shifts", "style_values"]


@lists_fields
@dataclass(frozen=True, eq=False)
class RatingCurves:
    """What `rating_curves` returns."""

    threshold: Floats
    """(threshold, point): P(X = k | X is k − 1 or k), or in the cumulative form P(X ≥ k)."""
    category: Floats
    """(category, point): the probability of each category."""
    expected: Floats
    """The expected category, counted from 0."""
    information: Floats
    """The item's information."""
    locations: Floats
    """(threshold,): where on the trait this person's thresholds lie."""
    inferred: Floats
    """The trait at which the unshifted item has the same expected score: what a model blind to the style
    infers from many such items."""


def rating_curves(
    trait: ArrayLike,
    thresholds: ArrayLike,
    shifts: ArrayLike | None = None,
    slope: float = 1.0,
    reverse: bool = False,
    *,
    cumulative: bool = False,
) -> RatingCurves:
    """Return one rating item's curves along `trait`, for a person who shifts its thresholds.

    With b the `thresholds` and δ the `shifts`, logit P(X = k | X is k − 1 or k) = `slope` · (θ − b_k + δ_k).
    With `reverse`, −θ stands for θ. The thresholds may be in any order. With `cumulative`, that is the logit
    of P(X ≥ k), as in the graded response model. The thresholds must then be in order, both with their shifts
    and without.

    >>> rating_curves([-1, 0, 1], [-1.5, -0.5, 0.5, 1.5], shifts=[-1, 0, 0, 1]).inferred
    """
    sign = -1 if reverse else 1
    signed = sign * np.atleast_1d(np.asarray(trait, float))
    plain = np.atleast_1d(np.asarray(thresholds, float))
    delta = np.zeros_like(plain) if shifts is None else np.asarray(shifts, float)
    if plain.ndim != 1 or delta.shape != plain.shape or not np.isfinite([plain, delta]).all():
        raise DataError("An item needs a list of finite thresholds, and one shift for each of them.")
    if not 0 < slope < np.inf:
        raise DataError(f"The slope is {slope}, but must be above 0. For a reversed item, pass reverse=True.")

    if cumulative and not in_order(plain, delta):
        raise DataError(
            "In the cumulative form, thresholds that cross would give a category a negative probability. "
            "Put them in order, or make the shifts smaller."
        )

    logits = slope * (signed - (plain - delta)[:, None])
    link = graded_probabilities if cumulative else category_probabilities
    category = link(logits)
    expected, variance = score_moments(category)
    if cumulative:
        # A category's log probability has the slope P(X < k) − P(X > k), whose mean is 0.
        variance = (category * (2 * category.cumsum(axis=0) - category - 1) ** 2).sum(axis=0)
    return RatingCurves(
        threshold=logistic(logits),
        category=category,
        expected=expected,
        information=slope**2 * variance,
        locations=sign * (plain - delta),
        inferred=sign * _blind_trait(signed, category, plain, delta, slope, link),
    )


def in_order(thresholds: ArrayLike, shifts: ArrayLike = 0.0) -> bool:
    """Return whether the cumulative form exists: no thresholds cross, with these shifts or without."""
    plain = np.atleast_1d(np.asarray(thresholds, float))
    return bool((np.diff([plain, plain - np.asarray(shifts, float)]) >= 0).all())


def _blind_trait(
    trait: Floats,
    category: Floats,
    thresholds: Floats,
    shifts: Floats,
    slope: float,
    link: Callable[[Floats], Floats],
) -> Floats:
    """Solve E(X | t, no shifts) = E(X | θ, shifts) for t by bisection.

    The expectation falls as any threshold rises, so t lies between θ + min δ and θ + max δ. Odds of the
    expectation are compared, which keep their precision at both ends of the scale.
    """
    scores = np.arange(len(category))
    above, below = scores @ category, scores[::-1] @ category
    low, width = trait + shifts.min(), np.ptp(shifts)
    while width > 1e-7:
        width /= 2
        blind = link(slope * (low + width - thresholds[:, None]))
        low = low + width * ((scores @ blind) * below < above * (scores[::-1] @ blind))
    return low + width / 2


def style_shifts(values: Mapping[str, float], n_categories: int) -> Floats:
    """Return the shifts of an item with `n_categories`, for a person with these `values` on standard styles.

    >>> style_shifts({"ers": 1}, 5)
    array([-1.,  0.,  0.,  1.])
    """
    return np.array([*values.values()], float) @ _style_basis([*values], n_categories)


def style_values(shifts: ArrayLike, names: Sequence[str]) -> tuple[dict[str, float], Floats]:
    """Return the values on the styles `names` that come closest to the `shifts`, and the unexplained rest.

    >>> style_values([-1, 0, 0, 2], ["ers", "mrs"])
    """
    shifts = np.asarray(shifts, float)
    basis = _style_basis(names, len(shifts) + 1)
    values = np.linalg.lstsq(basis.T, shifts)[0]
    return dict(zip(names, values.tolist(), strict=True)), shifts - values @ basis


def _style_basis(names: Sequence[str], n_categories: int) -> Floats:
    weights = [style_weights(name, n_categories) for name in names]
    return threshold_shifts(np.reshape(weights, (len(names), n_categories)))


@lists_fields
@dataclass(frozen=True, eq=False)
class Gallery:
    """Respondents drawn under one model, all answering the same item."""

    design: StyleDesign
    """The design from which they were drawn."""
    persons: pd.DataFrame
    """Their latent values."""
    thresholds: Floats
    """The item's own thresholds."""
    shifts: Floats
    """(respondent, threshold). A response tree has no shifts of its own: these are the changes that a
    respondent's styles make in its adjacent-category logits."""
    covariance: pd.DataFrame
    """The model's Σ."""
    shift_covariance: pd.DataFrame | None
    """What Σ implies for the shifts; None for a response tree."""

    def category(self, trait: ArrayLike) -> Floats:
        """Return each respondent's category probabilities along `trait`: (respondent, category, point)."""
        points = np.atleast_1d(np.asarray(trait, float))
        if self.shift_covariance is None:
            return _generated_category(
                self.design, self.persons[list(self.design.style_names)].to_numpy(), points
            )
        logits = points - (self.thresholds - self.shifts).T[..., None]
        link = graded_probabilities if self.design.entry.is_cumulative else category_probabilities
        return link(logits).swapaxes(0, 1)


def _generated_category(design: StyleDesign, styles: Floats, points: Floats) -> Floats:
    traits = np.tile(points, (design.n_traits, len(styles)))
    flat = design.item_parameters().probabilities(traits, styles.T.repeat(len(points), axis=1), slice(1))
    return flat.reshape(-1, len(styles), len(points)).swapaxes(0, 1)


def gallery(
    model: str | RatingModel,
    n_categories: int = 5,
    n_respondents: int = 6,
    seed: Seed = 1,
    thresholds: ArrayLike | None = None,
    **settings: Any,
) -> Gallery:
    """Draw `n_respondents` under a rating `model`, who all answer one item with `n_categories`.

    `thresholds` are the item's own, which a cumulative model takes in rising order. `seed` fixes the draw.
    `settings` are those of `StyleDesign`, such as `style_sd`.

    >>> gallery("random-threshold", style_sd=0.5).shifts
    """
    item = np.linspace(-1.5, 1.5, n_categories - 1) if thresholds is None else np.asarray(thresholds, float)
    item = np.sort(item) if find_model(model).is_cumulative else item
    pattern = np.array([item, item])
    design = StyleDesign(
        model=model,
        n_categories=n_categories,
        n_persons=max(10, n_respondents),
        items_per_trait=2,
        reversed_share=0,
        discrimination_spread=0,
        threshold_pattern=tuple(map(tuple, pattern)),
        **pattern_moments(pattern) | settings,
    )
    sample = design.simulate(seed)
    persons = sample.persons.head(n_respondents)
    items = design.item_parameters()
    if not design.entry.has_shifts:
        styles = np.vstack([persons[list(sample.styles)], np.zeros(len(sample.styles))])
        logits = np.diff(np.log(_generated_category(design, styles, item.mean(keepdims=True))[..., 0]))
        return Gallery(design, persons, item, logits[:-1] - logits[-1], sample.covariance, None)
    names = list(numbered("shift", n_categories - 1))
    basis = items.shifts.mean(axis=1)
    implied = pd.DataFrame(basis.T @ design.dimensions.feature_covariance @ basis, names, names)
    return Gallery(design, persons, item, persons[names].to_numpy(), sample.covariance, implied)
