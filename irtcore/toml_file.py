"""Reading the TOML files: codings, study designs and lessons."""

import re
import tomllib
from typing import Any

from irtcore.errors import DataError

_LOOK_ALIKES = {
    "[\xa0\u202f\u2000-\u200b]": "a no-break or other special space. Type an ordinary one",
    "[“”„‘’]": 'a curly quotation mark. Type a straight one (")',
    "[−–—]": "a dash. Type a plain minus sign (-)",
    "\r": "a carriage return alone. Save the file with Windows or Unix line ends",
}
"""What word processors put in, which the user cannot see to be wrong."""


def parse_toml(raw: bytes, name: str) -> dict[str, Any]:
    """Return a file's table. `name` is the subject of an error's sentence, such as "The coding file"."""
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{name} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is not valid TOML: {error!s:.300}.{_at_fault(text, str(error))}") from None


def _at_fault(text: str, message: str) -> str:
    """Return a sentence on the character or the line at which the parser stopped."""
    if not (place := re.search(r"at line (\d+), column (\d+)\)$", message)):
        return ""
    line = text.replace("\r\n", "\n").split("\n")[int(place[1]) - 1]
    for characters, words in _LOOK_ALIKES.items():
        if re.match(characters, line[int(place[2]) - 1 :]):
            return f" The character there is {words}."
    return f" That line reads {line[:60]!r}."
