"""How a weighted sum of persons' EAP scores varies with the estimated parameters.

A posterior mean is the derivative at t = 0 of F(t) = log ∫ likelihood · prior · exp(t · z_a) dz. A normal
prior times exp(t · z_a) is again normal. So, to first order in t, F is the person's log-likelihood with the
prior's mean moved by t · Σ e_a and the classes' logits by t · μ_a, plus t times the prior's mean of z_a. The
gradient of the posterior means is the difference between the gradients of F at t and at −t, over 2t.
"""

from hashlib import sha256
from weakref import WeakKeyDictionary

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.parameters import Values
from irtcore.engine.threads import numerics
from irtcore.fitting.estimates import Estimates
from irtcore.fitting.fit import Fit
from irtcore.fitting.solution import Solution

_TILT = 1e-3
_MOST_PERSONS = 1500
"""So many of a class give its gradient, at a fixed cost, to within about 1%."""
_GRADIENTS: WeakKeyDictionary[Fit, dict[tuple[int, bytes], Floats]] = WeakKeyDictionary()
"""By dimension and weights. A reference model's are needed again for each other model."""


@numerics
def score_sums(fit: Fit, ability: str, classes: Ints, weights: Floats) -> tuple[Estimates, Floats]:
    """Return each class's Σ weight · EAP as paired estimates, and its Σ weight.

    (person,), (person,) -> (class,). A negative class is left out. The deviations are those through
    the parameters, with the persons and their weights held fixed.
    """
    place, solution = fit.dimensions.index(ability), fit.sampling.solution
    likelihood, scores = fit.estimate.likelihood.fork(frozen=True), fit.scores()[ability].to_numpy()
    column, n_columns = likelihood.chunks.column, len(likelihood.plan.rungs)
    sums, totals = np.zeros((2, classes.max() + 1))
    slopes = np.zeros((len(sums), len(solution.free)))
    known = _GRADIENTS.setdefault(fit, {})
    order = np.lexsort((weights, scores, fit.members))
    for at in range(len(sums)):
        persons = order[classes[order] == at]
        own = weights[persons]
        sums[at], totals[at] = own @ scores[persons], own.sum()
        by_column = np.asarray(np.bincount(column[persons], _thinned(own), n_columns), float)
        if (key := (place, sha256(by_column.tobytes()).digest())) not in known:
            known[key] = _gradient(likelihood, solution.free, place, by_column)
        slopes[at] = known[key]
    unit = solution.transform[place, place]
    raw = sums / unit + totals * solution.origin[place]

    def reported(moved: Solution) -> Floats:
        return moved.transform[place, place] * (raw - totals * moved.origin[place])

    by_scale = fit.sampling.estimates(reported, "distribution", paired=True)
    by_posteriors = fit.sampling.estimates(lambda moved: unit * (slopes @ moved.free), paired=True)
    return Estimates(sums, by_scale.deviations + by_posteriors.deviations, by_scale.units), totals


def _thinned(weights: Floats) -> Floats:
    """Return the weights of a systematic sample, drawn in proportion to these, which have one sign."""
    if np.count_nonzero(weights) <= _MOST_PERSONS:
        return weights
    step = weights.sum() / _MOST_PERSONS
    return step * np.diff(np.round(weights.cumsum() / step), prepend=0)


def _gradient(likelihood: Likelihood, free: Floats, place: int, weights: Floats) -> Floats:
    """Return the gradient of Σ weight · E[z_a] by the free parameters. `weights` is (column,)."""
    mapping = likelihood.structure.parameters
    up, down = (_tilted(likelihood, mapping.values(free), place, weights, t) for t in (_TILT, -_TILT))
    return (mapping.pull_back(free, up) - mapping.pull_back(free, down)) / (2 * _TILT)


def _tilted(likelihood: Likelihood, values: Values, place: int, weights: Floats, t: float) -> Values:
    """Return the gradient of Σ weight · F(t), without terms that do not depend on t."""
    moved = values._replace(
        means=values.means + t * values.covariances[..., place],
        class_logits=values.class_logits + t * values.means[..., place],
    )
    gradient = likelihood.structure.parameters.zeros()
    for visit in likelihood.visits(moved, gradient, only=weights != 0):
        chunk, own = visit.chunk, weights[visit.columns]
        by_class = visit.class_probabilities * own
        gradient.class_logits[chunk.populations] += chunk.members @ by_class.T
        gradient.regression[chunk.populations, place] += t * (chunk.members * own) @ chunk.covariates.T
        for posterior, class_weights in zip(visit.posteriors, by_class, strict=True):
            posterior.add_gradient(class_weights)
    by_covariances = t * gradient.means[..., None] * (np.arange(values.means.shape[2]) == place)
    gradient.roots[:] += (by_covariances + by_covariances.mT) @ values.roots
    gradient.means[..., place] += t * gradient.class_logits
    return gradient
