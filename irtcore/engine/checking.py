"""Integration that checks itself.

Every person is integrated twice, by their rule and by the next finer one. The difference estimates the error
of the coarser rule, and the plan is refined until the errors are small. What is reported comes from the finer
rule, so it is better than the check demands.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.integrals import Integrals, Moments, differences, integrate
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.parameters import Values
from irtcore.engine.refinement import refine
from irtcore.engine.threads import numerics

_MOST_ROUNDS = 16
_LARGE_SAMPLE = 400
_MANY_REFINED = 0.25
_SAME_ERRORS = 0.02
"""While no number of the model moves by more, a rule's errors change by a small part of themselves. In many
dimensions, where the finer rule is costly, it is then not used again."""


class Tolerances(NamedTuple):
    person: float
    """For any one person's `differences`."""
    bias: float
    """For their mean over a population. An estimate may err by ten times as much, or more."""
    loglik: float
    """For the sum of the log-likelihoods."""


_FEW_DIMENSIONS = Tolerances(person=0.01, bias=3e-4, loglik=0.03)
_MANY_DIMENSIONS = Tolerances(person=0.03, bias=1.5e-3, loglik=0.25)
_ONCE_REFINED = Tolerances(person=0.015, bias=7e-4, loglik=0.15)
"""For many dimensions, once many persons have needed a finer rule. Where posteriors are
skewed, the estimates magnify errors more."""


@dataclass(frozen=True, eq=False)
class Check:
    likelihood: Likelihood
    """Under the plan that was reached."""
    values: Values
    coarse: Integrals
    fine: Integrals
    refined: bool = False
    """Whether the plan had to change."""
    passed: bool = True

    @property
    def tolerances(self) -> Tolerances:
        if self.likelihood.structure.n_dimensions <= 2:
            return _FEW_DIMENSIONS
        refined = self.weights @ (self.likelihood.plan.rungs > 0) > _MANY_REFINED * self.weights.sum()
        return _ONCE_REFINED if refined else _MANY_DIMENSIONS

    @property
    def weights(self) -> Floats:
        return self.likelihood.chunks.weights

    @property
    def loglik(self) -> float:
        return float(self.weights @ self.fine.loglik)

    @property
    def loglik_leeway(self) -> float:
        """In many dimensions, what is asked of the log-likelihood in large samples is asked per person."""
        few = self.likelihood.structure.n_dimensions <= 2
        return 1.0 if few else max(1.0, float(self.weights.sum()) / _LARGE_SAMPLE)

    @property
    def loglik_error(self) -> float:
        return float(_accumulated(self.weights * (self.coarse.loglik - self.fine.loglik)[None])[-1])

    @property
    def score_error(self) -> float:
        """The largest difference in anyone's posterior mean."""
        return float(
            abs(self.fine.class_probabilities[:, None] * (self.coarse.means - self.fine.means)).max()
        )

    @property
    def moments(self) -> Moments:
        return self.fine.moments(self.likelihood.chunks.column)


def check_estimates(
    likelihood: Likelihood, free: Floats, strictness: float = 1.0, earlier: Check | None = None
) -> Check:
    """Refine until every person's scores are right, and no population's errors would bias the estimates.

    `earlier` is the check that made the likelihood's plan, if there was one.
    """
    check = _compare(likelihood, free, earlier)
    return _refined(check, partial(_failing_for_estimates, strictness=strictness))


@numerics
def check_scores(likelihood: Likelihood, free: Floats) -> Check:
    """Refine until every person's scores are right."""
    return _refined(_compare(likelihood, free), _failing_for_scores)


def posterior_moments(likelihood: Likelihood, free: Floats) -> Moments:
    return check_scores(likelihood, free).moments


@numerics
def check_loglik(check: Check) -> Check:
    """Refine on until the sum of the log-likelihoods is right too, which in a large sample asks for more."""
    return _refined(check, _failing_for_loglik)


def _compare(likelihood: Likelihood, free: Floats, earlier: Check | None = None) -> Check:
    likelihood, values = likelihood.fork(), likelihood.structure.parameters.values(free)
    coarse = integrate(likelihood, values)
    if earlier is not None and likelihood.structure.n_dimensions > 2:
        moves = (abs(new - old).max(initial=0) for new, old in zip(values, earlier.values, strict=True))
        if max(moves) < _SAME_ERRORS and likelihood.plan is earlier.likelihood.plan:
            parts = zip(coarse, earlier.coarse, earlier.fine, strict=True)
            return Check(
                likelihood, values, coarse, Integrals(*(fine + new - old for new, old, fine in parts))
            )
    return Check(likelihood, values, coarse, integrate(likelihood.fork(finer=1), values))


def _refined(check: Check, failing_in: Callable[[Check], Ints]) -> Check:
    for _ in range(_MOST_ROUNDS):
        if not len(failing := failing_in(check)):
            return replace(check, passed=True)
        if not np.isfinite(check.fine.loglik).any():
            break
        plan, changed = refine(check.likelihood, check.values, check.fine, failing)
        if not changed.any():
            break
        likelihood = check.likelihood.fork(plan=plan)
        # Whoever has gone up one rung of the centred rules has been integrated on it by the finer pass.
        known = ~check.likelihood.on_grid & (plan.rungs == check.likelihood.plan.rungs + 1)
        coarse = Integrals(*(np.where(known, *parts) for parts in zip(check.fine, check.coarse, strict=True)))
        coarse = integrate(likelihood, check.values, coarse, changed & ~known)
        fine = integrate(likelihood.fork(finer=1), check.values, check.fine, changed)
        check = Check(likelihood, check.values, coarse, fine, refined=True)
    return replace(check, passed=False)


def _failing_for_scores(check: Check) -> Ints:
    return _beyond(differences(check.coarse, check.fine), check.tolerances.person)


def _failing_for_estimates(check: Check, strictness: float) -> Ints:
    errors, weights, limits = differences(check.coarse, check.fine), check.weights, check.tolerances
    failing = [_beyond(errors, limits.person)]
    errors[:, failing[0]] = 0
    for span, total in zip(check.likelihood.spans, check.likelihood.tally.weights, strict=True):
        failing.append(
            span.start + _largest(errors[1:, span] * weights[span], limits.bias * total / strictness)
        )
    return np.concatenate(failing)


def _failing_for_loglik(check: Check) -> Ints:
    errors = check.weights * (check.coarse.loglik - check.fine.loglik)
    return _largest(errors[None], check.tolerances.loglik * check.loglik_leeway)


def _beyond(errors: Floats, limit: float) -> Ints:
    """Return the columns of (quantity, column) that are not within the limit, the worst first."""
    sizes = abs(errors).max(axis=0)
    columns = np.flatnonzero(~(sizes <= limit))
    return columns[np.argsort(-sizes[columns])]


def _largest(errors: Floats, limit: float) -> Ints:
    """If the columns' sum exceeds the limit, return those that keep it above half of that, worst first."""
    sizes = abs(errors).max(axis=0, initial=0)
    if sizes.sum() <= limit / 2 or _accumulated(errors)[-1] <= limit:
        return np.empty(0, np.intp)
    order = np.argsort(sizes)
    return order[np.maximum.accumulate(_accumulated(errors[:, order])) > limit / 2][::-1]


def _accumulated(errors: Floats) -> Floats:
    """Return the size of the running sum, plus its standard deviation, since errors may cancel by chance."""
    return (abs(errors.cumsum(axis=1)) + np.sqrt((errors**2).cumsum(axis=1))).max(axis=0)
