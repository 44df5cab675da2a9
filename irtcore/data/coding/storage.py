"""A coding as a small TOML file."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from irtcore.data.coding.options import Coding
from irtcore.errors import DataError
from irtcore.toml_file import parse_toml

FORMAT = 1
_MAX_BYTES = 5_000_000


def coding_to_toml(coding: Coding) -> str:
    return tomli_w.dumps({"format": FORMAT, **_text_keys(coding.options())})


def coding_from_toml(content: str | bytes) -> Coding:
    if len(content) > _MAX_BYTES:
        raise DataError(f"The coding file is larger than the limit of {_MAX_BYTES // 10**6} MB.")
    options = parse_toml(content.encode() if isinstance(content, str) else content, "The coding file")
    if "format" not in options:
        raise DataError(f"The coding file needs the line: format = {FORMAT}")
    if (version := options.pop("format")) not in (FORMAT, str(FORMAT)):
        raise DataError(f"The coding file has format {version!r}, and this version reads format {FORMAT}.")
    return Coding().replace(**options)


def load_coding(path: str | os.PathLike[str]) -> Coding:
    try:
        with Path(path).open("rb") as file:
            return coding_from_toml(file.read(_MAX_BYTES + 1))
    except OSError as error:
        raise DataError(f"The coding file {path} cannot be opened: {error.strerror}.") from error


def _text_keys(value: Any) -> Any:
    return {str(key): _text_keys(entry) for key, entry in value.items()} if isinstance(value, dict) else value
