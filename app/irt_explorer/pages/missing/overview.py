"""The first screen: one item's curve, the error of the scores, and the estimated difficulties."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.axes import ABILITIES, ABILITY, SCALE, SOLVING
from irt_explorer.pages.missing.state import PERSON_LIMIT, YARDSTICK, MissingState
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import overlaid, small_multiples
from irt_explorer.pages.simulation.work import Fitted, Outcome
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import INK, MODEL_STYLES, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import diagonal, handle, line, points, rule
from irt_explorer.ui.markup import Content, tag
from irt_explorer.ui.tables import number
from irtcore.arrays import Floats
from irtcore.results.curves import fitted_curve, item_curves
from irtcore.results.marked_person import ExpectedEstimate, expected_estimate
from irtcore.results.recovery import error_along
from irtcore.simulation.missing import MissingDesign

_ITEM_PLOT = Plot("item-curve", "One item's curve", SCALE, SOLVING, 27)
_ERROR_PLOT = Plot(
    "ability-error",
    "Error of the ability estimate",
    Axis(ABILITY.label, -PERSON_LIMIT - 0.4, PERSON_LIMIT + 0.4),
    Axis("Estimate − truth (logits)", -2.2, 2.2),
    27,
)
_TRUE_DIFFICULTY = Axis("True difficulty β", -3.5, 3.5)
_ESTIMATED_DIFFICULTY = Axis("Estimated β", -4, 5)
_DIAGONAL = diagonal(-4, 4)
_PERSON = Style("Marked person", INK, dash=(4, 3), width=1.2)


@dataclass(frozen=True, eq=False)
class TrueItem:
    curve: Floats
    difficulty: float
    omitted: float


def true_item(design: MissingDesign, position: int) -> TrueItem:
    item = design.items.iloc[position]
    return TrueItem(
        item_curves(design, position, ABILITIES)["true"].to_numpy(), item["difficulty"], item["missing"]
    )


@dataclass(frozen=True, eq=False)
class Seen:
    """The test as one treatment sees it, in the truth's units."""

    position: int
    curve: Floats
    names: tuple[str, ...]
    true_difficulties: Floats
    difficulties: Floats
    """NaN for an item that was set aside."""
    abilities: Floats
    errors: Floats
    person_ability: float
    person: ExpectedEstimate


def seen_by(fitted: Fitted, position: int, ability: float, shift: float) -> Seen:
    sample, fit = fitted.sample, fitted.fit
    units, names = fitted.comparison.estimates(fitted.model).units, sample.responses.items
    along = error_along(sample, fit)
    return Seen(
        position,
        fitted_curve(fit, names[position], ABILITIES * units[0]),
        names,
        sample.items["difficulty"].to_numpy(),
        fit.items["difficulty"].reindex(sample.items.index).to_numpy() / units.mean(),
        along["value"].to_numpy(),
        along["bias"].to_numpy(),
        ability,
        expected_estimate(sample.design, fit, ability, shift),
    )


def _error_series(order: list[str], outcome: Outcome, style: Style) -> Drawn:
    seen: Seen = outcome.view
    person = seen.person
    hover = {
        "The person's ability": seen.person_ability,
        "Expected estimate": person.mean,
        "Its SD": person.sd,
    }
    # Side by side, since the treatments often agree.
    aside = (order.index(outcome.fitted.model) - (len(order) - 1) / 2) * min(0.13, 1.2 / len(order))
    mark = points(
        seen.person_ability + aside,
        person.mean - seen.person_ability,
        style,
        12,
        hover=hover,
        line_color="white",
    )
    return [line(seen.abilities, seen.errors, style, line_width=1.7), mark]


def _difficulty_series(choose: Callable[[int], None], outcome: Outcome, style: Style) -> Drawn:
    seen: Seen = outcome.view
    true, estimated, at = seen.true_difficulties, seen.difficulties, seen.position
    ring = {"marker": "circle", "fill_alpha": 0, "line_color": INK, "line_width": 1.3}
    return [
        points(true, estimated, style, 6, hover={"Item": seen.names}, on_click=choose),
        points(true[at], estimated[at], Style(""), 13, key="in view", **ring),
    ]


def _choose_item(state: MissingState, position: int) -> None:
    # The click may be on a plot of the test before it was shortened.
    if 0 <= position < state.n_items:
        state.item = position + 1


def _move_person(state: MissingState, ability: float) -> None:
    state.person_ability = round(float(np.clip(ability, -PERSON_LIMIT, PERSON_LIMIT)), 2)


def overview(page: SimulationPage) -> Any:
    def state() -> Any:
        return page.state

    def item() -> Result[TrueItem]:
        return page.compute(
            "item", true_item, state().design, state().item - 1, label="Item curve", pace="exact"
        )

    def treated() -> dict[str, Result[Outcome]]:
        return {model: page.outcomes[model] for model in state().models}

    def curves() -> Chart:
        true = item().series(lambda one: line(ABILITIES, one.curve, TRUTH, line_width=6))
        fitted = overlaid(treated(), lambda outcome, style: line(ABILITIES, outcome.view.curve, style))
        return Chart.of(_ITEM_PLOT, true, fitted, legend=False, message=item().error)

    def errors() -> Chart:
        person = handle(state().person_ability, _PERSON, partial(_move_person, state()))
        lines = overlaid(page.outcomes, partial(_error_series, page.models))
        return Chart.of(_ERROR_PLOT, rule(y=0, style=TRUTH), person, lines, legend=False)

    def item_title() -> Content:
        facts = f"β = {number(one.difficulty)}, {one.omitted:.0%} omit it" if (one := item().value) else None
        return ["One item as treatments see it", tag("span", facts, class_="muted")]

    def error_title() -> Content:
        marked = page.outcomes[YARDSTICK].value
        answers = f"dots: a person answering {marked.view.person.response_rate:.0%}" if marked else None
        return [_ERROR_PLOT.title, tag("span", answers, class_="muted")]

    def key() -> Content:
        keyed = [MODEL_STYLES[model] for model in (*state().models, YARDSTICK)]
        return legend_of([line([], [], style) for style in (TRUTH, *keyed)])

    return [
        page.headline(),
        grid(
            chart(page, curves, item_title, controls(page, "item", bare=True)),
            chart(page, errors, error_title),
        ),
        switch(lambda: state().models, lambda _: key()),
        small_multiples(
            page,
            "difficulty",
            lambda: (_TRUE_DIFFICULTY, _ESTIMATED_DIFFICULTY),
            treated,
            partial(_difficulty_series, lambda position: _choose_item(state(), position)),
            lambda _: _DIAGONAL,
            height=20,
        ),
        page.scoreboard(),
    ]
