"""What the observed information needs of the item model: two derivatives by the logits.

A cell is a place in the flattened (item, category), and its logit is slopes · features + intercept. The
items of the general kernel get theirs from their links.
"""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.chunks import Chunk
from irtcore.engine.forms import Form
from irtcore.engine.kernel import Kernel, category_probabilities
from irtcore.engine.structure import Structure

_TINY = 1e-12


def curvature_blocks(structure: Structure) -> list[Ints]:
    """Return the sets of cells that share second derivatives, as arrays (block, cell of the block).

    An item's categories are a block. So is an item whose answers may be unseen, together with its gates.
    """
    cells = np.arange(structure.possible.size).reshape(structure.possible.shape)
    own = cells[:, _first_category(structure) :]
    if structure.unseen is None:
        return [own]
    items, gates = structure.unseen
    return [own, np.hstack([own[items], cells[gates, 1]])]


def _first_category(structure: Structure) -> int:
    """Category 0 has a logit of its own only where that is the logit of guessing."""
    return 0 if structure.guessed else 1


class ItemDerivatives:
    """The derivatives of some persons' log-likelihoods, on only the items that any of them has."""

    def __init__(
        self, kernel: Kernel, chunk: Chunk, features: Floats, wanted: Bools, dtype: type[np.floating]
    ) -> None:
        """`features` is (dimension, point), and `wanted` (item,) leaves out items that are taken apart.

        `dtype` is that of the derivatives at persons' nodes.
        """
        structure, mask = kernel.structure, chunk.mask()
        n_items, n_categories = structure.possible.shape
        present: Bools = wanted & mask[:n_items].any(axis=1)
        self._unseen = np.flatnonzero(mask[structure.unseen_rows].any(axis=1))
        if structure.unseen is not None:
            hiding, gates = (each[self._unseen] for each in structure.unseen)
            present[hiding] = present[gates] = True
        self._items = items = np.flatnonzero(present)
        self._dtype = dtype
        single = structure.n_dimensions > 2 and kernel.fits_single_precision(features)
        of_tables: type[np.floating] = np.float32 if single else np.float64
        slopes, intercepts, points = (
            np.asarray(each, of_tables) for each in (kernel.slopes[items], kernel.intercepts[items], features)
        )
        self._probabilities = category_probabilities(slopes, intercepts, structure.possible[items], points)
        self._kernel, self._features, self._from = kernel, features, _first_category(structure)
        self._forms = [own for form in structure.forms if len((own := form.among(present)).items)]
        for form in self._forms:
            logs = form.at(kernel.coefficients, features).log_probabilities()
            self._probabilities[items.searchsorted(form.items)[:, None], form.categories] = np.exp(logs)
        further = [form.rows[:, 1:].ravel() for form in self._forms]
        self._rows = np.concatenate([items, n_items + self._unseen, *further])
        self.mask = np.asarray(mask[self._rows], self._dtype)
        """(row, person): the rows of the kernel's costs that are in use, in their order."""

        has_logit = structure.possible & (np.arange(n_categories) > 0)
        has_logit[list(structure.guessed), 0] = True
        self._row, self._category = np.nonzero(has_logit[items])
        self.cells = items[self._row] * n_categories + self._category
        self._scored = np.zeros((len(self.cells), len(chunk)), self._dtype)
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

    def first(self, n_nodes: Ints, point: Ints) -> Floats:
        """Return the derivative by each of `cells` at the nodes, of which each person has `n_nodes` in turn.

        (person,), (node,) -> (cell, node)
        """
        expected = self._at(self._probabilities, point)
        mask = self.mask[self._row]
        partly = np.flatnonzero(~mask.all(axis=1))
        some = slice(None) if 3 * len(partly) > len(mask) else partly
        expected[some] *= mask[some].repeat(n_nodes, axis=1)
        first = np.subtract(self._scored.repeat(n_nodes, axis=1), expected, out=expected)
        if len(self._unseen):
            table, owner = np.zeros_like(self._probabilities), np.zeros(len(self._items), np.intp)
            table[self._hiding] = self._hidden - self._probabilities[self._hiding]
            for gate, share in zip(self._gates.T, (self._hidden * self._shown).swapaxes(0, 1), strict=True):
                table[gate, 1] -= share
            owner[self._hiding] = len(self._items) + np.arange(len(self._unseen))
            owner[self._gates] = owner[self._hiding, None]
            unseen = self._at(table, point)
            unseen *= self.mask[owner[self._row]].repeat(n_nodes, axis=1)
            first += unseen
        if self._forms:
            counts = self.mask.repeat(n_nodes, axis=1)
            if len(self._unseen):
                self._add_hidden(counts, self._hidden.take(point, axis=2))
            for form in self._forms:
                link = form.at(self._kernel.coefficients, self._features.take(point, axis=1))
                by_logits = form.contrasts.mT @ link.gradient(self._outcome_counts(form, counts))
                own = np.isin(self._items[self._row], form.items)
                first[own] = by_logits[
                    form.items.searchsorted(self._items[self._row[own]]), self._category[own]
                ]
        return first

    def _at(self, table: Floats, point: Ints) -> Floats:
        """(item, category, point) -> (cell, node). Tiny numbers become 0, as denormal products are slow."""
        by_cell = np.asarray(table[self._row, self._category], self._dtype)
        return (by_cell * (abs(by_cell) > _TINY)).take(point, axis=1, mode="wrap")  # The fastest mode.

    def _outcome_counts(self, form: Form, counts: Floats) -> Floats:
        return form._replace(rows=self._rows.searchsorted(form.rows)).outcome_counts(counts)

    def _add_hidden(self, counts: Floats, hidden: Floats) -> Floats:
        """Count the unseen answers as the answers that they may be, and return these counts."""
        unseen = counts[len(self._items) :][: len(self._unseen)]
        counts[self._hiding] += unseen
        rows, weights = self._kernel.structure.cell_rows[self._items[self._hiding]], unseen[:, None] * hidden
        counts[self._rows.searchsorted(rows[rows >= 0])] += weights[rows >= 0]
        return weights

    def second(self, counts: Floats, features: Floats) -> list[tuple[Ints, Floats]]:
        """Return minus the second derivatives by the coefficients of some features, summed over the persons.

        `counts` (row, point) is `mask` times the persons' weights on the points, and `features` is (feature,
        point). For each array of `curvature_blocks` come the blocks that are in use, and (block, cell, cell,
        feature, feature).
        """
        products = (features[:, None] * features).reshape(-1, features.shape[1]).T

        def summed(by_point: Floats) -> Floats:
            sums = by_point.reshape(-1, len(products)) @ np.asarray(products, by_point.dtype)
            return sums.reshape(*by_point.shape[:-1], len(features), len(features))

        n_items, unseen = len(self._items), []
        if len(self._unseen):
            hidden, shown, weights = self._hidden, self._shown, self._add_hidden(counts, self._hidden)
            for gate, share in zip(self._gates.T, weights.swapaxes(0, 1), strict=True):
                counts[gate] += share
            # What is lost by not seeing y is the covariance, over y, of the first derivatives given y.
            identity = np.eye(hidden.shape[1])[..., None]
            deviations = identity - hidden[:, :, None]
            by_logits, hiding = deviations.copy(), self._items[self._hiding]
            for form in self._forms:
                own = form.among(np.isin(np.arange(self._kernel.structure.n_items), hiding))
                if len(places := hiding.searchsorted(own.items)):
                    slopes = own.outcome_slopes(self._kernel.coefficients, self._features)
                    by_outcome = deviations[places[:, None], own.categories]
                    by_logits[places] = np.einsum("bkjq,bkyq->bjyq", slopes, by_outcome)
            deviations = np.concatenate([by_logits[:, self._from :], -shown[:, :, None] * deviations], axis=1)
            lost = np.einsum("bkyq,blyq->bklq", deviations * weights[:, None], deviations)
            unseen = [(self._unseen, -summed(lost))]
        probabilities = self._probabilities[:, self._from :]
        expected = probabilities * np.asarray(counts[:n_items, None], probabilities.dtype)
        seen: Floats
        if len(features) == 1:
            scaled = probabilities * np.asarray(products[:, 0], probabilities.dtype)
            seen = -(expected @ scaled.mT)[..., None, None]
        else:
            seen = -summed(expected[:, :, None] * probabilities[:, None])
        np.einsum("ikkfg->ikfg", seen)[:] += summed(expected)
        for form in self._forms:
            link, contrasts = (
                form.at(self._kernel.coefficients, self._features),
                form.contrasts[..., self._from :],
            )
            curvature = link.curvature(self._outcome_counts(form, counts))
            halfway = contrasts.mT[:, None] @ curvature
            by_logits = contrasts.mT @ halfway.reshape(*halfway.shape[:2], -1)
            seen[self._items.searchsorted(form.items)] = summed(
                by_logits.reshape(-1, *seen.shape[1:3], len(products))
            )
        return [(self._items, seen), *unseen]
