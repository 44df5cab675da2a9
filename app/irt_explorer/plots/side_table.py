"""Each model's figures as a small table inside a plot, at its right edge."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Drawn, Plot
from irt_explorer.plots.series import labels, points

_MOST_ROWS = 6


def side_table(plot: Plot, heading: str, rows: Mapping[Style, str]) -> Drawn:
    """Return the rows in the models' colours, each followed by its marker. Too many would hide the plot."""
    if not 1 <= len(rows) <= _MOST_ROWS:
        return None
    assert plot.x.low is not None and plot.x.high is not None
    assert plot.y.low is not None and plot.y.high is not None
    x = plot.x.high - 0.025 * (plot.x.high - plot.x.low)
    step = 0.135 if plot.height < 28 else 0.09
    places = plot.y.high - (plot.y.high - plot.y.low) * (0.08 + step * np.arange(len(rows) + 1))
    colors = np.array([INK, *(style.color for style in rows)])
    look: dict[str, Any] = {"text_align": "right", "text_baseline": "middle", "x_offset": -9, "y_offset": 0}
    shapes: dict[str, Any] = {"marker": np.array([style.marker for style in rows]), "fill_color": colors[1:]}
    return [
        labels(x, places, [heading, *rows.values()], colors, key="figures", **look),
        points(np.full(len(rows), x), places[1:], Style(""), 8, key="markers", aid=True, **shapes),
    ]
