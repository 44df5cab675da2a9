"""Maximisation by limited-memory BFGS.

It differs from SciPy's in three ways that halve the number of evaluations or more. It starts each step from
an approximate inverse information, which may change along the way. It accepts a step by the gradient alone
where the gain is within the error of the quadrature, whose nodes move. And it stops on the gain in
log-likelihood that remains, which says directly how far the estimates are from the optimum.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats

_MEMORY = 40
_LONGEST_MOVE = 1.5
_MOST_TRIALS = 8
_PATIENCE = 60
_NOISE = 2e-4
"""The share of the objective by which the coarsest quadrature errs."""
_FAR = 500
"""While so many tolerances are left to gain, a rough objective will do."""
_MOST_ROUGH_STEPS = 30

Objective = Callable[[Floats, bool], tuple[float, Floats]]
"""Returns the value and the gradient at a point. The second argument says whether they may be rough."""
History = deque[tuple[Floats, Floats, float]]
"""The latest moves, each with the gradient's change and the inverse of their product."""


@dataclass(frozen=True, eq=False)
class Optimum:
    free: Floats
    value: float
    converged: bool
    history: History


class _Point(NamedTuple):
    free: Floats
    value: float
    gradient: Floats


def maximise(
    objective: Objective,
    scaling_at: Callable[[Floats], Callable[[Floats], Floats]],
    start: Floats,
    *,
    tolerance: float,
    most_steps: int,
    history: History | None = None,
    give_up: Callable[[Floats, float], bool] | None = None,
) -> Optimum:
    """Climb until less than `tolerance` is left to gain.

    `scaling_at(free)` returns a function that multiplies by the approximate inverse information there. With
    the `history` of a climb on much the same objective, that climb goes on. It ends unconverged at a point
    and value for which `give_up` holds.
    """
    scale = scaling_at(start)
    rough = not history
    point = _Point(start, *objective(start, rough))
    history = deque(history or (), maxlen=_MEMORY)
    highest, last_rise = point.value, 0
    for step in range(most_steps):
        if point.value > highest + tolerance:
            highest, last_rise = point.value, step
        elif step > last_rise + _PATIENCE:
            break
        if give_up is not None and give_up(point.free, point.value):
            break
        direction = newton_step(point.gradient, history, scale)
        gain = float(point.gradient @ direction) / 2
        if not np.isfinite(gain):
            break
        if gain < tolerance and rough:
            point, rough = _Point(point.free, *objective(point.free, False)), False
            continue
        if gain < tolerance:
            last_move = direction / max(1, 20 * abs(direction).max())
            return Optimum(point.free + last_move, point.value + gain, True, history)
        was_rough, rough = rough, rough and gain > _FAR * tolerance and step < _MOST_ROUGH_STEPS
        reached = _search(objective, point, direction, rough)
        if reached is None:
            if not history and not was_rough:
                break
            # The way of integrating may have changed during the search, and the objective with it.
            history.clear()
            point, rough = _Point(point.free, *objective(point.free, False)), False
            continue
        move, change = reached.free - point.free, point.gradient - reached.gradient
        if (curvature := float(move @ change)) > 0:
            history.append((move, change, 1 / curvature))
        point, scale = reached, scaling_at(reached.free)
    return Optimum(point.free, point.value, False, history)


def newton_step(gradient: Floats, history: History, scale: Callable[[Floats], Floats]) -> Floats:
    """Multiply by the inverse information as the climb has learnt it: the two-loop recursion."""
    direction, shares = gradient.copy(), []
    for move, change, inverse_curvature in reversed(history):
        shares.append(inverse_curvature * (move @ direction))
        direction -= shares[-1] * change
    direction = scale(direction)
    for move, change, inverse_curvature in history:
        direction += (shares.pop() - inverse_curvature * (change @ direction)) * move
    return direction


def _search(objective: Objective, point: _Point, direction: Floats, rough: bool) -> _Point | None:
    """Return a point along `direction` that is higher and where the slope has flattened, if one is found."""
    slope, noise = float(point.gradient @ direction), _NOISE * abs(point.value)
    longest = _LONGEST_MOVE / abs(direction).max()
    length, best = min(1.0, longest), None
    for _ in range(_MOST_TRIALS):
        free = point.free + length * direction
        trial = _Point(free, *objective(free, rough))
        rise, new_slope = trial.value - point.value, float(trial.gradient @ direction)
        by_value = rise > noise
        by_slope = rise > -noise and new_slope > -0.9 * slope
        if np.isfinite(rise + new_slope) and (by_value or by_slope):
            if new_slope < 0.9 * slope or length >= longest:
                return trial
            length, longest, best = min(4 * length, longest), longest, trial
        elif best is not None:
            return best
        else:
            length *= min(0.6, max(0.1, slope / (slope - new_slope))) if new_slope < 0 else 0.3
            longest = length
    return best
