"""SPSS and Stata files, which label their codes and tell kinds of missing value apart."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import pandas as pd
import pyreadstat

from irtcore.data.files.codes import Code, to_code
from irtcore.data.files.table import Column, Levels, Table, frame_columns, stack_chunks
from irtcore.data.limits import check_table
from irtcore.errors import DataError

_CHUNK_CELLS = 10_000_000


def read_spss(content: bytes, encoding: str | None) -> Table:
    columns, meta = _read(pyreadstat.read_sav, "SPSS", content, encoding)
    return Table(tuple(_with_spss_codes(column, meta) for column in columns))


def read_stata(content: bytes, encoding: str | None) -> Table:
    columns, meta = _read(pyreadstat.read_dta, "Stata", content, encoding)
    return Table(tuple(_with_stata_codes(column, meta) for column in columns))


def _read(
    read: Callable[..., Any], kind: str, content: bytes, encoding: str | None
) -> tuple[list[Column], Any]:
    def part(**which: Any) -> tuple[pd.DataFrame, Any]:
        return read(io.BytesIO(content), encoding=encoding, user_missing=True, **which)

    def chunks(size: int) -> Iterator[list[Column]]:
        for offset in count(0, size):
            frame, _ = part(row_offset=offset, row_limit=size)
            if len(frame):
                yield frame_columns(frame)
            if len(frame) < size:
                return
            check_table(offset + size, frame.shape[1])

    try:
        _, meta = part(metadataonly=True)
        check_table(meta.number_rows or 0, meta.number_columns)
        return stack_chunks(chunks(_CHUNK_CELLS // max(1, meta.number_columns))), meta
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"The {kind} file cannot be opened: it is damaged, cut short or in another --encoding."
        ) from error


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


def _with_stata_codes(column: Column, meta: Any) -> Column:
    """Give back the dot of .a to .z, which arrive as bare letters in a numeric column."""

    def dotted(value: object) -> object:
        return f".{value}" if isinstance(value, str) else value

    if meta.readstat_variable_types[column.name] == "string":
        return column
    values = column.levels.values
    flagged = (
        [] if values.dtype.kind in "iuf" else [f".{value}" for value in values if isinstance(value, str)]
    )
    labels = meta.variable_value_labels.get(column.name, {})
    return replace(
        column,
        levels=Levels(values.map(dotted)) if flagged else column.levels,
        labels={to_code(dotted(code)): label for code, label in labels.items()},
        flagged=frozenset(flagged),
    )
