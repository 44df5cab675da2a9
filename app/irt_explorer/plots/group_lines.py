"""Groups as lines that cross where they change places. Colour is kept for the models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irt_explorer.plots.axes import short
from irt_explorer.plots.palette import INK, MUTED, Style
from irt_explorer.plots.plot import Axis
from irt_explorer.plots.series import Series, labels, line
from irtcore.arrays import Floats

MOST_NAMED = 14
_DASHES = ((), (7, 3), (2, 2), (9, 3, 2, 3))
_LINE = Style("", MUTED, width=1.5)


def bundle(
    x: Floats,
    y: Floats,
    style: Style,
    what: str,
    names: Sequence[object],
    true_x: ArrayLike | None = None,
    **look: Any,
) -> Series:
    """Return many lines as one series, told apart by their hover text: y is (point, line)."""

    def along(values: ArrayLike) -> Floats:
        return np.tile(np.append(values, np.nan), len(names))

    broken = np.vstack([y, np.full(len(names), np.nan)]).T.ravel()
    hover: dict[str, Any] = {what: np.repeat([str(name) for name in names], len(x) + 1)}
    return line(
        along(x), broken, style, hover=hover | ({} if true_x is None else {"x": along(true_x)}), **look
    )


def group_lines(
    x: Floats, means: Floats, names: Sequence[object], axis: Axis, sizes: Sequence[int]
) -> list[Series]:
    """Return a line for each group, with its name and size at the right end: means is (point, group).

    The lines are aids. The points that the caller draws on them hold the data.
    """
    if len(names) > MOST_NAMED:
        return [bundle(x, means, _LINE, "Group", names, line_width=1, aid=True)]
    lines = [
        line(x, means[:, at], replace(_LINE, dash=_DASHES[at % len(_DASHES)]), key=f"group {name}", aid=True)
        for at, name in enumerate(names)
    ]
    assert axis.low is not None and axis.high is not None
    heights = _apart(np.nan_to_num(means[-1]), axis.low, axis.high)
    look = {"text_align": "left", "text_baseline": "middle", "x_offset": 9, "y_offset": 0}
    words = [f"{short(name, 12)} (n = {size:,})" for name, size in zip(names, sizes, strict=True)]
    return [*lines, labels(x[-1], heights, words, INK, **look)]


def _apart(heights: Floats, low: float, high: float) -> Floats:
    """Return the nearest heights in the same order that leave room for a label each, within the limits."""
    from scipy.optimize import isotonic_regression  # Slow to import, and the first page does without it.

    gap = (high - low) / (MOST_NAMED + 3)
    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    lowest = isotonic_regression(heights[order] - steps).x.clip(low + gap / 2, high - gap / 2 - steps[-1])
    moved = np.empty(len(heights))
    moved[order] = lowest + steps
    return moved
