"""From the table of a file to one with a row for each person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from irtcore.arrays import Ints
from irtcore.data.coding import questions, rows
from irtcore.data.coding.long import long_columns, widen
from irtcore.data.coding.meanings import (
    Item,
)
from irtcore.data.coding.options import Coding
from irtcore.data.coding.persons import read_persons
from irtcore.data.coding.roles import role_columns
from irtcore.data.files.codes import Code
from irtcore.data.files.table import Table
from irtcore.data.limits import check_size
from irtcore.data.selection import select
from irtcore.messages import Message
from irtcore.wording import counted, listing


@dataclass
class PersonTable:
    """The table with one row for each person, and what was found on the way to it."""

    table: Table
    coding: Coding
    file_rows: Ints | None
    """Each person's row among the file's data; None for a long file."""
    key: Mapping[str, Sequence[Code]] = field(default_factory=dict)
    questions: list[Message] = field(default_factory=list)

    def place(self, item: Item, code: Code) -> str:
        """Say where a code stands, if it is rare enough to be a slip."""
        column = item.column
        if column.counts[code] > 3:
            return ""
        found = np.flatnonzero(np.array([one == code for one in column.levels.codes])[column.index])
        names = select(self.coding.id or (), self.table.names)
        texts = (self.table.by_name[name].text(int(row)) for name in names for row in found)
        ids = [f"ID {text}" for text in dict.fromkeys(texts) if text]
        if self.file_rows is None:
            return f" ({listing(ids)})"
        numbers = np.unique(self.file_rows[found]) + 1
        where = f", in data {'row' if len(numbers) == 1 else 'rows'} {listing(numbers)}"
        return f"{where} ({listing(ids)})" if ids else where


def one_row_each(table: Table, coding: Coding) -> PersonTable:
    """Widen a long table, take out a row that holds the key, and repeat the rows that stand for several."""
    found = PersonTable(table, coding, np.arange(table.n_rows))
    if long_columns(table, coding):
        needed = {column.name: None for columns in role_columns(table, coding).values() for column in columns}
        found = PersonTable(*widen(table, coding, needed), None)
    elif key_row := rows.find_key_row(table, coding.key_row):
        rest, key = rows.take_key(table, key_row)
        said = f"The row {key_row.label} holds the key, and is no person."
        file_rows = np.delete(np.arange(table.n_rows), key_row.row)
        found = PersonTable(replace(rest, layout=(*rest.layout, said)), coding, file_rows, key)
        if not coding.key_row and not coding.key:
            found.questions.append(questions.key_row(key_row, rest.n_rows))
    table, roles = found.table, role_columns(found.table, found.coding)
    for counts in roles["counts"]:
        read_persons(roles, coding)  # A fault is named by its row in the file.
        which = rows.repeated_rows(counts, len(table.columns) - sum(map(len, roles.values())))
        said = f"{counted(table.n_rows, 'row stands', 'rows stand')} for {counted(len(which), 'person')}."
        columns = tuple(column.rows(which) for column in table.columns)
        found.table = replace(table, columns=columns, layout=(*table.layout, said))
        found.file_rows = None if found.file_rows is None else found.file_rows[which]
    check_size(found.table.n_rows, 0)
    return found
