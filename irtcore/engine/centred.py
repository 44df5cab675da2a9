"""Integration on nodes centred and scaled for each person: adaptive quadrature.

The nodes lie in u, where z = mean + root · u, so a variance of 0 or a singular covariance is an ordinary
point. They are centred anew once the model has moved, starting from where they were. The lowest rule is set
by the posterior's mode and curvature. Those of a skewed posterior mislead, so every higher rule is set by the
mean and covariance that a lower one finds (Naylor & Smith, 1982).
"""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Normal, Support, exponentiate
from irtcore.engine.kernel import Kernel
from irtcore.engine.persons import Mode, Persons, find_mode
from irtcore.engine.rules import Rule, rule_at
from irtcore.engine.structure import Structure

_CACHED_NUMBERS = 2_000_000
_SMALL_MOVE = 0.02
"""If no number of the model moves by more, neither does a mode by more than about 0.1 posterior SDs."""


class Modes(NamedTuple):
    """Where each column's nodes were last centred, within one class."""

    centres: Floats
    """(column, dimension)"""
    spreads: Floats
    """(column, dimension, dimension)"""
    found_at: Floats
    """(column,): how far the model had moved by then, in all."""

    @classmethod
    def unknown(cls, n_columns: int, d: int) -> "Modes":
        return cls(np.zeros((n_columns, d)), np.zeros((n_columns, d, d)), np.full(n_columns, -np.inf))

    def of(self, columns: Ints) -> "Modes":
        return Modes(*(part[columns] for part in self))


def numbers_per_point(structure: Structure) -> int:
    """Return roughly how many numbers the kernel works through at one point."""
    n_families = sum((items.stop - items.start) // size for items, size in structure.batches)
    return (
        structure.n_items * (1 if structure.unseen is None else 4)
        + 2 * n_families * structure.possible.shape[1]
        + 3
        * sum(
            len(form.items) if structure.has_parallel_curves else form.rows.size for form in structure.forms
        )
    )


def _rules(structure: Structure, rung: int) -> list[Rule]:
    """Return the rules that lead up to that of the rung, each of which places the next."""
    rungs = sorted({0, max(rung - 2, 0), rung})
    return [rule_at(each, structure.n_dimensions, structure.n_items) for each in rungs]


def centred_cost(structure: Structure, rung: int) -> float:
    """Return the rough nanoseconds of one person's evaluation, with two Newton steps for the centre."""
    n_nodes = sum(len(rule.log_weights) for rule in _rules(structure, rung))
    return 3.0 * (n_nodes + 2 * structure.n_dimensions + 2) * numbers_per_point(structure)


class Centred:
    def __init__(
        self,
        kernel: Kernel,
        prior: Normal,
        rung: int,
        modes: Modes,
        distance: float,
        gradient: Normal | None,
        *,
        share: float,
        smooth: bool,
    ) -> None:
        """`modes` is updated, and `distance` is how far the model has moved in all.

        A chunk has at most this `share` of the items. `smooth` results can be differenced, and take longer.
        """
        self.kernel, self.prior, self.gradient, structure = kernel, prior, gradient, kernel.structure
        self._modes, self._distance, self._smooth = modes, distance, smooth
        self.may_round = not smooth and structure.n_dimensions > 2
        """Here the rules err a hundred times as much as single precision does, which is far faster."""
        self._rules = _rules(structure, rung)
        per_person = len(self._rules[-1].log_weights) * ceil(share * numbers_per_point(structure))
        self.n_persons_at_once = max(1, _CACHED_NUMBERS // per_person)

    def posterior(self, chunk: Chunk, columns: Ints) -> "CentredPosterior":
        persons = Persons(self.kernel, chunk[:], only_given=True)
        posterior = CentredPosterior(self, persons, self._mode(persons, columns), self._rules[0])
        for rule in self._rules[1:]:
            posterior = CentredPosterior(self, persons, posterior.nearest_normal(), rule)
        return posterior

    def _mode(self, persons: Persons, columns: Ints) -> Mode:
        modes, (centres, spreads, found_at) = self._modes, self._modes.of(columns)
        if not self._smooth and self._distance - found_at.min() < _SMALL_MOVE:
            return Mode(centres.T.copy(), spreads)
        mode = find_mode(persons, self.prior, centres.T.copy(), 1e-4 if self._smooth else 0.1)
        modes.centres[columns], modes.spreads[columns] = np.nan_to_num(mode.centre.T), mode.spread
        modes.found_at[columns] = self._distance
        return mode

    def finish_gradient(self) -> None:
        """Each posterior has added all of its gradient already."""


class CentredPosterior:
    """Arrays are (dimension, node, person)."""

    def __init__(self, integrator: Centred, persons: Persons, mode: Mode, rule: Rule) -> None:
        self._integrator, self._persons, self._rule = integrator, persons, rule
        prior, self._spread = integrator.prior, np.ascontiguousarray(mode.spread.transpose(1, 2, 0))
        log_volume = np.log(self._spread.diagonal()).sum(axis=1)
        if rule.rotations is not None:
            # Chosen by how often the person used each category, which no order of rows or items changes.
            categories = persons.chunk.cells % persons.kernel.slopes.shape[1]
            choice = (37**categories % 997 @ persons.chunk.scored + 0.618).astype(np.intp)
            self._spread = np.einsum(
                "den,efn->dfn", self._spread, rule.rotations.take(choice, axis=2, mode="wrap")
            )
        self._u = rule.nodes.T @ self._spread
        self._u += mode.centre[:, None]
        self._z = _times(prior.root, self._u)
        self._z += prior.means(persons.chunk)[:, None]
        self._features = persons.kernel.structure.features(self._z)
        single = integrator.may_round and persons.kernel.fits_single_precision(self._features)
        self._costs = persons.costs(self._features.astype(np.float32) if single else self._features)
        self._mass = persons.loglik(self._features, self._costs) + rule.log_weights[:, None]
        self._mass -= 0.5 * np.einsum("dqn,dqn->qn", self._u, self._u)
        peak = exponentiate(self._mass)
        total = self._mass.sum(axis=0)
        self._mass /= total
        self.log_marginal = peak + np.log(total) + log_volume

    def _calibrated(self) -> tuple[Floats, Floats]:
        """Return better weights for the nodes, and the log-likelihood's gradient by z.

        With g the gradient of the log posterior by the rule's coordinates x, E[g] = 0 and E[g xᵀ] = −I
        exactly. As g is nearly −x, what the rule misses of these is nearly its error in the first two
        moments, and tilting the weights by that much removes the leading error of every expectation.
        """
        structure, x = self._persons.kernel.structure, self._rule.nodes
        by_z = self._persons.gradient(self._features, self._costs)
        if structure.exponentiated:
            by_z *= structure.feature_slopes(self._features)
        by_u = _times(self._integrator.prior.root.T, by_z)
        by_u -= self._u
        by_u *= self._mass
        missed = np.einsum("den,dfn->efn", self._spread, np.vstack([np.ones(x.shape[1]), x]) @ by_u)
        first, second = missed[:, 0], missed[:, 1:] + np.eye(len(x))[..., None]
        squares = (x[:, None] * x - np.eye(len(x))[..., None]).reshape(-1, x.shape[1])
        mass = 1 + x.T @ first + (squares.T / 2) @ second.reshape(len(squares), -1)
        np.maximum(mass, 0.2, out=mass)
        mass *= self._mass
        return mass / mass.sum(axis=0), by_z

    def add_gradient(self, weights: Floats) -> None:
        persons, gradient = self._persons, self._integrator.gradient
        assert gradient is not None
        mass, by_z = self._calibrated()
        mass *= weights
        persons.kernel.add_scored(persons.chunk, np.einsum("dqn,qn->dn", self._features, mass), weights)
        self._costs.add_gradient(mass.ravel())
        by_z *= mass
        by_mean = by_z.sum(axis=1)
        gradient.mean[:] += by_mean.sum(axis=1)
        gradient.regression[:] += by_mean @ persons.chunk.covariates.T
        gradient.root[:] += by_z.reshape(len(by_z), -1) @ self._u.reshape(len(by_z), -1).T

    def support(self) -> Support:
        z, mass = self._nodes()
        point = np.arange(mass.size).reshape(mass.shape).T.ravel()
        starts = np.arange(0, mass.size + 1, len(mass))
        return Support(z.reshape(len(z), -1), point, mass.T.ravel(), starts)

    def margins(self) -> list[Support]:
        return [self.support()]

    def _nodes(self) -> tuple[Floats, Floats]:
        """Return z (dimension, node, person), and weights (node, person) that sum to 1 for each person."""
        return self._z, self._calibrated()[0]

    def moments(self) -> tuple[Floats, Floats]:
        return _moments(*self._nodes())

    def total_moments(self, total: Callable[[Floats], Floats]) -> Floats:
        z, mass = self._nodes()
        values = total(z.reshape(len(z), -1)).reshape(mass.shape)
        return (np.array([values, values**2]) * mass).sum(axis=1)

    def nearest_normal(self) -> Mode:
        """Return the normal distribution of u that has the posterior's mean and covariance."""
        means, covariances = _moments(self._u, self._calibrated()[0])
        # The ridge keeps the root defined where one node has all the weight.
        spread = self._spread.transpose(2, 0, 1)
        covariances = np.nan_to_num(covariances.transpose(2, 0, 1) + 1e-3 * spread @ spread.mT)
        return Mode(means, np.linalg.cholesky(covariances + 1e-12 * np.eye(len(means))))


def _moments(points: Floats, mass: Floats) -> tuple[Floats, Floats]:
    means = np.einsum("dqn,qn->dn", points, mass)
    deviations = points - means[:, None]
    return means, np.einsum("dqn,eqn->den", deviations * mass, deviations)


def _times(matrix: Floats, vectors: Floats) -> Floats:
    return (matrix @ vectors.reshape(len(vectors), -1)).reshape(vectors.shape)
