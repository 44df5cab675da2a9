"""What an empty cell means, and which omissions are items not reached."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Ints
from irtcore.data.files.codes import to_code
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.wording import listing

UNDECIDED = -4
"""A blank cell, until its meaning is settled."""
_SURPRISE = 13.0
"""Minus the log of a probability too small to put down to chance, among hundreds of pairs."""
_BUDGET = 2e9


def spread_sample(values: Ints) -> Ints:
    """Return as many persons as make a product of items by items quick: (item, person) -> (item, person)."""
    n_items, n_persons = values.shape
    size = max(1000, int(_BUDGET / n_items**2))
    if n_persons <= size:
        return values
    return values[:, np.sort(np.random.default_rng(0).choice(n_persons, size, replace=False))]


def booklet_evidence(values: Ints, items: Sequence[str]) -> str | None:
    """Say why the blanks look planned, if they do. `values` is (item, person)."""
    seen = (spread_sample(values) != UNDECIDED).astype(np.float32)
    n_persons = seen.shape[1]
    together = seen @ seen.T
    count = together.diagonal()
    share = count / (n_persons + 1)
    apart = (together == 0) & (-np.outer(count, np.log1p(-share)) > _SURPRISE)
    if apart.any():
        first, second = np.argwhere(apart)[0]
        return f"nobody has both {items[first]} and {items[second]}"
    # In a balanced design every pair of blocks meets, but the items of a block come and go together.
    differ = count[:, None] + count - 2 * together + np.diag(np.full(len(count), np.inf, np.float32))
    by_chance = 2 * n_persons * share * (1 - share)
    paired = (differ.min(axis=1) < 0.1 * by_chance) & (by_chance > _SURPRISE) & (share < 0.8)
    return "whole blocks of items are blank together" if paired.mean() >= 0.6 else None


def mark_unseen(values: Ints, groups: pd.Categorical, by_design: bool) -> Bools:
    """Mark as not administered the items that are blank for a whole group; return these as (item, group).

    Unless the groups are booklets, and so differ `by_design`, that must be too much for chance.
    """
    codes = groups.codes.astype(np.intp)
    sizes = np.bincount(codes)
    unseen = np.zeros((len(values), len(sizes)), bool)
    for item, row in enumerate(values):
        seen = np.bincount(codes[row != UNDECIDED], minlength=len(sizes))
        elsewhere = seen.sum() / (sizes[seen > 0].sum() + 1)
        unseen[item] = (seen == 0) & (by_design or -sizes * np.log1p(-elsewhere) > _SURPRISE)
        if unseen[item].any():
            row[unseen[item][codes]] = NOT_ADMINISTERED
    return unseen


def mark_trailing(values: Ints, items: Sequence[str], order: Any, booklets: pd.Categorical | None) -> None:
    """Mark as not reached the omissions after a person's last answer. `values` is (item, person)."""
    if not isinstance(order, Mapping):
        _mark_run(values, items, order or items, np.ones(values.shape[1], bool))
        return
    if booklets is None:
        raise DataError("An order for each booklet needs the column that says the booklet (--booklet).")
    orders = {to_code(booklet): patterns for booklet, patterns in order.items()}
    if lacking := [booklet for booklet in booklets.categories if to_code(booklet) not in orders]:
        raise DataError(f"The order of the items is not given for the booklet {listing(lacking)}.")
    for number, booklet in enumerate(booklets.categories):
        _mark_run(values, items, orders[to_code(booklet)], booklets.codes == number)


def _mark_run(values: Ints, items: Sequence[str], order: Any, persons: Bools) -> None:
    rows = dict(zip(items, values, strict=True))
    ordered = [rows.pop(name) for name in select(order, items, as_given=True)]
    if lacking := [name for name, row in rows.items() if (row[persons] != NOT_ADMINISTERED).any()]:
        raise DataError(f"The order of the items leaves out {listing(lacking)}, which persons were given.")
    running = persons.copy()
    for row in reversed(ordered):
        running &= row < 0
        row[running & (row == OMITTED)] = NOT_REACHED
