"""The parameters of the latent distribution."""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import Parameters

EVERY = slice(None)


def add_means(parameters: Parameters, populations: Ints, basis: Floats, classes: int | slice = EVERY) -> None:
    """Let each population's mean, the same in all of `classes`, be any combination of the rows of `basis`."""
    means = parameters.free(np.zeros(len(basis)), population=populations[:, None])
    slots = parameters.slots.means[populations][:, classes].reshape(len(populations), -1, 1, basis.shape[1])
    parameters.add(slots, basis, means[:, None, :, None])


def add_roots(
    parameters: Parameters, populations: Ints, start: Floats, free: Bools, classes: int | slice = EVERY
) -> None:
    """Give each population a lower triangular root of its covariance, the same in all of `classes`.

    It starts at `start`, and stays there wherever it is not `free`.
    """
    d = len(start)
    slots = parameters.slots.roots[populations][:, classes].reshape(len(populations), -1, d, d)
    free = free & np.tri(d, dtype=bool)
    roots = parameters.free(start[free], population=populations[:, None])
    parameters.add(slots[..., free], 1.0, roots[:, None])
    if (fixed := np.where(free, 0.0, start)).any():
        parameters.add(slots, fixed)


def add_regression(parameters: Parameters, varies: Bools) -> None:
    """Regress every dimension on the covariates that vary in a population: (population, covariate)."""
    population, covariate = np.nonzero(varies)
    slots = parameters.slots.regression[population, :, covariate]
    parameters.add(slots, 1.0, parameters.free(np.zeros(slots.shape), population=population[:, None]))


def starting_root(n_dimensions: int, correlation: float) -> Floats:
    return np.linalg.cholesky((1 - correlation) * np.eye(n_dimensions) + correlation)
