"""A fit as an item bank, whether it is at hand, was loaded, or is still in its file."""

import os
from typing import Any

import numpy as np
import pandas as pd

from irtcore.data.files.source import Upload
from irtcore.errors import DataError, ModelError
from irtcore.fitting.fit import Fit
from irtcore.fitting.saving.envelope import name_of
from irtcore.fitting.saving.saved_fit import SavedFit, load_fit
from irtcore.models.entries import Model


def fit_in(bank: Any) -> Fit | SavedFit | None:
    """Return the fit that a bank is, or that its JSON file holds."""
    if isinstance(bank, str | os.PathLike | Upload) and name_of(bank).lower().endswith(".json"):
        try:
            return load_fit(bank)
        except DataError as error:
            raise ModelError(f"The item bank cannot be read. {error}") from None
    return bank if isinstance(bank, Fit | SavedFit) else None


def as_bank(bank: Any, entry: Model, scaling_constant: float) -> Any:
    """Return a fit's items for another model to keep, and any other bank as it is.

    An item whose parameters are not all finite is left out.
    """
    if (anchor := fit_in(bank)) is None:
        return bank
    if scaling_constant != 1:
        raise ModelError("A fit's parameters are in logits, so they take no scaling_constant.")
    if anchor.model.item_form != entry.item_form:
        raise ModelError(f"The items of {anchor.model.name} have another form than those of {entry.name}.")
    items, test = anchor.items, anchor.data if isinstance(anchor, Fit) else anchor.test
    if not entry.slopes_by_style:
        items = items.drop(columns=[f"discrimination_{name}" for name in anchor.styles], errors="ignore")
    n_steps = pd.Series(test.n_categories - 1, test.items)[items.index]
    defined = np.isfinite(items["difficulty"]) & ~np.isinf(items).any(axis=1)
    if (thresholds := items.filter(regex=r"^threshold_\d+$")).shape[1]:
        defined &= thresholds.count(axis=1) == n_steps
        if entry.is_cumulative:
            defined &= ~(thresholds.diff(axis=1).abs() < 1e-9).any(axis=1)
    if entry.of_ratings:  # So that data with another keying are refused.
        items = items.assign(reversed=items.index.isin(test.reverse))
    return items[defined]
