"""The programs and stored files of version 0.1.0. Its links are opened in the pages' tests."""

import io
import shutil
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import irtcore
from irt_explorer.cli import main
from irtcore.data.coding.storage import load_coding
from irtcore.study.archive import from_zip

HERE = Path(__file__).parent
TIMSS = HERE.parents[2] / "shared" / "real" / "timss_raw.csv"


@pytest.mark.parametrize("program", sorted(HERE.glob("programs/*.txt")), ids=lambda path: path.stem)
def test_a_program_runs(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(program.read_text(encoding="utf-8"), program.name, "exec"), {"__name__": "__main__"})


def zipped(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in folder.rglob("*.*"):
            archive.write(path, path.relative_to(folder.parent))
    return from_zip(packed.getvalue())


@pytest.mark.parametrize("read", [irtcore.read_study, zipped])
def test_the_study_opens_whole(read):
    results, stored = read(HERE / "study"), pd.read_csv(HERE / "study" / "summary.csv")
    assert results.counts == (36, 0, 0)
    assert_frame_equal(results.summary[stored.columns], stored)


def test_the_study_resumes(tmp_path):
    folder = shutil.copytree(HERE / "study", tmp_path / "study")
    max(folder.glob("results/*")).unlink()
    resumed, stored = (
        irtcore.run_study(folder / "design.toml", folder, workers=1),
        irtcore.read_study(HERE / "study"),
    )
    assert_frame_equal(resumed.fits[stored.fits.columns], stored.fits, atol=0.005)


def test_the_coding_file_opens_and_gives_its_fit():
    coding = load_coding(HERE / "timss_coding.toml")
    assert len(coding.key) == 5
    if not TIMSS.exists():
        pytest.skip("The real files are not part of the project.")
    assert irtcore.fit(irtcore.read_responses(TIMSS, coding), "ignore").loglik == pytest.approx(
        -9823.05, abs=0.05
    )


def test_the_lessons_pass(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["irt-explorer", "lessons", str(HERE / "lessons")])
    with pytest.raises(SystemExit) as stop:
        main()
    assert not stop.value.code
