"""The figures that the Missing responses page is drawn to show. They were found apart from this library."""

from functools import cache

import numpy as np
import pytest

import irtcore
from irtcore.results.binned_errors import error_by_estimate, real_over_claimed
from irtcore.results.curves import answered_information, fitted_curve, score_curves
from irtcore.results.marked_person import expected_estimate
from irtcore.results.true_units import difficulty_error

SEEDS = (1, 2, 3, 4, 5)


@cache
def compared(seed, models=None, **design):
    return irtcore.compare(irtcore.MissingDesign(**design).simulate(seed), models)


def mean(of, models=None, **design):
    return np.mean([of(compared(seed, models, **design)) for seed in SEEDS], axis=0)


def measured(model, *names):
    return lambda comparison: [comparison.measures(model)[name] for name in names]


def test_logits_flatter_scoring_wrong_and_points_do_not():
    assert mean(measured("incorrect", "ability_slope")) - 1 == pytest.approx([-0.06], abs=0.03)
    assert mean(measured("complete", "ability_slope")) - 1 == pytest.approx([-0.16], abs=0.02)
    for model, expected in {"ignore": (16.1, 0.18), "incorrect": (10.5, 0.39)}.items():
        points, wrong = mean(measured(model, "points", "wrong_verdict"))
        assert (points, wrong) == (pytest.approx(expected[0], abs=0.2), pytest.approx(expected[1], abs=0.015))
    skipped = compared(1, ("ignore", "incorrect"), correlation=0, dependence=6, missing=0.2).recovery
    assert skipped.at["incorrect", "points_rmse"] < 0.8 * skipped.at["ignore", "points_rmse"]


@pytest.mark.parametrize(("correlation", "bias"), [(0, 0.01), (0.4, -0.04), (0.8, -0.10), (1, -0.14)])
def test_the_bias_of_ignoring_grows_with_the_correlation(correlation, bias):
    found = mean(measured("ignore", "difficulty_bias"), ("ignore",), correlation=correlation)
    assert found == pytest.approx([bias], abs=0.03)


def test_a_hard_item_shows_what_a_middling_one_hides():
    def errors(model):
        return mean(lambda one: difficulty_error(one.sample, one[model], one.estimates(model).units))

    assert errors("partial")[17] == pytest.approx(-0.28, abs=0.06)
    hard = [errors(model)[27] for model in ("incorrect", "partial", "ignore", "between")]
    assert hard == pytest.approx([1.8, -1.6, -0.2, 0], abs=0.15)


def test_half_of_the_information_is_lost():
    design, at = irtcore.MissingDesign(), np.linspace(-2, 2, 21)
    curves = score_curves(design, at)
    assert curves.loc[0, ["information_answered", "information_complete"]].tolist() == pytest.approx(
        [2.8, 5.4], abs=0.1
    )
    fitted = mean(lambda one: answered_information(design, one["complete"], at))
    assert fitted == pytest.approx(curves["information_answered"], rel=0.02)


def test_real_over_claimed_errors():
    expected = {"ignore": 1.03, "between": 0.98, "incorrect": 1.13, "omission-category": 1.48, "partial": 3.9}
    found = {
        model: mean(lambda one, model=model: real_over_claimed(one.estimates(model))) for model in expected
    }
    assert found == pytest.approx(expected, rel=0.05)
    table = error_by_estimate(compared(1, None).estimates("between"))
    assert table["n_persons"].sum() == 2000
    assert (table["real"] / table["claimed"]).to_numpy() == pytest.approx(1, abs=0.15)


def test_twins_differ_unless_blanks_are_ignored():
    def apart(model):
        return mean(
            lambda one: np.diff(
                [expected_estimate(one.sample.design, one[model], 0, at).mean for at in (-1, 1)]
            )[0]
        )

    found = [apart(model) for model in ("incorrect", "omission-category", "between", "ignore")]
    assert found == pytest.approx([1.0, 1.2, 0.6, 0], abs=0.1)


def test_what_each_score_measures():
    def weights(model, **design):
        models = ("incorrect", "omission-category", "between") if design else None
        return mean(
            lambda one: np.abs(measured(model, "weight_ability", "weight_propensity")(one)), models, **design
        )

    assert weights("omission-category") == pytest.approx([0.32, 0.65], abs=0.03)
    assert weights("omission-category", correlation=0) == pytest.approx([0, 0.9], abs=0.08)
    # This pair is that of one sample. Over 100 samples the means are 0.608 and 0.343, with SDs of 0.025.
    first = measured("between", "weight_ability", "weight_propensity")(compared(1, None))
    assert first == pytest.approx([0.59, 0.37], abs=0.01)
    assert weights("between", correlation=0) == pytest.approx([0.82, 0.02], abs=0.03)
    for ability, willingness in (weights("incorrect"), weights("incorrect", correlation=0)):
        assert np.degrees(np.arctan2(willingness, ability)) == pytest.approx(45, abs=6)


def test_blanks_as_a_category_fit_flat_curves_without_a_correlation():
    fit = compared(1, ("incorrect", "omission-category", "between"), correlation=0)["omission-category"]
    assert np.median([np.ptp(fitted_curve(fit, item, [-2, 2])) for item in fit.items.index]) < 0.15
