"""Finding the persons among a sheet's blank rows, footnotes and rows of averages."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.files.codes import to_code
from irtcore.data.files.header import Header
from irtcore.data.files.table import Column, Levels, Table, unnamed
from irtcore.errors import DataError
from irtcore.wording import counted

_TOTAL = re.compile(
    r"((grand|overall|group|class|item|column) |sub)?(totals?|sum|mean|average)\b\W*", re.IGNORECASE
)
_MAXIMUM = re.compile(r"points possible|max(imum|\.)? (points|score|marks?)", re.IGNORECASE)
_PROSE = r"^#\D|^```|^\d*\D.*[ :]"
_LAST_ROWS = 5
"""How many rows at the end may hold statistics."""


def is_prose(text: str) -> bool:
    return re.search(_PROSE, text.strip()) is not None


def tidy(columns: Sequence[Column], header: Header, layout: Sequence[str] = ()) -> Table:
    """Return the table without the rows that are no persons and the columns that hold nothing."""
    columns = [c for i, c in enumerate(columns) if c.name != unnamed(i) or c.filled().any()]
    if not columns or not len(columns[0].index):
        raise DataError("The file has a header but no rows of answers.")
    n_filled = np.zeros(len(columns[0].index), np.int16)
    for column in columns:
        n_filled += column.filled()
    remarks = _remarks(columns[0], n_filled, len(columns))
    headers = _repeated_headers(columns)
    remarks |= _statistics(columns, np.flatnonzero((n_filled > 0) & ~headers))
    blank = _blank_rows(columns, n_filled == 0, remarks | headers)
    skipped = {
        ("line above the header", "lines above the header"): header.start,
        ("further header row", "further header rows"): header.n_further + int(headers.sum()),
        ("row of remarks or totals", "rows of remarks or totals"): int(remarks.sum()),
        ("blank row", "blank rows"): int(blank.sum()),
    }
    if (dropped := remarks | headers | blank).any():
        columns = [column.rows(~dropped) for column in columns]
    said = [f"Skipped {counted(count, *words)}." for words, count in skipped.items() if count]
    if header.n_rows > 1:
        said.append("The columns are named by two header rows together.")
    if scores := _scores_after_answers(columns):
        said.append(
            f"Each of {len(scores)} questions has a column of answers and one of points. The points are read "
            "under the question's name, and are blank where the answer is."
        )
        columns = [scores.get(i, column) for i, column in enumerate(columns) if i + 1 not in scores]
    return Table(tuple(columns), (*layout, *said))


def _repeated_headers(columns: Sequence[Column]) -> Bools:
    """Mark the header where files were pasted together."""
    rows = np.arange(len(columns[0].index))
    headers = np.zeros(len(rows), bool)
    named = [c for c in columns if not c.name.startswith("(column") and isinstance(to_code(c.name), str)]
    for column in named:
        rows = rows[column.levels.equal(column.name)[column.index[rows]]] if len(rows) else rows
    headers[rows] = bool(named)
    return headers


def _scores_after_answers(columns: Sequence[Column]) -> dict[int, Column]:
    """Return by position the columns of points that follow their questions, headed by their maximum."""
    maxima = {i: code for i, c in enumerate(columns) if not isinstance(code := to_code(c.name), str)}
    if len(maxima) < 2 or any(i == 0 or i - 1 in maxima for i in maxima):
        return {}
    scores = {}
    for i, maximum in maxima.items():
        answers, points = columns[i - 1], columns[i]
        if answers.name.startswith("(column") or answers.levels.equal(answers.name).any():
            return {}  # The first row is a person's, and the file has no header.
        numbers = _numbers(points)
        if not (numbers <= maximum).any() or (numbers > maximum).any():
            return {}
        values = points.levels.values.astype(object).append(pd.Index([""], dtype=object))
        unanswered = ~answers.filled() & (numbers == 0)[points.index]
        index = np.where(unanswered, len(values) - 1, points.index.astype(np.int32))
        scores[i] = replace(points, name=answers.name, index=index, levels=Levels(values)).rows()
    return scores


def _numbers(column: Column) -> Floats:
    """Return each level as a number, with NaN for text. A percentage is a number."""
    codes = (
        to_code(code.removesuffix("%")) if isinstance(code, str) else code for code in column.levels.codes
    )
    return np.array([np.nan if isinstance(code, str) else code for code in codes], float)


def _statistics(columns: Sequence[Column], rows: Ints) -> Bools:
    """Mark the rows of averages, sums and the like at the end, whatever they are called.

    In most columns of scores, such a row has a number that no person has: a fraction or the column's sum.
    """
    marked = np.zeros(len(columns[0].index), bool)
    if len(rows) < 3 * _LAST_ROWS:
        return marked
    body, last = rows[:-_LAST_ROWS], rows[-_LAST_ROWS:]
    few = [column for column in columns if len(column.levels.values) <= min(25, len(body))]
    values, novel, sums = [], [], []
    for column in few[:: 1 + len(few) // 20]:
        numbers = _numbers(column)
        sizes = np.bincount(column.index[body], minlength=len(numbers))
        if len(seen := np.unique(numbers[(sizes > 0) & np.isfinite(numbers)])) > 1:
            values.append(own := numbers[column.index[last]])
            novel.append(np.isfinite(own) & (own[:, None] != seen).all(axis=1))
            sums.append(np.nansum(numbers * sizes) + np.nancumsum(own) - own)
    if len(values) < 3:
        return marked
    found = np.array(values)
    apart = np.array(novel) & ((found != np.round(found)) | (found == sums))
    for position, row in enumerate(last):
        numbers = found[apart[:, position], position]
        # A person may be the only one with half points, but these are few different numbers.
        marked[row] = 2 * len(numbers) > len(values) and (len(set(numbers)) > 2 or (numbers * 4 % 1).any())
    # Whatever follows the first row of statistics is no person either, if it is like none.
    like_none = 2 * np.sum(novel, axis=0) > len(values)
    marked[last] |= np.maximum.accumulate(marked[last]) & like_none
    return marked


def _remarks(first: Column, n_filled: Ints, width: int) -> Bools:
    """Mark the nearly empty rows that start with words where other rows do not, and totals and maxima."""
    texts = first.levels.texts
    wordy = np.asarray(texts.str.contains(_PROSE))[first.index]
    sparse = (n_filled > 0) & (n_filled <= (2 if width > 4 else 1))
    remarks = wordy & sparse if wordy.mean() < 0.5 else np.zeros_like(wordy)
    for row in np.flatnonzero((n_filled > 0) & ~remarks)[:-4:-1]:
        stands_apart = wordy[row] and sparse[row] and row > 0 and n_filled[row - 1] == 0
        if not stands_apart and not _TOTAL.fullmatch(first.text(row)):
            break
        remarks[row] = True
    for row in range(min(3, len(remarks))):
        remarks[row] |= _MAXIMUM.fullmatch(first.text(row)) is not None
    return remarks


def _blank_rows(columns: Sequence[Column], empty: Bools, skipped: Bools) -> Bools:
    """Mark the empty rows that are no persons.

    Where every column has blanks, an empty row between others is a person who answered nothing.
    """
    persons = ~empty & ~skipped
    if not empty.any() or any(column.filled()[persons].all() for column in columns):
        return empty
    return empty & ~(np.maximum.accumulate(persons) & np.maximum.accumulate(persons[::-1])[::-1])
