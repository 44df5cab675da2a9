"""The Item curves tab: one item's categories and every item's thresholds, true and as each model has them."""

from dataclasses import replace
from functools import partial
from typing import Any

from irt_explorer import plots
from irt_explorer.components.controls import controls
from irt_explorer.components.layout import row
from irt_explorer.pages.simulation.views import part, spread
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import tag


def _categories(fitted: Fitted, position: int) -> Chart:
    # While the next sample is being fitted, the item may be one that this one lacks.
    items = fitted.sample.responses.items
    return plots.category_estimates.chart(
        fitted.comparison, fitted.model, items[min(position, len(items) - 1)]
    )


def _thresholds(fitted: Fitted) -> Chart:
    return plots.threshold_estimates.chart(fitted.comparison, fitted.model).placed(height=34)


def curves_tab(page: StylesPage) -> Any:
    def choose(names: list[str], position: int) -> None:
        page.state.item = page.state.param.item.names.get(names[position], page.state.item)

    def clickable(drawn: Chart) -> Chart:
        series = (
            replace(one, on_click=partial(choose, one.hover["Item"])) if one.hover else one
            for one in drawn.series
        )
        return replace(drawn, series=tuple(series))

    return [
        row(
            tag("h2", "The answers to one item, for a person with no style. Grey is the truth"),
            controls(page, "item", bare=True),
        ),
        spread(page, "categories", lambda: page.details("categories", _categories, page.state.item - 1)),
        tag("h2", "Every item's thresholds. A click chooses the item"),
        spread(page, "thresholds", lambda: part(page.details("thresholds", _thresholds), clickable)),
    ]
