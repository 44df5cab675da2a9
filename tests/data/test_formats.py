"""The same answers, saved in many ways."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irtcore
from irtcore import Coding, DataError, read_responses
from irtcore.data import limits
from irtcore.data.coding.storage import coding_from_toml, coding_to_toml
from irtcore.data.files import delimited, labelled
from irtcore.data.files.source import Upload
from tests.data.samples import answers, assert_same_fit, read_text

ANSWERS = answers(120, 6, missing=0.15)
PERSONS = pd.DataFrame(
    {"id": np.arange(120) + 1, "land": ["Öst", "Süd"] * 60, "w": np.arange(120) / 40 + 0.5}
)
FRAME = PERSONS.join(ANSWERS.astype("Int64"))
ROLES = {"id": "id", "group": "land", "weights": "w"}
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def assert_is_frame(data):
    np.testing.assert_array_equal(data.values, ANSWERS.fillna(-1))
    np.testing.assert_allclose(data.weights, PERSONS["w"])
    assert (data.items, list(data.groups)) == (tuple(ANSWERS), list(PERSONS["land"]))
    assert list(data.ids) == list(PERSONS["id"])


TEXTS = {
    "decimal comma": PERSONS.join(ANSWERS).to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t", na_rep="NA"),
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="."),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "row numbers": FRAME.to_csv(),
    "R row names": FRAME.to_csv(index_label=False, na_rep="NA"),
    "truth values": PERSONS.join(ANSWERS.astype("boolean")).to_csv(index=False).replace("True", "TRUE"),
    "old Mac": CSV.replace("\n", "\r"),
    "stray spaces": CSV.replace(",", " , "),
    "titles": "Reading test, wave 2\n\nExported:,today,,,,,,,\n" + CSV,
    "blank rows": CSV.replace("\n7,", "\n\n,,,,,,,,\n7,") + ",,,,,,,,\n",
    "footer": CSV + "Total,,237,1,2,3,4,5,6\n\nSource: our survey\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "trimmed ends": "\n".join(line.rstrip(",") for line in CSV.split("\n")),
    "pasted together": CSV.replace("\n61,", f"\n{HEADER}\n61,"),
    "letter case": CSV.replace("2,Süd", "2,SU\u0308D", 1).replace("id,", "ID,", 1),
    "Qualtrics": "\n".join(
        [HEADER, ",".join(['"Why,\nthough?"'] * 9), ",".join(['"{""ImportId"":""x""}"'] * 9), BODY]
    ),
}


@pytest.mark.parametrize("way", TEXTS)
def test_ways_of_writing_text(way):
    assert_is_frame(read_text(TEXTS[way], **ROLES))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert_is_frame(read_text(CSV, encoding, **ROLES))


def test_a_title_as_wide_as_a_narrow_table():
    data = read_text("Export, 2024\nid,item,resp\n1,a,0\n1,b,1\n2,a,1\n2,b,0\n")
    assert data.values.tolist() == [[0, 1], [1, 0]]


def test_a_named_encoding():
    assert_is_frame(read_text(CSV, "cp850", encoding="cp850", **ROLES))


def saved(frame, kind, folder):
    path = folder / f"answers.{kind}"
    if kind == "long":
        frame.melt(list(PERSONS), var_name="item", value_name="resp").to_csv(path, index=False)
    elif kind in ("sav", "dta"):
        getattr(pyreadstat, f"write_{kind}")(frame.astype(dict.fromkeys(ANSWERS, float)), path)
    else:
        {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(kind, frame.to_csv)(path, index=False)
    return path


KINDS = ["csv", "csv.gz", "xlsx", "sav", "dta", "parquet", "long"]


@pytest.mark.parametrize("kind", KINDS)
def test_formats_from_memory_and_in_chunks(kind, tmp_path, monkeypatch):
    for module in (delimited, labelled):
        monkeypatch.setattr(module, "_CHUNK_CELLS", 400)
    assert_is_frame(read_responses(Upload("any", saved(FRAME, kind, tmp_path).read_bytes()), **ROLES))


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(
    st.permutations(list(FRAME)),
    st.integers(0, 99),
    st.sampled_from(KINDS),
    st.sampled_from([0, 1]),
    st.sampled_from([9, 99, -97]),
)
def test_order_format_and_codes_change_no_fit(tmp_path_factory, columns, seed, kind, lowest, code):
    frame = PERSONS.join((ANSWERS + lowest).fillna(code)).sample(frac=1, random_state=seed)[columns]
    data = read_responses(saved(frame, kind, tmp_path_factory.mktemp("file")), omitted=[code], **ROLES)
    assert_same_fit(irtcore.fit(data, "incorrect"), irtcore.fit(read_responses(FRAME, **ROLES), "incorrect"))


@pytest.mark.parametrize(("kind", "codes"), [("sav", (2, 3)), ("dta", ("a", "b"))])
def test_kinds_of_missing_value_stay_apart(kind, codes, tmp_path):
    frame = answers().astype(object if kind == "dta" else float)
    frame.loc[:1, "q1"] = codes
    marked = {"missing_ranges" if kind == "sav" else "missing_user_values": {"q1": list(codes)}}
    labels = {"q1": dict(zip(codes, ["Omitted", "Not reached"], strict=True))}
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file", variable_value_labels=labels, **marked)
    with pytest.raises(DataError, match=r"\(Omitted\)"):
        read_responses(tmp_path / "file")
    proposal = irtcore.inspect_responses(tmp_path / "file").proposal
    assert read_responses(tmp_path / "file", proposal).values[:2, 0].tolist() == [-1, -2]


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return Upload("book.xlsx", content.getvalue())


def test_the_sheet_is_found_or_asked_for():
    assert_is_frame(read_responses(workbook(Notes=pd.DataFrame({"About": ["A test"]}), Data=FRAME), **ROLES))
    waves = workbook(First=FRAME[:50], Second=FRAME)
    with pytest.raises(DataError, match=r"First and Second.*--sheet"):
        read_responses(waves, **ROLES)
    assert_is_frame(read_responses(waves, sheet="Second", **ROLES))


def far_cell():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\x89PNG\r\n\x1a\n", "picture"),
        (lambda: np.random.default_rng(0).bytes(5000), "not .*Excel"),
        (lambda: workbook(Data=FRAME).content[:3000], "cut short"),
        (lambda: gzip.compress(CSV.encode())[:200], "cut short"),
        (lambda: b"PAR1\x15abc", "damaged"),
        (lambda: b"$FL2abc", "damaged"),
        (lambda: CSV.encode()[:-9], "Line 121 .* cut short"),
        (lambda: HEADER.encode(), "no rows"),
        (lambda: b"1,0,1\n0,1,1\n", "names the columns"),
        (far_cell, "stray values"),
        (lambda: b"q1,q2\n" + b"0,1\n" * 2_000_001, "2,000,000 persons"),
        (lambda: answers(4, 5001).to_csv(index=False).encode(), "5,000 items"),
        (lambda: answers(n_categories=12).to_csv(index=False).encode(), "11 categories"),
    ],
)
def test_bad_files_get_a_reason(make, message):
    with pytest.raises(DataError, match=message):
        read_responses(Upload("file", make()))


def test_limits_on_bytes_and_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/workbook.xml", bytes(20_000))
    for content in (bytes(20_000), gzip.compress(bytes(20_000)), archive.getvalue()):
        with pytest.raises(DataError, match="larger than the limit"):
            read_responses(Upload("file", content))
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(DataError, match="1,000 cells"):
        read_text(CSV)


def test_a_coding_survives_its_file():
    frame = answers(n_categories=3) / 2
    coding = Coding(omitted=9, scales={"é": "q*"}, recode={0.5: 1, 1: 2, "q1": {0.5: "omitted"}})
    text = coding_to_toml(coding)
    again = read_responses(frame, coding_from_toml(text.encode("utf-8-sig")))
    np.testing.assert_array_equal(again.values, (2 * frame).replace({"q1": {1: -1}}))
    for broken, message in (
        ("format = 3", "format 3"),
        ("format = 1\nomited = 9", "mean omitted"),
        ("", "format"),
    ):
        with pytest.raises(DataError, match=message):
            coding_from_toml(broken)


def test_a_spreadsheet_error_does_not_pass_for_an_omission(tmp_path):
    def saved(error):
        book = openpyxl.Workbook()
        book.active["A1"] = "#REF!"
        sheet = book.create_sheet("Answers")
        for row, values in enumerate([ANSWERS.columns, *ANSWERS.fillna(0).to_numpy()], start=3):
            for column, value in enumerate(values, start=2):
                sheet.cell(row, column, value)
        sheet["C5"] = error
        book.save(tmp_path / "answers.xlsx")
        return tmp_path / "answers.xlsx"

    with pytest.raises(DataError, match=f"{ANSWERS.columns[1]}.*(?i:#DIV/0!)"):
        read_responses(saved("#DIV/0!"))
    assert np.argwhere(read_responses(saved("#N/A")).values < 0).tolist() == [[1, 1]]
