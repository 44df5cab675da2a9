"""The parameters of the latent distribution."""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.parameters import ParameterMap, Parameters, slots_of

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


def add_regression(parameters: Parameters, varies: Bools, basis: Floats) -> None:
    """Let each covariate that varies in a population (population, covariate) move its mean along `basis`."""
    population, covariate = np.nonzero(varies)
    slots = parameters.slots.regression[population, :, covariate]
    coefficients = parameters.free(np.zeros(len(basis)), population=population[:, None])
    parameters.add(slots[:, None], basis, coefficients[..., None])


def enlarged(
    old: ParameterMap, *, n_items: int = 0, n_dimensions: int = 0, n_covariates: int = 0
) -> Parameters:
    """Return a map's parameters and terms, with room for so many more items, dimensions and covariates."""
    sizes = slots_of(old)
    parameters = Parameters(
        n_items=len(sizes.slopes) + n_items,
        n_categories=sizes.slopes.shape[1],
        n_dimensions=sizes.slopes.shape[2] + n_dimensions,
        n_populations=len(sizes.means),
        n_classes=len(sizes.intercepts),
        n_covariates=sizes.regression.shape[2] + n_covariates,
    )
    parts = zip(parameters.slots, old.shapes, strict=True)
    places = np.concatenate([part[tuple(map(slice, shape))].ravel() for part, shape in parts])
    parameters.free(old.start, item=old.item, population=old.population)
    parameters.add(places[old.slot], old.coefficient, old.first, old.second)
    return parameters


def starting_root(n_dimensions: int, correlation: float) -> Floats:
    return np.linalg.cholesky((1 - correlation) * np.eye(n_dimensions) + correlation)
