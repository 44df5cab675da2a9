"""The bootstrap as replicate weights, for data that bring none."""

import zlib
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.missingness import person_chunks
from irtcore.data.replicates import Replicates
from irtcore.data.responses import Responses
from irtcore.errors import DataError


@dataclass(frozen=True, eq=False)
class Bootstrap(Replicates):
    """Draws n − 1 of a stratum's n units, which makes the variance unbiased (Rao & Wu 1988)."""

    full: Floats
    units: Ints
    """(person,): the unit that is drawn, numbered stratum by stratum."""
    sizes: Ints
    """(stratum,): the number of units."""
    seed: int

    def weights(self, which: Ints) -> Floats:
        weights = np.empty((len(which), len(self.full)))
        for row, replicate in zip(weights, which, strict=True):
            rng = np.random.default_rng([self.seed, replicate])
            drawn = [
                np.bincount(rng.integers(n, size=n - 1), minlength=n) * (n / (n - 1)) if n > 1 else np.ones(n)
                for n in self.sizes.tolist()
            ]
            np.multiply(self.full, np.concatenate(drawn)[self.units], out=row)
        return weights


def replicate_scheme(data: Responses, count: int | None = None, seed: int = 0) -> Replicates:
    """Return the file's replicates; or a bootstrap over its clusters, or over persons within groups."""
    if data.replicates is not None:
        return data.replicates
    count = (500 if data.n_persons <= 20_000 else 200) if count is None else count
    if count < 2:
        raise DataError("A bootstrap needs at least 2 replicates.")
    full = np.ones(data.n_persons) if data.weights is None else data.weights
    if data.clusters is not None:
        units, sizes = data.clusters, np.array([data.clusters.max() + 1])
        if sizes[0] < 2:
            raise DataError("Everyone is in one cluster, and a bootstrap needs at least two.")
        over = f"{sizes[0]:,} clusters"
    else:
        strata = np.zeros(data.n_persons, np.int8) if data.groups is None else data.groups.codes
        units, sizes, over = np.argsort(_sorted_persons(data, full, strata)), np.bincount(strata), "persons"
    return Bootstrap(
        f"a bootstrap over {over} ({count} replicates)", count, 1 / count, full, units, sizes, seed
    )


def _sorted_persons(data: Responses, weights: Floats, strata: Ints) -> Ints:
    """Order persons by what they are, so that the order of rows and columns changes no draw."""
    keys = np.array([zlib.crc32(item.casefold().encode()) ** 2 % 999_999_937 for item in data.items], float)
    patterns = np.concatenate([values @ keys for values in person_chunks(data.values)])
    return np.lexsort((weights, patterns, strata))
