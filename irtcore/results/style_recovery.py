"""A rating model's fit beside the true styles: the error that they cause, and the weights that it finds."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from irtcore.arrays import Bools, Floats
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.styles import threshold_shifts
from irtcore.results.recovery import PersonEstimates, error_along, person_estimates
from irtcore.results.style_effects import centred_weights, style_axes, true_shifts, true_styles
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

__all__ = [
    "error_by_estimated_style",
    "error_by_style",
    "estimated_style",
    "estimated_weights",
    "threshold_pairs",
]


@lists_fields
@dataclass(frozen=True, eq=False)
class ErrorByStyle:
    """The first trait's error against one style, apart for persons below and above the median trait.

    Extreme responding pushes the two halves in opposite directions, and acquiescence in the same one.
    """

    style: Floats
    """Each person's style."""
    error: Floats
    """Each person's estimate minus their true trait."""
    high: Bools
    """Whether a person is in the upper half."""
    slope_low: float
    """In the lower half, the logits of error for each logit of style, at equal trait. It is NaN if the style
    does not vary.
    """
    slope_high: float
    """The same in the upper half."""
    lines: Floats
    """(half, [style, error], end): each half's regression line, over the middle 98% of the style."""


def _trend(style: Floats, trait: Floats, error: Floats) -> tuple[float, Floats]:
    known = np.isfinite(error)
    if known.sum() < 4:
        return np.nan, np.full((2, 2), np.nan)
    style, error, predictors = style[known], error[known], np.column_stack([style, trait])[known]
    weights, _, rank, _ = np.linalg.lstsq(predictors - predictors.mean(axis=0), error, rcond=1e-6)
    slope, ends = weights[0] if rank == 2 else np.nan, np.quantile(style, [0.01, 0.99])
    return float(slope), np.array([ends, error.mean() + slope * (ends - style.mean())])


def _by_halves(style: Floats, trait: Floats, error: Floats) -> ErrorByStyle:
    high = trait > np.nanmedian(trait)
    slopes, lines = zip(
        *(_trend(style[half], trait[half], error[half]) for half in (~high, high)), strict=True
    )
    return ErrorByStyle(style, error, high, slopes[0], slopes[1], np.array(lines))


def error_by_style(
    sample: Sample, fit: "Fit", style: int = 0, method: str = "eap", scores: pd.DataFrame | None = None
) -> ErrorByStyle:
    """Return the error of a `fit`'s scores against a true style, at equal true trait.

    `style` is its position among the design's styles. `method` and `scores` are as in `recovery`.

    >>> error_by_style(ratings, styles["pcm"]).slope_high
    """
    persons, values = person_estimates(sample, fit, method, scores), true_styles(sample).to_numpy()[:, style]
    return _by_halves(values, persons.truth[0], persons.estimate[0] - persons.truth[0])


def estimated_style(sample: Sample, fit: "Fit", style: int = 0) -> Floats:
    """Return each person's EAP of the design's style at the position `style`, by a `fit` that has styles.

    A style that the model names is taken as it is. Other dimensions have no order, sign or unit of their own,
    so they are combined as they best predict the true style. If there is none, it is the fit's first.

    >>> estimated_style(ratings, styles["mpcm"])
    """
    model, design = fit.model, sample.design
    if not isinstance(model, RatingModel) or not model.has_styles:
        raise ModelError(f"“{model.label}” estimates no style. Take a model that does, such as mpcm.")
    name = style_axes(design)[style] if design.entry.has_styles else next(iter(fit.styles), None)
    if model.names_styles and name in fit.styles:
        return fit.scores()[name].to_numpy()
    own = (fit.shifts() if model.has_shifts else fit.scores()[list(fit.styles)]).to_numpy()
    own, true = own - own.mean(axis=0), true_styles(sample).to_numpy()[:, style]
    return true.mean() + own @ np.linalg.lstsq(own, true, rcond=1e-6)[0]


def error_by_estimated_style(persons: PersonEstimates, styles: Floats) -> ErrorByStyle:
    """Return the error of the estimates in `persons` against estimated `styles`, at equal estimated trait.

    An EAP is the mean of the truth given the answers. So under the right model its error is unrelated to
    anything that is computed from the answers, and the slopes are 0. Against the true style they are not,
    since EAPs shrink.

    >>> blind = person_estimates(ratings, styles["pcm"])
    >>> error_by_estimated_style(blind, estimated_style(ratings, styles["mpcm"])).slope_high
    """
    return _by_halves(styles, persons.estimate[0], persons.estimate[0] - persons.truth[0])


def error_along_style(
    sample: Sample,
    fit: "Fit",
    points: ArrayLike,
    style: int = 0,
    method: str = "eap",
    scores: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return `error_along` for one of the design's `style_axes`."""
    persons = sample.persons.assign(along=true_styles(sample).to_numpy()[:, style])
    return error_along(replace(sample, persons=persons), fit, method, "along", points, scores)


def _shift_factors(fit: "Fit", model: RatingModel) -> Floats:
    """Return L, such that LᵀL is the covariance of the shifts under the fit: (factor, threshold)."""
    if model.is_mixture:
        thresholds = fit.class_thresholds.replace([np.inf, -np.inf], np.nan)
        by_class, shares = thresholds.groupby("class").mean().to_numpy(), fit.classes["share"].to_numpy()
        return np.sqrt(shares)[:, None] * np.nan_to_num(shares @ by_class - by_class)
    covariance = fit.covariance.loc[list(fit.styles), list(fit.styles)].to_numpy()
    shifts = threshold_shifts(fit.scoring_weights.to_numpy(float))
    if model.stretches_thresholds:
        covariance = np.expm1(covariance) * np.exp(covariance)
    if model.names_styles:
        # Named styles stay apart, however they correlate.
        return np.sqrt(covariance.diagonal())[:, None] * shifts
    variances, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(variances.clip(0))).T @ shifts


def _rotated(factors: Floats, targets: Floats) -> Floats:
    """Return the rotation of the factors that comes closest to the targets (orthogonal Procrustes)."""
    left, _, right = np.linalg.svd(targets @ factors.T, full_matrices=False)
    return left @ right @ factors


def _leading(factors: Floats) -> Floats:
    """Return the main direction of the shifts, turned so that its largest weight is positive."""
    direction = np.linalg.svd(factors)[2][:1]
    weights = centred_weights(direction)[0]
    return direction * np.sign(weights[abs(weights).argmax()])


def estimated_weights(sample: Sample, fit: "Fit") -> Floats | None:
    """Return a `fit`'s scoring weights at one SD of each of the design's styles: (style, category).

    They sum to 0. A style that the model names is taken as it is. Other dimensions have no order or sign of
    their own, so they are rotated toward the true styles. A model without styles has weights of 0, and a tree
    has none.

    >>> estimated_weights(ratings, styles["mpcm"])
    """
    model, design = fit.model, sample.design
    if not isinstance(model, RatingModel) or not model.has_shifts:
        return None
    factors, axes = _shift_factors(fit, model), style_axes(design)
    if factors.shape[1] != design.n_categories - 1:
        return None
    targets = true_shifts(design, sample.seed)
    if targets is None:
        return None
    names = fit.styles if model.names_styles else [None] * len(factors)
    shifts = np.zeros_like(targets)
    for name, factor in zip(names, factors, strict=True):
        if name in axes:
            shifts[axes.index(name)] = factor
    unmatched, spare = [axis not in names for axis in axes], [name not in axes for name in names]
    if any(unmatched) and any(spare):
        shifts[unmatched] = _rotated(
            factors[spare], targets[unmatched] if targets.any() else _leading(factors[spare])
        )
    return centred_weights(shifts)


def _item_units(sample: Sample, fit: "Fit") -> pd.Series:
    units = person_estimates(sample, fit).units
    return sample.items["trait"].map(dict(zip(sample.abilities, units, strict=True)))


def fitted_categories(sample: Sample, fit: "Fit", item: str, trait: ArrayLike) -> Floats:
    """Return an item's category probabilities with no style, along the true trait: (category, point).

    They are NaN if the item was set aside.
    """
    points = np.asarray(trait, float) * _item_units(sample, fit)[item]
    if item not in fit.items.index:
        return np.full((sample.design.n_categories, len(points)), np.nan)
    return fit.probabilities(points)[fit.items.index.get_loc(item)]


def threshold_pairs(sample: Sample, fit: "Fit") -> pd.DataFrame:
    """Return a `fit`'s thresholds beside the true ones: `item`, `threshold`, `true` and `estimated`.

    They are in the truth's units. A tree gives no rows, nor does a fit whose thresholds are of another form
    than the generator's.

    >>> threshold_pairs(ratings, styles["pcm"]).head()
    """
    comparable = fit.model.has_thresholds and fit.model.item_form == sample.item_form
    names = [f"threshold_{k}" for k in range(1, sample.design.n_categories) if comparable]
    estimated = fit.items.reindex(index=sample.items.index, columns=names).to_numpy(float)
    return pd.DataFrame(
        {
            "item": sample.items.index.repeat(len(names)),
            "threshold": np.tile(np.arange(1, len(names) + 1), len(sample.items)),
            "true": sample.items[names].to_numpy(float).ravel(),
            "estimated": (estimated / _item_units(sample, fit).to_numpy()[:, None]).ravel(),
        }
    )
