"""Saving fits and plausible values with `compare`, and scoring new persons with `score`."""

import sys

import numpy as np
import pandas as pd
import pytest

from irt_explorer.cli import main
from tests.models.test_saved_fits import exam

COMPARE = (
    "compare exam.csv --models incorrect,between --id pupil --group land --weights w --covariates track "
    "--key mc*=B --recode open:7x=0,1x=1,2x=2 --omitted 99"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in a folder of its own, and return its refusal."""
    monkeypatch.chdir(tmp_path)
    exam().to_csv("exam.csv", index=False)

    def command(words):
        monkeypatch.setattr(sys, "argv", f"irt-explorer {words}".split())
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or None

    return command


def test_a_fit_that_compare_saved_scores_new_persons(run, capsys):
    assert run(f"{COMPARE} --conditioned --out out --save-fits --plausible-values 3") is None
    assert "does not use the covariates" not in capsys.readouterr().out
    own, draws = pd.read_csv("out/scores.csv"), pd.read_csv("out/plausible_values.csv")
    assert {"id", "weight", "track", "incorrect_ability_3", "between_propensity_1"} <= set(draws)

    exam()[:20].replace("99", "-").to_csv("new.csv", index=False)
    assert "--omitted" in run("score out/fit-between.json new.csv --out new_scores.csv")
    assert (
        run("score out/fit-between.json new.csv --out new_scores.csv --omitted=- --plausible-values 2")
        is None
    )
    new = pd.read_csv("new_scores.csv")
    assert list(new["id"]) == list(own["id"][:20]) and "pv_ability_2" in new
    np.testing.assert_allclose(new["ability"], own["between_ability"][:20], atol=0.003)

    for taken in ("new.csv", "out/fit-between.json", "exam.csv"):
        assert "would replace" in run(f"score out/fit-between.json new.csv --out {taken}")
    assert "not a saved fit" in run("score new.csv out/fit-between.json --out other.csv")

    capsys.readouterr()
    assert run(f"{COMPARE} --fixed-items out/fit-incorrect.json --out out") is None
    printed = " ".join(capsys.readouterr().out.split())
    assert "7 items fixed" in printed and "Condition on them (--conditioned)" in printed
    assert run("score out/fit-between.json exam.csv --out all.xlsx") is None


def test_these_results_need_a_folder(run):
    assert "--save-fits needs a folder" in run(f"{COMPARE} --save-fits")
    assert "from 1 to 1,000" in run(f"{COMPARE} --out out --plausible-values 0")
