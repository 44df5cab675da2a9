"""A model's numbers as a function of one free vector.

Each number is a sum of terms `coefficient · free[p] · free[q]`, in which either factor may be the constant 1.
That covers fixed values, ties, sum-to-zero constraints and products of two parameters.
"""

from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property

ONE = 0
"""The index of the constant 1. Free parameters are numbered from 1."""


class Values(NamedTuple):
    """The numbers of the general model, or anything else that has one entry for each of them.

    P(X_i = k | z, class c) ∝ exp(slopes[i, k] · z + intercepts[c, i, k]), and category 0 has logit 0.
    In population p and class c, z = means[p, c] + regression[p] · covariates + roots[p, c] · u, u ~ N(0, I).
    """

    slopes: NDArray[Any]
    """(item, category, dimension)"""
    intercepts: NDArray[Any]
    """(class, item, category)"""
    means: NDArray[Any]
    """(population, class, dimension)"""
    roots: NDArray[Any]
    """(population, class, dimension, dimension)"""
    regression: NDArray[Any]
    """(population, dimension, covariate)"""
    class_logits: NDArray[Any]
    """(population, class)"""

    @property
    def class_shares(self) -> Floats:
        if self.class_logits.shape[1] == 1:
            return np.ones(self.class_logits.shape)
        odds = np.exp(self.class_logits - self.class_logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    @property
    def covariances(self) -> Floats:
        return self.roots @ self.roots.mT


Shapes = tuple[tuple[int, ...], ...]


def _views(flat: NDArray[Any], shapes: Shapes) -> Values:
    """Cut the last axis of `flat` into the arrays of the general model."""
    parts, end = [], 0
    for shape in shapes:
        start, end = end, end + prod(shape)
        parts.append(flat[..., start:end].reshape(flat.shape[:-1] + shape))
    return Values(*parts)


@dataclass(frozen=True, eq=False)
class ParameterMap:
    """The function from the free vector to `Values`, with its derivatives."""

    shapes: Shapes
    start: Floats
    item: Ints
    """For each free parameter, the one item that it belongs to, or -1."""
    population: Ints
    """For each free parameter, the population whose distribution it belongs to, or -1."""
    unit_variance: Bools | None
    """(population, class, dimension): where the variance, explained or not, is scaled to 1."""
    size: int
    slot: Ints
    coefficient: Floats
    first: Ints
    second: Ints

    @cached_property
    def unit_rows(self) -> Ints:
        """(row, term): the slots of each dimension of `unit_variance`, in its root and its regression."""
        assert self.unit_variance is not None
        slots, (population, _, dimension) = slots_of(self), np.nonzero(self.unit_variance)
        return np.hstack([slots.roots[self.unit_variance], slots.regression[population, dimension]])

    def sums(self, free: Floats) -> Floats:
        """Return the numbers by slot, before any are scaled to length 1."""
        factors = np.concatenate([[1.0], free])
        terms = self.coefficient * factors[self.first] * factors[self.second]
        return np.asarray(np.bincount(self.slot, terms, self.size), float)

    def values(self, free: Floats) -> Values:
        numbers = self.sums(free)
        if self.unit_variance is not None:
            numbers[self.unit_rows] /= np.linalg.norm(numbers[self.unit_rows], axis=1, keepdims=True)
        return _views(numbers, self.shapes)

    def zeros(self) -> Values:
        return _views(np.zeros(self.size), self.shapes)

    def pull_back(self, free: Floats, gradient: Values) -> Floats:
        """Turn a gradient with respect to the values into one with respect to the free vector."""
        by_slot = np.concatenate([part.ravel() for part in gradient])
        if self.unit_variance is not None:
            rows, pull = self.sums(free)[self.unit_rows], by_slot[self.unit_rows]
            length = np.linalg.norm(rows, axis=1, keepdims=True)
            along = np.vecdot(rows, pull)[:, None] * rows / length**2
            by_slot[self.unit_rows] = (pull - along) / length
        factors = np.concatenate([[1.0], free])
        terms = self.coefficient * by_slot[self.slot]
        total = np.zeros(len(factors))
        total += np.bincount(self.first, terms * factors[self.second], len(factors))
        total += np.bincount(self.second, terms * factors[self.first], len(factors))
        return total[1:]

    def derivatives(self, free: Floats, direction: Ints) -> Values:
        """Return the values' derivatives, on a new first axis, along directions in the free vector.

        `direction` gives the one direction in which each free parameter moves.
        """
        factors, count = np.concatenate([[1.0], free]), int(direction.max()) + 1
        offset = np.concatenate([[count], direction]) * self.size  # The constant's row is dropped below.
        total = np.bincount(
            np.concatenate([offset[self.first] + self.slot, offset[self.second] + self.slot]),
            np.concatenate([self.coefficient * factors[self.second], self.coefficient * factors[self.first]]),
            (count + 1) * self.size,
        )
        return _views(total.reshape(count + 1, self.size)[:count], self.shapes)


def slots_of(mapping: ParameterMap) -> Values:
    """Return the slot of each number of the model."""
    return _views(np.arange(mapping.size), mapping.shapes)


class Parameters:
    """Collects free parameters and terms into a `ParameterMap`. Numbers with no term are 0."""

    def __init__(
        self,
        *,
        n_items: int,
        n_categories: int,
        n_dimensions: int,
        n_populations: int = 1,
        n_classes: int = 1,
        n_covariates: int = 0,
    ) -> None:
        self._shapes = (
            (n_items, n_categories, n_dimensions),
            (n_classes, n_items, n_categories),
            (n_populations, n_classes, n_dimensions),
            (n_populations, n_classes, n_dimensions, n_dimensions),
            (n_populations, n_dimensions, n_covariates),
            (n_populations, n_classes),
        )
        self._size = sum(map(prod, self._shapes))
        self.slots = _views(np.arange(self._size), self._shapes)
        """Where each number of the model is, to be indexed and passed to `add`."""
        self.n_free = 0
        self._free: list[Floats] = []
        self._terms: list[Floats] = []

    def free(self, start: ArrayLike, *, item: ArrayLike = -1, population: ArrayLike = -1) -> Ints:
        """Make free parameters and return their indices, shaped as the arguments broadcast.

        One that belongs to neither an item nor a population is shared by several items.
        """
        columns = _columns(start, item, population)
        self._free.append(columns.reshape(3, -1))
        self.n_free += columns[0].size
        return np.arange(self.n_free - columns[0].size + 1, self.n_free + 1).reshape(columns.shape[1:])

    def add(
        self, slots: Ints, coefficient: ArrayLike = 1.0, first: ArrayLike = ONE, second: ArrayLike = ONE
    ) -> None:
        """Add `coefficient · free[first] · free[second]` to the numbers at `slots`; all four broadcast."""
        self._terms.append(_columns(slots, coefficient, first, second).reshape(4, -1))

    def finish(self, unit_variance: Bools | None = None) -> ParameterMap:
        start, item, population = np.concatenate(self._free, axis=1)
        terms = np.concatenate(self._terms, axis=1)
        terms = terms[:, terms[1] != 0]
        slot, first, second = terms[[0, 2, 3]].astype(np.intp)
        return ParameterMap(
            shapes=self._shapes,
            start=start,
            item=item.astype(np.intp),
            population=population.astype(np.intp),
            unit_variance=unit_variance,
            size=self._size,
            slot=slot,
            coefficient=terms[1].copy(),
            first=first,
            second=second,
        )


def constant_map(values: Values) -> ParameterMap:
    """Return the map that gives these numbers, and has no free parameters."""
    numbers, none = np.concatenate([part.ravel() for part in values]), np.empty(0, np.intp)
    slot = np.flatnonzero(numbers)
    ones, shapes = np.full(len(slot), ONE), tuple(part.shape for part in values)
    return ParameterMap(shapes, np.empty(0), none, none, None, len(numbers), slot, numbers[slot], ones, ones)


def _columns(*arrays: ArrayLike) -> Floats:
    stacked = np.empty((len(arrays), *np.broadcast(*arrays).shape))
    for index, array in enumerate(arrays):
        stacked[index] = array
    return stacked
