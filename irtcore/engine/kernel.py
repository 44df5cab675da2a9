"""The item model, evaluated at any set of points, with its derivatives.

The structured kernel, which is here, serves items that are linear in sufficient statistics. It hands the
others to `general_kernel.py`.
"""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.chunks import Chunk
from irtcore.engine.general_kernel import ChosenCosts, GeneralCosts
from irtcore.engine.parameters import Values
from irtcore.engine.structure import FamilyRun, Structure

_SAFE_LOGIT = 60.0
_LARGEST_LOG = {4: 80.0, 8: 650.0}
"""Of the numbers that floats of so many bytes hold with room to spare."""
_STEP = 1e-3


def category_probabilities(slopes: Floats, intercepts: Floats, possible: Bools, features: Floats) -> Floats:
    """Return P(X_i = k) ∝ exp(slopes[i, k] · features + intercepts[i, k]).

    (item, category, dimension), (..., item, category), (dimension, point) -> (..., item, category, point)
    """
    odds = slopes @ features + np.where(possible, intercepts, -np.inf)[..., None]
    odds -= odds.max(axis=-2, keepdims=True)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


def item_probabilities(structure: Structure, slopes: Floats, intercepts: Floats, features: Floats) -> Floats:
    """Return the probabilities of all of a structure's items, whatever their form.

    (item, category, dimension), (item, category), (dimension, point) -> (item, category, point)
    """
    if structure.structured.any():
        probabilities = category_probabilities(slopes, intercepts, structure.possible, features)
    else:
        probabilities = np.zeros((*intercepts.shape, features.shape[1]))
    for form in structure.forms:
        logs = form.at(np.dstack([slopes, intercepts]), features).log_probabilities()
        probabilities[form.items[:, None], form.categories] = np.exp(logs)
    return probabilities


def item_information(
    structure: Structure, slopes: Floats, intercepts: Floats, features: Floats, dimension: int
) -> tuple[Floats, Floats]:
    """Return the information Σ_k P′²/P along a feature, and Warm's Σ_k P′P″/P: (item, point) each."""
    step = _STEP * (np.arange(len(features)) == dimension)[:, None]
    down, at, up = (
        item_probabilities(structure, slopes, intercepts, features + k * step) for k in (-1, 0, 1)
    )
    first = (up - down) / (2 * _STEP)
    relative = first / (at + 1e-300)
    return (relative * first).sum(axis=1), (relative * (up - 2 * at + down)).sum(axis=1) / _STEP**2


class Kernel:
    """The items of one latent class. Gradients are added to `gradient`, where there is one."""

    def __init__(
        self, structure: Structure, values: Values, latent_class: int, gradient: Values | None
    ) -> None:
        self.structure, self.latent_class, self.gradient = structure, latent_class, gradient
        self.slopes, self.intercepts = values.slopes, values.intercepts[latent_class]
        self.coefficients = np.concatenate([self.slopes, self.intercepts[..., None]], axis=-1)
        self.linear = self.coefficients
        """The coefficients of the structured items, and 0 for the others."""
        if structure.forms:
            self.linear = self.coefficients * structure.structured[:, None, None]
        self.odds = np.exp(self.linear[..., -1]) * structure.possible

    def fits_single_precision(self, features: Floats) -> bool:
        """Whether no exponential at these points, (dimension, ...), comes near the end of float32's range."""
        largest = np.append(abs(features).reshape(len(features), -1).max(axis=1), 1.0)
        parts = [
            self.linear,
            *(form.contrasts @ self.coefficients[form.items] for form in self.structure.forms),
        ]
        return self.structure.unseen is None and all(
            (abs(part) @ largest).max() < _SAFE_LOGIT for part in parts
        )

    def statistics(self, chunk: Chunk) -> tuple[Floats, Floats]:
        """Return the sums of the chosen categories' slopes (dimension, person) and intercepts (person,)."""
        coefficients = self.linear.reshape(self.intercepts.size, -1)[chunk.cells].T
        sums = np.asarray(coefficients.astype(chunk.scored.dtype) @ chunk.scored, float)
        return sums[:-1], sums[-1]

    def unseen_answers(self, features: Floats, table: Floats) -> Floats:
        """Return log P(answer) for the items with unseen answers, from the costs: (item, category, point)."""
        structure = self.structure
        assert structure.unseen is not None
        items = structure.unseen.items
        logs = self.linear[items, :, :-1] @ features + self.linear[items, :, -1:] - table[items, None]
        if structure.forms:
            rows = structure.cell_rows[items]
            logs[rows >= 0] -= table[rows[rows >= 0]]
        logs[~structure.possible[items]] = -np.inf
        return logs

    def add_scored(self, chunk: Chunk, features: Floats, weights: Floats) -> None:
        """Add the gradient through `statistics`, given each person's weight and weighted mean features."""
        assert self.gradient is not None
        sums = chunk.scored @ np.vstack([features, weights], dtype=chunk.scored.dtype).T
        if self.structure.forms:
            sums *= self.structure.structured[chunk.cells // self.slopes.shape[1], None]
        self.gradient.slopes.reshape(-1, len(features))[chunk.cells] += sums[:, :-1]
        self.gradient.intercepts[self.latent_class].reshape(-1)[chunk.cells] += sums[:, -1]


class Normalisers:
    """What each item takes from the log-likelihood at each point, whichever category was chosen.

    That is its log normaliser, log Σ_k exp(logit_k). The items of a family share exp(slopes · features),
    which leaves their normalisers as one matrix product. After the items comes a row for each item with
    unseen answers, holding −log P(unseen), and then the general kernel's further rows.
    """

    def __init__(
        self,
        kernel: Kernel,
        features: Floats,
        batches: tuple[FamilyRun, ...],
        mask: Floats | None = None,
        *,
        seen_only: bool = False,
        items: Ints | None = None,
    ) -> None:
        """`features` is (dimension, point). The work is done in its precision.

        `mask` (row, person) may be given where the points belong to those persons in turn. The table may then
        have the items' rows only. `seen_only` leaves the rows of unseen answers at 0. If the structure has
        no other rows than its items', the rows may be just some `items`, which `batches` then numbers from 0.
        """
        self._kernel, self._features, structure = kernel, features, kernel.structure
        self._own = mask if structure.has_parallel_curves else None
        self._unseen = None if seen_only else structure.unseen
        self._general: list[GeneralCosts | ChosenCosts] = []
        self._items = np.arange(structure.n_items) if items is None else items
        self._leaders = np.concatenate([np.arange(0), *(self._items[rows][::n] for rows, n in batches)])
        """The first item of each family."""
        slopes = np.asarray(kernel.linear[self._leaders, :, :-1], features.dtype)
        self._slopes = slopes.reshape(-1, len(features))
        self._shared = shared = (self._slopes @ features).reshape(*slopes.shape[:2], features.shape[1])
        """(family, category, point)"""
        largest = max(shared.max(initial=0), -shared.min(initial=0)) + abs(kernel.linear[..., -1]).max()
        self._peaks = None
        if largest < _LARGEST_LOG[features.itemsize]:
            np.exp(shared[:, 1:], out=shared[:, 1:])
            shared[:, 0] = 1
        else:
            self._peaks = shared.max(axis=1, keepdims=True)
            np.exp(np.subtract(shared, self._peaks, out=shared), out=shared)
        self._normalisers = np.empty(
            (batches[-1].items.stop if batches else 0, features.shape[1]), shared.dtype
        )
        self._parts, end = [], 0
        all_odds = np.asarray(kernel.odds if items is None else kernel.odds[items], shared.dtype)
        for rows, size in batches:
            odds = all_odds[rows].reshape(-1, size, shared.shape[1])
            families, normalisers = slice(end, end := end + len(odds)), self._normalisers[rows]
            normalisers = np.matmul(odds, shared[families], out=normalisers.reshape(len(odds), size, -1))
            self._parts.append((rows, families, odds, normalisers))
        plain = not (structure.forms or structure.unseen) and self._peaks is None
        self._table = None if plain else self.table

    @cached_property
    def table(self) -> Floats:
        """(row, point)"""
        kernel, features, structure, own = self._kernel, self._features, self._kernel.structure, self._own
        n_rows = len(self._items) + (structure.n_rows - structure.n_items if own is None else 0)
        table = np.empty((n_rows, features.shape[1]), features.dtype)
        for items, families, _, normalisers in self._parts:
            costs = np.log(normalisers, out=table[items].reshape(normalisers.shape))
            if self._peaks is not None:
                costs += self._peaks[families]
        self._general = [
            GeneralCosts(form, kernel.coefficients, features, table)
            if own is None
            else ChosenCosts(form, kernel.coefficients, features, table, own)
            for form in structure.forms
        ]
        table[structure.unseen_rows] = 0
        if self._unseen:
            hidden = np.exp(kernel.unseen_answers(features, table) - table[self._unseen.gates])
            total = hidden.sum(axis=1) + 1e-300
            table[structure.unseen_rows] = -np.log(total)
            self._hidden = hidden / total[:, None]
        return table

    def summed(self, mask: Floats, n_nodes: int) -> Floats:
        """Return Σ_row mask · table, where the points are (node, person or 1): (node, person).

        Logarithms are most of the work. So, where it can, this takes one of each product of as many
        normalisers as cannot overflow.
        """
        normalisers = self._normalisers
        shared_points = normalisers.shape[1] != n_nodes * mask.shape[1]
        if self._table is not None or shared_points:
            table = self.table.reshape(len(self.table), n_nodes, -1)
            return np.einsum("in,iqn->qn", np.asarray(mask[: len(table)], table.dtype), table)
        normalisers = normalisers.reshape(len(mask), n_nodes, -1)
        if not mask.all():
            np.copyto(normalisers, 1, where=mask[:, None] == 0)
        size = max(1, int(_LARGEST_LOG[8] / np.log([normalisers.max(), 1 / normalisers.min(), 2]).max()))
        groups = (normalisers[start : start + size] for start in range(0, len(mask), size))
        return np.add.reduce([np.log(group.prod(axis=0, dtype=float)) for group in groups])

    def pull(self, counts: Floats) -> Floats:
        """Differentiate −Σ_row counts · table, once and after any use of `table` or `summed`.

        Return the gradient by the features, (dimension, point). `counts` is (row, n), where n divides the
        number of points and repeats along them.
        """
        by_features, counts = np.zeros_like(self._features), np.asarray(counts, self._features.dtype)
        if self._unseen:
            counts = self._spread_unseen(counts, by_features)
        for general in self._general:
            by_features += general.pull(counts)
        if self._general and self._parts:
            structured = self._kernel.structure.structured
            counts = counts[: len(structured)] * structured[:, None]
        self._expected = np.empty_like(self._shared)
        for items, families, odds, normalisers in self._parts:
            in_blocks = normalisers.reshape(items.stop - items.start, -1, counts.shape[1])
            np.divide(counts[items, None], in_blocks, out=in_blocks)
            multiply = np.multiply if odds.shape[1] == 1 else np.matmul
            multiply(odds.mT, normalisers, out=self._expected[families])
        if self._parts:
            self._expected *= self._shared
            by_features -= self._slopes.T @ self._expected.reshape(-1, by_features.shape[1])
        return by_features

    def add_gradient(self, weights: Floats) -> None:
        """After `pull`, add the gradient by the slopes and intercepts, with these weights on the points."""
        weights = np.asarray(weights, self._features.dtype)
        kernel, weighted = self._kernel, (self._features * weights).T
        assert kernel.gradient is not None
        by_slopes, by_intercepts = kernel.gradient.slopes, kernel.gradient.intercepts[kernel.latent_class]
        for rows, families, odds, ratios in self._parts:
            if odds.shape[1] == 1:
                sums = self._expected[families].reshape(-1, len(weights)) @ weights
            else:
                sums = odds * (ratios @ (self._shared[families] * weights).mT)
            by_intercepts[self._items[rows]] -= sums.reshape(-1, odds.shape[2])
        # A family's slopes are the same parameters, so its first item can take the whole gradient.
        sums = self._expected.reshape(-1, len(weights)) @ weighted
        by_slopes[self._leaders] -= sums.reshape(len(self._leaders), *by_slopes.shape[1:])
        for general in self._general:
            general.add_gradient(weighted, weights, by_slopes, by_intercepts)
        if unseen := self._unseen:
            by_intercepts[unseen.items] += self._hidden @ weights
            by_slopes[unseen.items] += self._hidden @ weighted

    def _spread_unseen(self, counts: Floats, by_features: Floats) -> Floats:
        """Spread unseen cells over the answers that they may hide, and return the items' counts with them."""
        structure = self._kernel.structure
        assert structure.unseen is not None
        items, gates = structure.unseen
        counts = np.tile(counts, by_features.shape[1] // counts.shape[1])
        self._hidden *= counts[structure.unseen_rows, None]
        counts[items] += counts[structure.unseen_rows]
        for category in range(gates.shape[1]):
            counts[gates[:, category]] += self._hidden[:, category]
        if structure.forms:
            rows = structure.cell_rows[items]
            counts[rows[rows >= 0]] += self._hidden[rows >= 0]
            self._hidden[~structure.structured[items]] = 0
        by_features += np.tensordot(self._kernel.slopes[items], self._hidden, ([0, 1], [0, 1]))
        return counts
