"""A design from an item bank, the time limit, and the wrong verdicts that follow."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from scipy.stats import binom, norm

import irtcore
from irtcore.data.responses import NOT_REACHED

BANK = pd.DataFrame(
    {
        "item": ["choice", "short", "essay", "steps"],
        "discrimination": [1.2, 0.8, 0.6, 0.9],
        "difficulty": [0.5, -0.4, 0.3, None],
        "guessing": [0.2, None, None, 0],
        "d_1": [None, None, 0.7, None],
        "d_2": [None, None, -0.5, None],
        "threshold_1": [None, None, None, -1],
        "threshold_2": [None, None, None, 0.8],
        "threshold_3": [None, None, None, 0.2],
    }
)


def test_a_banks_design_has_the_banks_curves():
    design = irtcore.design_from_bank(BANK, scaling_constant=1.7, mean=0.4, sd=1.3)
    standard = np.linspace(-3, 3, 13)
    ability = 0.4 + 1.3 * standard

    def partial_credit(slope, thresholds):
        logits = np.cumsum([0 * ability, *(1.7 * slope * (ability - b) for b in thresholds)], axis=0)
        return np.arange(len(logits)) @ softmax(logits, axis=0)

    expected = 0.2 + 0.8 * expit(1.7 * 1.2 * (ability - 0.5)) + expit(1.7 * 0.8 * (ability + 0.4))
    expected += partial_credit(0.6, [-0.4, 0.8]) + partial_credit(0.9, [-1, 0.8, 0.2])
    assert design.expected_score(standard[None]) == pytest.approx(expected)
    assert design.items["missing"].to_numpy() == pytest.approx(0.05)
    assert list(design.items.index) == list(BANK["item"])


@pytest.mark.parametrize(
    ("bank", "words"),
    [
        (BANK.rename(columns={"guessing": "c"}), "If it means guessing"),
        (BANK.assign(discrimination=[1, -1, 1, 1]), "short a discrimination that is not above 0"),
        (BANK.assign(d_1=None), "essay no finite difficulty, or not all its thresholds"),
        (BANK[:1], "fewer than two items"),
    ],
)
def test_a_faulty_bank_is_refused_by_item_and_cause(bank, words):
    with pytest.raises((irtcore.DataError, irtcore.ModelError), match=words):
        irtcore.design_from_bank(bank)


def test_the_median_person_gets_as_far_as_the_time_allows():
    design = irtcore.MissingDesign(n_persons=20_000, n_items=50, missing=0, not_reached=0.25)
    plan = irtcore.plan_test(design, time=[0.6, 0.8])

    def median_reach(time):
        values = design.replace(not_reached=plan.shares[time]).simulate(seed=1).responses.values
        return np.median((values != NOT_REACHED).sum(axis=1)) + 0.5

    for time in (0.6, 0.8):
        assert median_reach(time) == pytest.approx(time * median_reach(1.0), abs=1)


def test_false_verdicts_agree_with_an_integral():
    """With equal Rasch items and omissions at random scored wrong, a verdict follows a binomial score."""
    bank = pd.DataFrame({"item": [f"i{at}" for at in range(10)], "difficulty": 0.0})
    design = irtcore.design_from_bank(bank, missing=0, not_reached=0, correlation=0, n_persons=2000)
    plan = irtcore.plan_test(
        design, omitted=0.2, pass_points=5.5, models=["incorrect"], known_items=True, replications=8
    )
    table = plan.run(workers=1).table

    # At the true population, 6 right answers give 5.69 points and 5 give 5.
    ability = np.linspace(-6, 6, 2401)
    weights = norm.pdf(ability) / norm.pdf(ability).sum()
    should, passes = 10 * expit(ability) >= 5.5, binom.sf(5, 10, expit(ability))
    for name, exact in (("false_fail", should * (1 - passes)), ("false_pass", ~should * passes)):
        found = table.loc[(0.0, "incorrect")]
        assert found[name] == pytest.approx(weights @ exact, abs=4 * found[f"{name}_mc_error"])
        assert 0 < found[f"{name}_mc_error"] < 0.005
    worse = table.loc[(0.2, "incorrect")]
    assert worse["false_fail_change"] > 10 * worse["false_fail_change_mc_error"] > 0
    assert abs(table.loc[(0.2, "complete"), "false_fail_change"]) < 0.012


def test_a_plan_says_what_it_assumed_or_left_out():
    design = irtcore.design_from_bank(BANK, not_reached=0)
    plan = irtcore.plan_test(design, models=["ignore", "omission-category"])
    assert plan.study.labels == ["ignore", "complete"]
    said = " ".join(plan.assumptions)
    assert "to spare is unknown" in said and "At present 1.0%" in said and "allows no guessing" in said
    for options, words in [
        ({"time": 0.2}, "Allow more time"),
        ({"time": 80}, "from 10% to 150%"),
        ({"time": 0.8, "omitted": 0.1}, "only one of them"),
        ({"pass_points": 8}, "has only 7"),
    ]:
        with pytest.raises(irtcore.DataError, match=words):
            irtcore.plan_test(design, **options)
