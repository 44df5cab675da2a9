import dataclasses

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import Cancelled, Comparison, DataError, MissingDesign, ModelError, StyleDesign

SAMPLE = MissingDesign(
    n_persons=1500, n_items=12, missing=0.3, ability_gap=0.3, propensity_gap=-1.5
).simulate(1)


@pytest.fixture(scope="module")
def comparison():
    return irtcore.compare(SAMPLE)


def test_a_sample_is_compared_under_the_main_treatments_and_the_yardstick(comparison):
    assert list(comparison.fits) == [
        "complete",
        "ignore",
        "incorrect",
        "partial",
        "omission-category",
        "between",
    ]
    alone = irtcore.fit(SAMPLE, "between")
    np.testing.assert_allclose(comparison.items["between"], alone.items["difficulty"])
    assert comparison.summary.loc["between", "loglik"] == pytest.approx(alone.loglik)
    assert not {"aic", "bic"} & set(comparison.summary)
    assert comparison.groups["between", "rank"].tolist() == [2, 1]
    assert comparison.groups["incorrect", "rank"].tolist() == [1, 2]


def test_options_go_only_to_the_models_that_take_them():
    models = {"wrong": "incorrect", "none": "partial", "full": ("partial", {"credit": 1})}
    comparison = irtcore.compare(SAMPLE, models, credit=0, styles=["ers"])
    np.testing.assert_allclose(comparison.items["none"], comparison.items["wrong"], atol=1e-3)
    assert comparison.items["full"].mean() < comparison.items["wrong"].mean() - 0.5


@pytest.mark.parametrize(
    ("models", "options", "words"),
    [
        (["ignore", "ignored"], {}, "no model 'ignored'"),
        (None, {"slope": "free"}, "'slope'"),
        ([], {}, "at least one"),
    ],
)
def test_a_wrong_name_is_an_error_before_anything_is_fitted(models, options, words):
    with pytest.raises(ModelError, match=words):
        irtcore.compare(SAMPLE, models, progress=lambda label, step: pytest.fail("fitted"), **options)


def test_a_refused_model_is_recorded_and_the_rest_go_on():
    sample = StyleDesign(n_categories=4).simulate(1)
    comparison = irtcore.compare(sample.responses, ["mpcm", "pcm"], styles=["mrs"])
    assert list(comparison.fits) == ["pcm"]
    assert "midpoint" in comparison.refused["mpcm"]
    assert "mpcm was not fitted" in str(comparison)
    with pytest.raises(ModelError, match="midpoint"):
        comparison["mpcm"]


def test_progress_names_the_model_and_can_cancel():
    seen = set()

    def progress(label, step):
        seen.add(label)
        if label == "incorrect":
            raise Cancelled

    with pytest.raises(Cancelled):
        irtcore.compare(SAMPLE, progress=progress)
    assert seen == {"complete", "ignore", "incorrect"}


def test_fits_can_arrive_one_at_a_time(comparison):
    growing = Comparison(SAMPLE).with_refusal("ignore", "Not yet.")
    assert str(growing).startswith("No model could be fitted. Not yet.")
    growing = growing.with_fit(comparison["incorrect"], "complete")
    assert growing.measures("complete") == pytest.approx(comparison.measures("incorrect"), nan_ok=True)
    for fit in comparison.fits.values():
        growing = growing.with_fit(fit)
        assert growing.sentence
    pd.testing.assert_frame_equal(growing.recovery, comparison.recovery)
    assert str(growing) == str(comparison)


def test_comparisons_of_the_same_data_can_be_joined(comparison):
    parts = [Comparison(SAMPLE, {label: fit}) for label, fit in comparison.fits.items()]
    measures = parts[1].measures("ignore")
    joined = Comparison(SAMPLE).joined(*parts)
    assert joined.measures("ignore") is measures
    assert str(joined) == str(comparison)
    assert "ignore" not in joined.with_refusal("ignore", "No.").fits
    with pytest.raises(DataError, match="same data"):
        joined.joined(Comparison(SAMPLE.design.simulate(2)))


def test_items_are_compared_where_every_model_kept_them():
    values = SAMPLE.responses.values.copy()
    values[values[:, 0] == 0, 0] = -1
    comparison = irtcore.compare(
        dataclasses.replace(SAMPLE.responses, values=values), ["ignore", "incorrect"]
    )
    assert list(comparison.items.index) == list(SAMPLE.responses.items[1:])
    assert any("on the 11 that every model kept" in note for note in comparison.notes)


def test_with_nothing_missing_the_treatments_coincide():
    frame = (
        MissingDesign(n_persons=300, n_items=8, missing=0)
        .simulate(1)
        .to_frame(truth=False)
        .drop(columns="id")
    )
    comparison = irtcore.compare(frame)
    assert "coincide" in comparison.sentence
    assert sum("coincide" in note for note in comparison.notes) == 1
    assert np.ptp(comparison.items[["ignore", "incorrect", "partial", "between"]], axis=1).max() < 1e-3


def test_without_a_truth_the_sentence_tells_how_the_models_disagree(comparison):
    real = Comparison(SAMPLE.responses, {name: comparison[name] for name in ("incorrect", "between")})
    assert real.sentence.startswith("The estimates of A and B change places: A is 0.")
    assert "ahead by scoring blanks wrong" in real.sentence
    with pytest.raises(DataError, match="only for simulated"):
        real.recovery_by("eap")


def test_rating_models_are_ranked_by_bic():
    comparison = irtcore.compare(StyleDesign().simulate(1).responses)
    summary = comparison.summary
    np.testing.assert_allclose(summary["bic"], -2 * summary["loglik"] + np.log(500) * summary["n_parameters"])
    assert comparison.sentence.startswith("The multidimensional partial credit model fits best")


def test_no_winner_or_bias_is_named_within_sampling_noise():
    design = MissingDesign(n_persons=200, n_items=10, correlation=0, missing=0.3, n_groups=2)
    for seed in range(20):
        sentence = irtcore.compare(design.simulate(seed), ["ignore", "between", "latent-regression"]).sentence
        assert "comes closest" not in sentence
        assert "No treatment adds a clear bias" in sentence


def test_users_names_stay_text_in_a_notebook():
    sample = SAMPLE.design.replace(group_names=("<b>one", "<i>two")).simulate(1)
    html = irtcore.compare(sample.responses, {"<u>x": "incorrect", "between": "between"})._repr_html_()
    assert "&lt;b&gt;one" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))
