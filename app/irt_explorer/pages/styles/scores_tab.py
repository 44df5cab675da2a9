"""The Scores tab: each model's traits against the truth, and how honest its standard errors are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer.pages.simulation.state import SCORES
from irt_explorer.pages.simulation.views import MOST_POINTS, measure_table, ramp, small_multiples
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.axes import TRAIT, precision_axis, style_axis
from irt_explorer.plots.palette import TRUTH, Style, shades
from irt_explorer.plots.plot import Axis, Drawn
from irt_explorer.plots.series import Series, diagonal, line, points
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, tag
from irtcore.arrays import Floats
from irtcore.results.recovery import finite_scores, person_estimates, recovery
from irtcore.results.style_effects import true_styles
from irtcore.results.style_recovery import error_along_style

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

HEADINGS = {
    "ability_bias": "Bias",
    "bias_low": "Lowest third",
    "bias_high": "Highest third",
    "ability_rmse": "RMSE",
    "style_error": "Due to style",
    "ability_correlation": "r with θ",
    "ability_slope": "Slope",
    "ability_coverage": "Coverage",
}
_STYLES = np.linspace(-8, 8, 65)
_SHADE_LIMIT = 2


@dataclass(frozen=True, eq=False)
class Scored:
    measures: Mapping[str, float]
    persons: Series
    real: Floats
    claimed: Floats


def shaded_persons(x: Floats, y: Floats, style: Floats) -> Series:
    """Return the first persons, coloured by their true style."""
    x, y, style = x[:MOST_POINTS], y[:MOST_POINTS], style[:MOST_POINTS]
    look: dict[str, Any] = {"fill_color": shades(style, -_SHADE_LIMIT, _SHADE_LIMIT), "fill_alpha": 0.65}
    return points(x, y, Style("Persons"), 4, hover={"True style η": style}, legend=False, **look)


def shade_key() -> Content:
    words = f"Up to {MOST_POINTS} persons, by true style: low"
    return tag("span", tag("span", words, ramp(), "high", class_="keyed"), class_="legend")


def scored(fitted: Fitted, method: str, at: int) -> Scored:
    sample, fit = fitted.sample, fitted.fit
    scores, styles = finite_scores(fit, method), true_styles(sample).to_numpy()
    at = min(at, styles.shape[1] - 1)
    persons = person_estimates(sample, fit, method, scores)
    along = error_along_style(sample, fit, _STYLES, at, method, scores)
    return Scored(
        recovery(sample, fit, method, scores=scores),
        shaded_persons(persons.truth[0], persons.estimate[0], styles[:, at]),
        along["rmse"].to_numpy(),
        along["claimed_se"].to_numpy(),
    )


def _precision_series(one: Scored, style: Style) -> Drawn:
    return [
        line(_STYLES, one.real, TRUTH.named("Real error (RMSE)")),
        line(_STYLES, one.claimed, style.named("Claimed standard error")),
    ]


def scores_tab(page: "ResponseStyles") -> Content:
    state = page.state
    results = page.details("scores", scored, state.score, state.shown - 1)
    estimate = Axis(f"{SCORES[state.score]} (logits)", -4, 4)
    return [
        tag("div", controls(state, "score", bare=True), shade_key(), class_="row-title"),
        small_multiples(
            "estimate", TRAIT, estimate, results, lambda one, _: [one.persons, diagonal(-4, 4)], height=25
        ),
        tag("h2", "The standard error that each model claims. Grey is its real error", class_="plot-title"),
        small_multiples(
            "precision",
            style_axis(state),
            precision_axis(state),
            results,
            _precision_series,
            height=20,
        ),
        measure_table(
            "The estimates against the truth", "score-table", HEADINGS, results, lambda one: one.measures
        ),
    ]
