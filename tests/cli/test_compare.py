import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import irtcore
from irt_explorer import exports
from irt_explorer.cli import compare, flags, main
from irt_explorer.resources import asset
from irtcore.models.catalogue import CATALOGUE, MAIN_TREATMENTS
from irtcore.writing import write_all
from tests.data.samples import answers

REAL = Path(__file__).parents[3] / "shared" / "real"
real = pytest.mark.skipif(not REAL.is_dir(), reason="The real files are not part of the project.")


@pytest.fixture
def run(monkeypatch, capsys):
    def run(file, flags, *more):
        monkeypatch.setattr(
            sys, "argv", ["irt-explorer", "compare", str(file), *flags.split(), *map(str, more)]
        )
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code, stop.value.code
        text = capsys.readouterr().out
        return json.loads(text, parse_constant=pytest.fail) if "--json" in flags else text

    return run


@pytest.fixture
def file(tmp_path):
    frame = answers(missing=0.1).fillna(9).rename(columns={"q1": "=1+1"})
    frame.assign(id=[f"@p{i}" for i in range(300)], g=["<b>", "-x"] * 150).to_csv(
        tmp_path / "a.csv", index=False
    )
    return tmp_path / "a.csv"


def test_every_option_has_a_flag():
    options = {*vars(irtcore.Coding()), *(name for model in CATALOGUE.values() for name in model.all_options)}
    assert options | {"anchor"} <= compare.compare.__annotations__.keys()


def test_flags_become_tables():
    assert flags.named_patterns(["E=E1,E2,N=N*"]) == {"E": ["E1", "E2"], "N": ["N*"]}
    assert flags.recoding(["2x=2", "q1:11=1,21=2"]) == {"2x": "2", "q1": {"11": "1", "21": "2"}}


def test_json_and_files_hold_the_library_s_results(run, file, tmp_path):
    result = run(file, "--id id --group g --omitted 9 --json --out", tmp_path / "out")
    fit = irtcore.fit(irtcore.read_responses(file, tmp_path / "out" / "coding.toml"), "between")
    assert list(result) == ["answer", "models", "checks", "notes"]
    assert tuple(result["models"]) == MAIN_TREATMENTS
    assert result["models"]["between"]["loglik"] == pytest.approx(fit.loglik)
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    np.testing.assert_allclose(scores["between_ability"], fit.scores()["ability"], atol=1e-6)
    assert scores["id"][0] == "'@p0" and pd.read_csv(tmp_path / "out" / "items.csv")["item"][0] == "'=1+1"


def test_guessing_by_item(run, file, tmp_path):
    given = "--guessing q2=estimated,q3=0.2 --guessing-prior 500,500 --n-options q2=4"
    run(file, f"--id id --group g --omitted 9 --models partial {given} --out", tmp_path / "out")
    guessing = pd.read_csv(tmp_path / "out" / "items.csv", index_col="item")["guessing"]
    assert guessing[["q2", "q3", "q4"]].tolist() == pytest.approx([0.5, 0.2, 0], abs=0.05)


def test_text_stays_text_in_a_workbook():
    frame = pd.DataFrame({"=A1": ["=1+1", "{=SUM(A1)}", "007"], "x": [1.5, np.inf, np.nan]})
    sheet = openpyxl.load_workbook(io.BytesIO(exports.workbook_bytes({"s": frame})))["s"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=A1", *frame["=A1"]]
    ]
    assert [cell.value for cell in sheet["B"]] == ["x", 1.5, "inf", None]


def test_a_failed_write_leaves_the_old_files(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    with pytest.raises(irtcore.DataError):
        write_all({tmp_path / "old": b"new", tmp_path / "old" / "below": b"new"})
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("old", b"old")]


def test_the_input_is_never_replaced(run, file):
    with pytest.raises(AssertionError, match="would replace the input"):
        run(file, "--omitted 9 --report", file)


def test_errors_are_a_sentence_and_panel_is_not_loaded(file):
    script = "import sys; sys.modules['panel'] = None; from irt_explorer.cli import main; main()"
    command = [sys.executable, "-c", script, "compare", str(file), "--models", "ignore"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1 and not refused.stdout
    assert "--omitted 9" in refused.stderr and refused.stderr.count("\n") == 1
    assert "9 = omitted" in subprocess.check_output([*command, "--omitted", "9"], text=True)


@pytest.mark.parametrize(
    ("name", "said"),
    [("booklet_test", "change places"), ("questionnaire", "“Multidimensional partial credit” has the best")],
)
def test_the_examples(run, name, said):
    text = run(asset("examples", f"{name}.csv"), "--coding", asset("examples", f"{name}.toml"))
    assert said in " ".join(text.split())


@real
def test_pirls(run):
    options = "--id idstud --group country --weights studwgt --omitted 9 --json --credit *M=0.25"
    result = run(REAL / "pirls.csv", f"{options} --models ignore,incorrect,partial")
    expected = {
        "ignore": (-57956.58, [0, 0.393, -0.082, 0.271]),
        "incorrect": (-63898.72, [0, 0.454, -0.131, 0.487]),
        "partial": (-63887.61, [0, 0.452, -0.123, 0.476]),
    }
    for name, (loglik, means) in expected.items():
        assert result["models"][name]["loglik"] == pytest.approx(loglik, abs=0.05)
        assert [group["mean"] for group in result["models"][name]["groups"]] == pytest.approx(means, abs=0.01)
    assert "DEU and NLD change places" in " ".join(result["notes"])


@real
def test_timss_in_raw_codes(run, tmp_path):
    key = "M032166=2,M032721=2,M032626=4,M032595=3,M032673=3"
    options = f"--items M* --key {key} --recode 2x=2,1x=1,7x=0 --omitted 9,99 --not-reached 6,96"
    run(REAL / "timss_raw.csv", f"{options} --group IDCNTRY --models ignore --out", tmp_path)
    data, raw = (
        irtcore.read_responses(REAL / "timss_raw.csv", tmp_path / "coding.toml"),
        pd.read_csv(REAL / "timss_raw.csv"),
    )
    np.testing.assert_array_equal(data.values[:, 0] == 1, raw["M032166"] == 2)
    np.testing.assert_array_equal(data.values[:, 6] == 2, raw["M032761"] // 10 == 2)


@real
def test_the_reversed_items_of_the_big_five_are_found():
    data = irtcore.read_responses(REAL / "big_five.csv", scales={"E": "E*"})
    assert "E2, E4, E6, E8 and E10 correlate negatively" in " ".join(data.notes)


def test_the_groups_of_every_scale_are_written(run, tmp_path):
    design = irtcore.StyleDesign(
        n_persons=300, n_traits=2, items_per_trait=4, reversed_share=0, trait_gap=0.5
    )
    sample = design.simulate(1)
    sample.to_frame(truth=False).to_csv(tmp_path / "ratings.csv", index=False)
    run(
        tmp_path / "ratings.csv",
        "--id id --group group --scales A=A* --scales B=B* --models pcm --out",
        tmp_path,
    )
    groups, fit = pd.read_csv(tmp_path / "groups.csv"), irtcore.fit(sample, "pcm")
    for scale in "AB":
        written = groups.loc[groups["scale"] == scale, "mean"]
        np.testing.assert_allclose(written, fit.groups_on(scale)["mean"], atol=1e-4)
