"""What the engine shares, keeps or rounds to save time gives the results of the long way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import CATALOGUE, RATING_MODELS, StyleDesign
from irtcore.engine import chunks, likelihood
from irtcore.engine.checking import check_estimates
from irtcore.engine.information import observed_information
from irtcore.engine.integrals import differences, integrate
from irtcore.engine.kernel import Kernel, Normalisers
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.parameters import slots_of
from irtcore.fitting.fitting import specify
from tests.engine.cases import CASES, RATINGS, specified
from tests.models.samples import MIXED

N_GROUPS = 6


def in_unlike_groups(model):
    """The last group has almost no variance, and the one before lies far from the others."""
    data = RATINGS if model in RATING_MODELS else MIXED
    groups = pd.Categorical([f"g{person % N_GROUPS}" for person in range(data.n_persons)])
    made = specify(CATALOGUE[model], replace(data, groups=groups), {}, None)[2]
    mapping = made.structure.parameters
    free = mapping.start + np.random.default_rng(1).normal(0, 0.1, len(mapping.start))

    def behind(slots):
        return np.setdiff1d(mapping.first[np.isin(mapping.slot, slots)], 0) - 1

    free[behind(slots_of(mapping).roots[-1])] *= 1e-4
    free[behind(slots_of(mapping).means[-2, :, 0])] += 2.5
    return made.structure, made.observations, free


@pytest.mark.parametrize("model", ["ignore", "between", "joint", "mislevy-wu", "mixture", "mpcm"])
def test_groups_on_a_shared_grid_and_on_their_own(model, monkeypatch):
    structure, observations, free = in_unlike_groups(model)
    values, together = structure.parameters.values(free), Likelihood(structure, observations, free)
    monkeypatch.setattr(likelihood, "_MOST_ON_A_GRID", 0)
    monkeypatch.setattr(chunks, "_MOST_PERSONS", 45)
    apart = Likelihood(structure, observations, free)
    met = [visit.chunk.populations for visit in together.visits(values)]
    assert max(map(len, met)) > 1
    assert all(len(own) == 1 for own in met if N_GROUPS - 1 in own)
    assert all(len(visit.chunk.populations) == 1 for visit in together.visits(values, apart=True))

    both = [each.fork(finer=2) for each in (together, apart)]
    (value, gradient), (expected, slope) = (each.value_and_gradient(free) for each in both)
    assert value == pytest.approx(expected, abs=1e-3)
    np.testing.assert_allclose(gradient, slope, atol=2e-3)
    moments = (integrate(each, values).moments(each.chunks.column) for each in both)
    for one, other in zip(*moments, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-3)
    one, other = (observed_information(each, free) for each in (together, apart))
    scale = (abs(other.diagonal()) + 1) ** -0.5
    np.testing.assert_allclose(scale * (one - other) * scale[:, None], 0, atol=0.02)


@pytest.mark.parametrize("case", ["one grid", "two blocks with covariates", "classes", "cumulative logits"])
def test_a_rough_evaluation_differs_only_by_rounding(case):
    structure, observations, free = specified(*CASES[case])
    (value, gradient), (exact, slope) = (
        Likelihood(structure, observations, free).value_and_gradient(free, rough) for rough in (True, False)
    )
    assert value != exact
    assert value == pytest.approx(exact, rel=1e-6)
    np.testing.assert_allclose(gradient, slope, atol=1e-3)


@pytest.mark.parametrize(("dtype", "reach"), [(np.float32, 15), (np.float64, 150), (np.float64, 400)])
def test_products_of_normalisers_never_overflow(dtype, reach):
    structure, _, free = specified("pcm", "equal")
    values, rng = structure.parameters.values(free), np.random.default_rng(1)
    points, mask = np.linspace(-reach, reach, 28)[None], 1.0 * (rng.random((structure.n_items, 4)) < 0.8)
    costs = Normalisers(Kernel(structure, values, 0, None), points.astype(dtype), structure.batches)
    logits = values.slopes @ points + values.intercepts[0, ..., None]
    expected = (np.logaddexp.reduce(logits, axis=1).reshape(-1, 7, 4) * mask[:, None]).sum(axis=0)
    np.testing.assert_allclose(costs.summed(mask, 7), expected, rtol=1e-5, atol=1e-5)


def test_a_check_after_a_small_move_agrees_with_a_fresh_one():
    fit = irtcore.fit(StyleDesign(n_persons=150, n_traits=2).simulate(1), "mpcm")
    earlier, structure = fit.estimate.check, fit.specification.structure
    free = fit.estimate.free + np.random.default_rng(1).uniform(-0.004, 0.004, len(fit.estimate.free))
    kept = check_estimates(earlier.likelihood, free, earlier=earlier)
    fresh = check_estimates(Likelihood(structure, fit.specification.observations, free), free)
    assert abs(differences(earlier.fine, fresh.fine)).max() > 0.005
    assert abs(differences(kept.fine, fresh.fine)).max() < 5e-4
    np.testing.assert_allclose(
        *(differences(each.coarse, each.fine)[0] for each in (kept, earlier)), atol=1e-9
    )
