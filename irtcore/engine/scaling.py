"""An approximation to the inverse information of the free parameters, which scales the optimiser's steps.

It is block diagonal: a block for each item, one for the parameters that items share, and one for each
population. Items get their information as if the latent values were known. Populations get that of a
normal sample observed with the test's error.
"""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.parameters import Values
from irtcore.engine.probe import Probe, Tally
from irtcore.engine.structure import Structure

_FLOOR = 0.02
"""Added to every parameter's information, so that one about which the data say nothing stays put."""
_ZERO_VARIANCE_CURVATURE = 0.05
"""At a variance of 0 the expected information of its root vanishes, but the curvature does not."""


class _Blocks(NamedTuple):
    parameters: Ints
    """(block, size), padded with the index past the last parameter."""
    inverse: Floats


class Scaling:
    def __init__(self, structure: Structure, tally: Tally, probe: Probe) -> None:
        mapping = structure.parameters
        self._size = len(mapping.start)
        shared = np.where((mapping.item < 0) & (mapping.population < 0), 0, -1)
        by_item, by_population = (
            _table(mapping.item, mapping.shapes[0][0]),
            _table(mapping.population, len(tally.weights)),
        )
        in_common = _table(shared, 1)

        # The j-th parameters of all items, and of all populations, touch different numbers and move together.
        n_own = by_item.shape[1]
        direction = np.zeros(self._size + 1, np.intp)
        direction[by_item] = np.arange(n_own)
        direction[in_common] = n_own + np.arange(in_common.shape[1])
        direction[by_population] = np.arange(by_population.shape[1])
        change = mapping.derivatives(probe.free, direction[:-1])

        items = _item_information(change, n_own + in_common.shape[1], tally, probe)
        own = items[:, :n_own, :n_own].copy()
        if prior := structure.guessing_prior:
            moves = change.intercepts[:n_own, 0, prior.items, 0].T
            own[prior.items] += (
                prior.curvature(probe.values)[:, None, None] * moves[:, None] * moves[..., None]
            )
        if structure.unseen is not None:
            # An item's gates share their parameters, which belong to the first.
            gates = structure.unseen.gates
            own[gates[:, 0]] += np.einsum("ik,ikjl->ijl", np.diff(gates), own[gates[:, 1:]])
        informations = (
            (by_item, own),
            (in_common, items[:, n_own:, n_own:].sum(axis=0, keepdims=True)),
            (by_population, _population_information(change, by_population.shape[1], tally, probe)),
        )
        self._blocks = [
            _Blocks(table, np.linalg.inv(information + _FLOOR * np.eye(table.shape[1])))
            for table, information in informations
            if table.size
        ]

    def solve(self, gradient: Floats) -> Floats:
        padded, step = np.append(gradient, 0.0), np.empty(self._size + 1)
        for parameters, inverse in self._blocks:
            step[parameters] = np.matvec(inverse, padded[parameters])
        return step[:-1]

    def root(self, vectors: Floats, *, transposed: bool = False) -> Floats:
        """Multiply (parameter, vector) by C or Cᵀ, where C Cᵀ is the approximate inverse information."""
        padded = np.vstack([vectors, np.zeros(vectors.shape[1])])
        product = np.empty_like(padded)
        for parameters, inverse in self._blocks:
            root = np.linalg.cholesky(inverse)
            product[parameters] = (root.mT if transposed else root) @ padded[parameters]
        return product[:-1]


def _table(owner: Ints, n_owners: int) -> Ints:
    """Return the parameters of each owner as a padded row."""
    owned = np.flatnonzero(owner >= 0)
    owned = owned[np.argsort(owner[owned], kind="stable")]
    counts = np.bincount(owner[owned], minlength=n_owners)
    table = np.full((n_owners, counts.max()), len(owner))
    table[np.arange(table.shape[1]) < counts[:, None]] = owned
    return table


def _item_information(change: Values, n_directions: int, tally: Tally, probe: Probe) -> Floats:
    """Return (item, direction, direction): the covariance, over categories, of the logits' changes."""
    logits = (change.slopes[:n_directions] @ probe.features)[:, None] + change.intercepts[
        :n_directions, ..., None
    ]
    general = [
        np.einsum("ikjq,xijq->xikq", by_logits, logits[:, 0, form.items]) for form, by_logits in probe.general
    ]
    logits -= (logits * probe.probabilities).sum(axis=3, keepdims=True)
    for (form, _), changes in zip(probe.general, general, strict=True):
        logits[:, 0, form.items[:, None], form.categories] = changes
    logits *= np.sqrt(probe.probabilities * probe.point_weights * probe.class_shares[:, None, None, None])
    rows = logits.transpose(2, 0, 1, 3, 4).reshape(
        logits.shape[2], n_directions, probe.probabilities[:, 0].size
    )
    return tally.item_weights.sum(axis=0)[:, None, None] * (rows @ rows.mT)


def _population_information(change: Values, n_directions: int, tally: Tally, probe: Probe) -> Floats:
    """Return (population, direction, direction)."""
    values, information = probe.values, probe.mean_information[:, None]
    shares, identity = values.class_shares, np.eye(information.shape[-1])
    # The precision of a person's point estimate is (Σ + information⁻¹)⁻¹ = whiten · whitenᵀ.
    precision = np.linalg.solve(identity + information @ values.covariances, information)
    whiten = np.linalg.cholesky((precision + precision.mT) / 2 + 1e-9 * identity).mT
    roots = whiten @ change.roots[:n_directions]
    covariances = roots @ (whiten @ values.roots).mT
    logits = change.class_logits[:n_directions]
    parts = [
        whiten @ change.means[:n_directions, ..., None],
        whiten @ change.regression[:n_directions, :, None],
        (covariances + covariances.mT) * np.sqrt(0.5),
        roots * np.sqrt(_ZERO_VARIANCE_CURVATURE),
        np.sqrt(0.5) * (logits - (logits * shares).sum(axis=-1, keepdims=True)),
    ]
    rows = (
        np.concatenate([part.reshape(*logits.shape, -1) for part in parts], axis=-1)
        * np.sqrt(shares)[..., None]
    )
    rows = rows.swapaxes(0, 1).reshape(len(shares), n_directions, -1)
    return tally.weights[:, None, None] * (rows @ rows.mT)
