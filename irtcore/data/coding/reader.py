"""Reading a file or a DataFrame into Responses: the one reader of the library, command line and page."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from irtcore.arrays import Ints
from irtcore.data.coding import blanks, questions, rows
from irtcore.data.coding.categories import (
    Categories,
    doubt_strays,
    find_categories,
    find_kind,
    unscored_items,
)
from irtcore.data.coding.choosing import choose_items
from irtcore.data.coding.long import find_long
from irtcore.data.coding.meanings import (
    BLANK,
    TRAILING,
    UNCLEAR,
    Item,
    Meaning,
    Rules,
    doubt_options,
)
from irtcore.data.coding.options import Coding
from irtcore.data.coding.person_table import one_row_each
from irtcore.data.coding.persons import read_numbers, read_persons
from irtcore.data.coding.proposals import CodeQuestions
from irtcore.data.coding.reading import ColumnAccount, ItemAccount, OpenQuestions, Reading
from irtcore.data.coding.remarks import remarks, set_aside_notes, unscored_notes
from irtcore.data.coding.roles import Sorting, role_columns
from irtcore.data.coding.sampling import likely_role, sampling_suggestions
from irtcore.data.files.source import Source, load_table
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import check_size
from irtcore.data.responses import MISSING_KINDS, OMITTED, Responses
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy

CodingSource = Coding | str | os.PathLike[str] | None

_MISSING: dict[Meaning, int] = {kind: value for value, kind in MISSING_KINDS.items()}
_MISSING |= {BLANK: blanks.UNDECIDED, UNCLEAR: OMITTED}
_ROLE_WORDS = {"covariates": "covariate", "replicate_weights": "replicate", "jackknife": "replicate"}
_FEW_ITEMS = 4
"""A table with no more columns that look like items may be a long one."""


def read_responses(source: Source, coding: CodingSource = None, **options: Any) -> Responses:
    """Read answers from a path, a DataFrame or an upload.

    The options are the fields of `Coding`, such as `id`, `group`, `weights`, `omitted`, `not_reached`,
    `scales`, `item_sets`, `reverse`, `key` and `recode`. They override those of `coding`, which may be a
    file's path. Where a wrong guess would change a result, this raises a DataError that says which option
    settles it. The result's `reading` shows how each column and code was read.

        data = read_responses("test.csv", id="pupil", group="country", omitted=[9], not_reached=[6])
        data = read_responses("patterns.csv", counts="freq")
    """
    reading, data = _read(source, coding, options)
    if data is None:
        error = OpenQuestions(reading.questions[0])
        error.reading = reading
        raise error
    return data


def inspect_responses(source: Source, coding: CodingSource = None, **options: Any) -> Reading:
    """Return how the data would be read, with the open questions listed instead of raised.

    The options are those of `read_responses`. To accept what each question proposes:

        data = read_responses("test.csv", inspect_responses("test.csv").proposal)
    """
    return _read(source, coding, options)[0]


def _read(
    source: Source, given: CodingSource, options: Mapping[str, Any]
) -> tuple[Reading, Responses | None]:
    if given is not None and not isinstance(given, Coding):
        from irtcore.data.coding.storage import load_coding

        given = load_coding(given)
    given = (given or Coding()).replace(**{k: v for k, v in options.items() if v is not None})
    file = load_table(source, given.sheet, given.encoding)
    try:
        found = one_row_each(file, given)
    except DataError as error:
        if not isinstance(question := str(error), Message):
            raise
        return _stopped_at(question, file, given), None
    table, coding = found.table, found.coding

    roles = role_columns(table, coding)
    sorting, scales, rules = choose_items(table, coding, roles, found.key)
    items = sorting.items
    may_be_long = found.file_rows is not None and not (coding.items or coding.scales or coding.counts)
    if may_be_long and len(items) <= _FEW_ITEMS and (long := find_long(table)):
        question = questions.long_file([column.name for column in long], len(long[0].used), len(long[1].used))
        return _stopped_at(question, file, given), None
    check_size(table.n_rows, len(items))
    unused = {*select(coding.exclude, table.names), *(c.name for columns in roles.values() for c in columns)}
    unused |= {item.name for item in items}
    spare = [column for column in table.columns if column.name not in unused]
    asked, on_counts = _ask_about_counts(sorting, coding, roles, spare)
    asked = [*found.questions, *asked]
    names = tuple(item.name for item in items)

    by_name = dict(zip(names, items, strict=True))
    by_scale = [[by_name[name] for name in scale] for scale in scales.values()] or [items]
    doubt_options(items, rules)
    doubt_strays(by_scale, rules, coding.kind == "rating" or bool(coding.reverse), coding.kind == "test")
    kind = coding.kind or find_kind(items, rules, bool(coding.reverse))
    categories = find_categories(by_scale, rules, kind)
    unscored = unscored_items(items, categories, rules) if kind == "test" else []
    may_be_options = coding.kind != "rating" and not coding.reverse
    asked += CodeQuestions(by_scale, rules, kind, found.place).ask(unscored, may_be_options)
    beside = [column for column in file.columns if column.name not in unused]
    suggestions = list(sampling_suggestions(beside, coding))
    asked += _column_questions(table, coding, sorting, suggestions)

    persons: dict[str, Any] = {}
    try:
        persons = read_persons(roles, coding)
        reverse = frozenset(select(coding.reverse, table.names)).intersection(names)
    except DataError as error:
        asked.append(fault if isinstance(fault := str(error), Message) else Message("fault", fault))
    values = _values(items, categories, table.n_rows)
    blank = blanks.Blanks((coding.blank or "omitted").replace("-", " "))
    if any(BLANK in item.meanings.values() for item in items):
        omitted_code = _omitted_code(items, coding, asked)
        blank = blanks.settle_blanks(
            values, names, coding.blank, omitted_code, persons, spare + roles["group"]
        )
        asked += filter(None, [blank.question])
    notes = (*set_aside_notes(sorting.set_aside), *unscored_notes(unscored, categories), *blank.notes)
    reading = Reading(
        given,
        kind,
        table.n_rows,
        blank.meaning,
        table.layout,
        tuple(asked),
        _column_accounts(table, roles, sorting),
        {item.name: ItemAccount(item.meanings, item.column.counts, item.column.labels) for item in items},
        rules,
        (*notes, *on_counts, *(() if on_counts else suggestions)),
    )
    if asked:
        return reading, None

    if TRAILING in coding.not_reached:  # type: ignore[operator]
        blanks.mark_trailing(values, names, coding.order, persons.get("booklets"), table.names)
    data = Responses(
        np.ascontiguousarray(values.T),
        names,
        tuple(categories[name] for name in names),
        "test" if kind == "test" else "rating",
        scales,
        reverse,
        reading=reading,
        item_sets={str(name): select(own, names) for name, own in (coding.item_sets or {}).items()},
        **persons,
    )
    rows_repeat = bool(coding.counts or coding.occasion)
    return reading, replace(data, notes=(*reading.notes, *remarks(data, items, values, rows_repeat)))


def _stopped_at(question: Message, table: Table, coding: Coding) -> Reading:
    """Return the account of a table whose shape must be settled before any column can be read."""
    accounts = _column_accounts(table, {}, Sorting())
    rules = Rules({}, {}, {}, {}, {})
    return Reading(coding, "test", table.n_rows, UNCLEAR, table.layout, (question,), accounts, {}, rules)


def _ask_about_counts(
    sorting: Sorting, coding: Coding, roles: Mapping[str, Sequence[Column]], spare: Sequence[Column]
) -> tuple[list[Message], list[Message]]:
    """Return the question on a column that may count persons, or the note if it is used as weights."""
    if coding.counts:
        return [], []
    items = [item.column for item in sorting.items]
    suspects = [
        *roles["weights"],
        *spare,
        *(() if coding.items or coding.scales or coding.include else items),
    ]
    if not (name := rows.find_counts(suspects, items, [*spare, *roles["group"]])):
        return [], []
    column = next(column for column in suspects if column.name == name)
    sizes = len(column.index), int(read_numbers(column).sum())
    if column in roles["weights"]:
        remedy = Remedy("Read it as counts, not as sampling weights", {"counts": name, "weights": None})
        return [], [questions.counts(name, *sizes, remedy)]
    sorting.items[:] = [item for item in sorting.items if item.name != name]
    sorting.unclear.pop(name, None)
    sorting.set_aside.pop(name, None)
    return [questions.counts(name, *sizes)], []


def _column_questions(
    table: Table, coding: Coding, sorting: Sorting, suggestions: Sequence[Message]
) -> list[Message]:
    asked = [
        questions.doubtful_column(
            name, reason, likely_role(table.by_name[name], suggestions, coding), not coding.group
        )
        for name, reason in sorting.unclear.items()
    ]
    if not sorting.items:
        asked.append(questions.no_items())
    elif not any(item.scores or item.unclear for item in sorting.items):
        asked.append(questions.nothing_answered())
    return asked


def _omitted_code(items: Sequence[Item], coding: Coding, asked: Sequence[Message]) -> str | None:
    """Return "named" if omissions have a code of their own, and "proposed" if a question proposes one."""
    if coding.omitted or (coding.recode and any("omitted" in item.meanings.values() for item in items)):
        return "named"
    proposed = any(question.proposal and "omitted" in question.proposal.options for question in asked)
    return "proposed" if proposed else None


def _values(items: Sequence[Item], categories: Mapping[str, Categories], n_persons: int) -> Ints:
    """Return categories counted from 0 and the kinds of missing cell: (item, person)."""
    values = np.empty((len(items), n_persons), np.int8)
    for row, item in zip(values, items, strict=True):
        stored = _MISSING | {score: category for category, score in enumerate(categories[item.name])}
        codes = item.column.levels.codes
        by_level = np.zeros(len(codes), np.int8)
        for level in item.column.used:
            by_level[level] = stored[item.meanings[codes[level]]]
        by_level.take(item.column.index, out=row, mode="clip")
    return values


def _column_accounts(
    table: Table, roles: Mapping[str, Sequence[Column]], sorting: Sorting
) -> dict[str, ColumnAccount]:
    accounts = dict.fromkeys(table.names, ColumnAccount("set aside", "not chosen as an item"))
    accounts |= {name: ColumnAccount("set aside", reason) for name, reason in sorting.set_aside.items()}
    accounts |= {name: ColumnAccount("unclear", reason) for name, reason in sorting.unclear.items()}
    for role, columns in reversed(list(roles.items())):
        accounts |= {column.name: ColumnAccount(_ROLE_WORDS.get(role, role)) for column in columns}
    accounts |= {item.name: ColumnAccount("item") for item in sorting.items}
    for name, account in accounts.items():
        if account.role != "item":
            accounts[name] = account._replace(values=table.by_name[name].examples())
    return accounts
