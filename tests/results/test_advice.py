"""Advice claims a relation only where there is one, and speaks of the models that were fitted."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign, advise
from irtcore.cancelling import cancellable
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from irtcore.simulation.presets import MECHANISMS
from validation.findings import random_blanks


def kinds(advice):
    return {line.kind: line for line in (advice.headline, *advice.evidence, *advice.cautions)}


def test_a_file_with_random_blanks_is_advised_to_ignore_them():
    data = irtcore.read_responses(Path(__file__).parents[1] / "cases" / "random_blanks.csv")
    advice = advise(data, irtcore.compare(data))
    assert advice.recommended == "ignore"
    assert "latent-correlation" not in kinds(advice)
    assert kinds(advice)["propensities"].facts["count"] == 0


def test_random_blanks_seldom_lead_to_any_claim():
    against = claims = 0
    for seed in range(100):
        rng, data = np.random.default_rng([seed, 1]), random_blanks(seed, 500, 20, 0.1)
        groups = pd.Categorical.from_codes(rng.integers(0, 4, 500), list("ABCD"))
        advice = advise(replace(data, groups=groups, covariates=pd.DataFrame(rng.normal(size=(500, 2)))))
        found = kinds(advice)
        against += advice.recommended != "ignore"
        claims += len(found.keys() & {"item-correlation", "group-rates", "trailing-omissions"})
        claims += found["propensities"].facts["count"]
    assert against <= 3
    assert claims <= 8


def test_real_relations_are_found():
    advice = advise(MissingDesign(n_persons=500, missing=0.2, propensity_gap=-0.6).simulate(1).responses)
    assert advice.recommended == "between"
    assert {"item-correlation", "group-rates"} <= kinds(advice).keys()
    assert advise(MECHANISMS["mar-z"].design.simulate(1).responses).recommended == "latent-regression"
    assert advise(MECHANISMS["mar-y"].design.simulate(1).responses).recommended == "ignore"


def test_a_model_that_was_not_fitted_is_a_remedy():
    data = MissingDesign(n_persons=600, n_items=12, missing=0.2, not_reached=0.1).simulate(1).responses
    advice = advise(data, irtcore.compare(data, ["ignore", "between"]))
    assert advice.recommended == "between"
    assert advice.headline.proposal.options == {"models": ["ignore", "between", "joint"]}
    assert advise(data, irtcore.compare(data, **advice.headline.proposal.options)).recommended == "joint"
    assert advise(data, irtcore.compare(data, "incorrect")).headline.kind == "treatment-not-fitted"


def test_reversed_items_are_tried_for_acquiescence():
    design = StyleDesign(location=-1, discrimination_spread=0.6)
    data = design.simulate(1).responses
    assert not advise(data, irtcore.compare(data)).headline.remedies

    data = design.replace(styles=["ers", "ars"]).simulate(1).responses
    before = irtcore.compare(data)
    options = advise(data, before).headline.proposal.options
    assert options == {"models": ["pcm", "mpcm"], "styles": ["ers", "ars"]}
    after = irtcore.compare(data, **options)
    assert after["mpcm"].bic < before["mpcm"].bic - 10
    assert not advise(data, after).headline.remedies


def in_booklets(n_propensities, by_block):
    """Return 14 blocks of 7 items, of which each person has two, so that 79% of the pairs never meet."""
    rng, block = np.random.default_rng(0), np.arange(98) // 7
    count = max(n_propensities, 1)
    propensities = rng.multivariate_normal(np.zeros(count), 0.3 + 0.7 * np.eye(count), 4000)
    own = propensities[:, block * count // 14 if by_block else np.arange(98) % count] * bool(n_propensities)
    values = rng.integers(0, 2, own.shape).astype(np.int8)
    values[own + rng.normal(size=own.shape) < rng.normal(-1.2, 0.4, 98)] = OMITTED
    values[(block - rng.integers(0, 14, (4000, 1))) % 14 > 1] = NOT_ADMINISTERED
    return Responses(values, tuple(f"Q{item}" for item in range(98)), ((0, 1),) * 98)


@pytest.mark.parametrize(
    ("count", "by_block"), [(0, False), (1, False), (2, False), (2, True), (3, False), (3, True)]
)
def test_propensities_are_counted_where_most_items_never_meet(count, by_block):
    structure = irtcore.indicator_structure(in_booklets(count, by_block))
    assert structure.correlations.isna().mean(axis=None) == pytest.approx(0.79, abs=0.01)
    assert structure.n_dimensions == count


def test_the_tetrachorics_can_be_cancelled_midway():
    calls = []

    def check():
        calls.append(1)
        if len(calls) == 3:
            raise irtcore.Cancelled

    with pytest.raises(irtcore.Cancelled), cancellable(check):
        irtcore.indicator_structure(in_booklets(1, False))
