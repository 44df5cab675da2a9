"""The test's items as the checks see them: scores, and the model's chances of each, under any model."""

from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.kernel import item_probabilities
from irtcore.engine.parameters import Values
from irtcore.engine.structure import UNSEEN
from irtcore.models.specification import Specification

FEWEST_ANSWERS = 30
"""A pair of items, or an item within a group, is not judged on fewer."""


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Items are in the order of the fit's. A blank that the treatment scores as wrong is a score of 0."""

    specification: Specification

    @cached_property
    def n_scores(self) -> int:
        """Of the test's items, which a response tree has more of than the engine's."""
        specification, possible = self.specification, self.specification.structure.possible
        n_categories = specification.layout.probabilities(1.0 * possible[..., None]).shape[1]
        return n_categories - (possible.shape[1] - specification.n_scores)

    def scores(self, persons: Ints | slice) -> Ints:
        """(person, item): negative where the cell has no score, or only a fraction of credit."""
        scores = self.specification.layout.answers(self.specification.observations.answers[persons])
        return np.where(scores < self.n_scores, scores, np.int8(-1))

    def described(self, persons: Ints) -> Bools:
        """(person, item): the cells that the model gives a chance: scores, and omissions that it models."""
        by_row = self.specification.observations.answers[persons]
        answers = self.specification.layout.answers(by_row)
        described, (items, gates) = answers >= 0, self._gates
        described[:, items] = (by_row[:, gates] >= 0).any(axis=2) | (answers[:, items] == UNSEEN)
        return described

    @cached_property
    def _gates(self) -> tuple[Ints, Ints]:
        """The items with a response indicator, and its row under each score or under all: (item, score)."""
        specification = self.specification
        if unseen := specification.structure.unseen:
            return np.argsort(specification.item_rows)[unseen.items], unseen.gates
        items = np.flatnonzero([item in specification.indicators for item in specification.items])
        rows = [specification.indicators[specification.items[item]] for item in items]
        return items, np.array(rows, np.intp)[:, None]

    @cached_property
    def answer_rows(self) -> Ints:
        """(item, n): the engine's items that hold its answer."""
        layout = self.specification.layout
        return np.column_stack([layout.rows, *(node.rows for node in layout.style_nodes)])

    @cached_property
    def item_of_row(self) -> Ints:
        """(engine's item,): the item whose answer or indicator it is, or -1."""
        owner = np.full(self.specification.structure.n_items, -1)
        owner[self.answer_rows] = np.arange(len(self.answer_rows))[:, None]
        owner[self._gates[1]] = self._gates[0][:, None]
        return owner

    @cached_property
    def ability(self) -> Ints:
        """(item,): the first ability or trait that it measures."""
        specification = self.specification
        return specification.structure.loads[specification.item_rows][:, specification.abilities].argmax(
            axis=1
        )

    @cached_property
    def group(self) -> Ints:
        """(person,)"""
        return self.specification.observations.population // self.specification.n_strata

    def chances(self, values: Values, latent_class: int, z: Floats) -> Floats:
        """Return the chance of answering with each score: (dimension, point) -> (item, score, point)."""
        structure, (items, gates) = self.specification.structure, self._gates
        by_row = item_probabilities(
            structure, values.slopes, values.intercepts[latent_class], structure.features(z)
        )
        chances = self.specification.layout.probabilities(by_row)[:, : self.n_scores]
        chances[items] *= by_row[gates, 1]
        return chances
