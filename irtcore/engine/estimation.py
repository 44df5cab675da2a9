"""Marginal maximum likelihood: from a structure and observations to the estimates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.optimiser import Optimum, maximise
from irtcore.engine.scaling import Scaling
from irtcore.engine.structure import Observations, Structure
from irtcore.engine.threads import numerics

Progress = Callable[[int], object]
"""Called with the number of each evaluation. It stops the fit by raising an exception."""

_TOLERANCE = 2e-5
"""The log-likelihood left to gain, for up to 5,000 persons. It puts estimates within 0.01 standard errors."""
_TOLERANCE_PER_DIMENSION = 1e-4
"""For each dimension past the second, where the quadrature's own error is larger than that."""
_MOST_STEPS = 600
_RESCALING_DISTANCE = 0.3
_SAME_OPTIMUM = 0.05


@dataclass(frozen=True, eq=False)
class Maximum:
    likelihood: Likelihood
    free: Floats
    converged: bool
    n_evaluations: int
    n_starts_at_best: int


@numerics
def estimate(
    structure: Structure,
    observations: Observations,
    starts: Sequence[Floats],
    progress: Progress | None = None,
) -> Maximum:
    """Climb from each start, and keep the highest optimum."""
    likelihood = Likelihood(structure, observations, starts[0])
    evaluations = count(1)

    def report() -> None:
        number = next(evaluations)
        if progress is not None:
            progress(number)

    climbs = [(fork := likelihood.fork(), _climb(fork, start, report)) for start in starts]
    likelihood, best = max(climbs, key=lambda climb: np.nan_to_num(climb[1].value, nan=-np.inf))
    n_at_best = sum(optimum.value > best.value - _SAME_OPTIMUM for _, optimum in climbs)
    return Maximum(likelihood, best.free, best.converged, next(evaluations) - 1, n_at_best)


def _climb(likelihood: Likelihood, start: Floats, report: Callable[[], None]) -> Optimum:
    scaling: Scaling | None = None

    def objective(free: Floats) -> tuple[float, Floats]:
        report()
        return likelihood.value_and_gradient(free)

    def scaling_at(free: Floats) -> Callable[[Floats], Floats]:
        nonlocal scaling
        if abs(free - likelihood.probe.free).max() > _RESCALING_DISTANCE:
            likelihood.probe_again(free)
            scaling = None
        scaling = scaling or Scaling(likelihood.structure, likelihood.tally, likelihood.probe)
        return scaling.solve

    tolerance = _TOLERANCE + _TOLERANCE_PER_DIMENSION * max(0, likelihood.structure.n_dimensions - 2)
    tolerance *= max(1.0, likelihood.tally.weights.sum() / 5000)
    return maximise(objective, scaling_at, start, tolerance=tolerance, most_steps=_MOST_STEPS)
