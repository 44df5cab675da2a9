"""CSV, TSV and the like."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median_high

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from irtcore.data.files.layout import SAMPLE_ROWS, find_header, is_prose, tidy
from irtcore.data.files.table import Column, Levels, Table, column_names, stack_chunks
from irtcore.data.limits import check_table
from irtcore.errors import DataError

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_CHUNK_CELLS = 4_000_000
_SAMPLE_CELLS = 50_000


def read_delimited(content: bytes, encoding: str | None) -> Table:
    content = _decode(content, encoding).encode()
    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\0", b"")
    if re.search(rb"[\x01-\x08]", content[:100_000]):
        raise DataError("The file is no table: it is not CSV, Excel, SPSS, Stata or Parquet.")
    try:
        separator = _find_separator(content)
        if separator == " ":
            content = re.sub(rb"(?m)^ +| +$", b"", content)
        return _parse(content, separator)
    except (csv.Error, pd.errors.ParserError) as error:
        raise DataError(
            "The file cannot be split into rows and columns: it is no table, "
            "or a quotation mark is never closed."
        ) from error


def _decode(content: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise DataError(f"The file cannot be read in the encoding {encoding!r}.") from error
    # Rows of digits and commas look like noise to the default threshold, which is meant for prose.
    best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if best is None:
        raise DataError(
            "The file is not Excel, SPSS, Stata, Parquet or text in UTF-8, UTF-16 or Windows-1252; "
            "if it is text, name its code page (--encoding)."
        )
    return str(best)


def _records(stream: io.BytesIO, separator: str) -> Iterator[list[str]]:
    return csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True)


def _find_separator(content: bytes) -> str:
    """Return the separator that splits a typical line into the most fields, and spaces as a last resort."""
    lines = [line.decode() for line in islice(filter(bytes.strip, io.BytesIO(content)), SAMPLE_ROWS)]
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines] or [""]
    typical = {mark: median_high(line.count(mark) for line in unquoted) for mark in SEPARATORS}
    spaces = typical.pop(" ")
    if typical[";"] or typical["\t"]:  # Then commas may be decimal commas, one to a field.
        typical[","] -= 1
    best = max(typical, key=typical.__getitem__)
    return " " if spaces and not typical[best] else best


def _parse(content: bytes, separator: str) -> Table:
    stream = io.BytesIO(content)
    rows: list[list[str]] = []
    ends: list[int] = []
    for row in islice(_records(stream, separator), SAMPLE_ROWS):
        check_table(0, len(row))
        rows.append(row)
        ends.append(stream.tell())
        if len(rows) > 20 and len(rows) * len(row) > _SAMPLE_CELLS:
            break
    position = find_header(rows)
    header, start = rows[position], ends[position]
    n_separators = content.count(separator.encode(), start)
    check_table(min(content.count(b"\n", start), n_separators // max(1, len(header) - 1)), len(header))

    below = [row for row in rows[position + 1 :] if len(row) > 1]
    if below and all(len(row) == len(header) + 1 for row in below) and all(row[-1] for row in below):
        header = ["", *header] if len({row[0] for row in below}) == len(below) else header  # R's row names
    width = _check_widths(content, start, separator, len(header))
    names = column_names([*header, *[""] * (width - len(header))])
    stream.seek(start)
    columns = stack_chunks(_chunks(stream, separator, names))
    return tidy(columns, position, [f"Columns are separated by {SEPARATORS[separator]}."])


def _check_widths(content: bytes, start: int, separator: str, width: int) -> int:
    """Return the most fields in a line, and refuse lines whose values may have slipped between columns."""
    stream = io.BytesIO(content)
    stream.seek(start)
    mark = separator.encode()
    if all(line.count(mark) == width - 1 and not line.count(b'"') for line in stream if line != b"\n"):
        return width
    stream.seek(start)
    widest, short, has_blanks, writes_last_blank = width, None, False, False
    for row in _records(stream, separator):
        widest = max(widest, len(row))
        if len(row) == width:
            has_blanks = has_blanks or "" in row
            writes_last_blank = writes_last_blank or not row[-1]
        elif not any(map(str.strip, row)) or (len(row) <= 2 and is_prose(row[0])):
            continue
        elif any(map(str.strip, row[width:])):
            raise _ragged(content, stream.tell(), len(row), width)
        elif len(row) < width:
            has_blanks = has_blanks or "" in row[:-1]
            short = short or (stream.tell(), len(row))
    # Some programs leave out the blanks at the end of a line, but then they always do.
    if short and (
        writes_last_blank or not has_blanks or (short[0] == len(content) and content[-1:] != b"\n")
    ):
        raise _ragged(content, *short, width)
    return widest


def _ragged(content: bytes, end: int, n_fields: int, width: int) -> DataError:
    line = content.count(b"\n", 0, end - 1) + 1
    cause = "cut short" if end == len(content) and n_fields < width else "no table, or that line is broken"
    return DataError(
        f"Line {line:,} has {n_fields} fields where the header has {width}: the file is {cause}."
    )


def _chunks(stream: io.BytesIO, separator: str, names: Sequence[str]) -> Iterator[list[Column]]:
    with warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning):
        for chunk in pd.read_csv(
            stream,
            sep=separator,
            header=None,
            names=range(len(names)),
            index_col=False,
            dtype="category",
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(1, _CHUNK_CELLS // len(names)),
        ):
            yield [
                _column(name, values.array) for name, (_, values) in zip(names, chunk.items(), strict=True)
            ]


def _column(name: str, values: pd.Categorical) -> Column:
    return Column(name, np.array(values.codes), Levels(values.categories))
