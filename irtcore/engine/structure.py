"""What the engine fits: a model's structure, and the observations."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.forms import Form, make_forms
from irtcore.engine.guessing_prior import GuessingPrior
from irtcore.engine.parameters import ParameterMap, Values

SKIPPED = -1
"""The cell adds nothing to the likelihood."""
FRACTION = -2
"""The cell counts as the item's top category by its credit, and as category 0 by the rest."""
UNSEEN = -3
"""The item has an answer that is not seen, and the likelihood sums over it. See `Unseen`."""


@dataclass(frozen=True, eq=False)
class Observations:
    answers: Ints
    """(person, item), int8: a category, SKIPPED, FRACTION or UNSEEN."""
    weights: Floats
    population: Ints
    covariates: Floats
    """(person, covariate), of variance 1 and uncorrelated within each population."""
    credit: Floats | None = None
    """Broadcasts to (person, item)."""
    top: Ints | None = None
    """(item,): the category that earns the credit."""


class Unseen(NamedTuple):
    """Items whose answer y is hidden when the binary item `gates[item, y]` has the outcome 0.

    An UNSEEN cell has the probability Σ_y P(answer = y) · P(gate y = 0).
    """

    items: Ints
    gates: Ints


class FamilyRun(NamedTuple):
    """A run of families of one size. The items of a family are adjacent and have the same slopes."""

    items: slice
    family_size: int


@dataclass(frozen=True, eq=False)
class Structure:
    parameters: ParameterMap
    possible: Bools
    """(item, category): False where a category has probability 0."""
    exponentiated: tuple[int, ...] = ()
    """The dimensions on which the slopes multiply exp(z) in place of z."""
    unseen: Unseen | None = None
    guessed: tuple[int, ...] = ()
    """The binary items with guessing. Its logit is their intercept of category 0: see `forms.py`."""
    graded: tuple[int, ...] = ()
    """The items whose steps are cumulative logits. Neither kind goes with latent classes."""
    guessing_prior: GuessingPrior | None = None

    @cached_property
    def n_items(self) -> int:
        return len(self.possible)

    @cached_property
    def n_dimensions(self) -> int:
        return self.parameters.shapes[0][2]

    @cached_property
    def n_populations(self) -> int:
        return self.parameters.shapes[-1][0]

    @cached_property
    def n_classes(self) -> int:
        return self.parameters.shapes[-1][1]

    @cached_property
    def unseen_rows(self) -> slice:
        """Of the kernel's costs. The items' own rows come before them, and those of `forms` after."""
        return slice(self.n_items, self.n_items + (len(self.unseen.items) if self.unseen else 0))

    @cached_property
    def n_rows(self) -> int:
        return int(self.forms[-1].rows[-1, -1]) + 1 if self.forms else self.unseen_rows.stop

    @property
    def has_only_item_rows(self) -> bool:
        """Whether the kernel's costs have no further rows, so that it can leave items out."""
        return self.n_rows == self.n_items

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        """The items that need the general kernel."""
        if not (self.guessed or self.graded):
            return ()
        guessed, graded = (np.array(items, np.intp) for items in (self.guessed, self.graded))
        return make_forms(self.possible, guessed, graded, self.unseen_rows.stop)

    @cached_property
    def structured(self) -> Bools:
        """(item,): whether it is linear in sufficient statistics, and so takes the structured kernel."""
        structured = np.ones(self.n_items, bool)
        structured[[*self.guessed, *self.graded]] = False
        return structured

    @cached_property
    def cell_rows(self) -> Ints:
        """(item, category): its row of the kernel's costs, or -1 if it has none."""
        rows = np.full(self.possible.shape, -1)
        for form in self.forms:
            rows[form.items[:, None], form.categories[:, 1:]] = form.rows[:, 1:]
        return rows

    @cached_property
    def has_parallel_curves(self) -> bool:
        """Whether the general kernel has only graded items, whose curves differ in their intercepts alone."""
        return bool(self.graded) and not (self.guessed or self.exponentiated or self.unseen)

    def is_ordered(self, values: Values) -> bool:
        """Whether the cumulative logits of every graded item fall, as its probabilities need."""
        if not self.graded:
            return True
        at_zero = values.intercepts[0] + values.slopes[..., self.exponentiated].sum(axis=2)
        return all(
            (np.diff(np.matvec(form.contrasts, at_zero[form.items])) < 0).all()
            for form in self.forms
            if form.items[0] in self.graded
        )

    def stands_alone(self, dimension: int) -> bool:
        """Whether the costs along a dimension are the same wherever the other dimensions are."""
        return self.unseen is None and bool(self.loads[self.loads[:, dimension]].sum(axis=1).max() == 1)

    def features(self, z: Floats) -> Floats:
        """Return what the slopes multiply: (dimension, ...) -> (dimension, ...)."""
        if not self.exponentiated:
            return z
        features = z.copy()
        features[self.exponentiated,] = np.exp(z[self.exponentiated,])
        return features

    def feature_slopes(self, features: Floats) -> Floats:
        """Return the derivative of each feature by its dimension."""
        derivative = np.ones_like(features)
        derivative[self.exponentiated,] = features[self.exponentiated,]
        return derivative

    @cached_property
    def _generic(self) -> Values:
        """The values at a point where numbers are equal, or 0, only if they always are."""
        return self.parameters.values(np.sqrt(np.arange(len(self.parameters.start)) + np.pi))

    @cached_property
    def fixed_slopes(self) -> Floats | None:
        """The slopes, if none is free."""
        mapping, slopes = self.parameters, self._generic.slopes
        return None if (mapping.first + mapping.second)[mapping.slot < slopes.size].any() else slopes

    @cached_property
    def free_units(self) -> Bools:
        """(dimension,): where z itself is multiplied by slopes that are all free."""
        mapping, free = self.parameters, np.ones(self.n_dimensions, bool)
        fixed = mapping.slot[
            (mapping.first + mapping.second == 0) & (mapping.slot < self._generic.slopes.size)
        ]
        free[fixed % self.n_dimensions] = free[self.exponentiated,] = False
        return free

    @cached_property
    def loads(self) -> Bools:
        """(item, dimension)"""
        return np.any(self._generic.slopes, axis=1)

    @cached_property
    def linear_steps(self) -> Bools:
        """(item, step, dimension): the steps up to a possible category, where slopes multiply z itself.

        An item's gates have one slope, so the first stands for all.
        """
        linear = np.ones((self.n_items, 1, self.n_dimensions), bool)
        linear[..., self.exponentiated] = False
        if self.unseen:
            linear[self.unseen.gates[:, 1:]] = False
        return (self.possible[:, 1:] & (self.possible.cumsum(axis=1)[:, 1:] > 1))[..., None] & linear

    @cached_property
    def neighbours(self) -> tuple[Ints, Ints]:
        """Indexes (item, category) by (item, step): the earlier category whose starting slopes are nearest.

        Among ordered categories that is the one before. An unordered one may lie beside any.
        """
        slopes = self.parameters.values(self.parameters.start).slopes
        distances = abs(slopes[:, 1:, None] - slopes[:, None]).sum(axis=3)
        earlier = (np.tri(distances.shape[1], distances.shape[2]) > 0) & self.possible[:, None]
        return np.arange(self.n_items)[:, None], np.where(earlier, distances, np.inf).argmin(axis=2)

    @cached_property
    def split(self) -> int:
        """How many leading dimensions share no item with the others; 0 if there is no such cut.

        Items with unseen answers must come before the cut, and their gates after it.
        """
        for cut in sorted(range(1, self.n_dimensions), key=lambda cut: abs(2 * cut - self.n_dimensions)):
            before, after = (np.asarray(side.any(axis=1)) for side in np.hsplit(self.loads, [cut]))
            if not (before & after).any() and (
                self.unseen is None or (before[self.unseen.items].all() and after[self.unseen.gates].all())
            ):
                return cut
        return 0

    @cached_property
    def past_split(self) -> Bools:
        """(item,): whether it loads on the dimensions after the split."""
        return np.any(self.loads[:, self.split :], axis=1)

    @cached_property
    def rows_past_split(self) -> Bools:
        """`past_split` for each row of the kernel's costs."""
        further = [self.past_split[form.items].repeat(form.rows.shape[1] - 1) for form in self.forms]
        unseen = [self.past_split[self.unseen.items]] if self.unseen else []
        return np.concatenate([self.past_split, *unseen, *further])

    @cached_property
    def families(self) -> Ints:
        """(item,): the number of its family."""
        slopes = self._generic.slopes * self.structured[:, None, None]
        return np.cumulative_sum((slopes[1:] != slopes[:-1]).any(axis=(1, 2)), include_initial=True)

    @cached_property
    def batches(self) -> tuple[FamilyRun, ...]:
        """They run from the first structured item to the last."""
        if not (items := np.flatnonzero(self.structured).tolist()):
            return ()
        return family_runs(self.families[items[0] : items[-1] + 1], items[0])


def family_runs(families: Ints, start: int = 0) -> tuple[FamilyRun, ...]:
    """Return the runs of some items, numbered from `start` on, given the number of each one's family."""
    runs, end = [], start
    for size, run in groupby(np.unique(families, return_counts=True)[1].tolist()):
        start, end = end, end + size * len(list(run))
        runs.append(FamilyRun(slice(start, end), size))
    return tuple(runs)
