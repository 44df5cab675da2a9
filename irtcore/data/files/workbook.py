"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from irtcore.data.files.codes import UNCALCULATED
from irtcore.data.files.header import SAMPLE_ROWS, find_header
from irtcore.data.files.layout import tidy
from irtcore.data.files.packed import ZIP, open_zip
from irtcore.data.files.sheet_xml import Faults, cell_name, scan_ods, scan_xlsx
from irtcore.data.files.table import Column, Table, column_names, stack_chunks
from irtcore.data.limits import MAX_SHEET_CELLS, check_bytes, check_sheet, check_table
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import counted, listing

_CHUNK_CELLS = 1_000_000


class _Worksheet(NamedTuple):
    cells: CalamineSheet
    faults: Faults


class _Workbook:
    """A workbook whose sheets are measured before they are loaded."""

    def __init__(self, content: bytes, archive: zipfile.ZipFile | None) -> None:
        parts = {name.lower() for name in archive.namelist()} if archive else set()
        if archive:
            check_bytes(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the workbook")
        if "word/document.xml" in parts:
            raise DataError("The file is a Word document, not a workbook. Copy its table into a spreadsheet.")
        self._xlsx = archive if "xl/workbook.xml" in parts else None
        self._ods_faults = scan_ods(archive) if archive and "content.xml" in parts else {}
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [meta for meta in self._book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(meta.name for meta in sheets)
        self.visible = tuple(meta.name for meta in sheets if meta.visible == SheetVisibleEnum.Visible)

    def load(self, name: str) -> _Worksheet:
        faults = scan_xlsx(self._xlsx, name) if self._xlsx else self._ods_faults.get(name, {})
        try:
            cells = self._book.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            if "Cell limit" in str(error):  # Calamine's own, higher limit is the guard of the binary formats.
                check_sheet(name, MAX_SHEET_CELLS + 1)
            raise
        check_sheet(name, cells.height * cells.width)
        return _Worksheet(cells, faults)


@contextmanager
def _opened(content: bytes) -> Iterator[_Workbook]:
    with ExitStack() as stack:
        archive = stack.enter_context(open_zip(content, "workbook")) if content.startswith(ZIP) else None
        try:
            yield _Workbook(content, archive)
        except DataError:
            raise
        except BaseException as error:
            damaged = isinstance(error, CalamineError | ExpatError | LookupError | OSError | ValueError)
            if not damaged and type(error).__name__ != "PanicException":  # Rust's, which cannot be imported.
                raise
            raise DataError(
                "The workbook cannot be opened: it is damaged, cut short, protected by a password "
                "or no workbook."
            ) from error


def sheet_names(content: bytes) -> tuple[str, ...]:
    with _opened(content) as book:
        return book.names


def read_workbook(content: bytes, sheet: str | int | None) -> Table:
    with _opened(content) as book:
        chosen = _choose_sheet(book, sheet)
    name = chosen.cells.name
    if not chosen.cells.height and not chosen.faults:
        raise DataError(f"The sheet {name} is empty.")
    check_table(chosen.cells.height - 1, chosen.cells.width)
    rows = map(_with_errors_as_text, _rows(chosen))
    top = list(islice(rows, SAMPLE_ROWS))
    header = find_header(top)
    chunks = _chunks(chain(top[header.end :], rows), column_names(header.names))
    table = tidy(stack_chunks(chunks), header, [f"Read the sheet {name}.", *_uncalculated(chosen.faults)])
    return replace(table, sheets=book.names)


def _choose_sheet(book: _Workbook, sheet: str | int | None) -> _Worksheet:
    """Return the sheet named or numbered from 1, or else the one beside which the others are mere notes."""
    if sheet is not None:
        numbered = {str(n): name for n, name in enumerate(book.names, 1) if str(n) not in book.names}
        return book.load(numbered.get(str(sheet)) or select(str(sheet), book.names, "sheet")[0])
    largest: _Worksheet | None = None
    shapes = {}
    for name in book.visible:
        loaded = book.load(name)
        height, width = shapes[name] = loaded.cells.height, loaded.cells.width
        if largest is None or height * width > largest.cells.height * largest.cells.width:
            largest = loaded
    if largest is None:
        raise DataError("The workbook has no visible sheet of cells.")
    rivals = [
        name
        for name, (height, width) in shapes.items()
        if height > 1 and (width == largest.cells.width or 2 * height > largest.cells.height)
        if 3 * width > largest.cells.width
    ]
    if len(rivals) > 1:
        remedies = [Remedy(f"Read the sheet {name}", {"sheet": name}) for name in rivals[:6]]
        raise DataError(
            Message("sheet", f"The sheets {listing(rivals)} all hold tables.", remedies, sheets=book.names)
        )
    return largest


def _rows(sheet: _Worksheet) -> Iterator[list[Any]]:
    if not sheet.faults:
        return sheet.cells.iter_rows(preserve_errors=True)
    # The faulty cells may lie outside the rectangle of values.
    rows: list[list[Any]] = sheet.cells.to_python(skip_empty_area=False, preserve_errors=True)
    height, width = (max(places) + 1 for places in zip(*sheet.faults, strict=True))
    width = max([width, *map(len, rows[:1])])
    rows = [row + [""] * (width - len(row)) for row in chain(rows, [[]] * (height - len(rows)))]
    for (row, column), text in sheet.faults.items():
        rows[row][column] = text
    return iter(rows)


def _with_errors_as_text(row: list[Any]) -> list[Any]:
    if CellError not in map(type, row):
        return row
    return [cell.value if isinstance(cell, CellError) else cell for cell in row]


def _uncalculated(faults: Faults) -> list[str]:
    cells = [cell_name(*place) for place, text in faults.items() if text == UNCALCULATED]
    if not cells:
        return []
    return [f"No value is stored for {counted(len(cells), 'formula')}, in {listing(cells)}."]


def _chunks(rows: Iterator[Sequence[object]], names: Sequence[str]) -> Iterator[list[Column]]:
    while chunk := list(islice(rows, max(1, _CHUNK_CELLS // len(names)))):
        cells = np.array(chunk, dtype=object)
        yield [Column.of(name, cells[:, i]) for i, name in enumerate(names)]
