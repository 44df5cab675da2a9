"""The Overview tab: one pupil, the class at a pass mark, the items' errors, and the preset's own picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, named, stack, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.pupil import Seat
from irt_explorer.pages.missing.sheet import press, sheet_view
from irt_explorer.pages.missing.state import YARDSTICK
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import by_style, part, shown
from irt_explorer.pages.simulation.work import Draw, Fitted, Outcome
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_differences import difference_rows
from irt_explorer.plots.of_item_recovery import (
    ItemErrors,
    curve_bundle,
    curve_of,
    error_cloud,
    reach_for,
    true_curve,
)
from irt_explorer.plots.of_score_recovery import reliability_rows
from irt_explorer.plots.of_verdicts import class_rows, ruler
from irt_explorer.plots.palette import Style
from irt_explorer.tables import number
from irt_explorer.ui.markup import Content, tag
from irtcore.arrays import Floats
from irtcore.models.catalogue import TREATMENTS
from irtcore.results.answer_sheet import AnswerSheet, Filling, filling, sheet_points
from irtcore.results.verdicts import judge
from irtcore.simulation.missing import MissingDesign

_HEIGHT = 23


@dataclass(frozen=True, eq=False)
class Seen:
    """The test as one treatment sees it, in the truth's units."""

    items: ItemErrors
    curve: Floats
    pupil: Floats | None
    """The points of the sheet, and of the row as it was sampled."""
    filling: Filling | None


def seen_by(fitted: Fitted, item: int, seat: Seat | None, filled: str) -> Seen:
    comparison, label, fit = fitted.comparison, fitted.model, fitted.fit
    sheet = seat.sheet if seat and not fit.model.needs_truth else None
    return Seen(
        ItemErrors.of(comparison, label),
        curve_of(comparison, label, item),
        sheet_points(fit, sheet) if sheet else None,
        filling(fit, sheet) if sheet and filled == label else None,
    )


def treated(page: SimulationPage) -> dict[str, Result[Outcome]]:
    """Return the outcomes without the yardstick's."""
    return {label: outcome for label, outcome in page.outcomes.items() if label != YARDSTICK}


def choose_item(state: Any, position: int) -> None:
    # The click may be on a plot of the test before it was shortened.
    if 0 <= position < state.n_items:
        state.item = position + 1


def _rows(
    page: SimulationPage,
    results: dict[str, Result[Outcome]],
    of: Callable[[Outcome], Any],
    draw: Callable[[dict[Style, Any]], Chart],
) -> Chart:
    return by_style(part(results, of), draw, page.once("styles", lambda: page.styles))


def _sheet_of(seat: Seat) -> AnswerSheet:
    return seat.sheet


def _pupil(page: Any) -> Any:
    def sheet() -> Result[AnswerSheet]:
        return page.compute("sheet", _sheet_of, page.seat, label="Answer sheet", pace="exact")

    def tiles() -> Content:
        outcome = page.outcomes.get(page.state.filled)
        found = outcome and outcome.value and outcome.value.view.filling
        filled = (page.styles[page.state.filled], found) if found else None
        return sheet().show(lambda one: sheet_view(one, page.state, filled))

    def point_at(row: int) -> None:
        labels = list(treated(page))
        if 0 <= row < len(labels) and labels[row] in TREATMENTS:
            page.state.param.update(filled=labels[row], uncover=False)

    def pins() -> Chart:
        one = sheet().value
        truth, twins = (one.true_points, one.differs) if one else (np.nan, False)
        draw = partial(ruler, truth=truth, most=page.state.most_points, twins=twins, choose=point_at)
        return _rows(page, treated(page), attrgetter("view.pupil"), draw)

    def title() -> Content:
        hint = "hollow: as sampled" if (one := sheet().value) and one.differs else "point at a pin"
        return [
            "The pupil's points",
            tag("span", hint, class_="muted" if one and one.differs else "muted hint"),
        ]

    def act(action: str) -> None:
        page.visit.act(press, page.state, page.result("sheet").value, action)

    sheet_pane = named(page, "answer-sheet", html(tiles, act, css="page-missing.css"))
    return named(page, "pupil", grid(sheet_pane, chart(page, pins, title)))


def _class(page: Any) -> Any:
    def move(at: float) -> None:
        state, most = page.state, page.state.most_points
        at = float(np.clip(round(2 * at) / 2, 0.5, most))
        if state.pass_rule == "points":
            state.pass_mark = at
        elif (outcome := page.outcomes[YARDSTICK].value) and outcome.fitted.request.draw == page.draw:
            sample = outcome.fitted.sample
            reaching = judge(sample.responses, sample.points, points=at).rates["pass_rate"]
            state.pass_best = float(np.clip(round(reaching, 2), *state.param.pass_best.bounds))

    def dots() -> Chart:
        state = page.state
        draw = partial(class_rows, most=state.most_points, by_rank=state.pass_rule == "best", move=move)
        drawn = _rows(page, page.outcomes, lambda outcome: outcome.fitted.verdicts(state.mark), draw)
        return replace(drawn, message=drawn.message and (page.outcomes[YARDSTICK].error or drawn.message))

    def title() -> Content:
        state = page.state
        mark = (
            f"pass at {state.pass_mark:g}"
            if state.pass_rule == "points"
            else f"the best {state.pass_best:.0%} pass"
        )
        return [f"The class: {mark}", tag("span", "drag the line", class_="muted hint")]

    return chart(page, dots, title, controls(page, "pass_rule", bare=True))


def _errors(page: Any) -> Any:
    def view() -> Chart:
        state = page.state
        reach = reach_for(TREATMENTS[model] for model in state.models)
        draw = partial(error_cloud, reach=reach, item=state.item - 1, choose=partial(choose_item, state))
        drawn = _rows(page, treated(page), attrgetter("view.items"), draw)
        return replace(drawn.placed(height=_HEIGHT), legend=False)

    return chart(page, view)


def _true_item(design: MissingDesign, item: int) -> tuple[Floats, str]:
    process = design.process
    return true_curve(
        design, item
    ), f"β = {number(process.difficulty[item])}, {process.omitted[item]:.0%} omit it"


def _curve(page: Any) -> Any:
    def truth() -> Result[tuple[Floats, str]]:
        state = page.state
        return page.compute(
            "item", _true_item, state.design, state.item - 1, label="Item curve", pace="exact"
        )

    def view() -> Chart:
        true = truth().value
        draw = partial(curve_bundle, truth=true[0] if true else None, name=page.state.item_name)
        drawn = _rows(page, treated(page), attrgetter("view.curve"), draw)
        return replace(drawn.placed(height=_HEIGHT), legend=False, message=truth().error)

    def title() -> Content:
        return ["One item's curve", tag("span", true[1] if (true := truth().value) else None, class_="muted")]

    return chart(page, view, title, controls(page, "item", bare=True))


def _difference(page: Any) -> Any:
    def view() -> Chart:
        drawn = _rows(
            page, treated(page), attrgetter("fitted.measures"), partial(difference_rows, what="ability")
        )
        alone = (
            "There is one group. Add a second under Groups." if page.state.design.group_count == 1 else None
        )
        return replace(
            drawn.placed(name="group-difference", height=max(_HEIGHT, 2.4 * len(page.plan))), message=alone
        )

    return chart(page, view)


def _reliability(page: Any) -> Any:
    def of(outcome: Outcome) -> float:
        return outcome.fitted.measures["reliability_true"]

    def view() -> Chart:
        complete = page.outcomes[YARDSTICK].value
        return _rows(
            page, page.outcomes, of, partial(reliability_rows, best=of(complete) if complete else 1.0)
        )

    return chart(page, view)


def _sorted_answers(draw: Draw) -> Chart:
    return plots.sorted_answers.chart(draw.sample).placed(height=_HEIGHT - 2.5)


def _answers(page: Any) -> Any:
    return chart(page, lambda: shown(page.compute("answers", _sorted_answers, page.draw), "response-matrix"))


_FOCUS = {"curve": _curve, "difference": _difference, "reliability": _reliability, "answers": _answers}


def overview(page: Any) -> Any:
    focus = switch(lambda: page.state.picture, lambda name: _FOCUS[name](page), keep=True)
    return stack(
        page.headline(),
        _pupil(page),
        grid(
            _class(page), stack(_errors(page), focus, gap="0.2rem"), widths="minmax(0, 11fr) minmax(0, 9fr)"
        ),
        gap="0.35rem",
    )
