"""A plot on a page: its HTML, its data as the browser takes them, and its data as a table."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from irt_explorer.plots.plot import Drawn, Plot, flattened, glyph_properties, with_edge_marks
from irt_explorer.plots.series import Series
from irt_explorer.ui.frame import Download, current_frame
from irt_explorer.ui.markup import Content, tag

if TYPE_CHECKING:
    import pandas as pd

_POSITIONS = ("x", "y", "x0", "y0", "x1", "y1", "y2", "bottom", "top", "left", "right")


@dataclass(frozen=True, eq=False)
class Chart:
    plot: Plot
    series: Sequence[Series]
    encoded: dict[str, Any]


def _encoded(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return base64.b64encode(values.astype("<f4").tobytes()).decode()
    if len(values) and isinstance(values[0], np.ndarray):
        return {"image": base64.b64encode(values[0].tobytes()).decode(), "shape": values[0].shape}
    return values


def _listener(key: str, callback: Callable[[Any], object] | None, kind: type) -> str | None:
    def receive(value: Any) -> None:
        if callback:
            callback(kind(value))

    return current_frame().register(key, receive) if callback else None


def _message(plot: Plot, key: str, one: Series) -> dict[str, Any]:
    return {
        "glyph": one.glyph,
        "label": one.style.label,
        "properties": glyph_properties(one),
        "columns": {name: _encoded(values) for name, values in one.columns.items()},
        "hover": {name: _encoded(values) for name, values in one.hover.items() if one.glyph != "ImageRGBA"},
        "click": _listener(f"{plot.name} {key} click", one.on_click, int),
        "drag": _listener(f"{plot.name} {key} drag", one.on_drag, float),
    }


def plot_table(plot: Plot, drawn: Sequence[Series]) -> "pd.DataFrame":
    """Return the values drawn, one row for each point, with those beyond the axes as they really are."""
    import pandas as pd

    named = {"x": plot.x.label or "x", "y": plot.y.label or "y"}
    tables = []
    for one in drawn:
        if one.glyph == "ImageRGBA":
            return pd.DataFrame(one.hover["cells"]).rename(columns=lambda position: position + 1)
        if one.style.label and one.columns:
            values = {named.get(name, name): one.columns[name] for name in _POSITIONS if name in one.columns}
            ticks = {
                f"{named[name]} label": [dict(axis.ticks).get(round(at)) for at in one.columns[name]]
                for name, axis in (("x", plot.x), ("y", plot.y))
                if axis.named and axis.ticks and name in one.columns and np.isfinite(one.columns[name]).all()
            }
            tables.append(pd.DataFrame({"series": one.style.label, **values, **ticks, **one.hover}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"series": []})


def legend_of(*drawn: Drawn) -> Markup:
    """Return the legend of some series: under their chart, or once for several charts."""
    entries: dict[str, str] = {}
    for one in flattened(drawn):
        for label, picture in one.legend:
            entries.setdefault(label, picture)
    keyed = [tag("span", picture, label, class_="keyed") for label, picture in entries.items()]
    return tag("div", keyed, class_="legend")


def _tools(title: str, csv: str) -> Markup:
    actions = {"PNG": {"data_save": "png"}, "SVG": {"data_save": "svg"}, "CSV": {"data_press": csv}}
    buttons = [
        tag("button", kind, type="button", aria_label=f"Save {title} as {kind}", **action)
        for kind, action in actions.items()
    ]
    return tag("span", buttons, class_="tools")


def chart(
    plot: Plot,
    *drawn: Drawn,
    legend: bool = True,
    title: Content = None,
    message: str | None = None,
) -> Markup:
    """Return a plot with these series, later ones on top. A `message` over it says why it is empty."""
    frame = current_frame()
    given = list(flattened(drawn))
    encoded: dict[str, Any] = {}
    stale = []
    for one in with_edge_marks(plot, given):
        key = one.key
        while key in encoded:
            key += "'"
        encoded[key] = _message(plot, key, one)
        stale += [key] if one.stale else []
    frame.charts[plot.name] = Chart(plot, given, {"series": encoded, "stale": stale})

    def table() -> "pd.DataFrame":
        return plot_table(plot, given)

    csv = frame.register(f"{plot.name} CSV", lambda _: Download("CSV", f"{plot.name}.csv", table))
    tools = frame.remembered((csv, plot.title), lambda: _tools(plot.title, csv))
    return tag(
        "figure",
        tag("figcaption", tag("span", title or plot.title), tools),
        tag("div", class_="canvas", data_chart=plot.name, role="img", aria_label=plot.title),
        legend_of(given) if legend else None,
        message and tag("p", message, class_="overlay", role="status"),
        class_="chart",
        style=f"--height: {plot.height}vh",
        data_key=plot.name,
        data_name=plot.name,
    )
