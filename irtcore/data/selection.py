"""Picking columns or items by name or by glob pattern."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from irtcore.errors import DataError
from irtcore.wording import listing

Patterns = str | Iterable[str]
_WORD_IN_BRACKETS = re.compile(r"\[[A-Z][a-z]{3,}\]")


def matches(pattern: str, names: Sequence[str]) -> list[str]:
    """Return the name itself; else those that the case-sensitive glob fits; else the name in another case.

    Brackets stand for themselves if a name has them so, as in "*[Score]", and else for one of their letters.
    """
    if pattern in names:
        return [pattern]
    globs = [pattern.replace("[", "[[]")] if "[" in pattern else []
    for glob in globs if _WORD_IN_BRACKETS.search(pattern) else [*globs, pattern]:
        if fitting := [name for name in names if fnmatchcase(name, glob)]:
            return fitting
    alike = [name for name in names if name.casefold() == pattern.strip().casefold()]
    return alike if len(alike) == 1 else []


def select(
    patterns: Patterns, names: Sequence[str], what: str = "item", *, as_given: bool = False
) -> tuple[str, ...]:
    """Return the names that the patterns pick, in the order of `names` or, with `as_given`, of the patterns.

    A pattern that picks nothing raises DataError, which calls the names `what`.
    """
    picked: dict[str, None] = {}
    several = isinstance(patterns, Iterable) and not isinstance(patterns, str)
    for pattern in map(str, patterns if several else [patterns]):
        found = matches(pattern, names)
        if not found:
            close = get_close_matches(pattern, names, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The {what}s are {listing(names)}."
            raise DataError(f"There is no {what} {pattern!r:.200}. {hint}")
        picked.update(dict.fromkeys(found))
    return tuple(picked) if as_given else tuple(name for name in names if name in picked)
