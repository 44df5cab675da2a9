"""Rows that are not one person each: a row that holds the key, and rows that stand for several persons."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.coding.names import describes_the_person, words
from irtcore.data.coding.persons import read_numbers
from irtcore.data.files.codes import BLANKS, Code, to_code
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import MAX_CATEGORIES, MAX_PERSONS, check_size
from irtcore.errors import DataError

NO_KEY_ROW = "none"
_KEY_LABEL = re.compile(
    r"\W*((answer|scoring|correct)[ _-]?)?(keys?|answers?|correct|solutions?|lösung(en)?|schlüssel|clave)\W*",
    re.IGNORECASE,
)
_COUNT_NAME = re.compile(r"(obs(erved)? )?(f|n|freq\w*|counts?|n ?obs|cases|n persons|anzahl|häufigkeit)")
_EDGE = 3
"""A key is looked for in so many rows at either end, and its label in so many columns."""
_FEW_PATTERNS = 100_000


class KeyRow(NamedTuple):
    label: str
    column: str
    row: int


def find_key_row(table: Table, label: str | None) -> KeyRow | None:
    """Return the row with this label or, if none is given, with one such as KEY among the persons' names."""
    if label and label.casefold() == NO_KEY_ROW:
        return None
    for column in table.columns if label else table.columns[:_EDGE]:
        if label:
            rows = np.flatnonzero(np.asarray(column.levels.texts.str.lower() == label.lower())[column.index])
        else:
            edges = {*range(table.n_rows)[:_EDGE], *range(table.n_rows)[-_EDGE:]}
            rows = np.array([row for row in edges if _KEY_LABEL.fullmatch(column.text(row))])
        if len(rows) == 1 and (label or 2 * column.n_values > table.n_rows):
            return KeyRow(column.text(rows[0]), column.name, int(rows[0]))
    if label:
        raise DataError(f"No single row is labelled {label!r}, so the key cannot be taken from it.")
    return None


def take_key(table: Table, found: KeyRow) -> tuple[Table, dict[str, list[Code]]]:
    """Return the table without the row of the key, and the correct options of each column that has any."""
    persons = np.arange(table.n_rows) != found.row
    rest = replace(table, columns=tuple(column.rows(persons) for column in table.columns))
    key: dict[str, list[Code]] = {}
    for column, answers in zip(table.columns, rest.columns, strict=True):
        text = column.text(found.row)
        code = to_code(text)
        plain = answers.n_values <= 2 * MAX_CATEGORIES and not describes_the_person(column.name, True)
        if plain and column.name != found.column and code not in BLANKS:
            key[column.name] = [code] if code in answers.counts else [*map(to_code, re.split("[,;/|]", text))]
    return rest, key


def repeated_rows(counts: Column, n_columns: int) -> Ints:
    """Return for each person the row that stands for them."""
    numbers = read_numbers(counts)
    if (bad := np.flatnonzero(~(numbers >= 0) | (numbers % 1 != 0))).size:
        raise DataError(
            f"The column {counts.name} has {counts.text(bad[0]) or 'a blank'} in data row {bad[0] + 1}. "
            "A count of persons is a whole number of 0 or more."
        )
    if not numbers.any():
        raise DataError(f"All the counts in the column {counts.name} are 0.")
    check_size(int(numbers.clip(max=1e15).sum()), n_columns)
    return np.repeat(np.arange(len(numbers)), numbers.astype(np.intp))


def find_counts(suspects: Sequence[Column], items: Sequence[Column], others: Sequence[Column]) -> str | None:
    """Return the column that counts persons, in a table that lists each pattern of answers once.

    It has a name such as freq; or so many of the possible patterns occur that persons would repeat some.
    """
    if not items or not 4 <= (n_rows := len(items[0].index)) <= _FEW_PATTERNS:
        return None
    crowded = n_rows >= 16 and len(items) <= 20 and 2 * n_rows >= prod(item.n_values for item in items)
    for column in suspects:
        named = _COUNT_NAME.fullmatch(words(column.name)) and not re.search(r"\d", column.name)
        if not named and not (crowded and column not in items and not describes_the_person(column.name)):
            continue
        numbers = read_numbers(column)
        if not ((numbers >= 0) & (numbers % 1 == 0)).all() or not 1 < numbers.max() <= MAX_PERSONS:
            continue
        cells = np.array([one.index for one in (*items, *(others if named else ())) if one is not column])
        if not pd.DataFrame(cells.T).duplicated().any():
            return column.name
    return None
