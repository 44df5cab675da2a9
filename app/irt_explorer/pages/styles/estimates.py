"""One figure that every model estimates, such as the gap between groups, beside its true value."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer.pages.simulation.views import overlaid
from irt_explorer.pages.simulation.work import Outcome
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import MODEL_STYLES, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import labels, points, rule, segments
from irt_explorer.ui.markup import Content
from irt_explorer.ui.tables import number

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

_GAP = Axis("Last group's trait minus first's (logits)", -1.5, 1.5)
_CORRELATION = Axis("Correlation between traits", -1, 1)
_MOST_LABELLED = 9


def _marks(models: list[str], measure: str, axis: Axis, outcome: Outcome, style: Style) -> Drawn:
    measures, place = outcome.fitted.measures, models.index(outcome.fitted.model)
    value = measures.get(measure, np.nan)
    if not np.isfinite(value):
        return None
    bias = measures[f"{measure}_bias"]
    # The figure stands on the side away from the truth, unless that is off the plot.
    side = -np.sign(value) if axis.clip(1.3 * value) != 1.3 * value else 1 if bias >= 0 else -1
    beside: dict[str, Any] = {"text_align": "left" if side > 0 else "right", "text_baseline": "middle"}
    beside |= {"x_offset": 10 * int(side), "y_offset": 0, "key": f"value {style.label}"}
    figure = labels(axis.clip(value), place, [number(value)], **beside)
    return [
        segments(value - bias, place, value, place, style),
        points(value, place, style, 11),
        figure if len(models) <= _MOST_LABELLED else None,
    ]


def _chart(
    page: "ResponseStyles", plot: Plot, measure: str, truth: float | None, heading: Content, absent: str
) -> Content:
    drawn: Drawn = (
        None
        if truth is None
        else [
            rule(x=truth, style=TRUTH),
            overlaid(page.outcomes, partial(_marks, page.models, measure, plot.x)),
        ]
    )
    return chart(plot, drawn, legend=False, title=heading, message=absent if truth is None else None)


def model_axis(page: "ResponseStyles", named: bool = True) -> Axis:
    names = [MODEL_STYLES[model].label for model in page.models] or [""]
    axis = Axis.of("", names, downward=True)
    return axis if named else Axis("", axis.low, axis.high, ())


def gap_chart(page: "ResponseStyles", name: str, y: Axis, height: float, heading: Content = None) -> Content:
    design = page.state.design
    truth = float(design.ability_means[0, -1]) if design.group_count > 1 else None
    plot = Plot(name, "The gap between the groups", _GAP, y, height)
    return _chart(page, plot, "gap", truth, heading, "There is one group. A gap in style or trait makes two.")


def correlation_chart(
    page: "ResponseStyles", name: str, y: Axis, height: float, heading: Content = None
) -> Content:
    design = page.state.design
    truth = design.trait_correlation if design.n_traits > 1 else None
    plot = Plot(name, "The correlation between traits", _CORRELATION, y, height)
    absent = "There is one trait. Add another under “Questionnaire”."
    return _chart(page, plot, "trait_correlation", truth, heading, absent)
