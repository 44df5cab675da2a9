"""The Groups tab: the true difference between the groups, and each model's estimate of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import button
from irt_explorer.components.layout import grid, html, named, row, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.script import GROUP_HEADINGS
from irt_explorer.pages.simulation.views import by_style, measure_table, merged, part
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_differences import difference_measures, difference_rows
from irt_explorer.ui.markup import empty, text


@dataclass(frozen=True, eq=False)
class GroupEstimates:
    measures: Mapping[str, float]
    means: Chart


def group_estimates(fitted: Fitted) -> GroupEstimates:
    comparison = fitted.comparison
    return GroupEstimates(difference_measures(comparison, fitted.model), plots.group_means.chart(comparison))


def groups_tab(page: SimulationPage, what: str, offers: Mapping[str, Mapping[str, Any]]) -> Any:
    """Return the tab. `what` is measured. With one group, each offer is a button that sets a second."""

    def offer(label: str) -> Any:
        return button(page, label, lambda: page.state.param.update(**offers[label]))

    def build(alone: bool) -> Any:
        invitation = empty(
            "There is one group", text("Add a second, and see what becomes of the difference.")
        )
        return [invitation, row(map(offer, offers))] if alone else _comparison(page, what)

    return switch(lambda: page.state.design.group_count == 1, build, keep=True)


def _comparison(page: SimulationPage, what: str) -> Any:
    def results() -> dict[str, Result[GroupEstimates]]:
        return page.once("groups", lambda: page.details("groups", _once_grouped, pace="slow"))

    def gaps() -> Chart:
        return by_style(
            part(results(), lambda one: one.measures), lambda rows: difference_rows(rows, what), page.styles
        )

    def means() -> Chart:
        return merged(part(results(), lambda one: one.means), "group-means")

    caption = "The difference under each model"
    table = html(
        lambda: measure_table(caption, "gap-table", GROUP_HEADINGS, results(), lambda one: one.measures)
    )
    return [
        grid(chart(page, gaps), chart(page, means), widths="minmax(0, 3fr) minmax(0, 2fr)"),
        named(page, "gap-table", table),
    ]


def _once_grouped(fitted: Fitted) -> GroupEstimates | None:
    """A fit of one group is still shown for a moment after a second has been added."""
    return group_estimates(fitted) if len(fitted.sample.groups) > 1 else None
