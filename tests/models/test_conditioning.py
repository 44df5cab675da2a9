"""Conditioning on covariates under any model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import MissingDesign, StyleDesign

TEST = MissingDesign(n_persons=400, n_items=8, missing=0.2).simulate(1)
RATINGS = StyleDesign(n_persons=300, items_per_trait=6, n_categories=3, reversed_share=0.34).simulate(1)


def described(sample):
    """Add a number with blanks, and a text with blanks, which both go with the first dimension."""
    rng, data = np.random.default_rng(2), sample.responses
    truth = sample.persons.select_dtypes(float).iloc[:, 0].to_numpy()
    books, noise = truth + rng.normal(size=(2, len(truth)))
    region = pd.cut(noise, [-np.inf, -0.5, 0.5, np.inf], labels=["east", "north", "west"])
    covariates = pd.DataFrame({"books": 100 + 20 * books, "region": region})
    return replace(data, covariates=covariates.mask(rng.random(covariates.shape) < 0.1))


def sample_for(entry):
    return described(RATINGS if entry.of_ratings else TEST)


@pytest.mark.parametrize("name", irtcore.CATALOGUE)
def test_every_model_is_conditioned(name):
    """At the maximum, regressing the posterior means on the predictors gives back the coefficients."""
    entry = irtcore.CATALOGUE[name]
    data = sample_for(entry)
    fit = irtcore.fit(data, name, conditioned=True, n_starts=1 if entry.has_classes else None)
    own = ["books", "books is blank", "region=north", "region=west", "region is blank"]
    assert fit.converged and list(fit.coefficients.index[-5:]) == own
    assert not any("does not use the covariates" in note for note in fit.notes)
    first = fit.dimensions[0]
    assert fit.coefficients.loc["books", first] > 0
    if len(fit.coefficients) == 5 and len(fit.distribution) == len(fit.dimensions):
        books, region = data.covariates["books"], data.covariates["region"]
        known = pd.get_dummies(region, drop_first=True, dtype=float).mask(region.isna(), axis=0)
        x = np.column_stack(
            [books.fillna(books.mean()), books.isna(), known.fillna(known.mean()), region.isna()]
        )
        eaps = fit.scores()[first].to_numpy()
        kept = np.isfinite(eaps)
        found = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))])[kept], eaps[kept])[0][:5]
        np.testing.assert_allclose(found * x.std(axis=0), fit.coefficients[first] * x.std(axis=0), atol=0.01)


def test_it_is_the_latent_regression_on_covariates():
    data = described(TEST)
    one = irtcore.fit(data, "ignore", conditioned=True)
    other = irtcore.fit(data, "latent-regression", regress_on="covariates")
    assert one.loglik == pytest.approx(other.loglik, abs=1e-3)
    as_ratings = irtcore.fit(replace(data, kind="rating"), "pcm", conditioned=True)
    assert as_ratings.n_parameters == one.n_parameters == irtcore.fit(data, "ignore").n_parameters + 5
    np.testing.assert_allclose(as_ratings.coefficients, one.coefficients, atol=0.002)


def test_slopes_that_a_style_shares_stay_shared():
    name = next(n for n, entry in irtcore.RATING_MODELS.items() if entry.slopes_shared_by_styles)
    fit = irtcore.fit(described(RATINGS), name, conditioned=True)
    ratio = fit.scoring_weights.iloc[0].abs().max() / fit.items["discrimination"].mean()
    assert ratio == pytest.approx(1, abs=1e-6) and fit.covariance.iloc[0, 0] == pytest.approx(1)
    assert np.isfinite(fit.item_errors["discrimination"]).all()


def test_unused_covariates_are_named_and_absent_ones_refused():
    (note,) = irtcore.fit(described(TEST), "ignore").notes
    assert "books and region" in note and note.proposal.options == {"conditioned": True}
    with pytest.raises(irtcore.ModelError, match="needs covariates"):
        irtcore.fit(RATINGS, "pcm", conditioned=True)


def test_a_file_may_have_blanks_and_text_in_its_covariates(tmp_path):
    data = described(TEST)
    table = pd.DataFrame(data.values, columns=data.items).where(data.values >= 0).join(data.covariates)
    table.to_csv(path := tmp_path / "test.csv", index=False, na_rep="NA")
    read = irtcore.read_responses(path, covariates=["books", "region"], blank="omitted")
    fits = [irtcore.fit(each, "ignore", conditioned=True) for each in (read, data)]
    pd.testing.assert_frame_equal(fits[0].coefficients, fits[1].coefficients, atol=1e-4)
    table["books"] = table["books"].astype(object).mask(table.index == 4, "many")
    with pytest.raises(irtcore.DataError, match=r"books is no number in data row 5 \(many\)"):
        irtcore.read_responses(table, covariates=["books", "region"], blank="omitted")
