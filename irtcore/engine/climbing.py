"""One climb of the likelihood, on a rule of integration that is checked and refined along the way."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.boundary import off_the_boundary
from irtcore.engine.checking import Check, check_estimates
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.optimiser import History, Optimum, maximise, newton_step
from irtcore.engine.parameters import ParameterMap
from irtcore.engine.scaling import Scaling

_TOLERANCE = 2e-5
"""The log-likelihood left to gain, for up to 5,000 persons. It puts estimates within 0.01 standard errors."""
_TOLERANCE_PER_DIMENSION = 1e-4
"""For each dimension past the second, where the quadrature's own error is larger than that."""
_LEGS = (30, 60, 120, 400)
"""The steps between checks. A rule that is too coarse can keep a climb from ever converging."""
_MOST_CHECKS = 10
_LONG_CLIMB = 25
_STRICTNESS = 8.0
_RESCALING_DISTANCE = 0.3
_SAME_SLOPES = 0.99
"""A cosine."""


def slope_cosines(mapping: ParameterMap, one: Floats, other: Floats) -> Floats:
    """Return, for each dimension, the cosine between all slopes under two sets of estimates."""
    return cosines(
        *(mapping.values(each).slopes.reshape(-1, mapping.shapes[0][2]).T for each in (one, other))
    )


def cosines(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first, second) / np.sqrt(np.vecdot(first, first) * np.vecdot(second, second) + 1e-300)


class Experience(NamedTuple):
    """What a climb has learnt of the likelihood's shape."""

    history: History
    on_ridge: bool


class Climb:
    def __init__(
        self,
        likelihood: Likelihood,
        start: Floats,
        report: Callable[[], None],
        experience: Experience | None = None,
    ) -> None:
        """`report` is called before each evaluation. `experience` is from much the same likelihood."""
        history, self._ridge_known = experience or (History(), False)
        self.likelihood, self._report = likelihood.fork(), report
        self.optimum = Optimum(start, -np.inf, False, history)
        self._scaling: Scaling | None = None
        self._n_evaluations = 0

    @property
    def value(self) -> float:
        return self.optimum.value if np.isfinite(self.optimum.value) else -np.inf

    @property
    def experience(self) -> Experience:
        """A long climb follows a flat ridge, where small errors move the estimates far."""
        long = self._n_evaluations > _LONG_CLIMB and self.likelihood.structure.n_dimensions <= 2
        return Experience(self.optimum.history, self._ridge_known or long)

    def advance(
        self, most_steps: int, least_gain: float = 0.0, strictness: float = 1.0, leader: "Climb | None" = None
    ) -> None:
        """Go on under the present rule until converged, within `least_gain`, or following `leader`."""
        tolerance = _TOLERANCE + _TOLERANCE_PER_DIMENSION * max(0, self.likelihood.structure.n_dimensions - 2)
        tolerance *= max(1.0, self.likelihood.tally.weights.sum() / 5000)
        self.optimum = maximise(
            self._objective,
            self._scaling_at,
            self.optimum.free,
            tolerance=max(tolerance / strictness, least_gain),
            most_steps=most_steps,
            history=self.optimum.history,
            give_up=leader.is_followed_at if leader else None,
        )

    def is_followed_at(self, free: Floats, value: float) -> bool:
        """Whether another climb is below this one with nearly its slopes, and so bound for its optimum."""
        mapping = self.likelihood.structure.parameters
        return value < self.value and bool(
            (slope_cosines(mapping, free, self.optimum.free) > _SAME_SLOPES).all()
        )

    def finish(self) -> Check:
        """Climb, check and refine in turn, until an optimum passes its check or can be refined no more."""
        legs, mapping, inside = list(_LEGS), self.likelihood.structure.parameters, None
        check = None
        for checks_left in reversed(range(_MOST_CHECKS)):
            self.advance(legs[0], strictness=_STRICTNESS if self._ridge_known else 1.0)
            on_ridge = self.experience.on_ridge
            strictness = _STRICTNESS if on_ridge else 1.0
            if self.optimum.converged and on_ridge and not self._ridge_known:
                self.advance(_LEGS[0], strictness=strictness)
                self.optimum = replace(self.optimum, converged=True)
            check = check_estimates(self.likelihood, self.optimum.free, strictness, check)
            self.likelihood = check.likelihood.fork()
            if not self.optimum.converged:
                legs.pop(0)
            if not legs or not checks_left or (self.optimum.converged and not check.refined):
                break
            # The coarse rule's errors may be all that led to a boundary.
            if check.refined and inside is None:
                inside = off_the_boundary(mapping, self.optimum.free)
                if inside is not None:
                    self.optimum = Optimum(inside, -np.inf, False, History())
        assert check is not None
        return replace(check, passed=check.passed and not check.refined)

    def step_on_finer_rule(self) -> Floats:
        """Return how the estimates would move if everyone were integrated one step more finely."""
        free = self.optimum.free
        gradient = self.likelihood.fork(finer=1).value_and_gradient(free)[1]
        return newton_step(gradient, self.optimum.history, self._scaling_at(free))

    def _objective(self, free: Floats, rough: bool) -> tuple[float, Floats]:
        self._report()
        self._n_evaluations += 1
        return self.likelihood.value_and_gradient(free, rough)

    def _scaling_at(self, free: Floats) -> Callable[[Floats], Floats]:
        likelihood = self.likelihood
        if abs(free - likelihood.probe.free).max() > _RESCALING_DISTANCE:
            likelihood.probe_again(free)
            self._scaling = None
        self._scaling = self._scaling or Scaling(likelihood.structure, likelihood.tally, likelihood.probe)
        return self._scaling.solve
