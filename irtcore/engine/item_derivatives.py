"""What the observed information needs of the item model: two derivatives by the logits.

A cell is a place in the flattened (item, category), and its logit is slopes · features + intercept. Another
item model needs only a class with `cells`, `first` and `second`, and its own `curvature_blocks`.
"""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.chunks import Chunk
from irtcore.engine.kernel import Kernel, category_probabilities
from irtcore.engine.structure import Structure


def curvature_blocks(structure: Structure) -> list[Ints]:
    """Return the sets of cells that share second derivatives, as arrays (block, cell of the block).

    An item's categories are a block. So is an item whose answers may be unseen, together with its gates.
    """
    cells = np.arange(structure.possible.size).reshape(structure.possible.shape)[:, 1:]
    if structure.unseen is None:
        return [cells]
    items, gates = structure.unseen
    return [cells, np.hstack([cells[items], cells[gates, 0]])]


class ItemDerivatives:
    """The derivatives of some persons' log-likelihoods, on only the items that any of them has."""

    def __init__(self, kernel: Kernel, chunk: Chunk, features: Floats, wanted: Bools) -> None:
        """`features` is (dimension, point), and `wanted` (item,) leaves out items that are taken apart."""
        structure, mask = kernel.structure, chunk.mask()
        n_items, n_categories = structure.possible.shape
        present: Bools = wanted & mask[:n_items].any(axis=1)
        self._unseen = np.flatnonzero(mask[n_items:].any(axis=1))
        if structure.unseen is not None:
            hiding, gates = (each[self._unseen] for each in structure.unseen)
            present[hiding] = present[gates] = True
        self._items = items = np.flatnonzero(present)
        self._probabilities = category_probabilities(
            kernel.slopes[items], kernel.intercepts[items], structure.possible[items], features
        )
        self.mask = np.vstack([mask[items], mask[n_items + self._unseen]])
        """(row, person): where each of the items counts, and then where each answer is unseen."""

        self._row, self._category = np.nonzero(structure.possible[items] & (np.arange(n_categories) > 0))
        self.cells = items[self._row] * n_categories + self._category
        self._scored = np.zeros((len(self.cells), len(chunk)))
        kept = present[chunk.cells // n_categories]
        self._scored[np.searchsorted(self.cells, chunk.cells[kept])] = chunk.scored[kept]
        if len(self._unseen):
            self._hide(np.searchsorted(items, hiding), np.searchsorted(items, gates))

    def _hide(self, hiding: Ints, gates: Ints) -> None:
        """An unseen answer is y with probability ∝ P(y) · P(gate y = 0). Its derivatives average over y."""
        answers, shown = self._probabilities[hiding], self._probabilities[gates, 1]
        hidden = answers * self._probabilities[gates, 0] + 1e-300
        hidden /= hidden.sum(axis=1, keepdims=True)
        self._hiding, self._gates, self._hidden, self._shown = hiding, gates, hidden, shown

    def first(self, person: Ints, point: Ints) -> Floats:
        """Return the derivative by each of `cells`, for pairs of a person and a point: (cell, pair)."""
        expected = self._probabilities[self._row, self._category].take(point, axis=1)
        if not self.mask[: len(self._items)].all():
            expected *= self.mask[self._row].take(person, axis=1)
        first = np.subtract(self._scored.take(person, axis=1), expected, out=expected)
        if len(self._unseen):
            table, owner = np.zeros_like(self._probabilities), np.zeros(len(self._items), np.intp)
            table[self._hiding] = self._hidden - self._probabilities[self._hiding]
            for gate, share in zip(self._gates.T, (self._hidden * self._shown).swapaxes(0, 1), strict=True):
                table[gate, 1] -= share
            owner[self._hiding] = len(self._items) + np.arange(len(self._unseen))
            owner[self._gates] = owner[self._hiding, None]
            unseen = table[self._row, self._category].take(point, axis=1)
            unseen *= self.mask[owner[self._row]].take(person, axis=1)
            first += unseen
        return first

    def second(self, counts: Floats) -> list[tuple[Ints, Floats]]:
        """Return minus the second derivatives, summed over the persons.

        `counts` (row, point) is `mask` times the persons' weights on the points. For each array of
        `curvature_blocks` come the blocks that are in use, and (block, cell, cell, point).
        """
        n_items, unseen = len(self._items), []
        if len(self._unseen):
            hidden, shown, weights = self._hidden, self._shown, counts[n_items:, None] * self._hidden
            counts[self._hiding] += counts[n_items:]
            for gate, share in zip(self._gates.T, weights.swapaxes(0, 1), strict=True):
                counts[gate] += share
            # What is lost by not seeing y is the covariance, over y, of the first derivatives given y.
            identity = np.eye(hidden.shape[1])[..., None]
            deviations = identity - hidden[:, :, None]
            deviations = np.concatenate([deviations[:, 1:], -shown[:, :, None] * deviations], axis=1)
            lost = np.einsum("bkyq,blyq->bklq", deviations * weights[:, None], deviations)
            unseen = [(self._unseen, -lost)]
        probabilities = self._probabilities[:, 1:]
        others = np.eye(probabilities.shape[1])[..., None] - probabilities[:, None]
        return [(self._items, (counts[:n_items, None] * probabilities)[:, :, None] * others), *unseen]
