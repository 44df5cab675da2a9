"""The Python script that computes an analysis again. Whatever comes from the user enters it as a literal."""

from collections.abc import Mapping
from typing import Any

from irt_explorer.report.groups import has_groups
from irt_explorer.report.movers import LISTED
from irt_explorer.report.request import Request
from irt_explorer.report.sensitivity import sensitivity_options
from irtcore.data.responses import Responses

_WIDTH = 100


def _literal(value: Any, indent: int) -> str:
    """Return a value on one line if it fits, and else over several, breaking only between its entries."""
    if len(text := repr(value)) + indent < _WIDTH - 16 or not isinstance(value, dict | list):
        return text
    margin = " " * (indent + 4)
    if isinstance(value, dict):
        entries = [f"{key!r}: {_literal(entry, indent + 4)}," for key, entry in value.items()]
    else:
        entries = [f"{entry!r}," for entry in value]
    lines = entries[:1]
    for entry in entries[1:]:
        if len(margin + lines[-1] + entry) < _WIDTH:
            lines[-1] += f" {entry}"
        else:
            lines.append(entry)
    body = "".join(f"{margin}{line}\n" for line in lines)
    return f"{text[0]}\n{body}{' ' * indent}{text[-1]}"


def _call(target: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    given = [*arguments, *(f"{name}={_literal(value, 4)}" for name, value in options.items())]
    line = f"{target}({', '.join(given)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return "\n".join([f"{target}(", *(f"    {argument}," for argument in given), ")"])


def script_of(request: Request, data: Responses, with_sensitivity: bool = False) -> str:
    """Return a script to run in the folder of the file."""
    describe = "category_use" if data.kind == "rating" else "describe_missingness"
    lines = [
        "import pandas as pd",
        "",
        "import irtcore",
        "",
        'pd.set_option("display.max_rows", None, "display.max_columns", None, "display.width", 200)',
        "",
        _call("data = irtcore.read_responses", [repr(request.file_name)], request.coding.options()),
        "print(data)",
        f"print(irtcore.{describe}(data))",
        "",
        _call("comparison = irtcore.compare", ["data", repr(list(request.models))], request.options),
        "print(comparison)",
        "print(irtcore.advise(data, comparison))",
    ]
    reference = repr(request.reference)
    if has_groups(data) and len(data.scales) > 1:
        lines += [
            "",
            f"for dimension in comparison[{reference}].abilities:",
            f"    groups = irtcore.compare_groups(comparison, {reference}, dimension=dimension)",
            '    print(dimension, groups, groups.gaps.round(3), sep="\\n")',
        ]
    elif has_groups(data):
        lines += [
            "",
            f"groups = irtcore.compare_groups(comparison, {reference})",
            'print(groups, groups.gaps.round(3), sep="\\n")',
        ]
    if request.other:
        fits = [f"comparison[{reference}]", f"comparison[{request.other!r}]"]
        lines += [
            "",
            _call(
                "moved = irtcore.movers", fits, {"dimension": request.dimension} if request.dimension else {}
            ),
            f'print(moved.persons.head({LISTED}).round(3), moved.items.head({LISTED}).round(3), sep="\\n")',
        ]
    if with_sensitivity:
        lines += [
            "",
            _call("curve = irtcore.sensitivity", ["data"], sensitivity_options(request.options)),
            "print(curve)",
        ]
    return "\n".join(lines) + "\n"
