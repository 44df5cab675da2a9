"""The Python script that computes an analysis again."""

from typing import Any

from irt_explorer.plots.of_comparisons import LISTED
from irt_explorer.report.analysis import FileAnalysis, with_file_names
from irt_explorer.report.groups import has_groups
from irt_explorer.scripts import Source, call, code, paragraph, script
from irtcore.models.catalogue import CATALOGUE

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
before, after = comparison[$reference], comparison[$other]
moved = irtcore.movers(before, after, dimension=$dimension, method=$score)
print(moved.persons.head($listed).round(3), moved.items.head($listed).round(3), sep="\\n")
"""


def of_groups(analysis: FileAnalysis) -> str:
    return code(_GROUPS_BY_SCALE if len(analysis.data.scales) > 1 else _GROUPS, reference=analysis.reference)


def of_movers(analysis: FileAnalysis) -> str:
    chosen = {name: getattr(analysis, name) for name in ("reference", "other", "dimension", "score")}
    return code(_MOVERS, **chosen, listed=LISTED)


def _units(analysis: FileAnalysis) -> dict[str, Any]:
    scale = analysis.scale
    return {"mean": scale.mean, "sd": scale.sd, **({"cuts": list(scale.cuts)} if scale.cuts else {})}


def of_answer(analysis: FileAnalysis) -> str:
    chosen = _units(analysis) | {"reference": analysis.reference, "model": analysis.other}
    return paragraph(call("answer = irtcore.answer", Source("comparison"), **chosen), "print(answer)")


def of_scale(analysis: FileAnalysis) -> str:
    chosen = _units(analysis) | {"reference": analysis.reference, "dimension": analysis.dimension}
    printing = r'print(scaled, scaled.table.round(3), scaled.by_group.round(3), sep="\n")'
    return paragraph(call("scaled = irtcore.on_scale", Source("comparison"), **chosen), printing)


def of_correlations(analysis: FileAnalysis) -> str:
    lines = ["print(irtcore.compare_correlations(comparison, $reference))"]
    lines += ["print(irtcore.group_differences(comparison, $reference).round(3))"] * has_groups(analysis.data)
    return code("\n".join(lines), reference=analysis.reference)


def of_sensitivity(analysis: FileAnalysis) -> str:
    options, units = with_file_names(analysis.sensitivity_options), _units(analysis)
    lines = []
    if setting := analysis.scale_setting:
        chosen = with_file_names(setting.options)
        lines = [call("setting = irtcore.compare", Source("data"), setting.models, **chosen)]
        units["baseline"] = Source(f"setting[{setting.reference!r}]")
        if setting.anchor:
            options.pop("scaling_constant", None)
            options["fixed_items"] = Source(f"setting[{setting.anchor!r}]")
    lines += [call("curve = irtcore.sensitivity", Source("data"), **options)]
    return paragraph(*lines, call("along = curve.on_scale", **units), r'print(curve, along, sep="\n")')


def models_given(analysis: FileAnalysis) -> list[str] | dict[str, Any]:
    """Return the models as `compare` takes them: the catalogue's names if those say it all, else by label."""
    fits, shared = analysis.comparison.fits if analysis.comparison else {}, analysis.options
    given: dict[str, Any] = {label: label for label in analysis.models if label in CATALOGUE}
    for label, fit in fits.items():
        model = fit.model.name if CATALOGUE.get(fit.model.name) == fit.model else fit.model
        own = {
            name: value
            for name, value in fit.options.items()
            if name not in ("fixed_items", "scaling_constant") and value != shared.get(name)
        }
        given[label] = (model, own) if own else model
    given = {label: given[label] for label in analysis.models if label in given}
    return list(given) if list(given) == list(given.values()) else given


def script_of(analysis: FileAnalysis, *parts: str, with_fits: bool = True) -> str:
    """Return a script to run in the folder of the file. The `parts` may use `data` and `comparison`."""
    reading = call("data = irtcore.read_responses", analysis.file_name, **analysis.coding.options())
    options = with_file_names(analysis.options)
    fitting = call("comparison = irtcore.compare", Source("data"), models_given(analysis), **options)
    return script(_OPENING, paragraph(reading, "print(data)"), fitting if with_fits else None, *parts)
