"""An uploaded zip is data, of bounded size."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import irtcore
from irtcore.study import archive
from irtcore.study.archive import from_zip, to_zip
from irtcore.writing import write_all
from tests.study.toys import toy_study


@pytest.fixture(scope="module")
def results():
    return irtcore.run_study(toy_study(), workers=1)


@pytest.fixture
def files(results):
    return dict(results.folder.files)


def pack(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return packed.getvalue()


def first_part(files):
    return min(name for name in files if name.startswith("results/"))


def test_a_zip_holds_the_whole_study(results):
    assert_frame_equal(from_zip(to_zip(results.folder)).fits, results.fits)


def test_a_folder_packed_by_a_file_manager_is_read(results, files):
    packed = {f"My study/{name}": content for name, content in files.items()}
    packed |= {"__MACOSX/My study/._study.json": b"\0", "My study/results/": b"", "../notes.txt": b"x"}
    read = from_zip(pack(packed))
    assert_frame_equal(read.summary, results.summary)
    assert all(name == "study.json" or name.endswith(".parquet") for name in read.folder.files)


def test_a_function_named_in_a_zip_is_not_imported(files):
    manifest = json.loads(files["study.json"])
    manifest["design"]["design"] = "function os.getpid"
    read = from_zip(pack({**files, "study.json": json.dumps(manifest)}))
    with pytest.raises(irtcore.DataError, match="stored studies hold no code"):
        read.replay(0, 0, "sample_mean")


def column(name, values):
    def change(table):
        return table.set_column(table.column_names.index(name), name, pa.array(values))

    return change


@pytest.mark.parametrize(
    ("change", "compression"),
    [
        (lambda table: table, "zstd"),
        (lambda table: pa.concat_tables([table] * 100), "none"),
        (lambda table: table.drop_columns("seed"), "none"),
        (lambda table: table.append_column("=cmd", table["mean_bias"]), "none"),
        (column("mean_bias", ["a", "b"]), "none"),
        (column("condition", [0, 7]), "none"),
        (column("condition", [0, None]), "none"),
        (column("model", ["sample_mean", "other"]), "none"),
        (column("model", ["sample_mean"] * 2), "none"),
        (column("message", ["", "=1+1"]), "none"),
        (column("message", ["", "x" * 10_000]), "none"),
    ],
)
def test_results_that_are_not_this_studys_are_refused(files, change, compression):
    name = first_part(files)
    table = pq.read_table(pa.BufferReader(files[name]))

    def with_part(content, compression):
        sink = io.BytesIO()
        pq.write_table(content, sink, compression=compression)
        return pack({**files, name: sink.getvalue()})

    assert from_zip(with_part(table, "none")).n_done == 40
    with pytest.raises(irtcore.DataError, match=f"{name} is damaged"):
        from_zip(with_part(change(table), compression))


def test_other_things_in_place_of_a_study_are_refused(files):
    cases = {
        "not a zip": b"format = 1",
        "0 files named study.json": pack({"data.csv": b"1,2"}),
        "2 files named study.json": pack({**files, "old/study.json": b"{}"}),
        "study.json is damaged": pack({**files, "study.json": b"[" * 100_000}),
        "parquet is damaged": pack({**files, first_part(files): pickle.dumps([1])}),
        "unusual compression": pack(files, zipfile.ZIP_BZIP2),
    }
    for message, raw in cases.items():
        with pytest.raises(irtcore.DataError, match=message):
            from_zip(raw)


def test_size_is_bounded_before_unpacking(files, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1_000_000)
    monkeypatch.setattr(archive, "MAX_FILES", 100)
    swelling = pack({**files, first_part(files): bytes(2_000_000)})
    assert len(swelling) < 100_000
    for raw in (swelling, pack({**files, **{f"{number}.txt": b"" for number in range(100)}})):
        with pytest.raises(irtcore.DataError, match="is over 1 MB or 100 files"):
            from_zip(raw)


def test_a_file_on_which_arrow_aborts_is_refused(tmp_path):
    folder = Path(__file__).parents[1] / "released" / "study"
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}
    name = "results/000000000010-000000000011.parquet"
    files[name] = files[name][:1522] + b"\x08" + files[name][1523:]  # Its footer now contradicts itself.
    with pytest.raises(irtcore.DataError, match="damaged"):
        from_zip(pack(files))
    write_all({tmp_path / path: content for path, content in files.items()})
    with pytest.raises(irtcore.DataError, match=f"{name} is damaged"):
        irtcore.read_study(tmp_path)
    with pytest.raises(irtcore.DataError, match=f"{name} is damaged"):
        irtcore.run_study(tmp_path / "design.toml", tmp_path, workers=1)
