"""Integration on a grid that all persons of a population share.

With one block, a person's likelihood is Σ_q A[q] · prior[q]. With two blocks of dimensions that share no
item, it is Σ_qr A[q] · coupling[q, r] · B[r], and no array of persons × pairs of nodes is ever made. A
person's own prior mean m multiplies the density by exp(vᵀ · precision · m), which goes into A and B.
"""

from collections.abc import Callable

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Normal, Support, exponentiate
from irtcore.engine.kernel import Kernel, Normalisers
from irtcore.engine.lattice import GridAxes, Lattice
from irtcore.engine.structure import FamilyRun

_CACHED_NUMBERS = 100_000
_NEGLIGIBLE_MASS = 1e-6
"""Leaving out lighter nodes changes a posterior variance by about one part in 10,000."""
_MOST_NUMBERS = 4_000_000


class Grid:
    def __init__(
        self, kernel: Kernel, prior: Normal, frame: GridAxes, lattice: Lattice, gradient: Normal | None
    ) -> None:
        self.kernel, self.prior, self.frame, self._gradient = kernel, prior, frame, gradient
        blocks, sizes = lattice.nodes(), lattice.sizes
        self.spans = [slice(0, sizes[0]), slice(sizes[0], None)][: len(sizes)]
        self.n_persons_at_once = max(min(64, _MOST_NUMBERS // max(sizes) + 1), _CACHED_NUMBERS // max(sizes))

        # The blocks' nodes lie end to end, each with the other block's coordinates at 0.
        self.nodes = np.zeros((len(frame.axes), sum(sizes)))
        self.features = np.zeros_like(self.nodes)
        for block, span, nodes in zip(frame.blocks, self.spans, blocks, strict=True):
            self.nodes[block, span] = nodes
        features = kernel.structure.features(prior.mean[:, None] + frame.axes @ self.nodes)
        for block, span in zip(frame.blocks, self.spans, strict=True):
            self.features[block, span] = features[block, span]
        structure = kernel.structure
        one_by_one = (FamilyRun(slice(0, structure.n_items), 1),) if structure.structured.any() else ()
        self.costs = Normalisers(kernel, self.features, one_by_one)

        log_density = -0.5 * (self.nodes * (frame.precision @ self.nodes)).sum(axis=0)
        if len(blocks) == 1:
            self.coupling, self.applies = None, 1.0
            density = np.exp(log_density)
            self.log_prior = log_density - np.log(density.sum())
            self._prior_squares = self._squares(density / density.sum(), None)
        else:
            first, second = self.spans
            logs = log_density[first, None] + log_density[second]
            logs -= self.nodes[:, first].T @ frame.precision @ self.nodes[:, second]
            self.coupling = np.exp(np.maximum(logs, -250.0))
            self.coupling /= self.coupling.sum()
            self.log_prior = np.zeros_like(log_density)
            margins = np.concatenate([self.coupling.sum(axis=1), self.coupling.sum(axis=0)])
            self._prior_squares = self._squares(margins, self.coupling)
            self.applies = structure.rows_past_split[:, None] == (np.arange(sum(sizes)) >= sizes[0])
        self.table = self.costs.table * self.applies
        self.totals: dict[Callable[[Floats], Floats], Floats] = {}
        """The values at the nodes of each function given to `total_moments`."""

        # Gathered over the posteriors, for the gradient.
        self.counts = np.zeros_like(self.table)
        self.node_totals = np.zeros(sum(sizes))
        self.pair_totals = np.zeros(sizes) if len(sizes) > 1 else None
        self.shift_squares = np.zeros_like(frame.axes)
        self.by_covariates = np.zeros_like(prior.regression)
        self.shift_total = np.zeros(len(frame.axes))

    def _squares(self, nodes: Floats, pairs: Floats | None) -> Floats:
        """Return Σ v vᵀ under weights on the nodes and, for two blocks, on their pairs."""
        squares = (self.nodes * nodes) @ self.nodes.T
        if pairs is not None:
            across = self.nodes[:, self.spans[0]] @ pairs @ self.nodes[:, self.spans[1]].T
            squares += across + across.T
        return squares

    def posterior(self, chunk: Chunk, columns: Ints) -> "GridPosterior":
        return GridPosterior(self, chunk)

    def finish_gradient(self) -> None:
        """The gradient by the prior compares the posterior's moments of v with those of the grid's prior."""
        assert self._gradient is not None
        self.costs.pull(self.counts * self.applies)
        self.costs.add_gradient(np.ones(len(self.node_totals)))
        total = self.node_totals[self.spans[0]].sum()
        excess = self._squares(self.node_totals, self.pair_totals) + self.shift_squares
        excess -= total * self._prior_squares
        to_z = self.frame.inverse.T @ self.frame.precision
        self._gradient.mean[:] += to_z @ (self.nodes @ self.node_totals - self.shift_total)
        self._gradient.root[:] += (to_z @ excess) @ (to_z.T @ self.prior.root)
        self._gradient.regression[:] += to_z @ self.by_covariates


class GridPosterior:
    def __init__(self, grid: Grid, chunk: Chunk) -> None:
        self._grid, self._chunk = grid, chunk
        statistics, self.log_marginal = grid.kernel.statistics(chunk)
        by_node = [grid.features, grid.log_prior - chunk.always @ grid.table]
        by_person = [statistics, np.ones(len(chunk))]
        self._shifts = None
        if len(chunk.covariates):
            self._shifts = grid.frame.inverse @ grid.prior.regression @ chunk.covariates
            tilt = grid.frame.precision @ self._shifts
            by_node.append(grid.nodes)
            by_person.append(tilt)
            self.log_marginal -= 0.5 * (tilt * self._shifts).sum(axis=0)
        logs = np.vstack(by_node).T @ np.vstack(by_person)
        # On a single block, both sides of a split structure count at every node.
        self._counted = [
            (rows, mask, grid.spans[side % len(grid.spans)])
            for side, (rows, mask) in enumerate(chunk.counted)
            if len(rows)
        ]
        for rows, mask, span in self._counted:
            logs[span] -= grid.table[rows, span].T @ mask
        for span in grid.spans:
            self.log_marginal += exponentiate(logs[span])

        self._likelihoods = self._mass = logs
        """The posterior at each node, up to `_total`; with two blocks, its two margins."""
        if grid.coupling is not None:
            first, second = grid.spans
            self._mass = np.empty_like(logs)
            np.matmul(grid.coupling, logs[second], out=self._mass[first])
            np.matmul(grid.coupling.T, logs[first], out=self._mass[second])
            self._mass *= logs
        self._total = self._mass[grid.spans[0]].sum(axis=0)
        self.log_marginal += np.log(self._total)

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
        scale = weights / self._total
        if grid.pair_totals is not None:
            first, second = (self._likelihoods[span] for span in grid.spans)
            first *= scale
            grid.pair_totals += grid.coupling * (first @ second.T)
        node_totals = mass @ scale
        grid.node_totals += node_totals
        grid.counts += chunk.always[:, None] * node_totals
        grid.kernel.add_scored(chunk, (grid.features @ mass) * scale, weights)
        if self._shifts is not None:
            means, shifts = (grid.nodes @ mass) * scale, self._shifts
            grid.shift_squares += (shifts * weights - means) @ shifts.T - shifts @ means.T
            grid.shift_total += shifts @ weights
            grid.by_covariates += (means - shifts * weights) @ chunk.covariates.T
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
            pairs = grid.coupling[point] * self._likelihoods[second].T[person]
            pairs *= (self._likelihoods[point, person] / self._total[person])[:, None]
            row, other = np.nonzero(pairs > _NEGLIGIBLE_MASS)
            person, mass = person[row], pairs[row, other]
            used, point = np.unique(point[row] * pairs.shape[1] + other, return_inverse=True)
            in_blocks = np.array(np.divmod(used, pairs.shape[1]))
            nodes = nodes[:, in_blocks[0]] + nodes[:, second][:, in_blocks[1]]
        mass /= np.bincount(person, mass)[person]
        starts = np.searchsorted(person, np.arange(len(margin) + 1))
        return Support(grid.prior.mean[:, None] + grid.frame.axes @ nodes, point, mass, starts, in_blocks)

    def margins(self) -> list[Support]:
        grid, margins = self._grid, []
        for span in grid.spans:
            mass = (self._mass[span] / self._total).T
            starts = np.arange(0, mass.size + 1, mass.shape[1])
            points = grid.prior.mean[:, None] + grid.frame.axes @ grid.nodes[:, span]
            margins.append(
                Support(points, np.tile(np.arange(mass.shape[1]), len(mass)), mass.ravel(), starts)
            )
        return margins

    def moments(self) -> tuple[Floats, Floats]:
        grid, nodes = self._grid, self._grid.nodes
        means = nodes @ self._mass / self._total
        squares = (nodes[:, None] * nodes) @ self._mass
        if grid.coupling is not None:
            (first, second), (leading, trailing) = grid.spans, grid.frame.blocks
            for axis in range(leading.stop):
                weighted = (grid.coupling.T * nodes[axis, first]) @ self._likelihoods[first]
                across = nodes[trailing, second] @ (weighted * self._likelihoods[second])
                squares[axis, trailing] = squares[trailing, axis] = across
        covariances = squares / self._total - means[:, None] * means
        axes = grid.frame.axes
        rotated = axes @ (axes @ covariances.reshape(len(axes), -1)).reshape(covariances.shape)
        return grid.prior.mean[:, None] + axes @ means, rotated

    def total_moments(self, total: Callable[[Floats], Floats]) -> Floats:
        """Two blocks share no item, so T at a pair of nodes is the sum of one part from each."""
        grid = self._grid
        if total not in grid.totals:
            grid.totals[total] = total(grid.prior.mean[:, None] + grid.frame.axes @ grid.nodes)
            if grid.coupling is not None:
                grid.totals[total][grid.spans[1]] -= total(grid.prior.mean[:, None])
        parts = grid.totals[total]
        moments = np.array([parts, parts**2]) @ self._mass
        if grid.coupling is not None and abs(parts[grid.spans[1]]).max() > 1e-9:
            first, second = grid.spans
            weighted = (grid.coupling.T * parts[first]) @ self._likelihoods[first]
            moments[1] += 2 * parts[second] @ (weighted * self._likelihoods[second])
        return moments / self._total
