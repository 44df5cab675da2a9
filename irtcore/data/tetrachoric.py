"""How many propensities lie behind the omissions: the response indicators' tetrachoric correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from irtcore.arrays import Bools, Floats
from irtcore.data.missingness import person_chunks
from irtcore.data.responses import OMITTED, Responses

_MIN_COUNT = 5
"""An indicator needs this many omissions, and as many answers, for its correlations to mean something."""
_PAIRS_AT_ONCE = 20_000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True, eq=False)
class IndicatorStructure:
    correlations: pd.DataFrame
    """NaN for two items that were never given together."""
    eigenvalues: pd.Series
    loadings: pd.DataFrame
    """On the leading principal components, unrotated."""
    n_dimensions: int
    """How many eigenvalues stand clear of sampling noise and reach a sixth of the first."""


def indicator_structure(data: Responses, n_factors: int = 2) -> IndicatorStructure:
    """Describe the indicators of omission among the items reached (Rose 4.5.3.4), without weights."""
    tables = sum(
        (_tables(values >= 0, values >= OMITTED) for values in person_chunks(data.values)),
        np.zeros((4, data.n_items, data.n_items)),
    )
    kept = np.minimum(tables[0].diagonal(), tables[3].diagonal()) >= _MIN_COUNT
    items = pd.Index(data.items, name="item")[kept]
    estimates, errors = _solve(tables[:, kept][:, :, kept])
    known = np.isfinite(errors)
    filled = np.where(np.isnan(estimates), estimates[known].mean() if known.any() else 0, estimates)
    values, vectors = np.linalg.eigh(filled)
    values, vectors = values[::-1], vectors[:, ::-1][:, :n_factors]
    loadings = vectors * np.sqrt(values[:n_factors].clip(0)) * np.where(vectors.sum(axis=0) < 0, -1, 1)
    # The eigenvalues of a symmetric matrix of noise end at twice the root of a row's summed variance.
    noise = 2 * np.sqrt(np.sum(errors[known].clip(max=0.5) ** 2) / max(1, len(items)))
    numbers = pd.RangeIndex(1, len(items) + 1, name="factor")
    return IndicatorStructure(
        pd.DataFrame(estimates, items, items),
        pd.Series(values, numbers, name="eigenvalue"),
        pd.DataFrame(loadings, items, numbers[:n_factors]),
        int(np.sum(values > max(1 + noise, values.max(initial=0) / 6))),
    )


def tetrachoric(ones: Bools, seen: Bools) -> Floats:
    """Return the correlations of binary variables over the pairs seen: (person, item) -> (item, item)."""
    return _solve(_tables(ones & seen, seen))[0]


def _tables(ones: Bools, seen: Bools) -> Floats:
    """Return each pair's counts of 11, 10, 01 and 00: (4, item, item)."""
    one, zero = ones.astype(np.float32), (seen & ~ones).astype(np.float32)
    mixed = one.T @ zero
    return np.array([one.T @ one, mixed, mixed.T, zero.T @ zero], float)


def _solve(tables: Floats) -> tuple[Floats, Floats]:
    """Return the correlations and their rough standard errors; NaN where a variable does not vary."""
    estimates, errors = np.full((2, *tables.shape[1:]), np.nan)
    margins = tables[[0, 2, 0, 1]] + tables[[1, 3, 2, 3]]
    rows, columns = np.triu(margins.min(axis=0) > 0, 1).nonzero()
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        i, j = rows[start : start + _PAIRS_AT_ONCE], columns[start : start + _PAIRS_AT_ONCE]
        estimates[i, j], errors[i, j] = estimates[j, i], errors[j, i] = _solve_pairs(tables[:, i, j])
    np.fill_diagonal(estimates, 1)
    return estimates, errors


def _solve_pairs(counts: Floats) -> tuple[Floats, Floats]:
    """Solve p11 − p1·p2 = ∫ exp(−(h² + k² − 2hk·sin t) / (2cos² t)) dt / 2π, from 0 to arcsin ρ.

    h and k are the margins' normal quantiles. An empty cell counts a half. (4, pair) -> (pair,), (pair,)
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
    for _ in range(50):
        excess = angle / 2 * (_WEIGHTS @ density(np.outer(_NODES + 1, angle / 2))) - target
        low, high = np.where(excess < 0, angle, low), np.where(excess > 0, angle, high)
        slope = density(angle) + 1e-300
        step = excess / slope
        if abs(step).max() < 1e-8:
            break
        angle = np.where((low <= angle - step) & (angle - step <= high), angle - step, (low + high) / 2)
    return np.sin(angle), np.cos(angle) / (total * slope * np.sqrt((1 / counts).sum(axis=0)))
