"""The tests on which advice rests. Each holds its level where blanks fall completely at random."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc

from irtcore.arrays import Floats, Ints
from irtcore.data.covariates import as_numbers, covariates_of
from irtcore.data.missingness import Missingness, correlation
from irtcore.data.responses import Responses

LEVEL = 0.01
"""Of each claim. Three tests can speak against ignoring, so they share it."""


def _centred(columns: Floats, strata: Ints) -> Floats:
    table = pd.DataFrame(columns)
    return (table - table.groupby(strata).transform("mean")).to_numpy()


def association(data: Responses, outcome: Floats, predictors: Floats) -> float:
    """Return the p-value of a score test that an outcome (person,) is unrelated to predictors (person, k).

    The variance comes from the persons' own products, summed within any clusters. So it allows for a score
    being noisier the more a person leaves out. Differences between groups are taken out, as a fit does.
    """
    columns = np.column_stack([outcome, predictors])
    known = np.isfinite(columns).all(axis=1)
    if known.sum() < 3:
        return 1.0
    groups = data.groups.codes if data.groups is not None else np.zeros(len(known), int)
    columns = _centred(columns[known], groups[known])
    spreads = columns.std(axis=0)
    columns = np.divide(columns, spreads, out=np.zeros_like(columns), where=spreads > 1e-9)
    products = columns[:, :1] * columns[:, 1:]
    if data.clusters is not None:
        products = pd.DataFrame(products).groupby(data.clusters[known]).sum().to_numpy()
    return _p_value(products.sum(axis=0), products.T @ products)


def _p_value(total: Floats, covariance: Floats) -> float:
    solution, _, rank, _ = np.linalg.lstsq(covariance, total, rcond=1e-9)
    return float(chdtrc(rank, total @ solution)) if rank else 1.0


def goes_with_ability(data: Responses, missing: Missingness) -> bool:
    persons = missing.by_person
    return association(data, persons["missing"].to_numpy(), persons["score"].to_numpy()) < LEVEL / 2


def goes_with_covariates(data: Responses, missing: Missingness) -> bool:
    """Test whether the covariates predict how much a person leaves out, or how easy their items were."""
    if data.covariates is None:
        return False
    covariates = as_numbers(covariates_of(data.covariates), data.covariates, data.n_persons)
    return any(
        association(data, missing.by_person[name].to_numpy(), covariates) < LEVEL / 4
        for name in ("missing", "easiness")
    )


def groups_differ(data: Responses, missing: Missingness) -> bool:
    """Test whether the groups, without the small ones, differ in their share missing.

    It is the test of `association` with each group's indicator. A cluster's products are s − t · p, where s
    holds its sums by group, t their total and p the groups' shares. Only s is large, and it is sparse.
    """
    if data.groups is None:
        return False
    shares = missing.by_person["missing"].to_numpy()
    counted = ~data.groups.categories.isin(data.small_groups)[data.groups.codes] & np.isfinite(shares)
    _, group, sizes = np.unique(data.groups.codes[counted], return_inverse=True, return_counts=True)
    if len(sizes) < 2 or shares[counted].std() < 1e-9:
        return False
    cluster = np.arange(len(group)) if data.clusters is None else pd.factorize(data.clusters[counted])[0]
    sums = sparse.csr_array((shares[counted] - shares[counted].mean(), (cluster, group)))
    centring = (np.eye(len(sizes)) - sizes / len(group))[:, 1:] / np.sqrt(sizes[1:])
    return _p_value(sums.sum(axis=0) @ centring, centring.T @ (sums.T @ sums).toarray() @ centring) < LEVEL


def correlation_over_items(missing: Missingness) -> float:
    """Return the correlation of the items' omission rates and mean scores, or 0 if it could be chance."""
    items = missing.by_item[["omitted", "mean score"]].dropna().to_numpy()
    found = correlation(*items.T)
    if len(items) < 4 or np.isnan(found):
        return 0.0
    fisher = np.arctanh(np.clip(found, -0.999999, 0.999999))
    return found if chdtrc(1, fisher**2 * (len(items) - 3)) < LEVEL else 0.0


def acquiescence(data: Responses) -> tuple[float, float]:
    """Return the correlation of persons' agreement on two halves of the items, and its p-value.

    Each half consists of pairs of a plain and a reversed item of one scale, in which the trait cancels out.
    With fewer than two such pairs, both numbers are NaN.
    """
    column = {item: place for place, item in enumerate(data.items)}
    pairs: list[tuple[int, int]] = []
    for items in data.scales.values() or [data.items]:
        plain, reverse = (
            [column[i] for i in items if (i in data.reverse) == keyed] for keyed in (False, True)
        )
        pairs += zip(plain, reverse, strict=False)
    if len(pairs) < 2:
        return np.nan, np.nan
    answers = pd.DataFrame(np.where(data.values >= 0, data.values / (data.n_categories - 1), np.nan))
    answers -= answers.mean()
    agreement = pd.concat([answers[plain] + answers[reverse] for plain, reverse in pairs], axis=1)
    first, second = (agreement.iloc[:, half::2].mean(axis=1).to_numpy() for half in (0, 1))
    return correlation(first, second), association(data, first, second)
