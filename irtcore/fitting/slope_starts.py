"""Other starts for free slopes, where the items of one dimension seem to measure several things.

The dimension can then settle on either cluster of items, and each is a local maximum. In a linear model with
one factor, communality h and eigenvalues λ₁ > λ₂, the estimating equation l ∝ R · l / (1 − l²) magnifies a
change along the second factor by (λ₂ / λ₁) · (1 + h) / (1 − h). Where that is well below 1 there is one
maximum, and one start is enough. Otherwise each cluster gets a start.
"""

from collections.abc import Iterator

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.chunks import as_sparse
from irtcore.engine.climbing import cosines, slope_cosines
from irtcore.engine.estimation import Change
from irtcore.engine.parameters import ONE
from irtcore.engine.structure import Observations
from irtcore.models.specification import Specification

_SAFE_MAGNIFICATION = 0.6
_MOST_CLUSTERS = 6
_ALIKE = 0.8
"""The cosine between two sets of slopes that lead to the same maximum."""
_STEEPEST_START = 1.3
_BLOCK = 8192
_MANY_ITEMS, _SPARSE_SHARE = 500, 0.04


def slope_changes(specification: Specification) -> list[Change]:
    """Return, for each cluster of items, their dimension's items as they would start with it in the lead."""
    return [] if specification.structure.fixed_slopes is not None else list(_changes(specification))


def slopes_agree(specification: Specification, free: Floats) -> bool:
    """Whether, on every dimension, the slopes at `free` are much like those of the plain start."""
    mapping = specification.structure.parameters
    if specification.structure.fixed_slopes is not None:
        return True
    return bool((slope_cosines(mapping, free, mapping.start) > _ALIKE).all())


def _changes(specification: Specification) -> Iterator[Change]:
    mapping = specification.structure.parameters
    start = mapping.start
    slopes, measures = mapping.values(start).slopes, _measures(specification)
    owner = np.append(-1, mapping.item)[mapping.first]
    for d in range(slopes.shape[2]):
        terms = (mapping.slot < slopes.size) & (mapping.slot % slopes.shape[2] == d) & (mapping.first != ONE)
        free = np.unique(mapping.first[terms & (owner >= 0) & measures[owner, d]]) - 1
        rows, row_of = np.unique(mapping.item[free], return_inverse=True)
        if len(rows) < 3:
            continue
        for pattern in _clusters(*_correlations(specification.observations, rows, slopes[rows, :, d])):
            moved, own = start.copy(), np.flatnonzero(np.isin(mapping.item, rows))
            moved[free] *= _STEEPEST_START * pattern[row_of]
            yield Change(own, moved[own])


def _measures(specification: Specification) -> Bools:
    """Return (engine's item, dimension): the one dimension that each item is there to measure, if any."""
    loads = specification.structure.loads
    is_ability = np.isin(np.arange(loads.shape[1]), specification.abilities)
    on_others = np.any(loads & ~is_ability, axis=1)
    on_others[specification.item_rows] = False
    measures = loads & (is_ability != on_others[:, None])
    return measures & (measures.sum(axis=1, keepdims=True) == 1)


def _correlations(observations: Observations, rows: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """Return the items' correlations times their overlap, and that overlap, each with a diagonal of 0.

    `scores` is (item, category). Two items overlap by 1 if the same persons answered them.
    """
    n, scores, n_blocks = len(rows), scores.astype(np.float32), -(-len(observations.weights) // _BLOCK)
    sums = np.zeros((2, n, n))
    for first in range(n_blocks):
        checkpoint()
        # Each block is spread over all persons, so its own means can centre it however they are sorted.
        answers, weights = (
            observations.answers[first::n_blocks].T[rows],
            observations.weights[first::n_blocks],
        )
        values, answered = np.zeros(answers.shape, np.float32), np.asarray(answers >= 0, np.float32)
        for category in np.flatnonzero(scores.any(axis=0)).tolist():
            values += (answers == category) * scores[:, category, None]
        roots = np.sqrt(weights, dtype=np.float32)
        values -= (values @ roots**2 / (answered @ roots**2).clip(1e-9))[:, None]
        is_sparse = n > _MANY_ITEMS and np.count_nonzero(answered) < _SPARSE_SHARE * answers.size
        answered *= roots
        values *= answered
        for total, matrix in zip(sums, (values, answered), strict=True):
            if is_sparse:
                thin = as_sparse(matrix)
                total += (thin @ thin.T).toarray()
            else:
                total += matrix @ matrix.T
    for total in sums:
        scale = total.diagonal().clip(1e-9) ** -0.5
        total *= scale
        total *= scale[:, None]
        np.fill_diagonal(total, 0)
    return sums[0], sums[1]


def _is_below(matrix: Floats, limit: float) -> bool:
    """Whether all eigenvalues are, which Cholesky's method tells far sooner than they can be found."""
    try:
        np.linalg.cholesky(limit * np.eye(len(matrix)) - matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def _clusters(correlations: Floats, overlap: Floats) -> Iterator[Floats]:
    """Yield loadings of at most 1 for each cluster, or none if equal loadings surely lead to the maximum."""
    leading = np.full(len(overlap), 0.5)
    for _ in range(8):
        leading = (leading + correlations @ leading / (overlap @ leading**2 + 1e-9)) / 2
    explained = overlap * leading * leading[:, None]
    communality = min(abs(correlations).max(), 0.95)
    strength = leading @ explained @ leading / (leading @ leading + 1e-300)
    limit = _SAFE_MAGNIFICATION * strength * (1 - communality) / (1 + communality)
    residuals = correlations - explained
    if _is_below(residuals, limit) and cosines(leading, np.ones(len(leading))) > _ALIKE:
        return
    sizes, axes = np.linalg.eigh(residuals)
    rivals = np.flatnonzero(sizes > limit)[1 - _MOST_CLUSTERS :]
    factors = np.column_stack([leading, axes[:, rivals] * np.sqrt(sizes[rivals])])
    remaining = factors.copy()
    for _ in range(factors.shape[1]):
        # The item that the earlier clusters explain least stands for the next one.
        pivot = np.vecdot(remaining, remaining).argmax()
        pattern = factors @ factors[pivot]
        pattern *= abs(pattern) / (pattern @ pattern + 1e-300)
        yield pattern / (abs(pattern).max() + 1e-300) * (1 if pattern.sum() >= 0 else -1)
        axis = remaining[pivot] / (np.linalg.norm(remaining[pivot]) + 1e-300)
        remaining -= np.outer(remaining @ axis, axis)
