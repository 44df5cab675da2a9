"""A part of an analysis, made once in a worker and then drawn on the page or in the report."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.ui.markup import Content, columns, headline, joined, tag
from irt_explorer.ui.tables import number, table_row
from irtcore.comparing.comparison import Comparison
from irtcore.messages import worded

MOST_TICKS = 50
MOST_ROWS = 500


@dataclass(frozen=True, eq=False)
class Figure:
    plot: Plot
    series: Sequence[Drawn]


Block = Markup | Figure | None


@dataclass(frozen=True, eq=False)
class Section:
    sentence: str
    rows: Sequence[Sequence[Block]]
    """Each holds what stands side by side."""

    def render(self) -> Markup:
        rows = [[_drawn(block) for block in row if block] for row in self.rows]
        return joined(headline(self.sentence), [columns(row) for row in rows if row])


def _drawn(block: Markup | Figure) -> Markup:
    return chart(block.plot, *block.series) if isinstance(block, Figure) else block


def titled(title: str, *children: Content, help: Content = None) -> Markup:
    return tag("div", tag("h3", title), children, help and tag("p", help, class_="muted"), class_="titled")


def bullets(title: str, sentences: Iterable[str]) -> Markup | None:
    items = [tag("li", with_minus_signs(worded(sentence))) for sentence in sentences]
    return titled(title, tag("ul", items)) if items else None


def with_minus_signs(sentence: str) -> str:
    """Return a sentence of the library's with its negative numbers set as in the tables."""
    return re.sub(r"(?<= )-(?=\d+\.\d\d)", "−", sentence)


def percent(share: float, digits: int = 1) -> str:
    return "–" if np.isnan(share) else f"{number(100 * share, digits)}%"


def figures(*words: Content) -> Markup:
    """Return a cell that is not a plain number, and stands to the right as one would."""
    return tag("span", words, class_="figures")


def figure_row(heading: Content, cells: Iterable[Any], digits: int = 2) -> Markup:
    """Return a table's row in which `figures` count as numbers, so that their headings stand over them."""
    written = str(table_row(heading, cells, digits))
    return Markup(written.replace('<td><span class="figures">', '<td class="number"><span class="figures">'))


def labelled(comparison: Comparison) -> Comparison:
    """Return the same fits under the models' labels, which the library's sentences then use."""
    fits = {MODEL_STYLES[name].label: fit for name, fit in comparison.fits.items()}
    refused = {MODEL_STYLES[name].label: reason for name, reason in comparison.refused.items()}
    return Comparison(comparison.source, fits, refused)


def with_error(value: float, error: float, digits: int = 2, sign: bool = False) -> Markup:
    return figures(number(value, digits, sign), " ", tag("small", f"({number(error, digits)})"))


def more_rows(total: int, shown: int) -> Markup | None:
    if total <= shown:
        return None
    return tag("p", f"The first {shown:,} of {total:,} rows are shown.", class_="muted")


def short(name: object, most: int = 18) -> str:
    return text if len(text := str(name)) <= most else f"{text[: most - 1]}…"


def named_axis(label: str, names: Sequence[object], room: int = 45) -> Axis:
    """Return an axis with things at 0, 1, 2 and so on, named as far as `room` characters allow."""
    step = -(-len(names) // MOST_TICKS)
    ticks = tuple((at, short(names[at])) for at in range(0, len(names), step))
    slanted = sum(len(name) + 1 for _, name in ticks) > room
    return Axis(label, -0.6, len(names) - 0.4, ticks, slanted=slanted, named=step == 1)


def spanning(label: str, *values: ArrayLike, percent: bool = False) -> Axis:
    """Return an axis that holds all the finite values with some room to spare. Shares begin at 0."""
    finite = np.concatenate([np.ravel(np.asarray(one, float)) for one in values])
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    room = max(0.07 * (high - low), 0.01)
    return Axis(label, 0 if percent else low - room, high + room, percent=percent)


def dodged(count: int, place: int, among: int) -> np.ndarray:
    """Return the positions 0, 1, 2 and so on, moved aside for one of several series."""
    return np.arange(count) + (place - (among - 1) / 2) * min(0.14, 0.7 / among)
