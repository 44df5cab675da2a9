import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from irtcore import MissingDesign, Responses
from irtcore.results.classical import classical_items, classical_scores, omitted_correct

NAN = np.nan
DATA = Responses(
    values=np.array([[1, -1, 2], [0, 1, -2], [-1, -3, -1]], np.int8),
    items=("a", "b", "c"),
    categories=((0, 1), (0, 1), (0, 1, 2)),
    weights=np.array([1.0, 3.0, 4.0]),
)


def test_scores_of_a_small_table():
    scores = classical_scores(DATA, pd.Series({"c": 2.0, "a": -1.0}))
    assert list(scores) == [
        "sum_score",
        "proportion_correct",
        "n_answered",
        "response_rate",
        "answered_difficulty",
    ]
    np.testing.assert_allclose(scores, [[3, 1, 2, 2 / 3, 0.5], [1, 0.5, 2, 2 / 3, -1], [0, NAN, 0, 0, NAN]])


def test_item_means_of_a_small_table_are_weighted():
    np.testing.assert_allclose(
        classical_items(DATA), [[1 / 4, 1 / 8, 1 / 2], [1, 3 / 4, 1 / 4], [1, 1 / 8, 7 / 8]]
    )


def test_the_weighted_difficulty_is_roses_equation_3_38():
    sample = MissingDesign(n_persons=10).simulate(1)
    chance = expit(sample.persons["propensity"].iloc[3] - sample.items["threshold"])
    expected = np.average(sample.items["difficulty"], weights=chance)
    assert classical_scores(sample)["answered_difficulty_weighted"].iloc[3] == pytest.approx(expected)


def test_those_who_answer_a_hard_item_are_abler_and_flatter_it():
    hardest = classical_items(MissingDesign().simulate(1)).iloc[-1]
    assert hardest["ability_answered"] > 0.4 > 0 > hardest["ability_omitted"]
    assert hardest["mean_answered"] > hardest["mean_complete"] > hardest["mean_scored_wrong"]


def test_the_share_of_omissions_that_would_have_been_correct():
    at_random = MissingDesign(correlation=0, threshold_sd=0).simulate(1)
    assert omitted_correct(at_random) == pytest.approx(at_random.responses.complete.mean(), abs=0.015)
    assert omitted_correct(MissingDesign(dependence=6, missing=0.2).simulate(1)) < 0.01
    assert np.isnan(omitted_correct(MissingDesign(missing=0).simulate(1)))
