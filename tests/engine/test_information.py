"""The closed form of the information and of the persons' scores, against differences."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import irtcore
from irtcore import RATING_MODELS, MissingDesign, StyleDesign
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.engine import batching, chunks, precision
from irtcore.engine.information import observed_information
from irtcore.engine.likelihood import Likelihood
from irtcore.models.catalogue import CATALOGUE
from tests.models.samples import MIXED


@cache
def fitted(model):
    if model not in RATING_MODELS:
        return irtcore.fit(
            MIXED, model, slopes="free" if model in ("joint", "mislevy-wu", "strata") else None
        )
    n_categories = 3 if "random-threshold" in model or model == "category-preference" else 5
    design = StyleDesign(
        model=model,
        n_persons=300,
        items_per_trait=8,
        n_categories=n_categories,
        reversed_share=0.5,
        trait_gap=0.4,
    )
    options = {"n_starts": 1} if "n_starts" in CATALOGUE[model].all_options else {}
    return irtcore.fit(design.simulate(1), model, **options)


def assert_agrees_with_differences(fit):
    free, rng = fit.estimate.free, np.random.default_rng(0)
    likelihood = Likelihood(fit.specification.structure, fit.specification.observations, free, merge=False)
    scores = np.zeros((len(free), fit.data.n_persons))
    information = observed_information(
        likelihood, free, lambda persons, rows, values: np.add.at(scores, np.ix_(rows, persons), values)
    )
    likelihood, scale = likelihood.fork(frozen=True), (abs(information.diagonal()) + 1) ** -0.5
    for _ in range(2):
        step = 1e-3 * scale * rng.standard_normal(len(free))
        up, down = (likelihood.value_and_gradient(free + move)[1] for move in (step, -step))
        np.testing.assert_allclose(1e3 * scale * (information @ step), 500 * scale * (down - up), atol=0.02)
    up, down = (likelihood.person_values(free + move) for move in (step, -step))
    expected = 500 * (up - down) * fit.specification.observations.weights
    np.testing.assert_allclose(1e3 * step @ scores, expected, atol=0.02 * abs(expected).max())


@pytest.mark.parametrize("model", CATALOGUE)
def test_every_model(model):
    assert_agrees_with_differences(fitted(model))


@pytest.mark.parametrize("model", ["ignore", "partial", "between", "mislevy-wu"])
def test_guessing(model):
    assert_agrees_with_differences(irtcore.fit(MIXED, model, slopes="free", guessing="estimated"))


def test_a_sparse_bank_whose_batches_have_different_items(monkeypatch):
    monkeypatch.setattr(chunks, "_SPARSE_SHARE", 0.2)
    data = MissingDesign(n_persons=600, n_items=120, missing=0.1, difficulty_sd=0.4).simulate(1).responses
    given = np.random.default_rng(1).random(data.values.shape) < 0.12
    sparse = replace(data, values=np.where(given, data.values, np.int8(NOT_ADMINISTERED)), complete=None)
    fit = irtcore.fit(sparse, "ignore")
    assert fit.estimate.likelihood.chunks.by_population[0][0].is_sparse
    assert_agrees_with_differences(fit)


@pytest.mark.parametrize("model", ["joint", "mislevy-wu", "strata", "constrained-mixture", "mpcm"])
def test_persons_taken_singly_give_the_same_information(model, monkeypatch):
    estimate, found = fitted(model).estimate, []
    for cost in (1e12, -1e9):
        monkeypatch.setattr(batching, "_PER_SINGLE_PERSON", cost)
        found.append(observed_information(estimate.likelihood, estimate.free))
    scale = (abs(found[0].diagonal()) + 1) ** -0.5
    assert not np.array_equal(*found)
    np.testing.assert_allclose(*(scale * each * scale[:, None] for each in found), atol=1e-4)


@pytest.mark.parametrize("model", ["mislevy-wu", "strata", "irtree", "constrained-mixture", "gnrm"])
def test_moving_all_items_or_groups_at_once_changes_no_error(model):
    fit = fitted(model)

    def items(solution):
        return np.column_stack(list(fit._item_columns(solution).values()))

    np.testing.assert_allclose(fit.item_errors, fit.sampling.estimates(items).errors, rtol=1e-4, atol=1e-7)
    means = fit.sampling.estimates(lambda solution: solution.marginals.means[:, 0])
    np.testing.assert_allclose(fit.group_errors["mean"], means.errors, rtol=1e-4, atol=1e-7)


def test_a_slope_at_its_limit_has_no_error():
    data = MissingDesign(n_persons=400, n_items=8, missing=0).simulate(1).responses
    values = data.values.copy()
    values[:, 1] = values[:, 2] = values[:, 0]
    fit = irtcore.fit(replace(data, values=values, complete=None), "ignore", slopes="free")
    held = fit.items["discrimination"] > 8
    assert held.sum() == 3
    assert fit.item_errors["discrimination"].isna().equals(held)
    # Three copies of one answer are a cut on the ability, whose place is as sure as a normal quantile.
    share = values[:, 0].mean()
    density = np.exp(-(fit.items["difficulty"].iloc[0] ** 2) / 2) / np.sqrt(2 * np.pi)
    expected = np.sqrt(share * (1 - share) / 400) / density
    np.testing.assert_allclose(fit.item_errors["difficulty"][held], expected, rtol=0.1)


@pytest.mark.parametrize(
    ("model", "options"),
    [("mpcm", {}), ("gnrm", {}), ("irtree", {}), ("gpcm", {"omissions": "between"}), ("between", {})],
)
def test_only_flat_directions_are_constrained(model, options):
    """Fixed items take away some of the free origins and units, and those must then stay unconstrained."""
    data = replace(MIXED, weights=None)
    if model in RATING_MODELS:
        data = StyleDesign(n_persons=300, items_per_trait=6, trait_gap=0.4, skipped=0.15).simulate(1)
    fit = irtcore.fit(data, model, fixed_items=irtcore.fit(data, model, **options).items.iloc[:3], **options)
    information = observed_information(fit.estimate.likelihood, fit.estimate.free)
    curvatures, axes = np.linalg.eigh(information)
    kept = slice(len(curvatures) - fit.n_parameters, None)
    unconstrained = replace(fit)
    unconstrained.sampling._roots.append((axes[:, kept] / np.sqrt(curvatures[kept])).T)
    np.testing.assert_allclose(fit.item_errors, unconstrained.item_errors, rtol=0.02, atol=1e-4)
    for name in fit.dimensions:
        np.testing.assert_allclose(
            fit.group_errors_on(name), unconstrained.group_errors_on(name), rtol=0.02, atol=1e-4
        )


@pytest.mark.parametrize("model", ["omission-category", "between"])
def test_a_large_information_inverted_in_single_precision(model, monkeypatch):
    data = irtcore.MissingDesign(n_persons=1000, n_items=20, missing=0.2).simulate(1).responses
    in_double = irtcore.fit(data, model, slopes="free").item_errors
    monkeypatch.setattr(precision, "_MANY_PARAMETERS", 0)
    in_single = irtcore.fit(data, model, slopes="free").item_errors
    assert not in_single.equals(in_double)
    np.testing.assert_allclose(in_single, in_double, rtol=1e-4)
