"""Each check against R's, and against its definition worked out another way."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import irtcore
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED
from irtcore.engine.likelihood import Likelihood
from tests.checks.references import STORED, TOLERANCES, gaps
from tests.checks.samples import PLANTED, answers, ratings


@pytest.mark.parametrize("key", STORED)
def test_checks_agree_with_r(key):
    assert {name: gap for name, gap in gaps(key).items() if not gap <= TOLERANCES[name]} == {}


def first_items(data, n):
    kept = {"values": data.values[:, :n], "items": data.items[:n], "categories": data.categories[:n]}
    return replace(data, groups=None, complete=None, **kept)


def c2_over_all_patterns(fit, modelled):
    """Return C2 and its df from the likelihood of every pattern that each booklet allows."""
    data, specification, free = fit.data, fit.specification, fit.estimate.free
    outcomes = [*range(data.n_categories.max()), *[OMITTED] * modelled]

    def margins(x):
        pairs = list(combinations(x.T, 2))
        shares = [(column, k) for column in x.T for k in range(1, data.n_categories.max())]
        values = [column == k for column, k in shares] + [a * b for a, b in pairs]
        present = [column >= 0 for column, _ in shares] + [(a >= 0) & (b >= 0) for a, b in pairs]
        return np.multiply(values, present, dtype=float), np.array(present, float)

    covariance = slopes = residuals = 0
    for absent in np.unique(data.values == NOT_ADMINISTERED, axis=0):
        patterns = np.array([*product(*([NOT_ADMINISTERED] if no else outcomes for no in absent))], np.int8)
        observations = specification.coding.observe(replace(data, values=patterns))
        likelihood = Likelihood(specification.structure, observations, free, merge=False).fork(frozen=True)
        chances, (values, present) = np.exp(likelihood.person_values(free)), margins(patterns)
        assert chances.sum() == pytest.approx(1, abs=1e-3)
        means = (values @ chances / (present @ chances).clip(1e-300))[:, None]
        own = margins(data.values[((data.values == NOT_ADMINISTERED) == absent).all(axis=1)])
        n, centred = own[0].shape[1], values - means * present
        steps = 1e-5 * np.eye(len(free))
        moved = np.array([np.exp(likelihood.person_values(free + step)) - chances for step in steps]) / 1e-5
        covariance += n * (centred * chances) @ centred.T
        slopes += n * centred @ moved.T
        residuals += (own[0] - means * own[1]).sum(axis=1)
    used = covariance.diagonal() > 0
    root = np.linalg.cholesky(covariance[used][:, used])
    axes = np.linalg.svd(np.linalg.solve(root, slopes[used]))[0]
    left = np.linalg.solve(root, residuals[used]) @ axes[:, fit.n_parameters :]
    return left @ left, len(left)


@pytest.mark.parametrize(
    ("model", "options", "made"),
    [
        ("ignore", {"slopes": "free"}, lambda: first_items(answers(1, booklets=True), 12)),
        ("ignore", {"slopes": "free", "guessing": 0.2}, lambda: first_items(answers(1, guessing=0.2), 7)),
        ("unidimensional", {}, lambda: first_items(answers(1, omitting="propensity"), 6)),
        ("mpcm", {}, lambda: first_items(ratings(1, "mpcm", n_categories=3), 5)),
        ("irtree", {}, lambda: first_items(ratings(1, "irtree", n_categories=3), 5)),
        ("graded-dispersion", {}, lambda: first_items(ratings(1, "graded-dispersion", n_categories=3), 6)),
    ],
)
def test_c2_is_that_of_all_response_patterns(model, options, made):
    fit = irtcore.fit(made(), model, **options)
    c2, df = c2_over_all_patterns(fit, fit.model.has_indicators if model in irtcore.TREATMENTS else False)
    assert fit.model_fit()["df"] == df
    assert fit.model_fit()["c2"] == pytest.approx(c2, rel=0.01)


def test_weighted_residuals_in_two_dimensions_are_those_of_a_dense_grid():
    data = replace(
        answers(2, 400, omitting="propensity", booklets=True, weighted=True, slope=0.3), groups=None
    )
    fit, x = irtcore.fit(data, "between"), data.values
    z = np.array([*product(np.linspace(-6, 6, 61), repeat=2)])
    right = expit(z[:, 0] - fit.items["difficulty"].to_numpy()[:, None])
    answering = expit(z[:, 1] - fit.indicators.iloc[:, 0].to_numpy()[:, None])
    logs = (x == 1) @ np.log(right) + (x == 0) @ np.log1p(-right)
    logs += (x >= 0) @ np.log(answering) + (x == OMITTED) @ np.log1p(-answering)
    posterior = np.exp(logs - np.vecdot(z @ np.linalg.inv(fit.covariance), z) / 2)
    posterior /= posterior.sum(axis=1, keepdims=True)
    weights, variance = data.weights[:, None] * (x >= 0), right * (1 - right)

    def total(if_right, if_wrong):
        return (weights * np.where(x == 1, posterior @ if_right.T, posterior @ if_wrong.T)).sum(axis=0)

    found = fit.item_fit()
    assert found["infit"].to_numpy() == pytest.approx(
        total((1 - right) ** 2, right**2) / total(variance, variance), abs=0.001
    )
    assert found["outfit"].to_numpy() == pytest.approx(
        total((1 - right) / right, right / (1 - right)) / weights.sum(axis=0), abs=0.003
    )
    margin = posterior.reshape(-1, 61, 61).sum(axis=2)
    observed = (weights * (x == 1)).T @ margin / (weights.T @ margin)
    squares = (observed - right[:, ::61]) ** 2 @ (data.weights @ margin) / data.weights.sum()
    assert found["rmsd"].to_numpy() == pytest.approx(np.sqrt(squares), abs=0.002)
    both = (x[:, [0, 4]] >= 0).all(axis=1)
    covariance = np.cov((x - posterior @ right.T)[both][:, [0, 4]].T, aweights=data.weights[both])
    q3 = covariance[0, 1] / np.sqrt(covariance.diagonal().prod())
    assert fit.q3().loc[("q01", "q05"), ["q3", "n"]].tolist() == pytest.approx([q3, both.sum()], abs=0.001)
    curve = fit.checks.curves.loc["all", PLANTED]
    assert curve["observed"].mean() == pytest.approx(np.average(x[:, 4], weights=weights[:, 4]))
    on_the_curve = expit(curve["ability"] - fit.items.at[PLANTED, "difficulty"])
    assert curve["fitted"].tolist() == pytest.approx(on_the_curve.tolist(), abs=0.01)
    assert np.ptp(curve["observed"]) < 0.8 * np.ptp(curve["fitted"])


def split(data, item):
    """Give the second group its own column of an item."""
    column, second = data.values[:, item], data.groups.codes == 1
    values = np.column_stack([data.values, np.where(second, column, NOT_ADMINISTERED)]).astype(np.int8)
    values[second, item] = NOT_ADMINISTERED
    reverse = data.reverse | ({"copy"} if data.items[item] in data.reverse else set())
    longer = {"items": (*data.items, "copy"), "categories": (*data.categories, data.categories[item])}
    return replace(data, values=values, reverse=reverse, complete=None, **longer)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("incorrect", {"slopes": "free", "guessing": 0.1}),
        ("omission-category", {}),
        ("latent-regression", {}),
        ("mpcm", {}),
        ("graded-dispersion", {}),
        ("irtree", {}),
    ],
)
def test_dif_is_the_gain_of_giving_each_group_its_own_column(model, options):
    data = (
        answers(3, 600, omitting="propensity", dif=0.7) if model in irtcore.TREATMENTS else ratings(3, model)
    )
    same, freed = (irtcore.fit(each, model, **options) for each in (data, split(data, 4)))
    [found] = irtcore.dif(same, data.items[4]).to_dict("records")
    assert found["statistic"] == pytest.approx(2 * (freed.loglik - same.loglik), abs=0.1)
    assert found["df"] == freed.n_parameters - same.n_parameters
    change = irtcore.compare_groups({"same": same, "freed": freed}).differences.loc["freed", "difference"]
    assert [found["change_a"], found["change_b"]] == pytest.approx(change.tolist(), abs=0.001)
    assert found["gap_change"] == pytest.approx(np.ptp(change), abs=0.001)
    harder = freed.items.at["copy", "difficulty"] - freed.items["difficulty"].iloc[4]
    if data.items[4] not in data.reverse:
        assert found["hardest_for"] == "ab"[int(harder > 0)]
    assert found["difficulty_range"] == pytest.approx(abs(harder), abs=0.01)


def test_a_fixed_item_is_freed_from_its_bank():
    data = answers(4, dif=0.8)
    bank = pd.DataFrame({"item": data.items, "difficulty": 1.3 * np.cos(2.4 * np.arange(12))})
    same, freed = (irtcore.fit(each, "ignore", fixed_items=bank) for each in (data, split(data, 4)))
    found = irtcore.dif(same, PLANTED).iloc[0]
    assert (found["statistic"], found["df"]) == pytest.approx((2 * (freed.loglik - same.loglik), 1), abs=0.05)
