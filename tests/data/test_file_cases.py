"""Files as platforms and people write them, each through `irt-explorer compare`."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import irtcore
from irt_explorer.cli import main
from irt_explorer.cli.flags import as_flags
from irt_explorer.resources import asset

CASES = Path(__file__).parents[1] / "cases"
REAL = Path(__file__).parents[3] / "shared" / "real"


@pytest.fixture
def run(monkeypatch, capsys):
    """Return what is printed, or the refusal; with --json, the fits."""

    def run(name, flags=""):
        monkeypatch.setattr(sys, "argv", ["irt-explorer", "compare", str(CASES / name), *shlex.split(flags)])
        with pytest.raises(SystemExit) as stop:
            main()
        text = capsys.readouterr().out
        if "--json" in flags:
            assert not stop.value.code, stop.value.code
            return json.loads(text)["models"]
        return f"Refused: {stop.value.code}" if stop.value.code else " ".join(text.split())

    return run


ASKED = {
    "zero_is_missing.csv": ("the value 0", "--omitted 0", "200 persons and 8 rating items"),
    "zero_on_some_items.csv": ("Q2 (1 person) and Q3 (1 person)", "--omitted 0", "150 persons and 8 rating"),
    "nested_booklets.csv": ("50% of the persons lack the same 5 items", "--booklet idbook", "10 test items"),
    "girl_as_item.csv": ("column girl", "--exclude girl", "150 persons and 8 test items"),
    "pattern_counts.csv": ("column freq", "--counts freq", "1,000 persons and 5 test items"),
    "key_row.csv": ("row KEY", "--key-row KEY", "80 persons and 8 test items"),
    "moodle_two_marks.csv": ("2 = 1 point", "--omitted - --recode 2=1", "80 persons and 8 test items"),
    "qualtrics_gap_codes.csv": ("are 1, 4, 5, 6, 7", "--categories 1,4,5,6,7", "80 persons and 8 rating"),
    "qualtrics_multiselect.csv": ("(several choices in a cell): Q1", "--exclude Q2", "8 rating items"),
    "dexter_long.csv": ("looks long", "--long person_id,item_id,item_score", "80 persons and 8 test items"),
}


@pytest.mark.parametrize("name", ASKED)
def test_a_question_is_asked_and_its_proposal_settles_it(run, name):
    said, flags, result = ASKED[name]
    refusal = run(name)
    assert refusal.startswith("Refused") and said in refusal and flags in refusal
    reading = irtcore.inspect_responses(CASES / name)
    assert as_flags(reading.proposal.options()) == flags
    assert result in run(name, f"{flags} --models {'pcm' if 'rating' in result else 'ignore'}")


@pytest.mark.parametrize(
    ("name", "flags", "said"),
    [
        ("redcap_complete.csv", "--models pcm", ["9 rating items", "(added by REDCap): phq_complete"]),
        ("redcap_complete.csv", "--items phq_* --models pcm", ["9 rating items"]),
        ("moodle_grades.csv", "--omitted - --models ignore", ["80 persons and 8 test items"]),
        ("canvas_analysis.csv", "--models ignore", ["80 persons and 8 test items", "What is skew?"]),
        ("surveymonkey.csv", "--models pcm", ["80 persons and 8 rating items", "I set goals"]),
        ("forms_sentences.csv", "--models pcm", ["80 persons and 8 rating items"]),
        ("forms_quiz.csv", "--items *[Score] --models ignore", ["8 test items", "I tidy up [Score]"]),
        ("forms_quiz.csv", "--models ignore", ["8 test items"]),
        ("key_row.csv", "--key ABCDABCD --models ignore", ["80 persons and 8 test items"]),
    ],
)
def test_a_file_is_read_with_no_question(run, name, flags, said):
    text = run(name, flags)
    assert not text.startswith("Refused") and all(words in text for words in said), text


def test_answers_of_fixed_width_are_said_to_need_separators(run):
    assert "they need separators" in run("fixed_width.dat")


def test_the_figures_of_the_right_reading(run):
    styled = pd.DataFrame(
        run("zero_is_missing.csv", "--omitted 0 --models mpcm --json")["mpcm"]["covariance"]
    )
    sds = np.sqrt(np.diag(styled))
    assert (sds[1], styled.iloc[0, 1] / sds.prod()) == pytest.approx((1.01, -0.06), abs=0.015)
    [everyone] = run("girl_as_item.csv", "--exclude girl --models ignore --json")["ignore"]["groups"]
    assert everyone["sd"] == pytest.approx(1.08, abs=0.01)
    counted = run("pattern_counts.csv", "--counts freq --models ignore --json")["ignore"]
    assert (counted["loglik"], counted["groups"][0]["sd"]) == pytest.approx((-3109.62, 1.09), abs=0.01)
    fit = irtcore.fit(irtcore.read_responses(CASES / "pattern_counts.csv", counts="freq"), "ignore")
    assert fit.item_errors["difficulty"].to_numpy() == pytest.approx(0.08, abs=0.015)


def test_models_and_their_options_are_saved_with_the_coding(run, tmp_path):
    flags = f"--exclude girl --models ignore,partial --slopes free --credit Q1=0.25 --out '{tmp_path}' --json"
    first, saved = run("girl_as_item.csv", flags), tmp_path / "coding.toml"
    assert run("girl_as_item.csv", f"--coding '{saved}' --json") == first
    again = irtcore.compare(
        irtcore.read_responses(CASES / "girl_as_item.csv", saved), **irtcore.load_settings(saved)
    )
    assert again["ignore"].loglik == pytest.approx(first["ignore"]["loglik"])
    other = run("girl_as_item.csv", f"--coding '{saved}' --models incorrect --slopes equal --json")
    assert list(other) == ["incorrect"] and other["incorrect"]["loglik"] < first["ignore"]["loglik"]


def test_plain_files_raise_no_question():
    assert not irtcore.inspect_responses(CASES / "rare_symptoms.csv").questions
    for name in ("booklet_test", "questionnaire"):
        file, coding = (asset("examples", f"{name}.{kind}") for kind in ("csv", "toml"))
        assert not irtcore.inspect_responses(file, coding).questions


@pytest.mark.skipif(not REAL.is_dir(), reason="The real files are not part of the project.")
def test_the_real_files_raise_no_question_and_the_proposal_for_timss_is_its_coding():
    assert not irtcore.inspect_responses(REAL / "big_five.csv").questions
    assert not irtcore.inspect_responses(REAL / "pirls.csv", omitted=9).questions
    file = REAL / "timss_raw.csv"
    published = irtcore.read_responses(file, CASES.parent / "released" / "timss_coding.toml")
    for entered in (irtcore.Coding(), irtcore.Coding(key=published.reading.coding.key)):
        proposed = irtcore.read_responses(file, irtcore.inspect_responses(file, entered).proposal)
        np.testing.assert_array_equal(proposed.values, published.values)
