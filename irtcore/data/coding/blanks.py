"""What an empty cell means, and which omissions are items not reached."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Ints
from irtcore.data.coding import questions
from irtcore.data.coding.meanings import UNCLEAR
from irtcore.data.files.codes import to_label
from irtcore.data.files.table import Column
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.data.selection import select
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import listing

UNDECIDED = -4
"""A blank cell, until its meaning is settled."""
_SURPRISE = 13.0
"""Minus the log of a probability too small to put down to chance, among hundreds of pairs."""
_BUDGET = 2e9
_SLAB = 32
"""So many items are handled at once, to keep the temporary arrays small."""


class Blanks(NamedTuple):
    meaning: str
    question: Message | None = None
    notes: Sequence[Message] = ()


def settle_blanks(
    values: Ints,
    items: Sequence[str],
    given: str | None,
    omitted_code: str | None,
    persons: Mapping[str, Any],
    spare: Sequence[Column],
) -> Blanks:
    """Give the blanks of `values` (item, person) their meaning, or ask for it.

    `given` is the option, and `omitted_code` is "named" or "proposed" if omissions have a code of their own.
    One of the `spare` columns may be proposed as the booklet.
    """
    meaning, question, notes = (given or "omitted").replace("-", " "), None, []
    by_booklet = meaning == "omitted" and "booklets" in persons
    as_read = _some(values) == UNDECIDED
    if by_booklet:
        mark_unseen(values, persons["booklets"], by_design=True)
    elif not given and "groups" in persons:
        unseen = mark_unseen(values, persons["groups"], by_design=False)
        for group, lacking in zip(persons["groups"].categories, unseen.T, strict=True):
            if lacking.any():
                shown = listing(np.array(items)[lacking])
                text = f"Blank for the whole group {group}, and so read as not administered: {shown}."
                notes.append(Message("unseen by a group", text, group=group))
    if not given:
        scattered = omitted_code and _are_scattered(values)
        evidence = None
        if not by_booklet and (scattered or omitted_code != "named"):
            evidence = booklet_evidence(values, items)
        column = _booklet_column(as_read, spare) if not by_booklet and (scattered or evidence) else None
        if scattered:
            n_blanks = sum(int((row == UNDECIDED).sum()) for row in values)
            share = n_blanks / values.size
            question = questions.scattered_blanks(n_blanks, share, column, bool(evidence) or share > 0.4)
        elif evidence:
            question = questions.planned_blanks(evidence, column, bool(omitted_code))
        elif omitted_code == "named":
            meaning = "not administered"
    step = np.int8((NOT_ADMINISTERED if meaning == "not administered" else OMITTED) - UNDECIDED)
    for start in range(0, len(values), _SLAB):
        slab = values[start : start + _SLAB]
        slab += step * (slab == UNDECIDED)
    if by_booklet and meaning == "omitted":
        meaning = "omitted, or not administered if blank for the whole booklet"
    return Blanks(UNCLEAR if question else meaning, question, notes)


def _some_persons(n_persons: int, n_items: int) -> Ints | slice:
    size = max(2000, 2_000_000 // n_items)
    return (
        np.random.default_rng(0).choice(n_persons, size, replace=False) if n_persons > size else slice(None)
    )


def _some(values: Ints) -> Ints:
    return values[:, _some_persons(*values.shape[::-1])]


def _are_scattered(values: Ints) -> bool:
    """Whether more than a few persons have blanks that no design explains.

    Their pattern is theirs alone, or is a much commoner pattern with one more blank. A person who is blank
    throughout was absent.
    """
    blank = _some(values) == UNDECIDED
    blank = blank[:, ~(_some(values) <= NOT_ADMINISTERED).all(axis=0)]
    if not blank.any():
        return False
    # A pattern is known by a sum of random whole numbers, which is exact in floating point.
    tags = np.random.default_rng(0).integers(1, 2**39, len(blank)).astype(float)
    patterns, sizes = np.unique(tags @ blank, return_counts=True)
    stray = (sizes == 1) & (patterns > 0)
    for tag in tags:
        parent = np.searchsorted(patterns, patterns - tag)
        stray |= (patterns[parent] == patterns - tag) & (sizes[parent] > 2 * sizes)
    return bool(sizes[stray].sum() > 0.02 * sizes[patterns > 0].sum())


def _booklet_column(blank: Bools, spare: Sequence[Column]) -> str | None:
    """Return the column within whose values whole items are blank, if that explains most of the blanks."""
    if not spare:
        return None
    persons = _some_persons(len(spare[0].index), len(blank))
    explained = {}
    for column in spare:
        if 2 <= column.n_values <= blank.shape[1] / 10:
            index = column.index[persons]
            sizes = np.bincount(index)
            whole = (np.bincount(index[row], minlength=len(sizes)) == sizes for row in blank)
            share = sum(sizes[lacking & (sizes >= 5)].sum() for lacking in whole) / blank.sum()
            explained[column.name] = (round(share, 2), -column.n_values)
    best = max(explained, key=explained.__getitem__, default=None)
    return best if best and explained[best][0] >= 0.5 else None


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
    if paired.mean() >= 0.6:
        return "whole blocks of items are blank together"
    some_go_together = (differ.min(axis=1) < 0.7 * by_chance).any()
    return _lacking_block(_some(values) != UNDECIDED, items) if some_go_together else None


def _lacking_block(seen: Bools, items: Sequence[str]) -> str | None:
    """Describe a block of items that many persons lack whole while they answer others, as nested booklets do.

    Running out of time also leaves items blank together, but then the block has no sharp edge.
    """
    seen = seen[:, seen.any(axis=0)]
    blank = (~seen).astype(np.float32)
    count = blank.sum(axis=1)
    (often,) = np.nonzero((count >= max(10, 0.1 * blank.shape[1])) & (count <= 0.9 * blank.shape[1]))
    often = often[:: 1 + len(often) // 200]  # One item of a block is enough to find it.
    larger = np.maximum(count[often, None], count)
    by_chance = count[often, None] * count / blank.shape[1]
    # 1 for items that are always blank together, and 0 for independent ones.
    for overlap in (blank[often] @ blank.T - by_chance) / (larger - by_chance):
        block = overlap >= 0.6
        sharp = block.sum() > 2 or (overlap >= 0.97).sum() == 2
        if not sharp or block.all() or overlap[block].min() - overlap[~block].max() < 0.3:
            continue
        lacking = blank[block].all(axis=0)
        if lacking.any() and seen[:, lacking].mean(axis=1).max() > 0.7:
            return (
                f"{lacking.mean():.0%} of the persons lack the same {block.sum()} items, "
                f"{listing(np.array(items)[block])}"
            )
    return None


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


def mark_trailing(
    values: Ints, items: Sequence[str], order: Any, booklets: pd.Categorical | None, names: Sequence[str]
) -> None:
    """Mark as not reached the omissions after a person's last answer. `values` is (item, person).

    The order may also have those of the `names` that are set aside.
    """
    if not isinstance(order, Mapping):
        _mark_run(values, items, select(order or items, names, as_given=True), np.ones(values.shape[1], bool))
        return
    if booklets is None:
        remedy = Remedy("Name that column", {"booklet": ...})
        raise DataError(
            Message("no booklet", "An order for each booklet needs the booklets' column.", [remedy])
        )
    orders = {to_label(booklet): patterns for booklet, patterns in order.items()}
    if lacking := [booklet for booklet in booklets.categories if to_label(booklet) not in orders]:
        raise DataError(f"The order of the items is not given for the booklet {listing(lacking)}.")
    for number, booklet in enumerate(booklets.categories):
        _mark_run(
            values, items, select(orders[to_label(booklet)], names, as_given=True), booklets.codes == number
        )


def _mark_run(values: Ints, items: Sequence[str], order: Sequence[str], persons: Bools) -> None:
    rows = dict(zip(items, values, strict=True))
    ordered = [rows.pop(name) for name in order if name in rows]
    if lacking := [name for name, row in rows.items() if (row[persons] != NOT_ADMINISTERED).any()]:
        raise DataError(f"The order of the items leaves out {listing(lacking)}, which persons were given.")
    running = persons.copy()
    for row in reversed(ordered):
        running &= row < 0
        row[running & (row == OMITTED)] = NOT_REACHED
