"""The marginal likelihood and its gradient, summed over populations, latent classes and persons."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import Centred, Modes, centred_cost
from irtcore.engine.chunks import Chunk, make_chunks, neighbours
from irtcore.engine.flat_directions import level_flat_directions
from irtcore.engine.grid import Grid
from irtcore.engine.integration import Integrator, Posterior, exponentiate, normal_of
from irtcore.engine.kernel import Kernel
from irtcore.engine.parameters import Values
from irtcore.engine.planner import PlannedGrid, Planner
from irtcore.engine.probe import Probe, Tally, tally_data
from irtcore.engine.steepness import penalty
from irtcore.engine.structure import Observations, Structure

GRID_PREFERENCE = 1.5
"""A grid is the more accurate, so it may cost this many times what centred nodes would."""
_MOST_ON_A_GRID = 8_000
"""Populations share a grid up to so many columns, beyond which its fixed cost does not matter."""


class ChunkPosteriors(NamedTuple):
    """The posteriors of some persons."""

    chunk: Chunk
    loglik: Floats
    class_probabilities: Floats
    """(class, person)"""
    posteriors: list[Posterior]
    columns: Ints
    """The persons' places, as `chunks.column` numbers them."""


@dataclass(frozen=True, eq=False)
class Plan:
    """How finely each person is integrated. Everything begins at 0, and `refinement.py` raises it."""

    rungs: Ints
    """(column,): the rule of the person's centred nodes. At 0 they use their population's grid, if any."""
    fineness: Ints
    """(population,): of the grid."""
    allowance: Floats
    """(population,): the nanoseconds that a grid may take, even where centred nodes would be faster."""
    gridless: frozenset[int] = frozenset()
    """The populations that have given up their grid."""


class Likelihood:
    """Remembers where each person's nodes were, so one instance serves one computation: see `fork`."""

    def __init__(
        self, structure: Structure, observations: Observations, free: Floats, *, merge: bool = True
    ) -> None:
        self.structure = structure
        self.chunks = make_chunks(structure, observations, merge=merge)
        self.tally: Tally = tally_data(structure, self.chunks)
        self.probe = Probe(structure, self.tally, free)
        ends = np.cumsum(self.tally.n_columns).tolist()
        self.spans = [slice(end - n, end) for end, n in zip(ends, self.tally.n_columns.tolist(), strict=True)]
        """Each population's columns."""
        self.plan = Plan(np.zeros(ends[-1], np.intp), np.zeros(len(ends), np.intp), np.zeros(len(ends)))
        self._finer, self._frozen = 0, False
        self._centred_costs = centred_cost(structure, 0) * self.tally.n_columns
        present = np.flatnonzero(self.tally.n_columns)
        self._neighbours = [
            present[run] for run in neighbours(self.tally.n_columns[present], _MOST_ON_A_GRID)
        ]
        self._held: list[list[PlannedGrid]] = []
        self._modes: list[Modes] = []
        self._numbers, self._distance = np.zeros(structure.parameters.size), 0.0
        """The model when centred nodes were last used, and the length of its path until then."""

    def fork(self, *, finer: int = 0, frozen: bool = False, plan: Plan | None = None) -> "Likelihood":
        """Return a copy with its own memory, under the same plan unless another is given.

        `finer` integrates everyone by so many steps more finely than the plan says. `frozen` keeps the first
        grids and centres nodes exactly, which makes the result smooth enough to be differenced.
        """
        fork = copy(self)
        fork._finer, fork._frozen, fork.plan = finer, frozen, plan or self.plan
        fork._held = []
        fork._modes = [Modes(*map(np.copy, modes)) for modes in self._modes]
        return fork

    def unmerged(self, observations: Observations) -> "Likelihood":
        """Return the likelihood of the same observations under the same plan, with a column for everyone."""
        if len(self.plan.rungs) == len(self.chunks.column):
            return self.fork()
        apart = Likelihood(self.structure, observations, self.probe.free, merge=False)
        merged = np.empty_like(apart.plan.rungs)
        merged[apart.chunks.column] = self.chunks.column
        rungs = self.plan.rungs[merged]
        apart._modes = [modes.of(merged) for modes in self._modes]
        apart._numbers, apart._distance = self._numbers, self._distance
        growth = np.divide(apart.tally.n_columns, np.maximum(self.tally.n_columns, 1))
        apart.plan = replace(self.plan, rungs=rungs, allowance=self.plan.allowance * growth)
        return apart

    def under(self, structure: Structure, free: Floats) -> "Likelihood":
        """Return a fork for a structure that differs only in the values of its fixed numbers."""
        fork = self.fork()
        fork.structure = structure
        fork.probe_again(free)
        return fork

    @property
    def on_grid(self) -> Bools:
        """(column,): who has no nodes of their own."""
        return (self.plan.rungs == 0) & ~np.isin(self.chunks.population, list(self.plan.gridless))

    def probe_again(self, free: Floats) -> None:
        """Measure anew the information by which grids are spaced."""
        self.probe = Probe(self.structure, self.tally, free)

    def value(self, free: Floats) -> float:
        visits = self.visits(self.structure.parameters.values(free))
        return float(sum(visit.chunk.weights @ visit.loglik for visit in visits))

    def person_values(self, free: Floats) -> Floats:
        """Return each person's log-likelihood, which is right only if persons were not merged."""
        by_column = np.empty(len(self.plan.rungs))
        for visit in self.visits(self.structure.parameters.values(free)):
            by_column[visit.columns] = visit.loglik
        return by_column[self.chunks.column]

    def value_and_gradient(self, free: Floats, rough: bool = False) -> tuple[float, Floats]:
        """Return the objective: the log-likelihood, any prior of guessing, and the limit of steepness.

        A `rough` result may have single precision, which is enough far from the maximum.
        """
        mapping = self.structure.parameters
        values, gradient = mapping.values(free), mapping.zeros()
        if not self.structure.is_ordered(values):
            return -np.inf, np.zeros_like(free)
        total = penalty(self.structure, values, gradient)
        if self.structure.guessing_prior:
            total += self.structure.guessing_prior.log_density(values, gradient)
        for visit in self.visits(values, gradient, rough=rough):
            total += float(visit.chunk.weights @ visit.loglik)
            weights = visit.class_probabilities * visit.chunk.weights
            if len(weights) > 1:
                gradient.class_logits[visit.chunk.populations] += visit.chunk.members @ weights.T
            for posterior, class_weights in zip(visit.posteriors, weights, strict=True):
                posterior.add_gradient(class_weights)
        if self.structure.n_classes > 1:
            gradient.class_logits[:] -= self.tally.weights[:, None] * values.class_shares
        level_flat_directions(self.structure, values, gradient, self.tally.weights)
        return total, mapping.pull_back(free, gradient)

    def visits(
        self,
        values: Values,
        gradient: Values | None = None,
        *,
        only: Bools | None = None,
        apart: bool = False,
        rough: bool = False,
    ) -> Iterator[ChunkPosteriors]:
        """Yield the posteriors of all persons, or of the columns marked in `only`, in no fixed order.

        With `apart`, the persons of a visit are all of one population.
        """
        kernels = [Kernel(self.structure, values, c, gradient) for c in range(self.structure.n_classes)]
        for integrators, columns in self._integrators(kernels, values, only, rough):
            size = min(each.n_persons_at_once for each in integrators)
            for part in _runs(columns, self.chunks.population[columns]) if apart else [columns]:
                for chunk, own in self.chunks.pieces(part, size):
                    checkpoint()
                    posteriors = [integrator.posterior(chunk, own) for integrator in integrators]
                    yield ChunkPosteriors(chunk, *_over_classes(posteriors, values, chunk), posteriors, own)
            if gradient is not None:
                for integrator in integrators:
                    integrator.finish_gradient()

    def _integrators(
        self, kernels: list[Kernel], values: Values, only: Bools | None, rough: bool
    ) -> Iterator[tuple[list[Integrator], Ints]]:
        """Yield an integrator for each class, with the columns that they serve: first those on grids."""
        rungs, population = self.plan.rungs, self.chunks.population
        left = np.ones(len(rungs), bool) if only is None else only.copy()
        for grids in self._shared_grids(values):
            pool = grids[0].frame.populations
            span = slice(self.spans[pool[0]].start, self.spans[pool[-1]].stop)
            wanted = left[span] & (rungs[span] == 0)
            if pool[-1] - pool[0] >= len(pool):
                wanted &= np.isin(population[span], pool)
            left[span] ^= wanted
            if len(columns := span.start + wanted.nonzero()[0]):
                # On one block of few dimensions, the finer rule checks the rounding too, and has none itself.
                costly = self.structure.unseen and not (self._finer and len(grids[0].frame.blocks) == 1)
                may_round = not self._frozen and bool(costly or self.structure.n_dimensions > 2)
                on = partial(Grid, may_round=may_round, rough=rough)
                yield [on(kernel, *grid[:2]) for kernel, grid in zip(kernels, grids, strict=True)], columns
        if len(columns := left.nonzero()[0]):
            self._move_to(values)
            for own in _runs(columns, population[columns]):
                for rung in np.bincount(rungs[own]).nonzero()[0].tolist():
                    centred = [self._centred(kernel, values, population[own[0]], rung) for kernel in kernels]
                    yield centred, own[rungs[own] == rung]

    def _move_to(self, values: Values) -> None:
        """Measure the way since centred nodes were last used."""
        n_columns, d = len(self.plan.rungs), self.structure.n_dimensions
        self._modes = self._modes or [Modes.unknown(n_columns, d) for _ in range(self.structure.n_classes)]
        numbers = np.concatenate([part.ravel() for part in values])
        self._distance += np.fmin(abs(numbers - self._numbers).max(), 1.0)
        self._numbers = numbers

    def _centred(self, kernel: Kernel, values: Values, population: int, rung: int) -> Integrator:
        c = kernel.latent_class
        gradient = None if kernel.gradient is None else normal_of(kernel.gradient, population, c)
        prior, rung = normal_of(values, population, c), rung + self._finer
        return Centred(
            kernel,
            prior,
            rung,
            self._modes[c],
            self._distance,
            gradient,
            share=self.tally.evaluated,
            smooth=self._frozen,
        )

    def _planner(self, values: Values) -> Planner:
        limits = np.maximum(GRID_PREFERENCE * self._centred_costs, self.plan.allowance)
        return Planner(
            self.structure, self.tally, self.probe, values, self.plan.fineness, limits, self._finer
        )

    def _shared_grids(self, values: Values) -> list[list[PlannedGrid]]:
        """Return each class's grid, for each set of populations that share one."""
        planner, gridless, found = self._planner(values), set(self.plan.gridless), []
        if self._held:
            return [planner.moved(grids) for grids in self._held]
        for candidates in self._neighbours:
            if gridless:
                candidates = np.array([each for each in candidates.tolist() if each not in gridless], np.intp)
            for pool, grids in planner.pools(candidates) if len(candidates) else ():
                if grids is None:
                    gridless.update(pool.tolist())
                else:
                    found.append(grids)
        if gridless != self.plan.gridless:
            # Until a refinement says otherwise they stay so, or the objective could jump back and forth.
            self.plan = replace(self.plan, gridless=frozenset(gridless))
        if self._frozen:
            self._held = found
        return found

    def plan_grids(self, values: Values, population: int) -> list[PlannedGrid] | None:
        """Return each class's cheapest grid for one population, unless centred nodes are much cheaper."""
        return next(self._planner(values).pools(np.array([population])))[1]


def _runs(columns: Ints, population: Ints) -> list[Ints]:
    """Cut columns where their population changes."""
    if population[0] == population[-1]:
        return [columns]
    return np.split(columns, np.flatnonzero(np.diff(population)) + 1)


def _over_classes(posteriors: list[Posterior], values: Values, chunk: Chunk) -> tuple[Floats, Floats]:
    """Return the persons' log-likelihoods, and their probabilities of the classes."""
    if len(posteriors) == 1:
        return posteriors[0].log_marginal, np.ones((1, len(chunk)))
    joint = np.array([posterior.log_marginal for posterior in posteriors])
    joint += np.log(values.class_shares).T.take(chunk.population, axis=1)
    peak = exponentiate(joint)
    total = joint.sum(axis=0)
    return peak + np.log(total), joint / total
