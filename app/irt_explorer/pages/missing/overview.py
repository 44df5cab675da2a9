"""The Overview tab: one pupil, the class at a pass mark, the items' errors, and the preset's own picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, named, stack, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.pupil import ScoredSheet, score_sheet
from irt_explorer.pages.missing.sheet import press, sheet_view
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import shown, with_stale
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
from irt_explorer.plots.of_score_recovery import may_lose_ability, reliability_rows
from irt_explorer.plots.of_verdicts import class_rows, ruler
from irt_explorer.plots.palette import Style, label_of
from irt_explorer.tables import number
from irt_explorer.ui.markup import Content, note, tag
from irtcore.arrays import Floats
from irtcore.comparing.distortions import YARDSTICK
from irtcore.models.catalogue import TREATMENTS
from irtcore.results.verdicts import judge
from irtcore.simulation.missing import MissingDesign
from irtcore.wording import listing

T = TypeVar("T")

_HEIGHT = 23


@dataclass(frozen=True, eq=False)
class SeenTest:
    """The test as one treatment sees it, in the truth's units."""

    items: ItemErrors
    curve: Floats


def seen_by(fitted: Fitted, item: int) -> SeenTest:
    return SeenTest(
        ItemErrors.of(fitted.comparison, fitted.model), curve_of(fitted.comparison, fitted.model, item)
    )


def treated(page: SimulationPage) -> dict[str, Result[Outcome]]:
    """Return the outcomes without the yardstick's."""
    return {label: outcome for label, outcome in page.outcomes.items() if label != YARDSTICK}


def choose_item(state: Any, position: int) -> None:
    # The click may be on a plot of the test before it was shortened.
    if 0 <= position < state.n_items:
        state.item = position + 1


def _remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Most refreshes change one picture or none, and the others then cost nothing."""
    return lru_cache(maxsize=1)(function)


def _rows(
    page: Any, draw: Callable[..., Chart], of: Callable[[Outcome], Any], yardstick: bool = False
) -> Callable[..., Chart]:
    """Return a view that calls `draw({style: of(outcome)}, *settings)` when any of these changes."""

    @_remembered
    def drawn(outcomes: tuple[tuple[Style, Outcome | None], ...], *settings: Any) -> Chart:
        return draw({style: outcome and of(outcome) for style, outcome in outcomes}, *settings)

    def view(*settings: Any) -> Chart:
        results, styles = (
            page.outcomes if yardstick else treated(page),
            page.once("styles", lambda: page.styles),
        )
        outcomes = tuple((styles[label], one.value) for label, one in results.items())
        return with_stale(drawn(outcomes, *settings), results, styles)

    return view


def _pupil(page: Any) -> Any:
    def scoring() -> Result[ScoredSheet]:
        seat, filled = page.seat, page.state.filled
        # The fits have scored the sampled row already, so that a slider's step needs no further job.
        wanted = (
            treated(page).items() if seat.shift or seat.answers else [(filled, page.outcomes.get(filled))]
        )
        given = seat, {label: one.current.fitted for label, one in wanted if one and one.current}, filled
        return page.compute("pupil", score_sheet, *given, label="Answer sheet", pace="exact")

    def scored() -> Result[ScoredSheet]:
        return page.once("pupil", scoring)

    @_remembered
    def sheet_of(one: ScoredSheet, *_: Any) -> Content:
        style = page.styles.get(page.state.filled)
        return sheet_view(one.sheet, page.state, (style, one.filling) if style and one.filling else None)

    def tiles() -> Content:
        return scored().show(lambda one: sheet_of(one, page.state.uncover))

    def point_at(row: int) -> None:
        labels = list(treated(page))
        if 0 <= row < len(labels) and labels[row] in TREATMENTS:
            page.state.param.update(filled=labels[row], uncover=False)

    def draw(fits: dict[Style, Fitted | None], one: ScoredSheet | None, most: int, luck: float) -> Chart:
        rows = {style: one.points_by(fitted) if one and fitted else None for style, fitted in fits.items()}
        truth, twins = (one.sheet.true_points, one.sheet.differs) if one else (np.nan, False)
        return ruler(rows, truth, most, twins, luck, point_at)

    rows = _rows(page, draw, attrgetter("fitted"))

    def pins() -> Chart:
        complete = page.outcomes[YARDSTICK].value
        luck = complete.fitted.measures["points_rmse"] if complete else np.nan
        return rows(scored().value, page.state.most_points, luck)

    def title() -> Content:
        if (one := scored().value) and one.sheet.differs:
            return ["The pupil's points", tag("span", "hollow: as sampled", class_="muted")]
        return ["The pupil's points", tag("span", "point at a pin", class_="muted hint")]

    def act(action: str) -> None:
        one = page.result("pupil").value
        page.visit.act(press, page.state, one and one.sheet, action)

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

    def draw(fits: dict[Style, Fitted | None], most: int, *_: Any) -> Chart:
        mark = page.state.mark
        return class_rows(
            {style: one.verdicts(mark) if one else None for style, one in fits.items()},
            most,
            "best" in mark,
            move,
        )

    rows = _rows(page, draw, attrgetter("fitted"), yardstick=True)

    def dots() -> Chart:
        drawn = rows(page.state.most_points, *page.state.mark.items())
        return (
            replace(drawn, message=page.outcomes[YARDSTICK].error or drawn.message)
            if drawn.message
            else drawn
        )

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
    def draw(errors: dict[Style, ItemErrors | None], reach: float, item: int) -> Chart:
        drawn = error_cloud(errors, reach, item, lambda position: choose_item(page.state, position))
        return replace(drawn.placed(height=_HEIGHT), legend=False)

    rows = _rows(page, draw, attrgetter("view.items"))
    return chart(
        page, lambda: rows(reach_for(TREATMENTS[one] for one in page.state.models), page.state.item - 1)
    )


@dataclass(frozen=True, eq=False)
class TrueItem:
    curve: Floats
    facts: str


def _true_item(design: MissingDesign, item: int) -> TrueItem:
    difficulty, omitted = design.process.difficulty[item], design.process.omitted[item]
    return TrueItem(true_curve(design, item), f"β = {number(difficulty)}, {omitted:.0%} omit it")


def _curve(page: Any) -> Any:
    def truth() -> Result[TrueItem]:
        given = page.draw.design, page.state.item - 1
        return page.compute("item", _true_item, *given, label="Item curve", pace="exact")

    def draw(
        curves: dict[Style, Floats | None], true: TrueItem | None, name: str, error: str | None
    ) -> Chart:
        drawn = curve_bundle(curves, true.curve if true else None, name)
        return replace(drawn.placed(height=_HEIGHT), legend=False, message=error)

    def title() -> Content:
        return [
            "One item's curve",
            tag("span", true.facts if (true := truth().value) else None, class_="muted"),
        ]

    rows = _rows(page, draw, attrgetter("view.curve"))
    beside = controls(page, "item", bare=True)
    return chart(page, lambda: rows(truth().value, page.state.item_name, truth().error), title, beside)


def _difference(page: Any) -> Any:
    def draw(measures: dict[Style, Any], n_groups: int) -> Chart:
        drawn = difference_rows(measures, "ability").placed(
            name="group-difference", height=max(_HEIGHT, 7 + 2.2 * len(measures))
        )
        return replace(
            drawn, message="There is one group. Add a second under Groups." if n_groups == 1 else None
        )

    rows = _rows(page, draw, attrgetter("fitted.measures"))
    return chart(page, lambda: rows(page.state.design.group_count))


def _reliability(page: Any) -> Any:
    def draw(reliabilities: dict[Style, float | None], whole: bool) -> Chart:
        return reliability_rows(reliabilities, next(iter(reliabilities.values())) or 1.0, whole)

    rows = _rows(page, draw, lambda one: one.fitted.measures["reliability_true"], yardstick=True)
    return chart(page, lambda: rows(may_lose_ability(TREATMENTS[one] for one in page.state.models)))


def _sorted_answers(draw: Draw) -> Chart:
    return plots.sorted_answers.chart(draw.sample).placed(height=_HEIGHT - 2.5)


def _answers(page: Any) -> Any:
    return chart(page, lambda: shown(page.compute("answers", _sorted_answers, page.draw), "response-matrix"))


_FOCUS = {"curve": _curve, "difference": _difference, "reliability": _reliability, "answers": _answers}


def _refusals(page: SimulationPage) -> Content:
    refused: dict[str, list[str]] = {}
    for label, outcome in page.outcomes.items():
        if outcome.error:
            refused.setdefault(outcome.error, []).append(label_of(label))
    return [note(f"{listing(labels)}: {why}", "warning") for why, labels in refused.items()]


def overview(page: Any) -> Any:
    focus = switch(lambda: page.state.picture, lambda name: _FOCUS[name](page), keep=True)
    return stack(
        page.headline(),
        html(lambda: _refusals(page)),
        _pupil(page),
        grid(
            _class(page), stack(_errors(page), focus, gap="0.2rem"), widths="minmax(0, 11fr) minmax(0, 9fr)"
        ),
        gap="0.35rem",
    )
