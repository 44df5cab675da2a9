"""The Python script that computes an analysis again."""

from irt_explorer.plots.of_comparisons import LISTED
from irt_explorer.report.groups import has_groups
from irt_explorer.report.request import Request
from irt_explorer.report.sensitivity import sensitivity_options
from irt_explorer.scripts import Source, call, code, paragraph, script
from irtcore.data.responses import Responses

_OPENING = """
import pandas as pd
import irtcore

pd.set_option("display.max_rows", None, "display.max_columns", None, "display.width", 200)
"""
_GROUPS = """
groups = irtcore.compare_groups(comparison, $reference)
print(groups, groups.gaps.round(3), sep="\\n")
"""
_GROUPS_BY_SCALE = """
for dimension in comparison[$reference].abilities:
    groups = irtcore.compare_groups(comparison, $reference, dimension=dimension)
    print(dimension, groups, groups.gaps.round(3), sep="\\n")
"""
_MOVERS = """
moved = irtcore.movers(comparison[$reference], comparison[$other], dimension=$dimension)
print(moved.persons.head($listed).round(3), moved.items.head($listed).round(3), sep="\\n")
"""


def script_of(
    request: Request, data: Responses, with_sensitivity: bool = False, with_means: bool = False
) -> str:
    """Return a script to run in the folder of the file."""
    describe = "category_use" if data.kind == "rating" else "describe_missingness"
    chosen = {"reference": request.reference, "other": request.other, "dimension": request.dimension}
    curve = call("curve = irtcore.sensitivity", Source("data"), **sensitivity_options(request.options))
    return script(
        _OPENING,
        paragraph(
            call("data = irtcore.read_responses", request.file_name, **request.coding.options()),
            "print(data)",
            f"print(irtcore.{describe}(data))",
        ),
        paragraph(
            call("comparison = irtcore.compare", Source("data"), list(request.models), **request.options),
            "print(comparison)",
            "print(irtcore.advise(data, comparison))",
        ),
        code(_GROUPS_BY_SCALE if len(data.scales) > 1 else _GROUPS, **chosen)
        if with_means or has_groups(data)
        else None,
        code(_MOVERS, **chosen, listed=LISTED) if request.other else None,
        paragraph(curve, "print(curve)") if with_sensitivity else None,
    )
