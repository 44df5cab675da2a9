"""How a file was read, as the rows of two tables: its columns, and its codes pooled over the items."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from irtcore.data.coding.long import long_columns
from irtcore.data.coding.meanings import BLANK, UNCLEAR, Meaning, Rules
from irtcore.data.coding.reading import Reading
from irtcore.data.files.codes import Code, code_order, to_code
from irtcore.data.files.table import Table
from irtcore.data.responses import MISSING_KINDS
from irtcore.data.selection import matches
from irtcore.wording import counted, listing

ROLE_LABELS = {
    "item": "Item",
    "id": "Person's ID",
    "group": "Group",
    "weights": "Weights",
    "counts": "Count of persons",
    "cluster": "Cluster (school)",
    "booklet": "Booklet",
    "occasion": "Occasion (long file)",
    "covariate": "Covariate",
    "replicate": "Replicate weight",
    "set aside": "Set aside",
}
BY_KEY = "key"
"""The meaning of an option, which is right on some items and wrong on others."""


@dataclass(frozen=True)
class ColumnRow:
    name: str
    role: str
    values: str
    reason: str
    scales: tuple[str, ...] = ()
    reverse: bool = False
    key: tuple[Code, ...] = ()


@dataclass(frozen=True)
class CodeRow:
    code: Code
    """For all the ways of writing an empty cell, ""."""
    shown: str
    meaning: Meaning
    doubted: bool
    """Whether the reader cannot accept the meaning, or has none."""
    proposed: Meaning | None
    count: int
    items: tuple[str, ...]
    everywhere: bool
    """Whether no other item has this code."""
    keyed: bool


@dataclass(frozen=True, eq=False)
class Account:
    reading: Reading
    find: str
    columns: Sequence[ColumnRow]
    """Those found, with the items last."""
    codes: Sequence[CodeRow]
    """Of the items found."""
    rules: Rules
    scales: Mapping[str, tuple[str, ...]]
    reverse: tuple[str, ...]
    of_persons: tuple[str, ...]
    """The other columns of a long file. They cannot be items, and need no setting aside."""

    @property
    def sentence(self) -> str:
        reading, roles = self.reading, {column.role: name for name, column in self.reading.roles.items()}
        items = counted(len(reading.items), f"{reading.kind} item")
        scales = f" in {len(self.scales)} scales" if len(self.scales) > 1 else ""
        facts = [
            *([f"{len(self.reverse)} reverse-keyed"] if self.reverse else []),
            f"grouped by {roles['group']}" if "group" in roles else "with no groups",
            f"weighted by {roles['weights']}" if "weights" in roles else "unweighted",
        ]
        return f"{counted(reading.n_persons, 'person')} and {items}{scales}, {listing(facts)}."


def picked(patterns: object, names: Sequence[str]) -> tuple[str, ...]:
    """Return the names that an option picks, passing over patterns that pick nothing."""
    known = set(names)
    given = [str(one) for one in patterns] if isinstance(patterns, list | tuple) else [str(patterns)]
    found = {name for one in given for name in ([one] if one in known else matches(one, names))}
    return tuple(name for name in names if name in found)


def account_of(reading: Reading, find: str = "", table: Table | None = None) -> Account:
    """Return the account of the columns that `find` names or fits as a pattern, or else is a part of.

    The reading of a long file knows only the columns in use. With its `table`, the others are listed too.
    """
    coding, names, items = reading.coding, list(reading.roles), list(reading.items)
    unclear = [name for name in names if reading.roles[name].role == UNCLEAR]
    rules = reading.rules
    scales = {str(name): picked(given, items) for name, given in (coding.scales or {}).items()}
    scales = {name: scale for name, scale in scales.items() if scale}
    reverse = picked(coding.reverse, [*items, *unclear])
    long = long_columns(table, coding) if table else []
    of_persons = tuple(name for name in table.names if name not in long) if table and long else ()
    found = _found(find, [*names, *of_persons])
    members = {name: set(scale) for name, scale in scales.items()}
    columns = [
        ColumnRow(
            name,
            role,
            values,
            reason,
            tuple(scale for scale in members if name in members[scale]),
            name in reverse,
            tuple(sorted(rules.keys.get(name, ()), key=code_order)) if role == "item" else (),
        )
        for name, role, values, reason in reading.columns.itertuples(index=False)
        if name in found
    ]
    unused = [name for name in of_persons if name in found and name not in reading.roles]
    columns += [ColumnRow(name, "set aside", table.by_name[name].examples(), "") for name in unused if table]
    columns.sort(key=lambda column: (column.role == "item", column.role != UNCLEAR))
    return Account(
        reading, find, columns, _code_rows(reading, rules, found), rules, scales, reverse, of_persons
    )


def _found(find: str, names: Sequence[str]) -> Collection[str]:
    if find in names:
        return {find}
    if any(sign in find for sign in "*?["):
        return set(matches(find, names))
    return {name for name in names if find.casefold() in name.casefold()}


def _code_rows(reading: Reading, rules: Rules, found: Collection[str]) -> list[CodeRow]:
    holders: dict[Code, set[str]] = {}
    pooled: dict[tuple[Code, Meaning, bool], dict[str, int]] = {}
    labels: dict[tuple[Code, Meaning, bool], set[str]] = {}
    for name, item in reading.items.items():
        own = rules.own_recodes.get(name, {})
        for raw, given in item.meanings.items():
            code, meaning = ("", reading.blank) if given == BLANK else (raw, given)
            holders.setdefault(code, set()).add(name)
            if name not in found:
                continue
            doubted = meaning == UNCLEAR
            if doubted:
                meaning = own.get(code, UNCLEAR if name in rules.keys else rules.recode.get(code, UNCLEAR))
            elif name in rules.keys and isinstance(meaning, int) and code not in own:
                meaning = BY_KEY
            counts = pooled.setdefault((code, meaning, doubted), {})
            counts[name] = counts.get(name, 0) + item.counts[raw]
            labels.setdefault((code, meaning, doubted), set()).add(item.labels.get(raw, ""))
    rows = []
    for (code, meaning, doubted), counts in pooled.items():
        label, *others = labels[code, meaning, doubted]
        shown = ("blank" if code == "" else str(code)) + (f" ({label})" if label and not others else "")
        proposed = reading.proposed.get(code) if meaning == UNCLEAR else None
        everywhere, keyed = holders[code] == counts.keys(), counts.keys() <= rules.keys.keys()
        total = sum(counts.values())
        rows.append(CodeRow(code, shown, meaning, doubted, proposed, total, (*counts,), everywhere, keyed))
    return sorted(rows, key=lambda row: code_order(row.code))


def meaning_label(meaning: Meaning, kind: str) -> str:
    if isinstance(meaning, int):
        return f"{'Score' if kind == 'test' else 'Rating'} {meaning}"
    return "Option, scored by the key" if meaning == BY_KEY else meaning.capitalize()


def options_of_item(account: Account, item: str) -> dict[Code, int]:
    """Return how many chose each of an item's options: its codes that do not mean a missing answer."""
    known = account.reading.items[item]
    aside = (BLANK, *MISSING_KINDS.values())
    proposed = account.reading.proposed
    return {
        code: known.counts[code]
        for code in sorted(known.meanings, key=code_order)
        if known.meanings[code] not in aside and (known.meanings[code] != UNCLEAR or code not in proposed)
    }


def choice_items(account: Account) -> list[str]:
    """Return the items that have a key, and those of a test whose codes look like options, as 1 to 4."""
    rules, is_test = account.rules, account.reading.kind == "test"
    asked = {
        item for one in account.reading.questions if one.kind == "options" for item in one.facts["items"]
    }

    def plain(item: str, code: Code) -> bool:
        recoded = code in rules.recode or code in rules.own_recodes.get(item, {})
        return not recoded and len(str(code)) == 1 and to_code(code) != 0

    def unscored(item: str) -> bool:
        options = options_of_item(account, item)
        return len(options) > 2 and all(plain(item, code) for code in options)

    return [
        item
        for item in account.reading.items
        if item in rules.keys or item in asked or (is_test and unscored(item))
    ]
