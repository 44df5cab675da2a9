"""How persons' scores and levels change from the reference model, by any classes of persons.

A class's mean varies from sample to sample because its persons do, and because their scores depend on the
estimated parameters and on the scale. A share that changes level has no standard error: it depends on the
few persons near a cut, and its linearised intervals are too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.comparing.scale_estimates import scale_map
from irtcore.data.missingness import cell_counts
from irtcore.data.responses import Responses
from irtcore.fitting.estimates import Estimates, derive
from irtcore.fitting.fit import Fit
from irtcore.fitting.score_sums import score_sums
from irtcore.models.persons import weights_of

_BANDS = {"none": 0.0, "up to 10%": 0.1, "10 to 25%": 0.25, "25 to 50%": 0.5, "over 50%": 1.0}


def omission_bands(data: Responses) -> pd.Series:
    """Return each person's band, by the share of the items given that were omitted or not reached."""
    (answered, given, _), _ = cell_counts(data)
    shares = (given - answered) / given.clip(1)
    bands = pd.Categorical.from_codes(np.searchsorted([*_BANDS.values()], shares), pd.Index([*_BANDS]))
    return pd.Series(bands, name="unanswered")


def levels_of(scores: pd.DataFrame, cuts: Sequence[float]) -> pd.DataFrame:
    levels = pd.DataFrame(np.searchsorted(cuts, scores, side="right"), scores.index, scores.columns)
    return levels.astype("Int64").where(scores.notna())


@dataclass(frozen=True, eq=False)
class ScaledScores:
    """One fit's EAP scores on a reporting scale."""

    fit: Fit
    ability: str
    scale: ReportingScale
    shares: Estimates
    """Of the groups."""
    setter: "ScaledScores | None"
    """The scores that set the scale, if these do not set it themselves."""

    @cached_property
    def groups(self) -> Estimates:
        """The groups' means and SDs in logits. Their errors need the observed information, which is slow."""
        return self.fit.group_estimates(self.ability, paired=True)

    @cached_property
    def line(self) -> Floats:
        """The a and b of a + b · score."""
        moments = (self.setter or self).fit.groups_on(self.ability).to_numpy()
        return scale_map(moments, self.shares.values, self.scale)

    @cached_property
    def map(self) -> Estimates:
        """The `line` with its errors."""
        return derive(partial(scale_map, scale=self.scale), (self.setter or self).groups, self.shares)

    @property
    def values(self) -> Floats:
        return self.line[0] + self.line[1] * self.fit.scores()[self.ability].to_numpy()

    def deviations(self, classes: Ints, weights: Floats) -> Floats:
        """Return those of each class's Σ weight · score, for fixed persons: (unit, class)."""
        sums, totals = score_sums(self.fit, self.ability, classes, weights)
        of_map = np.tensordot(self.map.deviations, [totals, sums.values], 1)
        return of_map + self.line[1] * sums.deviations


def changes_by(
    classes: pd.Series, before: ScaledScores, after: ScaledScores, scale: ReportingScale
) -> pd.DataFrame:
    """Return n, share, change, change_se and, with cuts, up and down: by class.

    The weights count.
    """
    first, second, weights = before.values, after.values, weights_of(before.fit.data)
    kept = np.isfinite(first + second) & (weights > 0)
    place, names = pd.factorize(classes.where(kept), sort=True)
    first, second, weights = np.where(kept, [first, second, weights], 0.0)
    sizes = np.bincount(place[kept], weights[kept])
    shares, outcomes = weights / sizes[place], _outcomes(first, second, scale.cuts)
    means = np.transpose([np.bincount(place[kept], each[kept]) for each in shares * outcomes])

    deviations = _of_persons(before.fit, place, shares * (outcomes[0] - means[place, 0]))
    if after is not before:
        deviations += after.deviations(place, shares) - before.deviations(place, shares)
    counts = np.bincount(place[kept])
    errors = np.where(counts > 1, np.linalg.norm(deviations, axis=0), np.nan)
    columns = {"n": counts, "share": sizes / sizes.sum(), "change": means[:, 0], "change_se": errors}
    columns |= dict(zip(("up", "down"), means.T[1:], strict=False))
    return pd.DataFrame(columns, pd.Index(names.astype(str), name=classes.name))


def _outcomes(first: Floats, second: Floats, cuts: Sequence[float]) -> Floats:
    """Return the change and, with cuts, whether it leads a level up and a level down: (outcome, person)."""
    moved = np.searchsorted(cuts, second, side="right") - np.searchsorted(cuts, first, side="right")
    return np.array([second - first, moved > 0, moved < 0][: 3 if cuts else 1])


def _of_persons(fit: Fit, classes: Ints, influences: Floats) -> Floats:
    """Sum the persons' weighted influences into deviations: (unit, class)."""
    units, members = fit.sampling.units, fit.members
    deviations = np.zeros((classes.max() + 1, units.count))
    for group in range(len(fit.groups)):
        persons = np.flatnonzero((members == group) & (classes >= 0))
        for one in np.unique(classes[persons]):
            own = units.centred(persons, influences[None, persons] * (classes[persons] == one))
            units.add(deviations, persons, np.array([one]), own)
    return deviations.T
