"""Each preset shows what its summary claims, whatever the seed."""

import pytest

import irtcore
from irtcore.simulation.presets import MISSING_PRESETS, STYLE_PRESETS

pytestmark = pytest.mark.parametrize("seed", [1, 2])


def shown(name, seed, models=None):
    preset = {**MISSING_PRESETS, **STYLE_PRESETS}[name]
    comparison = irtcore.compare(preset.design.simulate(seed), models or preset.models, **preset.options)
    assert not comparison.refused
    assert all(fit.converged for fit in comparison.fits.values())
    return comparison.recovery, comparison.sentence


def test_example_a(seed):
    table, sentence = shown("example-a", seed)
    assert table.loc["incorrect", "difficulty_bias"] == pytest.approx(1.26, abs=0.15)
    assert table.loc[["ignore", "between"], "ability_correlation"].tolist() == pytest.approx(
        [0.821, 0.883], abs=0.03
    )
    assert sentence.startswith("Scoring omissions wrong makes items look 1.")
    assert sentence.endswith("harder. The two-dimensional model comes closest to the true abilities.")


def test_mcar(seed):
    table, sentence = shown("mcar", seed)
    assert table.loc["ignore", "difficulty_rmse"] < 0.1 < 0.7 < table.loc["incorrect", "difficulty_rmse"]
    assert sentence.startswith("Scoring omissions wrong makes items look 0.")
    assert "equally close" in sentence
    assert "claims a reliability" in shown("mcar", seed, ["ignore", "omission-category"])[1]


def test_operational(seed):
    table, sentence = shown("operational", seed)
    assert table.loc["ignore", "ability_rmse"] == pytest.approx(
        table.loc["between", "ability_rmse"], abs=0.005
    )
    assert table.loc["ignore", "difficulty_rmse"] < 0.1
    assert "comes closest" not in sentence


def test_wrong_skipped(seed):
    table, _ = shown("wrong-skipped", seed)
    assert table.loc["incorrect", "difficulty_rmse"] < 0.1 < 0.4 < table.loc["between", "difficulty_rmse"]
    assert table["ability_rmse"].idxmin() == "incorrect"


def test_unequal_willingness(seed):
    table, sentence = shown("unequal-willingness", seed)
    assert table.loc["incorrect", "gap"] < -0.35
    assert abs(table.loc["between", "gap"]) < 0.12
    assert "a gap of" in sentence
    assert "scoring omissions wrong" in sentence.lower()


def test_not_reached(seed):
    table, _ = shown("not-reached", seed)
    assert table.loc["incorrect", "gap"] < -0.1 < 0.1 < table.loc["joint", "gap"]


def test_example_b(seed):
    table, _ = shown("example-b", seed, {"two": "between", "one": ("between", {"propensities": None})})
    assert table.loc["two", "ability_correlation"] > table.loc["one", "ability_correlation"] + 0.015


def test_example_c(seed):
    table, _ = shown("example-c", seed, ["ignore", "between", "within-difference", "within-residual"])
    assert table.loc["ignore", "difficulty_bias"] < -0.15
    assert abs(table.loc["between", "difficulty_bias"]) < 0.12
    forms = table.drop("ignore")["ability_rmse"]
    assert forms.max() - forms.min() < 1e-4


def test_extreme(seed):
    table, sentence = shown("extreme", seed)
    assert table.loc["pcm", "style_error"] > 1.5 * table.loc["mpcm", "style_error"]
    assert table["ability_rmse"].idxmin() == "mpcm"
    assert "style puts a typical trait off" in sentence


def test_henninger_meiser(seed):
    table, _ = shown("henninger-meiser", seed, ["pcm", "mnrm", "mpcm"])
    assert 0.92 < table.loc["pcm", "ability_correlation"] < table.drop("pcm")["ability_correlation"].min()


def test_style_gap(seed):
    table, sentence = shown("style-gap", seed)
    assert abs(table.loc["mpcm", "gap"]) < 0.15 < 0.3 < table.loc["pcm", "gap"]
    assert "invents a gap" in sentence


def test_inflated_correlation(seed):
    table, sentence = shown("inflated-correlation", seed)
    assert abs(table.loc["mpcm", "trait_correlation"]) < 0.1 < 0.2 < table.loc["pcm", "trait_correlation"]
    assert "between traits that correlate 0.00" in sentence


def test_acquiescence(seed):
    one_way, balanced = shown("acquiescence", seed)[0], shown("acquiescence-balanced", seed)[0]
    assert one_way["ability_correlation"].max() < balanced["ability_correlation"].min() - 0.02
    assert one_way.loc["mpcm", "shift_correlation"] < balanced.loc["mpcm", "shift_correlation"] - 0.05


def test_two_classes(seed):
    table, _ = shown("two-classes", seed)
    assert table["shift_rmse"].idxmin() == "constrained-mixture"
    assert table.loc["constrained-mixture", "ability_rmse"] < table.loc["pcm", "ability_rmse"]
