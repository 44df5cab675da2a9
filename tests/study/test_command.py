import os
import signal
import subprocess
import sys
import time
from functools import partial

import pandas as pd
import pytest

import irtcore

DESIGN = """\
format = 1
design = "missing"
models = ["ignore", "incorrect"]
replications = 3

[factors]
missing = [0.0, 0.4]
n_persons = [200]
n_items = [8]
"""
COMMAND = [sys.executable, "-c", "from irt_explorer.cli import main; main()", "study"]


@pytest.fixture
def design(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "mine.toml"
    path.write_text(DESIGN)
    return path


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False)


def test_a_study_leaves_its_summary(design):
    done = run(design, "--out", "out", "--workers", "1")
    assert done.returncode == 0
    assert "All 12 fits converged" in done.stdout
    assert "6 of 6 samples" in done.stderr
    bias = (
        pd.read_csv("out/summary.csv").query("measure == 'difficulty_bias'").set_index(["missing", "model"])
    )
    assert bias.loc[(0.0, "ignore"), "estimate"] == pytest.approx(bias.loc[(0.0, "incorrect"), "estimate"])
    assert bias.loc[(0.4, "incorrect"), "estimate"] > 0.5 > abs(bias.loc[(0.4, "ignore"), "estimate"])
    assert irtcore.read_design("out/design.toml") == irtcore.read_design(design)


def test_a_wrong_key_is_one_sentence_and_makes_no_folder(design):
    design.write_text(DESIGN.replace("replications", "replicas"))
    done = run(design, "--out", "out")
    assert done.returncode != 0
    assert "'replicas'" in done.stderr
    assert "Traceback" not in done.stderr
    assert list(design.parent.iterdir()) == [design]


def test_an_interrupted_study_summarises_what_it_has(design):
    arguments = [design, "--out", "out", "--workers", "2", "--replications", "100000"]
    # A shell's background job ignores Ctrl-C, and so would the command if the tests ran as one.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed
    ) as process:
        while len(list(design.parent.glob("out/results/*.parquet"))) < 8 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        said = process.stderr.read()
    assert "The results so far are kept" in said
    assert "Traceback" not in said
    assert process.returncode == 130
    counts = pd.read_csv("out/summary.csv").query("measure == 'converged'")["n_fits"]
    assert counts.sum() == 2 * irtcore.read_study("out").n_done > 0
