"""Keeping the gradient true to the likelihood's invariance under a change of the latent origin and unit.

On a grid, the gradients by the items and by the prior have slightly different errors. Where origin or unit
are free, the difference is a slope along a flat direction, which the optimiser would follow for ever. It is
taken out of the prior's gradient.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.parameters import Values
from irtcore.engine.structure import Structure


def level_flat_directions(structure: Structure, values: Values, gradient: Values, weights: Floats) -> None:
    """`weights` are the populations'."""
    shares = (weights[:, None] / weights.sum() * values.class_shares)[..., None]
    by_origin = gradient.intercepts.sum(axis=0).ravel() @ values.slopes.reshape(-1, structure.n_dimensions)
    by_unit = np.einsum("ikd,ikd->d", gradient.slopes, values.slopes)
    for d in structure.exponentiated:
        by_origin[d] = by_unit[d]
    gradient.means[:] += shares * (by_origin - gradient.means.sum(axis=(0, 1)))
    if structure.free_units.any():
        by_unit -= np.einsum("pcd,pcd->d", gradient.means, values.means)
        by_unit -= np.einsum("pcde,pcde->d", gradient.roots, values.roots)
        by_unit -= np.einsum("pdx,pdx->d", gradient.regression, values.regression)
        variances = (shares * np.vecdot(values.roots, values.roots)).sum(axis=(0, 1))
        gradient.roots[:] += (shares * by_unit * structure.free_units / variances)[..., None] * values.roots
