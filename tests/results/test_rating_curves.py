import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit, softmax

from irtcore import RATING_MODELS, DataError
from irtcore.results.rating_curves import gallery, rating_curves, style_shifts, style_values

TRAIT = np.linspace(-4, 4, 17)
THRESHOLDS = np.array([-1.5, 0.4, -0.2, 1.8])


def by_weights(trait, style=0.0, slope=1.3):
    """The same item, written with the scoring weights of extreme responding."""
    logits = np.arange(5) * trait - np.append(0, THRESHOLDS.cumsum()) + style * np.array([1, 0, 0, 0, 1])
    return softmax(slope * logits)


def test_shifts_and_scoring_weights_give_the_same_curves():
    curves = rating_curves(TRAIT, THRESHOLDS, style_shifts({"ers": 0.8}, 5), slope=1.3)
    category = np.transpose([by_weights(trait, 0.8) for trait in TRAIT])
    np.testing.assert_allclose(curves.category, category)
    np.testing.assert_allclose(curves.threshold, category[1:] / (category[1:] + category[:-1]))
    np.testing.assert_allclose(curves.expected, np.arange(5) @ category)
    np.testing.assert_allclose(curves.locations, [-0.7, 0.4, -0.2, 1.0])
    change = np.transpose([by_weights(t + 1e-5, 0.8) - by_weights(t - 1e-5, 0.8) for t in TRAIT]) / 2e-5
    np.testing.assert_allclose(curves.information, (change**2 / category).sum(axis=0), rtol=1e-6)


def test_a_blind_model_infers_the_trait_that_maximises_its_expected_likelihood():
    inferred = rating_curves(TRAIT, THRESHOLDS, [-0.8, 0, 0, 0.8], slope=1.3).inferred

    def gradient(guess, trait):
        return by_weights(trait, 0.8) @ np.log(by_weights(guess + 1e-5) / by_weights(guess - 1e-5))

    np.testing.assert_allclose(inferred, [brentq(gradient, -9, 9, (trait,)) for trait in TRAIT], atol=1e-5)


def test_acquiescence_lowers_the_trait_inferred_from_a_reversed_item():
    np.testing.assert_allclose(
        rating_curves(TRAIT, THRESHOLDS, [0.5] * 4, reverse=True).inferred, TRAIT - 0.5
    )


def test_style_values_undo_style_shifts():
    values = {"ers": 1.0, "mrs": -0.5, "ars": 0.25}
    np.testing.assert_allclose(style_shifts(values, 5), [-1, -0.5, 0.75, 1])
    found, rest = style_values(style_shifts(values, 5) + np.array([0.1, 0, 0, 0.1]), list(values))
    assert found == pytest.approx(values)
    np.testing.assert_allclose(rest, [0.1, 0, 0, 0.1], atol=1e-12)


@pytest.mark.parametrize("model", RATING_MODELS)
def test_a_gallerys_curves_and_covariance_are_those_of_its_shifts(model):
    few = gallery(model, thresholds=THRESHOLDS)
    np.testing.assert_allclose(few.category(TRAIT).sum(axis=1), 1)
    if few.shift_covariance is not None:
        cumulative = RATING_MODELS[model].is_cumulative
        curves = rating_curves(TRAIT, few.thresholds, few.shifts[2], cumulative=cumulative)
        np.testing.assert_allclose(few.category(TRAIT)[2], curves.category)
        many = gallery(model, n_respondents=50_000, thresholds=THRESHOLDS)
        np.testing.assert_allclose(many.shifts[:6], few.shifts)
        np.testing.assert_allclose(np.cov(many.shifts.T), few.shift_covariance, atol=0.03, rtol=0.05)


def test_the_cumulative_form_is_the_difference_of_its_curves():
    thresholds, shifts = np.sort(THRESHOLDS), np.array([-0.4, 0, 0.1, 0.5])

    def chances(trait, shifts=shifts):
        at_least = expit(1.3 * (-np.atleast_1d(trait) - (thresholds - shifts)[:, None]))
        return -np.diff(at_least, axis=0, prepend=1, append=0)

    curves = rating_curves(TRAIT, thresholds, shifts, 1.3, reverse=True, cumulative=True)
    np.testing.assert_allclose(curves.category, chances(TRAIT))
    slopes = (chances(TRAIT + 1e-5) - chances(TRAIT - 1e-5)) / 2e-5
    np.testing.assert_allclose(curves.information, (slopes**2 / chances(TRAIT)).sum(axis=0), rtol=1e-6)
    np.testing.assert_allclose(np.arange(5) @ chances(curves.inferred, 0), curves.expected, atol=1e-6)


def test_bad_items_are_refused():
    with pytest.raises(DataError, match="thresholds that cross"):
        rating_curves(TRAIT, [-1, 0, 1], [0, 0, 1.5], cumulative=True)
    with pytest.raises(DataError, match="one shift for each"):
        rating_curves(TRAIT, THRESHOLDS, [1, 2])
    with pytest.raises(DataError, match="above 0"):
        rating_curves(TRAIT, THRESHOLDS, slope=0)
