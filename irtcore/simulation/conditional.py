"""A missing-answer design as it acts on persons of a given ability, with all else integrated out."""

from functools import cache

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr, ndtri

from irtcore.arrays import Floats, Ints
from irtcore.simulation.missing_process import MissingProcess


@cache
def normal_nodes(n_dimensions: int) -> tuple[Floats, Floats]:
    """Return nodes (dimension, node) and weights for independent standard normal variables."""
    if n_dimensions > 3:
        from scipy.stats import qmc  # Slow to import, and few designs need it.

        points = qmc.Sobol(n_dimensions, rng=0).random(512)
        return ndtri(points).T, np.full(len(points), 1 / len(points))
    nodes, weights = hermegauss({1: 15, 2: 9, 3: 7}[n_dimensions])
    index = np.indices([len(nodes)] * n_dimensions).reshape(n_dimensions, -1)
    return nodes[index], (weights / weights.sum())[index].prod(axis=0)


def _above(mean: Floats, correlation: float, limit: Floats | float) -> Floats:
    """Return P(X > limit) for X with this conditional mean, and the SD that its correlation leaves."""
    return ndtr((mean - limit) / max(np.sqrt(1 - correlation**2), 1e-9))


class GivenAbility:
    """Quadrature over the groups and the other latent variables, at each value of the first ability.

    Arrays end in (point, node). Given a node, the items are independent of each other and of speed.
    """

    def __init__(self, process: MissingProcess, ability: Floats) -> None:
        self.process, design = process, process.design
        nodes, weights = normal_nodes(len(process.root) - 1)
        group = np.arange(design.group_count).repeat(len(weights))
        self._standard = (ability[:, None] - process.means[0, group]) / process.sds[0, group]
        self._mean_speed = process.mean_speeds[group] + design.speed_correlation * self._standard
        others = np.tile(process.root[:, 1:] @ nodes, design.group_count)
        standard = process.root[:, :1, None] * self._standard + others[:, None]
        self._latent = process.means[:, None, group] + process.sds[:, None, group] * standard

        squares = self._standard**2
        density = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2) / process.sds[0, group]
        density *= design.shares[group] * np.tile(weights, design.group_count)
        self.weights = density / density.sum(axis=1, keepdims=True)

    def mean(self, values: Floats) -> Floats:
        return (values * self.weights).sum(axis=-1)

    def cells(self, items: Ints) -> tuple[Floats, Floats]:
        """Return P(Y = k) and P(Y = k, D = 1) if reached: 2 × (category, item, point, node)."""
        answer, response = self.process.logits(self._latent.reshape(len(self._latent), -1), items)
        complete = self.process.answer_probabilities(answer, items)
        observed = complete * self.process.response_probabilities(response, items)
        shape = (*complete.shape[:2], *self.weights.shape)
        return complete.reshape(shape), observed.reshape(shape)

    def reached(self, needed_speed: float) -> Floats:
        if needed_speed == -np.inf:
            return np.ones_like(self.weights)
        return _above(self._mean_speed, self.process.design.speed_correlation, needed_speed)

    def after_routing(self, t: Floats) -> tuple[Floats, Floats]:
        """Return E[t^M; booklet] and E[S t^M; booklet]: 2 × (booklet, t, point, node).

        S is the score on the routing block, if there is one, and M the most that the items answered there
        could have earned. At t = 1 the first is the probability of each booklet.
        """
        process, plan = self.process, self.process.administration
        routing = np.flatnonzero(plan.routing)
        top = process.maximum[routing].sum()
        by_score = np.zeros((top + 1, len(t), *self.weights.shape))
        by_score[0] = 1
        if not plan.routed:
            by_booklet = np.repeat(by_score / len(plan.booklets), len(plan.booklets), axis=0)
            return by_booklet, np.zeros_like(by_booklet)
        for observed, maximum in zip(
            self.cells(routing)[1].swapaxes(0, 1), process.maximum[routing], strict=True
        ):
            answered = by_score * t[:, None, None] ** maximum
            by_score *= 1 - observed.sum(axis=0)
            for k in range(maximum + 1):
                by_score[k:] += answered[: top + 1 - k] * observed[k]
        scores = np.arange(top + 1)[:, None, None]
        index = process.routing_index(scores) + np.zeros_like(self.weights)
        correlation = process.design.covariate_correlation
        hard = (
            _above(correlation * self._standard, correlation, -index)
            if plan.by_covariate
            else 1.0 * (index > 0)
        )
        routes = np.array([1 - hard, hard])
        return np.einsum("bspn,stpn->btpn", routes, by_score), np.einsum(
            "bspn,stpn->btpn", routes * scores, by_score
        )
