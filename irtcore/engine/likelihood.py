"""The marginal likelihood and its gradient, summed over populations, latent classes and persons."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import Centred, centred_cost
from irtcore.engine.chunks import Chunk, make_chunks
from irtcore.engine.flat_directions import level_flat_directions
from irtcore.engine.grid import Grid
from irtcore.engine.integration import Integrator, Normal, Posterior, exponentiate
from irtcore.engine.kernel import Kernel
from irtcore.engine.lattice import GridAxes, Lattice, make_frame, make_lattice
from irtcore.engine.parameters import Values
from irtcore.engine.probe import Probe, Tally, tally_data
from irtcore.engine.steepness import penalty
from irtcore.engine.structure import Observations, Structure

GRID_PREFERENCE = 1.5
"""A grid is the more accurate, so it may cost this many times what centred nodes would."""
_CHEAP_GRID = 2_000
"""A grid with fewer nodes is taken without looking further."""


class ChunkPosteriors(NamedTuple):
    """The posteriors of some persons."""

    population: int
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


class PlannedGrid(NamedTuple):
    frame: GridAxes
    lattice: Lattice
    cost: float


def normal_of(values: Values, population: int, latent_class: int) -> Normal:
    place = population, latent_class
    return Normal(values.means[place], values.roots[place], values.regression[population])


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
        self.spans = [slice(end - n, end) for end, n in zip(ends, self.tally.n_columns, strict=True)]
        """Each population's columns."""
        self.plan = Plan(np.zeros(ends[-1], np.intp), np.zeros(len(ends), np.intp), np.zeros(len(ends)))
        self._finer, self._frozen, self._centred_cost = 0, False, centred_cost(structure, 0)
        self._lattices: dict[tuple[int, int], Lattice] = {}
        self._centres: dict[int, Floats] = {}

    def fork(self, *, finer: int = 0, frozen: bool = False, plan: Plan | None = None) -> "Likelihood":
        """Return a copy with its own memory, under the same plan unless another is given.

        `finer` integrates everyone by so many steps more finely than the plan says. `frozen` keeps the first
        grids and centres nodes exactly, which makes the result smooth enough to be differenced.
        """
        fork = copy(self)
        fork._finer, fork._frozen, fork.plan = finer, frozen, plan or self.plan
        fork._lattices = {}
        fork._centres = {latent_class: centres.copy() for latent_class, centres in self._centres.items()}
        return fork

    def unmerged(self, observations: Observations) -> "Likelihood":
        """Return the likelihood of the same observations under the same plan, with a column for everyone."""
        apart = Likelihood(self.structure, observations, self.probe.free, merge=False)
        rungs = np.empty_like(apart.plan.rungs)
        rungs[apart.chunks.column] = self.plan.rungs[self.chunks.column]
        growth = np.divide(apart.tally.n_columns, np.maximum(self.tally.n_columns, 1))
        apart.plan = replace(self.plan, rungs=rungs, allowance=self.plan.allowance * growth)
        return apart

    def under(self, structure: Structure, free: Floats) -> "Likelihood":
        """Return a fork for a structure that differs only in the values of its fixed numbers."""
        fork = self.fork()
        fork.structure = structure
        fork.probe_again(free)
        return fork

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

    def value_and_gradient(self, free: Floats) -> tuple[float, Floats]:
        """Return the objective: the log-likelihood, any prior of guessing, and the limit of steepness."""
        mapping = self.structure.parameters
        values, gradient = mapping.values(free), mapping.zeros()
        if not self.structure.is_ordered(values):
            return -np.inf, np.zeros_like(free)
        total = penalty(self.structure, values, gradient)
        if self.structure.guessing_prior:
            total += self.structure.guessing_prior.log_density(values, gradient)
        for visit in self.visits(values, gradient):
            total += float(visit.chunk.weights @ visit.loglik)
            weights = visit.class_probabilities * visit.chunk.weights
            gradient.class_logits[visit.population] += weights.sum(axis=1)
            for posterior, class_weights in zip(visit.posteriors, weights, strict=True):
                posterior.add_gradient(class_weights)
        if self.structure.n_classes > 1:
            gradient.class_logits[:] -= self.tally.weights[:, None] * values.class_shares
        level_flat_directions(self.structure, values, gradient, self.tally.weights)
        return total, mapping.pull_back(free, gradient)

    def visits(
        self, values: Values, gradient: Values | None = None, *, only: Bools | None = None
    ) -> Iterator[ChunkPosteriors]:
        """Yield the posteriors of all persons, or of the columns marked in `only`, in no fixed order."""
        kernels = [Kernel(self.structure, values, c, gradient) for c in range(self.structure.n_classes)]
        for population, span in enumerate(self.spans):
            rungs = self.plan.rungs[span] if only is None else np.where(only[span], self.plan.rungs[span], -1)
            for rung in np.bincount(rungs + 1)[1:].nonzero()[0].tolist():
                integrators = self._integrators(kernels, values, population, rung)
                size = min(each.n_persons_at_once for each in integrators)
                chunks = self.chunks.by_population[population]
                for chunk, columns in _pieces(chunks, rungs == rung, span.start, size):
                    checkpoint()
                    posteriors = [integrator.posterior(chunk, columns) for integrator in integrators]
                    mixed = _over_classes(posteriors, values, population)
                    yield ChunkPosteriors(population, chunk, *mixed, posteriors, columns)
                if gradient is not None:
                    for integrator in integrators:
                        integrator.finish_gradient()

    def _integrators(
        self, kernels: list[Kernel], values: Values, population: int, rung: int
    ) -> list[Integrator]:
        grids = None
        if rung == 0 and population not in self.plan.gridless:
            grids = self.plan_grids(values, population)
            if grids is None:
                # Until a refinement says otherwise it stays so, or the objective could jump back and forth.
                self.plan = replace(self.plan, gridless=self.plan.gridless | {population})
        integrators: list[Integrator] = []
        # On one block of few dimensions, the finer rule checks the rounding too, and has none itself.
        on_pairs = grids is not None and len(grids[0].frame.blocks) > 1
        may_round = not self._frozen and (not self._finer or self.structure.n_dimensions > 2 or on_pairs)
        for c, kernel in enumerate(kernels):
            prior = normal_of(values, population, c)
            gradient = None if kernel.gradient is None else normal_of(kernel.gradient, population, c)
            if grids is not None:
                frame, lattice, _ = grids[c]
                integrators.append(Grid(kernel, prior, frame, lattice, gradient, may_round=may_round))
                continue
            centres = self._centres.setdefault(c, np.zeros((len(prior.mean), len(self.plan.rungs))))
            integrators.append(
                Centred(kernel, prior, rung + self._finer, centres, gradient, smooth=self._frozen)
            )
        return integrators

    def plan_grids(self, values: Values, population: int) -> list[PlannedGrid] | None:
        """Return each class's cheapest grid, unless person-centred nodes are much cheaper."""
        grids = []
        for latent_class in range(self.structure.n_classes):
            grid = self._plan_grid(normal_of(values, population, latent_class), (population, latent_class))
            if grid is None:
                return None
            grids.append(grid)
        return grids

    def _plan_grid(self, prior: Normal, place: tuple[int, int]) -> PlannedGrid | None:
        structure, tally, population = self.structure, self.tally, place[0]
        information = self.probe.peak_information[population]
        if held := self._lattices.get(place):
            return PlannedGrid(make_frame(prior, information, held.blocks), held, 0.0)

        def lattice_on(frame: GridAxes, finer: int) -> Lattice | None:
            fineness, covariates = int(self.plan.fineness[population]) + finer, tally.covariates[population]
            return make_lattice(frame, prior, information, self.probe.steps, covariates, fineness)

        d, cut, n_columns = structure.n_dimensions, structure.split, tally.n_columns[population]
        least = max(GRID_PREFERENCE * n_columns * self._centred_cost, self.plan.allowance[population])
        best, n_unseen = None, len(structure.unseen.items) if structure.unseen else 0
        for blocks in [(slice(0, cut), slice(cut, d))] * bool(cut) + [(slice(0, d),)]:
            frame = make_frame(prior, information, blocks)
            if (lattice := lattice_on(frame, 0)) is None:
                continue
            cost = lattice.cost(n_columns, tally.n_counted[population], structure.possible.size, n_unseen)
            if prod(lattice.sizes) < _CHEAP_GRID and (best is None or cost < least):
                best = PlannedGrid(frame, lattice, cost)
                break
            if cost < least:
                best, least = PlannedGrid(frame, lattice, cost), cost
        if best is not None and self._finer:
            best = best._replace(lattice=lattice_on(best.frame, self._finer) or best.lattice)
        if best is not None and self._frozen:
            self._lattices[place] = best.lattice
        return best


def _over_classes(posteriors: list[Posterior], values: Values, population: int) -> tuple[Floats, Floats]:
    """Return the persons' log-likelihoods, and their probabilities of the classes."""
    if len(posteriors) == 1:
        return posteriors[0].log_marginal, np.ones((1, len(posteriors[0].log_marginal)))
    joint = np.array([posterior.log_marginal for posterior in posteriors])
    joint += np.log(values.class_shares[population])[:, None]
    peak = exponentiate(joint)
    total = joint.sum(axis=0)
    return peak + np.log(total), joint / total


def _pieces(chunks: tuple[Chunk, ...], wanted: Bools, first: int, size: int) -> Iterator[tuple[Chunk, Ints]]:
    """Cut the wanted persons into even pieces of at most `size`, each with its columns from `first` on."""
    offset = 0
    for chunk in chunks:
        (places,) = wanted[offset : offset + len(chunk)].nonzero()
        count = -(-len(places) // size)
        for piece in range(count):
            part = slice(piece * len(places) // count, (piece + 1) * len(places) // count)
            persons = part if len(places) == len(chunk) else places[part]
            yield chunk.piece(persons), first + offset + places[part]
        offset += len(chunk)
