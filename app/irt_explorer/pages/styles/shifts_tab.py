"""The Shifts and weights tab: every model's persons and styles, in one currency."""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from irt_explorer.pages.simulation.views import MOST_POINTS, measure_table, model_rows, small_multiples
from irt_explorer.pages.simulation.work import Fitted, Outcome
from irt_explorer.pages.styles.axes import style_axis
from irt_explorer.pages.styles.weights import NO_WEIGHTS, true_weights, weights_chart
from irt_explorer.plots.palette import TRUTH, Style, swatch
from irt_explorer.plots.plot import Drawn
from irt_explorer.plots.series import diagonal, points
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, columns, empty, stack, tag, text
from irt_explorer.ui.settings import options_of
from irt_explorer.ui.tables import table, table_row
from irtcore.arrays import Floats
from irtcore.errors import ModelError

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles


@dataclass(frozen=True, eq=False)
class Shifts:
    """Both are (person, threshold)."""

    true: Floats
    estimated: Floats


def shifts_of(fitted: Fitted) -> Shifts:
    if fitted.sample.design.entry.shifts == "tree" or getattr(fitted.fit.model, "shifts", None) == "tree":
        raise ModelError("A response tree has no threshold shifts.")
    estimated = fitted.fit.shifts().head(MOST_POINTS)
    return Shifts(fitted.sample.persons[estimated.columns].head(MOST_POINTS).to_numpy(), estimated.to_numpy())


def _shift_series(at: int, shifts: Shifts, style: Style) -> Drawn:
    if at >= shifts.true.shape[1]:
        return None
    return points(shifts.true[:, at], shifts.estimated[:, at], style, 4, fill_alpha=0.45)


def shift_headings(n_categories: int) -> dict[str, str]:
    each = {f"shift_{k}_correlation": f"r of δ{k}" for k in range(1, n_categories)}
    return {**each, "shift_correlation": "Mean r", "shift_rmse": "RMSE"}


def _weight_cells(at: int, count: int, weights: Floats | None) -> list[float]:
    known = weights is not None and at < len(weights) and weights.shape[1] == count
    return weights[at].tolist() if weights is not None and known else [math.nan] * count


def _weights(page: "ResponseStyles", at: int, label: str) -> Content:
    count, true = page.state.design.n_categories, true_weights(page)
    cells = partial(_weight_cells, at, count)

    def of_model(outcome: Outcome) -> list[float]:
        return cells(outcome.view.weights)

    truth = tag("span", swatch(TRUTH, marker=False), TRUTH.label, class_="keyed")
    rows = [
        table_row(truth, cells(true.value), stale=true.stale),
        *model_rows(page.outcomes, of_model, count),
    ]
    title = f"Scoring weights: {label[0].lower()}{label[1:]}"
    name = f"weights-table-{at + 1}" if at else "weights-table"
    numbers = table(title, ["Answer", *map(str, range(1, count + 1))], rows, name=name)
    return columns(
        weights_chart(page, f"weights-{at + 1}", title, at, 26),
        stack(numbers),
        widths="minmax(0, 2fr) minmax(0, 3fr)",
    )


def shifts_tab(page: "ResponseStyles") -> Content:
    state = page.state
    if state.design.entry.shifts == "tree":
        return empty("There are no shifts to recover", text(NO_WEIGHTS))
    results = page.details("shifts", shifts_of)
    chooser = controls(state, "threshold", bare=True)
    true, estimated = style_axis(state, "True shift δ"), style_axis(state, "Estimated δ")
    headings = shift_headings(state.design.n_categories)
    return [
        tag("div", tag("h2", "Each person's shift of one threshold"), chooser, class_="row-title"),
        small_multiples(
            "shift",
            true,
            estimated,
            results,
            partial(_shift_series, state.threshold - 1),
            diagonal(-20, 20),
            25,
        ),
        measure_table(
            "Recovery of the shifts", "shift-table", headings, page.outcomes, lambda one: one.fitted.measures
        ),
        text("A dash: the shift does not vary, in truth or in the model.", muted=True),
        [_weights(page, shown - 1, label) for shown, label in options_of(state.param.shown).items()],
        text(
            "The weights are what one SD of the style adds to each category's logit, centred at 0. "
            "Dimensions that a model does not name are rotated toward the true styles.",
            muted=True,
        ),
    ]
