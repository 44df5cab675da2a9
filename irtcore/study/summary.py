"""Means over replications with their Monte Carlo standard errors, in memory that does not grow with them."""

import numpy as np
import pandas as pd

from irtcore.study.columns import FIT_COLUMNS, STATUSES
from irtcore.study.design import Study


class RunningSummary:
    """Running moments of each measure, by condition and model.

    A measure's estimate is its mean over the n replications in which it is finite, with error sd / √n.
    With `pool_rmse`, one named `*_rmse` is the root of the mean square m, with error se(m) / (2√m).
    Welford's update takes one replication at a time, so how they were batched does not change a digit.
    """

    def __init__(self, study: Study, *, pool_rmse: bool = True) -> None:
        self._study = study
        self._pool_rmse = pool_rmse
        self._conditions = study.conditions
        n_cells = study.n_conditions * len(study.analyses)
        self._statuses = np.zeros((n_cells, len(STATUSES)), dtype=int)
        self._measures: dict[str, int] = {}
        self._moments = np.zeros((3, n_cells, 0))
        """The count, the mean and the sum of squared deviations: (3, cell, measure)."""

    def count(self, status: str) -> int:
        return int(self._statuses[:, STATUSES.index(status)].sum())

    def add(self, fits: pd.DataFrame) -> None:
        """Take in fits: the columns of `FIT_COLUMNS`, then the measures."""
        labels = self._study.labels
        cells = fits["condition"].to_numpy() * len(labels) + pd.Index(labels).get_indexer(fits["model"])
        np.add.at(self._statuses, (cells, pd.Index(STATUSES).get_indexer(fits["status"])), 1)

        names = [name for name in fits.columns if name not in FIT_COLUMNS]
        columns = [self._measures.setdefault(name, len(self._measures)) for name in names]
        if n_new := len(self._measures) - self._moments.shape[2]:
            self._moments = np.pad(self._moments, ((0, 0), (0, 0), (0, n_new)))
        values = fits[names].to_numpy(dtype=float, copy=True)
        with np.errstate(over="ignore", invalid="ignore"):
            values[:, self._squared(names)] **= 2
            for rows in fits.groupby("replication").indices.values():
                at = np.ix_(range(3), cells[rows], columns)
                count, mean, squares = self._moments[at]
                seen = np.isfinite(values[rows])
                step = np.where(seen, values[rows] - mean, 0)
                share = seen / (count + 1)
                self._moments[at] = count + seen, mean + step * share, squares + step**2 * count * share

    def table(self) -> pd.DataFrame:
        """Return a row for each condition, model and measure that has a value."""
        names = list(self._measures)
        cell, measure = np.nonzero(self._moments[0])
        count, mean, squares = self._moments[:, cell, measure]
        with np.errstate(divide="ignore", invalid="ignore"):
            error = np.sqrt(squares / (count - 1) / count)
            root = self._squared(names)[measure]
            mean[root] = np.sqrt(mean[root])
            error[root & (mean > 0)] /= 2 * mean[root & (mean > 0)]
        condition, model = np.divmod(cell, len(self._study.analyses))
        statuses = self._statuses[cell]
        table = self._conditions.iloc[condition].reset_index(drop=True)
        return table.assign(
            model=pd.array(self._study.labels, dtype="str")[model],
            measure=pd.array(names, dtype="str")[measure],
            estimate=mean,
            mc_error=error,
            n_values=count.astype(int),
            n_fits=statuses.sum(axis=1),
            n_unconverged=statuses[:, STATUSES.index("unconverged")],
            n_failed=statuses[:, STATUSES.index("failed")],
        )

    def _squared(self, names: list[str]) -> np.ndarray:
        return np.array([self._pool_rmse and name.endswith("_rmse") for name in names], dtype=bool)


def with_convergence(fits: pd.DataFrame) -> pd.DataFrame:
    """Add the measure `converged`, whose mean is the rate of convergence. A failed fit counts as 0."""
    return fits.assign(converged=(fits["status"] == "converged").astype(float))


def paired_with(fits: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Return the other models' fits, with the reference model's measures on the same sample taken away."""
    sample = ["condition", "replication"]
    names = [name for name in fits.columns if name not in FIT_COLUMNS]
    is_reference = fits["model"] == reference
    others = fits[~is_reference].copy()
    base = fits[is_reference].set_index(sample)[names].reindex(pd.MultiIndex.from_frame(others[sample]))
    others[names] = others[names] - base.to_numpy()
    return others
