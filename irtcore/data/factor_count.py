"""How many factors lie behind a matrix of correlations, of which many may be unknown."""

import numpy as np

from irtcore.arrays import Floats
from irtcore.cancelling import checkpoint

_MOST_FACTORS = 8
_MOST_ROUNDS = 200
_SMALLEST_FACTOR = 1 / 6
"""A factor counts if its eigenvalue is at least this share of the first."""
_DISTINCT = (1 - _SMALLEST_FACTOR) / (1 + _SMALLEST_FACTOR)
"""Two equal clusters that correlate φ have eigenvalues in the ratio (1 − φ) / (1 + φ)."""
Z = 2.6
"""Noise passes this one-sided bound once in 200 samples."""


def counted_factors(correlations: Floats, precisions: Floats) -> tuple[Floats, int]:
    """Return the correlations with their NaNs filled in, and the number of factors, which is at least 1.

    `precisions` are one over the correlations' variances, and 0 on the diagonal and where they are unknown.
    """
    factors = _factors(correlations, precisions)
    count, unknown = factors.shape[1], np.isnan(correlations)
    if count > 1 and unknown.any():
        implied, n_clusters = _clustered(precisions, factors)
        by_clusters = _completed(np.where(unknown, implied, correlations), factors)
        if (more := min(n_clusters, _n_large(by_clusters))) > count:
            return by_clusters, more
    return _completed(correlations, factors), count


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
        closeness = np.where(between + Z * errors >= _DISTINCT, between - errors, -np.inf)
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
