"""The marginal likelihood and its gradient, summed over populations, latent classes and persons."""

from collections.abc import Iterator
from copy import copy
from math import prod
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import Centred, centred_cost
from irtcore.engine.chunks import Chunk, make_chunks
from irtcore.engine.flat_directions import level_flat_directions
from irtcore.engine.grid import Grid
from irtcore.engine.integration import Integrator, Normal, Posterior, exponentiate
from irtcore.engine.kernel import Kernel
from irtcore.engine.lattice import FINE, FITTING, GridAxes, Lattice, make_frame, make_lattice
from irtcore.engine.parameters import Values
from irtcore.engine.probe import Probe, Tally, tally_data
from irtcore.engine.rules import fine_rule, fitting_rule
from irtcore.engine.steepness import penalty
from irtcore.engine.structure import Observations, Structure

_GRID_PREFERENCE = 1.5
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
        self._fine, self._frozen = False, False
        self._lattices: dict[tuple[int, int], Lattice] = {}
        self._centres: dict[tuple[int, int], Floats] = {}

    def fork(self, *, fine: bool = False, frozen: bool = False) -> "Likelihood":
        """Return a copy with its own memory.

        `fine` integrates more finely than fitting needs. `frozen` keeps the first grids and centres nodes
        exactly, which makes the result smooth enough to be differenced.
        """
        fork = copy(self)
        fork._fine, fork._frozen = fine, frozen
        fork._lattices = {}
        fork._centres = {place: centres.copy() for place, centres in self._centres.items()}
        return fork

    def probe_again(self, free: Floats) -> None:
        """Measure anew the information by which grids are spaced."""
        self.probe = Probe(self.structure, self.tally, free)

    def value(self, free: Floats) -> float:
        visits = self.visits(self.structure.parameters.values(free))
        return float(sum(visit.chunk.weights @ visit.loglik for visit in visits))

    def person_values(self, free: Floats) -> Floats:
        """Return each person's log-likelihood, which is right only if persons were not merged."""
        visits = self.visits(self.structure.parameters.values(free))
        return np.concatenate([visit.loglik for visit in visits])[self.chunks.column]

    def value_and_gradient(self, free: Floats) -> tuple[float, Floats]:
        """Return the objective, which is the log-likelihood unless an item is past the limit of steepness."""
        mapping = self.structure.parameters
        values, gradient = mapping.values(free), mapping.zeros()
        total = penalty(self.structure, values, gradient)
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

    def visits(self, values: Values, gradient: Values | None = None) -> Iterator[ChunkPosteriors]:
        """Yield the posteriors of all persons, in the order of `chunks.column`."""
        kernels = [Kernel(self.structure, values, c, gradient) for c in range(self.structure.n_classes)]
        for population, chunks in enumerate(self.chunks.by_population):
            if not chunks:
                continue
            integrators = [self._integrator(kernel, values, population) for kernel in kernels]
            for chunk, columns in _pieces(chunks, min(each.n_persons_at_once for each in integrators)):
                checkpoint()
                posteriors = [integrator.posterior(chunk, columns) for integrator in integrators]
                if len(posteriors) == 1:
                    yield ChunkPosteriors(
                        population, chunk, posteriors[0].log_marginal, np.ones((1, len(chunk))), posteriors
                    )
                    continue
                joint = np.array([posterior.log_marginal for posterior in posteriors])
                joint += np.log(values.class_shares[population])[:, None]
                peak = exponentiate(joint)
                total = joint.sum(axis=0)
                yield ChunkPosteriors(population, chunk, peak + np.log(total), joint / total, posteriors)
            if gradient is not None:
                for integrator in integrators:
                    integrator.finish_gradient()

    def _integrator(self, kernel: Kernel, values: Values, population: int) -> Integrator:
        place = population, kernel.latent_class
        prior = normal_of(values, *place)
        gradient = None if kernel.gradient is None else normal_of(kernel.gradient, *place)
        # Once nodes are centred they stay so, or the objective could jump back and forth.
        if place not in self._centres and (grid := self._plan_grid(prior, place)):
            return Grid(kernel, prior, *grid, gradient)
        d = self.structure.n_dimensions
        centres = self._centres.setdefault(place, np.zeros((d, self.tally.n_columns[population])))
        rule = fine_rule(d) if self._fine else fitting_rule(d, self.structure.n_items)
        return Centred(kernel, prior, rule, centres, 1e-4 if self._frozen else 0.1, gradient)

    def _plan_grid(self, prior: Normal, place: tuple[int, int]) -> tuple[GridAxes, Lattice] | None:
        """Return the cheapest grid, unless person-centred nodes are much cheaper."""
        structure, tally, population = self.structure, self.tally, place[0]
        information = self.probe.peak_information[population]
        if self._frozen and place in self._lattices:
            return make_frame(prior, information, self._lattices[place].blocks), self._lattices[place]

        d, cut, n_columns = structure.n_dimensions, structure.split, tally.n_columns[population]
        fineness, steps, covariates = (
            FINE if self._fine else FITTING,
            self.probe.steps,
            tally.covariates[population],
        )
        n_nodes = len(fitting_rule(d, structure.n_items).log_weights) * (10 if self._fine else 1)
        least_cost = _GRID_PREFERENCE * centred_cost(structure, n_columns, n_nodes)
        best = None
        for blocks in [(slice(0, cut), slice(cut, d))] * bool(cut) + [(slice(0, d),)]:
            frame = make_frame(prior, information, blocks)
            lattice = make_lattice(frame, prior, information, steps, covariates, fineness)
            if lattice is None:
                continue
            if prod(lattice.sizes) < _CHEAP_GRID:
                best = frame, lattice
                break
            cost = lattice.cost(n_columns, tally.n_counted[population], structure.possible.size)
            if cost < least_cost:
                best, least_cost = (frame, lattice), cost
        if best is not None:
            self._lattices[place] = best[1]
        return best


def _pieces(chunks: tuple[Chunk, ...], size: int) -> Iterator[tuple[Chunk, slice]]:
    """Cut chunks into even pieces of at most `size` persons, each with its place among them all."""
    offset = 0
    for chunk in chunks:
        count = -(-len(chunk) // size)
        for piece in range(count):
            start, stop = piece * len(chunk) // count, (piece + 1) * len(chunk) // count
            yield chunk[start:stop], slice(offset + start, offset + stop)
        offset += len(chunk)
