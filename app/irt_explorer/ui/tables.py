"""Tables of numbers and text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from irt_explorer.tables import number
from irt_explorer.ui.markup import Content, tag

if TYPE_CHECKING:
    import pandas as pd


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return f'<td class="number">{number(float(value), 0 if isinstance(value, Integral) else digits)}</td>'
    return f"<td>{'' if value is None else escape(value)}</td>"


def table_row(heading: Content, cells: Iterable[Any], digits: int = 2, stale: bool = False) -> Markup:
    """Return a row. Numbers are formatted and right-aligned; anything else but `Markup` is escaped."""
    body = Markup("".join(_cell(value, digits) for value in cells))
    return tag("tr", tag("th", heading, scope="row"), body, data_stale=stale)


def table(
    caption: str,
    headings: Sequence[Content],
    rows: Iterable[Markup],
    helps: Sequence[str | None] | None = None,
    name: str | None = None,
) -> Markup:
    """Return a table of `table_row`s. The first heading is over the rows' own. The caption is unseen."""
    rows = list(rows)
    # A heading stands over its column as the first row's cell does: numbers to the right.
    aligned = [None, *re.findall('<td(?: class="(number)")?', rows[0] if rows else "")]
    head = [
        tag("th", heading, scope="col", title=help, class_=side) if heading else tag("td")
        for heading, help, side in zip_longest(headings, helps or (), aligned[: len(headings)])
    ]
    whole = tag("table", tag("thead", tag("tr", head)), tag("tbody", rows), aria_label=caption)
    return tag("div", whole, class_="table", tabindex=0, data_name=name)


def frame_table(
    caption: str,
    frame: "pd.DataFrame",
    digits: int = 2,
    labels: Mapping[Any, str] | None = None,
    most: int = 200,
    name: str | None = None,
) -> Markup:
    """Return a DataFrame as a table, with `labels` for its columns and rows, and at most so many rows."""

    def label(key: Any) -> str:
        if isinstance(key, tuple):
            return " · ".join(filter(None, map(label, key)))
        return "" if key is None else (labels or {}).get(key, key if isinstance(key, str) else str(key))

    rows = [
        table_row(label(index), cells, digits) for index, *cells in frame.head(most).itertuples(name=None)
    ]
    if len(frame) > most:
        more = tag("td", f"and {len(frame) - most:,} more rows", colspan=frame.shape[1] + 1, class_="muted")
        rows.append(tag("tr", more))
    return table(caption, [label(tuple(frame.index.names)), *map(label, frame.columns)], rows, name=name)
