"""The options that say how to read a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

import numpy as np

from irtcore.errors import DataError
from irtcore.wording import listing

Names = str | Sequence[str]
"""Names of columns, or case-sensitive glob patterns."""
Codes = int | float | str | Sequence[int | float | str]

_CHOICES = {"blank": ("omitted", "not-administered"), "kind": ("test", "rating")}
_SINGLE = ("id", "group", "weights", "cluster", "booklet", "replicate_kind", "encoding", "sheet", *_CHOICES)
_TABLES = ("scales", "recode")
_LIST_OR_TABLE = ("categories", "order", "key")
_LENGTHS = {"long": "the person, item and response columns", "jackknife": "the zone and replicate columns"}


@dataclass(frozen=True, kw_only=True)
class Coding:
    """What a file's columns and codes mean. Every option may be left out."""

    items: Names = ()
    """By default, the columns that have no other role and look like items."""
    exclude: Names = ()
    """Columns that are no items."""
    id: str | None = None
    group: str | None = None
    weights: str | None = None
    covariates: Names = ()
    cluster: str | None = None
    booklet: str | None = None
    replicate_weights: Names = ()
    replicate_kind: str | None = None
    """One of "jk1", "jk2", "brr" and "fay" (with a factor of 0.5, or as in "fay:0.3")."""
    jackknife: Sequence[str] = ()
    """The zone and replicate columns of TIMSS and PIRLS."""
    kind: str | None = None
    """Either "test" or "rating"; by default read from the codes."""
    categories: Codes | Mapping[str, Codes] = ()
    """The possible codes in order, for all items or by item."""
    sheet: str | int | None = None
    encoding: str | None = None
    long: Sequence[str] = ()
    """The person, item and response columns of a long file."""
    omitted: Codes = ()
    not_reached: Codes = ()
    """Codes, or "trailing" for the run of omissions that ends a person's test."""
    not_administered: Codes = ()
    blank: str | None = None
    """Either "omitted" or "not-administered"."""
    order: Names | Mapping[Any, Names] = ()
    """The items in the order in which they were given, for everyone or by booklet."""
    scales: Mapping[str, Names] | None = None
    reverse: Names = ()
    key: Codes | Mapping[str, Codes] = ()
    """The correct option or options by item, or a list with one for each item."""
    recode: Mapping[Any, Any] | None = None
    """Scores by raw code, for all items or by item. In a code, x after a digit stands for any digit."""

    def __post_init__(self) -> None:
        for name, given in list(vars(self).items()):
            if given is not None and not (isinstance(given, tuple) and not given):
                object.__setattr__(self, name, _checked(name, _plain(given)))

    def options(self) -> dict[str, Any]:
        """Return the options that are set, as plain lists and dictionaries."""
        return {name: value for name, value in vars(self).items() if value not in (None, (), [], {})}

    def replace(self, **options: Any) -> "Coding":
        """Return this coding with other options; None takes an option back to its default."""
        known = [option.name for option in fields(self)]
        for name in options.keys() - known:
            close = get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The options are {listing(known, 30)}."
            raise DataError(f"There is no reading option {name!r}. {hint}")
        merged = self.options() | options
        return Coding(**{name: value for name, value in merged.items() if value is not None})


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return _plain(value.item())
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return ""
    if isinstance(value, Mapping):
        return {_plain(name): _plain(entry) for name, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(entry) for entry in (sorted(value, key=str) if isinstance(value, set) else value)]
    return value


def _checked(name: str, value: Any) -> Any:
    if name in _SINGLE:
        if isinstance(value, list | dict | bool):
            raise DataError(f"The option {name} takes a single name.")
        if name in _CHOICES:
            value = str(value).strip().lower().replace("_", "-").replace(" ", "-")
            if value not in _CHOICES[name]:
                raise DataError(f"The option {name} is {listing(_CHOICES[name], last='or')}, not {value!r}.")
        return value if name == "sheet" else str(value)
    if isinstance(value, dict):
        if name not in _TABLES + _LIST_OR_TABLE:
            raise DataError(f"The option {name} takes a list.")
        return value
    if name in _TABLES:
        raise DataError(f"The option {name} takes a table of names and values, such as {{'a': ...}}.")
    if name == "long" and isinstance(value, bool):
        return ["id", "item", "resp"] if value else []
    value = as_list(value)
    if name in _LENGTHS and value and len(value) != (3 if name == "long" else 2):
        raise DataError(f"The option {name} takes {_LENGTHS[name]}.")
    return value


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
