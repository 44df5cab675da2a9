"""A coding, with the models and options chosen for it, as a small TOML file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from irtcore.data.coding.options import Coding, as_list, plain_value
from irtcore.errors import DataError
from irtcore.toml_file import parse_toml

FORMAT = 2
"""Format 1 has no table of settings, and fewer options."""
_SETTINGS = "fit"
_MAX_BYTES = 5_000_000


def coding_to_toml(coding: Coding, settings: Mapping[str, Any] | None = None) -> str:
    """Return the file's text. The `settings` are keywords of `compare`: `models`, and any option of a fit."""
    chosen = plain_value({name: value for name, value in (settings or {}).items() if value is not None})
    tables = {"format": FORMAT, **coding.options(), **({_SETTINGS: chosen} if chosen else {})}
    return tomli_w.dumps(_text_keys(tables))


def coding_from_toml(content: str | bytes) -> Coding:
    return Coding().replace(**{name: value for name, value in _parsed(content).items() if name != _SETTINGS})


def settings_from_toml(content: str | bytes) -> dict[str, Any]:
    settings = _parsed(content).get(_SETTINGS, {})
    if not isinstance(settings, dict):
        raise DataError(f"In a coding file, {_SETTINGS} is a table that starts with the line [{_SETTINGS}].")
    models = as_list(settings.get("models", []))
    if not all(isinstance(model, str) for model in models):
        raise DataError('In a coding file, the models are a list of names, as in ["ignore", "between"].')
    return dict(_with_none(settings) | ({"models": models} if models else {}))


def load_coding(path: str | os.PathLike[str]) -> Coding:
    return coding_from_toml(_content(path))


def load_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the models and their options that the coding file at `path` holds, as keywords of `compare`.

    >>> from irt_explorer.resources import asset
    >>> settings = irtcore.load_settings(asset("examples", "booklet_test.toml"))
    >>> irtcore.compare(data, **{"models": ["ignore"], **settings})
    """
    return settings_from_toml(_content(path))


def _content(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise DataError(f"The coding file {path} cannot be opened: {error.strerror}.") from error


def _parsed(content: str | bytes) -> dict[str, Any]:
    if len(content) > _MAX_BYTES:
        raise DataError(f"The coding file is larger than the limit of {_MAX_BYTES // 10**6} MB.")
    options = parse_toml(content.encode() if isinstance(content, str) else content, "The coding file")
    if "format" not in options:
        raise DataError(f"The coding file needs the line: format = {FORMAT}")
    if str(version := options.pop("format")).removesuffix(".0") not in map(str, range(1, FORMAT + 1)):
        raise DataError(
            f"The coding file has format {version!r}, and this version reads formats up to {FORMAT}."
        )
    return options


def _with_none(value: Any) -> Any:
    """TOML has no None, which is written as an empty text."""
    if isinstance(value, dict):
        return {name: _with_none(entry) for name, entry in value.items()}
    return None if value == "" else value


def _text_keys(value: Any) -> Any:
    return {str(key): _text_keys(entry) for key, entry in value.items()} if isinstance(value, dict) else value
