"""The Scores tab: simple scores and each treatment's estimates, against the true ability."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from irt_explorer.live.result import Result
from irt_explorer.pages.missing.axes import ABILITIES, ABILITY, SHORT_ABILITY, counting
from irt_explorer.pages.simulation.state import SCORES
from irt_explorer.pages.simulation.views import MOST_POINTS, measure_table, ramp, small_multiples
from irt_explorer.pages.simulation.work import Draw, Fitted
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import INK, TRUTH, Style, shades, swatch
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.plots.series import Series, diagonal, line, points, rule
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, columns, tag
from irtcore.arrays import Floats
from irtcore.results.classical import classical_scores
from irtcore.results.curves import score_curves
from irtcore.results.recovery import finite_scores, person_estimates, recovery
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irt_explorer.pages.missing.page import MissingResponses

HEADINGS = {
    "ability_bias": "Bias of estimate",
    "bias_low": "In lowest third",
    "bias_high": "In highest third",
    "ability_rmse": "RMSE",
    "ability_correlation": "r with ξ",
    "ability_slope": "Slope",
    "weight_ability": "Weight of ξ",
    "weight_propensity": "Weight of θ",
    "n_unscored": "Left out",
}
_HEIGHT = 24
_PROPORTION = Plot(
    "proportion-correct",
    "Proportion correct of those answered",
    ABILITY,
    Axis("Share correct", -0.03, 1.03, percent=True),
    _HEIGHT,
)
_CHOSEN = Plot(
    "chosen-difficulty",
    "Difficulty of the items answered",
    ABILITY,
    Axis("Mean true β (logits)", -2.5, 2.5),
    _HEIGHT,
)
_EXPECTED = Style("Expected with the gaps", INK, dash=(5, 3), width=1.6)
_COMPLETE = TRUTH.named("Expected of complete data")
_SHADE_LIMIT = 2


def _persons(sample: Sample, values: Floats, more: Mapping[str, Floats] | None = None) -> Series:
    """Return the first persons' values against their ability, coloured by their propensity."""
    shown = sample.persons.iloc[:MOST_POINTS]
    ability, propensity = shown[sample.abilities[0]].to_numpy(), shown[sample.propensities[-1]].to_numpy()
    look: dict[str, Any] = {"fill_color": shades(propensity, -_SHADE_LIMIT, _SHADE_LIMIT), "fill_alpha": 0.6}
    hover = {"Propensity θ": propensity} | {name: one[:MOST_POINTS] for name, one in (more or {}).items()}
    return points(ability, values[:MOST_POINTS], Style("Persons"), 4, hover=hover, legend=False, **look)


@dataclass(frozen=True, eq=False)
class Simple:
    plots: tuple[Plot, ...]
    series: dict[str, Drawn]


def simple_scores(draw: Draw) -> Simple:
    sample, at = draw.sample, ABILITIES[::2]
    scores, exact = classical_scores(sample), score_curves(draw.design, at)
    maximum = int((sample.responses.n_categories - 1).sum())
    total = Plot("sum-score", "Sum score", ABILITY, counting("Points", 0, maximum, 0.03 * maximum), _HEIGHT)

    def with_curves(column: str, complete: str) -> Drawn:
        curves = (
            line(at, exact[complete].to_numpy(), _COMPLETE),
            line(at, exact[column].to_numpy(), _EXPECTED),
        )
        return [_persons(sample, scores[column].to_numpy()), curves]

    weighted = {"Weighted by the chance of answering": scores["answered_difficulty_weighted"].to_numpy()}
    whole_test = rule(y=sample.items["difficulty"].mean(), style=TRUTH)
    return Simple(
        (total, _PROPORTION, _CHOSEN),
        {
            total.name: with_curves("sum_score", "sum_complete"),
            _PROPORTION.name: with_curves("proportion_correct", "proportion_complete"),
            _CHOSEN.name: [_persons(sample, scores["answered_difficulty"].to_numpy(), weighted), whole_test],
        },
    )


@dataclass(frozen=True, eq=False)
class Scored:
    measures: Mapping[str, float]
    persons: Series


def scored(fitted: Fitted, method: str, rule: str | None) -> Scored:
    sample, fit = fitted.sample, fitted.fit
    scores = finite_scores(fit, method, score_not_reached=rule)
    measures = recovery(sample, fit, method, scores=scores)
    estimates = person_estimates(sample, fit, method, scores).estimate[0]
    return Scored(measures | {"n_unscored": int(measures["n_unscored"])}, _persons(sample, estimates))


def _key() -> Content:
    words = f"Up to {MOST_POINTS} persons, by propensity θ: skips more"
    curves = [
        tag("span", swatch(style, marker=False), style.label, class_="keyed")
        for style in (_COMPLETE, _EXPECTED)
    ]
    return tag("div", tag("span", words, ramp(), "answers more", class_="keyed"), curves, class_="legend")


def _simple_chart(simple: Result[Simple], plot: Plot) -> Content:
    return chart(plot, simple.series(lambda value: flattened(value.series[plot.name])), legend=False)


def scores_tab(page: "MissingResponses") -> Content:
    state = page.state
    simple = page.compute("simple scores", simple_scores, page.draw, label="Simple scores")
    results = page.details("scores", scored, state.score, state.rule_of_scoring)
    return [
        simple.show(lambda value: columns(_simple_chart(simple, plot) for plot in value.plots)),
        _key(),
        tag("div", controls(state, "score", "scoring_rule", disabled=state.idle), class_="toolbar"),
        small_multiples(
            "estimate",
            SHORT_ABILITY,
            Axis(f"{SCORES[state.score]} (logits)", -4.5, 4.5),
            {model: results[model] for model in state.models},
            lambda value, _: [value.persons, diagonal(-4, 4)],
            height=21,
        ),
        measure_table(
            "The estimates against the truth", "score-table", HEADINGS, results, lambda one: one.measures
        ),
    ]
