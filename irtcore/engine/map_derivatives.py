"""The derivatives of a `ParameterMap` as matrices. A slot is a place in its `Values`, laid end to end."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from irtcore.arrays import Floats, Ints
from irtcore.engine.parameters import ONE, ParameterMap, Values

_STEP = 1e-6


def jacobian(mapping: ParameterMap, free: Floats) -> sparse.csr_array:
    """Return the derivative of each number by each free parameter: (slot, parameter)."""
    factors = np.concatenate([[1.0], free])
    moved, other = np.append(mapping.first, mapping.second), np.append(mapping.second, mapping.first)
    slopes, places = np.tile(mapping.coefficient, 2) * factors[other], (np.tile(mapping.slot, 2), moved)
    matrix = sparse.csr_array((slopes, places), (mapping.size, len(factors)))[:, 1:]
    if mapping.unit_variance is None:
        return matrix
    sums = mapping.sums(free)
    scaling = sparse.eye_array(mapping.size, format="lil")
    for row in mapping.unit_rows:
        vector = sums[row]
        length = np.linalg.norm(vector)
        scaling[np.ix_(row, row)] = (np.eye(len(row)) - np.outer(vector, vector) / length**2) / length
    return scaling.tocsr() @ matrix


def curved_parameters(mapping: ParameterMap) -> Ints:
    """Return the parameters in which the map is not linear: those in products and in rows of length 1."""
    curved = (mapping.first > ONE) & (mapping.second > ONE)
    if mapping.unit_variance is not None:
        curved |= np.isin(mapping.slot, mapping.unit_rows)
    return np.setdiff1d([mapping.first[curved], mapping.second[curved]], ONE) - 1


def curvature(mapping: ParameterMap, free: Floats, gradient: Values) -> Floats:
    """Return Σ_slot gradient · ∂²number/∂free²: (curved parameter, parameter)."""
    pulled = partial(mapping.pull_back, gradient=gradient)
    moved = [pulled(free + _STEP * (np.arange(len(free)) == each)) for each in curved_parameters(mapping)]
    return (np.reshape(moved, (-1, len(free))) - pulled(free)) / _STEP


class PriorTerms(NamedTuple):
    """How the parameters move the numbers of each population's distribution."""

    parameters: Ints
    """(population, parameter). A population with fewer is filled up with a parameter that moves nothing."""
    slopes: Floats
    """(population, parameter, number)"""

    @classmethod
    def of(cls, jacobian: sparse.csr_array, slots: Ints) -> "PriorTerms":
        """`slots` is (population, number)."""
        terms, n_free = jacobian[slots.ravel()].tocoo(), jacobian.shape[1]
        population, number = np.divmod(terms.row.astype(np.intp), slots.shape[1])
        pairs, pair = np.unique(population * n_free + terms.col, return_inverse=True)
        rank = pair - pairs.searchsorted(population * n_free)
        parameters = np.full((len(slots), rank.max(initial=-1) + 1), terms.col.max(initial=0), np.intp)
        slopes = np.zeros((*parameters.shape, slots.shape[1]))
        parameters[population, rank], slopes[population, rank, number] = terms.col, terms.data
        return cls(parameters, slopes)


class CellTerms:
    """How the parameters move the logits of one class's cells, through each feature that they multiply."""

    def __init__(self, jacobian: sparse.csr_array, slots: Ints) -> None:
        """`slots` (cell, feature) are those of the cells' coefficients."""
        terms, (self._n_cells, self._n_features) = jacobian[slots.ravel()].tocoo(), slots.shape
        cell, feature = np.divmod(terms.row.astype(np.intp), self._n_features)
        self.features, self._n_free = np.unique(feature), jacobian.shape[1]
        """Those whose coefficients are not all fixed."""
        key = feature * self._n_free + terms.col
        order = np.argsort(key, kind="stable")
        self._key, self._cell, self._slope = key[order], cell[order], terms.data[order]

    def pull_back(self, cells: Ints, by_logits: Floats, features: Floats) -> tuple[Ints, Floats]:
        """Return parameters, which may repeat, and the derivatives by them. The last feature is 1.

        (cell,), (cell, node), (feature, node) -> (parameter,), (parameter, node)
        """
        column = np.full(self._n_cells, -1)
        column[cells] = np.arange(len(cells))
        kept = np.flatnonzero(column[self._cell] >= 0)
        starts = np.flatnonzero(np.diff(self._key[kept], prepend=-1))
        feature, parameters = np.divmod(self._key[kept[starts]], self._n_free)
        terms = (
            self._slope[kept].astype(by_logits.dtype),
            column[self._cell[kept]],
            np.append(starts, len(kept)),
        )
        derivatives = sparse.csr_array(terms, (len(starts), len(cells))) @ by_logits
        parts = np.split(derivatives, np.searchsorted(feature, range(1, self._n_features)))
        for rows, values in zip(parts, features[:-1], strict=False):
            rows *= values
        return parameters, derivatives
