"""What `irt-explorer compare` does: read, fit, print and save."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import irtcore
from irt_explorer import exports
from irt_explorer.cli.flags import as_flags, entries, model_options, reading_options
from irt_explorer.cli.outputs import Outputs
from irt_explorer.cli.printing import as_json, as_text, questions_as_text
from irt_explorer.report.checks import section_of_dif
from irt_explorer.report.groups import has_groups
from irtcore.comparing.advice import advise
from irtcore.comparing.checks import DifComparison
from irtcore.comparing.comparison import options_for
from irtcore.data.coding.reading import OpenQuestions
from irtcore.data.coding.storage import coding_to_toml, load_coding, load_settings
from irtcore.errors import DataError, ModelError
from irtcore.fitting.person_scores import MOST_DRAWS
from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS, find_model
from irtcore.models.options import check_whole

_TABLES = ("scores", "items", "groups", "gaps", "model_fit", "item_fit", "q3", "dif")
_PLAUSIBLE = "plausible_values"
_WORKBOOK, _CODING = "results.xlsx", "coding.toml"


def run_comparison(flags: Mapping[str, Any]) -> None:
    saved = load_settings(flags["coding"]) if flags["coding"] else {}
    saved_models = saved.pop("models", [])
    models = [find_model(name).name for name in entries(flags["models"]) or saved_models]
    if flags["models"]:  # What was saved for other models has no bearing on these.
        saved = {name: value for model in models for name, value in options_for(model, saved).items()}
    options = saved | model_options(flags)
    coding = load_coding(flags["coding"]) if flags["coding"] else irtcore.Coding()
    coding = coding.replace(**reading_options(flags))
    if not coding.kind and ("styles" in options or "omissions" in options):
        coding = coding.replace(kind="rating")
    outputs = _checked_outputs(flags, models or [*MAIN_TREATMENTS, *MAIN_RATING_MODELS])

    try:
        data = irtcore.read_responses(flags["file"], coding)
    except OpenQuestions as error:
        raise DataError(questions_as_text(error.reading)) from error
    if flags["dif"] and not has_groups(data):
        raise DataError("--dif compares groups, and the file was read with only one. Add --group COLUMN.")
    comparison = irtcore.compare(data, models or None, **options)
    if not comparison.fits:
        raise ModelError(" ".join(dict.fromkeys(comparison.refused.values())))
    groups = irtcore.compare_groups(comparison) if len(comparison.groups) > 1 else None
    dif = irtcore.compare_dif(comparison) if flags["dif"] else None
    text = (as_json if flags["as_json"] else as_text)(comparison, groups, advise(data, comparison), dif)

    settings = {"models": models or None, **options}
    files = _result_files(flags, comparison, dif, coding_to_toml(coding, settings)) if flags["out"] else {}
    if flags["report"]:
        from irt_explorer.report.document import report_html

        ready = {"dif": section_of_dif(dif)} if dif else {}
        html = report_html(comparison, flags["file"].name, coding, options=options, ready=ready)
        files[flags["report"]] = html.encode()
    outputs.write(files, stale=[_WORKBOOK, *(f"{name}.csv" for name in (*_TABLES, _PLAUSIBLE))])
    print(text)
    if files and not flags["as_json"]:
        print("\nWritten:", ", ".join(map(str, files)))


def _table_paths(flags: Mapping[str, Any]) -> dict[str, Path]:
    if flags["excel"]:
        return {"workbook": flags["out"] / _WORKBOOK}
    names = [*_TABLES, *([_PLAUSIBLE] if flags[_PLAUSIBLE] else [])]
    return {name: flags["out"] / f"{name}.csv" for name in names}


def _fit_paths(flags: Mapping[str, Any], labels: Iterable[str]) -> dict[str, Path]:
    return {label: flags["out"] / exports.fit_file_name(label) for label in labels if flags["save_fits"]}


def _checked_outputs(flags: Mapping[str, Any], models: Iterable[str]) -> Outputs:
    """Refuse before the work starts what could not be written, or would replace a file of the user's."""
    out, report = flags["out"], flags["report"]
    for name in ("excel", _PLAUSIBLE, "save_fits"):
        if flags[name] and not out:
            raise DataError(f"{as_flags({name: True})} needs a folder to write to (--out DIR).")
    if flags[_PLAUSIBLE] is not None:
        check_whole("--plausible-values", flags[_PLAUSIBLE], 1, MOST_DRAWS)
    outputs = Outputs(
        tuple(Path(flags[name]) for name in ("file", "coding", "fixed_items") if flags[name]), out
    )
    paths = [*(_table_paths(flags).values() if out else ()), *([report] if report else ())]
    outputs.check(chain(paths, _fit_paths(flags, models).values(), _coding_path(flags)))
    return outputs


def _coding_path(flags: Mapping[str, Any]) -> Iterator[Path]:
    """Yield where the coding is saved, unless it was read from that place."""
    if flags["out"]:
        saved, given = flags["out"] / _CODING, flags["coding"]
        if not (given and saved.exists() and saved.samefile(given)):
            yield saved


def _result_files(
    flags: Mapping[str, Any], comparison: irtcore.Comparison, dif: DifComparison | None, coding_file: str
) -> dict[Path, bytes]:
    tables = exports.result_tables(comparison, flags["scores"])
    if dif:
        tables["dif"] = exports.of_model(dif.model, dif.items)
    if n := flags[_PLAUSIBLE]:
        tables[_PLAUSIBLE] = exports.plausible_table(comparison.data, comparison.fits, n, flags["seed"] or 0)
    paths = _table_paths(flags)
    if flags["excel"]:
        files = {paths["workbook"]: exports.workbook_bytes(tables)}
    else:
        files = {paths[name]: exports.csv_bytes(table) for name, table in tables.items()}
    files |= {
        path: comparison[label].to_json().encode()
        for label, path in _fit_paths(flags, comparison.fits).items()
    }
    return files | dict.fromkeys(_coding_path(flags), coding_file.encode())
