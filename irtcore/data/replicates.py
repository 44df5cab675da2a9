"""Replicate weights, from which a complex sample's variance is estimated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property


@dataclass(frozen=True, eq=False)
class Replicates(ABC):
    """An estimate's variance is factor · Σ_r (estimate under replicate r − estimate)²."""

    label: str
    count: int
    factor: float
    full: Floats
    """(person,): the weights of the estimate itself."""

    @abstractmethod
    def weights(self, persons: Ints) -> Floats:
        """Return the weights of some persons: (replicate, person)."""

    @abstractmethod
    def totals(self) -> Floats:
        """Return the sum of each replicate's weights."""

    @cached_property
    def _scales(self) -> Floats:
        return (self.full.sum() / self.totals())[:, None]

    def changes(self, persons: Ints) -> Floats:
        """Return the relative change of some persons' weights, at an equal total: (replicate, person)."""
        full = self.full[persons]
        return self.weights(persons) * self._scales / np.where(full > 0, full, np.inf) - 1


@dataclass(frozen=True, eq=False)
class StoredReplicates(Replicates):
    """Weights that the file holds, one column for each replicate."""

    stored: Floats

    def weights(self, persons: Ints) -> Floats:
        return self.stored[:, persons]

    def totals(self) -> Floats:
        return self.stored.sum(axis=1)


@dataclass(frozen=True, eq=False)
class ZoneReplicates(Replicates):
    """The paired jackknife of TIMSS and PIRLS: each half of each zone in turn stands in for the other."""

    zones: Ints
    halves: Ints

    def weights(self, persons: Ints) -> Floats:
        zone, half = np.divmod(np.arange(self.count)[:, None], 2)
        return self.full[persons] * np.where(
            self.zones[persons] == zone, 2.0 * (self.halves[persons] == half), 1.0
        )

    def totals(self) -> Floats:
        halves = np.bincount(2 * self.zones.astype(np.intp) + self.halves, self.full, self.count).reshape(
            -1, 2
        )
        return self.full.sum() + (halves - halves[:, ::-1]).ravel()
