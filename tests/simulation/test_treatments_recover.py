"""Generators and fits are written apart. Here each is held against the other."""

import numpy as np
import pytest

import irtcore
from irtcore import MissingDesign
from irtcore.results.recovery import recovery
from irtcore.simulation.presets import MECHANISMS


def large_fit(preset, model, n_persons=30_000):
    sample = preset.design.replace(n_persons=n_persons, n_items=15).simulate(1)
    comparison = irtcore.compare(sample, [model], **preset.options)
    assert comparison[model].converged
    return comparison[model], comparison.measures(model)


@pytest.mark.parametrize("preset", MECHANISMS.values(), ids=MECHANISMS)
def test_the_treatment_that_suffices_is_unbiased(preset):
    _, measures = large_fit(preset, preset.models[0])
    assert abs(measures["difficulty_bias"]) < 0.025
    assert measures["difficulty_rmse"] < 0.04
    assert measures["difficulty_slope"] == pytest.approx(1, abs=0.015)


def test_ignoring_the_covariate_that_routes_draws_the_blocks_together():
    _, measures = large_fit(MECHANISMS["mar-z"], "ignore")
    assert abs(measures["difficulty_bias"]) < 0.03
    assert measures["difficulty_bias_easy"] > 0.15
    assert measures["difficulty_bias_hard"] < -0.15


@pytest.mark.parametrize(("name", "model"), [("nmar-propensity", "ignore"), ("nmar-answer", "between")])
def test_a_simpler_treatment_does_not_suffice_under_nmar(name, model):
    assert large_fit(MECHANISMS[name], model)[1]["difficulty_bias"] < -0.1


def test_mislevy_wu_recovers_its_generator():
    design = MissingDesign(n_persons=20_000, n_items=15, correlation=0.5, missing=0.3, dependence=1.5)
    sample = design.simulate(2)
    fit = irtcore.fit(sample, "mislevy-wu")
    assert fit.dependence == pytest.approx(1.5, abs=0.2)
    np.testing.assert_allclose(fit.covariance, sample.covariance, atol=0.07)
    np.testing.assert_allclose(fit.items["difficulty"], sample.items["difficulty"], atol=0.12)
    np.testing.assert_allclose(fit.indicators["difficulty"], sample.items["threshold"], atol=0.15)


@pytest.mark.parametrize("slopes", ["equal", "free"])
@pytest.mark.parametrize("model", ["complete", "between"])
def test_unequal_groups_are_recovered(model, slopes):
    sample = MissingDesign(
        n_persons=30_000,
        n_items=15,
        missing=0.3,
        n_groups=3,
        group_shares=(2, 1, 3),
        group_sds=(1, 1.3, 0.8),
        group_abilities=(0, 1, -0.5),
        propensity_gap=1,
        three_category_share=0.3,
        discrimination_spread=0.4 * (slopes == "free"),
    ).simulate(1)
    fit = irtcore.fit(sample, model, slopes=slopes)
    np.testing.assert_allclose(fit.groups, sample.groups, atol=0.06)
    columns = ["difficulty", "discrimination", "threshold_2"]
    np.testing.assert_allclose(fit.items[columns], sample.items[columns], atol=0.15)
    assert abs(recovery(sample, fit)["difficulty_bias"]) < 0.035


@pytest.mark.parametrize("slopes", ["equal", "free"])
def test_intervals_cover_where_the_model_is_true(slopes):
    design = MissingDesign(n_persons=1000, n_items=12, missing=0.3, ability_gap=0.5, propensity_gap=-0.5)
    rows = []
    for seed in range(80):
        sample = design.simulate(seed)
        measures = recovery(sample, irtcore.fit(sample, "between", slopes=slopes), intervals=True)
        rows.append([measures[f"{name}_coverage"] for name in ("difficulty", "ability", "gap")])
    difficulty, ability, gap = np.mean(rows, axis=0)
    assert [difficulty, ability] == pytest.approx([0.95, 0.95], abs=0.025)
    assert gap == pytest.approx(0.94, abs=0.06)
