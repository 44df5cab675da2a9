"""How many propensities lie behind the omissions: the response indicators' tetrachoric correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import once_for_each
from irtcore.cancelling import checkpoint
from irtcore.data.factor_count import Z, counted_factors
from irtcore.data.missingness import person_chunks
from irtcore.data.responses import OMITTED, Responses
from irtcore.docstrings import lists_fields

_MIN_COUNT = 5
"""An indicator needs this many omissions, and as many answers, for its correlations to mean something."""
_PAIRS_AT_ONCE = 20_000
_SPARSE = 0.05
"""Below this share of cells, as in a large bank, sparse products are the faster."""
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@lists_fields
@dataclass(frozen=True, eq=False)
class IndicatorStructure:
    """What `indicator_structure` returns."""

    correlations: pd.DataFrame
    """The tetrachoric correlations, with NaN for two items that were never given together."""
    eigenvalues: pd.Series
    """Their eigenvalues, after the unknown correlations have been filled in from the known ones."""
    loadings: pd.DataFrame
    """The items' loadings on the leading principal components, unrotated."""
    n_dimensions: int
    """The number of factors that exceed sampling noise, and whose eigenvalue is over 1 and over a sixth of
    the first.
    """


def indicator_structure(data: Responses, n_factors: int = 2) -> IndicatorStructure:
    """Count the propensities behind the omissions, from the correlations of the response indicators.

    An indicator says whether an item that was reached was answered (Rose 2013, 4.5.3.4). Only pairs of items
    that were given together count, so booklet designs are allowed. Sampling weights are not used. `n_factors`
    is the number of columns of `loadings`.

    >>> irtcore.indicator_structure(data).n_dimensions
    """
    kept, estimates, values, vectors, count = _components(data)
    items = pd.Index(data.items, name="item")[kept]
    vectors, numbers = vectors[:, :n_factors], pd.RangeIndex(1, len(items) + 1, name="factor")
    loadings = vectors * np.sqrt(values[:n_factors].clip(0)) * np.where(vectors.sum(axis=0) < 0, -1, 1)
    return IndicatorStructure(
        pd.DataFrame(estimates, items, items),
        pd.Series(values, numbers, name="eigenvalue"),
        pd.DataFrame(loadings, items, numbers[:n_factors]),
        count,
    )


@once_for_each
def _components(data: Responses) -> tuple[Bools, Floats, Floats, Floats, int]:
    """Return the items kept, their correlations, the eigenvalues and vectors, and the number of factors."""
    tables = _tables(data.values)
    kept = np.minimum(tables[0].diagonal(), tables[3].diagonal()) >= _MIN_COUNT
    tables = tables[:, kept][:, :, kept]
    estimates, precisions = _solve(tables)
    completed, count = np.nan_to_num(estimates), 0
    if kept.sum() > 1 and _go_together(data, kept, tables):
        completed, count = counted_factors(estimates, precisions)
    values, vectors = np.linalg.eigh(completed)
    return kept, estimates, values[::-1], vectors[:, ::-1], count


def _go_together(data: Responses, kept: Bools, tables: Floats) -> bool:
    """Test whether a person's omissions are positively associated.

    With e_i an indicator less its item's rate p_i, a person's Σ_{i<j} e_i e_j has mean 0 if they are
    independent, and the variance Σ_{i<j} p_i q_i p_j q_j. Its third moment corrects for the skew where
    omissions are rare (Cornish–Fisher).
    """
    rates = tables[3].diagonal() / (tables[0] + tables[3]).diagonal()
    second = rates * (1 - rates)
    total = variance = third = 0.0
    for values in person_chunks(data.values):
        reached = values[:, kept] >= OMITTED
        total += _over_pairs((values[:, kept] == OMITTED) - reached * rates)
        variance += _over_pairs(reached * second)
        sums = [reached @ second**power for power in (1, 2, 3)]
        triangles = sums[0] ** 3 - 3 * sums[0] * sums[1] + 2 * sums[2]
        third += _over_pairs(reached * second * (1 - 2 * rates)) + triangles.sum()
    return bool(variance > 0 and total > Z * np.sqrt(variance) + (Z**2 - 1) / 6 * third / variance)


def _over_pairs(terms: Floats) -> float:
    """Return the sum over persons of Σ_{i<j} terms_i · terms_j."""
    return float((terms.sum(axis=1) ** 2).sum() - (terms**2).sum()) / 2


def _tables(values: Ints) -> Floats:
    """Return each pair's counts of 11, 10, 01 and 00: (4, item, item)."""
    tables = np.zeros((4, values.shape[1], values.shape[1]))
    if np.count_nonzero(values >= OMITTED) < _SPARSE * values.size:
        from scipy.sparse import csr_array  # Slow to import.

        one, zero = (csr_array(each).astype(float) for each in (values >= 0, values == OMITTED))
        tables[[0, 1, 3]] = [each.toarray() for each in (one.T @ one, one.T @ zero, zero.T @ zero)]
    else:
        for chunk in person_chunks(values):
            one, zero = (each.astype(np.float32) for each in (chunk >= 0, chunk == OMITTED))
            tables[[0, 1, 3]] += [one.T @ one, one.T @ zero, zero.T @ zero]
    tables[2] = tables[1].T
    return tables


def _solve(tables: Floats) -> tuple[Floats, Floats]:
    """Return the correlations and their precisions, which are NaN and 0 where a variable does not vary."""
    estimates, precisions = np.full(tables.shape[1:], np.nan), np.zeros(tables.shape[1:])
    margins = tables[[0, 2, 0, 1]] + tables[[1, 3, 2, 3]]
    rows, columns = np.triu(margins.min(axis=0) > 0, 1).nonzero()
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        i, j = rows[start : start + _PAIRS_AT_ONCE], columns[start : start + _PAIRS_AT_ONCE]
        # In a sparse bank, few persons have both items, and most tables are alike.
        alike, place = np.unique(tables[:, i, j], axis=1, return_inverse=True)
        found = np.take(_solve_pairs(alike), place, axis=1)
        estimates[i, j], precisions[i, j] = estimates[j, i], precisions[j, i] = found
    np.fill_diagonal(estimates, 1)
    return estimates, precisions


def _solve_pairs(counts: Floats) -> tuple[Floats, Floats]:
    """Solve p11 − p1·p2 = ∫ exp(−(h² + k² − 2hk·sin t) / (2cos² t)) dt / 2π, from 0 to arcsin ρ.

    h and k are the margins' normal quantiles. An empty cell counts a half. The precision is one over the
    variance at ρ = 0, so that it does not follow the estimate's own error. (4, pair) -> (pair,), (pair,)
    """
    counts = counts.clip(0.5)
    total = counts.sum(axis=0)
    first, second = (counts[0] + counts[1]) / total, (counts[0] + counts[2]) / total
    target = counts[0] / total - first * second
    h, k = ndtri(first), ndtri(second)

    def density(angle: Floats) -> Floats:
        return np.exp((h * k * np.sin(angle) - (h * h + k * k) / 2) / np.cos(angle) ** 2) / (2 * np.pi)

    angle = np.zeros_like(total)
    low, high = angle - 1.57, angle + 1.57
    precision = total * density(angle) ** 2 / (first * (1 - first) * second * (1 - second))
    for _ in range(50):
        checkpoint()
        excess = angle / 2 * (_WEIGHTS @ density(np.outer(_NODES + 1, angle / 2))) - target
        low, high = np.where(excess < 0, angle, low), np.where(excess > 0, angle, high)
        slope = density(angle) + 1e-300
        step = excess / slope
        if abs(step).max() < 1e-8:
            break
        angle = np.where((low <= angle - step) & (angle - step <= high), angle - step, (low + high) / 2)
    return np.sin(angle), precision
