"""The data behind a chart, for its hover text and its table: true values, never drawing coordinates."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series

if TYPE_CHECKING:
    import pandas as pd

_POSITIONS = ("x", "y", "x0", "y0", "x1", "y1", "y2", "bottom", "top", "left", "right")


def axis_names(plot: Plot) -> tuple[str, str]:
    """Return two different names for the axes."""
    x, y = plot.x.label or "x", plot.y.label or "y"
    return (x, y) if x != y else (f"{x} (x)", f"{y} (y)")


def _read(axis: Axis, values: Any) -> Any:
    """Return the names at these places on an axis of categories, and on any other the values."""
    values = np.asarray(values)
    if values.dtype.kind not in "fiu" or not (axis.names or axis.named):
        return values
    names = dict(enumerate(axis.names) if axis.names else axis.ticks or ())
    return np.array([names.get(at, "") for at in np.round(values).tolist()], object)


def values_of(plot: Plot, one: Series) -> dict[str, Any]:
    """Return the columns that describe a series' points, by heading. An aid has none, nor has an image."""
    if one.aid or one.glyph == "ImageRGBA" or not one.columns or not (one.style.label or one.hover):
        return {}
    given = {**one.properties, **one.columns, **one.hover}
    if one.glyph == "VBar":
        given.setdefault("y", np.subtract(given["top"], given["bottom"]))
    length = len(next(iter(one.columns.values())))
    values: dict[str, Any] = {}
    ends = {"x": ("x0", "x1"), "y": ("y1", "y2") if one.glyph == "VArea" else ("y0", "y1")}
    for (name, (start, end)), axis, heading in zip(
        ends.items(), (plot.x, plot.y), axis_names(plot), strict=True
    ):
        if name in given:
            found = {heading: given[name]}
        elif start not in given:
            found = {}
        elif np.array_equal(given[start], given[end]):
            found = {heading: given[start]}
        else:
            found = {f"{heading}, from": given[start], f"{heading}, to": given[end]}
        values |= {key: _read(axis, np.broadcast_to(column, length)) for key, column in found.items()}
    return values | {name: np.asarray(column) for name, column in one.hover.items() if name not in _POSITIONS}


def tidy_table(plot: Plot, drawn: Iterable[Series]) -> "pd.DataFrame":
    """Return a row for each point. A line, its markers and its intervals share their rows."""
    import pandas as pd

    tables: list[pd.DataFrame] = []
    for one in drawn:
        if one.glyph == "ImageRGBA":
            tables.append(_cell_table(plot, one))
        elif values := values_of(plot, one):
            own = pd.DataFrame({"series": one.style.label, **values})
            if one.glyph == "Line":  # Without the breaks between its curves.
                own = own[~np.isnan(one.columns["x"] + one.columns["y"])].reset_index(drop=True)
            _add(tables, own)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"series": []})


def _add(tables: list["pd.DataFrame"], own: "pd.DataFrame") -> None:
    """Add new columns to the table that has the same points, or else add a table."""
    for at, earlier in enumerate(tables):
        shared = earlier.columns.intersection(own.columns)
        if len(shared) > 1 and len(own) == len(earlier) and (own[shared] == earlier[shared]).all(axis=None):
            tables[at] = earlier.join(own.drop(columns=shared))
            return
    tables.append(own)


def _cell_table(plot: Plot, one: Series) -> "pd.DataFrame":
    import pandas as pd

    names, (x, y) = one.hover["cells"], axis_names(plot)
    rows, columns = (
        one.hover.get(axis, range(1, count + 1)) for axis, count in zip("yx", names.shape, strict=True)
    )
    places = pd.MultiIndex.from_product([rows, columns], names=[y, x])
    return pd.DataFrame({"series": names.ravel()}, places).reset_index()[["series", x, y]]
