"""The margins that C2 compares with a model: each score's share, and each pair's mean product of scores.

A margin's residual is the sum of m − μ over the persons who answered its items, where m is [x_i = k] or
x_i·x_j, and μ is the model's mean of m given that these items are answered. Items are independent given the
latent values. So two residuals with no item in common have the covariance Σ_node weight · G · G′ for each
person who was given the items of both, with G the mean at a node of answered · (m − μ). With complete data
this is the covariance of Cai & Monroe (2014).
"""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.fitting.checks.pair_sums import PairSums


class Margins(NamedTuple):
    """The shares come first, and then the pairs."""

    item: Ints
    score: Ints
    first: Ints
    second: Ints

    @property
    def size(self) -> int:
        return len(self.item) + len(self.first)

    @property
    def items(self) -> tuple[Ints, Ints]:
        """Each margin's two items. A share has its item twice."""
        return np.append(self.item, self.first), np.append(self.item, self.second)

    def of(self, shares: Floats, pairs: Floats) -> Floats:
        """(item, score), (item, item) -> (margin,)"""
        return np.append(shares[self.item, self.score], pairs[self.first, self.second])

    def overlaps(self, given: Bools, weights: Floats) -> Floats:
        """Return the weight of the patterns (pattern, item) with two margins' items: (margin, margin)."""
        (first, second), total = self.items, np.zeros((self.size, self.size))
        for start in range(0, len(given), 2000):
            some = slice(start, start + 2000)
            has = (given[some, first] & given[some, second]) * np.sqrt(weights[some, None])
            total += has.T @ has
        return total


class NodeMeans(NamedTuple):
    """At each point, the means of answered, answered · x and answered · x²: (item, point)."""

    answered: Floats
    scores: Floats
    squares: Floats

    @classmethod
    def of(cls, chances: Floats) -> "NodeMeans":
        scores = np.arange(chances.shape[1], dtype=float)
        return cls(chances.sum(axis=1), scores @ chances, scores**2 @ chances)


class ModelMargins:
    """For one person from one latent distribution, who was given every item."""

    def __init__(self, margins: Margins, chances: Floats, weights: Floats) -> None:
        """`chances` (item, score, point) are those of answering with each score, and `weights` (point,)."""
        self._margins, self.chances, self._weights = margins, chances, weights
        self._at = NodeMeans.of(chances)
        self.sums = PairSums.of(*self._at, weights)
        answered = (self._at.answered @ weights)[:, None]
        self.means = margins.of(chances @ weights / answered, self.sums.products / self.sums.weight)
        """μ"""

    def residuals(self, chances: Floats, weights: Floats) -> Floats:
        """Return the mean residuals, if these were the true chances and weights."""
        at = NodeMeans.of(chances)
        return self._residuals(chances, at, at, weights)

    def item_slopes(self, changes: Floats) -> tuple[Floats, Floats]:
        """Return how the mean residuals move with the chances of their first item, and of their second."""
        moved = NodeMeans.of(changes)
        return (
            self._residuals(changes, moved, self._at, self._weights),
            self._residuals(np.zeros_like(changes), self._at, moved, self._weights),
        )

    def _residuals(self, chances: Floats, first: NodeMeans, second: NodeMeans, weights: Floats) -> Floats:
        shares = chances @ weights
        answered = np.broadcast_to(shares.sum(axis=1, keepdims=True), shares.shape)
        totals = self._margins.of(shares, (first.scores * weights) @ second.scores.T)
        return totals - self.means * self._margins.of(
            answered, (first.answered * weights) @ second.answered.T
        )

    def covariance(self) -> Floats:
        """Return (margin, margin)."""
        (item, score, first, second), (answered, scores, squares) = self._margins, self._at
        n_shares, roots = len(item), np.sqrt(self._weights)
        at_nodes = np.vstack([self.chances[item, score], scores[first] * scores[second]])
        at_nodes -= self.means[:, None] * np.vstack([answered[item], answered[first] * answered[second]])
        at_nodes *= roots
        covariance = at_nodes @ at_nodes.T

        # Margins that share an item are independent given the latent values and its score.
        every_score = np.arange(self.chances.shape[1])
        for shared, chances in enumerate(self.chances):
            shares = np.flatnonzero(item == shared)
            pairs = np.flatnonzero((first == shared) | (second == shared))
            other, own = first[pairs] + second[pairs] - shared, np.append(shares, n_shares + pairs)
            given = np.empty((len(own), *chances.shape))
            given[: len(shares)] = ((score[shares, None] == every_score) - self.means[shares, None])[
                ..., None
            ]
            np.multiply(every_score[:, None], scores[other, None], out=given[len(shares) :])
            given[len(shares) :] -= (self.means[n_shares + pairs, None] * answered[other])[:, None]
            given *= np.sqrt(chances) * roots
            flat = given.reshape(len(own), chances.size)
            covariance[own[:, None], own] = flat @ flat.T
        fourth = ((squares * self._weights) @ squares.T)[first, second]
        variances = fourth - self.means[n_shares:] * self.sums.products[first, second]
        np.fill_diagonal(covariance[n_shares:, n_shares:], variances)
        return covariance
