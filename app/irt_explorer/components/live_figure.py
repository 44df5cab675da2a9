"""A `Chart` drawn on one persistent Bokeh figure, in which a redraw sets only the columns that differ."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

import bokeh.models
import numpy as np
from bokeh.core.properties import field as column_named
from bokeh.core.properties import value as constant

from irt_explorer.live.visit import restructuring
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import GRID, MUTED
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series
from irt_explorer.plots.tidy import axis_names, values_of

models: Any = bokeh.models  # Bokeh's type stubs lack many of its models.

FONT = "Inter, system-ui, Helvetica, Arial, sans-serif"
USUAL_TYPE = 14
DIM_SECONDS = 0.25
"""A stale series is dimmed once nothing has replaced it for so long."""
_SIDES = ("below", "left")
_FEW = 8
"""Up to so many numbers travel as text, which saves the two websocket frames of a binary column."""


@dataclass(eq=False)
class Layer:
    renderer: Any
    look: Any
    given: dict[Any, Any] = field(default_factory=dict)
    sent: dict[str, Any] = field(default_factory=dict)
    fresh: float = 0.0
    dim: bool = False


def _equal(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.shape == second.shape and first.tobytes() == second.tobytes()
    return type(first) is type(second) and len(first) == len(second) and all(map(_same_entry, first, second))


def _same_entry(first: Any, second: Any) -> bool:
    return _equal(first, second) if isinstance(first, np.ndarray) else bool(first == second)


def _packed(values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    return values.astype("f4") if values.dtype.kind == "f" and len(values) > _FEW else values.tolist()


def _as_glyph(one: Series) -> Series:
    """Return a line that can be dragged as an ordinary glyph."""
    if one.glyph != "Span":
        return one
    look = dict(one.properties)
    return replace(one, glyph="VSpan", columns={"x": np.array([look.pop("location")])}, properties=look)


def ghosts(chart: Chart) -> dict[str, Series]:
    """Return a chart's lines, points and bars as faint copies."""
    faint = {}
    for key, one in chart.layers.items():
        if one.glyph in ("Line", "Scatter", "Segment", "VBar"):
            alphas = ("line_alpha", "fill_alpha") if one.glyph in ("Scatter", "VBar") else ("line_alpha",)
            look = {**one.properties, **dict.fromkeys(alphas, 0.22)}
            columns = {name: values for name, values in one.columns.items() if name not in alphas}
            faint[f"pinned {key}"] = Series(one.glyph, one.style, look, columns, key, aid=True)
    return faint


def _new_axis() -> Any:
    text = {"text_font": FONT, "text_color": MUTED, "text_font_style": "normal"}
    look = {f"{part}_{name}": one for part in ("axis_label", "major_label") for name, one in text.items()}
    return models.LinearAxis(
        axis_line_color=None, major_tick_line_color=None, major_tick_out=0, axis_label_standoff=4, **look
    )


class LiveFigure:
    """Zoom and hover are added in the browser, and stay there, so no model here is `syncable`."""

    def __init__(self) -> None:
        self.layers: dict[str, Layer] = {}
        self._axes: list[Any] = [None, None]
        # Nothing is ever selected or filtered, so all series share these. Each model costs a visitor 2 ms.
        self._unselected = {"selected": models.Selection(), "selection_policy": models.UnionRenderers()}
        self._unfiltered = models.AllIndices()
        self.model = models.Plot(
            toolbar=models.Toolbar(active_drag=None, syncable=False),
            toolbar_location=None,
            title=None,
            context_menu=None,
            sizing_mode="stretch_both",
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color="#d9dee4",
            min_border=4,
            min_border_right=10,
            min_border_top=7,
            lod_threshold=None,
            syncable=False,
        )
        for dimension, side in enumerate(_SIDES):
            self.model.add_layout(axis := _new_axis(), side)
            self.model.add_layout(models.Grid(dimension=dimension, axis=axis, grid_line_color=GRID))

    def draw(self, plot: Plot, series: dict[str, Series], type_size: int) -> None:
        for at, axis in enumerate((plot.x, plot.y)):
            if self._axes[at] != (axis, type_size):
                self._lay_out(at, axis, type_size)
        layers = {key: self._layer(key, plot, _as_glyph(one), type_size) for key, one in series.items()}
        if list(layers.values()) != list(self.layers.values()):
            restructuring()
            self.model.renderers = [layer.renderer for layer in layers.values()]
        self.layers = layers

    def _lay_out(self, at: int, axis: Axis, size: int) -> None:
        [drawn] = getattr(self.model, _SIDES[at])
        if drawn.major_label_overrides and not axis.ticks:  # The browser would keep the old labels.
            setattr(self.model, _SIDES[at], [drawn := _new_axis()])
            self.model.center[at].axis = drawn
        drawn.update(
            axis_label_text_font_size=f"{0.85 * size}px", major_label_text_font_size=f"{0.8 * size}px"
        )
        before, self._axes[at] = self._axes[at], (axis, size)
        if before and before[0] == axis:
            return
        restructuring()
        ticks = dict(axis.ticks or ())
        drawn.update(  # Labels are plain text, or dollar signs would start TeX.
            axis_label=models.PlainText(axis.label) if axis.label else None,
            major_label_overrides={place: models.PlainText(text) for place, text in ticks.items()},
            major_label_orientation=0.6 if axis.slanted else "horizontal",
            ticker=models.FixedTicker(ticks=list(ticks))
            if ticks
            else models.BasicTicker(desired_num_ticks=5, num_minor_ticks=0),
            formatter=models.NumeralTickFormatter(format="0[.]0%")
            if axis.percent
            else models.BasicTickFormatter(),
        )
        limits = {name: end for name, end in (("start", axis.low), ("end", axis.high)) if end is not None}
        kind = models.Range1d if len(limits) == 2 else models.DataRange1d
        setattr(self.model, ("x_range", "y_range")[at], kind(**limits, syncable=False))

    def _layer(self, key: str, plot: Plot, one: Series, size: int) -> Layer:
        look = (
            one.glyph,
            one.properties,
            [*one.columns],
            [*one.hover],
            size,
            not one.on_click,
            not one.on_drag,
        )
        layer = self.layers.get(key)
        if layer is None or layer.look != look:
            layer = Layer(None, look)
        given: dict[str | tuple[str, str], Any] = {
            ("hover", name): values for name, values in one.hover.items()
        }
        given.update(one.columns.items())
        if layer.renderer is None or not all(_equal(given[name], layer.given[name]) for name in given):
            data, told = self._data(plot, one)
            if layer.renderer is None:
                source = models.ColumnDataSource(data, syncable=False, **self._unselected)
                view = models.CDSView(filter=self._unfiltered)
                layer.renderer = _renderer(key, one, size, told, data_source=source, view=view)
            else:
                changed = {
                    k: v for k, v in data.items() if k not in layer.sent or not _equal(v, layer.sent[k])
                }
                if layer.sent.keys() <= data.keys():
                    layer.renderer.data_source.data.update(changed)
                else:  # A column that is left behind would have another length.
                    layer.renderer.data_source.data = data
                if told != layer.renderer.tags[0]["told"]:
                    layer.renderer.tags = [layer.renderer.tags[0] | {"told": told}]
            layer.given, layer.sent, layer.fresh = given, data, time.monotonic()
        if not one.stale:
            layer.fresh = 0.0
        layer.fresh = layer.fresh or time.monotonic() * one.stale
        if (dim := one.stale and (layer.dim or time.monotonic() - layer.fresh > DIM_SECONDS)) != layer.dim:
            layer.dim = layer.renderer.muted = dim
        return layer

    @staticmethod
    def _data(plot: Plot, one: Series) -> tuple[dict[str, Any], list[list[Any]]]:
        """Return the columns, and for each row of the hover text its heading, column and `percent`."""
        data = {name: _packed(values) for name, values in one.columns.items()}
        percent = dict(zip(axis_names(plot), (plot.x.percent, plot.y.percent), strict=True))
        told: list[list[Any]] = []
        for heading, values in values_of(plot, one).items():
            name = next(
                (k for k in "xy" if k in data and _equal(values, one.columns[k])), f"told {len(told)}"
            )
            if name not in data:
                data[name] = _packed(values)
            told.append([heading, name, percent.get(heading, False)])
        return data, told


def _renderer(key: str, one: Series, size: int, told: list[list[Any]], **given: Any) -> Any:
    look, scale = dict(one.properties), size / USUAL_TYPE
    look |= {name: look[name] * scale for name in ("size", "line_width") if name in look}
    if isinstance(look.get("line_dash"), list | tuple):
        look["line_dash"] = [round(length * scale) for length in look["line_dash"]]
    if one.glyph == "Text":
        look = {"text_font": constant(FONT), "text_font_size": f"{0.85 * size}px", **look}
    about = {"label": one.style.label, "told": told, "click": bool(one.on_click), "drag": bool(one.on_drag)}
    return models.GlyphRenderer(
        name=key,
        tags=[about | {"pointed": one.pointed}],
        glyph=getattr(models, one.glyph)(**look | {name: column_named(name) for name in one.columns}),
        **given,
    )
