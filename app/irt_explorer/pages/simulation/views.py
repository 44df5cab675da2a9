"""Views with a row or a panel for each model."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

from markupsafe import Markup

from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, named, switch
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import Style, model_label, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, tag, text
from irt_explorer.ui.tables import number, table, table_row
from irtcore.results.measures import MEASURES

T = TypeVar("T")
U = TypeVar("U")

MEASURES_KEY = text(
    "A bias is the mean error and an RMSE the typical one: nearer 0 is better. For r and the true "
    "reliability, higher is better. The claimed reliability should match the true one.",
    muted=True,
)


def reason(result: Result[Any]) -> str | None:
    """Return why a result has no value, unless it is still on its way."""
    return result.error or ("Cancelled." if result.cancelled else None)


def ramp() -> Markup:
    """Return the run of `shades` from low to high, for a legend."""
    colors = ", ".join(shades(range(5), 0, 4))
    return tag("span", class_="ramp", style=f"background: linear-gradient(to right, {colors})")


def part(results: Mapping[str, Result[T]], of: Callable[[T], U | None]) -> dict[str, Result[U]]:
    """Return the results with a part of each value in its place."""
    some: dict[str, Any] = dict(results)
    return {
        model: replace(one, value=None if one.value is None else of(one.value)) for model, one in some.items()
    }


def shown(result: Result[Chart], name: str) -> Chart:
    """Return a chart that a worker made, under this name and dimmed while stale, or why there is none."""
    if result.value is None:
        return Chart(Plot(name, "", Axis("", 0, 1), Axis("", 0, 1)), message=reason(result) or "Computing…")
    drawn = result.value.placed(name=name)
    return replace(drawn, series=tuple(result.series(lambda one: one.series))) if result.stale else drawn


def merged(results: Mapping[str, Result[Chart]], name: str) -> Chart:
    """Return the models' charts as one. What they share, such as the truth, is drawn once."""
    ready = [one for one in results.values() if one.value]
    if not ready:
        return shown(next(iter(results.values()), Result(error="Choose a model to fit.")), name)
    series: dict[str, Series] = {}
    for result in ready:
        for one in shown(result, name).series:
            if one.key not in series or series[one.key].stale:
                series[one.key] = one
    return replace(shown(min(ready, key=lambda one: one.stale), name), series=tuple(series.values()))


def by_style(
    results: Mapping[str, Result[T]],
    draw: Callable[[dict[Style, T | None]], Chart],
    styles: Mapping[str, Style],
) -> Chart:
    """Return one chart of all models' values."""
    return with_stale(draw({styles[model]: one.value for model, one in results.items()}), results, styles)


def with_stale(drawn: Chart, results: Mapping[str, Result[Any]], styles: Mapping[str, Style]) -> Chart:
    """Dim each model's series while it is stale, and a series that is no model's own while any is."""
    stale = {styles[model].color: one.stale and one.value is not None for model, one in results.items()}
    if not any(stale.values()):
        return drawn
    series = (replace(one, stale=stale.get(one.style.color, not one.on_drag)) for one in drawn.series)
    return replace(drawn, series=tuple(series))


def spread(page: Page, name: str, results: Callable[[], Mapping[str, Result[Chart]]]) -> Any:
    """Return each model's own chart, side by side and named "<name>-<model>"."""

    def charts() -> Mapping[str, Result[Chart]]:
        return page.once(f"multiples {name}", results)

    def view(model: str) -> Chart:
        return replace(shown(charts()[model], f"{name}-{model}"), legend=False)

    figure = cache(lambda model: chart(page, partial(view, model)))
    return named(page, name, switch(lambda: list(charts()), partial(map, figure), into=grid(least=10)))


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
    pinned: Mapping[str, Mapping[str, float]] | None = None,
) -> Markup:
    """Return models by measures. `headings` gives the measures in order, each with its column's heading.

    `pinned` has earlier measures by model, which stand in brackets beside the present ones.
    """

    def cells(model: str, value: T) -> Iterator[Any]:
        now, before = measures(value), (pinned or {}).get(model)
        for measure in headings:
            found = now.get(measure, math.nan)
            if before is None:
                yield found
            else:
                earlier = tag("span", f"({number(before.get(measure, math.nan))})", class_="muted")
                yield tag("span", number(found), " ", earlier, class_="paired")

    rows = [
        row
        for model, result in results.items()
        for row in model_rows({model: result}, partial(cells, model), len(headings), remark)
    ]
    helps = [None, *(MEASURES[measure].help if measure in MEASURES else None for measure in headings)]
    return tag("div", table(caption, ["", *headings.values()], rows, helps, name), class_="measures")
