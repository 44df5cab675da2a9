"""A fitted model. Everything beyond the estimates is computed when first asked for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.caching import cached_property
from irtcore.data.responses import Responses
from irtcore.display import Displayed, LabelledArray
from irtcore.docstrings import lists_fields
from irtcore.engine.estimation import Maximum
from irtcore.errors import ModelError
from irtcore.fitting import item_curves, item_tables, latent_tables
from irtcore.fitting.diagnosis import boundary_notes, search_notes
from irtcore.fitting.estimates import Estimates
from irtcore.fitting.fit_display import fit_parts
from irtcore.fitting.imputation import imputations
from irtcore.fitting.likelihood_ratio import same_data
from irtcore.fitting.person_scores import METHODS, PersonScores
from irtcore.fitting.points import ExpectedScore, usual_answers
from irtcore.fitting.solution import Solution
from irtcore.models.banks import with_form
from irtcore.models.entries import Model
from irtcore.models.options import check_choice
from irtcore.models.specification import Specification, Unit

if TYPE_CHECKING:
    from irtcore.fitting.checks.fit_checks import FitChecks
    from irtcore.fitting.sampling_errors import SamplingErrors


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """A fitted model, as `fit` returns it. Its tables are computed when they are first asked for.

    >>> fit.items, fit.groups, fit.covariance, fit.scores("wml"), fit.notes
    """

    model: Model
    """The model's entry in the catalogue."""
    options: Mapping[str, Any]
    """The options that were given."""
    data: Responses
    """The responses that were fitted."""
    specification: Specification
    """The model in the engine's terms."""
    estimate: Maximum
    """The maximum that the engine found."""

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.specification, self.estimate.free, self.estimate.likelihood.tally.weights)

    @cached_property
    def sampling(self) -> "SamplingErrors":
        """The source of every standard error, which follows the data's replicates, clusters and weights."""
        from irtcore.fitting.sampling_errors import SamplingErrors  # SciPy's matrices are slow to import.

        return SamplingErrors(self.data, self._solution, self.estimate.likelihood)

    # The fit as a whole

    @cached_property
    def loglik(self) -> float:
        """The marginal log-likelihood, from a finer integration than fitting needs."""
        return self.estimate.loglik

    @property
    def n_parameters(self) -> int:
        """The number of free parameters."""
        return self.specification.n_parameters

    @property
    def aic(self) -> float:
        """Akaike's criterion. It compares rating models, but never treatments, which fit different data."""
        return 2 * self.n_parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. The same caution holds as for `aic`."""
        return (
            float(np.log(np.count_nonzero(self.specification.observations.weights))) * self.n_parameters
            - 2 * self.loglik
        )

    def comparable_with(self, other: "Fit") -> bool:
        """Return whether `other` has a likelihood of the same data, so that AIC and BIC compare the two."""
        return same_data(self, other)

    @property
    def converged(self) -> bool:
        """Whether the estimation reached a maximum."""
        return self.estimate.converged

    @cached_property
    def _boundary_notes(self) -> list[str]:
        return boundary_notes(self._solution)

    @property
    def at_boundary(self) -> bool:
        """Whether a parameter is at its limit, such as a variance of 0. `notes` says which."""
        return bool(self._boundary_notes)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was set aside, and on any reason not to trust the fit."""
        return (*search_notes(self.estimate), *self._boundary_notes, *self.specification.notes)

    def to_json(self) -> str:
        """Return the text that `save` writes."""
        from irtcore.fitting.saving.describing import describe  # A simulation never needs the reader.
        from irtcore.fitting.saving.envelope import sealed

        return sealed(describe(self, self._solution))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the parameters and the coding to `path` as JSON, for `load_fit`. No person's data are in it.

        An existing file is replaced only if it is a saved fit.

        >>> fit.save("fit.json")
        """
        from irtcore.fitting.saving.envelope import write_fit

        write_fit(self.to_json(), path)

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return fit_parts(self)

    # Items

    def _item_columns(self, solution: Solution) -> dict[str, Floats]:
        codes = dict(zip(self.data.items, self.data.categories, strict=True))
        n_steps = np.array([len(codes[item]) - 1 for item in self.specification.items])
        return item_tables.item_columns(solution, self.model, n_steps)

    @cached_property
    def items(self) -> pd.DataFrame:
        """Each item's difficulty and discrimination, and any thresholds and guessing."""
        columns = self._item_columns(self._solution)
        index = pd.Index(self.specification.items, name="item")
        table = pd.DataFrame(np.column_stack(list(columns.values())), index, list(columns))
        return with_form(table, self.model)

    @cached_property
    def item_errors(self) -> pd.DataFrame:
        """The standard errors of `items`. A slope that is held at its limit has none."""
        estimates = self.sampling.estimates(
            lambda solution: np.column_stack(list(self._item_columns(solution).values())), "own item"
        )
        errors = pd.DataFrame(estimates.errors, self.items.index, self.items.columns)
        if len(held := self.sampling.held_items):
            errors.iloc[held, errors.columns.str.contains("discrimination|slope")] = np.nan
        return errors

    @property
    def fixed_items(self) -> tuple[str, ...]:
        """The items whose parameters were given."""
        return self.specification.fixed_items

    @cached_property
    def indicators(self) -> pd.DataFrame:
        """The difficulty and discrimination of each item's response indicator."""
        index = pd.Index(list(self.specification.indicators), name="item")
        return pd.DataFrame(item_tables.indicator_columns(self._solution), index)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """The slope of each item and response indicator on each dimension."""
        rows = [*self.specification.items, *(f"{item} answered" for item in self.specification.indicators)]
        return pd.DataFrame(
            item_tables.loadings(self._solution), pd.Index(rows, name="item"), list(self.dimensions)
        )

    @property
    def dependence(self) -> float | None:
        """λ, where answering depends on the answer."""
        if self.specification.dependence is None:
            return None
        wrong, right = self._solution.intercepts[self.specification.dependence, 1]
        return float(right - wrong)

    def probabilities(self, ability: Floats) -> Floats:
        """Return each category's probability at the values `ability`, as an array (item, category, point).

        The items are the rows of `items`. An omission category is the last. The array's `.table` is a
        DataFrame with labels, which a notebook shows.

        >>> fit.probabilities([-1, 0, 1]).table
        """
        points = np.ravel(ability)
        values = item_curves.probabilities(self._solution, points)
        categories = range(values.shape[1])
        return LabelledArray.of(values, item=self.specification.items, category=categories, ability=[*points])

    def information(self, ability: Floats) -> Floats:
        """Return each item's information at the values `ability`: (item, point), with a labelled `.table`."""
        points = np.ravel(ability)
        values = item_curves.information(self._solution, points)
        return LabelledArray.of(values, item=self.specification.items, ability=[*points])

    # Checks

    @cached_property
    def checks(self) -> "FitChecks":
        """All checks of fit but DIF. Printed, it says which have failed and which are not defined."""
        from irtcore.fitting.checks.fit_checks import FitChecks  # SciPy's matrices are slow to import.

        return FitChecks(self.data, self._solution, self.estimate)

    def item_fit(self, *, by_group: bool = False) -> pd.DataFrame:
        """Return each item's `infit`, `outfit` and `rmsd`, and the number `n` of answers behind them.

        Infit and outfit are mean squares over each person's posterior, and are near 1 if the item fits. RMSD
        is the distance between the observed and the fitted curve, in probabilities. With groups it is the
        root mean square of the groups' own. `by_group` gives a row for each group and item.

        >>> fit.item_fit(by_group=True)["rmsd"].unstack("group")
        """
        return (self.checks.items_by_group if by_group else self.checks.items).copy()

    def model_fit(self) -> pd.Series:
        """Return the limited-information test `c2` with its `df` and `p`, and `rmsea` and `srmsr`.

        What is not defined for this fit, or would cost too much, is NaN, and `.attrs["notes"]` says why.

        >>> fit.model_fit()["rmsea"]
        """
        return self.checks.model.copy()

    def q3(self) -> pd.DataFrame:
        """Return the correlations of the items' posterior residuals, by pair and the highest first.

        `adjusted` is `q3` less its mean over the pairs. A high value means that two items share something
        that the model lacks. Only pairs that 30 or more persons answered are listed, with that number as `n`.

        >>> fit.q3().head()
        """
        return self.checks.pairs.copy()

    # The latent distribution

    @property
    def dimensions(self) -> tuple[str, ...]:
        """The names of all latent dimensions."""
        return tuple(dimension.name for dimension in self.specification.dimensions)

    @property
    def abilities(self) -> tuple[str, ...]:
        """The names of the abilities or traits."""
        return self.dimensions[: len(self.specification.abilities)]

    @property
    def styles(self) -> tuple[str, ...]:
        """The names of the style dimensions."""
        return tuple(self.dimensions[d] for d in self.specification.styles)

    @property
    def propensities(self) -> tuple[str, ...]:
        """The names of the propensities to answer."""
        return tuple(each.name for each in self.specification.dimensions if each.is_propensity)

    @property
    def units(self) -> dict[str, Unit]:
        """What sets the unit of each ability or trait.

        It is "slopes" where these are all 1, "sd" where the first group's SD is 1, and "fixed items" where
        items with other slopes were given.
        """
        return {each.name: each.unit for each in self.specification.dimensions if each.is_ability}

    def _place(self, dimension: str | None) -> int:
        if dimension is not None:
            check_choice("dimension", dimension, self.dimensions)
        return 0 if dimension is None else self.dimensions.index(dimension)

    @cached_property
    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the latent dimensions, in the first group."""
        names = pd.Index(self.dimensions)
        return pd.DataFrame(self._solution.marginals.covariances[0], names, names)

    @cached_property
    def correlation(self) -> pd.DataFrame:
        """Their correlation matrix, in the first group."""
        covariance = self._solution.marginals.covariances[0]
        sds = np.sqrt(covariance.diagonal().clip(1e-300))
        return pd.DataFrame(
            (covariance / sds / sds[:, None]).clip(-1, 1), self.covariance.index, self.covariance.columns
        )

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's mean and SD of the first ability or trait, as the model estimates them."""
        return self.groups_on(None)

    @property
    def group_sizes(self) -> pd.Series:
        """The number of persons in each of `groups`."""
        return self.data.group_sizes.iloc[: len(self.specification.groups)]

    @property
    def members(self) -> Ints:
        """Each person's row of `groups`. Persons of a group too small to be fitted have the first."""
        return self.specification.observations.population // self.specification.n_strata

    def groups_on(self, dimension: str | None) -> pd.DataFrame:
        """Return each group's mean and SD on any `dimension`."""
        return self._by_group(latent_tables.group_values(self._solution, self._place(dimension)))

    def _by_group(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(
            values.reshape(-1, 2), pd.Index(self.specification.groups, name="group"), ["mean", "sd"]
        )

    def group_estimates(self, dimension: str | None = None, *, paired: bool = False) -> Estimates:
        """Return the groups' means and SDs with their sampling errors, for `derive`: (group, [mean, sd]).

        `dimension` is by default the first ability or trait. With `paired`, they can be combined with those
        of other fits of the same persons.
        """
        report = partial(latent_tables.group_values, dimension=self._place(dimension))
        return self.sampling.estimates(report, "own group", paired=paired)

    @property
    def group_errors(self) -> pd.DataFrame:
        """The standard errors of `groups`."""
        return self.group_errors_on(None)

    def group_errors_on(self, dimension: str | None) -> pd.DataFrame:
        """Return the standard errors of the groups' means and SDs on any `dimension`."""
        errors = self._by_group(self.group_estimates(dimension).errors)
        errors.loc[self.sampling.unvaried_groups] = np.nan
        return errors

    def group_covariance(self, dimension: str | None = None) -> pd.DataFrame:
        """Return the sampling covariance of the groups' means on a `dimension`, by default the first."""
        covariance = self.group_estimates(dimension).covariance[::2, ::2]
        return pd.DataFrame(covariance, self.groups.index, self.groups.index)

    @property
    def distribution(self) -> pd.DataFrame:
        """Every group's parts, which are its strata or classes: their shares, means and covariances."""
        return latent_tables.distribution(self._solution)

    @property
    def coefficients(self) -> pd.DataFrame:
        """The first group's latent regression, by predictor and dimension."""
        return latent_tables.coefficients(self._solution)

    @property
    def strata(self) -> pd.DataFrame:
        """The first group's strata, from the lowest response rate."""
        return latent_tables.strata(self._solution)

    @property
    def classes(self) -> pd.DataFrame:
        """The first group's latent classes, by level or from the narrowest thresholds."""
        return latent_tables.classes(self._solution)

    @property
    def class_thresholds(self) -> pd.DataFrame:
        """Each class's thresholds in logits, by class and item."""
        return latent_tables.class_thresholds(self._solution)

    @property
    def scoring_weights(self) -> pd.DataFrame:
        """Each style's weights by category, with 0 for the first, and slopes averaged over the items."""
        self._check_shifts()
        slopes = (
            self._solution.slopes[self.specification.item_rows][..., self.specification.styles].mean(axis=0).T
        )
        codes = max(self.data.categories, key=len)
        return pd.DataFrame(slopes, pd.Index(self.styles, name="style"), list(codes))

    # Persons

    @cached_property
    def _own_scores(self) -> PersonScores:
        return PersonScores.of_fitted(self._solution, self.model, self.data, self.estimate.check)

    def _scores_of(self, data: Responses | None, score_not_reached: str | None) -> PersonScores:
        if data is None and score_not_reached is None:
            return self._own_scores
        data = self.data if data is None else data
        return PersonScores.of_others(self._solution, self.model, self.data, data, score_not_reached)

    def scores(
        self,
        method: str = "eap",
        *,
        score_not_reached: str | None = None,
        data: Responses | None = None,
        inward: float = 0.0,
    ) -> pd.DataFrame:
        """Return each person's estimates, their standard errors and a `flag`, in the order of the data.

        - `method`: "eap" or "map", which cover every dimension; or "ml" or "wml", which cover the abilities
          or traits.
        - `score_not_reached`: another rule for items not reached than that of the calibration.
        - `data`: other persons to score with this fit's parameters. They may have any subset of the items.
        - `inward`: the points by which perfect and zero scores are moved inward for ML, which is otherwise
          infinite.

        The flag is empty, or "perfect score", "zero score", "below chance", "no answers" or "not fitted".

        >>> fit.scores("wml").head()
        """
        check_choice("method", method, METHODS)
        return self._scores_of(data, score_not_reached).table(method, inward)

    def points(
        self, *, scale: str | None = None, score_not_reached: str | None = None, data: Responses | None = None
    ) -> pd.DataFrame:
        """Return each person's `points` on the whole test, and their posterior SD as `points_se`.

        Points are the posterior mean of the expected score, Σ_i E(Y_i | ability), by this fit's item curves.
        No origin or unit changes them, so they compare treatments where logits cannot. Categories count from
        0, reversed items are keyed, and styles are held at their mean.

        `scale` counts the items of one scale only. `data` and `score_not_reached` are as in `scores`.

        >>> fit.points()["points"].mean()
        """
        return self._scores_of(data, score_not_reached).points(
            ExpectedScore(
                self._solution, self.data, scale, usual_answers(self.data, self.specification.items)
            )
        )

    def plausible_values(
        self,
        n: int = 5,
        seed: int = 0,
        *,
        score_not_reached: str | None = None,
        data: Responses | None = None,
    ) -> pd.DataFrame:
        """Return `n` draws from each person's posterior, for every dimension. The same `seed` gives the same
        draws.

        They describe populations, not persons. Analyse each draw, and combine the results with `pool`. A
        covariate's effect is recovered only by a fit that is `conditioned` on it. For the fit's own persons,
        each draw also has its own groups' means and regression, drawn from their sampling distribution.
        `data` and `score_not_reached` are as in `scores`.

        >>> fit.plausible_values(10, seed=1)["ability_1"]
        """
        return self._scores_of(data, score_not_reached).plausible_values(n, seed)

    def impute(self, n: int = 5, seed: int = 0) -> list[pd.DataFrame]:
        """Return `n` tables of all persons' answers, in the data's codes, with the missing ones drawn.

        Each is drawn given the plausible values of the same `seed`, under the fit's own assumptions: what it
        scores wrong is wrong, and an omitted answer is more often wrong if answering depends on the answer.
        Cells stay NaN for a person whom the fit drops, and for an item that nobody answered.

        >>> totals = [table.sum(axis=1) for table in fit.impute(5, seed=1)]
        >>> irtcore.pool([each.mean() for each in totals], [each.sem() ** 2 for each in totals])
        """
        return imputations(self._own_scores, self.data, n, seed)

    def reliability(self, method: str = "eap", scores: pd.DataFrame | None = None) -> pd.Series:
        """Return the marginal reliability that the model claims for each ability's finite scores by `method`.

        With V the scores' variance and E their mean squared error, it is V / (V + E) for EAP and MAP, and
        Andrich's 1 − E / V for ML and WML. Pass the `scores` if you have them already.
        """
        scores, claimed = self.scores(method) if scores is None else scores, []
        for name in self.abilities:
            estimates, errors = scores[name].to_numpy(), scores[f"{name}_se"].to_numpy()
            weights = self.specification.observations.weights * np.isfinite(estimates) * np.isfinite(errors)
            shares, estimates, errors = (
                each[weights > 0] for each in (weights / (weights.sum() or 1), estimates, errors)
            )
            variance, error = shares @ (estimates - shares @ estimates) ** 2, shares @ errors**2
            total = variance + error if method in ("eap", "map") else variance
            claimed.append(1 - error / total if total > 0 else np.nan)
        return pd.Series(claimed, list(self.abilities), name="reliability")

    def person_information(self, ability: Floats) -> Floats:
        """Return the information about the first ability, at `ability`, in each person's counted cells."""
        return self._own_scores.information(ability)

    def _check_shifts(self) -> None:
        if not self.model.has_shifts:
            raise ModelError(f"{self.model.name} has no threshold shifts or scoring weights.")

    def shifts(self) -> pd.DataFrame:
        """Return each person's estimated shift of each threshold, in logits. A positive one lowers it."""
        self._check_shifts()
        shifts = self._own_scores.shifts()
        return pd.DataFrame(
            shifts, self._own_scores.index, [f"shift_{k + 1}" for k in range(shifts.shape[1])]
        )

    def class_probabilities(self) -> pd.DataFrame:
        """Return each person's posterior probability of each of `classes`."""
        probabilities = self._own_scores.moments.class_probabilities[:, self._solution.class_order]
        return pd.DataFrame(probabilities, self._own_scores.index, [f"class_{c}" for c in self.classes.index])
