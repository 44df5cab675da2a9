"""What the XML of .xlsx and .ods sheets says, and calamine does not.

Calamine loads a sheet as a full rectangle up to its furthest value, so the extent must be known before. It
gives a formula with no stored value as a blank, which would pass for an omission.
"""

import posixpath
import zipfile
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import product
from string import ascii_uppercase, digits
from xml.parsers import expat

from irtcore.data.files.codes import UNCALCULATED
from irtcore.data.limits import check_sheet

Faults = dict[tuple[int, int], str]
"""The text to put in place of a cell, by its row and column from 0."""


@dataclass
class _Sheet:
    name: str
    row: int = -1
    column: int = -1
    height: int = 0
    width: int = 0
    faults: Faults = field(default_factory=dict)

    def reach(self, height: int, width: int) -> None:
        """Note that the sheet has a value so far down and to the right."""
        self.height, self.width = max(self.height, height), max(self.width, width)
        check_sheet(self.name, self.height * self.width)


def cell_name(row: int, column: int) -> str:
    """Return C5 for the row 4 and the column 2."""
    letters = ""
    while column >= 0:
        letters, column = ascii_uppercase[column % 26] + letters, column // 26 - 1
    return f"{letters}{row + 1}"


@cache
def _column_number(letters: str) -> int:
    return (
        reduce(lambda number, letter: 26 * number + ascii_uppercase.index(letter) + 1, letters.upper(), 0) - 1
    )


def _local(name: str) -> str:
    """Return a name without its prefix, which each program chooses for itself."""
    return name.rpartition(":")[2]


def _parse(archive: zipfile.ZipFile, path: str, parser: expat.XMLParserType) -> None:
    def refuse(*_: object) -> None:
        raise expat.ExpatError("A workbook declares no entities.")

    parser.EntityDeclHandler = refuse
    paths = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    with archive.open(paths[path.lower()]) as part:
        while block := part.read(1 << 20):
            parser.Parse(block)
    parser.Parse(b"", True)


def _elements(archive: zipfile.ZipFile, path: str, *wanted: str) -> list[dict[str, str]]:
    """Return the attributes of the elements with one of these names."""
    found = []

    def start(name: str, attributes: dict[str, str]) -> None:
        if _local(name) in wanted:
            found.append({_local(key): value for key, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    _parse(archive, path, parser)
    return found


def scan_xlsx(archive: zipfile.ZipFile, name: str) -> Faults:
    """Refuse a sheet that spans too many cells, and return its formulas with no stored value."""
    book = _elements(archive, "xl/workbook.xml", "sheet", "calcPr")
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    sheet_ids = {entry.get("name"): entry.get("id") for entry in reversed(book)}
    target = {link.get("Id"): link.get("Target", "") for link in links}[sheet_ids[name]]
    path = posixpath.normpath(target if target.startswith("xl/") else posixpath.join("/xl", target))

    sheet, parser = _Sheet(name), expat.ParserCreate()
    local = cache(_local)
    formulas: Faults = {}
    cell: dict[str, str] | None = None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal cell
        tag = local(tag)
        if formulas:
            parser.CharacterDataHandler = None
        if tag == "c":
            cell = attributes
            if place := attributes.get("r"):
                letters = place.rstrip(digits)
                sheet.row, sheet.column = int(place[len(letters) :]) - 1, _column_number(letters)
            else:
                sheet.column += 1
        elif cell is not None and tag in ("v", "is", "f"):
            if sheet.row >= sheet.height or sheet.column >= sheet.width:
                sheet.reach(sheet.row + 1, sheet.column + 1)
            if tag == "f":
                formulas[sheet.row, sheet.column] = ""
            elif formulas and (sheet.row, sheet.column) in formulas:
                parser.CharacterDataHandler = store
                if cell.get("t") in ("str", "inlineStr"):  # The value of =IF(..., "") is empty text.
                    store("text")
        elif tag == "row":
            sheet.row, sheet.column = int(attributes.get("r", sheet.row + 2)) - 1, -1
        elif tag == "extLst":  # Rules for formats and for valid entries have formulas too.
            cell = None

    def store(text: str) -> None:
        formulas[sheet.row, sheet.column] += text.strip()

    parser.StartElementHandler = start
    _parse(archive, path.lstrip("/"), parser)
    # XlsxWriter stores 0 for every formula, and asks the next program to calculate them.
    asks = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book)
    placeholders = asks and set(formulas.values()) == {"0"}
    return {place: UNCALCULATED for place, value in formulas.items() if placeholders or not value}


def scan_ods(archive: zipfile.ZipFile) -> dict[str, Faults]:
    """Refuse a sheet that spans too many cells; return each sheet's errors and formulas with no value."""
    sheets = [_Sheet("")]
    rows = columns = 1

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal rows, columns
        tag, sheet = _local(tag), sheets[-1]
        if tag not in ("table", "table-row", "table-cell", "covered-table-cell"):
            return
        attributes = {_local(key): value for key, value in given.items()}
        if tag == "table":
            sheets.append(_Sheet(attributes.get("name", "")))
            rows = 1
        elif tag == "table-row":
            sheet.row, sheet.column = sheet.row + rows, -1
            rows, columns = max(1, int(attributes.get("number-rows-repeated", 1))), 1
        else:
            sheet.column += columns
            columns = max(1, int(attributes.get("number-columns-repeated", 1)))
            kinds = {value for key, value in given.items() if _local(key) == "value-type"}
            if kinds or "formula" in attributes or any(key.endswith("value") for key in attributes):
                sheet.reach(sheet.row + rows, sheet.column + columns)
            # Some programs store an error as the number 0, and mark it only by a second type.
            fault = "#ERROR!" if {"error", "float"} <= kinds else None
            if fault or ("formula" in attributes and not kinds):
                places = product(
                    range(sheet.row, sheet.row + rows), range(sheet.column, sheet.column + columns)
                )
                sheet.faults.update(dict.fromkeys(places, fault or UNCALCULATED))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    _parse(archive, "content.xml", parser)
    check_sheet("", sum(sheet.height * sheet.width for sheet in sheets))  # Calamine loads them all at once.
    return {sheet.name: sheet.faults for sheet in sheets}
