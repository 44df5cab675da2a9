"""A table as it is shown: described once, for a page, a report and a terminal."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from markupsafe import Markup

from irt_explorer.plots.palette import Style, swatch

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 500


def number(value: float, digits: int = 2, sign: bool = False) -> str:
    """Return a number with a true minus sign and no negative zero, or a dash where it is undefined."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return format(value, f"{'+' if sign and round(value, digits) else ''}z,.{digits}f").replace("-", "−")


def percent(share: float, digits: int = 1) -> str:
    return "–" if math.isnan(share) else f"{number(100 * share, digits)}%"


@dataclass(frozen=True)
class Entry:
    """A table's cell or heading that is more than plain text."""

    text: str
    aside: str = ""
    """In small type after the text, such as a standard error."""
    style: Style | None = None
    """Its swatch stands before the text."""
    badge: str = ""
    marked: bool = False
    """Whether the badge stands out."""

    @staticmethod
    def of(style: Style, aside: str = "") -> "Entry":
        return Entry(style.label, aside, style)

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.aside, self.badge)))

    def __html__(self) -> Markup:
        parts = [
            swatch(self.style) + self.text if self.style else self.text,
            self.aside and Markup("<small>{}</small>").format(self.aside),
            self.badge
            and Markup('<span class="rank{}">{}</span>').format(" moved" * self.marked, self.badge),
        ]
        return Markup(" ").join(filter(None, parts))


Shown = str | Entry


def with_error(value: float, error: float, digits: int = 3, sign: bool = False) -> Entry:
    return Entry(number(value, digits, sign), f"({number(error, digits)})")


@dataclass(frozen=True, eq=False)
class TableView:
    """The first cell of each row is its heading. All text is plain, and is escaped where it becomes HTML."""

    title: str
    headings: Sequence[Shown]
    rows: Sequence[Sequence[Shown]]
    note: str = ""
    """It stands under the table."""
    n_words: int = 1
    """How many columns, from the left, hold words. The others hold numbers, and are set to the right."""
    helps: Mapping[str, str] = field(default_factory=dict)
    """A line of help, by heading."""
    folded: bool = False
    """Whether a page shows only its title at first."""
    name: str = ""
    """A lesson highlights the table by it."""
    most: int = MOST_ROWS
    """The most rows that a page shows."""

    def frame(self) -> "pd.DataFrame":
        """Return all the rows as text, indexed by their headings."""
        import pandas as pd

        first, *others = map(str, self.headings)
        index = pd.Index([str(row[0]) for row in self.rows], name=first)
        return pd.DataFrame([[str(cell) for cell in row[1:]] for row in self.rows], index, others)

    @property
    def footnote(self) -> str:
        """The note, and how many rows a page leaves out."""
        cut = f" The first {self.most:,} of {len(self.rows):,} rows are shown." * (len(self.rows) > self.most)
        return (self.note + cut).strip()

    def html(self) -> Markup:
        """Return the table element in a box that scrolls, without its title and footnote."""
        head = Markup().join(
            Markup('<th scope="col"{}{}>{}</th>').format(self._side(at), self._help(heading), heading)
            if str(heading)
            else Markup("<td></td>")
            for at, heading in enumerate(self.headings)
        )
        body = Markup().join(map(self._row, islice(self.rows, self.most)))
        return Markup(
            '<div class="table" tabindex="0" data-name="{}"><table aria-label="{}">'
            "<thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>"
        ).format(self.name, self.title, head, body)

    def _side(self, at: int) -> Markup:
        return Markup(' class="number"' if at >= self.n_words else "")

    def _help(self, heading: Shown) -> Markup:
        help = self.helps.get(str(heading))
        return Markup(' title="{}"').format(help) if help else Markup()

    def _row(self, row: Iterable[Shown]) -> Markup:
        heading, *cells = row
        body = (Markup("<td{}>{}</td>").format(self._side(at), cell) for at, cell in enumerate(cells, 1))
        return Markup('<tr><th scope="row">{}</th>{}</tr>').format(heading, Markup().join(body))


def number_rows(frame: "pd.DataFrame", digits: int = 2) -> list[list[Shown]]:
    """Return the rows of a frame of numbers, each headed by its index."""
    return [[str(name), *(number(one, digits) for one in cells)] for name, *cells in frame.itertuples()]
