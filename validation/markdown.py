"""Tables and numbers as the page prints them."""

from collections.abc import Iterable, Sequence


def number(value: float, digits: int = 3, sign: bool = False) -> str:
    return format(value, f"{'+' if sign else ''}z.{digits}f").replace("-", "−")


def with_error(estimate: float, error: float, digits: int = 4) -> str:
    return f"{number(estimate, digits, sign=True)} ± {number(error, digits)}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def document(*blocks: str) -> str:
    return "\n\n".join(block.strip("\n") for block in blocks if block) + "\n"
