"""The first screen: what the style does to the answers, and what that does to each model's traits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer.pages.simulation.views import MOST_POINTS, small_multiples
from irt_explorer.pages.simulation.work import Fitted, Outcome
from irt_explorer.pages.styles.axes import TRAIT, TRAITS, categories, error_axis, style_axis
from irt_explorer.pages.styles.estimates import correlation_chart, gap_chart, model_axis
from irt_explorer.pages.styles.weights import weights_chart
from irt_explorer.plots.chart import chart, legend_of
from irt_explorer.plots.palette import TRUTH, Style, swatch
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import Series, bars, line, points, rule
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, columns, tag
from irtcore.arrays import Floats
from irtcore.results.style_effects import StyleEffect, style_effect
from irtcore.results.style_recovery import ErrorByStyle, error_by_style, estimated_weights

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

_HEIGHT, _ERROR_HEIGHT = 24, 26
_SHARE = Axis("Share of answers", 0, 0.6, percent=True)
_KINDS = (Style("", "#8fb3c9", dash=(6, 3)), Style("", TRUTH.color, width=4), Style("", "#1f3a4d"))
"""Low in the style, without it, and high in it."""
_EDGE = Style("", "#ffffff", width=4.5)
_HALVES = {"low": Style("Persons low in the trait", dash=(5, 3)), "high": Style("Persons high in the trait")}


@dataclass(frozen=True, eq=False)
class Seen:
    """The styles as one model sees them."""

    errors: ErrorByStyle
    weights: Floats | None


def seen_by(fitted: Fitted, style: int) -> Seen:
    sample, fit = fitted.sample, fitted.fit
    return Seen(error_by_style(sample, fit, style), estimated_weights(sample, fit))


def _effect(design: Any, style: int, seed: int) -> StyleEffect:
    return style_effect(design, TRAITS, style, seed)


def _share_series(effect: StyleEffect) -> list[Series]:
    places = np.arange(effect.shares.shape[1])
    return [
        bars(places + 0.27 * (at - 1), shares, look.named(kind), 0.25, key=f"kind {at}")
        for at, (kind, look, shares) in enumerate(zip(effect.kinds, _KINDS, effect.shares, strict=True))
    ]


def _rating_series(effect: StyleEffect) -> list[Series]:
    return [
        line(TRAITS, effect.expected[at], _KINDS[at].named(effect.kinds[at]), key=f"kind {at}")
        for at in range(3)
    ]


def _error_series(outcome: Outcome, model: Style) -> Drawn:
    errors: ErrorByStyle = outcome.view.errors
    style, error, high = errors.style[:MOST_POINTS], errors.error[:MOST_POINTS], errors.high[:MOST_POINTS]
    low_look, high_look = (model.named(half.label) for half in _HALVES.values())
    ends = (
        np.pad(errors.lines, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan).swapaxes(0, 1).reshape(2, -1)
    )
    hollow: dict[str, Any] = {"fill_alpha": 0, "line_color": model.color, "line_alpha": 0.4}
    return [
        points(style[~high], error[~high], low_look, 4, **hollow),
        points(style[high], error[high], high_look, 4, fill_alpha=0.4),
        # A white edge keeps the lines in sight over a dark cloud.
        line(ends[0], ends[1], _EDGE),
        [line(x, y, half) for (x, y), half in zip(errors.lines, _HALVES.values(), strict=True)],
    ]


def _error_key() -> Content:
    dots = {"low": "○", "high": "●"}
    keys = [
        tag("span", dots[half], swatch(look, marker=False), look.label, class_="keyed")
        for half, look in reversed(_HALVES.items())
    ]
    return tag("span", keys, class_="legend")


def _focus(page: "ResponseStyles") -> Content:
    state = page.state
    heading = tag("span", controls(state, "focus", bare=True), class_="plot-title")
    name = f"focus-{state.focus}"
    if state.focus == "weights":
        return weights_chart(page, name, "Scoring weights", state.shown - 1, _HEIGHT, heading)
    draw = gap_chart if state.focus == "gap" else correlation_chart
    return draw(page, name, model_axis(page, named=False), _HEIGHT, heading)


def _titled(plot: Plot, *drawn: Drawn, message: str | None) -> Content:
    title = tag("span", plot.title, class_="plot-title")
    return chart(plot, drawn, legend=False, title=title, message=message)


def overview(page: "ResponseStyles") -> Content:
    state, design = page.state, page.state.design
    effect = page.compute(
        "effect", _effect, design, state.shown - 1, state.seed, label="Answers", pace="exact"
    )
    outcomes = page.fit_models(seen_by, state.shown - 1)

    count = design.n_categories
    shares = Plot("category-shares", "Same trait, different answers", categories(count), _SHARE, _HEIGHT)
    rating = Axis("Mean rating, recoded", 0.9, count + 0.1)
    ratings = Plot("expected-rating", "What becomes of the scale's score", TRAIT, rating, _HEIGHT)
    curves = effect.series(_rating_series)
    several = len(state.param.shown.objects) > 1
    against = controls(state, "shown", bare=True) if several else page.style_in_view.lower()
    return [
        page.headline(),
        tag(
            "div",
            columns(
                _titled(shares, effect.series(_share_series), message=effect.error),
                _titled(ratings, curves, message=effect.error),
                _focus(page),
                widths="repeat(3, minmax(0, 1fr))",
            ),
            tag(
                "div",
                legend_of(curves),
                tag(
                    "div",
                    swatch(TRUTH, marker=False),
                    "Truth; the models as in the table",
                    class_="legend keyed",
                ),
                class_="keys",
            ),
        ),
        tag(
            "div",
            tag(
                "div",
                tag("h2", "Error of the trait estimate, against ", against),
                _error_key(),
                class_="row-title",
                hidden=not outcomes,
            ),
            small_multiples(
                "error",
                style_axis(state),
                error_axis(state, "Error of θ"),
                outcomes,
                _error_series,
                rule(y=0, style=TRUTH),
                _ERROR_HEIGHT,
            ),
        ),
    ]
