"""The first screen: what the style does to the answers, to who comes top, and to each model's traits."""

from dataclasses import replace
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, row, stack, when
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import by_style, part, reason, shown, spread
from irt_explorer.pages.simulation.work import Draw, Outcome
from irt_explorer.pages.styles.view import CSS, StylesPage
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_classes import sorting
from irt_explorer.plots.of_style_fits import HALVES, error_cloud
from irt_explorer.plots.of_style_models import STRONGEST, top_rows
from irt_explorer.plots.palette import swatch
from irt_explorer.plots.simulated import style_of
from irt_explorer.ui.markup import Content, tag
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.style_effects import style_axes
from irtcore.results.style_recovery import error_by_estimated_style

MEASURES = {"accuracy": "ability_rmse", "gap": "gap", "correlation": "trait_correlation"}
_SHARES_HEIGHT, _ERROR_HEIGHT = 28, 30
_WHO = {"ers": "most extreme third", "mrs": "most neutral third", "ars": "most agreeing third"}
_ERROR_KEY = tag(
    "span",
    [
        tag("span", dot, swatch(half, marker=False), half.label, class_="keyed")
        for dot, half in zip("●○", reversed(HALVES), strict=True)
    ],
    class_="legend",
)


def group_answers(draw: Draw, recoded: bool) -> Chart:
    return plots.group_answers.chart(draw.sample, recoded)


def _shares(page: StylesPage) -> Chart:
    state = page.state
    if state.design.entry.has_styles:
        given = state.design, state.shown - 1, state.seed
        found = page.compute("shares", plots.style_answers.chart, *given, label="Answers", pace="exact")
    else:
        found = page.compute(
            "answers", group_answers, page.draw, state.omissions == "midpoint", label="Answers"
        )
    return shown(found, "category-shares").placed(height=_SHARES_HEIGHT)


def _top(page: StylesPage) -> Chart:
    """Without a true style nobody has the strongest, and the question is which style the models invent.

    With latent classes, all in a class have the same style, and the question is who is put into which.
    """
    design = page.state.design
    if not design.entry.has_styles:
        title = "The styles that the models find; in truth none"
        return page.weights_chart("invented-weights", 0, title=title)
    mixture = next((model for model in page.outcomes if RATING_MODELS[model].is_mixture), None)
    if design.entry.is_mixture and mixture:
        sortings = part(page.outcomes, lambda one: sorting(one.view.classes, style_of(one.fitted.model)))
        return shown(sortings[mixture], "class-sorting")
    fitted = sorted((one for one in page.outcomes.values() if one.value), key=lambda one: one.stale)
    truth = next((one.value.view.top[1] for one in fitted if one.value), None)
    who = _WHO.get(style_axes(design)[page.state.shown - 1], STRONGEST)
    shares = part(page.outcomes, lambda one: one.view.top[0])
    return by_style(shares, partial(top_rows, truth=truth, who=who), page.styles)


def _focus(page: StylesPage) -> Chart:
    focus = page.state.focus
    if focus == "weights":
        return page.weights_chart("focus-weights", page.state.shown - 1)
    return page.measure_chart(f"focus-{focus}", MEASURES[focus])


def _belong_together(outcome: Outcome, gauge: Outcome) -> bool:
    same = outcome.fitted.request.draw == gauge.fitted.request.draw and outcome.view.style == gauge.view.style
    return same and gauge.view.styles is not None


def _errors(page: StylesPage) -> Any:
    # A model's errors and the styles come from two fits. Until both are of one sample, the picture stays.
    last: dict[str, tuple[Any, Chart]] = {}

    def cloud(model: str, result: Result[Outcome], gauged: Result[Outcome]) -> Result[Chart]:
        own, gauge, look = result.value, gauged.value, page.styles[model]
        why = reason(result) or (reason(gauged) and f"The styles cannot be estimated. {reason(gauged)}")
        key = own, gauge, page.room
        if not why and own and gauge and _belong_together(own, gauge) and last.get(model, [None])[0] != key:
            errors = error_by_estimated_style(own.view.persons, gauge.view.styles)
            last[model] = key, error_cloud(errors, look, page.room).placed(height=_ERROR_HEIGHT)
        if why or model not in last:
            return Result(
                replace(error_cloud(None, look, page.room).placed(height=_ERROR_HEIGHT), message=why)
            )
        return Result(last[model][1], stale=result.stale or gauged.stale or last[model][0] != key)

    return spread(
        page, "error", lambda: {model: cloud(model, one, page.gauged) for model, one in page.outcomes.items()}
    )


def style_chooser(page: StylesPage) -> Any:
    return when(
        lambda: len(page.state.param.shown.objects) > 1, lambda: row(controls(page, "shown", bare=True))
    )


def overview(page: StylesPage) -> Any:
    def title() -> Content:
        words = "Is the style that shows in the answers taken for trait? A flat line says no"
        return tag("div", tag("h2", words), _ERROR_KEY, class_="row-title") if page.outcomes else None

    focus = chart(page, partial(_focus, page), title=lambda: "", beside=controls(page, "focus", bare=True))
    return [
        page.headline(),
        style_chooser(page),
        grid(chart(page, partial(_shares, page)), chart(page, partial(_top, page)), focus),
        stack(html(title, css=CSS), _errors(page), gap="0"),
        html(page.about),
    ]
