"""The Information tab: the precision that each treatment claims, and the one that it has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.pages.missing.axes import ABILITIES, ABILITY, SCALE, SHORT_ABILITY
from irt_explorer.pages.simulation.state import SCORES
from irt_explorer.pages.simulation.views import measure_table, overlaid, small_multiples
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.plots.chart import chart, legend_of
from irt_explorer.plots.palette import INK, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import line
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, columns
from irtcore.arrays import Floats
from irtcore.results.curves import score_curves
from irtcore.results.recovery import error_along, finite_scores, recovery
from irtcore.simulation.missing import MissingDesign

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

HEADINGS = {
    "reliability_claimed": "Claimed reliability",
    "reliability_true": "True reliability",
    "ability_coverage": "Coverage of 95% intervals",
    "ability_variance": "Variance of the estimates",
}
_AT = ABILITIES[::2]
_HEIGHT = 26
_ERRORS = Plot(
    "standard-error",
    "Standard error that each treatment claims",
    ABILITY,
    Axis("Standard error (logits)", 0, 1.6),
    _HEIGHT,
)
_COMPLETE = TRUTH.named("Truth, all items")
_ANSWERED = Style("Truth, items answered", INK, dash=(5, 3), width=1.6)
_REAL = TRUTH.named("Real error (RMSE)")


def true_information(design: MissingDesign) -> dict[str, Floats]:
    return {name: column.to_numpy().clip(max=1e6) for name, column in score_curves(design, _AT).items()}


@dataclass(frozen=True, eq=False)
class Precision:
    information: Floats
    """Of the whole test, along the true ability."""
    abilities: Floats
    claimed: Floats
    real: Floats
    measures: Mapping[str, float]


def precision(fitted: Fitted, method: str) -> Precision:
    sample, fit = fitted.sample, fitted.fit
    unit, scores = fitted.comparison.estimates(fitted.model).units[0], finite_scores(fit, method)
    along = error_along(sample, fit, method, scores=scores)
    return Precision(
        fit.information(_AT * unit).sum(axis=0) * unit**2,
        along["value"].to_numpy(),
        along["claimed_se"].to_numpy(),
        along["rmse"].to_numpy(),
        recovery(sample, fit, method, scores=scores),
    )


def _information_plot(truth: dict[str, Floats] | None) -> Plot:
    """The axis moves in doublings, and only when the test itself changes."""
    peak = 5.0 if truth is None else max(truth["information_complete"].max(), 0.1)
    top = 2.5 * 2.0 ** np.ceil(np.log2(1.6 * peak / 2.5))
    return Plot(
        "test-information",
        "Information of the whole test",
        SCALE,
        Axis("Information", 0, float(top)),
        _HEIGHT,
    )


def _claimed_and_real(value: Precision, style: Style) -> Drawn:
    return [
        line(value.abilities, value.real, _REAL),
        line(value.abilities, value.claimed, style, line_dash=[]),
    ]


def information_tab(page: "MissingResponses") -> Content:
    state = page.state
    truth = page.compute(
        "true information", true_information, state.design, label="Information", pace="exact"
    )
    results = page.details("information", precision, state.score)
    treated = {model: results[model] for model in state.models}

    def exact(quantity: str) -> Drawn:
        return truth.series(
            lambda true: [
                line(_AT, true[f"{quantity}_complete"], _COMPLETE),
                line(_AT, true[f"{quantity}_answered"], _ANSWERED),
            ]
        )

    information = [
        exact("information"),
        overlaid(treated, lambda one, style: line(_AT, one.information, style)),
    ]
    errors = [exact("se"), overlaid(treated, lambda one, style: line(one.abilities, one.claimed, style))]
    claimed = Style(f"Claimed standard error of the {SCORES[state.score]}, in the treatment's colour")
    return [
        columns(
            chart(_information_plot(truth.value), information, legend=False, message=truth.error),
            chart(_ERRORS, errors, legend=False, message=truth.error),
        ),
        legend_of(information),
        small_multiples(
            "error", SHORT_ABILITY, Axis("Error (logits)", 0, 2), treated, _claimed_and_real, height=20
        ),
        legend_of(line([], [], _REAL), line([], [], claimed)),
        columns(
            controls(state, "score"),
            measure_table("Precision", "reliability-table", HEADINGS, results, lambda one: one.measures),
            widths="14rem minmax(0, 1fr)",
        ),
    ]
