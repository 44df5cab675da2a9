"""SPSS, Stata and SAS files, which label their codes and tell kinds of missing value apart."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import pyreadstat

from irtcore.data.files.codes import Code, to_code
from irtcore.data.files.table import Column, Levels, Table, frame_columns, stack_chunks
from irtcore.data.limits import check_table
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy

_CHUNK_CELLS = 10_000_000
_READERS: dict[str, Callable[..., Any]] = {
    "SPSS": partial(pyreadstat.read_sav, user_missing=True),
    "Stata": partial(pyreadstat.read_dta, user_missing=True),
    "SAS": partial(pyreadstat.read_sas7bdat, user_missing=True),
    "SAS transport": pyreadstat.read_xport,
}
_LIMITATIONS = {
    "SAS transport": ("In a SAS transport file, the missing values .A to .Z are read as blanks.",)
}
_ICONV_NAMES = {"mac-roman": "macintosh", "utf-8-sig": "utf-8", "euc_jp": "euc-jp", "euc_kr": "euc-kr"}
"""Where the name that pyreadstat passes to iconv is not Python's standard one."""


def read_labelled(content: bytes, kind: str, encoding: str | None) -> Table:
    def read(**options: Any) -> Any:
        return _READERS[kind](
            io.BytesIO(content), encoding=_ICONV_NAMES.get(encoding or "", encoding), **options
        )

    try:
        _, meta = read(metadataonly=True)
        check_table(meta.number_rows or 0, meta.number_columns)
        size = _CHUNK_CELLS // max(1, meta.number_columns)
        try:
            columns = stack_chunks(_chunks(read, size))
        except (OverflowError, ValueError):  # A date outside the calendar. Then dates stay numbers.
            columns = stack_chunks(_chunks(partial(read, disable_datetime_conversion=True), size))
    except DataError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError, ValueError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            text = (
                f"The text in the {kind} file is not in the encoding {encoding or 'that the file declares'}."
            )
            remedy = Remedy("Name its encoding, such as latin-1 or utf-8", {"encoding": ...})
            raise DataError(Message("encoding", text, [remedy])) from error
        raise DataError(f"The {kind} file cannot be opened: it is damaged or cut short.") from error
    with_codes = _with_spss_codes if kind == "SPSS" else _with_lettered_codes
    return Table(tuple(with_codes(column, meta) for column in columns), _LIMITATIONS.get(kind, ()))


def _chunks(read: Callable[..., Any], size: int) -> Iterator[list[Column]]:
    for offset in count(0, size):
        frame, _ = read(row_offset=offset, row_limit=size)
        if len(frame):
            yield frame_columns(frame)
        if len(frame) < size:
            return
        check_table(offset + size, frame.shape[1])


def _with_spss_codes(column: Column, meta: Any) -> Column:
    def within(code: Code, low: Any, high: Any) -> bool:
        return code == to_code(low) if isinstance(code, str) or isinstance(low, str) else low <= code <= high

    flagged = frozenset(
        code
        for span in meta.missing_ranges.get(column.name, ())
        for code in column.counts
        if within(code, span["lo"], span["hi"])
    )
    labels = meta.variable_value_labels.get(column.name, {})
    return replace(column, labels={to_code(code): label for code, label in labels.items()}, flagged=flagged)


def _with_lettered_codes(column: Column, meta: Any) -> Column:
    """Give back the dot of .a to .z, which arrive as bare letters in a numeric column."""

    def dotted(value: object) -> object:
        return f".{value}" if isinstance(value, str) else value

    if meta.readstat_variable_types.get(column.name) == "string":
        return column
    values = column.levels.values
    letters = [] if values.dtype.kind in "iuf" else [value for value in values if isinstance(value, str)]
    labels = meta.variable_value_labels.get(column.name, {})
    return replace(
        column,
        levels=Levels(values.map(dotted)) if letters else column.levels,
        labels={to_code(dotted(code)): label for code, label in labels.items()},
        flagged=frozenset(to_code(dotted(letter)) for letter in letters),
    )
