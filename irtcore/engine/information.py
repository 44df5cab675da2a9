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

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from irtcore.arrays import Bools, Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.batching import cheapest_batches
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Support
from irtcore.engine.item_derivatives import ItemDerivatives, curvature_blocks
from irtcore.engine.kernel import Kernel
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.map_derivatives import CellTerms, PriorTerms, curvature, curved_parameters, jacobian
from irtcore.engine.node_gradients import NodeGradients, own_covariances, summed_covariance
from irtcore.engine.parameters import Values, slots_of
from irtcore.engine.structure import Structure
from irtcore.engine.threads import numerics

ScoreCollector = Callable[[Ints, Ints, Floats], None]
"""Takes some persons, some parameters, which may repeat, and the weighted scores: (parameter, person)."""

_LEAST_ROOT = 0.03
"""The diagonal of a root is kept this far from 0, which adds at most 0.001 to a variance."""
_MANY_ITEMS = 100


@numerics
def observed_information(
    likelihood: Likelihood, free: Floats, collect: ScoreCollector | None = None
) -> Floats:
    """Return minus the Hessian of the log-likelihood, with any prior of guessing: (parameter, parameter).

    `collect` is handed every person's score, and needs a likelihood whose persons are not merged.
    """
    # Leaving out light nodes errs far more than single precision does. Scores keep double precision where it
    # is cheap, since those of two fits are subtracted.
    structure = likelihood.structure
    cheap = structure.n_dimensions == 1 and structure.n_items < _MANY_ITEMS
    sums = _Sums(structure, free, np.float64 if cheap and collect else np.float32)
    person_at = np.argsort(likelihood.chunks.column)
    for visit in likelihood.fork().visits(sums.values):
        supports = [posterior.support() for posterior in visit.posteriors]
        batches = cheapest_batches(structure, visit.chunk, supports, sums.parameters_per_item)
        for persons, of_kind, singly in batches:
            checkpoint()
            shares = visit.class_probabilities[:, persons]
            own = [support.of(persons, share) for support, share in zip(of_kind, shares, strict=True)]
            parameters, scores = sums.add(visit.chunk[persons], own, singly)
            if collect is not None:
                collect(person_at[visit.columns[persons]], parameters, scores)
    return sums.information()


class _Sums:
    """The sums over persons. The last feature is the constant 1, which the intercepts multiply."""

    def __init__(self, structure: Structure, free: Floats, dtype: type[np.floating]) -> None:
        self._dtype = dtype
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
        self._prior_slots, self._inverses = _prior_matrices(self._slots), np.linalg.inv(self.values.roots)
        self._priors = [
            PriorTerms.of(
                self._jacobian, np.hstack([slots.reshape(len(slots), -1), self._slots.class_logits])
            )
            for slots in self._prior_slots.swapaxes(0, 1)
        ]
        self._by_prior = np.zeros(self._prior_slots.shape)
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
        """Only its mean with its transpose counts."""

    def add(self, chunk: Chunk, supports: list[Support], singly: bool) -> tuple[Ints, Floats]:
        """Add some persons, together or `singly`, and return parameters with the persons' weighted scores."""
        by_class = [self._gradients(c, chunk, support) for c, support in enumerate(supports)]
        place = np.concatenate([each.places.ravel() for parts in by_class for each in parts])
        mean = np.vstack([each.means() for parts in by_class for each in parts])
        if singly:
            terms = own_covariances(by_class)
        else:
            terms = iter([(place[:, None], place, summed_covariance(by_class, mean))])
        for rows, columns, numbers in terms:
            flat = rows * len(self._covariance) + columns
            np.add.at(self._covariance.reshape(-1), flat.ravel(), numbers.ravel())
        np.add.at(self._weights, chunk.population, chunk.weights)

        parameters = np.append(np.arange(len(self._free)), self._of_prior)[place]
        kept = (place >= len(self._free)) | (self._twin[parameters] == 0)
        return parameters[kept], mean[kept] * np.sqrt(chunk.weights)

    def _gradients(self, latent_class: int, chunk: Chunk, support: Support) -> list[NodeGradients]:
        """Return the items' and the prior's. Items on one side of a split need only that side's margin."""
        whole, second = (support, np.arange(len(support.mass))), self._structure.past_split
        sides: list[tuple[tuple[Support, Ints], Bools]] = [(whole, np.ones_like(second))]
        if support.in_blocks is not None:
            sides = [(support.margin(0), ~second), (support.margin(1), second)]
        gradients, by_z = [], np.zeros((len(support.points), len(support.mass)))
        for (margin, node), items in sides:
            parameters, values, own_by_z = self._item_gradients(latent_class, chunk, margin, items)
            gradients.append(NodeGradients(parameters[None], [0, len(chunk)], values, margin, node))
            by_z += own_by_z.take(node, axis=1) * gradients[-1].parts(support.mass)
        person, parameters = support.person, self._priors[latent_class].parameters[chunk.populations]
        z, scale = support.points.take(support.point, axis=1), np.sqrt(support.mass * chunk.weights[person])
        values, covariates = np.empty((2, parameters.shape[1], len(scale))), chunk.covariates[:, person]
        for population, ends in zip(chunk.populations, pairwise(support.starts[chunk.cuts]), strict=True):
            own = (each[..., slice(*ends)] for each in (z, covariates, by_z, scale, values))
            self._prior_gradients((population, latent_class), *own)
        places = np.hstack([parameters, self._twin[parameters]])
        return [*gradients, NodeGradients(places, chunk.cuts, values.reshape(-1, len(scale)), *whole)]

    def _item_gradients(
        self, latent_class: int, chunk: Chunk, support: Support, wanted: Bools
    ) -> tuple[Ints, Floats, Floats]:
        """Return parameters, and the scaled gradients by them and by z at each node. Add the curvature."""
        structure, kernel, person = self._structure, self._kernels[latent_class], support.person
        features = np.vstack([structure.features(support.points), np.ones(support.points.shape[1])])
        items = ItemDerivatives(kernel, chunk, features[:-1], wanted, self._dtype)
        weights, shape = support.mass * chunk.weights[person], (features.shape[1], len(chunk))
        counts = sparse.csc_array((weights, support.point, support.starts), shape) @ items.mask.T
        seconds = items.second(np.ascontiguousarray(counts.T), features[self._moved])
        for total, (blocks, second) in zip(self._curvatures, seconds, strict=False):
            total[latent_class, blocks] += second

        scale = np.sqrt(weights, dtype=self._dtype)
        features = np.asarray(features, self._dtype).take(support.point, axis=1)
        first = items.first(np.diff(support.starts), support.point)
        first *= scale
        if len(self._curved):
            by_cells = first @ (features * scale).T
            self._gradient.slopes.reshape(-1, structure.n_dimensions)[items.cells] += by_cells[:, :-1]
            self._gradient.intercepts[latent_class].reshape(-1)[items.cells] += by_cells[:, -1]
        by_z = kernel.slopes.reshape(-1, structure.n_dimensions)[items.cells].T.astype(self._dtype) @ first
        by_z *= structure.feature_slopes(features[:-1])
        return *self._terms[latent_class].pull_back(items.cells, first, features), by_z

    def _prior_gradients(
        self, place: tuple[int, int], z: Floats, covariates: Floats, by_z: Floats, scale: Floats, out: Floats
    ) -> None:
        """Put the gradients by a population's parameters into `out`: at fixed z, and then at fixed u."""
        (population, latent_class), values, d = place, self.values, len(z)
        matrix, inverse = self._priors[latent_class].slopes[population], self._inverses[place]
        a, centred = np.ones((1 + len(covariates) + d, len(scale))), z - values.means[place][:, None]
        if len(covariates):
            a[1:-d] = covariates
            centred -= values.regression[population] @ covariates
        u = np.matmul(inverse, centred, out=a[-d:])
        at_fixed_z = (inverse.T @ u * scale)[:, None] * a
        at_fixed_z[:, -d:] -= inverse.T[..., None] * scale
        self._by_prior[place] += (by_z * scale) @ a.T
        for gradients, by_matrix in zip(out, (at_fixed_z, by_z[:, None] * a), strict=True):
            np.matmul(matrix[:, : d * len(a)], by_matrix.reshape(-1, len(scale)), out=gradients)
        if (n_classes := self._structure.n_classes) > 1:
            by_logits = (np.arange(n_classes) == latent_class) - values.class_shares[population]
            out += np.outer(matrix[:, -n_classes:] @ by_logits, scale)

    def information(self) -> Floats:
        """It uses up the sums, which may be large."""
        n_free, of_prior = len(self._free), self._of_prior
        information = self._covariance[:n_free, :n_free]
        twins = self._covariance[n_free:, of_prior] + self._covariance[of_prior, n_free:].T
        information[np.ix_(of_prior, of_prior)] = twins / 2
        information *= -1
        complete = (self._jacobian.T @ self._complete_information() @ self._jacobian).tocoo()
        np.add.at(information, (complete.row, complete.col), complete.data)
        self._gradient.roots[:] = self._by_prior[..., -self._structure.n_dimensions :]
        information[self._curved] -= curvature(self._structure.parameters, self._free, self._gradient)
        information /= 2
        return information + information.T

    def _complete_information(self) -> sparse.csr_array:
        """Return E[−∇c], summed over the persons: (slot, slot)."""
        parts: list[tuple[Floats, Ints, Ints]] = []
        for cells, curvatures in zip(self._blocks, self._curvatures, strict=True):
            slots = self._item_slots[..., self._moved][:, cells]
            parts.append((curvatures, slots[:, :, :, None, :, None], slots[:, :, None, :, None, :]))
        if prior := self._structure.guessing_prior:
            slots = self._slots.intercepts[0, prior.items, 0]
            parts.append((prior.curvature(self.values), slots, slots))
        # The score of root[d, e] is g_d · u_e, and M[f, b] moves u_e by −root⁻¹[e, f] · a_b.
        moved = np.einsum("pcdb,pcef->pcdefb", self._by_prior, self._inverses)
        parts.append((moved, self._slots.roots[..., None, None], self._prior_slots[:, :, None, None]))
        shares, slots = self.values.class_shares[..., None], self._slots.class_logits[..., None]
        parts.append(
            (self._weights[:, None, None] * shares * (np.eye(shares.shape[1]) - shares.mT), slots, slots.mT)
        )
        numbers, rows, columns = (
            np.concatenate([each.ravel() for each in arrays])
            for arrays in zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
        )
        return sparse.csr_array((numbers, (rows, columns)), (self._jacobian.shape[0],) * 2)


def _prior_matrices(values: Values) -> np.ndarray:
    """Return M = (mean, regression, root): (population, class, dimension, column)."""
    regression = values.regression[:, None].repeat(values.means.shape[1], axis=1)
    return np.concatenate([values.means[..., None], regression, values.roots], axis=3)
