"""The Python scripts that compute again what a page or a report shows.

A script is put together from parts. Whatever a user chose or named enters a part as a literal, through
`code` or `call`, and never as source.

>>> print(script("import irtcore", call("data = irtcore.read_responses", "it's.csv", omitted=[9])), end="")
import irtcore
<BLANKLINE>
data = irtcore.read_responses("it's.csv", omitted=[9])
"""

import math
import re
from collections.abc import Mapping
from os import PathLike, fspath
from string import Template
from textwrap import dedent
from typing import Any

import numpy as np

_WIDTH = 100
_IMPORT = re.compile(r"^(?:import|from) \S.*$\n?", re.MULTILINE)


class Source(str):
    """An argument that is source already, such as the name of a variable."""


def literal(value: Any, indent: int = 0) -> str:
    """Return a value's source: on one line if it fits, and else broken between its entries."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, PathLike):
        value = fspath(value)
    if isinstance(value, Mapping):
        ends, entries = "{}", [f"{literal(key)}: {literal(one, indent + 4)}" for key, one in value.items()]
    elif isinstance(value, list | tuple):
        ends, entries = "[]" if isinstance(value, list) else "()", [literal(one, indent + 4) for one in value]
    elif isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    else:
        return str(value) if isinstance(value, Source) else repr(value)
    line = ", ".join(entries) + "," * (ends == "()" and len(entries) == 1)
    if len(line) + indent < _WIDTH - 18 and "\n" not in line:
        return f"{ends[0]}{line}{ends[1]}"
    margin, lines = " " * (indent + 4), [f"{entries[0]},"]
    for entry in entries[1:]:
        if len(margin + lines[-1] + entry) < _WIDTH - 1:
            lines[-1] += f" {entry},"
        else:
            lines.append(f"{entry},")
    return "\n".join([ends[0], *(margin + one for one in lines), " " * indent + ends[1]])


def call(target: str, /, *arguments: Any, **options: Any) -> str:
    """Return the source of a call, with its arguments as literals unless they are `Source`."""
    given = [literal(one, 4) for one in arguments]
    given += [f"{name}={literal(value, 4)}" for name, value in options.items()]
    line = f"{target}({', '.join(given)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n".join([f"{target}(", *(f"    {argument}," for argument in given), ")"])


def code(*lines: str, **values: Any) -> str:
    """Return lines of source, dedented, with each `$name` replaced by the literal of that value.

    The lines must be the program's own text. Join the result of `call` to them with `paragraph`.
    """
    template = Template(dedent("\n".join(lines)).strip("\n"))
    return template.substitute({name: literal(value) for name, value in values.items()})


def paragraph(*parts: str | None) -> str:
    """Return parts with no blank line between them. None stands for a part that is absent."""
    return "\n".join(filter(None, parts))


def script(*parts: str | None) -> str:
    """Return the parts with blank lines between them, and their imports once, at the top."""
    given = [part for part in parts if part]
    imports = {line.strip() for part in given for line in _IMPORT.findall(part)}
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line))
    ours = [line for line in ordered if line.split()[1].startswith(("irtcore", "irt_explorer"))]
    others = [line for line in ordered if line not in ours]
    bodies = [_IMPORT.sub("", part).strip("\n") for part in given]
    return "\n\n".join(filter(None, [paragraph(*others), paragraph(*ours), *bodies])) + "\n"
