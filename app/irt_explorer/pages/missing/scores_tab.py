"""The Scores tab: what each treatment's score measures, and simple scores, against the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, named, stack
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import by_style, measure_table, merged, part, ramp, shown, spread
from irt_explorer.pages.simulation.work import Draw, Fitted
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_samples import COMPLETE, EXPECTED
from irt_explorer.plots.of_score_recovery import twin_estimates, twin_rows
from irt_explorer.plots.of_verdicts import error_lines, point_errors
from irt_explorer.plots.palette import TRUTH, swatch
from irt_explorer.plots.series import line, points
from irt_explorer.plots.simulated import MOST_POINTS
from irt_explorer.ui.markup import Content, tag, text
from irtcore.arrays import Floats
from irtcore.comparing.distortions import YARDSTICK
from irtcore.results.recovery import finite_scores, recovery

HEADINGS = {
    "ability_bias": "Bias of estimate",
    "bias_low": "In lowest third",
    "bias_high": "In highest third",
    "ability_rmse": "RMSE",
    "ability_correlation": "r with ability",
    "ability_slope": "Slope",
    "weight_ability": "Weight of ability",
    "weight_propensity": "Weight of willingness",
    "n_unscored": "Left out",
}
_READING = (
    "A score that leans on willingness treats twins of one ability differently. Where willingness goes with "
    "ability it can still be nearer the truth, as the error of the points shows."
)
_SIMPLE: dict[str, Any] = {
    "sum-score": "sum",
    "proportion-correct": "proportion",
    "chosen-difficulty": "difficulty",
}


def _simple_score(draw: Draw, name: str) -> Chart:
    return replace(plots.simple_scores.chart(draw.sample, _SIMPLE[name]), legend=False)


@dataclass(frozen=True, eq=False)
class Scored:
    measures: Mapping[str, float]
    weights: Chart
    points: tuple[Any, float]
    persons: Chart
    twins: Floats | None


def scored(fitted: Fitted, method: str, rule: str | None, ability: float) -> Scored:
    comparison, label, fit = fitted.comparison, fitted.model, fitted.fit
    measures = comparison.measures(label, method)
    if rule:
        measures = recovery(
            fitted.sample, fit, method, scores=finite_scores(fit, method, score_not_reached=rule)
        )
    return Scored(
        {**measures, "n_unscored": int(measures["n_unscored"])},
        plots.score_weights.chart(comparison, method),
        point_errors(comparison, label),
        plots.estimates.chart(comparison, label, method, rule),
        None if fit.model.needs_truth else twin_estimates(comparison, label, ability, method),
    )


def _key() -> Content:
    words = f"Up to {MOST_POINTS} persons, by willingness: skips more"
    curves = [
        tag("span", swatch(style, marker=False), style.label, class_="keyed")
        for style in (COMPLETE, EXPECTED)
    ]
    return tag("div", tag("span", words, ramp(), "answers more", class_="keyed"), curves, class_="legend")


def scores_tab(page: Any) -> Any:
    def results() -> dict[str, Result[Scored]]:
        state = page.state
        given = state.score, state.rule_of_scoring, state.person_ability
        return page.once("scores", lambda: page.details("scores", scored, *given))

    def treated(name: str) -> dict[str, Result[Any]]:
        return part({label: one for label, one in results().items() if label != YARDSTICK}, attrgetter(name))

    def errors() -> Chart:
        draw = partial(error_lines, most=page.state.most_points)
        return replace(by_style(part(results(), attrgetter("points")), draw, page.styles), legend=False)

    def weights() -> Chart:
        return replace(merged(part(results(), attrgetter("weights")), "score-weights"), legend=False)

    def twins() -> Chart:
        return by_style(treated("twins"), partial(twin_rows, ability=page.state.person_ability), page.styles)

    def simple(name: str) -> Chart:
        return shown(page.compute(name, _simple_score, page.draw, name, label="Simple scores"), name)

    def key() -> Content:
        styles = page.styles.values()
        keyed = [replace(points([], [], style), legend=((style.label, swatch(style)),)) for style in styles]
        return legend_of(line([], [], TRUTH), keyed)

    def table() -> Content:
        caption = "The estimates against the truth"
        return measure_table(caption, "score-table", HEADINGS, results(), attrgetter("measures"))

    return [
        text(_READING),
        grid(
            stack(tag("h2", "Which comes closest to the truth?"), chart(page, errors), gap="0"),
            stack(
                tag("h2", "Does willingness to answer count as ability?"),
                grid(chart(page, weights), chart(page, twins)),
                gap="0",
            ),
            widths="minmax(0, 3fr) minmax(0, 5fr)",
        ),
        html(key),
        stack(controls(page, "score", "scoring_rule"), classes="toolbar"),
        spread(page, "estimate", partial(treated, "persons")),
        _key(),
        grid(chart(page, partial(simple, name)) for name in _SIMPLE),
        named(page, "score-table", html(table)),
    ]
