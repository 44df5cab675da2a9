"""The empty Bokeh figure of every plot. It is built once; the browser gives each copy its own axes."""

import json
from functools import cache
from typing import Any

import bokeh.models
from bokeh.document import Document

from irt_explorer.plots.palette import GRID, MUTED

models: Any = bokeh.models  # Bokeh's type stubs lack many of its models.

FONT = "Inter, system-ui, Helvetica, Arial, sans-serif"


def serialised(figure: Any) -> str:
    document = Document()
    document.add_root(figure)
    return json.dumps(document.to_json(deferred=False))


def _axis() -> Any:
    return models.LinearAxis(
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
    )


@cache
def empty_figure() -> str:
    figure = models.Plot(
        sizing_mode="stretch_both",
        toolbar_location=None,
        context_menu=None,
        outline_line_color="#d9dee4",
        min_border=4,
        min_border_right=10,
        min_border_top=7,
        lod_threshold=None,
    )
    for dimension, side in enumerate(("below", "left")):
        axis = _axis()
        figure.add_layout(axis, side)
        figure.add_layout(models.Grid(dimension=dimension, axis=axis, grid_line_color=GRID))
    figure.add_tools(models.BoxZoomTool())
    return serialised(figure)
