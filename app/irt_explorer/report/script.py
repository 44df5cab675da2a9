"""The Python script that computes an analysis again."""

from typing import Any

from irt_explorer.plots.of_comparisons import LISTED
from irt_explorer.report.analysis import FileAnalysis, with_file_names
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
moved = irtcore.movers(comparison[$reference], comparison[$other], dimension=$dimension)
print(moved.persons.head($listed).round(3), moved.items.head($listed).round(3), sep="\\n")
"""


def of_groups(analysis: FileAnalysis) -> str:
    return code(_GROUPS_BY_SCALE if len(analysis.data.scales) > 1 else _GROUPS, reference=analysis.reference)


def of_movers(analysis: FileAnalysis) -> str:
    chosen = {name: getattr(analysis, name) for name in ("reference", "other", "dimension")}
    return code(_MOVERS, **chosen, listed=LISTED)


def of_sensitivity(analysis: FileAnalysis) -> str:
    options = with_file_names(analysis.sensitivity_options)
    return paragraph(call("curve = irtcore.sensitivity", Source("data"), **options), "print(curve)")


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
