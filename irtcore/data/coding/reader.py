"""Reading a file or a DataFrame into Responses: the one reader of the library, command line and page."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from irtcore.arrays import Ints
from irtcore.data.coding import blanks
from irtcore.data.coding.categories import (
    Categories,
    describe_scores,
    doubt_strays,
    find_categories,
    find_kind,
    unscored_items,
)
from irtcore.data.coding.long import long_columns, widen
from irtcore.data.coding.meanings import BLANK, TRAILING, UNCLEAR, Item, Meaning, doubt_options, resolve_rules
from irtcore.data.coding.options import Coding
from irtcore.data.coding.persons import read_persons
from irtcore.data.coding.questions import code_questions, proposed_meanings
from irtcore.data.coding.reading import ColumnAccount, ItemAccount, Reading
from irtcore.data.coding.remarks import remarks
from irtcore.data.coding.roles import Sorting, named_items, role_columns, sort_columns
from irtcore.data.files.source import Source, load_table
from irtcore.data.files.table import Column, Table
from irtcore.data.limits import MAX_CATEGORIES, check_size
from irtcore.data.responses import MISSING_KINDS, NOT_ADMINISTERED, OMITTED, Responses
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.wording import listing

CodingSource = Coding | str | os.PathLike[str] | None

_MISSING: dict[Meaning, int] = {kind: value for value, kind in MISSING_KINDS.items()}
_MISSING |= {BLANK: blanks.UNDECIDED, UNCLEAR: OMITTED}
_ROLE_WORDS = {"covariates": "covariate", "replicate_weights": "replicate", "jackknife": "replicate"}


def read_responses(source: Source, coding: CodingSource = None, **options: Any) -> Responses:
    """Read answers from a path, a DataFrame or an upload.

    The options are the fields of `Coding`, such as `id`, `group`, `weights`, `omitted`, `not_reached`,
    `scales`, `reverse`, `key` and `recode`. They override those of `coding`, which may be a file's path.
    Where a wrong guess would change a result, this raises a DataError that says which option settles it.
    The result's `reading` shows how each column and code was read.
    """
    reading, data = _read(source, coding, options)
    if data is None:
        raise DataError(reading.questions[0])
    return data


def inspect_responses(source: Source, coding: CodingSource = None, **options: Any) -> Reading:
    """Return how the data would be read, with the open questions listed instead of raised."""
    return _read(source, coding, options)[0]


def _read(
    source: Source, given: CodingSource, options: Mapping[str, Any]
) -> tuple[Reading, Responses | None]:
    if given is not None and not isinstance(given, Coding):
        from irtcore.data.coding.storage import load_coding

        given = load_coding(given)
    given = coding = (given or Coding()).replace(**{k: v for k, v in options.items() if v is not None})
    table = load_table(source, coding.sheet, coding.encoding)
    if long_columns(table, coding):
        needed = {column.name: None for columns in role_columns(table, coding).values() for column in columns}
        table, coding = widen(table, coding, needed)
    check_size(table.n_rows, 0)

    roles = role_columns(table, coding)
    candidates, scales = _candidates(table, coding, roles)
    rules = resolve_rules(coding, [column.name for column in candidates])
    sorting = (named_items if coding.items or scales else sort_columns)(candidates, rules)
    items = sorting.items
    names = tuple(item.name for item in items)
    check_size(table.n_rows, len(items))

    by_name = dict(zip(names, items, strict=True))
    by_scale = [[by_name[name] for name in scale] for scale in scales.values()] or [items]
    doubt_options(items, rules)
    doubt_strays(by_scale, rules, signed=coding.kind == "rating" or bool(coding.reverse))
    kind = coding.kind or find_kind(items, rules, bool(coding.reverse))
    categories = find_categories(by_scale, rules, kind)
    unscored = unscored_items(items, categories, rules) if kind == "test" else []
    questions = [*code_questions(items), *_item_questions(sorting, unscored)]
    notes = [*_set_aside_notes(sorting), *_unscored_notes(unscored, categories)]
    proposed = proposed_meanings(items) if questions else {}

    persons: dict[str, Any] = {}
    try:
        persons = read_persons(roles, coding)
        reverse = frozenset(select(coding.reverse, [*names, *sorting.unclear]))
    except DataError as error:
        questions.append(str(error))
    values = _values(items, categories, table.n_rows)
    blank, evidence = _settle_blanks(values, items, coding, persons, notes)
    if evidence:
        proposed[""] = "not administered"
        questions.append(
            f"The blanks look like booklets, since {evidence}. Say whether a blank is an item that was not "
            "given (--blank not-administered) or was skipped (--blank omitted), or name the --booklet column."
        )
    reading = Reading(
        given,
        kind,
        table.n_rows,
        blank,
        table.layout,
        tuple(questions),
        _column_accounts(table, roles, sorting),
        {item.name: ItemAccount(item.meanings, item.column.counts, item.column.labels) for item in items},
        proposed,
    )
    if questions:
        return reading, None

    if TRAILING in coding.not_reached:  # type: ignore[operator]
        blanks.mark_trailing(values, names, coding.order, persons.get("booklets"))
    data = Responses(
        np.ascontiguousarray(values.T),
        names,
        tuple(categories[name] for name in names),
        "test" if kind == "test" else "rating",
        scales,
        reverse,
        reading=reading,
        **persons,
    )
    return reading, replace(data, notes=(*notes, *remarks(data, items, values)))


def _candidates(
    table: Table, coding: Coding, roles: Mapping[str, Sequence[Column]]
) -> tuple[list[Column], dict[str, tuple[str, ...]]]:
    """Return the columns that are or may be items, and the items of each scale."""
    taken = {column.name: role for role, columns in roles.items() for column in columns}
    for name in taken.keys() & set(map(str, coding.items)):
        raise DataError(f"The column {name} is named both as an item and as {taken[name]}.")
    excluded = select(coding.exclude, table.names, "column")
    free: Sequence[str] = [name for name in table.names if name not in taken and name not in excluded]
    if coding.items:
        free = select([item for item in coding.items if item not in excluded], free, "column")
    scales = {str(name): select(items, free, "column") for name, items in (coding.scales or {}).items()}
    if scales:
        if empty := [name for name, items in scales.items() if not items]:
            raise DataError(f"The scale {listing(empty)} has no items.")
        in_scales = {item for items in scales.values() for item in items}
        if coding.items and (outside := [name for name in free if name not in in_scales]):
            raise DataError(
                f"The items {listing(outside)} belong to no scale. Add them to one, or drop them."
            )
        free = [name for name in free if name in in_scales]
    return [table.by_name[name] for name in free], scales


def _item_questions(sorting: Sorting, unscored: Sequence[Item]) -> list[str]:
    questions = [
        f"The column {name} may be no item: {reason}. Leave it out (--exclude {name}), give it a role "
        "such as --group, or name the items (--items)."
        for name, reason in sorting.unclear.items()
    ]
    if options := [item for item in unscored if len(item.scores) > 2]:
        questions.append(
            f"{listing(item.name for item in options)}: the values {describe_scores(options[0].scores)} look "
            "like options chosen, not scores, since the other items start lower. Give the correct options "
            "(--key), or the possible scores (--categories)."
        )
    if not sorting.items:
        questions.append(
            f"No column looks like an item, with whole-number scores in at most {MAX_CATEGORIES} categories: "
            "name the items (--items), or the columns of a long file (--long)."
        )
    elif not any(item.scores or item.unclear for item in sorting.items):
        questions.append("Nobody answered any item: every cell is blank or has a code for a missing answer.")
    return questions


def _set_aside_notes(sorting: Sorting) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in sorted(sorting.set_aside.items()):
        if not name.startswith("(column"):  # Row numbers are part of the layout.
            by_reason.setdefault(reason, []).append(name)
    return [f"Set aside ({reason}): {listing(names, 12)}." for reason, names in by_reason.items()]


def _unscored_notes(unscored: Sequence[Item], categories: Mapping[str, Categories]) -> list[str]:
    return [
        f"Nobody has the lowest score, {categories[item.name][0]}, on {item.name}. If it is a right-or-wrong "
        f"item coded {describe_scores(item.scores)}, recode it."
        for item in unscored
    ]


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


def _settle_blanks(
    values: Ints, items: Sequence[Item], coding: Coding, persons: Mapping[str, Any], notes: list[str]
) -> tuple[str, str | None]:
    """Give the blanks their meaning; return it, and any evidence of booklets that leaves it open."""
    named = coding.omitted or any(
        meaning == "omitted" for item in items if coding.recode for meaning in item.meanings.values()
    )
    meaning = (coding.blank or ("not-administered" if named else "omitted")).replace("-", " ")
    if not any(BLANK in item.meanings.values() for item in items):
        return meaning, None
    names = [item.name for item in items]
    evidence = None
    if meaning == "omitted" and "booklets" in persons:
        blanks.mark_unseen(values, persons["booklets"], by_design=True)
        meaning = "omitted, or not administered if blank for the whole booklet"
    elif meaning == "omitted" and not coding.blank:
        evidence = blanks.booklet_evidence(values, names)
        if "groups" in persons:
            unseen = blanks.mark_unseen(values, persons["groups"], by_design=False)
            for group, lacking in zip(persons["groups"].categories, unseen.T, strict=True):
                if lacking.any():
                    shown = listing(np.array(names)[lacking])
                    notes.append(
                        f"Blank for the whole group {group}, and so read as not administered: {shown}."
                    )
    step = np.int8((NOT_ADMINISTERED if meaning == "not administered" else OMITTED) - blanks.UNDECIDED)
    for start in range(0, len(values), 32):  # In slabs, to keep the temporary arrays small.
        slab = values[start : start + 32]
        slab += step * (slab == blanks.UNDECIDED)
    return UNCLEAR if evidence else meaning, evidence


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
