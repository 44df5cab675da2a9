"""Fits of messy data, held to the values of plain quadrature on a wide and dense grid."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import irtcore
from irtcore import CATALOGUE, StyleDesign
from irtcore.engine import refinement
from tests.engine.messy import IN_TWO_DIMENSIONS, messy_case
from tests.engine.quadrature import TOLERANCES, errors_of

CASES = Path(__file__).parents[1] / "cases"


def fit_case(name, model, **coding):
    fit = irtcore.fit(irtcore.read_responses(CASES / f"{name}.csv", **coding), model)
    assert fit.converged
    assert not fit.notes
    return fit


def assert_first_score(fit, dimension, eap, error):
    assert fit.scores()[dimension].iloc[0] == pytest.approx(eap, abs=0.02)
    assert fit.scores()[f"{dimension}_se"].iloc[0] == pytest.approx(error, rel=0.05)


@pytest.mark.parametrize("name", IN_TWO_DIMENSIONS)
def test_every_model_on_messy_data(name):
    kinds, data, options = messy_case(CATALOGUE[name], seed=1)
    fit = irtcore.fit(data, name, **options)
    assert fit.converged
    assert np.less(errors := errors_of(fit), TOLERANCES).all(), (kinds, errors)


@pytest.mark.parametrize(
    ("name", "guessing"), [("ignore", "estimated"), ("incorrect", 0.2), ("between", "estimated")]
)
def test_guessing_on_messy_data(name, guessing):
    kinds, data, options = messy_case(CATALOGUE[name], seed=1)
    fit = irtcore.fit(data, name, guessing=guessing, **options)
    assert fit.converged
    assert np.less(errors := errors_of(fit), TOLERANCES).all(), (kinds, errors)


def test_a_straight_liner():
    fit = fit_case("straightliner", "pcm")
    assert fit.loglik == pytest.approx(-12370.160, abs=0.05)
    assert fit.groups["sd"].iloc[0] == pytest.approx(0.591, abs=0.01)
    assert_first_score(fit, "trait", -4.185, 0.273)
    assert np.count_nonzero(fit.estimate.likelihood.plan.rungs) == 1


def test_a_person_who_gives_up():
    fit = fit_case("gives_up", "between", omitted=[9])
    assert fit.loglik == pytest.approx(-32246.660, abs=0.05)
    assert fit.groups_on("propensity")["sd"].iloc[0] == pytest.approx(0.547, abs=0.01)
    assert_first_score(fit, "propensity", -3.507, 0.276)


def test_rare_symptoms():
    fit = fit_case("rare_symptoms", "pcm", kind="rating")
    assert fit.loglik == pytest.approx(-5587.049, abs=0.05)
    assert fit.groups["sd"].iloc[0] == pytest.approx(2.612, abs=0.01)
    assert fit.group_errors["sd"].iloc[0] == pytest.approx(0.108, rel=0.05)


def test_patients_far_from_the_community():
    fit = irtcore.fit(irtcore.read_responses(CASES / "patients.csv", kind="rating", group="sample"), "pcm")
    assert fit.converged
    assert not fit.at_boundary
    assert fit.loglik == pytest.approx(-3898.317, abs=0.05)
    np.testing.assert_allclose(fit.groups, [[0, 1.851], [8.204, 2.029]], atol=0.01)


def test_few_who_omit_much():
    fit = fit_case("few_omit_much", "mislevy-wu", omitted=[9], scales={"a": "a*", "b": "b*"})
    assert fit.loglik == pytest.approx(-16939.0, abs=0.7)
    assert fit.groups_on("propensity")["sd"].iloc[0] == pytest.approx(3.51, abs=0.1)
    assert fit.dependence == pytest.approx(-1.18, abs=0.05)


def test_clinical_scales_in_either_order():
    one, other = (
        fit_case("clinical_scales", "gpcm", kind="rating", scales={scale: f"{scale}*" for scale in order})
        for order in ("abcde", "edcba")
    )
    assert one.loglik == pytest.approx(other.loglik, abs=0.05)
    np.testing.assert_allclose(one.items, other.items, atol=0.01)


@pytest.mark.parametrize("model", ["pcm", "mpcm"])
def test_new_persons_far_outside_the_fitted_sample(model):
    data = irtcore.read_responses(CASES / "straightliner.csv")
    others = data.values[1:].copy()
    np.fill_diagonal(others, 0)  # Without the straight-liner, some items would lack their lowest category.
    fit = irtcore.fit(replace(data, values=others, ids=None), model)
    new = replace(data, values=np.int8([[0] * 40, [4] * 40, [0, 4] * 20, [2] * 40]), ids=None)
    scores, covariance = fit.scores(data=new), fit.covariance.to_numpy()
    assert scores["trait"].iloc[0] < -5.5 * np.sqrt(covariance[0, 0])

    axes = [np.linspace(-14, 14, 201)] * len(covariance)
    u = np.reshape(np.meshgrid(*axes), (len(axes), -1))
    z, k = np.linalg.cholesky(covariance) @ u, np.arange(5)
    weights = np.column_stack([k, k % 4 == 0])[:, : len(z)]
    steps = np.cumulative_sum(fit.items.filter(like="threshold").to_numpy(), axis=1, include_initial=True)
    normalisers = np.log(np.exp(-steps) @ np.exp(weights @ z)).sum(axis=0)
    logs = weights[new.values].sum(axis=1) @ z - normalisers - (u**2).sum(axis=0) / 2
    mass = np.exp(logs - logs.max(axis=1, keepdims=True))
    mass /= mass.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(scores[list(fit.dimensions)], mass @ z.T, atol=0.02)
    np.testing.assert_allclose(
        scores.filter(like="_se"), np.sqrt(mass @ z.T**2 - (mass @ z.T) ** 2), rtol=0.05
    )


def test_a_fit_that_cannot_be_refined_says_how_far_off_it_may_be(monkeypatch):
    monkeypatch.setattr(refinement, "_FINEST_GRID", 0)
    fit = irtcore.fit(irtcore.read_responses(CASES / "rare_symptoms.csv", kind="rating"), "pcm")
    doubts = fit.estimate.doubts
    assert f"up to {doubts.loglik:.2f} in the log-likelihood" in " ".join(fit.notes)
    assert doubts.loglik > errors_of(fit).loglik
    assert doubts.estimates > abs(fit.groups["sd"].iloc[0] - 2.612) / 3 > 0.01


def test_clean_data_need_no_refinement():
    plan = irtcore.fit(StyleDesign(n_persons=300).simulate(1), "mpcm").estimate.likelihood.plan
    assert not plan.rungs.any()
    assert not plan.fineness.any()


@pytest.mark.parametrize("work", ["loglik", "eap", "map", "wml", "plausible"])
def test_every_pass_can_be_cancelled(work):
    data = irtcore.read_responses(CASES / "straightliner.csv")
    fit = irtcore.fit(data, "pcm")

    def stop():
        raise irtcore.Cancelled

    with irtcore.cancellable(stop), pytest.raises(irtcore.Cancelled):
        if work == "loglik":
            fit.estimate.likelihood.value(fit.estimate.free)
        elif work == "plausible":
            fit.plausible_values()
        else:
            fit.scores(work, data=data if work == "eap" else None)


@pytest.mark.parametrize("name", ["pcm", "gpcm", "grm"])
def test_skipping_on_messy_data(name):
    kinds, data, options = messy_case(CATALOGUE[name], seed=1)
    fit = irtcore.fit(data, name, omissions="between", **options)
    assert fit.converged and fit.propensities
    assert np.less(errors := errors_of(fit), TOLERANCES).all(), (kinds, errors)
