"""Items whose parameters are given, in a table like a fit's `items`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.errors import ModelError


class Anchors(NamedTuple):
    fixed: Bools
    """(item,)"""
    slopes: Floats
    """(item, category, ability)"""
    intercepts: Floats
    """(item, category), -inf where a category is impossible."""
    has_unit_slopes: bool


def read_anchors(
    table: pd.DataFrame,
    items: tuple[str, ...],
    top: Ints,
    loads: Bools,
    abilities: list[str],
    *,
    omission: bool,
) -> Anchors:
    """Turn thresholds and discriminations into logits. With `omission`, the last category is omitting."""
    if not table.index.is_unique or not table.index.isin(items).any():
        raise ModelError("fixed_items must have one row for each fixed item, indexed by the item's name.")
    fixed, table = np.isin(items, table.index), table.reindex(list(items))
    n_steps = int(top.max())

    def column(name: str, default: Floats | float = np.nan) -> Floats:
        given = pd.to_numeric(table[name], errors="coerce").to_numpy(float) if name in table else np.nan
        return np.where(np.isnan(given), default, given) * np.ones(len(items))

    slope = column("discrimination", 1.0)
    by_ability = np.stack([column(f"discrimination_{name}", slope) for name in abilities], axis=1) * loads
    binary = np.where(top == 1, column("difficulty"), np.nan)
    thresholds = np.stack([column(f"threshold_{k + 1}", binary) for k in range(n_steps)], axis=1)
    steps = np.stack([column(f"discrimination_{k + 1}", slope) for k in range(n_steps)], axis=1)
    simple = loads.sum(axis=1, keepdims=True) == 1
    beyond = np.arange(n_steps) >= top[:, None]
    if (lacking := fixed & (~np.isfinite(thresholds) & ~beyond).any(axis=1)).any():
        raise ModelError(
            f"fixed_items gives {items[lacking.argmax()]} no finite difficulty, or not all its thresholds. "
            "Fill them in, or leave the item out of the table to have it estimated."
        )
    step_slopes = np.where(simple[..., None], steps[..., None] * loads[:, None], by_ability[:, None])
    step_intercepts = np.where(beyond, -np.inf, -np.where(simple, steps, 1.0) * thresholds)
    slopes = np.cumulative_sum(step_slopes, axis=1, include_initial=True)
    intercepts = np.cumulative_sum(step_intercepts, axis=1, include_initial=True)
    if omission:
        slopes = np.concatenate([slopes, (column("omission_slope", 0.0)[:, None] * loads)[:, None]], axis=1)
        intercepts = np.column_stack([intercepts, column("omission_intercept", -np.inf)])
    return Anchors(fixed, slopes, intercepts, np.allclose(slope[fixed], 1))
