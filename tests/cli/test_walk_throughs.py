"""The manual's walk-throughs: their commands run, and print what the manual quotes."""

import html
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from irt_explorer.cli import main
from irt_explorer.resources import asset
from tests.your_data.user import User

MANUAL = (Path(__file__).parents[2] / "docs" / "walk-throughs.md").read_text(encoding="utf-8")
DIRECTOR = "compare booklet_test.csv --coding booklet_test.toml --models incorrect,ignore"


def walk_through(who):
    text = MANUAL.split(f"## The {who}\n")[1].split("\n## ")[0]
    [command] = re.findall(r"```sh\nirt-explorer (.*)\n```", text)
    return command, re.findall(r"^> (.*)", text, re.MULTILINE)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copytree(asset("examples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["irt-explorer", *shlex.split(command)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


@pytest.mark.parametrize("who", ["director", "reviewer"])
def test_the_terminal_and_the_report_begin_with_what_the_manual_quotes(run, who):
    command, quoted = walk_through(who)
    printed = " ".join(run(command).split("\nAdvice\n")[0].split())
    report = html.unescape(Path(f"{who}.html").read_text(encoding="utf-8"))
    first_page = report[report.index('<section id="answer"') : report.index("<nav")]
    assert printed.startswith("Result") and len(quoted) > 1
    assert [line for line in quoted if line not in printed or line not in first_page] == []
    assert not re.search(r"\b(incorrect|between|m?pcm)\b(?! groups)", printed.replace("(between", ""))
    assert "Binder, D. A. (1983). On the variances" in report


def test_the_page_gives_the_same_answers():
    user = User(example="booklet_test", tab="answer", treatments=["incorrect", "between"], anchor="incorrect")
    user.set(reference="incorrect", cuts="400, 550")
    assert all(line in user.text() for line in walk_through("director")[1]) and "above 550" in user.text()
    user.set(tab="scale")
    assert "Who changes level" in user.text()
    user.set(cuts="high")
    assert "The cuts are numbers" in user.text()

    user = User(example="questionnaire", tab="answer")
    assert all(line in user.text() for line in walk_through("reviewer")[1])
    user.set(tab="correlations")
    assert "differences on all scales" in user.text()


def test_the_scale_is_in_the_json_and_the_files(run):
    result = json.loads(run(f"{DIRECTOR} --anchor incorrect --scale 50,10 --cuts 40 --json --out out"))
    table = pd.read_csv("out/scale.csv")
    assert table["above_40"].tolist() == pytest.approx([row["above_40"] for row in result["scale"]])
    assert table.loc[0, ["group", "mean", "sd", "shared_scale"]].tolist() == ["all", 50, 10, True]
    persons = pd.read_csv("out/scale_scores.csv")
    assert (persons["ignore_ability_level"] == (persons["ignore_ability"] >= 40)).all()
    assert "can move" in result["answer"]["case"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--scale 500", "a mean and an SD"), ("--scale 500,0", "SD above 0"), ("--cuts low", "are numbers")],
)
def test_what_is_no_scale_is_refused_before_any_fit(run, flags, words):
    assert words in run(f"{DIRECTOR} {flags}")


def test_a_reader_that_stops_early_does_not_cost_the_files(run, monkeypatch):
    def closed(*_, **__):
        raise BrokenPipeError(32, "Broken pipe")

    monkeypatch.setattr("irt_explorer.cli.streaming.print", closed, raising=False)
    run(f"{DIRECTOR} --out out")
    assert Path("out/items.csv").exists()
