"""From the observed information, which is singular, to the estimates' sampling covariance.

The likelihood is flat along a free origin or unit. Any constraint that removes such a direction leaves the
same variance to whatever does not depend on it, as nothing reported does. The constraint here is on the
items' common shift or stretch, since that is also where the quadrature's error in the information lies.
"""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
from scipy.linalg import blas, get_lapack_funcs

from irtcore.arrays import Bools, Floats
from irtcore.engine.steepness import STEEPEST, steepness, steps
from irtcore.engine.structure import Structure
from irtcore.engine.threads import idle_cores, numerics

_FLOOR = 0.02
"""Added to the scale of each parameter's information, which may be 0."""
_LEAST_CURVATURE = 1e-4
"""Relative to the diagonal. Whatever depends on a flatter direction gets a huge error."""
_HELD = 1e4
_MANY_PARAMETERS, _LEAST_ROUNDED_CURVATURE = 2000, 1e-2
"""A large matrix with no flatter direction is inverted in single precision, in which it was mostly summed."""


def held_items(structure: Structure, free: Floats) -> Bools:
    """(item,): whose free slopes the limit of steepness holds, so that they have no standard error."""
    mapping = structure.parameters
    moved = mapping.slot[mapping.first + mapping.second > 0] // np.prod(mapping.shapes[0][1:])
    steep = (steepness(structure, mapping.values(free)) > STEEPEST).any(axis=(0, 2))
    return steep & np.isin(np.arange(structure.n_items), moved)


@numerics
def covariance_root(
    structure: Structure, free: Floats, information: Floats, origins: Bools, units: Bools
) -> Floats:
    """Return R such that RᵀR is a generalised inverse of the information: (parameter, parameter).

    `origins` and `units` say of each dimension whether the likelihood leaves it free. The `information`,
    which may be large, is overwritten.
    """
    scale = (abs(information.diagonal()) + _FLOOR) ** -0.5
    of_items = structure.parameters.population < 0
    gauges = [of_items * (information @ move) for move in _moves(structure, free, origins, units)]
    scaled = information.T  # In LAPACK's order. Only its lower triangle counts from here on.
    scaled *= scale
    scaled *= scale[:, None]
    limits = list(_limits(structure, free))
    for stiffness, constraints in ((1.0, gauges), (_HELD, limits)):
        if constraints:
            basis = _basis(np.array(constraints) * scale)
            scaled = blas.dsyrk(stiffness, basis, 1.0, scaled, trans=True, lower=True, overwrite_c=True)

    root = None
    if len(scaled) > _MANY_PARAMETERS and not limits:
        root = _inverse_factor(scaled.astype(np.float32), _LEAST_ROUNDED_CURVATURE)
    if root is None and (root := _inverse_factor(scaled, _LEAST_CURVATURE)) is None:
        curvatures, axes = np.linalg.eigh(scaled)
        root = (axes / np.sqrt(np.maximum(abs(curvatures), _LEAST_CURVATURE))).T
    root = np.asarray(root, float)
    root *= scale
    return root


def _inverse_factor(matrix: Floats, least_curvature: float) -> Floats | None:
    """Return the inverse of Cholesky's factor, unless some parameter has less curvature than this."""
    factorise, invert = get_lapack_funcs(("potrf", "trtri"), (matrix,))
    with idle_cores() if len(matrix) > _MANY_PARAMETERS else nullcontext():
        factor, failed = factorise(matrix, lower=True)
        if failed:
            return None
        root = invert(factor, lower=True, overwrite_c=True)[0]
    return None if np.einsum("ij,ij->j", root, root).max() > 1 / least_curvature else root


def _basis(vectors: Floats) -> Floats:
    """Return orthonormal rows with the same span."""
    vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300)
    _, sizes, basis = np.linalg.svd(vectors, full_matrices=False)
    return basis[sizes > 1e-6]


def _moves(structure: Structure, free: Floats, origins: Bools, units: Bools) -> Iterator[Floats]:
    """Yield directions that shift or stretch one dimension in all populations."""
    mapping = structure.parameters
    values = mapping.values(free)
    if mapping.unit_variance is not None:
        units = units & ~mapping.unit_variance.any(axis=(0, 1))
    for d in np.flatnonzero(origins):
        move = mapping.zeros()
        move.means[..., d] = 1
        yield mapping.pull_back(free, move)
    for d in np.flatnonzero(units):
        move = mapping.zeros()
        move.means[..., d], move.roots[:, :, d] = values.means[..., d], values.roots[:, :, d]
        move.regression[:, d] = values.regression[:, d]
        yield mapping.pull_back(free, move)


def _limits(structure: Structure, free: Floats) -> Iterator[Floats]:
    """Yield the gradient of each held item's greatest steepness, up to a factor."""
    mapping = structure.parameters
    values = mapping.values(free)
    sds, slopes = steepness(structure, values), steps(structure, values)
    for item in np.flatnonzero(held_items(structure, free)):
        for step in np.flatnonzero(sds[:, item].max(axis=0) > STEEPEST):
            place = np.unravel_index(sds[:, item, step].argmax(), values.roots.shape[:2])
            gradient, along = mapping.zeros(), slopes[item, step] @ values.roots[place]
            gradient.roots[place] = np.outer(slopes[item, step], along)
            gradient.slopes[item, step + 1] = values.roots[place] @ along * structure.linear_steps[item, step]
            gradient.slopes[item, structure.neighbours[1][item, step]] -= gradient.slopes[item, step + 1]
            yield mapping.pull_back(free, gradient)
