"""Each preset shows what its summary claims, and its sentence says so, whatever the seed."""

import pytest

import irtcore
from irtcore.simulation.presets import MISSING_PRESETS, STYLE_PRESETS
from validation.findings import POINTS

pytestmark = pytest.mark.parametrize("seed", [1, 2])


def shown(name, seed, models=None):
    preset = {**MISSING_PRESETS, **STYLE_PRESETS}[name]
    comparison = irtcore.compare(preset.design.simulate(seed), models or preset.plan, **preset.options)
    assert not comparison.refused
    assert all(fit.converged for fit in comparison.fits.values())
    assert POINTS[name].is_made_by(comparison), comparison.sentence
    return comparison.recovery


def test_example_a(seed):
    table = shown("example-a", seed)
    assert table.loc["incorrect", "difficulty_bias"] == pytest.approx(1.26, abs=0.15)
    assert table.loc[["ignore", "between"], "ability_correlation"].tolist() == pytest.approx(
        [0.821, 0.883], abs=0.03
    )


def test_guessing(seed):
    table = shown("guessing", seed)
    assert table.loc["partial", "points_bias"] / table.loc["incorrect", "points_bias"] == pytest.approx(
        0.5, abs=0.1
    )
    assert table.loc["Guessing left out", "difficulty_bias"] < -0.5
    assert abs(table.loc["between", "difficulty_bias"]) < 0.1


def test_mcar(seed):
    table = shown("mcar", seed)
    assert table.loc["ignore", "difficulty_rmse"] < 0.1 < 0.7 < table.loc["incorrect", "difficulty_rmse"]


def test_operational(seed):
    table = shown("operational", seed)
    assert table.loc["ignore", "ability_rmse"] == pytest.approx(
        table.loc["between", "ability_rmse"], abs=0.005
    )
    assert table.loc["ignore", "difficulty_rmse"] < 0.1


def test_wrong_skipped(seed):
    table = shown("wrong-skipped", seed)
    assert table.loc["incorrect", "difficulty_rmse"] < 0.1 < 0.4 < table.loc["between", "difficulty_rmse"]
    assert table["ability_rmse"].idxmin() == "incorrect"


def test_unequal_willingness(seed):
    table = shown("unequal-willingness", seed)
    assert table.loc["incorrect", "gap"] < -0.35
    assert abs(table.loc["between", "gap"]) < 0.12


def test_not_reached(seed):
    table = shown("not-reached", seed)
    assert table.loc["incorrect", "gap"] < -0.1 < 0.1 < table.loc["joint", "gap"]


def test_example_b(seed):
    table = shown("example-b", seed)["ability_correlation"]
    assert table["between"] > table["One propensity"] + 0.015


def test_example_c(seed):
    table = shown("example-c", seed, ["ignore", "between", "within-difference", "within-residual"])
    assert table.loc["ignore", "difficulty_bias"] < -0.15
    assert abs(table.loc["between", "difficulty_bias"]) < 0.12
    forms = table.drop("ignore")["ability_rmse"]
    assert forms.max() - forms.min() < 1e-4


def test_extreme(seed):
    table = shown("extreme", seed)
    assert table.loc["pcm", "style_error"] > 1.5 * table.loc["mpcm", "style_error"]
    assert table["ability_rmse"].idxmin() == "mpcm"


def test_strong_extreme(seed):
    errors = shown("strong-extreme", seed)["ability_rmse"]
    assert errors.tolist() == pytest.approx([0.96, 0.54], abs=0.08)


def test_henninger_meiser(seed):
    table = shown("henninger-meiser", seed, ["pcm", "mnrm", "mpcm"])
    assert 0.92 < table.loc["pcm", "ability_correlation"] < table.drop("pcm")["ability_correlation"].min()


def test_style_gap(seed):
    table = shown("style-gap", seed)
    assert abs(table.loc["mpcm", "gap"]) < 0.15 < 0.3 < table.loc["pcm", "gap"]


def test_inflated_correlation(seed):
    table = shown("inflated-correlation", seed)
    assert abs(table.loc["mpcm", "trait_correlation"]) < 0.1 < 0.2 < table.loc["pcm", "trait_correlation"]


def test_acquiescence(seed):
    one_way, balanced = shown("acquiescence", seed), shown("acquiescence-balanced", seed)
    assert one_way["ability_correlation"].max() < balanced["ability_correlation"].min() - 0.02
    assert one_way.loc["mpcm", "shift_correlation"] < balanced.loc["mpcm", "shift_correlation"] - 0.05


def test_dont_know(seed):
    assert shown("dont-know", seed).loc["pcm", "gap"] < -0.15


def test_two_classes(seed):
    table = shown("two-classes", seed)
    assert table["shift_rmse"].idxmin() == "constrained-mixture"
    assert table.loc["constrained-mixture", "ability_rmse"] < table.loc["pcm", "ability_rmse"]
