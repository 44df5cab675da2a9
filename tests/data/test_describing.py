import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import multivariate_normal, norm

import irtcore
from irtcore.comparing.advice import advise
from irtcore.data import tetrachoric
from irtcore.data.category_use import category_use
from irtcore.data.missingness import describe_missingness
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from irtcore.data.tetrachoric import indicator_structure
from irtcore.simulation.missing import MissingDesign
from tests.data.samples import answers


def test_missingness_counted_by_hand():
    frame = pd.DataFrame({"q1": [1, 9, None, 0], "q2": [0, 1, 9, 1], "q3": [6, 1, 0, 1], "g": list("aabb")})
    data = irtcore.read_responses(frame, group="g", omitted=9, not_reached=6, blank="not-administered")
    missing = describe_missingness(data)
    np.testing.assert_allclose(missing.overall, np.array([8, 2, 1, 1]) / 12)
    np.testing.assert_allclose(missing.by_item["omitted"], [1 / 3, 1 / 4, 0])
    np.testing.assert_allclose(missing.by_position, [[1 / 2, 0], [0, 0], [0, 1 / 3]])
    np.testing.assert_allclose(missing.by_group, [[1 / 6, 1 / 6, 2], [1 / 5, 0, 2]])
    assert (missing.rate, missing.complete_share) == pytest.approx((3 / 11, 1 / 4))


def test_category_use_against_pandas():
    frame = answers(n_categories=5, missing=0.1) + 1
    use = category_use(irtcore.read_responses(frame))
    np.testing.assert_allclose(use.by_item.loc["q2"], frame["q2"].value_counts(normalize=True).sort_index())
    np.testing.assert_allclose(use.persons["extreme"], frame.isin([1, 5]).sum(axis=1) / frame.count(axis=1))


@pytest.mark.parametrize(("rho", "cuts"), [(0.6, (0, 0.5)), (-0.5, (-1, 0.3)), (0.97, (-1.5, -1.6))])
def test_tetrachoric_against_the_bivariate_normal(rho, cuts):
    rng = np.random.default_rng(0)
    ones = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 4000) > cuts
    seen = rng.random(ones.shape) < 0.8
    both = ones[seen.all(axis=1)]

    def excess(r):
        return (
            multivariate_normal.cdf(norm.ppf(both.mean(axis=0)), cov=[[1, r], [r, 1]])
            - both.all(axis=1).mean()
        )

    values = np.where(seen, np.where(ones, 1, OMITTED), NOT_ADMINISTERED).astype(np.int8)
    found = indicator_structure(Responses(values, ("a", "b"), ((0, 1),) * 2)).correlations
    assert found.at["a", "b"] == pytest.approx(brentq(excess, -0.999, 0.999), abs=1e-4)


@pytest.mark.parametrize("n_propensities", [0, 1, 2])
def test_the_number_of_propensities_is_found(n_propensities):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(2000, 2))[:, np.arange(12) % max(1, n_propensities)] * bool(n_propensities)
    frame = answers(2000, 12).where(shared + rng.normal(size=(2000, 12)) > -1)
    assert indicator_structure(irtcore.read_responses(frame)).n_dimensions == n_propensities


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"missing": 0}, "ignore"),
        ({"missing": 0.3, "correlation": 0}, "ignore"),
        ({"missing": 0.3}, "between"),
        ({"missing": 0.2, "not_reached": 0.1}, "joint"),
        ({"missing": 0, "not_reached": 0.15}, "latent-regression"),
    ],
)
def test_advice_follows_the_mechanism(settings, model):
    assert advise(irtcore.MissingDesign(**settings).simulate(seed=1).responses).recommended == model


def test_advice_on_ratings_follows_the_bic():
    data = irtcore.StyleDesign().simulate(seed=1).responses
    assert advise(data, irtcore.compare(data, ["pcm", "mpcm"])).recommended == "mpcm"


def test_a_sparse_bank_has_the_structure_of_a_dense_one(monkeypatch):
    design = MissingDesign(n_persons=1500, missing=0.25, administration="booklets")
    dense = indicator_structure(design.simulate(2).responses)
    monkeypatch.setattr(tetrachoric, "_SPARSE", 2)
    sparse = indicator_structure(design.simulate(2).responses)
    pd.testing.assert_frame_equal(sparse.correlations, dense.correlations)
    assert sparse.correlations.notna().to_numpy().mean() > 0.3
