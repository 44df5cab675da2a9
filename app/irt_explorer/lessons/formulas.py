"""The little arithmetic of a lesson file: sums of products, comparisons of them, and text that shows them.

It is taken apart by splitting, and never handed to Python.
"""

import math
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from string import Formatter

from irt_explorer.ui.tables import number
from irtcore.errors import DataError

Numbers = Mapping[str, float]

_NAME = re.compile(r"[a-z][a-z0-9-]*\.[a-z][a-z0-9_]*")
_CONSTANT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_LOOK = re.compile(r"(\+?)([0-4]?)(%?)")


def _factor(word: str) -> str | float:
    if _CONSTANT.fullmatch(word):
        return float(word)
    if _NAME.fullmatch(word):
        return word
    raise DataError(
        f"“{word[:60]}” is neither a number such as 0.5 nor a name such as ignore.ability_rmse. "
        "Put spaces around + and -."
    )


@dataclass(frozen=True)
class Formula:
    """Such as `ignore.gap - 2 * between.gap`. Bars around the whole take its absolute value."""

    terms: tuple[tuple[str | float, ...], ...]
    absolute: bool

    @staticmethod
    def of(source: str) -> "Formula":
        source = source.strip().replace("−", "-")
        absolute = source.startswith("|") and source.endswith("|")
        parts = ["+", *re.split(r"\s([+-])\s", source[1:-1] if absolute else source)]
        terms = [
            (float(f"{sign}1"), *(_factor(word.strip()) for word in term.split("*")))
            for sign, term in zip(parts[::2], parts[1::2], strict=True)
        ]
        return Formula(tuple(terms), absolute)

    @property
    def names(self) -> set[str]:
        return {factor for term in self.terms for factor in term if isinstance(factor, str)}

    def value(self, numbers: Numbers) -> float:
        """Return NaN if a name has no number."""
        total = sum(
            math.prod(numbers.get(one, math.nan) if isinstance(one, str) else one for one in term)
            for term in self.terms
        )
        return abs(total) if self.absolute else total


@dataclass(frozen=True)
class Claim:
    """Such as `0 < ignore.gap < between.gap + 0.1`. It does not hold of an undefined number."""

    source: str
    sides: tuple[Formula, ...]
    signs: tuple[str, ...]

    @staticmethod
    def of(source: str) -> "Claim":
        parts = re.split(r"([<>]=?)", source)
        if len(parts) == 1:
            raise DataError(f"“{source[:60]}” compares nothing. Use <, <=, > or >=.")
        return Claim(source, tuple(map(Formula.of, parts[::2])), tuple(parts[1::2]))

    @property
    def names(self) -> set[str]:
        return {name for side in self.sides for name in side.names}

    def holds(self, numbers: Numbers) -> bool:
        pairs = pairwise(side.value(numbers) for side in self.sides)
        return all(_COMPARISONS[sign](*pair) for sign, pair in zip(self.signs, pairs, strict=True))


@dataclass(frozen=True)
class Blank:
    """A place in a text for a live number: `{formula}`, or with a look, as in `{formula:+1%}`."""

    formula: Formula
    sign: bool
    digits: int
    percent: bool

    @staticmethod
    def of(source: str, look: str) -> "Blank":
        if not (found := _LOOK.fullmatch(look)):
            raise DataError(
                f"“{look[:20]}” cannot follow the colon. Use +, 0 to 4 decimals and %, in that order."
            )
        sign, digits, percent = found.groups()
        return Blank(Formula.of(source), bool(sign), int(digits or (0 if percent else 2)), bool(percent))

    def filled(self, numbers: Numbers) -> str:
        value = self.formula.value(numbers) * (100 if self.percent else 1)
        return number(value, self.digits, self.sign) + "%" * (self.percent and math.isfinite(value))


@dataclass(frozen=True)
class Run:
    """Words and blanks in one weight of type."""

    pieces: tuple[str | Blank, ...]
    bold: bool = False


@dataclass(frozen=True)
class LessonText:
    """Paragraphs of words and blanks, of which some may be `**bold**`."""

    paragraphs: tuple[tuple[Run, ...], ...] = ()

    @staticmethod
    def of(source: str) -> "LessonText":
        paragraphs = (" ".join(one.split()) for one in re.split(r"\n\s*\n", source))
        return LessonText(tuple(_runs(one) for one in paragraphs if one))

    @staticmethod
    def line(source: str) -> "LessonText":
        """Read a question or an option. There, format 1 allows braces that hold no formula."""
        words = " ".join(source.split())
        try:
            text = LessonText.of(words)
        except DataError:
            text = LessonText()
        return text if text.names or not {"{", "}"} & {*words} else LessonText(((Run((words,)),),))

    @property
    def blanks(self) -> list[Blank]:
        pieces = (piece for paragraph in self.paragraphs for run in paragraph for piece in run.pieces)
        return [piece for piece in pieces if isinstance(piece, Blank)]

    @property
    def names(self) -> set[str]:
        return {name for blank in self.blanks for name in blank.formula.names}


def _runs(paragraph: str) -> tuple[Run, ...]:
    runs = enumerate(re.split(r"\*\*(.+?)\*\*", paragraph))
    return tuple(Run(tuple(_pieces(run)), bold=bool(at % 2)) for at, run in runs if run)


def _pieces(run: str) -> Iterator[str | Blank]:
    try:
        fields = list(Formatter().parse(run))
    except ValueError:
        raise DataError("A brace has no partner. For a brace in the text, write it twice.") from None
    for words, formula, look, conversion in fields:
        yield words
        if formula is not None:
            yield Blank.of(f"{formula}!{conversion}" if conversion else formula, look or "")
