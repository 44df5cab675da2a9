"""One fit's checks as tables. Each is computed when first asked for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.data.responses import Responses
from irtcore.engine.estimation import Maximum
from irtcore.engine.structure import FRACTION
from irtcore.engine.threads import numerics
from irtcore.fitting.checks import findings
from irtcore.fitting.checks.pair_sums import effective_size
from irtcore.fitting.checks.residuals import Residuals
from irtcore.fitting.checks.scored_items import FEWEST_ANSWERS, ScoredItems
from irtcore.fitting.checks.selection import selection_by_ability
from irtcore.fitting.checks.whole_test import WholeTest
from irtcore.fitting.solution import Solution
from irtcore.messages import Message

_STRONG_SELECTION = 0.3
"""In SDs. Adaptive tests and targeted booklets lie far above it, and omissions mostly below."""
_POINTS_ON_A_CURVE = 10


@dataclass(frozen=True, eq=False, repr=False)
class FitChecks:
    """The checks of one fit, as `Fit.checks` returns them. Print it to see which fail."""

    data: Responses
    solution: Solution
    estimate: Maximum

    @cached_property
    def _scored(self) -> ScoredItems:
        return ScoredItems(self.solution.specification)

    @cached_property
    def _residuals(self) -> Residuals:
        return Residuals(self._scored, self.solution, self.estimate.likelihood)

    @property
    def _names(self) -> pd.Index:
        return pd.Index(self.solution.specification.items, name="item")

    # Items

    @cached_property
    @numerics
    def _squared_distances(self) -> Floats:
        """(group, item): RMSD², with the mean over the scores that the item can have."""
        sums = self._residuals
        totals = sums.observed.sum(axis=2)
        squares = ((sums.observed - sums.expected) ** 2).sum(axis=2) / np.maximum(totals, 1e-100) ** 2
        # Far from everyone who has the item, as in an adaptive test, there is no observed curve.
        density = sums.density[:, self._scored.ability]
        density = density * (totals > 1e-3 * density)
        return np.vecdot(squares, density) / density.sum(axis=2) / sums.expected.any(axis=3).sum(axis=2)

    @cached_property
    @numerics
    def items_by_group(self) -> pd.DataFrame:
        """The table of `Fit.item_fit`, by group and item."""
        sums, groups = self._residuals, self.solution.specification.groups
        columns = {
            "infit": sums.squares / sums.variances,
            "outfit": sums.standardised / sums.weight,
            "rmsd": np.sqrt(self._squared_distances),
            "n": sums.count.astype(int),
        }
        index = pd.MultiIndex.from_product([groups, self._names], names=["group", "item"])
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)

    @cached_property
    @numerics
    def items(self) -> pd.DataFrame:
        """The table of `Fit.item_fit`."""
        sums = self._residuals
        weight = sums.weight.sum(axis=0)
        columns = {
            "infit": sums.squares.sum(axis=0) / sums.variances.sum(axis=0),
            "outfit": sums.standardised.sum(axis=0) / weight,
            "rmsd": np.sqrt(np.nansum(self._squared_distances * sums.weight, axis=0) / weight),
            "n": sums.count.sum(axis=0).astype(int),
        }
        return pd.DataFrame(columns, self._names)

    @cached_property
    @numerics
    def curves(self) -> pd.DataFrame:
        """The `observed` and `fitted` mean score, by item and group, in about tenths of the item's persons.

        Each row has their mean `ability`, and their number `n`. Persons count by their posteriors.
        """
        sums, specification = self._residuals, self.solution.specification
        totals, scores = sums.observed.sum(axis=2), np.arange(self._scored.n_scores, dtype=float)
        ends = totals.cumsum(axis=2) / sums.weight[..., None]
        starts, edges = ends - totals / sums.weight[..., None], np.linspace(0, 1, _POINTS_ON_A_CURVE + 1)
        within = np.minimum(ends[..., None], edges[1:]) - np.maximum(starts[..., None], edges[:-1])
        shares = within.clip(0) * _POINTS_ON_A_CURVE
        at_levels = {
            "ability": sums.positions / np.maximum(totals, 1e-100),
            "observed": scores @ sums.observed / np.maximum(totals, 1e-100),
            "fitted": scores @ sums.expected / np.maximum(totals, 1e-100),
        }
        columns = {name: np.vecmat(values, shares).ravel() for name, values in at_levels.items()}
        index = pd.MultiIndex.from_product(
            [specification.groups, self._names, range(1, _POINTS_ON_A_CURVE + 1)],
            names=["group", "item", "tenth"],
        )
        table = pd.DataFrame(columns, index).assign(
            n=sums.count.repeat(_POINTS_ON_A_CURVE) / _POINTS_ON_A_CURVE
        )
        return table[table["n"] > 0]

    # Pairs

    @cached_property
    @numerics
    def pairs(self) -> pd.DataFrame:
        """The table of `Fit.q3`."""
        # The pass for the items gives the pairs too, if it has been made.
        sums = self.__dict__.get("_residuals") or Residuals(
            self._scored, self.solution, self.estimate.likelihood, only_pairs=True
        )
        correlations = sums.pairs.correlations
        first, second = np.nonzero(
            np.triu((sums.pair_count >= FEWEST_ANSWERS) & np.isfinite(correlations), 1)
        )
        order = np.argsort(-correlations[first, second], kind="stable")
        first, second, names = first[order], second[order], self._names
        q3, n = correlations[first, second], sums.pair_count[first, second].astype(int)
        index = pd.MultiIndex(
            [names, names], [first, second], names=["item", "other"], verify_integrity=False
        )
        return pd.DataFrame({"q3": q3, "adjusted": q3 - q3.sum() / len(q3), "n": n}, index)

    # The whole test

    @cached_property
    def _whole_test(self) -> WholeTest:
        return WholeTest(self._scored, self.solution.free)

    @cached_property
    def model(self) -> pd.Series:
        """The figures of `Fit.model_fit`."""
        result = pd.Series(np.nan, ["c2", "df", "p", "rmsea", "srmsr"], name="model fit")
        kind = self._fill(result)
        result.attrs["notes"] = (findings.limitation(kind),) if kind else ()
        return result

    def _fill(self, result: pd.Series) -> str | None:
        """Enter what is defined, and return the kind of note that explains the rest."""
        specification = self.solution.specification
        if (specification.observations.answers == FRACTION).any():
            return "fractional-scores"
        test = self._whole_test
        if test.is_too_large:
            return "too-many-items"
        if not test.n_pairs:
            return "too-few-persons"
        selection = self._selection()
        if selection > _STRONG_SELECTION:
            return "items-chosen-by-ability"
        result["srmsr"] = test.srmsr
        if not test.is_affordable:
            return "too-costly"
        c2, df = test.c2()
        if df < 1:
            return "too-few-items"
        result[["c2", "df", "rmsea"]] = c2, df, np.sqrt(max(c2 - df, 0) / (df * (test.size - 1)))
        weights = specification.observations.weights
        if np.ptp(weights[weights > 0]) > 1e-9 or not (
            self.data.clusters is None and self.data.replicates is None
        ):
            return "complex-sample"
        if selection:
            return "blanks-go-with-ability"
        result["p"] = chdtrc(df, c2)
        return None

    @numerics
    def _selection(self) -> float:
        bands = [band for group in self._whole_test.bands for band in group]
        if all(self._scored.described(band.persons).all() for band in bands):
            return 0.0
        return selection_by_ability(self._scored, bands, self._residuals.abilities)

    # Findings

    @property
    def notes(self) -> tuple[Message, ...]:
        """Why a check is not given."""
        return tuple(self.model.attrs["notes"])

    @cached_property
    @numerics
    def failures(self) -> tuple[Message, ...]:
        """The checks that fail both by their size and beyond chance: the whole test's first."""
        sums, weights = self._residuals, self.solution.specification.observations.weights
        efficiency = float(effective_size(weights.sum(), weights @ weights)) / np.count_nonzero(weights)
        infit_errors = np.sqrt(sums.scatter.sum(axis=0)) / sums.variances.sum(axis=0)
        found = (
            findings.of_whole_test(self.model, self._whole_test.srmsr_by_chance),
            findings.of_infit(self.items, infit_errors),
            findings.of_curves(self.items_by_group, effective_size(sums.weight, sums.squared_weight).ravel()),
            findings.of_pairs(self.pairs, efficiency),
        )
        return tuple(filter(None, found))

    def __repr__(self) -> str:
        lines = [*(self.failures or ["No check has failed."]), *self.notes]
        return "\n".join([self.model.round(3).to_string(na_rep="–"), *lines])
