"""What each code of an item means, as far as the options say."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from irtcore.data.coding.long import ABSENT
from irtcore.data.coding.options import Coding, as_list
from irtcore.data.files.codes import BLANKS, Code, code_order, to_code
from irtcore.data.files.table import Column
from irtcore.data.responses import MISSING_KINDS
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import listing

Meaning = int | str
"""A score or rating in the user's codes, one of MISSING_KINDS' words, BLANK or UNCLEAR."""
BLANK = "blank"
UNCLEAR = "unclear"
TRAILING = "trailing"
_POINTS = re.compile(r"(?:(\d{1,3})(?:[.,]0+)?|--) / \d+")
"""Points out of a maximum, as in 1.00 / 1."""
_PLAIN: Mapping[Code, Meaning] = {"": BLANK, **{score: score for score in range(11)}}
"""What the commonest codes mean when no option speaks of codes."""


@dataclass(frozen=True)
class Rules:
    """The options on codes, with their item patterns resolved."""

    missing: Mapping[Code, str]
    recode: Mapping[Code, Meaning]
    own_recodes: Mapping[str, Mapping[Code, Meaning]]
    keys: Mapping[str, frozenset[Code]]
    categories: Mapping[str, Sequence[Code]]

    @property
    def empty(self) -> bool:
        return not (self.missing or self.recode or self.own_recodes or self.keys or self.categories)


@dataclass(eq=False)
class Item:
    """A column with the meaning of each of its codes. Checks take back the meanings that they doubt."""

    column: Column
    meanings: dict[Code, Meaning]
    recoded: bool = False
    doubted: dict[Code, int] = field(default_factory=dict)
    """The scores that were taken back."""
    scores: dict[int, int] = field(init=False)
    """How many persons have each score."""

    def __post_init__(self) -> None:
        self.scores = {}
        for code, meaning in self.meanings.items():
            if isinstance(meaning, int):
                self.scores[meaning] = self.scores.get(meaning, 0) + self.column.counts[code]

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def unclear(self) -> list[Code]:
        return [code for code, meaning in self.meanings.items() if meaning == UNCLEAR]

    def doubt(self, scores: set[int]) -> None:
        if not scores.isdisjoint(self.scores):
            self.doubted |= {code: int(m) for code, m in self.meanings.items() if m in scores}
            self.meanings = self.meanings | dict.fromkeys(self.doubted, UNCLEAR)
            self.__post_init__()


def resolve_rules(
    coding: Coding, candidates: Sequence[str], names: Sequence[str], row_key: Mapping[str, Sequence[Code]]
) -> Rules:
    """Resolve patterns among all the `names`, so that options may speak of a column that is set aside.

    A key that is a list has an entry for each of the `candidates`. Any key overrides the `row_key`.
    """
    missing: dict[Code, str] = {}
    for kind in MISSING_KINDS.values():
        for code in map(to_code, getattr(coding, kind.replace(" ", "_"))):
            if code != TRAILING and missing.setdefault(code, kind) != kind:
                raise DataError(f"The code {code!r} is declared as both {missing[code]} and {kind}.")
    recode = coding.recode or {}
    by_item = {pattern: scores for pattern, scores in recode.items() if isinstance(scores, dict)}
    own_recodes: dict[str, dict[Code, Meaning]] = {}
    for pattern, scores in sorted(by_item.items(), key=lambda entry: entry[0] in names):
        for name in select(pattern, names):
            own_recodes[name] = own_recodes.get(name, {}) | _recoding(scores)
    categories = coding.categories
    if categories and not isinstance(categories, Mapping):
        categories = {"*": categories}
    keys = {**row_key, **_by_item(_key_table(coding.key, candidates), names)}
    return Rules(
        missing,
        _recoding({code: score for code, score in recode.items() if code not in by_item}),
        own_recodes,
        {name: frozenset(codes) for name, codes in keys.items()},
        _by_item(categories or {}, names),  # type: ignore[arg-type]
    )


def _by_item(table: Mapping[str, Any], names: Sequence[str]) -> dict[str, list[Code]]:
    """Resolve patterns; an item's own entry wins over a pattern's."""
    entries = sorted(table.items(), key=lambda entry: entry[0] in names)
    return {name: list(map(to_code, as_list(codes))) for key, codes in entries for name in select(key, names)}


def _key_table(key: Any, names: Sequence[str]) -> Mapping[str, Any]:
    if isinstance(key, Mapping) or not key:
        return key or {}
    if len(key) == 1 and isinstance(key[0], str) and len(key[0]) == len(names):
        key = list(key[0])
    if len(key) == 1:
        return dict.fromkeys(names, key)
    if len(key) != len(names):
        text = f"The key has {len(key)} entries for the {len(names)} columns {listing(names)}."
        remedies = [Remedy("Name the items", {"items": ...}), Remedy("Give the key by item", {"key": ...})]
        raise DataError(Message("key length", text, remedies))
    return dict(zip(names, key, strict=True))


def _recoding(scores: Mapping[Any, Any]) -> dict[Code, Meaning]:
    recoding: dict[Code, Meaning] = {}
    for raw, given in scores.items():
        score = to_code(given)
        if isinstance(score, str):
            score = BLANK if score in BLANKS else re.sub("[-_]", " ", score)
        if not isinstance(score, int) and score not in (BLANK, *MISSING_KINDS.values()):
            raise DataError(
                f"The code {raw} is recoded to {given!r}. A score is a whole number, "
                "or one of omitted, not-reached and not-administered."
            )
        recoding[to_code(raw)] = score
    return recoding


def _look_up(code: Code, recoding: Mapping[Code, Meaning]) -> Meaning | None:
    if code in recoding:
        return recoding[code]
    for pattern, score in recoding.items():
        if isinstance(pattern, str) and code not in BLANKS:
            glob = pattern.replace("x", "[0-9]") if re.fullmatch(r"\d+x+", pattern) else pattern
            if re.match(r"\d", glob) and fnmatchcase(str(code), glob):
                return score
    return None


def interpret(column: Column, rules: Rules) -> Item:
    """Give each code its meaning: by the item's own recoding, else as missing, by key, or by the rest."""
    if rules.empty and not column.flagged and _PLAIN.keys() >= column.counts.keys():
        return Item(column, {code: _PLAIN[code] for code in column.counts})
    own = rules.own_recodes.get(column.name, {})
    key = rules.keys.get(column.name)
    declared = rules.categories.get(column.name, ())
    # Categories that are named in words are numbered from 1.
    words = {c: i for i, c in enumerate(declared, 1)} if any(isinstance(c, str) for c in declared) else {}
    # A declared NA is an empty cell in a format that has no such word.
    blank = next((kind for code, kind in rules.missing.items() if code in BLANKS), BLANK)
    if len(rules.missing.keys() & BLANKS) > 1 or rules.missing.keys() & BLANKS & column.counts.keys():
        blank = BLANK
    meanings: dict[Code, Meaning] = {}
    recoded = False
    for code in column.counts:
        label = to_code(column.labels[code]) if code in column.labels else code
        if column.levels.several:  # An option's 1,3 was read as a number, and the column's was not.
            label = to_code(code)
        meaning = _look_up(code, own) if own else None
        if meaning is None:
            meaning = own.get(label, rules.missing.get(code) or rules.missing.get(label))
        if meaning is None and key is None and rules.recode:
            meaning = _look_up(code, rules.recode)
            meaning = rules.recode.get(label) if meaning is None else meaning
        if meaning is not None:
            recoded = recoded or isinstance(meaning, int)
        elif code == ABSENT:
            meaning = "not administered"
        elif key is not None and (code in key or (column.levels.several and to_code(code) in key)):
            meaning = 1
        elif code in words and key is None:
            meaning = words[code]
        elif code in BLANKS:
            meaning = blank
        elif code in column.flagged:
            meaning = UNCLEAR
        elif key is not None:
            meaning = 0 if code in declared or not declared else UNCLEAR
        elif isinstance(code, str) and (points := _POINTS.fullmatch(code)):
            meaning = int(points[1]) if points[1] else blank
        else:
            meaning = code if isinstance(code, int) and not words else UNCLEAR
        meanings[code] = meaning
    return Item(column, meanings, recoded or key is not None)


def doubt_options(items: Sequence[Item], rules: Rules) -> None:
    """Doubt the codes of keyed items that are no options, since a key would silently score them wrong."""
    keyed = [item for item in items if item.name in rules.keys and item.name not in rules.categories]
    keys = {code for item in keyed for code in rules.keys[item.name]}
    wrong = {code for item in keyed for code, meaning in item.meanings.items() if meaning == 0}
    options = _run_of_options(keys, wrong)
    for item in keyed:
        key = next(iter(rules.keys[item.name]), "")
        if _position(key) is None:  # The answers are typed freely, so anything may be a wrong one.
            continue
        own = rules.own_recodes.get(item.name, {})
        for code, meaning in item.meanings.items():
            if (
                meaning == 0
                and _look_up(code, own) is None
                and (code not in options or type(code) is not type(key))
            ):
                item.meanings[code] = UNCLEAR
        item.__post_init__()


def _position(option: Code) -> int | None:
    """Return 3 for the option 3 or c."""
    if isinstance(option, str):
        return ord(option) - ord("a") + 1 if len(option) == 1 and "a" <= option <= "z" else None
    return option if isinstance(option, int) and 0 <= option < 10 else None


def _run_of_options(keys: set[Code], others: set[Code]) -> set[Code]:
    """Return the codes up to the fifth option or the last key, and those that follow without a gap."""
    options: set[Code] = set()
    for kind in (int, str):
        last = max([5, *(_position(key) or 0 for key in keys if isinstance(key, kind))])
        previous = 0
        for code in sorted((code for code in keys | others if isinstance(code, kind)), key=code_order):
            position = _position(code)
            if position is not None and (position <= last or position == previous + 1):
                options.add(code)
                previous = position
    return options
