"""Skipped ratings under each value of `omissions`, against brute force, the generator and simpler models."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_expit

import irtcore
from irtcore import RATING_MODELS, DataError, ModelError, StyleDesign
from irtcore.data.responses import NOT_REACHED, OMITTED
from irtcore.simulation.presets import STYLE_PRESETS
from tests.models import brute_force
from tests.models.test_rating_formulas import log_probabilities

SKIPS = {"skipped": 0.25, "propensity_correlation": 0.4}


@pytest.mark.parametrize(
    "model",
    [
        "rsm",
        "gpcm",
        "mpcm",
        "gnrm",
        "threshold-dispersion",
        "constrained-mixture",
        "latent-class-factor-fixed",
        "irtree",
    ],
)
def test_between_equals_brute_force(model):
    design = StyleDesign(
        model=model, n_persons=300, items_per_trait=6, threshold_spread=0.8, propensity_gap=-0.5, **SKIPS
    )
    data = design.simulate(2).responses
    values = data.values.copy()
    values[::7, -2:] = NOT_REACHED
    starts = {"n_starts": 1} if RATING_MODELS[model].has_classes else {}
    fit = irtcore.fit(replace(data, values=values), model, omissions="between", **starts)
    place = fit.dimensions.index("propensity")
    slope, threshold = (fit.indicators[name].to_numpy() for name in ("discrimination", "difficulty"))

    def conditional(persons, z, part):
        logits = slope * (z[:, [place]] - threshold)
        indicators = (values[persons] >= 0) @ log_expit(logits).T + (values[persons] == OMITTED) @ log_expit(
            -logits
        ).T
        ratings = log_probabilities(fit, np.delete(z, place, axis=1), part)
        return brute_force.of_answers(values[persons], ratings) + indicators

    assert fit.loglik == pytest.approx(brute_force.loglik(fit, conditional, 31), abs=0.05)


@pytest.mark.parametrize("model", RATING_MODELS)
def test_every_model_takes_a_propensity(model):
    sample = StyleDesign(model=model, n_persons=300, items_per_trait=6, n_categories=3, **SKIPS).simulate(1)
    starts = {"n_starts": 1} if RATING_MODELS[model].has_classes else {}
    plain, fit = (irtcore.fit(sample, model, omissions=rule, **starts) for rule in ("ignore", "between"))
    assert (
        fit.propensities == ("propensity",) and fit.styles == plain.styles and not fit.comparable_with(plain)
    )
    assert fit.items.columns.equals(plain.items.columns) and fit.correlation.loc["trait", "propensity"] > 0.1
    assert np.corrcoef(fit.scores()["propensity"], sample.persons["propensity"])[0, 1] > 0.6
    if fit.model.has_shifts:
        assert (
            fit.shifts().shape == plain.shifts().shape
            and fit.scoring_weights.shape == plain.scoring_weights.shape
        )


@pytest.mark.parametrize("slopes", ["equal", "free"])
def test_pcm_with_a_propensity_is_the_two_dimensional_treatment(slopes):
    data = StyleDesign(model="pcm", reversed_share=0, propensity_gap=1, **SKIPS).simulate(1).responses
    rating = irtcore.fit(data, "pcm", omissions="between", slopes=slopes)
    test = irtcore.fit(replace(data, kind="test"), "between", slopes=slopes)
    assert rating.loglik == pytest.approx(test.loglik, abs=0.01) and rating.n_parameters == test.n_parameters
    np.testing.assert_allclose(rating.covariance, test.covariance, atol=0.01)


def test_between_contains_ignoring():
    """With an unrelated propensity, the likelihood is that of the ratings times the indicators'."""
    design, ratios = StyleDesign(n_persons=400, items_per_trait=6, skipped=0.25), []
    for seed in range(1, 11):
        data = design.simulate(seed).responses
        answered = (data.values >= 0).astype(np.int8)
        indicators = replace(data, values=answered, categories=((0, 1),) * 6, reverse=frozenset())
        apart = [irtcore.fit(data, "mpcm"), irtcore.fit(indicators, "pcm")]
        fit = irtcore.fit(data, "mpcm", omissions="between")
        assert fit.n_parameters == sum(each.n_parameters for each in apart) + 2
        ratios.append(2 * (fit.loglik - sum(each.loglik for each in apart)))
    assert min(ratios) > 0 and 9.6 < sum(ratios) < 34.2  # The middle 95% of χ² on 10 × 2 df.
    complete = replace(data, values=data.complete)
    assert irtcore.fit(complete, "mpcm", omissions="between").loglik == irtcore.fit(complete, "mpcm").loglik


def test_between_recovers_its_generator():
    design = StyleDesign(
        n_persons=20_000,
        style_correlation=0.2,
        propensity_style_correlation=0.5,
        propensity_gap=-0.8,
        **SKIPS,
    )
    sample = design.simulate(1)
    fit = irtcore.fit(sample, "mpcm", omissions="between")
    assert (sample.responses.values == OMITTED).mean() == pytest.approx(0.25, abs=0.005)
    np.testing.assert_allclose(fit.covariance, sample.covariance, rtol=0.05, atol=0.04)
    np.testing.assert_allclose(fit.indicators["difficulty"], design.skipping.thresholds, atol=0.08)
    np.testing.assert_allclose(fit.items["difficulty"], sample.items["difficulty"], atol=0.04)
    assert fit.groups_on("propensity")["mean"].iloc[1] == pytest.approx(-0.8, abs=0.06)


@pytest.mark.parametrize("model", ["mixture", "latent-class-factor-fixed"])
def test_the_propensity_goes_with_the_class_as_asked(model):
    persons = (
        StyleDesign(model=model, n_persons=20_000, propensity_style_correlation=0.5, **SKIPS)
        .simulate(1)
        .persons
    )
    assert abs(persons["propensity"].corr(persons["class"])) == pytest.approx(0.5, abs=0.02)
    assert persons["propensity"].corr(persons["trait"]) == pytest.approx(0.4, abs=0.02)


def test_midpoint_is_recoding_by_hand():
    data = StyleDesign(**SKIPS).simulate(1).responses
    recoded = replace(data, values=np.where(data.values == OMITTED, np.int8(2), data.values))
    fit, by_hand = irtcore.fit(data, "mpcm", omissions="midpoint"), irtcore.fit(recoded, "mpcm")
    assert fit.loglik == by_hand.loglik
    np.testing.assert_allclose(fit.scores(data=data)["ers"], by_hand.scores()["ers"], atol=0.005)


def test_what_cannot_hold_is_refused():
    with pytest.raises(ModelError, match="no midpoint"):
        irtcore.fit(StyleDesign(n_categories=4, **SKIPS).simulate(1), "pcm", omissions="midpoint")
    with pytest.raises(DataError, match="cannot have these correlations"):
        StyleDesign(skipped=0.2, propensity_correlation=0.8, propensity_style_correlation=0.8)


def test_likelihoods_of_different_data_are_not_ranked():
    models = {rule: ("pcm", {"omissions": rule}) for rule in ("ignore", "between", "midpoint")}
    comparison = irtcore.compare(StyleDesign(**SKIPS).simulate(1).responses, models)
    assert comparison.summary["bic"].notna().tolist() == [True, False, False]
    assert "BIC cannot rank" in comparison.sentence


def test_dont_know_as_the_midpoint_invents_a_style_and_a_gap():
    preset = STYLE_PRESETS["dont-know"]
    sample = preset.design.simulate(1)
    recoded, ignored = (
        irtcore.compare(sample, preset.models, **preset.options | {"omissions": rule})
        for rule in ("midpoint", "ignore")
    )
    assert recoded.recovery.loc["pcm", "gap"] < -0.25 and abs(ignored.recovery.loc["pcm", "gap"]) < 0.12
    assert recoded["mpcm"].bic < recoded["pcm"].bic - 100 and ignored["mpcm"].bic > ignored["pcm"].bic


@pytest.mark.parametrize(
    ("model", "options"), [("mpcm", {"omissions": "between"}), ("gpcm", {"omissions": "midpoint"})]
)
def test_a_test_like_mine_keeps_the_skipping(model, options):
    design = StyleDesign(model=model, n_persons=2000, propensity_gap=-1, **SKIPS)
    like = irtcore.design_like(irtcore.fit(design.simulate(1), model, **options))
    assert like.missing == 0 and like.skipped == pytest.approx(0.25, abs=0.02)
    np.testing.assert_allclose([like.propensity_sd, like.group_propensities[1]], [1.5, -1], atol=0.2)
    np.testing.assert_allclose(like.propensity_correlation, 0.4, atol=0.08)
    np.testing.assert_allclose(like.skipping.thresholds, design.skipping.thresholds, atol=0.3)
