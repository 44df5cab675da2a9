"""A fit's curves as tables by ability, with every other dimension at 0."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit
from irtcore.wording import listing


def _rows(fit: Fit, items: str | Sequence[str] | None) -> dict[str, int]:
    rows = {item: row for row, item in enumerate(fit.items.index)}
    chosen = rows if items is None else [items] if isinstance(items, str) else items
    for item in chosen:
        if item not in rows:
            raise ModelError(f"The fit has no item {item!r}. Choose from {listing(rows)}.")
    return {item: rows[item] for item in chosen}


def _codes(fit: Fit, item: str) -> tuple[int, ...]:
    return fit.data.categories[fit.data.items.index(item)]


def expected_scores(fit: Fit, ability: Floats, items: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Return Σ k · P(k) by item, with k from 0 after any reversing. An omission category scores 0."""
    chances, scores = fit.probabilities(ability), {}
    for item, row in _rows(fit, items).items():
        own = chances[row, : len(_codes(fit, item))]
        scores[item] = np.arange(len(own))[:: -1 if item in fit.data.reverse else 1] @ own
    return pd.DataFrame(scores, pd.Index(ability, name="ability"))


def category_probabilities(fit: Fit, ability: Floats, item: str) -> pd.DataFrame:
    """Return the probability of each of an item's codes, and of "omitted" if that is a category."""
    chances, codes = fit.probabilities(ability)[_rows(fit, item)[item]], _codes(fit, item)
    columns: dict[int | str, Floats] = dict(zip(codes, chances, strict=False))
    if chances[len(codes) :].any():
        columns["omitted"] = chances[len(codes) :].sum(axis=0)
    return pd.DataFrame(columns, pd.Index(ability, name="ability"))


def total_information(fit: Fit, ability: Floats) -> pd.Series:
    """Return the information of all the items together."""
    return pd.Series(fit.information(ability).sum(axis=0), pd.Index(ability, name="ability"))


def information_held(fit: Fit) -> pd.DataFrame:
    """Return, for tenths of the persons by EAP, their mean estimate and the information in their own cells.

    The information is about the first ability, at each person's estimate. The means are weighted.
    """
    estimates, weights = fit.scores()[fit.abilities[0]].to_numpy(), fit.specification.observations.weights
    information = fit.person_information(np.nan_to_num(estimates))
    kept = np.isfinite(estimates) & (weights > 0)
    estimates, weights, information = estimates[kept], weights[kept], information[kept]
    # Equal sum scores differ by rounding error only, and stay in one tenth.
    cuts = np.quantile(estimates, np.arange(1, 10) / 10).round(7)
    _, tenth = np.unique(np.searchsorted(cuts, estimates.round(7)), return_inverse=True)
    means = {
        name: np.bincount(tenth, weights * values) / np.bincount(tenth, weights)
        for name, values in (("ability", estimates), ("information", information))
    }
    return pd.DataFrame(means).assign(n_persons=np.bincount(tenth))
