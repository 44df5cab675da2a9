"""A design made from an item bank alone, before anyone has taken the test."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.responses import Responses
from irtcore.errors import DataError
from irtcore.fitting.fits_as_banks import as_bank
from irtcore.models.anchors import read_anchors
from irtcore.models.banks import bank_table
from irtcore.models.catalogue import TREATMENTS
from irtcore.models.options import Options
from irtcore.simulation.missing import MissingDesign
from irtcore.wording import listing

ASSUMED = {
    "n_persons": 1000,
    "missing": 0.05,
    "not_reached": 0.02,
    "correlation": 0.4,
    "speed_correlation": 0.3,
}
"""What a bank does not tell. These are starting values, and no findings."""


def design_from_bank(
    bank: Any, *, scaling_constant: float = 1.0, mean: float = 0.0, sd: float = 1.0, **settings: Any
) -> MissingDesign:
    """Return the design of a test that consists of a bank's items, in the order of its rows.

    `bank` is what `fixed_items` takes: a file, a table or a fit, with `item`, `difficulty`, and any of
    `discrimination`, `guessing`, and steps as `threshold_k` or `d_k`. Its slopes are multiplied by
    `scaling_constant`. Abilities are normal with this `mean` and `sd` on the bank's scale. The design's items
    are restated for abilities of mean 0 and SD 1, which changes no probability.

    `settings` are those of `MissingDesign`. By default 1,000 persons omit 5% of the items, each item equally
    often, and do not reach 2%. Ability correlates 0.4 with the propensity to answer and 0.3 with speed.

    >>> irtcore.design_from_bank(fit.items, mean=0.2, not_reached=0.05).simulate(seed=1)
    """
    if not (isinstance(mean, Real) and isinstance(sd, Real) and np.isfinite([mean, sd]).all() and sd > 0):
        raise DataError(f"Abilities need a finite mean and an SD above 0, not {mean!r} and {sd!r}.")
    model = TREATMENTS["ignore"]
    table = bank_table(as_bank(bank, model, scaling_constant))
    if len(table) < 2:
        raise DataError("The item bank has fewer than two items. Give it a row for each item of the test.")
    names, top = tuple(table.index), _top_scores(table)
    nobody = Responses(np.empty((0, len(names)), np.int8), names, tuple(tuple(range(k + 1)) for k in top))
    options = Options(fixed_items=table, scaling_constant=scaling_constant)
    items = read_anchors(model, options, nobody, top, {"ability": np.ones(len(names), bool)})
    assert items is not None
    slopes = items.slopes[:, 1, 0]
    if (slopes <= 0).any():
        raise DataError(
            f"The item bank gives {listing(table.index[slopes <= 0])} a discrimination that is not above 0. "
            "Correct it, or leave the item out."
        )
    thresholds = [
        (-np.diff(own[: k + 1]) / slope - mean) / sd
        for own, k, slope in zip(items.intercepts, top, slopes, strict=True)
    ]
    guessing = np.nan_to_num(items.column("guessing"))
    of_items: dict[str, Any] = {
        "n_items": len(names),
        "item_names": names,
        "difficulties": [own.mean() for own in thresholds],
        "discriminations": slopes * sd,
        "steps": [own - own.mean() for own in thresholds] if top.max() > 1 else None,
        "guessings": guessing if guessing.any() else None,
        "thresholds": np.zeros(len(names)),
    }
    return MissingDesign(**of_items).replace(**ASSUMED | settings)


def _top_scores(table: pd.DataFrame) -> Ints:
    """Return each item's top score, which is the number of the last step that it has."""
    steps = table.filter(regex=r"^(threshold|d)_[1-9]\d?$")
    numbers = np.array([int(name.rpartition("_")[2]) for name in steps], int)
    return (steps.notna().to_numpy(int) * numbers).max(axis=1, initial=1)
