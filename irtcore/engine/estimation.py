"""Marginal maximum likelihood: from a structure and observations to the estimates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.engine.checking import Check, check_loglik
from irtcore.engine.climbing import Climb
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.structure import Observations, Structure
from irtcore.engine.threads import numerics

Progress = Callable[[int], object]
"""Called with the number of each evaluation. It stops the fit by raising an exception."""

_SAME_OPTIMUM = 0.05


@dataclass(frozen=True, eq=False)
class Maximum:
    check: Check
    """Of the integration at the estimates."""
    free: Floats
    converged: bool
    n_evaluations: int
    n_starts_at_best: int
    doubt: float = 0.0
    """If the check did not pass, the most by which a finer rule would move an estimate."""

    @property
    def likelihood(self) -> Likelihood:
        """Under the final rule of integration, which its forks keep."""
        return self.check.likelihood

    @cached_property
    def loglik(self) -> float:
        return check_loglik(self.check).loglik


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

    climbs = [Climb(likelihood, start, report) for start in starts]
    checks = [climb.finish() for climb in climbs]
    best, check = max(zip(climbs, checks, strict=True), key=lambda pair: pair[0].value)
    n_at_best = sum(climb.value > best.value - _SAME_OPTIMUM for climb in climbs)
    doubt = 0.0 if check.passed else float(abs(best.step_on_finer_rule()).max())
    optimum = best.optimum
    return Maximum(check, optimum.free, optimum.converged, next(evaluations) - 1, n_at_best, doubt)
