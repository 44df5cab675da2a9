"""A latent regression on the covariates, beside any rating model."""

from dataclasses import replace

import numpy as np

from irtcore.models.latent import add_regression, enlarged
from irtcore.models.persons import Whitening
from irtcore.models.ratings.items import RatingParameters


def with_regression(made: RatingParameters, whitening: Whitening) -> RatingParameters:
    """Regress each group's means on the covariates, in the directions in which groups may differ.

    Latent classes share the coefficients, and their shares do not depend on the covariates.
    """
    old = made.structure.parameters
    parameters = enlarged(old, n_covariates=whitening.matrices.shape[1])
    basis = np.eye(made.structure.n_dimensions)
    if made.mean_basis is not None:
        n = made.mean_basis.shape[1]  # A propensity may have been added since.
        basis = np.vstack([made.mean_basis @ basis[:n], basis[n:]])
    add_regression(parameters, whitening.varies, basis)
    return made._replace(
        structure=replace(made.structure, parameters=parameters.finish(old.unit_variance)),
        n_parameters=made.n_parameters + parameters.n_free - len(old.start),
    )
