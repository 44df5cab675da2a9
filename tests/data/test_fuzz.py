"""The short form of `python -m validation.fuzz`."""

import sys

import pytest

from irtcore import DataError
from validation import fuzz


@pytest.mark.skipif(sys.platform != "linux", reason="The caps on time and memory need Linux.")
def test_spoilt_files_give_only_results_and_refusals():
    outcomes = dict(fuzz.outcomes(seed=1, numbers=range(250)))
    assert {n: what for n, what in outcomes.items() if what not in (fuzz.RESULT, fuzz.REFUSAL)} == {}
    # Inputs that were all refused at the first byte would try nothing.
    read = {fuzz.case(1, number).parser for number, what in outcomes.items() if what == fuzz.RESULT}
    assert read == set(fuzz.parsers())


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        (DataError("The file is empty."), fuzz.REFUSAL),
        (DataError("word " * 1000), "an unreadable refusal"),
        (ValueError("The file is empty."), "ValueError in test_fuzz.py"),
    ],
)
def test_what_counts_as_a_refusal(error, outcome):
    def read(content):
        raise error

    assert fuzz.judge(read, b"").startswith(outcome)
