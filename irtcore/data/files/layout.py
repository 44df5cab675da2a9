"""Finding the table among a sheet's titles, blank rows and footnotes."""

import re
from collections.abc import Sequence

import numpy as np

from irtcore.arrays import Bools, Ints
from irtcore.data.files.codes import BLANKS, to_code
from irtcore.data.files.table import Column, Table, unnamed
from irtcore.errors import DataError
from irtcore.wording import counted

SAMPLE_ROWS = 200
"""How many rows are looked at to find the header."""

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b\W*", re.IGNORECASE)
_PROSE = r"^#\D|\D.*[ :]"


def is_prose(text: str) -> bool:
    return re.search(_PROSE, text.strip()) is not None


def find_header(rows: Sequence[Sequence[object]]) -> int:
    """Return the position of the first row that is about as wide as the table."""
    cells = [[code for code in map(to_code, row) if code != ""] for row in rows]
    widest = max(map(len, cells), default=0)
    if not widest:
        raise DataError("The file is empty.")
    enough = max(min(2, widest), widest - max(1, widest // 4))
    header = next(i for i, row in enumerate(cells) if len(row) >= enough)
    # In a narrow table a title can be nearly as wide as the header below it.
    for i in range(header + 1, len(cells)):
        all_names = all(isinstance(code, str) and code not in BLANKS for code in cells[i])
        if not all_names or any(not set(cells[i]).isdisjoint(row) for row in cells[i + 1 :]):
            break
        if len(cells[i]) > len(cells[header]):
            header = i
    return header


def tidy(columns: Sequence[Column], n_titles: int, layout: Sequence[str] = ()) -> Table:
    """Return the table without the rows that are no persons and the columns that hold nothing."""
    columns = [c for i, c in enumerate(columns) if c.name != unnamed(i) or c.filled().any()]
    if not columns or not len(columns[0].index):
        raise DataError("The file has a header but no rows of answers.")
    n_filled = np.zeros(len(columns[0].index), np.int16)
    for column in columns:
        n_filled += column.filled()
    remarks = _remarks(columns[0], n_filled, len(columns))
    headers = _extra_headers(columns)
    blank = _blank_rows(columns, n_filled == 0, remarks | headers)
    skipped = {
        ("line above the header", "lines above the header"): n_titles,
        ("further header row", "further header rows"): int(headers.sum()),
        ("row of remarks or totals", "rows of remarks or totals"): int(remarks.sum()),
        ("blank row", "blank rows"): int(blank.sum()),
    }
    if (dropped := remarks | headers | blank).any():
        columns = [column.rows(~dropped) for column in columns]
    said = [f"Skipped {counted(count, *words)}." for words, count in skipped.items() if count]
    return Table(tuple(columns), (*layout, *said))


def _extra_headers(columns: Sequence[Column]) -> Bools:
    """Mark the header where files were pasted together, and Qualtrics' rows of questions and import IDs."""
    rows = np.arange(len(columns[0].index))
    headers = np.zeros(len(rows), bool)
    named = [c for c in columns if not c.name.startswith("(column") and isinstance(to_code(c.name), str)]
    for column in named:
        rows = rows[column.levels.equal(column.name)[column.index[rows]]] if len(rows) else rows
    headers[rows] = bool(named)
    if len(headers) > 1 and columns[0].text(1).startswith('{"ImportId"'):
        headers[:2] = True
    elif {("StartDate", "Start Date"), ("ResponseId", "Response ID")} & {
        (c.name, c.text(0)) for c in columns
    }:
        headers[0] = True  # Its workbooks have the questions only.
    return headers


def _remarks(first: Column, n_filled: Ints, width: int) -> Bools:
    """Mark the nearly empty rows that start with words where other rows do not, and totals at the end."""
    texts = first.levels.texts
    wordy = np.asarray(texts.str.contains(_PROSE))[first.index]
    sparse = (n_filled > 0) & (n_filled <= (2 if width > 4 else 1))
    remarks = wordy & sparse if wordy.mean() < 0.5 else np.zeros_like(wordy)
    for row in np.flatnonzero((n_filled > 0) & ~remarks)[:-4:-1]:
        stands_apart = wordy[row] and sparse[row] and row > 0 and n_filled[row - 1] == 0
        if not stands_apart and not _TOTAL.fullmatch(first.text(row)):
            break
        remarks[row] = True
    return remarks


def _blank_rows(columns: Sequence[Column], empty: Bools, skipped: Bools) -> Bools:
    """Mark the empty rows that are no persons.

    Where every column has blanks, an empty row between others is a person who answered nothing.
    """
    persons = ~empty & ~skipped
    if not empty.any() or any(column.filled()[persons].all() for column in columns):
        return empty
    return empty & ~(np.maximum.accumulate(persons) & np.maximum.accumulate(persons[::-1])[::-1])
