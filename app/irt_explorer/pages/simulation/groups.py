"""The Groups tab: the true gap between the groups, and each model's estimate of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from irt_explorer.components.charts import chart
from irt_explorer.components.controls import button
from irt_explorer.components.layout import grid, html, named, row, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import measure_table, overlaid
from irt_explorer.pages.simulation.work import Draw, Fitted
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import MODEL_STYLES, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import line, points, rule, segments
from irt_explorer.ui.markup import empty, text
from irtcore.arrays import Floats
from irtcore.results.recovery import gap_measures

_HEADINGS = {
    "gap_true": "True gap",
    "gap": "Estimated gap",
    "gap_se": "Its standard error",
    "gap_bias": "Bias",
}
_LIMIT = 2.2


@dataclass(frozen=True, eq=False)
class GroupEstimates:
    model: str
    measures: Mapping[str, float]
    means: Floats
    """In the truth's units, with NaN for a group that the fit lacks."""


def group_estimates(fitted: Fitted) -> GroupEstimates:
    sample, unit = fitted.sample, fitted.comparison.estimates(fitted.model).units[0]
    means = fitted.fit.groups["mean"].reindex(sample.groups.index).to_numpy() / unit
    return GroupEstimates(fitted.model, gap_measures(sample, fitted.fit, unit, intervals=True), means)


def true_means(draw: Draw) -> Floats:
    return draw.sample.groups["mean"].to_numpy()


def _gap_series(order: list[str], estimates: GroupEstimates, style: Style) -> Drawn:
    place, gap = order.index(estimates.model), estimates.measures.get("gap", np.nan)
    reach = 1.96 * estimates.measures.get("gap_se", np.nan)
    return [segments(gap - reach, place, gap + reach, place, style), points(gap, place, style, size=11)]


def _mean_series(means: Floats, style: Style) -> Drawn:
    places = np.arange(len(means))
    return [line(places, means, style), points(places, means, style, size=9, legend=False)]


def groups_tab(page: SimulationPage, what: str, offers: Mapping[str, Mapping[str, Any]]) -> Any:
    """Return the tab. `what` is measured. With one group, each offer is a button that sets a second."""

    def offer(label: str) -> Any:
        return button(page, label, lambda: page.state.param.update(**offers[label]))

    def build(alone: bool) -> Any:
        invitation = empty("There is one group", text("Add a second, and see what becomes of the gap."))
        return [invitation, row(map(offer, offers))] if alone else _comparison(page, what)

    return switch(lambda: page.state.design.group_count == 1, build, keep=True)


def _comparison(page: SimulationPage, what: str) -> Any:
    def results() -> dict[str, Result[GroupEstimates]]:
        return page.details("groups", group_estimates, pace="slow")

    def truth() -> Result[Floats]:
        return page.compute("true means", true_means, page.draw, pace="exact")

    def height() -> float:
        return max(36, 3 * len(page.models))

    def gaps() -> Chart:
        plot = Plot(
            "group-gap",
            "The gap, with its 95% interval. Grey is the truth",
            Axis(f"Last group minus first, in mean {what} (logits)", -_LIMIT, _LIMIT),
            Axis.of("", [MODEL_STYLES[model].label for model in page.models], downward=True),
            height(),
        )
        true = truth().series(
            lambda means: rule(x=means[-1] - means[0], style=TRUTH.named("True gap"), legend=True)
        )
        return Chart.of(plot, true, overlaid(results(), partial(_gap_series, page.models)), legend=False)

    def means() -> Chart:
        names = page.state.design.group_labels
        plot = Plot(
            "group-means",
            "Each group's mean, with the first at 0",
            Axis.of("Group", names, slanted=len(names) > 6),
            Axis(f"Mean {what} (logits)", -_LIMIT, _LIMIT),
            height(),
        )
        true = truth().series(lambda means: line(np.arange(len(means)), means, TRUTH))
        return Chart.of(
            plot, true, overlaid(results(), lambda one, style: _mean_series(one.means, style)), legend=False
        )

    caption = "The gap under each model"
    table = html(lambda: measure_table(caption, "gap-table", _HEADINGS, results(), lambda one: one.measures))
    return [
        grid(chart(page, gaps), chart(page, means), widths="minmax(0, 3fr) minmax(0, 2fr)"),
        named(page, "gap-table", table),
    ]
