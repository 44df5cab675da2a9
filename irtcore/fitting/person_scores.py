"""Persons' scores under a fitted model, in the reported coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.data.aligning import aligned
from irtcore.data.responses import Responses
from irtcore.engine import scoring
from irtcore.engine.checking import Check, check_scores
from irtcore.engine.draws import posterior_draws
from irtcore.engine.integrals import Moments
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.structure import FRACTION, Observations
from irtcore.engine.threads import numerics
from irtcore.errors import ModelError
from irtcore.fitting.solution import Solution
from irtcore.fitting.uncertain_means import has_uncertain_means, mean_sampler
from irtcore.models.entries import Model
from irtcore.models.options import NOT_REACHED_RULES, check_choice, check_whole

METHODS = ("eap", "map", "ml", "wml")
MOST_DRAWS = 1000
_FLAGS = pd.array(
    ["", "perfect score", "zero score", "no answers", "not fitted", "below chance"], dtype="str"
)


@dataclass(frozen=True, eq=False)
class PersonScores:
    solution: Solution
    likelihood: Likelihood
    observations: Observations
    index: pd.Index
    unfitted: Bools | None
    """Persons whom the treatment discards."""
    fitted: Check | None = None
    """The fit's own check of its integration, if these are its persons."""

    @classmethod
    def of_fitted(cls, solution: Solution, model: Model, data: Responses, check: Check) -> "PersonScores":
        observations = solution.specification.observations
        return cls(solution, check.likelihood, observations, *_persons(model, data, observations), check)

    @classmethod
    def of_others(
        cls, solution: Solution, model: Model, test: Responses, data: Responses, score_not_reached: str | None
    ) -> "PersonScores":
        """The persons of `data` may have any of the items of `test`, to which the model was fitted."""
        if score_not_reached is not None:
            check_choice("score_not_reached", score_not_reached, NOT_REACHED_RULES)
        if not isinstance(data, Responses):
            raise ModelError("data must be responses. Read them with irtcore.read_responses first.")
        specification = solution.specification
        observations = specification.coding.observe(aligned(data, test), score_not_reached)
        likelihood = numerics(Likelihood)(specification.structure, observations, solution.free)
        return cls(solution, likelihood, observations, *_persons(model, data, observations))

    @cached_property
    def check(self) -> Check:
        """Its likelihood integrates each of these persons as finely as they need."""
        return self.fitted or check_scores(self.likelihood, self.solution.free)

    @cached_property
    def moments(self) -> Moments:
        return self.check.moments

    @property
    def _classes(self) -> Ints:
        """Each person's most likely class."""
        if self.likelihood.structure.n_classes == 1:
            return np.zeros(len(self.index), np.intp)
        return self.moments.class_probabilities.argmax(axis=1)

    @property
    def _means_in_class(self) -> Floats:
        """Each person's posterior mean in that class: (person, dimension)."""
        return self.moments.means[np.arange(len(self.index)), self._classes]

    def _with_level(self, z: Floats, classes: Ints | slice) -> Floats:
        levels = self.solution.specification.levels
        if levels is None:
            return z
        return np.concatenate([z, np.broadcast_to(levels[classes][..., None], (*z.shape[:-1], 1))], axis=-1)

    def _padded(self, covariances: Floats) -> Floats:
        extra = len(self.solution.origin) - covariances.shape[-1]
        return np.pad(covariances, [(0, 0), (0, extra), (0, extra)]) if extra else covariances

    @cached_property
    def _raw_eap(self) -> tuple[Floats, Floats]:
        shares, means, covariances = self.moments
        if shares.shape[1] == 1:
            return means[:, 0], covariances[:, 0]
        means = self._with_level(means, slice(None))
        mean = np.vecmat(shares, means)
        between = ((means - mean[:, None]).mT * shares[:, None]) @ (means - mean[:, None])
        return mean, self._padded(np.einsum("nc,ncde->nde", shares, covariances)) + between

    @cached_property
    def eap(self) -> tuple[Floats, Floats]:
        """The posterior means and variances: (person, dimension) each."""
        return self._reported(*self._raw_eap)

    def _reported(self, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
        return self.solution.points(means), self.solution.spreads(covariances).diagonal(
            axis1=1, axis2=2
        ).clip(0)

    def table(self, method: str, inward: float) -> pd.DataFrame:
        names = [dimension.name for dimension in self.solution.specification.dimensions]
        flags: Ints = np.zeros(len(self.index), np.intp)
        if method == "eap":
            estimates, variances = self.eap
        elif method == "map":
            modes, covariances = scoring.posterior_modes(
                self.likelihood, self.solution.free, self._classes, self._means_in_class
            )
            estimates, variances = self._reported(
                self._with_level(modes, self._classes), self._padded(covariances)
            )
        else:
            estimates, variances, flags = self._point_estimates(weighted=method == "wml", inward=inward)
        columns: dict[str, Floats] = {}
        for name, estimate, variance in zip(names, estimates.T, variances.T, strict=False):
            columns |= {name: self._kept(estimate), f"{name}_se": self._kept(np.sqrt(variance))}
        answers = self.observations.answers[:, : self.solution.specification.layout.n_rows]
        unscored = np.flatnonzero(answers.max(axis=1) < 0)
        flags[unscored[(answers[unscored] != FRACTION).all(axis=1)]] = 3
        if self.unfitted is not None:
            flags[self.unfitted] = 4
        table = pd.DataFrame(dict(enumerate([*columns.values(), _FLAGS.take(flags)])), self.index, copy=False)
        table.columns = _headings(*columns, "flag")
        return table

    def points(self, expected_score: Callable[[Floats], Floats]) -> pd.DataFrame:
        mean, sd = scoring.posterior_total(self.check.likelihood, self.solution.free, expected_score)
        return pd.DataFrame(
            np.column_stack([self._kept(mean), self._kept(sd)]), self.index, _headings("points", "points_se")
        )

    def _kept(self, column: Floats) -> Floats:
        return column.copy() if self.unfitted is None else np.where(self.unfitted, np.nan, column)

    def _point_estimates(self, *, weighted: bool, inward: float) -> tuple[Floats, Floats, Ints]:
        """Estimate each ability with the other dimensions at their EAPs."""
        solution, classes, z = self.solution, self._classes, self._means_in_class
        estimates, variances, flags = [], [], np.zeros(len(z), np.intp)
        for d in solution.specification.abilities:
            scale = solution.transform[d, d]
            found = scoring.point_estimates(
                self.likelihood, solution.free, classes, z, d, weighted=weighted, inward=inward / abs(scale)
            )
            estimates.append(scale * (found.estimate - solution.origin[d]))
            variances.append(
                np.divide(scale**2, found.information, out=abs(estimates[-1]), where=found.information > 0)
            )
            flags[found.extreme * scale > 0], flags[found.extreme * scale < 0] = 1, 2
            flags[abs(found.extreme) > 1] = 5
            flags[np.isnan(found.estimate)] = 3
        return np.column_stack(estimates), np.column_stack(variances), flags

    def information(self, ability: Floats) -> Floats:
        solution, classes = self.solution, self._classes
        z, scale = self._means_in_class, solution.transform[0, 0]
        z[:, 0] = np.asarray(ability) / scale + solution.origin[0]
        return scoring.person_information(self.likelihood, solution.free, classes, z, 0) / scale**2

    def draws(self, n: int, seed: int) -> tuple[Floats, Ints, list[np.random.Generator]]:
        """Return the engine's z (draw, person, dimension), the classes, and each draw's own generator."""
        check_whole("n", n, 1, MOST_DRAWS)
        check_whole("seed", seed, 0, 2**63)
        rngs, check = np.random.default_rng(seed).spawn(n), self.check
        classes = np.zeros((n, len(self.index)), np.intp)
        if self.likelihood.structure.n_classes > 1:
            cumulative = self.moments.class_probabilities.cumsum(axis=1)[:, :-1]
            classes = np.array([(rng.random((len(cumulative), 1)) > cumulative).sum(axis=1) for rng in rngs])
        if self.fitted is None or not has_uncertain_means(self.solution.specification):
            return posterior_draws(check.likelihood, check.values, classes, rngs), classes, rngs
        drawn = mean_sampler(self.solution.specification, check.values, self.moments)
        each = [
            posterior_draws(check.likelihood, drawn(rng), own[None], [rng])
            for own, rng in zip(classes, rngs, strict=True)
        ]
        return np.concatenate(each), classes, rngs

    def plausible_values(self, n: int, seed: int) -> pd.DataFrame:
        z, classes, _ = self.draws(n, seed)
        draws = self.solution.points(self._with_level(z, classes)).transpose(2, 0, 1).reshape(-1, z.shape[1])
        dimensions = self.solution.specification.dimensions
        names = [f"{dimension.name}_{number}" for dimension in dimensions for number in range(1, n + 1)]
        return pd.DataFrame(self._kept(draws).T, self.index, _headings(*names), copy=False)

    def shifts(self) -> Floats:
        """Return each threshold's expected shift in logits, averaged over items: (person, threshold)."""
        solution, specification = self.solution, self.solution.specification
        rows, styles = specification.item_rows, specification.styles
        possible = specification.structure.possible[rows]
        exists = possible[:, 1:] & possible[:, :-1]
        shares = exists / np.maximum(exists.sum(axis=0), 1)
        means, variances = self.eap
        features = means.copy()
        for d in specification.structure.exponentiated:
            features[:, d] = np.expm1(means[:, d] + variances[:, d] / 2)
        by_style = np.einsum("ik,ikd->dk", shares, np.diff(solution.slopes[rows][..., styles], axis=1))
        by_class = np.einsum("ik,cik->ck", shares, np.diff(solution.class_intercepts[:, rows]))
        classes = self.moments.class_probabilities - solution.raw.class_shares[0]
        return features[:, styles] @ by_style + classes @ by_class


_index_of = lru_cache(32)(pd.Index)


def _headings(*names: str) -> pd.Index:
    """Making an index of strings takes as long as scoring a small test, so each is made once and copied."""
    return _index_of(names).copy()


def _persons(model: Model, data: Responses, observations: Observations) -> tuple[pd.Index, Bools | None]:
    index = pd.RangeIndex(data.n_persons) if data.ids is None else data.ids
    return index, observations.answers.max(axis=1) < 0 if model.drops_persons else None
