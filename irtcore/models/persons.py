"""What every model needs to know about the persons: their weights, their groups, and their covariates."""

from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.covariates import Covariate, covariates_of
from irtcore.data.responses import Responses
from irtcore.errors import DataError, ModelError
from irtcore.messages import Message, Remedy
from irtcore.wording import listing


def scaled_weights(weights: Floats) -> Floats:
    """Return weights whose mean is 1 among those that are not 0."""
    return weights * (np.count_nonzero(weights) / weights.sum()) if weights.any() else weights


def weights_of(data: Responses) -> Floats:
    """Return the weights of a fit, which are 0 in a group too small to be fitted."""
    weights = np.ones(data.n_persons) if data.weights is None else np.asarray(data.weights, float)
    if data.groups is not None and data.unfitted_groups:
        return scaled_weights(weights * (data.groups.codes < len(group_names(data))))
    return weights if data.weights is None else scaled_weights(weights)


def group_names(data: Responses) -> tuple[str, ...]:
    """Return the groups that are fitted."""
    if data.groups is None:
        return ("all",)
    return tuple(name for name in data.groups.categories.tolist() if name not in data.unfitted_groups)


def group_numbers(data: Responses, groups: tuple[str, ...]) -> Ints:
    """Return each person's place among the fitted `groups`. A group too small for one takes the first."""
    if len(groups) == 1:
        return np.zeros(data.n_persons, np.intp)
    places = {name: place for place, name in enumerate(groups)}
    if data.groups is None or any(name not in places for name in group_names(data)):
        raise DataError(
            f"These persons must each belong to one of the fitted groups: {', '.join(map(str, groups))}."
        )
    return np.array([places.get(name, 0) for name in data.groups.categories.tolist()])[data.groups.codes]


def columns_of(data: Responses, values: Ints, items: tuple[str, ...]) -> Ints:
    """Return the columns of `values`, which is laid out as `data.values`, for the items named."""
    if items == data.items:
        return values
    position = {item: column for column, item in enumerate(data.items)}
    return values.take([position[item] for item in items], axis=1)


def conditioning(data: Responses, conditioned: bool) -> tuple[Covariate, ...]:
    """Return the covariates on which the option `conditioned` regresses the latent means."""
    if conditioned and data.covariates is None:
        text = "Conditioning needs covariates, and no column of these data has that role."
        remedies = [
            Remedy("Name their columns when reading the data", {"covariates": ...}),
            Remedy("Fit without conditioning", {"conditioned": None}),
        ]
        raise ModelError(Message("no-covariates", text, remedies))
    return covariates_of(data.covariates) if conditioned else ()


def covariate_notes(data: Responses, used: tuple[Covariate, ...]) -> list[str]:
    if used or data.covariates is None:
        return []
    text = (
        f"The fit does not use the covariates ({listing(data.covariates.columns)}), so its scores and "
        "plausible values understate their relation to what is measured."
    )
    return [Message("unused-covariates", text, [Remedy("Condition on them", {"conditioned": True})])]


@dataclass(frozen=True, eq=False)
class Whitening:
    """Within each population, makes predictors uncorrelated with mean 0 and variance 1.

    A direction in which a population's predictors do not vary becomes 0, and gets no coefficient.
    """

    centres: Floats
    """(population, predictor)"""
    matrices: Floats
    """(population, covariate, predictor)"""

    @classmethod
    def of(cls, predictors: Floats, population: Ints, weights: Floats, n_populations: int) -> "Whitening":
        n = predictors.shape[1]
        centres, matrices = np.zeros((n_populations, n)), np.zeros((n_populations, n, n))
        for p in range(n_populations if n else 0):
            values, shares = predictors[population == p], weights[population == p]
            if not shares.any():
                continue
            centres[p] = shares @ values / shares.sum()
            covariance = ((values - centres[p]).T * shares) @ (values - centres[p]) / shares.sum()
            sds = np.sqrt(covariance.diagonal())
            sds = np.where(sds > 1e-10 * abs(centres[p]), sds, np.inf)
            variances, axes = np.linalg.eigh(covariance / sds / sds[:, None])
            varies = variances > 1e-9
            matrices[p, varies] = axes.T[varies] / np.sqrt(variances[varies, None]) / sds
        return cls(centres, matrices)

    @property
    def varies(self) -> Bools:
        """(population, covariate)"""
        return np.count_nonzero(self.matrices, axis=2) > 0

    def apply(self, predictors: Floats, population: Ints) -> Floats:
        covariates = np.empty((len(predictors), self.matrices.shape[1]))
        for p in range(len(self.centres) if predictors.size else 0):
            covariates[population == p] = (predictors[population == p] - self.centres[p]) @ self.matrices[p].T
        return covariates
