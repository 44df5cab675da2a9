"""The Shifts and weights tab: every model's persons and styles, in one currency."""

import math
from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import grid, html, named, row, switch
from irt_explorer.pages.simulation.views import measure_table, model_rows, spread
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_style_models import NO_WEIGHTS
from irt_explorer.plots.palette import TRUTH, swatch
from irt_explorer.ui.markup import Content, empty, tag, text
from irt_explorer.ui.settings import options_of
from irt_explorer.ui.tables import table, table_row
from irtcore.arrays import Floats


def _shifts(fitted: Fitted, threshold: int, room: float) -> Chart:
    known = min(threshold, fitted.sample.design.n_categories - 1)
    return plots.shift_estimates.chart(fitted.comparison, fitted.model, known, room).placed(height=25)


def shift_headings(n_categories: int) -> dict[str, str]:
    each = {f"shift_{k}_correlation": f"r of δ{k}" for k in range(1, n_categories)}
    return {**each, "shift_correlation": "Mean r", "shift_rmse": "RMSE"}


def _weights(page: StylesPage, at: int, label: str) -> Any:
    title = f"Scoring weights: {label[0].lower()}{label[1:]}"
    name = f"weights-table-{at + 1}" if at else "weights-table"

    def numbers() -> Content:
        count, true = page.state.design.n_categories, page.true_weights

        def cells(weights: Floats | None) -> list[float]:
            known = weights is not None and at < len(weights) and weights.shape[1] == count
            return weights[at].tolist() if weights is not None and known else [math.nan] * count

        truth = tag("span", swatch(TRUTH, marker=False), TRUTH.label, class_="keyed")
        rows = [
            table_row(truth, cells(true.value), stale=true.stale),
            *model_rows(page.outcomes, lambda outcome: cells(outcome.view.weights), count),
        ]
        return table(title, ["Answer", *map(str, range(1, count + 1))], rows, name=name)

    return grid(
        chart(page, lambda: page.weights_chart(f"weights-{at + 1}", at, title=title, height=26)),
        named(page, name, html(numbers)),
        widths="minmax(0, 2fr) minmax(0, 3fr)",
    )


def _recovery(page: StylesPage) -> Any:
    def measures() -> Content:
        headings, caption = shift_headings(page.state.design.n_categories), "Recovery of the shifts"
        return [
            measure_table(caption, "shift-table", headings, page.outcomes, lambda one: one.fitted.measures),
            text("A dash: the shift does not vary, in truth or in the model.", muted=True),
        ]

    return [
        row(tag("h2", "Each person's shift of one threshold"), controls(page, "threshold", bare=True)),
        spread(page, "shift", lambda: page.details("shifts", _shifts, page.state.threshold, page.room)),
        named(page, "shift-table", html(measures)),
        switch(
            lambda: list(options_of(page.state.param.shown).values()),
            lambda labels: [_weights(page, at, label) for at, label in enumerate(labels)],
        ),
        text(
            "The weights are what one SD of the style adds to each category's logit, centred at 0. "
            "Dimensions that a model does not name are rotated toward the true styles.",
            muted=True,
        ),
    ]


def shifts_tab(page: StylesPage) -> Any:
    return switch(
        lambda: page.state.design.entry.has_shifts,
        lambda has: _recovery(page) if has else empty("There are no shifts to recover", text(NO_WEIGHTS)),
        keep=True,
    )
