"""Plots of what the scores of a simulated test measure, and how precisely."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.of_item_recovery import ABILITIES, ABILITY
from irt_explorer.plots.of_samples import shaded_persons
from irt_explorer.plots.palette import INK, MUTED, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.rows import row_axis, row_labels
from irt_explorer.plots.series import band, diagonal, labels, line, points, rule, segments
from irt_explorer.plots.simulated import MOST_POINTS, sample_of, styled
from irt_explorer.tables import number
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison
from irtcore.models.entries import Model
from irtcore.results.binned_errors import error_by_estimate, real_over_claimed
from irtcore.results.curves import answered_information, score_curves
from irtcore.results.marked_person import expected_estimate
from irtcore.results.recovery import error_along, finite_scores, person_estimates
from irtcore.simulation.missing import MissingDesign

_AT = ABILITIES[::2]
_ARROW = 3
"""The length of an arrow whose weight is 1."""
_ALL = TRUTH.named("Truth, if all items were answered")
_ANSWERED = Style("Truth, items answered", INK, dash=(5, 3), width=1.6)
_INFORMATION = Plot("test-information", "Information lost to the blanks", ABILITY, Axis("Information", 0), 28)
_ERRORS = Plot("standard-error", "The standard error that is claimed", ABILITY, Axis("Logits", 0, 1.6), 28)


def _dot_rows(plot: Plot, rows: Mapping[Style, float | None], ideal: Drawn) -> Chart:
    values = np.array([np.nan if value is None else value for value in rows.values()])
    plot = replace(plot, y=row_axis("Treatment", [style.label for style in rows]))
    drawn = [
        points(value, place, style, 12) for place, (style, value) in enumerate(zip(rows, values, strict=True))
    ]
    words = [f"{style.label} {number(value)}" for style, value in zip(rows, values, strict=True)]
    return Chart.of(plot, ideal, drawn, row_labels(plot, words, values), legend=False)


def may_lose_ability(models: Iterable[Model]) -> bool:
    """Say whether any has one dimension that must explain the blanks too."""
    return any(one.slopes_by_category for one in models)


def reliability_rows(rows: Mapping[Style, float | None], best: float, whole: bool) -> Chart:
    """Return each treatment's true reliability.

    `best`, that of the complete data, places the axis. If `whole`, it begins at 0.
    """
    high = min(max(math.ceil(10 * np.nan_to_num(best, nan=1.0) + 1.5) / 10, 0.6), 1.0)
    x = Axis("True reliability. Higher is better", -0.02 if whole else high - 0.6, high)
    plot = Plot("score-reliability", "How well each score tracks ability", x, x, max(22, 3 * len(rows)))
    return _dot_rows(plot, rows, None)


@public_plot
def reliabilities(comparison: Comparison) -> Chart:
    """Plot the squared correlation of each treatment's ability estimates with the truth.

    >>> plots.reliabilities(comparison)
    """
    rows = {
        style: comparison.measures(label)["reliability_true"] for label, style in styled(comparison).items()
    }
    return reliability_rows(
        rows, max(rows.values()), may_lose_ability(fit.model for fit in comparison.fits.values())
    )


def honesty_rows(rows: Mapping[Style, float | None]) -> Chart:
    x = Axis("Real error ÷ claimed error. 1 is honest", 0.5, 4.5)
    plot = Plot("error-ratio", "Can the standard errors be trusted?", x, x, max(28, 3 * len(rows)))
    return _dot_rows(plot, rows, rule(x=1, style=TRUTH, aid=True))


@public_plot
def error_ratios(comparison: Comparison, method: str = "eap") -> Chart:
    """Plot each treatment's real error of ability over the standard error that it claims for this `method`.

    >>> plots.error_ratios(comparison)
    """
    styles = styled(comparison)
    return honesty_rows(
        {styles[label]: real_over_claimed(comparison.estimates(label, method)) for label in styles}
    )


@public_plot
def claimed_errors(comparison: Comparison, label: str, method: str = "eap") -> Chart:
    """Plot one treatment's claimed and real errors of ability, by tenths of its estimates under `method`.

    `label` names the treatment.

    >>> plots.claimed_errors(comparison, "incorrect")
    """
    table, style = error_by_estimate(comparison.estimates(label, method)), styled(comparison)[label]
    at, real, claimed = (table[name].to_numpy() for name in ("value", "real", "claimed"))
    return Chart.of(
        Plot(
            "error",
            style.label,
            Axis(f"{method.upper()} (logits)", -3, 3),
            Axis("Error (logits)", 0, 1.6),
            20,
        ),
        line(at, real, TRUTH.named("Real error (RMSE)")),
        points(at, real, TRUTH.named("Real error (RMSE)"), 6, legend=False),
        line(at, claimed, style.named("Claimed standard error"), line_dash=[]),
    )


@public_plot
def true_information(design: MissingDesign, errors: bool = False) -> Chart:
    """Plot a design's exact information in all items and in those answered, or the standard `errors`.

    >>> plots.true_information(sample.design)
    """
    curves, quantity = score_curves(design, _AT), "se" if errors else "information"
    whole, answered = (
        curves[f"{quantity}_{kind}"].to_numpy().clip(max=1e6) for kind in ("complete", "answered")
    )
    at_0 = [np.interp(0, _AT, curve) for curve in (whole, answered)]
    # The axis moves in doublings, and only when the test itself changes.
    top = 1.75 * 2.0 ** np.ceil(np.log2(1.1 * max(whole.max(), 0.1) / 1.75))
    return Chart.of(
        _ERRORS if errors else replace(_INFORMATION, y=replace(_INFORMATION.y, high=float(top))),
        None if errors else band(_AT, answered, whole, TRUTH.named("Lost to blanks"), aid=True, legend=True),
        line(_AT, whole, _ALL),
        line(_AT, answered, _ANSWERED),
        None if errors else labels(0, at_0, [number(value, 1) for value in at_0]),
    )


@public_plot
def fitted_information(comparison: Comparison) -> Chart:
    """Plot each treatment's test information, with each item weighted by the true chance that it is answered.

    >>> plots.fitted_information(comparison)
    """
    design = sample_of(comparison).design
    drawn = [
        line(
            _AT,
            answered_information(design, comparison[label], _AT, comparison.estimates(label).units[0]),
            style,
        )
        for label, style in styled(comparison).items()
    ]
    return Chart.of(
        replace(_INFORMATION, name="claimed-information", title="The information that is claimed"), drawn
    )


@public_plot
def standard_errors(comparison: Comparison, method: str = "eap") -> Chart:
    """Plot the standard error that each treatment claims for this `method`, along the true ability.

    >>> plots.standard_errors(comparison, "wml")
    """
    sample, styles = sample_of(comparison), styled(comparison)
    along = {label: error_along(sample, fit, method) for label, fit in comparison.fits.items()}
    return Chart.of(
        _ERRORS,
        [
            line(one["value"].to_numpy(), one["claimed_se"].to_numpy(), styles[at])
            for at, one in along.items()
        ],
    )


@public_plot
def score_weights(comparison: Comparison, method: str = "eap") -> Chart:
    """Plot what each score measures: an arrow of its regression weights on true ability and willingness.

    A score that measures ability alone points to the right. `method` chooses the person estimate.

    >>> plots.score_weights(comparison)
    """
    sample = sample_of(comparison)
    persons = sample.persons.iloc[:MOST_POINTS]
    ability, propensity = (
        persons[name].to_numpy() for name in (sample.abilities[0], sample.propensities[-1])
    )
    drawn: list[Drawn] = [
        points(ability, propensity, Style("Persons", TRUTH.color), 4, fill_alpha=0.35, legend=False),
        segments(0, 0, _ARROW, 0, TRUTH, aid=True),
        labels(_ARROW, 0, ["ability alone"], MUTED, text_align="right", text_baseline="top", y_offset=8),
    ]
    defined = False
    for label, style in styled(comparison).items():
        x, y = (comparison.measures(label, method)[f"weight_{name}"] for name in ("ability", "propensity"))
        defined |= bool(np.isfinite(x + y))
        drawn += [
            segments(0, 0, _ARROW * x, _ARROW * y, style, aid=True),
            points(_ARROW * x, _ARROW * y, style, 11, hover={"x": x, "y": y}),
        ]
    across, up = Axis("Ability ξ", -3.4, 3.4), Axis("Willingness to answer θ", -3.4, 3.4)
    why = "There are no weights: ability and willingness correlate perfectly, or the scores do not vary."
    return Chart.of(
        Plot("score-weights", "What each score measures", across, up, 33),
        drawn,
        message=None if defined else why,
    )


def twin_estimates(comparison: Comparison, label: str, ability: float, method: str) -> Floats:
    design = sample_of(comparison).design
    return np.array(
        [expected_estimate(design, comparison[label], ability, shift, method).mean for shift in (-1, 1)]
    )


def twin_rows(rows: Mapping[Style, Floats | None], ability: float) -> Chart:
    x = Axis("Expected estimate (logits)", ability - 1.6, ability + 1.6)
    y = row_axis("Treatment", [style.label for style in rows])
    plot = Plot("twins", "Twins: willingness −1 (hollow) and +1", x, y, max(33, 4.5 * len(rows)))
    drawn: list[Drawn] = []
    words = list(y.names)
    for place, (style, pair) in enumerate(rows.items()):
        if pair is not None:
            words[place] += f": {number(abs(pair[1] - pair[0]), 1)} apart"
            fill = np.array(["white", style.color])
            look = {"fill_color": fill, "line_color": style.color, "hover": {"Willingness": [-1, 1]}}
            drawn += [
                segments(pair[0], place + 0.2, pair[1], place + 0.2, style, aid=True),
                points(pair, [place, place], style, 10, dodge_y=0.2, **look),
            ]
    names = labels(ability - 1.55, np.arange(len(rows)), words, text_align="left", y_offset=0)
    return Chart.of(plot, rule(x=ability, style=TRUTH), drawn, names, legend=False)


@public_plot
def twins(comparison: Comparison, ability: float = 0.0, method: str = "eap") -> Chart:
    """Plot the estimates that two persons of one `ability` can expect, at a willingness of −1 and +1.

    `method` is as in `Fit.scores`.

    >>> plots.twins(comparison)
    """
    styles = styled(comparison)
    return twin_rows(
        {styles[label]: twin_estimates(comparison, label, ability, method) for label in styles}, ability
    )


@public_plot
def estimates(
    comparison: Comparison, label: str, method: str = "eap", score_not_reached: str | None = None
) -> Chart:
    """Plot one treatment's ability estimates against the truth, from blue (unwilling to answer) to red.

    `method` and `score_not_reached` are as in `Fit.scores`. `label` names the treatment.

    >>> plots.estimates(comparison, "incorrect")
    """
    sample, fit = sample_of(comparison), comparison[label]
    found = person_estimates(
        sample, fit, method, finite_scores(fit, method, score_not_reached=score_not_reached)
    )
    axes = replace(ABILITY, label="True ξ (logits)"), Axis(f"{method.upper()} (logits)", -4.5, 4.5)
    plot = Plot("estimate", styled(comparison)[label].label, *axes, 21)
    return Chart.of(plot, shaded_persons(sample, found.estimate[0]), diagonal(-4, 4))
