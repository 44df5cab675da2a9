"""Very long tests, and data whose maximum lies at the edge of the parameter space."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_expit, logsumexp
from scipy.stats import norm

import irtcore
from irtcore import MissingDesign
from irtcore.data.responses import OMITTED
from irtcore.engine import climbing


def test_a_test_so_long_that_likelihoods_underflow():
    data = MissingDesign(n_persons=150, n_items=1000, missing=0, difficulty_sd=0.4).simulate(1).responses
    data = replace(
        data,
        values=np.hstack([data.values, data.values[:, ::-1]]),
        items=tuple(f"i{number}" for number in range(2000)),
        categories=data.categories * 2,
        complete=None,
    )
    fit = irtcore.fit(data, "ignore")
    assert fit.converged
    z, step = np.linspace(-6, 6, 601, retstep=True)
    logits = z - fit.items[["difficulty"]].to_numpy()
    joint = data.values @ log_expit(logits) + (1 - data.values) @ log_expit(-logits)
    assert np.median(joint.max(axis=1)) < np.log(np.finfo(float).tiny)
    joint += norm.logpdf(z, scale=fit.groups["sd"].iloc[0]) + np.log(step)
    marginal = logsumexp(joint, axis=1, keepdims=True)
    assert fit.loglik == pytest.approx(marginal.sum(), abs=0.05)
    np.testing.assert_allclose(fit.scores()["ability"], np.exp(joint - marginal) @ z, atol=0.01)


def test_a_long_test_in_two_dimensions():
    sample = MissingDesign(n_persons=400, n_items=300, correlation=0.6, missing=0.3).simulate(1)
    fit = irtcore.fit(sample, "between")
    assert fit.converged
    np.testing.assert_allclose(fit.covariance, sample.persons[["ability", "propensity"]].cov(), atol=0.04)


@pytest.mark.parametrize("model", ["between", "mislevy-wu"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_perfect_correlation(sign, model):
    """Omissions copy the answers to other items, so the two agree beyond what any ρ explains."""
    data = MissingDesign(n_persons=600, n_items=8, missing=0, difficulty_sd=0.5).simulate(1).responses
    values = data.values.copy()
    values[np.roll(values, 1, axis=1) == (sign < 0)] = OMITTED
    values[:, ::2] = data.values[:, ::2]
    fit = irtcore.fit(
        replace(data, values=values), model, **({"dependence": 0.1} if model == "mislevy-wu" else {})
    )
    assert fit.converged
    assert fit.correlation.iloc[0, 1] == pytest.approx(sign, abs=0.002)
    assert fit.at_boundary
    assert "correlations of ability and propensity are at their boundary" in repr(fit)
    for method in ("eap", "map"):
        assert np.isfinite(fit.scores(method).drop(columns="flag")).all(axis=None)


def test_a_variance_of_zero_leaves_independent_items():
    """Everyone has the same sum score, which is less spread than chance alone gives."""
    values = np.random.default_rng(1).permuted(np.tile(np.int8([0, 0, 0, 1, 1, 1, 1]), (300, 1)), axis=1)
    data = MissingDesign(n_persons=300, n_items=7).simulate(1).responses
    fit, shares = irtcore.fit(replace(data, values=values), "ignore"), values.mean(axis=0)
    assert fit.converged
    assert "variance of ability is about 0" in " ".join(fit.notes)
    assert fit.loglik == pytest.approx(
        300 * (shares @ np.log(shares) + (1 - shares) @ np.log(1 - shares)), abs=0.001
    )
    np.testing.assert_allclose(fit.items["difficulty"], np.log(1 / shares - 1), atol=0.005)
    np.testing.assert_allclose(
        fit.item_errors["difficulty"], (300 * shares * (1 - shares)) ** -0.5, rtol=0.02
    )


def test_slopes_that_run_away_stop_and_are_named():
    data = MissingDesign(n_persons=500, n_items=8, missing=0).simulate(1).responses
    values = data.values.copy()
    values[:, 4] = values[:, 3]
    fit = irtcore.fit(replace(data, values=values), "ignore", slopes="free")
    assert fit.converged
    assert fit.at_boundary
    assert f"slope of {data.items[3]} and {data.items[4]} ran to its limit" in " ".join(fit.notes)
    assert fit.items["discrimination"].max() < 10


def test_a_fit_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(climbing, "_LEGS", (1, 1))
    fit = irtcore.fit(MissingDesign(n_persons=300, n_items=8).simulate(1), "between", slopes="free")
    assert not fit.converged
    assert "did not converge" in repr(fit)
