import numpy as np
import pytest

import irtcore
from irtcore.engine.cumulants import cumulants
from irtcore.engine.kernel import Kernel
from irtcore.engine.persons import Persons


@pytest.mark.parametrize("farthest", [3.0, 2000.0], ids=["usual", "beyond the range of exp"])
def test_cumulants_are_the_derivatives_of_the_log_likelihood(farthest):
    ratings = irtcore.StyleDesign(n_persons=60, items_per_trait=5).simulate(1).to_frame(truth=False)
    ratings = ratings.select_dtypes("number").iloc[:, -5:].astype(float)
    ratings.iloc[:, 0] = ratings.iloc[:, 0].clip(lower=ratings.iloc[:, 0].min() + 1)
    ratings.iloc[::3, 1] = np.nan
    fit = irtcore.fit(irtcore.read_responses(ratings, kind="rating"), "gpcm")
    likelihood = fit.estimate.likelihood
    kernel = Kernel(likelihood.structure, fit.estimate.check.values, 0, None)
    answers = Persons(kernel, likelihood.chunks.by_population[0][0][:])
    z, step = np.append(np.linspace(-3, 3, len(answers) - 1), farthest)[None], 0.01

    points = z[:, None] + step * np.arange(-2, 3)[:, None]
    loglik = answers.loglik(points, answers.costs(points))
    expected, information, third = cumulants(answers, z, 0)
    np.testing.assert_allclose(
        answers.statistics[0] - expected, [1, -8, 0, 8, -1] @ loglik / (12 * step), atol=1e-5
    )
    np.testing.assert_allclose(information, [1, -16, 30, -16, 1] @ loglik / (12 * step**2), atol=1e-5)
    np.testing.assert_allclose(third, [1, -2, 0, 2, -1] @ loglik / (2 * step**3), atol=0.01)
