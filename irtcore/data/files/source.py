"""From a path, an upload or a DataFrame to a Table. A file's first bytes say its format, not its name."""

import codecs
import io
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from irtcore.data import limits
from irtcore.data.files.packed import ZIP, unpack
from irtcore.data.files.table import Table, frame_columns
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy

_BLOCK = 1 << 24
_WORKBOOK = (ZIP, b"\xd0\xcf\x11\xe0")
_LABELLED_FORMATS = {
    rb"\$FL[23]": "SPSS",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "Stata",
    rb"\x00{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
}
_OTHER_FORMATS = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|II\*\x00|MM\x00\*": "a picture",
    rb"%PDF": "a PDF document",
    rb"RD[AX][23]\n|X\n\x00\x00": "an R data file",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!|PK\x05\x06": "an archive",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|svg|table)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON",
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
    try:
        content, said = unpack(_content(source))
        table = _parse(content, sheet, encoding and _codec(encoding))
    except MemoryError as error:
        raise DataError("The file is too large for the memory that is free.") from error
    return replace(table, layout=(*said, *table.layout))


def list_sheets(source: str | os.PathLike[str] | Upload) -> tuple[str, ...]:
    """Return the names of a workbook's worksheets, whether or not they hold tables; of other files, none."""
    content, _ = unpack(_content(source))
    if not content.startswith(_WORKBOOK):
        return ()
    from irtcore.data.files.workbook import sheet_names

    return sheet_names(content)


def _content(source: str | os.PathLike[str] | Upload) -> bytes:
    if isinstance(source, Upload):
        limits.check_bytes(len(source.content), "The upload")
        return source.content
    try:
        with Path(source).expanduser().open("rb") as file:
            if os.fstat(file.fileno()).st_size > limits.MAX_BYTES:
                _check_large_file(file)
            return file.read()
    except OSError as error:
        raise DataError(f"The file {Path(source)} cannot be opened: {error.strerror}.") from error


def _check_large_file(file: io.BufferedReader) -> None:
    """Let a file on disk pass the limit on bytes only as a plain table within the limit on cells."""
    head = file.read(_BLOCK)
    if _format(head, _LABELLED_FORMATS):
        file.seek(0)
        return
    separator = max((b",", b";", b"\t", b"|"), key=head.count)
    if head.count(separator) < len(head) / 40 or b"\n" not in head:
        limits.check_bytes(os.fstat(file.fileno()).st_size)
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK), b"")
    limits.check_cells(sum(block.count(separator) + block.count(b"\n") for block in blocks))
    file.seek(0)


def _codec(encoding: str) -> str:
    """Return the standard name of an encoding that the user has named."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        remedy = Remedy("Name one such as utf-8, latin-1 or cp1251", {"encoding": ...})
        raise DataError(Message("encoding", f"There is no encoding {encoding!r}.", [remedy])) from None
    return codecs.lookup(encoding).name


def _format(content: bytes, formats: dict[bytes, str]) -> str | None:
    return next((kind for start, kind in formats.items() if re.match(start, content[:1000])), None)


def _parse(content: bytes, sheet: str | int | None, encoding: str | None) -> Table:
    """Read by format, importing a format's library only now since each takes a while to load."""
    if not content:
        raise DataError("The file is empty.")
    if content.startswith(_WORKBOOK):
        from irtcore.data.files.workbook import read_workbook

        return read_workbook(content, sheet)
    if content.startswith(b"PAR1\x15"):
        from irtcore.data.files.parquet import read_parquet

        return read_parquet(content)
    if kind := _format(content, _LABELLED_FORMATS):
        from irtcore.apart import read_apart
        from irtcore.data.files.labelled import read_labelled

        return read_apart(read_labelled, content, kind, encoding)
    if kind := _format(content, _OTHER_FORMATS):
        raise DataError(f"The file is {kind}, not a table in CSV, Excel, SPSS, Stata, SAS or Parquet.")
    _refuse_settings(content[:100_000])
    from irtcore.data.files.delimited import read_delimited

    return read_delimited(content, encoding)


def _refuse_settings(head: bytes) -> None:
    """Refuse this program's own TOML files, which are easily picked in place of the data."""
    if not re.search(rb"(?m)^(\xef\xbb\xbf)?format *= *\"?\d+\"? *(#.*)?\r?$", head):
        return
    for line, kind in ((rb"(?m)^\[\[step\]\]", "a lesson"), (rb"(?m)^design *=", "a study's design")):
        if re.search(line, head):
            raise DataError(f"The file is {kind}, not a table of answers.")
    text = "The file is a coding file, which says how to read a table of answers and holds none itself."
    remedy = Remedy("Open the file of answers, and give this one as its coding", {"coding": ...})
    raise DataError(Message("coding-as-data", text, [remedy]))
