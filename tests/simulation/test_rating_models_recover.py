import numpy as np
import pytest

import irtcore
from irtcore import RATING_MODELS, StyleDesign
from irtcore.results.recovery import recovery


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(name, marks=[pytest.mark.long] * (name == "generalized-random-threshold"))
        for name in RATING_MODELS
    ],
)
def test_each_model_recovers_its_own_generator(model):
    entry = RATING_MODELS[model]
    # One dimension for each threshold is slow, and four categories show as much as five.
    n_categories = 4 if entry.shifts in ("threshold", "preference") else 5
    design = StyleDesign(
        model=model,
        n_persons=6000,
        n_categories=n_categories,
        style_correlation=0.3,
        location=-0.3,
        missing=0.05,
    )
    if entry.style_distribution.startswith("levels"):
        # Weak levels are hard to tell from a normal style, and their shares are then vague.
        design = design.replace(style_sd=2)
    sample = design.simulate(1)
    fit = irtcore.fit(sample, model, **design.fit_options)
    assert fit.converged

    for column in fit.items.columns.intersection(sample.items.columns):
        error = (fit.items[column] - sample.items[column]).to_numpy()
        assert np.sqrt(np.mean(error**2)) < 0.11, column
    assert fit.dimensions == tuple(sample.covariance)
    np.testing.assert_allclose(fit.covariance, sample.covariance, atol=0.11)
    if entry.shifts == "estimated":
        np.testing.assert_allclose(fit.scoring_weights, sample.scoring_weights, atol=0.13)
    if sample.classes is not None:
        np.testing.assert_allclose(fit.classes[["share", "sd"]], sample.classes, atol=0.07)

    measures = recovery(sample, fit)
    assert measures["ability_coverage"] == pytest.approx(0.95, abs=0.015)
    assert measures["reliability_claimed"] == pytest.approx(measures["reliability_true"], abs=0.015)
    if "shift_1" in sample.persons and sample.persons["shift_1"].std() > 0:
        # The truth regresses on a posterior mean with slope 1, if the two are in the same currency.
        slope, intercept = np.polyfit(fit.shifts()["shift_1"], sample.persons["shift_1"], 1)
        assert [slope, intercept] == pytest.approx([1, 0], abs=0.1)
