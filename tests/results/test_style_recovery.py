"""The exact effects of styles against simulation, and their recovery against closed forms."""

import numpy as np
import pytest

import irtcore
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.rating_curves import rating_curves
from irtcore.results.style_effects import (
    style_axes,
    style_effect,
    true_shifts,
    true_styles,
    unshifted_curves,
)
from irtcore.results.style_recovery import (
    error_along_style,
    error_by_style,
    estimated_weights,
    fitted_categories,
    threshold_pairs,
)

TRAIT = np.linspace(-2, 2, 5)
EXTREME = np.array([0.6, -0.4, -0.4, -0.4, 0.6])
AGREEING = np.array([-0.4, -0.4, -0.4, 0.6, 0.6])
SHIFTING = [name for name, model in RATING_MODELS.items() if model.shifts != "tree"]


def test_effect_is_that_of_the_shifted_items():
    design = irtcore.StyleDesign(styles=["mrs", "ars"], style_sd=(0.5, 1.5), location=0.4)
    effect, items = style_effect(design, TRAIT, style=1), design.items
    for kind, value in enumerate([-1.5, 0, 1.5]):
        ratings = []
        for thresholds, reverse in zip(
            items.filter(like="threshold").to_numpy(), items["reversed"], strict=True
        ):
            given = rating_curves(-TRAIT if reverse else TRAIT, thresholds, [0, 0, value, 0]).expected
            ratings.append(1 + (4 - given if reverse else given))
        assert effect.expected[kind] == pytest.approx(np.mean(ratings, axis=0))


@pytest.mark.parametrize("model", ["constrained-mixture", "latent-class-factor"])
def test_shares_are_those_of_simulated_classes(model):
    design = irtcore.StyleDesign(model=model, n_persons=60_000, location=-0.5)
    sample, effect = design.simulate(1), style_effect(design, TRAIT)
    style = true_styles(sample)["ers" if "mixture" in model else "style"].to_numpy()
    for kind, members in ((0, style == style.min()), (2, style == style.max())):
        answers = sample.responses.values[members].ravel()
        assert effect.shares[kind] == pytest.approx(np.bincount(answers) / len(answers), abs=0.006)


@pytest.mark.parametrize("model", SHIFTING)
def test_true_shifts_are_the_regression_of_shifts_on_the_style(model):
    design = irtcore.StyleDesign(model=model, n_persons=40_000, items_per_trait=4, style_sd=0.8)
    sample = design.simulate(1)
    style, shifts = true_styles(sample).to_numpy()[:, 0], sample.persons.filter(like="shift_").to_numpy()
    expected = (style - style.mean()) @ shifts / len(style) / (style.std() or 1)
    assert len(style_axes(design)) == 1
    assert true_shifts(design)[0] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("model", ["mpcm", "mnrm", "gnrm", "category-preference"])
@pytest.mark.long
def test_weights_are_found_whatever_the_order_and_sign_of_the_dimensions(model):
    sample = irtcore.StyleDesign(n_persons=3000, styles=["ers", "ars"], style_sd=(1.2, 0.8)).simulate(1)
    options = {"mnrm": {"n_styles": 2}, "category-preference": {}}.get(model, {"styles": ["ars", "ers"]})
    weights = estimated_weights(sample, irtcore.fit(sample, model, **options))
    assert weights == pytest.approx(np.array([1.2 * EXTREME, 0.8 * AGREEING]), abs=0.1)


@pytest.mark.parametrize(
    "model", ["constrained-mixture", "threshold-dispersion", "latent-class-factor-fixed"]
)
def test_a_model_finds_its_own_shifts(model):
    sample = irtcore.StyleDesign(model=model, n_persons=3000).simulate(1)
    weights = estimated_weights(sample, irtcore.fit(sample, model))
    assert np.diff(weights) == pytest.approx(true_shifts(sample.design), abs=0.12)


def test_a_model_without_the_style_has_no_weights_for_it():
    sample = irtcore.StyleDesign(styles=["ers", "mrs"]).simulate(1)
    assert not estimated_weights(sample, irtcore.fit(sample, "pcm")).any()
    assert estimated_weights(sample, irtcore.fit(sample, "mpcm")).any(axis=1).tolist() == [True, False]
    assert estimated_weights(sample, irtcore.fit(sample, "irtree")) is None


def test_slopes_are_those_of_a_regression_on_style_and_trait():
    sample = irtcore.StyleDesign(style_correlation=0.5).simulate(1)
    fit, persons = irtcore.fit(sample, "pcm"), sample.persons
    error, found = fit.scores()["trait"] - persons["trait"], error_by_style(sample, fit)
    high = persons["trait"] > persons["trait"].median()
    for half, slope in ((high, found.slope_high), (~high, found.slope_low)):
        predictors = persons.loc[half, ["ers", "trait"]].assign(one=1)
        assert slope == pytest.approx(np.linalg.lstsq(predictors, error[half])[0][0])
    assert found.slope_low < 0 < found.slope_high


def test_a_style_that_does_not_vary_has_no_slope():
    sample = irtcore.StyleDesign(style_sd=0).simulate(1)
    assert np.isnan(error_by_style(sample, irtcore.fit(sample, "pcm")).slope_high)


def test_error_along_style_is_the_error_of_nearby_persons():
    sample = irtcore.StyleDesign(n_persons=20_000, styles=["ars"], reversed_share=0).simulate(1)
    fit = irtcore.fit(sample, "pcm")
    error = (fit.scores()["trait"] - sample.persons["trait"])[abs(sample.persons["ars"] - 1) < 0.2]
    assert error_along_style(sample, fit, [1.0])["bias"][0] == pytest.approx(error.mean(), abs=0.02)


def test_items_are_recovered_in_the_units_of_the_truth():
    design = irtcore.StyleDesign(n_persons=20_000, items_per_trait=6, scale_sds=[1.5])
    sample = design.simulate(1)
    fit = irtcore.fit(sample, "mpcm", slopes="free")
    pairs = threshold_pairs(sample, fit)
    assert len(pairs) == 24
    assert pairs["estimated"].to_numpy() == pytest.approx(pairs["true"].to_numpy(), abs=0.2)
    curves = fitted_categories(sample, fit, "A06r", TRAIT)
    assert curves == pytest.approx(unshifted_curves(design, 5, TRAIT), abs=0.03)
