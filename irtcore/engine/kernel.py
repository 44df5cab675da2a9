"""The item model, evaluated at any set of points, with its derivatives."""

import numpy as np

from irtcore.arrays import Bools, Floats
from irtcore.engine.chunks import Chunk
from irtcore.engine.parameters import Values
from irtcore.engine.structure import FamilyRun, Structure

_SAFE_LOGIT = 60.0


def category_probabilities(slopes: Floats, intercepts: Floats, possible: Bools, features: Floats) -> Floats:
    """Return P(X_i = k) ∝ exp(slopes[i, k] · features + intercepts[i, k]).

    (item, category, dimension), (..., item, category), (dimension, point) -> (..., item, category, point)
    """
    logits = slopes @ features + np.where(possible, intercepts, -np.inf)[..., None]
    odds = np.exp(logits - logits.max(axis=-2, keepdims=True))
    return odds / odds.sum(axis=-2, keepdims=True)


class Kernel:
    """The items of one latent class. Gradients are added to `gradient`, where there is one."""

    def __init__(
        self, structure: Structure, values: Values, latent_class: int, gradient: Values | None
    ) -> None:
        self.structure, self.latent_class, self.gradient = structure, latent_class, gradient
        self.slopes, self.intercepts = values.slopes, values.intercepts[latent_class]
        self.odds = np.exp(self.intercepts) * structure.possible
        self._coefficients = np.concatenate([self.slopes, self.intercepts[..., None]], axis=-1)

    def fits_single_precision(self, features: Floats) -> bool:
        """Whether no exponential at these points, (dimension, ...), comes near the end of float32's range."""
        largest = np.append(abs(features).reshape(len(features), -1).max(axis=1), 1.0)
        return self.structure.unseen is None and bool((abs(self._coefficients) @ largest).max() < _SAFE_LOGIT)

    def statistics(self, chunk: Chunk) -> tuple[Floats, Floats]:
        """Return the sums of the chosen categories' slopes (dimension, person) and intercepts (person,)."""
        sums = self._coefficients.reshape(self.intercepts.size, -1)[chunk.cells].T @ chunk.scored
        return sums[:-1], sums[-1]

    def add_scored(self, chunk: Chunk, features: Floats, weights: Floats) -> None:
        """Add the gradient through `statistics`, given each person's weight and weighted mean features."""
        assert self.gradient is not None
        sums = chunk.scored @ np.vstack([features, weights]).T
        self.gradient.slopes.reshape(-1, len(features))[chunk.cells] += sums[:, :-1]
        self.gradient.intercepts[self.latent_class].reshape(-1)[chunk.cells] += sums[:, -1]


class Normalisers:
    """What each item takes from the log-likelihood at each point, whichever category was chosen.

    That is its log normaliser, log Σ_k exp(logit_k). The items of a family share exp(slopes · features),
    which leaves their normalisers as one matrix product. After the items comes a row for each item with
    unseen answers, holding −log P(unseen).
    """

    def __init__(self, kernel: Kernel, features: Floats, batches: tuple[FamilyRun, ...]) -> None:
        """`features` is (dimension, point). The work is done in its precision."""
        self._kernel, self._features = kernel, features
        n_items, n_categories, _ = kernel.slopes.shape
        unseen = kernel.structure.unseen
        self.table = np.empty(
            (n_items + (len(unseen.items) if unseen else 0), features.shape[1]), features.dtype
        )
        """(row, point)"""
        self._parts = []
        self._expected: list[Floats] = []
        for items, size in batches:
            slopes = np.asarray(kernel.slopes[items][::size], features.dtype)
            shared = (slopes.reshape(-1, len(features)) @ features).reshape(len(slopes), n_categories, -1)
            peak = shared.max(axis=1, keepdims=True)
            shared -= peak
            np.exp(shared, out=shared)
            odds = np.asarray(kernel.odds[items], features.dtype).reshape(len(slopes), size, n_categories)
            normalisers = odds @ shared
            costs = np.log(normalisers, out=self.table[items].reshape(normalisers.shape))
            costs += peak
            self._parts.append((items, slopes, shared, odds, normalisers))
        if unseen:
            logits = kernel.slopes[unseen.items] @ features + kernel.intercepts[unseen.items, :, None]
            logits -= self.table[unseen.items, None] + self.table[unseen.gates]
            hidden = np.exp(logits) * kernel.structure.possible[unseen.items, :, None]
            total = hidden.sum(axis=1) + 1e-300
            self.table[n_items:] = -np.log(total)
            self._hidden = hidden / total[:, None]

    def pull(self, counts: Floats) -> Floats:
        """Differentiate −Σ_row counts · table, once: return the gradient by the features, (dimension, point).

        `counts` is (row, n), where n divides the number of points and repeats along them.
        """
        by_features, counts = np.zeros_like(self._features), np.asarray(counts, self._features.dtype)
        if self._kernel.structure.unseen:
            counts = self._spread_unseen(counts, by_features)
        for items, slopes, shared, odds, normalisers in self._parts:
            in_blocks = normalisers.reshape(items.stop - items.start, -1, counts.shape[1])
            np.divide(counts[items, None], in_blocks, out=in_blocks)
            expected = odds.mT * normalisers if odds.shape[1] == 1 else odds.mT @ normalisers
            expected *= shared
            self._expected.append(expected.reshape(-1, by_features.shape[1]))
            by_features -= slopes.reshape(-1, len(by_features)).T @ self._expected[-1]
        return by_features

    def add_gradient(self, weights: Floats) -> None:
        """After `pull`, add the gradient by the slopes and intercepts, with these weights on the points."""
        weights = np.asarray(weights, self._features.dtype)
        kernel, weighted = self._kernel, (self._features * weights).T
        assert kernel.gradient is not None
        by_slopes, by_intercepts = kernel.gradient.slopes, kernel.gradient.intercepts[kernel.latent_class]
        for (items, slopes, shared, odds, ratios), expected in zip(self._parts, self._expected, strict=True):
            if odds.shape[1] == 1:
                by_intercepts[items] -= (expected @ weights).reshape(-1, odds.shape[2])
            else:
                shared *= weights
                by_intercepts[items] -= (odds * (ratios @ shared.mT)).reshape(-1, odds.shape[2])
            # A family's slopes are the same parameters, so its first item can take the whole gradient.
            by_slopes[items][:: odds.shape[1]] -= (expected @ weighted).reshape(slopes.shape)
        if unseen := kernel.structure.unseen:
            by_intercepts[unseen.items] += self._hidden @ weights
            by_slopes[unseen.items] += self._hidden @ weighted

    def _spread_unseen(self, counts: Floats, by_features: Floats) -> Floats:
        """Spread unseen cells over the answers that they may hide, and return the items' counts with them."""
        assert self._kernel.structure.unseen is not None
        items, gates = self._kernel.structure.unseen
        counts = np.tile(counts, by_features.shape[1] // counts.shape[1])
        self._hidden *= counts[-len(items) :, None]
        counts[items] += counts[-len(items) :]
        for category in range(gates.shape[1]):
            counts[gates[:, category]] += self._hidden[:, category]
        by_features += np.tensordot(self._kernel.slopes[items], self._hidden, ([0, 1], [0, 1]))
        return counts
