"""The script that computes a simulation page's numbers."""

import textwrap
from collections.abc import Mapping, Sequence
from pprint import pformat
from typing import Any

from irt_explorer.pages.simulation.work import Draw

_WIDTH = 100


def call(function: str, *args: str, **keywords: Any) -> str:
    """Return the source of a call. `args` are source already, and `keywords` are plain values."""
    parts = [
        *args,
        *(f"{name}={pformat(value, width=_WIDTH - 20, compact=True)}" for name, value in keywords.items()),
    ]
    if len(line := f"{function}({', '.join(parts)})") <= _WIDTH and "\n" not in line:
        return line
    return f"{function}(\n" + "".join(textwrap.indent(f"{part},\n", "    ") for part in parts) + ")"


def comparison_script(
    draw: Draw, models: Sequence[str], options: Mapping[str, Any], measures: Sequence[str]
) -> str:
    design = call(f"design = irtcore.{type(draw.design).__name__}", **draw.design.changes())
    return f"""\
import irtcore

{design}
sample = design.simulate(seed={draw.seed})
models = {list(models)}
{call("options = dict", **options)}
comparison = irtcore.compare(sample, models, **options)

print(comparison.sentence, *comparison.notes, sep="\\n")
measures = {list(measures)}
print(comparison.recovery.reindex(columns=measures).to_string(float_format="{{:z.2f}}".format))
"""
