"""Plots with a row for each model. The names stand inside the plot, so that it also suits a phone."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, labels

_CHARACTER = 0.018
"""About the width of a character, as a share of a narrow plot's."""


def row_axis(label: str, names: Sequence[str], first: int = 0) -> Axis:
    """Return an axis with rows at `first`, `first` + 1 and so on, from the top, and no ticks in view."""
    ticks = ((first - 9.0, ""),)
    return Axis(label, first + len(names) - 0.4, first - 0.6, ticks, names=tuple(names[-first:]))


def row_labels(plot: Plot, words: Sequence[str], ends: ArrayLike, first: int = 0) -> Series:
    """Return each row's words clear of all that is drawn in it: after it, unless there is more room before.

    `ends` are the places of what is drawn: (any number, row).
    """
    start, end = plot.x.low or 0, plot.x.high or 1
    places = np.atleast_2d(np.asarray(ends, float))
    low, high = (plot.x.clip(np.nan_to_num(side.reduce(places), nan=start)) for side in (np.fmin, np.fmax))
    words = [
        re.sub(r" \(\w+\)", "", one) for one in words
    ]  # A model's abbreviation would not fit on a phone.
    needed = _CHARACTER * (end - start) * np.array([len(one) + 2 for one in words])
    after = end - high > np.minimum(low - start, needed)
    look: dict[str, Any] = {
        "text_align": np.where(after, "left", "right"),
        "x_offset": np.where(after, 11, -11),
    }
    x, y = np.where(after, high, low), first + np.arange(len(words))
    return labels(x, y, words, text_baseline="middle", y_offset=0, **look)
