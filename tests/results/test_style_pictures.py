"""The figures behind the pictures of the Thresholds and Response styles pages."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import irtcore
from irtcore.errors import ModelError
from irtcore.results.answer_shares import answer_shares
from irtcore.results.class_sorting import class_counts
from irtcore.results.respondent import respondent
from irtcore.results.style_effects import true_styles
from irtcore.results.style_recovery import (
    error_by_estimated_style,
    error_by_style,
    estimated_style,
    estimated_weights,
)
from irtcore.results.top_share import top_share
from irtcore.simulation.presets import OPENING_STYLE_PRESET, STYLE_PRESETS


def compared(preset, n_persons):
    sample = STYLE_PRESETS[preset].design.replace(n_persons=n_persons).simulate(7)
    return sample, irtcore.compare(sample, ["pcm", "mpcm"])


def slopes(sample, comparison, model):
    styles = estimated_style(sample, comparison["mpcm"])
    errors = error_by_estimated_style(comparison.estimates(model), styles)
    return [errors.slope_low, errors.slope_high]


def test_the_true_models_line_is_flat_only_against_the_estimated_style():
    sample, comparison = compared("extreme", 20_000)
    assert comparison.recovery["ability_rmse"].tolist() == pytest.approx([0.41, 0.38], abs=0.015)
    # ±0.17 is of one sample of 500. Over 200 such samples the slopes average −0.143 and 0.162, with SD 0.037.
    assert slopes(sample, comparison, "pcm") == pytest.approx([-0.17, 0.17], abs=0.03)
    assert slopes(sample, comparison, "mpcm") == pytest.approx([0, 0], abs=0.015)
    assert error_by_style(sample, comparison["mpcm"]).slope_high > 0.07
    with pytest.raises(ModelError, match="estimates no style"):
        estimated_style(sample, comparison["pcm"])


@pytest.mark.long
def test_who_comes_top_when_a_style_makes_a_correlation():
    sample, comparison = compared("inflated-correlation", 8000)
    assert comparison.recovery["ability_rmse"].tolist() == pytest.approx([0.96, 0.54], abs=0.025)
    blind, right = (comparison.estimates(model) for model in ("pcm", "mpcm"))
    traits = blind.estimate[0], right.estimate[0], right.truth[0]
    shares = [top_share(one, sample.persons["ers"].to_numpy()) for one in traits]
    assert shares == pytest.approx([0.90, 0.32, 0.31], abs=0.05)


def test_the_opening_case_shows_the_point():
    sample, comparison = compared(OPENING_STYLE_PRESET, 5000)
    assert min(slopes(sample, comparison, "pcm")) > 0.15
    assert slopes(sample, comparison, "mpcm") == pytest.approx([0, 0], abs=0.025)
    styles = sample.persons["ers"].to_numpy()
    blind, right = (top_share(comparison.estimates(one).estimate[0], styles) for one in ("pcm", "mpcm"))
    assert blind > 0.9 and right < 0.5


@pytest.mark.parametrize("model", ["mnrm", "constrained-mixture", "irtree", "graded-dispersion"])
def test_a_style_without_a_name_is_turned_toward_the_true_one(model):
    sample = irtcore.StyleDesign(n_persons=300, style_sd=1.5).simulate(1)
    estimated, true = estimated_style(sample, irtcore.fit(sample, model)), true_styles(sample)["ers"]
    assert np.corrcoef(estimated, true)[0, 1] > 0.7


def test_ties_share_the_places_as_a_draw_of_lots_would():
    rng = np.random.default_rng(1)
    styles = rng.integers(0, 2, 60).astype(float)
    traits = rng.integers(0, 3, 60) + styles

    def by_lot():
        top, strongest = (np.argsort(one + rng.random(60) / 2) for one in (traits, styles))
        return np.isin(top[-6:], strongest[-20:]).mean()

    assert top_share(traits, styles) == pytest.approx(np.mean([by_lot() for _ in range(2000)]), abs=0.015)
    assert top_share(np.append(traits, np.nan), np.append(styles, 5)) == top_share(traits, styles)


def test_the_shares_count_blanks_by_group():
    sample = irtcore.StyleDesign(n_persons=200, skipped=0.2, propensity_gap=-2).simulate(1)
    second = sample.responses.values[sample.responses.groups.codes == 1]
    expected = [*((second == k).mean() for k in range(5)), (second < 0).mean()]
    assert answer_shares(sample).iloc[1].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_a_respondents_ruler_and_ticks_follow_the_probabilities(seed):
    rng = np.random.default_rng(seed)
    thresholds, shifts = rng.normal(0, 1.5, (2, 2 + seed % 5))
    person, along = respondent(0.5, thresholds, shifts, 1.3), np.arange(-12, 12, 0.001) + 0.5
    steps = 1.3 * (along[:, None] - thresholds + shifts)
    chances = softmax(np.cumulative_sum(steps, axis=1, include_initial=True), axis=1)
    likeliest = chances.argmax(axis=1)
    assert person.never_likeliest == [k + 1 for k in range(len(shifts) + 1) if k not in likeliest]
    start, end = person.ranges[likeliest].T
    assert ((start <= along) & (along <= end)).all()
    counts = np.bincount(person.answers - 1, minlength=len(shifts) + 1)
    assert counts == pytest.approx(10 * chances[12_000], abs=1)


def test_an_invented_style_points_the_same_way_under_every_model():
    preset = STYLE_PRESETS["dont-know"]
    sample = preset.design.replace(n_persons=500).simulate(1)
    for fit in irtcore.compare(sample, ["mnrm", "mpcm"], **preset.options).fits.values():
        [weights] = estimated_weights(sample, fit)
        assert weights.argmax() == 2 and weights[2] > 0.2


def test_the_persons_are_counted_by_true_and_likeliest_class():
    sample = STYLE_PRESETS["two-classes"].design.replace(n_persons=200).simulate(1)
    fit = irtcore.fit(sample, "constrained-mixture")
    counts, likeliest = class_counts(sample, fit), fit.class_probabilities().idxmax(axis=1)
    assert counts.tolist() == pd.crosstab(sample.persons["class"].to_numpy(), likeliest).to_numpy().tolist()
    assert counts.trace() > 0.8 * 200
    assert class_counts(sample, irtcore.fit(sample, "pcm")) is None
