"""Long files, with one row for each person and item."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.coding.names import words
from irtcore.data.coding.options import Coding
from irtcore.data.coding.persons import BLANK_GROUP, read_groups, read_ids
from irtcore.data.files.codes import BLANKS, natural_order
from irtcore.data.files.table import Column, Levels, Table
from irtcore.data.limits import MAX_CATEGORIES, MAX_ITEMS, check_size
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import counted, listing

ABSENT = "(no row)"
"""The code of a pair that has no row, in a file whose other rows spell out their missing answers."""
_USUAL = ("id", "item", "resp")
_PERSON = r"^p?id$|person|subj|student|pupil|user|respondent|participant|examinee|candidate|case"
_ITEM = r"item|question|variable|stimulus|task|problem"
_RESPONSE = r"resp(onse)?\b|score|value|answer|correct|rating|points"
_MOST_COLUMNS = 20
_MOST_OCCASIONS = 50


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
    if coding.occasion:
        occasions = read_groups(table.by_name[select(coding.occasion, table.names, "column")[0]])
        persons, pairs = pd.factorize(persons * len(occasions.categories) + occasions.codes)
        ids = ids[pairs // len(occasions.categories)]
    check_size(len(ids), len(items.categories))
    item_names = [str(name) for name in items.categories]
    pairs = pd.Index(persons * len(item_names) + items.codes)
    if pairs.has_duplicates and not coding.repeats:
        raise DataError(_repeats(pairs, ids, item_names, table, names, coding))
    kept = (
        ~pairs.duplicated("last" if coding.repeats == "last" else "first") if coding.repeats else slice(None)
    )

    response = response.rows()
    spelt_out = not BLANKS.isdisjoint(response.counts)
    levels = Levels(response.levels.values.astype(object).append(pd.Index([ABSENT if spelt_out else ""])))
    cells = np.full(
        (len(item_names), len(ids)), len(levels.values) - 1, np.min_scalar_type(len(levels.values))
    )
    cells[items.codes[kept], persons[kept]] = response.index[kept]
    answers = [
        replace(response, name=n, index=row, levels=levels) for n, row in zip(item_names, cells, strict=True)
    ]
    answers.sort(key=lambda column: natural_order(column.name))
    ordered = [column.name for column in answers]

    if "trailing" in coding.not_reached and not coding.order:  # type: ignore[operator]
        positions = np.array([ordered.index(name) for name in item_names])[items.codes]
        _check_order(persons[kept], positions[kept])
    _, first = np.unique(persons, return_index=True)
    others = [_per_person(table.by_name[name], persons, first, ids) for name in needed if name not in names]
    layout = [*table.layout, f"Read as a long file, with {counted(table.n_rows, 'row')} of {listing(names)}."]
    if coding.repeats and (n_repeats := int(pairs.duplicated().sum())):
        layout.append(
            f"Kept the {coding.repeats} of repeated answers, and left out {counted(n_repeats, 'row')}."
        )
    if unused := [name for name in table.names if name not in (*names, *needed)]:
        layout.append(f"Not used: {listing(unused)}.")
    chosen = coding.items or (None if coding.scales else ordered)
    return (
        Table((person.rows(first), *others, *answers), tuple(layout), table.sheets),
        coding.replace(id=coding.id or person.name, items=chosen),
    )


def _repeats(
    pairs: pd.Index, ids: pd.Index, items: Sequence[str], table: Table, used: Sequence[str], coding: Coding
) -> Message:
    """Ask about repeated pairs of person and item, naming the column that tells them apart."""
    repeated = pairs[pairs.duplicated()].unique()
    shown = [f"({ids[pair // len(items)]}, {items[pair % len(items)]})" for pair in repeated[:5]]
    text = f"These pairs of person and item are repeated: {listing([*shown, *repeated[5:]])}."
    remedies = [Remedy(f"Keep the {one} answer of each pair", {"repeats": one}) for one in ("first", "last")]
    others = [c for c in table.columns if c.name not in used and c.n_values <= _MOST_OCCASIONS]
    for column in sorted(others, key=lambda column: column.n_values):
        if not (pairs * len(column.levels.values) + column.index).has_duplicates:
            text += f" The column {column.name} tells them apart."
            roles = {"occasion": column.name, "group": coding.group or column.name}
            roles["cluster"] = coding.cluster or used[0]  # A person's rows are not independent.
            usual = 4 * len(repeated) > pairs.nunique()
            remedies.insert(
                0 if usual else 2, Remedy(f"Give each person a row for each {column.name}", roles)
            )
            return Message("repeats", text, remedies, n_pairs=len(repeated), column=column.name)
    return Message("repeats", text, remedies, n_pairs=len(repeated))


def find_long(table: Table) -> list[Column]:
    """Return the person, item and response columns of a table that looks long, whatever their names.

    Persons and items each recur, and a pair of them is seldom repeated, unless the names leave no doubt.
    """
    recurring = [c for c in table.columns[:_MOST_COLUMNS] if 2 <= c.n_values <= table.n_rows / 2]
    found = []
    for person, item in permutations(recurring, 2):
        n_persons, n_items = person.n_values, item.n_values
        others = [c for c in recurring if c not in (person, item) and c.n_values <= 4 * MAX_CATEGORIES]
        named = _is_named(person, _PERSON) + 2 * _is_named(item, _ITEM)
        if (
            not others
            or n_items > MAX_ITEMS
            or max(n_persons, n_items) <= (2 if named == 3 else MAX_CATEGORIES)
        ):
            continue
        n_pairs = _n_pairs(person, item)
        unique, filled = n_pairs / table.n_rows, n_pairs / (n_persons * n_items)
        varying = [c for c in others if _n_pairs(person, c) > n_persons and _n_pairs(item, c) > n_items]
        if varying and (unique > 0.1 if named == 3 else unique > 0.95 and (filled > 0.3 or named == 2)):
            response = max(varying, key=lambda c: (_is_named(c, _RESPONSE), -c.n_values))
            found.append(((named, unique, n_persons), [person, item, response]))
    return max(found, key=lambda entry: entry[0])[1] if found else []


def _is_named(column: Column, pattern: str) -> bool:
    response = pattern != _RESPONSE and re.search(_RESPONSE, words(column.name))
    return not response and re.search(pattern, words(column.name)) is not None


def _n_pairs(first: Column, second: Column) -> int:
    return len(pd.unique(first.index.astype(np.int64) * len(second.levels.values) + second.index))


def _check_order(persons: Ints, positions: Ints) -> None:
    rows = np.argsort(persons, kind="stable")
    if ((np.diff(persons[rows]) == 0) & (np.diff(positions[rows]) < 0)).any():
        text = (
            "The items not reached cannot be found: the rows and the items' names do not agree on an order."
        )
        raise DataError(Message("no order", text, [Remedy("Give the order of the items", {"order": ...})]))


def _per_person(column: Column, persons: Ints, first: Ints, ids: pd.Index) -> Column:
    values = read_groups(column).codes
    if (differs := values != values[first][persons]).any():
        raise DataError(
            f"The column {column.name} has more than one value for the person {ids[persons[differs][0]]}."
        )
    return column.rows(first)
