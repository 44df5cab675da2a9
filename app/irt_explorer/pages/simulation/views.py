"""Views with a row or a panel for each model."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from markupsafe import Markup

from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, named, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import MODEL_STYLES, model_label, shades
from irt_explorer.plots.plot import Axis, Drawn, Plot, flattened
from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, tag
from irt_explorer.ui.tables import table, table_row
from irtcore.results.measures import MEASURES

T = TypeVar("T")

MOST_POINTS = 500
"""Of a scatter plot. Persons are drawn at random, so the first so many stand for all."""


def reason(result: Result[Any]) -> str | None:
    """Return why a result has no value, unless it is still on its way."""
    return result.error or ("Cancelled." if result.cancelled else None)


def ramp() -> Markup:
    """Return the run of `shades` from low to high, for a legend."""
    colors = ", ".join(shades(range(5), 0, 4))
    return tag("span", class_="ramp", style=f"background: linear-gradient(to right, {colors})")


def overlaid(results: Mapping[str, Result[T]], draw: Callable[[T, Any], Drawn]) -> list[Series]:
    """Return every model's series for one chart. `draw` gets a value and its model's style."""
    return [one for model, result in results.items() for one in _drawn(result, draw, model)]


def _drawn(result: Result[T], draw: Callable[[T, Any], Drawn], model: str) -> list[Series]:
    return result.series(lambda value: flattened(draw(value, MODEL_STYLES[model])))


def small_multiples(
    page: Page,
    name: str,
    axes: Callable[[], tuple[Axis, Axis]],
    results: Callable[[], Mapping[str, Result[T]]],
    draw: Callable[[T, Any], Drawn],
    behind: Callable[[str], Drawn] = lambda model: None,
    height: float = 17,
) -> Any:
    """Return a chart for each model, on the same axes and named "<name>-<model>". `behind` is drawn first."""

    def view(model: str) -> Chart:
        plot, result = Plot(f"{name}-{model}", MODEL_STYLES[model].label, *axes(), height), shown()[model]
        return Chart.of(
            plot, behind(model), _drawn(result, draw, model), legend=False, message=reason(result)
        )

    def shown() -> Mapping[str, Result[T]]:
        return page.once(f"multiples {name}", results)

    figure = cache(lambda model: chart(page, partial(view, model)))
    charts = switch(lambda: list(shown()), lambda models: map(figure, models), into=grid(least=10))
    return named(page, name, charts)


def model_rows(
    results: Mapping[str, Result[T]],
    cells: Callable[[T], Iterable[Any]],
    n_cells: int,
    remark: Callable[[T], Content] = lambda _: None,
) -> list[Markup]:
    """Return a table's row for each model: its numbers, or the reason that it has none."""
    rows = []
    for model, result in results.items():
        if result.value is None:
            why = tag("td", reason(result) or "Fitting…", colspan=n_cells, class_="muted")
            rows.append(tag("tr", tag("th", model_label(model), scope="row"), why))
        else:
            heading = [model_label(model), remark(result.value)]
            rows.append(table_row(heading, cells(result.value), stale=result.stale))
    return rows


def measure_table(
    caption: str,
    name: str,
    headings: Mapping[str, str],
    results: Mapping[str, Result[T]],
    measures: Callable[[T], Mapping[str, float]],
    remark: Callable[[T], Content] = lambda _: None,
) -> Markup:
    """Return models by measures. `headings` gives the measures in order, each with its column's heading."""
    rows = model_rows(
        results,
        lambda value: [measures(value).get(measure, float("nan")) for measure in headings],
        len(headings),
        remark,
    )
    helps = [None, *(MEASURES[measure].help if measure in MEASURES else None for measure in headings)]
    return tag("div", table(caption, ["", *headings.values()], rows, helps, name), class_="measures")
