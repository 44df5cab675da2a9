"""Groups as lines that cross where they change places. Colour is kept for the models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Axis
from irt_explorer.plots.series import Series, labels, line
from irt_explorer.report.section import short
from irtcore.arrays import Floats

MOST_NAMED = 14
_DASHES = ((), (7, 3), (2, 2), (9, 3, 2, 3))
_LINE = Style("", "#566270", width=1.5)


def bundle(x: Floats, y: Floats, style: Style, what: str, names: Sequence[object], **look: Any) -> Series:
    """Return many lines as one series, told apart by their hover text: y is (point, line)."""
    broken = np.vstack([y, np.full(len(names), np.nan)]).T.ravel()
    hover = {what: np.repeat([str(name) for name in names], len(x) + 1)}
    return line(np.tile(np.append(x, np.nan), len(names)), broken, style, hover=hover, **look)


def group_lines(x: Floats, means: Floats, names: Sequence[object], axis: Axis) -> list[Series]:
    """Return a line for each group, named at its right end: means is (point, group)."""
    if len(names) > MOST_NAMED:
        return [bundle(x, means, _LINE, "Group", names, line_width=1)]
    lines = [
        line(x, means[:, at], replace(_LINE, label=str(name), dash=_DASHES[at % len(_DASHES)]), legend=False)
        for at, name in enumerate(names)
    ]
    assert axis.low is not None and axis.high is not None
    heights = _apart(np.nan_to_num(means[-1]), (axis.high - axis.low) / (MOST_NAMED + 3))
    look = {"text_align": "left", "text_baseline": "middle", "x_offset": 9, "y_offset": 0}
    return [*lines, labels(x[-1], heights, [short(name, 12) for name in names], INK, **look)]


def _apart(heights: Floats, gap: float) -> Floats:
    """Return the nearest heights in the same order that are at least `gap` apart."""
    from scipy.optimize import isotonic_regression  # Slow to import, and the first page does without it.

    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    moved = np.empty(len(heights))
    moved[order] = isotonic_regression(heights[order] - steps).x + steps
    return moved
