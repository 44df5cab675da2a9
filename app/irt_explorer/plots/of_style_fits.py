"""Plots of one model's fit to a simulated questionnaire, against its truth.

Each takes a comparison and the label of a `model` in it. `style` is the position of a style in the design,
and `room` widens the axes; by default they suit the design.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import PAPER, TRUTH, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.rating_axes import TRAIT, TRAITS, around_zero, error_axis, room_for, style_axis
from irt_explorer.plots.series import Series, diagonal, line, points, rule
from irt_explorer.plots.simulated import MOST_POINTS, sample_of, styled
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison
from irtcore.fitting.fit import Fit
from irtcore.models.options import check_choice
from irtcore.results.recovery import error_along, person_estimates
from irtcore.results.style_effects import true_styles, unshifted_curves
from irtcore.results.style_recovery import (
    ErrorByStyle,
    error_along_style,
    error_by_estimated_style,
    estimated_style,
    fitted_categories,
    threshold_pairs,
)
from irtcore.simulation.sample import Sample

HALVES = (Style("Low estimated trait", dash=(5, 3)), Style("High estimated trait"))
_EDGE = Style("", PAPER, width=4.5)
_STYLES = np.linspace(-8, 8, 65)
_SHADE_LIMIT = 2


def _parts(comparison: Comparison, model: str) -> tuple[Sample, Fit, Style]:
    check_choice("model", model, tuple(comparison.fits))
    return sample_of(comparison), comparison[model], styled(comparison)[model]


def error_cloud(errors: ErrorByStyle | None, look: Style, room: float) -> Chart:
    x, y = around_zero("Estimated style", 3.4 * room), error_axis(room, "Error of θ")
    plot, zero = Plot("error", look.label, x, y), rule(y=0, style=TRUTH)
    if errors is None:
        return Chart.of(plot, zero)
    style, error, high = errors.style[:MOST_POINTS], errors.error[:MOST_POINTS], errors.high[:MOST_POINTS]
    low_look, high_look = (look.named(half.label) for half in HALVES)
    ends = np.pad(errors.lines, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan).swapaxes(0, 1)
    hollow: dict[str, Any] = {"fill_alpha": 0, "line_color": look.color, "line_alpha": 0.4}
    return Chart.of(
        plot,
        zero,
        points(style[~high], error[~high], low_look, 4, legend=False, **hollow),
        points(style[high], error[high], high_look, 4, legend=False, fill_alpha=0.4),
        # An edge keeps the lines in sight over a dark cloud.
        line(ends[0].ravel(), ends[1].ravel(), _EDGE),
        [
            line(along, up, half.named(f"Trend: {half.label.lower()}"))
            for (along, up), half in zip(errors.lines, HALVES, strict=True)
        ],
    )


@public_plot
def style_errors(comparison: Comparison, model: str, by: str = "mpcm", style: int = 0) -> Chart:
    """Plot a model's error in the first trait against the style, as the model `by` estimates that.

    The lines are regressions at equal estimated trait, for the persons below and above its median. They are
    flat for the right model. `model` is the label of a fit. `style` is a position among the design's styles.

    >>> plots.style_errors(styles, "pcm", by="mpcm")
    """
    sample, _, look = _parts(comparison, model)
    styles = estimated_style(sample, _parts(comparison, by)[1], style)
    errors = error_by_estimated_style(comparison.estimates(model), styles)
    return error_cloud(errors, look, room_for(sample.design))


def _shaded(sample: Sample, x: Floats, y: Floats, style: int) -> Series:
    """Return the first persons, coloured by their true style."""
    values = true_styles(sample).to_numpy()[:MOST_POINTS, style]
    look: dict[str, Any] = {"fill_color": shades(values, -_SHADE_LIMIT, _SHADE_LIMIT), "fill_alpha": 0.65}
    hover = {"True style η": values}
    return points(x[:MOST_POINTS], y[:MOST_POINTS], Style("Persons"), 4, hover=hover, legend=False, **look)


@public_plot
def trait_estimates(
    comparison: Comparison,
    model: str,
    method: str = "eap",
    style: int = 0,
    scores: pd.DataFrame | None = None,
) -> Chart:
    """Plot the first trait's estimates by a `method` against the truth, from blue to red by the true style.

    `scores` saves computing them again. `model` is the label of a fit. `style` is a position among the
    design's styles.

    >>> plots.trait_estimates(styles, "pcm", "wml")
    """
    sample, fit, look = _parts(comparison, model)
    persons = person_estimates(sample, fit, method, scores)
    plot = Plot("estimate", look.label, TRAIT, around_zero(method.upper(), 4))
    return Chart.of(plot, _shaded(sample, persons.truth[0], persons.estimate[0], style), diagonal(-4, 4))


@public_plot
def style_precision(
    comparison: Comparison,
    model: str,
    method: str = "eap",
    style: int = 0,
    room: float | None = None,
    scores: pd.DataFrame | None = None,
) -> Chart:
    """Plot the real error and the claimed standard error along the style, or the trait if no style varies.

    `model` is the label of a fit. `method` is as in `Fit.scores`. `style` is a position among the design's
    styles. `room` widens the axes; by default they suit the design. `scores` saves computing them again.

    >>> plots.style_precision(styles, "pcm")
    """
    sample, fit, look = _parts(comparison, model)
    room = room or room_for(sample.design)
    if np.ptp(true_styles(sample).to_numpy()[:, style]) > 1e-9:
        x, along = style_axis(room), error_along_style(sample, fit, _STYLES, style, method, scores)
    else:
        x, along = TRAIT, error_along(sample, fit, method, None, TRAITS, scores)
    at, real, claimed = along[["value", "rmse", "claimed_se"]].to_numpy().T
    return Chart.of(
        Plot("precision", look.label, x, Axis("Error (logits)", 0, 1.1 * room**2)),
        line(at, real, TRUTH.named("Real error (RMSE)")),
        line(at, claimed, look.named("Claimed standard error")),
    )


@public_plot
def shared_errors(comparison: Comparison, model: str, style: int = 0, room: float | None = None) -> Chart:
    """Plot the errors in the first two traits against each other, from blue to red by the true style.

    `model` is the label of a fit. `style` is a position among the design's styles. `room` widens the axes; by
    default they suit the design.

    >>> plots.shared_errors(styles, "pcm")
    """
    sample, _, look = _parts(comparison, model)
    persons, room = comparison.estimates(model), room or room_for(sample.design)
    x, y = (error_axis(room, f"Error in trait {name}") for name in "AB")
    plot = Plot("traits", look.label, x, y)
    errors = persons.estimate - persons.truth
    if len(errors) < 2:
        return Chart.of(plot, message="There is one trait.")
    return Chart.of(plot, rule(x=0), rule(y=0), _shaded(sample, errors[0], errors[1], style))


@public_plot
def shift_estimates(
    comparison: Comparison, model: str, threshold: int = 1, room: float | None = None
) -> Chart:
    """Plot each person's estimated shift of one `threshold`, counted from 1, against the true one.

    `model` is the label of a fit. `room` widens the axes; by default they suit the design.

    >>> plots.shift_estimates(styles, "mpcm", threshold=4)
    """
    sample, fit, look = _parts(comparison, model)
    check_choice("threshold", str(threshold), tuple(map(str, range(1, sample.design.n_categories))))
    room = room or room_for(sample.design)
    plot = Plot("shift", look.label, style_axis(room, "True shift δ"), style_axis(room, "Estimated δ"))
    if not (sample.design.entry.has_shifts and fit.model.has_shifts):
        return Chart.of(plot, message="A response tree has no threshold shifts.")
    true, estimated = (
        one[f"shift_{threshold}"].to_numpy()[:MOST_POINTS] for one in (sample.persons, fit.shifts())
    )
    return Chart.of(plot, diagonal(-20, 20), points(true, estimated, look, 4, fill_alpha=0.45))


def _curves(chances: Floats, style: Style, width: float) -> Series:
    broken = np.pad(chances, [(0, 0), (0, 1)], constant_values=np.nan)
    answers = np.arange(1, len(broken) + 1).repeat(broken.shape[1])
    x = np.tile(np.append(TRAITS, np.nan), len(broken))
    return line(x, broken.ravel(), style, line_width=width, hover={"Answer": answers})


@public_plot
def category_estimates(comparison: Comparison, model: str, item: str) -> Chart:
    """Plot the true and the estimated probability of each answer to an `item`, for a person with no style.

    `model` is the label of a fit.

    >>> plots.category_estimates(styles, "pcm", "A01")
    """
    sample, fit, look = _parts(comparison, model)
    check_choice("item", item, tuple(sample.responses.items))
    true = unshifted_curves(sample.design, sample.responses.items.index(item), TRAITS, sample.seed)
    return Chart.of(
        Plot("categories", look.label, TRAIT, Axis("Probability", 0, 1, percent=True)),
        _curves(true, TRUTH, 5),
        _curves(fitted_categories(sample, fit, item, TRAITS), replace(look, dash=()), 1.8),
    )


@public_plot
def threshold_estimates(comparison: Comparison, model: str) -> Chart:
    """Plot every item's estimated thresholds against the true ones.

    `model` is the label of a fit.

    >>> plots.threshold_estimates(styles, "pcm")
    """
    sample, fit, look = _parts(comparison, model)
    plot = Plot(
        "thresholds", look.label, around_zero("True threshold b", 5.5), around_zero("Estimated b", 5.5)
    )
    pairs = threshold_pairs(sample, fit)
    if pairs.empty:
        why = (
            "Cumulative and adjacent thresholds mean different things, and do not compare."
            if sample.design.entry.has_thresholds and fit.model.has_thresholds
            else "A response tree has nodes in place of thresholds."
        )
        return Chart.of(plot, message=why)
    hover = {"Item": pairs["item"].tolist(), "Threshold": pairs["threshold"].to_numpy()}
    true, estimated = pairs["true"].to_numpy(), pairs["estimated"].to_numpy()
    return Chart.of(plot, diagonal(-5.5, 5.5), points(true, estimated, look, 6, hover=hover))
