"""Axes that suit a result, for plots that are drawn once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from irt_explorer.plots.plot import Axis

_MOST_TICKS = 50


def short(name: object, most: int = 18) -> str:
    return text if len(text := str(name)) <= most else f"{text[: most - 1]}…"


def named_axis(
    label: str, names: Sequence[object], room: int = 55, sizes: Sequence[int] | None = None
) -> Axis:
    """Return an axis with things at 0, 1, 2 and so on, named as far as `room` characters allow.

    With `sizes`, each name has its number of persons.
    """
    places = range(0, len(names), -(-len(names) // _MOST_TICKS))
    words = [[short(names[at]), *([] if sizes is None else [f"(n = {sizes[at]:,})"])] for at in places]
    slanted = len(words) * (max(len(line) for lines in words for line in lines) + 1) > room
    ticks = tuple((at, (" " if slanted else "\n").join(own)) for at, own in zip(places, words, strict=True))
    return Axis(label, -0.6, len(names) - 0.4, ticks, slanted=slanted, names=tuple(map(str, names)))


def spanning(label: str, *values: ArrayLike, percent: bool = False) -> Axis:
    """Return an axis that holds all the finite values with some room to spare. Shares begin at 0."""
    finite = np.concatenate([[], *(np.ravel(np.asarray(one, float)) for one in values)])
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    room = max(0.07 * (high - low), 0.01)
    return Axis(label, 0 if percent else low - room, high + room, percent=percent)


def aside(place: int, among: int) -> float:
    """Return how far one of several series is dodged on an axis of categories."""
    return (place - (among - 1) / 2) * min(0.14, 0.7 / among)
