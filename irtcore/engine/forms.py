"""The items of the general kernel, in groups that share a link and a number of outcomes.

Their predictors are combinations of the same logits that all items have. An item with guessing keeps the
logit of its guessing parameter in category 0, which otherwise has none. The steps between a graded item's
logits are its cumulative logits, where those of other items are adjacent ones.
"""

from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.links import Cumulative, Guessing, Link


class Form(NamedTuple):
    link: type[Link]
    items: Ints
    categories: Ints
    """(item, outcome): the possible categories."""
    contrasts: Floats
    """(item, predictor, category): turns logits into predictors."""
    rows: Ints
    """(item, outcome): rows of the kernel's costs. The first is the item's own."""

    def among(self, wanted: Bools) -> "Form":
        """Keep the items that are marked in `wanted`, which covers all of the structure's."""
        kept = wanted[self.items]
        return Form(self.link, self.items[kept], self.categories[kept], self.contrasts[kept], self.rows[kept])

    def at(self, coefficients: Floats, features: Floats) -> Link:
        """`coefficients` (item, category, dimension + 1) are all items' slopes and intercepts."""
        return self.link(self.contrasts @ coefficients[self.items], features)

    def outcome_counts(self, counts: Floats) -> Floats:
        """(row of the kernel's costs, n) -> (item, outcome, n)"""
        own = counts[self.rows]
        own[:, 0] -= own[:, 1:].sum(axis=1)
        return own

    def outcome_slopes(self, coefficients: Floats, features: Floats) -> Floats:
        """Return the derivative of each outcome's log probability by each logit.

        (item, outcome, category, point)
        """
        n_items, n_outcomes = self.rows.shape
        by_predictors = self.at(coefficients, features.repeat(n_outcomes, axis=1)).gradient(
            np.eye(n_outcomes)[None]
        )
        by_logits = (self.contrasts.mT @ by_predictors).reshape(n_items, -1, features.shape[1], n_outcomes)
        return by_logits.transpose(0, 3, 1, 2)


def make_forms(possible: Bools, guessed: Ints, graded: Ints, first_row: int) -> tuple[Form, ...]:
    """A graded item's step over an impossible category is the mean of the steps that it spans."""
    identity, sizes = np.eye(possible.shape[1]), possible[graded].sum(axis=1)
    groups: list[tuple[type[Link], Ints]] = [(Guessing, guessed)] if len(guessed) else []
    groups += [(Cumulative, graded[sizes == size]) for size in np.unique(sizes)]
    forms = []
    for link, items in groups:
        categories = np.nonzero(possible[items])[1].reshape(len(items), -1)
        contrasts = identity[categories]
        if link is Cumulative:
            contrasts = np.diff(contrasts, axis=1) / np.diff(categories)[..., None]
        rows = first_row + np.arange(categories[:, 1:].size).reshape(len(items), -1)
        forms.append(Form(link, items, categories, contrasts, np.column_stack([items, rows])))
        first_row += rows.size
    return tuple(forms)
