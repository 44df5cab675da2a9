"""The options that say how to read a file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

import numpy as np

from irtcore.errors import DataError
from irtcore.messages import Remedy
from irtcore.wording import listing

Names = str | Sequence[str]
"""Names of columns, or case-sensitive glob patterns."""
Codes = int | float | str | Sequence[int | float | str]

_CHOICES = {
    "blank": ("omitted", "not-administered"),
    "kind": ("test", "rating"),
    "repeats": ("first", "last"),
}
ONE_COLUMN = ("id", "group", "weights", "counts", "cluster", "booklet", "occasion")
"""The roles that a single column has."""
_SINGLE = (*ONE_COLUMN, "replicate_kind", "key_row", "encoding", "sheet", *_CHOICES)
_TABLES = ("scales", "item_sets", "recode")
_LIST_OR_TABLE = ("categories", "order", "key")
_LENGTHS = {"long": "the person, item and response columns", "jackknife": "the zone and replicate columns"}


@dataclass(frozen=True, kw_only=True)
class Coding:
    """What a file's columns and codes mean. Its fields are the options of `read_responses`.

    >>> coding = irtcore.Coding(id="id", group="group", omitted=[99])
    >>> data = irtcore.read_responses("test.csv", coding)
    """

    items: Names = ()
    include: Names = ()
    exclude: Names = ()
    id: str | None = None
    group: str | None = None
    weights: str | None = None
    counts: str | None = None
    covariates: Names = ()
    cluster: str | None = None
    booklet: str | None = None
    replicate_weights: Names = ()
    replicate_kind: str | None = None
    jackknife: Sequence[str] = ()
    kind: str | None = None
    categories: Codes | Mapping[str, Codes] = ()
    sheet: str | int | None = None
    encoding: str | None = None
    long: Sequence[str] = ()
    occasion: str | None = None
    repeats: str | None = None
    omitted: Codes = ()
    not_reached: Codes = ()
    not_administered: Codes = ()
    blank: str | None = None
    order: Names | Mapping[Any, Names] = ()
    scales: Mapping[str, Names] | None = None
    item_sets: Mapping[str, Names] | None = None
    reverse: Names = ()
    key: Codes | Mapping[str, Codes] = ()
    key_row: str | None = None
    recode: Mapping[Any, Any] | None = None

    def __post_init__(self) -> None:
        for name, given in list(vars(self).items()):
            if given is not None and not (isinstance(given, tuple) and not given):
                object.__setattr__(self, name, _checked(name, plain_value(given)))

    def options(self) -> dict[str, Any]:
        """Return the options that are set, as plain lists and dictionaries."""
        return {name: value for name, value in vars(self).items() if value not in (None, (), [], {})}

    def replace(self, **options: Any) -> "Coding":
        """Return this coding with other `options`. None takes an option back to its default."""
        known = [option.name for option in fields(self)]
        for name in options.keys() - known:
            close = get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The options are {listing(known, 30)}."
            raise DataError(f"There is no reading option {name!r:.200}. {hint}")
        merged = self.options() | options
        return Coding(**{name: value for name, value in merged.items() if value is not None})

    def accept(self, *remedies: Remedy | None) -> "Coding":
        """Return this coding with the options of the `remedies` added to its lists and tables.

        >>> Coding(omitted=99).accept(Remedy("Read 9 as omitted", {"omitted": [9]})).omitted
        [99, 9]
        """
        coding = self
        for remedy in filter(None, remedies):
            given = coding.options()
            added = {
                name: value if name in _LENGTHS else _added(given.get(name), value)
                for name, value in remedy.options.items()
            }
            coding = coding.replace(**added)
        return coding


def _added(old: Any, new: Any) -> Any:
    if isinstance(old, list) and isinstance(new, list):
        return old + [entry for entry in new if entry not in old]
    if isinstance(old, dict) and isinstance(new, dict):
        tables = {name: old[name] | entry for name, entry in new.items() if isinstance(old.get(name), dict)}
        return old | new | tables
    if isinstance(old, list) and isinstance(new, dict):  # Categories that were given for all the items.
        return {"*": old} | new
    return new


def plain_value(value: Any) -> Any:
    if isinstance(value, np.generic):
        return plain_value(value.item())
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {plain_value(name): plain_value(entry) for name, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [plain_value(entry) for entry in (sorted(value, key=str) if isinstance(value, set) else value)]
    return value


def _checked(name: str, value: Any) -> Any:
    if name in _SINGLE:
        if isinstance(value, list | dict | bool):
            raise DataError(f"The option {name} takes a single name.")
        if name in _CHOICES:
            value = str(value).strip().lower().replace("_", "-").replace(" ", "-")
            if value not in _CHOICES[name]:
                raise DataError(
                    f"The option {name} is {listing(_CHOICES[name], last='or')}, not {value!r:.200}."
                )
        return value if name == "sheet" else str(value)
    if isinstance(value, dict):
        if name not in _TABLES + _LIST_OR_TABLE:
            raise DataError(f"The option {name} takes a list.")
        if name in ("scales", "item_sets", "order", "categories", "key") and any(
            map(_is_nested, value.values())
        ):
            raise DataError(f"In the option {name}, each name takes one value or a plain list.")
        return value
    if name in _TABLES:
        raise DataError(f"The option {name} takes a table of names and values, such as {{'a': ...}}.")
    if name == "long" and isinstance(value, bool):
        return ["id", "item", "resp"] if value else []
    value = as_list(value)
    if name != "key" and _is_nested(value):
        raise DataError(f"The option {name} takes a plain list, with no list or table inside it.")
    if name in _LENGTHS and value and len(value) != (3 if name == "long" else 2):
        raise DataError(f"The option {name} takes {_LENGTHS[name]}.")
    return list(map(str, value)) if name in _LENGTHS else value


def _is_nested(value: Any) -> bool:
    return any(isinstance(entry, list | dict) for entry in as_list(value))


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
