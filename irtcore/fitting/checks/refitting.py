"""The maximum of a model with one item freed, reached from that of the fit.

Freeing one item hardly changes the posteriors or the likelihood's shape. So the climb keeps the fit's rule of
integration, which has passed its check, and what the fit's own climb learnt. Both ends of the climb are
integrated by one rule, so that its errors cancel in the likelihood ratio.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.estimation import Maximum, estimate
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.optimiser import History, maximise
from irtcore.engine.scaling import Scaling
from irtcore.engine.steepness import STEEPEST, steepness
from irtcore.fitting.checks.freeing import FreedItem

_GAIN = 2e-4
"""The log-likelihood that a climb may leave to its last step."""
_MOST_STEPS = 40
_STEEPER = 1.25
"""Up to this factor on the steepest item, the fit's rule still holds."""


class Refit(NamedTuple):
    likelihood: Likelihood
    free: Floats
    statistic: float
    """Twice the gain in log-likelihood."""


def refit(fitted: Maximum, freed: FreedItem) -> Refit:
    """Fit anew, with all checks of the integration, only where the fit's rule may not hold."""
    structure, observations = freed.specification.structure, freed.specification.observations
    mapping, old = structure.parameters, fitted.likelihood
    likelihood = Likelihood(structure, observations, mapping.start)
    rungs = np.zeros_like(likelihood.plan.rungs)
    np.maximum.at(rungs, likelihood.chunks.column, old.plan.rungs[old.chunks.column])
    # A grid that is spaced anew between the two ends would add its error to their difference.
    has_grids = len(old.plan.gridless) < structure.n_populations
    likelihood, heights = likelihood.fork(plan=replace(old.plan, rungs=rungs), frozen=has_grids), []

    def objective(free: Floats, _: bool) -> tuple[float, Floats]:
        value, gradient = likelihood.value_and_gradient(free)
        heights.append(value)
        return value, gradient

    scaling, history = Scaling(structure, likelihood.tally, likelihood.probe), _history(fitted, freed)
    found = maximise(
        objective,
        lambda _: scaling.solve,
        mapping.start,
        tolerance=_GAIN,
        most_steps=_MOST_STEPS,
        history=history,
    )
    free, gain = found.free, found.value - heights[0]
    before, after = (steepness(structure, mapping.values(each)).max() for each in (mapping.start, free))
    if doubtful := not found.converged or after > _STEEPER * before:
        checked = estimate(structure, observations, [mapping.start])
        likelihood, free = checked.likelihood.fork(frozen=True), checked.free
    if doubtful or structure.guessing_prior or max(before, after) > STEEPEST:  # The objective has penalties.
        gain = likelihood.value(free) - likelihood.value(mapping.start)
    return Refit(likelihood, free, max(2 * gain, 0.0))


def _history(fitted: Maximum, freed: FreedItem) -> History:
    """In each of the fit's steps, the copies move with their item and share its gradient."""
    copied = -freed.contrasts[:, : len(fitted.free)]
    shares = 1 / (1 + copied.sum(axis=0))
    return History(
        (np.append(move, copied @ move), np.append(shares * change, copied @ (shares * change)), inverse)
        for move, change, inverse in (fitted.experience.history if fitted.experience else ())
    )
