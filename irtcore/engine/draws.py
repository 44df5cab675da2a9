"""Draws from each person's posterior.

Along a grid's axis, a node is drawn by its mass and a triangular offset of up to one spacing h is added. The
offset would add h²/6 to the variance, so the masses are first sharpened by 1 − δ²/12 + δ⁴/90, where δ² takes
second differences. The density is then the linear spline that has the posterior's first five moments
(quasi-interpolation, de Boor 1990). A block of several dimensions would need too many nodes, so there, and
for persons who are off the grid, a draw is the end of a Metropolis–Hastings chain.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.centred import numbers_per_point
from irtcore.engine.chunks import Chunk
from irtcore.engine.grid import Grid, GridPosterior
from irtcore.engine.integration import Normal, exponentiate, normal_of
from irtcore.engine.kernel import Kernel
from irtcore.engine.lattice import Lattice
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.parameters import Values
from irtcore.engine.persons import Persons, find_mode
from irtcore.engine.threads import numerics

_NUMBERS_AT_ONCE = 400_000
_PROPOSAL_DEGREES = 8


@numerics
def posterior_draws(
    likelihood: Likelihood, values: Values, classes: Ints, rngs: Sequence[np.random.Generator]
) -> Floats:
    """Draw z in `classes` (draw, person), each draw by its own generator: (draw, person, dimension)."""
    structure, column = likelihood.structure, likelihood.chunks.column
    kernels = [Kernel(structure, values, c, None) for c in range(structure.n_classes)]
    draws = np.empty((*classes.shape, structure.n_dimensions))
    order = np.argsort(column, kind="stable")
    ordered = column[order]
    for population, span in enumerate(likelihood.spans):
        if span.start == span.stop:
            continue
        grids, offset = _grids(likelihood, kernels, values, population), span.start
        for chunk in likelihood.chunks.by_population[population]:
            checkpoint()
            inside = slice(*ordered.searchsorted([offset, offset + len(chunk)]))
            persons, places = order[inside], ordered[inside] - offset
            off_grid = (likelihood.plan.rungs[ordered[inside]] > 0) | (not grids)
            for latent_class, kernel in enumerate(kernels):
                if not off_grid.all():
                    found = _from_grid(grids[latent_class], chunk.piece(slice(0, len(chunk))), places, rngs)
                    if latent_class:
                        found = np.where(classes[:, persons, None] == latent_class, found, draws[:, persons])
                    draws[:, persons] = found
                if off_grid.any():
                    prior = normal_of(values, population, latent_class)
                    for draw, rng, drawn in zip(draws, rngs, classes[:, persons], strict=True):
                        if (own := off_grid & (drawn == latent_class)).any():
                            draw[persons[own]] = _from_chains(kernel, prior, chunk, places[own], rng)
            offset += len(chunk)
    return draws


def _grids(likelihood: Likelihood, kernels: list[Kernel], values: Values, population: int) -> list[Grid]:
    """Return each class's grid at half the checked spacing, if each of its blocks is one dimension."""
    structure = likelihood.structure
    n_blocks = 2 if structure.split and structure.unseen is None else 1
    if population in likelihood.plan.gridless or structure.n_dimensions > n_blocks:
        return []
    plans = likelihood.plan_grids(values, population)
    if plans is None or any(len(plan.frame.blocks) < structure.n_dimensions for plan in plans):
        return []
    grids = []
    for kernel, (frame, lattice, _) in zip(kernels, plans, strict=True):
        steps = [range(2 * each.start, 2 * each.stop - 1) for each in lattice.steps]
        halved = Lattice(lattice.blocks, [h / 2 for h in lattice.spacing], steps)
        grids.append(Grid(kernel, frame, halved, may_round=True))
    return grids


def _from_grid(grid: Grid, chunk: Chunk, places: Ints, rngs: Sequence[np.random.Generator]) -> Floats:
    """Draw the first dimension from its margin, and any second one given the first."""
    posterior, first = GridPosterior(grid, chunk), grid.spans[0]
    uniforms = np.empty((len(rngs), len(grid.spans), 3, len(places)))
    for rng, own in zip(rngs, uniforms, strict=True):
        rng.random(out=own)
    v = np.empty((len(rngs), len(places), len(grid.spans)))
    v[..., 0] = _along_axis(grid.nodes[0, first], posterior.margin, places, uniforms[:, 0].swapaxes(0, 1))
    if len(grid.spans) > 1:
        nodes, precision = grid.nodes[1, grid.spans[1]], grid.frame.precisions[0]
        logs = np.log(posterior.second_factor) - 0.5 * precision[1, 1] * nodes[:, None] ** 2
        logs, tilts = (np.asarray(each, np.float32) for each in (logs, precision[0, 1] * nodes[:, None]))
        logs = logs.take(places, axis=1)
        for draw, own in zip(v, uniforms[:, 1], strict=True):
            mass = logs - tilts * np.asarray(draw[:, 0], np.float32)
            exponentiate(mass)
            draw[:, 1] = _along_axis(nodes, mass, np.arange(len(places)), own)
    return v * grid.frame.axes.diagonal() + grid.frame.origin


@lru_cache(16)
def _summing(n_nodes: int) -> Floats:
    """Return the matrix that sharpens masses and sums them up to each node. It keeps their total."""
    steps = np.diff(np.eye(n_nodes), axis=0)
    second = -steps.T @ steps
    return np.cumsum(np.eye(n_nodes) - second / 12 + second @ second / 90, axis=0).astype(np.float32)


def _along_axis(nodes: Floats, mass: Floats, places: Ints, uniforms: Floats) -> Floats:
    """`mass` (node, column) need not sum to 1, and `uniforms` is (3, ..., place)."""
    n_nodes, n_columns = mass.shape
    cumulative = (_summing(n_nodes) @ mass).ravel()
    # Bisection, for all draws at once, for the first node whose cumulative mass reaches the level.
    level, remaining = np.asarray(uniforms[0] * cumulative[-n_columns:][places], np.float32), n_nodes
    at = np.zeros(level.shape, np.intp) + places
    while remaining > 1:
        half = remaining // 2
        at += (cumulative[(half - 1) * n_columns :].take(at) < level) * (half * n_columns)
        remaining -= half
    return nodes[0] + (nodes[1] - nodes[0]) * (at // n_columns + uniforms[1] - uniforms[2])


def _from_chains(
    kernel: Kernel, prior: Normal, chunk: Chunk, places: Ints, rng: np.random.Generator
) -> Floats:
    # Fewer proposals are accepted in more dimensions; in one, nine in ten.
    length = 4 + 3 * kernel.structure.n_dimensions
    size = max(8, _NUMBERS_AT_ONCE // (length * numbers_per_point(kernel.structure)))
    pieces = (chunk[places[start : start + size]] for start in range(0, len(places), size))
    return np.vstack(
        [_chain_ends(Persons(kernel, piece, only_given=True), prior, length, rng) for piece in pieces]
    )


def _chain_ends(answers: Persons, prior: Normal, length: int, rng: np.random.Generator) -> Floats:
    """The proposals are t-distributed around the mode."""
    d, n = len(prior.mean), len(answers.chunk)
    mode = find_mode(answers, prior, np.zeros((d, n)), 0.1)
    proposals = rng.standard_normal((d, length, n))
    proposals /= np.sqrt(rng.chisquare(_PROPOSAL_DEGREES, (length, n)) / _PROPOSAL_DEGREES)
    u = mode.centre[:, None] + np.einsum("nde,eqn->dqn", mode.spread, proposals)
    z = prior.means(answers.chunk)[:, None] + np.tensordot(prior.root, u, 1)
    features = answers.kernel.structure.features(z)
    log_ratio = answers.loglik(features, answers.costs(features)) - 0.5 * (u**2).sum(axis=0)
    log_ratio += (_PROPOSAL_DEGREES + d) / 2 * np.log1p((proposals**2).sum(axis=0) / _PROPOSAL_DEGREES)
    state, everyone = np.zeros(n, np.intp), np.arange(n)
    for step, barrier in enumerate(-rng.exponential(size=(length, n))):
        state[log_ratio[step] - log_ratio[state, everyone] > barrier] = step
    return z[:, state, everyone].T
