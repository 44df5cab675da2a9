"""Lists, counts and numbered names as users read them."""

from collections.abc import Iterable


def listing(things: Iterable[object], most: int = 6, last: str = "and") -> str:
    """Return "a, b and c", cut to "a, b and 5 more" past `most`."""
    words = [str(thing) for thing in things]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, one: str, many: str | None = None) -> str:
    """Return "1 person" or "2,000 persons"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def numbered(word: str, count: int) -> tuple[str, ...]:
    """Name dimensions, in fits and in samples alike: "style" if there is one, else "style_1" and so on."""
    return (word,) if count == 1 else tuple(f"{word}_{d + 1}" for d in range(count))


def signed(value: float, digits: int = 2) -> str:
    """Return a number with a true minus sign, and with none if it rounds to 0."""
    return f"{'−' if round(value, digits) < 0 else ''}{abs(value):.{digits}f}"
