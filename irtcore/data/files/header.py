"""Finding the rows that name the columns, below a sheet's titles and above its persons."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from irtcore.data.files.codes import BLANKS, Code, to_code, to_text
from irtcore.errors import DataError

SAMPLE_ROWS = 200
"""How many rows are looked at to find the header."""

_MOST_FURTHER_ROWS = 3
_FEWEST_PERSONS = 5
"""With fewer, any answer may be the only one of its kind."""
_PLACEHOLDERS = {"response", "open-ended response"}
"""SurveyMonkey's second row, under a question that has no parts."""
_LABELS = {("startdate", "start date"), ("responseid", "response id")}
"""Qualtrics' names, each with the label below it."""

_Row = Sequence[Code]


class Header(NamedTuple):
    names: Sequence[object]
    start: int
    """The position of its first row, which is also the number of lines above it."""
    n_rows: int
    """How many rows give the names."""
    n_further: int
    """How many rows of labels follow these."""

    @property
    def end(self) -> int:
        return self.start + self.n_rows + self.n_further


def find_header(rows: Sequence[Sequence[object]]) -> Header:
    """Return the header among a sheet's first rows."""
    codes = {cell: to_code(cell) for cell in set().union(*rows)}
    cells = [[codes[cell] for cell in row] for row in rows]
    start, n_rows = _first_wide_row(cells), 1
    names = rows[start]
    for above in range(start + 1):
        if _complete_each_other(cells, above):
            start, n_rows, names = above, 2, _joined_names(rows[above], rows[above + 1])
            break
    end = start + n_rows
    while end < start + n_rows + _MOST_FURTHER_ROWS and _holds_labels(cells, start, end):
        end += 1
    return Header(names, start, n_rows, end - start - n_rows)


def _is_name(code: Code) -> bool:
    return isinstance(code, str) and code not in BLANKS


def _filled(row: _Row) -> set[int]:
    return {position for position, code in enumerate(row) if code != ""}


def _first_wide_row(rows: Sequence[_Row]) -> int:
    """Return the position of the first row that is about as wide as the table."""
    cells = [[code for code in row if code != ""] for row in rows]
    widest = max(map(len, cells), default=0)
    if not widest:
        raise DataError("The file is empty.")
    enough = max(min(2, widest), widest - max(1, widest // 4))
    header = next(i for i, row in enumerate(cells) if len(row) >= enough)
    # In a narrow table a title can be nearly as wide as the header below it.
    for i in range(header + 1, len(cells)):
        if not all(map(_is_name, cells[i])) or any(
            not set(cells[i]).isdisjoint(row) for row in cells[i + 1 :]
        ):
            break
        if len(cells[i]) > len(cells[header]):
            header = i
    return header


def _complete_each_other(rows: Sequence[_Row], above: int) -> bool:
    """Say whether a row and the next make one header: each names columns that the other leaves unnamed."""
    if above + 2 >= len(rows):
        return False
    upper, lower = _filled(rows[above]), _filled(rows[above + 1])
    if len(upper) < 2 or not upper - lower or not lower - upper or not upper & lower:
        return False
    used = [_filled(row) for row in rows[above + 2 : above + 22]]
    return (
        all(_is_name(rows[above][position]) for position in upper)
        and any(row & (upper - lower) for row in used)
        and 4 * len(upper | lower) >= 3 * max(map(len, used))
        and _holds_labels(rows, above, above + 1)
    )


def _joined_names(upper: Sequence[object], lower: Sequence[object]) -> list[str]:
    """Name each column by the lower row if it can, and add the question above where names would repeat."""
    pairs, question = [], ""
    for top, label in zip_longest(map(to_text, upper), map(to_text, lower), fillvalue=""):
        question = top or question
        pairs.append((question, top if not label or label.casefold() in _PLACEHOLDERS else label))
    counts = Counter(name for _, name in pairs)
    return [
        f"{question}: {name}" if counts[name] > 1 and name not in ("", question) else name
        for question, name in pairs
    ]


def _holds_labels(rows: Sequence[_Row], header: int, position: int) -> bool:
    """Say whether a row has words above the answers that are no answers themselves."""
    if position >= len(rows) or not any(row := rows[position]):
        return False
    imported = any(str(near[0]).startswith('{"importid"') for near in rows[position : position + 2] if near)
    if imported or not _LABELS.isdisjoint(zip(rows[header], row, strict=False)):
        return True
    below = [other for other in rows[position + 1 :] if any(code != "" for code in other)]
    if len(below) < _FEWEST_PERSONS or not all(_is_name(code) for code in row if code != ""):
        return False
    labels, n_closed, leaves_gap = [], 0, False
    for code, *column in zip_longest(row, *below, fillvalue=""):
        if code != "" and code in column[_MOST_FURTHER_ROWS:]:
            return False
        leaves_gap = leaves_gap or (code == "" and "" not in column)
        answers = [answer for answer in column[_MOST_FURTHER_ROWS:] if answer not in BLANKS]
        if answers and (not any(map(_is_name, answers)) or 3 * len(set(answers)) <= len(answers)):
            n_closed += 1
            if any(map(str.isalpha, str(code))):
                labels.append(code)
    # A person who was absent has the same word for every item, and an ID like everyone else.
    varied = 2 * len(set(labels)) > len(labels) and 2 * len(labels) > n_closed
    return len(labels) > 1 and (
        varied or (leaves_gap and (len(set(labels)) > 1 or labels[0] in _PLACEHOLDERS))
    )
