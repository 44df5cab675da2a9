"""The persons and items whose estimates depend most on the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.comparing.common_scale import share_scale
from irtcore.data.missingness import cell_counts
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit

FAR = 10
"""The change of percentile rank that counts as a move."""


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Movers(Displayed):
    """What `movers` returns. A change is the second fit's value minus the first's. The largest leads."""

    persons: pd.DataFrame
    """By ID, or by row counted from 1: first, second, change, first_percentile, second_percentile, missing,
    extreme, weight and any group. The scores are standardised within each fit; or both by the
    first's mean and SD, if the fits share a scale. Percentiles are always within each fit."""
    items: pd.DataFrame
    """For the items that both fits kept: first, second and change of the difficulty, and missing."""
    correlation: float
    """The correlation between the two fits' scores."""
    share_moved: float
    """The share of the persons whose percentile rank changes by more than 10."""
    shared_scale: bool = False
    """Whether fixed items put both fits on one scale, so that everyone can move the same way."""
    mean_change: float = 0.0
    """The mean change of the standardised scores."""

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        scale = "the first fit's SDs, as both share a scale" if self.shared_scale else "each fit's own SDs"
        return [
            f"{self.share_moved:.1%} of the persons move by more than {FAR} percentile points. The scores "
            f"correlate {self.correlation:.3f}, and are in {scale}.",
            ("Persons who move most", self.persons.head(10)),
            ("Items that move most", self.items.head(10)),
        ]

    def change_by(self, share: str) -> pd.DataFrame:
        """Return the mean change of the scores by the persons' `share` of "missing" or of "extreme" answers.

        There is a row for the share 0 and for each tenth. The column `outward` is the change away from the
        mean. It shows a style that stretches the scores at both ends, which cancels in the plain change.
        """
        weight, shares, change, first = self.persons[["weight", share, "change", "first"]].to_numpy().T
        tenth = np.ceil(10 * shares - 1e-9).astype(int)
        total = np.bincount(tenth, weight)
        columns = {share: shares, "change": change, "outward": change * np.sign(first)}
        means = {name: np.bincount(tenth, weight * values)[total > 0] for name, values in columns.items()}
        return (
            pd.DataFrame(means).div(total[total > 0], axis=0).assign(n_persons=np.bincount(tenth)[total > 0])
        )


def movers(first: Fit, second: Fit, dimension: str | None = None, method: str = "eap") -> Movers:
    """List the persons and the items whose estimates differ most between the fits `first` and `second`.

    Both must be fits of the same data. `method` is as in `Fit.scores`.
    `dimension` is by default the first ability or trait. Only persons
    whom both fits score from answers of their own are listed. `missing` is the share of the items given that
    have no answer, and `extreme` the share of the answers that are in an end category. Means, SDs and
    percentiles are weighted.

    >>> irtcore.movers(comparison["incorrect"], comparison["ignore"]).persons.head()
    """
    data = first.data
    if second.data.values.shape != data.values.shape:
        raise ModelError("Persons and items can be compared only between fits of the same data.")
    tables = [(fit.scores(method), dimension or fit.abilities[0]) for fit in (first, second)]
    scores = np.array([table[name].to_numpy() for table, name in tables])
    (n_answered, n_given, n_extreme), by_item = cell_counts(data)
    kept = np.isfinite(scores).all(axis=0) & (n_answered > 0)
    for table, _ in tables:
        kept &= (table["flag"] != "not fitted").to_numpy()
    weights = (np.ones(data.n_persons) if data.weights is None else data.weights)[kept]
    if np.count_nonzero(weights) < 2:
        raise ModelError("Fewer than two persons are scored by both models.")
    weights = weights / weights.sum()
    before, after = (_standardised(one[kept], weights) for one in scores)
    correlation, shared = float(weights @ (before * after)), share_scale([first, second], dimension)
    if shared:
        after = _standardised(scores[1, kept], weights, by=scores[0, kept])
    ranks = [_percentiles(one, weights) for one in (before, after)]

    ids = pd.RangeIndex(1, data.n_persons + 1, name="row") if data.ids is None else data.ids
    persons = pd.DataFrame(
        {
            **({} if data.groups is None else {"group": data.groups[kept]}),
            "first": before,
            "second": after,
            "change": after - before,
            "first_percentile": ranks[0],
            "second_percentile": ranks[1],
            "missing": 1 - n_answered[kept] / n_given[kept],
            "extreme": n_extreme[kept] / n_answered[kept],
            "weight": weights,
        },
        ids[kept],
    )
    items = pd.concat(
        {"first": first.items["difficulty"], "second": second.items["difficulty"]}, axis=1, join="inner"
    ).dropna()
    items["change"] = items["second"] - items["first"]
    items["missing"] = pd.Series(1 - by_item[0] / by_item[1].clip(1), data.items)
    return Movers(
        _largest_first(persons),
        _largest_first(items),
        correlation,
        float(weights @ (abs(ranks[1] - ranks[0]) > FAR)),
        shared,
        float(weights @ after) if shared else 0.0,
    )


def _standardised(scores: Floats, weights: Floats, by: Floats | None = None) -> Floats:
    by = scores if by is None else by
    return (scores - weights @ by) / max(float(np.sqrt(weights @ (by - weights @ by) ** 2)), 1e-9)


def _percentiles(scores: Floats, weights: Floats) -> Floats:
    """Return the percentage below each score, with half of those level with it."""
    # Persons with the same sum score differ by rounding error only, and are level.
    _, level = np.unique(scores.round(7), return_inverse=True)
    shares = np.bincount(level, weights)
    return 100 * (shares.cumsum() - shares / 2)[level]


def _largest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[np.argsort(-table["change"].abs().to_numpy(), kind="stable")]
