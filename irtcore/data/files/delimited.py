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
from bs4 import UnicodeDammit

from irtcore.data.files.header import SAMPLE_ROWS, find_header
from irtcore.data.files.layout import is_prose, tidy
from irtcore.data.files.table import Column, Levels, Table, column_names, stack_chunks
from irtcore.data.limits import check_table
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_RUN = re.compile(r"\w{0,12}?[0-9A-E.*-]{4,}")
_CHUNK_CELLS = 4_000_000
_SAMPLE_CELLS = 50_000


def read_delimited(content: bytes, encoding: str | None) -> Table:
    content = _decode(content, encoding).encode(errors="replace")
    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if re.search(rb"[\x01-\x08]", content[:100_000]):
        raise DataError("The file is no table: it is not CSV, Excel, SPSS, Stata, SAS or Parquet.")
    if (position := content.find(b"\0")) >= 0:
        text = (
            f"Line {_line(content, position):,} has a zero byte: the file is damaged, or in another encoding."
        )
        raise DataError(Message("encoding", text, [Remedy("Name it, such as utf-16-le", {"encoding": ...})]))
    separator = _find_separator(content)
    if separator == " ":
        content = re.sub(rb"(?m)^ +|(?<! ) +$", b"", content)
    try:
        return _parse(content, separator)
    except pd.errors.ParserError as error:
        raise DataError("The file cannot be split into rows and columns: it is no table.") from error


def _decode(content: bytes, encoding: str | None) -> str:
    if not encoding:
        return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        text = f"The file is not text in the encoding {encoding}."
        remedy = Remedy("Read it as UTF-8, UTF-16 or Windows-1252", {"encoding": None})
        raise DataError(Message("encoding", text, [remedy])) from error


def _line(content: bytes, position: int) -> int:
    return content.count(b"\n", 0, position) + 1


def _records(content: bytes, start: int, separator: str) -> Iterator[tuple[list[str], int]]:
    """Yield each row from a position on, with the position of its end."""
    stream = io.BytesIO(content)
    stream.seek(start)
    reader = csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True)
    n_lines = 0
    try:
        for row in reader:
            end = stream.tell()
            # An open quotation mark swallows the lines up to the next one, which then has text after it.
            if reader.line_num > n_lines + 1 or (end == len(content) and content.count(b'"', start) % 2):
                lines = io.StringIO(re.sub(r'" +(?=[,;|\t\n])', '"', content[start:end].decode()))
                list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            yield row, end
            start, n_lines = end, reader.line_num
    except csv.Error as error:
        if b'"' not in content[start : stream.tell()]:
            raise DataError(
                f"Line {_line(content, start):,} has a very long field: the file is no table."
            ) from error
        raise DataError(
            f"Line {_line(content, start):,} opens a quotation mark that is never closed. Close or delete it."
        ) from error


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
    rows: list[list[str]] = []
    ends: list[int] = []
    for row, end in islice(_records(content, 0, separator), SAMPLE_ROWS):
        check_table(0, len(row))
        rows.append(row)
        ends.append(end)
        if len(rows) > 20 and len(rows) * len(row) > _SAMPLE_CELLS:
            break
    _refuse_unseparated(rows, separator)
    found = find_header(rows)
    header, start = list(found.names), ends[found.end - 1]
    n_separators = content.count(separator.encode(), start)
    check_table(min(content.count(b"\n", start), n_separators // max(1, len(header) - 1)), len(header))

    below = [row for row in rows[found.end :] if len(row) > 1]
    if below and all(len(row) == len(header) + 1 for row in below) and all(row[-1] for row in below):
        header = ["", *header] if len({row[0] for row in below}) == len(below) else header  # R's row names
    width = _check_widths(content, start, separator, len(header))
    names = column_names([*header, *[""] * (width - len(header))])
    stream = io.BytesIO(content)
    stream.seek(start)
    columns = stack_chunks(_chunks(stream, separator, names))
    return tidy(columns, found, [f"Columns are separated by {SEPARATORS[separator]}."])


def _refuse_unseparated(rows: Sequence[Sequence[str]], separator: str) -> None:
    """Refuse fixed-width answers, since only a codebook says where each begins and how wide it is."""
    rows = [row for row in rows if row]
    if len(rows) < 3:
        return

    def run(row: Sequence[str]) -> str:
        """Return the longest string of answers in a row, which its ID may lead."""
        found = (_RUN.fullmatch(field.strip()) for field in (row[1:] or row))
        return max((match[0] for match in found if match), key=len, default="")

    # A short row cannot hold separated items, and a first row like the others names none.
    if median_high(map(len, rows)) > 2 and not (separator == " " and run(rows[0])):
        return
    runs = [found for found in map(run, rows) if found]
    if 2 * len(runs) > len(rows) and not all(re.fullmatch(r"-?\d+\.\d+", found) for found in runs):
        raise DataError(
            f"The answers stand side by side, as in {runs[-1][:30]}, and they need separators. Split them "
            "into one column for each item (in a spreadsheet: Text to Columns, Fixed width), and add a first "
            "row that names the columns."
        )


def _check_widths(content: bytes, start: int, separator: str, width: int) -> int:
    """Return the most fields in a line, and refuse lines whose values may have slipped between columns."""
    stream = io.BytesIO(content)
    stream.seek(start)
    mark = separator.encode()
    if content.find(b'"', start) < 0 and {line.count(mark) for line in stream if line != b"\n"} <= {
        width - 1
    }:
        return width
    widest, short, has_blanks, writes_last_blank = width, None, False, False
    for row, end in _records(content, start, separator):
        widest = max(widest, len(row))
        if len(row) == width:
            has_blanks = has_blanks or "" in row
            writes_last_blank = writes_last_blank or not row[-1]
        elif not any(map(str.strip, row)) or (len(row) <= 2 and is_prose(row[0])):
            continue
        elif any(map(str.strip, row[width:])):
            raise _ragged(content, end, len(row), width)
        elif len(row) < width:
            has_blanks = has_blanks or "" in row[:-1]
            short = short or (end, len(row))
    # Some programs leave out the blanks at the end of a line, but then they always do.
    if short and (
        writes_last_blank or not has_blanks or (short[0] == len(content) and content[-1:] != b"\n")
    ):
        raise _ragged(content, *short, width)
    return widest


def _ragged(content: bytes, end: int, n_fields: int, width: int) -> DataError:
    line = _line(content, end - 1)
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
            dtype=object,  # As categories, 007 and 1.10 would become numbers.
            na_filter=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(1, _CHUNK_CELLS // len(names)),
        ):
            yield [_column(name, cells) for name, cells in zip(names, chunk.to_numpy().T, strict=True)]


def _column(name: str, cells: np.ndarray) -> Column:
    index, texts = pd.factorize(cells)  # Every cell is text, so none is missing.
    return Column(name, index.astype(np.min_scalar_type(len(texts))), Levels(pd.Index(texts, dtype="str")))
