import numpy as np
import pytest
from scipy.special import expit, softmax

from irtcore import RATING_MODELS, DataError, StyleDesign

SHARED_SHIFTS = [
    name
    for name, model in RATING_MODELS.items()
    if model.shifts not in ("tree", "dispersion")
    and model.style_slopes != "item"
    and "class" not in model.thresholds
]


def assert_drawn_from(sample, probabilities):
    """Hold counts against probabilities (person, item, category) on both sides of 0 of every true value."""
    chosen = sample.responses.values[..., None] == np.arange(probabilities.shape[-1])
    for values in sample.persons.select_dtypes("number").to_numpy().T:
        for half in values > 0, values <= 0:
            excess = (chosen - probabilities)[half].sum(axis=0)
            variance = (probabilities * (1 - probabilities))[half].sum(axis=0)
            assert abs(excess / np.sqrt(variance + 1)).max() < 4.5


def from_logits(adjacent):
    return softmax(np.cumulative_sum(adjacent, axis=-1, include_initial=True), axis=-1)


def from_cumulative_logits(cumulative):
    return -np.diff(expit(cumulative), prepend=1, append=0)


def signed_traits(sample):
    return sample.persons[sample.items["trait"]].to_numpy() * np.where(sample.items["reversed"], -1, 1)


def draw(model, **settings):
    return StyleDesign(model=model, n_persons=8000, n_traits=2, items_per_trait=3, **settings).simulate(1)


@pytest.mark.parametrize("model", SHARED_SHIFTS)
def test_answers_follow_the_true_thresholds_and_shifts(model):
    sample = draw(model, style_correlation=0.2, style_gap=0.5)
    items, shifts = sample.items, sample.persons.filter(like="shift_").to_numpy()[:, None]
    slopes = items.filter(regex=r"discrimination_\d" if model == "nrm" else "discrimination").to_numpy()
    if RATING_MODELS[model].style_slopes == "trait":
        shifts = slopes * shifts
    distance = signed_traits(sample)[..., None] - items.filter(like="threshold_").to_numpy()
    link = from_cumulative_logits if RATING_MODELS[model].is_cumulative else from_logits
    assert_drawn_from(sample, link(slopes * distance + shifts))


def test_dispersion_stretches_each_items_own_steps():
    sample = draw("threshold-dispersion")
    location = sample.items[["difficulty"]].to_numpy()
    steps = sample.items.filter(like="threshold_").to_numpy() - location
    stretch = np.exp(sample.persons["dispersion"].to_numpy())[:, None, None]
    assert_drawn_from(sample, from_logits(signed_traits(sample)[..., None] - location - stretch * steps))


def test_style_slopes_differ_by_item_in_the_generalised_nominal_model():
    sample = draw("gnrm")
    items = sample.items
    distance = signed_traits(sample)[..., None] - items.filter(like="threshold_").to_numpy()
    style = np.outer(sample.persons["ers"], items["discrimination_ers"])[..., None] * [-1, 0, 0, 1]
    assert items["discrimination_ers"].std() > 0.15
    assert_drawn_from(sample, from_logits(items[["discrimination"]].to_numpy() * distance + style))


def test_a_tree_decides_midpoint_then_direction_then_extremity():
    sample = draw("irtree", style_correlation=0.3)
    items, persons = sample.items, sample.persons
    middle = expit(persons[["mrs"]].to_numpy() - items["midpoint"].to_numpy())
    agree = expit(signed_traits(sample) - items["difficulty"].to_numpy())
    extreme = expit(persons[["ers"]].to_numpy() - items["extremity_1"].to_numpy())
    side = [(1 - middle) * direction for direction in (1 - agree, agree)]
    leaves = [side[0] * extreme, side[0] * (1 - extreme), middle, side[1] * (1 - extreme), side[1] * extreme]
    assert_drawn_from(sample, np.stack(leaves, axis=-1))


@pytest.mark.parametrize("model", RATING_MODELS)
def test_persons_have_the_stated_covariance_and_the_trait_gap_is_the_only_one(model):
    sample = StyleDesign(
        model=model,
        n_persons=60_000,
        n_traits=2,
        items_per_trait=2,
        style_correlation=0.4,
        style_gap=1,
        trait_gap=0.5,
    ).simulate(1)
    first, second = (group[list(sample.covariance)] for _, group in sample.persons.groupby("group"))
    np.testing.assert_allclose(first.cov(), sample.covariance, atol=0.03)
    np.testing.assert_allclose(first.mean(), 0, atol=0.02)
    assert [second["A"].mean(), second["A"].std()] == pytest.approx([0.5, 1], abs=0.02)


@pytest.mark.parametrize(
    "model", [name for name in RATING_MODELS if "style_gap" not in StyleDesign(model=name).unused]
)
def test_a_positive_style_gap_makes_the_second_group_more_extreme(model):
    sample = StyleDesign(model=model, n_persons=4000, style_gap=1).simulate(1)
    extreme, second = (sample.responses.values % 4 == 0).mean(axis=1), sample.persons["group"] == "B"
    assert extreme[second].mean() > extreme[~second].mean() + 0.015


@pytest.mark.parametrize("model", RATING_MODELS)
def test_unused_settings_are_exactly_those_without_effect(model):
    design = StyleDesign(model=model, n_persons=200, n_groups=2)
    others = {
        "styles": ["ars"],
        "n_styles": 2,
        "n_classes": 3,
        "class_share": 0.3,
        "style_sd": 2,
        "style_gap": 1,
    }
    others |= {"style_correlation": 0.5, "trait_correlation": 0.7, "discrimination_spread": 0.7}
    others |= {f"propensity_{name}": 0.4 for name in ("sd", "correlation", "gap", "style_correlation")}
    before = design.simulate(1).responses.values
    idle = {
        name
        for name in others
        if (design.replace(**{name: others[name]}).simulate(1).responses.values == before).all()
    }
    assert idle == design.unused


def test_a_reversed_item_mirrors_the_rating_scales_steps():
    items = StyleDesign(model="rsm", threshold_pattern=[[-2, 0, 0.5, 1.5]] * 10).items
    steps = items.filter(like="threshold_").sub(items["difficulty"], axis=0).to_numpy()
    assert items["reversed"].sum() == 4
    np.testing.assert_allclose(steps[-1], -steps[0, ::-1])


def test_random_items_are_drawn_as_henninger_and_meiser_do():
    design = StyleDesign(n_traits=2, items_per_trait=25, random_items=True)
    items = design.simulate(1).items
    keyed = items["difficulty"] * np.where(items["reversed"], -1, 1)
    np.testing.assert_allclose(keyed.groupby(items["trait"]).mean(), 0, atol=1e-12)
    assert items.groupby("trait")["reversed"].sum().tolist() == [10, 10]
    assert (np.diff(items.filter(like="threshold_")) > 0).all()
    assert not np.allclose(items["difficulty"], design.simulate(2).items["difficulty"])


def test_a_step_of_a_slider_or_more_persons_changes_few_answers():
    design = StyleDesign(n_traits=2, n_groups=2).filled()
    before = design.simulate(1).responses.values
    for name, spec in StyleDesign.inputs().items():
        if isinstance(spec.step, float) or name == "n_persons":
            after = design.replace(**{name: getattr(design, name) + spec.step}).simulate(1).responses.values
            assert (after[:500] != before).mean() < 0.1, name


@pytest.mark.parametrize("model", RATING_MODELS)
def test_both_ends_of_every_slider_give_a_sample(model):
    design = StyleDesign(model=model, n_persons=50)
    for name, spec in StyleDesign.inputs().items():
        for value in spec.slider or ():
            if (model, name) != ("irtree", "style_correlation"):
                sample = design.replace(**{name: value}).simulate(1)
                assert np.isfinite(sample.persons.select_dtypes("number")).all(axis=None)
                assert sample.responses.values.max() < sample.design.n_categories


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model": "unfolding"}, "Choose from"),
        ({"styles": ["mrs"], "n_categories": 4}, "midpoint"),
        ({"styles": []}, "at least one"),
        ({"styles": {"mine": [1, 0]}}, "5 weights"),
        ({"styles": ["ers", "mrs"], "style_sd": (1, 1, 1)}, "one for each"),
        ({"styles": ["ers", "mrs"], "style_correlation": 0.8}, "cannot all hold"),
        ({"model": "latent-class-factor-fixed", "styles": ["ers", "mrs"]}, "has one style"),
        ({"model": "mnrm", "n_styles": 4}, "3 styles at most"),
        ({"item_traits": [0, 0, 2, 2], "n_traits": 2}, "every trait"),
    ],
)
def test_bad_settings_are_refused_with_the_reason(settings, words):
    with pytest.raises(DataError, match=words):
        StyleDesign(**settings)
