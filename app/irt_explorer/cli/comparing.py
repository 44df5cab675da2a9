"""What `irt-explorer compare` does: read, fit, print and save."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from itertools import chain
from pathlib import Path
from typing import Any

import irtcore
from irt_explorer import exports
from irt_explorer.cli.flags import as_flags, entries, model_options, reading_options
from irt_explorer.cli.outputs import Outputs
from irt_explorer.cli.printing import answer_as_text, as_json, details_as_text, dif_as_text, questions_as_text
from irt_explorer.cli.streaming import Terminal
from irt_explorer.cli.terminal import as_prose, as_sections
from irt_explorer.plots.palette import label_of
from irt_explorer.report.answer import answer_of, section_of_answer
from irt_explorer.report.checks import section_of_dif
from irt_explorer.report.groups import has_groups
from irt_explorer.report.scale import typed_scale
from irtcore.comparing.answer import Answer
from irtcore.comparing.checks import DifComparison
from irtcore.comparing.comparison import options_for
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.data.coding.reading import OpenQuestions
from irtcore.data.coding.storage import coding_to_toml, load_coding, load_settings
from irtcore.errors import DataError, ModelError
from irtcore.fitting.person_scores import MOST_DRAWS
from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS, find_model
from irtcore.models.options import check_whole

_TABLES = (
    "scores",
    "items",
    "groups",
    "gaps",
    "model_fit",
    "item_fit",
    "q3",
    "dif",
    "correlations",
    "scale",
    "scale_omissions",
    "scale_scores",
)
_PLAUSIBLE = "plausible_values"
_WORKBOOK, _CODING = "results.xlsx", "coding.toml"


def run_comparison(flags: Mapping[str, Any], drawing: Executor | None) -> None:
    """`drawing` is the process that draws any report's charts."""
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
    typed = flags["scale"] or "", ",".join(entries(flags["cuts"]))
    outputs = _checked_outputs(flags, models or [*MAIN_TREATMENTS, *MAIN_RATING_MODELS])

    try:
        data = irtcore.read_responses(flags["file"], coding)
    except OpenQuestions as error:
        raise DataError(questions_as_text(error.reading)) from error
    if flags["dif"] and not has_groups(data):
        raise DataError("--dif compares groups, and the file was read with only one. Add --group COLUMN.")
    scale = typed_scale(*typed, data.kind)
    asked = scale if any(typed) else None
    terminal = Terminal(prints=not flags["as_json"])

    with terminal.working("Fitting") as say:
        comparison = irtcore.compare(
            data,
            models or None,
            progress=lambda name, step: say(f"Fitting {label_of(name)}: step {step}"),
            **options,
        )
    if not comparison.fits:
        raise ModelError(" ".join(dict.fromkeys(comparison.refused.values())))
    answer = _tell(terminal, comparison, scale, asked, flags["scores"])
    dif = None
    if flags["dif"]:
        with terminal.working("Freeing each item in turn"):
            dif = irtcore.compare_dif(comparison)
        terminal.show(dif_as_text(dif))

    with terminal.working("Making the files"):
        text = as_json(comparison, answer, asked, dif) if flags["as_json"] else None
        saved_coding = coding_to_toml(coding, {"models": models or None, **options})
        files = _result_files(flags, comparison, asked, dif, saved_coding) if flags["out"] else {}
        if flags["report"]:
            from irt_explorer.report.document import report_html

            ready = {"answer": section_of_answer(answer)} if answer else {}
            ready |= {"dif": section_of_dif(dif)} if dif else {}
            other = next(
                (name for name in comparison.fits if answer and label_of(name) == answer.model), None
            )
            chosen: dict[str, Any] = {"options": options, "other": other, "scale": scale, "ready": ready}
            chosen |= {"score": flags["scores"], "drawing": drawing}
            files[flags["report"]] = report_html(comparison, flags["file"].name, coding, **chosen).encode()
    outputs.write(files, stale=[_WORKBOOK, *(f"{name}.csv" for name in (*_TABLES, _PLAUSIBLE))])
    if text:
        print(text)
    elif files:
        terminal.show(f"Written: {', '.join(map(str, files))}")
    terminal.close()


def _tell(
    terminal: Terminal,
    comparison: irtcore.Comparison,
    scale: ReportingScale,
    asked: ReportingScale | None,
    score: str,
) -> Answer | None:
    """Print the answer, and then the details as they are ready."""
    answer = None
    try:
        with terminal.working("Finding the answer and its standard errors"):
            answer = answer_of(comparison, next(iter(comparison.fits)), None, scale)
        terminal.show(answer_as_text(answer))
    except ModelError as error:
        terminal.show(as_sections({"Result": as_prose(str(error))}))
    terminal.show_each(details_as_text(comparison, asked, score), "Making the tables")
    return answer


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
    flags: Mapping[str, Any],
    comparison: irtcore.Comparison,
    scale: ReportingScale | None,
    dif: DifComparison | None,
    coding_file: str,
) -> dict[Path, bytes]:
    tables = exports.result_tables(comparison, flags["scores"], scale=scale)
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
