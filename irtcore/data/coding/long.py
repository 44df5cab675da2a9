"""Long files, with one row for each person and item."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.coding.options import Coding
from irtcore.data.coding.persons import BLANK_GROUP, read_groups, read_ids
from irtcore.data.files.codes import BLANKS, natural_order
from irtcore.data.files.table import Column, Levels, Table
from irtcore.data.limits import check_size
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.wording import counted, listing

ABSENT = "(no row)"
"""The code of a pair that has no row, in a file whose other rows spell out their missing answers."""
_USUAL = ("id", "item", "resp")


def long_columns(table: Table, coding: Coding) -> list[str]:
    """Return the person, item and response columns, or nothing if the table is wide."""
    if coding.long:
        return [select(name, table.names, "column")[0] for name in coding.long]
    folded = {name.casefold(): name for name in table.by_name}
    return [folded[name] for name in _USUAL] if all(name in folded for name in _USUAL) else []


def widen(table: Table, coding: Coding, needed: Collection[str]) -> tuple[Table, Coding]:
    """Return the table with a row for each person in order of appearance, and the coding that reads it.

    Of the other columns it keeps those `needed`, which must be constant within a person.
    """
    names = long_columns(table, coding)
    person, item, response = (table.by_name[name] for name in names)
    persons, ids = pd.factorize(read_ids(person))
    items = read_groups(item)
    if "" in ids or BLANK_GROUP in items.categories:
        raise DataError(f"Every row of a long file needs a value in both {person.name} and {item.name}.")
    check_size(len(ids), len(items.categories))
    item_names = [str(name) for name in items.categories]
    _check_pairs(persons, items.codes, ids, item_names)

    response = response.rows()
    spelt_out = not BLANKS.isdisjoint(response.counts)
    levels = Levels(response.levels.values.astype(object).append(pd.Index([ABSENT if spelt_out else ""])))
    cells = np.full(
        (len(item_names), len(ids)), len(levels.values) - 1, np.min_scalar_type(len(levels.values))
    )
    cells[items.codes, persons] = response.index
    answers = [
        replace(response, name=n, index=row, levels=levels) for n, row in zip(item_names, cells, strict=True)
    ]
    answers.sort(key=lambda column: natural_order(column.name))
    ordered = [column.name for column in answers]

    if "trailing" in coding.not_reached and not coding.order:  # type: ignore[operator]
        _check_order(persons, np.array([ordered.index(name) for name in item_names])[items.codes])
    _, first = np.unique(persons, return_index=True)
    others = [_per_person(table.by_name[name], persons, first, ids) for name in needed if name not in names]
    layout = [*table.layout, f"Read as a long file, with {counted(table.n_rows, 'row')} of {listing(names)}."]
    if unused := [name for name in table.names if name not in (*names, *needed)]:
        layout.append(f"Not used: {listing(unused)}.")
    chosen = coding.items or (None if coding.scales else ordered)
    return (
        Table((person.rows(first), *others, *answers), tuple(layout), table.sheets),
        coding.replace(id=coding.id or person.name, items=chosen),
    )


def _check_pairs(persons: Ints, items: Ints, ids: pd.Index, names: list[str]) -> None:
    pairs = np.sort(persons * len(names) + items)
    if (repeated := np.unique(pairs[1:][pairs[1:] == pairs[:-1]])).size:
        shown = [f"({ids[pair // len(names)]}, {names[pair % len(names)]})" for pair in repeated[:5]]
        raise DataError(
            f"These pairs of person and item are repeated: {listing([*shown, *repeated[5:]])}. "
            "Keep one row for each pair."
        )


def _check_order(persons: Ints, positions: Ints) -> None:
    rows = np.argsort(persons, kind="stable")
    if ((np.diff(persons[rows]) == 0) & (np.diff(positions[rows]) < 0)).any():
        raise DataError(
            "To find the items not reached in this long file, give the order of the items (--order), "
            "since its rows and the items' names do not agree on one."
        )


def _per_person(column: Column, persons: Ints, first: Ints, ids: pd.Index) -> Column:
    values = read_groups(column).codes
    if (differs := values != values[first][persons]).any():
        raise DataError(
            f"The column {column.name} has more than one value for the person {ids[persons[differs][0]]}."
        )
    return column.rows(first)
