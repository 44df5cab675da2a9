"""A solution's latent distribution as tables."""

from itertools import product

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.fitting.solution import Solution


def group_values(solution: Solution, dimension: int) -> Floats:
    """Return (group, [mean, sd])."""
    means, covariances = solution.marginals
    return np.column_stack([means[:, dimension], np.sqrt(covariances[:, dimension, dimension].clip(0))])


def coefficients(solution: Solution) -> pd.DataFrame:
    specification = solution.specification
    on_covariates = solution.transform @ solution.raw.regression[0]
    values = (
        on_covariates
        if specification.to_predictors is None
        else on_covariates @ specification.to_predictors[0]
    )
    names = [dimension.name for dimension in specification.dimensions]
    return pd.DataFrame(values.T, pd.Index(specification.predictors, name="predictor"), names)


def _parts(solution: Solution, place: tuple[object, object], shares: Floats, name: str) -> pd.DataFrame:
    """Describe the first ability in some strata or classes."""
    means = solution.points(solution.raw.means[place])[:, 0]  # type: ignore[index]
    variances = solution.spreads(solution.raw.covariances[place])[:, 0, 0]  # type: ignore[index]
    index = pd.RangeIndex(1, len(shares) + 1, name=name)
    return pd.DataFrame({"share": shares, "mean": means, "sd": np.sqrt(variances)}, index)


def strata(solution: Solution) -> pd.DataFrame:
    occupied = np.flatnonzero(solution.stratum_shares[0])
    return _parts(solution, (occupied, 0), solution.stratum_shares[0, occupied], "stratum")


def classes(solution: Solution) -> pd.DataFrame:
    order = solution.class_order
    return _parts(solution, (0, order), solution.raw.class_shares[0, order], "class")


def distribution(solution: Solution) -> pd.DataFrame:
    specification, raw, order = solution.specification, solution.raw, solution.class_order
    names = [dimension.name for dimension in specification.dimensions]
    covariances = raw.covariances + (raw.regression @ raw.regression.mT)[:, None]
    parts = {}
    for g, (group, shares) in enumerate(zip(specification.groups, solution.stratum_shares, strict=True)):
        for part, (stratum, latent_class) in enumerate(product(np.flatnonzero(shares), order), start=1):
            place = g * specification.n_strata + stratum, latent_class
            table = pd.DataFrame(solution.spreads(covariances[place]), names, names)
            table.insert(0, "mean", solution.points(raw.means[place]), allow_duplicates=True)
            table.insert(0, "share", shares[stratum] * raw.class_shares[place], allow_duplicates=True)
            parts[group, part] = table
    return pd.concat(parts, names=["group", "part", "dimension"])


def class_thresholds(solution: Solution) -> pd.DataFrame:
    specification, order = solution.specification, solution.class_order
    at_means = solution.class_intercepts - solution.class_intercepts.T.dot(solution.raw.class_shares[0]).T
    at_means = at_means + solution.intercepts
    at_means[:, list(specification.structure.guessed), 0] = 0
    if specification.levels is not None:
        at_means += solution.points(solution.raw.means[0])[:, -1, None, None] * solution.slopes[..., -1]
    logits = np.where(specification.structure.possible, at_means, np.nan)
    thresholds = -np.diff(logits[order][:, specification.item_rows, : specification.n_scores])
    index = pd.MultiIndex.from_product(
        [range(1, len(order) + 1), specification.items], names=["class", "item"]
    )
    names = [f"threshold_{k + 1}" for k in range(thresholds.shape[2])]
    return pd.DataFrame(thresholds.reshape(len(index), -1), index, names)
