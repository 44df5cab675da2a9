"""The Items tab: each treatment's errors of difficulty, and the curves that it aims at and fits."""

from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.overview import choose_item, treated
from irt_explorer.pages.simulation.views import by_style, part, shown, spread
from irt_explorer.pages.simulation.work import Outcome
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_item_recovery import CLOSE, curve_bundle, error_cloud, reach_for
from irt_explorer.plots.palette import INK, TRUTH, Style
from irt_explorer.plots.series import line
from irt_explorer.plots.simulated import style_of
from irt_explorer.tables import number
from irt_explorer.ui.markup import Content, note
from irtcore.comparing.distortions import YARDSTICK
from irtcore.models.catalogue import TREATMENTS

_AIMED_AT = Style("Aimed at", INK, dash=(2, 2), width=1.4)
_KEY = (TRUTH, _AIMED_AT, Style("Fitted, in the treatment's colour"))


def _mixed(outcome: Outcome) -> Content:
    """Say why a model whose one dimension explains the blanks too may miss the curve that it aims at."""
    fitted = outcome.fitted
    ability, willingness = (fitted.measures[f"{name}_correlation"] for name in ("ability", "propensity"))
    return note(
        f"{style_of(fitted.model).label} aims at the curve along the true ability, but fits one along its "
        f"own dimension. That correlates {number(ability)} with ability and {number(willingness)} with "
        "willingness to answer. The less it is ability, the flatter the fitted curve."
    )


def curves_tab(page: Any) -> Any:
    def targets() -> Result[Chart]:
        state = page.state
        given = (
            state.design,
            state.item - 1,
            list(state.models),
            state.credit,
            state.options.get("score_not_reached"),
        )
        return page.compute("curves", plots.target_curves.chart, *given, label="Exact curves", pace="exact")

    def chances() -> Chart:
        given = page.state.design, page.state.item - 1
        found = page.compute(
            "chances", plots.answer_chances.chart, *given, label="Exact curves", pace="exact"
        )
        return shown(found, "answer-categories")

    def cloud(reach: float) -> Any:
        return partial(
            error_cloud, reach=reach, item=page.state.item - 1, choose=partial(choose_item, page.state)
        )

    def errors() -> dict[str, Result[Chart]]:
        draw = cloud(reach_for(TREATMENTS[model] for model in page.state.models))

        def one(outcome: Outcome) -> Chart:
            style = style_of(outcome.fitted.model)
            drawn = draw({style: outcome.view.items}, figures=False)
            return drawn.placed(
                title=style.label, x=replace(drawn.plot.x, label="True β (logits)"), height=20
            )

        return part(treated(page), one)

    def close() -> Chart:
        kept = {
            label: outcome
            for label, outcome in page.outcomes.items()
            if label == YARDSTICK or not TREATMENTS[page.plan[label][0]].fills_in
        }
        drawn = by_style(part(kept, attrgetter("view.items")), cloud(CLOSE), page.styles)
        return drawn.placed(
            name="difficulty-close", title="Magnified, where no blank is filled in", height=30
        )

    def curves() -> dict[str, Result[Chart]]:
        exact = {one.style.color: one for one in shown(targets(), "").series}

        def one(outcome: Outcome) -> Chart:
            style, aimed = (
                style_of(outcome.fitted.model),
                exact.get(style_of(outcome.fitted.request.model).color),
            )
            rows = {replace(style, dash=()): outcome.view.curve, _AIMED_AT: aimed and aimed.columns["y"]}
            truth = exact[TRUTH.color].columns["y"] if exact else None
            return curve_bundle(rows, truth, "").placed(title=style.label, height=20)

        return part(treated(page), one)

    def remarks() -> Content:
        mixing = [
            one for label, one in treated(page).items() if TREATMENTS[page.plan[label][0]].slopes_by_category
        ]
        return [one.show(_mixed) for one in mixing]

    return [
        spread(page, "difficulty", errors),
        grid(
            chart(page, close),
            chart(
                page,
                lambda: shown(targets(), "target-curves"),
                lambda: "The curve that each aims at",
                controls(page, "item", bare=True),
            ),
            chart(page, chances),
        ),
        html(remarks),
        spread(page, "curve", curves),
        legend_of([line([], [], style) for style in _KEY]),
    ]
