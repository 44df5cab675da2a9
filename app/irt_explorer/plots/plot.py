"""A plot's frame: its axes, and the Bokeh figure that they make."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

import bokeh.models
import numpy as np
from bokeh.document import Document

from irt_explorer.plots.palette import GRID, INK, MUTED
from irt_explorer.plots.series import Series, points

models: Any = bokeh.models  # Bokeh's type stubs lack many of its models.

FONT = "Inter, system-ui, Helvetica, Arial, sans-serif"

Drawn: TypeAlias = "Series | Iterable[Drawn] | None"


@dataclass(frozen=True)
class Axis:
    """Without limits an axis follows the data, so give them to every plot that follows a drag."""

    label: str
    low: float | None = None
    high: float | None = None
    ticks: tuple[tuple[float, str], ...] | None = None
    """Positions with their labels, for categories."""
    percent: bool = False
    slanted: bool = False
    """Whether the tick labels are turned, for long names."""
    named: bool = False
    """Whether a point is reported by the label of its nearest tick."""

    @staticmethod
    def of(label: str, names: Iterable[object], slanted: bool = False, downward: bool = False) -> "Axis":
        """Return an axis with the names at 0, 1, 2 and so on."""
        ticks = tuple(enumerate(map(str, names)))
        low, high = sorted((-0.5, len(ticks) - 0.5), reverse=downward)
        return Axis(label, low, high, ticks, slanted=slanted, named=True)

    def clip(self, values: Any) -> Any:
        if self.low is None or self.high is None:
            return values
        return np.clip(values, min(self.low, self.high), max(self.low, self.high))


@dataclass(frozen=True)
class Plot:
    name: str
    """Unique on its page. It names saved files, and a lesson highlights the plot by it."""
    title: str
    x: Axis
    y: Axis
    height: float = 30
    """As a percentage of the window's height."""


def _beyond(plot: Plot, one: Series) -> Series | None:
    """Return triangles at the edge that point to a series' values beyond the axes."""
    x, y = one.columns["x"], one.columns["top" if one.glyph == "VBar" else "y"]
    inner_x, inner_y = plot.x.clip(x), plot.y.clip(y)
    out_x, out_y = (1.0 * (true > inner) - (true < inner) for true, inner in ((x, inner_x), (y, inner_y)))
    [beyond] = np.nonzero(((out_x != 0) | (out_y != 0)) & ~np.isnan(x) & ~np.isnan(y))
    if not len(beyond):
        return None
    marks = points(
        _inset(plot.x, inner_x[beyond], out_x[beyond]),
        _inset(plot.y, inner_y[beyond], out_y[beyond]),
        one.style,
        size=9,
        marker="triangle",
        angle=np.arctan2(-out_x * _direction(plot.x), out_y * _direction(plot.y))[beyond],
        key=f"{one.key} beyond",
        legend=False,
        hover={name: np.asarray(values)[beyond] for name, values in {**one.hover, "x": x, "y": y}.items()},
        on_click=(click := one.on_click) and (lambda position: click(int(beyond[position]))),
    )
    return replace(marks, stale=one.stale)


def _direction(axis: Axis) -> float:
    return -1.0 if (axis.high or 0) < (axis.low or 0) else 1.0


def _inset(axis: Axis, edge: Any, outward: Any) -> Any:
    return edge - 0.025 * outward * abs((axis.high or 0) - (axis.low or 0))


def flattened(drawn: Drawn) -> Iterator[Series]:
    if isinstance(drawn, Series):
        yield drawn
    else:
        for part in drawn or ():
            yield from flattened(part)


def with_edge_marks(plot: Plot, drawn: Drawn) -> Iterator[Series]:
    for one in flattened(drawn):
        yield one
        if one.glyph in ("Scatter", "VBar") and (marks := _beyond(plot, one)):
            yield marks


def _range(axis: Axis) -> Any:
    if axis.low is None or axis.high is None:
        limits = {"start": axis.low, "end": axis.high}
        return models.DataRange1d(**{end: at for end, at in limits.items() if at is not None})
    return models.Range1d(start=axis.low, end=axis.high)


def _axis(axis: Axis) -> Any:
    drawn = models.LinearAxis(
        axis_label=axis.label or None,
        tags=["named"] if axis.named else ["percent"] if axis.percent else [],
        ticker=models.BasicTicker(desired_num_ticks=5, num_minor_ticks=0),
        axis_line_color=None,
        major_tick_line_color=None,
        major_tick_out=0,
        axis_label_standoff=4,
        axis_label_text_font=FONT,
        axis_label_text_font_style="normal",
        axis_label_text_color=MUTED,
        major_label_text_font=FONT,
        major_label_text_color=MUTED,
        major_label_orientation=0.6 if axis.slanted else "horizontal",
    )
    if axis.percent:
        drawn.formatter = models.NumeralTickFormatter(format="0[.]0%")
    if axis.ticks is not None:
        drawn.ticker = models.FixedTicker(ticks=[at for at, _ in axis.ticks])
        # As plain text, or a label between dollar signs would be taken for TeX.
        drawn.major_label_overrides = {at: models.PlainText(text=label) for at, label in axis.ticks}
    return drawn


def _figure(x: Axis, y: Axis) -> Any:
    figure = models.Plot(
        x_range=_range(x),
        y_range=_range(y),
        sizing_mode="stretch_both",
        toolbar_location=None,
        context_menu=None,
        outline_line_color="#d9dee4",
        min_border=4,
        min_border_right=10,
        min_border_top=7,
        lod_threshold=None,
    )
    for dimension, (axis, side) in enumerate(((x, "below"), (y, "left"))):
        drawn = _axis(axis)
        figure.add_layout(drawn, side)
        figure.add_layout(models.Grid(dimension=dimension, axis=drawn, grid_line_color=GRID))
    figure.add_tools(models.BoxZoomTool())
    return figure


def serialised(figure: Any) -> str:
    document = Document()
    document.add_root(figure)
    return json.dumps(document.to_json(deferred=False))


@lru_cache(maxsize=128)
def _shared_item(x: Axis, y: Axis) -> str:
    return serialised(_figure(x, y))


def figure_item(plot: Plot, known: dict[Any, str]) -> str:
    """Return the empty figure as JSON. Tick labels may come from a visitor's file: those stay in `known`."""
    axes = plot.x, plot.y
    if plot.x.ticks is None and plot.y.ticks is None:
        return _shared_item(*axes)
    if axes not in known:
        known[axes] = _shared_item.__wrapped__(*axes)
    return known[axes]


def glyph_properties(one: Series) -> Mapping[str, Any]:
    return {**one.properties, **{name: {"field": name} for name in one.columns}}


def standalone(plot: Plot, *drawn: Drawn, height: int = 320) -> Any:
    """Return a Bokeh figure that holds its data, title and legend, for a report."""
    figure = _figure(plot.x, plot.y)
    title = models.Title(text=models.PlainText(text=plot.title), text_font=FONT, text_color=INK)
    figure.update(title=title, height=height, sizing_mode="stretch_width", toolbar_location="right")
    figure.add_tools(models.ResetTool(), models.SaveTool())
    entries: dict[str, list[Any]] = {}
    for one in with_edge_marks(plot, drawn):
        hover = {
            f"hover_{at}": values for at, values in enumerate(one.hover.values()) if np.ndim(values) == 1
        }
        source = models.ColumnDataSource({**one.columns, **hover})
        renderer = figure.add_glyph(source, getattr(models, one.glyph)(**glyph_properties(one)))
        if one.glyph in ("Scatter", "Line"):
            tips = [(plot.x.label, "@x"), (plot.y.label, "@y")]
            tips += [(name, f"@{column}") for name, column in zip(one.hover, hover, strict=True)]
            figure.add_tools(models.HoverTool(renderers=[renderer], tooltips=tips, visible=False))
        if one.legend and one.style.label:
            entries.setdefault(one.style.label, []).append(renderer)
    if entries:
        items = [
            models.LegendItem(label={"value": label}, renderers=parts) for label, parts in entries.items()
        ]
        figure.add_layout(models.Legend(items=items, border_line_color=None, label_text_font=FONT), "right")
    return figure
