"""A chart as HoloViews elements. This is the only module of the plots that imports HoloViews."""

import re
from collections.abc import Sequence
from importlib import import_module
from textwrap import fill
from threading import RLock
from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.document import Document
from bokeh.models import NumeralTickFormatter
from holoviews.core.util import dimension_sanitizer

from irt_explorer.plots.palette import MUTED
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series
from irt_explorer.plots.tidy import axis_names, values_of

if TYPE_CHECKING:
    from irt_explorer.plots.description import Chart

DRAWING = RLock()
"""HoloViews keeps all options in one store, which two threads must not change at once."""

_WIDTH = 620
_PIXELS_PER_PERCENT = 8
_KEY_CHARACTERS = 76
_ELEMENTS = {
    "Line": (hv.Curve, ("x",), ("y",)),
    "Scatter": (hv.Scatter, ("x",), ("y",)),
    "VArea": (hv.Area, ("x",), ("y1", "y2")),
    "VBar": (hv.Rectangles, ("x0", "y0", "x1", "y1"), ()),
    "Segment": (hv.Segments, ("x0", "y0", "x1", "y1"), ()),
    "Text": (hv.Labels, ("x", "y"), ("text",)),
    "HSpan": (hv.HLines, ("y",), ()),
    "VSpan": (hv.VLines, ("x",), ()),
    "Span": (hv.VLines, ("x",), ()),
}
"""For each glyph: its element, and the properties that are its key and value dimensions."""
_AXIS = {
    "axis_label_text_font_style": "normal",
    "axis_line_color": None,
    "major_tick_line_color": None,
    "major_tick_out": 0,
    "minor_tick_line_color": None,
}
_OFFSETS = ("x_offset", "y_offset")
_MAIN_COLOR = {"Line": "line_color", "Segment": "line_color", "Scatter": "fill_color", "VBar": "fill_color"}

if not hv.Store.loaded_backends():
    hv.extension("bokeh", logo=False)
import_module("holoviews.plotting.bokeh")  # The user may have chosen another backend.


def layout_of(charts: Sequence["Chart"]) -> Any:
    """Return one chart as an `Overlay`, and several as a `Layout` of two columns."""
    overlays = [overlay_of(chart) for chart in charts]
    return overlays[0] if len(overlays) == 1 else hv.Layout(overlays).cols(2)


def overlay_of(chart: "Chart", responsive: bool = False, tools: bool = True) -> Any:
    plot, key = chart.plot, chart.key if chart.legend else {}
    parts = []
    for one in chart.layers.values():
        if one.glyph == "ImageRGBA":
            parts += _cells(plot, one, bool(key))
        elif all(len(column) for column in one.columns.values()):
            # A line that is not in the key itself joins the markers of its label there.
            keyed = one.style.label in key and (bool(one.legend) or one.glyph == "Line")
            parts.append(_element(plot, one, keyed))
    if chart.message or not parts:
        parts.append(_message(plot, chart.message or ""))
    # An overlay takes these from its elements, so they last when it is overlaid with something else.
    frame = _frame(plot, list(key), responsive)
    first, options = parts[0]
    allowed = hv.Store.options(backend="bokeh")[type(first).__name__].groups["plot"].allowed_keywords
    parts[0] = first, {name: value for name, value in frame.items() if name in allowed} | options
    common: dict[str, Any] = {"backend": "bokeh", "axiswise": True} | ({} if tools else {"default_tools": []})
    with DRAWING:
        elements = [element.opts(**common, **options) for element, options in parts]
        return hv.Overlay(elements).opts(**common, **frame, show_legend=bool(key))


def rendered(overlay: Any) -> Any:
    """Return the Bokeh figure. `hv.render` would change the document of whichever visitor is being served."""
    with DRAWING:
        # Only in this mode does HoloViews use the document that it is given.
        figure = hv.renderer("bokeh").instance(mode="server").get_plot(overlay, doc=Document()).state
    # WebGL gains nothing for so few points, and needs a bundle of its own.
    figure.update(output_backend="canvas", toolbar_location=None)
    return figure


def _plain(text: str) -> str:
    """Return text that Bokeh does not take for TeX: an invisible character parts each delimiter."""
    return re.sub(r"(\$(?=\$)|\\(?=[\[(]))", "\\1\u2060", text)


def _frame(plot: Plot, key: Sequence[str], responsive: bool) -> dict[str, Any]:
    longest = max(map(len, key), default=0) + 7
    options: dict[str, Any] = {
        "title": _plain(plot.title).replace("{", "{{").replace("}", "}}"),
        **({"responsive": True} if responsive else {"width": _WIDTH}),
        "frame_height": round(_PIXELS_PER_PERCENT * plot.height),
        "show_grid": True,
        "gridstyle": {"grid_line_color": MUTED, "grid_line_alpha": 0.12},
        "toolbar": "right",
        "autohide_toolbar": True,
        "active_tools": [],  # So that the wheel and a swipe scroll the page.
        "fontsize": {"title": "10.5pt", "labels": "10pt", "ticks": "9pt", "legend": "9pt"},
        "legend_position": "bottom",
        "legend_cols": max(1, min(len(key), _KEY_CHARACTERS // longest)),
        "legend_opts": {
            "border_line_color": None,
            "padding": 0,
            "margin": 4,
            "spacing": 9,
            "glyph_width": 26,
            "glyph_height": 14,
            "label_height": 14,
            "location": "top_left",
        },
        "backend_opts": {f"{axis}axis.{name}": value for axis in "xy" for name, value in _AXIS.items()},
    }
    return options | _axis("x", plot.x) | _axis("y", plot.y)


def _axis(name: str, axis: Axis) -> dict[str, Any]:
    options: dict[str, Any] = {f"{name}label": _plain(axis.label)}
    if axis.low is not None and axis.high is not None:
        options[f"{name}lim"] = tuple(sorted((axis.low, axis.high)))
        options[f"invert_{name}axis"] = bool(axis.high < axis.low)
    elif axis.low is not None or axis.high is not None:
        options[f"{name}lim"] = (axis.low, axis.high)
    if axis.ticks:
        options[f"{name}ticks"] = [(at, _plain(label)) for at, label in axis.ticks]
    if axis.percent:
        options[f"{name}formatter"] = NumeralTickFormatter(format="0[.]0%")
    if axis.slanted:
        options[f"{name}rotation"] = 40
    return options


def _geometry(one: Series) -> dict[str, Any]:
    """Return a series' properties under the names that its element uses."""
    given = {**one.properties, **one.columns}
    if one.glyph == "VBar":
        x, half = given.pop("x"), np.divide(given.pop("width"), 2)
        given |= {"x0": x - half, "x1": x + half, "y0": given.pop("bottom"), "y1": given.pop("top")}
    if one.glyph == "VArea":
        given["line_color"] = None
    if one.glyph == "Span":
        given["x"] = [given.pop("location")]
    if one.glyph in _MAIN_COLOR:  # Under this name `.opts(color=...)` replaces it.
        given["color"] = given.pop(_MAIN_COLOR[one.glyph])
    if "line_dash" in given:
        given["line_dash"] = tuple(given["line_dash"]) or "solid"
    if "angle" in given:
        given["angle"] = np.degrees(given["angle"])
    return given


def _element(plot: Plot, one: Series, keyed: bool) -> tuple[Any, dict[str, Any]]:
    """Return a series' element with its options. Its dimensions are named after the axes and hover text."""
    kind, keys, values = _ELEMENTS[one.glyph]
    given, told = _geometry(one), values_of(plot, one)
    headings = dict(zip("xy", axis_names(plot), strict=True), t="Text")
    length = max(np.size(given[name]) for name in (*keys, *values))
    data: dict[str, Any] = {}
    for name in (*keys, *values):
        column, heading = np.broadcast_to(given.pop(name), length), headings[name[0]]
        if len(name) == 2:
            heading += (
                ", to" if f"{heading}, from" in data or f"{heading}, from (drawn)" in data else ", from"
            )
        if heading in told and not _same(told[heading], column):
            heading += " (drawn)"
        data[heading] = np.array([_plain(text) for text in column]) if name == "text" else column.copy()
    data |= told
    options: dict[str, Any] = {"show_legend": keyed}
    if one.glyph == "Text":
        data |= {name: np.full(length, given.pop(name, 0)) for name in _OFFSETS}
        options |= {"hooks": [_offset_labels], "text_font_size": "9pt"}
    for name, value in given.items():
        if name in one.columns or (name == "color" and _MAIN_COLOR[one.glyph] in one.columns):
            data[name], value = np.asarray(value), hv.dim(name)
        options[name] = value
    if told and one.glyph in ("Line", "Scatter", "VBar"):
        options |= {"hover_tooltips": _tooltips(plot, one, told)}
    names = list(data)
    label = one.style.label if keyed or not one.aid else ""
    return kind(data, names[: len(keys)], names[len(keys) :], label=label, datatype=["dictionary"]), options


def _offset_labels(drawn: Any, labels: Any) -> None:
    """Move labels by pixels, for which HoloViews has no option."""
    for name in _OFFSETS:
        drawn.handles["source"].data[name] = labels.dimension_values(name)
        setattr(drawn.handles["glyph"], name, name)


def _same(true: Any, drawn: Any) -> bool:
    return true.dtype.kind in "fiu" and np.array_equal(true, drawn, equal_nan=True)


def _tooltips(plot: Plot, one: Series, told: dict[str, Any]) -> list[tuple[str, str]]:
    shares = {name for name, axis in zip(axis_names(plot), (plot.x, plot.y), strict=True) if axis.percent}
    rows = [("Series", "$name")] if one.style.label else []
    for name, column in told.items():
        form = "{0.0%}" if name in shares else "{0,0.[000]}" if column.dtype.kind in "fiu" else ""
        rows.append((name, f"@{{{dimension_sanitizer(name)}}}{form}"))
    return rows


def _cells(plot: Plot, one: Series, keyed: bool) -> list[tuple[Any, dict[str, Any]]]:
    """Return a matrix as an image, and for its key an element without points for each kind of cell."""
    [image], names, axes = one.columns["image"], one.hover["cells"], list(axis_names(plot))
    channels = image.view(np.uint8).reshape(*image.shape, 4)[::-1]
    bounds = (0.5, 0.5, image.shape[1] + 0.5, image.shape[0] + 0.5)
    parts: list[tuple[Any, dict[str, Any]]] = [(hv.RGB(channels, axes, list("RGBA"), bounds=bounds), {})]
    for label, _ in one.legend if keyed else ():
        for color in image[names == label][:1]:
            look = {"color": f"#{color.tobytes()[:3].hex()}", "marker": "square", "size": 12}
            parts.append((hv.Scatter([(np.nan, np.nan)], *axes, label=label), look))
    return parts


def _message(plot: Plot, message: str) -> tuple[Any, dict[str, Any]]:
    middle = [((axis.low or 0) + (axis.high or 0)) / 2 for axis in (plot.x, plot.y)]
    text = hv.Labels([(*middle, _plain(fill(message, 50)))], list(axis_names(plot)), "Text")
    return text, {"text_color": MUTED, "text_font_size": "10pt"}
