"""The planner's walk-through by command line, and the evidence on omissions."""

import html
import re
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import irtcore
from irt_explorer.cli import main
from irt_explorer.resources import asset
from tests.data.test_omission_evidence import survey

MANUAL = Path(__file__).parents[2] / "docs" / "walk-throughs.md"
QUICK = "--replications 2 --workers 1"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command beside the examples, and return its refusal or else what it printed."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(asset("examples"), "assets/examples")

    def command(words):
        monkeypatch.setattr(sys, "argv", ["irt-explorer", *shlex.split(words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or " ".join(capsys.readouterr().out.split())

    return command


def in_the_manual():
    return re.findall(r"irt-explorer (plan .*)", MANUAL.read_text(encoding="utf-8").replace("\\\n", ""))


def test_the_planners_walk_through_from_a_bank(run):
    printed = run(f"{in_the_manual()[0]} --models incorrect,ignore --workers 1 --out plan")
    quoted = re.search(
        r"^> (With 80% of the present time(?:.|\n>)*)", MANUAL.read_text(encoding="utf-8"), re.M
    )
    first, second = re.split(
        r", (?=\d+ under)| and (?=\d+ under)", " ".join(quoted[1].replace(">", "").split())
    )[:2]
    assert printed.startswith(f"Result ------ {first} and {second}.")
    assert "multiplied by 1.7" in printed and "proportional to the time" in printed

    table = pd.read_csv("plan/plan.csv").set_index(["time", "model"]).loc[0.8]
    wrong, ignored = table.loc["incorrect"], table.loc["ignore"]
    assert f"about {1000 * wrong['false_fail']:.0f} under “Scored wrong" in printed
    assert wrong["false_fail_change"] > 5 * wrong["false_fail_change_mc_error"]
    assert ignored["false_fail_change"] < 0.01
    assert irtcore.read_design("plan/study.toml").pass_points == 20
    report = html.unescape(Path("planner.html").read_text(encoding="utf-8"))
    first_page = report[report.index('<section id="answer"') : report.index("<nav")]
    assert f"{first} and {second}." in first_page and "multiplied by 1.7" in first_page
    assert f"the change from now is +{1000 * wrong['false_fail_change']:.0f} persons" in first_page


def test_the_planners_walk_through_from_answers(run):
    printed = run(f"{in_the_manual()[1]} {QUICK} --persons 300 --models incorrect")
    assert "estimated from the answers" in printed and "all 36 items" in printed
    assert float(re.search(r"At present ([\d.]+)% of the items are not", printed)[1]) == pytest.approx(
        4, abs=0.5
    )
    assert "All 8 fits converged" in printed


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("", "Give either a file of answers, or an item bank"),
        ("--bank assets/examples/item_bank.csv --slopes free", "does not use --slopes"),
        ("--bank assets/examples/item_bank.csv --time 0.8", "from 10% to 150%, not 1%"),
        ("--bank assets/examples/item_bank.csv --pass-points 50", "has only 36"),
        ("--bank assets/examples/booklet_test.csv", "needs a column called item"),
        ("assets/examples/booklet_test.csv", "plan with --coding"),
        (
            "assets/examples/questionnaire.csv --coding assets/examples/questionnaire.toml",
            "these are ratings",
        ),
    ],
)
def test_what_cannot_be_planned_is_refused(run, words, refusal):
    assert refusal in run(f"plan {words} {QUICK}")


def test_compare_tells_who_omits_what_and_saves_the_sets(run):
    survey(1, effect=1.0).drop(columns=["zone", "half", "age", "w"]).to_csv("test.csv", index=False)
    printed = run(
        "compare test.csv --models ignore --items 'q*' --omitted 9 --not-reached 6 --cluster school "
        "--covariates books --item-sets 'choice=*M,open=*C' --out out"
    )
    found = irtcore.omission_evidence(irtcore.read_responses("test.csv", "out/coding.toml"))
    assert found.sentence in printed and "(choice) to" in printed and "between 40 clusters" in printed
