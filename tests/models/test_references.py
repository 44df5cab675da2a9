"""Our fits against those of TAM, sirt and mirt. See tests/reference/README.md."""

import numpy as np
import pytest

from tests.models.references import QUANTITIES, fit_for, stored

ENTRIES = {f"{file}:{key}": entry for file in ("omissions", "mirt") for key, entry in stored(file).items()}

# The log-likelihood, how close ours must be, and the variances.
RATINGS = {
    "ratings_short/pcm": (-12248.48, 0.05, [1.016]),
    "ratings_short/mpcm": (-12089.41, 0.05, [0.99, 0.92]),
    "ratings/pcm": (-30331.62, 0.05, [1.15, 1.08]),
    "ratings/mpcm": (-29475.48, 0.2, [1.13, 1.00, 1.06]),
    "ratings/random-threshold": (-29747, 2, [0.89, 0, 0, 0.99]),
    "ratings/category-preference": (-29473, 2, []),
}


@pytest.mark.parametrize("name", ENTRIES)
def test_every_stored_quantity_is_matched(name):
    fit = fit_for(name.split(":")[1])
    assert fit.converged
    for quantity, theirs in ENTRIES[name].items():
        tolerance = {"rtol": 0.02} if quantity.endswith("_se") else {"rtol": 0, "atol": 0.01}
        if quantity == "loglik":
            tolerance["atol"] = 0.05
        np.testing.assert_allclose(QUANTITIES[quantity](fit), theirs, **tolerance, err_msg=quantity)


@pytest.mark.parametrize("key", RATINGS)
def test_the_rating_fits_are_matched(key):
    fit, (loglik, tolerance, variances) = fit_for(key), RATINGS[key]
    assert fit.converged
    assert fit.loglik == pytest.approx(loglik, abs=tolerance)
    last = np.diag(fit.covariance)[len(fit.dimensions) - len(variances) :]
    np.testing.assert_allclose(last, variances, atol=0.01 if "short" in key else 0.03)


def test_the_covariance_of_trait_and_style_is_matched():
    assert fit_for("ratings_short/mpcm").covariance.loc["trait", "ers"] == pytest.approx(0.23, abs=0.01)


def test_the_rating_likelihoods_are_in_the_references_order():
    models = ("pcm", "random-threshold", "mpcm", "category-preference")
    assert (np.diff([fit_for(f"ratings/{model}").loglik for model in models]) > 0).all()
