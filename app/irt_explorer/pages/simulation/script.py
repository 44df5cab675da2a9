"""The script that computes a simulation page's numbers."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pprint import pformat
from typing import Any

from irt_explorer.pages.simulation.work import Draw

_WIDTH = 100
_MEASURES = """
from irtcore.results.recovery import finite_scores, recovery

measures = {measures}
for model, fit in comparison.fits.items():
    found = {found}
    print(model, *(f"{{name}} {{found[name]:z.2f}}" for name in measures))
"""
GROUPS_SCRIPT = _MEASURES.replace("finite_scores, ", "").format(
    measures=["gap_true", "gap", "gap_se", "gap_bias"], found="recovery(sample, fit, intervals=True)"
)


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


def measures_script(measures: Iterable[str], method: str, score_not_reached: str | None = None) -> str:
    """Return lines that print recovery measures, with persons scored in this way."""
    rule = f", score_not_reached={score_not_reached!r}" if score_not_reached else ""
    found = f"recovery(sample, fit, {method!r}, scores=finite_scores(fit, {method!r}{rule}))"
    return _MEASURES.format(measures=list(measures), found=found)
