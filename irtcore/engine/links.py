"""Item forms that are not linear in sufficient statistics: from linear predictors to log probabilities.

Arrays are (item, outcome or predictor, point). `counts` say how much each outcome counts. They are
(item, outcome, n), where n divides the number of points and repeats along them.
"""

from typing import Protocol

import numpy as np

from irtcore.arrays import Floats

_LARGEST_LOGIT = 80.0
_LEAST_GAP = 1e-15


class Link(Protocol):
    def __init__(self, coefficients: Floats, features: Floats) -> None:
        """Predictor j of item i is coefficients[i, j] · (features, 1), in the features' precision."""

    def log_probabilities(self) -> Floats: ...

    def gradient(self, counts: Floats) -> Floats:
        """Return the derivative of Σ counts · log P by each predictor."""

    def curvature(self, counts: Floats) -> Floats:
        """Return minus its second derivatives: (item, predictor, predictor, point). Here n is all points."""


def _linear(coefficients: Floats, features: Floats) -> Floats:
    coefficients = np.asarray(coefficients, features.dtype)
    values = coefficients[..., :-1].reshape(-1, len(features)) @ features
    values += coefficients[..., -1].reshape(-1, 1)
    return values.reshape(*coefficients.shape[:2], features.shape[1])


def _logistic(coefficients: Floats, features: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the predictors η, σ(η), and −log σ(−η)."""
    logits = _linear(coefficients, features)
    np.minimum(np.maximum(logits, -_LARGEST_LOGIT, out=logits), _LARGEST_LOGIT, out=logits)
    chances = np.exp(logits)
    totals = chances + 1
    chances /= totals
    return logits, chances, np.log(totals, out=totals)


def _in_blocks(values: Floats, counts: Floats) -> Floats:
    """Shape the last axis, unless it has one entry for all points, as (repeat, n)."""
    n = min(counts.shape[2], values.shape[2])
    return values.reshape(*values.shape[:2], values.shape[2] // n, n)


class Guessing:
    """P(1) = g + (1 − g) σ(η). The predictors are logit g and η."""

    def __init__(self, coefficients: Floats, features: Floats) -> None:
        _, self._chances, costs = _logistic(coefficients, features)
        guessing, knowing = self._chances[:, :1], self._chances[:, 1:]
        self._log_wrong = -costs.sum(axis=1, keepdims=True)
        self._right = guessing + (1 - guessing) * knowing

    def log_probabilities(self) -> Floats:
        return np.concatenate([self._log_wrong, np.log(self._right)], axis=1)

    def gradient(self, counts: Floats) -> Floats:
        odds_against = _in_blocks(np.exp(self._log_wrong) / self._right, counts)
        excess = counts[:, 1:, None] * odds_against - counts[:, :1, None]
        return (excess * _in_blocks(self._chances, counts)).reshape(self._chances.shape)

    def curvature(self, counts: Floats) -> Floats:
        chances, odds_against = self._chances, np.exp(self._log_wrong) / self._right
        curvature = (counts[:, 1:] * odds_against / self._right * chances)[:, :, None] * chances[:, None]
        np.einsum("ijjq->ijq", curvature)[:] -= self.gradient(counts) * (1 - chances)
        return curvature


class Cumulative:
    """P(X ≥ k) = σ(η_k), with falling η.

    The difference of two such curves is P(k) = σ(η_k) · σ(−η_{k+1}) · (1 − exp(−gap)), with the gap
    η_k − η_{k+1}. That product keeps its precision in the tails.
    """

    def __init__(self, coefficients: Floats, features: Floats) -> None:
        self._logits, self._chances, self._costs = _logistic(coefficients, features)
        between = coefficients[:, :-1] - coefficients[:, 1:]
        parallel = abs(between[..., :-1]).max(initial=0) < 1e-12
        gaps = _linear(between, features[:, :1] if parallel else features)
        self._gaps = gaps.clip(_LEAST_GAP, _LARGEST_LOGIT)

    def log_probabilities(self) -> Floats:
        n_items, n_steps, n_points = self._logits.shape
        logs = np.empty((n_items, n_steps + 1, n_points), self._logits.dtype)
        logs[:, 0] = 0
        np.subtract(self._logits, self._costs, out=logs[:, 1:])
        logs[:, :-1] -= self._costs
        logs[:, 1:-1] += np.log(-np.expm1(-self._gaps))
        return logs

    def gradient(self, counts: Floats) -> Floats:
        by_gaps = counts[:, 1:-1, None] / _in_blocks(np.expm1(self._gaps), counts)
        steady = counts[:, 1:, None] + np.zeros((len(by_gaps), 1, *by_gaps.shape[2:]), by_gaps.dtype)
        steady[:, :-1] += by_gaps
        steady[:, 1:] -= by_gaps
        gradient = (counts[:, 1:, None] + counts[:, :-1, None]) * _in_blocks(self._chances, counts)
        return np.subtract(steady, gradient, out=gradient).reshape(self._chances.shape)

    def curvature(self, counts: Floats) -> Floats:
        chances, ratios = self._chances, 1 / np.expm1(self._gaps)
        contrasts = np.diff(np.eye(chances.shape[1]), axis=0)
        curvature = np.einsum(
            "gj,gl,igq->ijlq", contrasts, contrasts, counts[:, 1:-1] * ratios * (1 + ratios)
        )
        np.einsum("ijjq->ijq", curvature)[:] += (counts[:, 1:] + counts[:, :-1]) * chances * (1 - chances)
        return curvature
