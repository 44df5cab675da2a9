"""Correlations of items over the persons who have both."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.chunks import dense

_SPARSE = 0.05
"""Below this share of cells, as in a large bank, sparse products are the faster."""
_MOST_WAITING = 2_000_000


def weights_of_pairs(present: Bools, weights: Floats) -> Floats:
    """Return the weight of the cases that have both items: (item, case), (case,) -> (item, item)."""
    matrix = 1.0 * (sparse.csr_array(present) if _is_sparse(present) else present)
    return dense(matrix @ (matrix * weights).T)


def _is_sparse(present: Bools) -> bool:
    return bool(np.count_nonzero(present) < _SPARSE * present.size)


class PairSums(NamedTuple):
    """Each is (item, other): a weighted sum over the cases in which both have a value."""

    weight: Floats
    values: Floats
    """Of the first item."""
    squares: Floats
    products: Floats

    @classmethod
    def of(cls, present: Floats, values: Floats, squares: Floats, weights: Floats) -> "PairSums":
        """The first three are (item, case), with 0 where an item has no value. They may be sparse."""
        weighted = (present * weights).T
        parts = present @ weighted, values @ weighted, squares @ weighted, values @ (values * weights).T
        return cls(*map(dense, parts))

    @property
    def correlations(self) -> Floats:
        """They are NaN where an item does not vary."""
        means = self.values / self.weight
        variances = self.squares / self.weight - means**2
        variances[variances < 1e-12] = np.nan
        return (self.products / self.weight - means * means.T) / np.sqrt(variances * variances.T)


class PairTotals:
    """Sums that grow by some cases at a time. Sparse cases wait, since each addition touches all pairs."""

    def __init__(self, n_items: int) -> None:
        self._totals = np.zeros((5, n_items, n_items))
        self._waiting: list[tuple[sparse.coo_array, Floats]] = []

    def add(self, items: Ints, present: Bools, values: Floats, weights: Floats) -> None:
        """`present` and `values` are (one of `items`, case), with 0 where an item has no value."""
        if not _is_sparse(present):
            self._sum(np.ix_(items, items), 1.0 * present, values, weights)
            return
        row, case = np.nonzero(present)
        shape = len(self._totals[0]), len(weights)
        self._waiting.append((sparse.coo_array((values[row, case], (items[row], case)), shape), weights))
        if sum(each.nnz for each, _ in self._waiting) > _MOST_WAITING:
            self._sum_waiting()

    def result(self) -> tuple[PairSums, Floats]:
        """Return the sums, and the number of cases with a weight in each pair."""
        self._sum_waiting()
        return PairSums(*self._totals[:4]), self._totals[4]

    def _sum_waiting(self) -> None:
        if self._waiting:
            parts, weights = zip(*self._waiting, strict=True)
            values, self._waiting = sparse.hstack(parts, format="csr"), []  # It keeps the values that are 0.
            present = sparse.csr_array((np.ones(values.nnz), values.indices, values.indptr), values.shape)
            self._sum(slice(None), present, values, np.concatenate(weights))

    def _sum(self, block: Any, present: Floats, values: Floats, weights: Floats) -> None:
        counted = present * (weights > 0)
        parts = *PairSums.of(present, values, values**2, weights), dense(counted @ counted.T)
        for total, part in zip(self._totals, parts, strict=True):
            total[block] += part


def effective_size(weights: Floats, squared_weights: Floats) -> Floats:
    """Return Kish's effective number of persons, from the sums of their weights and of their squares."""
    return weights**2 / np.maximum(squared_weights, 1e-300)
