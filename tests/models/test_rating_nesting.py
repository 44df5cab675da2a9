"""A model fits at least as well as any that it contains."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import irtcore
from irtcore import RATING_MODELS, StyleDesign

DATA = (
    StyleDesign(n_persons=400, items_per_trait=6, n_categories=4, threshold_spread=0.8).simulate(3).responses
)

CONTAINS = {
    "pcm": ["rsm"],
    "gpcm": ["pcm"],
    "nrm": ["gpcm"],
    "random-threshold": ["pcm"],
    "generalized-random-threshold": ["random-threshold", "gpcm"],
    "mixture": ["constrained-mixture"],
    "constrained-mixture": ["pcm"],
    "latent-class-factor": ["pcm"],
    "latent-class-factor-fixed": ["pcm"],
    "mnrm": ["pcm"],
    "category-preference": ["mpcm", "mnrm", "random-threshold"],
    "threshold-dispersion": ["pcm"],
    "graded-dispersion": ["grm"],
    "mpcm": ["pcm"],
    "gnrm": ["mpcm", "gpcm"],
}


@cache
def fitted(model):
    return irtcore.fit(DATA, model)


@pytest.mark.parametrize(
    ("model", "inner"), [(model, each) for model in CONTAINS for each in CONTAINS[model]]
)
def test_a_model_fits_as_well_as_one_it_contains(model, inner):
    assert fitted(model).loglik >= fitted(inner).loglik - 0.05
    assert fitted(model).n_parameters > fitted(inner).n_parameters


def test_free_slopes_make_the_partial_credit_model_the_generalised_one():
    assert irtcore.fit(DATA, "pcm", slopes="free").loglik == pytest.approx(fitted("gpcm").loglik, abs=0.001)


def test_a_styles_weights_matter_only_up_to_origin_and_unit():
    fit = irtcore.fit(DATA, "mpcm", styles=["morren"])
    assert fit.loglik == pytest.approx(fitted("mpcm").loglik, abs=0.01)
    assert 2.5**2 * fit.covariance.iloc[1, 1] == pytest.approx(fitted("mpcm").covariance.iloc[1, 1], abs=0.01)
    np.testing.assert_allclose(fit.shifts(), fitted("mpcm").shifts(), atol=0.01)


@pytest.mark.parametrize("model", ["rsm", "gpcm", "grm", "mpcm", "threshold-dispersion", "irtree"])
def test_recoding_reversed_items_changes_nothing_where_styles_are_symmetric(model):
    is_reversed = np.isin(DATA.items, list(DATA.reverse))
    assert is_reversed.any()
    values = np.where(is_reversed, 3 - DATA.values, DATA.values).astype(np.int8)
    recoded = irtcore.fit(replace(DATA, values=values, reverse=frozenset()), model)
    assert recoded.loglik == pytest.approx(fitted(model).loglik, abs=0.01)
    for method in ("eap", "map", "ml", "wml"):
        scores, expected = recoded.scores(method), fitted(model).scores(method)
        np.testing.assert_allclose(scores["trait"], expected["trait"], atol=0.01)
        assert scores["flag"].equals(expected["flag"])


@pytest.mark.parametrize("model", RATING_MODELS)
def test_an_unused_category_and_a_constant_item_are_named_and_do_no_harm(model):
    values = DATA.values[:200].copy()
    values[:, 0] = 2
    values[values[:, 1] == 0, 1] = 1
    values[values[:, 2] == 2, 2] = 1
    values[0] = -1
    fit = irtcore.fit(replace(DATA, values=values, ids=None, complete=None), model)
    assert fit.converged
    assert list(fit.items.index) == list(DATA.items[1:])
    assert f"the same: {DATA.items[0]}" in " ".join(fit.notes)
    scores = fit.scores()
    assert np.isfinite(scores[list(fit.dimensions)]).all(axis=None)
    assert scores["flag"].iloc[0] == "no answers"
    np.testing.assert_allclose(fit.probabilities(np.array([-1.0, 1.0])).sum(axis=1), 1)


def test_class_thresholds_that_run_off_the_scale_are_named():
    """The second half are extreme responders, who never choose an inner category of the first item."""
    values = DATA.values.copy()
    keeps = np.random.default_rng(1).random((200, 6)) < [0, 0.1, 0.1, 0.1, 0.1, 0.1]
    values[200:] = np.where(keeps, values[200:], 3 * (values[200:] > 1))
    values[:200] = np.where(keeps, values[:200], values[:200].clip(1, 2))
    fit = irtcore.fit(replace(DATA, values=values), "mixture", n_starts=1)
    assert fit.at_boundary
    assert f"thresholds of {DATA.items[0]}" in " ".join(fit.notes)
