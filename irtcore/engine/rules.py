"""Rules for integrating against the standard normal distribution, to be centred on each person."""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.integration import product_nodes

N_RUNGS = 6
"""The rules form a ladder, on which each has about twice to four times the nodes of the one below."""
_SHORT_TEST = 16
"""With so few items, posteriors are far from normal and nodes are cheap, so the ladder starts higher."""
_NODES_PER_AXIS = {
    1: (15, 25, 41, 65, 101, 151, 201),
    2: (7, 11, 19, 32, 54, 90, 150),
    3: (4, 6, 10, 15, 22, 32, 46),
}
_FARTHEST_NODE = 10.0
_TAIL_DEGREES = 6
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
    axis, axis_weights = np.polynomial.hermite_e.hermegauss(n_nodes)
    nodes = product_nodes([axis] * n_dimensions)
    weights = product_nodes([axis_weights] * n_dimensions).prod(axis=0)
    near = np.linalg.norm(nodes, axis=0) < _FARTHEST_NODE
    return _rule(nodes[:, near], weights[near])


def _axes_and_corners(d: int) -> tuple[Floats, Floats]:
    """Return the unit vectors toward a cube's faces, and toward its corners."""
    return np.hstack([np.eye(d), -np.eye(d)]), product_nodes([np.array([-1.0, 1.0])] * d) / np.sqrt(d)


@cache
def _degree_five(d: int) -> Rule:
    """Stroud's rule: two points on each axis, and the corners of a cube."""
    axes, corners = _axes_and_corners(d)
    nodes = np.hstack([np.sqrt((d + 2) / 2) * axes, np.sqrt(d * (d + 2) / (d - 2)) * corners])
    return _rule(nodes, np.repeat([4, (d - 2) ** 2 / 2**d], [2 * d, 2**d]), rotated=True)


@cache
def _spheres(d: int, n_radii: int) -> Rule:
    """Stroud's directions of degree 7 (5 where those have negative weights), at Gauss's radii for χ²."""
    axes, corners = _axes_and_corners(d)
    directions, weights = np.hstack([axes, corners]), np.repeat([1, d**2 / 2**d], [2 * d, 2**d])
    if d < 8:
        pairs = product(combinations(np.eye(d), 2), (-1, 1), (-1, 1))
        diagonals = np.transpose([a * first + b * second for (first, second), a, b in pairs]) / np.sqrt(2)
        directions = np.hstack([directions, diagonals])
        weights = np.repeat([8 - d, d**3 / 2**d, 4], [2 * d, 2**d, diagonals.shape[1]])
    k = np.arange(n_radii)
    recurrence = np.diag(4.0 * k + d) + np.diag(np.sqrt(2 * k * (2 * k + d - 2))[1:], -1)
    squares, vectors = np.linalg.eigh(recurrence)
    return _rule(
        np.kron(np.sqrt(squares), directions), np.kron(vectors[0] ** 2, weights), rotated=d + n_radii > 6
    )


@cache
def _sobol(d: int, log2_nodes: int) -> Rule:
    """Sobol's points in opposite pairs, spread as Student's t so that they reach into a skewed tail."""
    from scipy.stats import qmc, t  # Slow to import, and few fits need it.

    half = t.ppf(qmc.Sobol(d, seed=1).random_base2(log2_nodes - 1).T, _TAIL_DEGREES)
    nodes = np.hstack([half, -half])
    log_ratios = -0.5 * nodes**2 - t.logpdf(nodes, _TAIL_DEGREES)
    return _rule(nodes, np.exp(log_ratios.sum(axis=0)), rotated=True)


def rule_at(rung: int, n_dimensions: int, n_items: int) -> Rule:
    """Return a rule of the ladder. Every fit begins at rung 0."""
    rung = min(rung, N_RUNGS - 1) + (n_items <= _SHORT_TEST and n_dimensions <= 4)
    if n_dimensions in _NODES_PER_AXIS:
        return _gauss_hermite(n_dimensions, _NODES_PER_AXIS[n_dimensions][rung])
    if rung > 1:
        return _sobol(
            n_dimensions,
            max(10, len(_spheres(n_dimensions, 4).log_weights).bit_length() + 1) + 2 * (rung - 2),
        )
    if rung:
        return _spheres(n_dimensions, 4)
    return _spheres(4, 2) if n_dimensions == 4 else _degree_five(n_dimensions)
