"""What a treatment lets the latent distribution depend on: predictors, or strata of the response rate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.covariates import Covariate, as_numbers, predictor_names
from irtcore.data.responses import NOT_REACHED, Responses
from irtcore.errors import ModelError
from irtcore.models.entries import Treatment
from irtcore.models.options import Options
from irtcore.models.persons import Whitening, conditioning, group_numbers
from irtcore.models.treatments.missing_cells import response_rates

Propensities = Callable[[Responses], Floats]
"""Estimates (person, propensity) from the response indicators alone."""


@dataclass(frozen=True, eq=False)
class Predictors:
    """How to compute the predictors of any persons."""

    stand_in: str | None = None
    """For the propensity: "response-rate", "propensity" or "reached"."""
    stand_in_names: tuple[str, ...] = ()
    degree: int = 1
    covariates: tuple[Covariate, ...] = ()
    usual_rate: float = 1.0
    """For a person who was asked nothing."""
    propensities: Propensities | None = None

    @property
    def names(self) -> tuple[str, ...]:
        powers = ["", *(f"^{power}" for power in range(2, self.degree + 1))]
        own = (f"{name}{power}" for power in powers for name in self.stand_in_names)
        return (*own, *predictor_names(self.covariates))

    def rates(self, responded: Ints) -> Floats:
        return np.nan_to_num(response_rates(responded), nan=self.usual_rate)

    def of(self, data: Responses, responded: Ints) -> Floats:
        """Return (person, predictor)."""
        columns: list[Floats] = [np.empty((data.n_persons, 0))]
        if self.stand_in == "response-rate":
            columns = [self.rates(responded)[:, None]]
        elif self.stand_in == "reached":
            # Counted back from each person's own test, since booklets may differ in length.
            columns = [-1.0 * (data.values == NOT_REACHED).sum(axis=1, keepdims=True)]
        elif self.propensities is not None:
            columns = [self.propensities(data)]
        columns += [columns[0] ** power for power in range(2, self.degree + 1)]
        return np.hstack([*columns, as_numbers(self.covariates, data.covariates, data.n_persons)])


@dataclass(frozen=True, eq=False)
class Background:
    groups: tuple[str, ...]
    predictors: Predictors
    cuts: Floats
    """A stratum ends with each of these response rates."""
    whitening: Whitening
    occupied: Ints
    """The populations that have persons of positive weight."""

    @property
    def n_strata(self) -> int:
        return len(self.cuts) + 1

    def of(self, data: Responses, responded: Ints) -> tuple[Ints, Floats]:
        """Return each person's population and covariates."""
        population = group_numbers(data, self.groups) * self.n_strata
        if len(self.cuts):
            wanted = population + np.searchsorted(self.cuts, self.predictors.rates(responded))
            # A person to be scored may fall in a stratum that was empty in their group: take its nearest.
            places = np.arange(len(self.groups) * self.n_strata)[:, None]
            other_group = places // self.n_strata != self.occupied // self.n_strata
            population = self.occupied[
                (abs(places - self.occupied) + other_group * places.size).argmin(axis=1)
            ][wanted]
        return population, self.whitening.apply(self.predictors.of(data, responded), population)


def make_background(
    treatment: Treatment,
    options: Options,
    data: Responses,
    responded: Ints,
    weights: Floats,
    groups: tuple[str, ...],
    propensities: tuple[tuple[str, ...], Propensities] | None,
) -> Background:
    always = treatment.has_regression and data.covariates is not None
    covariates = conditioning(data, options.conditioned or always)
    predictors = Predictors(covariates=covariates)
    cuts: Floats = np.empty(0)
    population = group_numbers(data, groups)
    if treatment.background == "reached":
        predictors = Predictors("reached", ("reached",), covariates=covariates)
    elif treatment.background != "none":
        rates = response_rates(responded)
        known = np.isfinite(rates) & (weights > 0)
        usual = float(np.average(rates[known], weights=weights[known])) if known.any() else 1.0
        if treatment.background == "strata":
            predictors = Predictors(covariates=covariates, usual_rate=usual)
            cuts = _cuts(rates[known], weights[known], options.n_strata)
            population = population * (len(cuts) + 1) + np.searchsorted(cuts, predictors.rates(responded))
        elif options.regress_on == "response-rate":
            predictors = Predictors("response-rate", ("response_rate",), options.degree, covariates, usual)
        elif propensities is not None:
            predictors = Predictors(
                "propensity", propensities[0], options.degree, covariates, usual, propensities[1]
            )
        elif not covariates and options.regress_on == "covariates":
            raise ModelError(
                'regress_on="covariates" needs covariates. Name their columns when reading the data.'
            )
    n_populations = len(groups) * (len(cuts) + 1)
    whitening = Whitening.of(predictors.of(data, responded), population, weights, n_populations)
    return Background(groups, predictors, cuts, whitening, np.flatnonzero(np.bincount(population, weights)))


def _cuts(rates: Floats, weights: Floats, n_strata: int) -> Floats:
    """Cut between distinct rates, as near as ties allow to strata of equal weight."""
    distinct, place = np.unique(rates, return_inverse=True)
    below = np.bincount(place, weights).cumsum()[:-1] / weights.sum()
    # Persons who answered nothing cannot be a stratum of their own, since nothing would show their ability.
    below, distinct = below[distinct[:-1] > 0], distinct[distinct > 0]
    if not len(below):
        return np.empty(0)
    wanted = np.arange(1, n_strata)[:, None] / n_strata
    return distinct[np.unique(abs(below - wanted).round(9).argmin(axis=1))]
