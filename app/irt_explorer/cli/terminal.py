"""Sentences, lists and tables as text for a terminal."""

import re
from collections.abc import Mapping
from textwrap import fill

from irt_explorer.cli.flags import with_flags
from irt_explorer.tables import TableView

_WIDTH = 100


def as_sections(sections: Mapping[str, str]) -> str:
    """Return texts under their titles."""
    return printable("\n\n".join(f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items()))


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)  # A name must not steer the terminal.


def as_tables(*tables: TableView | None) -> dict[str, str]:
    """Return the report's own tables as text, by title."""
    return {
        table.title: f"{table.frame().to_string(index_names=False)}\n{as_prose(table.note)}".rstrip()
        for table in tables
        if table
    }


def as_prose(text: str) -> str:
    return fill(with_flags(text), _WIDTH, break_on_hyphens=False)


def as_bullets(*lines: str) -> str:
    return "\n".join(
        fill(f"- {with_flags(line)}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for line in lines
    )
