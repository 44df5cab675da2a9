"""The engine's ways to one likelihood and gradient agree with each other, and with differences."""

from dataclasses import replace

import numpy as np
import pytest

from irtcore.engine import chunks
from irtcore.engine.checking import posterior_moments
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.steepness import STEEPEST, penalty, steepness
from tests.engine.cases import CASES, OnCentredNodes, specified


def differences(function, free, directions, step=1e-5):
    return np.array(
        [(function(free + step * d) - function(free - step * d)) / (2 * step) for d in directions]
    )


def check_gradient(likelihood, free, tolerance):
    """Random directions move every parameter, so a few of them find any wrong entry."""
    directions = np.random.default_rng(2).normal(size=(4, len(free)))
    gradient = likelihood.value_and_gradient(free)[1]
    mapping, prior = likelihood.structure.parameters, likelihood.structure.guessing_prior
    expected = differences(likelihood.value, free, directions)
    if prior:
        expected += differences(
            lambda at: prior.log_density(mapping.values(at), mapping.zeros()), free, directions
        )
    np.testing.assert_allclose(directions @ gradient, expected, atol=tolerance * np.linalg.norm(gradient))


@pytest.mark.parametrize("kind", [Likelihood, OnCentredNodes])
@pytest.mark.parametrize("case", CASES)
def test_the_gradient_is_the_slope_of_the_value(case, kind):
    structure, observations, free = specified(*CASES[case])
    check_gradient(kind(structure, observations, free).fork(finer=2, frozen=True), free, 1e-3)


@pytest.mark.parametrize("model", ["generalized-random-threshold", "category-preference", "irtree"])
def test_the_gradient_in_more_dimensions(model):
    structure, observations, free = specified(model, "equal")
    check_gradient(Likelihood(structure, observations, free).fork(frozen=True), free, 0.01)


def test_the_gradient_of_the_limit_on_steepness():
    structure, _, free = specified("between", "free")
    mapping, free = structure.parameters, 3 * free
    assert steepness(structure, mapping.values(free)).max() > STEEPEST
    gradient = mapping.zeros()
    assert penalty(structure, mapping.values(free), gradient) < 0
    expected = differences(
        lambda x: penalty(structure, mapping.values(x), mapping.zeros()), free, np.eye(len(free))
    )
    np.testing.assert_allclose(mapping.pull_back(free, gradient), expected, atol=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_centred_nodes_agree_with_a_grid(case):
    structure, observations, free = specified(*CASES[case])
    grid, centred = (kind(structure, observations, free) for kind in (Likelihood, OnCentredNodes))
    assert centred.fork(finer=2).value(free) == pytest.approx(grid.fork(finer=2).value(free), abs=0.02)
    for one, other in zip(posterior_moments(grid, free), posterior_moments(centred, free), strict=True):
        np.testing.assert_allclose(one, other, atol=0.02)


def assert_same(likelihood, other, free):
    (value, gradient), (expected, slope) = (
        each.fork(finer=2).value_and_gradient(free) for each in (likelihood, other)
    )
    assert value == pytest.approx(expected, abs=1e-3)
    np.testing.assert_allclose(gradient, slope, atol=1e-3)
    np.testing.assert_allclose(
        posterior_moments(likelihood, free).means, posterior_moments(other, free).means, atol=2e-3
    )


@pytest.mark.parametrize(
    ("model", "slopes"), [("ignore", "equal"), ("incorrect", "free"), ("partial", "equal"), ("pcm", "equal")]
)
def test_merging_persons_changes_nothing(model, slopes):
    structure, observations, free = specified(model, slopes)
    merged, apart = (Likelihood(structure, observations, free, merge=merge) for merge in (True, False))
    assert merged.chunks.column.max() < apart.chunks.column.max()
    assert_same(merged, apart, free)


@pytest.mark.parametrize("case", CASES)
def test_cutting_persons_into_chunks_changes_nothing(case, monkeypatch):
    structure, observations, free = specified(*CASES[case])
    whole = Likelihood(structure, observations, free)
    monkeypatch.setattr(chunks, "_MOST_PERSONS", 45)
    pieces = Likelihood(structure, observations, free)
    assert len(pieces.chunks.by_population[0]) > 1
    assert_same(pieces, whole, free)


@pytest.mark.parametrize("kind", [Likelihood, OnCentredNodes])
@pytest.mark.parametrize("case", ["fractions", "two blocks", "guessing with unseen answers"])
def test_sparse_chunks_change_nothing(case, kind, monkeypatch):
    structure, observations, free = specified(*CASES[case])
    whole = kind(structure, observations, free)
    monkeypatch.setattr(chunks, "_MANY_ITEMS", 1)
    monkeypatch.setattr(chunks, "_SPARSE_SHARE", 2)
    sparse = kind(structure, observations, free)
    assert all(chunk.is_sparse for own in sparse.chunks.by_population for chunk in own)
    for one, other in zip(*(each.value_and_gradient(free) for each in (sparse, whole)), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize("case", ["unseen answers", "guessing with unseen answers"])
def test_unseen_answers_on_two_blocks_and_on_one(case):
    structure, observations, free = specified(*CASES[case])
    unsplit = replace(structure)
    vars(unsplit)["split"] = 0
    two, one = (Likelihood(each, observations, free) for each in (structure, unsplit))
    assert len(two.plan_grids(structure.parameters.values(free), 0)[0].lattice.sizes) == 2
    assert_same(two, one, free)
    np.testing.assert_allclose(*(posterior_moments(each, free).covariances for each in (two, one)), atol=2e-3)
