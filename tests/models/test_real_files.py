"""Fits of real response files, which are not part of the project and so may be absent."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import irtcore

REAL = Path(__file__).parents[3] / "shared" / "real"
pytestmark = pytest.mark.skipif(not REAL.is_dir(), reason="The real files are not part of the project.")


@cache
def pirls(not_reached=None):
    coding = {"id": "idstud", "group": "country", "weights": "studwgt", "omitted": [9]}
    return irtcore.read_responses(REAL / "pirls.csv", not_reached=not_reached, **coding)


@pytest.mark.parametrize(
    ("model", "loglik", "means", "sds"),
    [
        ("ignore", -57956.58, [0, 0.393, -0.082, 0.271], [1.139, 1.165, 1.196, 0.959]),
        ("incorrect", -63898.72, [0, 0.454, -0.131, 0.487], [1.197, 1.262, 1.318, 0.995]),
        ("partial", -63887.61, [0, 0.452, -0.123, 0.476], [1.187, 1.244, 1.291, 0.994]),
    ],
)
def test_the_pirls_references_are_matched(model, loglik, means, sds):
    fit = irtcore.fit(pirls(), model, credit={"*M": 0.25} if model == "partial" else None)
    assert fit.loglik == pytest.approx(loglik, abs=0.05)
    np.testing.assert_allclose(fit.groups.T, [means, sds], atol=0.01)


@pytest.mark.parametrize("model", [name for name in irtcore.TREATMENTS if name != "complete"])
def test_every_treatment_converges_on_pirls_with_trailing_cells_not_reached(model):
    fit = irtcore.fit(pirls("trailing"), model, **({"dependence": 1} if model == "mislevy-wu" else {}))
    assert fit.converged
    assert fit.groups.loc["DEU", "mean"] > fit.groups.loc["FRA", "mean"]


def test_one_scale_of_the_big_five():
    data = irtcore.read_responses(REAL / "big_five.csv", items="E*", reverse=["E2", "E4", "E6", "E8", "E10"])
    plain = irtcore.fit(data, "pcm")
    assert plain.converged
    for styled in (irtcore.fit(data, "mpcm"), irtcore.fit(data, "mixture", n_starts=1)):
        assert styled.converged
        assert styled.bic < plain.bic
