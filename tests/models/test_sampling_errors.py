"""Standard errors that mirt has no counterpart of, against the spread of refitted estimates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.data.replicates import StoredReplicates
from tests.models.cluster_samples import MODELS, coverage, designs, results, school_sample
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
@pytest.mark.long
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
    """A design-based error is a sum of squares of these steps, so this checks it with no sampling noise."""
    change = 0.05 * np.random.default_rng(1).choice([-1, 1], MIXED.n_persons)
    weights = MIXED.weights * (1 + np.array([change, -change]))
    replicates = StoredReplicates("two replicates", 2, 1.0, MIXED.weights, weights)
    fit = irtcore.fit(replace(MIXED, replicates=replicates), model, slopes=slopes)
    up, down = (irtcore.fit(replace(MIXED, weights=each), model, slopes=slopes) for each in weights)
    stepped = fit.group_estimates().deviations
    assert abs(up.groups - down.groups).max(axis=None) > 0.005
    np.testing.assert_allclose(stepped[0] - stepped[1], up.groups - down.groups, atol=0.001)
    np.testing.assert_allclose(fit.item_errors, abs(up.items - down.items) / np.sqrt(2), atol=0.001)


def test_one_mean_has_one_error_under_every_design():
    data = school_sample(1)
    fits, errors = irtcore.compare(data, MODELS).fits, {}
    unweighted = irtcore.compare(replace(data, weights=None, clusters=None), MODELS).fits
    declared = {
        kind: {m: replace(fits[m], data=each) for m in MODELS} for kind, each in designs(data).items()
    }
    for kind, each in (declared | {"unweighted": unweighted}).items():
        table = irtcore.compare_groups(each).table.loc["ignore"]
        np.testing.assert_allclose(table["mean_se"], each["ignore"].group_errors["mean"], atol=1e-9)
        errors[kind] = results(each)[:, 1]
    np.testing.assert_allclose(errors["jk1"], errors["cluster"], rtol=0.02)
    for kind in ("jk2", "jk2, both halves", "brr", "fay", "fay:0.3"):
        np.testing.assert_allclose(errors[kind], errors["jackknife"], rtol=0.02)
    assert (errors["cluster"] > 1.1 * errors["none"]).all()


def test_intervals_cover_in_samples_of_schools():
    """The designs take turns. The test above ties them together, and docs/validation.md has each alone."""
    covered = coverage(range(90), n_kinds=1, population=10_000)
    del covered["none"]
    assert np.vstack(list(covered.values())).mean() == pytest.approx(0.95, abs=0.03)


def test_many_persons_share_deviations_whatever_their_order(monkeypatch):
    fit = irtcore.fit(MIXED, "ignore")
    exact = fit.item_errors
    monkeypatch.setattr("irtcore.data.sampling_units.MOST_UNITS", 300)
    backward = replace(
        MIXED, values=MIXED.values[::-1], weights=MIXED.weights[::-1], groups=MIXED.groups[::-1]
    )
    shared = replace(fit).item_errors
    assert not shared.equals(exact)
    np.testing.assert_allclose(shared, exact, rtol=0.12, atol=1e-6)
    np.testing.assert_allclose(irtcore.fit(backward, "ignore").item_errors, shared, rtol=1e-3, atol=1e-6)


def test_a_group_that_the_design_never_divides():
    data = school_sample(1, n_schools=40)
    groups = pd.Categorical(np.where(data.clusters == 39, "c", data.groups))
    declared = designs(replace(data, groups=groups))
    assert irtcore.fit(declared["fay"], "ignore").group_errors["mean"].isna().tolist() == [False, False, True]
    by_cluster = irtcore.compare_groups(irtcore.compare(declared["cluster"], MODELS))
    assert by_cluster.table["mean_se"]["ignore", "c"] > 0.2
    assert "c has only one cluster" in " ".join(by_cluster.notes)


def test_a_mean_of_known_values_has_the_textbook_error():
    data = replace(MIXED, weights=None)
    scores = data.values.clip(0).sum(axis=1, keepdims=True)
    means = irtcore.fit(data, "ignore").sampling.means(scores)
    by_group = pd.DataFrame(scores).groupby(np.asarray(data.groups))
    np.testing.assert_allclose([means.values, means.errors], [by_group.mean(), by_group.sem()])


def test_unpaired_estimates_of_two_fits_cannot_be_combined():
    first, second = (irtcore.fit(replace(MIXED, weights=None), model) for model in MODELS)
    with pytest.raises(irtcore.ModelError, match="paired"):
        first.group_estimates() - second.group_estimates()


@pytest.mark.parametrize("model", ["constrained-mixture", "threshold-dispersion", "irtree"])
def test_a_rating_models_errors_are_near_its_sandwich_where_it_is_true(model):
    """The information and the spread of persons' scores are two estimates of one thing."""
    data = StyleDesign(model=model, n_persons=2500, items_per_trait=6, style_sd=1.2).simulate(1).responses
    barely_weighted = replace(data, weights=1 + 1e-6 * np.arange(data.n_persons) / data.n_persons)
    options = {"n_starts": 1} if model == "constrained-mixture" else {}
    plain, sandwich = (irtcore.fit(each, model, **options).item_errors for each in (data, barely_weighted))
    assert 0.02 < plain["difficulty"].min() < plain["difficulty"].max() < 0.15
    np.testing.assert_allclose(sandwich, plain, rtol=0.15, atol=1e-6)
