"""Refusing models that the data cannot determine, with the reason."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.responses import NOT_ADMINISTERED, Responses
from irtcore.errors import ModelError
from irtcore.wording import counted, listing

MOST_DIMENSIONS = 10


def check_dimensions(names: Sequence[str]) -> None:
    if len(names) > MOST_DIMENSIONS:
        raise ModelError(
            f"This model would have {len(names)} latent dimensions, and the limit is {MOST_DIMENSIONS}. "
            "Fit fewer scales at a time, or choose a model with fewer styles or propensities."
        )
    if repeated := [name for name in set(names) if names.count(name) > 1]:
        raise ModelError(
            f"Two dimensions would be called {repeated[0]}. Give the scale or style another name."
        )


def check_lengths(n_items: Mapping[str, int], *, free_slopes: bool) -> None:
    """Refuse a dimension with too few usable items."""
    least = 3 if free_slopes else 2
    for name, count in n_items.items():
        if count < least:
            unknown = "the items' slopes are" if free_slopes else "its variance is"
            remedy = ", or use equal slopes" if free_slopes and count == 2 else ""
            raise ModelError(
                f"There are too few items: {name} has {counted(count, 'item')} on which answers differ, so "
                f"{unknown} not identified. It needs at least {least}. Add items or persons{remedy}."
            )


def check_size(n_parameters: int, n_categories: Ints, n_groups: int) -> None:
    """Refuse more parameters than there are free frequencies of response patterns."""
    n_frequencies = n_groups * (prod(n_categories[:40].tolist()) - 1)
    if n_parameters > n_frequencies:
        raise ModelError(
            f"There are too few items: the model has {n_parameters} parameters, but their response patterns "
            f"have only {n_frequencies} free frequencies, so it is not identified. Add items."
        )


def check_links(
    counts: Bools,
    group: Ints,
    groups: Sequence[str],
    loads: Mapping[str, Bools],
    anchored: Bools | None = None,
) -> None:
    """Refuse groups whose scale is not tied to the first group's by a chain of common items.

    `counts` (person, item) marks the cells that enter the fit. `anchored` items have known parameters.
    """
    if len(groups) == 1:
        return
    seen = np.array([counts[group == g].any(axis=0) for g in range(len(groups))])
    for dimension, on_it in loads.items():
        has = seen & on_it
        items = anchored & on_it if anchored is not None and (anchored & on_it).any() else has[0]
        while (more := has[has[:, items].any(axis=1)].any(axis=0) & ~items).any():
            items = items | more
        apart = [name for name, linked in zip(groups, has[:, items].any(axis=1), strict=True) if not linked]
        empty = [name for name, any_ in zip(groups, has.any(axis=1), strict=True) if not any_]
        if empty:
            raise ModelError(
                f"Nobody in {listing(empty)} has an answer that this model uses, so the mean of {dimension} "
                "there is not identified. Leave out those persons, or fit without groups."
            )
        if apart:
            raise ModelError(
                f"{listing(apart)} and {groups[0]} share no item, directly or through other groups, so the "
                f"difference in {dimension} between them is not identified: it cannot be told from a "
                "difference in the items' difficulty. Fit them separately."
            )


def check_loadings(names: Sequence[str], loads: Bools, *, free_slopes: bool) -> None:
    """Refuse dimensions that their items (item, dimension) cannot tell apart, given that Σ is free.

    With equal slopes, no dimension's pattern may be a combination of the others'. With free ones, the items
    off each dimension must determine all the other dimensions, or else the solution could be rotated.
    """
    if len(names) < 2:
        return
    sizes, combinations = np.linalg.eigh(loads.T @ loads.astype(float))
    involved = abs(combinations[:, sizes < 1e-9]).sum(axis=1) > 1e-6
    if free_slopes:
        generic = loads * np.random.default_rng(0).uniform(1, 2, loads.shape)
        ranks = [np.linalg.matrix_rank(generic * ~on[:, None]) for on in loads.T]
        rotating = np.array(ranks) < len(names) - 1
        involved = loads[loads[:, rotating].any(axis=1)].any(axis=0)
    if involved.any():
        raise ModelError(
            f"{listing(np.array(names)[involved])} are not identified, since they are measured by the same "
            "items. Give each of them some items that measure nothing else, or merge them."
        )


def booklet_notes(data: Responses, loads: Mapping[str, Bools], anchored: Bools | None = None) -> list[str]:
    """Say where no chain of common items links the booklets, or no person has two of the scales."""
    if data.values.min() > NOT_ADMINISTERED:
        return []
    notes, given = [], data.values != NOT_ADMINISTERED
    for dimension, on_it in loads.items():
        has = given[:, on_it] if anchored is None else np.vstack([given[:, on_it], anchored[on_it]])
        # A few of the persons usually show the links already.
        if len(_item_sets(has[:: len(has) // 2000 + 1])) > 1 and len(sets := _item_sets(has)) > 1:
            names = np.array(data.items)[on_it]
            notes.append(
                f"The booklets share no item, so the items of {dimension} fall into {len(sets)} sets that "
                f"nothing links ({'; '.join(listing(names[items], 3) for items in sets[:4])}). They are on "
                "one scale only if the booklets were handed out at random."
            )
    if len(loads) > 1:
        has = np.column_stack([given[:, on_it].any(axis=1) for on_it in loads.values()])
        names = np.array(list(loads))
        if apart := [" and ".join(names[pair]) for pair in np.argwhere(np.triu(~(has.T @ has), 1))]:
            notes.append(
                f"Nobody was given both {listing(apart, last='or')}, so their correlation is unknown."
            )
    return notes


def _item_sets(has: Bools) -> list[Bools]:
    """Return the sets of items that are connected through persons who have two of them: (person, item)."""
    sets, left = [], np.ones(has.shape[1], bool)
    while left.any():
        items = more = np.arange(len(left)) == left.argmax()
        while (more := has[has[:, more].any(axis=1)].any(axis=0) & ~items).any():
            items |= more
        sets.append(items)
        left &= ~items
    return sets


def confounded(weights: Floats) -> Floats:
    """Return the combinations of dimensions that change no threshold: (combination, dimension).

    `weights` is (item, category, dimension).
    """
    shifts = np.diff(weights, axis=1).reshape(-1, weights.shape[2])
    sizes, combinations = np.linalg.eigh(shifts.T @ shifts)
    return combinations.T[sizes < 1e-9 * sizes[-1]]
