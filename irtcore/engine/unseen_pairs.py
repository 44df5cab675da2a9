"""Unseen answers on a grid of two blocks, with the items on the first block and their gates on the second.

An unseen cell has the probability Σ_y P(y | q) · P(gate y = 0 | r), and nothing else ties the blocks
together. So only the persons who have such cells need an array over the pairs of nodes (q, r), and only
those cells enter it one by one.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.chunks import Counted, dense
from irtcore.engine.integration import exponentiate
from irtcore.engine.kernel import Kernel


class UnseenPairs:
    def __init__(
        self, kernel: Kernel, features: Floats, table: Floats, coupling: Floats, dtype: type[np.floating]
    ) -> None:
        """`features` and the kernel's costs `table` are at the nodes of both blocks, laid end to end."""
        assert kernel.structure.unseen is not None
        self.kernel, (self._items, self._gates) = kernel, kernel.structure.unseen
        self.shape, cut = coupling.shape[1:], coupling.shape[1]
        self._features = features[:, :cut]
        self._answers = np.exp(kernel.unseen_answers(self._features, table[:, :cut]))
        self._shut = np.exp(-table[:, cut:][self._gates])
        self._chances = self._answers.mT @ self._shut + 1e-300
        self.logs = np.log(np.vstack([self._chances, coupling])).reshape(-1, coupling[0].size)
        self.logs = np.asarray(self.logs, dtype)
        """(row, pair): a row for each item, and then each population's prior."""
        self.counts = np.zeros(self.logs.shape)
        """The posterior weight of the persons for whom each row counts."""

    def finish_gradient(self, counts: Floats) -> Floats:
        """Spread the cells over the answers that they may hide, into the `counts` of the kernel's costs.

        Return the weight of all persons with unseen answers on the pairs, by population.
        """
        kernel, structure, cut = self.kernel, self.kernel.structure, self.shape[0]
        assert kernel.gradient is not None
        ratios = self.counts[: len(self._items)].reshape(self._chances.shape) / self._chances
        answers, shut = self._answers * (self._shut @ ratios.mT), self._shut * (self._answers @ ratios)
        counts[self._items, :cut] += answers.sum(axis=1)
        for gates, own in zip(self._gates.T, shut.swapaxes(0, 1), strict=True):
            counts[gates, cut:] += own
        rows = structure.cell_rows[self._items]
        counts[rows[rows >= 0], :cut] += answers[rows >= 0]
        answers[~structure.structured[self._items]] = 0
        kernel.gradient.intercepts[kernel.latent_class, self._items] += answers.sum(axis=2)
        kernel.gradient.slopes[self._items] += answers @ self._features.T
        return self.counts[len(self._items) :].reshape(-1, *self.shape)


class PairPosterior:
    """Of those persons in a chunk who have unseen answers."""

    def __init__(self, pairs: UnseenPairs, unseen: Counted, priors: Counted, logs: Floats) -> None:
        """`logs` (node, person) is the log-likelihood of all that was seen, in a part for each block.

        `priors` says to which of the grid's populations each person belongs.
        """
        self._pairs, dtype = pairs, pairs.logs.dtype
        mask = dense(unseen.mask)
        self.persons, used = np.flatnonzero(mask.any(axis=0)), mask.any(axis=1)
        items = pairs.kernel.structure.unseen_rows
        self._rows = np.append(unseen.rows[used] - items.start, priors.rows + items.stop - items.start)
        self._mask = np.vstack([mask[used], priors.mask], dtype=dtype).take(self.persons, axis=1)

        first, second = np.split(logs.take(self.persons, axis=1), pairs.shape[:1])
        peaks = first.max(axis=0), second.max(axis=0)
        self._flat = pairs.logs[self._rows].T @ self._mask
        self.mass = self._flat.reshape(*pairs.shape, -1)
        """(q, r, person), up to a factor exp(`peak`)."""
        self.mass += np.asarray(first - peaks[0], dtype)[:, None]
        self.mass += np.asarray(second - peaks[1], dtype)
        self.peak = peaks[0] + peaks[1] + exponentiate(self._flat)

    def margins(self) -> Floats:
        return np.vstack([self.mass.sum(axis=1), self.mass.sum(axis=0)])

    def across(self, first: Floats, second: Floats) -> Floats:
        """Return Σ mass · first[q] · second[..., r]: (..., person)."""
        summed = np.asarray(first, self.mass.dtype) @ self.mass.reshape(len(first), -1)
        return second @ summed.reshape(self.mass.shape[1:])

    def add_gradient(self, scale: Floats) -> None:
        """`scale` is each of the chunk's persons' weight over their total mass."""
        weighted = self._mask * np.asarray(scale[self.persons], self._mask.dtype)
        self._pairs.counts[self._rows] += weighted @ self._flat.T
