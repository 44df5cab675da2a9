"""Persons' scores under a fitted model, in the reported coordinates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.caching import cached_property
from irtcore.engine import scoring
from irtcore.engine.checking import Check, check_scores
from irtcore.engine.integrals import Moments
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.structure import SKIPPED, UNSEEN, Observations
from irtcore.fitting.solution import Solution

METHODS = ("eap", "map", "ml", "wml")
_POINTS = pd.Index(["points", "points_se"])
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
            modes, covariances = scoring.posterior_modes(self.likelihood, self.solution.free, self._classes)
            estimates, variances = self._reported(
                self._with_level(modes, self._classes), self._padded(covariances)
            )
        else:
            estimates, variances, flags = self._point_estimates(weighted=method == "wml", inward=inward)
        columns: dict[str, Floats] = {}
        for name, estimate, variance in zip(names, estimates.T, variances.T, strict=False):
            columns |= {name: self._kept(estimate), f"{name}_se": self._kept(np.sqrt(variance))}
        answers = self.observations.answers[:, : self.solution.specification.layout.n_rows]
        flags[~((answers != SKIPPED) & (answers != UNSEEN)).any(axis=1)] = 3
        if self.unfitted is not None:
            flags[self.unfitted] = 4
        return pd.DataFrame({**columns, "flag": _FLAGS.take(flags)}, self.index, copy=False)

    def points(self, expected_score: Callable[[Floats], Floats]) -> pd.DataFrame:
        mean, sd = scoring.posterior_total(self.check.likelihood, self.solution.free, expected_score)
        return pd.DataFrame(np.column_stack([self._kept(mean), self._kept(sd)]), self.index, _POINTS)

    def _kept(self, column: Floats) -> Floats:
        return column.copy() if self.unfitted is None else np.where(self.unfitted, np.nan, column)

    def _point_estimates(self, *, weighted: bool, inward: float) -> tuple[Floats, Floats, Ints]:
        """Estimate each ability with the other dimensions at their EAPs."""
        solution, classes = self.solution, self._classes
        z = self.moments.means[np.arange(len(classes)), classes]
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
        z, scale = self.moments.means[np.arange(len(classes)), classes], solution.transform[0, 0]
        z[:, 0] = np.asarray(ability) / scale + solution.origin[0]
        return scoring.person_information(self.likelihood, solution.free, classes, z, 0) / scale**2

    def plausible_values(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        cumulative, draws = self.moments.class_probabilities.cumsum(axis=1)[:, :-1], []
        for _ in range(n):
            classes = (rng.random((len(cumulative), 1)) > cumulative).sum(axis=1)
            z = scoring.posterior_draws(self.likelihood, self.solution.free, classes, rng)
            draws.append(self.solution.points(self._with_level(z, classes)))
        columns = {
            f"{dimension.name}_{number}": self._kept(draw[:, d])
            for d, dimension in enumerate(self.solution.specification.dimensions)
            for number, draw in enumerate(draws, start=1)
        }
        return pd.DataFrame(columns, self.index)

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
