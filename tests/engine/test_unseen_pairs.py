"""Rectangles of pairs against the whole array, which other tests hold to plain quadrature."""

import numpy as np
import pytest

import irtcore
from irtcore.engine import unseen_pairs
from irtcore.engine.integrals import integrate


@pytest.mark.parametrize(("correlation", "dependence"), [(0.3, 10.0), (0.7, -2.0)])
def test_rectangles_lose_only_what_rounding_does(monkeypatch, correlation, dependence):
    design = irtcore.MissingDesign(
        n_persons=400, n_items=30, correlation=correlation, discrimination_mean=2.0, propensity_gap=-2.0
    )
    fit = irtcore.fit(design.simulate(1), "mislevy-wu", dependence=dependence)
    likelihood, free = fit.estimate.likelihood, fit.estimate.free + 0.05

    def integrated(pairs_in_a_window):
        monkeypatch.setattr(unseen_pairs, "_PAIRS_IN_A_WINDOW", pairs_in_a_window)
        values = likelihood.structure.parameters.values(free)
        kept = [(visit.posteriors[0]._pairs.mass() > 0).mean() for visit in likelihood.fork().visits(values)]
        return (
            np.mean(kept),
            integrate(likelihood.fork(), values),
            likelihood.fork().value_and_gradient(free)[1],
        )

    (share, parts, gradient), (everything, whole, exact) = integrated(1), integrated(10**12)
    assert share < 0.5 < everything
    for found, expected in zip(parts, whole, strict=True):
        np.testing.assert_allclose(found, expected, atol=3e-5)
    np.testing.assert_allclose(gradient, exact, atol=2e-3)
