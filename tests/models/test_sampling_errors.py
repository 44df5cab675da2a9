"""Standard errors that mirt has no counterpart of, against the spread of refitted estimates."""

from dataclasses import replace

import numpy as np
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign
from tests.models.samples import MIXED


@pytest.mark.parametrize(
    ("model", "weighted"),
    [
        ("partial", False),
        ("latent-regression", False),
        ("latent-regression", True),
        ("strata", False),
    ],
)
def test_errors_are_the_spread_over_samples(model, weighted):
    design = MissingDesign(n_persons=1500, n_items=8, missing=0.3, difficulty_sd=0.7, ability_gap=0.5)
    estimates, errors = [], []
    for seed in range(300):
        data = design.simulate(seed).responses
        if weighted:
            data = replace(
                data, weights=np.random.default_rng([1, seed]).choice([1.0, 1.0, 6.0], data.n_persons)
            )
        fit = irtcore.fit(data, model)
        estimates.append([*fit.groups.to_numpy().ravel()[1:], *fit.items["difficulty"]])
        if seed < 6:
            errors.append([*fit.group_errors.to_numpy().ravel()[1:], *fit.item_errors["difficulty"]])
    # The SD of 300 estimates is itself good to 4%.
    ratios = np.mean(errors, axis=0) / np.std(estimates, axis=0, ddof=1)
    np.testing.assert_allclose(ratios, 1, atol=0.14)
    assert ratios.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("model", "slopes"),
    [
        ("partial", "equal"),
        ("between", "equal"),
        ("latent-regression", "free"),
        ("joint", "equal"),
        ("strata", "equal"),
    ],
)
def test_a_newton_step_follows_a_refit_under_other_weights(model, slopes):
    """The sandwich is the sum of squares of these steps, so this checks it with no sampling noise."""
    fit = irtcore.fit(MIXED, model, slopes=slopes)
    change = 0.05 * np.random.default_rng(1).choice([-1, 1], MIXED.n_persons)
    weights = MIXED.weights * (1 + np.array([change, -change]))
    up, down = (irtcore.fit(replace(MIXED, weights=each), model, slopes=slopes).groups for each in weights)
    stepped = fit.replicate_groups(weights)
    assert abs(up - down).max(axis=None) > 0.005
    np.testing.assert_allclose(stepped[0] - stepped[1], up - down, atol=0.001)

    one_more = MIXED.weights * (1 + 0.001 * np.eye(MIXED.n_persons))
    influence = (fit.replicate_groups(one_more) - fit.groups.to_numpy()) / 0.001
    np.testing.assert_allclose(np.sqrt((influence**2).sum(axis=0)), fit.group_errors, rtol=0.01, atol=1e-6)


@pytest.mark.parametrize("model", ["constrained-mixture", "threshold-dispersion", "irtree"])
def test_a_rating_models_errors_are_near_its_sandwich_where_it_is_true(model):
    """The information and the spread of persons' scores are two estimates of one thing."""
    data = StyleDesign(model=model, n_persons=2500, items_per_trait=6, style_sd=1.2).simulate(1).responses
    barely_weighted = replace(data, weights=1 + 1e-6 * np.arange(data.n_persons) / data.n_persons)
    options = {"n_starts": 1} if model == "constrained-mixture" else {}
    plain, sandwich = (irtcore.fit(each, model, **options).item_errors for each in (data, barely_weighted))
    assert 0.02 < plain["difficulty"].min() < plain["difficulty"].max() < 0.15
    np.testing.assert_allclose(sandwich, plain, rtol=0.15, atol=1e-6)
