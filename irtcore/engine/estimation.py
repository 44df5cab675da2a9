"""Marginal maximum likelihood: from a structure and observations to the estimates."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine.checking import Check, check_loglik
from irtcore.engine.climbing import Climb, Experience
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.structure import Observations, Structure
from irtcore.engine.threads import numerics

Progress = Callable[[int], object]
"""Called with the number of each evaluation. It stops the fit by raising an exception."""

_SAME_OPTIMUM = 0.05
_ROUGH_GAIN = 1e-3
_ROUGH_STEPS = 200
"""Climbs that are only compared stop at that gain, or after so many steps."""
_ROUGH_DIFFERENCE = 0.5
_FEWEST_STARTS = 4
_UNSEEN_SHARE = 0.17
_MOST_FINALISTS = 3


class Doubts(NamedTuple):
    """How much a finer rule of integration would change a fit."""

    loglik: float
    estimates: float
    scores: float


_HARMLESS_IN_FEW_DIMENSIONS = Doubts(0.05, 0.01, 0.02)
_HARMLESS_IN_MANY = Doubts(0.7, 0.05, 0.05)


class Change(NamedTuple):
    """New values for some parameters, which turn the best estimates so far into one more start."""

    parameters: Ints
    values: Floats


@dataclass(frozen=True, eq=False)
class Maximum:
    check: Check
    """Of the integration at the estimates."""
    free: Floats
    converged: bool
    n_evaluations: int
    n_starts: int
    n_starts_at_best: int
    has_rival: bool = False
    """Whether a `Change` led to another maximum, higher or lower."""
    finer_step: float = 0.0
    """If the check did not pass, the most by which a finer rule would move an estimate."""
    experience: Experience | None = None

    @property
    def likelihood(self) -> Likelihood:
        """Under the final rule of integration, which its forks keep."""
        return self.check.likelihood

    @cached_property
    def _for_loglik(self) -> Check:
        return check_loglik(self.check)

    @property
    def loglik(self) -> float:
        return self._for_loglik.loglik

    @property
    def doubts(self) -> Doubts | None:
        """None if the integration is as exact as the manual promises."""
        few = self.likelihood.structure.n_dimensions <= 2
        harmless, check = _HARMLESS_IN_FEW_DIMENSIONS if few else _HARMLESS_IN_MANY, self.check
        harmless = harmless._replace(loglik=harmless.loglik * check.loglik_leeway)
        loglik = (
            check.loglik_error if check.loglik_error <= harmless.loglik else self._for_loglik.loglik_error
        )
        doubts = Doubts(loglik, self.finer_step, 0.0 if check.passed else check.score_error)
        return doubts if np.greater(doubts, harmless).any() else None


@numerics
def estimate(
    structure: Structure,
    observations: Observations,
    starts: Iterable[Floats],
    progress: Progress | None = None,
    *,
    until_sure: bool = False,
    changes: Sequence[Change] = (),
    earlier: Maximum | None = None,
) -> Maximum:
    """Climb from each start, then from each change to the best, and keep the highest optimum.

    With `until_sure`, the starts are used only until few optima can be left to find. An `earlier` maximum
    of the same data, under other values of the fixed numbers, lends what its climb learnt and, if the
    engine's items are the same, its rule of integration.
    """
    evaluations, remaining = count(1), iter(starts)

    def report() -> None:
        number = next(evaluations)
        if progress is not None:
            progress(number)

    def roughly(climb: Climb) -> Climb:
        climb.advance(_ROUGH_STEPS, _ROUGH_GAIN)
        return climb

    first = next(remaining)
    if earlier and earlier.likelihood.structure.n_items == structure.n_items:
        likelihood = earlier.likelihood.under(structure, first)
    else:
        likelihood = Likelihood(structure, observations, first)
    climbs = [Climb(likelihood, first, report, earlier.experience if earlier else None)]
    for start in remaining:
        if len(climbs) == 1:
            roughly(climbs[0])
        climbs.append(roughly(Climb(likelihood, start, report)))
        if until_sure and _is_sure(climbs):
            break
    heights = [climb.value for climb in climbs]
    if changes and len(climbs) == 1:
        heights = [roughly(climbs[0]).value]
    has_rival = False
    for change in changes:
        leader = max(climbs, key=lambda climb: climb.value)
        start = leader.optimum.free.copy()
        start[change.parameters] = change.values
        other = Climb(likelihood, start, report)
        other.advance(_ROUGH_STEPS, _ROUGH_GAIN, leader=leader)
        if not other.optimum.converged and leader.is_followed_at(other.optimum.free, other.value):
            continue
        climbs.append(other)
        has_rival |= other.optimum.converged and abs(other.value - leader.value) > _ROUGH_DIFFERENCE

    best, check, height = _finish_best(climbs)
    return Maximum(
        check=check,
        free=best.optimum.free,
        converged=best.optimum.converged,
        n_evaluations=next(evaluations) - 1,
        n_starts=len(heights),
        n_starts_at_best=sum(bool(np.isclose(each, height, 0, _SAME_OPTIMUM)) for each in heights),
        has_rival=has_rival,
        finer_step=0.0 if check.passed else float(abs(best.step_on_finer_rule()).max()),
        experience=best.experience,
    )


def _distinct(climbs: list[Climb]) -> list[Climb]:
    """Return one climb for each optimum, the highest first."""
    kept: list[Climb] = []
    for climb in sorted(climbs, key=lambda climb: -climb.value):
        if not kept or climb.value < kept[-1].value - _SAME_OPTIMUM:
            kept.append(climb)
    return kept


def _is_sure(climbs: list[Climb]) -> bool:
    """After n starts and w optima, a share w(w + 1) / (n(n − 1)) of all starts would lead to a new one.

    That is its posterior mean in Boender & Rinnooy Kan (1987).
    """
    n, w = len(climbs), len(_distinct(climbs))
    return n >= _FEWEST_STARTS and w * (w + 1) < _UNSEEN_SHARE * n * (n - 1)


def _finish_best(climbs: list[Climb]) -> tuple[Climb, Check, float]:
    """Return the climb that is highest once refined, its check, and its height before.

    A runner-up is refined too, if it lies within what refining did to the leader.
    """
    finished: list[tuple[Climb, Check, float]] = []
    for climb in _distinct(climbs)[:_MOST_FINALISTS]:
        if finished and not climb.value > finished[0][2] - 2 * abs(finished[0][0].value - finished[0][2]):
            break
        height = climb.value
        finished.append((climb, climb.finish(), height))
    return max(finished, key=lambda each: each[0].value)
