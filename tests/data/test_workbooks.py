"""Workbooks in each format, as different programs write them."""

import io
import pickle
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from irtcore import DataError, read_responses
from irtcore.data.files.source import Upload, list_sheets, load_table
from tests.data.samples import answers

ANSWERS = answers(40, 5).astype(int)
ERRORS = {"#DIV/0!": 0x07, "#N/A": 0x2A}


def rows_with(cell):
    """Return the header and the answers, with something else as the second person's q3, in C3."""
    rows = [list(ANSWERS), *ANSWERS.to_numpy().tolist()]
    rows[2][2] = cell
    return rows


def repacked(content, edit):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, edit(text) if re.search(r"sheet\d\.xml$|content.xml", name) else text)
    return packed.getvalue()


def xlsx(rows, **more):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in more.items():
        book.active[place] = value
    book.save(content)
    return content.getvalue()


def prefixed(rows, **more):
    """As .NET writes it."""

    def edit(text):
        return re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")

    return repacked(xlsx(rows, **more), edit)


def reordered(rows, **more):
    """With the place as the last attribute, in single quotes, and an extent that is not true."""

    def edit(text):
        text = re.sub(r'<dimension ref="[^"]*"', '<dimension ref="A1:B2"', text)
        return re.sub(r'<c r="(\w+)"([^>/]*)', r"<c\2 r='\1'", text)

    return repacked(xlsx(rows, **more), edit)


def placeless(rows):
    return repacked(xlsx(rows), lambda text: re.sub(r' r="\w+"', "", text))


def xls(rows):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet")
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            if value in ERRORS:
                sheet.row(i).set_cell_error(j, ERRORS[value])
            else:
                sheet.write(i, j, value)
    book.save(content)
    return content.getvalue()


def xlsb(rows):
    """Write the few records of [MS-XLSB] that a sheet needs."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, len(rows) - 1, 0, 4)) + record(145)
    for i, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", i))
        for j, value in enumerate(row):
            place = struct.pack("<II", j, 0)
            if value in ERRORS:
                sheet += record(3, place + bytes([ERRORS[value]]))
            elif isinstance(value, str):
                sheet += record(6, place + text(value))
            else:
                sheet += record(5, place + struct.pack("<d", value))
    entry = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Sheet"))
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", link.format(f"{kinds}officeDocument", "xl/workbook.bin"))
        archive.writestr("xl/workbook.bin", record(131) + record(143) + entry + record(144) + record(132))
        archive.writestr(
            "xl/_rels/workbook.bin.rels", link.format(f"{kinds}worksheet", "worksheets/sheet1.bin")
        )
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    return content.getvalue()


def ods(rows, error='office:value-type="string" office:string-value=""'):
    """Errors are written as LibreOffice writes them."""

    def cell(found):
        if found[1].startswith("="):
            return f'<table:table-cell table:formula="of:{found[1]}"/>'
        kind = 'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
        marks = f'table:formula="of:=1/0" {error} {kind} calcext:value-type="error"'
        return f"<table:table-cell {marks}><text:p>{found[1]}</text:p></table:table-cell>"

    content = io.BytesIO()
    pd.DataFrame(rows).to_excel(content, engine="odf", header=False, index=False)
    special = r"<table:table-cell [^>]*><text:p>([#=][^<]*)</text:p></table:table-cell>"
    return repacked(content.getvalue(), lambda text: re.sub(special, cell, text))


def read(content, **options):
    return read_responses(Upload("book", content), **options)


@pytest.mark.parametrize("write", [xlsx, prefixed, reordered, placeless, xls, xlsb, ods])
def test_an_error_does_not_pass_for_an_omission(write):
    with pytest.raises(DataError, match=r"q3.*(?i:#DIV/0!)"):
        read(write(rows_with("#DIV/0!")))
    np.testing.assert_array_equal(read(write(rows_with("#N/A"))).values, rows_with(-1)[1:])


def test_an_error_that_is_stored_as_zero():
    with pytest.raises(DataError, match=r"q3.*(?i:#ERROR!)"):
        read(ods(rows_with("#DIV/0!"), 'office:value-type="float" office:value="0"'))


def with_formula(*value):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows_with(0)):
            sheet.write_row(i, 0, row)
        sheet.write_formula("C3", "=A3", None, *value)
    return content.getvalue()


@pytest.mark.parametrize("write", [xlsx, prefixed, reordered, placeless, ods, lambda _: with_formula()])
def test_a_formula_with_no_stored_value_does_not_pass_for_an_answer(write):
    content = write(rows_with("=A3"))
    with pytest.raises(DataError, match=r"q3.*(?i:#UNCALCULATED!)"):
        read(content)
    assert "1 formula, in C3" in " ".join(load_table(Upload("book", content)).layout)


def test_formulas_with_stored_values_are_read():
    np.testing.assert_array_equal(read(with_formula(1)).values, rows_with(1)[1:])
    empty = repacked(with_formula(1), lambda text: text.replace("><f>A3</f><v>1<", ' t="str"><f>A3</f><v><'))
    np.testing.assert_array_equal(read(empty).values, rows_with(-1)[1:])


def test_formulas_beside_the_items_do_no_harm():
    content = xlsx(rows_with(1), G1="total", **{f"G{row}": f"=SUM(A{row}:E{row})" for row in range(2, 42)})
    np.testing.assert_array_equal(read(content).values, rows_with(1)[1:])


@pytest.mark.parametrize("write", [xlsx, prefixed, reordered])
@pytest.mark.parametrize("place", ["XFD1000000", "CA500000"])
def test_a_far_cell_is_refused_before_the_sheet_is_loaded(write, place):
    with pytest.raises(DataError, match="stray values"):
        read(write(rows_with(1), **{place: 1}))


def test_repeated_cells_count_towards_the_limit():
    def edit(text):
        text = text.replace("<table:table-row", '<table:table-row table:number-rows-repeated="9000"')
        return text.replace("<table:table-cell", '<table:table-cell table:number-columns-repeated="900"')

    with pytest.raises(DataError, match="stray values"):
        read(repacked(ods([[1, 2], [3, 4]]), edit))


def workbook(engine, **sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine=engine) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return content.getvalue()


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_the_sheet_is_found_or_asked_for(engine):
    notes = pd.DataFrame({"About": ["A test"]})
    np.testing.assert_array_equal(read(workbook(engine, Notes=notes, Data=ANSWERS)).values, ANSWERS)
    waves = workbook(engine, Notes=notes, First=ANSWERS[:25], Second=ANSWERS)
    with pytest.raises(DataError, match="First and Second") as raised:
        read(waves)
    second = str(pickle.loads(pickle.dumps(raised.value))).remedies[1]
    np.testing.assert_array_equal(read(waves, **second.options).values, ANSWERS)
    assert list_sheets(Upload("book", waves)) == ("Notes", "First", "Second")
    assert list_sheets(Upload("text", b"a,b\n1,0\n")) == ()


@pytest.mark.parametrize("write", [xlsx, xls, xlsb, ods])
def test_a_workbook_that_is_cut_short(write):
    with pytest.raises(DataError, match="cut short"):
        read(write(rows_with(1))[:1500])


def test_a_workbook_that_makes_the_library_panic():
    whole = (Path(__file__).with_name("formats") / "answers.xls").read_bytes()
    with pytest.raises(DataError, match="damaged"):
        read(whole[:1487] + bytes(4) + whole[1491:])  # This spoils the table of shared strings.
