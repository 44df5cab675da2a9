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
    """Read answers from a file, a DataFrame or an array.

    `source` may be CSV, Excel, OpenDocument, SPSS, Stata, SAS or Parquet. `coding` is a `Coding` or the path
    of a coding file, and the `options` override it. Where a wrong guess would change a result, a `DataError`
    says which option settles the question. The result's `reading` shows how each column and code was read.

    Columns are given by name, or by a case-sensitive glob pattern such as "R31*". Brackets in a pattern stand
    for themselves if a column's name has them, as in "*[Score]". These options give columns their roles:

    - `items`: the items. By default they are the columns that have no other role and look like items.
    - `include`: columns that are items whatever they look like, besides those that the reader finds.
    - `exclude`: columns that are not items. Other options may still name them.
    - `id`: the column of the persons' IDs.
    - `group`: the column of the groups. The first in sorted order fixes the scale. Blanks form the group
      "(blank)", which is sorted last.
    - `counts`: the column that says how many persons a row stands for. The result is that of the expanded
      table.
    - `covariates`: columns that describe the persons. They may hold numbers or text, and blanks.
    - `booklet`: the column of each person's booklet.

    These describe the sampling design:

    - `weights`: the column of sampling weights.
    - `cluster`: the column of sampling clusters, such as schools.
    - `replicate_weights`: the columns of replicate weights.
    - `replicate_kind`: "jk1", "jk2", "brr", "bootstrap", "fay" (with the factor 0.5), or such as "fay:0.3".
    - `jackknife`: the zone and replicate columns of TIMSS and PIRLS. Both halves of each zone are used.

    These say which answers are missing:

    - `omitted`: the codes of items that were seen and not answered.
    - `not_reached`: the codes of items not reached, or "trailing" for the run of omissions that ends a
      person's test.
    - `order`: the order in which the items were given, for "trailing": one list, or a list for each booklet.
      By default it is the order of the columns.
    - `not_administered`: the codes of items that were not given.
    - `blank`: what every empty cell means, "omitted" or "not-administered".

    These say how answers are scored:

    - `kind`: "test" or "rating", which sets the default categories and models. By default the items are a
      test if they have a key, if many are binary, or if they start at 0 and stop at 2 or at different scores.
    - `key`: the correct option or options in raw codes, by item or as a list with one for each item.
    - `key_row`: the label of the row that holds the key, such as "KEY", or "none" if every row is a person.
    - `recode`: scores by raw code or label, for all items without a key or by item, as in {"2x": 2, "1x": 1,
      "7x": 0}. An x after a digit stands for any digit. A score may also be "omitted", "not-reached" or
      "not-administered".
    - `categories`: the possible codes or labels in order, for all items or by item. By default, ratings have
      the range found over their scale, and a test's items run from the test's lowest score to their own
      highest.
    - `scales`: the items of each ability or trait, as in {"E": "E*", "N": "N*"}. This also selects the items.
    - `reverse`: the reverse-keyed items.
    - `item_sets`: formats or topics, given like `scales`, between which omissions are compared. No model uses
      them.

    These describe the file:

    - `sheet`: the worksheet, by name or by number from 1.
    - `encoding`: the encoding, if it is not UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
    - `long`: the person, item and response columns of a file that has a row for each answer.
    - `occasion`: in a long file, the column that tells repeated answers apart. A person then gets a row for
      each occasion.
    - `repeats`: in a long file, which of a person's repeated answers counts, "first" or "last".

    >>> data = irtcore.read_responses("test.csv", id="id", group="group", omitted=[99])
    >>> print(data.reading)
    """
    reading, data = _read(source, coding, options)
    if data is None:
        error = OpenQuestions(reading.questions[0])
        error.reading = reading
        raise error
    return data


def inspect_responses(source: Source, coding: CodingSource = None, **options: Any) -> Reading:
    """Return how the data would be read. Open questions are listed, where `read_responses` raises the first.

    It takes the options of `read_responses`. This accepts what each question proposes:

    >>> reading = irtcore.inspect_responses("test.csv")
    >>> data = irtcore.read_responses("test.csv", reading.proposal)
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
        question = questions.long_file([column.name for column in long], long[0].n_values, long[1].n_values)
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
