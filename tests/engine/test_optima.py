"""Where the likelihood has several maxima, the highest is found from any start and in any order."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_expit

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.engine.estimation import estimate

CASES = Path(__file__).parents[1] / "cases"


def two_scales_as_one(first_slope, seed=1):
    """Seven items measure one trait, and four others, more sharply, a second."""
    rng, k = np.random.default_rng(seed), np.arange(4)
    traits = np.repeat(rng.normal(size=(500, 2)) * [first_slope, 2.2], [7, 4], axis=1)
    values = (traits[..., None] * k - 0.5 * (k - 1.5) ** 2 + rng.gumbel(size=(500, 11, 4))).argmax(axis=2)
    return irtcore.read_responses(pd.DataFrame(values).add_prefix("q"), kind="rating")


def shuffled(data):
    rng = np.random.default_rng(2)
    rows, columns = rng.permutation(data.n_persons), rng.permutation(data.n_items)
    items = tuple(data.items[column] for column in columns)
    return replace(data, values=data.values[rows][:, columns], items=items)


@pytest.mark.parametrize("first_slope", [0.95, 1.1, 1.6])
def test_two_scales_fitted_as_one(first_slope):
    data = two_scales_as_one(first_slope)
    fit = irtcore.fit(data, "gpcm")
    structure, observations = fit.specification.structure, fit.specification.observations
    mapping, maxima = structure.parameters, []
    slopes = np.unique(mapping.first[mapping.slot < np.prod(mapping.shapes[0])]) - 1
    for leading in (np.arange(11) < 7, np.arange(11) >= 7):
        start = mapping.start.copy()
        start[slopes] = leading
        maxima.append(estimate(structure, observations, [start]).loglik)
    assert np.ptp(maxima) > 5
    assert fit.loglik == pytest.approx(max(maxima), abs=0.01)
    assert "several maxima" in " ".join(fit.notes)

    earlier = irtcore.fit(two_scales_as_one(2.3 - first_slope), "gpcm")
    for other in (irtcore.fit(data, "gpcm", start=earlier), irtcore.fit(shuffled(data), "gpcm")):
        np.testing.assert_allclose(
            other.items["discrimination"][fit.items.index], fit.items["discrimination"], atol=0.01
        )


def test_one_scale_needs_one_start():
    data = StyleDesign(model="gpcm", n_persons=500).simulate(1)
    fit = irtcore.fit(data, "gpcm")
    assert fit.estimate.n_evaluations < 15
    assert irtcore.fit(data, "gpcm", start=fit).estimate.n_evaluations < 3


def test_three_classes():
    data = irtcore.read_responses(CASES / "three_classes.csv", reverse=["q03", "q06", "q09", "q12"])
    fit = irtcore.fit(data, "mixture", n_classes=3, seed=2)
    assert fit.loglik > -6276.24 - 0.05
    assert fit.estimate.n_starts > 2 * fit.estimate.n_starts_at_best

    one, other = (irtcore.fit(each, "mixture", n_classes=3, n_starts=3) for each in (data, shuffled(data)))
    assert one.loglik == pytest.approx(other.loglik, abs=0.05)
    assert one.estimate.n_starts == 3


@pytest.mark.parametrize("model", ["ignore", "between"])
def test_warms_estimate_is_the_highest_peak_with_steep_items(model):
    data = MissingDesign(n_persons=400, n_items=8, missing=0.2).simulate(1).responses
    slopes, difficulties = np.array([6, 1, 5, 0.7, 7, 1.2, 4, 0.8]), np.linspace(-2, 2, 8)
    bank = pd.DataFrame(
        {"discrimination": slopes, "difficulty": difficulties}, pd.Index(data.items, name="item")
    )
    answered = (data.values >= 0).any(axis=1)
    found = irtcore.fit(data, model, fixed_items=bank).scores("wml")["ability"].to_numpy()[answered]

    def height(z):
        logits, values = slopes * (z[..., None] - difficulties), data.values[answered]
        loglik = ((values == 1) * log_expit(logits) + (values == 0) * log_expit(-logits)).sum(axis=-1)
        return loglik + np.log(((values >= 0) * slopes**2 * expit(logits) * expit(-logits)).sum(axis=-1)) / 2

    curves = height(np.linspace(-6, 6, 601)[:, None])
    n_peaks = ((curves[1:-1] > curves[:-2]) & (curves[1:-1] > curves[2:])).sum(axis=0)
    assert (n_peaks > 1).mean() > 0.3
    assert (height(found) > curves.max(axis=0) - 1e-4).all()
