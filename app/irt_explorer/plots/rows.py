"""Plots with a row for each model. The names stand inside the plot, so that it also suits a phone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, labels
from irtcore.arrays import Floats


def row_axis(label: str, names: Sequence[str], first: int = 0) -> Axis:
    """Return an axis with rows at `first`, `first` + 1 and so on, from the top, and no ticks in view."""
    ticks = ((first - 9.0, ""),)
    return Axis(label, first + len(names) - 0.4, first - 0.6, ticks, names=tuple(names[-first:]))


def row_labels(
    plot: Plot, words: Sequence[str], at: Floats, first: int = 0, aside: float = 10, after: Any = None
) -> Series:
    """Return each row's words beside its point, on the side that has more room unless `after` says which."""
    low, high = plot.x.low or 0, plot.x.high or 1
    x = plot.x.clip(np.nan_to_num(at, nan=low))
    before = x > (low + high) / 2 if after is None else ~after
    look: dict[str, Any] = {
        "text_align": np.where(before, "right", "left"),
        "x_offset": np.where(before, -aside, aside),
    }
    return labels(x, first + np.arange(len(words)), words, text_baseline="middle", y_offset=0, **look)
