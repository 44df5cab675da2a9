"""Each person's log-likelihood at points of their own, and the mode of their posterior."""

from copy import copy
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.cancelling import checkpoint
from irtcore.engine.chunks import Chunk
from irtcore.engine.integration import Normal
from irtcore.engine.kernel import Kernel, Normalisers
from irtcore.engine.structure import family_runs

_STEP = 1e-5
_MOST_NEWTON_STEPS = 50


class Persons:
    def __init__(self, kernel: Kernel, chunk: Chunk, *, only_given: bool = False) -> None:
        """With `only_given`, `mask` and the costs may leave out the items that none of the persons has."""
        self.kernel, self._chunk, self._places = kernel, chunk, np.arange(len(chunk))
        self.statistics, self._constant = kernel.statistics(chunk)
        structure, self.mask = kernel.structure, chunk.mask()
        self._items: Ints | None = None
        self._batches = structure.batches
        if only_given and structure.has_only_item_rows:
            given = np.flatnonzero(self.mask.any(axis=1))
            if 0 < len(given) < structure.n_items:
                self._items, self.mask = given, self.mask[given]
                self._batches = family_runs(structure.families[given])

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, places: Ints) -> "Persons":
        """`places` are in order, and none repeats."""
        if len(places) == len(self):
            return self
        some = copy(self)
        some._places, some._constant = self._places[places], self._constant[places]
        some.statistics, some.mask = self.statistics.take(places, axis=1), self.mask.take(places, axis=1)
        return some

    @property
    def chunk(self) -> Chunk:
        return self._chunk if len(self) == len(self._chunk) else self._chunk[self._places]

    def costs(self, features: Floats) -> Normalisers:
        """`features` is (dimension, node, person), here and below."""
        return Normalisers(
            self.kernel,
            features.reshape(len(features), -1),
            self._batches,
            self.mask if features.shape[2] == len(self) else None,
            items=self._items,
        )

    def loglik(self, features: Floats, costs: Normalisers) -> Floats:
        """Return (node, person)."""
        linear = np.einsum("dn,dqn->qn", self.statistics, features)
        return self._constant + linear - costs.summed(self.mask, features.shape[1])

    def gradient(self, features: Floats, costs: Normalisers) -> Floats:
        """Return the log-likelihood's gradient by the features."""
        return self.statistics[:, None] + costs.pull(self.mask).reshape(features.shape)

    def expansion(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log-likelihood, gradient and information at z: (dimension, person).

        The information, (person, dimension, dimension), comes from differences of the gradient. It leaves out
        the curvature of the features, which could make it indefinite.
        """
        structure = self.kernel.structure
        centre = structure.features(z)
        features = centre[:, None] + _STEP * np.eye(len(z), len(z) + 1, 1)[..., None]
        costs = self.costs(features)
        loglik = self.loglik(features, costs)[0]
        gradient, chain = self.gradient(features, costs), structure.feature_slopes(centre)
        information = (gradient[:, :1] - gradient[:, 1:]) * (chain[:, None] * chain / (2 * _STEP))
        return loglik, gradient[:, 0] * chain, (information + information.swapaxes(0, 1)).transpose(2, 0, 1)


class Mode(NamedTuple):
    """The normal approximation to each person's posterior of u, where z = prior mean + root · u."""

    centre: Floats
    """(dimension, person)"""
    spread: Floats
    """(person, dimension, dimension): a triangular root of the covariance."""


def find_mode(persons: Persons, prior: Normal, start: Floats, tolerance: float) -> Mode:
    """Run Newton's method, with step halving, until no step is longer than `tolerance` posterior SDs."""
    means, root = prior.means(persons.chunk), prior.root
    rotate = (root[:, None, :, None] * root[:, None]).reshape(root.size, -1)
    centre, step, best = start, np.zeros_like(start), np.full(start.shape[1], -np.inf)
    for _ in range(_MOST_NEWTON_STEPS):
        checkpoint()
        trial = centre + step
        loglik, gradient, information = persons.expansion(means + root @ trial)
        height = loglik - 0.5 * (trial**2).sum(axis=0)
        precision = (information.reshape(len(height), -1) @ rotate).reshape(information.shape)
        spread = _inverse_root(precision + np.eye(len(root)))
        whitened = np.einsum("nde,dn->en", spread, root.T @ gradient - trial)
        newton = np.einsum("nde,en->dn", spread, whitened)
        newton /= np.maximum(1, abs(newton).max(axis=0) / 1.5)

        better = height >= best - 1e-9
        centre, best = np.where(better, trial, centre), np.where(better, height, best)
        step = np.where(better, newton, step / 2)
        if better.all() and abs(whitened).max() < tolerance:
            break
    return Mode(centre + step, spread)


def _inverse_root(precision: Floats) -> Floats:
    """Return upper triangular R with R Rᵀ = precision⁻¹, for many small matrices at once.

    It is Gram–Schmidt on the identity. A pivot that is not clearly positive, as where a sum over unseen
    answers makes the likelihood convex, is raised.
    """
    remaining = precision.transpose(1, 2, 0).copy()
    root = np.zeros_like(remaining)
    root[np.diag_indices(len(root))] = 1.0
    for j in range(len(root)):
        scale = np.maximum(remaining[j, j], 0.25) ** -0.5
        row = remaining[j, j + 1 :] * scale
        root[:, j] *= scale
        root[:, j + 1 :] -= root[:, j, None] * row
        remaining[j + 1 :, j + 1 :] -= row[:, None] * row
    return root.transpose(2, 0, 1)
