"""What a cell holds, whichever way it is spelt: 1, "1.0", " 1 " and TRUE are one code."""

import math
import re
from collections.abc import Iterable
from numbers import Integral, Real
from unicodedata import normalize

import numpy as np
import pandas as pd

Code = int | float | str
"""A number, or text in lower case with single spaces. An empty cell is ""."""

BLANKS = frozenset({"", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!"})
"""These stay codes of their own, so that one of them can be given a meaning apart from the others."""

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose value the workbook does not store."""

_TRUTH = {"true": 1, "false": 0}
_NUMBER = re.compile(r"'?([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,3})?)")
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,99})(?:[.,]0+)?")
_CHOICES = re.compile(r"[1-9]\d?(, ?[1-9]\d?)+")
_ERROR = re.compile(r"#(div/0!|name\?|getting_data|[a-z]+!)|err:\d+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))


def to_text(value: object) -> str:
    """Return a cell as typed, less stray spaces."""
    if isinstance(value, str) and value.isascii() and value.isalnum():
        return str(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if not isinstance(value, str) and pd.isna(value) is True:
        return ""
    return " ".join(normalize("NFC", str(value)).translate(_INVISIBLE).split())


def to_code(value: object) -> Code:
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | np.bool_) and math.isfinite(number := float(value)):
        return int(number) if number.is_integer() else number
    text = normalize("NFKC", to_text(value)).casefold()
    if found := _WHOLE.fullmatch(text):  # A float would round a long number.
        return int(found[1])
    if found := _NUMBER.fullmatch(text.replace("−", "-")):
        return to_code(float(found[1].replace(",", ".")))
    return _TRUTH.get(text, text)


def to_label(value: object) -> int | str:
    """Return what identifies a group or a person: 1, 1.0 and TRUE are one label, but 01, 1E0 and 1 are three.

    Likewise 1.1 and 1.10 are two. Letter case and stray spaces change nothing.
    """
    text = normalize("NFKC", to_text(value)).casefold()
    return int(found[1]) if (found := _WHOLE.fullmatch(text)) else _TRUTH.get(text, text)


def lists_choices(texts: Iterable[str]) -> bool:
    """Say whether a column's commas separate the options that a person ticked, and mark no decimals."""
    with_comma = [text for text in texts if "," in text]
    if not all(map(_CHOICES.fullmatch, with_comma)):
        return False
    lists = [[int(option) for option in text.split(",")] for text in with_comma]
    if any(len(options) > 2 for options in lists):
        return True
    # Pairs are listed in rising order. Halves and quarters are partial credit.
    return all(first < second for first, second in lists) and any(n not in (5, 25, 75) for _, n in lists)


def cell_fault(code: Code) -> str | None:
    """Return the cause and the remedy if a code is a spreadsheet's error and no value."""
    if code == UNCALCULATED.casefold():
        return "That is a formula with no stored value: open the workbook, recalculate it and save it again."
    if isinstance(code, str) and code not in BLANKS and _ERROR.fullmatch(code):
        return "That is the error of a spreadsheet's formula: correct the cell, or empty it."
    return None


def code_order(code: Code) -> tuple[bool, Code]:
    """Sort numbers before text."""
    return isinstance(code, str), code


def natural_order(text: str) -> list[int | str]:
    """Sort q2 before q10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,18})", text.casefold()))]
