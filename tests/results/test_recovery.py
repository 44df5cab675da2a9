import numpy as np
import pytest
from scipy import stats

import irtcore
from irtcore import DataError, MissingDesign, StyleDesign
from irtcore.results.curves import fitted_curve, item_curves
from irtcore.results.marked_person import expected_estimate
from irtcore.results.recovery import MEASURES, error_along, recovery
from irtcore.simulation.presets import MISSING_PRESETS

DESIGN = MissingDesign(n_persons=20_000, n_items=15)


@pytest.fixture(scope="module")
def large():
    sample = DESIGN.simulate(1)
    return irtcore.compare(
        sample, ["complete", "ignore", "incorrect", "partial", "omission-category", "between"]
    )


@pytest.mark.parametrize("method", ["eap", "wml"])
def test_measures_equal_those_computed_the_slow_way(method):
    sample = MissingDesign(n_persons=600, n_items=8, missing=0.6, threshold_sd=0.3, ability_gap=0.5).simulate(
        1
    )
    fit = irtcore.fit(sample, "ignore", slopes="free")
    both = sample.persons.join(fit.scores(method).add_prefix("hat_")).dropna(subset="hat_ability")
    error = both["hat_ability"] - both["ability"]
    persons = stats.linregress(both["ability"], both["hat_ability"])
    items = stats.linregress(sample.items["difficulty"], fit.items["difficulty"])
    standard = stats.zscore(both[["ability", "propensity", "hat_ability"]].to_numpy())
    weights = np.linalg.lstsq(standard[:, :2], standard[:, 2])[0]
    expected = {
        "difficulty_bias": (fit.items["difficulty"] - sample.items["difficulty"]).mean(),
        "difficulty_slope": items.slope,
        "difficulty_correlation": items.rvalue,
        "discrimination_rmse": ((fit.items["discrimination"] - 1) ** 2).mean() ** 0.5,
        "ability_bias": error.mean(),
        "ability_rmse": (error**2).mean() ** 0.5,
        "ability_slope": persons.slope,
        "reliability_true": persons.rvalue**2,
        "reliability_claimed": fit.reliability(method).iloc[0],
        "ability_coverage": (abs(error) < 1.96 * both["hat_ability_se"]).mean(),
        "bias_low": error[both["ability"] < sample.persons["ability"].quantile(1 / 3)].mean(),
        "weight_ability": weights[0],
        "weight_propensity": weights[1],
        "n_unscored": 600 - len(both),
        "gap_bias": fit.groups["mean"].diff().iloc[1] - 0.5,
    }
    measures = recovery(sample, fit, method)
    assert {name: measures[name] for name in expected} == pytest.approx(expected, abs=0.005)
    assert measures.keys() <= MEASURES.keys()


def test_a_difference_of_units_is_no_error():
    steep = MissingDesign(
        n_persons=10_000, n_items=10, missing=0, discrimination_mean=2, ability_gap=1
    ).simulate(1)
    wide = steep.design.replace(discrimination_mean=1, scale_sds=[2]).simulate(1)
    for sample, slopes in (steep, "equal"), (wide, "free"):
        measures = recovery(sample, irtcore.fit(sample, "ignore", slopes=slopes))
        assert (
            max(abs(measures[name]) for name in ("difficulty_rmse", "gap_bias", "discrimination_bias")) < 0.08
        )


@pytest.mark.parametrize(
    "settings", [{"correlation": 1}, {"missing": 0.9, "n_persons": 100}, {"difficulty_sd": 0}]
)
def test_corners_give_numbers_or_nan_and_no_warning(settings):
    comparison = irtcore.compare(MissingDesign(**{"n_persons": 300} | settings).simulate(1))
    for method in ("eap", "ml"):
        table = comparison.recovery_by(method)
        assert np.isfinite(table["ability_rmse"]).all()
        assert not np.isinf(table).any(axis=None)
    assert comparison.sentence.endswith(".")


def test_style_explains_error_only_where_there_is_a_style():
    errors = []
    for strength in (0.01, 1.5):
        sample = StyleDesign(n_persons=3000, styles=["ars"], reversed_share=0, style_sd=strength).simulate(1)
        fit = irtcore.fit(sample, "pcm")
        error = fit.scores("eap")["trait"] - sample.persons["trait"]
        errors.append(
            (recovery(sample, fit)["style_error"], abs(error.cov(sample.persons["ars"])) / strength)
        )
    assert errors[0][0] < 0.03
    assert errors[1][0] == pytest.approx(errors[1][1], abs=0.03)


def test_a_fit_of_other_data_is_refused(large):
    with pytest.raises(DataError, match="not of this sample"):
        recovery(MissingDesign().simulate(1), large["ignore"])


def test_error_along_ability_follows_the_means_of_narrow_bands(large):
    ability = large.sample.persons["ability"]
    error = large["incorrect"].scores("eap")["ability"] - ability
    curve = error_along(large.sample, large["incorrect"], points=[-1.5, 0, 1.5, 9]).set_index("value")
    for point in (-1.5, 0, 1.5):
        near = error[abs(ability - point) < 0.15]
        assert curve.loc[point, ["bias", "rmse"]].tolist() == pytest.approx(
            [near.mean(), (near**2).mean() ** 0.5], abs=0.04
        )
    assert curve.loc[9].isna().all()


@pytest.mark.parametrize("model", ["complete", "ignore", "incorrect", "omission-category", "between"])
@pytest.mark.parametrize(("ability", "shift"), [(0.5, -0.7), (-0.5, 0.7)])
def test_the_marked_person_can_expect_what_such_persons_get(large, model, ability, shift):
    persons = large.sample.persons
    offsets = np.array(
        [persons["ability"] - ability, persons["propensity"] - 0.8 * persons["ability"] - shift]
    )
    near = (abs(offsets) < 0.25).all(axis=0)
    predictors = np.vstack([np.ones(near.sum()), offsets[:, near]]).T
    weights, squares, *_ = np.linalg.lstsq(predictors, large[model].scores("eap")["ability"][near])
    expected = expected_estimate(DESIGN, large[model], ability, shift)
    sd = np.sqrt(squares[0] / near.sum())
    assert [expected.mean, expected.sd] == pytest.approx([weights[0], sd], abs=4 * sd / np.sqrt(near.sum()))


def test_the_marked_person_glides(large):
    means = [expected_estimate(DESIGN, large["incorrect"], 0, shift).mean for shift in np.arange(-1, 1, 0.05)]
    assert 0 < np.diff(means).min() < np.diff(means).max() < 0.05


@pytest.mark.parametrize("model", ["complete", "between"])
def test_a_right_models_fitted_curve_is_the_true_one(large, model):
    points = np.linspace(-3, 3, 13)
    true_curve = item_curves(DESIGN, "I05", points)["true"]
    np.testing.assert_allclose(fitted_curve(large[model], "I05", points), true_curve, atol=0.015)


def test_the_nominal_models_fitted_curve_is_even_at_its_difficulty(large):
    fit = large["omission-category"]
    assert fitted_curve(fit, "I05", fit.items.loc["I05", "difficulty"]) == pytest.approx([0.5])


def test_with_two_abilities_the_fitted_curve_also_runs_along_the_first():
    design, points = MISSING_PRESETS["example-c"].design.replace(n_persons=20_000), [-1.5, 0, 1.5]
    fit = irtcore.fit(design.simulate(1), "complete", slopes="free")
    for item in ("I01", "I04", "I05"):
        true_curve = item_curves(design, item, points)["true"]
        np.testing.assert_allclose(fitted_curve(fit, item, points), true_curve, atol=0.03)


@pytest.mark.parametrize(("generator", "model"), [("mpcm", "irtree"), ("irtree", "mpcm")])
def test_a_tree_and_another_model_are_put_in_one_unit(generator, model):
    measures = irtcore.compare(StyleDesign(model=generator, n_persons=2000).simulate(1), [model]).measures(
        model
    )
    # An EAP in the right unit has the squared error 1 − r².
    assert measures["ability_rmse"] ** 2 == pytest.approx(1 - measures["reliability_true"], abs=0.03)
