import numpy as np
import pytest
from scipy.special import expit

from irtcore import TREATMENTS, DataError, MissingDesign
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.results.classical import classical_scores
from irtcore.results.curves import item_curves, score_curves, target_curve
from irtcore.simulation.presets import MISSING_PRESETS

POINTS = np.linspace(-5, 6, 111)
DESIGNS = {
    "example A": MissingDesign(n_items=12),
    "answers, guessing and groups": MissingDesign(
        n_items=9, dependence=2, guessing=0.25, three_category_share=0.4, ability_gap=1, propensity_gap=-1
    ),
    "booklets and time": MissingDesign(n_items=9, administration="booklets", not_reached=0.3, speed_gap=-1),
    "routed by answers": MissingDesign(n_items=9, administration="routed-by-answers", correlation=0.3),
    "routed by both": MissingDesign(
        n_items=9, administration="routed-by-both", not_reached=0.2, three_category_share=0.4, ability_gap=0.5
    ),
    "example C": MISSING_PRESETS["example-c"].design,
}


def assert_mean_is(curve, observed, ability, among=None):
    """The sample's mean lies on the curve, within its noise, in each of five bands of ability."""
    residual = observed - np.interp(ability, POINTS, curve)
    band = np.digitize(ability, [-1.2, -0.4, 0.4, 1.2])
    for index in range(5):
        part = residual[(band == index) & (True if among is None else among)]
        assert abs(part.mean()) < 4 * part.std() / np.sqrt(len(part)) + 3 / len(part) + 5e-4


@pytest.fixture(scope="module", params=DESIGNS)
def large(request):
    sample = DESIGNS[request.param].replace(n_persons=200_000).simulate(4)
    return sample, sample.persons[sample.abilities[0]].to_numpy()


@pytest.mark.parametrize("item", [1, -1])
def test_item_curves_agree_with_a_very_large_sample(large, item):
    sample, ability = large
    data = sample.responses
    values, top = data.values[:, item], data.n_categories[item] - 1
    given, answered, earned = values != NOT_ADMINISTERED, values >= 0, values.clip(0) / top
    curves = item_curves(sample.design, data.items[item], POINTS, credit=0.25).ffill().bfill()
    assert_mean_is(curves["true"], data.complete[:, item] / top, ability)
    assert_mean_is(curves["answered"], answered, ability, given)
    assert_mean_is(curves["ignore"], earned, ability, answered)
    assert_mean_is(curves["incorrect"], earned, ability, given)
    assert_mean_is(curves["partial"], np.where(answered, earned, 0.25), ability, given)
    filled_with = ((curves["item-mean"] - curves["incorrect"]) / (1 - curves["answered"])).iloc[50]
    assert filled_with == pytest.approx(earned[answered].mean(), abs=2 / np.sqrt(answered.sum()))
    assert_mean_is(curves["wrong"], answered - earned, ability, given)
    assert_mean_is(curves["omitted"], values == OMITTED, ability, given)
    assert_mean_is(curves["not_reached"], values == NOT_REACHED, ability, given)

    curves = item_curves(sample.design, data.items[item], POINTS, score_not_reached="ignore")
    assert_mean_is(curves["incorrect"], earned, ability, values > NOT_REACHED)
    curves = item_curves(sample.design, data.items[item], POINTS, score_not_reached="incorrect")
    assert_mean_is(curves["ignore"], earned, ability, answered | (values == NOT_REACHED))


def test_score_curves_agree_with_a_very_large_sample(large):
    sample, ability = large
    curves, scores = score_curves(sample.design, POINTS), classical_scores(sample.responses)
    for name in ("sum_complete", "sum_score", "n_answered", "proportion_correct"):
        observed = scores[name].to_numpy()
        assert_mean_is(curves[name], observed, ability, np.isfinite(observed))


def test_under_mcar_scoring_wrong_levels_off_at_the_chance_of_answering():
    design = MissingDesign(correlation=0, missing=0.3, threshold_sd=0)
    curves = item_curves(design, 10, [-1, 0, 12])
    np.testing.assert_allclose(curves["incorrect"], 0.7 * curves["true"], atol=1e-6)
    np.testing.assert_allclose(curves["ignore"], curves["true"])


def test_information_is_that_of_the_three_parameter_model():
    design = MissingDesign(
        correlation=0, missing=0.3, threshold_sd=0, guessing=0.2, discrimination_spread=0.5
    )
    slope, difficulty = (design.items[[name]].to_numpy() for name in ("discrimination", "difficulty"))
    known = expit(slope * (POINTS - difficulty))
    correct = 0.2 + 0.8 * known
    information = ((0.8 * slope * known * (1 - known)) ** 2 / (correct * (1 - correct))).sum(axis=0)
    curves = score_curves(design, POINTS)
    np.testing.assert_allclose(curves["information_complete"], information, rtol=1e-6)
    np.testing.assert_allclose(curves["se_answered"], (0.7 * information) ** -0.5, rtol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [
        {"missing": 0},
        {"missing": 0.95, "n_items": 60},
        {"correlation": 1},
        {"not_reached": 0.5, "speed_correlation": -1},
    ],
)
def test_curves_are_finite_at_the_corners(settings):
    design = MissingDesign(**settings)
    assert np.isfinite(item_curves(design, 0, [-2, 0, 1])).all(axis=None)
    assert np.isfinite(score_curves(design, [-2, 0, 1])).all(axis=None)


def test_treatments_aim_at_the_true_curve_when_nothing_is_missing():
    curves = item_curves(MissingDesign(missing=0), 3, POINTS)
    for name in TREATMENTS.keys() - {"person-mean"}:
        np.testing.assert_allclose(target_curve(curves, name), expit(POINTS + 1.85), atol=1e-9)


def test_an_unknown_item_is_refused():
    with pytest.raises(DataError, match="I01 to I30"):
        item_curves(MissingDesign(), 30, POINTS)
