"""Standard errors of what a fit reports, by the delta method.

Under weights or a pseudo-likelihood they have the sandwich form. A group's marginal mean and variance also
depend directly on which persons it has, where strata or predictors explain part of them, and that is counted.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.engine.estimation import Maximum
from irtcore.engine.information import influences, solve_information
from irtcore.fitting.solution import Marginals, Solution

_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class SamplingErrors:
    solution: Solution
    estimate: Maximum
    report: Callable[[Solution], Floats]
    """Returns a vector."""
    of_items: bool
    """If not, `report` depends only on the latent distribution."""

    @cached_property
    def values(self) -> Floats:
        return self.report(self.solution)

    def _slope(self, **changes: object) -> Floats:
        with np.errstate(invalid="ignore"):
            moved = self.report(replace(self.solution, **changes))  # type: ignore[arg-type]
            return np.nan_to_num((moved - self.values) / _STEP, posinf=0, neginf=0)

    @cached_property
    def _targets(self) -> Floats:
        """(parameter, value)"""
        free, mapping = self.solution.free, self.solution.specification.structure.parameters
        targets = np.zeros((len(free), len(self.values)))
        for parameter in np.flatnonzero(self.of_items | (mapping.population >= 0)):
            targets[parameter] = self._slope(free=free + _STEP * (np.arange(len(free)) == parameter))
        return targets

    @cached_property
    def _solved(self) -> Floats:
        return solve_information(self.estimate, self._targets)

    @cached_property
    def _direct(self) -> tuple[Floats, Floats]:
        """Return how persons move the marginals (person, moment), and those the values (moment, value)."""
        solution, specification = self.solution, self.solution.specification
        observations, raw, (means, covariances) = (
            specification.observations,
            solution.raw,
            solution.raw_marginals,
        )
        if specification.n_strata == 1 and not specification.predictors:
            return np.empty((len(observations.weights), 0)), np.empty((0, len(self.values)))
        population = observations.population
        group = population // specification.n_strata
        deviations = (
            raw.means[population, 0]
            + np.matvec(raw.regression[population], observations.covariates)
            - means[group]
        )
        squares = (
            deviations[:, :, None] * deviations[:, None] + raw.covariances[population, 0] - covariances[group]
        )
        own = (
            np.hstack([deviations, squares.reshape(len(group), -1)])
            / np.bincount(group, observations.weights)[group, None]
        )
        by_person = (own[:, None] * (group[:, None] == np.arange(len(means)))[..., None]).reshape(
            len(group), -1
        )
        d, slopes = means.shape[1], []
        for nudge in _STEP * np.eye(by_person.shape[1]).reshape(-1, len(means), d + d * d):
            slopes.append(self._slope(nudge=Marginals(nudge[:, :d], nudge[:, d:].reshape(-1, d, d))))
        return by_person, np.array(slopes)

    def _influences(self) -> Iterator[Floats]:
        """Yield, for each value, how much one more unit of each person's weight would move it."""
        by_person, slopes = self._direct
        observations = self.solution.specification.observations
        for value, indirect in enumerate(
            influences(self.estimate, observations, self._targets, self._solved)
        ):
            yield indirect + by_person @ slopes[:, value]

    @cached_property
    def influence(self) -> Floats:
        """(person, value)"""
        return np.column_stack(list(self._influences()))

    @cached_property
    def covariance(self) -> Floats:
        specification = self.solution.specification
        weights = specification.observations.weights[:, None]
        if specification.is_pseudo_likelihood:
            return (self.influence * weights).T @ (self.influence * weights)
        by_person, slopes = self._direct
        return self._targets.T @ self._solved + slopes.T @ ((by_person * weights).T @ by_person) @ slopes

    @cached_property
    def errors(self) -> Floats:
        specification = self.solution.specification
        if specification.is_pseudo_likelihood and self.of_items:
            # One value at a time, since persons × items may not fit in memory.
            variances = np.array(
                [np.sum((specification.observations.weights * each) ** 2) for each in self._influences()]
            )
        else:
            variances = self.covariance.diagonal()
        return np.where(np.isfinite(self.values), np.sqrt(variances.clip(0)), np.nan)
