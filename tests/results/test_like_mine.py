"""A design made from the fit of a large sample is the design that drew the sample."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.simulation.presets import MISSING_PRESETS


def there_and_back(design, model, **options):
    sample = design.simulate(1)
    like = irtcore.design_like(irtcore.fit(sample, model, **design.fit_options | options))
    return sample, like.simulate(2)


def test_a_booklet_test_in_several_groups():
    design = MissingDesign(
        n_persons=20_000,
        n_items=18,
        correlation=0.5,
        missing=0.2,
        three_category_share=0.3,
        administration="booklets",
        not_reached=0.1,
        scale_sds=[1.3],
        n_groups=3,
        group_shares=(1, 2, 1),
        group_sds=(1, 0.8, 1.2),
        ability_gap=0.6,
        propensity_gap=-1,
        speed_gap=-0.8,
    )
    sample, again = there_and_back(design, "ignore")
    columns = ["difficulty", "threshold_2", "threshold"]
    np.testing.assert_allclose(again.items[columns], sample.items[columns], atol=0.2)
    np.testing.assert_allclose(again.groups, sample.groups, atol=0.1)
    np.testing.assert_allclose(again.covariance, sample.covariance, atol=0.12)
    like = again.design
    assert [like.missing, like.not_reached] == pytest.approx([0.2, 0.1], abs=0.03)
    assert like.speed_correlation == pytest.approx(0.5, abs=0.1)
    assert like.group_speeds == pytest.approx([0, -0.4, -0.8], abs=0.1)
    assert like.group_propensities == pytest.approx([0, -0.5, -1], abs=0.12)
    booklets = [np.unique(one.responses.values == NOT_ADMINISTERED, axis=0) for one in (sample, again)]
    np.testing.assert_array_equal(*booklets)
    assert like.fit_options == {}
    assert like.filled().replace(n_items=30, correlation=0.9).simulate(1).responses.n_items == 30


def test_free_slopes_and_the_dependence_carry_over():
    # With so many persons, the largest standard error of an item's parameter is 0.055.
    design = MissingDesign(n_persons=60_000, n_items=10, missing=0.3, dependence=1, discrimination_spread=0.5)
    sample, again = there_and_back(design, "mislevy-wu", dependence=1)
    assert again.design.dependence == 1
    np.testing.assert_allclose(again.items, sample.items, atol=0.17)


def test_several_abilities_and_propensities_carry_over():
    sample, again = there_and_back(MISSING_PRESETS["example-c"].design.replace(n_persons=30_000), "between")
    np.testing.assert_allclose(again.covariance, sample.covariance, atol=0.1)
    np.testing.assert_allclose(again.items, sample.items, atol=0.25)


@pytest.mark.parametrize("model", ["between", "mpcm", "threshold-dispersion"])
def test_persons_far_from_a_fixed_bank_keep_their_answers(model):
    design = MissingDesign(n_persons=3000, n_items=8)
    data = (design if model == "between" else StyleDesign(n_persons=3000, model=model)).simulate(1).responses
    bank = irtcore.fit(data, model).items.rename_axis("item")
    steps = bank.filter(regex="threshold").columns
    if model == "mpcm":
        bank[steps] += [-0.7, 0, 0, 0.7]
    elif model == "threshold-dispersion":
        bank[steps] = 2 * bank[steps].to_numpy() - bank[["difficulty"]].to_numpy()
    bank[[*steps, "difficulty"]] += np.where(bank.index.isin(data.reverse), -1.5, 1.5)[:, None]
    fit = irtcore.fit(data, model, fixed_items=bank.reset_index())
    assert fit.groups["mean"].iloc[0] > 1.3
    again = irtcore.design_like(fit).simulate(2).responses
    shares = [np.bincount(each.values[each.values >= 0]) / (each.values >= 0).sum() for each in (data, again)]
    np.testing.assert_allclose(*shares, atol=0.02)


def test_complete_data_give_a_design_with_nothing_missing():
    _, again = there_and_back(MissingDesign(n_persons=300, n_items=8, missing=0), "ignore")
    assert again.responses.values.min() == 0


@pytest.mark.parametrize("model", ["pcm", "mpcm", "gnrm", "mnrm", "threshold-dispersion"])
def test_a_questionnaire(model):
    design = StyleDesign(
        model=model,
        n_persons=4000,
        item_traits=[0] * 7 + [1] * 5,
        n_traits=2,
        location=-0.5,
        trait_correlation=0.4,
        style_sd=1.2,
        style_correlation=0.2,
        style_gap=0.5,
        trait_gap=-0.4,
    )
    sample, again = there_and_back(design, model)
    assert again.responses.scales == sample.responses.scales
    assert again.responses.reverse == sample.responses.reverse
    np.testing.assert_allclose(again.covariance, sample.covariance, atol=0.22)
    np.testing.assert_allclose(again.groups, sample.groups, atol=0.12)
    for group in "AB":
        shares = [
            (one.responses.values[one.persons["group"] == group, :, None] == np.arange(5)).mean(axis=0)
            for one in (sample, again)
        ]
        np.testing.assert_allclose(*shares, atol=0.05)
    assert again.design.replace(items_per_trait=4, n_categories=6).simulate(1).responses.n_items == 8


def test_a_model_with_no_normal_styles_is_carried_over_as_extreme_responding():
    _, again = there_and_back(StyleDesign(model="irtree"), "irtree")
    assert (again.design.model, again.styles) == ("mpcm", ("ers",))


@pytest.mark.parametrize(
    ("design", "model"),
    [
        (StyleDesign(n_traits=2, items_per_trait=6, n_groups=2, group_traits=((0, 0), (0.6, -0.6))), "pcm"),
        (
            MissingDesign(
                n_items=16,
                item_loadings=((1, 0), (0, 1)) * 8,
                missing=0,
                correlation=0,
                n_groups=2,
                group_abilities=((0, 0), (0.6, -0.6)),
            ),
            "between",
        ),
    ],
    ids=["ratings", "test"],
)
def test_names_and_the_differences_on_each_scale_carry_over_without_a_tiny_group(design, model):
    data = design.replace(n_persons=3000).simulate(1).responses
    names = {item: f"Frage {item}" for item in data.items}
    codes = np.where(np.arange(3000) < 6, 2, data.groups.codes)
    mine = replace(
        data,
        items=tuple(names.values()),
        reverse=frozenset(map(names.get, data.reverse)),
        scales={
            name: tuple(map(names.get, items))
            for name, items in zip(["Worry", "speed"], data.scales.values(), strict=True)
        },
        groups=pd.Categorical.from_codes(codes, ["north", "South", "Nroth"]),
        complete=None,
    )
    again = irtcore.design_like(irtcore.fit(mine, model)).simulate(2)
    assert again.responses.items == mine.items
    assert again.abilities == ("Worry", "speed scale")
    assert list(again.groups.index) == ["north", "South"]
    means = again.persons.groupby("group")[list(again.abilities)].mean()
    np.testing.assert_allclose(means.loc["South"] - means.loc["north"], [0.6, -0.6], atol=0.15)
    assert irtcore.compare(again, [model]).sentence
