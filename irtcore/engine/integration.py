"""What the two ways of integrating over the latent distribution have in common."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.chunks import Chunk


class Normal(NamedTuple):
    """The distribution of z = mean + regression · covariates + root · u, or the gradient by its parts."""

    mean: Floats
    root: Floats
    regression: Floats

    def means(self, chunk: Chunk) -> Floats:
        """Return each person's mean: (dimension, person)."""
        return self.mean[:, None] + self.regression @ chunk.covariates


class Posterior(Protocol):
    """The posterior of some persons within one latent class."""

    log_marginal: Floats

    def add_gradient(self, weights: Floats) -> None:
        """Add the gradient of `weights · log_marginal`."""

    def moments(self) -> tuple[Floats, Floats]:
        """Return the means (dimension, person) and covariances (dimension, dimension, person)."""

    def total_moments(self, total: Callable[[Floats], Floats]) -> Floats:
        """Return E[T] and E[T²]: (2, person).

        `total` takes z (dimension, point) to T (point,). T is a sum over the items, in which each item's term
        depends only on dimensions that the item loads on.
        """


class Integrator(Protocol):
    """Integrates over one population's distribution within one latent class."""

    n_persons_at_once: int

    def posterior(self, chunk: Chunk, columns: slice) -> Posterior:
        """`columns` is the chunk's place among all of the population's persons."""

    def finish_gradient(self) -> None:
        """Add the part of the gradient that was gathered over all posteriors."""


def exponentiate(logs: Floats) -> Floats:
    """Replace `logs` by exp(logs − peak), and return the peak over the first axis."""
    peak = logs.max(axis=0)
    logs -= peak
    np.maximum(logs, -200.0, out=logs)  # Keeps later products clear of denormal numbers, which are slow.
    np.exp(logs, out=logs)
    return peak


def product_nodes(axes: list[Floats]) -> Floats:
    """Return every combination of one node from each axis: (axis, node)."""
    if len(axes) == 1:
        return axes[0][None]
    return np.stack(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
