"""What the two ways of integrating over the latent distribution have in common."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.chunks import Chunk
from irtcore.engine.parameters import Values


class Normal(NamedTuple):
    """The distribution of z = mean + regression · covariates + root · u, or the gradient by its parts."""

    mean: Floats
    root: Floats
    regression: Floats

    def means(self, chunk: Chunk) -> Floats:
        """Return each person's mean: (dimension, person)."""
        return self.mean[:, None] + self.regression @ chunk.covariates


def normal_of(values: Values, population: int | Ints, latent_class: int) -> Normal:
    place = population, latent_class
    return Normal(values.means[place], values.roots[place], values.regression[population])


class Support(NamedTuple):
    """The nodes at which some persons' posteriors have mass, person by person. Nodes may share a point."""

    points: Floats
    """(dimension, point): z."""
    point: Ints
    """(node,)"""
    mass: Floats
    """(node,): it sums to 1 for each person."""
    starts: Ints
    """(person + 1,): each person's first node, and the number of nodes."""
    in_blocks: Ints | None = None
    """(2, point): if the points are pairs from the two sides of the structure's split, the place on each."""

    @property
    def person(self) -> Ints:
        """(node,)"""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def of(self, persons: Ints, shares: Floats) -> "Support":
        """Return the nodes and points of some persons, with each one's mass multiplied by their share."""
        counts = self.starts[persons + 1] - self.starts[persons]
        starts = np.cumulative_sum(counts, include_initial=True)
        nodes = np.repeat(self.starts[persons] - starts[:-1], counts) + np.arange(starts[-1])
        used, point = distinct(self.point[nodes])
        mass = self.mass[nodes] * np.repeat(shares, counts)
        in_blocks = None if self.in_blocks is None else self.in_blocks[:, used]
        return Support(self.points[:, used], point, mass, starts, in_blocks)

    def margin(self, side: int) -> tuple["Support", Ints]:
        """Merge the nodes that differ only on the other side. Also return where each node has gone."""
        assert self.in_blocks is not None
        _, chosen, place = np.unique(self.in_blocks[side], return_index=True, return_inverse=True)
        keys, node = distinct(self.person * len(chosen) + place[self.point])
        starts = np.searchsorted(keys, len(chosen) * np.arange(len(self.starts)))
        mass = np.asarray(np.bincount(node, self.mass), float)
        return Support(self.points[:, chosen], keys % len(chosen), mass, starts), node


class Posterior(Protocol):
    """The posterior of some persons within one latent class."""

    log_marginal: Floats

    def add_gradient(self, weights: Floats) -> None:
        """Add the gradient of `weights · log_marginal`."""

    def moments(self) -> tuple[Floats, Floats]:
        """Return the means (dimension, person) and covariances (dimension, dimension, person)."""

    def support(self) -> Support:
        """Return the nodes whose mass is not negligible."""

    def margins(self) -> list[Support]:
        """Return the support or, at far less cost, its margin on each side of the structure's split."""

    def total_moments(self, total: Callable[[Floats], Floats]) -> Floats:
        """Return E[T] and E[T²]: (2, person).

        `total` takes z (dimension, point) to T (point,). T is a sum over the items, in which each item's term
        depends only on dimensions that the item loads on.
        """


class Integrator(Protocol):
    """Integrates over the distributions of one or more populations, within one latent class."""

    n_persons_at_once: int

    def posterior(self, chunk: Chunk, columns: Ints) -> Posterior:
        """`columns` are the persons' places when all chunks are laid end to end."""

    def finish_gradient(self) -> None:
        """Add the part of the gradient that was gathered over all posteriors."""


def exponentiate(logs: Floats) -> Floats:
    """Replace `logs` by exp(logs − peak), and return the peak over the first axis."""
    peak = logs.max(axis=0)
    logs -= peak
    # The floor keeps later products clear of denormal numbers, which are slow.
    logs.clip(-45.0 if logs.dtype == np.float32 else -200.0, 0.0, out=logs)
    np.exp(logs, out=logs)
    return peak


def distinct(numbers: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct numbers, and the place of each among them. Counting is faster than `np.unique`."""
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1).take(numbers)


def product_nodes(axes: list[Floats]) -> Floats:
    """Return every combination of one node from each axis: (axis, node)."""
    if len(axes) == 1:
        return axes[0][None]
    return np.stack(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
