"""The standard errors of the persons' changes, against differences of scores and against refits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore.engine.checking import posterior_moments
from irtcore.fitting import score_sums
from tests.models.cluster_samples import school_sample

TEST = irtcore.MissingDesign(n_persons=200, n_items=6, n_groups=2, missing=0.25)
RATINGS = irtcore.StyleDesign(n_persons=150, items_per_trait=5, n_categories=4)


@pytest.mark.parametrize(
    ("design", "model", "options"),
    [
        (TEST, "between", {"slopes": "free"}),
        (TEST, "mislevy-wu", {"dependence": 1}),
        (TEST, "latent-regression", {}),
        (RATINGS, "constrained-mixture", {"n_starts": 1}),
        (RATINGS, "grm", {}),
    ],
)
def test_the_gradient_of_posterior_means_is_that_of_differences(design, model, options):
    fit, rng = irtcore.fit(design.simulate(1), model, **options), np.random.default_rng(0)
    likelihood, free = fit.estimate.likelihood.fork(frozen=True), fit.estimate.free
    weights, move = rng.normal(1, 1, design.n_persons), rng.normal(0, 0.003, len(free))

    def total(free):
        shares, means, _ = posterior_moments(likelihood, free)
        return weights @ np.vecdot(shares, means[..., 0])

    gradient = score_sums._gradient(likelihood, free, 0, np.bincount(likelihood.chunks.column, weights))
    expected = (total(free + move) - total(free - move)) / 2
    assert gradient @ move == pytest.approx(expected, abs=0.01 * np.linalg.norm(gradient) * 0.003)


def test_errors_are_those_of_a_jackknife_of_refits():
    def results(data):
        return irtcore.on_scale(irtcore.compare(data, ["incorrect", "ignore"]), cuts=[500], percentiles=())

    data = replace(school_sample(5, 12, 150), groups=None)
    refits = [
        results(replace(data, weights=data.weights * (data.clusters != out))).by_omission["change"]
        for out in range(12)
    ]
    errors = results(data).by_omission["change_se"]
    assert list(errors[:3]) == pytest.approx(np.sqrt(11 * pd.DataFrame(refits).var(ddof=0))[:3], rel=0.15)


def test_the_noise_of_a_small_group_does_not_lead_the_answer():
    data = school_sample(2, 60)
    groups = pd.Categorical(np.where(np.arange(600) % 50 == 1, "few", data.groups))
    found = irtcore.answer(irtcore.compare(replace(data, groups=groups), ["incorrect", "ignore"]))
    assert found.results.table.loc["ignore"]["change"].abs().idxmax() == "few"
    assert "moves most clearly" in found.findings[0] and "few" not in found.findings[0]
