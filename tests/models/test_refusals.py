"""A model that the data cannot determine is refused, with the reason."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, ModelError, StyleDesign
from irtcore.data.responses import NOT_ADMINISTERED

TEST = MissingDesign(n_persons=300, n_items=9, missing=0.2).simulate(1).responses


def ratings(**settings):
    return StyleDesign(n_persons=200, **{"items_per_trait": 6, **settings}).simulate(1).responses


@pytest.mark.parametrize(
    ("settings", "model", "options", "reason"),
    [
        ({"n_categories": 4}, "mpcm", {"styles": ["mrs"]}, "midpoint.* 4 categories has none"),
        ({"reversed_share": 0}, "category-preference", {}, "not identified without reversed items"),
        ({}, "mpcm", {"styles": ["mrs", "ars", "dars"]}, "mrs, ars and dars are not independent"),
        ({}, "gnrm", {"styles": ["ers", "morren"]}, "ers and morren are not independent"),
        ({"n_categories": 3}, "mpcm", {"styles": ["ers", "mrs"]}, "ers and mrs are not independent"),
        ({"n_categories": 3, "reversed_share": 0}, "mpcm", {"styles": ["ars", "dars"]}, "reversed items"),
        ({"items_per_trait": 2}, "gpcm", {}, "too few items.*at least 3"),
        ({"items_per_trait": 2}, "mpcm", {}, "too few items"),
        ({"items_per_trait": 2, "n_categories": 3}, "mixture", {}, "11 parameters.* 8 free frequencies"),
        ({"n_categories": 11}, "random-threshold", {}, "11 latent dimensions.*limit is 10"),
        ({}, "mnrm", {"n_styles": 4}, "room for 3 styles"),
        ({}, "mpcm", {"styles": {"own": [1, 0, 1]}}, "needs 5 weights"),
        ({}, "mpcm", {"styles": {"own": [1, 1, 1, 1, 1]}}, "own"),
        ({}, "mpcm", {"styles": {"own": ["a", 0, 0, 0, 1]}}, "needs 5 weights"),
        ({}, "mpcm", {"styles": 3}, "styles must"),
        ({}, "mpcm", {"styles": ["yea"]}, "no style 'yea'"),
        ({}, "latent-class-factor-fixed", {"styles": ["ers", "mrs"]}, "has one style"),
        ({}, "pcm", {"styles": ["ers"]}, "pcm has no option styles"),
        ({}, "mixture", {"n_classes": 1}, "whole number from 2"),
        ({}, "between", {}, "these are ratings"),
    ],
)
def test_a_rating_model_is_refused(settings, model, options, reason):
    with pytest.raises(ModelError, match=reason):
        irtcore.fit(ratings(**settings), model, **options)


def test_scales_that_are_each_keyed_one_way_leave_category_preferences_unidentified():
    data = ratings(n_traits=2, reversed_share=0)
    second = frozenset(list(data.scales.values())[1])
    with pytest.raises(ModelError, match="reversed items"):
        irtcore.fit(replace(data, reverse=second), "category-preference")


@pytest.mark.parametrize(("model", "options"), [("mpcm", {"styles": ["ars"]}), ("mnrm", {})])
def test_weak_identification_is_said(model, options):
    assert "only weakly" in " ".join(irtcore.fit(ratings(reversed_share=0), model, **options).notes)
    assert "only weakly" not in " ".join(irtcore.fit(ratings(), model, **options).notes)


@pytest.mark.parametrize(
    ("model", "options", "reason"),
    [
        ("rasch", {}, "no model 'rasch'"),
        ("ignore", {"slopes": "2pl"}, "'equal' or 'free'"),
        ("ignore", {"credit": 0.5}, "no option credit"),
        ("partial", {"credit": 1.5}, "between 0 and 1"),
        ("partial", {"credit": [0.5, 0.5]}, "one for each item"),
        ("mislevy-wu", {"dependence": float("nan")}, "dependence must be a number"),
        ("latent-regression", {"regress_on": "covariates"}, "needs covariates"),
        ("between", {"propensities": {"early": TEST.items[:4]}}, "needs a propensity"),
        ("between", {"propensities": {"ability": "*"}}, "Two dimensions would be called ability"),
        (
            "ignore",
            {"fixed_items": pd.DataFrame({"difficulty": [0]}, ["other"])},
            "indexed by the item's name",
        ),
        ("mpcm", {}, "at least 3 categories"),
    ],
)
def test_a_treatment_is_refused(model, options, reason):
    with pytest.raises(ModelError, match=reason):
        irtcore.fit(TEST, model, **options)


def test_only_a_simulation_has_complete_data():
    with pytest.raises(ModelError, match="only a simulation"):
        irtcore.fit(replace(TEST, complete=None), "complete")


def test_listwise_deletion_needs_complete_cases():
    values = TEST.values.copy()
    values[np.arange(300), np.arange(300) % 9] = -1
    with pytest.raises(ModelError, match="no complete cases"):
        irtcore.fit(replace(TEST, values=values), "listwise")


def in_booklets(data, booklets):
    group = np.arange(data.n_persons) % len(booklets)
    given = np.array([np.isin(np.arange(data.n_items), booklet) for booklet in booklets])[group]
    values = np.where(given, data.values, NOT_ADMINISTERED).astype(np.int8)
    return replace(data, values=values, groups=pd.Categorical(np.array(list("abc"))[group]))


@pytest.mark.parametrize(
    ("data", "model"), [(TEST, "incorrect"), (ratings(items_per_trait=9), "pcm")], ids=str
)
def test_groups_must_be_linked_by_a_chain_of_items(data, model):
    with pytest.raises(ModelError, match="c and a share no item"):
        irtcore.fit(in_booklets(data, [range(4), range(2, 6), range(6, 9)]), model)
    assert irtcore.fit(in_booklets(data, [range(4), range(2, 7), range(5, 9)]), model).converged
