"""Reading the keys of a TOML table, so that every mistake is reported with its place."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

from irtcore.errors import DataError
from irtcore.wording import listing

T = TypeVar("T")

REQUIRED: Any = object()
_KINDS: Mapping[type, str] = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    list: "a list in square brackets",
    dict: "a table",
}


def require_known(what: str, name: str, known: Iterable[str]) -> None:
    known = list(known)
    if name not in known:
        close = get_close_matches(name[:100], known, n=1, cutoff=0.7)
        advice = f"Did you mean “{close[0]}”?" if close else f"Choose from {listing(known, 16, 'or')}."
        raise DataError(f"There is no {what} “{name[:60]}”. {advice}")


@contextmanager
def at(*place: str) -> Iterator[None]:
    """Put a place before the message of a mistake."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{', '.join(filter(None, place))}: {error}") from None


class Keys:
    def __init__(self, table: Any, place: str, allowed: str) -> None:
        self.table, self.place = table, place
        if not isinstance(table, dict):
            raise DataError(f"{place}: This must be a table.")
        for key in table:
            with self.at(key[:60]):
                require_known("key", key, allowed.split())

    def __contains__(self, key: str) -> bool:
        return key in self.table

    def at(self, key: str) -> Any:
        return at(self.place, key)

    def get(self, key: str, kind: type, default: Any = REQUIRED) -> Any:
        with self.at(key):
            value = self.table.get(key, default)
            if value is REQUIRED or (default is REQUIRED and isinstance(value, str) and not value.strip()):
                raise DataError(f"This key is needed. Give it {_KINDS[kind]}.")
            if key in self and type(value) is not kind and (kind, type(value)) != (float, int):
                raise DataError(f"This must be {_KINDS[kind]}.")
            return value

    def parsed(self, key: str, parse: Callable[[str], T], default: Any = REQUIRED) -> T:
        source = self.get(key, str, default)
        with self.at(key):
            return parse(source)

    def each(self, key: str, parse: Callable[[str], T], default: Any = REQUIRED) -> tuple[T, ...]:
        sources = self.get(key, list, default)
        with self.at(key):
            if not all(isinstance(source, str) and source.strip() for source in sources):
                raise DataError("Every entry must be text in quotes.")
            return tuple(map(parse, sources))
