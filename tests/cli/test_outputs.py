"""The command replaces and removes only what it wrote itself, and finds out before it works."""

import os
import subprocess
import sys

import pytest

import irtcore
from irt_explorer.cli import main
from tests.data.samples import answers


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Run the command in a folder of its own, and return its refusal."""
    monkeypatch.chdir(tmp_path)
    answers(missing=0.1).assign(g=["a", "b"] * 150).to_csv("a.csv", index=False)

    def run(flags, file="a.csv"):
        monkeypatch.setattr(sys, "argv", f"irt-explorer compare {file} --models ignore {flags}".split())
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or None

    return run


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(irtcore, "read_responses", lambda *_: pytest.fail("The work began."))


def visible(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("items.csv", "--out ."),
        ("scores.csv", "--out ."),
        ("coding.toml", "--out ."),
        ("results.xlsx", "--out . --excel"),
        ("wave2.csv", "--report wave2.csv"),
        ("index.html", "--report index.html"),
    ],
)
def test_a_users_file_is_refused_before_any_work(compare, no_work, tmp_path, name, flags):
    (tmp_path / name).write_text("<!doctype html>mine")
    assert f"would replace {name}, which this program did not write" in compare(flags)
    assert (tmp_path / name).read_text() == "<!doctype html>mine"
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", name}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out a.csv/out", "a.csv is a file and not a folder"),
        ("--report a.csv/report.html", "a.csv is a file and not a folder"),
        ("--out out --report out/items.csv", "Two results would be written to"),
        (f"--out {'x' * 300}/out", "cannot be written: File name too long"),
    ],
    ids=["out", "report", "twice", "long"],
)
def test_an_unwritable_place_is_named_before_any_work(compare, no_work, flags, cause):
    assert cause in compare(flags)


def test_its_own_results_are_replaced_until_someone_edits_them(compare, tmp_path):
    assert compare("--out out --report r.html") is None
    first = (tmp_path / "out/items.csv").read_bytes()
    assert compare("--out out --report r.html --slopes free") is None
    assert (tmp_path / "out/items.csv").read_bytes() != first
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", "out", "r.html"}
    for name, flags in (("out/items.csv", "--out out"), ("r.html", "--report r.html")):
        (tmp_path / name).write_bytes(edited := (tmp_path / name).read_bytes().replace(b"q1", b"Q1"))
        assert "changed since" in compare(flags)
        assert (tmp_path / name).read_bytes() == edited


def test_no_table_of_an_earlier_run_is_left(compare, tmp_path):
    out = tmp_path / "out"
    assert compare("--out out --group g") is None
    assert "gaps.csv" in visible(out)
    assert compare("--out out") is None
    assert "gaps.csv" not in visible(out)
    (out / "items.csv").write_text("my notes")
    assert compare("--out out --excel --coding out/coding.toml") is None
    assert visible(out) == {"results.xlsx", "coding.toml", "items.csv"}


def test_redirected_text_keeps_its_letters_under_a_windows_code_page(compare):
    command = [sys.executable, "-c", "from irt_explorer.cli import main; main()", "compare", "λ−.csv"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "λ−.csv" in done.stderr.decode()
