"""What is drawn in a plot. Each series is one Bokeh glyph with its own data source.

Every function here takes the options of `series`. Any other keyword is a property of the glyph, and an
array among them gives one value for each point. Give data as they are: `dodge` moves them aside in the
picture only, so that the hover text and the table keep the true values.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irt_explorer.plots.palette import GUIDE, INK, TRUTH, Style, swatch

Properties = dict[str, Any]

_ENLARGED = {"diamond": 1.3, "star": 1.4}
"""At one size these markers would look much smaller than the others."""


@dataclass(frozen=True, eq=False)
class Series:
    glyph: str
    style: Style
    properties: Mapping[str, Any]
    columns: Mapping[str, Any]
    """The properties that vary from point to point."""
    key: str
    legend: tuple[tuple[str, str], ...] = ()
    """Pairs of a label and its swatch."""
    hover: Mapping[str, Any] = field(default_factory=dict)
    """Further columns, for the hover text and the table. One named "x" or "y" is the true value there."""
    stale: bool = False
    on_click: Callable[[int], object] | None = None
    on_drag: Callable[..., object] | None = None
    """It gets the new x. Of several vertical lines, it first gets the position of the one dragged."""
    pointed: bool = False
    """Whether pointing at a point with the mouse counts as a click on it."""
    aid: bool = False
    """Whether it only helps the eye, and so has no hover text and no rows in the table."""


def _column(values: Any, length: int) -> Any:
    array = np.asarray(values) if np.ndim(values) else np.full(length, values)
    return array if array.dtype.kind in "fiu" else [str(one) for one in array.tolist()]


def _varies(name: str, value: Any) -> bool:
    """NaN can travel only in a column."""
    if isinstance(value, float):
        return not math.isfinite(value)
    return name != "line_dash" and not isinstance(value, str) and np.ndim(value) > 0


def series(
    glyph: str,
    style: Style,
    /,
    *,
    key: str | None = None,
    legend: bool = True,
    hover: Mapping[str, ArrayLike] | None = None,
    on_click: Callable[[int], object] | None = None,
    dodge: ArrayLike | None = None,
    dodge_y: ArrayLike | None = None,
    aid: bool = False,
    **properties: Any,
) -> Series:
    """Return any Bokeh glyph. `key` tells it from others of its label; `on_click` gets a point's position.

    `dodge` and `dodge_y` are added to the positions drawn: one number, or one for each point as jitter.
    """
    for axis, aside in (("x", dodge), ("y", dodge_y)):
        for name in (axis, f"{axis}0", f"{axis}1"):
            if aside is not None and name in properties:
                hover = {name: properties[name], **(hover or {})}
                properties[name] = np.add(properties[name], aside)
    varying = {name for name, value in properties.items() if _varies(name, value)}
    length = max((np.size(properties[name]) for name in varying), default=0)
    kind = {"line": glyph in ("Line", "MultiLine", "Segment", "HSpan", "VSpan"), "marker": glyph == "Scatter"}
    entry = style.label, swatch(style, **kind, area=not any(kind.values()))
    return Series(
        glyph,
        style,
        {name: value for name, value in properties.items() if name not in varying},
        {name: _column(value, length) for name, value in properties.items() if name in varying},
        key or f"{glyph} {style.label}",
        (entry,) if legend and style.label else (),
        {name: _column(values, length) for name, values in (hover or {}).items()},
        on_click=on_click,
        aid=aid,
    )


def _stroke(style: Style) -> Properties:
    return {"line_color": style.color, "line_width": style.width, "line_dash": list(style.dash)}


def line(x: ArrayLike, y: ArrayLike, style: Style, **options: Any) -> Series:
    """Return a curve. NaN breaks it, so one series can hold several curves."""
    return series("Line", style, x=x, y=y, **{"line_join": "round", **_stroke(style), **options})


def points(x: ArrayLike, y: ArrayLike, style: Style, size: Any = 7, **options: Any) -> Series:
    """Return points. Those beyond fixed axes are marked at the edge."""
    look: Properties = {
        "marker": style.marker,
        "fill_color": style.color,
        "fill_alpha": 0.9,
        "line_color": None,
    }
    size = size if "marker" in options else size * _ENLARGED.get(style.marker, 1)
    return series("Scatter", style, x=np.atleast_1d(x), y=np.atleast_1d(y), size=size, **look | options)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, style: Style, **options: Any) -> Series:
    look: Properties = {"fill_color": style.color, "fill_alpha": 0.16, "legend": False}
    return series("VArea", style, x=x, y1=low, y2=high, **look | options)


def bars(x: ArrayLike, top: ArrayLike, style: Style, width: Any = 0.8, **options: Any) -> Series:
    look: Properties = {"fill_color": style.color, "line_color": None, "bottom": 0}
    return series("VBar", style, x=np.atleast_1d(x), top=np.atleast_1d(top), width=width, **look | options)


def segments(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, style: Style, **options: Any
) -> Series:
    """Return straight lines, such as error bars."""
    ends = np.broadcast_arrays(np.atleast_1d(x0), y0, x1, y1)
    look = {**_stroke(style), "line_dash": [], "legend": False, **options}
    return series("Segment", style, x0=ends[0], y0=ends[1], x1=ends[2], y1=ends[3], **look)


def labels(x: ArrayLike, y: ArrayLike, text: Sequence[str], color: Any = INK, **options: Any) -> Series:
    look: Properties = {
        "text_color": color,
        "text_align": "center",
        "text_baseline": "bottom",
        "y_offset": -3,
    }
    x, y = np.broadcast_arrays(np.atleast_1d(x), y)
    return series("Text", Style(""), x=x, y=y, text=list(text), aid=True, **look | options)


def rule(
    *, x: ArrayLike | None = None, y: ArrayLike | None = None, style: Style = GUIDE, **options: Any
) -> Series:
    """Return lines across the whole plot, at the given x or else y."""
    glyph, name, at = ("HSpan", "y", y) if x is None else ("VSpan", "x", x)
    return series(
        glyph, style, **{name: np.ravel(np.array(at)), **_stroke(style), "legend": False, **options}
    )


def diagonal(low: float, high: float, **options: Any) -> Series:
    """Return the line on which an estimate equals the truth."""
    return line([low, high], [low, high], TRUTH, **{"line_width": 2, "legend": False, "aid": True, **options})


def cells(codes: ArrayLike, styles: Mapping[int, Style], **named: Sequence[object]) -> Series:
    """Return a matrix of codes as coloured cells, centred at x = column + 1 and y = row + 1.

    `x` and `y` may name the columns and the rows, for the table.
    """
    matrix = np.asarray(codes)
    image, names = np.zeros(matrix.shape, "<u4"), np.empty(matrix.shape, object)
    for value, style in styles.items():
        image[matrix == value] = int.from_bytes(bytes.fromhex(style.color[1:] + "ff"), "little")
        names[matrix == value] = style.label
    place = {"x": 0.5, "y": 0.5, "dw": matrix.shape[1], "dh": matrix.shape[0]}
    legend = tuple((style.label, swatch(style, False, False, True)) for style in styles.values())
    return Series(
        "ImageRGBA", Style(""), place, {"image": [image]}, "cells", legend, {"cells": names, **named}
    )


def handle(x: float, style: Style, on_drag: Callable[[float], object]) -> Series:
    """Return a vertical line that can be dragged. Give what it sets a slider too, for the keyboard."""
    properties = {"location": float(x), **_stroke(style)}
    return Series("Span", style, properties, {}, f"Span {style.label}", on_drag=on_drag)
