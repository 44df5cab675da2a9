"""Groups as lines that cross where they change places. Colour is kept for the models."""

from collections.abc import Sequence

import numpy as np

from irt_explorer.plots.palette import INK, Style
from irt_explorer.plots.plot import Axis
from irt_explorer.plots.series import Series, labels, line
from irt_explorer.report.section import short
from irtcore.arrays import Floats

MOST_NAMED = 14
_DASHES = ((), (7, 3), (2, 2), (9, 3, 2, 3))


def group_lines(x: Floats, means: Floats, names: Sequence[object], axis: Axis) -> list[Series]:
    """Return a line for each group, named at its right end: means is (point, group)."""
    few = len(names) <= MOST_NAMED
    lines = [
        line(x, means[:, at], Style(str(name), "#566270", _DASHES[at % 4 * few], width=1.5), legend=False)
        for at, name in enumerate(names)
    ]
    if not few:
        return lines
    assert axis.low is not None and axis.high is not None
    heights = _apart(np.nan_to_num(means[-1]), (axis.high - axis.low) / (MOST_NAMED + 3))
    look = {"text_align": "left", "text_baseline": "middle", "x_offset": 9, "y_offset": 0}
    return [*lines, labels(x[-1], heights, [short(name, 12) for name in names], INK, **look)]


def _apart(heights: Floats, gap: float) -> Floats:
    """Return the nearest heights in the same order that are at least `gap` apart."""
    from scipy.optimize import isotonic_regression

    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    moved = np.empty(len(heights))
    moved[order] = isotonic_regression(heights[order] - steps).x + steps
    return moved
