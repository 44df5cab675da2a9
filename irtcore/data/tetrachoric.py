"""How many propensities lie behind the omissions: the response indicators' tetrachoric correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from irtcore.arrays import Bools, Floats
from irtcore.cancelling import checkpoint
from irtcore.data.missingness import person_chunks
from irtcore.data.responses import OMITTED, Responses
from irtcore.docstrings import lists_fields

_MIN_COUNT = 5
"""An indicator needs this many omissions, and as many answers, for its correlations to mean something."""
_PAIRS_AT_ONCE = 20_000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
_MOST_FACTORS = 8
_MOST_ROUNDS = 200
_SMALLEST_FACTOR = 1 / 6
"""A factor counts if its eigenvalue is at least this share of the first."""
_DISTINCT = (1 - _SMALLEST_FACTOR) / (1 + _SMALLEST_FACTOR)
"""Two equal clusters that correlate φ have eigenvalues in the ratio (1 − φ) / (1 + φ)."""
_Z = 2.6
"""Independent omissions pass this one-sided bound once in 200 samples."""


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
    tables = np.zeros((4, data.n_items, data.n_items))
    for values in person_chunks(data.values):
        tables += _tables(values >= 0, values >= OMITTED)
    kept = np.minimum(tables[0].diagonal(), tables[3].diagonal()) >= _MIN_COUNT
    items, tables = pd.Index(data.items, name="item")[kept], tables[:, kept][:, :, kept]
    estimates, precisions = _solve(tables)
    factors: Floats = np.zeros((len(items), 0))
    if len(items) > 1 and _go_together(data, kept, tables):
        factors = _factors(estimates, precisions)
    completed, count = _completed(estimates, factors), factors.shape[1]
    if count > 1 and np.isnan(estimates).any():
        implied, n_clusters = _clustered(precisions, factors)
        by_clusters = _completed(np.where(np.isnan(estimates), implied, estimates), factors)
        if (more := min(n_clusters, _n_large(by_clusters))) > count:
            completed, count = by_clusters, more
    values, vectors = np.linalg.eigh(completed)
    values, vectors = values[::-1], vectors[:, ::-1][:, :n_factors]
    loadings = vectors * np.sqrt(values[:n_factors].clip(0)) * np.where(vectors.sum(axis=0) < 0, -1, 1)
    numbers = pd.RangeIndex(1, len(items) + 1, name="factor")
    return IndicatorStructure(
        pd.DataFrame(estimates, items, items),
        pd.Series(values, numbers, name="eigenvalue"),
        pd.DataFrame(loadings, items, numbers[:n_factors]),
        count,
    )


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
    return bool(variance > 0 and total > _Z * np.sqrt(variance) + (_Z**2 - 1) / 6 * third / variance)


def _over_pairs(terms: Floats) -> float:
    """Return the sum over persons of Σ_{i<j} terms_i · terms_j."""
    return float((terms.sum(axis=1) ** 2).sum() - (terms**2).sum()) / 2


def _completed(correlations: Floats, factors: Floats) -> Floats:
    return np.where(np.isnan(correlations), (factors @ factors.T).clip(-1, 1), correlations)


def _n_large(correlations: Floats) -> int:
    sizes = np.linalg.eigvalsh(correlations)
    return int((sizes > max(1, sizes[-1] * _SMALLEST_FACTOR)).sum())


def _clustered(precisions: Floats, factors: Floats) -> tuple[Floats, int]:
    """Sort the items into clusters. Return the correlations that these imply, and their number.

    Where only neighbouring blocks meet, two factors can imitate three, by turning a little from each block to
    the next. Clusters cannot. With l_i the length of an item's loadings, the model is r_ij = l_i l_j φ, where
    φ is the correlation of the two items' clusters. Its weighted least-squares estimate links the clusters
    (average linkage), until every φ that is known is significantly below `_DISTINCT`. The r_ij are the
    factors' fitted values for the pairs that met, since the raw ones are noisy enough to link wrong items.
    """
    lengths = np.linalg.norm(factors, axis=1)
    scale = np.outer(lengths, lengths)
    sums = precisions * scale * np.array([factors @ factors.T, scale])
    cluster = np.arange(len(lengths))
    while True:
        checkpoint()
        weights = np.where(sums[1] > 0, sums[1], np.nan)
        between, errors, own = sums[0] / weights, weights**-0.5, np.arange(len(weights))
        closeness = np.where(between + _Z * errors >= _DISTINCT, between - errors, -np.inf)
        np.fill_diagonal(closeness, -np.inf)
        nearest = closeness.argmax(axis=1)
        joins = (nearest[nearest] == own) & np.isfinite(closeness[own, nearest]) & (nearest < own)
        if not joins.any():
            break
        sums[:, nearest[joins]] += sums[:, joins]
        sums[:, :, nearest[joins]] += sums[:, :, joins]
        sums = sums[:, ~joins][:, :, ~joins]
        cluster = (np.cumsum(~joins) - 1)[np.where(joins, nearest, own)][cluster]
    return scale * between.clip(-1, 1)[np.ix_(cluster, cluster)], len(own)


def _factors(correlations: Floats, precisions: Floats) -> Floats:
    """Add factors while the known correlations need them, starting with one: (item, factor).

    The eigenvalues of a symmetric matrix of standard normal noise end at twice the root of a row's count of
    entries. A residual matrix that goes clearly beyond holds another factor, which its eigenvector starts.
    """
    known = np.nan_to_num(correlations)
    mean = (precisions * known).sum() / (precisions.sum() or 1)
    factors = _least_squares(known, precisions, np.full((len(known), 1), np.sqrt(max(mean, 0.01))))
    noise = 2 * np.sqrt((precisions > 0).sum(axis=1).max()) + 1
    while factors.shape[1] < min(_MOST_FACTORS, len(known) - 1):
        values, vectors = np.linalg.eigh((known - factors @ factors.T) * np.sqrt(precisions))
        if values[-1] < noise:
            break
        start = np.column_stack([factors, 0.3 * np.tanh(3 * np.sqrt(len(known)) * vectors[:, -1])])
        more = _least_squares(known, precisions, start)
        if _n_large(_completed(correlations, more)) <= factors.shape[1]:
            break
        factors = more
    return factors


def _least_squares(correlations: Floats, precisions: Floats, factors: Floats) -> Floats:
    """Minimise Σ_{i≠j} precision_ij (r_ij − λ_i · λ_j)² + 2 Σ_i |λ_i|², from the loadings given.

    Each round regresses every item's correlations on the others' loadings, and goes half of the way.
    """
    n_items, count = factors.shape
    weighted = precisions * correlations
    for _ in range(_MOST_ROUNDS):
        checkpoint()
        squares = precisions @ (factors[:, :, None] * factors[:, None]).reshape(n_items, -1)
        normal = squares.reshape(n_items, count, count) + np.eye(count)
        moved = (factors + np.linalg.solve(normal, (weighted @ factors)[..., None])[..., 0]) / 2
        moved /= np.linalg.norm(moved, axis=1, keepdims=True).clip(1)
        factors, step = moved, abs(moved - factors).max()
        if step < 5e-4:
            break
    return factors


def _tables(ones: Bools, seen: Bools) -> Floats:
    """Return each pair's counts of 11, 10, 01 and 00: (4, item, item)."""
    one, zero = ones.astype(np.float32), (seen & ~ones).astype(np.float32)
    mixed = one.T @ zero
    return np.array([one.T @ one, mixed, mixed.T, zero.T @ zero], float)


def _solve(tables: Floats) -> tuple[Floats, Floats]:
    """Return the correlations and their precisions, which are NaN and 0 where a variable does not vary."""
    estimates, precisions = np.full(tables.shape[1:], np.nan), np.zeros(tables.shape[1:])
    margins = tables[[0, 2, 0, 1]] + tables[[1, 3, 2, 3]]
    rows, columns = np.triu(margins.min(axis=0) > 0, 1).nonzero()
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        i, j = rows[start : start + _PAIRS_AT_ONCE], columns[start : start + _PAIRS_AT_ONCE]
        estimates[i, j], precisions[i, j] = estimates[j, i], precisions[j, i] = _solve_pairs(tables[:, i, j])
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
