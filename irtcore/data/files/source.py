"""From a path, an upload or a DataFrame to a Table. A file's first bytes say its format, not its name."""

import gzip
import io
import os
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from irtcore.data import limits
from irtcore.data.files.table import Table, frame_columns
from irtcore.errors import DataError

_BLOCK = 1 << 24
_OTHER_FORMATS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|II\*\x00|MM\x00\*": "a picture",
    rb"%PDF": "a PDF document",
    rb"RD[AX][23]\n|X\n\x00\x00": "an R data file",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "an archive",
    rb"(?i)\s*<(\?xml|!doctype|html|svg)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}


@dataclass(frozen=True)
class Upload:
    """A file that is in memory only."""

    name: str
    content: bytes = field(repr=False)


Source: TypeAlias = str | os.PathLike[str] | Upload | pd.DataFrame | np.ndarray | Table


def load_table(source: Source, sheet: str | int | None = None, encoding: str | None = None) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source).rename(columns=lambda position: f"item{position + 1}")
    if isinstance(source, pd.DataFrame):
        limits.check_table(*source.shape)
        named = [name for name in source.index.names if name is not None and name not in source.columns]
        return Table(tuple(frame_columns(source.reset_index(named) if named else source)))
    if not isinstance(source, Upload | str | os.PathLike):
        raise DataError(f"Responses are read from a path or a DataFrame, not from a {type(source).__name__}.")
    if isinstance(source, Upload):
        limits.check_bytes(len(source.content), "The upload")
    try:
        return _parse(source.content if isinstance(source, Upload) else _load(Path(source)), sheet, encoding)
    except MemoryError as error:
        raise DataError("The file is too large for the memory that is free.") from error


def _load(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            if os.fstat(file.fileno()).st_size > limits.MAX_BYTES:
                _check_large_file(file)
            return file.read()
    except OSError as error:
        raise DataError(f"The file {path} cannot be opened: {error.strerror}.") from error


def _check_large_file(file: io.BufferedReader) -> None:
    """Let a file on disk pass the limit on bytes only as a plain table within the limit on cells."""
    head = file.read(_BLOCK)
    if _is_spss(head) or _is_stata(head):
        file.seek(0)
        return
    separator = max((b",", b";", b"\t", b"|"), key=head.count)
    if head.count(separator) < len(head) / 40 or b"\n" not in head:
        limits.check_bytes(os.fstat(file.fileno()).st_size)
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK), b"")
    limits.check_cells(sum(block.count(separator) + block.count(b"\n") for block in blocks))
    file.seek(0)


def _is_spss(content: bytes) -> bool:
    return content.startswith((b"$FL2", b"$FL3"))


def _is_stata(content: bytes) -> bool:
    return re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", content) is not None


def _unpack(content: bytes) -> bytes:
    """Measure first, so that refusing a file takes no memory."""
    try:
        with gzip.open(io.BytesIO(content)) as file:
            size = file.seek(limits.MAX_BYTES + 1)
            limits.check_bytes(size, "Unpacked, the file")
            file.seek(0)
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError("The gzipped file cannot be unpacked: it is damaged or cut short.") from error


def _parse(content: bytes, sheet: str | int | None, encoding: str | None) -> Table:
    """Read by format, importing a format's library only now since each takes a while to load."""
    if content.startswith(b"\x1f\x8b"):
        content = _unpack(content)
    if not content:
        raise DataError("The file is empty.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from irtcore.data.files.workbook import read_workbook

        return read_workbook(content, sheet)
    if content.startswith(b"PAR1\x15"):
        from irtcore.data.files.parquet import read_parquet

        return read_parquet(content)
    if _is_spss(content) or _is_stata(content):
        from irtcore.data.files.labelled import read_spss, read_stata

        return (read_spss if _is_spss(content) else read_stata)(content, encoding)
    for start, kind in _OTHER_FORMATS.items():
        if re.match(start, content[:1000]):
            raise DataError(f"The file is {kind}, not a table in CSV, Excel, SPSS, Stata or Parquet.")
    from irtcore.data.files.delimited import read_delimited

    return read_delimited(content, encoding)
