"""Replicate weights, from which a complex sample's variance is estimated."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Replicates(ABC):
    """An estimate's variance is factor · Σ_r (estimate under replicate r − estimate)²."""

    label: str
    count: int
    factor: float

    @abstractmethod
    def weights(self, which: Ints) -> Floats:
        """Return the weights of some replicates: (replicate,) -> (replicate, person)."""


@dataclass(frozen=True, eq=False)
class StoredReplicates(Replicates):
    """Weights that the file holds, one column for each replicate."""

    stored: Floats

    def weights(self, which: Ints) -> Floats:
        return self.stored[which]


@dataclass(frozen=True, eq=False)
class ZoneReplicates(Replicates):
    """The paired jackknife of TIMSS and PIRLS: each half of each zone in turn stands in for the other."""

    full: Floats
    zones: Ints
    halves: Ints

    def weights(self, which: Ints) -> Floats:
        zone, half = np.divmod(which[:, None], 2)
        return self.full * np.where(self.zones == zone, 2.0 * (self.halves == half), 1.0)
