"""One person who answers one rating item, with their style and without. Answers count from 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irtcore.arrays import Floats, Ints
from irtcore.docstrings import lists_fields
from irtcore.results.rating_curves import RatingCurves, rating_curves

__all__ = ["respondent"]

EDGE = 5
TRAITS = np.linspace(-EDGE, EDGE, 101)
_QUANTILES = (np.array([4, 8, 1, 6, 3, 9, 0, 5, 7, 2]) + 0.5) / 10
"""Evenly spaced, in a mixed order."""


@lists_fields
@dataclass(frozen=True, eq=False)
class Respondent:
    """What `respondent` returns. Its curves run along a grid, and end with the person's own trait."""

    trait: float
    """The person's trait."""
    shifts: Floats
    """Their shift of each threshold."""
    plain: RatingCurves
    """The item's curves without the shifts."""
    shifted: RatingCurves
    """Its curves with them."""
    cumulative: bool
    """Whether the thresholds are those of the graded response model."""

    @property
    def expected(self) -> float:
        """The person's mean answer."""
        return 1 + float(self.shifted.expected[-1])

    @property
    def inferred(self) -> float:
        """The trait that a model blind to the style infers from many such items."""
        return float(self.shifted.inferred[-1])

    @property
    def answers(self) -> Ints:
        """Typical answers to ten such items: evenly spaced quantiles of the person's answers."""
        return 1 + np.searchsorted(self.shifted.category[:-1, -1].cumsum(), _QUANTILES)

    @property
    def ranges(self) -> Floats:
        """(answer, [from, to]): where on the trait an answer is the likeliest, in the adjacent form.

        Two answers are equally likely at the mean of the thresholds between them. An answer that is never
        the likeliest has a range that ends before it begins.
        """
        sums = np.cumulative_sum(self.shifted.locations, include_initial=True)
        steps = np.subtract.outer(*[np.arange(len(sums))] * 2)
        equal = np.subtract.outer(sums, sums) / np.where(steps, steps, 1)
        return np.column_stack(
            [np.where(steps > 0, equal, -np.inf).max(axis=1), np.where(steps < 0, equal, np.inf).min(axis=1)]
        )

    @property
    def never_likeliest(self) -> list[int]:
        """The answers that are the likeliest at no trait, since thresholds are out of order."""
        return (1 + np.flatnonzero(np.diff(self.ranges)[:, 0] < -1e-9)).tolist()


def respondent(
    trait: float, thresholds: ArrayLike, shifts: ArrayLike, slope: float = 1.0, cumulative: bool = False
) -> Respondent:
    """Return a person with this `trait` who answers one rating item, for the plots of one person.

    `thresholds`, `shifts`, `slope` and `cumulative` are as in `rating_curves`.

    >>> respondent(1.5, [-2.1, -0.7, 0.7, 2.1], [-1, 0, 0, 1]).inferred
    """
    along = np.append(TRAITS, trait)
    plain, shifted = (
        rating_curves(along, thresholds, own, slope, cumulative=cumulative) for own in (None, shifts)
    )
    return Respondent(trait, np.asarray(shifts, float), plain, shifted, cumulative)
