"""The same answers, saved in many ways."""

import gzip
import io
import os
import signal
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irtcore
from irtcore import Coding, DataError, read_responses
from irtcore.apart import read_apart
from irtcore.data import limits
from irtcore.data.coding.storage import coding_from_toml, coding_to_toml
from irtcore.data.files import delimited, labelled, parquet
from irtcore.data.files.source import Upload
from tests.data.samples import answers, assert_same_fit, read_text

ANSWERS = answers(120, 6, missing=0.15)
PERSONS = pd.DataFrame(
    {"id": np.arange(120) + 1, "land": ["Öst", "Süd"] * 60, "w": np.arange(120) / 40 + 0.5}
)
FRAME = PERSONS.join(ANSWERS.astype("Int64"))
ROLES = {"id": "id", "group": "land", "weights": "w"}
CSV = FRAME.to_csv(index=False, lineterminator="\n")
SAMPLES = Path(__file__).with_name("formats")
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
    "fenced": f"```csv\n{CSV}```\n",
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
    monkeypatch.setattr("irtcore.apart.read_apart", lambda read, *args: read(*args))  # Where that holds.
    path = saved(FRAME, kind, tmp_path)
    for source in (path, Upload("any", path.read_bytes())):
        assert_is_frame(read_responses(source, **ROLES))


def test_a_file_that_crashes_the_spss_library_is_refused(tmp_path):
    whole = (SAMPLES / "answers.sav").read_bytes()
    as_text = (
        whole[:276] + b"\xff" + whole[277:]
    )  # q1 is said to be text, with a number as its missing value.
    (tmp_path / "damaged.sav").write_bytes(as_text)
    with pytest.raises(DataError, match="damaged"):
        read_responses(tmp_path / "damaged.sav")
    os.kill(read_apart(os.getpid), signal.SIGINT)  # As Ctrl-C does, which must leave the reader alive.
    assert read_responses(Upload("any", whole), **ROLES).n_items == 4


def test_a_crash_is_noticed_after_the_reader_has_been_idle(monkeypatch):
    monkeypatch.setattr("irtcore.apart._IDLE_SECONDS", 0.1)
    with pytest.raises(DataError):  # The next reader is a new one.
        read_apart(os._exit, 1)
    first = read_apart(os.getpid)
    while psutil.pid_exists(first):
        time.sleep(0.05)
    with pytest.raises(DataError, match="damaged"):
        read_apart(os._exit, 1)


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


@pytest.mark.parametrize(("kind", "date"), [("sav", "DATE11"), ("dta", "%td"), ("xport", "DATE9")])
def test_an_absurd_date_in_an_unused_column(kind, date, tmp_path):
    frame = ANSWERS.assign(born=[1e15] + [86400.0] * 119)
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file", variable_format={"born": date})
    np.testing.assert_array_equal(read_responses(tmp_path / "file", items="q*").values, ANSWERS.fillna(-1))


@pytest.mark.parametrize("encoding", ["latin-1", "Latin1", "ISO-8859-1", "windows-1252", "l1"])
def test_stata_with_a_named_encoding(encoding, tmp_path):
    FRAME.astype(dict.fromkeys(ANSWERS, float)).to_stata(tmp_path / "file", write_index=False, version=114)
    assert_is_frame(read_responses(tmp_path / "file", encoding=encoding, **ROLES))


def test_a_wrong_encoding_is_named_as_the_cause(tmp_path):
    FRAME.astype(dict.fromkeys(ANSWERS, float)).to_stata(tmp_path / "file", write_index=False, version=114)
    for source in (tmp_path / "file", Upload("file", CSV.encode("cp1252"))):
        with pytest.raises(DataError, match="in the encoding utf-8"):
            read_responses(source, encoding="utf-8")
        with pytest.raises(DataError, match="no encoding 'klingon'"):
            read_responses(source, encoding="klingon")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "xls", "xlsb", "ods", "sav", "dta", "xpt", "parquet"])
def test_the_sample_of_each_format(kind):
    data = read_responses(SAMPLES / f"answers.{kind}", **ROLES)
    expected = answers(40, 4).to_numpy(copy=True)
    expected[0, 0] = -1
    np.testing.assert_array_equal(data.values, expected)
    assert (list(data.ids), list(data.groups)) == (list(range(1, 41)), ["Öst", "Süd"] * 20)


def test_a_sas_file_keeps_its_kinds_of_missing_value():
    """ReadStat wrote the file from these answers, and the first two of q1 were then marked .A and .B."""
    path = SAMPLES / "answers.sas7bdat"
    expected = answers(40, 4).to_numpy(copy=True)
    expected[:2, 0] = -1, -2
    np.testing.assert_array_equal(read_responses(path, omitted=".A", not_reached=".B").values, expected)
    with pytest.raises(DataError, match=r"(?i)q1.*\.a"):
        read_responses(path)


@pytest.mark.parametrize("ids", [pd.RangeIndex(5, 245, 2), pd.Index([f"p{i}" for i in range(120)])])
def test_parquet_keeps_an_index(ids):
    named = Upload("file", ANSWERS.set_axis(ids.rename("pupil")).to_parquet())
    assert list(read_responses(named, id="pupil").ids) == list(ids)
    assert read_responses(Upload("file", ANSWERS.set_axis(ids).to_parquet())).items == tuple(ANSWERS)


LABELS = {
    "decimals": ["1.0", "1.1", "1.10", "1.2"],
    "exponents": ["100", "1E2", "1E3", "10E2"],
    "zeros": ["007", "07", "7", "70"],
    "long": [str(10**17 + i) for i in range(4)],
    "longer": [str(10**24 + i) for i in range(4)],
}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "sav", "parquet"])
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_that_differ_as_text_stay_apart(labels, kind, tmp_path):
    path = saved(ANSWERS.assign(label=labels * 30), kind, tmp_path)
    data = read_responses(path, id="label", group="label", cluster="label")
    assert list(map(str, data.groups)) == list(map(str, data.ids)) == labels * 30
    assert np.bincount(data.clusters).tolist() == [30] * 4


def test_long_numbers_beside_a_blank_are_not_rounded(monkeypatch):
    monkeypatch.setattr(parquet, "_CHUNK_CELLS", 7 * 40)
    numbers = [1] * 40 + [10**17 + 1, 10**17 + 2, 10**17 + 3, None] * 20
    frame = ANSWERS.assign(school=pd.array(numbers, "Int64"))
    for source in (frame, Upload("file", frame.to_parquet())):
        assert list(read_responses(source, group="school").groups) == [str(n or "(blank)") for n in numbers]


def test_one_number_spelt_in_two_ways_is_one_group():
    data = read_text(ANSWERS.assign(g=["1", "1.0", "2", " 2.00"] * 30).to_csv(index=False), group="g")
    assert list(data.groups) == [1, 1, 2, 2] * 30


@pytest.mark.parametrize("label", ["≥18", "≤5 €", "Łódź", "東京", "coding: cp1252"])
def test_one_rare_character_in_utf_8(label):
    groups = ["a"] * 60 + [label] * 60
    assert list(read_text(ANSWERS.assign(g=groups).to_csv(index=False), group="g").groups) == groups


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, packed in files.items():
            archive.writestr(name, packed)
    return content.getvalue()


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "xlsx", "sav"])
def test_a_zip_that_holds_one_table(kind, tmp_path):
    table = saved(FRAME, kind, tmp_path).read_bytes()
    others = {"export/": "", "export/README.txt": "About", f"__MACOSX/export/._answers.{kind}": "x"}
    data = read_responses(Upload("file", zipped({**others, f"export/answers.{kind}": table})), **ROLES)
    assert_is_frame(data)
    assert f"export/answers.{kind}" in data.reading.layout[0]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\x89PNG\r\n\x1a\n", "picture"),
        (lambda: np.random.default_rng(0).bytes(5000), "not .*Excel"),
        (lambda: zipped({"a.csv": CSV})[:300], "cut short"),
        (lambda: zipped({"a.csv": CSV, "b.csv": CSV}), "several tables: a.csv and b.csv"),
        (lambda: zipped({"a.pdf": "%PDF"}), "no table, only a.pdf"),
        (lambda: zipped({"[Content_Types].xml": "x", "word/document.xml": "x"}), "Word document"),
        (lambda: coding_to_toml(Coding(omitted=9, group="land")).encode(), "is a coding file"),
        (lambda: b'# Mine\r\nformat = 1\r\ndesign = "missing"\r\n', "a study's design"),
        (lambda: CSV.replace("\n7,", '\n7,"').encode(), "Line 8 opens a quotation mark"),
        (lambda: CSV.replace("\n120,", '\n120,"').encode(), "Line 121 opens a quotation mark"),
        (lambda: CSV.replace("\n7,", '\n7,"').replace("\n9,", '\n9,"').encode(), "Line 8 opens"),
        (lambda: (CSV + BODY * 3 + '1,"' + BODY * 60).encode(), "Line 482 opens"),
        (lambda: CSV.replace("\n7,", "\n7\0,").encode(), "Line 8 has a zero byte"),
        (lambda: gzip.compress(CSV.encode())[:200], "cut short"),
        (lambda: b"PAR1\x15abc", "damaged"),
        (lambda: b"$FL2abc", "damaged"),
        (lambda: CSV.encode()[:-9], "Line 121 .* cut short"),
        (lambda: HEADER.encode(), "no rows"),
        (lambda: b"%s,%s\n1,0\n" % (b"x" * 5000, b"x" * 5000), "^The column names x{100}… are duplicated"),
        (lambda: b"1,0,1\n0,1,1\n", "names the columns"),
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
    large = bytes(20_000)
    for content in (
        large,
        gzip.compress(large),
        zipped({"xl/workbook.xml": large}),
        zipped({"a.csv": large}),
    ):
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


def test_a_coding_file_is_utf_8_whatever_encoding_it_names():
    coding = Coding(encoding="latin-1", group="Größe ≥ 18")
    assert coding_from_toml(coding_to_toml(coding).encode()) == coding
    with pytest.raises(DataError, match="Save it as UTF-8"):
        coding_from_toml(coding_to_toml(coding).encode("utf-16"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("omitted =\xa09", "no-break"),
        ("id = “id”", "curly"),
        ("omitted = [−9]", "dash"),
        ("omitted = 9\rid = 'id'", "carriage return"),
        ("id,q1,q2", "reads 'id,q1,q2'"),
    ],
)
def test_a_mistake_in_toml_is_named(line, cause):
    with pytest.raises(DataError, match=f"line 2.*{cause}"):
        coding_from_toml(f"format = 1\r\n{line}\r\n")


@pytest.mark.parametrize("line", ["long = [[], 'a', 'b']", "items = [{}]", "scales.a.q1 = [[1]]"])
def test_a_table_in_place_of_a_name_is_refused(line):
    with pytest.raises(DataError, match="plain list"):
        coding_from_toml(f"format = 1\n{line}")


def test_the_jackknife_needs_two_different_columns():
    with pytest.raises(DataError, match="needs two columns"):
        read_responses(FRAME, jackknife=["land", "land"])
