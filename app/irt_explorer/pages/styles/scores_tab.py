"""The Scores tab: each model's traits against the truth, and how honest its standard errors are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer import plots
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import html, named, row
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import measure_table, part, spread
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.overview import style_chooser
from irt_explorer.pages.styles.view import SHADE_KEY, StylesPage
from irt_explorer.pages.styles.work import style_in
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import Content, tag
from irtcore.results.recovery import finite_scores, recovery

HEADINGS = {
    "ability_bias": "Bias",
    "bias_low": "In lowest third of θ",
    "bias_high": "In highest third",
    "ability_rmse": "RMSE",
    "style_error": "Due to style",
    "ability_correlation": "r with θ",
    "ability_slope": "Slope",
    "ability_coverage": "Coverage",
}


@dataclass(frozen=True, eq=False)
class ScoredTraits:
    measures: Mapping[str, float]
    estimates: Chart
    precision: Chart


def scored(fitted: Fitted, method: str, style: int, room: float) -> ScoredTraits:
    scores = finite_scores(fitted.fit, method)
    given = fitted.comparison, fitted.model, method, style_in(fitted, style)
    return ScoredTraits(
        recovery(fitted.sample, fitted.fit, method, scores=scores),
        plots.trait_estimates.chart(*given, scores).placed(height=27),
        plots.style_precision.chart(*given, room, scores).placed(height=22),
    )


def scores_tab(page: StylesPage) -> Any:
    def results() -> dict[str, Result[ScoredTraits]]:
        given = page.state.score, page.state.shown - 1, page.room
        return page.once("scores", lambda: page.details("scores", scored, *given))

    def table() -> Content:
        caption = "The estimates against the truth"
        return measure_table(caption, "score-table", HEADINGS, results(), lambda one: one.measures)

    key = html(lambda: SHADE_KEY if page.state.design.entry.has_styles else None)
    return [
        row(controls(page, "score", bare=True), style_chooser(page), key),
        spread(page, "estimate", lambda: part(results(), lambda one: one.estimates)),
        tag("h2", "The standard error that each model claims. Grey is its real error"),
        spread(page, "precision", lambda: part(results(), lambda one: one.precision)),
        named(page, "score-table", html(table)),
    ]
