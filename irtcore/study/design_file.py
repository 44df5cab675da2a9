"""A study as a TOML file, and as the plain table that such a file holds."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import tomli_w

from irtcore.errors import DataError
from irtcore.models.entries import Model
from irtcore.models.entry_tables import entry_from, entry_table
from irtcore.study.analysis import Analysis, StoredFunction, function_name
from irtcore.study.design import Study, plain
from irtcore.toml_file import parse_toml

FORMAT = 1
MAX_BYTES = 1_000_000

_KINDS: Mapping[type, str] = {
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    bool: "true or false",
    list: "a list in square brackets",
    dict: "a table",
}
_KEYS: Mapping[str, type] = {
    "format": int,
    "design": str,
    "preset": str,
    "models": list,
    "replications": int,
    "seed": int,
    "intervals": bool,
    "pass_points": float,
    "pass_best": float,
    "settings": dict,
    "options": dict,
    "factors": dict,
}
_MODEL_KEYS: Mapping[str, type] = {"model": str, "label": str, "score": str, "options": dict, "where": dict}
_OWN = "function "
_NONE = "none"  # TOML has no null.


def read_design(path: str | PathLike[str]) -> Study:
    """Read a `Study` from the TOML file at `path`. The file's keys are `format = 1` and the fields of
    `Study`.

    >>> from irt_explorer.resources import asset
    >>> irtcore.read_design(asset("studies", "rose-example-a.toml")).labels
    """
    with Path(path).open("rb") as file:
        return parse_design(file.read(MAX_BYTES + 1), Path(path).name, folder=Path(path).parent)


def parse_design(raw: bytes, name: str, *, most_cells: float = math.inf, folder: Path | None = None) -> Study:
    if len(raw) > MAX_BYTES:
        raise DataError(f"{name} is over {MAX_BYTES // 10**6} MB, which is too large for a study's design.")
    return from_table(parse_toml(raw, name), most_cells=most_cells, folder=folder)


def design_text(study: Study) -> str:
    """Return the TOML file that describes a study."""
    return tomli_w.dumps(to_table(study))


def to_table(study: Study) -> dict[str, Any]:
    """Return a study as plain data, without its defaults. Of a user's function only the name is kept."""
    optional = {
        "preset": study.preset,
        "intervals": bool(study.intervals),
        "pass_points": study.pass_points,
        "pass_best": study.pass_best,
        "measure": study.measure and _named(study.measure),
        "settings": study.settings,
        "options": {name: value for name, value in study.options.items() if value is not None},
        "factors": study.factors,
    }
    table = {
        "format": FORMAT,
        "design": _named(study.design),
        "models": [_model_entry(analysis) for analysis in study.analyses],
        "replications": study.replications,
        "seed": study.seed,
        **{key: value for key, value in optional.items() if value},
    }
    return _swap(table, None, _NONE)


def from_table(
    table: Mapping[str, Any],
    *,
    stored: bool = False,
    most_cells: float = math.inf,
    folder: Path | None = None,
) -> Study:
    """Return the study that a table describes. Only a `stored` one may name functions, and none is imported.

    One with more than `most_cells` conditions × models is refused before its conditions are checked.
    A bank's file is looked for from `folder`. Without one, as for an upload, no file is opened.
    """
    if table.get("format", FORMAT) not in (FORMAT, str(FORMAT)):
        raise DataError(
            f"The design has format {table['format']!r}, and this version reads format = {FORMAT}."
        )
    _check_keys(
        table, {**_KEYS, "measure": str} if stored else _KEYS, ("format", "design", "models"), "The design"
    )
    sizes = [len(levels) for levels in table.get("factors", {}).values() if isinstance(levels, list | dict)]
    if math.prod(sizes) * len(table["models"]) > most_cells:
        raise DataError(
            f"The design has over {most_cells:,} conditions × models. Run it from the command line."
        )
    given = {key: value for key, value in table.items() if key != "format"}
    for key in given.keys() & {"settings", "options", "factors"}:
        given[key] = _swap(given[key], _NONE, None)
    given["options"] = _located(given.get("options", {}), folder)
    given["models"] = [_analysis(entry, stored, folder) for entry in table["models"]]
    if stored:
        given["design"] = _function(table["design"])
        if "measure" in table:
            given["measure"] = StoredFunction(table["measure"].removeprefix(_OWN))
    return Study(**given)


def _model_entry(analysis: Analysis) -> str | dict[str, Any]:
    entry: dict[str, Any] = {"model": _named(analysis.model)}
    usual = Analysis(analysis.model)
    for key in ("label", "score", "options", "where"):
        if getattr(analysis, key) != getattr(usual, key):
            entry[key] = plain(getattr(analysis, key), key)
    return entry if len(entry) > 1 or isinstance(analysis.model, Model) else entry["model"]


def _analysis(entry: Any, stored: bool, folder: Path | None) -> Analysis:
    given = _swap(entry, _NONE, None) if isinstance(entry, dict) else {"model": entry}
    own = isinstance(given.get("model"), dict)
    _check_keys(given, {**_MODEL_KEYS, "model": dict if own else str}, ("model",), "An entry of models")
    model = entry_from(given["model"]) if own else _function(given["model"]) if stored else given["model"]
    return Analysis(**{**given, "model": model, "options": _located(given.get("options", {}), folder)})


def _located(options: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    if not isinstance(name := options.get("fixed_items"), str):
        return options
    if folder is None:
        raise DataError(
            "fixed_items names a file, which cannot be opened from here. Write the items into the design as "
            "[options.fixed_items.NAME] tables, or run the design from the command line."
        )
    return {**options, "fixed_items": folder / name}


def _named(part: Any) -> Any:
    if isinstance(part, Model):
        return entry_table(part)
    return _OWN + function_name(part) if callable(part) else part


def _function(name: str) -> str | StoredFunction:
    return StoredFunction(name.removeprefix(_OWN)) if name.startswith(_OWN) else name


def _swap(value: Any, old: str | None, new: str | None) -> Any:
    if isinstance(value, dict):
        return {key: item if key == "label" else _swap(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_swap(item, old, new) for item in value]
    return new if value == old else value


def _check_keys(
    table: Mapping[str, Any], kinds: Mapping[str, type], needed: tuple[str, ...], place: str
) -> None:
    for key, value in table.items():
        if key not in kinds:
            hint = " A generator's inputs go under [factors] or [settings]." if "factors" in kinds else ""
            raise DataError(
                f"{place} has the unknown key {key!r:.200}. The keys are {', '.join(kinds)}.{hint}"
            )
        if type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            raise DataError(
                f"{place} has {key} = {str(value)[:40]!r}, but {key} must be {_KINDS[kinds[key]]}."
            )
    for key in needed:
        if key not in table:
            where = " It must come before the first [table]." if "factors" in kinds else ""
            raise DataError(f"{place} lacks the key {key!r}.{where}")
