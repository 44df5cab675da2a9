"""Each treatment's likelihood, written out here and integrated at the parameters that its fit reports."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_expit, log_softmax, logsumexp

import irtcore
from irtcore import MissingDesign
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.simulation.presets import MISSING_PRESETS
from tests.models import brute_force
from tests.models.brute_force import adjacent_categories, normal_nodes, of_answers, thresholds
from tests.models.references import fit_for, responses
from tests.models.samples import MIXED

SLOPES = pytest.mark.parametrize("slopes", ["equal", "free"])
FORMS = ("between", "within-difference", "within-residual")


def answer_table(fit, z):
    """Return log P(Y = y): (node, item, category)."""
    items, n = fit.items, len(fit.abilities)
    if "intercept" in items:
        logits = z[:, :n] @ fit.loadings.to_numpy()[: len(items), :n].T - items["intercept"].to_numpy()
        return adjacent_categories(logits[..., None])
    return adjacent_categories(items[["discrimination"]].to_numpy() * (z[:, :1, None] - thresholds(items)))


def response_logits(fit, z):
    """Return (node, item). An indicator loads on whatever the table of loadings says."""
    indicators, loadings = fit.indicators, fit.loadings.to_numpy()[len(fit.items) :]
    own = loadings[:, len(fit.abilities) :]
    unit = np.where(np.count_nonzero(own, axis=1) > 1, 1, indicators["discrimination"])
    return z @ loadings.T - unit * indicators["difficulty"].to_numpy()


def with_indicators(fit, values, z):
    columns = [fit.data.items.index(item) for item in fit.indicators.index]
    responded = np.select([values >= 0, values == OMITTED], [1, 0], -1)[:, columns]
    by_indicator = adjacent_categories(response_logits(fit, z)[..., None])
    return of_answers(values, answer_table(fit, z)) + of_answers(responded, by_indicator)


def check(fit, conditional, n_nodes=41, tolerance=0.02):
    assert fit.converged
    expected = brute_force.loglik(fit, lambda persons, z, _: conditional(persons, z), n_nodes)
    assert fit.loglik == pytest.approx(expected, abs=tolerance)


@SLOPES
@pytest.mark.parametrize("model", ["complete", "ignore", "incorrect"])
@pytest.mark.parametrize("rule", ["like-omitted", "ignore", "incorrect"])
def test_ignoring_and_scoring_wrong(model, rule, slopes):
    fit = irtcore.fit(MIXED, model, slopes=slopes, score_not_reached=rule)
    values = (MIXED.complete if model == "complete" else MIXED.values).copy()
    values[values == NOT_REACHED] = {"like-omitted": OMITTED, "ignore": NOT_ADMINISTERED, "incorrect": 0}[
        rule
    ]
    if model == "incorrect":
        values[values == OMITTED] = 0
    check(fit, lambda persons, z: of_answers(values[persons], answer_table(fit, z)))


@SLOPES
@pytest.mark.parametrize("model", ["partial", "item-mean", "person-mean"])
def test_fractional_credit(model, slopes):
    top, answered = MIXED.n_categories - 1, MIXED.values >= 0
    scores, by_item = np.where(answered, MIXED.values, 0), np.linspace(0.1, 0.6, MIXED.n_items)
    credit = {
        "partial": by_item,
        "item-mean": MIXED.weights @ scores / (MIXED.weights @ answered) / top,
        "person-mean": (scores.sum(axis=1) / np.maximum(answered @ top, 1))[:, None],
    }[model]
    filled = np.isin(MIXED.values, [OMITTED, NOT_REACHED])
    if model == "person-mean":
        filled &= answered.any(axis=1, keepdims=True)
    fit = irtcore.fit(MIXED, model, slopes=slopes, credit=by_item if model == "partial" else None)

    def conditional(persons, z):
        table = answer_table(fit, z)
        right, wrong = table[:, np.arange(len(top)), top], table[..., 0]
        fractions = (filled * credit)[persons] @ right.T + (filled * (1 - credit))[persons] @ wrong.T
        return of_answers(MIXED.values[persons], table) + fractions

    check(fit, conditional, 81)


def test_omission_as_a_category():
    fit = irtcore.fit(MIXED, "omission-category")
    items, values = fit.items, np.where(np.isin(MIXED.values, [OMITTED, NOT_REACHED]), 3, MIXED.values)

    def conditional(persons, z):
        steps = thresholds(items, "discrimination") * (z[:, :1, None] - thresholds(items))
        scores = np.cumulative_sum(np.nan_to_num(steps, nan=-np.inf), axis=2, include_initial=True)
        omitted = z * items["omission_slope"].to_numpy() + items["omission_intercept"].to_numpy()
        return of_answers(values[persons], log_softmax(np.dstack([scores, omitted]), axis=2))

    check(fit, conditional, 121)


@SLOPES
@pytest.mark.parametrize("model", ["unidimensional", *FORMS, "within-relaxed"])
def test_response_indicators(model, slopes):
    fit = irtcore.fit(MIXED, model, slopes=slopes)
    check(fit, lambda persons, z: with_indicators(fit, MIXED.values[persons], z))


@pytest.mark.parametrize(
    ("dependence", "slopes"), [(1.5, "equal"), (-1, "free"), (8, "equal"), (None, "equal")]
)
def test_mislevy_wu_sums_over_the_unseen_answer(dependence, slopes):
    fit = irtcore.fit(MIXED, "mislevy-wu", dependence=dependence, slopes=slopes)
    assert dependence is None or fit.dependence == pytest.approx(dependence)
    y = np.arange(3) / (MIXED.n_categories[:, None] - 1)

    def conditional(persons, z):
        table, logits = answer_table(fit, z), response_logits(fit, z)[..., None] + fit.dependence * y
        unseen = logsumexp(table + log_expit(-logits), axis=2)
        values = MIXED.values[persons]
        return of_answers(values, table + log_expit(logits)) + (values == OMITTED) @ unseen.T

    check(fit, conditional)


def regression_loglik(fit, predictors, conditional):
    """With one group, z = coefficients · (predictors − their mean) + a residual."""
    weights = fit.data.weights / fit.data.weights.mean()
    explained = (predictors - weights @ predictors / len(weights)) @ fit.coefficients.to_numpy()
    residual = fit.covariance.to_numpy() - (explained.T * weights) @ explained / len(weights)
    z, log_weights = normal_nodes(np.zeros(len(residual)), residual, 25)
    means, kind = np.unique(explained.round(10), axis=0, return_inverse=True)
    return sum(
        weights[kind == k]
        @ logsumexp(conditional(fit.data.values[kind == k], mean + z) + log_weights, axis=1)
        for k, mean in enumerate(means)
    )


POOLED = replace(MIXED, groups=None, covariates=pd.DataFrame({"z": 1.0 * MIXED.groups.codes}))
RATES = (POOLED.values >= 0).sum(axis=1) / (POOLED.values != NOT_ADMINISTERED).sum(axis=1)


@SLOPES
@pytest.mark.parametrize(
    ("options", "predictors"),
    [
        ({}, {"response_rate": RATES}),
        ({"degree": 2}, {"response_rate": RATES, "response_rate^2": RATES**2}),
        ({"regress_on": "covariates"}, {}),
    ],
)
def test_latent_regression(options, predictors, slopes):
    fit = irtcore.fit(POOLED, "latent-regression", slopes=slopes, **options)
    predictors = pd.DataFrame({**predictors, "z": POOLED.covariates["z"]})
    assert list(fit.coefficients.index) == list(predictors)
    expected = regression_loglik(fit, predictors.to_numpy(), lambda x, z: of_answers(x, answer_table(fit, z)))
    assert fit.loglik == pytest.approx(expected, abs=0.02)


def test_the_regression_on_propensities_uses_the_indicators_own_scores():
    data = replace(POOLED, covariates=None)
    responded = np.select([data.values >= 0, data.values == NOT_ADMINISTERED], [1, NOT_ADMINISTERED], 0)
    indicators = replace(data, values=responded.astype(np.int8), categories=((0, 1),) * data.n_items)
    propensities = irtcore.fit(indicators, "ignore").scores()[["ability"]].reset_index(drop=True)
    by_hand = irtcore.fit(
        replace(data, covariates=propensities), "latent-regression", regress_on="covariates"
    )
    fit = irtcore.fit(data, "latent-regression", regress_on="propensity")
    assert fit.loglik == pytest.approx(by_hand.loglik, abs=0.02)
    np.testing.assert_allclose(fit.coefficients, by_hand.coefficients, atol=0.005)


@SLOPES
def test_joint_regresses_both_dimensions_on_the_number_reached(slopes):
    fit = irtcore.fit(POOLED, "joint", slopes=slopes)
    predictors = np.column_stack([(POOLED.values != NOT_REACHED).sum(axis=1), POOLED.covariates])
    expected = regression_loglik(fit, predictors, lambda x, z: with_indicators(fit, x, z))
    assert fit.loglik == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("n_strata", [2, 3, 5])
def test_strata_are_groups_by_response_rate(n_strata):
    data = replace(POOLED, covariates=None)
    fit = irtcore.fit(data, "strata", n_strata=n_strata)
    assert 1 < len(fit.strata) <= n_strata
    below = np.array([data.weights[rate >= RATES].sum() for rate in RATES]) / data.weights.sum()
    stratum = np.searchsorted(fit.strata["share"].cumsum(), below - 1e-9)
    np.testing.assert_allclose(np.bincount(stratum, data.weights) / data.weights.sum(), fit.strata["share"])

    by_hand = irtcore.fit(replace(data, groups=pd.Categorical(stratum)), "ignore")
    assert fit.loglik == pytest.approx(by_hand.loglik, abs=0.01)
    assert fit.n_parameters == by_hand.n_parameters
    (means, sds), shares = by_hand.groups.to_numpy().T, fit.strata["share"].to_numpy()
    np.testing.assert_allclose(fit.strata["mean"], means - shares @ means, atol=0.01)
    assert fit.covariance.iloc[0, 0] == pytest.approx(
        shares @ (sds**2 + (means - shares @ means) ** 2), abs=0.01
    )


def check_forms(fits, n_parameters, n_nodes, tolerance):
    for fit in fits:
        assert fit.n_parameters == n_parameters
        assert fit.loglik == pytest.approx(fits[0].loglik, abs=1e-6)
        abilities = list(fit.abilities)
        np.testing.assert_allclose(fit.scores()[abilities], fits[0].scores()[abilities], atol=1e-6)
    n = len(abilities)
    for fit in fits[1:]:
        assert fit.loadings.iloc[len(fit.items) :, :n].to_numpy().all()
        check(
            fit,
            lambda persons, z, fit=fit: with_indicators(fit, fit.data.values[persons], z),
            n_nodes,
            tolerance,
        )
    np.testing.assert_allclose(fits[2].covariance.iloc[:n, n:], 0, atol=1e-9)


def test_the_three_forms_are_one_model_on_example_a():
    fits = [fit_for(f"{form}/equal") for form in FORMS]
    check_forms(fits, 63, 61, 0.05)
    between, difference = fits[0].scores(), fits[1].scores()
    np.testing.assert_allclose(
        difference["propensity"], between["propensity"] - between["ability"], atol=1e-6
    )
    relaxed = irtcore.fit(responses("omissions"), "within-relaxed")
    assert relaxed.n_parameters == 92
    assert relaxed.loglik > fits[0].loglik


@pytest.mark.long
def test_the_three_forms_are_one_model_on_example_c():
    design = MISSING_PRESETS["example-c"].design
    sample = design.replace(n_persons=400).simulate(1)
    check_forms([irtcore.fit(sample, form, **design.fit_options) for form in FORMS], 34, 13, 0.1)


def test_an_item_that_nobody_omitted_has_no_indicator_and_no_omission_category():
    data = MissingDesign(n_persons=400, n_items=6, missing=0.3).simulate(1).responses
    data = replace(data, values=np.column_stack([data.complete[:, 0], data.values[:, 1:]]))
    assert list(irtcore.fit(data, "between").indicators.index) == list(data.items[1:])
    assert irtcore.fit(data, "omission-category").n_parameters == 2 + 5 * 4


def test_persons_who_answered_nothing_are_no_stratum_of_their_own():
    data = irtcore.MissingDesign(n_persons=600, n_items=5, missing=0.75, threshold_sd=0).simulate(1).responses
    silent = (data.values < 0).all(axis=1).mean()
    fit = irtcore.fit(data, "strata")
    assert silent > 0.3
    assert fit.converged
    assert fit.strata["share"].iloc[0] > silent + 0.1
