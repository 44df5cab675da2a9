"""The observed information and every person's score, from one pass over the posteriors.

With c the gradient of a person's log-likelihood as if their latent values and class were known, their score
is E[c], and their information is E[−∇c] − Cov(c) over their posterior (Louis 1982).

For the latent distribution, z = M · a with M = (mean, regression, root) and a = (1, covariates, u), there
are two such gradients with the same mean. Holding u fixed gives g ⊗ a, where g is the derivative of the
answers' log-likelihood by z. Holding z fixed gives that of the normal density, root⁻ᵀ u ⊗ a − (0, 0, root⁻ᵀ).
Louis's formula in the first is a difference of large numbers on a long test, and in the second at a variance
near 0. So the score E[g ⊗ a] is differentiated at fixed z, which has neither fault:

    ∇ E[g ⊗ a] = Cov(g ⊗ a, the density's gradient) + E[g ⊗ ∇a],    ∇u = −root⁻¹ · ∇M · a
"""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import sparse

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Support
from irtcore.engine.item_derivatives import ItemDerivatives, curvature_blocks
from irtcore.engine.kernel import Kernel
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.map_derivatives import CellTerms, curvature, curved_parameters, jacobian
from irtcore.engine.parameters import Values, slots_of
from irtcore.engine.structure import Structure
from irtcore.engine.threads import numerics

ScoreCollector = Callable[[Ints, Ints, Floats], None]
"""Takes some persons, some parameters, which may repeat, and the weighted scores: (parameter, person)."""

_LEAST_ROOT = 0.03
"""The diagonal of a root is kept this far from 0, which adds at most 0.001 to a variance."""
_CACHED_NUMBERS = 600_000


@numerics
def observed_information(
    likelihood: Likelihood, free: Floats, collect: ScoreCollector | None = None
) -> Floats:
    """Return minus the Hessian of the log-likelihood, with any prior of guessing: (parameter, parameter).

    `collect` is handed every person's score, and needs a likelihood whose persons are not merged.
    """
    sums = _Sums(likelihood.structure, free)
    person_at = np.argsort(likelihood.chunks.column)
    for visit in likelihood.fork(frozen=True).visits(sums.values, apart=True):
        supports = [posterior.support() for posterior in visit.posteriors]
        for persons in _batches(visit.chunk, supports, sums.parameters_per_item):
            checkpoint()
            shares = visit.class_probabilities[:, persons]
            own = [support.of(persons, share) for support, share in zip(supports, shares, strict=True)]
            parameters, scores = sums.add(int(visit.chunk.population[0]), visit.chunk[persons], own)
            if collect is not None:
                collect(person_at[visit.columns[persons]], parameters, scores)
    return sums.information()


def _batches(chunk: Chunk, supports: list[Support], parameters_per_item: float) -> Iterator[Ints]:
    """Cut a chunk into batches of the cheapest size. Fewer persons have fewer items between them."""
    mask = chunk.mask() > 0
    order = np.lexsort(np.packbits(np.packbits(mask, axis=0) > 0, axis=0))
    # The middle of the order stands for all of it.
    sample = mask[:, np.roll(order, -(len(order) // 2))]
    firsts = sample.argmax(axis=1)[sample.any(axis=1)]
    width = 10 + parameters_per_item * np.bincount(firsts, minlength=len(order)).cumsum()
    sizes, n_nodes = np.arange(1, len(order) + 1), sum(len(each.mass) for each in supports) / len(order)
    if supports[0].in_blocks is not None:
        n_nodes /= 4  # Only the latent distribution's parameters need the pairs.
    nanoseconds = (1_500_000 + 8 * width**2) / sizes + n_nodes * width * (10 + 0.03 * width)
    nanoseconds[1:][(sizes * n_nodes * width)[1:] > _CACHED_NUMBERS * len(supports)] = np.inf
    yield from np.array_split(order, -(-len(order) // sizes[nanoseconds.argmin()]))


class _Gradients(NamedTuple):
    """Some elements of c, times √(weight · mass), at the nodes of a support or of one of its margins."""

    places: Ints
    values: Floats
    """(place, node)"""
    support: Support
    node: Ints
    """For each node of the whole support, its own."""

    def means(self) -> Floats:
        """Return √weight · E[c]: (place, person)."""
        return np.add.reduceat(self.values * np.sqrt(self.support.mass), self.support.starts[:-1], axis=1)

    def parts(self, mass: Floats) -> Floats:
        """Return the root of the share that each node of the whole support has of its own."""
        return np.sqrt(mass / (self.support.mass[self.node] + 1e-300))

    def products(self, other: "_Gradients", mass: Floats) -> Floats:
        """Return Σ weight · E[c cᵀ] between these elements and the other's. `mass` is the whole support's."""
        if other.support is self.support:
            return self.values @ other.values.T
        shape = self.values.shape[1], other.values.shape[1]
        joint = sparse.coo_array((self.parts(mass) * other.parts(mass), (self.node, other.node)), shape)
        return self.values @ (joint.tocsr() @ other.values.T)


class _Sums:
    """The sums over persons. The last feature is the constant 1, which the intercepts multiply."""

    def __init__(self, structure: Structure, free: Floats) -> None:
        self._structure, self._free, mapping = structure, free, structure.parameters
        self.values, self._gradient = mapping.values(free), mapping.zeros()
        diagonals = np.einsum("pcdd->pcd", self.values.roots)
        diagonals[:] = np.copysign(np.maximum(abs(diagonals), _LEAST_ROOT), diagonals)
        self._kernels = [Kernel(structure, self.values, c, None) for c in range(structure.n_classes)]
        self._jacobian, self._slots = jacobian(mapping, free), slots_of(mapping)
        self._curved = curved_parameters(mapping)

        slopes, intercepts = self._slots.slopes, self._slots.intercepts
        self._item_slots = np.array([np.dstack([slopes, each]) for each in intercepts]).reshape(
            structure.n_classes, structure.possible.size, -1
        )
        """(class, cell, feature)"""
        self._terms = [CellTerms(self._jacobian, slots) for slots in self._item_slots]
        self._moved = np.unique(np.concatenate([terms.features for terms in self._terms]))
        self.parameters_per_item = max(1.0, (mapping.population < 0).sum() / structure.n_rows)
        self._priors: dict[tuple[int, int], tuple[Ints, Floats]] = {}
        self._by_prior: dict[tuple[int, int], Floats] = {}
        self._blocks = curvature_blocks(structure)
        self._curvatures = [
            np.zeros((structure.n_classes, *cells.shape, cells.shape[1], len(self._moved), len(self._moved)))
            for cells in self._blocks
        ]
        self._weights = np.zeros(structure.n_populations)

        # The gradients at fixed u have places of their own, after those of the parameters.
        self._of_prior = np.flatnonzero(mapping.population >= 0)
        self._twin = np.zeros(len(free), np.intp)
        self._twin[self._of_prior] = len(free) + np.arange(len(self._of_prior))
        self._covariance = np.zeros((len(free) + len(self._of_prior),) * 2)

    def add(self, population: int, chunk: Chunk, supports: list[Support]) -> tuple[Ints, Floats]:
        """Add some persons, and return parameters with the persons' weighted scores."""
        by_class = [self._gradients((population, c), chunk, support) for c, support in enumerate(supports)]
        place = np.concatenate([each.places for parts in by_class for each in parts])
        mean = np.vstack([each.means() for parts in by_class for each in parts])
        covariance, end = -(mean @ mean.T), 0
        for parts, support in zip(by_class, supports, strict=True):
            spans = [slice(end, end := end + len(each.places)) for each in parts]
            for (one, rows), (other, columns) in combinations_with_replacement(
                zip(parts, spans, strict=True), 2
            ):
                products = one.products(other, support.mass)
                covariance[rows, columns] += products
                if one is not other:
                    covariance[columns, rows] += products.T
        flat = place[:, None] * len(self._covariance) + place
        np.add.at(self._covariance.reshape(-1), flat.ravel(), covariance.ravel())
        self._weights[population] += chunk.weights.sum()

        parameters = np.append(np.arange(len(self._free)), self._of_prior)[place]
        kept = (place >= len(self._free)) | (self._twin[parameters] == 0)
        return parameters[kept], mean[kept] * np.sqrt(chunk.weights)

    def _gradients(self, place: tuple[int, int], chunk: Chunk, support: Support) -> list[_Gradients]:
        """Return the items' and the prior's. Items on one side of a split need only that side's margin."""
        whole, second = (support, np.arange(len(support.mass))), self._structure.past_split
        sides: list[tuple[tuple[Support, Ints], Bools]] = [(whole, np.ones_like(second))]
        if support.in_blocks is not None:
            sides = [(support.margin(0), ~second), (support.margin(1), second)]
        gradients, by_z = [], np.zeros((len(support.points), len(support.mass)))
        for (margin, node), items in sides:
            parameters, values, own_by_z = self._item_gradients(place[1], chunk, margin, items)
            gradients.append(_Gradients(parameters, values, margin, node))
            by_z += own_by_z.take(node, axis=1) * gradients[-1].parts(support.mass)
        person = support.person
        z, scale = support.points.take(support.point, axis=1), np.sqrt(support.mass * chunk.weights[person])
        parameters, values = self._prior_gradients(place, z, chunk.covariates[:, person], by_z, scale)
        return [*gradients, _Gradients(np.append(parameters, self._twin[parameters]), values, *whole)]

    def _item_gradients(
        self, latent_class: int, chunk: Chunk, support: Support, wanted: Bools
    ) -> tuple[Ints, Floats, Floats]:
        """Return parameters, and the scaled gradients by them and by z at each node. Add the curvature."""
        structure, kernel, person = self._structure, self._kernels[latent_class], support.person
        features = np.vstack([structure.features(support.points), np.ones(support.points.shape[1])])
        items = ItemDerivatives(kernel, chunk, features[:-1], wanted)
        weights, shape = support.mass * chunk.weights[person], (features.shape[1], len(chunk))
        counts = sparse.csc_array((weights, support.point, support.starts), shape) @ items.mask.T
        products = (features[self._moved, None] * features[self._moved]).reshape(-1, features.shape[1]).T
        for total, (blocks, second) in zip(self._curvatures, items.second(counts.T.copy()), strict=False):
            summed = second.reshape(-1, len(products)) @ products
            total[latent_class, blocks] += summed.reshape(len(blocks), *total.shape[2:])

        scale, features = np.sqrt(weights), features.take(support.point, axis=1)
        first = items.first(person, support.point)
        first *= scale
        if len(self._curved):
            by_cells = first @ (features * scale).T
            self._gradient.slopes.reshape(-1, structure.n_dimensions)[items.cells] += by_cells[:, :-1]
            self._gradient.intercepts[latent_class].reshape(-1)[items.cells] += by_cells[:, -1]
        by_z = kernel.slopes.reshape(-1, structure.n_dimensions)[items.cells].T @ first
        by_z *= structure.feature_slopes(features[:-1])
        return *self._terms[latent_class].pull_back(items.cells, first, features), by_z

    def _prior_terms(self, place: tuple[int, int]) -> tuple[Ints, Floats]:
        """Return a population's parameters, and how they move M and the classes' logits."""
        if place not in self._priors:
            slots = np.append(_prior_matrix(self._slots, place), self._slots.class_logits[place[0]])
            rows = self._jacobian[slots]
            parameters = np.unique(rows.indices)
            self._priors[place] = parameters, rows.toarray()[:, parameters].T
        return self._priors[place]

    def _prior_gradients(
        self, place: tuple[int, int], z: Floats, covariates: Floats, by_z: Floats, scale: Floats
    ) -> tuple[Ints, Floats]:
        """Return a population's parameters, and their gradients at fixed z above those at fixed u."""
        (population, latent_class), d = place, len(z)
        parameters, matrix = self._prior_terms(place)

        inverse = np.linalg.inv(self.values.roots[place])
        u = inverse @ (
            z - self.values.means[place][:, None] - self.values.regression[population] @ covariates
        )
        a = np.vstack([np.ones(len(scale)), covariates, u])
        at_fixed_z = (inverse.T @ u * scale)[:, None] * a
        at_fixed_z[:, -d:] -= inverse.T[..., None] * scale
        by_matrix = by_z @ (a * scale).T
        self._by_prior[place] = self._by_prior.get(place, 0.0) + by_matrix
        self._gradient.roots[place] += by_matrix[:, -d:]
        by_logits = (np.arange(self._structure.n_classes) == latent_class) - self.values.class_shares[
            population
        ]
        of_class = np.outer(matrix[:, -len(by_logits) :] @ by_logits, scale)
        gradients = [
            matrix[:, : -len(by_logits)] @ each.reshape(-1, len(scale)) + of_class
            for each in (at_fixed_z, by_z[:, None] * a)
        ]
        return parameters, np.vstack(gradients)

    def information(self) -> Floats:
        n_free, of_prior = len(self._free), self._of_prior
        information = -self._covariance[:n_free, :n_free]
        information[np.ix_(of_prior, of_prior)] = -self._covariance[n_free:, of_prior]
        complete = (self._jacobian.T @ self._complete_information() @ self._jacobian).tocoo()
        np.add.at(information, (complete.row, complete.col), complete.data)
        information[self._curved] -= curvature(self._structure.parameters, self._free, self._gradient)
        return (information + information.T) / 2

    def _complete_information(self) -> sparse.csr_array:
        """Return E[−∇c], summed over the persons: (slot, slot)."""
        parts: list[tuple[Floats, Ints, Ints]] = []
        for cells, curvatures in zip(self._blocks, self._curvatures, strict=True):
            slots = self._item_slots[..., self._moved][:, cells]
            parts.append((curvatures, slots[:, :, :, None, :, None], slots[:, :, None, :, None, :]))
        if prior := self._structure.guessing_prior:
            slots = self._slots.intercepts[0, prior.items, 0]
            parts.append((prior.curvature(self.values), slots, slots))
        inverses = np.linalg.inv(self.values.roots)
        for place in self._priors:
            # The score of root[d, e] is g_d · u_e, and M[f, b] moves u_e by −root⁻¹[e, f] · a_b.
            moved = np.einsum("db,ef->defb", self._by_prior[place], inverses[place])
            parts.append(
                (moved, self._slots.roots[place][..., None, None], _prior_matrix(self._slots, place))
            )
        shares, slots = self.values.class_shares[..., None], self._slots.class_logits[..., None]
        parts.append(
            (self._weights[:, None, None] * shares * (np.eye(shares.shape[1]) - shares.mT), slots, slots.mT)
        )
        numbers, rows, columns = (
            np.concatenate([each.ravel() for each in arrays])
            for arrays in zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
        )
        return sparse.csr_array((numbers, (rows, columns)), (self._jacobian.shape[0],) * 2)


def _prior_matrix(values: Values, place: tuple[int, int]) -> np.ndarray:
    """Return M = (mean, regression, root) of a population and class."""
    return np.column_stack([values.means[place], values.regression[place[0]], values.roots[place]])
