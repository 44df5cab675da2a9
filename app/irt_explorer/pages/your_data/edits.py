"""What each change in the coding tables does to a Coding. The account is of the file as it was last read."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from irt_explorer.report.account import BY_KEY, Account, CodeRow, choice_items, options_of_item, picked
from irtcore.data.coding.meanings import TRAILING, UNCLEAR, Meaning
from irtcore.data.coding.options import ONE_COLUMN, Coding, as_list
from irtcore.data.files.codes import Code, to_code
from irtcore.data.responses import MISSING_KINDS
from irtcore.data.selection import matches, select
from irtcore.errors import DataError
from irtcore.wording import counted, listing

REST = "rest"
"""The scale of the items that have not been given one, since with scales every item needs one."""
_MANY_COLUMNS = {"covariate": "covariates", "replicate": "replicate_weights", "set aside": "exclude"}
_MISSING_OPTIONS = {kind: kind.replace(" ", "_") for kind in MISSING_KINDS.values()}


def with_role(coding: Coding, account: Account, columns: Sequence[str], role: str) -> Coding:
    """Give columns a role. An item that gets another keeps its key, scale and reversal for its return."""
    if role in ONE_COLUMN and len(columns) > 1:
        raise DataError(f"Only one column can have this role, and {len(columns)} were found.")
    if role == "item" and (others := set(columns).intersection(account.of_persons)):
        raise DataError(f"In a long file the items are rows, so the column {min(others)} cannot be one.")
    options, names = coding.options(), list(account.reading.roles)
    moved = set(columns)
    for option in ONE_COLUMN:
        if option in options and moved.intersection(picked(options[option], names)):
            del options[option]
    if moved.intersection(picked(options.get("jackknife", []), names)):
        del options["jackknife"]
    for option in (*_MANY_COLUMNS.values(), "include"):
        options[option] = _less(options.get(option, []), moved, names)
    if moved.intersection(account.reading.items) or role == "item":
        options["key"] = _keys(coding, account)  # A key that is a list would slip.
    if role == "item":
        return _with_items(Coding(**options), account, columns)
    options["items"] = _less(options.get("items", []), () if role == "set aside" else moved, names)
    if role in ONE_COLUMN:
        # The column that had the role must not turn into an item.
        options["exclude"] += picked(options.get(role, []), names)
        options[role] = columns[0]
    else:
        options[_MANY_COLUMNS[role]] += columns
    options["exclude"] = _less(options["exclude"], account.of_persons, [*names, *account.of_persons])
    return Coding(**options)


def with_holder(coding: Coding, account: Account, role: str, column: str) -> Coding:
    """Give a role that a single column has to this column, or with "" to none."""
    if column:
        return with_role(coding, account, [column], role)
    holders = [name for name, known in account.reading.roles.items() if known.role == role]
    return with_role(coding, account, holders, "set aside")


def _items(coding: Coding, account: Account) -> list[str]:
    """Return the items, with any change that the account does not know of yet."""
    names, options = list(account.reading.roles), coding.options()
    named = [*options.get("items", []), *(one for s in (coding.scales or {}).values() for one in as_list(s))]
    taken = [one for o in (*ONE_COLUMN, *_MANY_COLUMNS.values()) for one in as_list(options.get(o, []))]
    others, added = set(picked(taken, names)), picked(coding.include, names)
    found = {*account.reading.items, *added}
    if named:  # A pattern may fit a platform's own column, which is no item.
        found = {*picked(named, [name for name in names if name in found]), *named}
    return [name for name in names if name in found and name not in others]


def _less(patterns: Any, removed: Collection[str], names: Sequence[str]) -> list[Any]:
    """Return patterns that pick none of the removed. Only those that did are spelt out."""
    kept: list[Any] = []
    for pattern in as_list(patterns):
        found = picked(pattern, names)
        touched = any(name in removed for name in found)
        kept += [name for name in found if name not in removed] if touched else [pattern]
    return kept


def _with_items(coding: Coding, account: Account, added: Sequence[str]) -> Coding:
    names = list(account.reading.roles)
    coding = coding.replace(include=[*as_list(coding.include), *added])
    if not coding.scales or set(added) <= {
        item for scale in _scales(coding, names).values() for item in scale
    }:
        return coding
    return _with_scales(coding, account, [*_items(coding, account), *added], _scales(coding, names))


# Codes


def _recodes(coding: Coding) -> tuple[dict[Any, Any], dict[Any, dict[Any, Any]]]:
    """Return the recoding of all items, and those by item."""
    recode = coding.recode or {}
    own = {item: dict(scores) for item, scores in recode.items() if isinstance(scores, dict)}
    return {code: score for code, score in recode.items() if code not in own}, own


def _without(scores: Mapping[Any, Any], code: Code) -> dict[Any, Any]:
    return {raw: score for raw, score in scores.items() if to_code(raw) != code}


def with_meaning(coding: Coding, account: Account, row: CodeRow, meaning: Meaning) -> Coding:
    """Declare a code for the whole file if the row holds all its uses, and else for the row's items."""
    if row.code == "" and meaning in ("omitted", "not administered") and row.everywhere:
        coding, meaning = coding.replace(blank=meaning), UNCLEAR
    shared, own = _recodes(coding)
    changes: dict[str, Any] = {}
    for name in own if row.everywhere else own.keys() & set(row.items):
        own[name] = _without(own[name], row.code)
    if row.everywhere:
        shared = _without(shared, row.code)
        for kind, option in _MISSING_OPTIONS.items():
            others = [code for code in getattr(coding, option) if to_code(code) != row.code]
            changes[option] = others + [row.code] * (kind == meaning)
    if meaning not in (UNCLEAR, BY_KEY):
        # An item's own recoding by pattern, and its key, both come before what is declared for all.
        rules = account.rules
        apart = [
            item
            for item in row.items
            if not row.everywhere
            or (item in rules.keys and isinstance(meaning, int))
            or any(isinstance(raw, str) and raw != row.code for raw in rules.own_recodes.get(item, ()))
        ]
        for item in apart:
            own.setdefault(item, {})[row.code] = (
                meaning if isinstance(meaning, int) else meaning.replace(" ", "-")
            )
        if isinstance(meaning, int) and len(apart) < len(row.items):
            shared[row.code] = meaning
    return coding.replace(recode=shared | {item: scores for item, scores in own.items() if scores}, **changes)


def with_trailing(coding: Coding, trailing: bool) -> Coding:
    codes = [code for code in as_list(coding.not_reached) if code != TRAILING]
    return coding.replace(not_reached=codes + [TRAILING] * trailing)


# Keys


def _keys(coding: Coding, account: Account) -> dict[str, Any]:
    """Return the key by item, however it was given."""
    if isinstance(coding.key, Mapping) and coding.key.keys() <= account.reading.roles.keys():
        return dict(coding.key)
    known = account.rules.keys if coding.key else {}
    return {
        name: _one_or_list(sorted(known[name], key=str)) for name in account.reading.roles if name in known
    }


def _one_or_list(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else list(values)


def with_key(coding: Coding, account: Account, item: str, option: Code | list[Code] | None) -> Coding:
    keys = _keys(coding, account) | {item: option}
    return coding.replace(
        key={name: keys[name] for name in account.reading.roles if keys.get(name) is not None}
    )


def with_typed_key(coding: Coding, account: Account, item: str, text: str) -> Coding:
    """Give an item the correct options that are typed, as "2" or "B D". With none, it has no key."""
    words = text.replace(",", " ").split()
    options = [_chosen(account, item, word) for word in words]
    return with_key(coding, account, item, _one_or_list(options) if options else None)


def _chosen(account: Account, item: str, word: str) -> Code:
    if to_code(word) not in account.reading.items[item].counts:
        chosen = listing(options_of_item(account, item))
        raise DataError(f"Nobody chose {word} on {item}, whose options are {chosen}. Check the key.")
    return to_code(word)


def with_pasted_key(coding: Coding, account: Account, text: str) -> Coding:
    """Read a key as it is published: "Q1 2, Q2 4", or the options alone in order, as "2 4 3" or "BDC"."""
    words = [word for word in re.split(r"[\s,;:=]+", text.strip().removesuffix(".")) if word]
    if not words:
        return coding
    items = list(account.reading.items)
    if matches(words[0], items) and len(words) > 1:
        if len(words) % 2:
            raise DataError("Give each item's name followed by its correct option, as in: Q1 2, Q2 4.")
        given = {
            item: word
            for name, word in zip(words[::2], words[1::2], strict=True)
            for item in select(name, items)
        }
    else:
        wanting = choice_items(account) or items
        options = list(words[0]) if len(words) == 1 else words
        if len(options) != len(wanting):
            raise DataError(
                f"The key has {counted(len(options), 'option')} for {counted(len(wanting), 'item')} "
                f"({listing(wanting)}). Give one for each, or each item's name followed by its option."
            )
        given = dict(zip(wanting, options, strict=True))
    keys = {item: _chosen(account, item, word) for item, word in given.items()}
    return coding.replace(key=_keys(coding, account) | keys)


# Scales


def _scales(coding: Coding, items: Sequence[str]) -> dict[str, list[str]]:
    return {str(name): list(picked(scale, items)) for name, scale in (coding.scales or {}).items()}


def _with_scales(
    coding: Coding, account: Account, items: Sequence[str], scales: Mapping[str, Collection[str]]
) -> Coding:
    """The `scales` may also hold columns that are set aside, which stay in them."""
    named = {name: set(scale) for name, scale in scales.items() if scale and name != REST}
    if not named:
        return coding.replace(scales=None, items=items if coding.scales or coding.items else None)
    named[REST] = set(items).difference(*named.values())
    names = account.reading.roles
    ordered = {name: [item for item in names if item in scale] for name, scale in named.items() if scale}
    return coding.replace(scales=ordered, items=None)


def _remembered(coding: Coding, account: Account) -> list[str]:
    """Return the items, and the columns that were given another role."""
    items = set(_items(coding, account))
    excluded = set(picked(coding.exclude, list(account.reading.roles)))
    return [
        name
        for name, column in account.reading.roles.items()
        if name in items or name in excluded or column.role != "set aside"
    ]


def with_scale(coding: Coding, account: Account, moved: Collection[str], text: str) -> Coding:
    """Put items into the scales that `text` names, separated by commas."""
    before = _scales(coding, _remembered(coding, account))
    scales = {name: set(scale) - set(moved) for name, scale in before.items()}
    for name in filter(None, map(str.strip, text.split(","))):
        scales[name] = scales.get(name, set()) | set(moved)
    return _with_scales(coding, account, _items(coding, account), scales)


def scales_by_name(items: Sequence[str]) -> dict[str, list[str]]:
    """Return the scales that the items' names spell before their numbers, if there are a few."""
    scales: dict[str, list[str]] = {}
    for item in items:
        scales.setdefault(re.split(r"[\W_]*\d", item)[0], []).append(item)
    plausible = 1 < len(scales) <= 10 and "" not in scales and min(map(len, scales.values())) > 1
    return scales if plausible else {}


def with_scales_by_name(coding: Coding, account: Account) -> Coding:
    items = _items(coding, account)
    return _with_scales(coding, account, items, scales_by_name(items))


def with_reversed(coding: Coding, account: Account, moved: Collection[str], reverse: bool) -> Coding:
    items = _remembered(coding, account)
    before = set(picked(coding.reverse, items))
    return coding.replace(reverse=[item for item in items if (reverse if item in moved else item in before)])


def names_in(text: str, names: Sequence[str], what: str = "item") -> list[str]:
    """Return what a typed list of names or patterns picks, in its order. Names with spaces need commas."""
    words = []
    for part in map(str.strip, re.split("[,;]", text)):
        words += [part] if part in names else [w for w in part.split() if w != "and" or w in names]
    return list(select(words, names, what, as_given=True))
