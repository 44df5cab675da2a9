"""The checks hold their level, find what was planted, and say where they are not defined."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

import irtcore
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.fitting.checks import pair_sums, whole_test
from tests.checks.samples import FAULTS, PLANTED, answers, ratings, under_true_model
from tests.models.cluster_samples import school_sample


@pytest.mark.parametrize("name", ["Booklets, free slopes", "`between`, booklets"])
def test_p_values_are_uniform_under_a_true_model(name):
    whole, dif, ratio, failed = under_true_model(name, range(25)).T
    assert kstest(whole, "uniform").pvalue > 0.01 and kstest(dif, "uniform").pvalue > 0.01
    assert ratio.mean() == pytest.approx(1, abs=0.07)
    assert failed.sum() <= 1


def test_dif_allows_for_schools_and_c2_has_no_p_value():
    fits = [irtcore.fit(school_sample(seed, 40, 40), "ignore") for seed in range(4)]
    corrected = pd.concat([irtcore.dif(fit) for fit in fits])
    plain = [irtcore.dif(irtcore.fit(replace(fit.data, clusters=None), "ignore")) for fit in fits[:2]]
    assert kstest(corrected["p"], "uniform").pvalue > 0.01
    assert pd.concat(plain)["statistic"].mean() > 1.5 * corrected["statistic"].iloc[:16].mean()
    assert np.isnan(fits[0].model_fit()["p"]) and fits[0].checks.notes[0].kind == "complex-sample"


@pytest.mark.parametrize("booklets", [False, True])
def test_planted_faults_are_found_and_named(booklets):
    flat, dependent, biased = (
        irtcore.fit(answers(1, 3000, booklets=booklets, **fault), "ignore") for fault in FAULTS.values()
    )
    assert {each.kind: each.facts.get("items") for each in flat.checks.failures}["item-misfit"] == [PLANTED]
    assert flat.item_fit()["rmsd"].idxmax() == PLANTED
    assert dependent.checks.failures[-1].facts["pairs"] == [(PLANTED, "q06")]
    assert flat.model_fit()["p"] < 0.001 and dependent.model_fit()["p"] < 0.001
    table = irtcore.dif(biased)
    assert list(table.index[table["p_holm"] < 0.01]) == [PLANTED]
    assert table.at[PLANTED, "difficulty_range"] == pytest.approx(0.8, abs=0.25)
    assert table.at[PLANTED, "hardest_for"] == "b" and table.at[PLANTED, "change_b"] > 0
    assert table["p_holm"].nsmallest(2).tolist() == pytest.approx(
        (table["p"].nsmallest(2) * [12, 11]).clip(upper=1)
    )


@pytest.mark.parametrize("model", irtcore.CATALOGUE)
def test_every_model_is_checked(model):
    if model in irtcore.TREATMENTS:
        data = replace(answers(5, 500, omitting="propensity"), complete=answers(5, 500).values)
    else:
        data = ratings(5, "mpcm", 200, items_per_trait=7, n_categories=3 + ("dispersion" in model))
    fit = irtcore.fit(data, model, **({"n_starts": 1} if irtcore.CATALOGUE[model].has_classes else {}))
    assert fit.item_fit()["infit"].between(0.7, 1.3).all() and fit.q3()["adjusted"].abs().max() < 0.45
    whole = fit.model_fit()
    assert whole["rmsea"] < 0.07 or whole.attrs["notes"][0].kind == "fractional-scores"
    found = irtcore.dif(fit, data.items[1]).iloc[0]
    assert found["p"] > 0.001 and found["statistic"] > 0 and found["gap_change"] < 0.15


def test_what_is_not_defined_says_why(monkeypatch):
    def reason(data, model="ignore", **options):
        fit = irtcore.fit(data, model, **options)
        assert fit.checks.notes[0] in repr(fit.checks) and not fit.checks.failures
        return fit.checks.notes[0].kind, list(fit.model_fit().dropna().index)

    data = answers(6)
    assert reason(answers(6, 40)) == ("too-few-persons", [])
    short = replace(data, values=data.values[:, :3], items=data.items[:3], categories=data.categories[:3])
    assert reason(replace(short, groups=None), slopes="free") == ("too-few-items", ["srmsr"])
    assert reason(answers(6, omitting="propensity")) == (
        "blanks-go-with-ability",
        ["c2", "df", "rmsea", "srmsr"],
    )
    routed = (data.values[:, :4].sum(axis=1, keepdims=True) > 2) == (np.arange(8) < 4)
    staged = np.where(np.pad(routed, [(0, 0), (4, 0)]), np.int8(NOT_ADMINISTERED), data.values)
    assert reason(replace(data, values=staged)) == ("items-chosen-by-ability", [])
    monkeypatch.setattr(whole_test, "MOST_MARGINS", 50)
    assert reason(data) == ("too-costly", ["srmsr"])
    monkeypatch.setattr(whole_test, "_MOST_SUMS", 50)
    assert reason(data) == ("too-many-items", [])
    with pytest.raises(irtcore.ModelError, match="group column"):
        irtcore.dif(irtcore.fit(replace(data, groups=None), "ignore"))


def test_only_what_was_given_together_counts():
    data = answers(7)
    absent = (np.arange(12) // 2 == data.groups.codes[:, None]) & (np.arange(12) < 4)
    fit = irtcore.fit(
        replace(data, values=np.where(absent, np.int8(NOT_ADMINISTERED), data.values)), "ignore"
    )
    assert len(fit.q3()) == 66 - 4 and ("q01", "q03") not in fit.q3().index
    assert fit.item_fit(by_group=True).loc["a", "q01"].isna().tolist() == [True, True, True, False]
    assert fit.item_fit().notna().all(axis=None)
    assert fit.model_fit()["df"] == 2 * (10 + 45) - fit.n_parameters
    assert irtcore.dif(fit, ["q01", "q05"])["p_holm"].isna().tolist() == [True, False]


def test_dif_stands_beside_the_treatment():
    comparison = irtcore.compare(answers(8, omitting="propensity", dif=1.2), ["ignore", "incorrect"])
    found = irtcore.compare_dif(comparison, "ignore")
    assert found.models["incorrect"] == pytest.approx(
        irtcore.compare_groups(comparison).gaps["change"].abs().max()
    )
    assert found.failure.facts["items"] == [PLANTED]
    assert found.summary.facts["item_effect"] == found.items.at[PLANTED, "gap_change"] > found.models.max()
    assert "matters no more than that" in found.summary
    assert "matters more" in replace(found, models=found.models + 1).summary


def test_a_sparse_bank_is_checked_as_a_dense_one(monkeypatch):
    data = answers(9, booklets=True, weighted=True)
    dense = irtcore.fit(data, "ignore")
    expected = dense.q3(), dense.model_fit()
    monkeypatch.setattr(pair_sums, "_SPARSE", 2)
    sparse = irtcore.fit(data, "ignore")
    pd.testing.assert_frame_equal(sparse.q3(), expected[0])
    pd.testing.assert_series_equal(sparse.model_fit(), expected[1])
