"""Rules for integrating against the standard normal distribution, to be centred on each person."""

from functools import cache
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.integration import product_nodes

_FITTING_NODES = {1: 15, 2: 7, 3: 4, 4: 3}
_FINE_NODES = {1: 41, 2: 19, 3: 9, 4: 7, 5: 5}
_LOG2_FINE_POINTS = 10
_WIDENING = 1.1


class Rule(NamedTuple):
    """∫ f(x) dx ≈ (2π)^(d/2) · Σ exp(log_weights) · f(nodes), for an f that resembles the standard normal."""

    nodes: Floats
    """(dimension, node)"""
    log_weights: Floats


def _rule(nodes: Floats, weights: Floats) -> Rule:
    return Rule(nodes, np.log(weights / weights.sum()) + 0.5 * (nodes**2).sum(axis=0))


@cache
def _gauss_hermite(n_dimensions: int, n_nodes: int) -> Rule:
    nodes, weights = np.polynomial.hermite_e.hermegauss(n_nodes)
    return _rule(product_nodes([nodes] * n_dimensions), product_nodes([weights] * n_dimensions).prod(axis=0))


@cache
def _stroud(d: int) -> Rule:
    """Stroud's rule of degree 5: two points on each axis, and the corners of a cube."""
    on_axes = np.sqrt((d + 2) / 2) * np.hstack([np.eye(d), -np.eye(d)])
    corners = np.sqrt((d + 2) / (d - 2)) * product_nodes([np.array([-1.0, 1.0])] * d)
    axis_weight = 4 / (d + 2) ** 2
    weights = np.repeat([axis_weight, (1 - 2 * d * axis_weight) / 2**d], [2 * d, 2**d])
    return _rule(np.hstack([on_axes, corners]), weights)


def fitting_rule(n_dimensions: int) -> Rule:
    if n_dimensions in _FITTING_NODES:
        return _gauss_hermite(n_dimensions, _FITTING_NODES[n_dimensions])
    return _stroud(n_dimensions)


def fine_rule(n_dimensions: int, seed: int) -> Rule:
    """Above five dimensions, scrambled Sobol points and their mirror images, a little wider than the normal.

    Persons who share a scramble share its error, so callers vary the `seed`.
    """
    if n_dimensions in _FINE_NODES:
        return _gauss_hermite(n_dimensions, _FINE_NODES[n_dimensions])
    from scipy.stats import qmc  # Slow to import, and needed only here.

    half = qmc.MultivariateNormalQMC(np.zeros(n_dimensions), rng=seed).random(2**_LOG2_FINE_POINTS).T
    nodes = _WIDENING * np.hstack([half, -half])
    weights = np.exp(-0.5 * (nodes**2).sum(axis=0) * (1 - _WIDENING**-2))
    squares = (nodes * weights) @ nodes.T / weights.sum()
    return _rule(np.linalg.solve(np.linalg.cholesky(squares), nodes), weights)
