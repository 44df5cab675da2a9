"""A saved fit's JSON text, with the version and the checksum by which a file is trusted."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from irtcore.data.files.source import Upload
from irtcore.errors import DataError
from irtcore.writing import write_all

FORMAT = 1
KIND = "IRT Explorer fit"
_MOST_BYTES = 100_000_000
_REMEDY = "Use another copy, or fit and save it again."

FitFile = str | os.PathLike[str] | Upload


def sealed(content: Mapping[str, Any]) -> str:
    document = {"kind": KIND, "format": FORMAT, **content}
    return json.dumps({**document, "checksum": _checksum(document)}, indent=1, allow_nan=False) + "\n"


def _checksum(document: Mapping[str, Any]) -> str:
    """It does not depend on spaces, line endings, the order of keys, or whether 1 is written as 1.0."""
    plain = json.loads(json.dumps(document), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def damaged(source: FitFile, cause: str) -> DataError:
    return DataError(f"The saved fit {name_of(source)} is damaged: {cause}. {_REMEDY}")


def name_of(source: FitFile) -> str:
    return source.name if isinstance(source, Upload) else os.fspath(source)


def unsealed(source: FitFile) -> dict[str, Any]:
    """Return what `sealed` was given."""
    content, name = _content(source), name_of(source)
    foreign = DataError(f"The file {name} is not a saved fit. Give one that IRT Explorer wrote.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if not content.strip():
            raise damaged(source, "it is empty") from None
        if KIND.encode() not in content:
            raise foreign from None
        line = f" at line {error.lineno:,}" if isinstance(error, json.JSONDecodeError) else ""
        raise damaged(source, f"it breaks off or is no longer JSON{line}") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise foreign
    if not isinstance(version := document.get("format"), int | float) or not version >= 1:
        raise damaged(source, "it does not say which format it has")
    if version > FORMAT:
        raise DataError(
            f"The saved fit {name} has format {version!r:.20}, and this version reads formats up to "
            f"{FORMAT}. Upgrade IRT Explorer."
        )
    if document.pop("checksum", None) != _checksum(document):
        raise damaged(source, "its content does not match its checksum, so it was changed after it was saved")
    return {key: value for key, value in document.items() if key not in ("kind", "format")}


def _content(source: FitFile) -> bytes:
    if isinstance(source, Upload):
        content = source.content
    else:
        try:
            with Path(source).expanduser().open("rb") as file:
                content = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise DataError(f"The saved fit {name_of(source)} cannot be opened: {error.strerror}.") from error
    if len(content) > _MOST_BYTES:
        raise DataError(f"{name_of(source)} is larger than a saved fit may be, {_MOST_BYTES // 10**6} MB.")
    return content


def write_fit(text: str, path: str | os.PathLike[str]) -> None:
    """Replace no file but a saved fit."""
    place = Path(path).expanduser()
    if place.is_file() and place.stat().st_size:
        try:
            unsealed(place)
        except DataError:
            raise DataError(
                f"Saving would replace {place}, which is not a fit that this version saved. "
                "Move or delete it, or choose another name."
            ) from None
    write_all({place: text.encode()})
