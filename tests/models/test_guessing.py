"""Guessing under the treatments, against its equation written out here."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import expit

import irtcore
from irtcore import TREATMENTS, MissingDesign, ModelError
from irtcore.comparing.like_mine import design_like
from irtcore.data.responses import OMITTED
from tests.models import brute_force
from tests.models.brute_force import adjacent_categories, of_answers, thresholds
from tests.models.samples import MIXED

BINARY = [item for item, n in zip(MIXED.items, MIXED.n_categories, strict=True) if n == 2]
THREE = next(item for item in MIXED.items if item not in BINARY)
BY_ITEM = {BINARY[0]: 0.25, BINARY[1]: "estimated", BINARY[2]: "estimated"}
DESIGN = MissingDesign(
    n_items=20,
    correlation=0.5,
    missing=0.15,
    difficulty_sd=0.8,
    discrimination_mean=1.6,
    discrimination_spread=0.5,
    guessing=[0.15, 0.3, 0.25, 0] * 5,
)


def chances(items, ability):
    """(node, item, category)"""
    logits = items[["discrimination"]].to_numpy() * (ability[:, None, None] - thresholds(items))
    found = np.exp(adjacent_categories(logits))
    lucky = items["guessing"].to_numpy() * found[..., 0]
    found[..., 0] -= lucky
    found[..., 1] += lucky
    return found


def logs(probabilities):
    return np.log(probabilities.clip(1e-300))


@cache
def fitted(model):
    return irtcore.fit(MIXED, model, slopes="free", guessing=BY_ITEM, score_not_reached="ignore")


@pytest.mark.parametrize("model", ["ignore", "incorrect", "partial", "between", "mislevy-wu"])
def test_the_likelihood_is_that_of_the_equation(model):
    fit, top = fitted(model), MIXED.n_categories - 1
    assert fit.items["guessing"][BINARY[0]] == pytest.approx(0.25)
    assert list(fit.items.index[fit.items["guessing"] > 0]) == BINARY[:3]

    def conditional(persons, z, _):
        values, answers = MIXED.values[persons], chances(fit.items, z[:, 0])
        omitted = np.where(values == OMITTED, 0, -1)
        if fit.model.has_indicators:
            own = fit.indicators
            logits = own["discrimination"].to_numpy() * (z[:, 1:] - own["difficulty"].to_numpy())
            responds = expit(logits[..., None] + (fit.dependence or 0) * np.arange(3) / top[:, None])
            unseen = (answers * (1 - responds)).sum(axis=2, keepdims=True)
            return of_answers(values, logs(answers * responds)) + of_answers(omitted, logs(unseen))
        wrong, right = logs(answers[..., :1]), logs(answers[:, np.arange(len(top)), top, None])
        filled = {"ignore": 0 * wrong, "incorrect": wrong, "partial": (wrong + right) / 2}[model]
        return of_answers(values, logs(answers)) + of_answers(omitted, filled)

    assert fit.loglik == pytest.approx(brute_force.loglik(fit, conditional, 61), abs=0.05)


@pytest.mark.parametrize("model", [name for name, entry in TREATMENTS.items() if entry.allows_guessing])
def test_next_to_no_guessing_is_the_model_without(model):
    plain, lucky = irtcore.fit(MIXED, model), irtcore.fit(MIXED, model, guessing=1e-7)
    assert lucky.loglik == pytest.approx(plain.loglik, abs=0.01)
    assert lucky.n_parameters == plain.n_parameters
    np.testing.assert_allclose(lucky.items[plain.items.columns], plain.items, atol=0.005)
    for method in ("eap", "wml"):
        np.testing.assert_allclose(
            lucky.scores(method)["ability"], plain.scores(method)["ability"], atol=0.01
        )


def test_the_estimates_maximise_the_posterior():
    data = DESIGN.replace(n_persons=500, n_items=8).simulate(1).responses
    fit = irtcore.fit(data, "ignore", slopes="free", guessing="estimated", guessing_prior=(3, 9))
    assert fit.n_parameters == 24

    def posterior(change):
        items = fit.items.assign(guessing=fit.items["guessing"] + change)
        loglik = brute_force.loglik(
            fit, lambda _, z, __: of_answers(data.values, logs(chances(items, z[:, 0]))), 30
        )
        return loglik + stats.beta.logpdf(items["guessing"], 3, 9).sum()

    assert minimize_scalar(lambda change: -posterior(change), bounds=(-0.03, 0.03)).x == pytest.approx(
        0, abs=2e-4
    )


@cache
def large():
    sample = DESIGN.replace(n_persons=20_000).simulate(1)
    return sample, irtcore.fit(sample, "between", **DESIGN.fit_options)


def test_the_generator_is_recovered_and_a_test_like_it_has_its_guessing():
    sample, fit = large()
    for column in ("guessing", "difficulty", "discrimination"):
        errors = fit.item_errors[column]
        assert (abs(fit.items[column] - sample.items[column]) <= 3.5 * errors).all(), column
        assert errors.median() < 0.08
    np.testing.assert_allclose(design_like(fit).items["guessing"], fit.items["guessing"])


def test_a_true_bank_recovers_the_persons_mean_and_sd():
    sample = large()[0]
    bank = sample.items[["discrimination", "difficulty", "guessing"]]
    # On this bank's scale the persons are N(0.5, 1.2²), and its slopes are in the normal metric.
    bank = bank.assign(
        difficulty=0.5 + 1.2 * bank["difficulty"], discrimination=bank["discrimination"] / 1.2 / 1.7
    )
    fit = irtcore.fit(sample, "between", fixed_items=bank, scaling_constant=1.7, guessing="estimated")
    np.testing.assert_allclose(fit.groups.iloc[0], [0.5, 1.2], atol=0.03)
    np.testing.assert_allclose(fit.items["guessing"], bank["guessing"])


def test_point_scores_and_information_follow_their_equations():
    data = DESIGN.replace(n_persons=300, n_items=8).simulate(2).responses
    fit = irtcore.fit(data, "ignore", fixed_items=DESIGN.replace(n_items=8).items.assign(guessing=0.25))
    grid, answered = np.linspace(-14, 8, 4401), data.values >= 0
    curves = chances(fit.items, grid)
    loglik = of_answers(data.values, logs(curves))
    first = np.gradient(curves, grid, axis=0)
    by_item, third = (
        (first * each / curves).sum(axis=2) for each in (first, np.gradient(first, grid, axis=0))
    )
    np.testing.assert_allclose(fit.information(grid).T, by_item, atol=1e-4)
    np.testing.assert_allclose(fit.probabilities(grid).transpose(2, 0, 1), curves, atol=1e-9)

    information = answered @ by_item.T
    weighted = loglik + (answered @ third.T / (2 * information)).cumsum(axis=1) * 0.005
    wml, best = fit.scores("wml"), weighted.argmax(axis=1)
    np.testing.assert_allclose(wml["ability"], grid[best], atol=0.01)
    np.testing.assert_allclose(wml["ability_se"], information[np.arange(300), best] ** -0.5, rtol=0.02)

    ml, best = fit.scores("ml"), loglik.argmax(axis=1)
    expected = np.select([best == 0, best == len(grid) - 1], [-np.inf, np.inf], grid[best])
    np.testing.assert_allclose(ml["ability"], expected, atol=0.01)
    below = (best == 0) & (data.values == 1).any(axis=1)
    assert below.any()
    np.testing.assert_array_equal(ml["flag"] == "below chance", below)
    assert np.isfinite(fit.scores("ml", inward=0.3)["ability"]).all()


def test_an_omission_earns_one_over_the_number_of_options():
    by_rule = irtcore.fit(MIXED, "partial", n_options={BINARY[0]: 4, BINARY[1]: 5})
    assert by_rule.loglik == irtcore.fit(MIXED, "partial", credit={BINARY[0]: 0.25, BINARY[1]: 0.2}).loglik
    assert irtcore.fit(MIXED, "partial", n_options=4).loglik == pytest.approx(
        irtcore.fit(MIXED, "partial", credit=dict.fromkeys(BINARY, 0.25)).loglik
    )


def test_an_item_that_is_solved_less_often_than_guessed_is_named():
    values, column = MIXED.values.copy(), MIXED.items.index(BINARY[0])
    values[100:, column] = 0
    fit = irtcore.fit(replace(MIXED, values=values), "ignore", guessing=0.3)
    assert fit.converged
    assert f"Fewer persons solve {BINARY[0]}" in " ".join(fit.notes)


def test_a_comparison_says_which_model_has_no_guessing():
    models = {
        "ignore": "ignore",
        "asked": "omission-category",
        "plain": ("omission-category", {"guessing": None}),
    }
    comparison = irtcore.compare(MIXED, models, guessing="estimated")
    assert "has no guessing" in comparison.refused["asked"]
    assert "no guessing under plain" in " ".join(comparison.notes)


def test_a_study_takes_guessing(tmp_path):
    settings, biases = {"n_persons": 3000, "n_items": 10, "missing": 0, "guessing": 0.3}, []
    for name, options in {"with": {"guessing": {"I*": 0.3}}, "without": {}}.items():
        study = irtcore.Study(models=["ignore"], settings=settings, options=options, replications=2)
        irtcore.run_study(study, tmp_path / name, workers=1)
        biases.append(irtcore.read_study(tmp_path / name).fits["difficulty_bias"].mean())
    assert abs(biases[0]) < 0.1 < 0.5 < -biases[1]


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        ("omission-category", {"guessing": 0.2}, "has no guessing"),
        (
            "omission-category",
            {"fixed_items": {BINARY[0]: {"difficulty": 0, "guessing": 0.2}}},
            "has no guessing",
        ),
        ("ignore", {"guessing": 25}, "a chance from 0 to below 1"),
        ("ignore", {"guessing": "free"}, "must be 'estimated'"),
        ("ignore", {"guessing": [0.2, 0.2]}, "2 values for 8 items"),
        ("ignore", {"guessing": {THREE: 0.2}}, f"{THREE} can earn partial credit"),
        ("ignore", {"guessing": "estimated", "guessing_prior": (0.5, 2)}, "each 1 or more"),
        ("ignore", {"guessing_prior": (5, 17)}, "needs guessing"),
        ("partial", {"n_options": 1}, "whole number from 2"),
        ("partial", {"n_options": 4, "credit": 0.5}, "not both"),
    ],
)
def test_refusals(model, options, reason):
    with pytest.raises(ModelError, match=reason):
        irtcore.fit(MIXED, model, **options)
