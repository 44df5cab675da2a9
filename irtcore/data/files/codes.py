"""What a cell holds, whichever way it is spelt: 1, "1.0", " 1 " and TRUE are one code."""

import math
import re
from numbers import Real
from unicodedata import normalize

import numpy as np
import pandas as pd

Code = int | float | str
"""A number, or text in lower case with single spaces. An empty cell is ""."""

BLANKS = frozenset({"", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!"})
"""These stay codes of their own, so that one of them can be given a meaning apart from the others."""

_TRUTH = {"true": 1, "false": 0}
_NUMBER = re.compile(r"'?([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?)")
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
    if isinstance(value, Real | np.bool_) and math.isfinite(number := float(value)):
        return int(number) if number.is_integer() else number
    text = normalize("NFKC", to_text(value)).casefold()
    if found := _NUMBER.fullmatch(text.replace("−", "-")):
        return to_code(float(found[1].replace(",", ".")))
    return _TRUTH.get(text, text)


def code_order(code: Code) -> tuple[bool, Code]:
    """Sort numbers before text."""
    return isinstance(code, str), code


def natural_order(text: str) -> list[int | str]:
    """Sort q2 before q10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d{1,18})", text.casefold()))]
