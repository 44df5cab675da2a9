"""How the engine's items make up the test's."""

from dataclasses import dataclass
from typing import NamedTuple

from irtcore.arrays import Floats, Ints


class StyleNode(NamedTuple):
    """A decision behind each rating that measures a style, and is an item to the engine."""

    dimension: int
    rows: Ints
    n_outcomes: int


@dataclass(frozen=True, eq=False)
class ItemLayout:
    """Each of the test's items is one of the engine's, with the same categories."""

    rows: Ints
    """For each of the test's items, the engine's item that measures its ability or trait."""

    @property
    def n_rows(self) -> int:
        """How many of the engine's items hold answers. They come before any response indicators."""
        return len(self.rows)

    @property
    def style_nodes(self) -> tuple[StyleNode, ...]:
        return ()

    def probabilities(self, by_row: Floats) -> Floats:
        """(engine's item, outcome, point) -> (item, category, point)"""
        return by_row[self.rows]

    def answers(self, by_row: Ints) -> Ints:
        """(person, engine's item) -> (person, item): the category, or a negative number."""
        return by_row[:, self.rows]

    def reached(self, by_row: Floats) -> Floats | float:
        """Return the probability that an answer gives `rows` an outcome: (item, point)."""
        return 1.0
