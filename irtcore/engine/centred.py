"""Integration on nodes centred and scaled for each person: adaptive quadrature.

The nodes lie in u, where z = mean + root · u, so a variance of 0 or a singular covariance is an ordinary
point. They are centred anew at every evaluation, starting from where they were.
"""

from collections.abc import Callable

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Normal, exponentiate
from irtcore.engine.kernel import Kernel
from irtcore.engine.persons import Persons, find_mode
from irtcore.engine.rules import Rule
from irtcore.engine.structure import Structure

_CACHED_NUMBERS = 1_000_000


def numbers_per_point(structure: Structure) -> int:
    """Return roughly how many numbers the kernel works through at one point."""
    n_families = sum((items.stop - items.start) // size for items, size in structure.batches)
    return (
        structure.n_items * (1 if structure.unseen is None else 4)
        + 2 * n_families * structure.possible.shape[1]
    )


class Centred:
    def __init__(
        self,
        kernel: Kernel,
        prior: Normal,
        rule: Callable[[int], Rule],
        centres: Floats,
        tolerance: float,
        gradient: Normal | None,
    ) -> None:
        """`rule` takes a number that differs from chunk to chunk. `centres` (dimension, person) is updated."""
        self.kernel, self.prior, self.gradient = kernel, prior, gradient
        self._rule, self._centres, self._tolerance = rule, centres, tolerance
        per_person = len(rule(0).log_weights) * numbers_per_point(kernel.structure)
        self.n_persons_at_once = max(8, _CACHED_NUMBERS // per_person)

    def posterior(self, chunk: Chunk, columns: slice) -> "CentredPosterior":
        persons = Persons(self.kernel, chunk)
        mode = find_mode(persons, self.prior, self._centres[:, columns], self._tolerance)
        self._centres[:, columns] = np.nan_to_num(mode.centre)
        rule = self._rule(columns.start)
        nodes = mode.centre[:, None] + rule.nodes.T @ mode.spread.transpose(1, 2, 0)
        log_volume = np.log(mode.spread.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return CentredPosterior(self, persons, nodes, rule.log_weights[:, None] + log_volume)

    def finish_gradient(self) -> None:
        """Each posterior has added all of its gradient already."""


class CentredPosterior:
    def __init__(self, integrator: Centred, persons: Persons, nodes: Floats, log_weights: Floats) -> None:
        """`nodes` are values of u: (dimension, node, person)."""
        self._integrator, self._persons, self._nodes = integrator, persons, nodes
        prior = integrator.prior
        self._z = prior.means(persons.chunk)[:, None] + np.tensordot(prior.root, nodes, 1)
        self._features = persons.kernel.structure.features(self._z)
        self._costs = persons.costs(self._features)
        self._mass = persons.loglik(self._features, self._costs) + log_weights
        self._mass -= 0.5 * np.einsum("dqn,dqn->qn", nodes, nodes)
        peak = exponentiate(self._mass)
        total = self._mass.sum(axis=0)
        self._mass /= total
        self.log_marginal = peak + np.log(total)

    def add_gradient(self, weights: Floats) -> None:
        persons, features, gradient = self._persons, self._features, self._integrator.gradient
        assert gradient is not None
        mass = self._mass * weights
        persons.kernel.add_scored(persons.chunk, np.einsum("dqn,qn->dn", features, mass), weights)
        by_z = persons.gradient(features, self._costs, mass.ravel())
        by_z *= mass
        if persons.kernel.structure.exponentiated:
            by_z *= persons.kernel.structure.feature_slopes(features)
        by_mean = by_z.sum(axis=1)
        gradient.mean[:] += by_mean.sum(axis=1)
        gradient.regression[:] += by_mean @ persons.chunk.covariates.T
        gradient.root[:] += by_z.reshape(len(by_z), -1) @ self._nodes.reshape(len(by_z), -1).T

    def moments(self) -> tuple[Floats, Floats]:
        means = np.einsum("dqn,qn->dn", self._z, self._mass)
        deviations = self._z - means[:, None]
        return means, np.einsum("dqn,eqn->den", deviations * self._mass, deviations)
