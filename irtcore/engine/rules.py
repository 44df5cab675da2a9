"""Rules for integrating against the standard normal distribution, to be centred on each person."""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.integration import product_nodes

_SHORT_TEST = 16
"""With so few items, posteriors are far from normal and nodes are cheap."""
_SHORT_TEST_NODES = {1: 15, 2: 9, 3: 6, 4: 5}
_FITTING_NODES = {1: 15, 2: 7, 3: 4}
_FINE_NODES = {1: 41, 2: 19, 3: 9, 4: 7}
_SOBOL_POINTS = 1024
_WIDENING = 1.1
_N_ROTATIONS = 1009


class Rule(NamedTuple):
    """∫ f(x) dx ≈ (2π)^(d/2) · Σ exp(log_weights) · f(nodes), for an f that resembles the standard normal."""

    nodes: Floats
    """(dimension, node)"""
    log_weights: Floats
    rotations: Floats | None = None
    """(dimension, dimension, rotation). A rule with few directions errs alike for all who share its
    orientation, so each person turns it their own way and the errors average out."""


def _rule(nodes: Floats, weights: Floats, *, rotated: bool = False) -> Rule:
    rotations = None
    if rotated:
        normal = np.random.default_rng(0).standard_normal((_N_ROTATIONS, len(nodes), len(nodes)))
        rotations = np.linalg.qr(normal)[0].transpose(1, 2, 0)
    return Rule(nodes, np.log(weights / weights.sum()) + 0.5 * (nodes**2).sum(axis=0), rotations)


@cache
def _gauss_hermite(n_dimensions: int, n_nodes: int) -> Rule:
    nodes, weights = np.polynomial.hermite_e.hermegauss(n_nodes)
    return _rule(product_nodes([nodes] * n_dimensions), product_nodes([weights] * n_dimensions).prod(axis=0))


def _axes_and_corners(d: int) -> tuple[Floats, Floats]:
    return np.hstack([np.eye(d), -np.eye(d)]), product_nodes([np.array([-1.0, 1.0])] * d)


@cache
def _degree_five(d: int) -> Rule:
    """Stroud's rule: two points on each axis, and the corners of a cube."""
    axes, corners = _axes_and_corners(d)
    nodes = np.hstack([np.sqrt((d + 2) / 2) * axes, np.sqrt((d + 2) / (d - 2)) * corners])
    weights = np.repeat([4, (d - 2) ** 2 / 2**d], [2 * d, 2**d])
    return _rule(nodes, weights, rotated=True)


@cache
def _degree_seven(d: int) -> Rule:
    """Stroud's rule on two spheres, toward a cube's faces, corners and the planes' diagonals."""
    axes, corners = _axes_and_corners(d)
    diagonals = np.transpose(
        [a * i + b * j for i, j in combinations(np.eye(d), 2) for a, b in product((-1, 1), repeat=2)]
    )
    directions = np.hstack([axes, corners / np.sqrt(d), diagonals / np.sqrt(2)])
    weights = np.repeat([8 - d, d**3 / 2**d, 4], [2 * d, 2**d, diagonals.shape[1]])
    inner, outer = d + 2 - np.sqrt(2 * d + 4), d + 2 + np.sqrt(2 * d + 4)
    nodes = np.hstack([np.sqrt(inner) * directions, np.sqrt(outer) * directions])
    return _rule(nodes, np.concatenate([(outer - d) * weights, (d - inner) * weights]))


@cache
def _sobol(d: int) -> Rule:
    """Scrambled Sobol points and their mirror images, a little wider than the normal, with its covariance."""
    from scipy.stats import qmc  # Slow to import, and needed only here.

    half = qmc.MultivariateNormalQMC(np.zeros(d), rng=0).random(_SOBOL_POINTS).T
    nodes = _WIDENING * np.hstack([half, -half])
    weights = np.exp(-0.5 * (nodes**2).sum(axis=0) * (1 - _WIDENING**-2))
    squares = (nodes * weights) @ nodes.T / weights.sum()
    return _rule(np.linalg.solve(np.linalg.cholesky(squares), nodes), weights, rotated=True)


def fitting_rule(n_dimensions: int, n_items: int) -> Rule:
    n_nodes = (_SHORT_TEST_NODES if n_items <= _SHORT_TEST else _FITTING_NODES).get(n_dimensions)
    if n_nodes:
        return _gauss_hermite(n_dimensions, n_nodes)
    return _degree_seven(n_dimensions) if n_dimensions == 4 else _degree_five(n_dimensions)


def fine_rule(n_dimensions: int) -> Rule:
    n_nodes = _FINE_NODES.get(n_dimensions)
    return _gauss_hermite(n_dimensions, n_nodes) if n_nodes else _sobol(n_dimensions)
