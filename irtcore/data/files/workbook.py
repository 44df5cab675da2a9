"""Excel and OpenDocument workbooks."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import fromstring

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from irtcore.data.files.layout import SAMPLE_ROWS, find_header, tidy
from irtcore.data.files.table import Column, Table, column_names, stack_chunks
from irtcore.data.limits import check_bytes, check_table
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.wording import listing

_CHUNK_CELLS = 1_000_000
_MAX_AREA = 30_000_000
"""More cells than a workbook within the limit on bytes can fill."""


class SheetUnclear(DataError):
    """Several sheets could hold the answers."""

    def __init__(self, sheets: Sequence[str]) -> None:
        super().__init__(f"The sheets {listing(sheets)} all hold tables. Say which one to read (--sheet).")
        self.sheets = tuple(sheets)


def read_workbook(content: bytes, sheet: str | int | None) -> Table:
    try:
        if content.startswith(b"PK"):
            _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _choose_sheet(book, sheet)
        errors = _error_cells(content, chosen.name)
    except (CalamineError, zipfile.BadZipFile, zipfile.zlib.error) as error:  # type: ignore[attr-defined]
        raise DataError(
            "The workbook cannot be opened: it is damaged, cut short, protected by a password or no workbook."
        ) from error
    check_table(chosen.height - 1, chosen.width)
    rows = _with_errors(chosen, errors) if chosen.height else iter(())
    top = list(islice(rows, SAMPLE_ROWS))
    position = find_header(top)
    chunks = _chunks(chain(top[position + 1 :], rows), column_names(top[position]))
    table = tidy(stack_chunks(chunks), position, [f"Read the sheet {chosen.name}."])
    return replace(table, sheets=tuple(book.sheet_names))


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse what would fill the memory: a sheet is loaded as a full rectangle, up to its furthest value."""
    check_bytes(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the workbook")
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/") or not name.endswith(".xml"):
            continue
        with archive.open(name) as part:
            declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
        if declared and _area([declared.groups()]) <= _MAX_AREA:
            continue
        # The declared extent also counts cells that only have a format.
        filled = re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(name))
        if _area(cell.groups() for cell in filled) > _MAX_AREA:
            raise DataError(
                f"A sheet spans more than the limit of {_MAX_AREA:,} cells for a workbook. "
                "Delete stray values far from the table, or save it as CSV."
            )


def _area(cells: Any) -> int:
    last_column, last_row = b"", 0
    for column, row in cells:
        last_column, last_row = max(last_column, column.rjust(3, b"@")), max(last_row, int(row))
    return _column_number(last_column) * last_row


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0)


def _error_cells(content: bytes, sheet: str) -> dict[int, dict[int, str]]:
    """Return an .xlsx sheet's errors, such as #DIV/0!, by row and column from 0.

    Calamine gives them as blanks, which would pass for omissions.
    """
    errors: dict[int, dict[int, str]] = {}
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive is None or "xl/workbook.xml" not in archive.namelist():
        return errors
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = next(each.attrib for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in keys.items() if key.endswith("}id"))
    targets = {
        each.get("Id"): each.attrib["Target"]
        for each in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    cells = archive.read(posixpath.join("/xl", targets[link]).lstrip("/"))
    if b' t="e"' in cells:
        for column, row, text in re.findall(
            rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>.*?<v>(.*?)</v>', cells, re.DOTALL
        ):
            errors.setdefault(int(row) - 1, {})[_column_number(column) - 1] = text.decode()
    return errors


def _with_errors(sheet: CalamineSheet, errors: dict[int, dict[int, str]]) -> Iterator[list[Any]]:
    """Calamine's rows start with the sheet's first, and their cells with its first column in use."""
    first_column = sheet.start[1] if sheet.start else 0
    for number, row in enumerate(sheet.iter_rows()):
        cells: list[Any] = row
        for column, text in errors.get(number, {}).items():
            cells[column - first_column] = text
        yield cells


def _choose_sheet(book: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    """Return the sheet named or numbered from 1, or else the one beside which the others are mere notes."""
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    names = [meta.name for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    if sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1) if str(number) not in names}
        return load(numbered.get(str(sheet)) or select(str(sheet), names, "sheet")[0])
    hidden = {meta.name for meta in book.sheets_metadata if meta.visible != SheetVisibleEnum.Visible}
    sheets = [load(name) for name in names if name not in hidden]
    if not sheets:
        raise DataError("The workbook has no visible sheet of cells.")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rivals = [
        sheet.name
        for sheet in sheets
        if sheet.height > 1 and (sheet.width == largest.width or 2 * sheet.height > largest.height)
        if 3 * sheet.width > largest.width
    ]
    if len(rivals) > 1:
        raise SheetUnclear(rivals)
    return largest


def _chunks(rows: Iterator[Sequence[object]], names: Sequence[str]) -> Iterator[list[Column]]:
    while chunk := list(islice(rows, max(1, _CHUNK_CELLS // len(names)))):
        cells = np.array(chunk, dtype=object)
        yield [Column.of(name, cells[:, i]) for i, name in enumerate(names)]
