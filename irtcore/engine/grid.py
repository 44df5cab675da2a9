"""Integration on a grid that the persons of one or more populations share.

With one block, a person's likelihood is Σ_q A[q] · prior[q]. With two blocks of dimensions that share no
item, it is Σ_qr A[q] · coupling[q, r] · B[r], and no array of persons × pairs of nodes is ever made. Persons
with unseen answers are the exception: see `unseen_pairs.py`.

Only the prior or the coupling differs between populations. Covariates that shift a person's mean by m
multiply the density by exp(vᵀ · precision · m), which goes into A and B.
"""

from collections.abc import Callable
from math import prod
from typing import cast

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.chunks import Chunk, Counted
from irtcore.engine.integration import Support, distinct, exponentiate
from irtcore.engine.kernel import Kernel, Normalisers
from irtcore.engine.lattice import GridAxes, Lattice
from irtcore.engine.structure import FamilyRun
from irtcore.engine.unseen_pairs import PairPosterior, UnseenPairs

_CACHED_NUMBERS = 100_000
_NEGLIGIBLE_MASS = 1e-6
"""Leaving out lighter nodes changes a posterior variance by about one part in 10,000."""
_MOST_NUMBERS = 4_000_000
_CACHED_PAIRS = 4_000_000
_MANY_NODES = 2_000
_MOST_ROUNDED_PRECISION = 1e4
"""Of z under the prior. Nearer to a variance of 0, the gradient by the prior magnifies rounding too much."""
_LEAST_ROUNDED_COUPLING = 1e-17


class Grid:
    def __init__(
        self,
        kernel: Kernel,
        frame: GridAxes,
        lattice: Lattice,
        *,
        may_round: bool = False,
        rough: bool = False,
    ) -> None:
        """With `may_round`, the largest arrays have single precision, which errs far less than the grid.

        With `rough` the others have too. Neither holds for a prior that is nearly singular.
        """
        self.kernel, self.frame = kernel, frame
        if may_round or rough:
            regular = (frame.inverse.T @ frame.precisions @ frame.inverse).max() < _MOST_ROUNDED_PRECISION
            may_round, rough = may_round and regular, rough and regular
        blocks, sizes = lattice.nodes(), lattice.sizes
        self.spans = [slice(0, sizes[0]), slice(sizes[0], None)][: len(sizes)]
        structure, light = kernel.structure, np.float32 if may_round else np.float64
        on_pairs = structure.unseen is not None and len(sizes) > 1
        width, cached = (prod(sizes), _CACHED_PAIRS) if on_pairs else (max(sizes), _CACHED_NUMBERS)
        self.n_persons_at_once = max(min(64, _MOST_NUMBERS // width + 1), cached // width)
        single = (may_round and len(sizes) == 1) or (rough and not on_pairs)
        self.dtype: type[np.floating] = np.float32 if single else np.float64
        """Of the arrays over nodes and persons."""

        # The blocks' nodes lie end to end, each with the other block's coordinates at 0.
        self.nodes = np.zeros((len(frame.axes), sum(sizes)))
        self.features = np.zeros_like(self.nodes)
        for block, span, nodes in zip(frame.blocks, self.spans, blocks, strict=True):
            self.nodes[block, span] = nodes
        features = structure.features(frame.points(self.nodes))
        for block, span in zip(frame.blocks, self.spans, strict=True):
            self.features[block, span] = features[block, span]
        one_by_one = (FamilyRun(slice(0, structure.n_items), 1),) if structure.structured.any() else ()
        in_families = len(sizes) == 1 and sizes[0] > _MANY_NODES
        self.costs = Normalisers(
            kernel, self.features, structure.batches if in_families else one_by_one, seen_only=on_pairs
        )

        pulls = np.matvec(frame.precisions, frame.centres)
        log_density = np.vecdot(pulls[:, None] - 0.5 * self.nodes.T @ frame.precisions, self.nodes.T)
        peaks = 0.5 * np.vecdot(pulls, frame.centres)[:, None]
        if len(blocks) == 1:
            self.coupling, self.applies = None, 1.0
            log_density -= peaks
            self.log_prior = log_density - np.log(np.exp(log_density).sum(axis=1, keepdims=True))
            """(population, node)"""
        else:
            first, second = self.spans
            logs = self.nodes[:, first].T @ -frame.precisions @ self.nodes[:, second]
            logs += (log_density[:, first] - peaks)[..., None]
            logs += log_density[:, None, second]
            self.coupling = np.exp(logs.clip(-250.0, 1.0, out=logs), out=logs)
            """(population, node of the first block, node of the second)"""
            self.coupling /= self.coupling.sum(axis=(1, 2), keepdims=True)
            if single:
                self.coupling = np.asarray(self.coupling + _LEAST_ROUNDED_COUPLING, np.float32)
            self.applies = structure.rows_past_split[:, None] == (np.arange(sum(sizes)) >= sizes[0])
        self.table: Floats = np.asarray(self.costs.table * self.applies, self.dtype)
        self.unseen = None
        if on_pairs and self.coupling is not None:
            self.unseen = UnseenPairs(kernel, self.features, self.costs.table, self.coupling, light)
        self.totals: dict[Callable[[Floats], Floats], Floats] = {}
        """The values at the nodes of each function given to `total_moments`."""

        # Gathered over the posteriors, for the gradient.
        self.counts = np.zeros(self.table.shape)
        self.prior_counts = np.zeros((len(frame.populations), *sizes))
        """The weight of each population's posteriors on the nodes; on their pairs, without the coupling."""
        n_populations, d, n_covariates = frame.priors.regression.shape
        self.shift_sums = np.zeros((n_populations, 2 * d, n_covariates + 1))
        """With m a person's shift and c their population's centre: Σ weight · (E[v] − c − m, m) (x, 1)ᵀ."""

    @cached_property
    def powers(self) -> Floats:
        """(term, node): v, and then v vᵀ."""
        squares = (self.nodes[:, None] * self.nodes).reshape(len(self.nodes) ** 2, -1)
        return np.vstack([self.nodes, squares], dtype=self.dtype)

    def posterior(self, chunk: Chunk, columns: Ints) -> "GridPosterior":
        return GridPosterior(self, chunk)

    def finish_gradient(self) -> None:
        """The gradient by the prior compares the posterior's moments of v with those of the grid's prior."""
        frame, gradient, nodes, d = self.frame, self.kernel.gradient, self.nodes, len(self.nodes)
        assert gradient is not None
        excess = self.prior_counts
        if self.coupling is None:
            excess -= excess.sum(axis=1, keepdims=True) * np.exp(self.log_prior)
            margins, squares = excess, np.zeros_like(frame.precisions)
        else:
            excess *= self.coupling
            if self.unseen is not None:
                excess += self.unseen.finish_gradient(self.counts)
            excess -= excess.sum(axis=(1, 2), keepdims=True) * self.coupling
            margins = np.concatenate([excess.sum(axis=2), excess.sum(axis=1)], axis=1)
            across = nodes[:, self.spans[0]] @ excess @ nodes[:, self.spans[1]].T
            squares = across + across.mT
        self.costs.pull(self.counts * self.applies)
        self.costs.add_gradient(np.ones(nodes.shape[1]))

        means = margins @ nodes.T
        moved = means[:, :, None] * frame.centres[:, None]
        squares = squares + (nodes * margins[:, None]) @ nodes.T - moved - moved.mT
        to_z, place = frame.inverse.T @ frame.precisions, (frame.populations, self.kernel.latent_class)
        if frame.priors.regression.size:
            residuals, shifts = self.shift_sums[:, :d, :-1], self.shift_sums[:, d:]
            slopes = frame.inverse @ frame.priors.regression
            squares -= (residuals + shifts[..., :-1]) @ slopes.mT + slopes @ residuals.mT
            means -= shifts[..., -1]
            gradient.regression[frame.populations] += to_z @ residuals
        gradient.means[place] += np.matvec(to_z, means)
        gradient.roots[place] += (to_z @ squares) @ (to_z.mT @ frame.priors.root)


class GridPosterior:
    def __init__(self, grid: Grid, chunk: Chunk) -> None:
        self._grid, self._chunk, self._floats = grid, chunk, chunk.as_floats(grid.dtype)
        statistics, self.log_marginal = grid.kernel.statistics(self._floats)
        self._own, self._members = grid.frame.populations.searchsorted(chunk.populations), chunk.members
        """The places of the chunk's populations among the grid's."""
        self._runs = list(zip(self._own.tolist(), chunk.runs, strict=True))
        self._always = np.flatnonzero(chunk.always)
        common = -grid.table[self._always].sum(axis=0)
        if grid.coupling is None:
            by_node, by_person = (
                [grid.features, grid.log_prior[self._own] + common],
                [statistics, self._members],
            )
        else:
            by_node, by_person = [grid.features, common], [statistics, np.ones(len(chunk))]
        self._shifts = None
        if len(chunk.covariates):
            frame, (self._shifts, tilt) = grid.frame, np.empty((2, *statistics.shape))
            for own, run in self._runs:
                self._shifts[:, run] = frame.inverse @ frame.priors.regression[own] @ chunk.covariates[:, run]
                tilt[:, run] = frame.precisions[own] @ self._shifts[:, run]
            by_node.append(grid.nodes)
            by_person.append(tilt)
            self._centres = frame.centres[self._own].T @ self._members
            self.log_marginal -= (tilt * (self._centres + 0.5 * self._shifts)).sum(axis=0)
        logs = np.vstack(by_node, dtype=grid.dtype).T @ np.vstack(by_person, dtype=grid.dtype)
        # On a single block, both sides of a split structure count at every node.
        self._counted: list[tuple[Ints, Floats, slice]] = [
            (rows, cast("Floats", mask), grid.spans[side % len(grid.spans)])
            for side, (rows, mask) in enumerate(self._floats.counted[: 2 if grid.unseen else None])
            if len(rows)
        ]
        for rows, mask, span in self._counted:
            logs[span] -= grid.table[rows, span].T @ mask
        self._pairs = None
        if grid.unseen is not None and chunk.counted[2].mask.sum():
            self._pairs = PairPosterior(
                grid.unseen, chunk.counted[2], Counted(self._own, self._members), logs
            )
        peak = exponentiate(logs[grid.spans[0]])

        self._likelihoods = self._mass = logs
        """The posterior at each node, up to `_total`; with two blocks, its two margins."""
        if grid.coupling is not None:
            first, second = grid.spans
            peak += exponentiate(logs[second])
            self._mass = np.empty_like(logs)
            for own, run in self._runs:
                np.matmul(grid.coupling[own], logs[second, run], out=self._mass[first, run])
                np.matmul(grid.coupling[own].T, logs[first, run], out=self._mass[second, run])
            self._mass *= logs
        if pairs := self._pairs:
            self._mass[:, pairs.persons], peak[pairs.persons] = pairs.margins(), pairs.peak
            logs[grid.spans[0], pairs.persons] = 0  # So they add nothing to the sums over the coupling.
        margin = self._mass[grid.spans[0]]
        self._total = np.asarray(np.ones(len(margin), grid.dtype) @ margin, float)
        self.log_marginal += np.log(self._total) + peak

    @property
    def margin(self) -> Floats:
        """(node, person): the posterior of the first block, up to a factor."""
        return self._mass[self._grid.spans[0]]

    @property
    def second_factor(self) -> Floats:
        """(node, person): B."""
        return self._likelihoods[self._grid.spans[1]]

    def add_gradient(self, weights: Floats) -> None:
        grid, chunk, mass = self._grid, self._chunk, self._mass
        scale = np.asarray(weights / self._total, grid.dtype)
        if self._pairs:
            self._pairs.add_gradient(scale)
        if grid.coupling is None:
            by_population = np.asarray(self._members * scale, grid.dtype) @ mass.T
            grid.prior_counts[self._own] += by_population
            node_totals = by_population.sum(axis=0)
        else:
            first, second = (self._likelihoods[span] for span in grid.spans)
            first *= scale
            for own, run in self._runs:
                grid.prior_counts[own] += first[:, run] @ second[:, run].T
            node_totals = mass @ scale
        grid.counts[self._always] += node_totals
        grid.kernel.add_scored(self._floats, (np.asarray(grid.features, grid.dtype) @ mass) * scale, weights)
        if self._shifts is not None:
            residuals = (grid.nodes @ mass) * scale - (self._centres + self._shifts) * weights
            terms = np.vstack([residuals, self._shifts * weights])
            predictors = np.vstack([chunk.covariates, np.ones(len(chunk))])
            for own, run in self._runs:
                grid.shift_sums[own] += terms[:, run] @ predictors[:, run].T
        for span in grid.spans:
            if masks := [(rows, mask) for rows, mask, where in self._counted if where is span]:
                mass[span] *= scale
                for rows, mask in masks:
                    grid.counts[rows, span] += mask @ mass[span].T

    def support(self) -> Support:
        grid, first = self._grid, self._grid.spans[0]
        margin = (self._mass[first] / self._total).T
        person, point = np.nonzero(margin > _NEGLIGIBLE_MASS)
        mass, nodes, in_blocks = margin[person, point], grid.nodes, None
        if grid.coupling is not None:
            second = grid.spans[1]
            pairs = grid.coupling[np.repeat(self._own, np.diff(self._chunk.cuts))[person], point]
            pairs *= self._likelihoods[second].T[person]
            pairs *= (self._likelihoods[point, person] / self._total[person])[:, None]
            if self._pairs:
                own = np.isin(person, self._pairs.persons)
                place = self._pairs.persons.searchsorted(person[own])
                pairs[own] = self._pairs.mass()[place, point[own]] / self._total[person[own], None]
            row, other = np.nonzero(pairs > _NEGLIGIBLE_MASS)
            person, mass = person[row], pairs[row, other]
            used, point = distinct(point[row] * pairs.shape[1] + other)
            in_blocks = np.array(np.divmod(used, pairs.shape[1]))
            nodes = nodes[:, in_blocks[0]] + nodes[:, second][:, in_blocks[1]]
        mass /= np.bincount(person, mass)[person]
        starts = np.searchsorted(person, np.arange(len(margin) + 1))
        return Support(grid.frame.points(nodes), point, mass, starts, in_blocks)

    def margins(self) -> list[Support]:
        grid, margins = self._grid, []
        if grid.unseen:
            return [self.support()]
        for span in grid.spans:
            mass = (self._mass[span] / self._total).T
            starts = np.arange(0, mass.size + 1, mass.shape[1])
            points = grid.frame.points(grid.nodes[:, span])
            margins.append(
                Support(points, np.tile(np.arange(mass.shape[1]), len(mass)), mass.ravel(), starts)
            )
        return margins

    def moments(self) -> tuple[Floats, Floats]:
        grid, nodes = self._grid, self._grid.nodes
        sums, d = grid.powers @ self._mass, len(nodes)
        means, squares = sums[:d] / self._total, sums[d:].reshape(d, d, -1)
        if grid.coupling is not None:
            (first, second), (leading, trailing) = grid.spans, grid.frame.blocks
            for axis in range(leading.stop):
                across = self._across(nodes[axis, first], nodes[trailing, second])
                squares[axis, trailing] = squares[trailing, axis] = across
        covariances = squares / self._total - means[:, None] * means
        axes = grid.frame.axes
        rotated = axes @ (axes @ covariances.reshape(len(axes), -1)).reshape(covariances.shape)
        return grid.frame.points(means), rotated

    def total_moments(self, total: Callable[[Floats], Floats]) -> Floats:
        """Two blocks share no item, so T at a pair of nodes is the sum of one part from each."""
        grid = self._grid
        if total not in grid.totals:
            grid.totals[total] = total(grid.frame.points(grid.nodes))
            if grid.coupling is not None:
                grid.totals[total][grid.spans[1]] -= total(grid.frame.origin[:, None])
        parts = grid.totals[total]
        moments = np.array([parts, parts**2]) @ self._mass
        if grid.coupling is not None and abs(parts[grid.spans[1]]).max() > 1e-9:
            moments[1] += 2 * self._across(*(parts[span] for span in grid.spans))
        return moments / self._total

    def _across(self, first: Floats, second: Floats) -> Floats:
        """Return Σ first[q] · second[..., r] over the posterior on two blocks, up to `_total`."""
        grid = self._grid
        assert grid.coupling is not None
        one, other = (self._likelihoods[span] for span in grid.spans)
        summed = np.empty_like(other)
        for own, run in self._runs:
            np.matmul(grid.coupling[own].T * first, one[:, run], out=summed[:, run])
        summed *= other
        across = second @ summed
        if self._pairs:
            across[..., self._pairs.persons] = self._pairs.across(first, second)
        return across
