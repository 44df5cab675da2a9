"""The latent distributions that a model gives its persons, as nodes on which to integrate."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from irtcore.arrays import Floats, Ints
from irtcore.engine.integration import product_nodes
from irtcore.engine.parameters import Values
from irtcore.engine.steepness import steepness
from irtcore.fitting.checks.scored_items import ScoredItems
from irtcore.models.specification import Specification

_RADIUS = 5.5
_N_BANDS = 5


class Band(NamedTuple):
    """Persons who have one latent distribution: a population, or those in it with like predictions.

    Within a band, what is left of the predictors' variance is taken as normal.
    """

    population: int
    persons: Ints
    centre: Floats
    spread: Floats
    """The mean and the covariance of their covariates."""


def bands_by_group(specification: Specification, values: Values) -> list[list[Band]]:
    observations = specification.observations
    bands: list[list[Band]] = [[] for _ in specification.groups]
    for population in np.unique(observations.population[observations.weights > 0]).tolist():
        persons = np.flatnonzero((observations.population == population) & (observations.weights > 0))
        predicted = observations.covariates[persons] @ values.regression[population, 0]
        # Equal widths leave the least variance within bands, also where predictions have a long tail.
        low, high = np.quantile(predicted, [0.005, 0.995])
        edges = np.linspace(low, high, _N_BANDS + 1)[1:-1]
        place = np.searchsorted(edges, predicted)
        for band in np.unique(place):
            own = persons[place == band]
            covariates, shares = observations.covariates[own], observations.weights[own]
            centre = shares @ covariates / shares.sum()
            spread = ((covariates - centre).T * shares) @ (covariates - centre) / shares.sum()
            bands[population // specification.n_strata].append(Band(population, own, centre, spread))
    return bands


def normal_rule(specification: Specification, values: Values, n_nodes: int) -> tuple[Floats, Floats]:
    """Return nodes (dimension, node) and weights for N(0, I).

    They are a grid that suits the items, or else, if that had too many, `n_nodes` of Sobol's points.
    """
    d = specification.structure.n_dimensions
    steepest = steepness(specification.structure, values).max() * np.sqrt(specification.n_scores - 1)
    spacing = float(np.clip(1.8 / max(steepest, 1e-9), 0.1, 0.7))
    reach = int(_RADIUS / spacing)
    if (2 * reach + 1) ** d > 2 * n_nodes:
        return _sobol_points(d, n_nodes), np.full(n_nodes, 1 / n_nodes)
    nodes = product_nodes([spacing * np.arange(-reach, reach + 1)] * d)
    nodes = nodes[:, np.linalg.norm(nodes, axis=0) <= _RADIUS]
    weights = np.exp(-0.5 * (nodes**2).sum(axis=0))
    return nodes, weights / weights.sum()


@cache
def _sobol_points(d: int, n_nodes: int) -> Floats:
    """They come in opposite pairs, and have exactly the normal's covariance."""
    from scipy.stats import qmc  # Slow to import, and few fits need it.

    half = ndtri(qmc.Sobol(d, seed=1).random(n_nodes // 2).T)
    half = np.linalg.solve(np.linalg.cholesky(half @ half.T / half.shape[1]), half)
    return np.hstack([half, -half])


def chances_in(items: ScoredItems, values: Values, band: Band, nodes: Floats) -> Floats:
    """Return (item, score, point), with the nodes once for each latent class."""
    regression, by_class = values.regression[band.population], []
    for latent_class, root in enumerate(values.roots[band.population]):
        if regression.size:
            covariance = root @ root.T + regression @ band.spread @ regression.T
            root = np.linalg.cholesky(covariance + 1e-10 * np.eye(len(root)))
        mean = values.means[band.population, latent_class] + regression @ band.centre
        by_class.append(items.chances(values, latent_class, mean[:, None] + root @ nodes))
    return np.concatenate(by_class, axis=2)
