"""The Data tab: the answers themselves, and the persons behind them."""

from dataclasses import dataclass, replace
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, html
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import shown
from irt_explorer.pages.simulation.work import Draw
from irt_explorer.pages.styles.overview import style_chooser
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import text
from irtcore.data.category_use import category_use

_NAMES = ("response-matrix", "trait-style", "category-use", "expected-rating")


@dataclass(frozen=True, eq=False)
class Pictures:
    charts: dict[str, Chart]
    facts: str


def pictures(draw: Draw, style: int, room: float) -> Pictures:
    sample = draw.sample
    charts = (
        plots.answers_by_style.chart(sample, style),
        plots.traits_and_styles.chart(sample, style, room),
        plots.group_answers.chart(sample),
        plots.style_ratings.chart(draw.design, style, draw.seed),
    )
    extreme, midpoint, agree = category_use(sample.responses).persons.mean()
    middle = f", {midpoint:.0%} are the midpoint" if draw.design.n_categories % 2 else ""
    return Pictures(
        {one.plot.name: one.placed(height=32) for one in charts},
        f"Of a person's answers, on average {extreme:.0%} are extreme{middle} and {agree:.0%} agree.",
    )


def data_tab(page: StylesPage) -> Any:
    def found() -> Result[Pictures]:
        return page.compute("pictures", pictures, page.draw, page.state.shown - 1, page.room, label="Sample")

    def figure(name: str) -> Any:
        def view() -> Chart:
            result: Any = found()
            return shown(replace(result, value=result.value and result.value.charts[name]), name)

        return chart(page, view)

    return [
        html(lambda: found().show(lambda value: text(value.facts))),
        style_chooser(page),
        grid(map(figure, _NAMES), widths="repeat(2, minmax(0, 1fr))"),
    ]
