"""A plot's axes, and the marks for points beyond them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from irt_explorer.plots.palette import INK, PAPER
from irt_explorer.plots.series import Series, points

Drawn: TypeAlias = Series | Iterable["Drawn"] | None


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
    names: tuple[str, ...] = ()
    """What stands at 0, 1, 2 and so on, in full, where the ticks are shortened or thinned."""

    @staticmethod
    def of(label: str, names: Iterable[object], slanted: bool = False, downward: bool = False) -> "Axis":
        """Return an axis with the names at 0, 1, 2 and so on."""
        ticks = tuple(enumerate(map(str, names)))
        low, high = sorted((-0.5, len(ticks) - 0.5), reverse=downward)
        return Axis(label, low, high, ticks, slanted=slanted, named=True)

    def clip(self, values: Any) -> Any:
        if self.low is None or self.high is None:
            return values
        return np.minimum(np.maximum(values, min(self.low, self.high)), max(self.low, self.high))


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
    if (inner_x == x).all() and (inner_y == y).all():
        return None
    out_x, out_y = (1.0 * (true > inner) - (true < inner) for true, inner in ((x, inner_x), (y, inner_y)))
    [beyond] = np.nonzero(((out_x != 0) | (out_y != 0)) & ~np.isnan(x) & ~np.isnan(y))
    if not len(beyond):
        return None
    true = {"x": x, "y": y - {**one.properties, **one.columns}.get("bottom", 0), **one.hover}
    # In its own colour, a mark could not be seen on its bar.
    look: dict[str, Any] = {"fill_color": INK, "line_color": PAPER} if one.glyph == "VBar" else {}
    marks = points(
        _inset(plot.x, inner_x[beyond], out_x[beyond]),
        _inset(plot.y, inner_y[beyond], out_y[beyond]),
        one.style,
        size=12 if look else 9,
        marker="triangle",
        angle=np.arctan2(-out_x * _direction(plot.x), out_y * _direction(plot.y))[beyond],
        key=f"{one.key} beyond",
        legend=False,
        hover={name: np.asarray(values)[beyond] for name, values in true.items()},
        on_click=(click := one.on_click) and (lambda position: click(int(beyond[position]))),
        aid=one.aid,
        **look,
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
