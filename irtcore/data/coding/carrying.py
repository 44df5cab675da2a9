"""Carrying a coding over to other persons' files, which may have any subset of the items."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from irtcore.data.aligning import check_item_names
from irtcore.data.coding.options import Coding
from irtcore.data.coding.person_table import one_row_each
from irtcore.data.coding.reader import read_responses
from irtcore.data.files.codes import code_order
from irtcore.data.files.source import Source, load_table
from irtcore.data.groups import FEWEST_TO_LEAD
from irtcore.data.responses import Responses
from irtcore.data.selection import matches, select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import listing

_CARRIED = (
    "id",
    "booklet",
    "long",
    "occasion",
    "repeats",
    "omitted",
    "not_reached",
    "not_administered",
    "blank",
)
_OPTIONAL = ("id", "occasion")


def coding_for_others(data: Responses, covariates: Sequence[str], by_group: bool) -> Coding:
    """Return how these responses were read, item by item, so that nothing is guessed from other persons."""
    categories: dict[str, Any] = dict(zip(data.items, data.categories, strict=True))
    coding = Coding(items=data.items, kind=data.kind, covariates=covariates)
    if data.reading is None:
        return coding.replace(categories=categories, group="group" if by_group else None)
    given, rules, columns = data.reading.coding, data.reading.rules, list(data.reading.roles)
    keys = {item: sorted(rules.keys[item], key=code_order) for item in data.items if item in rules.keys}
    own = {item: _by_text(rules.own_recodes[item]) for item in data.items if item in rules.own_recodes}
    categories = {item: codes for item, codes in categories.items() if item not in keys}
    categories |= {item: rules.categories[item] for item in data.items if item in rules.categories}

    def in_order(patterns: Any) -> list[str]:
        return [name for name in select(patterns, columns, as_given=True) if name in coding.items]

    order: Any
    if isinstance(given.order, Mapping):
        order = {str(booklet): in_order(patterns) for booklet, patterns in given.order.items()}
    else:
        order = in_order(given.order)
    return coding.replace(
        **{name: getattr(given, name) for name in _CARRIED},
        group=given.group if by_group else None,
        key_row="none" if given.key_row == "none" else None,
        key=keys,
        recode=_by_text(rules.recode) | own,
        categories=categories,
        order=order,
    )


def _by_text(recoding: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(code): score for code, score in recoding.items()}


def read_others(source: Source, saved: Coding, options: Mapping[str, Any]) -> Responses:
    """Read the items of `saved` that the source has. The `options` replace the saved ones."""
    options = {name: value for name, value in options.items() if value is not None}
    coding = saved.replace(**options)
    table = load_table(source, coding.sheet, coding.encoding)
    absent = [name for name in _OPTIONAL if not matches(getattr(coding, name) or "", table.names)]
    if not all(matches(name, table.names) for name in coding.long):
        absent += ["long", "repeats"]
    coding = coding.replace(**{name: None for name in absent if name not in options})
    for name, column in (("group", coding.group), ("booklet", coding.booklet)):
        if column and not matches(column, table.names):
            text = f"The fit needs each person's {name}, and there is no column {column}."
            raise DataError(Message("absent column", text, [Remedy("Name the column", {name: ...})]))
    names = one_row_each(table, coding).table.names
    check_item_names(tuple(names), tuple(saved.items))
    lacking = set(saved.items).difference(names)

    def present(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {item: own for item, own in value.items() if item not in lacking}
        return [item for item in value if item not in lacking]

    kept = {name: present(getattr(coding, name) or {}) for name in ("key", "recode", "categories")}
    order = coding.order
    order = (
        {name: present(own) for name, own in order.items()} if isinstance(order, Mapping) else present(order)
    )
    data = read_responses(table, coding.replace(items=present(coding.items), order=order, **kept))
    # A note with remedies, such as reversing an item, is advice on fitting.
    remarks = [note for note in data.notes if not (isinstance(note, Message) and note.remedies)]
    return replace(data, notes=(*remarks, *_notes(data, saved)))


def _notes(data: Responses, saved: Coding) -> Iterator[str]:
    if lacking := [item for item in saved.items if item not in data.items]:
        yield (
            f"The file has {data.n_items:,} of the fit's {len(saved.items):,} items. The others count as not "
            f"administered: {listing(lacking)}."
        )
    if data.booklets is not None and data.booklets.value_counts().min() < FEWEST_TO_LEAD:
        yield (
            "Some booklets have very few persons here. An item that all of a booklet's persons left blank "
            "counts as not administered, even if they skipped it. A code for omitted answers avoids that."
        )
