"""The Information tab: the precision that each treatment claims, and the one that it has."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart, legend_of
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, named
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import by_style, measure_table, merged, part, shown, spread
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_score_recovery import honesty_rows
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.series import line
from irt_explorer.ui.markup import Content
from irtcore.comparing.distortions import YARDSTICK
from irtcore.results.binned_errors import real_over_claimed

HEADINGS = {
    "reliability_claimed": "Claimed reliability",
    "reliability_true": "True reliability",
    "ability_coverage": "Coverage of 95% intervals",
    "ability_variance": "Variance of the estimates",
}
_KEY = (
    TRUTH.named("Real error (RMSE) of the persons with that estimate"),
    Style("Claimed, in the treatment's colour"),
)


@dataclass(frozen=True, eq=False)
class Precision:
    information: Chart
    standard_errors: Chart
    errors: Chart
    ratio: float
    measures: Mapping[str, float]


def precision(fitted: Fitted, method: str) -> Precision:
    comparison, label = fitted.comparison, fitted.model
    return Precision(
        plots.fitted_information.chart(comparison),
        plots.standard_errors.chart(comparison, method),
        plots.claimed_errors.chart(comparison, label, method),
        real_over_claimed(comparison.estimates(label, method)),
        comparison.measures(label, method),
    )


def information_tab(page: Any) -> Any:
    def results() -> dict[str, Result[Precision]]:
        return page.once("information", lambda: page.details("information", precision, page.state.score))

    def charts(name: str) -> dict[str, Result[Chart]]:
        return part({label: one for label, one in results().items() if label != YARDSTICK}, attrgetter(name))

    def truth(errors: bool) -> Result[Chart]:
        given = plots.true_information.chart, page.state.design, errors
        return page.compute(
            f"true {'errors' if errors else 'information'}", *given, label="Information", pace="exact"
        )

    def claimed(name: str, own: str, errors: bool) -> Chart:
        drawn = merged({"": truth(errors), **charts(own)}, name)
        return drawn if errors else drawn.placed(title="The information that is claimed")

    def ratios() -> Chart:
        return by_style(part(results(), attrgetter("ratio")), honesty_rows, page.styles)

    def table() -> Content:
        return measure_table("Precision", "reliability-table", HEADINGS, results(), attrgetter("measures"))

    return [
        grid(chart(page, lambda: shown(truth(False), "test-information")), chart(page, ratios)),
        spread(page, "error", partial(charts, "errors")),
        legend_of([line([], [], style) for style in _KEY]),
        grid(
            controls(page, "score"),
            named(page, "reliability-table", html(table)),
            widths="14rem minmax(0, 1fr)",
        ),
        grid(
            chart(page, partial(claimed, "claimed-information", "information", False)),
            chart(page, partial(claimed, "standard-error", "standard_errors", True)),
        ),
    ]
