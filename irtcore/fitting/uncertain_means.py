"""Drawing the groups' means and the latent regression from their sampling distribution.

Plausible values that all rest on the same estimates vary too little, and pooled intervals are then too short.
As in Mislevy (1991), the items and the covariances are held. Predictors are whitened, so a population's mean
and each of its coefficients have the same information, N · Σ⁻¹ (Σ − V) Σ⁻¹, where V is the mean posterior
covariance, and they are uncorrelated.
"""

from collections.abc import Callable

import numpy as np

from irtcore.engine.integrals import Moments
from irtcore.engine.parameters import Values
from irtcore.models.specification import Specification

_LEAST_RELIABILITY = 0.05
"""In a direction with less, the model either holds the mean or leaves it open, and the data do not tell."""


def has_uncertain_means(specification: Specification) -> bool:
    """The mean of a single population is 0 by definition, unless fixed items set the origin."""
    return bool(
        specification.structure.n_populations > 1 or specification.predictors or specification.fixed_items
    )


def mean_sampler(
    specification: Specification, values: Values, moments: Moments
) -> Callable[[np.random.Generator], Values]:
    observations, spreads = specification.observations, np.zeros_like(values.roots[:, 0])
    posterior = np.einsum("nc,ncde->nde", moments.class_probabilities, moments.covariances)
    priors = np.einsum("pc,pcde->pde", values.class_shares, values.covariances)
    for population, prior in enumerate(priors):
        own = observations.population == population
        if (weights := observations.weights[own]).any():
            root = np.linalg.cholesky(prior + 1e-9 * np.eye(len(prior)))
            whiten = np.linalg.inv(root)
            unknown, axes = np.linalg.eigh(whiten @ np.average(posterior[own], 0, weights) @ whiten.T)
            n_effective = weights.sum() ** 2 / (weights @ weights)
            spreads[population] = root @ axes / np.sqrt(n_effective * (1 - unknown).clip(_LEAST_RELIABILITY))

    def drawn(rng: np.random.Generator) -> Values:
        n_populations, n_dimensions, n_covariates = values.regression.shape
        moves = spreads @ rng.standard_normal((n_populations, n_dimensions, 1 + n_covariates))
        return values._replace(
            means=values.means + moves[:, None, :, 0], regression=values.regression + moves[..., 1:]
        )

    return drawn
