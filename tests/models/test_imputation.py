"""Plausible values, imputed answers and their pooling."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.data.responses import OMITTED
from tests.models.brute_force import of_answers
from tests.models.pooled_effects import EFFECT, pooled_effects
from tests.models.samples import MIXED
from tests.models.test_treatment_formulas import with_indicators

TEST = replace(MIXED, groups=None, weights=None)


def copies(data, person, n):
    return replace(data, values=data.values[[person] * n], complete=None, ids=None)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("ignore", {"slopes": "free"}),
        ("ignore", {"guessing": 0.25}),
        ("between", {}),
        ("within-relaxed", {}),
    ],
)
def test_draws_follow_the_posterior_by_brute_force(model, options):
    """The bound is Kolmogorov's at the 0.1% level. The best person has a skewed posterior."""
    fit, n = irtcore.fit(TEST, model, **options), 10_000 if model == "within-relaxed" else 200_000
    d = len(fit.dimensions)
    axis = np.linspace(-9, 9, 2001 if d == 1 else 201)
    z = np.stack(np.meshgrid(*[axis] * d, indexing="ij"), axis=-1).reshape(-1, d)
    for person in (0, TEST.values.sum(axis=1).argmax()):
        values = TEST.values[[person]]
        logs = (
            of_answers(values, np.log(fit.probabilities(z) + 1e-300).transpose(2, 0, 1))
            if d == 1
            else with_indicators(fit, values, z)
        )
        mass = np.exp(logs.ravel() - 0.5 * np.vecdot(z, z @ np.linalg.inv(fit.covariance)))
        mass /= mass.sum()
        table = fit.plausible_values(20, seed=1, data=copies(TEST, person, n // 20))
        draws = table.to_numpy().reshape(-1, d, 20).transpose(0, 2, 1).reshape(-1, d)
        assert len(np.unique(draws[:, 0])) == n
        for k in range(d):
            exact = mass.reshape([len(axis)] * d).sum(axis=tuple({*range(d)} - {k})).cumsum()
            found = np.searchsorted(np.sort(draws[:, k]), axis + (axis[1] - axis[0]) / 2) / n
            assert abs(found - exact).max() < 1.95 / np.sqrt(n)
        np.testing.assert_allclose(np.cov(draws.T), np.cov(z.T, aweights=mass, ddof=0), atol=5 / np.sqrt(n))


def test_pooling_agrees_with_r_mirt():
    """The values are those of mirt::averageMI."""
    estimates = pd.DataFrame({"a": [0.52, 0.47, 0.61, 0.55], "b": [-1.1, -0.9, -1.3, -1.0]})
    errors = pd.DataFrame({"b": [0.30, 0.28, 0.33, 0.31], "a": [0.10, 0.12, 0.11, 0.09]})
    pooled = irtcore.pool([row for _, row in estimates.iterrows()], errors**2)
    expected = [
        [0.5375, 0.124222582488, 38.9746560818, 0.000101914309154],
        [-1.075, 0.360289235661, 38.0305651984, 0.004953138972501],
    ]
    np.testing.assert_allclose(pooled.loc[["a", "b"], ["estimate", "se", "df", "p"]], expected, rtol=1e-8)
    assert irtcore.pool([1, 1], [4, 4]).loc[0, "high"] == pytest.approx(1 + 2 * 1.959964)
    for arguments in (([1], [1]), ([1, 2], [1]), ([1, 2], [1, -1]), (["a", "b"], [1, 1])):
        with pytest.raises(irtcore.DataError):
            irtcore.pool(*arguments)


def test_pooled_plausible_values_cover_a_covariates_effect():
    pooled = pooled_effects(range(60), "ignore", n_items=6, conditioned=True)
    assert pooled["estimate"].mean() == pytest.approx(EFFECT, abs=3 * pooled["estimate"].sem())
    assert pooled["covers"].mean() >= 0.88 and pooled["se"].mean() < 1.3 * pooled["estimate"].std()
    assert pooled_effects(range(5), "ignore", n_items=6, conditioned=False)["covers"].mean() < 0.3


@pytest.mark.parametrize(
    ("model", "design", "options"),
    [
        ("between", MissingDesign(n_persons=6000, n_items=10, missing=0.4, correlation=0.8), {}),
        (
            "mislevy-wu",
            MissingDesign(n_persons=6000, n_items=10, missing=0.4, dependence=2),
            {"dependence": 2},
        ),
        ("mpcm", StyleDesign(n_persons=3000, items_per_trait=6, skipped=0.3), {}),
        ("irtree", StyleDesign(model="irtree", n_persons=1000, items_per_trait=6, skipped=0.3), {}),
    ],
)
def test_imputed_answers_resemble_those_that_went_missing(model, design, options):
    data = design.simulate(1).responses
    tables, gone = irtcore.fit(data, model, **options).impute(3, seed=1), data.values < 0
    imputed = np.array(tables) - data.categories[0][0]
    assert (imputed[:, ~gone] == data.values[~gone]).all()
    found, true = (np.bincount(each.ravel()) / each.size for each in (imputed[:, gone], data.complete[gone]))
    np.testing.assert_allclose(found, true, atol=4 / np.sqrt(gone.sum()))
    assert imputed.sum(axis=2).std() == pytest.approx(data.complete.sum(axis=1).std(), rel=0.04)


def test_imputations_keep_what_a_treatment_assumes():
    omitted = TEST.values == OMITTED

    def imputed(model, **options):
        return irtcore.fit(TEST, model, **options).impute(1)[0].to_numpy()

    assert not imputed("incorrect")[omitted].any()
    assert (imputed("partial", credit=0.2)[omitted] > 0).mean() == pytest.approx(0.2, abs=0.04)
    assert (imputed("omission-category") < TEST.n_categories).all()
    assert np.isnan(imputed("listwise")[omitted]).all()
