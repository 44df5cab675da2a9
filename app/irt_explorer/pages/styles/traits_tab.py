"""The Traits tab: the correlation between traits, true and as each model finds it."""

from typing import Any

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.controls import button
from irt_explorer.components.layout import grid, html, named, row, switch
from irt_explorer.pages.simulation.views import measure_table, spread
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.overview import style_chooser
from irt_explorer.pages.styles.view import SHADE_KEY, StylesPage
from irt_explorer.pages.styles.work import style_in
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import Content, empty, tag, text

HEADINGS = {"trait_correlation": "Estimated correlation", "trait_correlation_bias": "Bias"}


def _shared_errors(fitted: Fitted, style: int, room: float) -> Chart:
    drawn = plots.shared_errors.chart(fitted.comparison, fitted.model, style_in(fitted, style), room)
    return drawn.placed(height=36)


def _invitation(page: StylesPage) -> Any:
    return [
        empty(
            "There is one trait", text("Add a second, and see what a shared style does to their correlation.")
        ),
        row(button(page, "Add a second trait", lambda: page.state.param.update(n_traits=2))),
    ]


def _correlation(page: StylesPage) -> Any:
    def table() -> Content:
        caption = "The correlation under each model"
        return measure_table(
            caption, "correlation-table", HEADINGS, page.outcomes, lambda one: one.fitted.measures
        )

    return [
        grid(
            chart(page, lambda: page.measure_chart("trait-correlation", "trait_correlation")),
            named(page, "correlation-table", html(table)),
            widths="minmax(0, 5fr) minmax(0, 4fr)",
        ),
        row(tag("h2", "Errors that two traits share make them correlate"), style_chooser(page), SHADE_KEY),
        spread(
            page, "traits", lambda: page.details("errors", _shared_errors, page.state.shown - 1, page.room)
        ),
    ]


def traits_tab(page: StylesPage) -> Any:
    return switch(
        lambda: page.state.design.n_traits == 1,
        lambda alone: _invitation(page) if alone else _correlation(page),
        keep=True,
    )
