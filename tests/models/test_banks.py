"""Items whose parameters are given: how a bank is read, what is refused, and what the fit then finds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import RATING_MODELS, MissingDesign, ModelError, StyleDesign
from tests.models import brute_force
from tests.models.brute_force import adjacent_categories, of_answers

SAMPLE = MissingDesign(
    n_persons=500, n_items=6, missing=0.2, correlation=0, three_category_share=0.5, discrimination_spread=0.4
).simulate(1)
BANK = SAMPLE.items[["discrimination", "difficulty", "threshold_1", "threshold_2"]]
BINARY, THREE = BANK.index[BANK["threshold_2"].isna()][0], BANK.index[BANK["threshold_2"].notna()][0]


def changed(item, column, value):
    bank = BANK.astype(object)
    bank.loc[item, column] = value
    return bank


@pytest.mark.parametrize(
    ("bank", "reason"),
    [
        (BANK.assign(guessing=0.2), "guessing parameter, but in the data it can earn partial credit"),
        (BANK.assign(guessing=20), "guessing parameter that is not from 0 to below 1"),
        (BANK.assign(c=0.2), "column c.* If it means guessing"),
        (BANK.rename(columns={"discrimination": "slope"}), "column slope.* If it means discrimination"),
        (BANK.rename(columns={"difficulty": "Difficulty"}), "If it means difficulty"),
        (changed(BINARY, "threshold_1", 3.0), f"{BINARY} a difficulty that is not the mean"),
        (changed(THREE, "difficulty", 3.0), f"{THREE} a difficulty that is not the mean"),
        (changed(THREE, "d_1", 3.0), "threshold_k and d_k that disagree"),
        (changed(BINARY, "threshold_2", 1.0), "too few categories"),
        (changed(THREE, "threshold_2", np.nan), "not all its thresholds"),
        (changed(THREE, "discrimination", np.nan), "no finite discrimination"),
        (changed(THREE, "discrimination", "high"), "no number"),
        (BANK.assign(discrimination_ability=2.0), "disagrees with its other slopes"),
        (BANK.rename(index={THREE: THREE.lower()}), f"which the data call {THREE}"),
        (pd.concat([BANK, BANK.head(1)]), "several rows"),
        ("no such file.csv", "cannot be opened"),
        (3, "a fit, a file, or a table"),
    ],
)
def test_what_is_unknown_or_in_conflict_is_refused(bank, reason):
    with pytest.raises(ModelError, match=reason):
        irtcore.fit(SAMPLE, "ignore", fixed_items=bank)


def test_a_scaling_constant_needs_a_bank():
    with pytest.raises(ModelError, match="needs fixed_items"):
        irtcore.fit(SAMPLE, "ignore", scaling_constant=1.7)


def test_the_note_counts_the_items():
    bank = BANK.assign(guessing=0).rename(index={THREE: "retired"})
    fit = irtcore.fit(SAMPLE, "ignore", slopes="free", fixed_items=bank)
    assert fit.notes == ("5 items fixed, 1 estimated, and 1 in the bank unmatched in the data (retired).",)
    assert set(fit.fixed_items) == set(BANK.index) - {THREE} and fit.units == {"ability": "fixed items"}


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_a_file_in_the_normal_metric_equals_brute_force(tmp_path, sep, decimal):
    a, b = BANK["discrimination"] / 1.7, BANK["difficulty"]
    steps = {f"d_{k}": (b - BANK[f"threshold_{k}"]).where(BANK["threshold_2"].notna()) for k in (1, 2)}
    pd.DataFrame({"discrimination": a, "difficulty": b, **steps}).to_csv(
        tmp_path / "bank.csv", sep=sep, decimal=decimal
    )
    fit = irtcore.fit(SAMPLE, "ignore", fixed_items=tmp_path / "bank.csv", scaling_constant=1.7)

    def conditional(persons, z, part):
        logits = 1.7 * a.to_numpy()[:, None] * (z[..., None] - brute_force.thresholds(BANK))
        return of_answers(SAMPLE.responses.values[persons], adjacent_categories(logits))

    assert fit.loglik == pytest.approx(brute_force.loglik(fit, conditional, 30), abs=0.01)
    assert fit.n_parameters == 2


def test_an_omission_category_that_the_bank_lacks_is_estimated():
    fit = irtcore.fit(SAMPLE, "omission-category", fixed_items=BANK)
    assert fit.n_parameters == 2 + 2 * 6 and np.isfinite(fit.items["omission_intercept"]).all()
    np.testing.assert_allclose(fit.items["difficulty"], BANK["difficulty"])


@pytest.mark.parametrize("model", [name for name, entry in RATING_MODELS.items() if not entry.is_mixture])
def test_a_rating_model_returns_to_its_own_fit_from_some_of_its_items(model):
    n_categories = 5 if model in ("irtree", "rsm", "gnrm", "threshold-dispersion") else 3
    sample = StyleDesign(model=model, n_persons=500, items_per_trait=6, n_categories=n_categories).simulate(1)
    free = irtcore.fit(sample, model)
    places = [name for name in free.items if name == "difficulty" or name.startswith("threshold")]
    moved = free.items.copy()
    moved[places] = moved[places].add(np.where(sample.items["reversed"], -0.5, 0.5), axis=0)
    fit = irtcore.fit(sample, model, fixed_items=moved.iloc[[0, 1, 5]])
    np.testing.assert_allclose(fit.items.iloc[[0, 1, 5]], moved.iloc[[0, 1, 5]], atol=1e-8)
    np.testing.assert_allclose(fit.groups, free.groups + np.array([0.5, 0]), atol=0.02)
    assert fit.converged and fit.n_parameters < free.n_parameters
    assert fit.loglik == pytest.approx(free.loglik, abs=0.05)


def test_a_true_bank_of_ratings_recovers_the_persons():
    design = StyleDesign(
        n_persons=30_000, discrimination_spread=0.4, trait_gap=0.6, style_gap=-0.5, group_sds=(1, 1.3)
    )
    sample = design.simulate(1)
    data = sample.responses
    second = replace(data, values=data.values[1::2], groups=None, complete=None)
    fit = irtcore.fit(second, "mpcm", fixed_items=sample.items)
    np.testing.assert_allclose(fit.groups, [[0.6, 1.3]], atol=0.03)
    np.testing.assert_allclose(fit.groups_on("ers"), [[-0.5, 1.0]], atol=0.04)


@pytest.mark.parametrize(
    ("model", "rows", "reason"),
    [
        ("mixture", slice(None), "each latent class"),
        ("rsm", slice(None), "share their steps"),
        ("irtree", slice(None), "column threshold_1"),
        ("category-preference", slice(3), "keyed one way"),
    ],
)
def test_a_bank_that_does_not_suit_the_rating_model_is_refused(model, rows, reason):
    sample = StyleDesign().simulate(1)
    with pytest.raises(ModelError, match=reason):
        irtcore.fit(sample, model, fixed_items=sample.items.iloc[rows])


def test_a_bank_with_another_keying_is_refused():
    sample = StyleDesign().simulate(1)
    with pytest.raises(ModelError, match="another keying"):
        irtcore.fit(replace(sample.responses, reverse=frozenset()), "pcm", fixed_items=sample.items)
