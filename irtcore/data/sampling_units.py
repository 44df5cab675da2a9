"""How the persons were sampled, in the one form that standard errors need.

An estimate is close to a weighted sum of the persons' influences. Each unit, which is a replicate, a cluster
or a person, gives one deviation of that sum, and the squared deviations add up to its sampling variance.
"""

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.missingness import person_chunks
from irtcore.data.replicates import Replicates
from irtcore.data.responses import Responses
from irtcore.errors import DataError
from irtcore.wording import listing

MOST_UNITS = 5000
"""More clusters or persons share this many deviations, with random signs. That leaves a variance unbiased,
and adds at most 1% of noise to a standard error."""


@dataclass(frozen=True, eq=False)
class SamplingUnits(ABC):
    label: str
    """Completes "Standard errors are from"."""
    count: int
    notes: tuple[str, ...]
    unvaried: tuple[str, ...]
    """The groups that no unit divides, whose means therefore have no standard error."""

    @abstractmethod
    def add(self, deviations: Floats, persons: Ints, rows: Ints, influences: Floats) -> None:
        """Add weighted influences (row, person) to `rows` of `deviations` (…, unit). Rows may repeat."""

    def centred(self, persons: Ints, influences: Floats) -> Floats:
        """Return the influences (row, person) of one whole group, without what the design holds fixed."""
        return influences


@dataclass(frozen=True, eq=False)
class ReplicateUnits(SamplingUnits):
    replicates: Replicates

    def add(self, deviations: Floats, persons: Ints, rows: Ints, influences: Floats) -> None:
        changes = np.sqrt(self.replicates.factor) * self.replicates.changes(persons)
        _add_at(deviations, rows, np.arange(self.count), influences @ changes.T)


@dataclass(frozen=True, eq=False)
class DrawnUnits(SamplingUnits):
    """Clusters or persons, taken as drawn with replacement: within each group, if none spans two."""

    unit: Ints
    """(person,)"""
    factors: Floats
    """(person,): ±√(n / (n − 1)), for a group with n clusters or persons in the fit."""
    parts: Floats
    """(person,): if groups are strata, each unit's equal part of its group, spread over its persons."""

    def add(self, deviations: Floats, persons: Ints, rows: Ints, influences: Floats) -> None:
        _add_at(deviations, rows, self.unit[persons], influences * self.factors[persons])

    def centred(self, persons: Ints, influences: Floats) -> Floats:
        return influences - influences.sum(axis=1, keepdims=True) * self.parts[persons]


def _add_at(matrix: Floats, rows: Ints, columns: Ints, values: Floats) -> None:
    np.add.at(matrix.reshape(-1), (rows[:, None] * matrix.shape[1] + columns).ravel(), values.ravel())


def sampling_units(data: Responses, fitted: Bools) -> SamplingUnits:
    """Return the file's replicates; or else its clusters; or else its persons.

    `fitted` marks the persons who enter the estimate. The units are the same whoever they are.
    """
    groups = np.zeros(data.n_persons, np.intp) if data.groups is None else data.groups.codes.astype(np.intp)
    names = np.array(["all"] if data.groups is None else data.groups.categories, object)
    if data.replicates is not None:
        return _replicate_units(data.replicates, groups, names)
    weights = np.ones(data.n_persons) if data.weights is None else data.weights
    drawn: Ints = np.arange(data.n_persons)
    label = "the persons as a random sample"
    notes: tuple[str, ...] = ()
    if data.clusters is not None:
        n_clusters = len(np.unique(data.clusters[weights > 0]))
        if n_clusters < 2:
            raise DataError("Everyone is in one cluster, and standard errors need at least two.")
        alone = _n_drawn(data.clusters, groups, weights) == 1
        drawn = np.where(alone[groups], data.clusters.max() + 1 + drawn, data.clusters)
        label = f"the variation between {n_clusters:,} clusters"
        note = (
            f"{listing(names[alone])} {'has' if alone.sum() == 1 else 'each have'} only one cluster, so "
            "the standard errors there hold for that cluster and not for a population of clusters."
        )
        notes = (note,) * bool(alone.any())
    unit: Ints = np.unique(drawn, return_inverse=True)[1]
    count, n_drawn = int(unit.max()) + 1, _n_drawn(unit, groups, weights)
    n_fitted = _n_drawn(unit, groups, weights * fitted)
    factors = np.sqrt(n_fitted / np.maximum(n_fitted - 1, 1))[groups]
    nested = len(np.unique(unit * len(names) + groups)) == count
    parts = nested * (weights > 0) / (n_drawn[groups] * np.bincount(unit, weights > 0)[unit]).clip(1)
    if count > MOST_UNITS:
        unit = _in_order(data, unit, groups, weights)
        factors *= np.random.default_rng(0).choice([-1.0, 1.0], count)[unit]
    unvaried = tuple(names[n_drawn == 1])
    return DrawnUnits(label, min(count, MOST_UNITS), notes, unvaried, unit % MOST_UNITS, factors, parts)


def _n_drawn(unit: Ints, groups: Ints, weights: Floats) -> Ints:
    """Return how many units have some weight in each group."""
    n_groups = groups.max() + 1
    return np.bincount(np.unique((unit * n_groups + groups)[weights > 0]) % n_groups, minlength=n_groups)


def _in_order(data: Responses, unit: Ints, groups: Ints, weights: Floats) -> Ints:
    """Number the units by group and by what they are, so that the order of rows and columns plays no part."""
    keys = np.array([zlib.crc32(item.casefold().encode()) ** 2 % 999_999_937 for item in data.items], float)
    patterns = np.concatenate([values @ keys for values in person_chunks(data.values)])
    first_places = np.unique(unit[np.lexsort((weights, patterns, groups))], return_index=True)[1]
    return np.argsort(np.argsort(first_places))[unit]


def _replicate_units(replicates: Replicates, groups: Ints, names: Ints) -> ReplicateUnits:
    unvaried = []
    for group, name in enumerate(names):
        persons = np.flatnonzero((groups == group) & (replicates.full > 0))
        if (
            len(persons)
            and np.ptp(replicates.changes(persons[:: len(persons) // 1000 + 1]), axis=1).max() < 0.01
        ):
            unvaried.append(name)
    note = (
        f"No replicate weighs the persons of {listing(unvaried)} differently from each other, so their "
        "results have no standard error."
    )
    return ReplicateUnits(
        replicates.label, replicates.count, (note,) * bool(unvaried), tuple(unvaried), replicates
    )
