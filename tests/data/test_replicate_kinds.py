"""The declared kind of replicate weights is checked against the weights."""

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore.errors import DataError
from tests.models.cluster_samples import replicate_weights, school_sample

DATA = school_sample(1, n_schools=40, size=5)
WEIGHTS = replicate_weights(DATA)


def read(columns, kind, weights="w"):
    frame = pd.DataFrame(DATA.values.clip(0), columns=list(DATA.items)).assign(w=DATA.weights)
    frame = frame.join(pd.DataFrame(columns.T).add_prefix("r"))
    return irtcore.read_responses(
        frame, items="q*", weights=weights, replicate_weights="r*", replicate_kind=kind
    )


@pytest.mark.parametrize("made", WEIGHTS)
def test_every_kind_gives_the_variance_of_a_mean_over_schools(made):
    replicates, score = read(WEIGHTS[made], made.split(",")[0]).replicates, DATA.values.clip(0).sum(axis=1)
    mean = np.average(score, weights=DATA.weights)
    means = WEIGHTS[made] @ score / WEIGHTS[made].sum(axis=1)
    totals = np.bincount(DATA.clusters, DATA.weights * (score - mean)) / DATA.weights.sum()
    expected = totals @ totals * 40 / 39 if made == "jk1" else ((totals[::2] - totals[1::2]) ** 2).sum()
    assert replicates.factor * ((means - mean) ** 2).sum() == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("made", "declared", "proposed"),
    [
        ("fay", "brr", "fay:0.5"),
        ("fay", "jk2", "fay:0.5"),
        ("fay", "fay:0.3", "fay:0.5"),
        ("fay", "brr:0.5", "fay:0.5"),
        ("fay:0.3", "fay", "fay:0.3"),
        ("brr", "fay", "brr"),
        ("brr", "jk1", "brr"),
        ("jk2", "jk2:0.5", "jk2"),
        ("jk2, both halves", "jk1", "jk2"),
        ("jk1", "brr", "jk1"),
        ("jk1", None, "jk1"),
    ],
)
def test_a_wrong_kind_is_refused_and_the_right_one_proposed(made, declared, proposed):
    with pytest.raises(DataError) as refusal:
        read(WEIGHTS[made], declared)
    assert str(refusal.value).proposal.options == {"replicate_kind": proposed}


def test_adjusted_weights_and_certain_units_pass():
    columns = WEIGHTS["fay"] * np.random.default_rng(0).lognormal(0, 0.08, WEIGHTS["fay"].shape)
    columns[:, :60] = DATA.weights[:60]
    assert read(columns.round(2), "fay").replicates.factor == 4 / len(columns)


def test_replicates_need_the_weights_that_they_vary_around():
    with pytest.raises(DataError, match="no column of weights"):
        read(WEIGHTS["fay"], "fay", weights=None)
    with pytest.raises(DataError, match="do not fit"):
        read(WEIGHTS["jk2"] / DATA.weights, "jk2")
    assert read((WEIGHTS["brr"] / DATA.weights).round(), "brr", weights=None).replicates.count == 32


def test_a_kind_without_columns_is_refused():
    with pytest.raises(DataError, match="no columns"):
        irtcore.read_responses(pd.DataFrame(DATA.values.clip(0)).add_prefix("q"), replicate_kind="fay")
