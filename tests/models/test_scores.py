"""Persons' scores against direct maximisation of their own likelihood or posterior."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.data.responses import NOT_REACHED, OMITTED
from tests.models.brute_force import of_answers
from tests.models.samples import MIXED
from tests.models.test_treatment_formulas import answer_table, with_indicators

PERSONS = range(12)


def information(fit, values, ability):
    chances = np.exp(answer_table(fit, np.array([[ability]])))[0]
    scores = fit.items[["discrimination"]].to_numpy() * np.arange(chances.shape[1])
    return ((chances * scores**2).sum(axis=1) - (chances * scores).sum(axis=1) ** 2) @ (values >= 0)


@pytest.mark.parametrize("slopes", ["equal", "free"])
@pytest.mark.parametrize("method", ["ml", "wml", "map"])
def test_point_estimates_are_the_maxima(method, slopes):
    fit = irtcore.fit(MIXED, "ignore", slopes=slopes)
    scores = fit.scores(method)
    for person in PERSONS:
        values, (mean, sd) = MIXED.values[person], fit.groups.loc[MIXED.groups[person]]
        estimate, error, flag = scores.iloc[person]
        if flag == "no answers" or (method == "ml" and flag):
            continue

        def loss(ability, values=values, mean=mean, sd=sd):
            loglik = of_answers(values[None], answer_table(fit, np.array([[ability]]))).item()
            if method == "wml":
                return -loglik - np.log(information(fit, values, ability)) / 2
            return -loglik + (method == "map") * ((ability - mean) / sd) ** 2 / 2

        best = minimize_scalar(loss, bounds=(-8, 8), options={"xatol": 1e-4}).x
        assert estimate == pytest.approx(best, abs=0.002)
        assert error == pytest.approx(
            (information(fit, values, best) + (method == "map") / sd**2) ** -0.5, rel=0.002
        )


@pytest.mark.parametrize("model", ["between", "within-residual", "within-relaxed"])
def test_the_mode_in_two_dimensions(model):
    fit = irtcore.fit(MIXED, model, slopes="free")
    scores = fit.scores("map")[list(fit.dimensions)]
    for person in PERSONS[:3]:
        prior = fit.distribution.loc[MIXED.groups[person], :]
        mean, precision = prior["mean"].to_numpy(), np.linalg.inv(prior[list(fit.dimensions)])

        def loss(z, values=MIXED.values[[person]], mean=mean, precision=precision):
            return (z - mean) @ precision @ (z - mean) / 2 - with_indicators(fit, values, z[None]).item()

        np.testing.assert_allclose(scores.iloc[person], minimize(loss, mean, tol=1e-4).x, atol=0.002)


def test_extreme_and_empty_patterns_are_flagged():
    values = MIXED.values.copy()
    values[:3] = [MIXED.n_categories - 1, [0] * 8, [OMITTED] * 8]
    fit = irtcore.fit(replace(MIXED, values=values), "ignore")
    ml, moved = fit.scores("ml")[:3], fit.scores("ml", inward=0.3)["ability"].iloc[0]
    assert list(ml["flag"]) == ["perfect score", "zero score", "no answers"]
    np.testing.assert_array_equal(ml["ability"], [np.inf, -np.inf, np.nan])
    assert np.isfinite(fit.scores("wml")["ability"][:2]).all()
    expected_score = (np.exp(answer_table(fit, np.array([[moved]]))) @ np.arange(3)).sum()
    assert expected_score == pytest.approx(values[0].sum() - 0.3, abs=0.001)
    nobody = fit.scores("eap").iloc[2]
    assert [nobody["ability"], nobody["ability_se"]] == pytest.approx(
        list(fit.groups.loc[MIXED.groups[2]]), abs=0.002
    )


def test_information_is_the_variance_of_the_weighted_score():
    fit, abilities = irtcore.fit(MIXED, "ignore", slopes="free"), np.linspace(-2, 2, MIXED.n_persons)
    expected = [information(fit, MIXED.values[person], abilities[person]) for person in PERSONS]
    np.testing.assert_allclose(fit.person_information(abilities)[PERSONS], expected, rtol=0.001)
    assert fit.information(np.array([0.3])).sum() == pytest.approx(information(fit, np.zeros(8), 0.3))
    np.testing.assert_allclose(
        fit.probabilities(abilities),
        np.exp(answer_table(fit, abilities[:, None])).transpose(1, 2, 0),
        atol=1e-9,
    )


@pytest.mark.parametrize("model", ["ignore", "between"])
def test_persons_may_be_scored_under_another_rule_than_the_calibration(model):
    fit = irtcore.fit(MIXED, model, score_not_reached="ignore")
    own, strict = fit.scores("wml")["ability"], fit.scores("wml", score_not_reached="incorrect")["ability"]
    stopped = (MIXED.values == NOT_REACHED).any(axis=1)
    np.testing.assert_allclose(strict[~stopped], own[~stopped], atol=0.001)
    assert (own - strict)[stopped].mean() > 0.2

    wrong = replace(MIXED, values=np.where(MIXED.values == NOT_REACHED, 0, MIXED.values).astype(np.int8))
    np.testing.assert_allclose(strict, fit.scores("wml", data=wrong)["ability"], atol=0.001)


@pytest.mark.parametrize("model", [name for name in irtcore.TREATMENTS if name != "listwise"])
def test_a_person_scored_anew_gets_the_same_score(model):
    rows = np.arange(40)[::-1]
    some = replace(
        MIXED,
        values=MIXED.values[rows],
        complete=MIXED.complete[rows],
        groups=MIXED.groups[rows],
        weights=None,
        ids=None,
    )
    fit = irtcore.fit(MIXED, model)
    np.testing.assert_allclose(
        fit.scores(data=some)["ability"], fit.scores()["ability"].iloc[rows], atol=0.003
    )


@pytest.mark.parametrize(
    ("design", "model"),
    [
        (MissingDesign(n_persons=4000, n_items=10, missing=0.4), "between"),
        (MissingDesign(n_persons=4000, n_items=10, missing=0.4), "latent-regression"),
        (StyleDesign(n_persons=2000, items_per_trait=5, style_correlation=0.4), "mpcm"),
    ],
    ids=["between", "latent-regression", "mpcm"],
)
def test_plausible_values_recover_the_covariance_that_eaps_understate(design, model):
    fit = irtcore.fit(design.simulate(1), model)
    draws, first = fit.plausible_values(5, seed=1), fit.dimensions[0]
    pooled = [draws.filter(like=name).to_numpy().ravel() for name in fit.dimensions]
    np.testing.assert_allclose(np.atleast_2d(np.cov(pooled)), fit.covariance, atol=0.04)
    assert pooled[0].var() == pytest.approx(1, abs=0.12)
    assert fit.scores("eap")[first].var() < 0.8
    assert draws[[f"{first}_1"]].equals(fit.plausible_values(1, seed=1)[[f"{first}_1"]])
